"""The crisp details of each terrain pattern: trees, reeds and houses. Measures are in 100ths of a hex."""

import math
from functools import lru_cache
from random import Random

from PIL import Image

from exporter.art.pen import Pen, pairs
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
    turn, pitch, radius = dice.uniform(-0.6, 0.6), 10.5, 41 if city else 21
    cos, sin = math.cos(turn), math.sin(turn)

    def turned(*numbers: float) -> list[Point]:
        return [(x * cos - y * sin, x * sin + y * cos) for x, y in pairs(*numbers)]

    if not city:
        pen.disc(0, 0, 25, "#f4ecd2", "#8a7350", 1.1)
    for row in range(-4, 4):
        for column in range(-4, 4):
            x, y = (
                (column + 0.5) * pitch + math.copysign(0.8, column),
                (row + 0.5) * pitch + math.copysign(0.8, row),
            )
            if math.hypot(x, y) < radius - dice.uniform(0, 3):
                wide, tall = (dice.uniform(3.3, 4.4) if city else dice.uniform(2.6, 4.1) for _ in "xy")
                colour = dice.choice(
                    ("#57504a", "#6b625a", "#48423d", "#8c4636") if city else ("#48423d", "#8c4636")
                )
                block = x - wide, y - tall, x + wide, y - tall, x + wide, y + tall, x - wide, y + tall
                pen.polygon(turned(*block), colour)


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
            for x, y in _scatter(dice, 19, 38):
                pen.box(
                    (x - 8, y - 6, x + 8, y + 6), mix(colour, "#8fc4b0", dice.random() * 0.6), "#86a06a", 0.8
                )
        case "sand":
            for x, y in _scatter(dice, 8, 46):
                pen.disc(x, y, 0.8, mix(colour, "#7a5a26", 0.5))
    return pen.image()
