"""Moves by sea and air (15.11 to 15.13, and the Littoral Combat Ships of 16.2)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from enforcement.mechanics.battle import Attack
from enforcement.mechanics.movement import March, Movement
from enforcement.rules import Fault, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import Events
from enforcement.rulesets.drive_on_pyongyang.nuclear import Nuclear
from enforcement.rulesets.drive_on_pyongyang.special_forces import SpecialForces
from enforcement.rulesets.drive_on_pyongyang.terms import COALITION, US, theatre_of, within
from enforcement.rulesets.drive_on_pyongyang.turn import Turn
from gamecore.hexgrid import Hex, HexSet
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

CROSSING, PORT, LITTORAL, AIR, DROP = (
    "a water crossing",
    "a port move",
    "a littoral landing",
    "air transport",
    "an airborne move",
)
SECTIONS = {CROSSING: "15.11", PORT: "15.11", LITTORAL: "16.2", AIR: "15.12", DROP: "15.13"}
PEACEFUL = (PORT, AIR, DROP)
"""Those that rule out an attack in the same turn."""
AIRBORNE = ("airborne", "special-forces")
TRANSPORTABLE = (*AIRBORNE, "mountain", "light-infantry")
MOST_DROPS = 3

rules = Rules()


def lift_of(march: March | None) -> str:
    mode = march.route.pace.mode if march and march.route else ""
    return mode if mode in SECTIONS else ""


class Lifts(Procedure):
    """A drag is one of these only if it cannot be an ordinary move."""

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = theatre_of(self.game)
        self.past: list[str] = []

    def end_phase(self) -> None:
        self.past += filter(None, map(lift_of, self.referee[Movement].marches.values()))

    def bases(self) -> HexSet:
        """The cities that can serve the Coalition's aircraft, and its ships if on the coast."""
        spoilt = self.referee[Nuclear].ruins | self.referee[SpecialForces].sabotaged
        return self.referee[Cities].held[COALITION] & ~spoilt

    def kinds(self, unit: Counter, start: Hex, end: Hex) -> Iterator[str]:
        events, theatre = self.referee[Events], self.theatre
        if unit.type == "marine":
            ports = self.bases() & theatre.coast
            if events.uses("marines") and theatre.is_water(start, end):
                yield CROSSING
            if events.uses("marines") and within(ports, start) and within(ports, end):
                yield PORT
            if (
                events.active("littoral")
                and unit.faction == US
                and within(ports, start)
                and within(theatre.coast, end)
            ):
                yield LITTORAL
        elif unit.type in TRANSPORTABLE and events.uses("air-transport") and within(self.bases(), start):
            if within(self.bases(), end):
                yield AIR
            open_ground = self.game.board.terrain.get(end) in ("clear", "city")
            if unit.type in AIRBORNE and open_ground and not within(self.referee[Nuclear].ruins, end):
                yield DROP

    def choose(self, unit: Counter, start: Hex, end: Hex) -> str:
        return min(self.kinds(unit, start, end), key=lambda kind: bool(self.problem(unit, kind)), default="")

    def problem(self, unit: Counter, kind: str) -> str:
        marches = self.referee[Movement].marches.items()
        others = [
            other
            for other, march in marches
            if other is not unit and lift_of(march) == kind and not march.fouled
        ]
        if kind in PEACEFUL and unit in self.referee[Turn].attacked:
            return "it has attacked this turn"
        if kind == AIR:
            load = sum(1 if it.size in ("brigade", "regiment") else 3 for it in (unit, *others))
            return "the aircraft carry one division or three brigades a phase" if load > 3 else ""
        if kind == LITTORAL and (others or kind in self.past):
            return "that is allowed once a game"
        if kind == DROP and self.past.count(kind) >= MOST_DROPS:
            return f"all {MOST_DROPS} have been made"
        return "another unit has made one this turn" if others and kind != CROSSING else ""


@rules.add("lift.limit", on=March, sections="15.11 15.12 15.13 16.2")
def has_transport(referee: Referee, march: March) -> Fault | None:
    """A move by sea or air is a unit's whole move, and only so many are made."""
    if kind := lift_of(march):
        problem = referee[Lifts].problem(march.unit, kind)
        return (
            Fault(f"only {kind} reaches there, and {problem}", sections=(SECTIONS[kind],))
            if problem
            else None
        )
    if march.legs[1:] and not march.route and not march.already_fouled:
        kind = lift_of(referee[Movement].marches.get(march.unit))
    return Fault(f"it may go no further after {kind}", sections=(SECTIONS[kind],)) if kind else None


@rules.add("lift.attack", on=Attack, sections="15.11 15.12 15.13")
def has_not_been_lifted(referee: Referee, attack: Attack) -> Fault | None:
    """A unit does not attack in the turn of a port move, air transport or an airborne move."""
    for unit in attack.units:
        if (kind := lift_of(referee[Turn].moved.get(unit))) in PEACEFUL:
            return Fault(f"{unit.name} came by {kind} this turn", sections=(SECTIONS[kind],))
    return None
