"""Reinforcements, rebuilt units and displaced HQs entering play (W4)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Move, StatusChange
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.korean_war_1950.charts import figure
from enforcement.rulesets.korean_war_1950.field import INVASION_BOXES, Field, Shift, Step
from enforcement.rulesets.korean_war_1950.ledger import Change, duty
from enforcement.rulesets.korean_war_1950.navy import JAPAN, TRANSPORT
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, UN, Reading
from enforcement.rulesets.korean_war_1950.tracks import Tracks
from enforcement.rulesets.korean_war_1950.war import DESTROYED, War
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

DISPLACED, TASK_FORCES = "displaced", "task-forces"
INTERVENTIONS = {"chinese-forces": "peng", "soviet-forces": "soviets", "roc-forces": "nationalists"}
"""The marker that releases each box."""

rules = Rules()

CLEAN = duty(rules, "replacements.markers", "Elimination", "An eliminated unit loses all its markers.")


class Arrival(Shift, kw_only=True):
    """`places` begins with the box that it came from, however often it is dragged in the phase."""

    again: bool


def too_early(referee: Referee, counter: Counter, box: Place) -> str | Fault | None:
    """Says why a counter may not leave its box yet."""
    war = referee[War]
    if box == DESTROYED:
        return "it has been destroyed for good"
    if box in INTERVENTIONS and not war.holds(INTERVENTIONS[str(box)]):
        return "its country has not intervened"
    turn = war.arrivals.get(counter, 0)
    waiting = box in INTERVENTIONS or str(box).endswith("reinforcements")
    if waiting and turn > referee.state.turn:
        return Fault(f"it does not arrive until turn {turn}", rests_on=("levels",))
    return None


class Reinforcements(Step):
    handles = frozenset({"troops", "hq"})
    watches = (Arrival,)

    def begin_phase(self) -> None:
        self.came_from: dict[Counter, Place] = {}
        schedule, turn = self.game.tables["schedule"], str(self.state.turn)
        if self.state.phase.id == "w4" and turn in schedule.rows and (cause := self.opening):
            for column in schedule.columns:
                gain, track = figure(self.game, "schedule", turn, column), column.lower().replace(" ", "-")
                self.tracks.enter(cause, track, gain, "the schedule", "W4", "levels")

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        origin = self.came_from.get(counter, start)
        if isinstance(origin, int) or origin in (*INVASION_BOXES, TASK_FORCES) or self.state.is_grave(end):
            return None
        again, side = counter in self.came_from, counter.side
        if again and isinstance(start, int) and isinstance(end, int) and self._is_made_spent(counter):
            return None  # It is a strategic move, with the tracker behind.
        is_intervening = origin in INTERVENTIONS and self.state.phase.id == "m2"
        return [
            Arrival(
                event=event,
                units=(counter,),
                places=(origin, end),
                side=side,
                activity="" if is_intervening else "reinforce",
                again=again,
            )
        ]

    def _is_made_spent(self, unit: Counter) -> bool:
        """Just before this drag, or just after."""
        click = self.referee.following()
        if isinstance(click, StatusChange) and (click.unit, click.status, click.on) == (
            unit.id,
            "spent",
            True,
        ):
            return True
        return "spent" in self.state.statuses[unit] and (unit, "spent") in self.ledger.early

    def apply(self, action: Arrival) -> None:
        unit, origin = action.units[0], action.places[0]
        if action.again and not action.fouled:
            self.referee.withdraw(unit, Arrival)
        if self.state.phase.id in ("w4", "m2"):
            self.came_from[unit] = origin
        if origin == f"{unit.side}-replacements" and not action.again:
            self.tracks.enter(action, str(origin), -1, f"rebuilding {unit.name}", "W4", "rebuilding")
            for status in sorted(self.state.statuses[unit]):
                why = "it came back with the markers that it had when it was eliminated"
                self.ledger.require(action, CLEAN, why, Change(unit, status, False))


def _is_return(action: Action) -> bool:
    return action.places[0] == action.places[-1]


@rules.add("reinforcements.turn", on=Arrival, sections="W4")
def arrives_when_due(referee: Referee, arrival: Arrival) -> str | Fault | None:
    """Nothing arrives before its turn, before its country intervenes, or after it is destroyed."""
    return None if _is_return(arrival) else too_early(referee, arrival.units[0], arrival.places[0])


@rules.add("reinforcements.place", on=Arrival, sections="W4 10.0 Intervention")
def arrives_in_its_place(referee: Referee, arrival: Arrival) -> str | Fault | None:
    """Forces arrive at sources and ports, the RoC in Pusan or Sea Transport, a displaced HQ on a unit."""
    field, unit, side, (origin, end) = referee[Field], arrival.units[0], arrival.side, arrival.places
    hex, regions = 1 << end if isinstance(end, int) else 0, field.regions
    if _is_return(arrival):
        return None
    if origin == DISPLACED:
        return None if hex & field.troops(side) else "a displaced HQ returns on a friendly unit"
    if origin == "roc-forces" and end != TRANSPORT and not hex & regions["un-sources"]:
        return "RoC forces arrive in Pusan or Sea Transport"
    if side == UN and end in (JAPAN, TRANSPORT):
        return None
    if hex & (field.held[FOE[side]] | referee.state.occupied[FOE[side]]):
        return Fault("the enemy controls that hex", rests_on=("arrival",))
    if side == COMMUNIST:
        open, where = regions["communist-sources"], "a supply source"
    elif unit.faction == "rok":
        open, where = (regions["ports"] | field.towns) & ~regions["china"], "a town or city"
    else:
        open, where = regions["ports"], "a port"
    return None if hex & open else Fault(f"it must arrive at {where}", rests_on=("arrival",))


@rules.add("replacements.cost", on=Arrival, sections="W4", rests_on=("rebuilding",))
def rebuilding_is_paid_for(referee: Referee, arrival: Arrival) -> str | None:
    """A unit is rebuilt only while a replacement point remains."""
    track = f"{arrival.side}-replacements"
    if arrival.places[0] != track or arrival.again or not isinstance(arrival.event, Move):
        return None
    return referee[Tracks].lack(track, arrival.event.units.index(arrival.units[0].id) + 1)
