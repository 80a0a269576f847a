"""Reads a record: a position, the word "play", then one action a line. docs/records.md gives the format."""

from collections.abc import Iterator
from pathlib import Path

from enforcement.events import (
    Correction,
    Declaration,
    Event,
    Move,
    PhaseChange,
    Remark,
    Roll,
    StatusChange,
    StepChange,
    Transcript,
    ValueChange,
)
from enforcement.readers.record_line import Line, lines_of
from enforcement.readers.record_position import PositionReader
from gamecore.errors import InputError
from gamecore.folder import Folder
from gamecore.model import Game


def read_record(path: Path, game: Game | None = None) -> Transcript:
    return parse_record(Folder(path.parent).text(path.name), str(path), game)


def parse_record(text: str, file: str = "record", game: Game | None = None) -> Transcript:
    """`game` takes the place of the one that the record names."""
    lines, start = lines_of(text, file), PositionReader(file, game)
    for line in lines:
        if line.verb == "play":
            line.end()
            break
        start.follow(line)
    else:
        raise InputError(file, "this is neither a VASSAL log nor a record, which has a line that says 'play'")
    transcript = Transcript(*start.finish(line), [])
    actions = _Actions(transcript)
    for line in lines:
        line.game = transcript.game
        for event in line.dispatch(actions, "action") or ():
            actions.note(event, line)
        line.end()
    return transcript


class _Actions:
    """A method named do_x reads a line that begins with x."""

    def __init__(self, transcript: Transcript) -> None:
        self.game, self.events, position = transcript.game, transcript.events, transcript.position
        self.places, self.losses = dict[str, object](position.places), dict(position.losses)
        self.moment, self.actor = position.moment, ""

    def note(self, event: Event, line: Line) -> None:
        event.step, event.file, event.actor = line.number, line.file, self.actor
        self.events.append(event)
        if isinstance(event, Move):
            self.places.update(dict.fromkeys(event.units, event.to))
        elif isinstance(event, PhaseChange):
            self.moment = event.moment
        elif isinstance(event, (StepChange, Correction)):
            self.losses[event.unit] = event.losses
            if isinstance(event, Correction):
                self.places[event.unit] = event.place

    def do_by(self, line: Line) -> None:
        side = line.one_of("side", [*self.game.spec.sides, "anyone"])
        self.actor = side if side in self.game.spec.sides else ""

    def do_move(self, line: Line) -> Iterator[Event]:
        units = line.counters(until="to")
        line.expect("to")
        yield Move(units, line.place_or_nowhere())
        while line.words:
            yield Move(units, line.place_or_nowhere())

    do_place = do_retreat = do_advance = do_move

    def do_attack(self, line: Line) -> Iterator[Event]:
        if not (combat := self.game.spec.rules.combat):
            raise line.error("this game has no combat table; use 'declare' and 'roll'")
        target = line.place()
        line.expect("with")
        attackers = line.counters(until="roll")
        counters, side = self.game.counters, self.game.counters[attackers[0]].side
        here = (counters[id] for id, place in self.places.items() if place == target)
        if not (defenders := tuple([unit.id for unit in here if unit.kind == "unit" and unit.side != side])):
            raise line.error(f"there is no enemy unit in {self.game.place_name(target)}")
        yield Declaration("attacker", attackers)
        yield Declaration("target", defenders)
        if line.accept("roll"):
            yield self._roll(line, combat.dice)

    def do_roll(self, line: Line) -> Iterator[Event]:
        yield self._roll(line, line.one_of("dice", self.game.spec.dice))

    def _roll(self, line: Line, id: str) -> Roll:
        dice = self.game.spec.dice[id]
        return Roll(
            id,
            tuple(
                [line.number_in("roll", dice.lowest, dice.lowest + dice.faces - 1) for _ in range(dice.count)]
            ),
        )

    def do_lose(self, line: Line) -> Iterator[Event]:
        unit = line.counter()
        lost = self.losses.get(unit.id, 0)
        lost += line.number_in("number of steps", 1, unit.steps - lost) if line.words else 1
        yield StepChange(unit.id, lost) if lost < unit.steps else self._eliminate(line, unit.id)

    def do_regain(self, line: Line) -> Iterator[Event]:
        unit = line.counter()
        if not (lost := self.losses.get(unit.id, 0)):
            raise line.error(f"{unit.id} is at full strength")
        yield StepChange(unit.id, lost - (line.number_in("number of steps", 1, lost) if line.words else 1))

    def do_eliminate(self, line: Line) -> Iterator[Event]:
        return (self._eliminate(line, id) for id in line.counters())

    def _eliminate(self, line: Line, id: str) -> Move:
        if not (grave := self.game.box_for(self.game.counters[id], "dead")):
            raise line.error(f"the game has no dead pile for {id}")
        return Move((id,), grave)

    def do_declare(self, line: Line) -> Iterator[Event]:
        command = line.one_of("command", self.game.commands)
        choices = self.game.commands[command].choices
        choice = line.one_of("choice", choices) if choices else ""
        yield Declaration(
            command, line.counters() if self.game.commands[command].on == "counter" else (), choice
        )

    def do_mark(self, line: Line) -> Iterator[Event]:
        status = line.one_of("status", self.game.spec.statuses)
        return (StatusChange(id, status, line.verb == "mark") for id in line.counters())

    do_unmark = do_mark

    def do_set(self, line: Line) -> Iterator[Event]:
        yield ValueChange(*line.value())

    def do_next(self, line: Line) -> Iterator[Event]:
        """To the next phase, or on to the next one with this id."""
        moments, first = self.game.moments, self.moment + 1
        phase = line.one_of("phase", {it.phase.id for it in moments}) if line.words else ""
        last = next((at for at in range(first, len(moments)) if phase in ("", moments[at].phase.id)), None)
        if last is None:
            raise line.error("the game has no such phase left")
        return (PhaseChange(moment) for moment in range(first, last + 1))

    def do_back(self, line: Line) -> Iterator[Event]:
        if not self.moment:
            raise line.error("there is no earlier phase")
        yield PhaseChange(self.moment - 1)

    def do_correct(self, line: Line) -> Iterator[Event]:
        unit = line.counter()
        yield Correction(
            unit.id, line.place_or_nowhere(), line.number_in("number of lost steps", 0, unit.steps - 1)
        )

    def do_remark(self, line: Line) -> Iterator[Event]:
        rule, message = line.take("rule"), line.take("message in quotes")
        yield Remark(rule, message, line.counters() if line.words else ())
