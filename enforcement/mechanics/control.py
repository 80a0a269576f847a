"""Who controls a hex: the side that last entered it, as far as the log shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.mechanics.movement import March, Movement, Unmarch
from enforcement.rules import Procedure
from gamecore.hexgrid import HexSet, hex_set, members
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee


class Control(Procedure):
    """Keeps the moves and works control out only when asked, since most hexes never matter."""

    watches = (March, Unmarch)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.history: list[March | tuple[str, HexSet, HexSet] | None] = []
        """Moves, and other entries as side, hexes certainly entered, and hexes perhaps entered."""
        self.at_start: dict[str, HexSet] = dict.fromkeys(self.game.spec.sides, self.game.grid.everywhere)
        """The hexes that each side may have held when the transcript began. A ruleset can narrow them."""
        self._note_occupation()

    def begin_phase(self) -> None:
        self._entries: dict[Counter, int] = {}

    def end_phase(self) -> None:
        self._note_occupation()

    def _note_occupation(self) -> None:
        self.history += [(side, hexes, 0) for side, hexes in self.state.occupied.items()]

    def enter(self, side: str, certain: HexSet, possible: HexSet = 0) -> None:
        """Notes hexes entered other than by a move, as in a retreat or an advance."""
        self.history.append((side, certain, possible))

    def apply(self, action: March | Unmarch) -> None:
        unit = action.units[0]
        if (earlier := self._entries.pop(unit, None)) is not None:
            self.history[earlier] = None
        if isinstance(action, March) and isinstance(action.event, Move):
            self._entries[unit] = len(self.history)
            self.history.append(action)

    def possible(self, side: str, hexes: HexSet, as_of: int | None = None, *, paths: bool = True) -> HexSet:
        """Those of the hexes that a side may control, now or when `history` had this length.

        Without `paths`, hexes that a move only may have passed through are left out, which is quicker.
        """
        now = [(who, held, 0) for who, held in self.state.occupied.items()] if as_of is None else []
        held, marches = 0, []
        for entry in reversed([*self.history[:as_of], *now]):
            if not hexes:
                break
            if isinstance(entry, March):
                who, certain, perhaps = (
                    entry.side,
                    hex_set(it for it in entry.places[1:] if isinstance(it, int)),
                    0,
                )
                if who == side and paths:
                    marches.append((entry, hexes))
            elif entry:
                who, certain, perhaps = entry
            else:
                continue
            if who == side:
                held |= (certain | perhaps) & hexes
            hexes &= ~certain
        held |= self.at_start[side] & hexes
        for march, undecided in marches:
            held |= self.passed(march, undecided & ~held)
        return held

    def certain(self, side: str, hexes: HexSet) -> HexSet:
        """Those of the hexes that a side controls, whatever paths were taken."""
        hexes = self.possible(side, hexes, paths=False)
        for other in self.game.spec.sides:
            hexes &= ~self.possible(other, hexes) if other != side else hexes
        return hexes

    def passed(self, march: March, hexes: HexSet) -> HexSet:
        """Those of the hexes that a move may have gone through."""
        grid = self.game.grid
        ends = [place for place in (march.places[0], march.places[-1]) if isinstance(place, int)]
        if not hexes or not march.legs:
            return 0
        if march.route is None:
            # An illegal move could have gone any way that is no longer than a straight one.
            length = sum(grid.distance(ends[0], end) for end in ends) if ends else -1
            return hex_set(
                hex for hex in members(hexes) if sum(grid.distance(hex, end) for end in ends) <= length
            )
        longest = max(pace.budget // max(1, pace.costs.least) for pace in march.paces)
        few = hexes.bit_count() < 40
        if few and all(sum(grid.distance(hex, end) for end in ends) > longest for hex in members(hexes)):
            return 0
        return self.referee[Movement].could_have_entered(march, hexes)
