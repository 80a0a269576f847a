"""The end of a turn, and of the game (4.10 to 4.12)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Roll
from enforcement.mechanics.battle import Unclear
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.victory import Victory
from enforcement.rules import Action
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.ledger import Ledger, Span
from enforcement.rulesets.drive_on_pyongyang.tables import winning_roll
from enforcement.rulesets.drive_on_pyongyang.terms import COALITION, NORTH, theatre_of, total

if TYPE_CHECKING:
    from enforcement.referee import Referee

SUDDEN_DEATH = 3
CERTAIN = 6


class VictoryRoll(Action):
    pass


class Collapse(Victory):
    """A turn's last rolls may come late, so it is settled by the first move or battle after it."""

    reads = (Roll,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = theatre_of(self.game)
        self.roll = 0
        self.pending = 0
        """The turn whose victory check is still to be made."""
        self._held = Span()

    def cities(self) -> Span:
        """The North Korean city hexes that the Coalition controls, or did as a pending turn ended."""
        if self.pending:
            return self._held
        cities, north = self.referee[Cities], self.theatre.north
        return Span(cities.won(COALITION, north).bit_count(), cities.possible(COALITION, north).bit_count())

    def chances(self) -> Span:
        return Span(*(winning_roll(self.game, count) for count in self.cities()))

    def read(self, event: Roll) -> Sequence[Action] | None:
        if event.dice != "victory":
            return None
        in_time = self.pending or self.state.phase.id in ("north-second", "echelon")
        wanted = in_time and not self.roll and self.chances().high
        return [
            VictoryRoll(event=event) if wanted else SurplusRoll(event=event, side=COALITION, dice=event.dice)
        ]

    def begin_phase(self) -> None:
        if self.state.phase.id == "closing":
            self._check()
            self._held, self.pending = self.cities(), self.state.turn
        elif self.is_over() or self.state.phase.id == "coalition-second":
            self._settle()

    def apply(self, action: Action) -> None:
        if isinstance(action, VictoryRoll):
            self.roll = total(action.event)
        elif action.counted and self.referee[Ledger].closed:
            self._settle()
        if not isinstance(action, Unclear):  # It may be the last battle, cut in two by the click.
            super().apply(action)

    def end_phase(self) -> None:
        if self.state.phase.id == "closing":
            self.referee[Ledger].close_turn()
        if self.referee[Cities].won(NORTH, self.theatre.south).bit_count() >= SUDDEN_DEATH:
            self.declare(NORTH, "the North holds three South Korean city hexes", "4.12")
        if self.pending and (self.roll or self.chances() in (Span(), Span(CERTAIN, CERTAIN))):
            self._check()
        if not self.pending or self.state.option("victory-roll-last"):
            self._check_points()

    def _settle(self) -> None:
        if self.referee[Ledger].closed:
            self.referee[Ledger].settle()
        self._check()
        self._check_points(self.state.turn - (not self.is_over()))

    def _check_points(self, turn: int | None = None) -> None:
        if self.referee[Ledger].left().high <= 0:
            self.declare(NORTH, "the Coalition has no MePPs left", "4.11", turn=turn)

    def _check(self) -> None:
        if not self.pending:
            return
        turn, roll, chances, cities = self.pending, self.roll, self.chances(), self.cities()
        self.pending = self.roll = 0
        if self.state.option("victory-roll-last"):
            self._check_points(turn)
        if (roll or CERTAIN) <= chances.low:
            how = f" and rolled {roll}" if chances.low < CERTAIN else ""
            self.declare(
                COALITION, f"the Coalition holds {cities} North Korean city hexes{how}", "4.10", turn=turn
            )
        elif roll and roll <= chances.high:
            self.leave_open(
                f"a victory roll of {roll}, with {cities} cities held by paths that the log does not show",
                "4.10",
            )
        elif chances.low and not roll:
            self.leave_open(
                f"the Coalition holds {cities} North Korean city hexes, and the log has no victory roll",
                "4.10",
            )
        elif turn == self.game.spec.sequence.turns:
            self.declare(NORTH, "the regime outlasted the last turn", "4.11", turn=turn)
