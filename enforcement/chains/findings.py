"""Makes one list of a game's findings, in the order of play and with ids that last."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

from enforcement.chains import checks, conduct
from enforcement.chains.checks import Note
from enforcement.chains.dossier import Dossier
from enforcement.events import PhaseChange, Position
from enforcement.findings import Finding
from enforcement.foreign.events import ForeignPosition, Reading
from gamecore.binding.protocol import side_names


def all_findings(dossier: Dossier, of_rules: Sequence[Finding], *, every_undo: bool) -> list[Finding]:
    transcript = dossier.transcript
    notes = [*dossier.notes, *checks.of_players(dossier.line)]
    notes += (note for it in dossier.line for note in checks.of_steps(it, every_undo=every_undo))
    if transcript and dossier.line:
        notes += (*conduct.gaps(transcript), *conduct.meddling(transcript, of_rules))
    told = {(it.rule, it.file, it.step) for it in of_rules}
    clock, anchors, findings = _Clock(dossier), {}, list(of_rules)
    sides = {name: id for id, name in side_names(transcript.game).items()} if transcript else {}
    seats = {name: side for it in dossier.line for name, side in it.seats.items()}
    for note in notes:
        if (note.rule, note.file, note.step) not in told:
            seat = seats.get(note.player, "")
            findings.append(_finding(note, note.side or sides.get(seat, seat), *clock.at(note)))
            anchors[id(findings[-1])] = note.anchor
    findings.sort(key=lambda it: (clock.order.get(it.file, 0), it.step))
    _name(findings, anchors, dossier)
    return findings


def _finding(note: Note, side: str, turn: int, phase: str) -> Finding:
    return Finding(
        rule=note.rule,
        section="",
        verdict="irregular",
        file=note.file,
        step=note.step,
        turn=turn,
        phase=phase,
        side=side,
        units=note.units,
        hexes=(),
        message=note.message,
        details=note.details or {},
    )


def _name(findings: Sequence[Finding], anchors: dict[int, str], dossier: Dossier) -> None:
    """An id follows from the rule and the content of the step, which is the same in whatever file."""
    logs = {it.file: it for it in (*dossier.others, *dossier.line)}
    rollers = {(file, it.step): it.roll.player for file, log in logs.items() for it in log.rolls}
    seen: Counter[str] = Counter()
    for it in findings:
        marks = logs[it.file].marks if it.file in logs else []
        anchor: object = it.turn, it.phase, it.units, it.hexes
        if marks:
            anchor = marks[min(max(it.step, 1), len(marks)) - 1], rollers.get((it.file, it.step))
        key = f"{it.rule} {anchors.get(id(it)) or anchor}"
        seen[key] += 1
        it.id = blake2b(f"{key} {seen[key]}".encode(), digest_size=4).hexdigest()


class _Clock:
    """The turn and phase that the tracker showed at each step."""

    def __init__(self, dossier: Dossier) -> None:
        self.order = {it.file: at for at, it in enumerate(dossier.files)}
        self._transcript = dossier.transcript
        self._judged = {it.file for it in dossier.line}
        self._changes: dict[tuple[int, int], PhaseChange] = {}
        for event in dossier.transcript.events if dossier.transcript else ():
            if isinstance(event, PhaseChange):
                self._changes[self.order.get(event.file, 0), event.step] = event
        self._steps = list(self._changes)

    def at(self, note: Note) -> tuple[int, str]:
        file = note.file if note.file in self._judged else str((note.details or {}).get("other_file"))
        if not self._transcript or file not in self._judged:
            return 0, ""
        game, position = self._transcript.game, self._transcript.position
        passed = bisect_right(self._steps, (self.order[file], note.step if file == note.file else 0))
        now: PhaseChange | Position = self._changes[self._steps[passed - 1]] if passed else position
        now = now.reading if isinstance(now, ForeignPosition) else now
        turn, phase = game.moments[now.moment]
        if isinstance(now, Reading):
            return now.turn, (phase.name or phase.id) if now.phase else ""
        return turn, phase.name or phase.id
