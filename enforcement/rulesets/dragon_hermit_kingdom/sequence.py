"""The sequence of play (5.1), whose many short phases players pass in a few clicks."""

from itertools import dropwhile, takewhile

from enforcement.events import PhaseChange
from enforcement.mechanics.sequence import Sequence
from enforcement.rules import Action

SHORT_LEAP = 2


class Phases(Sequence):
    def chance_for(self, action: Action) -> int | None:
        """An action shows that play is several phases on only if the tracker next goes that far."""
        moment = super().chance_for(action)
        if moment is None or moment - self.state.moment <= SHORT_LEAP:
            return moment
        later = dropwhile(lambda event: not isinstance(event, PhaseChange), self.referee.upcoming())
        clicks = takewhile(lambda event: isinstance(event, PhaseChange), later)
        reached = max((click.moment for click in clicks if isinstance(click, PhaseChange)), default=moment)
        return moment if reached >= moment else None
