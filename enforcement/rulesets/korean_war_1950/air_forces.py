"""Aircraft between missions: recovery, repair, commitment and the air support level (M4 to M7)."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Move
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import PLACE, Change, duty
from enforcement.rulesets.korean_war_1950.reading import FOE, MISSIONS, Reading
from enforcement.rulesets.korean_war_1950.reinforcements import INTERVENTIONS, too_early
from enforcement.rulesets.korean_war_1950.supply import is_improved
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

AVAILABLE, DAMAGED = "available", "damaged"
COVER, SUPPORT, INTERDICTION, STRATEGIC = MISSIONS
AIRFIELD_ROOM = 2
WEATHER_PENALTY = {"rain": 1, "winter": 2, "snow": 2}

rules = Rules()

RECOVERY = duty(rules, "air.recovery", "M4", "Each month, aircraft on missions return to Available.")


class Delivery(Action):
    """A new aircraft."""


class Commitment(Action):
    counted: ClassVar[bool] = True


class Showing(Action):
    """An aircraft put on the map to show where it flies. It still belongs to its box."""


def box_kind(place: Place | None, side: str) -> str:
    """Such as AVAILABLE; empty for any place that is not the side's."""
    return str(place).removeprefix(f"{side}-") if str(place).startswith(f"{side}-") else ""


class AirForces(Step):
    handles = frozenset({"air"})
    watches = (Showing,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.aircraft = [it for it in self.game.counters.values() if "air" in it.tags]
        self.homes: dict[Counter, Place] = {}
        """The box from which each was last put on the map."""
        for aircraft in self.aircraft:
            self.state.lift(aircraft)

    @cached_property
    def airfields(self) -> list[Counter]:
        return [it for it in self.game.counters.values() if it.type == "airfield"]

    def home(self, aircraft: Counter) -> Place | None:
        """None for one that was already on the map when the log began."""
        place = self.ledger.place(aircraft)
        return self.homes.get(aircraft) if isinstance(place, int) else place

    def box(self, aircraft: Counter) -> str:
        return box_kind(self.home(aircraft), aircraft.side)

    def inside(self, side: str, *boxes: str) -> list[Counter]:
        return [it for it in self.aircraft if it.side == side and self.box(it) in boxes]

    def rating(self, aircraft: Counter, kind: str) -> int:
        penalty = ("long-range" in aircraft.tags) + self.ledger.is_reduced(aircraft)
        return max(0, int(aircraft.value(kind)) - penalty - WEATHER_PENALTY.get(self.war.weather, 0))

    def room(self, side: str) -> int:
        lost = self.field.held[FOE[side]]
        return sum(
            AIRFIELD_ROOM * (1 + is_improved(self, airfield))
            for airfield in self.airfields
            if airfield.side == side
            and airfield in self.state.places
            and not self.ledger.has(airfield, "damaged")
            if not lost >> (self.state.hex_of(airfield) or 0) & 1
        )

    def begin_phase(self) -> None:
        phase = self.state.phase.id
        if phase not in ("m4", "m7") or not (cause := self.opening):
            return
        for side in FOE:
            for aircraft in self.inside(side, *MISSIONS) if phase == "m4" else ():
                change = Change(aircraft, PLACE, f"{side}-{AVAILABLE}")
                self.ledger.require(cause, RECOVERY, "it was not returned to Available", change)
            if phase == "m7":
                track, level = (
                    f"{side}-air",
                    sum(int(it.value("tactical")) for it in self.inside(side, SUPPORT)),
                )
                change_of_level = level - self.tracks.bounds(track)[1]
                self.tracks.enter(
                    cause, track, change_of_level, "the Ground Support box", "M7", "air-commitment"
                )

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        side, units = counter.side, (counter,)
        if isinstance(end, int):
            return [Showing(event=event, units=units, places=(start,))] if isinstance(start, str) else ()
        if isinstance(start, int) and (start := self.homes.get(counter, end)) == end:
            return ()
        places = start, end
        old, new = box_kind(start, side), box_kind(end, side)
        if start in INTERVENTIONS or old == "reinforcements":
            return [Delivery(event=event, units=units, places=places, side=side, activity="recover aircraft")]
        rearranging = self.state.phase.id == "m6" and old in MISSIONS and new == AVAILABLE
        if new in MISSIONS or rearranging:
            return [
                Commitment(event=event, units=units, places=places, side=side, activity="commit aircraft")
            ]
        return None

    def apply(self, action: Showing) -> None:
        self.homes[action.units[0]] = action.places[0]


@rules.add("air.delivery", on=Delivery, sections="M4")
def aircraft_arrive_when_due(referee: Referee, action: Delivery) -> str | Fault | None:
    """New aircraft go to Available once they are due."""
    start, end = action.places
    misplaced = "a new aircraft goes to Available" if box_kind(end, action.side) != AVAILABLE else None
    return too_early(referee, action.units[0], start) or misplaced


@rules.add("air.commitment", on=Commitment, sections="M6 Weather Aircraft")
def commits_what_can_fly(referee: Referee, action: Commitment) -> str | Fault | None:
    """Only available aircraft are committed, none in snow, and no more than the airfields hold."""
    air, side, (start, end) = referee[AirForces], action.side, action.places
    if box_kind(end, side) == AVAILABLE or box_kind(start, side) in MISSIONS:
        return None
    if box_kind(start, side) != AVAILABLE:
        return "only an aircraft in Available may be committed"
    if air.war.weather == "snow":
        return "no aircraft flies in snow"
    together = getattr(action.event, "units", ()).index(action.units[0].id) + 1
    count, room = len(air.inside(side, *MISSIONS)) + together, air.room(side)
    message = f"this is aircraft {count} on a mission, and the airfields hold {room}"
    return Fault(message, rests_on=("air-commitment",)) if count > room else None
