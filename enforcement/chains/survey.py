"""Replays one log without rules, to learn how it begins and ends and what is amiss in it."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple
from zlib import crc32

from enforcement.chains.minutes import Minutes
from enforcement.dice.patterns import Pattern
from gamecore.binding import protocol
from gamecore.vassal.commands import MalformedCommand, Move, SetProperty, parse, whole_number
from gamecore.vassal.container import Metadata, SavedGame
from gamecore.vassal.logfile import Step, read_steps
from gamecore.vassal.pieces import Piece, Place, conceals
from gamecore.vassal.sequence import decode
from gamecore.vassal.table import Table
from gamecore.vassal.undo import UndoTracker

_CLOCK_IDS = range(10**12, 10**13)
"""VASSAL numbers new pieces and stacks by the clock."""
_TELLING_TRAITS = ("emb", "emb2", "PROP", "obs", "hide")


class Look(NamedTuple):
    """What must be the same about a piece at the end of one log and the start of the next."""

    place: Place
    faces: tuple[str, ...]
    masked: bool


class Scene:
    """The table at one point."""

    def __init__(self, table: "_WatchedTable", properties: Iterable[str]) -> None:
        self.looks = dict(table.looks)
        self.names = {id: name_of(table.pieces[id]) for id in self.looks}
        self.definitions = {id: hash(tuple(table.pieces[id].types)) for id in self.looks}
        self._hidden = table.hidden()
        self.turns = dict(table.turns)
        self.properties = {name: _checksum(table.properties.get(name)) for name in properties}
        """Only checksums, since a module may keep a password in one."""
        self.key = table.key()

    @cached_property
    def marks(self) -> frozenset[int]:
        return frozenset(map(_checksum, (*self.looks.items(), *self.turns.items(), *self.properties.items())))

    def hides(self, id: str) -> bool:
        return id in self._hidden


@dataclass(eq=False)
class Survey:
    saved: SavedGame
    module: Metadata
    game: str
    """Its id, if hexreferee built the module."""
    is_opening: bool
    """It is known to begin with an untouched scenario."""
    moment: int
    minutes: Minutes
    start: Scene
    end: Scene = field(init=False)
    keys: list[int] = field(default_factory=list)
    """Of the table after each step, from step 0."""
    clock: int = 0
    """The latest time that the file shows, if any."""
    strays: list[int] = field(default_factory=list)
    """The steps that move a piece which is not on the table."""
    jumps: list[int] = field(default_factory=list)
    """Those that move a piece from where it was not."""
    slipped: list[int] = field(default_factory=list)
    """Those that change a property from a value that it did not have, as after a console command."""
    bad_undos: list[int] = field(default_factory=list)
    reveals: list[tuple[int, str]] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.saved.name

    @property
    def marks(self) -> list[int]:
        return self.minutes.marks

    @property
    def when(self) -> tuple[int, int]:
        return self.moment, self.clock


def survey(saved: SavedGame, patterns: Sequence[Pattern] = ()) -> Survey:
    table, undos, minutes = _WatchedTable(), UndoTracker(), Minutes(saved.name, patterns)
    steps = read_steps(saved)
    step = next(steps)
    try:
        table.follow(step)
        minutes.follow(step, None)
        found = _begun(saved, table, minutes)
        for step in steps:
            undo = undos.follow(step)
            minutes.follow(step, undo)
            if step.dropped:
                continue
            strays, jumps, keys = table.unknown_pieces, table.jumps, found.keys
            found.slipped += [step.number] * (not undo and table.has_slipped(step, found.start.properties))
            revealed = table.follow(step)
            keys.append(table.key())
            found.strays += [step.number] * (table.unknown_pieces > strays)
            found.jumps += [step.number] * (table.jumps > jumps)
            if not undo:
                found.reveals += [(step.number, id) for id in revealed]
            elif undo.target and keys[-2] == keys[undo.target] and keys[-1] != keys[undo.target - 1]:
                found.bad_undos.append(step.number)
    except MalformedCommand as error:
        raise step.error(str(error)) from None
    minutes.close()
    found.end = Scene(table, found.start.properties)
    found.clock = max(table.clock, whole_number((saved.metadata("savedata") or Metadata()).saved_at))
    return found


def _begun(saved: SavedGame, table: "_WatchedTable", minutes: Minutes) -> Survey:
    values = table.properties
    game = values.get(protocol.GAME_ID, "") if values.get(protocol.FINGERPRINT) else ""
    start = Scene(table, values)
    untouched = bool(game) and not values.get(protocol.INTENT) and not table.has_moved()
    moment = whole_number(table.turns.get(protocol.TRACKER, "").partition("|")[2].partition(";")[0])
    module = saved.metadata() or Metadata()
    return Survey(saved, module, game, untouched, moment * bool(game), minutes, start, [start.key])


def name_of(piece: Piece) -> str:
    """Without its labels, which players type."""
    *_, image, name = [*decode(piece.types[-1], ";"), "", "", "", "", ""][:5]
    return name or image or f"piece {piece.id}"


@lru_cache(maxsize=4096)
def _telling_kind(trait: str) -> str:
    """A layer that follows a property changes its state unlogged, whenever it is drawn."""
    kind = trait.partition(";")[0]
    follows = kind == "emb2" and decode(trait, ";")[22:23] == ["true"]
    return kind if kind in _TELLING_TRAITS and not follows else ""


def _checksum(value: object) -> int:
    return crc32(repr(value).encode())


class _WatchedTable(Table):
    def __init__(self) -> None:
        super().__init__()
        self.looks: dict[str, Look] = {}
        self.jumps = self.clock = 0
        self._sums: dict[str, int] = {}
        self._sum = 0
        self._telling: dict[Piece, dict[int, str]] = {}

    def key(self) -> int:
        """The same for two tables whose pieces and trackers agree."""
        return self._sum + sum(map(_checksum, self.turns.items()))

    def has_moved(self) -> bool:
        traits = (trait for piece in self.pieces.values() for trait in piece.traits())
        return any(trait.state == "true" and trait.kind == "markmoved" for trait in traits)

    def hidden(self) -> set[str]:
        """Pieces masked or in a deck, and maskable ones off the main map, which may be in a hand."""
        hidden = {piece.id for piece, stack in self._stack_of.items() if stack.is_deck}
        maps = Counter(look.place[0] for id, look in self.looks.items() if id not in hidden)
        main = max(maps, key=lambda name: (maps[name], name), default=None)
        for id, look in self.looks.items():
            maskable = "obs" in self._telling[self.pieces[id]].values()
            if look.masked or (maskable and look.place[0] != main):
                hidden.add(id)
        return hidden

    def has_slipped(self, step: Step, known: Container[str]) -> bool:
        """`known` are the properties of the starting position; those of dice are not among them."""
        first: dict[str, str | None] = {}
        for leaf in step.leaves:
            change = parse(leaf) if leaf.startswith("MutableProperty\t") else None
            if isinstance(change, SetProperty) and change.container == "Module" and change.name in known:
                first.setdefault(change.name, change.old)
        return any(self.properties[name] != old for name, old in first.items())

    def follow(self, step: Step) -> list[str]:
        """Applies a step, and returns the pieces that it turns face up where they stand."""
        ids = self.concerned(step)
        self.apply(step)
        revealed = []
        for id in ids | self.concerned(step):
            if len(id) == 13 and (time := whole_number(id)) in _CLOCK_IDS:
                self.clock = max(self.clock, time)
            before, piece = self.looks.pop(id, None), self.pieces.get(id)
            self._sum -= (known := self._sums.pop(id, 0))
            if piece and piece.place[0] is not None:
                look = self.looks[id] = self._look(piece)
                self._sums[id] = known if look == before else _checksum((id, *look))
                self._sum += self._sums[id]
                if before and before.masked and not look.masked and before.place == look.place:
                    revealed.append(id)
        return sorted(revealed)

    def _look(self, piece: Piece) -> Look:
        if (telling := self._telling.get(piece)) is None:
            kinds = enumerate(map(_telling_kind, piece.types))
            telling = self._telling[piece] = {at: kind for at, kind in kinds if kind}
        faces, masked = [], False
        for kind, state in zip(telling.values(), piece.states(telling), strict=True):
            if kind in ("obs", "hide"):
                masked |= conceals(kind, state)
            else:
                faces.append(state.partition(";")[0])
        # A deck masks and unmasks its cards unlogged.
        in_deck = masked and (stack := self._stack_of.get(piece)) is not None and stack.is_deck
        return Look(piece.place, tuple(faces), masked and not in_deck)

    def _move(self, command: Move) -> None:
        piece, start = self.pieces.get(command.id), command[5:8]
        if piece and piece.place[0] and command.old_map and piece.place not in (start, command[1:4]):
            self.jumps += 1
        super()._move(command)
