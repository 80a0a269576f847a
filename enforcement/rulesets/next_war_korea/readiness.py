"""Aircraft that stay on the ground: by surprise, for want of Busan, or as Flown (2.6.2, 11.4.1, 16.2)."""

from __future__ import annotations

import math
from collections import Counter as Tally
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from enforcement.events import StatusChange
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.air import AirWar, Mission, is_base
from enforcement.rulesets.next_war_korea.arrivals import Arrivals
from enforcement.rulesets.next_war_korea.politics import Politics
from enforcement.rulesets.next_war_korea.terms import ALLIED, text
from enforcement.rulesets.next_war_korea.theatre import Theatre
from enforcement.wording import names
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

GROUNDED = {"strategic-surprise": Fraction(1, 2), "tactical-surprise": Fraction(1, 4)}
FROM_THE_AIR = ("escort", "intercept")
"""Missions that an aircraft may add to air superiority."""

rules = Rules()


class StandingDown(Action):
    """An aircraft is marked Flown."""


class RollCall(Action):
    """The Allied aircraft as the first strike phase ends."""


class Readiness(Procedure):
    reads = (StatusChange,)
    watches = (StandingDown, Mission)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        self._port = self.game.counters["busan-port"]
        self._marked: dict[Counter, int] = {}
        """The moment at which each aircraft was last marked Flown."""
        self.opening_sorties: set[Counter] = set()
        """The aircraft that have flown on turn 1."""

    def begin_phase(self) -> None:
        self._port_was_struck = bool(self.state.statuses[self._port])

    def read(self, event: StatusChange) -> Sequence[Action] | None:
        if event.status == "flown" and event.on and "air" in (unit := self.game.counters[event.unit]).words:
            return [StandingDown(event=event, units=(unit,))]
        return None

    def apply(self, action: StandingDown | Mission) -> None:
        if isinstance(action, StandingDown):
            self._marked[action.units[0]] = self.state.moment
        elif self.state.turn == 1 and not action.fouled:
            self.opening_sorties.update(action.units)

    def review(self, ended: bool) -> Iterable[Action]:
        if ended and self.state.phase.id == "air-naval" and self.theatre.advanced:
            yield RollCall(event=self.referee.event, side=ALLIED)

    def is_ready(self, unit: Counter) -> bool:
        return not self.state.statuses[unit] & {"flown", "aborted"}

    def just_marked(self) -> list[Counter]:
        """The aircraft that were marked Flown in this phase."""
        return [unit for unit, moment in self._marked.items() if moment == self.state.moment]

    def has_stood_down(self, unit: Counter) -> bool:
        """Whether it still bears a Flown mark from an earlier phase of this turn."""
        state = self.state
        marked = self._marked.get(unit, state.moment)
        today = marked < state.moment and self.game.moments[marked].turn == state.turn
        return today and "flown" in state.statuses[unit]

    def surprised(self, aircraft: Iterable[Counter]) -> list[Counter]:
        """Those of the Allied aircraft from which a scenario's surprise grounds a share."""
        nations = ["rok"]
        if self.theatre.scenario == "strategic-surprise":
            # Japan's may have come in since, if a SCUD roused it.
            nations += ["us", "cw"] if self.referee[Politics].japan_struck else ["us", "cw", "jp"]
        return [it for it in aircraft if it.faction in nations and self.state.places.get(it) != "guam-air"]

    def busan_is_cut_off(self) -> bool:
        """Whether no line clear of the enemy joins an undamaged port in Busan to a city of the ROK."""
        state, sites = self.state, self.theatre.sites
        barred = state.enemies(ALLIED) | self.theatre.enemy_zones(ALLIED) & ~state.occupied[ALLIED]
        net = state.ground.flood(
            self.game.board.regions["busan-roads"], state.ground.land & ~barred, "supply"
        )
        return (
            self.theatre.uses("nuclear-strike")
            or (self._port_was_struck and bool(state.statuses[self._port]))
            or not net & (sites.of["city"] | sites.urban) & sites.home[ALLIED]
        )


@rules.add("air.first-turn", on=Mission, sections="16.2.5 16.2.6")
def is_caught_by_surprise(referee: Referee, mission: Mission) -> Fault | None:
    """On turn 1 surprise grounds a share of each Allied type, and in Tactical Surprise all those in Japan."""
    state, theatre, readiness = referee.state, referee[Theatre], referee[Readiness]
    if state.turn > 1 or not (share := GROUNDED.get(theatre.scenario)):
        return None
    sections = (theatre.section,)
    if theatre.scenario == "tactical-surprise" and "japan-air" in map(state.places.get, mission.units):
        return Fault("nothing flies from Japan on turn 1", sections=sections)
    aircraft = referee[AirWar].aircraft
    fleet = readiness.surprised(it for it in aircraft if not referee[Arrivals].is_waiting(it))
    for model in (text(it, "model") for it in mission.units if it in fleet):
        alike = {it for it in fleet if text(it, "model") == model}
        most = len(alike) - math.ceil(len(alike) * share)
        if len(alike & readiness.opening_sorties.union(mission.units)) > most:
            return Fault(
                f"only {most} of the {len(alike)} {model} units may fly on turn 1", sections=sections
            )
    return None


@rules.add("air.flown", on=Mission, sections="11.4.1 2.6.2 13.1 15.12", verdict="irregular")
def stays_down(referee: Referee, mission: Mission) -> str | None:
    """An aircraft that was marked Flown, by its owner or the enemy, sets out on no mission in that turn."""
    spent = list(filter(referee[Readiness].has_stood_down, mission.units))
    fresh = not spent or mission.kind in FROM_THE_AIR
    return None if fresh else f"an earlier phase of this turn left {names(spent)} marked Flown"


@rules.add("air.sorties", on=RollCall, sections="16.2.5 16.2.6 2.6.2", verdict="irregular")
def is_marked_flown(referee: Referee, roll_call: RollCall) -> Fault | None:
    """Surprise grounds a share of each Allied type, and losing Busan half of the US strike aircraft."""
    air, theatre, state = referee[Readiness], referee[Theatre], referee.state
    based = [it for it in referee[AirWar].aircraft if it.side == ALLIED and is_base(state.places.get(it))]
    if state.turn == 1 and (share := GROUNDED.get(theatre.scenario)):
        caught = air.surprised(based)
        idle = Tally(text(it, "model") for it in caught if not air.is_ready(it))
        for model, count in Tally(text(it, "model") for it in caught).items():
            if idle[model] < (due := math.ceil(count * share)):
                return Fault(
                    f"{due} of the {count} {model} units should be marked Flown", sections=(theatre.section,)
                )
    strikers = [it for it in based if it.faction == "us" and "strike" in it.words]
    ready = sum(state.places[it] == "rok-air" and air.is_ready(it) for it in strikers)
    if 2 * ready > len(strikers) and air.busan_is_cut_off():
        return Fault(
            "Busan is cut off, so half of the US strike aircraft should be Flown or in Japan",
            sections=("2.6.2",),
        )
    return None
