"""Reads logs of a foreign module into one transcript, through the game's binding."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from enforcement.chains.checks import DAMAGED_STEP, NO_STEPS
from enforcement.events import (
    Correction,
    Event,
    Masking,
    Move,
    Remark,
    Restacking,
    StepChange,
    Transcript,
    ValueChange,
)
from enforcement.foreign.events import ForeignPosition, Notice, Reading, Throw
from enforcement.foreign.table import BoundTable, Standing
from enforcement.wording import MOST_NAMES, listed, names, plural
from gamecore.errors import InputError
from gamecore.foreign import BINDING_FILE, PIECES_FILE
from gamecore.foreign.binding import PHASE, TURN, load_binding
from gamecore.model import Game, Place
from gamecore.vassal import commands
from gamecore.vassal.container import SavedGame, Source
from gamecore.vassal.logfile import Step, read_steps
from gamecore.vassal.undo import UndoTracker

_ROLL = re.compile(r"CHAT\*\*+ |SHOW_RESULTS\t|MutableProperty\t[^\t]*_result\t")


class _Effect(NamedTuple):
    """What one step did."""

    step: int
    actor: str
    changes: dict[str, Standing]
    said: dict[str, str]
    rolled: bool
    is_undo: bool


def read_foreign_logs(logs: Sequence[Source | SavedGame], game: Game) -> Transcript:
    """`logs` are of one game, in the order of play."""
    reader = _Reader(game)
    saved = [log if isinstance(log, SavedGame) else SavedGame(log) for log in logs]
    for log in saved:
        reader.read(log)
    return Transcript(reader.game, reader.position, reader.events, reader.covers, [log.name for log in saved])


class _Reader:
    def __init__(self, game: Game) -> None:
        self.binding = load_binding(game)
        self.table = BoundTable(game, self.binding)
        self.game = self.table.game
        self.events: list[Event] = []
        self.covers: list[Masking | Restacking] = []
        self._masked: set[str] = set()
        self.position = ForeignPosition(reading=Reading(0), map_is_complete=self.binding.map_is_complete)
        bound = {row.counter for row in self.binding.pieces.rows}
        unbound = (
            it.name for it in game.counters.values() if it.side and not it.unlimited and it.id not in bound
        )
        self.position.unbound = next(unbound, "")
        self._files = 0
        self._told: dict[str, Standing] = {}
        """The table as the events leave it."""
        self._said: dict[str, str] = {}
        self._seats: dict[str, set[str]] = {}
        """The sides of each password. They go no further than this."""

    def read(self, log: SavedGame) -> None:
        steps, undos, effects = read_steps(log), UndoTracker(), []
        snapshot = next(steps)
        self.table.strangers.clear()
        self._note(log, 0, self._begin(log, snapshot))
        self._note_masks(snapshot)
        for step in steps:
            if step.dropped:
                damage = Remark("log.dropped-step", DAMAGED_STEP)
                self._note(log, step.number, iter([damage]))
                continue
            is_undo, changes = undos.follow(step) is not None, self.table.follow(step)
            self._note_masks(step)
            rolled = any(map(_ROLL.match, step.leaves))
            effects.append(
                _Effect(step.number, self._actor(step), changes, self.table.says(), rolled, is_undo)
            )
        if self.table.table.pieces and not self.table.recognised:
            cause = f"none of its pieces is in {PIECES_FILE} of {self.game.spec.name or self.game.id}"
            raise InputError(log.name, f"{cause}; is it a log of the module that was imported?")
        self._note(log, 0, self._caveats(log, bool(effects)))
        self._tell(log, effects, undos.undone)
        self._files += 1

    def _note(self, log: SavedGame, step: int, events: Iterator[Event], actor: str = "") -> None:
        for event in events:
            event.file, event.step, event.actor = log.name, step, actor
            self.events.append(event)

    def _note_masks(self, step: Step) -> None:
        masked = self.table.masked
        for id in sorted(masked ^ self._masked):
            self.covers.append(Masking(id, id in masked, file=step.file, step=step.number))
        self._masked = set(masked)

    def _begin(self, log: SavedGame, snapshot: Step) -> Iterator[Event]:
        changes = self.table.begin(snapshot)
        if boards := self.binding.places.other_boards(self.table.table.boards):
            bound = listed(self.binding.spec.map.boards)
            cause = f"it was played on {listed(boards)}, but {BINDING_FILE} is for {bound}"
            raise InputError(log.name, f"{cause}; import the module again with --board")
        self._seats = {}
        self._actor(snapshot)
        said, position = self.table.says(), self.position
        if not self._files:
            position.places = {id: place for id, (place, _) in changes.items() if place is not None}
            position.losses = {id: losses for id, (_, losses) in changes.items() if losses}
            position.variables = {name: said[name] for name in self.game.spec.variables if name in said}
            position.reading = self._reading(said)
            position.moment, position.has_past = position.reading.moment, True
            self._told, self._said = changes, said
            return
        counters = (
            self.game.counters[id] for id, now in changes.items() if now != self._told.get(id, Standing())
        )
        if units := [counter for counter in counters if counter.kind == "unit"]:
            message = (
                f"The log does not begin as the one before it ended; {plural(len(units), 'unit')} changed"
            )
            yield Remark("log.gap", f"{message}: {names(units)}.", tuple(unit.id for unit in units))
        by_file = self.binding.spec.clock.each_file != "any" or not (said.get(TURN) or said.get(PHASE))
        yield from self._time(said, anew=by_file or bool(units), follows=not units)
        yield from self._corrections(changes)

    def _caveats(self, log: SavedGame, has_steps: bool) -> Iterator[Event]:
        played, bound = log.metadata(), self.binding.spec.module
        if played and played.name and bound and played.name != bound:
            yield Remark("log.other-data", f"The log was played on the module {played.name}, not on {bound}.")
        if strangers := [*self.table.strangers]:
            some = listed([*strangers[:MOST_NAMES], *(["others"] if len(strangers) > MOST_NAMES else [])])
            yield Notice(f"these pieces are not in {PIECES_FILE}, so they are ignored: {some}")
        standings, counters = self.table.standings.items(), self.game.counters
        if not any(isinstance(place, int) and counters[id].kind == "unit" for id, (place, _) in standings):
            yield Notice(
                "the log ends with no unit on any hex; check the binding, and `kind` in counters.csv"
            )
        if not has_steps:
            yield Remark("log.no-steps", NO_STEPS)

    def _actor(self, step: Step) -> str:
        """The side of whoever moved pieces. It is known only while each side has a player of its own."""
        password = None
        for leaf in step.leaves:
            if leaf.startswith("PLAYER\t") or (password is None and leaf.startswith("M/")):
                match Step(step.file, step.number, [leaf]).commands()[0]:
                    case commands.Player() as player if side := self.binding.spec.seats.get(player.side):
                        self._seats.setdefault(player.password, set()).add(side)
                    case commands.Move() as move:
                        password = move.password
        sides = self._seats.get(password or "", set())
        return min(sides) if len(sides) == 1 and len(set().union(*self._seats.values())) > 1 else ""

    def _tell(self, log: SavedGame, effects: list[_Effect], undone: set[int]) -> None:
        """Leaves undone steps out, and adopts whatever they and their undos leave different."""
        pending: dict[str, Standing] = {}
        for step, actor, changes, said, rolled, is_undo in effects:
            if is_undo or step in undone:
                pending |= changes
                if rolled and not is_undo:
                    self._note(log, step, iter([Remark("log.undone-roll", "A roll was undone.")]))
                continue
            self._note(log, step, self._corrections(pending))
            pending = {}
            self._note(log, step, self._time(said))
            if rolled:
                self._note(log, step, iter([Throw()]))
            self._note(log, step, self._changes(changes), actor)
        if effects:
            self._note(log, effects[-1].step, self._corrections(pending))

    def _corrections(self, standings: dict[str, Standing]) -> Iterator[Event]:
        for id, standing in standings.items():
            if standing != self._told.get(id, Standing()):
                self._told[id] = standing
                yield Correction(id, *standing)

    def _changes(self, changes: dict[str, Standing]) -> Iterator[Event]:
        moves: dict[tuple[Place | None, str], list[str]] = {}
        for id, (place, losses) in changes.items():
            before = self._told.get(id, Standing())
            if losses != before.losses:
                yield StepChange(id, losses)
            if place != before.place:
                moves.setdefault((place, self.game.counters[id].side), []).append(id)
        self._told |= changes
        for (place, _), ids in moves.items():
            yield Move(tuple(ids), place)

    def _time(self, said: dict[str, str], *, anew: bool = False, follows: bool = True) -> Iterator[Event]:
        before, self._said = self._said, said
        if anew or any(said.get(name) != before.get(name) for name in (TURN, PHASE)):
            reading = self._reading(said)
            reading.follows = follows
            yield reading
        for name in self.game.spec.variables:
            if said.get(name) != before.get(name):
                yield ValueChange(name, said.get(name, ""))

    def _reading(self, said: dict[str, str]) -> Reading:
        game, clock = self.game, self.binding.spec.clock
        turn, phase = max(0, commands.whole_number(said.get(TURN, ""))), said.get(PHASE, "")
        shown = bool(phase)
        if not (turn or phase) and clock.first_turn and clock.each_file == "turn":
            turn = clock.first_turn + self._files
        elif not (turn or phase) and clock.first_turn and clock.each_file == "phase":
            at = (game.moment(clock.first_turn, clock.first_phase) or 0) + self._files
            turn, phase = (
                (game.moments[at].turn, game.moments[at].phase.id) if at < len(game.moments) - 1 else (0, "")
            )
        moment = game.moment(min(turn, game.spec.sequence.turns) or 1, phase)
        if moment is None:
            moment = next((at for at, it in enumerate(game.moments) if it.phase.id == phase), 0)
        within_a_turn = turn or clock.each_file == "turn"
        moves = 1 if phase or clock.each_file == "phase" else clock.moves_a_turn if within_a_turn else 0
        return Reading(moment, turn, phase, moves, shown)
