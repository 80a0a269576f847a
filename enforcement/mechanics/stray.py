"""Changes to units that no other procedure accounts for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Move, StepChange
from enforcement.rules import Action, Procedure, Rules
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Stray(Action):
    what: str


class Mended(Action):
    """A stray loss that its owner has put right."""


class Slips(Procedure):
    """Lets a player give back a step, or a unit, that was lost for no reason in this phase."""

    reads = (Move, StepChange)
    watches = (Stray,)

    def begin_phase(self) -> None:
        self.before: dict[Counter, tuple[Place | None, int]] = {}

    def apply(self, stray: Stray) -> None:
        for unit in stray.units:
            if self.state.steps(unit) < self.referee.before[unit][1]:
                self.before.setdefault(unit, self.referee.before[unit])

    def read(self, event: Move | StepChange) -> Sequence[Action] | None:
        units = self.referee.units_in(event) if self.before else ()
        if not units or units[0] not in self.before:
            return None
        (place, steps), unit = self.before[units[0]], units[0]
        if isinstance(event, Move):
            mended = event.to == place and not self.state.steps(unit)
        else:
            mended = self.state.steps(unit) < unit.steps - event.losses <= steps
        return [Mended(event=event, units=tuple(units), side=unit.side)] if mended else None


class Strays(Procedure):
    reads = (Move, StepChange)

    def read(self, event: Move | StepChange) -> Sequence[Action]:
        state = self.state
        units = tuple([unit for unit in self.referee.units_in(event) if state.steps(unit)])
        if not units:
            return ()
        if isinstance(event, StepChange):
            what = "it lost a step" if event.losses > state.losses[units[0]] else "it regained a step"
        elif event.to is None:
            what = "it was put down outside every hex and box"
        else:
            what = "it was eliminated" if state.is_grave(event.to) else "it moved"
        places = tuple(filter(None, [state.places.get(units[0])]))
        return [Stray(event=event, units=units, places=places, side=units[0].side, what=what)]


@rules.add("unit.unexplained", on=Stray, verdict="unverifiable")
def has_a_cause(referee: Referee, stray: Stray) -> str:
    """A change to a unit that no rule of the audit covers is noted."""
    return f"{stray.what}, and the log shows no cause that can be checked"
