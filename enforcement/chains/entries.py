"""Finds the logs among files, folders and ZIP archives. They arrive with any name, so content decides."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Literal, NamedTuple

from msgspec import Struct

from gamecore.errors import InputError
from gamecore.vassal.container import SavedGame, archive_errors, check_size, open_entry

MOST_FILES = 20_000
"""In one archive, with the archives inside it."""
MAX_ARCHIVE_DEPTH = 3
MAX_MEMBER_BYTES = 128 * 2**20
MAX_ARCHIVE_BYTES = 2 * 2**30
_HEAD_BYTES = 2000
_BARE_LOG = (b"!VCS", b"VOBS", b"begin_save")
_OTHER_ARCHIVES = (b"Rar!\x1a\x07", b"7z\xbc\xaf", b"\x1f\x8b\x08", b"ALZ\x01", b"EGGA")
"""RAR, 7-Zip, gzip and the two of ALZip. Passing them over could lose a game."""
_LOG_SUFFIXES = (".vlog", ".vsav")
_MODULE_ENTRIES = {"buildFile", "buildFile.xml"}
_RECORD = re.compile(
    rb'(^|\r)(\xef\xbb\xbf)?[ \t]*game[ \t]+([^\s"#]*[\w\x80-\xff/-]|"[^"\r\n]+")[ \t]*(#|\r|$)',
    re.MULTILINE | re.IGNORECASE,
)


class Entry(NamedTuple):
    """A log or record. It holds no content, so it is cheap to send to another process."""

    path: Path
    members: tuple[str, ...] = ()
    """The way to it through archives."""
    kind: Literal["log", "record", "unreadable"] = "log"
    problem: str = ""
    label: str = ""
    """What to call the path."""

    @property
    def name(self) -> str:
        """Always valid text, though a name on disk may be in some code page."""
        name = "/".join([self.label or str(self.path), *self.members])
        return name.encode(errors="surrogateescape").decode(errors="replace")

    def content(self) -> Path | bytes:
        content: Path | bytes = self.path
        for member in self.members:
            source = io.BytesIO(content) if isinstance(content, bytes) else content
            with archive_errors(self.name), zipfile.ZipFile(source) as archive:
                content = open_entry(archive, member, self.name, MAX_MEMBER_BYTES).read()
        return content

    def saved(self) -> SavedGame:
        if self.problem:
            raise InputError(self.name, self.problem)
        return SavedGame(self.content(), self.name)


class _Allowance(Struct):
    archive: str
    files: int = 0
    size: int = 0

    def spend(self, members: list[zipfile.ZipInfo]) -> None:
        self.files += len(members)
        self.size += sum(member.file_size for member in members)
        check_size(self.archive, "the archive", self.size, MAX_ARCHIVE_BYTES)
        if self.files > MOST_FILES:
            raise InputError(self.archive, f"the archive holds more than the limit of {MOST_FILES:,} files")


def find_entries(paths: Iterable[Path]) -> list[Entry]:
    """In folders and archives, whatever is neither a log nor a record is passed over."""
    entries: dict[tuple[Path, tuple[str, ...]], Entry] = {}
    for path in paths:
        if path.is_dir():
            found = [it for file in sorted(path.rglob("*")) if file.is_file() for it in _in_folder(file)]
        else:
            with path.open("rb") as file:
                is_archive = file.read(2) == b"PK"
                found = _found(Entry(path), file) or ([] if is_archive else [Entry(path, kind="record")])
        if not found:
            raise InputError(path, "it holds no VASSAL log and no record")
        for entry in found:
            entries.setdefault((entry.path.resolve(), entry.members), entry)
    return list(entries.values())


def _in_folder(path: Path) -> list[Entry]:
    try:
        with path.open("rb") as file:
            return [] if _is_litter(path.name) else _found(Entry(path), file)
    except OSError as error:
        return [Entry(path, kind="unreadable", problem=error.strerror or str(error))]


def _is_litter(name: str) -> bool:
    """A Mac puts a small file of its own beside each that it packs or copies."""
    return name.rpartition("/")[2].startswith("._")


def _found(entry: Entry, file: IO[bytes]) -> list[Entry]:
    try:
        return list(_within(entry, file, _Allowance(entry.name)))
    except InputError as error:
        return [entry._replace(kind="unreadable", problem=error.cause)]


def _within(entry: Entry, file: IO[bytes], allowance: _Allowance) -> Iterator[Entry]:
    file.seek(0)
    head, named_log = file.read(_HEAD_BYTES), entry.name.lower().endswith(_LOG_SUFFIXES)
    if head.startswith(_OTHER_ARCHIVES):
        raise InputError(entry.name, "only ZIP archives are opened; put what it holds in its place")
    if not head.startswith(b"PK"):
        if named_log or head.startswith(_BARE_LOG):
            yield entry
        elif _RECORD.search(head) and not entry.members:
            yield entry._replace(kind="record")
        return
    with archive_errors(entry.name), zipfile.ZipFile(file) as archive:
        names = set(archive.namelist())
        if "savedGame" in names or (named_log and not any(it.endswith(_LOG_SUFFIXES) for it in names)):
            yield entry
            return
        if names & _MODULE_ENTRIES:
            return
        if len(entry.members) >= MAX_ARCHIVE_DEPTH:
            raise InputError(entry.name, f"archives are nested deeper than the limit of {MAX_ARCHIVE_DEPTH}")
        allowance.spend(archive.infolist())
        for name in sorted(names):
            if not (name.endswith("/") or _is_litter(name)):
                yield from _member(entry._replace(members=(*entry.members, name)), archive, allowance)


def _member(entry: Entry, archive: zipfile.ZipFile, allowance: _Allowance) -> list[Entry]:
    """A damaged member spoils no other, but a limit on the whole archive ends the search."""
    try:
        with archive_errors(entry.name):
            content = open_entry(archive, entry.members[-1], entry.name, MAX_MEMBER_BYTES).read()
        return list(_within(entry, io.BytesIO(content), allowance))
    except InputError as error:
        if error.file == allowance.archive:
            raise
        return [entry._replace(kind="unreadable", problem=error.cause)]
