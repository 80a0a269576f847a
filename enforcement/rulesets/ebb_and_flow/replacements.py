"""Regular replacements (5.6)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import StepChange
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rules import Action, Procedure, Rules
from enforcement.rulesets.ebb_and_flow.terms import ROK, UN, US, is_division
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Replacement(Action):
    steps: int


class Cancellation(Action):
    """A step that was given in this phase, taken off again."""


class Replacements(Procedure):
    reads = (StepChange,)
    watches = (Replacement, Cancellation)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.given: dict[int, list[Counter]] = {}
        """Those of each turn."""

    def begin_phase(self) -> None:
        self.fresh: list[Counter] = []

    def read(self, event: StepChange) -> Sequence[Action] | None:
        unit = self.game.counters[event.unit]
        gained = self.state.losses[unit] - event.losses
        if unit.kind != "unit" or not self.state.steps(unit):
            return None
        places = tuple(filter(None, [self.state.places.get(unit)]))
        if gained < 0 and unit in self.fresh:
            return [Cancellation(event=event, units=(unit,), places=places, side=unit.side)]
        if gained <= 0 or self.referee[Combat].read(event) is not None:
            return None
        activity = "replace" if unit.side == UN else ""
        return [
            Replacement(
                event=event, units=(unit,), places=places, side=unit.side, activity=activity, steps=gained
            )
        ]

    def apply(self, action: Replacement | Cancellation) -> None:
        unit, given = action.units[0], self.given.setdefault(self.state.turn, [])
        if isinstance(action, Replacement):
            self.fresh.append(unit)
            given += [] if action.fouled else [unit]
        else:
            self.referee.withdraw(unit, Replacement)
            if self.fresh.count(unit) <= given.count(unit):
                given.remove(unit)
            self.fresh.remove(unit)


@rules.add("replacement.step", on=Replacement, sections="5.6", rests_on=("map",))
def replaces_one_step(referee: Referee, replacement: Replacement) -> str | None:
    """Each turn, one US and one ROK division, in supply and on the map, may each regain one step."""
    unit, state = replacement.units[0], referee.state
    if not (is_division(unit, US) or is_division(unit, ROK)):
        return "only US and ROK divisions take replacements"
    if not state.hex_of(unit):
        return "only a division on the map takes a replacement"
    if referee[Supply].status(unit) is Supplied.NO:
        return "it is out of supply, so it cannot take a replacement"
    earlier = [it for it in referee[Replacements].given.get(state.turn, ()) if it.faction == unit.faction]
    if earlier:
        return f"this turn's one {unit.faction.upper()} step already went to {earlier[0].name}"
    return f"it regained {replacement.steps} steps, and one is the most" if replacement.steps > 1 else None


@rules.add("replacement.take-back", on=Cancellation, sections="5.1", verdict="irregular")
def keeps_its_replacement(referee: Referee, cancellation: Cancellation) -> str:
    """A replacement that is taken off again in the same phase is only noted."""
    return "a replacement was taken back"
