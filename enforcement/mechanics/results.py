"""Compares what players did after a battle with its result. The order in which they did it is free."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from enforcement.mechanics.battle import Attack, Battle, Reading
from enforcement.mechanics.retreats import Path, Retreats
from enforcement.rules import Procedure
from enforcement.wording import hexes, listed, plural
from gamecore.amounts import matches
from gamecore.hexgrid import Hex
from gamecore.model import Counter
from gamecore.schema import CombatRules

if TYPE_CHECKING:
    from enforcement.referee import Referee


class Problem(NamedTuple):
    part: str
    """ "losses", "retreat", "advance" or "bystander"."""
    units: Sequence[Counter]
    message: str
    unfinished: bool = False
    """More play could still put it right."""


class Results(Procedure):
    """A ruleset overrides `attackers`, `defenders` or `advance_hexes` for results of its own."""

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.rules = self.game.spec.rules.combat or CombatRules()

    def problems(self, battle: Battle) -> tuple[Reading, list[Problem]]:
        """By the reading that fits best."""
        judged = []
        for reading in battle.readings:
            problems = [*self.attackers(battle, reading), *self.defenders(battle, reading)]
            judged.append((reading, problems))
            if not problems:
                break
        return min(judged, key=lambda it: len(it[1]))

    def attackers(self, battle: Battle, reading: Reading) -> Iterator[Problem]:
        units, result = battle.attackers, reading.result
        if result.attacker_retreats:
            yield from self.forced(battle, units, result.attacker_loses, result.attacker_retreats)
            return
        yield from self.losses(battle, units, [owed(battle, units, result.attacker_loses)])
        if advancing := [unit for unit in units if unit in battle.ends]:
            allowed = self.advance_hexes(battle, reading)
            if stray := [unit for unit in advancing if battle.ends[unit] not in allowed]:
                end = self.game.place_name(battle.ends[stray[0]])
                bound = f"may advance only into {listed(sorted(map(self.game.place_name, allowed)), 'or')}"
                yield Problem(
                    "advance",
                    stray,
                    f"it went to {end}, but {bound if allowed else 'no advance was open'}",
                    not allowed,
                )

    def defenders(self, battle: Battle, reading: Reading) -> Iterator[Problem]:
        units, result = battle.defenders, reading.result
        moved = self.moved_bystanders(battle)
        if result.defender_retreats:
            yield from self.forced(battle, units, result.defender_loses, result.defender_retreats)
        elif moved or any(unit in battle.ends for unit in units):
            yield from self._trade(battle, reading, moved)
            return
        else:
            yield from self.losses(battle, units, [owed(battle, units, result.defender_loses)])
        if moved and (problem := self.referee[Retreats].bystanders(battle, (), moved)):
            yield Problem("retreat", moved, problem)

    def moved_bystanders(self, battle: Battle) -> list[Counter]:
        return [
            unit for unit in battle.ends if unit.side != battle.action.side and unit not in battle.defenders
        ]

    def losses(
        self, battle: Battle, units: Sequence[Counter], allowed: Sequence[int], note: str = ""
    ) -> Iterator[Problem]:
        """Compares the steps that a force lost with the numbers allowed."""
        lost = sum(battle.lost.get(unit, 0) for unit in units)
        others = [
            unit
            for unit, steps in battle.lost.items()
            if steps and unit.side == units[0].side and unit not in units
        ]
        role = "attackers" if units[0].side == battle.action.side else "defenders"
        if lost in allowed:
            if others:
                yield Problem(
                    "bystander", others, "it lost a step, and the log shows no battle that it fought in"
                )
        elif others and lost < min(allowed):
            yield Problem("losses", others, f"it took a loss owed by the {role}, but was not one of them")
        else:
            due = min(allowed, key=lambda steps: abs(steps - lost))
            message = f"the {role} lost {plural(lost, 'step')}{note}, but owe {due or 'none'}"
            yield Problem("losses", units, message, lost < due)

    def forced(
        self, battle: Battle, units: Sequence[Counter], loses: int | str, length: int
    ) -> Iterator[Problem]:
        """A retreat that the result orders. A unit that cannot make it is eliminated."""
        retreats = self.referee[Retreats]
        ends = {
            unit: {path[-1] for path in retreats.paths(battle, [unit], length) if len(path) > length}
            for unit in units
        }
        if wrong := [
            unit for unit in units if battle.survives(unit) and battle.ends.get(unit) not in ends[unit]
        ]:
            unit = wrong[0]
            must = f"must retreat {plural(length, 'hex')} {retreats.direction}, clear of the enemy"
            way = (
                f"such as to {hexes(self.game, sorted(ends[unit])[:1])}"
                if ends[unit]
                else "and with no way open it is eliminated"
            )
            yield Problem("retreat", wrong, f"it {must}, {way}", True)
            return
        due, trapped = owed(battle, units, loses), sum(battle.steps[unit] for unit in units if not ends[unit])
        yield from self.losses(
            battle, units, range(max(due, trapped), owed(battle, units, due + trapped) + 1)
        )

    def tradable(self, battle: Battle, reading: Reading) -> int:
        """The most hexes that the defenders may retreat in place of losses."""
        loses = reading.result.defender_loses
        may = all(matches(self.rules.retreat_for_losses, unit.words) for unit in battle.defenders)
        return loses if may and isinstance(loses, int) else 0

    def _trade(self, battle: Battle, reading: Reading, moved: list[Counter]) -> Iterator[Problem]:
        """A retreat in place of losses, by the whole force together."""
        retreats, game, units = self.referee[Retreats], self.game, battle.defenders
        survivors = [unit for unit in units if battle.survives(unit)]
        ends = {battle.ends.get(unit, battle.starts[unit]) for unit in survivors}
        longest = self.tradable(battle, reading)
        options = retreats.paths(battle, survivors or units, longest)
        paths = [path for path in options if ends <= {path[-1]}]
        if len(ends) > 1:
            yield Problem(
                "retreat", survivors, f"the force split up between {hexes(game, sorted(ends, key=str))}", True
            )
        elif not paths:
            open_ends = sorted({game.place_name(path[-1]) for path in options[1:]})
            bound = f"it may retreat {retreats.direction} only to {listed(open_ends, 'or')}"
            bar = "no retreat is open to it" if longest else "this result allows it no retreat"
            yield Problem(
                "retreat", survivors, f"it went to {hexes(game, ends)}, but {bound if open_ends else bar}"
            )
        elif not (clear := [path for path in paths if not retreats.bystanders(battle, path, moved)]):
            yield Problem("retreat", [*survivors, *moved], retreats.bystanders(battle, paths[0], moved), True)
        else:
            whole = owed(battle, units, reading.result.defender_loses)
            allowed = [owed(battle, units, longest - len(path) + 1) if longest else whole for path in clear]
            yield from self.losses(
                battle, units, allowed, f" and retreated {plural(len(clear[0]) - 1, 'hex')}"
            )

    def advance_hexes(self, battle: Battle, reading: Reading) -> set[Hex]:
        """Where the attackers may end up."""
        assert isinstance(battle.action, Attack)
        target, grid = battle.action.target, self.game.grid
        survivors = [unit for unit in battle.defenders if battle.survives(unit)]
        ends = {battle.ends.get(unit, target) for unit in survivors}
        if self.rules.advance == "none" or target in ends:
            return set()
        if self.rules.advance == "hex" or not survivors:
            return {target}
        longest = reading.result.defender_retreats or self.tradable(battle, reading)
        paths: list[Path] = [
            it for it in self.referee[Retreats].paths(battle, survivors, longest) if it[-1] in ends
        ]
        # After an illegal retreat, any straight way to where it ended will do.
        between = (hex for end in ends if isinstance(end, int) for hex in grid.between(target, end))
        return {target, *(hex for path in paths for hex in path[:-1])} if paths else {target, *between}


def owed(battle: Battle, units: Sequence[Counter], loses: int | str) -> int:
    """A force cannot lose more steps than it has."""
    steps = sum(battle.steps[unit] for unit in units)
    return min(loses, steps) if isinstance(loses, int) else steps
