"""Puts the logs of one game in the order of play, by their content.

Each log gets a parent: the log, and the step in it, that it goes on from. That makes a tree, whose longest
line is the game. Where a later log repeats steps of an earlier one, they are judged in the later.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from enforcement.chains.survey import Survey


class Link(NamedTuple):
    log: Survey
    steps: int
    """Its first so many steps belong to the game."""


class Fork(NamedTuple):
    """Play that the game did not go on from."""

    log: Survey
    shared: int
    """The steps of `log` before the ways part."""
    rival: Survey
    rival_shared: int
    sequels: list[Survey]


@dataclass
class Chain:
    line: list[Link] = field(default_factory=list)
    forks: list[Fork] = field(default_factory=list)
    repeats: list[tuple[Survey, Survey]] = field(default_factory=list)
    """Each with a log that holds all its steps."""
    saves: list[Survey] = field(default_factory=list)


def order(surveys: Sequence[Survey]) -> Chain:
    surveys = sorted(surveys, key=lambda it: (it.when, len(it.marks), it.start.key, it.marks, it.name))
    chain = Chain(saves=[it for it in surveys if not it.marks])
    if len(chain.saves) == len(surveys):
        chain.line.append(Link(chain.saves.pop(), 0))
        return chain
    logs = _without_repeats([it for it in surveys if it.marks], chain)
    _Tree(logs).walk(chain)
    return chain


def distance(before: frozenset[int], after: frozenset[int]) -> int:
    """About how many things differ between two scenes, given their marks."""
    return max(len(before), len(after)) - len(before & after)


def _without_repeats(logs: list[Survey], chain: Chain) -> list[Survey]:
    holders: dict[int, list[Survey]] = defaultdict(list)
    kept = set()
    for log in sorted(logs, key=lambda it: -len(it.marks)):
        if holder := next((it for it in holders[log.marks[-1]] if _holds(it, log, 0)), None):
            chain.repeats.append((log, holder))
            continue
        kept.add(log)
        for mark in set(log.marks):
            holders[mark].append(log)
    return [log for log in logs if log in kept]


def _holds(holder: Survey, log: Survey, skip: int) -> bool:
    """Whether `holder` has the steps of `log` after its first few. A player may act between two of them."""
    marks, key = log.marks[skip:], log.keys[skip]
    if len(marks) > 2 and len(set(log.keys[skip:])) > 2:
        rest = iter(holder.marks)
        return all(mark in rest for mark in marks)
    # So few or such plain steps could recur by chance, unless the table is the same too.
    return any(it == key and holder.marks[at : at + len(marks)] == marks for at, it in enumerate(holder.keys))


class _Tree:
    def __init__(self, logs: list[Survey]) -> None:
        self.logs = logs
        self.rank = {log: rank for rank, log in enumerate(logs)}
        self.parents: dict[Survey, Link | None] = {}
        """None for a log that begins the game."""
        self._attach_exactly()
        for log in self._orphans():
            self._attach_nearest(log, [it for it in logs if it.when <= log.when])
        # Computers' clocks can be wrong, which leaves several lines.
        for log in reversed(self._orphans()):
            if any(it.start.key != log.start.key for it in logs if not self.parents.get(it)):
                self._attach_nearest(log, logs)

    def _orphans(self) -> list[Survey]:
        def nearness(log: Survey) -> int:
            return min((_gap(it, log) for it in self.logs if it is not log), default=0)

        orphans = [log for log in self.logs if log not in self.parents]
        return sorted(orphans, key=lambda log: (log.when, nearness(log)))

    def _may_follow(self, earlier: Survey, log: Survey) -> bool:
        ancestor: Link | None = Link(earlier, 0)
        while ancestor and ancestor.log is not log:
            ancestor = self.parents.get(ancestor.log)
        return ancestor is None

    def _attach_exactly(self) -> None:
        passing: dict[int, list[Survey]] = defaultdict(list)
        starts = {log.start.key for log in self.logs}
        for log in self.logs:
            for key in starts.intersection(log.keys):
                passing[key].append(log)
        for log in self.logs:
            key = log.start.key
            others = [it for it in passing[key] if self._may_follow(it, log) and self._can_precede(it, log)]
            if ending := [it for it in others if it.end.key == key]:
                parent = min(ending, key=lambda it: (_gap(it, log), it.start.key != key, -self.rank[it]))
                self.parents[log] = Link(parent, _overlap(parent, log, len(parent.marks)))
            elif midway := [it for it in others if it.start.key != key]:
                parent = midway[-1]
                last = max(at for at, it in enumerate(parent.keys) if it == key)
                self.parents[log] = Link(parent, _overlap(parent, log, last))
            elif log.is_opening:
                self.parents[log] = None

    def _can_precede(self, earlier: Survey, log: Survey) -> bool:
        """Logs that leave the pieces as they found them go by their properties, and then by the clock."""
        if earlier.start.key != log.start.key:
            return not log.is_opening
        changes = earlier.start.marks != earlier.end.marks
        if changes:
            return _gap(earlier, log) < distance(earlier.start.marks, log.start.marks)
        return log.start.marks != log.end.marks or self.rank[earlier] < self.rank[log]

    def _attach_nearest(self, log: Survey, logs: list[Survey]) -> None:
        taken = {link.log for link in self.parents.values() if link}
        logs = [it for it in logs if self._may_follow(it, log)]
        if not logs:
            return
        parent = min(logs, key=lambda it: (_gap(it, log) * (2 if it in taken else 1), -self.rank[it]))
        twin = min(logs, key=lambda it: distance(it.start.marks, log.start.marks))
        if 2 * distance(twin.start.marks, log.start.marks) >= _gap(parent, log):
            self.parents[log] = Link(parent, _overlap(parent, log, len(parent.marks)))
        else:
            self.parents[log] = self.parents.get(twin)

    def walk(self, chain: Chain) -> None:
        children: dict[Survey | None, list[Survey]] = defaultdict(list)
        for log in self.logs:
            link = self.parents.get(log)
            children[link.log if link else None].append(log)
        reach: dict[Survey, tuple[int, int]] = {}
        for log in reversed(list(_descendants(children, None))):
            depth, rank = max((reach[it] for it in children[log]), default=(0, self.rank[log]))
            reach[log] = depth + 1, rank
        previous = None
        while choices := children[previous]:
            log = max(choices, key=reach.__getitem__)
            if link := self.parents.get(log):
                chain.line[-1] = link
                if link.steps < len(link.log.marks) and not _holds(log, link.log, link.steps):
                    chain.forks.append(_fork(link, Link(log, 0), []))
            chain.line.append(Link(log, len(log.marks)))
            for other in (it for it in choices if it is not log):
                branch = self.parents.get(other)
                rival = branch if link and branch and branch.steps < link.steps else Link(log, 0)
                chain.forks.append(_fork(Link(other, 0), rival, list(_descendants(children, other))))
            previous = log


def _descendants(children: dict[Survey | None, list[Survey]], log: Survey | None) -> Iterator[Survey]:
    """Parents before children."""
    waiting = children[log][::-1]
    while waiting:
        yield (next_one := waiting.pop())
        waiting += children[next_one][::-1]


def _gap(earlier: Survey, log: Survey) -> int:
    return distance(earlier.end.marks, log.start.marks)


def _overlap(parent: Survey, log: Survey, otherwise: int) -> int:
    """The steps of the parent before those that `log` repeats."""
    for at, mark in enumerate(parent.marks):
        if mark == log.marks[0] and parent.keys[at] == log.start.key and _holds(log, parent, at):
            return at
    return otherwise


def _fork(left: Link, taken: Link, sequels: list[Survey]) -> Fork:
    """Two ways on from one position, each after so many steps of its log."""
    pairs = enumerate(zip(left.log.marks[left.steps :], taken.log.marks[taken.steps :], strict=False))
    same = next((at for at, (ours, theirs) in pairs if ours != theirs), 0)
    return Fork(left.log, left.steps + same, taken.log, taken.steps + same, sequels)
