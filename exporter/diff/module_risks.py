"""What a new module does to saves and logs of the old one.

A save holds each piece whole, but names its pictures; it holds pixels, not hexes; it names maps, boards and
sides; and it holds the tracker's position in a list.
"""

from collections import defaultdict
from collections.abc import Iterator

from lxml.etree import _Element

from exporter.diff.changes import Risk
from exporter.diff.modules import Contents, pair_pieces
from gamecore.phrases import some
from gamecore.vassal.definitions import Definition
from gamecore.vassal.image_uses import trait_images
from gamecore.vassal.locations import Locations, boards_of
from gamecore.vassal.modulefile import ModuleFile, children, class_name
from gamecore.vassal.sequence import decode

_MESSAGES = {
    "maps": (True, "Maps or boards are gone or renamed, and counters on them will be lost"),
    "edge": (True, "A map's border has changed, which shifts the board under every counter"),
    "grid": (True, "A grid has moved or gone, and counters will not follow"),
    "tracker": (True, "The order of phases has changed, so the tracker will show another"),
    "lost-pieces": (True, "Counters on the table will be blank, as they and their pictures are gone"),
    "name": (False, "The module has a new name, so VASSAL will warn each player who opens a game of"),
    "sides": (False, "Sides are gone or renamed, so their players must choose a side again"),
    "board-size": (False, "A board has a new size; check that its features lie where they did"),
    "numbering": (False, "Hexes are numbered differently, though counters stay where they are"),
    "zones": (False, "Zones, regions or decks have moved or gone, and counters will not follow"),
    "pictures": (False, "Counters on the table will lack pictures until you use Tools > Refresh Counters"),
    "traits": (False, "Counters on the table keep their old traits until you use Tools > Refresh Counters"),
    "gpids": (False, "Do not use Refresh Counters: it will miss or mistake counters whose GPID has changed"),
}
_GEOMETRY = {
    "HexGrid": ("grid", ("dx", "dy", "x0", "y0", "sideways")),
    "SquareGrid": ("grid", ("dx", "dy", "x0", "y0")),
    "Zone": ("zones", ("path",)),
    "Region": ("zones", ("originx", "originy")),
    "DrawPile": ("zones", ("x", "y")),
}
_NUMBERING = "first", "hType", "vType", "hOff", "vOff", "hDescend", "vDescend", "stagger"

Found = Iterator[tuple[str, str]]
"""The id of a risk, and one thing that it concerns."""


def module_risks(old: Contents, new: Contents) -> Iterator[Risk]:
    found = [*_identity(old.module, new.module), *_maps(old.module, new.module)]
    found += [*_components(old, new), *_pieces(old, new)]
    things = defaultdict(list)
    for id, thing in found:
        things[id].append(thing)
    for id, (fatal, message) in _MESSAGES.items():
        if id in things:
            yield Risk(id, fatal, f"{message}: {some(dict.fromkeys(things[id]))}.")


def _identity(old: ModuleFile, new: ModuleFile) -> Found:
    if not old.is_extension and (name := old.root.get("name", "")) != new.root.get("name", ""):
        yield "name", name
    sides = [
        [entry.text or "" for it in children(m.root, "PlayerRoster") for entry in it] for m in (old, new)
    ]
    yield from (("sides", side) for side in sides[0] if side not in sides[1])


def _pieces(old: Contents, new: Contents) -> Found:
    pairs = pair_pieces(old, new)
    for key, piece in old.pieces.items():
        traits = old.definitions.expand(piece).traits
        images = {it.image for trait in traits for it in trait_images(trait)}
        blank = any(old.module.image_entry(it) and not new.module.image_entry(it) for it in images)
        heir = new.pieces[pairs[key]] if key in pairs else None
        if heir and piece.gpid and heir.gpid != piece.gpid:
            yield "gpids", piece.name
            heir = None
        if blank:
            yield "pictures" if heir else "lost-pieces", piece.name
        elif heir and _nature(old, piece) != _nature(new, heir):
            yield "traits", piece.name


def _nature(contents: Contents, piece: Definition) -> list[tuple[str, str]]:
    """Play changes the state of any trait but a marker."""
    traits = contents.definitions.expand(piece).traits
    return [(it.type, it.state if it.type.startswith("mark;") else "") for it in traits]


def _maps(old: ModuleFile, new: ModuleFile) -> Found:
    windows = {it.get("mapName", ""): it for it in Locations(new, {}).maps}
    for window in Locations(old, {}).maps:
        name = window.get("mapName", "")
        if (heir := windows.get(name)) is None:
            yield "maps", name
            continue
        if any(
            _setting(window, edge, "0") != _setting(heir, edge, "0") for edge in ("edgeWidth", "edgeHeight")
        ):
            yield "edge", name
        boards = {it.get("name", ""): it for it in boards_of(heir)}
        for board in boards_of(window):
            if (title := board.get("name", "")) not in boards:
                yield "maps", f"{name} > {title}"
            elif _size(old, board) != _size(new, boards[title]):
                yield "board-size", f"{name} > {title}"


def _size(module: ModuleFile, board: _Element) -> object:
    if image := board.get("image"):
        return module.image_size(image)
    return _setting(board, "width", "500"), _setting(board, "height", "500")


def _components(old: Contents, new: Contents) -> Found:
    for key, element in old.components.items():
        kind, heir = class_name(element), new.components.get(key)
        id, settings = _GEOMETRY.get(kind, ("numbering", _NUMBERING * kind.endswith("GridNumbering")))
        if settings and (heir is None or any(_differs(element, heir, name) for name in settings)):
            names = (it.get("name") or it.get("mapName") for it in (element, *element.iterancestors()))
            yield id, next(filter(None, names), kind)
        elif kind == "ListTurnLevel" and heir is not None:
            before, after = (decode(it.get("list", ""), ",") for it in (element, heir))
            shifted = any(name in after and after[at : at + 1] != [name] for at, name in enumerate(before))
            if shifted or len(after) < len(before):
                yield "tracker", element.get("property") or ", ".join(before)


def _setting(element: _Element, name: str, default: str) -> str:
    return (element.get(name) or default).removesuffix(".0")


def _differs(old: _Element, new: _Element, name: str) -> bool:
    """A newer editor writes out settings that an older one left unsaid."""
    said = name in old.attrib or new.get(name) == "true"
    return said and _setting(old, name, "false") != _setting(new, name, "false")
