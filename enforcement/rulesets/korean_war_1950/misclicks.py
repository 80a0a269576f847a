"""Markers that are switched straight back, or cleared off a unit as it is eliminated.

One keystroke turns a whole selection, so these come in numbers that a second reading could not try.
"""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from enforcement.events import Event, Move, StatusChange
from enforcement.rules import Action, Procedure
from enforcement.rulesets.korean_war_1950.activation import CURABLE, Activation, Activations, Enlistment, Rest
from enforcement.rulesets.korean_war_1950.cups import SUCCESSORS
from enforcement.rulesets.korean_war_1950.ledger import MOST_LATE_EVENTS
from enforcement.rulesets.korean_war_1950.reading import Reader, is_hq
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee


class Misclick(Action):
    """`event` is the click that puts it right."""


class Misclicks(Procedure):
    reads = (StatusChange,)
    watches = (Misclick,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self._is_asking = False

    def _is_foul(self, event: Event) -> bool:
        """Whether an event would be illegal, were it left to stand."""
        self._is_asking = True
        try:
            return any(it.fault.verdict == "illegal" for it in self.referee.objections(event))
        finally:
            self._is_asking = False

    def _sequel(self, click: StatusChange) -> Event | None:
        """The click that switches the marker back, or else the first event that is no marker's."""
        unit, status = click.unit, click.status
        for later in islice(self.referee.upcoming(), MOST_LATE_EVENTS):
            if type(later) is not StatusChange:
                return later
            if later.unit == unit:
                if later.status == status:
                    return later
                if later.on and later.status == SUCCESSORS.get(status):
                    break
            elif click.on and status in CURABLE and later.on and is_hq(self.game.counters[later.unit]):
                break  # That HQ may remove it.
        return None

    def read(self, event: StatusChange) -> list[Action] | None:
        again = None if self._is_asking else self._sequel(event)
        if not isinstance(again, StatusChange) or again.on == event.on:
            is_stripped = (
                not event.on
                and isinstance(again, Move)
                and event.unit in again.units
                and self.state.is_grave(again.to)
            )
            return [] if is_stripped else None
        misclick: list[Action] = [Misclick(event=again, units=(self.game.counters[event.unit],))]
        if event.status != "spent":
            return misclick
        actions = self.referee[Reader].read(event) or ()
        if any(isinstance(it, Rest) for it in actions):
            return None
        activations, hqs = (
            self.referee[Activations],
            [it.units[0] for it in actions if isinstance(it, Activation)],
        )
        if hqs and not activations.is_open and activations.cures_next(hqs[0]):
            return None  # It is out of its phase only until the tracker is seen to be behind.
        is_idle = self._gives_way(hqs[0], again) if hqs else any(type(it) is Enlistment for it in actions)
        return misclick if is_idle or self._is_foul(event) else None

    def _gives_way(self, hq: Counter, again: Event) -> bool:
        """Whether an HQ is turned back next, or the right one is made Spent first."""
        following = self.referee.following()
        if following is again or not isinstance(following, StatusChange):
            return following is again
        other = self.game.counters[following.unit]
        return following.on and is_hq(other) and other.side == hq.side

    def apply(self, action: Misclick) -> None:
        self.state.adopt(action.event)
