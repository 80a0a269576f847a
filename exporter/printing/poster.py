"""A picture at true size, over as many overlapping pages as it takes."""

from collections.abc import Iterator
from itertools import product
from math import ceil

from exporter.art import Art, Picture
from exporter.printing.pages import HEAD, MARGIN, RED, Pages
from gamecore.hexgrid import Point
from gamecore.layout import Rect

OVERLAP, MARK = 10, 3


class Poster:
    def __init__(self, art: Art, pages: Pages, title: str, picture: Picture, pixel: float) -> None:
        self.art, self.pages, self.title, self.picture, self.pixel = art, pages, title, picture, pixel
        self.overlap = 2 * ceil(OVERLAP / pixel / 2)
        columns, rows = self._spans(picture.width, pages.room[0]), self._spans(picture.height, pages.room[1])
        self.parts = {
            f"row {row}, column {column}": Rect(x, y, width, height)
            for (row, (y, height)), (column, (x, width)) in product(enumerate(rows, 1), enumerate(columns, 1))
        }

    def _spans(self, length: int, room: float) -> list[tuple[int, int]]:
        """Of equal length, so that no page holds a mere sliver."""
        fresh = max(1, length - self.overlap)
        step = ceil(fresh / ceil(fresh / (int(room / self.pixel) - self.overlap)))
        return [(start, min(step + self.overlap, length - start)) for start in range(0, fresh, step)]

    def draw(self) -> None:
        for n, (name, area) in enumerate(self.parts.items()):
            self.pages.start(self.title + f", {name}" * (len(self.parts) > 1), self.title * (not n))
            self.pages.picture(self.art.part(self.picture, area), (MARGIN, HEAD), self.pixel)
            self.pages.lines(self._marks(area))

    def _joins(self, start: int, length: int, whole: int) -> list[int]:
        """The middle of each overlap, from the start of a page's part."""
        return [self.overlap // 2] * (start > 0) + [length - self.overlap // 2] * (start + length < whole)

    def _marks(self, area: Rect) -> Iterator[tuple[Point, Point]]:
        right, bottom = MARGIN + area.width * self.pixel, HEAD + area.height * self.pixel
        for x in (MARGIN + at * self.pixel for at in self._joins(area.x, area.width, self.picture.width)):
            yield from (((x, HEAD - MARK), (x, HEAD)), ((x, bottom), (x, bottom + MARK)))
        for y in (HEAD + at * self.pixel for at in self._joins(area.y, area.height, self.picture.height)):
            yield from (((MARGIN - MARK, y), (MARGIN, y)), ((right, y), (right + MARK, y)))

    def draw_plan(self, first_page: int) -> None:
        """The whole picture, with the number of the page that holds each part."""
        pages, picture = self.pages, self.picture
        scale = min(pages.room[0] / picture.width, pages.room[1] / picture.height, self.pixel)
        left = (pages.width - picture.width * scale) / 2
        for area in self.parts.values():  # The file holds each part once, however often it is shown.
            pages.picture(self.art.part(picture, area), (left + area.x * scale, HEAD + area.y * scale), scale)
        for n, area in enumerate(self.parts.values(), first_page):
            x, y = (at + self.overlap // 2 * (at > 0) for at in area[:2])
            corner = left + x * scale, HEAD + y * scale
            ends = (left + area.right * scale, corner[1]), (corner[0], HEAD + area.bottom * scale)
            pages.lines([(corner, end) for end in ends], RED, 0.5)
            at = left + area.centre[0] * scale, HEAD + area.centre[1] * scale + 3
            pages.text(at, str(n), 28, RED, 0.5, area.width * scale * 0.8)
