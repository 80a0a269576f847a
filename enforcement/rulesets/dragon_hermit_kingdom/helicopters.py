"""Helicopters given up for air supply, an air assault or a commando mission (7.2, 15.0, 17.2)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Event, Move
from enforcement.rules import Action, Rules
from enforcement.rulesets.dragon_hermit_kingdom.flights import Flights
from enforcement.rulesets.dragon_hermit_kingdom.part import Clock, Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import COMMUNIST, HELICOPTER
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Sacrifice(Action):
    """`places` is where the helicopter was."""


class Reprieve(Action):
    """A helicopter that was given up is put back."""


class Helicopters(Part):
    watches = (Sacrifice, Reprieve)

    def begin_phase(self) -> None:
        self.spent: dict[Counter, Sacrifice] = {}

    def loss(self, event: Event, unit: Counter) -> Action | None:
        phase = self.state.phase
        commandos = unit.side == COMMUNIST and self.referee[Clock].allows(COMMUNIST, "administer")
        own = phase.side == unit.side and ("move" in phase.does or "supply" in phase.does)
        place = self.state.origin_of(unit)
        if unit.type != HELICOPTER or not (place and (commandos or own) and self.state.steps(unit)):
            return None
        return Sacrifice(event=event, units=(unit,), places=(place,), side=unit.side)

    def gain(self, event: Event, unit: Counter) -> Action | None:
        back = unit in self.spent and isinstance(event, Move) and (event.to,) == self.spent[unit].places
        return Reprieve(event=event, units=(unit,), side=unit.side) if back else None

    def apply(self, action: Sacrifice | Reprieve) -> None:
        if isinstance(action, Sacrifice):
            self.spent[action.units[0]] = action
        else:
            self.referee.withdraw(self.spent.pop(action.units[0]).units[0], Sacrifice)


@rules.add("helicopter.available", on=Sacrifice, sections="7.2 15.0 17.2")
def gives_up_a_ready_helicopter(referee: Referee, sacrifice: Sacrifice) -> str | None:
    """A helicopter that is given up must be in play and not have flown this turn."""
    if isinstance(sacrifice.places[0], str):
        return "it is not in play yet"
    return "it has flown this turn" if sacrifice.units[0] in referee[Flights].flown else None
