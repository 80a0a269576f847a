"""Quicker forms of `search` for this game, in which a zone of control only costs more."""

from __future__ import annotations

from functools import lru_cache
from heapq import heappop, heappush

from enforcement.ground import Costs
from enforcement.mechanics.paths import Barriers, search
from enforcement.mechanics.routes import HASTE
from gamecore.hexgrid import Grid, Hex

MOST_IN_A_BYTE = 255


class _Ruler:
    """Distances, priced at the cheapest step. Each hex has a mark, and they go by the difference of two."""

    def __init__(self, grid: Grid, least: int) -> None:
        reach = max(max(it) - min(it) for it in zip(*grid.axial, strict=True))
        marks = [line * (2 * reach + 1) + along for line, along in grid.axial]
        lowest = min(marks)
        self.marks, self._span = [mark - lowest for mark in marks], max(marks) - lowest + 1
        prices = bytes(min(MOST_IN_A_BYTE, least * hexes) for hexes in range(2 * reach + 1))
        lines = (
            prices[reach:n:-1] + prices[n : n + 1] * n + prices[n : n + reach + 1] for n in range(reach + 1)
        )
        onward = b"".join(lines)[reach : reach + self._span]
        self._prices = bytearray(onward[:0:-1] + onward)

    def around(self, goal: Hex) -> bytearray:
        """By mark, the least that it can cost to get from a hex to the goal."""
        first = self._span - 1 - self.marks[goal]
        return self._prices[first : first + self._span]


_ruler = lru_cache(maxsize=4)(_Ruler)


def all_ways(
    costs: Costs, starts: dict[Hex, int], barriers: Barriers, budget: int, goal: Hex
) -> dict[Hex, int]:
    """The costs that `search` gives with no haste, in half the time."""
    if budget >= MOST_IN_A_BYTE:
        return search(costs, starts, barriers, budget, goal, haste=0).cost
    ruler, hindering = _ruler(costs.game.grid, costs.least), barriers.closed | barriers.zoc
    # A step is worth taking if it leaves this much: enough for the goal, and more than any earlier way there.
    marks, needed = ruler.marks, ruler.around(goal)
    found: dict[Hex, int] = {}
    waiting: list[list[Hex]] = [[] for _ in range(budget + 1)]  # By what is left on reaching them.
    for hex, spent in starts.items():
        if spent > budget:
            found[hex] = spent
        else:
            waiting[budget - spent].append(hex)
    for left in range(budget, -1, -1):
        for hex in waiting[left]:
            if hex in found:
                continue
            found[hex] = budget - left
            for next_hex, step in costs[hex]:
                if left - step < needed[marks[next_hex]]:
                    continue
                rest = left - step
                if hindering >> next_hex & 1:
                    rest -= barriers.enter_cost
                    if barriers.closed >> next_hex & 1 or rest < needed[marks[next_hex]]:
                        continue
                needed[marks[next_hex]] = rest + 1
                waiting[rest].append(next_hex)
    return found


def has_way(costs: Costs, start: Hex, barriers: Barriers, budget: int, goal: Hex) -> bool:
    """Whether any way is within the budget. The first that is found will do."""
    if start == goal or budget >= MOST_IN_A_BYTE:
        return goal in search(costs, {start: 0}, barriers, budget, goal).cost
    ruler, hindering = _ruler(costs.game.grid, costs.least), barriers.closed | barriers.zoc
    marks, to_go = ruler.marks, ruler.around(goal)
    needed, frontier = to_go[:], [(0, budget, start)]
    while frontier:
        _, left, hex = heappop(frontier)
        if left + 1 < needed[marks[hex]]:
            continue
        for next_hex, step in costs[hex]:
            if left - step < needed[marks[next_hex]]:
                continue
            mark, rest = marks[next_hex], left - step
            if hindering >> next_hex & 1:
                rest -= barriers.enter_cost
                if barriers.closed >> next_hex & 1 or rest < needed[mark]:
                    continue
            if next_hex == goal:
                return True
            needed[mark] = rest + 1
            heappush(frontier, (HASTE * to_go[mark] - rest, rest, next_hex))
    return False
