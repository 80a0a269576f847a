"""Fits a game's grid to a module's hexes, keeping the module's numbers wherever the grid can express them."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from exporter.importer.lattice import Cell, Lattice, is_lettered, numbering_of, prefix_of
from gamecore.hexgrid import Grid, Hex
from gamecore.schema import GridSpec, Sheet
from gamecore.vassal.grid import number

MOST_SHEETS = 100
MOST_MARGIN_SHARE = 0.25
"""Up to this share of hexes with numbers below zero, or before A, is taken to be margin."""


class Fit(NamedTuple):
    grid: Grid
    hexes: dict[Hex, Cell]
    renumbered: int
    """The hexes whose numbers are not the module's."""
    repadded: bool = False
    """The numbers have other leading zeros than the module's."""


class _Scheme(NamedTuple):
    """How numbers follow from positions."""

    stagger: int
    line_step: int
    along_step: int

    def position(self, cell: Cell) -> tuple[int, int]:
        return cell.line, cell.along + self.stagger * (cell.line % 2)

    def offsets(self, cell: Cell) -> tuple[int, int]:
        (line, along), numbers = self.position(cell), cell.numbers or (0, 0)
        return numbers[0] - line * self.line_step, numbers[1] - along * self.along_step


def fit_grid(lattice: Lattice, cells: list[Cell]) -> Fit:
    numbering = numbering_of(lattice.main)
    if numbering is not None:
        lettered = [is_lettered(numbering, axis) for axis in "hv"]
        kept = [
            cell
            for cell in cells
            if not cell.numbers or (cell.numbers[0] >= lettered[0] and cell.numbers[1] >= lettered[1])
        ]
        if not all(lettered) and len(kept) >= (1 - MOST_MARGIN_SHARE) * len(cells):
            names = ("rows", "columns") if lattice.sideways else ("columns", "rows")
            leading = (
                number(numbering, f"{axis}Leading", 1) for axis in "hv" if not is_lettered(numbering, axis)
            )
            widths = {max(0, int(zeros)) + 1 for zeros in leading}
            lines_first = numbering.get("first", "H").startswith("H")
            style = replace(
                GridSpec(),
                order="column-row" if lines_first != lattice.sideways else "row-column",
                letters=names[lettered.index(True)] if any(lettered) else "none",
                separator=numbering.get("sep", ""),
                digits=min(4, max(widths)),
            )
            for fit in _numbered_fits(lattice, kept, style):
                if len(fit.grid.hexes) == len(fit.grid.names):
                    return fit._replace(repadded=widths != {fit.grid.spec.digits})
    frame = _Frame(lattice, cells, _Scheme(0, 1, 1))
    spec = frame.spec(GridSpec(), (1, 1))
    grid = Grid(replace(spec, digits=2 if max(spec.columns, spec.rows) < 100 else 3))
    return Fit(grid, frame.hexes(grid), len(cells))


def _numbered_fits(lattice: Lattice, cells: list[Cell], style: GridSpec) -> Iterator[Fit]:
    """From the most faithful to those that avoid giving two hexes one number."""
    numbered = [cell for cell in cells if cell.numbers]
    sample = numbered[:200] + numbered[:: 1 + len(numbered) // 2000]
    schemes = map(_Scheme._make, product((0, 1), (1, -1), (1, -1)))
    scheme = min(schemes, key=lambda it: len({(cell.surface, it.offsets(cell)) for cell in sample}))
    prefixes = {at: prefix_of(lattice.surfaces[at]) for at in lattice.agreeing}
    groups: dict[tuple[str, tuple[int, int]], list[Cell]] = {}
    for cell in numbered:
        groups.setdefault((prefixes[cell.surface], scheme.offsets(cell)), []).append(cell)
    if not 0 < len(groups) <= MOST_SHEETS:
        return
    ranked = sorted(groups, key=lambda key: -len(groups[key]))
    frame = _Frame(lattice, cells, scheme)
    spec = frame.spec(style, frame.first_numbers(ranked[0][1], frame.start))
    # Where sheets overlap the later one numbers the hex, so the largest goes first.
    sheets = [frame.sheet(*key, groups[key]) for key in ranked] if len(groups) > 1 else []
    lettered = [replace(sheet, prefix=f"{at + 1}-") for at, sheet in enumerate(sheets)]
    for choice, digits in product((sheets, lettered), range(spec.digits, max(spec.digits, 3) + 1)):
        grid = Grid(replace(spec, sheets=choice, digits=digits))
        hexes = frame.hexes(grid)
        same = len(numbered) if choice is sheets else 0
        if sheets and same:
            covering = {hex: at for at, sheet in enumerate(sheets) for hex in _covered(grid, sheet)}
            keys = ((hex, (prefixes[cell.surface], scheme.offsets(cell))) for hex, cell in hexes.items())
            same = sum(ranked[covering[hex]] == key for hex, key in keys)
        yield Fit(grid, hexes, len(cells) - same)


def _covered(grid: Grid, sheet: Sheet) -> Iterator[Hex | None]:
    columns, rows = range(sheet.columns or 0), range(sheet.rows or 0)
    return (grid.at(sheet.left + column, sheet.top + row) for column in columns for row in rows)


class _Frame:
    """The smallest block of lines that holds the cells."""

    def __init__(self, lattice: Lattice, cells: list[Cell], scheme: _Scheme) -> None:
        self.cells, self.scheme, self.sideways = cells, scheme, lattice.sideways
        self.start, self.size = self._block(cells)

    def _block(self, cells: Sequence[Cell]) -> tuple[tuple[int, int], tuple[int, int]]:
        lines, alongs = zip(*map(self.scheme.position, cells), strict=True)
        return (min(lines), min(alongs)), (max(lines) - min(lines) + 1, max(alongs) - min(alongs) + 1)

    def _turned(self, pair: tuple[int, int]) -> tuple[int, int]:
        return (pair[1], pair[0]) if self.sideways else pair

    def _cell(self, position: tuple[int, int]) -> tuple[int, int]:
        return self._turned((position[0] - self.start[0], position[1] - self.start[1]))

    def first_numbers(self, offsets: tuple[int, int], start: tuple[int, int]) -> tuple[int, int]:
        return offsets[0] + start[0] * self.scheme.line_step, offsets[1] + start[1] * self.scheme.along_step

    def spec(self, style: GridSpec, first: tuple[int, int]) -> GridSpec:
        first_is_shifted = self.start[0] % 2 != self.scheme.stagger
        (columns, rows), (first_column, first_row) = self._turned(self.size), self._turned(first)
        column_step, row_step = self._turned((self.scheme.line_step, self.scheme.along_step))
        return replace(
            style,
            columns=columns,
            rows=rows,
            orientation="pointy" if self.sideways else "flat",
            shifted="even" if first_is_shifted == (first[0] % 2 == 0) else "odd",
            first_column=first_column,
            first_row=first_row,
            column_step=column_step,
            row_step=row_step,
        )

    def sheet(self, prefix: str, offsets: tuple[int, int], cells: list[Cell]) -> Sheet:
        start, size = self._block(cells)
        (left, top), (columns, rows) = self._cell(start), self._turned(size)
        column, row = self._turned(self.first_numbers(offsets, start))
        return Sheet(
            prefix=prefix, left=left, top=top, columns=columns, rows=rows, first_column=column, first_row=row
        )

    def hexes(self, grid: Grid) -> dict[Hex, Cell]:
        found = ((grid.at(*self._cell(self.scheme.position(cell))), cell) for cell in self.cells)
        return {hex: cell for hex, cell in found if hex}
