"""Reads a game's sheets as people save them, and merges an extension's rows into its base's."""

import csv
import io
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from itertools import compress, islice
from pathlib import PurePosixPath

from msgspec import Struct

from gamecore.errors import InputError
from gamecore.faults import Faults, Spot
from gamecore.folder import MOST_TEXT_BYTES, Folder, Layers, is_workbook
from gamecore.origin import STAND_IN, Origin, parse_origin

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 20
CLEARED = "(none)"
"""In an extension's row, empties a cell; an empty cell there leaves the base's as it is."""

Line = tuple[int, list[str]]


class Row(Struct, gc=False):
    spot: Spot
    cells: dict[str, str]
    """Those that are not empty, by heading in lower case."""
    origins: dict[str, Origin]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def words(self, column: str) -> list[str]:
        return self.cells[column].lower().replace(",", " ").split() if column in self.cells else []


def read_lines(text: str, file: str, first_heading: str) -> Iterator[Line]:
    """The heading row and each row with anything in it, with line numbers. Titles above are skipped."""
    text = text.replace("\r\n", "\n")
    separator, top = find_headings(text, file, first_heading)
    return (line for line in csv_lines(text, file, separator) if line[0] >= top and any(line[1]))


def csv_lines(text: str, file: str, separator: str) -> Iterator[Line]:
    """Every row, with the number of its last line."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [*map(str.strip, cells)]
    except csv.Error as error:
        raise InputError(file, f"not valid CSV: {error}", f"line {reader.line_num}") from None


def find_headings(text: str, file: str, first_heading: str) -> tuple[str, int]:
    """The separator, and the line of the heading row."""
    found = [
        (*heading_row, separator)
        for separator in SEPARATORS
        if (heading_row := _heading_row(csv_lines(text, file, separator), first_heading))
    ]
    if not found:
        raise _no_headings(file, first_heading)
    _, line, separator = max(found)
    return separator, -line


def _heading_row(lines: Iterable[Line], first_heading: str) -> tuple[int, int] | None:
    """The count of its cells and its negated line, so that the widest and then the first is the greatest."""
    top = islice((line for line in lines if any(line[1])), MOST_TITLE_ROWS)
    wanted = first_heading.lower()
    return max(
        ((sum(map(bool, cells)), -line) for line, cells in top if wanted in map(str.lower, cells)),
        default=None,
    )


def _no_headings(file: str, first_heading: str) -> InputError:
    return InputError(file, f"no heading row; the first row should name a column {first_heading!r}", "line 1")


def sheet_text(folder: Folder, name: str, first_heading: str) -> str:
    """A sheet as CSV, in whichever form the folder has it. Of a workbook, nothing else is kept."""
    form, *others = folder.forms(name)
    file = folder.label(form)
    if others:
        raise InputError(file, f"{others[0]} is there too; keep one, and move the other out of the folder")
    if not is_workbook(form):
        return folder.text(form)
    from gamecore.workbooks import worksheets

    sheets = worksheets(folder.read(form, MOST_TEXT_BYTES), file)
    titles = [title for title, rows in sheets.items() if _heading_row(enumerate(rows), first_heading)]
    own = PurePosixPath(form).stem
    titles = [title for title in titles if title.strip().lower() == own.lower()] or titles
    if not titles:
        raise _no_headings(file, first_heading)
    if len(titles) > 1:
        fix = f"put the rows on one sheet, and name it {own!r}"
        raise InputError(file, f"the sheets {titles[0]!r} and {titles[1]!r} could both be meant; {fix}")
    # With no breaks inside cells, a line's number is that of its row.
    return csv_text([" ".join(cell.splitlines()) for cell in row] for row in sheets[titles[0]])


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def column_name(heading: str) -> str:
    name = heading.lower().replace(" origin", "_origin")
    return "notes" if name in ("remarks", "comments") else name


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
        restore: Callable[[list[str]], list[str]] = list,
    ) -> None:
        """`keys` are the columns that identify a row, and `identify` may tidy or reject them.

        Any heading is accepted if `columns` is None. The cells of `unsourced` columns need no origin.
        `restore` undoes what a spreadsheet does to the headings.
        """
        self.faults = faults
        self.keys = keys
        self.headings: dict[str, str] = {}
        """As typed, by lower-case form."""
        self.rows: dict[Hashable, Row] = {}
        self.file = layers[-1].label(name)
        self.top = Spot(self.file, 1)
        """The heading row."""
        self.found = self.unreadable = False
        self._restore = restore
        self._origins: dict[Hashable, tuple[dict[str, Origin], list[str]]] = {}
        """Rows that are alike share theirs."""
        self._all_keys = columns is not None and not columns
        self._unsourced = {*unsourced, "remove"}
        for folder in layers.holding(name):
            self.file = folder.label(folder.forms(name)[0])
            try:
                lines = read_lines(sheet_text(folder, name, keys[0]), self.file, keys[0])
                self._add(lines, columns, identify, default_origin if folder is layers[0] else "")
            except InputError as error:
                self.unreadable = True
                faults.add(Spot(error.file, int(error.place.removeprefix("line ") or 0)), error.cause)
            self.found = True

    def _add(
        self,
        lines: Iterator[Line],
        columns: Collection[str] | None,
        identify: Callable[[Row], Hashable | None] | None,
        default_origin: str,
    ) -> None:
        headings = self._read_headings(*next(lines), columns)
        first_lines: dict[Hashable, int] = {}
        width, keys = len(headings), set(self.keys)
        sources = [it for it in headings if it.endswith("_origin")]
        for line, texts in lines:
            spot = Spot(self.file, line)
            cells = dict(compress(zip(headings, texts, strict=False), texts))
            if cells.pop("", None) or (len(texts) > width and any(texts[width:])):
                self.faults.add(spot, "a cell has no heading; put quotes round text that holds the separator")
            cells.pop("notes", None)
            row = Row(spot, cells, {})
            if not keys <= cells.keys():
                missing = next(column for column in self.keys if column not in cells)
                self.faults.add(spot, f"the row has no {missing}; fill it in or delete the row")
            elif (key := identify(row) if identify else cells[self.keys[0]].lower()) is None:
                continue
            elif first_lines.setdefault(key, line) != line:
                name = " ".join(cells[column] for column in self.keys)
                fix = "keep one of the rows, or rename one"
                if re.fullmatch(r"[0-9]+\.[0-9]+", name):
                    fix = (
                        f"if a spreadsheet has shortened {name}0, format the cells as text, and type it again"
                    )
                self.faults.add(
                    spot, f"duplicate {self.keys[0]} {name!r}, also on line {first_lines[key]}; {fix}"
                )
            else:
                self._merge(key, row, default_origin, sources)

    def _read_headings(self, line: int, typed: list[str], columns: Collection[str] | None) -> list[str]:
        spot = self.top = Spot(self.file, line)
        headings = []
        known = {*self.keys, *(columns or ()), "origin", "remove", "notes"}
        for text in self._restore(typed):
            heading = column_name(text)
            if heading in headings and heading not in ("", "notes"):
                self.faults.add(spot, f"two columns are headed {text!r}; rename or delete one")
            elif heading and heading.removesuffix("_origin") not in known:
                if columns is not None:
                    self.faults.unknown(spot, "column", text, known)
                    heading = "notes"
                elif not heading.endswith("_origin"):
                    self.headings.setdefault(heading, text)
            headings.append(heading)
        return headings

    def _merge(self, key: Hashable, row: Row, default_origin: str, sources: list[str]) -> None:
        """`sources` are the headings that state the origin of one column."""
        cells, base = row.cells, self.rows.get(key)
        if "remove" in cells and cells.pop("remove").lower() not in ("no", "false", "0"):
            if self.rows.pop(key, None) is None:
                self.faults.add(row.spot, "there is no such row to remove; check its spelling")
            return
        usual = cells.pop("origin", default_origin)
        stated = tuple([(name, cells.pop(name)) for name in sources if name in cells]) if sources else ()
        likeness = tuple(cells), usual, stated, base is not None
        if likeness not in self._origins:
            self._origins[likeness] = self._read_origins(cells, usual, dict(stated), base is not None)
        row.origins, problems = self._origins[likeness]
        for problem in problems:
            self.faults.add(row.spot, problem)
        if base:
            row.cells = {column: text for column, text in (base.cells | cells).items() if text != CLEARED}
            row.origins = base.origins | row.origins
        self.rows[key] = row

    def _read_origins(
        self, columns: Iterable[str], usual: str, stated: dict[str, str], amends: bool
    ) -> tuple[dict[str, Origin], list[str]]:
        """Each column's origin, and what is wrong with them."""
        origins, problems = {}, {}
        for column in columns:
            only_names_it = amends and column in self.keys and not self._all_keys
            if column not in self._unsourced and not only_names_it:
                try:
                    origins[column] = parse_origin(stated.get(f"{column}_origin", usual))
                except ValueError as error:
                    origins[column], problems[str(error)] = STAND_IN, True
        return origins, [*problems]
