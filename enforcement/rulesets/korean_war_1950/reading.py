"""Offers each change to the parts of the ruleset, one counter at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Declaration, Event, Move, Roll, StatusChange, StepChange, ValueChange
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.sequence import Rewind
from enforcement.rules import Action, Procedure
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

UN, COMMUNIST = "un", "communist"
FOE = {UN: COMMUNIST, COMMUNIST: UN}
MISSIONS = ("top-cover", "ground-support", "interdiction", "strategic")
"""The boxes of aircraft in action, each after the id of its side."""
COUNTED = ("aid", "aim", "fly", "repair")
"""The commands that count each time that they are given."""
MID_PHASE = "the log begins part-way through this phase"
EARLIER = "its cause may have come before the log"

Reading = Sequence[Action] | None
"""What a change amounts to, or None to leave it to the next part."""


def is_troops(counter: Counter) -> bool:
    """Whether it is what the aid calls a Unit."""
    return "troops" in counter.words


def is_hq(counter: Counter) -> bool:
    return counter.type == "hq"


def is_land(counter: Counter) -> bool:
    return "troops" in counter.words or counter.type == "hq"


class Part(Procedure):
    """A procedure that reads through `Reader`. None of these methods changes anything."""

    handles: ClassVar[frozenset[str]] = frozenset()
    """Selector words of the counters that it is offered."""
    hears: ClassVar[tuple[str, ...]] = ()
    """The commands of counters that it is offered."""

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        return None

    def marked(self, event: StatusChange, counter: Counter) -> Reading:
        return None

    def turned(self, event: StepChange, counter: Counter) -> Reading:
        return None

    def declared(self, event: Declaration, counter: Counter) -> Reading:
        return None

    def pressed(self, event: Roll | ValueChange | Declaration) -> Reading:
        """Something from the toolbar."""
        return None


class Reader(Procedure):
    reads = (Move, StatusChange, StepChange, Declaration, Roll, ValueChange)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.arrears = EARLIER if self.state.start.has_past else ""
        """Set until play resumes: a marker or track may be catching up with what came before the log."""
        self.watches = (Action,) if self.arrears else (Rewind,)  # type: ignore[misc]
        self._hooks: dict[tuple[str, Counter | None], list[Callable[..., Reading]]] = {}

    def begin_phase(self) -> None:
        self.doubt = MID_PHASE if self.state.mid_phase else ""
        """Set while the log has lost the thread of play."""
        self.lapse = ""
        """Set once something in the phase cannot be followed: its markers and tracks may rest on that."""

    def lose_thread(self, why: str) -> None:
        """Until the next HQ is activated."""
        self.doubt = self.lapse = why

    def apply(self, action: Action) -> None:
        if isinstance(action, Rewind):
            self.doubt = "the phase was reopened"
        elif self.arrears and not self.state.mid_phase:
            is_play = isinstance(action.event, Roll) or (action.counted and any(map(is_land, action.units)))
            self.arrears *= not is_play

    def _readers(
        self, hook: str, counter: Counter | None = None, command: str = ""
    ) -> list[Callable[..., Reading]]:
        found = self._hooks[command or hook, counter] = [
            getattr(part, hook)
            for part in self._overriding[hook]
            if (counter is None or part.handles & counter.words) and (not command or command in part.hears)
        ]
        return found

    @cached_property
    def _overriding(self) -> dict[str, list[Part]]:
        parts = [it for it in self.referee.procedures if isinstance(it, Part)]
        return {
            hook: [it for it in parts if getattr(type(it), hook) is not getattr(Part, hook)]
            for hook in ("moved", "marked", "turned", "declared", "pressed")
        }

    def _offer(self, hook: str, event: Event, counter: Counter, command: str = "") -> Sequence[Action]:
        for read in self._hooks.get((command or hook, counter)) or self._readers(hook, counter, command):
            if (actions := read(event, counter)) is not None:
                return actions
        return ()

    def _offer_move(self, event: Move, counter: Counter) -> Sequence[Action]:
        start, end = self.state.origin_of(counter), event.to
        if start is not None and end is not None and start != end:
            for read in self._hooks.get(("moved", counter)) or self._readers("moved", counter):
                if (actions := read(event, counter, start, end)) is not None:
                    return actions
        return ()

    def _offer_press(self, event: Event) -> Sequence[Action]:
        for read in self._hooks.get(("pressed", None)) or self._readers("pressed"):
            if (actions := read(event)) is not None:
                return actions
        return (
            [SurplusRoll(event=event, side=event.actor, dice=event.dice)] if isinstance(event, Roll) else ()
        )

    def _is_repeated(self, event: Declaration) -> bool:
        """Whether the very next event says the same, as after a double click."""
        again = self.referee.following()
        if type(again) is not Declaration or again.units != event.units:
            return False
        return (again.command, again.choice) == (event.command, event.choice)

    def read(self, event: Move | StatusChange | StepChange | Declaration | Roll | ValueChange) -> Reading:
        counters = self.game.counters
        actions: list[Action] = []
        if type(event) is StatusChange:
            counter = counters[event.unit]
            if (event.status in self.state.statuses[counter]) != event.on:
                actions += self._offer("marked", event, counter)
        elif type(event) is Move:
            for id in event.units:
                actions += self._offer_move(event, counters[id])
        elif type(event) is Declaration and event.command in COUNTED and self._is_repeated(event):
            return ()
        elif type(event) is Declaration and event.units:
            for id in event.units:
                actions += self._offer("declared", event, counters[id], event.command)
        elif type(event) is StepChange:
            actions += self._offer("turned", event, counters[event.unit])
        else:
            actions += self._offer_press(event)
        if self.doubt:
            for action in actions:
                action.doubt = action.doubt or self.doubt
        return actions
