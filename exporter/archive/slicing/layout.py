"""Finds where the counters lie on a scan, and which back belongs to which front."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from PIL import Image

from exporter.archive.pictures import flattened
from exporter.archive.slicing.blocks import LONGEST_COUNTER, Block, Scan
from exporter.archive.slicing.edges import (
    Box,
    Mask,
    bounds,
    edge_strengths,
    faint_edges,
    noise_ceiling,
    shapes,
    skew_degrees,
)

WORKING_SIDE = 3600
"""Larger scans are measured on a reduced copy, and cut at full size."""
_SMALLEST_INCHES = 0.25
_CLEAR = "#ff00ff"
"""Stands for transparency, which on white would look like a white counter."""


@dataclass(frozen=True)
class Layout:
    """Boxes are in the scan's pixels after a turn of `degrees` anticlockwise, which moves its centre to 0."""

    size: tuple[int, int]
    degrees: float
    counters: list[Box]
    """In reading order."""
    passed_over: list[Box]
    """Shapes that are large enough, but seem not to be counters."""

    def cut(self, picture: Image.Image, box: Box) -> Image.Image:
        """Straightens one box. An upright scan's pixels are copied as they are."""
        width, height = round(box.width), round(box.height)
        box = box.resized(width, height)
        if not self.degrees:
            left, top = round(box.left + self.size[0] / 2), round(box.top + self.size[1] / 2)
            return picture.crop((left, top, left + width, top + height))
        cos, sin = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        x, y = self.on_scan(box.left, box.top)
        # Pillow would premultiply the whole of a transparent scan for each box.
        reach = math.ceil(max(width, height) * abs(sin)) + 4
        left, top = int(x) - reach, int(y) - reach
        part = picture.crop((left, top, left + width + 2 * reach, top + height + 2 * reach))
        matrix = (cos, -sin, x - left, sin, cos, y - top)
        return part.transform((width, height), Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC)

    def on_scan(self, x: float, y: float) -> tuple[float, float]:
        cos, sin = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        return self.size[0] / 2 + x * cos - y * sin, self.size[1] / 2 + x * sin + y * cos

    def corners(self, box: Box) -> list[tuple[float, float]]:
        """On the scan as it is, clockwise from the top left."""
        left, top, right, bottom = box
        return [self.on_scan(*at) for at in ((left, top), (right, top), (right, bottom), (left, bottom))]


def find_layout(picture: Image.Image, dpi: float | None, grid: tuple[int, int] | None = None) -> Layout:
    """With a `grid` of rows and columns, that is how the printed area is divided unless it is found so."""
    factor = math.ceil(max(picture.size) / WORKING_SIDE)
    work = picture.reduce(factor)
    see_through = work.mode == "RGBA" and work.getchannel("A").histogram()[0] > 0
    paper = _CLEAR if see_through else "white"
    work = flattened(work, paper)
    degrees = skew_degrees(work)
    if abs(math.radians(degrees)) * max(picture.size) < 1:
        degrees = 0.0
    if degrees:
        pixels = np.asarray(work)
        rim = np.concatenate((pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]))
        fill = tuple(np.median(rim, axis=0).astype(int).tolist())
        work = work.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=fill)
    # Programs write 72 or 96 dpi when they do not know.
    smallest = min(dpi * _SMALLEST_INCHES / factor, min(work.size) / 4) if dpi and dpi > 100 else 0
    scan = Scan(np.asarray(work), *edge_strengths(work), max(smallest, 20, max(work.size) / 70), paper)
    counters, passed_over = _find_counters(scan, faint_edges(work))
    if grid:
        printed = counters or passed_over or [Box(0, 0, *work.size)]
        counters, passed_over = _divided(printed, *grid), []
    # A reduced copy's last row and column may stand for fewer pixels than the others.
    x, y = ((side * factor - -full % factor) / 2 for side, full in zip(work.size, picture.size, strict=True))

    def full_size(box: Box) -> Box:
        return Box(
            box.left * factor - x, box.top * factor - y, box.right * factor - x, box.bottom * factor - y
        )

    ordered = [box for row in _rows(_same_sizes([full_size(box) for box in counters])) for box in row]
    return Layout(picture.size, degrees, ordered, [full_size(box) for box in passed_over])


def _find_counters(scan: Scan, faint: Mask) -> tuple[list[Box], list[Box]]:
    edges = faint | (np.maximum(scan.upright, scan.level) > noise_ceiling(scan.upright) + 2)
    height, width = edges.shape
    found = shapes(edges, scan.smallest)
    sides = np.array([box for box, _ in found]).reshape(-1, 4)
    taken = np.zeros(edges.shape, bool)
    counters: list[Box] = []
    singles: list[tuple[Box, bool]] = []
    for box, own in found:
        x, y = box.centre
        if taken[int(y), int(x)]:
            continue
        block = Block(scan, box, own)
        cells = block.by_lines()
        if not cells:
            within = (sides[:, :2] > box[:2]).all(axis=1) & (sides[:, 2:] < box[2:]).all(axis=1)
            inner = [found[at] for at in np.flatnonzero(within)]
            if _is_surround(scan, box, inner):
                continue
        cells = max(cells, block.by_art(), key=len)
        if cells:
            counters += (cell for cell in cells if not taken[int(cell.centre[1]), int(cell.centre[0])])
        elif inner and box.width > width / 2 and box.height > height / 2:
            continue
        else:
            singles.append((block.whole(), block.is_rectangle()))
        if cells or singles[-1][1] or box.area < edges.size / 50:
            for cell in cells or [box]:
                taken[cell.pixels] = True
    counters, passed_over = _with_singles(counters, singles)
    if sum(box.area for box in counters) < edges.size / 2:  # Perhaps the counters run to the picture's edge.
        page = Block(scan, Box(0, 0, width, height), np.pad(edges[1:-1, 1:-1], 1, constant_values=True))
        if not counters or all(
            min(box.width, box.height) < 0.8 * max(box.width, box.height) for box in counters
        ):
            counters = page.by_art() or counters
    return counters, passed_over


def _is_surround(scan: Scan, box: Box, inner: list[tuple[Box, Mask]]) -> bool:
    """Whether a plain outline is the edge of the paper, or of colour printed past a block's cuts."""
    if not inner:
        return False
    if len(Block(scan, *inner[0]).by_lines()) > 2 and inner[0][0].area > box.area / 50:
        return True
    covered = np.zeros(scan.upright.shape, bool)
    for part, _ in inner:
        covered[part.pixels] = True
    return box.area > covered.size / 3 and bool(covered[box.pixels].mean() > 0.4)


def _with_singles(counters: list[Box], singles: list[tuple[Box, bool]]) -> tuple[list[Box], list[Box]]:
    """Adds the lone shapes that are rectangles or of a usual size; returns the rest too."""
    everything = counters + [box for box, _ in singles]
    sizes = np.array([(box.width, box.height) for box in everything]).reshape(-1, 2)
    widths = np.sort(sizes.min(axis=1))
    usual = widths[np.searchsorted(widths.cumsum(), widths.sum() / 2)] if everything else 0
    passed_over = [box for box in counters if min(box.width, box.height) <= usual * 0.45]
    counters = [box for box in counters if min(box.width, box.height) > usual * 0.45]
    for box, is_rectangle in singles:
        alike = (np.abs(sizes / (box.width, box.height) - 1) < 0.04).all(axis=1).sum()
        short, long = sorted((box.width, box.height))
        likely = alike >= max(4, len(everything) / 4) or (is_rectangle and (alike > 1 or long < 1.1 * short))
        fits = long <= LONGEST_COUNTER * short and usual * 0.45 < short < usual * 3
        (counters if likely and fits else passed_over).append(box)
    return counters, passed_over


def _same_sizes(boxes: list[Box]) -> list[Box]:
    """Counters from one die get one size."""
    sizes = [(round(box.width), round(box.height)) for box in boxes]
    common = [size for size, _ in Counter(sizes).most_common()]
    settled = {
        size: next(other for other in common if math.dist(size, other) <= 1.5 + min(size) / 50)
        for size in common
    }
    return [box.resized(*settled[size]) for box, size in zip(boxes, sizes, strict=True)]


def _rows(boxes: list[Box]) -> list[list[Box]]:
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.top):
        if rows and box.top < rows[-1][0].centre[1] - 1:
            rows[-1].append(box)
        else:
            rows.append([box])
    return [sorted(row) for row in rows]


def _divided(printed: list[Box], rows: int, columns: int) -> list[Box]:
    """Divides evenly, leaving out the gutters that run right across the printed area."""
    if [len(row) for row in _rows(printed)] == [columns] * rows:
        return printed
    across = _shared([(box.left, box.right) for box in printed], columns)
    down = _shared([(box.top, box.bottom) for box in printed], rows)
    return [Box(left, top, right, bottom) for top, bottom in down for left, right in across]


def _shared(spans: list[tuple[float, float]], count: int) -> list[tuple[float, float]]:
    strips: list[list[float]] = []
    for start, end in sorted(spans):
        if strips and start < strips[-1][1] + 3:
            strips[-1][1] = max(end, strips[-1][1])
        else:
            strips.append([start, end])
    size = sum(end - start for start, end in strips) / count
    shares = [(end - start) / size for start, end in strips]
    if sum(map(round, shares)) != count or any(abs(share - round(share)) > 0.15 for share in shares):
        strips, shares = [[strips[0][0], strips[-1][1]]], [count]
    return [
        span
        for (start, end), share in zip(strips, shares, strict=True)
        for span in pairwise(np.linspace(start, end, round(share) + 1).tolist())
    ]


def paired(front: Layout, back: Layout) -> Layout | None:
    """The back's layout with a box for each front, in the fronts' order; None if the two do not match."""
    printed = back.counters or back.passed_over
    if not printed:
        return None
    ours, theirs = bounds(front.counters), bounds(printed)
    scales = theirs.width / ours.width, theirs.height / ours.height
    if abs(scales[0] / scales[1] - 1) < 0.02:
        mirrored = _mirrored(front.counters, ours.centre, theirs.centre, scales)
    elif abs(back.size[0] / front.size[0] * front.size[1] / back.size[1] - 1) < 0.01:
        # Blank backs leave no trace, so the two pages are taken to lie alike on the glass.
        mirrored = _mirrored(front.counters, (0, 0), (0, 0), (back.size[0] / front.size[0],) * 2)
    else:
        return None
    found = np.array(printed)
    shifts = {}
    for at, box in enumerate(mirrored):
        nearest = int(np.abs(found - box).max(axis=1).argmin())
        if np.abs(found[nearest] - box).max() < min(box.width, box.height) / 6:
            shifts[at] = found[nearest] - box
    # Backs with no lines between them show only as blocks, which must then hold the counters whole.
    cores = np.array([box.grown(-min(box.width, box.height) / 6) for box in mirrored])
    held = ((found[:, :2] <= core[:2]).all(axis=1) & (found[:, 2:] >= core[2:]).all(axis=1) for core in cores)
    if len(shifts) < 0.9 * len(printed) and not all(map(np.any, held)):
        return None
    usual = np.median(list(shifts.values()), axis=0) if shifts else np.zeros(4)
    boxes = [Box(*(shifts.get(at, usual) + box).tolist()) for at, box in enumerate(mirrored)]
    return replace(back, counters=boxes)


def _mirrored(
    boxes: list[Box], source: tuple[float, float], target: tuple[float, float], scales: tuple[float, ...]
) -> list[Box]:
    return [
        Box(
            target[0] - (box.right - source[0]) * scales[0],
            target[1] + (box.top - source[1]) * scales[1],
            target[0] - (box.left - source[0]) * scales[0],
            target[1] + (box.bottom - source[1]) * scales[1],
        )
        for box in boxes
    ]
