"""Judges a log or a record."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from enforcement.events import Transcript
from enforcement.findings import Audit
from enforcement.foreign import is_foreign
from enforcement.foreign.events import ForeignPosition
from enforcement.referee import Referee
from gamecore.errors import InputError
from gamecore.loader import load_game
from gamecore.model import Game
from gamecore.schema import Setting

GameSource = str | PathLike[str] | Game


def audit(
    log: str | PathLike[str] | Sequence[str | PathLike[str]],
    game: GameSource | None = None,
    module: str | PathLike[str] | None = None,
    options: Mapping[str, Setting] | None = None,
) -> Audit:
    """Audits a log or record by the data of `game`, of `module`, or of the bundled game that it names.

    Logs of an imported module can be given together, in the order of play.
    """
    return examine(log, game, module, options)[0]


def examine(
    log: str | PathLike[str] | Sequence[str | PathLike[str]],
    game: GameSource | None = None,
    module: str | PathLike[str] | None = None,
    options: Mapping[str, Setting] | None = None,
) -> tuple[Audit, Transcript | None]:
    """The audit, and the whole game as one transcript if there are rules for it."""
    paths = [Path(log)] if isinstance(log, (str, PathLike)) else [Path(path) for path in log]
    transcript = read_chain(paths, find_game(game, module))
    return judge(transcript, options), transcript


def read_chain(paths: Sequence[Path], game: Game | None = None) -> Transcript:
    if len(paths) == 1:
        return read(paths[0], game)
    if not (game and is_foreign(paths[0], game)):
        raise InputError(
            paths[1], "only logs of an imported module can be audited together; give one at a time"
        )
    from enforcement.foreign.reader import read_foreign_logs

    return read_foreign_logs(paths, game)


def find_game(game: GameSource | None, module: str | PathLike[str] | None) -> Game | None:
    if game is not None:
        return game if isinstance(game, Game) else load_game(game)
    if module is not None:
        from gamecore.binding.embedded import game_in_module

        return game_in_module(module)
    return None


def read(path: Path, game: Game | None = None) -> Transcript:
    """A file that VASSAL wrote is known by its content, since logs arrive with any name."""
    with path.open("rb") as file:
        head = file.read(10)
    marked = head.startswith((b"PK", b"!VCS", b"VOBS", b"begin_save"))
    from_vassal = marked or path.suffix.lower() in (".vlog", ".vsav")
    if from_vassal and game and is_foreign(path, game):
        from enforcement.foreign.reader import read_foreign_logs

        return read_foreign_logs([path], game)
    if from_vassal:
        from enforcement.readers.vassal_log import read_log

        return read_log(path, game)
    from enforcement.readers.record import read_record

    return read_record(path, game)


def referee_for(transcript: Transcript, options: Mapping[str, Setting] | None = None) -> Referee:
    if isinstance(position := transcript.position, ForeignPosition):
        from enforcement.foreign.referee import ForeignReferee

        return ForeignReferee(transcript.game, position, options)
    return Referee(transcript.game, position, options)


def judge(transcript: Transcript, options: Mapping[str, Setting] | None = None) -> Audit:
    """A plugin that raises makes the audit incomplete, with the findings made until then."""
    game, referee = transcript.game, None
    try:
        referee = referee_for(transcript, options)
        referee.play(transcript.events)
        referee.finish()
    except Exception as error:
        if isinstance(error, InputError) or not game.spec.ruleset:
            raise
        where = f" at step {referee.event.step} of {referee.event.file}" if referee else ""
        cause = f"the ruleset plugin {game.spec.ruleset!r} failed{where}: {type(error).__name__}: {error}"
        findings = referee.findings if referee else []
        return Audit(
            game=game.id, actions=referee.actions if referee else 0, findings=findings, incomplete=cause
        )
    return Audit(game=game.id, actions=referee.actions, findings=referee.findings, outcome=referee.outcome)
