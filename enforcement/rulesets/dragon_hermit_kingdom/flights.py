"""Aircraft between their bases and their missions (13.0, 13.5).

What a flight is for shows only when a die is rolled.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from enforcement.events import Event, Move
from enforcement.mechanics.movement import Movement
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.reinforcements import Delivery
from enforcement.rulesets.dragon_hermit_kingdom.terms import AIR, FOE, GUAM, SHIP
from enforcement.rulesets.dragon_hermit_kingdom.territory import Territory
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

FLYING_PHASES = frozenset({"strike", "move", "attack"})

rules = Rules()


class Flight(Action):
    """One drag of an aircraft."""

    counted = True


@dataclass
class Sortie:
    base: Place
    latest: Action
    free: bool
    """It rides with a ship or had no base, so that moving is not itself a mission."""
    engaged: bool = False
    """It has struck, supported or fought."""
    done: bool = False
    """It may only go home."""
    homing: bool = False
    """It has been dragged since it was last engaged."""
    landed: bool = True
    """Its latest drag ended on what was then a base for it."""


class Touchdown(Action):
    """Where an aircraft that left its base in this phase is as the phase ends."""

    sortie: Sortie


class LeftBehind(Action):
    """An aircraft or missile with no ship under it."""


class Flights(Part):
    watches = (Flight, Delivery)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.flown = {unit for unit, statuses in self.state.statuses.items() if "flown" in statuses}
        """In the earlier phases of this turn."""
        self.astray: set[Counter] = set()
        """Left away from a base."""
        self._turn = self.state.turn
        self._early: dict[Counter, Sortie] = {}

    def begin_phase(self) -> None:
        self.sorties: dict[Counter, Sortie] = self._early
        """The latest to be dragged last."""
        if self._turn != self.state.turn:
            self._turn, self.flown = self.state.turn, set()

    def is_base(self, unit: Counter, place: Place | None) -> bool:
        if not isinstance(place, int):
            return place == GUAM and "guam-based" in unit.tags
        if "carrier-based" in unit.tags and self.compatriots(unit, place, SHIP):
            return True
        return bool(self.chart.airbases >> place & 1 and self.referee[Territory].held(unit.side, 1 << place))

    def may_be_hostile(self, unit: Counter, base: Place) -> bool:
        """Whether what passes for a base may be the enemy's, with the aircraft only stranded over it."""
        if not isinstance(base, int):
            return False
        carried = "carrier-based" in unit.tags
        if self.compatriots(unit, base, SHIP) if carried else self.chart.home[unit.side] >> base & 1:
            return False
        return bool(self.referee[Territory].held(FOE[unit.side], 1 << base))

    def is_parked(self, unit: Counter) -> bool:
        """Whether an aircraft stands on an airbase, which may just have been captured."""
        hex = self.state.hex_of(unit)
        if not hex or not self.chart.airbases >> hex & 1 or unit in self.astray or self.is_aboard(unit):
            return False
        if sortie := self.sorties.get(unit):
            return (sortie.homing or not sortie.engaged) and sortie.landed
        return not self.state.mid_phase or self.is_base(unit, hex)

    def has_flown(self, unit: Counter) -> bool:
        """Or will count as having flown, as things stand."""
        if not (sortie := self.sorties.get(unit)) or unit in self.flown:
            return unit in self.flown
        phase = self.state.phase
        # One drag from base to base in the Strike Phase is rather a transfer that is ahead of the tracker.
        direct = sortie.landed and sortie.latest.places[:1] == (sortie.base,)
        early = "strike" in phase.does and direct and "flown" not in self.state.statuses[unit]
        transfer = sortie.free or (phase.side == unit.side and ("move" in phase.does or early))
        return sortie.engaged or not (transfer or self.state.places.get(unit) == sortie.base)

    def is_spent(self, unit: Counter) -> bool:
        """Whether it can take on no mission."""
        return unit in self.flown or (unit in self.sorties and self.sorties[unit].done)

    def aloft(self, side: str, hex: Place | None = None) -> list[Counter]:
        """Those that seem to be on a mission, in one hex or anywhere; the latest to be dragged last."""
        places = self.state.places
        return [
            unit
            for unit, sortie in self.sorties.items()
            if unit.side == side and isinstance(at := places.get(unit), int) and hex in (None, at)
            if self._is_out(unit, sortie)
        ]

    def _is_out(self, unit: Counter, sortie: Sortie) -> bool:
        """An aircraft over a friendly base is still flying until it has had its mission."""
        if sortie.landed:
            return not (
                sortie.done or sortie.homing or sortie.free or self.state.origin_of(unit) == sortie.base
            )
        return sortie.homing or not sortie.done

    def engage(self, unit: Counter, cause: Action, *, done: bool) -> None:
        if base := self.state.origin_of(unit):
            sortie = self.sorties.setdefault(unit, Sortie(base, cause, False))
            sortie.engaged, sortie.done, sortie.homing = True, done, False

    def drag(self, event: Move, unit: Counter, start: Place, end: Place) -> Action | None:
        if AIR not in unit.tags:
            return None
        activity = ""
        if (
            unit not in self.sorties
            and FLYING_PHASES.isdisjoint(self.state.phase.does)
            and not self._is_free(unit, start)
        ):
            activity = "move" if self.is_base(unit, end) and self.next_die() != "strike" else "strike"
        return Flight(
            event=event,
            units=(unit,),
            places=(start, end),
            side=unit.side,
            activity=activity,
            doubt=self.doubt(),
        )

    def _is_free(self, unit: Counter, start: Place) -> bool:
        if "carrier-based" in unit.tags and "sail" in self.state.phase.does:
            return True
        stranded = unit in self.astray or self.state.start.has_past or "carrier-based" in unit.tags
        return stranded and not self.is_base(unit, start)

    def loss(self, event: Event, unit: Counter) -> Action | None:
        """An aircraft whose ship has sunk may have nowhere to go."""
        riding = "carrier-based" in unit.tags and (unit not in self.sorties or self.sorties[unit].free)
        stranded = riding and self.state.hex_of(unit) and not self.is_base(unit, self.state.places[unit])
        return Action(event=event, units=(unit,), side=unit.side) if stranded else None

    def apply(self, action: Flight | Delivery) -> None:
        unit, (start, end) = action.units[0], action.places
        if AIR not in unit.tags:
            return
        if isinstance(action, Delivery):
            self.flown.discard(unit)
            self.astray.discard(unit)
            self.sorties[unit] = Sortie(end, action, True, landed=False)
            if self.is_base(unit, end):
                del self.sorties[unit]
            return
        sortie = self.sorties.pop(unit, None) or Sortie(start, action, self._is_free(unit, start))
        sortie.latest, sortie.homing, sortie.landed = action, sortie.engaged, self.is_base(unit, end)
        self.sorties[unit] = sortie
        self.astray.discard(unit)

    def _unberthed(self) -> list[Counter]:
        """Carrier aircraft that stayed where they were when their ship left or sank."""
        if not self.referee[Movement].marches and "strike" not in self.state.phase.does:
            return []
        carried = (
            unit for side in FOE for unit in self.roster(side, "carrier-based") if self.state.hex_of(unit)
        )
        idle = (unit for unit in carried if unit not in self.sorties and unit not in self.astray)
        return [unit for unit in idle if not self.is_aboard(unit) and not self.is_parked(unit)]

    def _is_early_support(self, unit: Counter, sortie: Sortie) -> bool:
        """Whether an aircraft ends a Movement Phase over a hex that may be about to be attacked."""
        hex = self.state.hex_of(unit)
        if not hex or sortie.done or sortie.free or hex == sortie.base:
            return False
        return self.awaits_battle(hex)

    def awaits_battle(self, hex: Hex) -> bool:
        """Whether this is a Movement Phase, and the moving side could attack a hex after it."""
        phase = self.state.phase
        if "move" not in phase.does:
            return False
        contested = self.state.enemies(phase.side) & self.chart.around(self.state.occupied[phase.side])
        return bool(contested >> hex & 1)

    def review(self, ended: bool) -> Iterable[Action]:
        for unit, sortie in self.sorties.items() if ended else ():
            if self._is_early_support(unit, sortie):
                continue
            place = self.state.places.get(unit)
            overrun = self.is_parked(unit) and not self.is_base(unit, place)
            if place and self.state.steps(unit) and not overrun and not self.referee.has_fouled(unit):
                event, doubt = sortie.latest.event, self.doubt()
                yield Touchdown(
                    event=event, units=(unit,), places=(place,), side=unit.side, doubt=doubt, sortie=sortie
                )
        for unit in self._unberthed() if ended else ():
            yield LeftBehind(
                event=self.referee.event, units=(unit,), places=(self.state.places[unit],), side=unit.side
            )

    def end_phase(self) -> None:
        self._early = {unit: it for unit, it in self.sorties.items() if self._is_early_support(unit, it)}
        self.sorties = {unit: it for unit, it in self.sorties.items() if unit not in self._early}
        grounded = {unit for unit in self.sorties if self.is_parked(unit)}
        away = [
            it
            for it in self.sorties
            if it not in grounded and not self.is_base(it, self.state.places.get(it))
        ]
        self.astray.update(away, self._unberthed())
        self.flown.update([unit for unit in self.sorties if self.has_flown(unit)])


@rules.add("air.base", on=Touchdown, sections="13.5 13.0 5.1", rests_on=("map",))
def goes_back_to_a_base(referee: Referee, touchdown: Touchdown) -> str | Fault | None:
    """An aircraft ends on a friendly airbase; only carrier aircraft use ships, one to a ship, and only Guam's
    bombers Guam.
    """
    flights, unit, place, sortie = referee[Flights], touchdown.units[0], touchdown.places[0], touchdown.sortie
    if not flights.is_base(unit, place):
        phase = referee.state.phase
        transfer = "move" in phase.does and phase.side == unit.side and not sortie.free
        moves_on = any(unit in referee.units_in(event) for event in flights.soon())
        if ((sortie.homing and sortie.done) or transfer or isinstance(place, str)) and not moves_on:
            return "it has no base there"
        return Fault("it was left away from any base as the phase ended", "irregular")
    if place == GUAM:
        return None if sortie.base == GUAM or sortie.free else "it may go to Guam only if it came from there"
    crowd = (
        flights.compatriots(unit, place, "carrier-based")
        if not flights.chart.airbases >> int(place) & 1
        else []
    )
    latest = (
        not sortie.free
        and place != sortie.base
        and [it for it in flights.sorties if it in crowd][-1:] == [unit]
    )
    if (
        latest
        and len(crowd) > len(flights.compatriots(unit, place, SHIP))
        and flights.astray.isdisjoint(crowd)
    ):
        return "a ship carries only one aircraft"
    return None


@rules.add("air.transfer", on=Touchdown, sections="5.1 13.0")
def transfers_unflown(referee: Referee, touchdown: Touchdown) -> str | Fault | None:
    """An aircraft changes base after a mission, or in its own Movement Phase if it has not flown."""
    flights, unit, sortie = referee[Flights], touchdown.units[0], touchdown.sortie
    if (
        sortie.free
        or sortie.engaged
        or touchdown.places[0] == sortie.base
        or not flights.is_base(unit, touchdown.places[0])
    ):
        return None
    if not flights.is_base(unit, sortie.base):
        return None
    phase = referee.state.phase
    unprovoked = (
        phase.side != unit.side
        and "attack" not in phase.does
        and all(it.side == unit.side for it in flights.sorties)
    )
    if unit in flights.flown:
        fault = "it has flown this turn, so it cannot change base"
    elif unprovoked:
        fault = "it changed base in the enemy's phase, with nothing to intercept"
    else:
        return None
    if flights.may_be_hostile(unit, sortie.base):
        return Fault(f"{fault}; but the airbase that it left may be the enemy's", "unverifiable")
    return fault


@rules.add("air.left-behind", on=LeftBehind, sections="13.0 16.2", verdict="irregular")
def goes_with_its_ship(referee: Referee, action: LeftBehind) -> str:
    """Aircraft and missiles are moved with their ship, and aircraft go to an airbase if it sinks."""
    return "it was left with no ship as the phase ended"
