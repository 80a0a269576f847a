"""What is irregular about a game's logs, whatever its rules."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from enforcement.chains.minutes import LoggedRoll, Minutes, Switch
from enforcement.wording import listed, plural, some_of
from gamecore.phrases import noun_for

if TYPE_CHECKING:
    from enforcement.chains.order import Fork
    from enforcement.chains.survey import Look, Scene, Survey

DAMAGED_STEP = "A step is damaged, and VASSAL skips it when it replays the log."
NO_STEPS = "This is a saved game or an empty log: it has no steps to judge."
HIDDEN_PIECE = "a hidden piece"


class Note(NamedTuple):
    """An irregular finding that still lacks its turn and phase."""

    rule: str
    file: str
    step: int
    message: str
    player: str = ""
    details: dict[str, object] | None = None
    anchor: str = ""
    """What its id follows from, if not from its step."""
    side: str = ""
    units: tuple[str, ...] = ()


def short(file: str) -> str:
    return PurePath(file).name


def shown(roll: LoggedRoll) -> str:
    return ", ".join(map(str, roll.roll.values))


def of_players(line: Sequence[Minutes]) -> Iterator[Note]:
    """One person who plays both sides may change between them freely."""
    if unknown := next((it for it in line if it.movers_unknown), None):
        message = "Mover unknown: a password is blank or shared, so the log cannot show who moved a piece."
        yield Note("log.mover-unknown", unknown.file, 0, message)
    if len({name for it in line for name, _ in it.held}) < 2:
        return
    seats: dict[str, str] = {}
    for minutes in line:
        moved = [(name, side) for name, side in minutes.first_seats.items() if seats.get(name, side) != side]
        for it in (*(Switch(0, name, seats[name], side) for name, side in moved), *minutes.switches):
            message = f"{it.name} changed sides, from {it.old} to {it.new}."
            yield Note("log.side-switch", minutes.file, it.step, message, it.name)
        seats |= minutes.seats


def of_steps(minutes: Minutes, *, every_undo: bool) -> Iterator[Note]:
    file = minutes.file
    if not minutes.marks:
        yield Note("log.no-steps", file, 0, NO_STEPS)
    for step in minutes.dropped:
        yield Note("log.dropped-step", file, step, DAMAGED_STEP)
    for it in minutes.rolls:
        who = it.roll.player
        if it.typed:
            message = (
                f"A line typed by {who or 'a player'} looks like a roll of {shown(it)}; no die was rolled."
            )
            yield Note("log.typed-roll", file, it.step, message, who)
        elif it.step in minutes.undone:
            message = f"A roll of {shown(it)} ({it.roll.purpose}){f' by {who}' * bool(who)} was undone"
            yield Note("log.undone-roll", file, it.step, f"{message} in step {minutes.undone[it.step]}.", who)
    for run in _runs(minutes.undos) if every_undo else ():
        yield Note("log.undo", file, run[0], f"Undo was pressed {plural(len(run), 'time')}.")


def _runs(steps: Sequence[int]) -> Iterator[Sequence[int]]:
    starts = [at for at, step in enumerate(steps) if not at or step != steps[at - 1] + 1]
    return (steps[start:end] for start, end in pairwise([*starts, len(steps)]))


def of_table(log: "Survey", last: "Scene | None") -> Iterator[Note]:
    """`last` is the table whose hidden pieces must not be named."""
    for steps, what in (
        (log.strays, "a piece is moved that is not on the table"),
        (log.jumps, "a piece is moved from where the log had not left it"),
        (log.slipped, "a property is changed from a value that the log had not given it"),
        (log.bad_undos, "an undo does not put the table back as it was"),
    ):
        if steps:
            where = f"{noun_for(len(steps), 'step')} {some_of([str(step) for step in steps])}"
            message = f"In {where}, {what}. The players' tables may have differed."
            yield Note("log.desync", log.name, steps[0], message, details={"steps": steps})
    undone = log.minutes.undone
    for rule, regretted in (("log.reveal", False), ("log.undone-reveal", True)):
        if reveals := [(step, id) for step, id in log.reveals if (step in undone) == regretted]:
            pieces = some_of(
                [f"{_name(id, (log.end, log.start), last)} in step {step}" for step, id in reveals]
            )
            message = f"Turned face up{', and hidden again by Undo' * regretted}: {pieces}."
            yield Note(rule, log.name, reveals[0][0], message)


def of_join(earlier: "Survey", log: "Survey", last: "Scene | None") -> Iterator[Note]:
    end, start = earlier.end, log.start
    versions = [f"{it.module.name} {it.module.version}" for it in (log, earlier) if it.module.name]
    if len(set(versions)) > 1:
        message = f"This log was played on {versions[0]}, and {short(earlier.name)} on {versions[1]}."
        yield Note("log.other-data", log.name, 0, message)
    if ids := sorted(id for id, it in start.definitions.items() if end.definitions.get(id, it) != it):
        names = [_name(id, (end, start), last) for id in ids]
        message = f"The definition of {plural(len(ids), 'piece')} is not as in {short(earlier.name)}"
        yield Note("log.definition", log.name, 0, f"{message}: {some_of(names)}.", details={"pieces": names})
    if changes := list(_differences(end, start, last)):
        yield Note("log.gap", log.name, 0, gap_message(earlier.name, changes), details={"changes": changes})


def gap_message(earlier: str, changes: Sequence[str]) -> str:
    count = plural(len(changes), "difference")
    return f"The log does not begin as {short(earlier)} ended ({count}): {some_of(changes, '; ')}."


def _differences(end: "Scene", start: "Scene", last: "Scene | None") -> Iterator[str]:
    hidden = 0
    for id in sorted(end.looks | start.looks):
        old, new = end.looks.get(id), start.looks.get(id)
        if old == new:
            continue
        if (name := _name(id, (start, end), last)) == HIDDEN_PIECE:
            hidden += 1
        else:
            yield f"{name} {_change(old, new)}"
    yield from [f"{HIDDEN_PIECE} changed"] * hidden
    if end.turns != start.turns:
        yield "the turn tracker changed"
    for name, value in start.properties.items():
        if end.properties.get(name, value) != value:
            yield f"the property {name} changed"


def _change(old: "Look | None", new: "Look | None") -> str:
    def where(look: "Look") -> str:
        return "{} {},{}".format(*look.place)

    if old is None or new is None:
        return f"appeared at {where(new)}" if new else f"vanished from {where(old)}" if old else ""
    changes = [f"moved from {where(old)} to {where(new)}"] * (old.place != new.place)
    changes += ["changed its face or state"] * (old.faces != new.faces)
    changes += ["was hidden" if new.masked else "was revealed"] * (old.masked != new.masked)
    return listed(changes)


def _name(id: str, scenes: Sequence["Scene"], last: "Scene | None") -> str:
    known = [scene for scene in (last, *scenes) if scene and id in scene.looks]
    if last and known and known[0].hides(id):
        return HIDDEN_PIECE
    return known[0].names[id] if known else "a piece"


def of_fork(fork: "Fork") -> Note:
    log, rival = fork.log, fork.rival
    ours, theirs = _rolls(log, fork.shared), _rolls(rival, fork.rival_shared)
    left = plural(len(log.marks) - fork.shared, "step") + "".join(
        f", {short(it.name)}" for it in fork.sequels
    )
    message = (
        f"The same position was played twice, here and in {short(rival.name)}. "
        f"The audit follows that file, and does not judge the rest of this one ({left})."
    )
    if ours and ours != theirs[: len(ours)]:
        message += (
            f" The dice differ: {some_of(ours, '; ')} here, and {some_of(theirs, '; ') or 'none'} there."
        )
    elif not ours:
        message += " No roll was given up."
    firsts = sorted([log.marks[fork.shared], *rival.marks[fork.rival_shared :][:1]])
    details: dict[str, object] = {"other_file": rival.name, "rolls": ours, "other_rolls": theirs}
    return Note("log.fork", log.name, fork.shared + 1, message, details=details, anchor=str(firsts))


def _rolls(log: "Survey", after: int) -> list[str]:
    return [shown(it) for it in log.minutes.rolls if it.step > after and not it.typed]
