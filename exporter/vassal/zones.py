"""The board's grid: a zone for each box, and one for each block of hexes that is numbered in one run."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from exporter.vassal.xml import Element, add
from gamecore.binding.text import in_format, plain
from gamecore.layout import Layout, Rect
from gamecore.model import Game
from gamecore.schema import GridSpec, Sheet

_GRIDS = "map.boardPicker.board."


class Run(NamedTuple):
    """Columns or rows whose numbers rise or fall by one."""

    first: int
    last: int
    number: int
    """That of the first. Letters count from 0."""
    step: int
    lettered: bool
    zeros: int
    """VASSAL pads numbers to one digit more than this."""


def add_grid(board: Element, game: Game, layout: Layout) -> None:
    zoned = add(board, _GRIDS + "ZonedGrid")
    _add_hexes(zoned, layout)
    for id, rect in layout.boxes.items():
        _add_zone(zoned, plain(game.place_name(id)), rect, "$name$")
    spec = game.spec.grid
    # Of overlapping sheets the last counts, and of overlapping zones the first.
    for sheet in reversed(spec.sheets or [Sheet()]):
        for columns in _runs(spec, sheet, "columns"):
            for rows in _runs(spec, sheet, "rows"):
                _add_block(zoned, layout, in_format(sheet.prefix), columns, rows)


def _runs(spec: GridSpec, sheet: Sheet, axis: str) -> Iterator[Run]:
    start, length, end, own, common, step = (
        (sheet.left, sheet.columns, spec.columns, sheet.first_column, spec.first_column, spec.column_step)
        if axis == "columns"
        else (sheet.top, sheet.rows, spec.rows, sheet.first_row, spec.first_row, spec.row_step)
    )
    lettered, first = spec.letters == axis, common if own is None else own
    numbers = {at: first + (at - start) * step for at in range(start, min(end, start + (length or end)))}
    if lettered or spec.wraps:
        numbers = {at: n - 1 if lettered else n % 10**spec.digits for at, n in numbers.items()}
    for (_, negative), run in groupby(numbers, lambda at: (numbers[at] - at * step, numbers[at] < 0)):
        members = list(run)
        zeros = max(0, spec.digits - 1 - negative)
        yield Run(members[0], members[-1], numbers[members[0]], step, lettered, zeros)


def _add_hexes(parent: Element, layout: Layout) -> Element:
    """VASSAL shifts odd lines, so where our first line is shifted the origin lies one line before it."""
    x0, y0 = layout.x0 - layout.stagger * layout.dx, layout.y0 - layout.stagger * layout.dy // 2
    return add(
        parent,
        _GRIDS + "HexGrid",
        sideways=layout.sideways,
        dy=layout.dy,
        dx=layout.dx,
        x0=x0,
        y0=y0,
        snapTo=True,
        edgesLegal=False,
        cornersLegal=False,
        visible=False,
    )


def _add_zone(zoned: Element, name: str, rect: Rect, format: str) -> Element:
    path = f"{rect.x},{rect.y};{rect.right},{rect.y};{rect.right},{rect.bottom};{rect.x},{rect.bottom}"
    return add(
        zoned, _GRIDS + "mapgrid.Zone", name=name, path=path, locationFormat=format, useParentGrid=False
    )


def _add_block(zoned: Element, layout: Layout, prefix: str, columns: Run, rows: Run) -> None:
    """The zone is a rectangle round the block's centres: pieces snap to a centre before they are named."""
    dx, dy, sideways, spec = layout.dx, layout.dy, layout.sideways, layout.grid.spec
    lines, along = (rows, columns) if sideways else (columns, rows)
    across = layout.x0 + lines.first * dx - dx // 2
    down = layout.y0 - layout.stagger * dy // 2 + along.first * dy - dy // 4
    width, height = (lines.last - lines.first + 1) * dx, (along.last - along.first + 1) * dy
    rect = Rect(down, across, height, width) if sideways else Rect(across, down, width, height)
    zone = _add_zone(zoned, f"Hexes {len(zoned)}", rect, prefix + "$gridLocation$")

    # VASSAL counts a descending run back from these.
    most_columns, most_rows = math.floor(rect.width / dy + 0.5), math.floor(rect.height / dx + 0.5)
    line_end, along_end = (most_rows, most_columns) if sideways else (most_columns, most_rows)

    def offset(run: Run, raw: int, end: int) -> int:
        return run.number - (raw if run.step > 0 else end - raw)

    add(
        _add_hexes(zone, layout),
        _GRIDS + "mapgrid.HexGridNumbering",
        first="H" if (spec.order == "column-row") != sideways else "V",
        sep=spec.separator,
        hType="A" if lines.lettered else "N",
        vType="A" if along.lettered else "N",
        hLeading=lines.zeros,
        vLeading=along.zeros,
        hOff=offset(lines, lines.first + layout.stagger, line_end),
        vOff=offset(along, along.first, along_end),
        hDescend=columns.step < 0,
        vDescend=rows.step < 0,
        stagger=False,
        visible=False,
        locationFormat="$gridLocation$",
    )
