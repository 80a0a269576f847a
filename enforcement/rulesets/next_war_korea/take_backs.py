"""Slips that a player puts right at once: a mistyped track, or a wrong drag other than a ground move."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Move, ValueChange
from enforcement.rules import Action, Procedure, Rules
from enforcement.rulesets.next_war_korea.air import Rebasing
from enforcement.rulesets.next_war_korea.arrivals import Entering
from enforcement.rulesets.next_war_korea.chemicals import Gassing
from enforcement.rulesets.next_war_korea.exchanges import Swap
from enforcement.rulesets.next_war_korea.transport import Transport
from enforcement.rulesets.next_war_korea.tunnels import Digging
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class TakeBack(Action):
    """A counter is put back where it was before a foul."""


class TakeBacks(Procedure):
    reads = (Move, ValueChange)
    watches = (TakeBack, Transport, Rebasing, Entering, Swap, Gassing, Digging)

    def begin_phase(self) -> None:
        self._fouls: dict[Counter, tuple[Place | None, type[Action]]] = {}
        """Where each counter was before its foul, and the kind of that."""

    def read(self, event: Move | ValueChange) -> Sequence[Action] | None:
        if isinstance(event, ValueChange):
            following = self.referee.following()
            retyped = isinstance(following, ValueChange) and following.name == event.name
            return () if retyped and event.name != "weather" else None
        returned = (
            it for it, (start, _) in self._fouls.items() if it.id in event.units and start == event.to
        )
        return [TakeBack(event=event, units=(it,), side=it.side) for it in returned] or None

    def apply(self, action: Action) -> None:
        counter = action.units[0]
        if isinstance(action, TakeBack):
            self.referee.withdraw(counter, self._fouls.pop(counter)[1])
        elif action.fouled and isinstance(action.event, Move):
            self._fouls.setdefault(counter, (self._start(action), type(action)))

    def _start(self, action: Action) -> Place | None:
        if isinstance(action, (Gassing, Digging)):
            return "markers"
        return action.source if isinstance(action, Entering) else action.places[0]


@rules.add("move.take-back", on=TakeBack, verdict="irregular")
def undoes_no_foul(referee: Referee, take_back: TakeBack) -> str:
    """An illegal drag that is put back is only noted."""
    return "a drag that was not allowed was taken back"
