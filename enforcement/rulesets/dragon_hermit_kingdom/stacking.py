"""Stacking on land, on airbases and in coastal waters, which binds only as a phase ends (6.0 to 6.5)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from enforcement.events import Event, Move, StatusChange
from enforcement.mechanics.stacking import Overstacks
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.flights import Flights
from enforcement.rulesets.dragon_hermit_kingdom.landings import Landings
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import AIR, MISSILE, MOST_AIRCRAFT, SAM, SHIP
from enforcement.rulesets.dragon_hermit_kingdom.territory import Territory
from gamecore.hexgrid import Hex
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

ASHORE, BASED, MOORED = "land units", "aircraft", "ships and units afloat"
SECTIONS = {ASHORE: ("6.0", "6.5"), BASED: ("6.3", "6.5"), MOORED: ("6.4", "6.5")}
MOST_MOORED = 2

rules = Rules()


class Crowd(Action):
    element: str
    limit: int


class Thinning(Action):
    """An elimination that brings a hex towards its limit."""


class Stacks(Part, Overstacks):
    reads = ()
    watches = (Action,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)

        self._fliers: dict[Counter, None] = {}
        """The aircraft that have moved in this turn."""

    def begin_phase(self) -> None:
        self._arrivals: dict[Counter, Event] = {}
        if "administer" in self.state.phase.does:
            self._arrivals = dict.fromkeys(self._fliers, self.referee.event)
            self._fliers = {}

    def element(self, unit: Counter) -> str:
        if AIR in unit.tags:
            return BASED
        return MOORED if unit in self.state.lifted and unit.type != SAM else ASHORE

    def crowd(self, hex: Hex, side: str, element: str) -> tuple[list[Counter], int]:
        """The units that count in a hex, and its limit."""
        if element == BASED:
            flights = self.referee[Flights]
            based = self.at(hex, side, AIR) if self.chart.airbases >> hex & 1 else []
            return [
                unit for unit in based if flights.is_parked(unit) and not flights.has_flown(unit)
            ], MOST_AIRCRAFT
        if element == MOORED:
            if not self.chart.land >> hex & 1:
                return [], MOST_MOORED
            ports = self.referee[Territory].held(side, self.chart.ports & 1 << hex)
            landings = self.referee[Landings]
            moored = [
                it for it in self.fleet_at(hex, side) if it.type == SHIP or not landings.seems_to_land(it)
            ]
            return moored, MOST_MOORED * (2 if ports else 1)
        return self._ashore([*self.friends(hex, side), *self.at(hex, side, SAM)])

    def _ashore(self, stack: Iterable[Counter]) -> tuple[list[Counter], int]:
        troops = [unit for unit in stack if unit.size != "battalion"]
        return troops, int(self.state.stacking.limit[troops[0]] or 0) if troops else 1

    def has_room(self, stack: Iterable[Counter]) -> bool:
        """Whether one more land unit could join these land units and SAMs."""
        troops, limit = self._ashore(stack)
        return len(troops) < limit

    def loss(self, event: Event, unit: Counter) -> Action | None:
        hex = self.state.hex_of(unit)
        if not hex or not isinstance(event, Move) or unit.kind != "unit":
            return None
        units, limit = self.crowd(hex, unit.side, self.element(unit))
        return (
            Thinning(event=event, units=(unit,), side=unit.side)
            if unit in units and len(units) > limit
            else None
        )

    def apply(self, action: Action) -> None:
        if isinstance(action.event, (Move, StatusChange)):
            for unit in action.units:
                self._arrivals.pop(unit, None)
                if unit.kind == "unit" and MISSILE not in unit.tags:
                    self._arrivals[unit] = action.event

    def review(self, ended: bool) -> Iterable[Action]:
        latest = {
            (hex, unit.side, self.element(unit)): (unit, event)
            for unit, event in self._arrivals.items()
            if (hex := self.state.hex_of(unit))
        }
        for (hex, side, element), (unit, event) in latest.items():
            units, limit = self.crowd(hex, side, element)
            if len(units) <= limit or self.loses_soon(units):
                continue
            if not self.referee.has_fouled(unit):
                doubt = self.doubt(ended) if element == BASED or not ended else ""
                yield Crowd(
                    event=event,
                    units=(*units,),
                    places=(hex,),
                    side=side,
                    doubt=doubt,
                    element=element,
                    limit=limit,
                )

    def end_phase(self) -> None:
        self._fliers.update((unit, None) for unit in self.referee[Flights].sorties)


@rules.add("stacking.limit", on=Crowd, sections="6.0 6.1 6.3 6.4 6.5")
def keeps_within_the_limits(referee: Referee, crowd: Crowd) -> Fault:
    """As a phase ends a hex holds at most four land units, two unflown aircraft, and on a coast two ships, or
    four in port.
    """
    message = (
        f"the phase ended with {len(crowd.units)} {crowd.element} in the hex, and the limit is {crowd.limit}"
    )
    return Fault(message, sections=SECTIONS[crowd.element])
