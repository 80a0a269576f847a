"""Aircraft, missiles and SAMs caught on the ground by enemy land units (9.2, 16.1, 16.6)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from enforcement.events import Event, Move, StatusChange
from enforcement.mechanics.movement import Movement
from enforcement.rules import Action, Rules
from enforcement.rulesets.dragon_hermit_kingdom.flights import Flights
from enforcement.rulesets.dragon_hermit_kingdom.landings import Landings
from enforcement.rulesets.dragon_hermit_kingdom.missiles import Missiles
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import AIR, FOE, LAND, MISSILE, SAM
from enforcement.rulesets.dragon_hermit_kingdom.territory import Territory, by_sea
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Overrun(Action):
    pass


class Spared(Action):
    """Units that were overrun and are still on the map as the phase ends."""

    captor: Counter


class Overruns(Part):
    watches = (Action,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self._caught: set[Counter] = set()

    def begin_phase(self) -> None:
        self._movers: dict[Counter, dict[Place | None, Event]] = {}
        """The latest event that each unit had in each place."""

    def apply(self, action: Action) -> None:
        moving = isinstance(action.event, (Move, StatusChange)) and "setup" not in self.state.phase.does
        for unit in action.units if moving else ():
            if LAND in unit.tags:
                self._movers.setdefault(unit, {})[self.state.places.get(unit)] = action.event

    def is_exposed(self, unit: Counter) -> bool:
        if AIR in unit.tags:
            return self.referee[Flights].is_parked(unit)
        launched = unit in self.referee[Missiles].launches or unit in self.referee[Missiles].fired
        return unit.type == SAM or (MISSILE in unit.tags and not launched and not self.is_aboard(unit))

    def loss(self, event: Event, unit: Counter) -> Action | None:
        hex = self.state.hex_of(unit)
        if not hex or LAND in unit.tags or not self.is_exposed(unit):
            return None
        marches = (
            it for it in self.referee[Movement].marches.values() if it.side != unit.side and not by_sea(it)
        )
        passed = any(hex in it.places or self.referee[Territory].passed(it, 1 << hex) for it in marches)
        if passed or unit in self._caught or self.at(hex, FOE[unit.side], LAND):
            return Overrun(event=event, units=(unit,), side=unit.side)
        return None

    def review(self, ended: bool) -> Iterable[Spared]:
        for spared in self._survivors():
            if not self.loses_soon([*spared.units]) and not self.referee.has_fouled(spared.captor):
                offshore = "it may be meant to stay afloat" if spared.captor in self.state.lifted else ""
                spared.doubt = offshore if ended else self.doubt(ended)
                yield spared

    def _survivors(self) -> Iterable[Spared]:
        entered: dict[Place, Counter] = {}
        for unit in self._movers:
            march = self.referee[Movement].marches.get(unit)
            stops = _kept(march.places)[1:] if march and not by_sea(march) else ()
            ashore = unit not in self.state.lifted or self.referee[Landings].seems_to_land(unit)
            here = (self.state.places.get(unit),) if ashore else ()
            entered |= {hex: unit for hex in (*stops, *here) if isinstance(hex, int)}
        found: dict[Place, list[Counter]] = {}
        for side in {FOE[unit.side] for unit in entered.values()}:
            for unit in (*self.roster(side, AIR), *self.roster(side, MISSILE), *self.roster(side, SAM)):
                hex = self.state.places.get(unit)
                if (
                    hex in entered
                    and entered[hex].side != side
                    and unit not in self._caught
                    and self.is_exposed(unit)
                ):
                    found.setdefault(hex, []).append(unit)
        for hex, units in found.items():
            captor = entered[hex]
            event = self._movers[captor].get(hex, self.referee.event)
            yield Spared(event=event, units=(*units,), places=(hex,), side=units[0].side, captor=captor)

    def end_phase(self) -> None:
        survivors = (unit for spared in self._survivors() for unit in spared.units)
        self._caught = {*filter(self.state.hex_of, self._caught), *survivors}


def _kept(waypoints: tuple[Place, ...]) -> list[Place]:
    """Without those that a drag back to an earlier one may have taken back."""
    kept: list[Place] = []
    for place in waypoints:
        kept[kept.index(place) if place in kept else len(kept) :] = [place]
    return kept


@rules.add("move.overrun", on=Spared, sections="9.2 16.1 16.6")
def is_destroyed_on_the_ground(referee: Referee, spared: Spared) -> str:
    """Aircraft, missiles and SAMs on the ground are eliminated when an enemy land unit enters their hex."""
    return f"{spared.captor.name} entered the hex, which eliminates whatever is on the ground there"
