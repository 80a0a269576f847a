"""Writes a transcript as a record."""

from collections.abc import Iterator

from enforcement import events
from enforcement.events import Event, Position, Transcript
from enforcement.readers.record_line import NOWHERE, quoted
from enforcement.readers.record_position import FORMAT
from gamecore.model import Place


def write_record(transcript: Transcript) -> str:
    writer = _Writer(transcript)
    lines = [*writer.position(), "", "play"]
    for event in transcript.events:
        lines += writer.action(event)
    return "\n".join(lines) + "\n"


class _Writer:
    def __init__(self, transcript: Transcript) -> None:
        self.game, self.start = transcript.game, transcript.position
        self.losses, self.moment, self.actor = dict(self.start.losses), self.start.moment, ""

    def _place(self, place: Place | None) -> str:
        return NOWHERE if place is None else quoted(self.game.place_id(place))

    def position(self) -> Iterator[str]:
        game, start = self.game, self.start
        scenario = game.scenarios.get(start.scenario)
        fresh = Position.of_scenario(game, scenario) if scenario else Position()
        yield from (f"format {FORMAT}", f"game {game.id}")
        if scenario:
            yield f"scenario {scenario.id}"
        turn, phase = game.moments[start.moment]
        yield from (f"turn {turn}", f"phase {phase.id}")
        if start.has_past:
            yield "continued mid-phase" if start.mid_phase else "continued"
        for name, value in start.variables.items():
            if value != fresh.variables.get(name):
                yield f"set {name} {quoted(str(value))}"
        for id, setting in start.options.items():
            yield f"option {id} {quoted(str(setting))}"
        for id in game.counters:
            place, lost, marks = start.places.get(id), start.losses.get(id, 0), start.statuses.get(id)
            if marks or (place, lost) != (fresh.places.get(id), fresh.losses.get(id, 0)):
                marked = f" marked={'/'.join(sorted(marks))}" if marks else ""
                yield f"unit {id} {self._place(place)}{f' lost={lost}' if lost else ''}{marked}"
        if start.moved:
            yield f"moved {' '.join(sorted(start.moved))}"

    def action(self, event: Event) -> Iterator[str]:
        if event.actor != self.actor:
            self.actor = event.actor
            yield f"by {event.actor or 'anyone'}"
        if isinstance(event, events.PhaseChange):
            yield from self._phases(event.moment)
        elif text := self._text(event):
            yield f"{text}  # step {event.step}" if event.step else text

    def _phases(self, moment: int) -> Iterator[str]:
        yield from ["back"] * (self.moment - moment)
        for turn, phase in self.game.moments[self.moment + 1 : moment + 1]:
            yield from ("", f"next {phase.id}  # turn {turn}")
        self.moment = moment

    def _text(self, event: Event) -> str:
        match event:
            case events.Move(units, to):
                return f"move {' '.join(units)} to {self._place(to)}"
            case events.StepChange(unit, losses):
                lost, self.losses[unit] = losses - self.losses.get(unit, 0), losses
                return f"{'lose' if lost > 0 else 'regain'} {unit} {abs(lost)}" if lost else ""
            case events.StatusChange(unit, status, on):
                return f"{'mark' if on else 'unmark'} {status} {unit}"
            case events.Declaration(command, units, choice):
                return " ".join(["declare", command, *([quoted(choice)] if choice else []), *units])
            case events.Roll(dice, values):
                return f"roll {dice} {' '.join(map(str, values))}"
            case events.ValueChange(name, value):
                return f"set {name} {quoted(str(value))}"
            case events.Correction(unit, place, losses):
                self.losses[unit] = losses
                return f"correct {unit} {self._place(place)} {losses}"
            case events.Remark(rule, message, units):
                return " ".join(["remark", rule, quoted(message), *units])
        raise ValueError(f"a record cannot hold a {type(event).__name__}")
