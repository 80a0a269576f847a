"""A plain working picture of a survey, for checking a recipe."""

from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

from gamecore.hexgrid import Point
from tools.geography.layout import MARGIN
from tools.geography.output import Geography
from tools.geography.survey import COASTAL, SEA, Survey

PIXELS = 64
WATER = "#a9cdea"
RELIEF = ("#00000000", "#a0803060", "#603818a0", "#302010c0")
REGION_MARKS = ("blue", "green", "red", "purple", "orange", "black")
FEATURE_COLOURS = {"river": "#1560d0", SEA: "#00b0b0", "road": "#b05000", "railway": "black"}


def draw_preview(survey: Survey, art: Geography) -> Image.Image:
    """Dots under a hex number mark its regions, in the order of the recipe after the coast."""

    def scaled(points: Iterable[Point]) -> list[Point]:
        return [((x + MARGIN) * PIXELS, (y + MARGIN) * PIXELS) for x, y in points]

    grid, bands = survey.grid, list(survey.recipe.relief.bands)
    ((width, height),) = scaled([survey.layout.frame.bounds[2:]])
    picture = Image.new("RGB", (int(width), int(height)), WATER)
    pen, font = ImageDraw.Draw(picture, "RGBA"), ImageFont.load_default(14)
    for layer, colour in (("land", "#f0f0d0"), ("lakes", WATER)):
        for ring in art[layer]:
            pen.polygon(scaled(ring), colour)
    for hex, terrain in survey.terrain.items():
        tint = RELIEF[min(bands.index(terrain), len(RELIEF) - 1)] if terrain in bands else "#ff606060"
        pen.polygon(scaled(grid.corners(hex)), None if terrain == SEA else tint, "#00000030")
    routes = {route.feature for route in survey.recipe.routes}
    for between, kind in survey.hexsides:
        ends = map(grid.centre, between) if kind in routes else grid.side(*between)
        pen.line(scaled(ends), FEATURE_COLOURS.get(kind, "red"), 4)
    for line in art["lines"]:
        pen.line(scaled(line["points"]), "red", 2)
    for hex, name in grid.names.items():
        ((x, y),) = scaled([grid.centre(hex)])
        pen.text((x, y - 18), name, "black" if hex in survey.land else "#6090b0", font, "mm")
        pen.text((x, y + 12), survey.names.get(hex, ""), "black", font, "mm", stroke_width=0.4)
        for index, region in enumerate([COASTAL, *survey.recipe.regions]):
            if hex in survey.regions[region]:
                pen.circle((x - 12 + 8 * index, y - 4), 3, REGION_MARKS[index % len(REGION_MARKS)])
    for label in art["labels"]:
        pen.text(scaled([label["at"]])[0], label["text"], "navy", font, "mm")
    return picture
