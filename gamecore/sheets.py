"""Reads a game's CSV files as people save them, and merges an extension's rows into its base's."""

import csv
import io
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass
from itertools import islice

from gamecore.errors import InputError
from gamecore.faults import Faults, Spot
from gamecore.folder import Layers
from gamecore.origin import STAND_IN, Origin, parse_origin

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 20
CLEARED = "(none)"
"""In an extension's row, empties a cell; an empty cell there leaves the base's as it is."""


@dataclass(slots=True)
class Row:
    spot: Spot
    cells: dict[str, str]
    """Those that are not empty, by heading in lower case."""
    origins: dict[str, Origin]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def words(self, column: str) -> list[str]:
        return self.cells[column].lower().replace(",", " ").split() if column in self.cells else []


def read_lines(text: str, file: str, first_heading: str) -> Iterator[tuple[int, list[str]]]:
    """The heading row and each row with anything in it, with line numbers. Titles above are skipped."""

    def rows(separator: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                if any(stripped := [cell.strip() for cell in cells]):
                    yield reader.line_num, stripped
        except csv.Error as error:
            raise InputError(file, f"not valid CSV: {error}", f"line {reader.line_num}") from None

    headers = [
        (sum(map(bool, cells)), -at, separator)
        for separator in SEPARATORS
        for at, (_, cells) in enumerate(islice(rows(separator), MOST_TITLE_ROWS))
        if first_heading.lower() in map(str.lower, cells)
    ]
    if not headers:
        raise InputError(
            file, f"no heading row; the first row should name a column {first_heading!r}", "line 1"
        )
    _, skipped, separator = max(headers)
    return islice(rows(separator), -skipped, None)


class Sheet:
    """One file of a game, across its layers."""

    def __init__(
        self,
        layers: Layers,
        name: str,
        faults: Faults,
        *,
        keys: tuple[str, ...],
        columns: Collection[str] | None,
        identify: Callable[[Row], Hashable | None] | None = None,
        default_origin: str = "",
        unsourced: Collection[str] = (),
    ) -> None:
        """`keys` are the columns that identify a row, and `identify` may tidy or reject them.

        Any heading is accepted if `columns` is None. The cells of `unsourced` columns need no origin.
        """
        self.faults = faults
        self.keys = keys
        self.headings: dict[str, str] = {}
        """As typed, by lower-case form."""
        self.rows: dict[Hashable, Row] = {}
        self.file = layers[-1].label(name)
        self.found = False
        self._unsourced = {*unsourced, "remove"}
        for folder in layers.holding(name):
            self.file = folder.label(name)
            try:
                lines = read_lines(folder.text(name), self.file, keys[0])
                self._add(lines, columns, identify, default_origin if folder is layers[0] else "")
            except InputError as error:
                faults.add(Spot(error.file, int(error.place.removeprefix("line ") or 0)), error.cause)
            self.found = True

    def _add(
        self,
        lines: Iterator[tuple[int, list[str]]],
        columns: Collection[str] | None,
        identify: Callable[[Row], Hashable | None] | None,
        default_origin: str,
    ) -> None:
        headings = self._read_headings(*next(lines), columns)
        first_lines: dict[Hashable, int] = {}
        for line, texts in lines:
            spot = Spot(self.file, line)
            cells = {heading: text for heading, text in zip(headings, texts, strict=False) if text}
            if cells.pop("", None) or any(texts[len(headings) :]):
                self.faults.add(spot, "a cell has no heading; put quotes round text that holds the separator")
            cells.pop("notes", None)
            row = Row(spot, cells, {})
            if missing := [column for column in self.keys if column not in cells]:
                self.faults.add(spot, f"the row has no {missing[0]}; fill it in or delete the row")
            elif (key := identify(row) if identify else cells[self.keys[0]].lower()) is None:
                continue
            elif first_lines.setdefault(key, line) != line:
                name = " ".join(cells[column] for column in self.keys)
                fix = "rename or delete one of them"
                self.faults.add(
                    spot, f"duplicate {self.keys[0]} {name!r}, also on line {first_lines[key]}; {fix}"
                )
            else:
                self._merge(key, row, default_origin)

    def _read_headings(self, line: int, typed: list[str], columns: Collection[str] | None) -> list[str]:
        spot, headings = Spot(self.file, line), []
        known = {*self.keys, *(columns or ()), "origin", "remove", "notes"}
        for text in typed:
            heading = text.lower().replace(" origin", "_origin")
            if heading and heading in headings:
                self.faults.add(spot, f"two columns are headed {text!r}; rename or delete one")
            elif heading and heading.removesuffix("_origin") not in known:
                if columns is not None:
                    self.faults.unknown(spot, "column", text, known)
                    heading = "notes"
                elif not heading.endswith("_origin"):
                    self.headings.setdefault(heading, text)
            headings.append(heading)
        return headings

    def _merge(self, key: Hashable, row: Row, default_origin: str) -> None:
        cells, base = row.cells, self.rows.get(key)
        if cells.pop("remove", "no").lower() not in ("no", "false", "0"):
            if self.rows.pop(key, None) is None:
                self.faults.add(row.spot, "there is no such row to remove; check its spelling")
            return
        usual = cells.pop("origin", default_origin)
        stated = {name[:-7]: cells.pop(name) for name in list(cells) if name.endswith("_origin")}
        problems = {}
        for column in cells:
            if column not in self._unsourced and not (base and column in self.keys):
                try:
                    row.origins[column] = parse_origin(stated.get(column, usual))
                except ValueError as error:
                    row.origins[column], problems[str(error)] = STAND_IN, True
        for problem in problems:
            self.faults.add(row.spot, problem)
        if base:
            row.cells = {column: text for column, text in (base.cells | cells).items() if text != CLEARED}
            row.origins = base.origins | row.origins
        self.rows[key] = row
