"""What any log says of its players, rolls and undos. Passwords are compared here, and go no further."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from enforcement.dice.patterns import BUILT_IN, IMITATED, Pattern, Reported, read_roll
from gamecore.binding import protocol
from gamecore.vassal.commands import Player, SetProperty, parse
from gamecore.vassal.logfile import Step
from gamecore.vassal.undo import Undo

_TYPED = re.compile(r"(?:<|&lt;)(.{0,100}?)(?:>|&gt;) - (.*)", re.DOTALL)
_VALUES = re.compile(r"\d{1,4}(,\d{1,4}){0,99}")
_NO_SIDES = ("", "<observer>")
_SHORTEST_SOUGHT = 4
"""A shorter password is inside many a name by chance."""


class LoggedRoll(NamedTuple):
    step: int
    roll: Reported
    side: str = ""
    """As in the roster. Only our own modules log it."""
    typed: bool = False


class Switch(NamedTuple):
    step: int
    name: str
    old: str
    new: str


class Minutes:
    """Give `follow` every step of one log, and then call `close`."""

    def __init__(self, file: str, patterns: Sequence[Pattern] = ()) -> None:
        self.file = file
        self.marks: list[int] = []
        """A checksum of each step, by which it is known in any file."""
        self.rolls: list[LoggedRoll] = []
        self.undos: list[int] = []
        self.undone: dict[int, int] = {}
        """The steps that do not stand, each with the step that undid it."""
        self.dropped: list[int] = []
        self.first_seats: dict[str, str] = {}
        self.seats: dict[str, str] = {}
        """Each player's side, by name."""
        self.held: dict[tuple[str, str], None] = {}
        """Each name with each side that it ever had."""
        self.switches: list[Switch] = []
        self.movers_unknown = False
        self._patterns = (*patterns, *BUILT_IN)
        self._imitated = (*patterns, *IMITATED)
        self._names: dict[str, set[str]] = {}

    def follow(self, step: Step, undo: Undo | None) -> None:
        """Raises MalformedCommand."""
        if step.dropped:
            self.dropped.append(step.number)
            return
        has_chat = has_dice = False
        for leaf in step.leaves:
            head = leaf[:2]
            if head == "CH":
                has_chat = True
            elif head == "Mu":
                has_dice = has_dice or "_result\t" in leaf
            elif head == "PL":
                self._seat(leaf, step.number)
        if not step.number:
            self.first_seats = dict(self.seats)
            return
        self.marks.append(crc32("\x1b".join(step.leaves).encode()))
        if undo:
            self.undos.append(step.number)
            if undo.redo:
                self.undone.pop(undo.original or 0, None)
            elif undo.original:
                self.undone[undo.original] = step.number
        elif not (has_chat and self._read_chat(step)) and has_dice:
            self._read_properties(step)

    def close(self) -> None:
        """Withholds a name that gives a password away, and forgets the passwords."""
        self.rolls = [
            it._replace(roll=it.roll._replace(player=self._safe(it.roll.player))) for it in self.rolls
        ]
        self.switches = [it._replace(name=self._safe(it.name)) for it in self.switches]
        self.held = {(self._safe(name), side): None for name, side in self.held}
        self.first_seats = {self._safe(name): side for name, side in self.first_seats.items()}
        self.seats = {self._safe(name): side for name, side in self.seats.items()}
        self._names = {}

    def _safe(self, name: str) -> str:
        for password in filter(None, map(str.casefold, self._names)):
            if password == name.casefold() or (
                len(password) >= _SHORTEST_SOUGHT and password in name.casefold()
            ):
                side = next((side for holder, side in self.held if holder == name), "no side")
                return f"({side}: name withheld)"
        return name

    def _seat(self, leaf: str, step: int) -> None:
        if not (leaf.startswith("PLAYER\t") and isinstance(player := parse(leaf), Player)):
            return
        password, name, side = player
        names = self._names.setdefault(password, set())
        # In a damaged seat, the next one's password may have slid into place of the side.
        if side in _NO_SIDES or leaf.count("\t") != 3 or "\\" in side:
            return
        names.add(name)
        self.movers_unknown |= not password or len(names) > 1
        if step and self.seats.get(name, side) != side:
            self.switches.append(Switch(step, name, self.seats[name], side))
        self.seats[name], self.held[name, side] = side, None

    def _read_chat(self, step: Step) -> bool:
        """Whether the chat reports a true roll."""
        found = False
        for leaf in step.leaves:
            if leaf[:4] != "CHAT":
                continue
            if leaf[4:5] in "<&" and (typed := _TYPED.match(leaf, 4)):
                if roll := read_roll(typed[2], self._imitated, anywhere=True):
                    said = Reported("Typed in the chat", roll.values, typed[1])
                    self.rolls.append(LoggedRoll(step.number, said, typed=True))
            elif (len(self._patterns) > len(BUILT_IN) or "**" in leaf) and (
                roll := read_roll(leaf[4:], self._patterns)
            ):
                self.rolls.append(LoggedRoll(step.number, roll))
                found = True
        return found

    def _read_properties(self, step: Step) -> None:
        """A dice button logs its result and its total, whatever it says in the chat."""
        commands = (parse(leaf) for leaf in step.leaves if leaf.startswith("MutableProperty\t"))
        changes = [it for it in commands if isinstance(it, SetProperty)]
        values = {it.name: it.new for it in changes}
        side = protocol.Intent.parse(values.get(protocol.INTENT, "")).side
        for name, _, value, _ in changes:
            button = name.removesuffix(protocol.RESULT)
            if button != name and f"{button}_total" in values and _VALUES.fullmatch(value):
                own = button.startswith(protocol.DICE)
                player = next((name for name, seat in self.seats.items() if own and seat == side), "")
                roll = Reported(button, tuple(map(int, value.split(","))), player)
                self.rolls.append(LoggedRoll(step.number, roll, side if own else ""))
