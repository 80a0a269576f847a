"""Finds the pictures that a game names: files in its folder, or `archive:NAME` in its art archive."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from gamecore.artspec import forward_slashes
from gamecore.errors import InputError
from gamecore.faults import suggestion
from gamecore.folder import Folder, Layers
from gamecore.settings import ART_FILE

if TYPE_CHECKING:
    from gamecore.catalogue import Record

_ARCHIVED = re.compile(r"archive:\s*(.*?)(?:@([0-9]{1,9}))?", re.IGNORECASE | re.DOTALL)
_ENDINGS = (".png", ".jpg", ".jpeg", ".svg")
_MOST_NAMES_TO_SUGGEST_FROM = 1000


def picture_fault(layers: Layers, name: str) -> str:
    """Why the game cannot have that picture, or nothing if it can."""
    if not _ARCHIVED.fullmatch(name):
        if any(folder.has(name) for folder in layers):
            return ""
        return f"the picture {name!r} is not in the game's folder{_advice(layers[-1], name)}"
    try:
        if not layers[-1].module:
            _find(layers, name)
    except InputError as error:
        return error.cause if error.file == name else f"the archive cannot be read: {error}"
    return ""


def _advice(folder: Folder, name: str) -> str:
    if not name.isprintable():
        return "; write / in place of \\"
    if namesake := _files_by_stem(folder).get(PurePosixPath(name).stem.lower()):
        return f"; did you mean {namesake!r}?"
    return "; copy it there, and give its path from there" * bool(re.match(r"/|\.\./|.:", name))


@lru_cache(maxsize=16)
def _files_by_stem(folder: Folder) -> dict[str, str]:
    """Finds a picture whose folder, letter case or ending was mistyped."""
    root = folder.root
    paths = (path for depth in ("*/*/*", "*/*", "*") for path in sorted(root.glob(depth)))
    return {it.stem.lower(): it.relative_to(root).as_posix() for it in paths if it.suffix.lower() in _ENDINGS}


def read_picture(layers: Layers, name: str) -> tuple[str, bytes]:
    """The file's full name and its content. A master must be as the catalogue says."""
    if _ARCHIVED.fullmatch(name):
        from gamecore.catalogue import read_master

        archive, record = _find(layers, name)
        return str(archive / record.file), read_master(archive, record)
    for folder in reversed(layers):
        if folder.has(name):
            return folder.label(name), folder.read(name)
    raise InputError(layers[-1].label(name), "the picture is not in the game's folder")


def archive_credits(layers: Layers, names: Iterable[str]) -> str:
    """A Markdown table for those of the pictures that come from an archive."""
    archived = {name for name in names if _ARCHIVED.fullmatch(name)}
    if not archived or layers[-1].module:
        return ""
    records = {record.file: record for _, record in (_find(layers, name) for name in sorted(archived))}
    counts = Counter((it.artist, it.source or it.found_in, it.licence) for it in records.values())
    rows = [
        ("Artist", "Source", "Licence", "Pictures"),
        ("---",) * 4,
        *((*credit, str(count)) for credit, count in sorted(counts.items())),
    ]
    cells = ((" ".join(cell.replace("|", "/").split()) or "not stated" for cell in row) for row in rows)
    return "\n".join(["## Art from the archive\n", *(f"| {' | '.join(row)} |" for row in cells)])


def _find(layers: Layers, name: str) -> tuple[Path, Record]:
    match = _ARCHIVED.fullmatch(name)
    assert match
    wanted, version = match.groups()
    archives = list(filter(None, map(_archive, reversed(layers))))
    if not archives:
        raise InputError(name, f'{name!r} needs a line such as archive = "../archive" in {ART_FILE}')
    for archive, index in archives:
        if isinstance(index, InputError):
            raise index.with_traceback(None)
        records = index.get(wanted.lower(), [])
        records = [it for it in records if wanted in (it.name, it.title)] or records
        if len(titles := sorted({it.title for it in records})) > 1:
            records = [it for it in records if it.title == wanted]
            if not records:
                raise InputError(name, f"{name!r} could mean {' or '.join(titles[:5])}; write one of those")
        if chosen := [it for it in records if not version or it.version == int(version)]:
            return archive, chosen[-1]
        if records:
            raise InputError(name, f"the archive has no version {version} of {wanted!r}")
    index = archives[0][1]
    assert not isinstance(index, InputError)
    few = 0 < len(index) <= _MOST_NAMES_TO_SUGGEST_FROM
    fix = suggestion(wanted, index) if few else "check its spelling"
    raise InputError(name, f"the archive has no picture {wanted!r}; {fix}")


@lru_cache(maxsize=16)
def _archive(folder: Folder) -> tuple[Path, dict[str, list[Record]] | InputError] | None:
    """The archive that a game's folder names, and its records by name and by title, in lower case."""
    from gamecore.catalogue import read_catalogue

    setting = folder.toml(ART_FILE).get("archive") if folder.has(ART_FILE) else None
    if not setting or not isinstance(setting, str) or folder.module:
        return None
    archive, index = folder.root / forward_slashes(setting), defaultdict(list)
    try:
        for record in read_catalogue(archive):
            for name in {record.name, record.title}:
                index[name.lower()].append(record)
    except InputError as error:
        return archive, error
    return archive, index
