"""Finds pictures that are copies of each other, though rescaled or saved again.

Counters differ from each other by less than perceptual hashes can see, often by one small digit. So small
prints only propose pairs, and the pixels decide: a copy differs a little along every edge, and another
counter differs much in one place.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from exporter.archive.pictures import flattened
from exporter.art.supplied import decode, is_svg
from gamecore.catalogue import checksum

Floats = NDArray[np.float32]
Numbers = NDArray[np.intp]

_GROUND = "#8890a0"
"""Shows black and white art on a clear background alike."""
_PRINT_SIDE = 24
_COMPARED_SIDE = 2048
_MOST_SCALING = 10
_MOST_TONE_SHIFT = 8
_CANDIDATES = 3
_SEARCHES = 4
_GROUP = 700
"""How many prints are compared each with each."""


class Print(NamedTuple):
    sha256: str
    size: tuple[int, int]
    lossless: bool
    shades: bytes
    tone: tuple[int, ...]


def take_print(file: str, content: bytes) -> Print:
    image = flattened(decode(file, content), _GROUND)
    small = image.resize((_PRINT_SIDE, _PRINT_SIDE), Image.Resampling.BICUBIC, reducing_gap=8)
    lossless, tone = not content.startswith(b"\xff\xd8"), tuple(small.reduce(_PRINT_SIDE).tobytes())
    return Print(checksum(content), image.size, lossless, small.convert("L").tobytes(), tone)


def candidates(prints: Sequence[Print]) -> dict[int, list[int]]:
    """For each print, the few better pictures that it may be a copy of, likeliest first.

    As a picture only ever points at a better one, a blurred thumbnail cannot join two sharp counters.
    """
    best_first = sorted(
        range(len(prints)), key=lambda at: (-prints[at].size[0] * prints[at].size[1], not prints[at].lossless)
    )
    ranked = [prints[at] for at in best_first]
    shades = np.frombuffer(b"".join(it.shades for it in ranked), np.uint8).reshape(-1, _PRINT_SIDE**2)
    shades = shades - shades.mean(axis=1, keepdims=True, dtype=np.float32)
    tones = np.array([it.tone for it in ranked], np.float32).reshape(-1, 3)
    sizes = np.array([it.size for it in ranked], np.float32).reshape(-1, 2)
    points = np.hstack((shades, 2 * tones, 200 * np.log(sizes[:, :1] / sizes[:, 1:])))
    near: dict[int, dict[int, float]] = {}
    for group in _groups(points):
        copies, originals, distances = _nearest(points, group)
        apart = np.abs(shades[copies] - shades[originals])
        scale = sizes[originals] / sizes[copies]
        likely = (
            (apart.max(axis=1) <= np.minimum(8 + 12 * apart.mean(axis=1), 40))
            & (np.abs(tones[copies] - tones[originals]).max(axis=1) <= _MOST_TONE_SHIFT)
            & (np.abs(scale[:, 0] / scale[:, 1] - 1) <= 0.04)
            & (scale[:, 0] <= _MOST_SCALING)
        )
        for copy, original, distance in zip(
            copies[likely], originals[likely], distances[likely], strict=True
        ):
            near.setdefault(best_first[copy], {})[best_first[original]] = distance
    return {copy: sorted(found, key=found.__getitem__)[:_CANDIDATES] for copy, found in near.items()}


def _groups(points: Floats) -> Iterator[Numbers]:
    """Halves the points along random lines, several times over. Close points all but surely meet once."""
    chance = np.random.default_rng(0)
    waiting = [np.arange(len(points))] * (_SEARCHES if len(points) > _GROUP else len(points) > 1)
    while waiting:
        group = waiting.pop()
        if len(group) <= _GROUP:
            yield np.sort(group)
        else:
            ends = points[chance.choice(group, 2, replace=False)]
            waiting += np.array_split(group[np.argsort(points[group] @ (ends[0] - ends[1]))], 2)


def _nearest(points: Floats, group: Numbers) -> tuple[Numbers, Numbers, Floats]:
    """Pairs each of the group with the nearest that come before it, and gives their squared distances."""
    members = points[group] - points[group].mean(axis=0)
    squares = (members**2).sum(axis=1)
    distances = squares[:, None] + squares - 2 * members @ members.T
    distances[~np.tri(len(group), k=-1, dtype=bool)] = np.inf
    count = min(_CANDIDATES, len(group) - 1)
    rows, columns = np.arange(len(group)).repeat(count), distances.argpartition(count)[:, :count].ravel()
    rows, columns = rows[columns < rows], columns[columns < rows]
    return group[rows], group[columns], distances[rows, columns]


def first_original(file: str, content: bytes, others: Sequence[bytes]) -> int | None:
    """Which of the other pictures this is a copy of."""
    image = flattened(decode(file, content), _GROUND)
    for at, other in enumerate(others):
        original = decode(file, other, image.width if is_svg(other) else 0)
        if look_alike(image, flattened(original, _GROUND)):
            return at
    return None


def look_alike(copy: Image.Image, original: Image.Image) -> bool:
    shrink = min(1, _COMPARED_SIDE / max(copy.size))
    size = max(1, round(copy.width * shrink)), max(1, round(copy.height * shrink))
    ours, theirs = (
        it.resize(size, Image.Resampling.LANCZOS).convert("YCbCr").split() for it in (copy, original)
    )
    shades = _blurred(theirs[0], 0.5)
    slopes = np.abs(shades - np.roll(shades, 1, 0)) + np.abs(shades - np.roll(shades, 1, 1))
    edges = slopes >= np.quantile(slopes, 0.995) / 3

    def only_noise(gap: Floats, least: float, most: float) -> bool:
        return bool(np.abs(gap).max() <= min(least + 3 * np.quantile(np.abs(gap[edges]), 0.8), most))

    if not only_noise(
        _unexplained(_blurred(ours[0], 0.5) - shades, shades), 4, min(24, 6 + float(np.ptp(shades)) / 5)
    ):
        return False
    # JPEG keeps colour far less exactly than brightness.
    tints = (_blurred(ours[at], 2) - _blurred(theirs[at], 2) for at in (1, 2))
    return all(abs(gap.mean()) <= 3 and only_noise(gap, 12, 30) for gap in tints)


def _unexplained(gap: Floats, shades: Floats) -> Floats:
    """What is left of a difference after allowing for brightness, contrast and sharpness."""
    padded = np.pad(shades, 1, "edge")
    bends = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:] - 4 * shades
    causes = np.stack((shades - shades.mean(), bends)).reshape(2, -1)
    gap = gap - gap.mean()
    amounts = np.linalg.solve(causes @ causes.T + np.eye(2), causes @ gap.ravel())
    return np.asarray(gap - (amounts.clip((-0.1, -1), (0.1, 1)) @ causes).reshape(gap.shape), np.float32)


def _blurred(channel: Image.Image, radius: float) -> Floats:
    return np.asarray(channel.filter(ImageFilter.BoxBlur(radius)), np.float32)
