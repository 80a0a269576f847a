"""The weather: chosen on turn 1, then rolled with modifiers (4.1, 15.16)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Roll, ValueChange
from enforcement.mechanics.dice import Determination, Dice, SurplusRoll
from enforcement.rules import Action
from enforcement.rulesets.next_war_korea.theatre import Theatre

if TYPE_CHECKING:
    from enforcement.referee import Referee

SEASONS = {"summer": 1, "winter": -1}
SEVERITY = 2


class Weather(Dice):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.storms = 0
        """Turns of storm in a row before this one, as far as the log shows."""
        self._seen_all = not self.state.start.has_past

    def begin_phase(self) -> None:
        state = self.state
        if state.phase.id == "weather":
            stormy = state.variables["weather"] == "storm"
            self.storms = self.storms + 1 if stormy else 0
            self._seen_all |= not stormy
        super().begin_phase()
        if self.referee[Theatre].uses("always-clear"):
            self.due.clear()

    def read(self, event: Roll | ValueChange) -> Sequence[Action] | None:
        chosen = self.state.moment <= (self.game.moment(1, "initiative-move") or 0)
        if chosen and isinstance(event, ValueChange) and event.name == "weather":
            return ()
        return super().read(event)

    def shown_by(self, roll: Roll, more_storms: int = 0) -> str:
        theatre, results = self.referee[Theatre], self.game.spec.dice[roll.dice].results
        total = sum(roll.values) + SEASONS.get(str(self.state.variables["season"]), 0)
        total += SEVERITY * theatre.uses("severe-weather")
        total -= (self.storms + more_storms) * theatre.uses("short-storms")
        return results[min(max(total, 0), len(results) - 1)]

    def apply(self, action: Determination | SurplusRoll) -> None:
        """The module shows the unmodified result, so that is accepted too until the players correct it."""
        super().apply(action)
        if isinstance(action, Determination) and isinstance(roll := action.event, Roll):
            unseen = range(0 if self._seen_all else self.state.turn - self.storms)
            others = {super().shown_by(roll), *(self.shown_by(roll, storms) for storms in unseen)}
            self.state.set_variable("weather", action.value, or_else=tuple(sorted(others - {action.value})))
