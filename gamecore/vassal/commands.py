"""Single VASSAL commands, from text to light values and back.

Commands can hold passwords, so nothing here quotes one in an error.

>>> parse("M/7/Main/10/20/null/Main/0/0/null/secret")
<Move 7 to Main 10,20>
"""

from typing import NamedTuple

from gamecore.vassal.sequence import decode, encode


class MalformedCommand(Exception):
    """Its text is the cause; the caller adds the file and the step."""


class Add(NamedTuple):
    """A new piece, stack or deck. `type` and `state` stay encoded: see `sequence.decode_chain`."""

    id: str
    type: str
    state: str

    def text(self) -> str:
        return "+/" + encode(self, "/")

    def __repr__(self) -> str:
        return f"<Add {self.id}>"


class Remove(NamedTuple):
    id: str

    def text(self) -> str:
        return "-/" + self.id


class Change(NamedTuple):
    id: str
    new: str
    old: str | None = None

    def text(self) -> str:
        return "D/" + encode((field for field in self if field is not None), "/")

    def __repr__(self) -> str:
        return f"<Change {self.id}>"


class Move(NamedTuple):
    id: str
    map: str | None
    x: int
    y: int
    under: str | None
    old_map: str | None
    old_x: int
    old_y: int
    old_under: str | None
    password: str

    def text(self) -> str:
        return "M/" + encode(("null" if field is None else str(field) for field in self), "/")

    def __repr__(self) -> str:
        return f"<Move {self.id} to {self.map} {self.x},{self.y}>"


class Chat(NamedTuple):
    message: str

    def text(self) -> str:
        return "CHAT" + self.message


class SetProperty(NamedTuple):
    """A global property's value. `old` is None in a snapshot."""

    name: str
    old: str | None
    new: str
    container: str = "Module"

    def text(self) -> str:
        if self.old is None:
            return encode(("GlobalProperty\t", self.name, self.new, self.container), ";")
        return encode(("MutableProperty", self.name, self.old, self.new, self.container), "\t")


class SetTurn(NamedTuple):
    tracker: str
    """Such as "TurnTracker0"."""
    state: str

    def text(self) -> str:
        return encode(("TURN" + self.tracker, self.state), "\t")


class Player(NamedTuple):
    password: str
    name: str
    side: str

    def text(self) -> str:
        return encode(("PLAYER", *self), "\t")

    def __repr__(self) -> str:
        return f"<Player of {self.side}>"


class BoardPlace(NamedTuple):
    name: str
    column: int = 0
    row: int = 0
    reversed: bool = False


class SetBoards(NamedTuple):
    map: str
    boards: tuple[BoardPlace, ...]

    def text(self) -> str:
        fields = [self.map + "BoardPicker"]
        for board in self.boards:
            name = encode((board.name, "rev") if board.reversed else (board.name,), "/")
            fields += (name, str(board.column), str(board.row))
        return encode(fields, "\t")


class Other(NamedTuple):
    """A command that changes nothing that we track. `kind` is a stock prefix, or None if unknown."""

    kind: str | None


Command = Add | Remove | Change | Move | Chat | SetProperty | SetTurn | Player | SetBoards | Other

_STOCK_PREFIXES = (
    *("UNDO\t", "SETUP_STACK\t", "PYREMOVE\t", "EXT\t", "PLUGIN\t", "UNMASK\t", "CHECK\t", "AUDIO\t"),
    *("NOTES\t", "PNOTES\t", "PNOTE\t", "SNOTE\t", "DECK\t", "SHOW_RESULTS\t", "SEMAIL\t"),
    *("GlobalTranslatable\t", "FLARE", "CLOCK", "SGKC", "DECKREPOS", "LOCKSPOTAB"),
)


def parse(leaf: str) -> Command:
    """One command of a snapshot or a step. Raises MalformedCommand."""
    head = leaf[:2]
    if head == "M/":
        return _parse_move(leaf)
    if head == "D/":
        fields = _fields(leaf, "/", 3, "a change of state")
        return Change(*fields[1:4])
    if head == "+/":
        fields = _fields(leaf, "/", 4, "a new piece")
        return Add(fields[1], fields[2], fields[3])
    if head == "-/":
        return Remove(leaf[2:])
    if leaf.startswith("CHAT"):
        return Chat(leaf[4:])
    if leaf.startswith("MutableProperty\t"):
        return SetProperty(*_fields(leaf, "\t", 4, "a property change")[1:5])
    return _parse_rare(leaf)


def _parse_move(leaf: str) -> Move:
    fields = _fields(leaf, "/", 10, "a move")
    _, piece, to_map, x, y, under, old_map, old_x, old_y, old_under = fields[:10]
    try:
        return Move(
            piece,
            None if to_map == "null" else to_map,
            int(x),
            int(y),
            None if under == "null" else under,
            None if old_map == "null" else old_map,
            int(old_x),
            int(old_y),
            None if old_under == "null" else old_under,
            fields[10] if len(fields) > 10 else "",
        )
    except ValueError:
        raise MalformedCommand("a move has a position that is not a number") from None


def _parse_rare(leaf: str) -> Command:
    head, tab, _ = leaf.partition("\t")
    if not tab:
        pass
    elif head == "GlobalProperty":
        _, name, value, *container = _fields(leaf, ";", 3, "a property value")
        return SetProperty(name, None, value, *container[:1])
    elif head == "PLAYER":
        return Player(*_fields(leaf, "\t", 4, "a player's seat")[1:4])
    elif head.endswith("BoardPicker"):
        return SetBoards(head.removesuffix("BoardPicker"), _parse_boards(decode(leaf, "\t")[1:]))
    elif head.startswith("TURN"):
        return SetTurn(head[4:], _fields(leaf, "\t", 2, "a turn change")[1])
    return Other(next((prefix.strip() for prefix in _STOCK_PREFIXES if leaf.startswith(prefix)), None))


def _parse_boards(fields: list[str]) -> tuple[BoardPlace, ...]:
    boards = []
    for start in range(0, len(fields), 3):
        name, *turned = decode(fields[start], "/")
        column, row = (whole_number(field) for field in [*fields[start + 1 : start + 3], "", ""][:2])
        boards.append(BoardPlace(name, column, row, turned[:1] == ["rev"]))
    return tuple(boards)


def whole_number(field: str, default: int = 0) -> int:
    """Reads an optional number as the engine does: anything else gives the default."""
    try:
        return int(field)
    except ValueError:
        return default


def _fields(leaf: str, delimiter: str, least: int, what: str) -> list[str]:
    fields = decode(leaf, delimiter)
    if len(fields) < least:
        raise MalformedCommand(f"{what} has too few fields")
    return fields
