"""Hex geometry and numbering.

A hex is a small integer, laid out so that each of the six directions is one fixed offset. A set of hexes
is an integer too, with one bit a hex, so that a whole front or supply net is handled in a few operations.

>>> grid = Grid(GridSpec(columns=4, rows=4))
>>> [grid.names[hex] for hex in grid.neighbours(grid.hexes["0202"])]
['0201', '0302', '0303', '0203', '0103', '0102']
"""

import math
from collections.abc import Iterable, Iterator

from gamecore.schema import GridSpec, Sheet

Hex = int
HexSet = int
Point = tuple[float, float]

LINE_SPACING = math.sqrt(3) / 2
"""The distance between straight lines of hexes, where neighbouring centres are 1 apart."""


def hex_set(hexes: Iterable[Hex]) -> HexSet:
    members = 0
    for hex in hexes:
        members |= 1 << hex
    return members


def members(hexes: HexSet) -> Iterator[Hex]:
    """Lowest first. Taking them from the top shrinks the integer as it goes."""
    found = []
    while hexes:
        found.append(highest := hexes.bit_length() - 1)
        hexes ^= 1 << highest
    return reversed(found)


class Grid:
    """Every hex of a rectangular map. `column` and `row` count from 0 at the north-west corner."""

    def __init__(self, spec: GridSpec) -> None:
        self.spec = spec
        self.flat = spec.orientation == "flat"
        lines, length = (spec.columns, spec.rows) if self.flat else (spec.rows, spec.columns)
        first_line = spec.first_column if self.flat else spec.first_row
        self._parity = int((first_line % 2 == 0) == (spec.shifted == "even"))
        stride = self._stride = length + 2
        self.size = (lines + 2) * stride + 2
        """The length of a list indexed by hex. Every neighbour of a hex, on the map or off, is inside it."""
        self.directions: dict[str, int] = (
            {"N": -1, "NE": stride - 1, "SE": stride, "S": 1, "SW": 1 - stride, "NW": -stride}
            if self.flat
            else {"NE": 1 - stride, "E": 1, "SE": stride, "SW": stride - 1, "W": -1, "NW": -stride}
        )
        """Each compass direction's offset, clockwise."""
        self.offsets = tuple(self.directions.values())
        self.cells: dict[Hex, tuple[int, int]] = {}
        """Each hex's column and row."""
        self.names: dict[Hex, str] = {}
        self.axial: list[tuple[int, int]] = [(0, 0)] * self.size
        for sheet in spec.sheets or [Sheet()]:
            self._number(sheet)
        self.hexes: dict[str, Hex] = {name: hex for hex, name in self.names.items()}
        self.everywhere: HexSet = hex_set(self.names)

    def _number(self, sheet: Sheet) -> None:
        spec = self.spec
        first_column = spec.first_column if sheet.first_column is None else sheet.first_column
        first_row = spec.first_row if sheet.first_row is None else sheet.first_row
        rows = [
            (row, self._label(first_row + (row - sheet.top) * spec.row_step, spec.letters == "rows"))
            for row in range(sheet.top, min(spec.rows, sheet.top + (sheet.rows or spec.rows)))
        ]
        for column in range(sheet.left, min(spec.columns, sheet.left + (sheet.columns or spec.columns))):
            number = first_column + (column - sheet.left) * spec.column_step
            across = self._label(number, spec.letters == "columns")
            for row, down in rows:
                line, along = (column, row) if self.flat else (row, column)
                along -= (line + self._parity) // 2
                hex = (line + 1) * self._stride + along + 1
                first, second = (across, down) if spec.order == "column-row" else (down, across)
                self.cells[hex] = column, row
                self.axial[hex] = line, along
                self.names[hex] = f"{sheet.prefix}{first}{spec.separator}{second}"

    def _label(self, number: int, lettered: bool) -> str:
        if lettered:
            repeats, letter = divmod(number - 1, 26)
            return chr(ord("A") + letter) * (repeats + 1)
        digits = self.spec.digits
        return str(number % 10**digits if self.spec.wraps else number).zfill(digits)

    def at(self, column: int, row: int) -> Hex | None:
        line, along = (column, row) if self.flat else (row, column)
        hex = (line + 1) * self._stride + along - (line + self._parity) // 2 + 1
        return hex if self.cells.get(hex) == (column, row) else None

    def find(self, name: str) -> Hex | None:
        """The hex with this number, in any letter case, even if a spreadsheet has turned 0802 into 802."""
        hex = self.hexes.get(name)
        return hex or self.hexes.get(name.upper()) or self.hexes.get(name.zfill(2 * self.spec.digits))

    def neighbours(self, hex: Hex) -> list[Hex]:
        return [hex + offset for offset in self.offsets if hex + offset in self.names]

    def touch(self, a: Hex, b: Hex) -> bool:
        return b - a in self.offsets

    def distance(self, a: Hex, b: Hex) -> int:
        (line_a, along_a), (line_b, along_b) = self.axial[a], self.axial[b]
        lines, along = line_b - line_a, along_b - along_a
        return (abs(lines) + abs(along) + abs(lines + along)) // 2

    def between(self, a: Hex, b: Hex) -> list[Hex]:
        """The hexes on any shortest way from one to the other, without the ends."""
        found: dict[Hex, None] = {}
        ring = [a]
        for left in range(self.distance(a, b) - 1, 0, -1):
            ring = list(
                {hex for last in ring for hex in self.neighbours(last) if self.distance(hex, b) == left}
            )
            found.update(dict.fromkeys(ring))
        return list(found)

    def is_shifted(self, line: int) -> bool:
        """Whether this column of flat hexes sits half a hex south, or this row of pointy ones half east."""
        return (line + self._parity) % 2 == 1

    def centre(self, hex: Hex) -> Point:
        """East and south of the north-west hex's centre, where neighbouring centres are 1 apart."""
        line, along = self.axial[hex]
        across, down = line * LINE_SPACING, along + line / 2
        return (across, down) if self.flat else (down, across)

    def corners(self, hex: Hex) -> list[Point]:
        """Clockwise; side `i`, from corner `i` to the next, faces direction `i`."""
        x, y = self.centre(hex)
        angles = (math.radians(60 * corner - (120 if self.flat else 90)) for corner in range(6))
        return [(x + math.cos(angle) / math.sqrt(3), y + math.sin(angle) / math.sqrt(3)) for angle in angles]

    def side(self, a: Hex, b: Hex) -> tuple[Point, Point]:
        """The ends of the hexside between two hexes that touch."""
        corners, direction = self.corners(a), self.offsets.index(b - a)
        return corners[direction], corners[(direction + 1) % 6]

    def nearest(self, x: float, y: float) -> Hex | None:
        """The hex that holds a point given as by `centre`, or None off the map."""
        across, down = (x, y) if self.flat else (y, x)
        before, centres = math.floor(across / LINE_SPACING), []
        for line in before, before + 1:
            along = math.floor(down - line / 2 + 0.5)
            centres.append(
                ((across - line * LINE_SPACING) ** 2 + (down - along - line / 2) ** 2, line, along)
            )
        _, line, along = min(centres)
        along += (line + self._parity) // 2
        return self.at(line, along) if self.flat else self.at(along, line)

    def span(self, a: Hex, b: Hex) -> list[Hex]:
        """The block of columns and rows with these two hexes at opposite corners."""
        (left, right), (top, bottom) = map(sorted, zip(self.cells[a], self.cells[b], strict=True))
        block = (self.at(column, row) for column in range(left, right + 1) for row in range(top, bottom + 1))
        return [hex for hex in block if hex]
