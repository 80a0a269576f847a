"""Builds games for tabletops.

A target is a function `(game, art) -> {file name: bytes}`, found by the entry point group
`hexreferee.targets`. The targets of one build share one `Art`, so each picture is drawn once.
"""

from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import entry_points
from os import PathLike
from pathlib import Path

from exporter.art import Art
from gamecore.errors import InputError
from gamecore.faults import suggestion
from gamecore.files import write_atomically
from gamecore.loader import load_game
from gamecore.model import Game

TARGET_GROUP = "hexreferee.targets"
ART_CACHE = ".art-cache"

Target = Callable[[Game, Art], Mapping[str, bytes]]


def find_target(name: str) -> Target:
    installed = entry_points(group=TARGET_GROUP)
    if name not in installed.names:
        raise InputError(name, f"no such target; {suggestion(name, sorted(installed.names))}")
    target: Target = installed[name].load()
    return target


def build(
    game: Game | str | PathLike[str],
    out: str | PathLike[str] = "build",
    targets: Iterable[str] | str = "vassal",
) -> list[Path]:
    """Builds a game, a bundled game's name or a folder into `out`, and returns the files written.

    If any target fails, no package is replaced.
    """
    makers = [find_target(name) for name in ([targets] if isinstance(targets, str) else targets)]
    game = game if isinstance(game, Game) else load_game(game)
    folder = Path(out)
    with Art(game, folder / ART_CACHE) as art:
        files = {folder / name: content for make in makers for name, content in make(game, art).items()}
    for path, content in files.items():
        write_atomically(path, content)
    return list(files)


def build_all(
    games: Iterable[str], out: str | PathLike[str] = "build", targets: Iterable[str] = ("vassal",)
) -> Iterable[Path]:
    """Checks every game before it builds any."""
    loaded: dict[str, tuple[str, Game]] = {}
    for name in dict.fromkeys(games):
        game = load_game(name)
        if game.id in loaded:
            clash = f"it has the id {game.id!r}, like {loaded[game.id][0]}, so one would replace the other"
            raise InputError(name, f"{clash}; give it an id of its own in game.toml")
        loaded[game.id] = name, game
    for _, game in loaded.values():
        yield from build(game, out, targets)
