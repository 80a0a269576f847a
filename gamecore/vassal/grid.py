"""The names that a board's grid gives to points: hexes, squares, regions and zones."""

from collections.abc import Callable, Sequence
from math import floor, isfinite, sqrt
from typing import NamedTuple

from lxml.etree import _Element

from gamecore.vassal.formats import can_fill, fill
from gamecore.vassal.modulefile import children, class_name

Point = tuple[int, int]
Size = tuple[int, int]
Grid = Callable[[int, int], str | None]
"""Names a point given in board pixels. May raise Unsupported."""

_MAX_CELL_NUMBER = 10**5
_MAX_LEADING_ZEROS = 20


class Unsupported(Exception):
    """The engine has a name for the point, but we cannot tell which. The text says why."""


class Outline(NamedTuple):
    corners: Sequence[Point]
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, corners: Sequence[Point]) -> "Outline":
        xs, ys = zip(*corners, strict=True)
        return cls(corners, min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def parse(cls, path: str) -> "Outline | None":
        """From "x,y;x,y;...". None if that is empty. Raises ValueError."""
        pairs = (pair.split(",") for pair in path.split(";") if pair.strip())
        corners = [(int(x), int(y)) for x, y in pairs]
        return cls.of(corners) if corners else None

    @property
    def size(self) -> Size:
        return self.right - self.left, self.bottom - self.top

    def holds(self, x: int, y: int) -> bool:
        """The even-odd rule. As in Java, only the left and top edges are inside."""
        corners, left, top, right, bottom = self
        inside = False
        if left <= x < right and top <= y < bottom:
            for (x1, y1), (x2, y2) in zip(corners, [*corners[1:], corners[0]], strict=True):
                if (y1 > y) != (y2 > y) and x - x1 < (y - y1) * (x2 - x1) / (y2 - y1):
                    inside = not inside
        return inside


def read_zones(grid: _Element) -> list[tuple[_Element, Outline]]:
    """The zones of a zoned grid. The first that holds a point names it."""
    try:
        outlines = [(zone, Outline.parse(zone.get("path", ""))) for zone in children(grid, "Zone")]
    except ValueError:
        raise Unsupported("a zone's outline is not a list of points") from None
    return [(zone, outline) for zone, outline in outlines if outline]


def read_grid(container: _Element, size: Size) -> Grid:
    """The grid of a board or a zone of that size."""
    for element in container:
        kind = class_name(element)
        if kind == "ZonedGrid":
            return _zones(element, size)
        if kind == "RegionGrid":
            return _regions(element)
        if kind in ("HexGrid", "SquareGrid"):
            return _numbered(element, size)
        if kind.endswith("Grid"):
            return _unsupported(f"its grid, {kind}, is not supported")
    return _nameless


def number(element: _Element, attribute: str, default: float) -> float:
    try:
        value = float(element.get(attribute, default))
    except ValueError:
        value = float("nan")
    if not isfinite(value) or abs(value) >= 2**31:
        raise Unsupported(f"the {attribute} of its {class_name(element)} is not a usable number")
    return value


def _nameless(x: int, y: int) -> None:
    return None


def _unsupported(reason: str) -> Grid:
    def refuse(x: int, y: int) -> str:
        raise Unsupported(reason)

    return refuse


def flag(element: _Element, attribute: str, default: str = "false") -> bool:
    return element.get(attribute, default).lower() == "true"


def _nearest(value: float) -> int:
    """Java's rounding, which takes halves upwards."""
    return floor(value + 0.5)


def _spacing(grid: _Element, attribute: str, default: float) -> float:
    if (value := number(grid, attribute, default)) < 1:
        raise Unsupported(f"the {attribute} of its grid is less than a pixel")
    return value


def hex_geometry(grid: _Element) -> tuple[float, float, float, float]:
    """`x0`, `y0`, `dx` and `dy`, which a sideways grid applies with x and y swapped."""
    dy = _spacing(grid, "dy", 64)
    return number(grid, "x0", 0), number(grid, "y0", 32), _spacing(grid, "dx", sqrt(3) / 2 * dy), dy


def hex_cells(grid: _Element, numbering: _Element, size: Size) -> Callable[[int, int], Point]:
    """Gives a point's column and row, before the numbering's offsets."""
    x0, y0, dx, dy = hex_geometry(grid)
    sideways, stagger = flag(grid, "sideways"), flag(numbering, "stagger", "true")
    # The engine divides the height by dx and the width by dy, whichever way the grid lies.
    last_column, last_row = _nearest(size[0] / dy), _nearest(size[1] / dx)
    columns_descend, rows_descend = flag(numbering, "hDescend"), flag(numbering, "vDescend")
    if sideways:
        last_column, last_row = last_row, last_column
        columns_descend, rows_descend = rows_descend, columns_descend

    def cell(x: int, y: int) -> Point:
        if sideways:
            x, y = y, x
        column = _nearest((x - x0) / dx)
        lowered = column % 2
        row = _nearest((y - y0 - lowered * dy / 2) / dy) + (lowered if stagger else 0)
        return last_column - column if columns_descend else column, last_row - row if rows_descend else row

    return cell


def _square_cells(grid: _Element, numbering: _Element, size: Size) -> Callable[[int, int], Point]:
    dx, dy = _spacing(grid, "dx", 48), _spacing(grid, "dy", 48)
    x0, y0 = number(grid, "x0", 24), number(grid, "y0", 24)

    def cell(x: int, y: int) -> Point:
        # The engine rounds the row towards zero, but not the column.
        column, row = _nearest((x - x0) / dx), int((y - y0) / dy + 0.5)
        return (
            _nearest(size[0] / dx) - column if flag(numbering, "hDescend") else column,
            _nearest(size[1] / dy) - row if flag(numbering, "vDescend") else row,
        )

    return cell


def _numbered(grid: _Element, size: Size) -> Grid:
    numbering = next((child for child in grid if class_name(child).endswith("Numbering")), None)
    if numbering is None:
        return _nameless
    if class_name(numbering) != class_name(grid) + "Numbering":
        return _unsupported(f"its numbering, {class_name(numbering)}, is not supported")
    template = numbering.get("locationFormat", "$gridLocation$")
    if not can_fill(template, "gridLocation", "row", "column"):
        return _unsupported("its location format needs the engine to evaluate it")
    cell = (hex_cells if class_name(grid) == "HexGrid" else _square_cells)(grid, numbering, size)

    def name(x: int, y: int) -> str:
        column, row = (_label(numbering, axis, index) for axis, index in zip("hv", cell(x, y), strict=True))
        both = (column, row) if numbering.get("first", "H").startswith("H") else (row, column)
        return fill(
            template, {"gridLocation": numbering.get("sep", "").join(both), "column": column, "row": row}
        )

    return name


def _label(numbering: _Element, axis: str, index: int) -> str:
    index += int(number(numbering, axis + "Off", 1))
    leading = int(number(numbering, axis + "Leading", 1))
    if abs(index) > _MAX_CELL_NUMBER or leading > _MAX_LEADING_ZEROS:
        raise Unsupported("its grid numbers are too long")
    sign = "-" if index < 0 else ""
    if numbering.get(axis + "Type", "N").startswith("A"):
        repeats, letter = divmod(abs(index), 26)
        return sign + chr(ord("A") + letter) * (repeats + 1)
    return sign + str(abs(index)).zfill(leading + 1)


def _regions(grid: _Element) -> Grid:
    names = {
        (number(region, "originx", 0), number(region, "originy", 0)): region.get("name", "")
        for region in children(grid, "Region")
    }
    if not names:
        return _nameless
    return lambda x, y: names[min(names, key=lambda point: (point[0] - x) ** 2 + (point[1] - y) ** 2)]


def _zones(grid: _Element, size: Size) -> Grid:
    background = read_grid(grid, size)
    zones = [
        (zone, outline, background if flag(zone, "useParentGrid") else read_grid(zone, outline.size))
        for zone, outline in read_zones(grid)
    ]

    def name(x: int, y: int) -> str | None:
        for zone, outline, zone_grid in zones:
            if outline.holds(x, y):
                template = zone.get("locationFormat", "$name$")
                if not can_fill(template, "name", "gridLocation"):
                    raise Unsupported("a zone's location format needs the engine to evaluate it")
                cell = zone_grid(x, y) if "$gridLocation$" in template else None
                return fill(template, {"name": zone.get("name", ""), "gridLocation": cell or ""})
        return background(x, y)

    return name
