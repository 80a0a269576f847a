"""Finds the hexes of a map, with the numbers that the module gives them."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lxml.etree import _Element

from exporter.importer.surfaces import Surface, Window
from gamecore.schema import MOST_LINES
from gamecore.vassal.formats import can_fill, fill
from gamecore.vassal.grid import Unsupported, flag, hex_cells, hex_geometry, number
from gamecore.vassal.modulefile import children

_TOLERANCE = 0.3
"""How far, in hexes, a zone's own grid may stray from the main one."""
_MARK = "\0"


class Cell(NamedTuple):
    line: int
    """Which straight line of hexes: a column, or on a sideways grid a row. Odd ones lie half a hex on."""
    along: int
    x: float
    y: float
    surface: int
    """An index into the window's surfaces."""
    numbers: tuple[int, int] | None
    """The module's for `line` and `along`. Letters count from 1."""


class Lattice:
    """The largest hex grid of a map, carried on over every board and zone whose own grid agrees with it."""

    def __init__(self, window: Window) -> None:
        self.surfaces = window.surfaces
        self.main = max(window.surfaces, key=lambda surface: surface.cells)
        assert self.main.grid is not None
        self.sideways = flag(self.main.grid, "sideways")
        self._across, self._down, self.dx, self.dy = self._geometry(self.main)
        self.agreeing = {at for at, surface in enumerate(self.surfaces) if self._agrees(surface)}

    def turned(self, x: float, y: float) -> tuple[float, float]:
        return (y, x) if self.sideways else (x, y)

    def _geometry(self, surface: Surface) -> tuple[float, float, float, float]:
        assert surface.grid is not None
        x0, y0, dx, dy = hex_geometry(surface.grid)
        return *self.turned(*surface.board.to_map(*self.turned(x0, y0))), dx, dy

    def _agrees(self, surface: Surface) -> bool:
        if surface.grid is None or not surface.has_hexes or flag(surface.grid, "sideways") != self.sideways:
            return False
        across, down, dx, dy = self._geometry(surface)
        outline = surface.outline
        for corner in ((outline.left, outline.top), (outline.right, outline.bottom)):
            x, y = self.turned(*corner)
            line = round((x - across) / dx)
            x, y = across + line * dx, down + (round((y - down) / dy) + line % 2 / 2) * dy
            ours = (x - self._across) / self.dx
            along = (y - self._down) / self.dy - round(ours) % 2 / 2
            if max(abs(ours - round(ours)), abs(along - round(along))) > _TOLERANCE:
                return False
        return math.isclose(dx, self.dx, rel_tol=0.02) and math.isclose(dy, self.dy, rel_tol=0.02)

    def cells(self) -> Iterator[Cell]:
        """Each hex whose centre is on a surface with hexes. Raises Unsupported."""
        outlines = [self.surfaces[at].outline for at in self.agreeing]
        left, top = self.turned(min(it.left for it in outlines), min(it.top for it in outlines))
        right, bottom = self.turned(max(it.right for it in outlines), max(it.bottom for it in outlines))
        if max((right - left) / self.dx, (bottom - top) / self.dy) > MOST_LINES - 2:
            raise Unsupported(f"it is more than {MOST_LINES - 2} hexes across")
        readers = {at: _number_reader(self.surfaces[at]) for at in self.agreeing}
        alongs = range(
            math.floor((top - self._down) / self.dy) - 1, math.ceil((bottom - self._down) / self.dy)
        )
        for line in range(
            math.ceil((left - self._across) / self.dx), math.ceil((right - self._across) / self.dx)
        ):
            across = self._across + line * self.dx
            spans = ((at, it, *self._span(it)) for at, it in enumerate(self.surfaces))
            crossed = [(at, it) for at, it, start, end in spans if start - 1 <= across <= end + 1]
            for along in alongs:
                x, y = self.turned(across, self._down + (along + line % 2 / 2) * self.dy)
                point = math.floor(x), math.floor(y)
                for at, surface in crossed:
                    if surface.outline.holds(*point) and (on_board := surface.board.from_map(*point)):
                        if at in readers:
                            yield Cell(line, along, x, y, at, readers[at](*on_board))
                        break

    def worst_error(self, cells: Iterable[Cell]) -> tuple[float, Cell]:
        """The cell that lies farthest from the centre that its own zone's grid gives it, and by how much."""
        geometries = {at: self._geometry(self.surfaces[at]) for at in self.agreeing}

        def error(cell: Cell) -> float:
            across, down, dx, dy = geometries[cell.surface]
            x, y = self.turned(cell.x, cell.y)
            lag = round((x - across) / dx) % 2 / 2 * dy
            return math.hypot(math.remainder(x - across, dx), math.remainder(y - down - lag, dy))

        worst = max(cells, key=error)
        return error(worst), worst

    def _span(self, surface: Surface) -> tuple[int, int]:
        outline = surface.outline
        return (outline.top, outline.bottom) if self.sideways else (outline.left, outline.right)


def numbering_of(surface: Surface) -> _Element | None:
    return None if surface.grid is None else next(iter(children(surface.grid, "HexGridNumbering")), None)


def prefix_of(surface: Surface) -> str:
    """The letters that the module puts before a hex's number, as in N2417."""
    numbering, zone = numbering_of(surface), surface.zone
    text = _MARK
    for element in (numbering, zone):
        if element is not None and can_fill(
            template := element.get("locationFormat", ""), "gridLocation", "name"
        ):
            filled = fill(template, {"gridLocation": text, "name": surface.name})
            text = filled if _MARK in filled else text
    return re.sub(r"[^A-Z0-9-]", "", text.partition(_MARK)[0].upper())


def _number_reader(surface: Surface) -> Callable[[int, int], tuple[int, int] | None]:
    numbering = numbering_of(surface)
    if numbering is None or surface.grid is None:
        return lambda x, y: None
    cell = hex_cells(surface.grid, numbering, surface.grid_size)
    first, second = (int(number(numbering, f"{axis}Off", 1)) + is_lettered(numbering, axis) for axis in "hv")

    def numbers(x: int, y: int) -> tuple[int, int]:
        line, along = cell(x, y)
        return line + first, along + second

    return numbers


def is_lettered(numbering: _Element, axis: str) -> bool:
    return numbering.get(f"{axis}Type", "N").startswith("A")
