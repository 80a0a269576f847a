"""Reads xlsx and ods files as rows of text."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from fractions import Fraction

from lxml import etree
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from gamecore.errors import InputError

MOST_UNPACKED_BYTES = 256 * 2**20
MOST_CELLS = 5_000_000
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)([0-9]+)["'][^<>]*(?<!/)>""")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def worksheets(content: bytes, file: str) -> dict[str, list[list[str]]]:
    """The rows of each worksheet that is not hidden, from row 1."""
    try:
        _refuse_if_huge(content, file)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            return {
                sheet.name: _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=False))
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            }
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic of the library's Rust code is no Exception.
        fix = "open it and save it again as xlsx or ods, with no password"
        raise InputError(file, f"the file cannot be read as a spreadsheet; {fix}") from error


def _rows(sheet: CalamineSheet) -> list[list[str]]:
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [[_text(cell) for cell in row] for row in rows]


def _text(cell: object) -> str:
    """What was typed, as nearly as the spreadsheet has kept it."""
    if isinstance(cell, float):
        part = Fraction(cell).limit_denominator(12)
        is_recurring = round(cell, 4) != round(cell, 9) and abs(part - cell) < 1e-9
        return str(part) if is_recurring else f"{cell:.9f}".rstrip("0").rstrip(".")
    if isinstance(cell, datetime.date):
        return f"{cell.year:04}-{cell.month:02}-{cell.day:02}"
    return cell.value if isinstance(cell, CellError) else str(cell).strip()


def _refuse_if_huge(content: bytes, file: str) -> None:
    """The library sets memory aside for every cell up to the farthest, and cannot recover if it has none."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(file, f"it unpacks to more than the limit of {MOST_UNPACKED_BYTES >> 20} MiB")
        cells = 0
        for entry in archive.infolist():
            part = archive.read(entry)
            cells += sum(_ods_areas(part)) if entry.filename.lower() == "content.xml" else _xlsx_area(part)
    if cells > MOST_CELLS:
        fix = "delete any stray cell far below or to the right"
        raise InputError(file, f"its sheets span more than the limit of {MOST_CELLS:,} cells; {fix}")


def _xlsx_area(part: bytes) -> int:
    cells = _FILLED_CELL.findall(part)
    width = 0
    for letter in max((column.upper() for column, _ in cells), key=lambda it: (len(it), it), default=b""):
        width = 26 * width + letter - ord("A") + 1
    return width * max((int(row) for _, row in cells), default=0)


def _ods_areas(part: bytes) -> Iterator[int]:
    root = etree.fromstring(part, etree.XMLParser(resolve_entities=False, huge_tree=True))
    for table in root.iter(f"{_ODS}table"):
        width = height = rows = 0
        for row in table.iter(f"{_ODS}table-row"):
            rows += int(row.get(f"{_ODS}number-rows-repeated", 1))
            columns = 0
            for cell in row.iterchildren("{*}*"):
                columns += int(cell.get(f"{_ODS}number-columns-repeated", 1))
                if len(cell) or any(str(name).endswith(("value", "value-type")) for name in cell.attrib):
                    width, height = max(width, columns), rows
        yield width * height
