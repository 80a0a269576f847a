"""Small VASSAL modules such as a publisher might make, and logs played on them."""

import csv
import io
from xml.sax.saxutils import escape, quoteattr

from PIL import Image

from gamecore.vassal.commands import Add, Change, Chat, Move, Player, Remove, SetTurn
from gamecore.vassal.container import Metadata, write_archive, write_metadata, write_saved_game
from gamecore.vassal.logfile import write_steps
from gamecore.vassal.sequence import encode, encode_chain

NAME = "River Crossing"
PASSWORD = "hush-hush"
_PACKAGES = {
    "build": "GameModule",
    "build.widget": "PieceSlot CardSlot PanelWidget TabWidget Chart",
    "build.module.map": "BoardPicker SetupStack DrawPile StackMetrics PieceMover KeyBufferer MenuDisplayer "
    "ForwardToKeyBuffer",
    "build.module.map.boardPicker": "Board",
    "build.module.map.boardPicker.board": "HexGrid ZonedGrid RegionGrid Region",
    "build.module.map.boardPicker.board.mapgrid": "HexGridNumbering Zone",
    "build.module.turn": "TurnTracker CounterTurnLevel ListTurnLevel",
}


def tag(kind, /, *children, **attributes):
    package = next((name for name, kinds in _PACKAGES.items() if kind in kinds.split()), "build.module")
    name = kind if "." in kind or kind.islower() else f"VASSAL.{package}.{kind}"
    texts = {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in attributes.items()
    }
    settings = "".join(f" {key}={quoteattr(text)}" for key, text in texts.items())
    return f"<{name}{settings}>{''.join(children)}</{name}>"


def png(size=(40, 40), colour="tan"):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, "PNG")
    return file.getvalue()


def layer(images, name="Flip", level=-1):
    return f"emb2;{name};2;F;;2;;;2;;;;1;false;0;0;{images};;true;{name};;;false;;1;1;false;70,130;;", str(
        level
    )


def marker(name, value):
    return f"mark;{name}", str(value)


def prototype(name):
    return f"prototype;{name}", ""


class Piece:
    """Traits are pairs of type and state."""

    def __init__(self, name, *traits, image=None, gpid=""):
        self.name, self.gpid, self.image = name, gpid, f"{name}.png" if image is None else image
        self.traits = traits

    @property
    def type(self):
        return encode_chain(
            [*(kind for kind, _ in self.traits), encode(["piece", "", "", self.image, self.name], ";")]
        )

    def state(self, point=("null", 0, 0), level=None):
        states = [str(level) if level and kind[:3] == "emb" else state for kind, state in self.traits]
        return encode_chain([*states, ";".join(map(str, (*point, self.gpid)))])

    def definition(self):
        return escape(Add("null", self.type, self.state()).text())

    def slot(self):
        return tag("PieceSlot", self.definition(), entryName=self.name, gpid=self.gpid)


def prototypes(**traits):
    pieces = {name: Piece("", *own, image="") for name, own in traits.items()}
    return tag(
        "PrototypesContainer",
        *(tag("PrototypeDefinition", it.definition(), name=name) for name, it in pieces.items()),
    )


def palette(**tabs):
    panels = (
        tag("PanelWidget", *(it.slot() for it in pieces), entryName=name) for name, pieces in tabs.items()
    )
    return tag("PieceWindow", tag("TabWidget", *panels), name="Pieces")


def hexes(x0=30, y0=30, **numbering):
    """Columns 52 pixels apart and rows 60, with 0101 at (x0, y0) and even columns lower."""
    numbers = tag("HexGridNumbering", **{"stagger": False} | numbering)
    return tag("HexGrid", numbers, dx=52, dy=60, x0=x0, y0=y0)


def centre(hex):
    column, row = int(hex[:2]), int(hex[2:])
    return 30 + 52 * (column - 1), 30 + 60 * (row - 1) + 30 * (column % 2 == 0)


def zone(name, left, top, right, bottom, *grid, **settings):
    path = f"{left},{top};{right},{top};{right},{bottom};{left},{bottom}"
    return tag("Zone", *grid, name=name, path=path, **settings)


def window(name, *boards, more="", **settings):
    handlers = map(tag, ("StackMetrics", "ForwardToKeyBuffer", "MenuDisplayer", "PieceMover", "KeyBufferer"))
    return tag("Map", tag("BoardPicker", *boards), *handlers, more, mapName=name, **settings)


def main_map(columns=20, rows=10, *zones, more=""):
    """Hexes, with a strip 300 pixels wide to their east for `zones`."""
    width, height = 52 * columns + 4, 60 * rows + 15
    field = zone("Field", 0, 5, width, height, useParentGrid=True, locationFormat="$gridLocation$")
    grid = tag("ZonedGrid", hexes(), field, *zones, zone("Margin", 0, 0, width + 300, height))
    return window("Main", tag("Board", grid, name="Board", width=width + 300, height=height), more=more)


def roster(*sides):
    return tag("PlayerRoster", *(tag("entry", side) for side in sides))


def tracker(*phases):
    inner = tag("ListTurnLevel", list=",".join(phases)) if phases else ""
    return tag("TurnTracker", tag("CounterTurnLevel", inner, start=1, incr=1), name="Turn")


def write_module(path, *components, files=None, name=NAME):
    basics = map(tag, ("BasicCommandEncoder", "GlobalOptions", "Chatter"))
    root = tag("GameModule", *basics, *components, name=name, version="1", VassalVersion="3.7.0")
    metadata = write_metadata(Metadata(name, "1", "3.7.0"))
    path.write_bytes(write_archive({"buildFile.xml": root.encode(), "moduledata": metadata, **(files or {})}))
    return path


def write_extension(path, additions, files=None, module=NAME):
    """`additions` holds a component for each target."""
    elements = (tag("ExtensionElement", component, target=target) for target, component in additions.items())
    root = tag("ModuleExtension", *elements, module=module, version="1")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(write_archive({"buildFile.xml": root.encode(), **(files or {})}))
    return path


class Log:
    """Each method is a step. A place is a hex number, a point on the main map, or a map and a point."""

    def __init__(self, setup, sides=(), turn=None, name=NAME):
        """`setup` holds a piece and its place under each id."""
        self.pieces = {id: piece for id, (piece, _) in setup.items()}
        self.points = {id: self._point(place) for id, (_, place) in setup.items()}
        self.steps, self.player, self.name = [], "", name
        self.snapshot = [Add(id, it.type, it.state(self.points[id])).text() for id, it in self.pieces.items()]
        self.snapshot += [Player(f"{PASSWORD}-{side}", side, side).text() for side in sides]
        self.snapshot += [self._turn(*turn).text()] if turn else []

    def _point(self, place):
        point = centre(place) if isinstance(place, str) else place
        return point if len(point) == 3 else ("Main", *point)

    def _turn(self, turn, phase=None):
        inner = [] if phase is None else [f"{phase};0;0;true"]
        return SetTurn(
            "TurnTracker0", encode(["0", encode([str(turn), "0", "false", "-1", *inner], ";")], "|")
        )

    def do(self, *commands):
        self.steps.append([command if isinstance(command, str) else command.text() for command in commands])
        return self

    def by(self, side):
        self.player = side
        return self

    def drag(self, id, *places):
        for place in places:
            self.drag_stack([id], place)
        return self

    def drag_stack(self, ids, place):
        end, password = self._point(place), f"{PASSWORD}-{self.player}"
        self.do(*(Move(id, *end, None, *self.points[id], None, password) for id in ids))
        self.points |= dict.fromkeys(ids, end)

    def flip(self, id, level=1):
        piece, point = self.pieces[id], self.points[id]
        return self.do(Change(id, piece.state(point, level), piece.state(point, -level)))

    def add(self, id, piece, place, replacing=None):
        self.pieces[id], self.points[id] = piece, self._point(place)
        return self.do(
            Add(id, piece.type, piece.state(self.points[id])), *[Remove(replacing)] * bool(replacing)
        )

    def delete(self, id):
        return self.do(Remove(id))

    def roll(self):
        return self.do(Chat("*** d6 = 4 *** <player>"))

    def turn(self, turn, phase=None):
        return self.do(self._turn(turn, phase))

    def bytes(self):
        return write_saved_game(write_steps(self.snapshot, self.steps), Metadata(self.name, "1", "3.7.0"))

    def write(self, path):
        path.write_bytes(self.bytes())
        return path


def read_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def change_rows(path, change):
    """`change` gives the cells to alter in a row."""
    rows = [row | (change(row) or {}) for row in read_rows(path)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def change_text(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")
