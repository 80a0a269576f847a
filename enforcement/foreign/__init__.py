"""Audits logs of modules that hexreferee did not build. Such logs show moves, but never what was meant."""

from os import PathLike

from gamecore.errors import InputError
from gamecore.foreign import is_bound
from gamecore.model import Game


def is_foreign(log: str | PathLike[str], game: Game) -> bool:
    """Whether a VASSAL log is to be read through the game's binding. An imported game can be built too."""
    if not is_bound(game):
        return False
    from enforcement.readers.log_identity import identify

    try:
        identify(log)
    except InputError:
        return True
    return False
