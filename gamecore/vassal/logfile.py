"""The command tree of a log or save, streamed: a snapshot, then one step for each action of a player."""

from collections.abc import Generator, Iterable, Iterator

from msgspec import Struct

from gamecore.errors import InputError
from gamecore.vassal.commands import Command, MalformedCommand, parse
from gamecore.vassal.container import SavedGame
from gamecore.vassal.sequence import decode, encode, separator

MAX_NESTING = 500
MAX_GROUP_CHARACTERS = 128 * 2**20
_ESC = "\x1b"
_LOG = "LOG\t"
_TOO_DEEP = "\\" * MAX_NESTING + _ESC


class Step(Struct, frozen=True, gc=False):
    """Step 0 is the snapshot. The logged steps count from 1, as the engine counts them."""

    file: str
    number: int
    leaves: list[str]
    """The commands as text, in order of execution, without `LOG` prefixes and empty ones."""
    dropped: bool = False
    """The engine refuses this step, as part of it is not marked as logged. It has no leaves and is not
    counted, so the next step has the same number."""

    def commands(self) -> list[Command]:
        try:
            return [parse(leaf) for leaf in self.leaves]
        except MalformedCommand as error:
            raise self.error(str(error)) from None

    def error(self, cause: str) -> InputError:
        return InputError(self.file, cause, f"step {self.number}" if self.number else "starting position")

    def __repr__(self) -> str:
        return f"<Step {self.number} of {self.file}>"


def read_steps(game: SavedGame) -> Generator[Step, None, None]:
    """The snapshot, then each step. Damage can show as late as the end, so read it all before judging."""
    name = game.name
    snapshot: list[str] = []
    complete = False
    begun = False
    number = 1
    for group in _groups(game):
        if not complete:
            complete = group.rstrip() == "end_save"
            if not complete and group != "begin_save":
                snapshot += filter(None, _leaves(group, name))
            continue
        leaves = _plain_step(group)
        dropped = False
        if leaves is None:
            leaves = [leaf for leaf in _leaves(group, name) if leaf.strip()]
            if not leaves or not leaves[0].startswith(_LOG):
                if begun and leaves:
                    raise InputError(name, "a command stands outside any step", f"after step {number - 1}")
                snapshot += leaves
                continue
            dropped = not all(leaf.startswith(_LOG) for leaf in leaves)
            leaves = [] if dropped else [leaf[4:] for leaf in leaves if leaf[4:] not in ("", "null")]
        if not begun:
            yield Step(name, 0, snapshot)
            snapshot, begun = [], True
        yield Step(name, number, leaves, dropped)
        number += not dropped
    if not complete:
        raise InputError(name, "the file is cut short: the starting position has no end")
    if not begun:
        yield Step(name, 0, snapshot)


def write_steps(snapshot: Iterable[str], steps: Iterable[Iterable[str]] = ()) -> str:
    """The command text of a save, or with `steps` of a log, for `container.write_saved_game`."""
    logged = (encode([_LOG + leaf for leaf in step], _ESC) for step in steps)
    return encode(["begin_save", *snapshot, "end_save", *logged], _ESC)


def _groups(game: SavedGame) -> Iterator[str]:
    """The top-level tokens, still escaped."""
    split = separator(_ESC).split
    unfinished: list[str] = []
    size = 0
    held = ""
    started = False
    for chunk in game.text():
        chunk = held + chunk
        if not started:
            if len(chunk) < len("begin_save"):
                held = chunk
                continue
            if not chunk.startswith("begin_save"):
                break
            started = True
        # Final backslashes may escape the first character of the next chunk.
        cut = max(len(chunk.rstrip("\\")), len(chunk) - MAX_NESTING)
        held = chunk[cut:]
        *finished, rest = split(chunk[:cut])
        if finished:
            finished[0] = "".join([*unfinished, finished[0]])
            unfinished, size = [], 0
            yield from finished
        if _TOO_DEEP in rest:
            raise _too_deep(game.name)
        unfinished.append(rest)
        size += len(rest)
        if size > MAX_GROUP_CHARACTERS:
            limit = MAX_GROUP_CHARACTERS // 2**20
            raise InputError(game.name, f"one group of commands is longer than the limit of {limit} MiB")
    if not started:
        raise InputError(game.name, "this is not a VASSAL log or save")
    yield "".join(unfinished) + held


def _plain_step(group: str) -> list[str] | None:
    """The leaves of a step that has no quotes and no unlogged part, as nearly all have. Otherwise None."""
    parts = group.split(_ESC)
    last = parts.pop()
    leaves = []
    for part in parts:
        if part != "LOG\tnull\\":
            if part[:4] != _LOG:
                return None
            leaf = part[4:].rstrip("\\")
            if len(part) - len(leaf) > MAX_NESTING:
                return None
            if leaf and leaf != "null":
                leaves.append(leaf)
    if last[:4] != _LOG:
        return None
    if last not in (_LOG, "LOG\tnull"):
        leaves.append(last[4:])
    return leaves


def _leaves(group: str, name: str) -> Iterator[str]:
    if _TOO_DEEP in group:
        raise _too_deep(name)
    pending = [(group, 0)]
    while pending:
        text, depth = pending.pop()
        if depth > MAX_NESTING:
            raise _too_deep(name)
        if not text.startswith("'") and _ESC + "'" not in text:
            # With no quotes, the backslashes before a separator only say how deep it is.
            *parts, last = text.split(_ESC)
            yield from (part.rstrip("\\") for part in parts)
            yield last
        elif (tokens := decode(text, _ESC)) == [text]:
            yield text
        else:
            pending += ((token, depth + 1) for token in reversed(tokens))


def _too_deep(name: str) -> InputError:
    return InputError(name, f"commands are nested deeper than the limit of {MAX_NESTING} levels")
