"""Proposes the terrain of hexes from the picture of the map and a few examples.

Each hex is described by how much it holds of each colour, and by how busy it is. Linear discriminant
analysis then finds what tells the terrains apart, and discounts what varies within one, such as roads.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from exporter.editor.picture import pitch
from gamecore.artspec import MapImage
from gamecore.hexgrid import Grid, Hex

Floats = NDArray[np.float32]

SAMPLES_ACROSS = 28
INSIDE = 0.85
"""The share of a hex's width that is looked at. Rivers and grid lines lie outside it."""
COLOURS = 32
LEVELS = 32
"""Of each of red, green and blue."""
EDGE_STRENGTHS = (6, 16, 40, 100)
EDGE_WEIGHT = 0.5
SHRINKAGE = 0.002
LEAST_MARGIN = 0.4
"""A hex is doubtful if it lies within this share of the way from the border of two terrains to its own."""
STRANGEST = 0.6
"""Or if it is this far from every example; hexes with no colour in common are about 1.4 apart."""
_HEXES_AT_ONCE = 1024
_MOST_EXAMPLES = 60
"""Of each terrain, to choose colours from."""


class Proposal(NamedTuple):
    terrain: str
    doubtful: bool


def propose(
    image: Image.Image, picture: MapImage, grid: Grid, examples: Mapping[Hex, str], hexes: Sequence[Hex]
) -> dict[Hex, Proposal]:
    """For those of the hexes that lie on the picture. Raises ValueError with advice."""
    sampler = _Sampler(image, picture, grid)
    groups: dict[str, list[Hex]] = {}
    for hex in sampler.on_picture(sorted(examples)):
        groups.setdefault(examples[hex], []).append(hex)
    if len(groups) < 2:
        raise ValueError("paint a few examples of at least two terrains on the picture first")
    if not (hexes := sampler.on_picture(hexes)):
        return {}
    shades = _shades(sampler, list(groups.values()))
    known = [sampler.describe(group, shades) for group in groups.values()]
    unknown = sampler.describe(hexes, shades)
    best, margin = _discriminate(known, unknown)
    every = np.concatenate(known)
    strangeness = np.concatenate([_distances(part, every).min(1) for part in _parts(unknown)])
    doubtful = (margin < LEAST_MARGIN) | (strangeness > STRANGEST**2)
    terrains = list(groups)
    return {hex: Proposal(terrains[best[at]], bool(doubtful[at])) for at, hex in enumerate(hexes)}


def _parts(rows: Floats) -> Iterator[Floats]:
    return (rows[start : start + _HEXES_AT_ONCE] for start in range(0, len(rows), _HEXES_AT_ONCE))


def _distances(points: Floats, others: Floats) -> Floats:
    """Squared, from each point to each other."""
    squares: Floats = (points**2).sum(1)[:, None] - 2 * points @ others.T + (others**2).sum(1)
    return squares


def _discriminate(known: list[Floats], unknown: Floats) -> tuple[NDArray[np.intp], Floats]:
    """The likeliest group, and a margin: 0 on its border with the next, 1 as far out as its mean."""
    means = np.array([group.mean(0) for group in known])
    scatter = np.mean([np.cov(group.T, bias=True) for group in known], 0)
    spreads, axes = np.linalg.eigh(scatter + SHRINKAGE * np.eye(len(scatter)))
    whiten = axes / np.sqrt(spreads)
    means = means @ whiten
    distances = _distances(unknown @ whiten, means)
    (best, second), rows = distances.argsort(1).T[:2], np.arange(len(unknown))
    apart = np.maximum(_distances(means, means)[best, second], 1e-3)
    return best, (distances[rows, second] - distances[rows, best]) / apart


class _Sampler:
    """The picture, scaled so that every hex has the same number of pixels."""

    def __init__(self, image: Image.Image, picture: MapImage, grid: Grid) -> None:
        self.grid = grid
        across, down = pitch(grid)
        scale = np.array([across / picture.dx, down / picture.dy]) * SAMPLES_ACROSS
        width, height = np.maximum(np.round(image.size * scale), 2).astype(int).tolist()
        self.pixels = np.asarray(image.resize((width, height), Image.Resampling.BOX))
        self.corner = np.array([picture.x0, picture.y0]) * scale
        reach = INSIDE * SAMPLES_ACROSS / 2
        around = np.mgrid[-SAMPLES_ACROSS:SAMPLES_ACROSS, -SAMPLES_ACROSS:SAMPLES_ACROSS].reshape(2, -1).T
        angles = np.radians(np.arange(3) * 60 + 30 * grid.flat)
        self.offsets = around[(abs(around @ [np.cos(angles), np.sin(angles)]) <= reach).all(1)]

    def centres(self, hexes: Sequence[Hex]) -> Floats:
        centres = np.array([self.grid.centre(hex) for hex in hexes]).reshape(-1, 2)
        return np.asarray(self.corner + centres * SAMPLES_ACROSS, np.float32)

    def on_picture(self, hexes: Sequence[Hex]) -> list[Hex]:
        centres = self.centres(hexes)
        inside = ((centres >= -1) & (centres <= np.add(self.pixels.shape[1::-1], 1))).all(1)
        return [hexes[at] for at in np.flatnonzero(inside).tolist()]

    def look(self, centres: Floats, east: int = 0, south: int = 0) -> NDArray[np.int16]:
        """The red, green and blue of each pixel of each hex."""
        points = centres.astype(np.int32)[:, None] + self.offsets + (east, south)
        height, width, _ = self.pixels.shape
        seen = self.pixels[points[..., 1].clip(0, height - 1), points[..., 0].clip(0, width - 1)]
        return np.asarray(seen, np.int16)

    def describe(self, hexes: Sequence[Hex], shades: NDArray[np.intp]) -> Floats:
        """Square roots of shares, so that a small mark of a telling colour counts."""
        parts = []
        for centres in _parts(self.centres(hexes)):
            pixels = self.look(centres)
            across, down = (abs(self.look(centres, *step) - pixels).max(2) for step in ((1, 0), (0, 1)))
            colours = _shares(shades[_codes(pixels)], COLOURS)
            busyness = _shares(
                np.digitize(np.asarray(across + down), EDGE_STRENGTHS), len(EDGE_STRENGTHS) + 1
            )
            parts.append(np.hstack([np.sqrt(colours), EDGE_WEIGHT * np.sqrt(busyness)]))
        return np.concatenate(parts).astype(np.float32)


def _codes(pixels: NDArray[np.int16]) -> NDArray[np.intp]:
    codes: NDArray[np.intp] = pixels // (256 // LEVELS) @ np.array([LEVELS**2, LEVELS, 1])
    return codes


def _shares(bins: NDArray[np.intp], count: int) -> NDArray[np.float64]:
    rows, pixels = bins.shape
    tally = np.bincount((bins + count * np.arange(rows)[:, None]).ravel(), minlength=rows * count)
    return np.asarray(tally.reshape(rows, count) / pixels)


def _shades(sampler: _Sampler, groups: list[list[Hex]]) -> NDArray[np.intp]:
    """For each colour code, the nearest of a palette that covers the examples, rare colours included."""
    chosen = [hex for group in groups for hex in group[:: -(-len(group) // _MOST_EXAMPLES)]]
    codes, counts = np.unique(_codes(sampler.look(sampler.centres(chosen))), return_counts=True)
    red, green, blue = np.indices((LEVELS,) * 3, np.float32).reshape(3, -1)
    # Hue tells more than lightness, which shading and creases change.
    every = np.stack([(red + green + blue) / 3, 1.5 * (red - green), (red + green) / 2 - blue], 1)
    seen, weights = every[codes], np.sqrt(counts)
    palette = seen[[counts.argmax()]]
    while len(palette) < COLOURS:
        palette = np.vstack([palette, seen[(_distances(seen, palette).min(1) * weights).argmax()]])
    nearest: NDArray[np.intp] = _distances(every, palette).argmin(1)
    return nearest
