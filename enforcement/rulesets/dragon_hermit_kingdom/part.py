"""What this game's procedures have in common."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from enforcement.events import Event, Move, Roll
from enforcement.mechanics.arrears import Arrears
from enforcement.mechanics.sequence import Sequence
from enforcement.mechanics.setup import UNFINISHED
from enforcement.rules import Action
from enforcement.rulesets.dragon_hermit_kingdom.chart import chart_of
from enforcement.rulesets.dragon_hermit_kingdom.terms import AMPHIBIOUS, ASM, SAM, SHIP
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

MID_PHASE = "the log begins part-way through this phase"


class Clock(Sequence):
    """What the parts need to know of this game's sequence of play."""

    pending: tuple[Event, ...] = ()
    """While an event closes a phase that was held open, that event."""


class Part(Arrears[Any]):
    """One drag can hold a ship, its missile and its aircraft, so each counter of it is offered on its own."""

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.chart = chart_of(self.game)

    def drag(self, event: Move, unit: Counter, start: Place, end: Place) -> Action | None:
        """What a counter's drag amounts to, if this part knows. Changes nothing."""
        return None

    def loss(self, event: Event, unit: Counter) -> Action | None:
        """Why a counter lost steps or was eliminated, if this part knows. Changes nothing."""
        return None

    def gain(self, event: Event, unit: Counter) -> Action | None:
        """Why a counter regained a step or left the dead pile, if this part knows. Changes nothing."""
        return None

    def threatens(self, unit: Counter) -> bool:
        """Whether something that the log has no roll for may be hitting a counter. Changes nothing."""
        return False

    def roster(self, side: str, word: str) -> list[Counter]:
        """A side's counters of one type or tag, wherever they are."""
        return self.chart.rosters.get((side, word), [])

    def at(self, place: Place | None, side: str, word: str) -> list[Counter]:
        places = self.state.places
        return [unit for unit in self.roster(side, word) if places.get(unit) == place]

    def within(self, hexes: HexSet, side: str, word: str) -> list[Counter]:
        places = self.state.places
        return [
            unit
            for unit in self.roster(side, word)
            if isinstance(hex := places.get(unit), int) and hexes >> hex & 1
        ]

    def sams(self, hex: Hex, side: str) -> list[Counter]:
        """Those in or next to a hex."""
        return self.within(self.chart.around(1 << hex), side, SAM)

    def fleet(self, side: str) -> list[Counter]:
        """The ships and the land units afloat that are on the map."""
        lifted, hex_of = self.state.lifted, self.state.hex_of
        embarked = [unit for kind in AMPHIBIOUS for unit in self.roster(side, kind) if unit in lifted]
        return [unit for unit in (*self.roster(side, SHIP), *embarked) if hex_of(unit)]

    def fleet_at(self, place: Place | None, side: str) -> list[Counter]:
        return [unit for unit in self.fleet(side) if self.state.places[unit] == place]

    def hexes_of(self, units: list[Counter]) -> HexSet:
        return hex_set(filter(None, map(self.state.hex_of, units)))

    def compatriots(self, unit: Counter, place: Place | None, word: str) -> list[Counter]:
        return [other for other in self.at(place, unit.side, word) if other.faction == unit.faction]

    def is_aboard(self, unit: Counter) -> bool:
        """Whether a ship that could carry this missile or aircraft is with it."""
        portable = unit.type == ASM or "carrier-based" in unit.tags
        return portable and bool(self.compatriots(unit, self.state.places.get(unit), SHIP))

    def look_up(self, table: str, roll: int, column: int = 0) -> str:
        """A roll off the table counts as its nearest row."""
        rows = self.game.tables[table].rows
        return rows[min(rows, key=lambda key: abs(int(key) - roll))][column].lower()

    def soon(self) -> Iterator[Event]:
        pending = self.referee[Clock].pending
        return iter(()) if pending and isinstance(pending[0], Roll) else chain(pending, super().soon())

    def next_die(self) -> str:
        """The die that is next rolled in this phase, if any."""
        return next((it.dice for it in self.referee.rest_of_phase() if isinstance(it, Roll)), "")

    def loses_soon(self, units: list[Counter]) -> bool:
        losses = filter(self.state.is_loss, self.soon())
        return any(unit in units for event in losses for unit in self.referee.units_in(event))

    def doubt(self, ended: bool = True) -> str:
        """Why something that seems left undone in this phase might not be."""
        return MID_PHASE if self.state.mid_phase else "" if ended else UNFINISHED
