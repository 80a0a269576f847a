"""The rules on which missions an aircraft may fly (8.1 to 8.3, M5, M8, M9)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.rules import Fault, Rules
from enforcement.rulesets.korean_war_1950.activation import ACTIVATE
from enforcement.rulesets.korean_war_1950.air_forces import (
    COVER,
    DAMAGED,
    INTERDICTION,
    STRATEGIC,
)
from enforcement.rulesets.korean_war_1950.air_missions import DOGFIGHT, INTERCEPTION, REPAIR, Flight, Missions
from enforcement.rulesets.korean_war_1950.air_rolls import Unrolled
from enforcement.rulesets.korean_war_1950.reading import FOE
from enforcement.rulesets.korean_war_1950.war import War

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


@rules.add("air.mission", on=Flight, sections="Air M8 M9 M5 Weather")
def flies_its_own_mission(referee: Referee, flight: Flight) -> str | Fault | None:
    """An aircraft flies the mission of its box, never in snow, with one strike, shot or repair a month."""
    missions, sortie = referee[Missions], flight.sortie
    again = any(it.aircraft is sortie.aircraft for it in missions.flown)
    if sortie.kind == REPAIR:
        damaged = missions.air.box(sortie.aircraft) == DAMAGED
        return (
            None
            if damaged and not again
            else Fault("a damaged aircraft has one repair roll", rests_on=("aircraft-repair",))
        )
    if not sortie.kind:
        return "it is not committed to a mission"
    if referee[War].weather == "snow":
        return "no aircraft flies in snow"
    if sortie.kind in (DOGFIGHT, STRATEGIC) and again:
        return Fault("it has flown in this phase", rests_on=("air-battles",))
    if sortie.kind == DOGFIGHT and (target := sortie.target):
        is_covering = target in missions.cover or missions.air.box(target) == COVER
        if not is_covering or target.side == flight.side:
            return Fault("its target is not in the enemy's Top Cover", rests_on=("air-battles",))
    return (
        Fault("the log does not show its target", "unverifiable")
        if sortie.kind == DOGFIGHT and not sortie.target
        else None
    )


@rules.add("air.china", on=Flight, sections="14.0 M8")
def china_needs_macarthur(referee: Referee, flight: Flight) -> str | None:
    """Airfields in China are bombed only while MacArthur commands."""
    banned = flight.sortie.kind == STRATEGIC and referee[Missions].is_in_china(flight.sortie.target)
    return (
        "only MacArthur may bomb airfields in China"
        if banned and not referee[War].holds("macarthur")
        else None
    )


@rules.add("air.interdiction", on=Flight, sections="8.1 Interdiction")
def interdicts_one_action_once(referee: Referee, flight: Flight) -> str | Fault | None:
    """One aircraft may interdict each enemy strategic move, refresh, replacement or call for support."""
    exposure = flight.sortie.exposure
    if flight.sortie.kind != INTERDICTION:
        return None
    phase = referee.state.phase
    if not exposure and (ACTIVATE in phase.does or phase.side == FOE[flight.side] or phase.id == "m3"):
        return Fault("the log does not show the action that it interdicts", "unverifiable")
    if not exposure:
        return "the enemy has done nothing in this phase that can be interdicted"
    tried = any(it.exposure is exposure for it in referee[Missions].flown)
    return "that action has already had its one interdiction" if tried else None


@rules.add("air.interception", on=Flight, sections="8.2 8.3")
def intercepts_a_mission_once(referee: Referee, flight: Flight) -> str | None:
    """Each aircraft in Top Cover may intercept an enemy interdiction or ground support mission once."""
    sortie = flight.sortie
    if sortie.kind != INTERCEPTION:
        return None
    if not sortie.quarry:
        return "there is no enemy mission to intercept"
    return (
        "it has already intercepted that mission" if sortie.aircraft in sortie.quarry.interceptors else None
    )


@rules.add("air.roll", on=Unrolled, sections="Air 8.2 8.3", verdict="unverifiable")
def every_mission_is_rolled_for(referee: Referee, action: Unrolled) -> str:
    """Every aircraft that supports, interdicts or intercepts rolls to stay on station."""
    if action.for_station:
        return "it stayed on its mission, and the log has no on-station roll"
    return "the log has no roll for its mission"
