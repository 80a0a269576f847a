"""The game folder that is being edited. It is read afresh each time, as its owner may be changing it too."""

import re
from codecs import BOM_UTF8
from collections.abc import Hashable
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from exporter.editor.changes import Changes, Shelf, change_hex, change_side, hex_key, side_key
from exporter.editor.rows import EditableRows
from gamecore.artspec import MapImage
from gamecore.errors import InputError
from gamecore.faults import DataFault, Faults
from gamecore.files import write_atomically
from gamecore.folder import Layers, decode_text, find_layers, is_workbook
from gamecore.game_pictures import picture_fault
from gamecore.hexgrid import Grid
from gamecore.loader import read_game
from gamecore.model import Game
from gamecore.origin import parse_origin
from gamecore.settings import ART_FILE
from gamecore.sheets import Row, Sheet

BACKUPS = "backups"


class MapFile(NamedTuple):
    name: str
    keys: tuple[str, ...]
    headings: str


HEXES = MapFile("hexes.csv", ("hex",), "hex,terrain,origin")
HEXSIDES = MapFile("hexsides.csv", ("hex", "neighbour", "feature"), "hex,neighbour,feature,origin")
_KEY = {HEXES: hex_key, HEXSIDES: side_key}


def map_rows(layers: Layers, file: MapFile, grid: Grid) -> dict[Hashable, Row]:
    """Those that count after every layer has had its say."""
    if not layers:
        return {}
    key = _KEY[file]
    sheet = Sheet(
        layers, file.name, Faults(), keys=file.keys, columns=None, identify=lambda row: key(grid, row.cells)
    )
    return sheet.rows


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._backups = folder / BACKUPS / f"{datetime.now():%Y-%m-%d-%H%M%S}"
        self._written: dict[str, bytes] = {}
        self._shelf: Shelf = {}
        game, _ = self.read()
        for file in (HEXES, HEXSIDES):
            self._open(game, file)

    def read(self) -> tuple[Game, list[DataFault]]:
        return read_game(find_layers(self.folder))

    def save(self, changes: Changes) -> None:
        """Writes nothing unless all of it is sound. To save the same changes again does no harm."""
        game, _ = self.read()
        self._check(game, changes)
        files, grid = {}, game.grid
        if changes.hexes:
            rows, base = self._open(game, HEXES), self._inherited(game, HEXES)
            for change in changes.hexes:
                hex = grid.hexes[change.hex]
                change_hex(rows, hex, change, base.get(hex), self._shelf)
            files[_own_name(game, HEXES)] = rows.content()
        if changes.sides:
            rows, base = self._open(game, HEXSIDES), self._inherited(game, HEXSIDES)
            for side in changes.sides:
                key = side_key(grid, msgspec.structs.asdict(side))
                change_side(rows, key, side, base.get(key), self._shelf)
            files[_own_name(game, HEXSIDES)] = rows.content()
        if changes.picture:
            files[ART_FILE] = self._aligned(changes.picture)
        for name, content in files.items():
            self._write(name, content)

    def add_picture(self, content: bytes, extension: str) -> str:
        """Copies a picture into the folder, beside any that are there. Returns its name."""
        names = (f"art/map{f'-{n}' * (n > 1)}.{extension}" for n in count(1))
        paths = ((name, self.folder / name) for name in names)
        name, path = next(it for it in paths if not it[1].exists() or it[1].read_bytes() == content)
        write_atomically(path, content)
        return name

    def _check(self, game: Game, changes: Changes) -> None:
        hexes = game.grid.hexes
        try:
            for change in changes.hexes:
                if change.hex not in hexes:
                    raise KeyError(change.hex)
                _check_cell(change.text)
                if change.text:
                    parse_origin(_check_cell(change.origin))
            for side in changes.sides:
                _check_cell(side.feature)
                if side.origin:
                    parse_origin(_check_cell(side.origin))
                if not game.grid.touch(hexes[side.hex], hexes[side.neighbour]):
                    raise ValueError(f"hexes {side.hex} and {side.neighbour} do not touch")
        except KeyError as error:
            raise InputError(self.folder, f"the grid has no hex {error}; reload the page") from None
        except ValueError as error:
            raise InputError(self.folder, str(error)) from None
        image = changes.picture and changes.picture.image
        if image and (fault := picture_fault(game.layers, image)):
            raise InputError(self.folder, fault)

    def _open(self, game: Game, file: MapFile) -> EditableRows:
        own = game.layers[-1]
        forms = own.forms(file.name)
        if forms and any(map(is_workbook, forms)):
            fix = f"save it as {file.name} instead, or keep the changes in a new folder with --into"
            raise InputError(own.label(forms[-1]), f"the editor cannot write into a workbook; {fix}")
        if not forms and own.replaces(file.name):
            raise InputError(own.label(file.name), "the file is missing, though `replaces` lists it")
        content = own.read(forms[0]) if forms else BOM_UTF8 + f"{file.headings}\n".encode()
        return EditableRows(content, own.label(file.name), file.keys[0], partial(_KEY[file], game.grid))

    def _inherited(self, game: Game, file: MapFile) -> dict[Hashable, Row]:
        *bases, own = game.layers
        return {} if own.replaces(file.name) else map_rows(Layers(bases), file, game.grid)

    def _aligned(self, picture: MapImage) -> bytes:
        path = self.folder / ART_FILE
        content = path.read_bytes() if path.exists() else b""
        try:
            document = tomlkit.parse(decode_text(content, str(path)))
            if picture.image:
                document.setdefault("map", tomlkit.table()).update(msgspec.structs.asdict(picture))
            else:
                document.pop("map", None)
        except (TOMLKitError, AttributeError) as error:
            raise InputError(path, "its table [map] cannot be changed; run `hexreferee check`") from error
        return document.as_string().encode()

    def _write(self, name: str, content: bytes) -> None:
        """Whatever somebody else last wrote there is kept among the backups first."""
        path = self.folder / name
        if (old := path.read_bytes() if path.exists() else None) == content:
            return
        if old is not None and old != self._written.get(name):
            copies = (self._backups / f"{f'{n}-' * (n > 1)}{name}" for n in count(1))
            write_atomically(next(copy for copy in copies if not copy.exists()), old)
        write_atomically(path, content)
        self._written[name] = content


def _own_name(game: Game, file: MapFile) -> str:
    """In the letter case that the owner gave it."""
    return next(iter(game.layers[-1].forms(file.name)), file.name)


def _check_cell(text: str) -> str:
    if re.match(r"\s*[-=+@]", text):
        raise ValueError(f"a spreadsheet would take {text!r} for a formula; begin it with a letter or digit")
    return text
