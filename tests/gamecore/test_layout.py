import subprocess
import sys
from itertools import combinations

import pytest
from support.sampler import write_sampler

from gamecore.layout import Layout
from gamecore.loader import load_game

GRIDS = [
    f'orientation = "{way}"\nshifted = "{shifted}"'
    for way in ("flat", "pointy")
    for shifted in ("even", "odd")
]


@pytest.fixture(params=GRIDS)
def layout(request, tmp_path):
    return Layout(write_sampler(tmp_path, request.param))


def overlap(a, b):
    return a.x < b.right and b.x < a.right and a.y < b.bottom and b.y < a.bottom


def test_centres_are_where_vassal_snaps(layout):
    for hex, cell in layout.grid.cells.items():
        line, along = cell[::-1] if layout.sideways else cell
        along -= layout.stagger and line % 2
        centre = layout.x0 + layout.dx * line, layout.y0 + layout.dy * along + layout.dy // 2 * (line % 2)
        assert layout.centre(hex) == (centre[::-1] if layout.sideways else centre)


def test_a_hex_holds_the_pixels_inside_its_corners(layout):
    for hex in layout.grid.cells:
        x, y = layout.centre(hex)
        for a, b in map(layout.pixel, layout.grid.corners(hex)):
            assert layout.frame.holds(a, b)
            assert layout.place_at(x + 0.95 * (a - x), y + 0.95 * (b - y)) == hex
            assert layout.place_at(x + 1.05 * (a - x), y + 1.05 * (b - y)) != hex
    assert layout.place_at(0, 0) is None


def test_boxes_lie_apart_on_the_board_and_hold_their_slots(layout):
    rects = [layout.heading, layout.frame, *layout.boxes.values()]
    assert not any(overlap(a, b) for a, b in combinations(rects, 2))
    assert all(rect.right <= layout.width and rect.bottom <= layout.height for rect in rects)
    assert all(layout.place_at(*layout.slot(box, n)) == box for box in layout.boxes for n in range(200))


def test_a_box_has_a_slot_for_everything_set_up_in_it():
    layout = Layout(load_game("ebb-and-flow"))
    assert len({layout.slot("communist-setup", n) for n in range(41)}) == 41


def test_a_description_outlives_a_change_of_art(tmp_path):
    old = Layout(write_sampler(tmp_path))
    game = write_sampler(tmp_path, art="hex_size = 61\ncounter_size = 40")
    assert Layout(game).dy == 62
    read = Layout.parse(game, old.describe())
    assert all(read.hex_at(*old.centre(hex)) == hex for hex in game.grid.cells)
    assert read.slot("reserve", 2) == old.slot("reserve", 2)


@pytest.mark.parametrize(
    "text", ["", "1 2 3", "9 9 9 9 0 104 82", "9 9 9 9 90 104 82 dead,1,2", "a b c d e f g"]
)
def test_a_damaged_description_is_refused(tmp_path, text):
    with pytest.raises(ValueError, match="damaged"):
        Layout.parse(write_sampler(tmp_path), text)


def test_layout_loads_no_drawing_library():
    code = "import sys, gamecore.layout; sys.exit(bool({'PIL', 'shapely', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
