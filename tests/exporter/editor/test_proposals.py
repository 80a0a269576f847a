import random

import pytest
from PIL import Image, ImageDraw

from exporter.editor.proposals import propose
from gamecore.artspec import MapImage
from gamecore.hexgrid import LINE_SPACING, Grid
from gamecore.schema import GridSpec

PAPER = "#e8e0c0"


@pytest.mark.parametrize("orientation", ["flat", "pointy"])
def test_marks_decide_roads_do_not_and_a_new_terrain_is_doubtful(orientation):
    """A town is a small mark on open ground, and every third hex has a road."""
    grid, chance = (
        Grid(GridSpec(columns=14, rows=12, orientation=orientation, shifted="odd")),
        random.Random(1),
    )
    truth = {hex: chance.choice(["clear", "clear", "town", "woods"]) for hex in grid.names}
    truth[lake := grid.at(6, 6)] = "lake"
    image = Image.new("RGB", (1000, 700), PAPER)
    pen = ImageDraw.Draw(image)
    for at, (hex, terrain) in enumerate(truth.items()):
        outline = [(50 + 60 * x, 70 + 48 * y) for x, y in grid.corners(hex)]
        pen.polygon(outline, {"woods": "#6a9a50", "lake": "#3070c0"}.get(terrain, PAPER), "black")
        x, y = (sum(axis) / 6 for axis in zip(*outline, strict=True))
        if at % 3 == 0:
            pen.line((x - 28, y, x + 28, y), "#303030", 5)
        if terrain == "town":
            pen.rectangle((x - 6, y - 14, x + 6, y - 3), "#b02020")
    dx, dy = (60 * LINE_SPACING, 48) if grid.flat else (60, 48 * LINE_SPACING)
    picture = MapImage(x0=50, y0=70, dx=dx, dy=dy)
    groups = ([hex for hex in truth if truth[hex] == it][:6] for it in ("clear", "town", "woods"))
    examples = {hex: truth[hex] for group in groups for hex in group}

    proposals = propose(image, picture, grid, examples, list(truth))
    assert [hex for hex in truth if proposals[hex].terrain != truth[hex]] == [lake]
    assert [hex for hex in truth if proposals[hex].doubtful] == [lake]
    on_half = propose(image.crop((0, 0, 400, 700)), picture, grid, examples, list(truth))
    assert on_half.keys() == {hex for hex in truth if 50 + 60 * grid.centre(hex)[0] < 402}
    with pytest.raises(ValueError, match="at least two terrains"):
        propose(image, picture, grid, dict.fromkeys(examples, "clear"), [lake])
