"""The game data that a module carries, so that its logs can be judged with nothing else at hand."""

import io
from collections.abc import Container, Iterable
from os import PathLike
from pathlib import Path
from typing import IO

import msgspec

from gamecore.credits import CREDITS, licences
from gamecore.errors import InputError
from gamecore.folder import GAME_FILE, MOST_LAYERS, Folder, Layers, is_workbook
from gamecore.loader import load_game
from gamecore.model import Game
from gamecore.sheets import sheet_text
from gamecore.vassal.modulefile import ModuleFile

_ROOT = "hexreferee"
_PICTURES = f"{_ROOT}/pictures.json"
"""Lists the empty files, which is far quicker than an entry for each."""
_FILES = (GAME_FILE, "art.toml", CREDITS)
_SHEETS = {"hexes.csv": "hex", "hexsides.csv": "hex", "counters.csv": "id", "sections.csv": "section"}
"""Each with the heading of its first column."""
_MOST_BYTES = 128 * 2**20


class NoGameData(InputError):
    """A module that hexreferee did not build."""


class _CarriedFolder(Folder):
    def __init__(self, module: str, entry: str, files: dict[str, bytes]) -> None:
        super().__init__(Path(module, entry))
        self.module = module
        self._files = {name[len(entry) :]: it for name, it in files.items() if name.startswith(entry)}

    def _is_file(self, name: str) -> bool:
        return name in self._files

    def _names_in(self, inner: str) -> Iterable[str]:
        return (name for name in self._files if name.startswith(inner))

    def _open(self, name: str) -> IO[bytes]:
        if not self.has(name):
            raise InputError(self.label(name), "the module lacks this file")
        return io.BytesIO(self._files[name])


def game_entries(game: Game) -> dict[str, bytes]:
    files = game_files(game)
    empty = [name for name, content in files.items() if not content]
    listing = {_PICTURES: msgspec.json.encode(empty)} if empty else {}
    return {name: content for name, content in files.items() if content} | listing


def game_files(game: Game) -> dict[str, bytes]:
    """Only files that the game names: its folder may hold others that are not for players.

    So may a workbook, of which only the game's rows go in, as CSV.
    """
    spec = game.spec
    sheets = (
        _SHEETS
        | {f"tables/{id}.csv": table.rows for id, table in spec.tables.items()}
        | {f"scenarios/{name}": "counter" for scenario in spec.scenarios.values() for name in scenario.setup}
    )
    # The loader asks only that pictures exist, and the module has them already.
    pictures = {name for counter in game.counters.values() for name in counter.art}
    pictures |= {spec.art.map.image, spec.art.font, *spec.art.charts.values()} - {""}
    entries: dict[str, bytes] = {}
    for at, folder in enumerate(game.layers):
        files = {name: b"" for name in pictures if folder.has(name)}
        files |= {name: _text_file(folder, name) for name in _FILES if folder.has(name)}
        for name, heading in sheets.items():
            for form in folder.forms(name):
                if is_workbook(form):
                    files[f"{form.rpartition('.')[0]}.csv"] = sheet_text(folder, name, heading).encode()
                else:
                    files[form] = _text_file(folder, form)
        entries |= {f"{_ROOT}/{at}/{name}": files[name] for name in sorted(files)}
    return entries | {f"{_ROOT}/licences/{name}": text for name, text in licences(game).items()}


def _text_file(folder: Folder, name: str) -> bytes:
    """With one kind of line end, so that a checkout on Windows builds the same module."""
    return folder.read(name).replace(b"\r\n", b"\n")


def holds_game(entries: Container[str]) -> bool:
    return f"{_ROOT}/0/{GAME_FILE}" in entries


def game_in_module(path: str | PathLike[str]) -> Game:
    """The game from which a module was built. Leaves no file open."""
    name, files, room = str(path), dict[str, bytes](), _MOST_BYTES
    with ModuleFile(path) as module:
        for entry in module.entries:
            if entry.startswith(f"{_ROOT}/"):
                files[entry] = module.read(entry, room)
                room -= len(files[entry])
    try:
        files = dict.fromkeys(msgspec.json.decode(files.get(_PICTURES, b"[]"), type=list[str]), b"") | files
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise InputError(name, "the list of pictures is damaged", _PICTURES) from None
    folders = (_CarriedFolder(name, f"{_ROOT}/{at}/", files) for at in range(MOST_LAYERS))
    layers = Layers(folder for folder in folders if folder.has(GAME_FILE))
    if not layers:
        raise NoGameData(name, "the module holds no game data, as hexreferee did not build it; use --game")
    return load_game(layers)
