"""What each step of a move costs, once the season, the DMZ, chemicals and refugees have had their say."""

import math
from typing import NamedTuple

from enforcement.ground import Costs, Prices
from gamecore.hexgrid import Hex, HexSet

ALL_POINTS = 10**6
"""More than any allowance, so that only the move of one hex that is always allowed can pay it."""


class Hindrances(NamedTuple):
    crowded: HexSet
    """Priced by the refugees' table."""
    tolls: tuple[tuple[HexSet, int], ...]
    shortcuts: dict[Hex, tuple[tuple[Hex, int], ...]]
    """Off-map lines and hovercraft crossings."""


class Going(Costs):
    def __init__(self, usual: Costs, crowded: Costs, hindrances: Hindrances, forts: HexSet) -> None:
        super().__init__(usual.game, usual.terrain, usual.features, usual.hexsides)
        self.usual, self.crowded, self.hindrances = usual, crowded, hindrances
        self.forts = forts
        """The enemy's fortifications, in which roads do not help."""
        self._special = forts | hindrances.crowded
        for hexes, _ in hindrances.tolls:
            self._special |= hexes
        self._near = self._special
        for offset in self.game.grid.offsets:
            self._near |= self._special << offset if offset > 0 else self._special >> -offset

    def breach(self, forts: HexSet, beside: set[Hex]) -> None:
        """The steps from the hexes `beside` them must be priced again."""
        self.forts &= ~forts
        for hex in self.keys() & beside:
            del self[hex]

    def step(self, start: Hex, end: Hex) -> int | None:
        costs = self.crowded if self.hindrances.crowded >> end & 1 else self.usual
        if (cost := costs.step(start, end)) is None:
            return None
        if self.forts >> end & 1:
            cost = max(cost, costs.entry(end) or 0)
        for hexes, toll in self.hindrances.tolls:
            cost += toll * (hexes >> end & 1)
        return cost

    def __missing__(self, hex: Hex) -> tuple[tuple[Hex, int], ...]:
        steps, special = self.usual[hex], self._special
        if self._near >> hex & 1:
            steps = tuple(
                [(end, self.step(hex, end) or 0) if special >> end & 1 else (end, it) for end, it in steps]
            )
        self[hex] = steps = steps + self.hindrances.shortcuts.get(hex, ())
        return steps


def in_winter(costs: Costs) -> Costs:
    """Marsh freezes (2.1)."""
    return Costs(costs.game, costs.terrain | {"marsh": costs.terrain["flat"]}, costs.features, costs.hexsides)


def among_refugees(costs: Costs, scale: int, *, worst: bool) -> Costs:
    """The two rows of the table in 15.10. `scale` is the cost of one movement point."""
    roads = costs.hexsides
    primary = scale * 3 // 2 if worst else roads["secondary-road"]
    slower: Prices = {
        "primary-road": primary,
        "highway": roads["secondary-road" if worst else "primary-road"],
    }
    terrain: Prices = {
        id: cost and (2 * cost if worst else scale * math.ceil(1.5 * cost / scale))
        for id, cost in costs.terrain.items()
    }
    return Costs(costs.game, terrain | {"urban": primary}, costs.features, roads | slower)
