"""Changes rows of a CSV file, and leaves every other byte as its owner saved it."""

import csv
import io
from codecs import BOM_UTF8
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from gamecore.folder import decode_text
from gamecore.sheets import column_name, csv_lines, find_headings


@dataclass
class _Line:
    cells: list[str]
    saved: str
    """As it is in the file; empty once it has changed."""


class EditableRows:
    def __init__(
        self, content: bytes, file: str, first_heading: str, identify: Callable[[dict[str, str]], Hashable]
    ) -> None:
        text = decode_text(content, file)
        self._start = BOM_UTF8 * content.startswith(BOM_UTF8)
        self._separator, top = find_headings(text, file, first_heading)
        self._ending = "\r\n" if "\r\n" in text else "\n"
        self._lines: list[_Line] = []
        self._rows: dict[Hashable, _Line] = {}
        saved, done = io.StringIO(text, newline="").readlines(), 0
        for number, cells in csv_lines(text, file, self._separator):
            line, done = _Line(cells, "".join(saved[done:number])), number
            self._lines.append(line)
            if number == top:
                self._headings, self._columns = line, list(map(column_name, cells))
            elif number > top:
                self._rows.setdefault(identify(self._cells(line)), line)

    def _cells(self, line: _Line) -> dict[str, str]:
        return {column: text for column, text in zip(self._columns, line.cells, strict=False) if text}

    def get(self, key: Hashable) -> dict[str, str]:
        """The row's cells that are not empty, by column."""
        return self._cells(self._rows[key]) if key in self._rows else {}

    def put(self, key: Hashable, cells: dict[str, str]) -> None:
        """Replaces or adds a row, with any column that the file lacks. Without cells, deletes it."""
        cells = {column: text for column, text in cells.items() if text}
        if cells == self.get(key):
            return
        if not cells:
            line = self._rows.pop(key)
            line.cells, line.saved = [], ""
            return
        for column in cells:
            if column not in self._columns:
                self._add_column(column)
        if key not in self._rows:
            self._rows[key] = _Line([], "")
            self._lines.append(self._rows[key])
        line = self._rows[key]
        line.cells += [""] * (len(self._columns) - len(line.cells))
        for at, column in enumerate(self._columns):
            if column:
                line.cells[at] = cells.get(column, "")
        line.saved = ""

    def _add_column(self, column: str) -> None:
        """To the right of any cell, so that a stray one does not get its heading."""
        filled = (at for line in self._rows.values() for at, text in enumerate(line.cells, 1) if text)
        added = [*[""] * (max(filled, default=0) - len(self._columns)), column]
        self._columns += added
        self._headings.cells += added
        self._headings.saved = ""

    def content(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self._separator, lineterminator=self._ending)
        for line in self._lines:
            if line.saved:
                text.write(line.saved if line.saved.endswith(("\r", "\n")) else line.saved + self._ending)
            elif line.cells:
                writer.writerow(line.cells)
        return self._start + text.getvalue().encode()
