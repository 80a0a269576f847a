"""The public Python API. Each name is imported on first use, which keeps start-up quick."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from enforcement.replay import replay as replay
    from exporter.build import build as build
    from gamecore.errors import InputError as InputError
    from gamecore.loader import check_game as check_game
    from gamecore.loader import load_game as load_game

_HOMES = {
    "InputError": "gamecore.errors",
    "build": "exporter.build",
    "check_game": "gamecore.loader",
    "load_game": "gamecore.loader",
    "replay": "enforcement.replay",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
