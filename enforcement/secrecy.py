"""What an opponent cannot see: masked counters, the contents of cups, and units under the top of a stack."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence

from enforcement.events import (
    Correction,
    Declaration,
    Event,
    Masking,
    Move,
    PhaseChange,
    Resumption,
    StepChange,
    Transcript,
)
from enforcement.findings import Finding
from gamecore.model import Game, Place

HIDDEN = "a hidden counter"


class Veil:
    """Give `follow` each event of the transcript in turn, and ask `hides` at any point."""

    def __init__(self, transcript: Transcript) -> None:
        self._game = game = transcript.game
        self._cups = {id for id, box in game.spec.boxes.items() if box.kind == "cup"}
        self._covers = deque(transcript.covers)
        self._files = {file: at for at, file in enumerate(transcript.files)}
        self._places: dict[str, Place | None] = {}
        self._stacks: dict[Place | None, list[str]] = defaultdict(list)
        self.masked: set[str] = set()
        for id, place in transcript.position.places.items():
            self._put(id, place)
        self.reach(next(iter(self._files), ""), 0)

    def follow(self, event: Event) -> None:
        self.reach(event.file, event.step - 1)
        if isinstance(event, Move):
            for id in event.units:
                self._put(id, event.to)
        if not isinstance(event, Correction):
            self.reach(event.file, event.step)
        elif event.place != self._places.get(event.unit):
            self._put(event.unit, event.place)

    def finish(self) -> None:
        """Takes in what came after the last event."""
        if self._covers:
            self.reach(self._covers[-1].file, self._covers[-1].step)

    def hides(self, id: str) -> bool:
        return id in self.masked or self._places.get(id) in self._cups or self.covers(id)

    def covers(self, id: str) -> bool:
        """Whether the unit lies under another, in a game in which stacks may not be inspected."""
        place = self._places.get(id)
        stack = self._stacks[place]
        return self._game.spec.hidden_stacks and isinstance(place, int) and id in stack[:-1]

    def hidden(self) -> set[str]:
        return set(filter(self.hides, self._places))

    def _put(self, id: str, place: Place | None) -> None:
        if self._game.counters[id].kind == "unit":
            if id in self._places:
                self._stacks[self._places[id]].remove(id)
            self._stacks[place].append(id)
        self._places[id] = place

    def reach(self, file: str, step: int) -> None:
        """Takes in what was masked or restacked up to a step."""
        waiting, now = self._covers, (self._files.get(file, -1), step)
        while waiting and (self._files[waiting[0].file], waiting[0].step) <= now:
            cover = waiting.popleft()
            if isinstance(cover, Masking):
                (self.masked.add if cover.on else self.masked.discard)(cover.unit)
            else:
                for id in cover.units:
                    self._put(id, self._places.get(id))


def withhold(findings: Sequence[Finding], transcript: Transcript) -> bool:
    """Takes out of the findings each counter that was hidden at their step and still is. Says if any was.

    A covered unit that was moved or declared in the same phase is no secret: the chat has named it.
    """
    game, events = transcript.game, transcript.events
    veil = Veil(transcript)
    for event in events if findings else ():
        veil.follow(event)
    veil.finish()
    secret = veil.hidden() if findings else set()
    if not secret:
        return False
    files = {file: at for at, file in enumerate(transcript.files)}
    waiting = deque(sorted(findings, key=lambda it: (files.get(it.file, -1), it.step)))
    names = sorted({counter.name for counter in game.counters.values()}, key=len, reverse=True)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
    veil, named, withheld = Veil(transcript), set[str](), False
    for upcoming in (*events, None):
        while waiting and (
            upcoming is None
            or (files.get(waiting[0].file, -1), waiting[0].step) < (files[upcoming.file], upcoming.step)
        ):
            finding = waiting.popleft()
            veil.reach(finding.file, finding.step)
            covered = {id for id in secret if veil.covers(id) and id not in veil.masked}
            hidden = set(filter(veil.hides, secret)) - (covered & named)
            if finding.rule == "log.undone-reveal":
                hidden |= secret.intersection(finding.units)
            withheld |= _withhold(finding, game, hidden, hidden - covered, pattern)
        if upcoming:
            veil.follow(upcoming)
            if isinstance(upcoming, (PhaseChange, Resumption)):
                named.clear()
            elif isinstance(upcoming, (Move, Declaration)):
                named.update(upcoming.units)
            elif isinstance(upcoming, StepChange):
                named.add(upcoming.unit)
    return withheld


def _withhold(
    finding: Finding, game: Game, hidden: set[str], masked: set[str], names: re.Pattern[str]
) -> bool:
    seen = tuple([id for id in finding.units if id not in hidden])
    secret = {game.counters[id].name for id in hidden}
    secret -= {game.counters[id].name for id in seen} if len(seen) == len(finding.units) else set()

    def veiled(text: str) -> str:
        return names.sub(lambda name: HIDDEN if name[0] in secret else name[0], text)

    message = veiled(finding.message)
    if not finding.rule.startswith("log.") and masked.intersection(finding.units):
        # Its allowance or strength would tell which it is.
        where = "".join(f" at {hex}" for hex in finding.hexes[-1:])
        message = f"{HIDDEN}{where} is concerned, so the particulars are withheld"
        message += f" ({finding.section})" * bool(finding.section)
        finding.details = {}
    if isinstance(changes := finding.details.get("changes"), list):
        finding.details["changes"] = list(map(veiled, changes))
    changed = message != finding.message or seen != finding.units
    finding.message, finding.units = message[:1].upper() + message[1:] if changed else message, seen
    finding.rests_on = tuple(map(veiled, finding.rests_on))
    return changed
