"""The engine's name for a point on a module's maps: a deck, else a board's grid, else "offboard"."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lxml.etree import _Element

from gamecore.vassal.commands import BoardPlace, SetBoards, parse
from gamecore.vassal.grid import Grid, Point, Size, Unsupported, number, read_grid
from gamecore.vassal.modulefile import ModuleFile, children

OFFBOARD = "offboard"
MAX_BOARDS_ON_A_MAP = 1000


class _Board(NamedTuple):
    place: BoardPlace
    corner: Point
    size: Size
    grid: Grid


class _Layout(NamedTuple):
    boards: list[_Board]
    decks: dict[Point, str]


class Locations:
    """`boards` is what a table says is in use on each map; a map that it omits has its default boards."""

    def __init__(self, module: ModuleFile, boards: Mapping[str, Sequence[BoardPlace]]) -> None:
        self._module = module
        # Every kind of map, private or custom, has a board picker.
        maps = [
            element
            for element in module.root.iter()
            if element.get("mapName") and _picker(element) is not None
        ]
        self._maps = {f"Map{index}": element for index, element in enumerate(maps)}
        self._maps |= {element.get("mapName", ""): element for element in reversed(maps)}
        self._chosen = {self.map_name(map_id): places for map_id, places in boards.items()}
        self._layouts: dict[str, _Layout | str] = {}

    def map_name(self, map_id: str) -> str:
        """Old logs call a map "Map0" and so on."""
        return self._maps[map_id].get("mapName", map_id) if map_id in self._maps else map_id

    def name(self, map_id: str, x: int, y: int) -> str:
        """Raises Unsupported rather than guess."""
        if map_id not in self._layouts:
            try:
                self._layouts[map_id] = self._lay_out(map_id)
            except Unsupported as error:
                self._layouts[map_id] = str(error)
        layout = self._layouts[map_id]
        if isinstance(layout, str):
            raise Unsupported(layout)
        if (x, y) in layout.decks:
            return layout.decks[x, y]
        for place, (left, top), (width, height), grid in layout.boards:
            across, down = x - left, y - top
            if 0 <= across < width and 0 <= down < height:
                name = grid(width - across, height - down) if place.reversed else grid(across, down)
                return OFFBOARD if name is None else name
        return OFFBOARD

    def _lay_out(self, map_id: str) -> _Layout:
        window = self._maps.get(map_id)
        picker = None if window is None else _picker(window)
        if window is None or picker is None:
            raise Unsupported("the module has no such map")
        known = {board.get("name", ""): board for board in reversed(children(picker, "Board"))}
        places = self._chosen.get(self.map_name(map_id)) or _default_boards(picker, list(known))
        if len(places) > MAX_BOARDS_ON_A_MAP:
            raise Unsupported(f"it has more than {MAX_BOARDS_ON_A_MAP} boards")
        if any(place.name not in known for place in places):
            raise Unsupported("the module lacks one of its boards")
        sizes = {name: self._size(known[name]) for name in {place.name for place in places}}
        grids = {name: read_grid(known[name], size) for name, size in sizes.items()}
        slots = {(place.column, place.row): sizes[place.name] for place in places}
        edge = int(number(window, "edgeWidth", 0)), int(number(window, "edgeHeight", 0))
        boards = []
        for place in places:
            left = sum(
                size[0] for (column, row), size in slots.items() if row == place.row and column < place.column
            )
            top = sum(
                size[1] for (column, row), size in slots.items() if column == place.column and row < place.row
            )
            boards.append(
                _Board(place, (edge[0] + left, edge[1] + top), sizes[place.name], grids[place.name])
            )
        return _Layout(boards, _decks(window, boards, edge))

    def _size(self, board: _Element) -> Size:
        if not (image := board.get("image")):
            return int(number(board, "width", 500)), int(number(board, "height", 500))
        if size := self._module.image_size(image):
            return size
        raise Unsupported(f"the size of the board picture {image} cannot be read")


def _picker(window: _Element) -> _Element | None:
    return next((child for child in window if str(child.tag).endswith("BoardPicker")), None)


def _default_boards(picker: _Element, names: list[str]) -> Sequence[BoardPlace]:
    setup = picker.findtext("setup", "").strip()
    if "BoardPicker\t" in setup and isinstance(command := parse(setup), SetBoards):
        return command.boards
    if len(names) > 1:
        raise Unsupported("the log does not say which boards are in use")
    return [BoardPlace(name) for name in names]


def _decks(window: _Element, boards: list[_Board], edge: Point) -> dict[Point, str]:
    corners = {board.place.name: board.corner for board in reversed(boards)}
    decks: dict[Point, str] = {}
    for deck in children(window, "DrawPile"):
        left, top = corners.get(deck.get("owningBoard", ""), edge)
        decks.setdefault(
            (left + int(number(deck, "x", 0)), top + int(number(deck, "y", 0))), deck.get("name", "")
        )
    return decks
