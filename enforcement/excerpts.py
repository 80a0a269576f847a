"""Cuts a few phases out of a log, so that a reading can be tried without judging the whole game."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from enforcement.amendments import SOON, Log
from enforcement.events import PhaseChange, Position, Roll
from enforcement.mechanics.dice import Dice
from enforcement.referee import Referee
from enforcement.state import State


class Excerpt(NamedTuple):
    position: Position
    events: range


class Excerpts:
    def __init__(self, log: Log, referee: Referee) -> None:
        self._log, self._dice = log, referee[Dice]
        self._positions = {0: log.position}
        self._rewind(0)

    def _rewind(self, at: int) -> None:
        self._state, self._at = State(self._log.game, self._positions[at], {}), at
        self._state.lifted.update(self._state.places)  # Only places are wanted, and no stacks.

    def around(self, first_step: int, last_step: int) -> Excerpt:
        """Whole phases, with one more before."""
        log = self._log
        earlier = bisect_left(log.clicks, bisect_left(log.steps, first_step)) - 2
        later = bisect_left(log.clicks, bisect_right(log.steps, last_step))
        start = log.run(log.clicks[earlier])[-1] + 1 if earlier >= 0 else 0
        end = log.run(log.clicks[later])[-1] + SOON if later < len(log.clicks) else len(log.events)
        if start not in self._positions:
            self._positions[start] = self._position(start)
        return Excerpt(self._positions[start], range(start, min(end, len(log.events))))

    def _position(self, at: int) -> Position:
        nearest = max(it for it in self._positions if it < at)
        if not nearest <= self._at <= at:
            self._rewind(nearest)
        state, game = self._state, self._log.game
        for event in self._log.events[self._at : at]:
            state.adopt(event)
            if isinstance(event, Roll) and (name := game.spec.dice[event.dice].sets):
                state.set_variable(name, self._dice.shown_by(event))
            elif isinstance(event, PhaseChange):
                state.enter(event.moment)
        self._at = at
        return Position(
            scenario=state.start.scenario,
            moment=state.moment,
            places={counter.id: place for counter, place in state.places.items()},
            losses={counter.id: losses for counter, losses in state.losses.items() if losses},
            statuses={counter.id: marks for counter, marks in state.statuses.items() if marks},
            variables=dict(state.variables),
            options=state.start.options,
            has_past=True,
        )
