"""The second roll of a DN (11.12)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from enforcement.events import Roll
from enforcement.mechanics.battle import Battle
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.dice import SurplusRoll
from enforcement.rules import Action, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.attacks import Battles
from enforcement.rulesets.drive_on_pyongyang.terms import (
    NORTH,
    total,
)

if TYPE_CHECKING:
    from enforcement.referee import Referee


rules = Rules()


class SecondDie(Action):
    """The roll that follows a DN."""

    battle: Battle


class NoSecondDie(Action):
    pass


class SecondDice(Procedure):
    """Until it is rolled, a DN has a reading for each face of the die."""

    reads = (Roll,)
    watches = (SecondDie,)

    def begin_phase(self) -> None:
        self.rolled: list[Battle] = []

    def _waiting(self) -> list[Battle]:
        return [
            battle
            for battle in self.referee[Combat].fought()
            if battle not in self.rolled
            and battle.readings
            and all(it.cell == "DN" for it in battle.readings)
        ]

    def read(self, event: Roll) -> Sequence[Action] | None:
        if event.dice != "dn":
            return None
        latest = self.referee[Combat].battles[-1:]
        battle = next(
            (it for it in [*latest, *self._waiting()] if it not in self.rolled and self._may_be_dn(it)), None
        )
        return [
            SecondDie(event=event, battle=battle) if battle else SurplusRoll(event=event, dice=event.dice)
        ]

    def apply(self, action: SecondDie) -> None:
        battle, roll = action.battle, total(action.event)
        self.rolled.append(battle)
        for readings in (battle.readings, self.referee[Battles].undeclared.get(battle, [])):
            readings[:] = [it for it in readings if it.cell != "DN" or it.result.defender_retreats == roll]

    def review(self, ended: bool) -> Iterable[Action]:
        for battle in self._waiting() if ended else ():
            yield NoSecondDie(
                event=battle.action.event, units=battle.defenders, places=battle.action.places, side=NORTH
            )

    def _may_be_dn(self, battle: Battle) -> bool:
        readings = (*battle.readings, *self.referee[Battles].undeclared.get(battle, ()))
        return not readings or any(it.cell == "DN" for it in readings)


@rules.add("combat.second-die", on=NoSecondDie, sections="11.12", verdict="unverifiable")
def has_its_second_die(referee: Referee, missing: NoSecondDie) -> str:
    """A DN takes a second roll."""
    return "the result was DN, and the log has no second roll; whatever any roll would allow is accepted"
