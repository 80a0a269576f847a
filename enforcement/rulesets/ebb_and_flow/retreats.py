"""The UN's retreat in place of losses (10.18)."""

from collections.abc import Iterable, Sequence

from enforcement.mechanics.battle import Battle
from enforcement.mechanics.retreats import Path, Retreat, Retreats
from enforcement.wording import names
from gamecore.hexgrid import Hex
from gamecore.model import Counter


class RetreatsSouth(Retreats):
    direction = "south"

    def steps(self, retreat: Retreat, path: Path) -> Iterable[Hex]:
        """Due south if that is open, or else south-east or south-west."""
        here, compass = path[-1], self.game.grid.directions
        for points in (("S",), ("SE", "SW")):
            ways = (here + compass[point] for point in points)
            if found := [
                hex for hex in ways if self.is_open(retreat, here, hex) and self._has_room(retreat, path, hex)
            ]:
                return found
        return ()

    def _has_room(self, retreat: Retreat, path: Path, hex: Hex) -> bool:
        stacks, stacking = retreat.battle.stacks, self.state.stacking
        force = [*retreat.units, *(unit for passed in path[1:] for unit in stacks.get(passed, ()))]
        if not self.state.option("retreat-displaces"):
            return not stacking.problem([*force, *stacks.get(hex, ())])
        return (
            hex not in stacks
            or not stacking.problem([*force, *stacks[hex]])
            or bool(self.refuges(retreat.battle, (*path, hex), hex))
        )

    def refuges(self, battle: Battle, path: Path, hex: Hex) -> list[Hex]:
        """Where a unit may be displaced to from a hex of the path."""
        return [
            other
            for other in self.game.grid.neighbours(hex)
            if other not in path
            and self.state.ground.spread(1 << hex, "movement") >> other & 1
            and not any(
                unit.side == battle.action.side and battle.survives(unit)
                for unit in battle.stacks.get(other, ())
            )
        ]

    def bystanders(self, battle: Battle, path: Path, moved: Sequence[Counter]) -> str:
        """Units in the way go along with the retreat. Those for which it has no room step one hex aside."""
        met = {
            unit: at
            for at, hex in enumerate(path[1:], 1)
            for unit in battle.stacks.get(hex, ())
            if battle.survives(unit)
        }
        if strangers := [unit for unit in moved if unit not in met]:
            return f"{names(strangers)} did not stand in the way of the retreat, and may not move"
        ends = {unit: battle.ends.get(unit, path[at]) for unit, at in met.items()}
        force = [*battle.defenders, *(unit for unit in met if ends[unit] == path[-1])]
        for unit, at in met.items():
            if ends[unit] == path[-1]:
                continue
            if not self.state.stacking.problem([*force, unit]):
                return f"{unit.name} stood in the way of the retreat and fits in the stack, so it must join"
            if not any(ends[unit] in self.refuges(battle, path, hex) for hex in path[at:]):
                return f"{unit.name} does not fit in the retreating stack, so it must step one hex aside"
        return ""
