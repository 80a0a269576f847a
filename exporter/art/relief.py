"""Shaded relief: peaks, ridges and knolls are stamped on a field of heights, lit from the north-west."""

import math
from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gamecore.hexgrid import Point

Heights = NDArray[np.float32]
Crest = list[tuple[float, float, float]]
"""Points along ridges, with their heights, in hexes from the middle of a stamp."""

RAISED = ("mountain", "hills", "rough")
VARIANTS = 5
SLOPE = 1.25
_SHADE = [
    channel
    for level in range(-128, 128)
    for channel in (
        (52, 38, 34, min(175, -level * 1.3)) if level < 0 else (255, 248, 222, min(170, level * 1.15))
    )
]


def _spur(crest: Crest, start: Point, heading: float, length: float, height: float, dice: Random) -> None:
    (x, y), steps = start, max(2, round(length / 0.03))
    for step in range(1, steps + 1):
        heading += dice.uniform(-0.3, 0.3)
        x, y = x + 0.03 * math.cos(heading), y + 0.03 * math.sin(heading)
        level = height * (1 - step / (steps + 1)) ** 0.9
        crest.append((x, y, level))
        if length > 0.25 and step % 4 == 0 and step < steps - 2:
            _spur(crest, (x, y), heading + dice.choice((-1, 1)), length * 0.42, level, dice)


def _heights(crest: Crest, spacing: int, softness: float = 0) -> Heights:
    axis = np.linspace(-0.7, 0.7, round(spacing * 1.4), dtype=np.float32)
    x, y, height = np.array(crest, np.float32).T[:, :, None, None]
    distance = np.sqrt((axis - x) ** 2 + (axis[:, None] - y) ** 2 + np.float32(softness**2)) - np.float32(
        softness
    )
    return np.asarray(np.maximum((height - SLOPE * distance).max(axis=0), 0) * spacing, np.float32)


@lru_cache(maxsize=64)
def _landform(pattern: str, variant: int, spacing: int) -> Heights:
    dice, crest = Random(variant), Crest()
    if pattern == "mountain":
        top = dice.uniform(-0.07, 0.07), dice.uniform(-0.07, 0.07)
        crest.append((*top, 0.36))
        for arm in range(5):
            _spur(crest, top, (arm + dice.uniform(-0.25, 0.25)) * math.tau / 5 + variant, 0.47, 0.35, dice)
        return _heights(crest, spacing)
    count, height, flatten = (4, 0.2, 0.68) if pattern == "hills" else (5, 0.135, 0.55)
    for knoll in range(count):
        angle = (knoll + dice.uniform(-0.3, 0.3)) * math.tau / count + variant
        reach = dice.uniform(0.17, 0.26) if pattern == "hills" else dice.uniform(0.14, 0.34)
        top = reach * math.cos(angle), reach * math.sin(angle)
        for arm in range(3):
            _spur(
                crest,
                top,
                angle + arm * 2.1 + dice.uniform(0, 1),
                0.24 if pattern == "hills" else 0.17,
                height * dice.uniform(0.9, 1.3),
                dice,
            )
    return _heights(crest, spacing, 0.04 if pattern == "hills" else 0.055) * np.float32(flatten)


@lru_cache(maxsize=64)
def _saddle(degrees: int, variant: int, spacing: int) -> Heights:
    """The ridge between two peaks."""
    dice, crest, heading = Random(variant), Crest(), math.radians(degrees)
    for step in range(-15, 16):
        along, aside = step * 0.028, 0.05 * math.sin(step * 0.3 + variant * 2)
        x = along * math.cos(heading) - aside * math.sin(heading)
        y = along * math.sin(heading) + aside * math.cos(heading)
        crest.append((x, y, level := 0.21 + 0.55 * along**2))
        if step in (-4, 0, 4):
            _spur(crest, (x, y), heading + (1.57 if (step // 4 + variant) % 2 else -1.57), 0.3, level, dice)
    return _heights(crest, spacing)


class Relief:
    def __init__(self, size: tuple[int, int], spacing: int) -> None:
        self.spacing, self.rim, self.dice = spacing, 3 * spacing, Random(1)
        self.field = np.zeros((size[1] + 2 * self.rim, size[0] + 2 * self.rim), np.float32)

    def _raise(self, at: Point, form: Heights) -> None:
        side = len(form)
        left, top = (round(value + self.rim - side / 2) for value in at)
        area = self.field[top : top + side, left : left + side]
        np.maximum(area, form, out=area)

    def landform(self, pattern: str, at: Point) -> None:
        form = np.rot90(
            _landform(pattern, self.dice.randrange(VARIANTS), self.spacing), self.dice.randrange(4)
        )
        self._raise(at, form.T if self.dice.random() < 0.5 else form)

    def ridge(self, a: Point, b: Point) -> None:
        degrees = round(math.degrees(math.atan2(b[1] - a[1], b[0] - a[0])) / 30) * 30 % 180
        form = _saddle(degrees, self.dice.randrange(2), self.spacing)
        self._raise(
            ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2), form[::-1, ::-1] if self.dice.random() < 0.5 else form
        )

    def shade(self, image: Image.Image) -> None:
        rim, (width, height) = self.rim, image.size
        light = self.field[rim : rim + height, rim : rim + width]
        light = light - self.field[rim - 1 : rim + height - 1, rim - 1 : rim + width - 1]
        light *= 52
        light += 128.5
        shading = Image.fromarray(np.clip(light, 0, 255, out=light).astype(np.uint8))
        shading.putpalette(bytes(map(round, _SHADE)), "RGBA")
        shading = shading.convert("RGBA")
        image.paste(shading, mask=shading)
