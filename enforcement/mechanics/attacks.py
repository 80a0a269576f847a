"""Gathers declarations into an attack when the die is rolled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Event, Roll
from enforcement.mechanics.battle import Attack, Battle, Unclear
from enforcement.mechanics.dice import SurplusRoll
from enforcement.rules import Action, Procedure
from gamecore.hexgrid import Hex
from gamecore.model import Counter
from gamecore.schema import CombatRules, Result

if TYPE_CHECKING:
    from enforcement.referee import Referee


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
        side = attackers[0].side
        marked = (state.hex_of(unit) for unit in self._roles("target") if unit.side != side)
        targets = tuple(dict.fromkeys(filter(None, marked))) or self._only_target(attackers)
        if not targets:
            return self._unclear(
                roll, "no target was declared, and the log does not show which hex was attacked", attackers
            )
        if len(targets) > 1 and self._rolls_again():
            return self._unclear(
                roll,
                "several battles were declared at once, so the log does not show whose roll is whose",
                attackers,
            )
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
