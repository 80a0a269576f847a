"""The crisp details of each terrain pattern: trees, reeds and houses. Measures are in 100ths of a hex."""

import math
from functools import lru_cache
from itertools import product
from random import Random

from PIL import Image

from exporter.art.pen import Pen, around, pairs
from exporter.art.styles import WATER, mix
from gamecore.hexgrid import Point

DETAILED = ("woods", "marsh", "paddy", "sand", "town", "city")
VARIANTS = 5


def _scatter(dice: Random, pitch: float, radius: float) -> list[Point]:
    """Roughly even spots within a circle, from north to south."""
    span = range(-int(radius / pitch) - 1, int(radius / pitch) + 2)
    spots = (
        (
            (column + row % 2 / 2 + dice.uniform(-0.25, 0.25)) * pitch,
            (row + dice.uniform(-0.25, 0.25)) * pitch * 0.87,
        )
        for row in span
        for column in span
    )
    return [spot for spot in spots if math.hypot(*spot) < radius]


def _streets(pen: Pen, dice: Random, city: bool) -> None:
    """A town is houses along a crossroads; a city is whole blocks, with two avenues through them."""
    turn = dice.uniform(0.15, 1.35)
    cos, sin = math.cos(turn), math.sin(turn)

    def turned(*numbers: float) -> list[Point]:
        return [(x * cos - y * sin, x * sin + y * cos) for x, y in pairs(*numbers)]

    def block(x: float, y: float, wide: float, tall: float) -> list[Point]:
        return turned(x - wide, y - tall, x + wide, y - tall, x + wide, y + tall, x - wide, y + tall)

    if not city:
        swell = dice.uniform(0, 6)
        radii = [
            26 + 2.6 * math.cos(n * math.tau / 10) + 1.6 * math.sin(n * math.tau * 0.075 + swell)
            for n in range(40)
        ]
        pen.polygon(around(0, 0, radii, math.degrees(turn)), "#e0c891")
        for colour, width in (("#94784c", 4), ("#fbf5df", 2.2)):
            pen.line(turned(-32, 1.5, -14, 0, 14, 0, 31, -2), colour, width)
            pen.line(turned(1.5, -30, 0, -14, 0, 14, -1.5, 29), colour, width)
    pitch = 8.2 if city else 7.2
    roofs = ("#7b7068", "#8b7f74", "#6a605a", "#94705c") if city else ("#4f4741", "#4f4741", "#94503c")
    for row, column in product(range(-5, 5), repeat=2):
        x, y = ((n + 0.5) * pitch + math.copysign(1.2 if city else 2.2, n) for n in (column, row))
        reach = math.hypot(x, y) if city else abs(x) + abs(y)
        if reach < (43 if city else 30) - dice.uniform(0, 5):
            wide, tall = (dice.uniform(3, 3.5) if city else dice.uniform(1.9, 3.1) for _ in "xy")
            pen.polygon(block(x + 0.7, y + 0.4, wide, tall), "#3f3832" if city else "#a48b5c")
            pen.polygon(block(x, y, wide, tall), dice.choice(roofs))


@lru_cache(maxsize=128)
def details(pattern: str, colour: str, variant: int, spacing: int) -> Image.Image:
    pen, dice = Pen(104, 104, spacing / 100, (52, 52)), Random(variant)
    match pattern:
        case "town" | "city":
            _streets(pen, dice, pattern == "city")
        case "woods":
            for x, y in _scatter(dice, 12, 44):
                r, leaf = dice.uniform(4.6, 6.6), mix(colour, "#2f5f2c", dice.uniform(0.35, 0.65))
                pen.disc(x + 1, y + 1.2, r, mix(leaf, "#14280f", 0.5))
                pen.disc(x, y, r, leaf)
                pen.disc(x - r / 4, y - r / 4, r / 2, mix(leaf, "#e6f0b0", 0.22))
        case "marsh":
            for x, y in _scatter(dice, 22, 41):
                pen.line(pairs(x - 8, y + 2, x + 8, y + 2), WATER, 1)
                pen.line(pairs(x - 4, y + 5, x + 5, y + 5), WATER, 0.8)
                for lean in (-4, -1.5, 1.5, 4):
                    pen.line(pairs(x + lean / 2, y + 1, x + lean, y - 6 + abs(lean) / 2), "#466a3c", 0.9)
        case "paddy":
            for column, row in product(range(-3, 3), range(-3, 4)):
                x, y = column * 17 + 5 + row % 2 * 7, row * 11.5
                if math.hypot(x, y) < 40:
                    water = mix(colour, "#8fc4b0", dice.random() * 0.7)
                    pen.box((x - 8, y - 5.2, x + 8, y + 5.2), water, "#93ab78", 0.8, 1.5)
        case "sand":
            for x, y in _scatter(dice, 8, 46):
                pen.disc(x, y, 0.8, mix(colour, "#7a5a26", 0.5))
    return pen.image()
