"""The map editor: a page in the browser, served to this computer alone."""

from os import PathLike
from pathlib import Path

from exporter.editor.server import EditorServer
from exporter.editor.workspace import Workspace
from exporter.starter import new_game
from gamecore.errors import InputError
from gamecore.folder import BUNDLED, GAME_FILE, find_layers


def open_editor(
    game: str | PathLike[str], into: str | PathLike[str] | None = None, port: int = 0
) -> EditorServer:
    """A server that is ready for `serve_forever`.

    With `into`, changes go into that folder, which extends the game and is made if need be. Those to a
    bundled game always do: by default into my-GAME.
    """
    folder = find_layers(game)[-1].root
    if into or _is_bundled(folder):
        folder = _extension(folder.resolve(), Path(into or f"my-{folder.resolve().name}"))
    return EditorServer(Workspace(folder), port)


def _is_bundled(folder: Path) -> bool:
    return folder.resolve().is_relative_to(BUNDLED.resolve())


def _extension(base: Path, folder: Path) -> Path:
    if _is_bundled(folder):
        raise InputError(folder, "it lies among hexreferee's own games; choose another folder with --into")
    if not (folder / GAME_FILE).exists():
        return new_game(folder, base)
    if not any(layer.root.resolve() == base for layer in find_layers(folder)):
        raise InputError(folder, f"its game does not extend {base.name}; choose another folder with --into")
    return folder
