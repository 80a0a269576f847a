"""Which game a log was played with, by what its starting position says."""

from contextlib import closing
from typing import NamedTuple

from gamecore.binding import protocol
from gamecore.errors import InputError
from gamecore.folder import bundled_games
from gamecore.loader import load_game
from gamecore.model import Game
from gamecore.vassal.commands import SetProperty
from gamecore.vassal.container import SavedGame, Source
from gamecore.vassal.logfile import Step, read_steps

ADVICE = "give the module that was played with --module, or its data with --game"


class NotOurs(InputError):
    """A log of a module that hexreferee did not build."""


class Identity(NamedTuple):
    game: str
    fingerprint: str
    scenario: str


def identify(source: Source | SavedGame) -> Identity:
    """What a log or save says of its game. Reads little beyond the starting position."""
    saved = opened(source)
    with closing(read_steps(saved)) as steps:
        return identity_of(saved, properties_of(next(steps)))


def opened(source: Source | SavedGame) -> SavedGame:
    return source if isinstance(source, SavedGame) else SavedGame(source)


def properties_of(snapshot: Step) -> dict[str, str]:
    leaves = [leaf for leaf in snapshot.leaves if leaf.startswith("GlobalProperty\t")]
    commands = Step(snapshot.file, snapshot.number, leaves).commands()
    return {command.name: command.new for command in commands if isinstance(command, SetProperty)}


def identity_of(saved: SavedGame, properties: dict[str, str]) -> Identity:
    names = protocol.GAME_ID, protocol.FINGERPRINT, protocol.SCENARIO
    identity = Identity(*(properties.get(name, "") for name in names))
    if not (identity.game and identity.fingerprint):
        module = saved.metadata()
        played = f"the module {module.name!r}" if module and module.name else "a module"
        raise NotOurs(
            saved.name,
            f"the game was played on {played}, and not from a scenario that hexreferee built, so its moves "
            "cannot be read; 'hexreferee replay' shows the final table of any log",
        )
    return identity


def bundled_game(saved: SavedGame, identity: Identity) -> Game:
    if identity.game not in bundled_games():
        raise InputError(saved.name, f"the log is of {identity.game!r}, which is not bundled; {ADVICE}")
    game = load_game(identity.game)
    if game.fingerprint != identity.fingerprint:
        cause = f"the log was played with other data than the bundled {game.spec.name or game.id}"
        raise InputError(saved.name, f"{cause}; {ADVICE}")
    return game
