"""Control (3.9), which matters only in cities."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from enforcement.events import Move
from enforcement.mechanics.control import Control
from enforcement.mechanics.movement import March, Unmarch
from enforcement.mechanics.movement_rules import ordinary
from enforcement.rulesets.drive_on_pyongyang.terms import COALITION, NORTH, is_airmobile, theatre_of
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

FOE = {COALITION: NORTH, NORTH: COALITION}


class Cities(Control):
    """Supply, road mode and retreats ask about control all the time, so it is kept up to date."""

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = theatre = theatre_of(self.game)
        cities, occupied = theatre.cities, self.state.occupied
        homes = {COALITION: ~theatre.north, NORTH: theatre.north}
        self.held = {
            side: cities
            & (occupied[side] | (cities if self.state.start.has_past else home) & ~occupied[FOE[side]])
            for side, home in homes.items()
        }
        """The cities that each side may control."""
        self.brushed = dict.fromkeys(homes, 0)
        """Those where its last stop may have been a slip of the mouse, which leaves them open."""
        self.recaptures = (0, 0)
        """The fewest and most times that the North has won back one of its cities."""
        self.fallen: bool | None = False
        """Whether the Coalition has ever held all of Pyongyang; None if the log leaves it open."""
        self.collapsed: bool | None = False
        """The same, as a turn began."""
        self._note_fall()
        if self.state.turn > 1:
            self.collapsed = None if self.state.start.has_past else self.fallen

    def begin_phase(self) -> None:
        self._before = self.held, self.brushed, self.recaptures
        self._visits: dict[object, tuple[str, HexSet, HexSet, HexSet]] = {}
        self._slips: dict[Counter, HexSet] = {}
        if self.state.phase.id == "opening":
            self.collapsed = self._or_holds(self.collapsed)

    def end_phase(self) -> None:
        for side, hexes in self.state.occupied.items():
            self.enter(side, hexes & self.held[FOE[side]])
        self._note_fall()

    def _note_fall(self) -> None:
        self.fallen = self._or_holds(self.fallen)

    def _or_holds(self, earlier: bool | None) -> bool | None:
        now = self.holds_pyongyang()
        return earlier if earlier or now is False else now

    def holds_pyongyang(self) -> bool | None:
        capital = self.theatre.pyongyang
        if not capital or capital & ~self.held[COALITION]:
            return False
        return None if capital & self.held[NORTH] else True

    def possible(self, side: str, hexes: HexSet, as_of: int | None = None, *, paths: bool = True) -> HexSet:
        return self.held[side] & hexes

    def certain(self, side: str, hexes: HexSet) -> HexSet:
        return self.held[side] & ~self.held[FOE[side]] & hexes

    def won(self, side: str, hexes: HexSet) -> HexSet:
        """Those that count towards a victory. A stop that may have been a slip does so if play ends here."""
        brushed = self.brushed[side] & self.held[FOE[side]] & hexes
        drags = (it for it in self.referee.upcoming() if isinstance(it, Move))
        plays_on = brushed and any(isinstance(it.to, int) for it in drags)
        return self.certain(side, hexes) | (0 if plays_on else brushed)

    def enter(self, side: str, certain: HexSet, possible: HexSet = 0) -> None:
        self._visit(object(), side, certain, possible, 0)

    def apply(self, action: March | Unmarch) -> None:
        unit = action.units[0]
        if self._visits.pop(unit, None):
            self.held, self.brushed, self.recaptures = self._before
            for visit in self._visits.values():
                self._take(*visit)
        if isinstance(action, March):
            stops = [hex for hex in action.places[1:] if isinstance(hex, int)]
            flown = is_airmobile(unit) or (action.route and not action.route.cost)
            certain = hex_set(stops[-1:] if flown else stops)
            brushed = certain & self._slips.get(unit, 0) & ~hex_set(stops[-1:])
            if stops and self._may_be_a_slip(action, stops[-1]):
                self._slips[unit] = self._slips.get(unit, 0) | 1 << stops[-1]
            others = self.theatre.cities & (~self.held[unit.side] | self.brushed[FOE[unit.side]]) & ~certain
            # Road mode is barred from the enemy's cities, unless they lie in ruins.
            open_to_roads = action.legs and others & ~action.legs[-1].zoc
            march = action if open_to_roads else replace(action, paces=ordinary(action))
            passed = 0 if flown else self.passed(march, others)
            self._visit(unit, unit.side, certain & ~brushed, passed | brushed, brushed)

    def _may_be_a_slip(self, march: March, end: Hex) -> bool:
        """Whether a drag ends in a city, and the very next takes the unit to a hex beside it."""
        following = self.referee.following() if self.theatre.cities >> end & 1 else None
        return (
            isinstance(following, Move)
            and following.step != march.event.step  # A record's line with several hexes was meant.
            and march.unit.id in following.units
            and isinstance(following.to, int)
            and self.game.grid.touch(end, following.to)
        )

    def _visit(self, key: object, side: str, certain: HexSet, possible: HexSet, brushed: HexSet) -> None:
        if (certain | possible) & self.theatre.cities:
            self._visits[key] = side, certain, possible, brushed
            self._take(side, certain, possible, brushed)

    def _take(self, side: str, certain: HexSet, possible: HexSet, brushed: HexSet) -> None:
        if side == NORTH:
            fewest, most = self.recaptures
            self.recaptures = (
                fewest + self.certain(COALITION, certain & self.theatre.north).bit_count(),
                most + self.possible(COALITION, (certain | possible) & self.theatre.north).bit_count(),
            )
        self.held = {
            side: (self.held[side] | certain | possible) & self.theatre.cities,
            FOE[side]: self.held[FOE[side]] & ~certain,
        }
        self.brushed = {
            side: self.brushed[side] | brushed,
            FOE[side]: self.brushed[FOE[side]] & ~(certain | possible),
        }
