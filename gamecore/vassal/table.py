"""What lies on a VASSAL table, kept current by applying a log's commands as the engine does."""

from gamecore.vassal.commands import (
    Add,
    BoardPlace,
    Change,
    MalformedCommand,
    Move,
    Other,
    Remove,
    SetBoards,
    SetProperty,
    SetTurn,
    parse,
)
from gamecore.vassal.logfile import Step
from gamecore.vassal.pieces import Piece, Place, read_place
from gamecore.vassal.sequence import decode


class _Stack:
    """A stack or a deck. It matters only because its members go where it goes."""

    __slots__ = ("is_deck", "logged", "members", "place")

    def __init__(self, place: Place, *, logged: bool, is_deck: bool = False) -> None:
        self.logged = logged
        self.place = place
        self.is_deck = is_deck
        self.members: set[Piece] = set()

    def ids_in(self, state: str) -> list[str]:
        fields = decode(state, ";")
        return decode(fields[4], ",") if self.is_deck and len(fields) > 4 else fields[3:]


class Table:
    def __init__(self) -> None:
        self.pieces: dict[str, Piece] = {}
        """By id. Stacks and decks are not pieces."""
        self.properties: dict[str, str] = {}
        """Global properties. That of a map or a zone is under "container/name"."""
        self.turns: dict[str, str] = {}
        """Each turn tracker's state, under an id such as "TurnTracker0"."""
        self.boards: dict[str, tuple[BoardPlace, ...]] = {}
        self.unknown_commands = 0
        self.unknown_pieces = 0
        """Moves of ids that are not on the table, which the engine ignores."""
        self._stacks: dict[str, _Stack] = {}
        self._stack_of: dict[Piece, _Stack] = {}
        self._stack_at: dict[Place, _Stack] = {}

    def apply(self, step: Step) -> None:
        try:
            for leaf in step.leaves:
                if leaf[:4] == "CHAT":
                    continue
                command = parse(leaf)
                if type(command) is SetProperty:
                    name, _, value, container = command
                    self.properties[name if container == "Module" else f"{container}/{name}"] = value
                elif type(command) is Move:
                    self._move(command)
                elif type(command) is Change:
                    self._change(command)
                elif type(command) is Add:
                    self._add(command)
                elif type(command) is Remove:
                    self._remove(command.id)
                elif type(command) is SetTurn:
                    self.turns[command.tracker] = command.state
                elif type(command) is SetBoards:
                    self.boards[command.map] = command.boards
                elif type(command) is Other and command.kind is None:
                    self.unknown_commands += 1
        except MalformedCommand as error:
            raise step.error(str(error)) from None

    def concerned(self, step: Step) -> set[str]:
        """The ids that a step's commands name, with the present members of any stack among them."""
        ids = {leaf.split("/", 2)[1] for leaf in step.leaves if leaf[:2] in ("M/", "D/", "+/", "-/")}
        return ids.union(
            *([piece.id for piece in self._stacks[id].members] for id in ids if id in self._stacks)
        )

    def _add(self, command: Add) -> None:
        piece_id, piece_type, state = command
        if piece_id == "null":  # The engine makes up an id, so no later command can name this piece.
            piece_id = f"null-{len(self.pieces) + len(self._stacks)}"
        if piece_type == "stack" or piece_type.startswith("deck;"):
            stack = self._stacks[piece_id] = _Stack(
                read_place(state), logged=True, is_deck=piece_type != "stack"
            )
            self._fill(stack, stack.ids_in(state))
        else:
            if piece_id in self.pieces:
                self._unstack(self.pieces[piece_id])
            self.pieces[piece_id] = Piece(piece_id, piece_type, state)

    def _remove(self, piece_id: str) -> None:
        if piece := self.pieces.pop(piece_id, None):
            self._unstack(piece)
        elif stack := self._stacks.pop(piece_id, None):
            stack.place = (None, *stack.place[1:])
            for member in list(stack.members):
                self._unstack(member)
                member.place = stack.place

    def _change(self, command: Change) -> None:
        piece_id, new, old = command
        if piece := self.pieces.get(piece_id):
            place = piece.change(new, old)
            if place is None or place == piece.place:
                return
            # A piece stays where its stack is unless it changes maps. Only a stack that the log names
            # is certain to exist, as a map can have stacking turned off.
            stack = self._stack_of.get(piece)
            if stack is None or not stack.logged or place[0] != piece.place[0]:
                self._unstack(piece)
                piece.place = place
        elif stack := self._stacks.get(piece_id):
            ids = stack.ids_in(new)
            # A stack keeps members that the change knows nothing of; a deck does not.
            known = None if old is None or stack.is_deck else set(stack.ids_in(old))
            stack.place = read_place(new)
            for member in list(stack.members):
                if known is None or member.id in known:
                    self._unstack(member)
                else:
                    member.place = stack.place
            self._fill(stack, ids)

    def _move(self, command: Move) -> None:
        place = command[1:4]
        if piece := self.pieces.get(command.id):
            if command.map is not None:
                self._unstack(piece)
                piece.place = place
                self._land(piece, self.pieces.get(command.under or ""))
            elif piece not in self._stack_of:  # The engine does not take it out of a stack.
                piece.place = place
        elif stack := self._stacks.get(command.id):
            stack.place = place
            for member in stack.members:
                member.place = place
            self._stack_at[place] = stack
        else:
            self.unknown_pieces += 1

    def _land(self, piece: Piece, under: Piece | None) -> None:
        """Puts a moved piece in the stack that the engine finds or makes for it."""
        place = piece.place
        stack = self._stack_of.get(under) if under and under.place == place else None
        if stack is None:
            stack = self._stack_at.get(place)
            if stack and not (stack.place == place and (stack.is_deck or (stack.members and piece.stacks))):
                stack = None
        if stack is None:
            if not piece.stacks:
                return
            stack = self._stack_at[place] = _Stack(place, logged=False)
        stack.members.add(piece)
        self._stack_of[piece] = stack

    def _fill(self, stack: _Stack, ids: list[str]) -> None:
        for piece_id in ids:
            if piece := self.pieces.get(piece_id):
                self._unstack(piece)
                stack.members.add(piece)
                self._stack_of[piece] = stack
                piece.place = stack.place
        if stack.members or stack.is_deck:
            self._stack_at[stack.place] = stack

    def _unstack(self, piece: Piece) -> None:
        if stack := self._stack_of.pop(piece, None):
            stack.members.remove(piece)
