"""Coalition supply (8)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.mechanics.battle import Attack
from enforcement.mechanics.movement import March
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.markers import SWEPT_ALONG
from enforcement.rulesets.drive_on_pyongyang.nuclear import Nuclear
from enforcement.rulesets.drive_on_pyongyang.terms import (
    ANY_HEXSIDE,
    COALITION,
    NORTH,
    PLA,
    ROK,
    theatre_of,
    within,
)
from gamecore.hexgrid import Hex, HexSet
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Airlift(Action):
    """An air supply marker that has been placed for a second time in a turn."""


class Lines(Supply):
    watches = (March, Attack)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = theatre_of(self.game)
        self.markers = self.game.counters["air-supply"], self.game.counters["pla-air-supply"]
        self._floods: dict[tuple[HexSet, HexSet, str], tuple[HexSet, HexSet]] = {}
        self._new_turn()

    def _new_turn(self) -> None:
        self._left = {marker: self.state.hex_of(marker) for marker in self.markers}
        """A marker left over from the last turn may stay, or be placed afresh."""
        self._placed: dict[Counter, Hex] = {}
        self.served: set[tuple[Counter, Place]] = set()
        """Each marker, with each hex in which it has met a Coalition unit."""

    def begin_phase(self) -> None:
        if self.state.phase.id == "opening":
            self._new_turn()
        self._floods.clear()
        self._barred_at_start = self._barred(self.referee[Cities].certain(NORTH, self.theatre.cities))

    def _barred(self, cities: HexSet) -> HexSet:
        closed = 0 if self.state.option("china-joins") else self.theatre.red_row
        return self.state.occupied[NORTH] | cities & ~self.referee[Nuclear].ruins | closed

    def _traces(self, unit: Counter, hex: Hex, barred: HexSet) -> bool:
        """Floods from the sources only until the hex is reached, and goes on from there for the next unit."""
        ground, sources = self.state.ground, self.theatre.sources(unit)
        purpose = ANY_HEXSIDE if unit.type == "marine" else "supply"
        key = sources, barred, purpose
        flooded, edge = self._floods.get(key) or (sources & ground.land & ~barred,) * 2
        while edge and not flooded >> hex & 1:
            edge = ground.spread(edge, purpose) & ~(barred | flooded)
            flooded |= edge
        self._floods[key] = flooded, edge
        return bool(flooded >> hex & 1)

    def began_overland(self, unit: Counter) -> bool:
        """Whether a unit that has not moved had a line as the phase began."""
        hex = self.state.hex_of(unit)
        return bool(hex and self._traces(unit, hex, self._barred_at_start))

    def is_overland(self, unit: Counter) -> bool:
        hex, cities = self.state.hex_of(unit), self.referee[Cities].certain(NORTH, self.theatre.cities)
        return bool(hex and self._traces(unit, hex, self._barred(cities)))

    def local(self, unit: Counter) -> HexSet:
        """Where the unit needs no line."""
        theatre, airlift = self.theatre, self.state.hex_of(self.markers[unit.faction == PLA])
        hexes = 1 << airlift if airlift else 0
        if unit.faction == ROK:
            hexes |= theatre.south & theatre.cities & ~self.referee[Nuclear].ruins
        return (
            theatre.everywhere
            if unit.type == "guerrilla"
            else hexes | theatre.coast * (unit.type == "marine")
        )

    def status(self, unit: Counter) -> Supplied:
        hex = self.state.hex_of(unit)
        if unit.side != COALITION or not hex:
            return Supplied.LINE
        if self._traces(unit, hex, self._barred(self.referee[Cities].held[NORTH])):
            return Supplied.LINE
        if within(self.local(unit), hex):
            return Supplied.LOCALLY
        return Supplied.PERHAPS if self.is_overland(unit) else Supplied.NO

    def apply(self, action: March | Attack) -> None:
        for marker in self.markers:
            if not (hex := self.state.hex_of(marker)):
                continue
            if hex != self._placed.get(marker, self._left[marker]):
                if first := self._placed.get(marker):
                    swept = isinstance(action.event, Move) and marker.id in action.event.units
                    self.referee.report(
                        Airlift(
                            event=action.event,
                            units=(marker,),
                            places=(first, hex),
                            side=COALITION,
                            doubt=SWEPT_ALONG * swept,
                        )
                    )
                self._placed[marker] = hex
            if hex in action.places or within(self.state.occupied[COALITION], hex):
                self.served.add((marker, hex))


@rules.add("supply.air", on=Airlift, sections="8.8")
def stays_for_the_turn(referee: Referee, airlift: Airlift) -> str | Fault:
    """An air supply marker serves one hex a turn."""
    if (airlift.units[0], airlift.places[0]) in referee[Lines].served:
        return "once placed, it stays for the rest of the turn"
    return Fault(
        "it was moved before it had supplied anyone, which needs the opponent's consent", "irregular"
    )
