"""The text files of an art archive, which both the archive's tools and games read. See docs/archive.md."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

from gamecore.errors import InputError
from gamecore.files import write_atomically
from gamecore.folder import decode_text
from gamecore.sheets import csv_text, read_lines

CATALOGUE = "catalogue.csv"
MASTERS = "masters"
FACES = ("front", "back", "")

_FORMULA = re.compile(r"'*[-=+@]")
_MASTER = re.compile(rf"{MASTERS}(/[^./\\:][^/\\:]*)+")


@dataclass(slots=True)
class Record:
    """One version of one picture."""

    game: str = ""
    name: str = ""
    version: int = 1
    counter: str = ""
    face: str = ""
    back: str = ""
    """The name of a front's back, if `counter` and `face` do not tell."""
    artist: str = ""
    source: str = ""
    licence: str = ""
    found_in: str = ""
    added: str = ""
    format: str = ""
    width: str = ""
    height: str = ""
    dpi: str = ""
    colour: str = ""
    profile: str = ""
    bytes: str = ""
    sha256: str = ""
    file: str = ""
    others: dict[str, str] = field(default_factory=dict)
    """Columns that the archivist has added."""

    @property
    def key(self) -> tuple[str, str]:
        return self.game, self.name

    @property
    def title(self) -> str:
        return f"{self.game}/{self.name}" if self.game else self.name


COLUMNS = tuple(it.name for it in fields(Record) if it.name != "others")


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_catalogue(archive: Path) -> list[Record]:
    """In order of game, name and version."""
    path = archive / CATALOGUE
    if not path.is_file():
        raise InputError(archive, f"this is not an archive: it has no {CATALOGUE}")
    records: dict[tuple[str, str, int], Record] = {}
    for line, row in read_table(path, ("name", "game", "version", "sha256", "file"), COLUMNS):
        row["face"], row["sha256"] = row.get("face", "").lower(), row["sha256"].lower()
        version = re.fullmatch(r"([1-9][0-9]{0,8})([.,]0+)?", row.pop("version"))
        for sound, cause in (
            (row["name"], "the row has no name"),
            (version, "the version must be a whole number from 1"),
            (row["face"] in FACES, "the face must be front, back or empty"),
            (re.fullmatch(r"[0-9a-f]{64}", row["sha256"]), "the sha256 must be 64 letters and digits"),
            (_MASTER.fullmatch(row["file"]), f"the file must lie under {MASTERS}/"),
        ):
            if not sound:
                raise InputError(path, cause, f"line {line}")
        assert version
        known = {column: row.pop(column) for column in COLUMNS if column in row}
        record = Record(**known, version=int(version[1]), others=row)
        if records.setdefault((*record.key, record.version), record) is not record:
            raise InputError(path, f"{record.title} has two versions {record.version}", f"line {line}")
    return [records[key] for key in sorted(records)]


def write_catalogue(archive: Path, records: Iterable[Record]) -> None:
    records = sorted(records, key=lambda record: (record.key, record.version))
    others = list(dict.fromkeys(column for record in records for column in record.others))
    rows = (
        [*(str(getattr(it, column)) for column in COLUMNS), *(it.others.get(column, "") for column in others)]
        for it in records
    )
    write_table(archive / CATALOGUE, [*COLUMNS, *others], rows)


def read_master(archive: Path, record: Record) -> bytes:
    content = (archive / record.file).read_bytes()
    if checksum(content) != record.sha256:
        raise InputError(archive / record.file, "the master has changed; restore it from a backup")
    return content


def read_table(
    path: Path, needed: Sequence[str], optional: Collection[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row by heading, with its line. Headings that are `needed` or `optional` may be in any case."""
    lines = read_lines(decode_text(path.read_bytes(), str(path)), str(path), needed[0])
    line, typed = next(lines)
    plain = (heading.lower().replace(" ", "_") for heading in typed)
    headings = [it if it in (*needed, *optional) else own for it, own in zip(plain, typed, strict=True)]
    for heading in (*needed, *filter(None, headings)):
        if headings.count(heading) != 1:
            raise InputError(path, f"there must be one column headed {heading!r}", f"line {line}")
    for line, cells in lines:
        if any(
            cell and not heading for cell, heading in zip(cells, headings + [""] * len(cells), strict=False)
        ):
            cause = "a cell has no heading; put quotes round text that holds the separator"
            raise InputError(path, cause, f"line {line}")
        texts = (cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells)
        row = dict.fromkeys(headings, "") | dict(zip(headings, texts, strict=False))
        row.pop("", None)
        yield line, row


def write_table(path: Path, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    write_atomically(path, as_table(headings, rows))


def as_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """An apostrophe keeps a spreadsheet from taking text for a formula; `read_table` removes it."""
    guarded = ([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in (headings, *rows))
    return csv_text(guarded).encode("utf-8-sig")
