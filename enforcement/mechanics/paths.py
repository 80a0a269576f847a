"""The search for a legal path."""

from functools import lru_cache
from heapq import heappop, heappush
from typing import NamedTuple

from msgspec import Struct

from enforcement.ground import Costs
from gamecore.hexgrid import Grid, Hex, HexSet

UNLIMITED = 10**9
HASTE = 4
"""For a search in which any way will do."""
_MOST_IN_A_BYTE = 255


class Barriers(NamedTuple):
    closed: HexSet = 0
    """Never entered."""
    zoc: HexSet = 0
    stops: bool = True
    """Whether entering a zone ends the move."""
    zoc_to_zoc: bool = False
    enter_cost: int = 0
    leave_cost: int = 0


class Paths(Struct, frozen=True, gc=False):
    cost: dict[Hex, int]
    before: dict[Hex, Hex]

    def to(self, hex: Hex) -> list[Hex]:
        """From the start."""
        path = [hex]
        while path[-1] in self.before:
            path.append(self.before[path[-1]])
        return path[::-1]


class _Ruler:
    """Distances, priced at the cheapest step. Each hex has a mark, and they go by the difference of two."""

    def __init__(self, grid: Grid, least: int) -> None:
        reach = max(max(it) - min(it) for it in zip(*grid.axial, strict=True))
        marks = [line * (2 * reach + 1) + along for line, along in grid.axial]
        lowest = min(marks)
        self.marks, self._span = [mark - lowest for mark in marks], max(marks) - lowest + 1
        prices = bytes(min(_MOST_IN_A_BYTE, least * hexes) for hexes in range(2 * reach + 1))
        lines = (
            prices[reach:n:-1] + prices[n : n + 1] * n + prices[n : n + reach + 1] for n in range(reach + 1)
        )
        onward = b"".join(lines)[reach : reach + self._span]
        self._prices = bytearray(onward[:0:-1] + onward)

    def around(self, goal: Hex | None) -> bytearray:
        """By mark, no more than it costs to get from a hex to the goal."""
        if goal is None:
            return bytearray(self._span)
        first = self._span - 1 - self.marks[goal]
        return self._prices[first : first + self._span]


_ruler = lru_cache(maxsize=16)(_Ruler)


def search(
    costs: Costs,
    starts: dict[Hex, int],
    barriers: Barriers,
    budget: int,
    goal: Hex | None = None,
    *,
    fresh: bool = True,
    haste: int = 1,
) -> Paths:
    """The hexes that can be reached within the budget, from starts that have cost so much already.

    A `fresh` unit has not moved yet, so it may leave a zone that it starts in. With a goal the search stops
    there, at the least cost if `haste` is 1; more haste finds a way sooner, and misses none. With a haste
    of 0 it goes on through every hex that might lie on a way to the goal.
    """
    closed, zoc, stops, zoc_to_zoc, enter_cost, leave_cost = barriers
    hindering = closed | zoc
    if haste > 1 and goal and len(starts) == 1 and not hindering >> goal & 1:
        # Most drags go to the next hex, clear of the enemy.
        ((start, spent),) = starts.items()
        for hex, step in () if zoc >> start & 1 else costs[start]:
            if hex == goal and spent + step <= budget:
                return Paths({start: spent, goal: spent + step}, {goal: start})
    zones_bind = stops or leave_cost or not zoc_to_zoc
    ruler = _ruler(costs.game.grid, costs.least)
    marks, to_go = ruler.marks, ruler.around(goal)
    # A step is worth taking if it leaves this much: enough for the goal, and more than any earlier way there.
    needed = to_go[:] if budget < _MOST_IN_A_BYTE else [*to_go]
    best, before = dict(starts), dict[Hex, Hex]()
    # Each entry is a hex and its rank in one number, which is quicker to compare than a pair.
    frontier, size = list[int](), len(marks)
    for hex, spent in starts.items():
        if budget - spent >= needed[marks[hex]]:
            needed[marks[hex]] = budget - spent + 1
            heappush(frontier, (spent + to_go[marks[hex]] * haste) * size + hex)
    last, first_will_do = goal if haste else None, goal if haste > 1 else None
    while frontier:
        hex = heappop(frontier) % size
        if hex == last:
            break
        barred, left = closed, budget - best[hex]
        if zones_bind and zoc >> hex & 1:
            if stops and (not fresh or hex in before):
                continue
            left -= leave_cost
            barred = closed if zoc_to_zoc else hindering
        for next_hex, step in costs[hex]:
            if left - step < needed[marks[next_hex]]:
                continue
            mark, rest = marks[next_hex], left - step
            if hindering >> next_hex & 1:
                rest -= enter_cost
                if barred >> next_hex & 1 or rest < needed[mark]:
                    continue
            needed[mark], before[next_hex] = rest + 1, hex
            best[next_hex] = cost = budget - rest
            if next_hex == first_will_do:
                return Paths(best, before)
            heappush(frontier, (cost + to_go[mark] * haste) * size + next_hex)
    return Paths(best, before)
