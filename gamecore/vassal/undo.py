"""Works out which step each undo inverts, and so which of a log's actions stand.

An undo erases nothing: it is one more step, made of inverse commands. A later undo can invert that
step too, so `A, B, undo, C, undo, undo` ends with B done again.
"""

from typing import NamedTuple

from gamecore.vassal.commands import Add, Change, Chat, Move, Remove, SetProperty, SetTurn
from gamecore.vassal.logfile import Step

_REMEMBERED_STEPS = 1000
_SEARCHED_STEPS = 100
_UNDO_CHAT = "* UNDO: "
_UNDO_SIGNS = ("UNDO\ttrue", "CHAT" + _UNDO_CHAT)
_INVERTIBLE = ("D/", "M/", "+/", "-/", "CHAT", "MutableProperty\t", "TURN")

_Marks = set[tuple[object, ...]]


class Undo(NamedTuple):
    target: int | None
    """The step inverted, itself perhaps an undo. None if no step of this log matches."""
    original: int | None
    """The ordinary step that this takes back, or does again."""
    redo: bool = False


def is_undo(step: Step) -> bool:
    """Logs older than VASSAL 3.6.7 have no brackets, and show an undo only in its chat."""
    for leaf in step.leaves:  # noqa: SIM110 (any() takes twice as long)
        if leaf.startswith(_UNDO_SIGNS):
            return True
    return False


class UndoTracker:
    """Give `follow` every step of one log, in order."""

    def __init__(self) -> None:
        self.undone: set[int] = set()
        """The ordinary steps that do not stand at present."""
        self._undos: dict[int, Undo] = {}
        self._recent: dict[int, Step] = {}
        self._done: dict[int, _Marks] = {}
        self._pointer = 0

    def follow(self, step: Step) -> Undo | None:
        """What the step undoes, or None for an ordinary step."""
        if step.dropped or not step.number:
            return None
        self._recent[step.number] = step
        self._recent.pop(step.number - _REMEMBERED_STEPS, None)
        self._done.pop(step.number - _REMEMBERED_STEPS, None)
        if not is_undo(step):
            for leaf in step.leaves:
                if leaf.startswith(_INVERTIBLE):
                    self._pointer = step.number
                    break
            return None
        target = self._find_target(step)
        undo = Undo(target, target)
        if target is not None:
            self._pointer = target - 1
            if earlier := self._undos.get(target):
                undo = Undo(target, earlier.original, not earlier.redo)
        if undo.original is not None:
            (self.undone.discard if undo.redo else self.undone.add)(undo.original)
        self._undos[step.number] = undo
        return undo

    def _find_target(self, step: Step) -> int | None:
        """The engine's pointer, if the content agrees. It need not where steps came from another player."""
        if self._pointer and self._pointer not in self._recent:
            return self._pointer
        marks = _marks(step, inverse=True)
        latest = step.number - 1
        for number in (
            self._pointer,
            *range(self._pointer - 1, self._pointer - _SEARCHED_STEPS, -1),
            *range(latest, latest - _SEARCHED_STEPS, -1),
        ):
            if number in self._recent and number not in self.undone:
                if (done := self._done.get(number)) is None:
                    done = self._done[number] = _marks(self._recent[number], inverse=False)
                if marks <= done and bool(marks) == bool(done):
                    return number
        return None


def _marks(step: Step, *, inverse: bool) -> _Marks:
    """What a step does or, with `inverse`, what a step must have done to be undone by it."""
    marks: _Marks = set()
    changed: _Marks = set()
    order = -1 if inverse else 1
    for command in step.commands():
        match command:
            case Move():
                ends = (command.old_map, command.old_x, command.old_y), (command.map, command.x, command.y)
                marks.add(("move", command.id, ends[::order]))
            case SetProperty():
                marks.add(("property", command.name, (command.old, command.new)[::order]))
            case Add() if not command.type.startswith("stack"):
                marks.add(("remove" if inverse else "add", command.id))
            case Remove() if not inverse:
                marks.add(("remove", command.id))
            case Change():
                changed.add(("change", command.id))
            case Chat(message):
                marks.add(("chat",))
                if not inverse or message.startswith(_UNDO_CHAT):
                    marks.add(("chat", message.removeprefix(_UNDO_CHAT) if inverse else message))
            case SetTurn():
                marks.add(("turn", command.tracker))
    # Undoing a removal also changes the piece's stack, which the original step does not mention.
    return marks if inverse and any(mark[0] == "remove" for mark in marks) else marks | changed
