"""Reads a log again where it seems to show a foul, in case a slip of the hand explains it.

A reading leaves out a change that the player put right, shifts a click on the tracker, or looks for
attackers that were not declared. It is tried on an excerpt, and if it helps there the whole log is judged
afresh. So this works for any ruleset, and costs nothing while play is legal.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from enforcement.amendments import PLAY_ON, SYMPTOMS, Amendment, Log
from enforcement.events import Event, PhaseChange
from enforcement.excerpts import Excerpt, Excerpts
from enforcement.findings import Finding
from enforcement.mechanics.amends import Belated
from enforcement.mechanics.sequence import Sequence as SequenceOfPlay
from enforcement.referee import Referee
from gamecore.schema import Setting

MOST_ROUNDS = 8
"""Each judges the log once, with one amendment for each part of it that is in question."""
MOST_READINGS = 12
"""The amendments that are tried from any one phase."""
_SAID = attrgetter("step", "verdict", "message")


def reread(referee: Referee, events: Sequence[Event], options: Mapping[str, Setting] | None) -> Referee:
    """Given the referee that took the events as they stand, gives the one with the kindest reading."""
    if not any(map(_is_suspect, referee.findings)):
        return referee
    log, kept = Log(referee, events), list[Amendment]()
    screen = _Screen(log, Excerpts(log, referee), options)
    if not all(screen.stands(finding, roll) for roll, finding in log.battles):
        referee = _Rereader(log, kept, options)
    for _ in range(MOST_ROUNDS):
        findings = referee.findings
        if not (trials := screen.promising([*filter(_is_suspect, findings)], kept)):
            break
        other = _Rereader(log, [*kept, *trials], options)
        if better := _kinder(log, trials, other.findings, findings):
            better[1:] = [it for it in better[1:] if not screen.puts_off(it)]
            kept += better
            referee = other if better == trials else _Rereader(log, kept, options)
    return referee


class _Gain(NamedTuple):
    """What an amendment clears from an excerpt."""

    is_whole: bool = False
    fouls: int = 0
    symptoms: int = 0
    first_left: int = 0
    """The step of the first suspect finding that remains."""


class _Screen:
    """Most amendments explain nothing, and a few phases of the log are enough to show that."""

    def __init__(self, log: Log, excerpts: Excerpts, options: Mapping[str, Setting] | None) -> None:
        self._log, self._excerpts, self._options = log, excerpts, options
        self._unamended: dict[tuple[range, int], list[Finding]] = {}
        self._tried: set[Amendment] = set()
        self._unproven: dict[Amendment, bool] = {}
        """Those that no excerpt could judge, and whether each has yet to be put off."""
        self._readings = Counter[int]()
        """By the first step of the phase."""

    def stands(self, finding: Finding, roll: int) -> bool:
        """Whether a foul in a battle is just the same after a search for what was not declared."""
        return _SAID(finding) in map(_SAID, self._findings(self._excerpts.around(roll, finding.step), ()))

    def promising(self, suspects: Sequence[Finding], kept: Sequence[Amendment]) -> list[Amendment]:
        """The best untried amendment for each finding, if they are far enough apart to tell their effects."""
        trials, taken, clear_from = [], {at for it in kept for at in it.events}, -1
        for finding, candidates in self._log.candidates(suspects):
            helpful: dict[Amendment, _Gain] = {}
            for trial in chain(candidates, self._trimmed(helpful)):
                if trial in self._tried or not taken.isdisjoint(trial.events):
                    continue
                if (first := self._log.span(trial)[0]) <= clear_from:
                    break
                if self._readings[first] >= MOST_READINGS or any(map(trial.overtakes, kept)):
                    continue
                self._tried.add(trial)
                self._readings[first] += 1
                if (gain := self._gain(trial, finding, suspects, kept)) is None:
                    self._unproven.setdefault(trial, True)
                    helpful[trial] = _Gain()
                    break
                if (gain.fouls, gain.symptoms) > (0, 0):
                    helpful[trial] = gain
                    if gain.is_whole:
                        break
            if helpful:
                trials.append(best := max(helpful, key=helpful.__getitem__))
                self._tried -= helpful.keys() - {best}
                clear_from = max(finding.step, self._log.span(best)[1])
        return trials

    def _trimmed(self, helpful: Mapping[Amendment, _Gain]) -> Iterator[Amendment]:
        """Clicks that were put off too long may belong just before the first finding that is left."""
        for trial, gain in [*helpful.items()]:
            at = bisect_left(self._log.steps, gain.first_left)
            if trial.events[-1] + 1 < at < (trial.before or 0):
                yield trial._replace(before=at)

    def puts_off(self, trial: Amendment) -> bool:
        """An unproven trial may owe its success to one before it, so it is tried once more after that."""
        if is_doubted := self._unproven.get(trial, False):
            self._unproven[trial] = False
            self._tried.remove(trial)
        return is_doubted

    def _gain(
        self, trial: Amendment, finding: Finding, suspects: Sequence[Finding], kept: Sequence[Amendment]
    ) -> _Gain | None:
        """None if the excerpt does not show the finding, which then rests on earlier play."""
        first, last = self._log.span(trial)
        if finding.rule == PLAY_ON:
            first = 0  # No later position shows that the game has ended.
        excerpt = self._excerpts.around(min(first, finding.step), max(last, finding.step))
        kept = [it for it in kept if it.events[0] in excerpt.events]
        after = _Rereader(self._log, [*kept, trial], self._options, excerpt).findings
        step, steps = attrgetter("step"), self._log.steps
        start = bisect_left(suspects, steps[excerpt.events[0]], key=step)
        within = suspects[start : bisect_right(suspects, steps[excerpt.events[-1]], key=step)]
        if {*map(_SAID, after)}.issuperset(map(_SAID, (finding, *within))):
            return _Gain()  # It clears nothing, so the excerpt need not be judged without it.
        before, alike = self._findings(excerpt, kept), attrgetter("step", "rule", "verdict")
        if alike(finding) not in map(alike, before):
            return None
        old, new = _weight(before, before), _weight(after, before)
        left = next((it.step for it in after if _is_suspect(it)), 0)
        return _Gain(not left, old[0] - new[0], old[1] - new[1], left)

    def _findings(self, excerpt: Excerpt, kept: Sequence[Amendment]) -> list[Finding]:
        if (key := (excerpt.events, len(kept))) not in self._unamended:
            self._unamended[key] = _Rereader(self._log, kept, self._options, excerpt).findings
        return self._unamended[key]


def _is_suspect(finding: Finding) -> bool:
    return finding.verdict == "illegal" or finding.rule in SYMPTOMS


def _kinder(
    log: Log, trials: Sequence[Amendment], new: Sequence[Finding], old: Sequence[Finding]
) -> list[Amendment]:
    """The amendments whose part of the log reads better for them."""
    if not (starts := [log.span(trial)[0] for trial in trials]):
        return []
    parts = zip(trials, _parts(new, starts), _parts(old, starts), strict=True)
    return [trial for trial, after, before in parts if _is_kinder(after, before)]


def _parts(findings: Sequence[Finding], starts: Sequence[int]) -> list[list[Finding]]:
    """The findings from each of these steps to the next."""
    parts: list[list[Finding]] = [[] for _ in starts]
    for finding in findings:
        parts[max(0, bisect_right(starts, finding.step) - 1)].append(finding)
    return parts


def _is_kinder(new: Sequence[Finding], old: Sequence[Finding]) -> bool:
    """A reading gains nothing by casting doubt on a foul, or by leaving more unchecked than it clears."""
    after, before = _weight(new, old), _weight(old, old)
    return after[:2] < before[:2] and after[2] <= before[2]


def _weight(findings: Sequence[Finding], old: Sequence[Finding]) -> tuple[int, int, int]:
    """Fouls, with doubts about the rules that `old` found broken; symptoms; and all grave findings."""
    accused = {it.rule for it in old if it.verdict == "illegal"}
    grave = [it for it in findings if it.verdict != "irregular"]
    fouls = sum(it.verdict == "illegal" or it.rule in accused for it in grave)
    return fouls, sum(it.rule in SYMPTOMS for it in findings), len(grave)


class _Rereader(Referee):
    """Judges an amended log, or an excerpt of it."""

    def __init__(
        self,
        log: Log,
        amendments: Sequence[Amendment],
        options: Mapping[str, Setting] | None,
        excerpt: Excerpt | None = None,
    ) -> None:
        position, indexes = excerpt or (log.position, range(len(log.events)))
        super().__init__(log.game, position, options)
        self.suspected = log.suspected
        shifted = dict(shift for it in amendments for shift in it.shifts().items())
        order = sorted(
            (at if before is None else before - 0.5, at)
            for at in indexes
            if (before := shifted.get(at)) is not None or at not in shifted
        )
        self._notes = [(note, log.events[it.events[-1]]) for it in amendments if (note := log.note(it))]
        self._notes.sort(key=lambda it: -it[0].event.step)
        self.play([log.events[at] for _, at in order])
        self._note_up_to(log.steps[indexes[-1]])
        self.finish()

    def push(self, event: Event) -> None:
        self._note_up_to(event.step)
        super().push(event)

    def _note_up_to(self, step: int) -> None:
        while self._notes and self._notes[-1][0].event.step <= step:
            note, amended = self._notes.pop()
            self.report(note)
            if isinstance(note, Belated) and isinstance(amended, PhaseChange):
                self[SequenceOfPlay].clicked_ahead = amended.moment
