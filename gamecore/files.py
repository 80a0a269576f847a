"""Writes files so that an interruption leaves the old file or the new one, never a part."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from gamecore.errors import InputError

WINDOWS_DEVICES = "(?:con|prn|aux|nul|com[0-9]|lpt[0-9])"
"""A pattern for the names that Windows allows no file to have."""


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """A hidden name that takes the place of `path` only when the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.filename in (None, str(draft)):
            cause = error.strerror or str(error)
            if isinstance(error, PermissionError) and error.filename2 and path.is_file():
                cause += "; if it is open in a program such as VASSAL or Excel, close it and try again"
            raise OSError(error.errno, cause, str(path)) from error
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only when the block ends without an error."""
    with _draft_of(path) as draft, draft.open("xb") as file:
        yield file


def write_atomically(path: Path, content: bytes) -> None:
    with atomic_file(path) as file:
        file.write(content)


def write_together(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """No file is replaced until all are written, so a full disk leaves no mixture of old and new."""
    with ExitStack() as drafts:
        for name, content in files.items():
            drafts.enter_context(_draft_of(folder / name)).write_bytes(content)
    return [folder / name for name in files]


def write_new(path: Path, content: bytes, *, force: bool = False) -> None:
    """For a file that the user names, which might be work of their own."""
    if not force and path.is_file() and path.stat().st_size and path.read_bytes() != content:
        raise InputError(path, "the file exists; choose another name, or add --force to replace it")
    write_atomically(path, content)


def check_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(folder, "it exists and is not an empty folder; give the name of a new one")


@contextmanager
def filling(folder: Path, names: Iterable[str]) -> Iterator[None]:
    """For a block that writes these files to a new or empty folder, which a failure leaves as it was."""
    check_empty(folder)
    existed = folder.exists()
    try:
        yield
    except BaseException:
        for made in {folder / Path(name).parts[0] for name in names}:
            if made.is_dir():
                shutil.rmtree(made)
            elif made.exists():
                made.unlink()
        if not existed and folder.is_dir():
            folder.rmdir()
        raise
