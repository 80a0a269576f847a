"""Low-level measures of a scan: its edges, its skew, and the shapes that the edges join into."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageFilter

Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Numbers = NDArray[np.intp]
Floats = NDArray[np.float64]

MOST_SKEW_DEGREES = 4.0
_FAINTEST_EDGE = 6
_STRIP = 16


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def pixels(self) -> tuple[slice, slice]:
        left, top, right, bottom = (max(0, round(side)) for side in self)
        return slice(top, bottom), slice(left, right)

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def resized(self, width: float, height: float) -> "Box":
        x, y = self.centre
        return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def bounds(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def edge_strengths(picture: Image.Image) -> tuple[Bytes, Bytes]:
    """How strong an upright edge, and a level edge, is at each pixel. Blurring along it removes noise."""
    strengths = []
    for blur, (x, y) in (((0.5, 2), (1, 0)), ((2, 0.5), (0, 1))):
        smooth = picture.filter(ImageFilter.BoxBlur(blur))
        width, height = smooth.size
        before, after = (
            smooth.crop((0, 0, width - 2 * x, height - 2 * y)),
            smooth.crop((2 * x, 2 * y, width, height)),
        )
        red, green, blue = map(np.asarray, ImageChops.difference(before, after).split())
        strengths.append(np.pad(np.maximum(np.maximum(red, green), blue), ((y, y), (x, x))))
    return strengths[0], strengths[1]


def faint_edges(picture: Image.Image) -> Mask:
    """Edges too soft to show at full size, such as a cream counter's on white paper."""
    strength = np.maximum(*edge_strengths(picture.reduce(3)))
    near_strong = np.asarray(Image.fromarray(strength).filter(ImageFilter.MaxFilter(5))) > 32
    faint = (strength > noise_ceiling(strength) + 2) & ~near_strong
    return faint.repeat(3, axis=0).repeat(3, axis=1)[: picture.height, : picture.width]


def noise_ceiling(strength: Bytes) -> int:
    """The edge strength that grain and the printer's screen stay below."""
    sample = strength[::3, ::3]
    return max(_FAINTEST_EDGE, round(3.5 * float(sample[sample <= np.quantile(sample, 0.6)].mean())) + 2)


def skew_degrees(picture: Image.Image) -> float:
    """The anticlockwise turn that lines the edges up best, found by sliding narrow strips past each other."""
    grey = picture.convert("L")
    coarse = np.arange(-MOST_SKEW_DEGREES, MOST_SKEW_DEGREES + 0.01, 0.04)
    axes = []
    for sign, strip in ((1, (_STRIP, 1)), (-1, (1, _STRIP))):
        strips = np.asarray(grey.reduce(strip), dtype=np.float32)
        profiles = np.abs(np.diff(strips if sign == 1 else strips.T, axis=0))
        frequencies = np.fft.rfftfreq(len(profiles) + 256)
        band = (frequencies > 0.02) & (frequencies < 0.2)
        spectra = np.fft.rfft(profiles, len(profiles) + 256, axis=0)[band]
        phases = 2 * np.pi * sign * _STRIP * np.outer(frequencies[band], np.arange(spectra.shape[1]))
        axes.append((spectra, phases.astype(np.float32)))

    def sharpness(degrees: float) -> float:
        total = 0.0
        for spectra, phases in axes:
            turn = phases * np.float32(np.tan(np.radians(degrees)))
            total += float((np.abs((spectra * (np.cos(turn) + 1j * np.sin(turn))).sum(axis=1)) ** 2).sum())
        return total

    rough = max(sorted(coarse, key=abs), key=sharpness)
    return round(float(max(rough + np.array(sorted(range(-10, 11), key=abs)) * 0.004, key=sharpness)), 3)


def runs(flags: Mask) -> list[tuple[int, int]]:
    """The start and end of each run of true values."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def shapes(mask: Mask, smallest: float) -> list[tuple[Box, Mask]]:
    """Each connected shape that is at least `smallest` both ways, with its own pixels; largest first."""
    stride = mask.shape[1] + 1
    changes = np.flatnonzero(np.diff(mask, axis=1, prepend=False, append=False))
    starts, ends = changes[::2], changes[1::2]
    # Runs in neighbouring rows that touch are joined, until each points at the first run of its shape.
    first = np.searchsorted(ends, starts + stride, "right")
    counts = np.searchsorted(starts, ends + stride, "left") - first
    upper = np.repeat(np.arange(len(starts)), counts)
    lower = np.arange(len(upper)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    roots = np.arange(len(starts))
    while (apart := roots[upper] != roots[lower]).any():
        upper, lower = upper[apart], lower[apart]
        np.minimum.at(roots, np.maximum(roots[upper], roots[lower]), np.minimum(roots[upper], roots[lower]))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    order = np.argsort(roots, kind="stable")
    rows, lefts, rights = starts[order] // stride, starts[order] % stride, ends[order] % stride
    heads = np.flatnonzero(np.diff(roots[order], prepend=-1))
    tails = np.append(heads[1:], len(order))
    found = []
    for head, tail in zip(heads, tails, strict=False):
        top, bottom = int(rows[head]), int(rows[tail - 1]) + 1
        if bottom - top < smallest:
            continue
        left, right = int(lefts[head:tail].min()), int(rights[head:tail].max())
        if right - left >= smallest:
            steps = np.zeros((bottom - top, right - left + 1), np.int8)
            steps[rows[head:tail] - top, lefts[head:tail] - left] = 1
            steps[rows[head:tail] - top, rights[head:tail] - left] = -1
            own = steps.cumsum(axis=1, dtype=np.int8)[:, :-1] > 0
            found.append((Box(left, top, right, bottom), own))
    return sorted(found, key=lambda shape: -shape[0].area)
