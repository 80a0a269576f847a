"""Counters at true size, each with its own bleed, and with backs that line up in duplex."""

from collections.abc import Iterator
from itertools import product
from math import ceil

import numpy
from PIL import Image

from exporter.art.parts import pixels
from exporter.kit import Kit
from exporter.printing.pages import HEAD, MARGIN, Pages
from exporter.punchboard import Card, cards
from gamecore.hexgrid import Point

BLEED, MARK, DPI = 1.5, 3, 300


class CounterSheets:
    def __init__(self, kit: Kit, pages: Pages, side: float) -> None:
        self.art, self.pages, self.side = kit.art, pages, side
        self.size = round(side / 25.4 * DPI)
        self.pixel = side / self.size
        self.bleed = ceil(BLEED / self.pixel)
        self.cell = self.size + 2 * self.bleed
        self.pitch = self.cell * self.pixel
        self.columns, rows = (int((room - 2 * MARK) // self.pitch) for room in pages.room)
        # Centred, so that a sheet turned about its long edge falls on itself.
        self.left = MARGIN + (pages.room[0] - self.columns * self.pitch) / 2
        self.top = HEAD + MARK
        every, most = [card for card in cards(kit) for _ in range(card.copies)], self.columns * rows
        self.sheets = [every[start : start + most] for start in range(0, len(every), most)]

    def draw(self) -> None:
        for (n, sheet), back in product(enumerate(self.sheets, 1), (False, True)):
            heading = f"counter sheet {n} of {len(self.sheets)}, {'back' if back else 'front'}"
            self.pages.start(heading, "Counters" * (n == 1 and not back))
            self.pages.picture(self._image(sheet, back), (self.left, self.top), self.pixel)
            self.pages.lines(self._marks(ceil(len(sheet) / self.columns), inner=not back))

    def _image(self, sheet: list[Card], back: bool) -> Image.Image:
        size = self.columns * self.cell, ceil(len(sheet) / self.columns) * self.cell
        image = Image.new("RGB", size, "white")
        for n, card in enumerate(sheet):
            face = numpy.asarray(pixels(card.side(self.art, back, self.size, flat=True)).convert("RGB"))
            bled = numpy.pad(face, ((self.bleed,) * 2, (self.bleed,) * 2, (0, 0)), "edge")
            row, column = divmod(n, self.columns)
            column = self.columns - 1 - column if back else column
            image.paste(Image.fromarray(bled), (column * self.cell, row * self.cell))
        return image

    def _marks(self, rows: int, inner: bool) -> Iterator[tuple[Point, Point]]:
        """Each cut is marked at both ends and, on the front, in the bleed between counters."""
        xs, ys = self._cuts(self.left, self.columns), self._cuts(self.top, rows)
        yield from (((x, a), (x, b)) for x in xs for a, b in self._dashes(self.top, rows, inner))
        yield from (((a, y), (b, y)) for y in ys for a, b in self._dashes(self.left, self.columns, inner))

    def _cuts(self, start: float, count: int) -> list[float]:
        first = start + self.bleed * self.pixel
        return [first + n * self.pitch + edge for n in range(count) for edge in (0, self.side)]

    def _dashes(self, start: float, count: int, inner: bool) -> list[Point]:
        end, between = start + count * self.pitch, (start + n * self.pitch for n in range(1, count) if inner)
        return [
            (start - MARK, start),
            *((at - BLEED / 2, at + BLEED / 2) for at in between),
            (end, end + MARK),
        ]
