"""Saves for Tabletop Simulator: <game>-tts/<scenario>.json, with their images beside them.

Every picture is a square tile, stretched back into shape by its scale. North is +z.
"""

import hashlib
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any

import msgspec

from exporter.art import Art, Picture
from exporter.kit import Kit, Piece, Setup, tiles
from exporter.notes import as_text, briefing, credit_files, credit_notes, dice_notes, supplied_rules
from exporter.options import Options
from gamecore.credits import licences
from gamecore.hexgrid import Point
from gamecore.layout import Rect
from gamecore.model import Counter, Game

Json = dict[str, Any]

LONGEST_IMAGE = 4096
TILE_SIDE = 2
"""In the table's units, at a scale of 1."""
COUNTER_SIDE, THICKNESS, TABLE_TOP = 1.0, 0.1, 1.0
LARGEST_TABLE = (120, 76)
GAP = 60
"""Between things on the table, in the board's pixels."""
DARK = {"r": 0.18, "g": 0.2, "b": 0.19}
WHITE = {"r": 1, "g": 1, "b": 1}
GREY = {"r": 0.5, "g": 0.5, "b": 0.5}
ROOM = {
    "VersionNumber": "v12.3.3",
    "Date": "1/1/2000 12:00:00 AM",
    "Gravity": 0.5,
    "PlayArea": 1.0,
    "Table": "Table_None",
    "Sky": "Sky_Museum",
    "Hands": {"Enable": False, "DisableUnused": False, "Hiding": 0, "HandTransforms": []},
    "Grid": {
        "Type": 0,
        "Color": DARK,
        "Opacity": 0.75,
        "xSize": 2,
        "ySize": 2,
        **dict.fromkeys(("Lines", "ThickLines", "Snapping", "Offset", "BothSnapping"), False),
    },
    "Lighting": {
        "LightIntensity": 0.54,
        "LightColor": WHITE,
        "AmbientIntensity": 1.3,
        "AmbientType": 0,
        **{f"Ambient{part}Color": GREY for part in ("Sky", "Equator", "Ground")},
        "ReflectionIntensity": 1,
        "LutIndex": 0,
        "LutContribution": 1,
    },
    "Turns": {
        "Type": 0,
        "TurnOrder": [],
        "PassTurns": True,
        **dict.fromkeys(("Enable", "Reverse", "SkipEmpty"), False),
    },
    **dict.fromkeys(("Note", "Rules", "XmlUI", "LuaScript", "LuaScriptState"), ""),
    "DecalPallet": [],
}
SHUFFLING = """\
function onLoad() self.shuffle() end
function onObjectEnterContainer(container) if container == self then self.shuffle() end end
"""
"""A bag would otherwise give back first what went in last."""


def build(game: Game, art: Art, options: Options) -> dict[str, bytes]:
    kit, folder = Kit(game, art), f"{game.id}-tts"
    images = _Images(options, folder)
    table, files = _Table(kit, images), credit_files(game)
    for setup in kit.setups:
        files[f"{setup.id}.json"] = msgspec.json.format(msgspec.json.encode(table.save(setup)), indent=1)
        files[f"{setup.id}.png"] = kit.cover(256).data
    return {f"{folder}/{name}": content for name, content in (images.files | files).items()}


class _Images:
    """Players' computers keep an image for good, so a changed one needs a new name."""

    def __init__(self, options: Options, folder: str) -> None:
        self.base_url, self.folder = options.base_url.rstrip("/"), (options.out / folder / "images").resolve()
        self.files: dict[str, bytes] = {}
        self.url = cache(self._add)

    def _add(self, picture: Picture) -> str:
        name = f"{hashlib.sha256(picture.data).hexdigest()[:20]}.{picture.extension}"
        self.files[f"images/{name}"] = picture.data
        # The game takes what follows file:/// as a path, with no escapes.
        return f"{self.base_url}/{name}" if self.base_url else f"file:///{self.folder / name}"


class _Table:
    """The board, with the tracks and charts in columns to its right, and dice and bags below it."""

    def __init__(self, kit: Kit, images: _Images) -> None:
        self.kit, self.art, self.images, layout = kit, kit.art, images, kit.layout
        self.counter_size = kit.game.spec.art.counter_size
        self.guids = count(1)
        self.sheets = [("Tracks", kit.tracks_picture()), *((it.title, it.picture) for it in kit.charts)]
        self.areas = list(
            _columns([picture for _, picture in self.sheets], layout.width + GAP, layout.height)
        )
        self.width = max(area.right for area in self.areas)
        self.step = 3 * self.counter_size
        top, across = max(layout.height, *(it.bottom for it in self.areas)) + GAP, self.width // self.step
        things = sum(dice for dice, _ in kit.hands) + len(kit.unlimited) + len(kit.game.spec.sides) + 1
        self.shelf = [
            ((n % across + 0.5) * self.step, top + (n // across + 0.5) * self.step) for n in range(things)
        ]
        self.height = self.shelf[-1][1] + self.step / 2
        wide, deep = LARGEST_TABLE
        self.unit = min(COUNTER_SIDE / self.counter_size, wide / self.width, deep / self.height)
        """The table's units to a pixel of the board."""
        self.snap_points = [{"Position": self._vector(point, THICKNESS)} for point in self._snap_points()]

    def save(self, setup: Setup) -> Json:
        kit, game, self.guids = self.kit, self.kit.game, count(1)
        pages = {
            "Briefing": as_text([briefing(kit, setup), *dice_notes(kit), *supplied_rules(game)]),
            "Credits": as_text(credit_notes(game)),
            **{name: text.decode() for name, text in licences(game).items()},
        }
        tabs = (
            {"title": title, "body": _literal(body), "color": "Grey", "visibleColor": GREY, "id": n}
            for n, (title, body) in enumerate(pages.items())
        )
        return {
            "SaveName": _literal(f"{kit.name}: {setup.name}"),
            "GameMode": _literal(kit.name),
            **ROOM,
            "TabStates": {str(tab["id"]): tab for tab in tabs},
            "SnapPoints": self.snap_points,
            "ObjectStates": [*self._furniture(), *self._pieces(setup), *self._shelf(setup)],
        }

    def _vector(self, point: Point, height: float) -> dict[str, float]:
        x, z = (point[0] - self.width / 2) * self.unit, (self.height / 2 - point[1]) * self.unit
        return {"x": round(x, 4), "y": round(TABLE_TOP + height, 4), "z": round(z, 4)}

    def _track_cell(self, track: int, cell: int) -> Point:
        x, y = self.kit.track_sheet.centres[track][cell]
        return self.areas[0].x + x, self.areas[0].y + y

    def _snap_points(self) -> Iterator[Point]:
        layout = self.kit.layout
        centres = map(layout.centre, self.kit.game.board.terrain)
        yield from (it for it in centres if not any(box.holds(*it) for box in layout.boxes.values()))
        for box in layout.boxes:
            columns, rows = layout.slots(box)
            yield from (layout.slot(box, n) for n in range(columns * rows * (box not in self.kit.cups)))
        for track, cells in enumerate(self.kit.track_sheet.centres):
            yield from (self._track_cell(track, cell) for cell in range(len(cells)))

    def _object(
        self, kind: str, name: str, point: Point, height: float, scale: tuple[float, ...], **more: object
    ) -> Json:
        place = {f"pos{axis.upper()}": at for axis, at in self._vector(point, height).items()}
        scales = {f"scale{axis}": round(size, 5) for axis, size in zip("XYZ", scale, strict=True)}
        return {
            "GUID": f"{next(self.guids):06x}",
            "Name": kind,
            "Nickname": _literal(name),
            "Description": "",
            "GMNotes": "",
            # Half a turn makes a picture upright for a player in the south.
            "Transform": {**place, "rotX": 0, "rotY": 180, "rotZ": 0, **scales},
            "ColorDiffuse": DARK,
            **dict.fromkeys(("Locked", "Grid", "IgnoreFoW", "Hands", "HideWhenFaceDown"), False),
            **dict.fromkeys(("Snap", "Autoraise", "Sticky", "Tooltip"), True),
            **more,
        }

    def _tile(
        self, name: str, centre: Point, height: float, size: Point, sides: list[Picture], shape: int = 0
    ) -> Json:
        scale = size[0] * self.unit / TILE_SIDE, 1, size[1] * self.unit / TILE_SIDE
        image = {
            "ImageURL": self.images.url(sides[0]),
            "ImageSecondaryURL": self.images.url(sides[-1]),
            "CustomTile": {"Type": shape, "Thickness": THICKNESS, "Stackable": False, "Stretch": True},
        }
        return self._object("Custom_Tile", name, centre, height, scale, CustomImage=image)

    def _furniture(self) -> Iterator[Json]:
        fixed = {"Locked": True, "Tooltip": False, "Snap": False}
        slab = (self.width + 4 * GAP) * self.unit, 1, (self.height + 4 * GAP) * self.unit
        yield self._object("BlockSquare", "Table", (self.width / 2, self.height / 2), -0.5, slab, **fixed)
        board = Rect(0, 0, self.kit.map.width, self.kit.map.height)
        for (name, picture), area in zip(
            [("Map", self.kit.map), *self.sheets], [board, *self.areas], strict=True
        ):
            for part in tiles(picture, LONGEST_IMAGE):
                square = self.art.part(picture, part, max(part.width, part.height))
                centre = area.x + part.x + part.width / 2, area.y + part.y + part.height / 2
                yield self._tile(name, centre, 0, (part.width, part.height), [square]) | fixed

    def _counter(self, piece: Piece, point: Point, level: int = 0) -> Json:
        """Each step is a state. The underside hides the counter's values."""
        counter, size, height = (
            piece.counter,
            self.kit.face_size,
            THICKNESS + 0.02 + level * (THICKNESS + 0.02),
        )
        back, states = self.art.back(counter, size, flat=True), {}
        for losses in range(counter.steps):
            sides = [self.art.face(counter, losses, size, flat=True), back]
            tile = self._tile(counter.name, point, height, (self.counter_size,) * 2, sides, shape=3)
            notes = [f"{counter.steps - losses} of {counter.steps} steps"] * (counter.steps > 1)
            notes += [f"Arrives on turn {piece.arrives}"] * bool(piece.arrives)
            about = {"Description": "\n".join(notes), "GMNotes": counter.id, "HideWhenFaceDown": True}
            states[str(losses + 1)] = tile | about
        shown = states.pop(str(piece.losses + 1))
        return shown | ({"States": states} if states else {})

    def _bag(self, kind: str, name: str, point: Point, pieces: list[Piece], width: float) -> Json:
        scale = width * self.unit / 3
        contents = [self._counter(piece, point) for piece in pieces]
        colour = {"r": 0.54, "g": 0.38, "b": 0.22}
        bag = self._object(kind, name, point, 0.3, (scale,) * 3, ContainedObjects=contents)
        return bag | {"ColorDiffuse": colour, "Snap": False}

    def _pieces(self, setup: Setup) -> Iterator[Json]:
        kit = self.kit
        for point, stack in setup.stacks.items():
            yield from (self._counter(piece, point, level) for level, piece in enumerate(stack))
        for n, (marker, track) in enumerate(zip(kit.track_markers, setup.tracks, strict=True)):
            yield self._counter(Piece(marker, 0, 0), self._track_cell(n, track.start))
        for cup, pieces in setup.cups.items():
            centre, width = kit.layout.boxes[cup].centre, 1.5 * self.counter_size
            yield self._bag("Bag", kit.game.place_name(cup), centre, pieces, width) | {"LuaScript": SHUFFLING}

    def _shelf(self, setup: Setup) -> Iterator[Json]:
        kit, points, width = self.kit, iter(self.shelf), 2 * self.counter_size
        for dice, sides in kit.hands:
            uses = "\n".join(str(it) for it in kit.throws if (it.dice, it.sides) == (dice, sides))
            for _ in range(dice):
                scale = (self.counter_size * self.unit,) * 3
                die = self._object(f"Die_{sides}", f"{dice}d{sides}", next(points), 1, scale)
                yield die | {"Description": _literal(uses), "ColorDiffuse": WHITE, "Snap": False}
        for marker in kit.unlimited:
            yield self._bag("Infinite_Bag", marker.name, next(points), [Piece(marker, 0, 0)], width)
        spares: dict[str, list[Counter]] = {}
        for counter in setup.spares:
            spares.setdefault(counter.side, []).append(counter)
        for id, counters in spares.items():
            side = kit.game.spec.sides.get(id)
            name = f"Spare counters: {side.name or id}" if side else "Spare counters"
            yield self._bag("Bag", name, next(points), [Piece(it, 0, 0) for it in counters], width)


def _columns(pictures: list[Picture], left: int, height: int) -> Iterator[Rect]:
    top, right = 0, left
    for picture in pictures:
        if top and top + picture.height > height:
            left, top = right + GAP, 0
        yield Rect(left, top, picture.width, picture.height)
        top, right = top + picture.height + GAP, max(right, left + picture.width)


def _literal(text: str) -> str:
    """Square brackets would be read as formatting."""
    return text.replace("[", "(").replace("]", ")")
