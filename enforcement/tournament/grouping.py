"""Sorts the logs of an event into games, by their content alone."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from enforcement.chains.entries import Entry
from enforcement.chains.order import distance
from enforcement.chains.survey import survey

_FIRST_STEPS = 32
"""Two logs that begin a scenario and agree in so many steps, or all that one has, are of one game."""


class Sketch(NamedTuple):
    """The little of a file that grouping needs. A record has only its entry."""

    entry: Entry
    game: str = ""
    module: str = ""
    is_opening: bool = False
    when: tuple[int, int] = (0, 0)
    first_players: frozenset[str] = frozenset()
    players: frozenset[str] = frozenset()
    first_steps: bytes = b""
    start_key: int = 0
    end_key: int = 0
    start: bytes = b""
    end: bytes = b""


def sketch(entry: Entry) -> Sketch:
    if entry.kind == "record":
        return Sketch(entry)
    log = survey(entry.saved())
    minutes = log.minutes
    return Sketch(
        entry,
        log.game,
        "" if log.game else log.module.name,
        log.is_opening,
        log.when,
        frozenset(minutes.first_seats),
        frozenset(minutes.seats),
        array("I", log.marks[:_FIRST_STEPS]).tobytes(),
        log.start.key,
        log.end.key,
        *(array("I", scene.marks).tobytes() for scene in (log.start, log.end)),
    )


def group(sketches: Sequence[Sketch]) -> list[list[Sketch]]:
    """Each game's files, and the games, in the order of their names."""
    games = [[it] for it in sketches if it.entry.kind == "record"]
    modules = defaultdict(list)
    for it in sketches:
        if it.entry.kind == "log":
            modules[it.game, it.module].append(it)
    for logs in modules.values():
        games += (game for linked in _Links(logs).groups() for game in _by_players(linked))
    games = [sorted(game, key=lambda it: it.entry.name) for game in games]
    return sorted(games, key=lambda game: [it.entry.name for it in game])


def _by_players(logs: list[Sketch]) -> Iterator[list[Sketch]]:
    """A player may open two games with one log, which then belongs to both."""
    tables = {it.players for it in logs}
    for players in tables:
        if not any(players < other for other in tables):
            yield [it for it in logs if it.players <= players]


class _Links:
    def __init__(self, logs: list[Sketch]) -> None:
        self.logs = logs
        self._leader = list(range(len(logs)))
        self._continued: set[int] = set()
        ends, seated = defaultdict(list), defaultdict(list)
        starts: dict[object, list[int]] = defaultdict(list)
        for at, log in enumerate(logs):
            ends[log.end_key].append(at)
            seated[log.players].append(at)
        loose = []
        for at, log in enumerate(logs):
            # Every game of a scenario begins alike, so there the first step must agree as well.
            is_shared = log.is_opening or len(log.first_players) < 2
            twins = starts[log.start_key, log.first_steps[:4] if is_shared else log.first_players]
            for twin in twins:
                shorter, longer = sorted((log.first_steps, logs[twin].first_steps), key=len)
                if not is_shared or longer.startswith(shorter):
                    self._join(twin, at)
            twins.append(at)
            earlier = [it for it in ends[log.start_key] if self._may_precede(it, at)]
            for it in earlier:
                self._join(it, at)
                self._continued.add(it)
            if not (log.is_opening or any(logs[it].start_key != log.start_key for it in earlier)):
                loose.append(at)
        for at in sorted(loose, key=lambda it: logs[it].when):
            players = logs[at].players
            self._join_nearest(at, [it for seats, some in seated.items() if seats <= players for it in some])

    def _may_precede(self, earlier: int, at: int) -> bool:
        first, second = self.logs[earlier], self.logs[at]
        return earlier != at and not second.is_opening and first.players <= second.players

    def _join_nearest(self, at: int, others: list[int]) -> None:
        """After a gap, a log belongs with the one whose play led towards its start."""
        log, best = self.logs[at], None
        start = _marks(log.start)
        for other in others:
            earlier = self.logs[other]
            if self._find(other) == self._find(at) or earlier.when > log.when:
                continue
            before, after = _marks(earlier.start), _marks(earlier.end)
            if len(after & start) > len(before & start) or len(earlier.players) > 1 < len(log.first_players):
                gap = min(distance(before, start), distance(after, start))
                candidate = gap * (2 if other in self._continued else 1), other
                best = min(best or candidate, candidate)
        if best:
            self._join(best[1], at)
            self._continued.add(best[1])

    def _find(self, at: int) -> int:
        leader = self._leader
        while leader[at] != at:
            leader[at] = leader[leader[at]]
            at = leader[at]
        return at

    def _join(self, one: int, other: int) -> None:
        self._leader[self._find(one)] = self._find(other)

    def groups(self) -> list[list[Sketch]]:
        groups = defaultdict(list)
        for at, log in enumerate(self.logs):
            groups[self._find(at)].append(log)
        return list(groups.values())


def _marks(packed: bytes) -> frozenset[int]:
    return frozenset(array("I", packed))
