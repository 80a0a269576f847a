"""A VASSAL module or extension: a .vmod, .vmdx or old .mod archive, or the same unpacked in a folder."""

from __future__ import annotations

import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self

from gamecore.errors import InputError
from gamecore.vassal.container import (
    MAX_UNPACKED_BYTES,
    Source,
    archive_errors,
    check_size,
    open_entry,
    parse_xml,
)

if TYPE_CHECKING:
    from lxml.etree import _Element

MAX_BUILD_FILE_BYTES = 128 * 2**20
LITTER = re.compile(r"(^|/)(\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*|__MACOSX/.*)$", re.IGNORECASE)
"""Files that operating systems leave in folders."""
_BUILD_FILES = ("buildFile.xml", "buildFile")
_UTF8_FLAG = 0x800
_CODE_PAGES = ("cp1252", "cp850", "cp1250", "cp852", "cp1251", "cp866", "cp932", "cp949", "gbk", "mac_roman")
_NOT_A_MODULE = "this is not a VASSAL module: it has no buildFile.xml"


def class_name(element: _Element) -> str:
    """The last part of the tag, such as Board for VASSAL.build.module.map.boardPicker.Board."""
    return str(element.tag).rpartition(".")[2]


def children(element: _Element, *class_names: str) -> list[_Element]:
    return [child for child in element if class_name(child) in class_names]


def is_unpacked_module(folder: Path) -> bool:
    return any((folder / entry).is_file() for entry in _BUILD_FILES)


class ModuleFile:
    """From a path, or from bytes with a name for messages. Use it in a `with` block."""

    def __init__(self, source: Source, name: str = "") -> None:
        self.name = name or ("module" if isinstance(source, bytes) else str(source))
        self._archive: zipfile.ZipFile | None = None
        self._files: dict[str, Path] = {}
        if not isinstance(source, bytes) and Path(source).name in _BUILD_FILES and Path(source).is_file():
            source = Path(source).parent
        if isinstance(source, str | PathLike) and (folder := Path(source)).is_dir():
            if not is_unpacked_module(folder):
                advice = "; it is a game's folder, so build it first" * (folder / "game.toml").is_file()
                raise InputError(self.name, _NOT_A_MODULE + advice)
            files = (path for path in folder.rglob("*") if path.is_file())
            self._files = {path.relative_to(folder).as_posix(): path for path in sorted(files)}
        else:
            with archive_errors(self.name):
                self._archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
        infos = self.directory = self._archive.infolist() if self._archive else []
        self.packed = {info.filename: info for info in infos}
        """The ZIP directory, by entry."""
        self.entries = dict.fromkeys(self.packed or self._files).keys()
        """The names of its files, such as "images/map.png"."""
        self.legacy_names: dict[str, str] = {}
        """Entries whose names are not in UTF-8, as VASSAL needs them, with the code page of each."""
        if unmarked := [it for it in infos if not it.flag_bits & _UTF8_FLAG and not it.filename.isascii()]:
            names = self._decode_names([info.orig_filename for info in unmarked])
            self.packed = {names.get(info.orig_filename, info.filename): info for info in infos}
            self.entries = dict.fromkeys(self.packed).keys()

    def _decode_names(self, unmarked: list[str]) -> dict[str, str]:
        """A ZIP archive does not say its code page, so that is the one which gives the build file's names."""
        names, legacy = {}, {}
        for name in unmarked:
            raw = name.encode("cp437")
            try:
                names[name] = raw.decode()
            except UnicodeDecodeError:
                legacy[name] = raw
        if legacy:
            entry = next((entry for entry in _BUILD_FILES if entry in self.entries), _BUILD_FILES[0])
            with ModuleFile.open(self, entry, MAX_BUILD_FILE_BYTES) as file:
                text = file.read().decode(errors="replace")
            sample = [raw.rpartition(b"/")[2] for raw in list(legacy.values())[:20]]
            page = max(_CODE_PAGES, key=lambda it: sum(raw.decode(it, "replace") in text for raw in sample))
            for name, raw in legacy.items():
                names[name] = raw.decode(page, "backslashreplace")
                self.legacy_names[names[name]] = page
        return names

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._archive:
            self._archive.close()

    @contextmanager
    def open(self, entry: str, limit: int = MAX_UNPACKED_BYTES) -> Iterator[IO[bytes]]:
        if entry not in self.entries:
            raise InputError(self.name, f"the module has no {entry}")
        if self._archive:
            name = self.packed[entry].filename
            with archive_errors(self.name, entry), open_entry(self._archive, name, self.name, limit) as file:
                yield file
        else:
            check_size(self.name, entry, self._files[entry].stat().st_size, limit)
            with self._files[entry].open("rb") as file:
                yield file

    def read(self, entry: str, limit: int = MAX_UNPACKED_BYTES) -> bytes:
        with self.open(entry, limit) as file:
            return file.read(limit)

    @cached_property
    def root(self) -> _Element:
        """The build file's root element."""
        for entry in _BUILD_FILES:
            if entry in self.entries:
                return parse_xml(self.read(entry, MAX_BUILD_FILE_BYTES), self.name, entry)
        raise InputError(self.name, _NOT_A_MODULE)

    @property
    def is_extension(self) -> bool:
        return self.root.tag == "VASSAL.build.module.ModuleExtension"

    def image_entry(self, image: str) -> str | None:
        """The file that the engine loads for a picture's name, if the module holds it."""
        path = image[1:] if image.startswith("/") else f"images/{image}"
        names = (path, unicodedata.normalize("NFD", path), f"{path}.gif", image)
        return next((name for name in names if name in self.entries), None)

    def image_size(self, image: str) -> tuple[int, int] | None:
        """From the picture's header. None if it is missing or unreadable, or an SVG not sized in pixels."""
        entry = self.image_entry(image)
        if entry is None:
            return None
        with self.open(entry) as file:
            return _svg_size(file) if entry.lower().endswith(".svg") else bitmap_size(file)


def bitmap_size(file: IO[bytes]) -> tuple[int, int] | None:
    from PIL import Image

    # Image.open refuses big maps as too large to decode, but nothing is decoded here.
    Image.preinit()
    for kind in ("PNG", "JPEG", "GIF", "BMP"):
        file.seek(0)
        try:
            return Image.OPEN[kind][0](file, "").size
        except (SyntaxError, OSError, ValueError):
            continue
    return None


def _svg_size(file: IO[bytes]) -> tuple[int, int] | None:
    from lxml import etree

    try:
        _, svg = next(etree.iterparse(file, ("start",), resolve_entities=False, no_network=True))
        width, height = (
            int(float(svg.get(side, "").removesuffix("px")) + 0.5) for side in ("width", "height")
        )
    except (etree.XMLSyntaxError, ValueError, OverflowError):
        return None
    return width, height
