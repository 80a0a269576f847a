"""Gathers declarations into an attack when the die is rolled."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Event, Roll
from enforcement.mechanics.battle import Attack, Battle, Unclear, Variant
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.odds import Odds
from enforcement.rules import Action, Procedure
from enforcement.wording import names
from gamecore.hexgrid import Hex
from gamecore.model import Counter
from gamecore.schema import CombatRules, Result

if TYPE_CHECKING:
    from enforcement.referee import Referee

MOST_UNDECLARED = 6
"""Of more idle units than this, only one, two or all are tried in an attack."""


class Attacks(Procedure):
    """The part of `Combat` that ends with the roll."""

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.rules = self.game.spec.rules.combat or CombatRules()
        self.declared: dict[Counter, Declaration] = {}
        """Each unit's role in the coming battle."""
        self.battles: list[Battle] = []
        """This phase's, after any whose losses are overdue."""
        self.history: list[Battle] = []
        self._latest_at = 0
        """The count of actions once the latest battle had begun."""

    def fought(self) -> list[Battle]:
        """This phase's battles."""
        return [battle for battle in self.battles if not battle.closed]

    def _roles(self, command: str) -> list[Counter]:
        return [
            unit for unit, it in self.declared.items() if it.command == command and self.state.steps(unit)
        ]

    def _rolled(self, roll: Roll) -> Action:
        state, attackers = self.state, self._roles("attacker")
        last = self.battles[-1] if self.battles else None
        if (
            not self.declared
            and last
            and last.readings
            and not last.events
            and last.readings[0].result != Result()
        ):
            return SurplusRoll(event=roll, side=last.action.side, dice=roll.dice)
        attackers = [unit for unit in attackers if unit.side == state.phase.side] or attackers
        if not attackers:
            return self._unclear(roll, "a combat die was rolled with no attacker declared")
        if astray := [unit for unit in attackers if unit not in state.places]:
            return self._unclear(roll, "it was declared as an attacker, but is in no hex or box", astray)
        side = attackers[0].side
        marked = (state.hex_of(unit) for unit in self._roles("target") if unit.side != side)
        targets = tuple(dict.fromkeys(filter(None, marked))) or self._only_target(attackers)
        if not targets:
            return self._unclear(
                roll, "no target was declared, and the log does not show which hex was attacked", attackers
            )
        if len(targets) > 1 and (self._rolls_again() or self._are_several()):
            return self._unclear(
                roll,
                "several battles were declared at once, so the log does not show whose roll is whose",
                attackers,
            )
        attack = self._gather(roll, attackers, targets)
        return self._probe(attack, roll) if roll.step in self.referee.suspected else attack

    def _gather(self, roll: Roll, attackers: Sequence[Counter], targets: tuple[Hex, ...]) -> Attack:
        state, side = self.state, attackers[0].side
        origins = dict.fromkeys(filter(None, map(state.hex_of, attackers)))
        return self.attack(
            Attack(
                event=roll,
                units=tuple(attackers),
                places=targets[:1],
                side=side,
                activity="attack",
                targets=targets,
                opponents=tuple([unit for unit in state.stacks[targets[0]] if unit.side != side]),
                fronts=tuple([hex for hex in origins if self.game.grid.touch(hex, targets[0])]),
                roll=sum(roll.values),
            )
        )

    def _probe(self, attack: Attack, roll: Roll) -> Action:
        """Finds the legal ways in which an attack could have been larger than was declared."""
        state, odds = self.state, self.referee[Odds]
        attack.variants = [
            Variant(
                what,
                other,
                odds.readings(other),
                {unit: state.places[unit] for unit in other.units},
                {unit: state.steps(unit) for unit in other.units},
            )
            for what, other in (*self._reinforced(attack, roll), *self.with_support(attack))
            if self._is_legal(other)
        ]
        if attack.variants and not self._is_legal(attack):
            why = f"the attack is legal only with {attack.variants[0].what}, which was not declared"
            return self._unclear(roll, why, attack.units)
        return attack

    def _is_legal(self, attack: Attack) -> bool:
        return all(it.fault.verdict != "illegal" for it in self.referee.objections_to([attack]))

    def _reinforced(self, attack: Attack, roll: Roll) -> Iterator[tuple[str, Attack]]:
        """With each choice of the units that attack nowhere in this phase, the fewest first."""
        busy = self._attack_later()
        busy.update(attack.units, *(battle.attackers for battle in self.fought() if not attack.follow_up))
        idle = [
            it
            for it in self.state.units(attack.side)
            if it not in busy and self.could_join(it, attack.target)
        ]
        sizes = range(1, len(idle) + 1) if len(idle) <= MOST_UNDECLARED else (1, 2, len(idle))
        for extra in (it for size in sizes for it in combinations(idle, size)):
            yield names(extra), self._gather(roll, [*attack.units, *extra], attack.targets)

    def _attack_later(self) -> set[Counter]:
        later = (it for it in self.referee.rest_of_phase() if isinstance(it, Declaration))
        return {unit for it in later if it.command == "attacker" for unit in self.referee.units_in(it)}

    def could_join(self, unit: Counter, target: Hex) -> bool:
        """Whether a unit is near enough to have attacked a hex. The rules check the rest."""
        return self.state.hex_of(unit) in self.game.grid.neighbours(target)

    def with_support(self, attack: Attack) -> Iterable[tuple[str, Attack]]:
        """For rulesets: the attack with each kind of support that it lacks, and a name for that."""
        return ()

    def attack(self, attack: Attack) -> Attack:
        """For rulesets to amend, before the attack is judged."""
        return attack

    def _unclear(self, event: Event, why: str, units: Sequence[Counter] = ()) -> Unclear:
        places = tuple(filter(None, map(self.state.hex_of, units)))[:1]
        return Unclear(event=event, units=tuple(units), places=places, side=self.state.phase.side, why=why)

    def _only_target(self, attackers: list[Counter]) -> tuple[Hex, ...]:
        state = self.state
        enemies = state.enemies(attackers[0].side)
        for hex in map(state.hex_of, attackers):
            enemies &= (
                0 if not hex else 1 << hex if enemies >> hex & 1 else state.ground.spread(1 << hex, "attack")
            )
        return (enemies.bit_length() - 1,) if enemies.bit_count() == 1 else ()

    def _rolls_again(self) -> bool:
        later = (it for it in self.referee.rest_of_phase() if isinstance(it, (Roll, Declaration)))
        return isinstance(next(later, None), Roll)

    def _are_several(self) -> bool:
        """Whether attackers and a target were declared, and then others, as after a roll made elsewhere."""
        return len([*groupby(it.command for it in self.declared.values())]) > 3
