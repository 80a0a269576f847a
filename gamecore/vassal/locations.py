"""The engine's name for a point on a module's maps: a deck, else a board's grid, else "offboard"."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lxml.etree import _Element

from gamecore.vassal.commands import BoardPlace, SetBoards, parse
from gamecore.vassal.grid import Grid, Point, Size, Unsupported, number, read_grid
from gamecore.vassal.modulefile import ModuleFile, children

OFFBOARD = "offboard"
MAX_BOARDS_ON_A_MAP = 1000


class Board(NamedTuple):
    """A board as it lies on a map."""

    place: BoardPlace
    corner: Point
    size: Size
    element: _Element

    def to_map(self, x: float, y: float) -> tuple[float, float]:
        x, y = (self.size[0] - x, self.size[1] - y) if self.place.reversed else (x, y)
        return self.corner[0] + x, self.corner[1] + y

    def from_map(self, x: int, y: int) -> Point | None:
        """None for a point that is off this board."""
        (width, height), x, y = self.size, x - self.corner[0], y - self.corner[1]
        if not (0 <= x < width and 0 <= y < height):
            return None
        return (width - x, height - y) if self.place.reversed else (x, y)


class _Layout(NamedTuple):
    boards: list[tuple[Board, Grid]]
    decks: dict[Point, str]


class Locations:
    """`boards` is what a table says is in use on each map; a map that it omits has its default boards.

    With an `assumed_size`, a board whose picture cannot be measured is taken to be that large.
    """

    def __init__(
        self, module: ModuleFile, boards: Mapping[str, Sequence[BoardPlace]], assumed_size: Size | None = None
    ) -> None:
        self._module, self._assumed_size = module, assumed_size
        # Every kind of map, private or custom, has a board picker.
        maps = self.maps = [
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
        for board, grid in layout.boards:
            if point := board.from_map(x, y):
                name = grid(*point)
                return OFFBOARD if name is None else name
        return OFFBOARD

    def _lay_out(self, map_id: str) -> _Layout:
        boards, window = self.boards(map_id), self._maps[map_id]
        sizes = {board.element: board.size for board in boards}
        named = {element: read_grid(element, size) for element, size in sizes.items()}
        decks = [
            (start_point(window, boards, deck), deck.get("name", "")) for deck in children(window, "DrawPile")
        ]
        return _Layout([(board, named[board.element]) for board in boards], dict(reversed(decks)))

    def boards(self, map_id: str, places: Sequence[BoardPlace] = ()) -> list[Board]:
        """Those in use on a map, or else those given. Raises Unsupported."""
        window = self._maps.get(map_id)
        picker = None if window is None else _picker(window)
        if window is None or picker is None:
            raise Unsupported("the module has no such map")
        known = {board.get("name", ""): board for board in reversed(children(picker, "Board"))}
        places = places or self._chosen.get(self.map_name(map_id)) or _default_boards(picker, list(known))
        if len(places) > MAX_BOARDS_ON_A_MAP:
            raise Unsupported(f"it has more than {MAX_BOARDS_ON_A_MAP} boards")
        if any(place.name not in known for place in places):
            raise Unsupported("the module lacks one of its boards")
        sizes = {name: self._size(known[name]) for name in {place.name for place in places}}
        slots = {(place.column, place.row): sizes[place.name] for place in places}
        edge = _edge(window)
        boards = []
        for place in places:
            left = sum(
                size[0] for (column, row), size in slots.items() if row == place.row and column < place.column
            )
            top = sum(
                size[1] for (column, row), size in slots.items() if column == place.column and row < place.row
            )
            boards.append(Board(place, (edge[0] + left, edge[1] + top), sizes[place.name], known[place.name]))
        return boards

    def _size(self, board: _Element) -> Size:
        if not (image := board.get("image")):
            return int(number(board, "width", 500)), int(number(board, "height", 500))
        if size := self._module.image_size(image) or self._assumed_size:
            return size
        raise Unsupported(f"the size of the board picture {image} cannot be read")


def boards_of(window: _Element) -> list[_Element]:
    """Every board that a map offers."""
    return [] if (picker := _picker(window)) is None else children(picker, "Board")


def _picker(window: _Element) -> _Element | None:
    return next((child for child in window if str(child.tag).endswith("BoardPicker")), None)


def _default_boards(picker: _Element, names: list[str]) -> Sequence[BoardPlace]:
    setup = picker.findtext("setup", "").strip()
    if "BoardPicker\t" in setup and isinstance(command := parse(setup), SetBoards):
        return command.boards
    if len(names) > 1:
        raise Unsupported("the log does not say which boards are in use")
    return [BoardPlace(name) for name in names]


def _edge(window: _Element) -> Point:
    return int(number(window, "edgeWidth", 0)), int(number(window, "edgeHeight", 0))


def start_point(window: _Element, boards: Sequence[Board], pile: _Element) -> Point:
    """Where a deck or an at-start stack lies on its map."""
    owner = pile.get("owningBoard")
    left, top = next((board.corner for board in boards if board.place.name == owner), _edge(window))
    return left + int(number(pile, "x", 0)), top + int(number(pile, "y", 0))
