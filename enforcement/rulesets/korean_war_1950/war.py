"""The state of the war: weather, commanders, surprise and victory points."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.ledger import PLACE, Change, Ledger, duty
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, UN, Part, Reading, is_land
from enforcement.rulesets.korean_war_1950.tracks import VP, Tracks
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

IN_EFFECT, UNUSED, DESTROYED = "in-effect", "unused", "destroyed"
SURPRISE_PHASES = {"w7": COMMUNIST, "w11": UN}
"""The enemy is made Spent after its own Refresh Phase, which would otherwise undo the surprise."""
EVENTFUL = ("m1", "w1", "w4", *SURPRISE_PHASES)

rules = Rules()

COMMANDER = duty(
    rules,
    "command.change",
    "14.0",
    "MacArthur arrives on schedule and is relieved when the Communists earn a VP while the UN leads; "
    "Ridgway follows the next month.",
)
SURPRISE = duty(
    rules,
    "surprise.spent",
    "15.0",
    "A surprise attack makes every enemy unit and HQ Spent, and lasts one turn.",
)


class Keeper(Part):
    """A part that keeps books."""

    @cached_property
    def ledger(self) -> Ledger:
        return self.referee[Ledger]

    @cached_property
    def tracks(self) -> Tracks:
        return self.referee[Tracks]

    @property
    def opening(self) -> Action | None:
        """The beginning of the phase as a cause, unless that came before the log."""
        return None if self.state.mid_phase else Action(event=self.referee.event)

    @cached_property
    def arrivals(self) -> dict[Counter, int]:
        placements = self.state.scenario.placements if self.state.scenario else ()
        return {self.game.counters[at.counter]: at.arrives for at in placements}


class War(Keeper):
    handles = frozenset({"notice"})

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self._surprises = {side: self.game.counters[f"{side}-surprise"] for side in FOE}
        self.unwary: list[Counter] | None = None
        """Those that were Fresh when the latest surprise was launched, if the log shows that."""
        self.is_sprung = False
        """They were all made Spent at once, as the aid can also be read."""

    def holds(self, marker: str) -> bool:
        """Whether a commander, intervention or surprise is in effect."""
        return self.ledger.place(self.game.counters[marker]) == IN_EFFECT

    def put(self, cause: Action, rule: str, why: str, marker: str, box: str = IN_EFFECT) -> None:
        """Requires a marker to be moved."""
        counter = self.game.counters[marker]
        text = f"{why}, but the marker was not put in {self.game.place_name(box)}"
        if self.ledger.place(counter) != box or self.state.places.get(counter) == box:
            due = self.ledger.require(cause, rule, text, Change(counter, PLACE, box))
            due.lasts = bool(due.rule) and not cause.doubt

    @property
    def weather(self) -> str:
        return str(self.state.variables["weather"])

    @property
    def is_winter(self) -> bool:
        return self.weather in ("winter", "snow")

    def surprises(self, side: str) -> bool:
        return self.ledger.place(self._surprises[side]) == IN_EFFECT

    def hq_range(self, side: str) -> int:
        return 8 if side == UN and self.is_winter else 10

    def activations(self, side: str) -> int:
        if side == UN:
            return 8 if self.holds("ridgway") else 4
        return 6 if self.holds("peng") else 4

    def draws(self, side: str) -> int:
        commander = self.holds("ridgway") if side == UN else self.holds("peng") and self.is_winter
        return 3 if commander or self.surprises(side) else 1

    def points(self, side: str) -> int:
        """Negative if the other side has them."""
        return self.tracks.level(VP) * (1 if side == UN else -1)

    def score(self, cause: Action, side: str, points: int, why: str, *rests_on: str) -> int:
        """Returns the points, which MacArthur may have doubled."""
        if self.holds("macarthur") and self.points(FOE[side]) > 0:
            if side == UN:
                points, why = 2 * points, f"{why}, doubled by MacArthur"
            else:
                self.put(
                    cause, COMMANDER, "the Communists earned a VP while the UN led", "macarthur", DESTROYED
                )
        self.tracks.enter(cause, VP, points if side == UN else -points, why, "VP", *rests_on)
        return points

    def launch_surprise(self, cause: Action, side: str) -> None:
        if self.state.option("surprise"):
            self.put(cause, SURPRISE, "this is a surprise attack", f"{side}-surprise")
            self.unwary = [unit for unit in self._victims(side) if not self.ledger.had(unit, "spent")]
            self.is_sprung = False
            for unit in self._victims(side):
                self.ledger.allow(cause, Change(unit, "spent", True))

    def _victims(self, side: str) -> list[Counter]:
        return list(filter(is_land, self.state.units(FOE[side])))

    def _spring(self, cause: Action, side: str) -> None:
        if self.unwary is None and self.state.start.has_past and self.state.turn > 1:
            cause = Action(event=cause.event, doubt="it may have been made Spent when the surprise began")
        for unit in self._victims(side):
            why = "the surprise attack makes it Spent, but it was left Fresh"
            self.ledger.require(cause, SURPRISE * (not self.is_sprung), why, Change(unit, "spent", True))

    def end_phase(self) -> None:
        if self.unwary and all("spent" in self.state.statuses[unit] for unit in self.unwary):
            self.unwary, self.is_sprung = [], True

    def _calendar(self, moment: int) -> Iterator[tuple[str, str, str, str]]:
        """The markers to be moved as a phase begins: rule, reason, marker and box."""
        state, moments, macarthur = self.state, self.game.moments, self.game.counters["macarthur"]
        turn, phase = moments[moment]
        if moment > state.start.moment and moments[moment - 1].turn < turn:
            for side in filter(self.surprises, FOE):
                yield SURPRISE, "the turn of the surprise is over", f"{side}-surprise", UNUSED
        if phase.id == "w4" and self.ledger.place(macarthur) == UNUSED:
            if state.turn >= self.arrivals.get(macarthur, state.turn + 1):
                yield COMMANDER, "he takes command this turn", "macarthur", IN_EFFECT
        elif phase.id == "m1" and state.places.get(macarthur) == DESTROYED:
            yield COMMANDER, "he takes command the month after MacArthur's relief", "ridgway", IN_EFFECT

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        """A marker may be moved ahead of the tracker, if only minor phases lie between."""
        moments = self.game.moments
        minor = [*takewhile(lambda at: moments[at].phase.optional, range(self.state.moment, len(moments)))]
        is_due = any(it[2:] == (counter.id, end) for at in minor[1:] for it in self._calendar(at))
        return () if is_due else None

    def begin_phase(self) -> None:
        state = self.state
        if state.phase.id not in EVENTFUL or not (cause := self.opening):
            return
        for change in self._calendar(state.moment):
            self.put(cause, *change)
        if (side := SURPRISE_PHASES.get(state.phase.id, "")) and self.surprises(side):
            self._spring(cause, side)
