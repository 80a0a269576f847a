"""The victory points for hexes that changed hands."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from enforcement.mechanics.control import Control
from enforcement.mechanics.movement import March
from enforcement.rules import Procedure
from enforcement.rulesets.next_war_korea.terms import ENEMY, NON_ALLIED
from enforcement.rulesets.next_war_korea.worth import worth_of
from gamecore.hexgrid import HexSet, hex_set, members

if TYPE_CHECKING:
    from enforcement.referee import Referee


class Count(NamedTuple):
    """By side, after so many entries of the history of control."""

    entries: int
    open: dict[str, HexSet]
    """The prizes that the enemy may hold."""
    most: dict[str, int]
    stops: dict[str, HexSet]
    """Where units were put down. It may leave out hexes that are no prizes."""


class Captures(Procedure):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.worth = worth_of(self.game)
        self._prizes = frozenset(members(self.worth.prizes))
        self._held = dict(self.state.occupied)
        self._counts: dict[bool, Count] = {}
        """With and without paths, up to the end of some earlier phase."""

    def begin_phase(self) -> None:
        self._settled = len(self.referee[Control].history)

    @cached_property
    def _first(self) -> Count:
        at_start, sites = self.referee[Control].at_start, self.worth.sites
        # An enemy city may still have been under clearing.
        secure = {side: held & (sites.home[side] | ~sites.built_up) for side, held in self._held.items()}
        open = {side: self.worth.prizes & at_start[foe] & ~secure[side] for side, foe in ENEMY.items()}
        return Count(0, open, dict.fromkeys(ENEMY, 0), dict.fromkeys(ENEMY, 0))

    def most(self, side: str, *, paths: bool) -> int:
        """Without `paths`, only one way is tried for each move, which is much quicker."""
        return self._count(paths).most[side]

    def least(self, side: str) -> int:
        """For the enemy's towns and airfields. Other places need a clearing roll of the series rules."""
        theirs = self._first.open[side] & ~self.referee[Control].at_start[side]
        taken = self._count(False).stops[side] & theirs & ~self.worth.sites.built_up
        return taken.bit_count() * int(self.worth.points["Town taken"])

    def behind_the_front(self, side: str) -> int:
        """The most for the enemy's places that the side had reached or passed as the log began."""
        cells, ahead = self.game.grid.cells, 1 if side == NON_ALLIED else -1
        country = self.worth.sites.home[ENEMY[side]]
        rows = [cells[hex][1] * ahead for hex in members(self._held[side] & country)]
        if not (rows and self.state.start.has_past):
            return 0
        passed = (hex for hex in members(self.worth.prizes & country) if cells[hex][1] * ahead <= max(rows))
        return self.worth.of_hexes(side, hex_set(passed))

    def _count(self, paths: bool) -> Count:
        self._counts[paths] = self._go_on(self._counts.get(paths, self._first), self._settled, paths)
        return self._go_on(self._counts[paths], None, paths)

    def _go_on(self, count: Count, end: int | None, paths: bool) -> Count:
        control, prizes = self.referee[Control], self._prizes
        entries = control.history[count.entries : end]
        open, most, stops = dict(count.open), dict(count.most), dict(count.stops)
        for entry in filter(None, entries):
            if isinstance(entry, March):
                way = entry.route.path if entry.route else ()
                if not paths and prizes.isdisjoint(way) and prizes.isdisjoint(entry.places):
                    continue
                side, certain = entry.side, hex_set(prizes.intersection(entry.places[1:]))
                perhaps = hex_set(prizes.intersection(way))
                perhaps |= control.passed(entry, open[side] & ~certain & ~perhaps) if paths else 0
            else:
                side, certain, perhaps = entry
            stops[side] |= certain
            if taken := (certain | perhaps) & open[side]:
                most[side] += self.worth.of_hexes(side, taken)
                open[side] &= ~taken
                open[ENEMY[side]] |= taken
        return Count(count.entries + len(entries), open, most, stops)
