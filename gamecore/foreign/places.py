"""The game's place for a point on one of a module's maps."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from gamecore.foreign.schema import BindingSpec
from gamecore.hexgrid import LINE_SPACING, Grid, Hex
from gamecore.model import Place
from gamecore.vassal.commands import BoardPlace
from gamecore.vassal.grid import Outline

TURNED = "/rev"
"""Follows the name of a board that lies the other way round."""
HEXES = "hexes"
DEAD = "dead"
"""Stands for the dead pile of whichever side owns the piece."""


def board_label(board: BoardPlace) -> str:
    return board.name + TURNED * board.reversed


class Area(NamedTuple):
    """A row of binding/places.csv. The first that holds a point decides."""

    map: str
    zone: str
    outline: Outline | None
    """None for the whole map."""
    place: str
    """A box, HEXES, DEAD, or empty for nowhere."""


class Places:
    def __init__(self, spec: BindingSpec, areas: Iterable[Area], grid: Grid, hexes: Container[Hex]) -> None:
        self._main, self._grid, self._hexes = spec.map, grid, hexes
        self._old_names = {f"Map{index}": name for index, name in enumerate(spec.maps)}
        self._old_names |= {name: name for name in spec.maps}
        self._areas: dict[str, list[Area]] = defaultdict(list)
        for area in areas:
            self._areas[area.map].append(area)
        anchor = grid.find(spec.map.hex)
        self._anchor = anchor and grid.centre(anchor)
        self._known: dict[tuple[str | None, int, int], Place | None] = {}

    def map_name(self, map_id: str) -> str:
        return self._old_names.get(map_id, map_id)

    def other_boards(self, in_use: Mapping[str, Sequence[BoardPlace]]) -> list[str]:
        """The boards that a log has on the hex map, if they are not those of the binding."""
        for map_id, boards in in_use.items():
            names = [board_label(board) for board in boards]
            if self.map_name(map_id) == self._main.name and self._main.boards not in ([], names):
                return names
        return []

    def at(self, point: tuple[str | None, int, int]) -> Place | None:
        """None on tracks, in margins and on no map."""
        if point not in self._known:
            map_id, x, y = point
            self._known[point] = None if map_id is None else self._find(self.map_name(map_id), x, y)
        return self._known[point]

    def _find(self, map_name: str, x: int, y: int) -> Place | None:
        areas = self._areas.get(map_name, ())
        area = next((area for area in areas if not area.outline or area.outline.holds(x, y)), None)
        if area and area.place != HEXES:
            return area.place or None
        main = self._main
        if map_name != main.name or not self._anchor:
            return None
        wide, tall = (LINE_SPACING, 1.0) if self._grid.flat else (1.0, LINE_SPACING)
        east, south = self._anchor
        hex = self._grid.nearest(east + (x - main.x) / main.dx * wide, south + (y - main.y) / main.dy * tall)
        return hex if hex in self._hexes else None
