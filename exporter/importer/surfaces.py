"""A module's boards and zones as they lie on its maps, and the choice of the map that is played on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml.etree import _Element

from exporter.importer.draft import Draft
from gamecore.errors import InputError
from gamecore.faults import suggestion
from gamecore.foreign.places import TURNED
from gamecore.vassal.commands import BoardPlace
from gamecore.vassal.grid import Outline, Size, Unsupported, flag, hex_geometry, read_zones
from gamecore.vassal.locations import Board, Locations, boards_of
from gamecore.vassal.modulefile import children, class_name

ASSUMED_SIZE = (4000, 4000)


class Surface(NamedTuple):
    """A zone, or what its zones leave of a board."""

    board: Board
    zone: _Element | None
    outline: Outline
    """In the map's pixels."""
    grid: _Element | None
    grid_size: Size
    """What descending numbers count down from."""

    @property
    def name(self) -> str:
        return self.board.place.name if self.zone is None else self.zone.get("name", "")

    @property
    def has_hexes(self) -> bool:
        return self.grid is not None and class_name(self.grid).endswith("HexGrid")

    @property
    def cells(self) -> float:
        """About how many hexes it holds."""
        if self.grid is None or not self.has_hexes:
            return 0
        _, _, dx, dy = hex_geometry(self.grid)
        return self.outline.size[0] * self.outline.size[1] / (dx * dy)


class Window(NamedTuple):
    """A map, with the boards chosen for it."""

    name: str
    element: _Element
    boards: list[Board]
    surfaces: list[Surface]
    """The first that holds a point decides."""


def read_windows(draft: Draft, labels: Sequence[str]) -> list[Window]:
    """The one with the most hexes comes first, or that with the given boards, laid from west to east."""
    wanted = [label.removesuffix(TURNED) for label in labels]
    maps = {element.get("mapName", ""): element for element in Locations(draft.module, {}).maps}
    offered = {name: [board.get("name", "") for board in boards_of(maps[name])] for name in maps}
    chosen = next((name for name in maps if set(wanted) <= set(offered[name])), None) if wanted else ""
    if chosen is None:
        known = [board for boards in offered.values() for board in boards]
        unknown = next((board for board in wanted if board not in known), None)
        cause = (
            f"it has no board {unknown!r}; {suggestion(unknown, known)}"
            if unknown
            else "no map has all those boards"
        )
        raise InputError(draft.module.name, cause)
    layouts = (
        {chosen: [BoardPlace(name, at, 0, name != labels[at]) for at, name in enumerate(wanted)]}
        if wanted
        else {}
    )
    locations = Locations(draft.module, layouts, ASSUMED_SIZE)
    windows = [_window(draft, locations, name, element) for name, element in maps.items()]
    return sorted(windows, key=lambda window: (window.name == chosen, *_merit(draft, window)), reverse=True)


def _merit(draft: Draft, window: Window) -> tuple[bool, float]:
    cells = sum(surface.cells for surface in window.surfaces)
    return cells > 0 and all(is_measured(draft, board) for board in window.boards), cells


def is_measured(draft: Draft, board: Board) -> bool:
    image = board.element.get("image")
    return not image or draft.module.image_size(image) is not None


def _window(draft: Draft, locations: Locations, name: str, element: _Element) -> Window:
    try:
        try:
            options = [locations.boards(name)]
        except Unsupported:
            alone = ([BoardPlace(board.get("name", ""))] for board in boards_of(element))
            options = [locations.boards(name, places) for places in alone]
        windows = [
            Window(name, element, boards, [surface for board in boards for surface in _surfaces(board)])
            for boards in options or [[]]
        ]
        window = max(windows, key=lambda window: _merit(draft, window))
    except Unsupported as reason:
        draft.leave_out("Maps whose zones cannot be read", f"{name} ({reason})")
        return Window(name, element, [], [])
    used = {board.element for board in window.boards}
    for board in boards_of(element):
        if board not in used:
            draft.leave_out("Other boards, which --board can choose", board.get("name", ""))
    return window


def _own_grid(container: _Element) -> _Element | None:
    return next((child for child in container if class_name(child).endswith("Grid")), None)


def _surfaces(board: Board) -> Iterator[Surface]:
    def on_map(corners: Sequence[tuple[int, int]]) -> Outline:
        return Outline.of([(int(x), int(y)) for x, y in (board.to_map(*corner) for corner in corners)])

    background = _own_grid(board.element)
    for zoned in children(board.element, "ZonedGrid")[:1]:
        background = _own_grid(zoned)
        for zone, outline in read_zones(zoned):
            if len(outline.corners) < 3:
                continue
            grid = (
                (background, board.size) if flag(zone, "useParentGrid") else (_own_grid(zone), outline.size)
            )
            yield Surface(board, zone, on_map(outline.corners), *grid)
    width, height = board.size
    yield Surface(
        board, None, on_map([(0, 0), (width, 0), (width, height), (0, height)]), background, board.size
    )
