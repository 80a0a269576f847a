"""What each counter's right-click menu offers."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from gamecore.amounts import matches
from gamecore.binding.protocol import DECLARE, EDIT, Intent, declaration_name
from gamecore.binding.text import plain
from gamecore.binding.traits import control_key, named_key
from gamecore.model import Counter, Game

LOSE, REGAIN, RESTORE = "lose", "regain", "restore"
SEND, STATUS, HIDE = "send", "status", "hide"

Action = tuple[str, str]
"""A command's id and choice, SEND and a box, STATUS and a status, or HIDE or a change of steps and ""."""


class Entry(NamedTuple):
    text: str
    key: str
    intent: Intent
    submenu: str = ""


class Menu(NamedTuple):
    declarations: dict[Action, Entry]
    edits: dict[Action, Entry]

    def entries(self) -> list[Entry]:
        return [*self.declarations.values(), *self.edits.values()]

    def key(self, action: str, subject: str = "") -> str:
        """Empty if the menu has no such edit."""
        entry = self.edits.get((action, subject))
        return entry.key if entry else ""


def shortcut(letter: str, taken: set[str]) -> str:
    """Ctrl and the letter, which is then taken; empty if it is not to be had."""
    if len(letter) != 1 or not (letter.isascii() and letter.isalnum()) or control_key(letter) in taken:
        return ""
    taken.add(control_key(letter))
    return control_key(letter)


def grave(game: Game, counter: Counter) -> str | None:
    """Where the counter goes when it is eliminated."""
    return game.box_for(counter, "dead") or game.box_for(counter, "removed")


class Menus:
    """A shortcut means the same on every counter, since one keystroke goes to all that are selected."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._conditions = {value for variable in game.spec.variables.values() for value in variable.values}
        self._menus: dict[object, Menu] = {}
        selectors = [it.who for it in game.commands.values()] + [it.who for it in game.spec.statuses.values()]
        self._selected_by = set(" ".join(chain(game.spec.concealed, *selectors)).split())
        taken: set[str] = set()
        self.command_keys = {id: shortcut(command.key, taken) for id, command in game.commands.items()}
        self._status_keys = {id: shortcut(status.key, taken) for id, status in game.spec.statuses.items()}
        letters = {
            LOSE: "L",
            REGAIN: "G",
            RESTORE: "F",
            "dead": "E",
            "holding": "H",
            "delete": "D",
            HIDE: "M",
        }
        self._keys = {name: shortcut(letter, taken) for name, letter in letters.items()}
        self.delete_key = self._key("delete")
        self._in_cups = {
            at.counter
            for scenario in game.scenarios.values()
            for at in scenario.placements
            if isinstance(at.place, str) and game.spec.boxes[at.place].kind == "cup"
        }

    def _key(self, name: str) -> str:
        return self._keys.get(name) or named_key(name)

    def cups(self, counter: Counter) -> list[str]:
        """The cups that the counter can go into."""
        if counter.kind != "chit" and counter.id not in self._in_cups:
            return []
        boxes = self._game.spec.boxes.items()
        return [
            id for id, box in boxes if box.kind == "cup" and (not box.side or counter.side in ("", box.side))
        ]

    def conceals(self, counter: Counter) -> bool:
        return not counter.unlimited and matches(self._game.spec.concealed, counter.words)

    def has_back(self, counter: Counter) -> bool:
        return bool(self.cups(counter)) or self.conceals(counter)

    def of(self, counter: Counter) -> Menu:
        """Counters that are alike share one object."""
        nature = counter.kind, counter.side, counter.steps > 1, counter.unlimited, counter.id in self._in_cups
        if (likeness := (nature, counter.words & self._selected_by)) not in self._menus:
            self._menus[likeness] = self._menu(counter)
        return self._menus[likeness]

    def _menu(self, counter: Counter) -> Menu:
        game, words = self._game, counter.words | self._conditions
        commands = [id for id, it in game.commands.items() if it.on == "counter" and matches(it.who, words)]
        statuses = [id for id, it in game.spec.statuses.items() if matches(it.who, words)]
        edits = {
            action: Entry(plain(text), key, Intent(EDIT))
            for action, text, key in self._edits(counter, statuses, self.cups(counter))
        }
        return Menu(dict(self._declarations(commands)), edits)

    def _declarations(self, commands: list[str]) -> Iterator[tuple[Action, Entry]]:
        for id in commands:
            command = self._game.commands[id]
            name, intent = plain(command.name or id), Intent(DECLARE, id, "$UnitId$")
            if not command.choices:
                yield (id, ""), Entry(name, self.command_keys[id] or named_key(f"do.{id}"), intent)
            for at, choice in enumerate(command.choices):
                text, key = plain(declaration_name(self._game, id, choice)), named_key(f"do.{id}.{at}")
                yield (id, choice), Entry(text, key, intent._replace(choice=choice), name)

    def _edits(
        self, counter: Counter, statuses: list[str], cups: list[str]
    ) -> Iterator[tuple[Action, str, str]]:
        game = self._game
        for id in statuses:
            name, key = game.spec.statuses[id].name or id, self._status_keys[id]
            yield (STATUS, id), f"{name} on/off", key or named_key(f"status.{id}")
        if self.conceals(counter):
            yield (HIDE, ""), "Hide or reveal", self._key(HIDE)
        dead = grave(game, counter) if counter.kind != "chit" else None
        if counter.steps > 1 or (dead and counter.kind == "unit"):
            yield (LOSE, ""), "Lose a step", self._key(LOSE)
        if counter.steps > 1:
            yield (REGAIN, ""), "Regain a step", self._key(REGAIN)
            yield (RESTORE, ""), "Restore to full strength", self._key(RESTORE)
        if dead:
            yield (SEND, dead), "Eliminate", self._key("dead")
        if (removed := game.box_for(counter, "removed")) and removed != dead:
            yield (SEND, removed), "Eliminate for good" if dead else "Remove from play", self._key("removed")
        if holding := game.box_for(counter, "holding"):
            yield (SEND, holding), f"Send to {game.place_name(holding)}", self._key("holding")
        for cup in cups:
            yield (SEND, cup), f"Return to {game.place_name(cup)}", named_key(f"cup.{cup}")
