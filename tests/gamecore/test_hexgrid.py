import math
from itertools import product

import pytest

from gamecore.hexgrid import Grid, hex_set, members
from gamecore.schema import GridSpec, Sheet

SHAPES = [
    GridSpec(columns=6, rows=5, orientation=way, shifted=shifted, first_column=first, first_row=first)
    for way, shifted, first in product(("flat", "pointy"), ("even", "odd"), (0, 1))
] + [
    GridSpec(columns=1, rows=7, shifted="odd"),
    GridSpec(columns=9, rows=1, shifted="odd"),
    GridSpec(columns=4, rows=9, orientation="pointy", first_row=20, row_step=-1),
]


def around(grid, name):
    hex = grid.hexes[name]
    return {way: grid.names.get(hex + offset) for way, offset in grid.directions.items()}


@pytest.mark.parametrize(
    ("settings", "name", "clockwise"),
    [
        ({}, "0403", "0402 0503 0504 0404 0304 0303"),
        ({}, "0303", "0302 0402 0403 0304 0203 0202"),
        ({"shifted": "odd"}, "0403", "0402 0502 0503 0404 0303 0302"),
        ({"first_column": 0}, "0403", "0402 0503 0504 0404 0304 0303"),
        ({"first_column": 6, "column_step": -1}, "0403", "0402 0303 0304 0404 0504 0503"),
        ({"order": "row-column"}, "0304", "0204 0305 0405 0404 0403 0303"),
        ({"orientation": "pointy"}, "0304", "0403 0404 0405 0305 0204 0303"),
        ({"orientation": "pointy", "shifted": "odd"}, "0304", "0303 0404 0305 0205 0204 0203"),
        ({"orientation": "pointy", "order": "row-column"}, "0403", "0304 0404 0504 0503 0402 0303"),
    ],
)
def test_neighbours_are_those_of_a_printed_map(settings, name, clockwise):
    found = around(Grid(GridSpec(columns=6, rows=6, **settings)), name)
    assert " ".join(found.values()) == clockwise
    assert " ".join(found) == ("NE E SE SW W NW" if "orientation" in settings else "N NE SE S SW NW")


@pytest.mark.parametrize(
    ("settings", "first", "last"),
    [
        ({"order": "row-column"}, "0101", "0328"),
        ({"first_column": 98, "wraps": True}, "9801", "2503"),
        ({"letters": "columns", "digits": 1}, "A1", "BB3"),
        ({"letters": "rows", "order": "row-column", "separator": "-"}, "A-01", "C-28"),
        ({"digits": 3, "first_row": 10, "row_step": -1}, "001010", "028008"),
    ],
)
def test_numbering(settings, first, last):
    grid = Grid(GridSpec(columns=28, rows=3, **settings))
    assert (grid.names[grid.at(0, 0)], grid.names[grid.at(27, 2)]) == (first, last)


def test_prefixed_sheets_join_up():
    sheets = [Sheet(prefix="N", rows=3), Sheet(prefix="S", top=3)]
    grid = Grid(GridSpec(columns=4, rows=6, sheets=sheets))
    assert len(grid.hexes) == 24
    assert " ".join(around(grid, "N0203").values()) == "N0202 N0303 S0301 S0201 S0101 N0103"
    assert grid.distance(grid.find("n0101"), grid.find("S0103")) == 5
    assert grid.find("0101") is None


def test_a_number_is_found_as_a_spreadsheet_leaves_it():
    grid = Grid(GridSpec(columns=9, rows=9, first_column=0))
    assert [grid.names[grid.find(name)] for name in ("802", "0802", "3")] == ["0802", "0802", "0003"]
    assert [grid.find(name) for name in ("", "0900", "80 2", "1002")] == [None] * 4


@pytest.mark.parametrize("spec", SHAPES)
def test_touching_agrees_with_the_drawing(spec):
    grid = Grid(spec)
    assert len(grid.hexes) == spec.columns * spec.rows
    assert grid.centre(grid.at(0, 0)) == (0, 0)
    for a, b in product(grid.names, repeat=2):
        touching = math.isclose(math.dist(grid.centre(a), grid.centre(b)), 1)
        assert grid.touch(a, b) == (b in grid.neighbours(a)) == touching
        if touching:
            ends = [coordinate for end in grid.side(a, b) for coordinate in end]
            assert ends == pytest.approx([coordinate for end in grid.side(b, a)[::-1] for coordinate in end])
    assert all(0 <= hex + offset < grid.size for hex in grid.names for offset in grid.offsets)


@pytest.mark.parametrize("spec", SHAPES)
def test_distance_counts_steps(spec):
    grid = Grid(spec)
    for start in grid.names:
        steps, waiting = {start: 0}, [start]
        for hex in waiting:
            for neighbour in set(grid.neighbours(hex)) - steps.keys():
                steps[neighbour] = steps[hex] + 1
                waiting.append(neighbour)
        assert steps == {hex: grid.distance(start, hex) for hex in grid.names}


@pytest.mark.parametrize("spec", SHAPES)
def test_a_point_lies_in_its_hex(spec):
    grid = Grid(spec)
    for hex in grid.names:
        x, y = grid.centre(hex)
        assert {grid.nearest(0.97 * a + 0.03 * x, 0.97 * b + 0.03 * y) for a, b in grid.corners(hex)} == {hex}
    assert [grid.nearest(*point) for point in ((-2, 0), (0, -2), (50, 1), (1, 50))] == [None] * 4


def test_blocks_ways_and_sets():
    grid = Grid(GridSpec(columns=5, rows=5))

    def names(hexes):
        return " ".join(sorted(grid.names[hex] for hex in hexes))

    block = grid.span(grid.find("0302"), grid.find("0203"))
    assert names(block) == names(members(hex_set(block))) == "0202 0203 0302 0303"
    assert names(grid.between(grid.find("0102"), grid.find("0302"))) == "0201 0202"
    assert names(grid.between(grid.find("0101"), grid.find("0104"))) == "0102 0103"
