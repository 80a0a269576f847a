"""Divides one shape on a straightened scan into counters."""

from functools import cached_property
from itertools import pairwise, product
from statistics import median
from typing import NamedTuple

import numpy as np
from PIL.ImageColor import getrgb

from exporter.archive.slicing.edges import Box, Bytes, Floats, Mask, Numbers, noise_ceiling, runs

Spans = list[tuple[float, float]]
"""Where each column, or each row, of counters starts and ends."""

LONGEST_COUNTER = 3.2
"""Times its width."""
_MARGIN = 6
_LINE_SHARE = 0.75
"""Of a block's height that a cut line is seen along. A symbol's side covers less."""


class Line(NamedTuple):
    """A cut line has no width; a gutter ends one counter at `before` and starts the next at `after`."""

    before: float
    after: float


class Scan(NamedTuple):
    colours: Bytes
    upright: Bytes
    level: Bytes
    smallest: float
    """The side of the smallest counter."""
    paper: str
    """Its colour, where none is seen."""


class Axis:
    """A shape seen from left to right. Its transpose gives the view from top to bottom."""

    def __init__(self, colours: Bytes, strength: Bytes, own: Mask, paper: Floats, smallest: float) -> None:
        self.strength, self.smallest = strength, smallest
        ceiling = noise_ceiling(strength)
        self.ink = strength > max(20, 2 * ceiling)
        edge = own & (strength > ceiling)
        edge[:, 1:-1] |= edge[:, :-2] | edge[:, 2:]
        tall = own.shape[0] - own[::-1].argmax(axis=0) - own.argmax(axis=0)
        self.share = edge.sum(axis=0) / np.maximum(tall * own.any(axis=0), 0.8 * smallest)
        sample = colours[:: max(1, len(colours) // 200)].astype(np.float32)
        self.tint = np.abs(sample - paper).max(axis=2).mean(axis=0)
        weights = (strength * own).sum(axis=0)
        used = np.flatnonzero(own.any(axis=0))
        self.start, self.end = self._side(used[:20], weights, 1), self._side(used[::-1][:20], weights, -1)

    def _side(self, outermost: Numbers, weights: Numbers, step: int) -> float:
        """Where the shape starts. Specks, JPEG ripples and a close neighbour's side may cling to it."""
        origin = int(outermost[0])
        if 0 < origin < len(self.tint) - 1:
            weighty = outermost[np.argmax(weights[outermost] >= weights[outermost].max() / 4)]
            origin = int(np.clip(weighty - 3 * step, 0, len(self.tint) - 1))
            ahead = self.tint[origin::step][:14]
            if ahead.min() < ahead[0] / 2 and ahead.min() < ahead[-1] / 2:
                origin += step * int(ahead.argmin())
        return self._rise(origin, step)

    def _rise(self, origin: int, step: int, reach: int = 10) -> float:
        """Where the paper ends, going from `origin` one way."""
        tints = self.tint[origin::step][:reach]
        outside = tints[0] if 0 < origin < len(self.tint) - 1 or tints[0] < tints.max() / 4 else 0
        half = (outside + tints.max()) / 2
        at = int(np.argmax(tints >= half))
        past = at - (tints[at] - half) / (tints[at] - tints[at - 1]) if at else -0.5
        return float(origin + 0.5 + step * past)

    @cached_property
    def figures(self) -> Mask:
        """The ink without what runs from end to end, such as a stripe across a row of counters."""
        figures: Mask = self.ink & (self.share < _LINE_SHARE)
        return figures

    @cached_property
    def lines(self) -> list[Line]:
        found = [Line(self.start, self.start)]
        profile = self.strength.mean(axis=0)
        for start, end in runs(self.share >= _LINE_SHARE):
            if start <= self.start + 1 or end >= self.end - 1:
                continue
            palest = start + int(self.tint[start:end].argmin())
            sides = min(self.tint[palest::-1][:7].max(), self.tint[palest:][:7].max())
            if self.tint[palest] < 0.55 * sides:
                found.append(Line(self._rise(palest, -1, 7), self._rise(palest, 1, 7)))
            else:
                strong = np.flatnonzero(profile[start:end] >= profile[start:end].max() / 3)
                middle = start + (strong[0] + strong[-1] + 1) / 2
                found.append(Line(middle, middle))
        return [*found, Line(self.end, self.end)]

    @cached_property
    def chains(self) -> list[Spans]:
        """The ways to fill most of the axis with spans of one size that run from line to line."""
        spans = [
            (left.after, right.before)
            for at, right in enumerate(self.lines)
            for left in self.lines[max(0, at - 8) : at]
            if right.before - left.after >= self.smallest
        ]
        found = [self.even(1)]
        for size in {round(end - start) for start, end in spans}:
            chain = _longest_chain(spans, size)
            if len(chain) * size >= 0.66 * (self.end - self.start) and chain not in found:
                found.append(chain)
        return found

    def even(self, count: int) -> Spans:
        return list(pairwise(np.linspace(self.start, self.end, count + 1).tolist()))

    def filled(self, spans: Spans) -> Spans:
        """Adds spans where a whole number of them fit, since a line may not show against its counters."""
        spans, size = _regular(spans), _size(spans)
        holes = zip(
            [self.start, *(end for _, end in spans)], [*(start for start, _ in spans), self.end], strict=True
        )
        added: Spans = []
        for start, end in holes:
            count = round((end - start) / size)
            if count > 0 and abs(end - start - count * size) <= 2 + size / 40:
                added += pairwise(np.linspace(start, end, count + 1).tolist())
        return sorted(spans + added)

    def repeats(self, size: float) -> bool:
        """Whether the art looks alike one `size` further on."""
        ink = self.ink.mean(axis=0)
        ink = np.where(self.share < _LINE_SHARE, ink, np.median(ink))[round(self.start) : round(self.end)]
        ink = np.convolve(ink - ink.mean(), np.ones(5), "same")
        near, far = ink[: -round(size)], ink[round(size) :]
        return bool(near @ far >= 0.3 * np.sqrt((near @ near) * (far @ far)))


class Block:
    """A shape: perhaps a block of counters, one counter, the paper's outline or a letter of the title."""

    def __init__(self, scan: Scan, box: Box, own: Mask) -> None:
        self.box, self.smallest = box, scan.smallest
        area = rows, columns = box.grown(_MARGIN).pixels
        self.left, self.top = columns.start, rows.start
        self.colours = scan.colours[area]
        self.own = np.zeros(self.colours.shape[:2], bool)
        self.own[self._local(box).pixels] = own
        height, width = scan.upright.shape
        snug = scan.colours[box.grown(1).pixels]  # Further out may be the next counter.
        rim = (snug[0], snug[-1], snug[:, 0], snug[:, -1])
        clear = (box.top > 2, box.bottom < height - 2, box.left > 2, box.right < width - 2)
        around = [side for side, is_clear in zip(rim, clear, strict=True) if is_clear]
        self.paper = (
            np.median(np.concatenate(around), axis=0) if around else np.array(getrgb(scan.paper), float)
        )
        self.across = Axis(self.colours, scan.upright[area], self.own, self.paper, self.smallest)
        self.down = Axis(
            self.colours.swapaxes(0, 1), scan.level[area].T, self.own.T, self.paper, self.smallest
        )

    def whole(self) -> Box:
        return self._boxes(self.across.even(1), self.down.even(1))[0]

    def is_rectangle(self) -> bool:
        return self._outlined(self._local(self.whole())) > 0.75

    def by_lines(self) -> list[Box]:
        """The counters that lines, gutters or changes of colour mark out, or none."""
        pairs = [
            pair
            for pair in product(self.across.chains, self.down.chains)
            if len(pair[0]) * len(pair[1]) > 1 and _stretch(*pair) <= LONGEST_COUNTER
        ]
        if not pairs:
            return []

        def rank(pair: tuple[Spans, Spans]) -> tuple[bool, int, bool, float]:
            columns, rows = pair
            # A band of colour across every counter marks out strips too, but they are not alike.
            axis, short = (self.across, columns) if _size(columns) < _size(rows) else (self.down, rows)
            square = _stretch(*pair) < 1.05
            covered = sum(end - start for start, end in columns + rows)
            return square or axis.repeats(_size(short)), len(columns) * len(rows), square, covered

        columns, rows = max(pairs, key=rank)
        return self._counters(*_trimmed(self.across.filled(columns), self.down.filled(rows)))

    def by_art(self) -> list[Box]:
        """Counters with no lines between them: the smallest squares that each hold art and cut none."""
        width, height = self.across.end - self.across.start, self.down.end - self.down.start
        ink = self.across.ink | self.down.ink.T
        for count in range(int(height / self.smallest), 0, -1):
            columns, rows = self.across.even(max(1, round(width * count / height))), self.down.even(count)
            if len(columns) * count == 1 or _stretch(columns, rows) > 1.04:
                continue
            if _cuts_art(self.down.figures.T, columns, rows) or _cuts_art(
                self.across.figures.T, rows, columns
            ):
                continue
            cells = [self._local(box) for box in self._boxes(columns, rows)]
            printed = sum(ink[cell.grown(-cell.width / 6).pixels].mean() > 0.01 for cell in cells)
            axis, spans = (self.across, columns) if len(columns) > count else (self.down, rows)
            if printed > 0.6 * len(cells) and axis.repeats(_size(spans)):
                return self._counters(columns, rows)
        return []

    def _counters(self, columns: Spans, rows: Spans) -> list[Box]:
        return [box for box in self._boxes(columns, rows) if not self._is_bare(self._local(box))]

    def _boxes(self, columns: Spans, rows: Spans) -> list[Box]:
        return [
            Box(self.left + left, self.top + top, self.left + right, self.top + bottom)
            for top, bottom in rows
            for left, right in columns
        ]

    def _local(self, box: Box) -> Box:
        return Box(box.left - self.left, box.top - self.top, box.right - self.left, box.bottom - self.top)

    def _is_bare(self, cell: Box) -> bool:
        """Whether it is only paper, such as the end of a short row."""
        inside = cell.grown(-min(cell.width, cell.height) / 6).pixels
        if self.across.ink[inside].mean() > 0.003:
            return False
        tint = np.abs(self.colours[inside][::3, ::3].mean(axis=(0, 1)) - self.paper).max()
        return bool(tint < 12) and self._outlined(cell) < 0.9

    def _outlined(self, cell: Box) -> float:
        """The share of the cell's sides that the shape runs along."""
        own = self.own[cell.grown(2).pixels]
        sides = (own[:5].any(axis=0), own[-5:].any(axis=0), own[:, :5].any(axis=1), own[:, -5:].any(axis=1))
        return float(np.concatenate(sides).mean())


def _longest_chain(spans: Spans, size: float) -> Spans:
    """The most spans of about `size` that do not overlap, and of those the truest. Spans are by end."""
    best: list[tuple[float, Spans]] = [(0, [])]
    for start, end in spans:
        if (error := abs(end - start - size)) <= 2 + size / 40:
            score, chain = next(it for it in reversed(best) if not it[1] or it[1][-1][1] <= start)
            if score + size - error > best[-1][0]:
                best.append((score + size - error, [*chain, (start, end)]))
    return best[-1][1]


def _size(spans: Spans) -> float:
    return median(end - start for start, end in spans)


def _stretch(columns: Spans, rows: Spans) -> float:
    return max(_size(columns) / _size(rows), _size(rows) / _size(columns))


def _regular(spans: Spans) -> Spans:
    """Where nearly all spans keep one pitch, the others were misread, as among pale counters."""
    if len(spans) < 8:
        return spans
    starts = np.array([start for start, _ in spans])
    places = np.cumsum([0, *np.round(np.diff(starts) / np.median(np.diff(starts)))])
    pitch = (starts[-2] - starts[1]) / (places[-2] - places[1])
    origin = np.median(starts - places * pitch)
    if np.mean(np.abs(origin + places * pitch - starts) < 1) < 0.85:
        return spans
    size = _size(spans)
    true = {
        int(place): span
        for place, span in zip(places, spans, strict=True)
        if max(abs(origin + place * pitch - span[0]), abs(span[1] - span[0] - size)) < 0.5 + size / 60
    }
    return [
        true.get(at, (origin + at * pitch, origin + at * pitch + size)) for at in range(int(places[-1]) + 1)
    ]


def _trimmed(columns: Spans, rows: Spans) -> tuple[Spans, Spans]:
    """The outer spans were measured to the far side of a line. The inner ones show how far that is."""
    both = _evened(columns), _evened(rows)
    excess = max(_extent(columns) - _extent(both[0]), _extent(rows) - _extent(both[1]), 0) / 2

    def trim(spans: Spans) -> Spans:
        start, end = spans[0][0] + excess, spans[-1][1] - excess
        return [(start, end)] if len(spans) == 1 else [(start, spans[0][1]), (spans[1][0], end)]

    across, down = (spans if len(spans) > 2 else trim(spans) for spans in both)
    return across, down


def _extent(spans: Spans) -> float:
    return spans[-1][1] - spans[0][0]


def _evened(spans: Spans) -> Spans:
    if len(spans) < 3:
        return spans
    size = sum(end - start for start, end in spans[1:-1]) / (len(spans) - 2)
    return [(spans[0][1] - size, spans[0][1]), *spans[1:-1], (spans[-1][0], spans[-1][0] + size)]


def _cuts_art(level_ink: Mask, columns: Spans, rows: Spans) -> bool:
    """Whether more than a few of the upright cuts cross the top or bottom of a figure."""
    clear = _size(rows) / 8
    crossings = [
        level_ink[round(top + clear) : round(bottom - clear), round(x) - 1 : round(x) + 2].sum() > 5
        for x, _ in columns[1:]
        for top, bottom in rows
    ]
    return sum(crossings) > 0.1 * len(crossings)
