"""Rivers, borders, roads and railways."""

import math

from PIL import Image

from exporter.art.geography import dashes, rounded, wavy
from exporter.art.pen import between, stroke
from exporter.art.styles import Look, mix
from gamecore.hexgrid import Point

_CASED = {"river": (7.6, 4.8), "major-river": (12.5, 9), "road": (5, 2.6), "highway": (7, 4.4)}
"""The whole width and the width of the paler middle, in 100ths of a hex."""
_DASHED = {"border": (4, 11, 8), "trail": (2.4, 8, 6), "ridge": (8, 1, 9), "water": (5, 2, 9)}
"""Width, dash and gap."""


def draw_lines(image: Image.Image, look: Look, lines: list[list[Point]], spacing: float) -> None:
    unit, colour = spacing / 100, look.colour
    if look.shape.endswith("river"):
        lines = [wavy(rounded(line, 0.22, 3), spacing, 0.016) for line in lines]
    elif look.group == "route":
        lines = [rounded(line, 0.25, 3) for line in lines]
    if look.shape in _CASED:
        middle = mix(colour, "#d9f2ff", 0.5) if look.shape.endswith("river") else mix(colour, "#fff0c8", 0.6)
        for tone, width in zip((colour, middle), _CASED[look.shape], strict=True):
            for line in lines:
                stroke(image, line, tone, width * unit)
        return
    for line in lines:
        if look.shape == "railway":
            stroke(image, line, colour, 2 * unit)
            for start, (x, y), end in dashes(line, 2 * unit, 10 * unit):
                reach = 4 * unit / (math.dist(start, end) or 1)
                tip = x + (end[1] - start[1]) * reach, y - (end[0] - start[0]) * reach
                stroke(image, [tip, between(tip, (x, y), 2)], colour, 1.4 * unit)
        else:
            width, on, off = _DASHED[look.shape]
            for dash in dashes(line, on * unit, off * unit):
                stroke(image, dash, colour, width * unit)
