"""What to make of a forgotten tracker in a turn of many small phases."""

from __future__ import annotations

from itertools import islice, takewhile

from enforcement.events import Declaration, PhaseChange, StatusChange
from enforcement.mechanics.sequence import Sequence
from enforcement.rules import Action
from enforcement.rulesets.korean_war_1950.activation import ACTIVATE
from enforcement.rulesets.korean_war_1950.reading import is_troops


class Tracker(Sequence):
    def chance_for(self, action: Action) -> int | None:
        """Play may have run on through minor phases, and past an Activation Phase that is clicked through."""
        moments = self.game.moments
        if action.doubt:
            return None
        for at in range(self.state.moment + 1, len(moments)):
            if self.allows(action.side, action.activity, at):
                return at if self._has_reached(at) else None
            if ACTIVATE in moments[at].phase.does and not self._is_clicked_through(at):
                break
        return None

    def _is_clicked_through(self, moment: int) -> bool:
        """Whether the next run of clicks goes past a phase, with no battle before them."""
        rest = [*self.referee.rest_of_phase()]
        later = islice(self.referee.upcoming(), len(rest), None)
        run = [*takewhile(lambda it: isinstance(it, PhaseChange), later)]
        is_past = any(isinstance(it, PhaseChange) and it.moment > moment for it in run[-1:])
        return is_past and not any(isinstance(it, Declaration) and it.command == "attack" for it in rest)

    def _has_reached(self, moment: int) -> bool:
        """Whether the coming events bear out that play is in a later phase."""
        phase, counters, tracked = self.state.phase, self.game.counters, self.tracker
        is_active, acted = ACTIVATE in phase.does, False
        for event in self.referee.upcoming():
            if isinstance(event, PhaseChange):
                tracked = event.moment
            elif tracked >= moment or (tracked != self.tracker and not is_active):
                return tracked >= moment
            elif isinstance(event, Declaration) and event.command == "attack" and is_active:
                return counters[event.units[0]].side != phase.side
            elif isinstance(event, StatusChange) and event.status == "spent" and is_active:
                unit = counters[event.unit]
                if event.on and not acted and unit.side == phase.side:
                    return False
                if not event.on and is_troops(unit) and unit.side != phase.side:
                    return True
                acted = acted or event.on
        return tracked >= moment or acted or (tracked == self.tracker and not is_active)
