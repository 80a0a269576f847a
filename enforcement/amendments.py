"""Finds the slips in a log that might explain a finding."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from types import UnionType
from typing import NamedTuple

from enforcement.corrections import Overruling, corrections
from enforcement.events import Declaration, Event, Move, PhaseChange, Roll, StatusChange, StepChange
from enforcement.findings import Finding
from enforcement.mechanics.amends import Afterthought, Belated, Redrag, Reversal
from enforcement.mechanics.sequence import Overdue
from enforcement.referee import Referee
from enforcement.rules import Action

MOST_CORRECTIONS = 3
"""Tried for one finding."""
MOST_CLICKS = 3
"""That come too soon together."""
REACH = 60
"""The events between a slip and a finding that it may have caused."""
SOON = 12
"""The events after a click in which the rest of its phase shows."""
LONGEST_RUN = 6
"""Of findings that one click is shifted past."""
FORGOTTEN_CLICK, WRONG_PHASE, PLAY_ON = "sequence.tracker", "sequence.phase", "victory.play-on"
SYMPTOMS = (FORGOTTEN_CLICK, "unit.unexplained")
"""Lesser findings that a slip can cause. The first would put all that follows in the wrong phase."""


class Amendment(NamedTuple):
    events: tuple[int, ...]
    """Indexes of the events that it takes from their places."""
    before: int | None = None
    """Where they are put instead, if they are not left out. If that is the first, the rest replace it."""

    def overtakes(self, other: Amendment) -> bool:
        """Whether it brings forward the click that others were put off until."""
        return self.events[0] == other.before and (self.before or self.events[0]) < self.events[0]

    def shifts(self) -> dict[int, int | None]:
        return {at: None if at == self.before else self.before for at in self.events}


class Log:
    def __init__(self, referee: Referee, events: Sequence[Event]) -> None:
        self.game, self.position, self.events = referee.game, referee.state.start, events
        self._state = referee.state
        fouls = [it for it in referee.findings if it.verdict == "illegal"]
        self.battles = [(step, it) for it in fouls if (step := self._battle_of(it)) is not None]
        """The fouls that are about a combat roll, each with the step of that."""
        self.suspected = {step for step, _ in self.battles}
        self._late = {it.step for it in referee.findings if it.rule == "combat.late"}
        """What seems a battle's late result may be a move in the next phase."""

    def _battle_of(self, finding: Finding) -> int | None:
        """The step of the combat roll that a finding is about."""
        if isinstance(battle := finding.details.get("battle"), dict):
            return int(battle["step"])
        at = self._index(finding)
        return self.steps[at] if self._is_combat_roll(at) else None

    def _is_combat_roll(self, at: int) -> bool:
        event, combat = self.events[at], self.game.spec.rules.combat
        return isinstance(event, Roll) and combat is not None and event.dice == combat.dice

    def _would_split_a_battle(self, click: int, at: int) -> bool:
        """Put back in a phase with no attacks, a battle would only lose what was declared for it."""
        first, since = self.events[click], self.events[click:at]
        if not isinstance(first, PhaseChange) or not self._is_combat_roll(at):
            return False
        may_attack = "attack" in self.game.moments[first.moment - 1].phase.does
        return len(self.run(click)) == 1 and not may_attack and not any(isinstance(it, Move) for it in since)

    def _index(self, finding: Finding) -> int:
        return max(0, bisect_right(self.steps, finding.step) - 1)

    @cached_property
    def steps(self) -> list[int]:
        return [event.step for event in self.events]

    @cached_property
    def clicks(self) -> list[int]:
        """The first of each run of them."""
        is_click = [isinstance(event, PhaseChange) for event in self.events]
        return [at for at, it in enumerate(is_click) if it and not (at and is_click[at - 1])]

    @cached_property
    def corrections(self) -> dict[int, Overruling]:
        return corrections(self._state, self.events)

    @cached_property
    def corrected(self) -> list[int]:
        return [*self.corrections]

    def candidates(self, suspects: Sequence[Finding]) -> Iterator[tuple[Finding, Iterator[Amendment]]]:
        """Each finding with what might explain it, the likeliest first."""
        for at, finding in enumerate(suspects):
            yield finding, self._explanations(finding, suspects[at + 1 : at + LONGEST_RUN])

    def span(self, amendment: Amendment) -> tuple[int, int]:
        """The steps from the start of its phase to the last that it shifts."""
        earlier = bisect_left(self.clicks, amendment.events[0]) - 1
        last = max(amendment.events[-1], (amendment.before or 0) - 1)
        return self.steps[self.clicks[earlier]] + 1 if earlier >= 0 else 0, self.steps[last]

    def _explanations(self, finding: Finding, later: Sequence[Finding]) -> Iterator[Amendment]:
        """`later` are the next few findings."""
        at = self._index(finding)
        yield from self._slips(finding, at)
        if finding.rule == PLAY_ON:
            return  # In an earlier phase it would only come before the end.
        if finding.verdict == "illegal":
            yield from self._afterthought(at)
        if isinstance(self.events[at], Declaration) and not finding.rule.startswith("sequence."):
            return  # In another phase it might only escape the rules that bear on it.
        following = bisect_right(self.clicks, at)
        reach = REACH if finding.verdict == "illegal" or finding.rule == FORGOTTEN_CLICK else 0
        click = self.clicks[following - 1] if following else -REACH
        if at - click < reach and not self._would_split_a_battle(click, at):
            is_untimely = finding.rule in (WRONG_PHASE, FORGOTTEN_CLICK, *(it.rule for it in later[:1]))
            for end in (*_unbroken(finding, later)[-1:], finding):
                yield from self._delays(following - 1, self._index(end), is_untimely)
            if finding.step in self._late:
                yield from self._delays(following - 1, at - 1)
        following -= isinstance(self.events[at], PhaseChange)  # The click that ends the finding's phase.
        if following < len(self.clicks) and finding.verdict == "illegal":
            ran_on = _runs_on(finding, later) or finding.step + 1 in self._late
            if at < self.clicks[following] and (ran_on or finding.rule == WRONG_PHASE):
                yield self._hastened(self.clicks[following], at)
                yield self._hastened(self.clicks[following], self._first_drag(finding, at))
            # What is judged as a phase ends may have been put right just after it.
            after = self.run(self.clicks[following])[-1] + 1
            soon = range(after, min(after + SOON, len(self.events)))
            mending = [it for it in soon if self._concerns(finding, it)]
            if not mending and isinstance(self.events[at], Move) and self.clicks[following] - at <= SOON:
                mending = [it for it in soon if isinstance(self.events[it], Roll)][:1]
            drags = [it for it in mending if isinstance(self.events[it], Move)]
            firsts = {id: it for it in reversed(drags) for id in _named(self.events[it])}
            all_seen_to = sorted(firsts[id] for id in finding.units if id in firsts)[-1:]
            for last in (*mending[:1], *all_seen_to, *mending[-1:]) if finding.units else mending[:1]:
                yield from self._delays(following, last)

    def _concerns(self, finding: Finding, at: int) -> bool:
        return not finding.units or not set(finding.units).isdisjoint(_named(self.events[at]))

    def _slips(self, finding: Finding, at: int) -> list[Amendment]:
        """The corrections that may bear on a finding, the nearest first, and rather one that puts back."""
        near = self.corrected[
            bisect_left(self.corrected, at - REACH) : bisect_right(self.corrected, at + SOON)
        ]
        near.sort(key=lambda it: abs(at - it) - 2 * self.corrections[it].is_back)
        return [it for slip in near if (it := self._undoing(slip, finding, at))][:MOST_CORRECTIONS]

    def _undoing(self, slip: int, finding: Finding, at: int) -> Amendment | None:
        """Takes out an event that was corrected, if it may have caused a finding."""
        correction, is_back, was_a_miss = self.corrections[slip]
        is_foul, is_next = finding.verdict == "illegal", correction == slip + 1
        is_found = self.steps[slip] == finding.step
        if is_back:
            bears = is_found or is_next or self._was_the_wrong_one(slip, correction)
            return Amendment((slip, correction)) if bears else None
        to = getattr(self.events[slip], "to", None)
        named = is_foul and bool(finding.units) and self._concerns(finding, slip)
        if is_next:
            follows = named or self.steps[correction] == finding.step or (is_foul and not isinstance(to, int))
            return Amendment((slip,)) if (is_foul and is_found) or (was_a_miss and follows) else None
        is_there = isinstance(to, int) and self.game.place_id(to) in finding.hexes
        bears = is_foul and (named or is_there or slip <= at <= correction)
        return Amendment((slip, correction), before=slip) if bears else None

    def _was_the_wrong_one(self, at: int, correction: int) -> bool:
        """Whether another counter is dragged to the same place just before this one is put back."""
        first, second = self.events[at : at + 2]
        are_drags = isinstance(first, Move) and isinstance(second, Move) and first.to == second.to
        return are_drags and correction == at + 2

    def _afterthought(self, at: int) -> Iterator[Amendment]:
        """The latest declaration for counters between a die and its result is put before the die."""
        for roll in reversed(range(max(0, at - REACH), at)):
            said = self.run(roll + 1, Declaration) if isinstance(self.events[roll], Roll) else ()
            if said and self.run(said[-1] + 1, Move | StepChange):
                commands = {getattr(self.events[it], "command", "") for it in said}
                if len(commands) == 1 and _named(self.events[said[0]]):
                    yield Amendment(said, roll)
                return

    def run(self, start: int, kind: type[Event] | UnionType = PhaseChange) -> tuple[int, ...]:
        end = start
        while end < len(self.events) and isinstance(self.events[end], kind):
            end += 1
        return tuple(range(start, end))

    def _delays(self, number: int, at: int, is_untimely: bool = False) -> Iterator[Amendment]:
        """A run of clicks is put off until the next, as if forgotten, or else until after an event.

        If play seems to be in the wrong phase, or fills one, the last click alone may be one too many.
        """
        run = self.run(self.clicks[number])
        until = self.clicks[number + 1] if number + 1 < len(self.clicks) else len(self.events)
        is_untimely = is_untimely or until - run[-1] > SOON
        for before, clicks in product((until, at + 1), (run, run[-1:]) if is_untimely else (run,)):
            if len(clicks) <= MOST_CLICKS and run[-1] + 1 < before <= until:
                yield Amendment(clicks, before)

    def _first_drag(self, finding: Finding, at: int) -> int:
        """Of those in a row, up to an event, that a finding may be about."""
        while at and isinstance(self.events[at - 1], Move) and self._concerns(finding, at - 1):
            at -= 1
        return at

    def _hastened(self, click: int, at: int) -> Amendment:
        """A click that was forgotten is put before an event, and before what was declared for that."""
        while at and isinstance(self.events[at - 1], Declaration):
            at -= 1
        return Amendment((click,), at)

    def note(self, amendment: Amendment) -> Action | None:
        """What to report of it. A mistyped number needs nobody's consent."""
        slip = self.events[amendment.events[0]]
        if isinstance(slip, PhaseChange) and (before := amendment.before or 0) < amendment.events[0]:
            event = self.events[before]
            return Overdue(event=event, side=event.actor, shown=self.game.moments[slip.moment - 1].phase)
        if isinstance(slip, PhaseChange):
            event = self.events[amendment.events[-1] + 1]
            return Belated(event=event, side=event.actor)
        units = tuple([self.game.counters[id] for id in _named(slip)])
        if isinstance(slip, Declaration):
            return Afterthought(event=slip, units=units, side=slip.actor)
        if not units:
            return None
        at, is_back, _ = self.corrections[amendment.events[0]]
        event, side = self.events[at], units[0].side
        if isinstance(event, Move):
            places = () if event.to is None else (event.to,)
            return Redrag(event=event, units=units, places=places, side=side, is_back=is_back)
        return Reversal(event=event, units=units, side=side)


def _unbroken(finding: Finding, later: Sequence[Finding]) -> list[Finding]:
    """Those that follow it at every step."""
    return [it for at, it in enumerate(later, 1) if it.step - finding.step <= at]


def _runs_on(finding: Finding, later: Sequence[Finding]) -> bool:
    """Whether play seems to leave the phase with no click: the tracker soon lags, or each step is a foul."""
    soon = [it for it in later if it.step - finding.step < SOON]
    unbroken = _unbroken(finding, soon)
    return len(unbroken) == LONGEST_RUN - 1 or any(
        it.rule == FORGOTTEN_CLICK for it in (*soon[:1], *unbroken)
    )


def _named(event: Event) -> tuple[str, ...]:
    return (event.unit,) if isinstance(event, (StepChange, StatusChange)) else getattr(event, "units", ())
