"""Whether a package on disk is what a build would write now."""

import re
import zipfile
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from gamecore.errors import InputError
from gamecore.phrases import some
from gamecore.vassal.container import archive_errors, open_entry

_LOCAL_FOLDER = re.compile(rb'"file:///[^"]*[/\\](?=\w+\.\w+")')
_SLACK_BYTES = 2**20


class Stale(NamedTuple):
    path: Path
    cause: str

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def stale_files(folder: Path, files: Mapping[str, bytes]) -> list[Stale]:
    found = (Stale(folder / name, _staleness(folder / name, content)) for name, content in files.items())
    return [it for it in found if it.cause]


def _staleness(path: Path, fresh: bytes) -> str:
    """Why the file is out of date, or nothing if it is not."""
    if not path.is_file():
        return "it has not been built"
    built = path.read_bytes()
    if path.suffix == ".json":  # Tabletop Simulator's saves name the folder in which they were built.
        built, fresh = (_LOCAL_FOLDER.sub(b"", content) for content in (built, fresh))
    if built == fresh:
        return ""
    if not fresh.startswith(b"PK"):
        return "it is out of date"
    try:
        entries = _changed_entries(built, fresh, str(path))
    except InputError as error:
        return error.cause
    return f"it is out of date in {some(entries)}" if entries else ""


def _changed_entries(built: bytes, fresh: bytes, name: str) -> list[str]:
    """Archives are compared by their contents, as computers differ in how they compress."""
    with archive_errors(name), zipfile.ZipFile(BytesIO(built)) as old, zipfile.ZipFile(BytesIO(fresh)) as new:
        olds, news = set(old.namelist()), set(new.namelist())
        changed = olds ^ news
        for entry in olds & news:
            now = new.read(entry)
            if old.getinfo(entry).file_size > 2 * len(now) + _SLACK_BYTES:
                changed.add(entry)
                continue
            with open_entry(old, entry, name, old.getinfo(entry).file_size) as file:
                was = file.read()
            if was != now and (not now.startswith(b"PK") or _changed_entries(was, now, name)):
                changed.add(entry)
    return sorted(changed)
