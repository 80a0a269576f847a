"""The sequence of play (5.1, 5.2): the slips that players make with the tracker and the mouse."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Event, Move
from enforcement.mechanics.battle import Attack
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.control import Control
from enforcement.mechanics.sequence import MAIN_ACTIVITIES, in_its_phase
from enforcement.mechanics.sequence import Sequence as SequenceOfPlay
from enforcement.mechanics.setup import Setup
from enforcement.rules import Action, Fault, Procedure, Rules
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

MOST_CLICKS = 3
"""From a side's first phase to its opponent's."""
UNTIMELY = {
    "setup": Fault("UN units start in their given hexes, and stay there during set-up", sections=("3.3",)),
    "regroup": Fault("the UN regroups before the Communists do", sections=("5.3",)),
    "invade": Fault("an invasion comes first in a UN player turn, and not before turn 5", sections=("5.5",)),
    "replace": Fault("replacements come after the UN has moved and fought", sections=("5.6",)),
    "boundary": Fault(
        "the sector boundary moves only as a Communist player turn begins, from turn 2", sections=("5.8",)
    ),
}

rules = Rules()


class Turns(SequenceOfPlay):
    """A side that clicks Next phase too soon may finish, until something else is done."""

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.spent: dict[Counter, int] = {}
        """The phase in which each unit took part in the latest activity."""
        self.done_at = self.state.moment
        """The phase of the latest action."""
        self.noted = False
        """The present run of belated actions has been reported."""

    def is_belated(self, action: Action) -> bool:
        """Whether an action that the tracker forbids would have been allowed before the latest clicks."""
        side, activity, now = action.side, action.activity, self.state.moment
        if activity == "replace":
            return self.state.phase.id == "weather" and not self.allows(side, activity)
        if (
            activity not in MAIN_ACTIVITIES
            or action.event.actor not in ("", side)
            or self.allows(side, activity)
        ):
            return False
        again = self.latest == (side, activity) and any(
            self.spent.get(unit, now) < now for unit in _participants(action)
        )
        return not again and any(
            self.allows(side, activity, at) for at in range(max(self.done_at, now - MOST_CLICKS), now)
        )

    def catch_up(self, action: Action) -> Action | None:
        return None if self.is_belated(action) else super().catch_up(action)

    def apply(self, action: Action) -> None:
        if not action.activity or action.fouled:
            return
        if self.latest != (action.side, action.activity):
            self.spent = {}
        self.noted = self.is_belated(action)
        self.spent.update(dict.fromkeys(_participants(action), self.state.moment))
        if self.noted and action.activity in MAIN_ACTIVITIES:
            phases = range(self.done_at, self.state.moment)
            self.done_at = next(at for at in phases if self.allows(action.side, action.activity, at))
            self.taken[self.done_at], self.latest = action.activity, (action.side, action.activity)
        else:
            self.done_at = self.state.moment
            # A log that begins mid-phase may open with an advance, which looks like a move.
            if not self.state.mid_phase or isinstance(action, Attack):
                super().apply(action)


def _participants(action: Action) -> tuple[Counter, ...]:
    return (*action.units, *action.opponents) if isinstance(action, Attack) else action.units


class Nudge(Action):
    """A drag that the very next drag reverses."""

    back: Event


class Nudges(Procedure):
    """Outside its own movement, a unit that is put straight back has not moved, and chooses no phase."""

    reads = (Move,)
    watches = (Nudge,)

    def begin_phase(self) -> None:
        self.back: Event | None = None

    def read(self, event: Move) -> Sequence[Action] | None:
        if event is self.back:
            return ()
        back, state = self.referee.following(), self.state
        if not isinstance(back, Move) or back.to != state.places.get(self.game.counters[event.units[0]]):
            return None
        if set(back.units) != set(event.units) or state.is_grave(event.to):
            return None
        counters = tuple([self.game.counters[id] for id in event.units])
        side = counters[0].side
        in_play = self.referee[Turns].taken.get(state.moment) == "move" or self.referee[Setup].is_placing()
        if (
            back.to is None
            or any(state.places.get(it) != back.to for it in counters)
            or (in_play and side == state.phase.side and counters[0].kind == "unit")
            or self.referee[Combat].battles
        ):
            return None
        units = tuple(self.referee.units_in(event))
        return [Nudge(event=event, units=units, places=(back.to,), side=side, back=back)]

    def apply(self, nudge: Nudge) -> None:
        self.back = nudge.back
        # It may have been a real move out and back, to take control of the hex.
        for unit in nudge.units[:1] if self.referee[Turns].allows(nudge.side, "move") else ():
            self.referee[Control].enter(unit.side, 0, 1 << (self.state.hex_of(unit) or 0))


@rules.add("sequence.phase", on=Action)
def keeps_to_its_phase(referee: Referee, action: Action) -> str | Fault | None:
    """A side acts only in its own phases, and does there only what the phase is for."""
    if not (fault := in_its_phase(referee, action)):
        return None
    return None if referee[Turns].is_belated(action) else UNTIMELY.get(action.activity, fault)


@rules.add("sequence.belated", on=Action, sections="5.1", verdict="irregular")
def finishes_before_the_click(referee: Referee, action: Action) -> str | None:
    """A side that goes on with a phase just after ending it needs the opponent's consent."""
    turns = referee[Turns]
    if not action.activity or turns.noted or not turns.is_belated(action):
        return None
    return f"the tracker had left the side's phase to {action.activity}, so this needs the opponent's consent"


@rules.add("move.take-back", on=Nudge, verdict="irregular")
def is_left_alone(referee: Referee, nudge: Nudge) -> str | None:
    """A unit that is dragged away and straight back has not moved."""
    return "it was dragged away and put straight back" if nudge.units else None
