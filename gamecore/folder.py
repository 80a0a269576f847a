"""Finds games, and reads files from a game's folder and from those that it extends."""

from __future__ import annotations

import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import IO, Any

from gamecore.errors import InputError
from gamecore.faults import suggestion

BUNDLED = Path(__file__).parents[1] / "source_data"
GAME_FILE = "game.toml"
SHEET_SUFFIXES = (".csv", ".xlsx", ".ods")
JSON_SCHEMAS = Path(__file__).with_name("schemas")
MOST_LAYERS = 16
MOST_TEXT_BYTES = 32 * 2**20
MOST_FILE_BYTES = 512 * 2**20
_WORD_PROCESSED = re.compile("[\\u00a0\\u2018\\u2019\\u201c\\u201d]")
_TOML_SLIPS = {
    r'"[^"]*\\[^"]': "write / in place of \\",
    r"^[^={]*=\s*-?\d+,\d": "write a decimal with a point, as in 0.5",
    r"=\s*(True|False|TRUE|FALSE|[Yy]es|[Nn]o)\s*([,}#]|$)": "write true or false, in small letters",
    r"=\s*(\d+/\d|0\d|#[0-9a-fA-F]{3}|(?!true|false)[^\W\d])": "put the value in double quotes",
}
_LEADS_OUT = re.compile(r"^/|(^|/)\.\.(/|$)|[\\:]")


class Folder:
    """One game folder. Its paths are strings, as pathlib is slow for thousands of pictures."""

    module = ""
    """The module that holds it, if it is not on disk."""

    def __init__(self, root: Path) -> None:
        self.root, self._prefix = root, str(root / "_")[:-1]
        self._found: set[str] = set()
        self._listings: dict[str, list[str]] = {}

    def label(self, name: str) -> str:
        return self._prefix + name.replace("/", os.sep)

    def has(self, name: str) -> bool:
        """False too for a name that leads out of the folder."""
        if name not in self._found and not _LEADS_OUT.search(name) and self._is_file(name):
            self._found.add(name)
        return name in self._found

    def forms(self, name: str) -> list[str]:
        """The files that stand for a name. A sheet may be CSV, xlsx or ods, named in any letter case."""
        if not name.lower().endswith(SHEET_SUFFIXES) or _LEADS_OUT.search(name):
            return [name] * self.has(name)
        inner = name[: name.rfind("/") + 1]
        if inner not in self._listings:
            self._listings[inner] = sorted(self._names_in(inner))
        return [file for file in self._listings[inner] if _stem(file) == _stem(name) and self.has(file)]

    def _is_file(self, name: str) -> bool:
        return os.path.isfile(self.label(name))  # noqa: PTH113

    def _names_in(self, inner: str) -> Iterable[str]:
        folder = self.root / inner
        return (inner + it.name for it in folder.iterdir()) if folder.is_dir() else ()

    def _open(self, name: str) -> IO[bytes]:
        return open(self.label(name), "rb", buffering=0)  # noqa: PTH123

    def read(self, name: str, limit: int = MOST_FILE_BYTES) -> bytes:
        with self._open(name) as file:
            chunks, size = [], 0
            while chunk := file.read(2**16):
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit:
                    raise InputError(
                        self.label(name), f"the file is larger than the limit of {limit >> 20} MiB"
                    )
        return b"".join(chunks)

    def text(self, name: str) -> str:
        text = decode_text(self.read(name, MOST_TEXT_BYTES), self.label(name))
        if (at := f"\n{text}".find("\n<<<<<<< ")) >= 0:
            cause = "git could not merge here; keep the right rows, and delete the three lines of marks"
            line = text.count("\n", 0, at) + 1
            raise InputError(self.label(name), cause, f"line {line}")
        return text

    def toml(self, name: str) -> dict[str, Any]:
        return parse_toml(self.text(name), self.label(name))

    @cached_property
    def settings(self) -> dict[str, Any]:
        """game.toml as it stands."""
        return self.toml(GAME_FILE)

    def replaces(self, name: str) -> bool:
        """Whether its copy of a file takes the place of the extended game's."""
        names = self.settings.get("replaces")
        return isinstance(names, list) and any(_stem(str(it)) == _stem(name) for it in names)


def _stem(name: str) -> str:
    """What all the names of one sheet have in common."""
    return name.lower().rpartition(".")[0] + "." if name.lower().endswith(SHEET_SUFFIXES) else name


def is_workbook(name: str) -> bool:
    return name.lower().endswith(SHEET_SUFFIXES[1:])


def decode_text(content: bytes, file: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        advice = "save it as UTF-8 (in Excel, 'CSV UTF-8')"
        raise InputError(file, f"the text is not UTF-8; {advice}", f"line {line}") from None


def parse_toml(text: str, file: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).partition(" (at ")
        # A fault in a last line that has no line end is "at end of document".
        number = re.match(r"line (\d+)", place)
        advice = _toml_advice(text.split("\n")[int(number[1]) - 1 if number else -1], cause)
        raise InputError(file, f"not valid TOML: {cause}{advice}", place.rstrip(")")) from None
    except RecursionError:
        raise InputError(file, "not valid TOML: the values nest too deeply") from None


def _toml_advice(line: str, cause: str) -> str:
    if odd := _WORD_PROCESSED.search(line):
        return f"; the line has a {unicodedata.name(odd[0]).lower()}, so retype it in a plain text editor"
    if cause.startswith(("Cannot declare", "Cannot overwrite")):
        return "; it is in the file already, so keep one"
    return next((f"; {advice}" for slip, advice in _TOML_SLIPS.items() if re.search(slip, line)), "")


class Layers(list[Folder]):
    """A game's folders, from the original to the last extension."""

    def holding(self, name: str) -> Iterator[Folder]:
        """The folders whose copies of a file count, in order."""
        holders = [folder for folder in self if folder.forms(name)]
        replacing = (at for at, folder in enumerate(holders) if folder.replaces(name))
        return iter(holders[max(replacing, default=0) :])


def bundled_games() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{GAME_FILE}"))


def find_layers(game: str | PathLike[str]) -> Layers:
    """`game` is a bundled game's name or a folder."""
    layers = Layers([Folder(_locate(game, Path()))])
    while (parent := layers[0].settings.get("extends")) and isinstance(parent, str):
        file, root = layers[0].label(GAME_FILE), layers[0].root
        if len(layers) >= MOST_LAYERS:
            raise InputError(file, f"games extend one another in a circle, or more than {MOST_LAYERS} deep")
        try:
            layers.insert(0, Folder(_locate(parent, root).resolve()))
        except InputError as error:
            raise InputError(file, f"cannot extend {parent!r}: {error.cause}") from None
    return layers


def reference_to(game: str | PathLike[str], folder: Path) -> str:
    """How a game in `folder` names one that it extends."""
    base = _locate(game, Path()).resolve()
    if base.parent == BUNDLED.resolve():
        return base.name
    if base.drive != folder.resolve().drive:
        return base.as_posix()
    return Path(os.path.relpath(base, folder.resolve())).as_posix()


def _locate(game: str | PathLike[str], base: Path) -> Path:
    if isinstance(game, str) and game.lower() in bundled_games():
        return BUNDLED / game.lower()
    path = base / game
    folder = path.parent if path.name == GAME_FILE else path
    if (folder / GAME_FILE).is_file():
        return folder
    if (folder / f"{GAME_FILE}.txt").is_file():
        raise InputError(folder, f"the folder has {GAME_FILE}.txt; rename it {GAME_FILE}")
    if folder.is_dir():
        inner = sorted(str(it.parent) for it in folder.glob(f"*/{GAME_FILE}"))
        advice = f"; did you mean {' or '.join(inner[:3])}?" * bool(inner)
        raise InputError(folder, f"the folder has no {GAME_FILE}{advice}")
    if path.suffix.lower() == ".vmod" and path.is_file():
        fix = "audit takes one with --module, and import makes a game's folder from one"
        raise InputError(game, f"this is a module, not a game's folder; {fix}")
    if path.is_file():
        raise InputError(game, f"this is a file; give the folder that holds the game's {GAME_FILE}")
    beside = [it.parent.name for it in path.parent.glob(f"*/{GAME_FILE}")]
    fix = suggestion(path.name, [*bundled_games(), *beside])
    raise InputError(game, f"no such folder or bundled game; {fix}")
