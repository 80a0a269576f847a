"""Aircraft: their bases and missions (3.6, 11.2 to 11.5, 15.6)."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Move, Roll
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.arrivals import Arrival, Arrivals
from enforcement.rulesets.next_war_korea.repeats import is_overruled
from enforcement.rulesets.next_war_korea.terms import (
    HOLDING_BOXES,
    IN_SHORE,
    LAND_BOXES,
    NON_ALLIED,
    SEA_BOXES,
    text,
)
from enforcement.rulesets.next_war_korea.theatre import Theatre
from enforcement.wording import listed
from gamecore.amounts import Number
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

BASES = {
    "usaf": ("rok-air", "japan-air", "guam-air"),
    "usn": ("carrier-air",),
    "usmc": ("rok-air", "japan-air", "carrier-air"),
    "cw": ("rok-air", "japan-air"),
    "jp": ("japan-air",),
    "rok": ("rok-air",),
    "dprk": ("dprk-air",),
    "prc": ("prc-air", "dprk-air"),
    "ru": ("ru-air", "dprk-air"),
}
REFUGES = {"rok": ("japan-air",), "dprk": ("prc-air", "ru-air")}
AREAS_FROM_KOREA = {"rok-air": 0, "dprk-air": 0, "guam-air": 2}
"""Every other base is 1 away."""
RANGES = "SMLU"
RATINGS = ("air", "support", "strike")

rules = Rules()


class Rebasing(Action):
    """`places` are where from and where to."""


class Mission(Action):
    kind: str


class AirWar(Procedure):
    reads = (Move, Declaration)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        of_type = referee[Theatre].of_type
        self.aircraft = [*of_type["aircraft"], *of_type["bomber"]]
        self._flying = {id for id, it in self.game.counters.items() if "model" in it.values}

    def read(self, event: Move | Declaration) -> Sequence[Action] | None:
        state, counters = self.state, self.game.counters
        if isinstance(event, Declaration):
            if not (kind := {"mission": event.choice, "weasel": "weasel"}.get(event.command)):
                return None
            if is_overruled(self.referee, event):
                return ()
            units = tuple([counters[id] for id in event.units])
            return [Mission(event=event, units=units, side=units[0].side, kind=kind)]
        if self._flying.isdisjoint(event.units):
            return None
        if event.to is None or state.is_grave(event.to) or self.referee.units_in(event):
            return None
        flying = ((counters[id], state.origin_of(counters[id])) for id in event.units if id in self._flying)
        return [
            Rebasing(event=event, units=(unit,), places=(start, event.to), side=unit.side)
            for unit, start in flying
            if start and start != event.to
        ] or None


def _is_target(place: Place | None) -> bool:
    """Whether an aircraft there is on a mission."""
    return isinstance(place, int) or place in (*SEA_BOXES, *LAND_BOXES, *HOLDING_BOXES)


def is_base(place: Place | None) -> bool:
    return isinstance(place, str) and place.endswith("-air")


def rating(aircraft: Counter, name: str) -> Number:
    """One of RATINGS at full strength, since a step may be lost after the mission; 0 if it has none."""
    printed = (
        dict(zip(RATINGS, text(aircraft, "ratings").split("-"), strict=False)).get(name, "").strip("(*)")
    )
    return Fraction(1, 2) if printed == "½" else int(printed) if printed.isdigit() else 0


def _service(unit: Counter) -> str:
    return next(word for word in BASES if word in unit.words)


@rules.add("air.base", on=(Rebasing, Arrival), sections="11.4 11.5 3.6.2 7.2.1 15.13")
def uses_its_own_bases(referee: Referee, action: Action) -> Fault | None:
    """An aircraft is based only where its nation and service may be."""
    unit, end, game = action.units[0], action.places[-1], referee.game
    on_a_mission = isinstance(action, Rebasing) and _is_target(end)
    put_away = referee.state.is_grave(end) or end in referee[Arrivals].waiting_boxes
    if "air" not in unit.words or on_a_mission or put_away:
        return None
    bases = ("carrier-air",) if text(unit, "model") == "J-15" else BASES[_service(unit)]
    if end in bases or (isinstance(action, Rebasing) and end in REFUGES.get(unit.faction, ())):
        return None
    return Fault(f"it can be based only in {listed(map(game.place_name, bases), 'or')}", sections=("11.4",))


@rules.add("air.rebase", on=Rebasing, sections="11.5")
def rebases_in_reorganization(referee: Referee, rebasing: Rebasing) -> Fault | None:
    """Aircraft change bases in the reorganization phase, or before play."""
    phase = referee.state.phase
    between_bases = all(map(is_base, rebasing.places))
    if not between_bases or phase.id in ("reorganization", "pre-game"):
        return None
    if "move" in phase.does or "attack" in phase.does:
        battles = (it for it in referee.rest_of_phase() if isinstance(it, Roll) and it.dice == "combat")
        behind = phase.id == "basic-reaction-combat" and not next(battles, None)  # The click was forgotten.
        return Fault("aircraft rebase only in the reorganization phase", "irregular" if behind else None)
    return Fault(
        "it changed bases outside the reorganization phase, which damage to bases can force", "unverifiable"
    )


@rules.add("air.helicopter", on=Rebasing, sections="5.6.3.1 11.8.2", rests_on=("map",))
def lands_at_an_airfield(referee: Referee, rebasing: Rebasing) -> str | Fault | None:
    """A helicopter from Japan lands at a working airbase or airfield."""
    theatre, (start, end) = referee[Theatre], rebasing.places
    if rebasing.units[0].type != "helicopter":
        return None
    if end in HOLDING_BOXES:
        return Fault("helicopters do not enter a holding box", sections=("11.8.2",))
    if not isinstance(end, int) or theatre.has_runway(end):
        return None
    return Fault("the hex has no working airbase or airfield", None if start == "japan" else "unverifiable")


@rules.add("air.range", on=Mission, sections="11.2 11.2.1 11.2.2", rests_on=("areas", "counters"))
def is_in_range(referee: Referee, mission: Mission) -> str | Fault | None:
    """An aircraft flies over Korea only from a base that its range allows."""
    doubtful = None
    for unit in mission.units:
        base = str(referee.state.places.get(unit))
        if "air" not in unit.words or _is_target(referee.state.places.get(unit)):
            continue
        if not is_base(base):
            return f"{unit.name} is not at an air base"
        if RANGES.index(text(unit, "reach")) < (areas := AREAS_FROM_KOREA.get(base, 1)):
            message = f"{unit.name} cannot reach Korea from {referee.game.place_name(base)}"
            if areas > 1:
                return message
            doubtful = Fault(f"{message}, unless the air display allows this mission", "unverifiable")
    return doubtful


@rules.add("air.coordination", on=Mission, sections="11.3")
def flies_with_friends(referee: Referee, mission: Mission) -> str | None:
    """Non-Allied aircraft of one ground attack share a base. Allied nations mix only around a US unit."""
    if mission.kind not in ("strike", "close-support"):
        return None
    if mission.side == NON_ALLIED:
        apart = len({it for it in map(referee.state.places.get, mission.units) if isinstance(it, str)}) > 1
        return "they fly from different bases" if apart else None
    nations = {unit.faction for unit in mission.units}
    return (
        "different nations fly together only with a US unit"
        if len(nations) > 1 and "us" not in nations
        else None
    )


@rules.add("air.weasel", on=Mission, sections="15.6")
def needs_its_missiles(referee: Referee, mission: Mission) -> str | Fault | None:
    """An AH-1Z makes a Wild Weasel strike only under option 15.6, from the map or an In Shore box."""
    cobras = [unit for unit in mission.units if mission.kind == "weasel" and unit.type == "helicopter"]
    theatre, places = referee[Theatre], referee.state.places
    if cobras and not theatre.uses("ah-1z-weasel"):
        return "the optional rule for AH-1Z strikes is not in force"
    near = (*IN_SHORE, "busan")
    if all(isinstance(places.get(it), int) or places.get(it) in near for it in cobras):
        return None
    message = "an AH-1Z strikes only from the map or an In Shore box"
    ships = (places.get(it) for it in theatre.of_type["ship"] if it.faction == "us" and "amph" in it.words)
    closed_in = any(isinstance(place, int) or place in IN_SHORE for place in ships)
    if closed_in and all(places.get(it) in SEA_BOXES for it in cobras):
        return Fault(f"{message}, unless it went in with its ship", "unverifiable")
    return message
