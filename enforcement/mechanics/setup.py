"""Free placement. Players may shuffle their units, so only where they leave them is judged."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Event, Move
from enforcement.rules import Action, Procedure, Rules
from gamecore.amounts import select
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

UNFINISHED = "the log ends before the phase does"

rules = Rules()


class Placing(Action):
    """A drag during free placement."""

    counted: ClassVar[bool] = True


class Deployment(Action):
    """Where a unit stands when free placement ends. `places` is empty if that is nowhere."""


class Setup(Procedure):
    reads = (Move,)
    watches = (Placing,)

    def begin_phase(self) -> None:
        self.placed: dict[Counter, Event] = {}
        """Each unit's latest drag."""

    def is_placing(self) -> bool:
        return "setup" in self.state.phase.does

    def read(self, event: Move) -> Sequence[Action] | None:
        if not self.is_placing():
            return None
        places = () if event.to is None else (event.to,)
        units = (self.game.counters[id] for id in event.units)
        return [
            Placing(event=event, units=(unit,), places=places, side=unit.side, activity=self.activity(unit))
            for unit in units
            if unit.kind == "unit"
        ]

    def activity(self, unit: Counter) -> str:
        return "setup"

    def apply(self, action: Placing) -> None:
        if not action.fouled:
            self.placed[action.units[0]] = action.event

    def due(self) -> Iterable[Counter]:
        """The units that must be placed in this phase, even if nobody touches them."""
        placements = self.state.scenario.placements if self.state.scenario else ()
        for placement in placements:
            unit, box = self.game.counters[placement.counter], self.game.spec.boxes.get(str(placement.place))
            waiting = box and box.kind == "waiting" and not placement.arrives
            if waiting and unit.kind == "unit" and self.state.phase.side in ("", unit.side):
                yield unit

    def review(self, ended: bool) -> Iterable[Action]:
        if not self.is_placing():
            return
        untouched = dict.fromkeys(self.due(), self.referee.event) if ended else {}
        for unit, event in (untouched | self.placed).items():
            place = self.state.places.get(unit)
            places, doubt = () if place is None else (place,), "" if ended else UNFINISHED
            yield Deployment(event=event, units=(unit,), places=places, side=unit.side, doubt=doubt)


@rules.add("setup.place", on=Deployment, rests_on=("map",))
def sets_up_in_its_area(referee: Referee, deployment: Deployment) -> str | None:
    """Every unit sets up in its own area, on terrain that it can enter and apart from the enemy."""
    state, game, unit = referee.state, referee.game, deployment.units[0]
    place = deployment.places[0] if deployment.places else None
    placements = state.scenario.placements if state.scenario else ()
    first = next((placement for placement in placements if placement.counter == unit.id), None)
    if not isinstance(place, int):
        waiting = place is None or game.spec.boxes[place].kind == "waiting"
        return (
            "it was left off the map"
            if waiting and not deployment.doubt and not (first and first.arrives)
            else None
        )
    if first and first.arrives > state.turn:
        return f"it does not arrive until turn {first.arrives}"
    if state.ground.costs(unit.words | state.conditions[0]).entry(place) is None:
        return "it cannot stand in that terrain"
    if state.enemies(unit.side) >> place & 1:
        return "the hex holds an enemy unit"
    if "setup" in state.phase.does and state.scenario:
        region = select(state.scenario.spec.deploy, unit.words)
        if region and not game.board.regions[region] >> place & 1:
            return f"it must set up in {game.spec.regions[region].name or region}"
        if not region and first and isinstance(first.place, int) and first.place != place:
            return f"the scenario sets it up in {game.place_name(first.place)}"
    return None
