"""The paths open to a retreat."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from enforcement.mechanics.battle import Battle
from enforcement.rules import Procedure
from enforcement.wording import names
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Counter

Path = tuple[Hex, ...]
"""From the hex that the units leave."""


class Retreat(NamedTuple):
    battle: Battle
    units: Sequence[Counter]
    barred: HexSet
    """By enemy units and their zones of control."""


class Retreats(Procedure):
    """Away from the battle, and clear of the enemy. A ruleset overrides `steps` or `bystanders`."""

    direction = "away from the battle"

    def paths(self, battle: Battle, units: Sequence[Counter], longest: int) -> list[Path]:
        """Every legal retreat of at most so many hexes, the one that stays put included."""
        start = battle.starts[units[0]]
        if not isinstance(start, int):
            return []
        found: dict[Path, None] = {(start,): None}
        for barred in self._barriers(battle, units[0].side) if longest else ():
            retreat, paths = Retreat(battle, units, barred), [Path((start,))]
            for _ in range(longest):
                paths = [(*path, hex) for path in paths for hex in self.steps(retreat, path)]
                found.update(dict.fromkeys(paths))
        return list(found)

    def steps(self, retreat: Retreat, path: Path) -> Iterable[Hex]:
        """The hexes to which a retreat may go next."""
        grid = self.game.grid
        return [
            hex
            for hex in grid.neighbours(path[-1])
            if grid.distance(path[0], hex) == len(path) and self.is_open(retreat, path[-1], hex)
        ]

    def is_open(self, retreat: Retreat, start: Hex, end: Hex) -> bool:
        ground, conditions = self.state.ground, self.state.conditions[0]
        return not retreat.barred >> end & 1 and all(
            ground.costs(unit.words | conditions).step(start, end) is not None for unit in retreat.units
        )

    def bystanders(self, battle: Battle, path: Path, moved: Sequence[Counter]) -> str:
        """What is wrong with how the defenders' friends stand after this retreat; `moved` have moved."""
        return f"{names(moved)} took no part, and may not move" if moved else ""

    def _barriers(self, battle: Battle, side: str) -> set[HexSet]:
        """The log does not show whether the enemy's dead left the map before the retreat, so both count."""
        state, zoc = self.state, self.game.spec.rules.zoc
        placed = [(hex, unit) for hex, stack in battle.stacks.items() for unit in stack]
        negating = zoc and "retreat" in zoc.friends_negate
        friends = hex_set(hex for hex, unit in placed if unit.side == side) if negating else 0
        foes = [(hex, unit) for hex, unit in placed if unit.side != side]
        barriers = set()
        for present in (foes, [(hex, unit) for hex, unit in foes if battle.survives(unit)]):
            zones = state.ground.spread(
                hex_set(hex for hex, unit in present if unit in state.exerts_zoc), "zoc"
            )
            barriers.add(hex_set(hex for hex, _ in present) | zones & ~friends)
        return barriers
