"""Follows the commands of a log of one of our modules, and keeps the table in the game's own terms.

Moves and changes of state make up most of a log, so these are split only as far as is needed.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import compress
from operator import itemgetter, ne
from typing import Any

from msgspec import Struct, field

from enforcement.events import Masking, Restacking
from gamecore.binding import protocol
from gamecore.binding.pieces import ROLE, STATUS_LAYER, STEP_LAYER, UNIT_ID
from gamecore.binding.protocol import Intent
from gamecore.layout import Layout
from gamecore.model import Counter, Game, Place
from gamecore.vassal.commands import (
    Add,
    Change,
    MalformedCommand,
    Move,
    Player,
    Remove,
    SetProperty,
    SetTurn,
    parse,
    whole_number,
)
from gamecore.vassal.pieces import conceals, read_place
from gamecore.vassal.sequence import decode, decode_chain

PLACE, LOSSES, STATUS, VALUE, MOMENT = "place", "losses", "status", "value", "moment"
Fact = tuple[str, str, str]
"""One of the kinds above, the counter or variable that it is about, and for STATUS the status."""
NOW: Fact = (MOMENT, "", "")
_DEFAULTS: dict[str, Any] = {LOSSES: 0, STATUS: False}
_LAYER_NAME = 19
_intent = lru_cache(maxsize=4096)(Intent.parse)


def default(fact: Fact) -> Any:
    return _DEFAULTS.get(fact[0])


class Happenings(Struct, gc=False):
    """What one step did."""

    before: dict[Fact, Any] = field(default_factory=dict)
    """The earlier value of each fact that it set."""
    unlogged: dict[Fact, Any] = field(default_factory=dict)
    """What it says that facts were before it, where the log says otherwise."""
    intents: tuple[Intent, ...] = ()
    dice: tuple[tuple[str, str], ...] = ()
    oddities: tuple[str, ...] = ()
    actor: str = ""
    covers: tuple[Masking | Restacking, ...] = ()


class _Piece(Struct):
    counter: Counter
    place: Fact
    layers: dict[int, Fact]
    """By position in the chain of traits."""
    length: int
    watched: tuple[int, ...]
    """The positions of the layers and the mask."""
    pick: Callable[[list[str]], tuple[str, ...]]
    """Takes their new states from a change that is split at its tabs."""
    mask: int | None
    """The position of that trait."""
    masked: bool = False
    picked: tuple[str, ...] = ()
    """The watched states as they were last logged, still escaped."""
    logged: str = ""
    """How the old state of the next change should begin, after its first trait."""
    point: str = ""
    """How the state of its basic piece begins."""


class Table:
    def __init__(self, game: Game, layout: Layout) -> None:
        self.game, self._layout = game, layout
        self.facts: dict[Fact, Any] = {}
        self.roles: dict[str, int] = {}
        """As when each piece was added."""
        self.moved: set[str] = set()
        """As when each piece was added."""
        self.intent = Intent("")
        """The latest."""
        self._pieces: dict[str, _Piece] = {}
        self._copies: dict[str, set[str]] = {}
        self._stacks: set[str] = set()
        self._places: dict[str, Place | None] = {}
        self._sides = {name: id for id, name in protocol.side_names(game).items()}
        self._seats: dict[str, str] = {}
        """Each password's side. They go no further than this."""
        self._now = Happenings()

    def set_up(self, leaves: list[str]) -> Happenings:
        happened = self.follow(leaves)
        seated: dict[str, set[str]] = {}
        for leaf in leaves:
            if leaf.startswith("PLAYER\t") and isinstance(player := parse(leaf), Player):
                seated.setdefault(player.password, set()).add(player.side)
        for password, sides in seated.items():
            if len(sides) > 1:
                self._seats[password] = ""
                self._sides = {name: id for name, id in self._sides.items() if name not in sides}
        return happened

    def follow(self, leaves: list[str]) -> Happenings:
        now = self._now = Happenings()
        for leaf in leaves:
            head = leaf[:2]
            if head == "D/":
                self._follow_change(leaf)
            elif head == "CH":
                continue
            elif head == "Mu" and (change := _plain_property(leaf)):
                self._set_property(*change)
            elif head == "M/":
                fields = leaf.split("/")
                if len(fields) == 11 and (piece := self._pieces.get(fields[1])) and "'" not in fields[10]:
                    start = f"{fields[6]};{fields[7]};{fields[8]};"
                    self._move(piece, start, f"{fields[2]};{fields[3]};{fields[4]};", fields[10])
                else:
                    self._apply(leaf)
            elif head == "+/" and len(fields := leaf.split("/")) == 4 and fields[2] == "stack":
                self._gather(fields[1], fields[3])
            else:
                self._apply(leaf)
        return now

    def _follow_change(self, leaf: str) -> None:
        """Most changes agree with the last one, leave the piece in place, and turn one layer or none."""
        piece = self._pieces.get(leaf[2 : leaf.find("/", 2)])
        if not piece or len(parts := leaf.split("\t", piece.length)) <= piece.length:
            self._apply(leaf)
            return
        picked, stays = piece.pick(parts), parts[-2].startswith(piece.point)
        if stays and picked == piece.picked:
            return
        is_agreed = piece.picked and piece.logged and parts[-1].startswith(piece.logged)
        if stays and is_agreed and "'" not in leaf:
            for at in compress(piece.watched, map(ne, picked, piece.picked)):
                state = parts[at].rstrip("\\")
                if fact := piece.layers.get(at):
                    self._set(fact, _shown(fact[0], piece.counter.steps, state))
                else:
                    self._note_mask(piece, state)
        else:
            self._apply(leaf)
        piece.picked = picked
        if piece.watched and piece.watched[0]:
            piece.logged = "\t".join(parts[1 : piece.watched[-1] + 1]) + "\t"

    def _set(self, fact: Fact, value: Any) -> None:
        self._now.before.setdefault(fact, self.facts.get(fact, _DEFAULTS.get(fact[0])))
        self.facts[fact] = value

    def _expect(self, fact: Fact, value: Any) -> None:
        """A command says what a fact was before it."""
        if fact not in self._now.before and self.facts.get(fact, default(fact)) != value:
            self._now.unlogged[fact] = self.facts[fact] = value

    def _place(self, point: str) -> Place | None:
        if point not in self._places:
            map_name, x, y = read_place(point)
            board = map_name == protocol.MAP and 0 <= x < self._layout.width and 0 <= y < self._layout.height
            self._places[point] = self._layout.place_at(x, y) if board else None
        return self._places[point]

    def _put(self, piece: _Piece, point: str) -> None:
        piece.point = point
        self._set(piece.place, self._place(point))

    def _move(self, piece: _Piece, start: str, end: str, password: str) -> None:
        if start != piece.point:
            self._expect(piece.place, self._place(start))
        self._put(piece, end)
        if start == end:
            self._now.covers += (Restacking((piece.counter.id,)),)
        self._now.actor = self._seats.get(password, "")

    def _gather(self, stack: str, state: str) -> None:
        """A stack's state puts its members at its position."""
        self._stacks.add(stack)
        pieces = [piece for member in state.split(";")[3:] if (piece := self._pieces.get(member))]
        for piece in pieces:
            if not state.startswith(piece.point):
                self._put(piece, _point(state))
        if len(pieces) > 1:
            self._now.covers += (Restacking(tuple([piece.counter.id for piece in pieces])),)

    def _note_mask(self, piece: _Piece, state: str) -> None:
        if conceals("obs", state) != piece.masked:
            piece.masked = not piece.masked
            self._now.covers += (Masking(piece.counter.id, piece.masked),)

    def _apply(self, leaf: str) -> None:
        match command := parse(leaf):
            case SetProperty():
                self._set_property(command.name, command.old, command.new)
            case Change() if piece := self._pieces.get(command.id):
                self._change(piece, command)
            case Change() if command.id in self._stacks:
                self._gather(command.id, command.new)
            case Move():
                start = f"{command.old_map or 'null'};{command.old_x};{command.old_y};"
                end = f"{command.map or 'null'};{command.x};{command.y};"
                for piece in self._carried(command.id, start):
                    self._move(piece, start, end, command.password)
            case Add() if UNIT_ID in command.type:
                self._add(command)
            case Remove() if piece := self._pieces.pop(command.id, None):
                copies = self._copies[piece.counter.id]
                copies.discard(command.id)
                self._set(piece.place, self._place(self._pieces[min(copies)].point) if copies else None)
            case SetTurn() if command.tracker == protocol.TRACKER:
                self._set(NOW, protocol.read_tracker(self.game, command.state))
            case Player() if command.password:
                self._seats[command.password] = self._sides.get(command.side, "")

    def _carried(self, id: str, point: str) -> list[_Piece]:
        if id in self._stacks:
            return [piece for piece in self._pieces.values() if piece.point == point]
        return [self._pieces[id]] if id in self._pieces else []

    def _set_property(self, name: str, was: str | None, text: str) -> None:
        now = self._now
        if name == protocol.INTENT:
            intent = self.intent = _intent(text)
            now.intents += (intent,)
            now.actor = self._sides.get(intent.side) or now.actor
        elif name.startswith(protocol.DICE) and name.endswith(protocol.RESULT):
            now.dice += ((name[len(protocol.DICE) : -len(protocol.RESULT)], text),)
        elif name.startswith(protocol.VALUE):
            id = name.removeprefix(protocol.VALUE)
            if (old := protocol.read_value(self.game, id, was or "")) is not None:
                self._expect((VALUE, id, ""), old)
            if (new := protocol.read_value(self.game, id, text)) is not None:
                self._set((VALUE, id, ""), new)
            else:
                now.oddities += ("a variable or track was given a value that the game does not have",)

    def _add(self, command: Add) -> None:
        types = decode_chain(command.type)
        states = _states(command.state, len(types))
        traits = list(zip(map(_fields_of_note, types), states, strict=True))
        id = next((state for kind, state in traits if kind[0] == "mark" and UNIT_ID in kind[-1]), "")
        counter = self.game.counters.get(id.partition(",")[0])
        if counter is None or counter.unlimited:
            return
        layers: dict[int, Fact] = {}
        for at, (kind, state) in enumerate(traits):
            name = kind[_LAYER_NAME] if kind[0] == "emb2" and len(kind) > _LAYER_NAME else ""
            if name == STEP_LAYER:
                layers[at] = (LOSSES, counter.id, "")
            elif name.startswith(STATUS_LAYER) and name[len(STATUS_LAYER) :] in self.game.spec.statuses:
                layers[at] = (STATUS, counter.id, name[len(STATUS_LAYER) :])
            elif kind[:2] == ["PROP", ROLE]:
                self.roles[counter.id] = whole_number(state)
            elif kind[0] == "markmoved" and state == "true":
                self.moved.add(counter.id)
        mask = next((at for at, kind in enumerate(types) if kind.startswith("obs;")), None)
        watched = tuple(sorted([*layers, *([] if mask is None else [mask])]))
        # The first trait stands in for none, and a repeat makes it always give a tuple.
        pick = itemgetter(*watched or [0], max(watched, default=0))
        piece = _Piece(counter, (PLACE, counter.id, ""), layers, len(types), watched, pick, mask)
        if mask is not None:
            self._note_mask(piece, states[mask])
        self._pieces[command.id] = piece
        copies = self._copies.setdefault(counter.id, set())
        copies.add(command.id)
        if len(copies) > 1:
            self._now.oddities += (f"a second copy of {counter.name} was put on the table",)
        self._put(piece, _point(states[-1]))
        for at, fact in layers.items():
            self._set(fact, _shown(fact[0], counter.steps, states[at]))

    def _change(self, piece: _Piece, command: Change) -> None:
        new = _states(command.new, piece.length)
        old = None if command.old is None else _states(command.old, piece.length)
        for at, fact in piece.layers.items():
            shown = _shown(fact[0], piece.counter.steps, new[at])
            if old and old[at] == new[at] and self.facts.get(fact) == shown:
                continue
            if old:
                self._expect(fact, _shown(fact[0], piece.counter.steps, old[at]))
            self._set(fact, shown)
        piece.picked = ()
        if piece.mask is not None:
            self._note_mask(piece, new[piece.mask])
        if not new[-1].startswith(piece.point):
            if old:
                self._expect(piece.place, self._place(_point(old[-1])))
            self._put(piece, _point(new[-1]))


def _states(state: str, length: int) -> list[str]:
    # With no quotes, and no backslashes but those of the nesting, there is nothing to decode.
    is_plain = "'" not in state and state.count("\\") == (length - 1) * (length - 2) // 2
    states = state.replace("\\", "").split("\t") if is_plain else []
    if len(states) != length and len(states := decode_chain(state, length)) != length:
        raise MalformedCommand("a piece has fewer states than traits")
    return states


def _plain_property(leaf: str) -> list[str] | None:
    """The name, old value and new value of a property change that has nothing escaped in it."""
    fields = leaf.split("\t")
    is_plain = len(fields) == 5 and fields[0] == "MutableProperty" and "\\" not in leaf and "'" not in leaf
    return fields[1:4] if is_plain else None


def _point(state: str) -> str:
    return ";".join(state.split(";", 3)[:3]) + ";"


@lru_cache(maxsize=256)
def _shown(kind: str, steps: int, state: str) -> int | bool:
    level = whole_number(state, -1)
    return level > 0 if kind == STATUS else max(0, min(abs(level), steps) - 1)


@lru_cache(maxsize=512)
def _fields_of_note(trait: str) -> list[str]:
    """Counters share most of their traits."""
    return decode(trait, ";") if trait.startswith(("mark", "emb2", "PROP")) else [""]
