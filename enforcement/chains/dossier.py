"""Reads all the files of one game, with its rules if there are any."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from msgspec import Struct, field

from enforcement.chains import checks
from enforcement.chains.checks import Note, short
from enforcement.chains.entries import Entry
from enforcement.chains.minutes import Minutes
from enforcement.dice.patterns import Pattern
from enforcement.events import Transcript
from enforcement.findings import ChainFile
from enforcement.readers.log_identity import NotOurs
from enforcement.readers.vassal_log import read_log, read_logs
from gamecore.errors import InputError
from gamecore.foreign import is_bound
from gamecore.model import Game
from gamecore.vassal.container import SavedGame
from gamecore.vassal.logfile import read_steps, write_steps

if TYPE_CHECKING:
    from enforcement.chains.order import Chain, Link
    from enforcement.chains.survey import Survey

MOST_LOGS = 2000
"""In one game."""
_TOLD_BY_THE_RULES = ("log.gap", "log.desync", "log.other-data", "log.reveal")
"""The reader of our own modules reports these in the game's terms, where they matter."""


class Dossier(Struct):
    transcript: Transcript | None = None
    module: str = ""
    line: list[Minutes] = field(default_factory=list)
    """Of the logs that make up the game. A record has none."""
    others: list[Minutes] = field(default_factory=list)
    abandoned: list[tuple[Minutes, int]] = field(default_factory=list)
    """Each with the steps before it was given up."""
    files: list[ChainFile] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)


def read_dossier(
    entries: Sequence[Entry], game: Game | None, patterns: Sequence[Pattern], *, reveal: bool
) -> Dossier:
    first = entries[0]
    if len(entries) > MOST_LOGS:
        raise InputError(
            first.path, f"one game may have at most {MOST_LOGS:,} logs; try 'hexreferee tournament'"
        )
    if record := next((it for it in entries if it.kind == "record"), None):
        from enforcement.readers.record import read_record

        transcript = read_record(record.path, game)
        if len(entries) > 1:
            raise InputError(
                record.path, "a record is a whole game, so give it alone or use 'hexreferee tournament'"
            )
        steps = transcript.events[-1].step if transcript.events else 0
        return Dossier(
            transcript, files=[ChainFile(file=str(record.path), link="first", steps=steps, judged=steps)]
        )
    if len(entries) == 1:
        minutes = Minutes(first.name, patterns)
        try:
            transcript = read_log(first.saved(), game, minutes)
        except NotOurs:
            pass
        else:
            steps = len(minutes.marks)
            file = ChainFile(file=first.name, link="first", steps=steps, judged=steps)
            return Dossier(transcript, line=[minutes], files=[file])
    return _read_chain(entries, game, patterns, reveal)


def _read_chain(
    entries: Sequence[Entry], game: Game | None, patterns: Sequence[Pattern], reveal: bool
) -> Dossier:
    from enforcement.chains.order import order
    from enforcement.chains.survey import survey

    dossier, surveys = Dossier(), []
    for entry in entries:
        try:
            surveys.append(survey(entry.saved(), patterns))
        except InputError as error:
            dossier.errors.append(error)
    if not surveys:
        raise dossier.errors[0]
    _check_one_game(surveys)
    chain = order(surveys)
    line = [
        it if steps == len(it.marks) else survey(_cut(it.saved, steps), patterns) for it, steps in chain.line
    ]
    saved = [it.saved for it in line]
    if line[0].game:
        dossier.transcript = read_logs(saved, game)
    elif game and is_bound(game):
        from enforcement.foreign.reader import read_foreign_logs

        dossier.transcript = read_foreign_logs(saved, game)
    dossier.module = chain.line[-1].log.module.name
    dossier.line = [it.minutes for it in line]
    dossier.others = [it.minutes for it in surveys]
    for fork in chain.forks:
        dossier.abandoned += [(fork.log.minutes, fork.shared), *((it.minutes, 0) for it in fork.sequels)]
    last = None if reveal else line[-1].end
    for log, link in zip(line, chain.line, strict=True):
        log.module = link.log.module
    notes = [
        *(note for it in line for note in checks.of_table(it, last)),
        *(note for earlier, it in pairwise(line) for note in checks.of_join(earlier, it, last)),
        *map(checks.of_fork, chain.forks),
        *(Note("log.no-steps", it.name, 0, checks.NO_STEPS) for it in chain.saves),
    ]
    dossier.notes = [it for it in notes if not (line[0].game and it.rule in _TOLD_BY_THE_RULES)]
    dossier.files = [*_judged(chain.line), *_left_out(chain)]
    for unread in dossier.errors:
        note = f"Not read: {', '.join(filter(None, (unread.place, unread.cause)))}."
        dossier.files.append(ChainFile(file=unread.file, link="unreadable", note=note))
    return dossier


def _check_one_game(surveys: Sequence["Survey"]) -> None:
    first = surveys[0]
    for log in surveys:
        names = log.module.name, first.module.name
        if log.game != first.game or (not log.game and all(names) and names[0] != names[1]):
            cause = (
                f"it is of another game than {short(first.name)}; 'hexreferee tournament' takes several games"
            )
            raise InputError(log.name, cause)


def _cut(saved: SavedGame, count: int) -> SavedGame:
    """The log with only its first steps."""
    snapshot, *steps = islice((it.leaves for it in read_steps(saved) if not it.dropped), count + 1)
    return SavedGame(write_steps(snapshot, (it or [""] for it in steps)).encode(), saved.name)


def _judged(line: Sequence["Link"]) -> Iterator[ChainFile]:
    for at, (log, steps) in enumerate(line):
        note = f"Follows {short(line[at - 1].log.name)}." if at else "The earliest log."
        if steps < len(log.marks):
            note += f" {short(line[at + 1].log.name)} takes over after step {steps}."
        yield ChainFile(
            file=log.name, link="follows" if at else "first", steps=len(log.marks), judged=steps, note=note
        )


def _left_out(chain: "Chain") -> Iterator[ChainFile]:
    for log, holder in chain.repeats:
        note = f"All of it is in {short(holder.name)} too."
        yield ChainFile(file=log.name, link="repeat", steps=len(log.marks), note=note)
    judged = {link.log for link in chain.line}
    for fork in chain.forks:
        for log in (it for it in (fork.log, *fork.sequels) if it not in judged):
            note = f"Not judged: the game went on in {short(fork.rival.name)} instead."
            yield ChainFile(file=log.name, link="fork", steps=len(log.marks), note=note)
    for log in chain.saves:
        yield ChainFile(file=log.name, link="save", note="A saved game, with no steps.")
