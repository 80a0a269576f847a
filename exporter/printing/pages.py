"""A PDF measured in millimetres from the top left of each page."""

import struct
from collections.abc import Iterable, Iterator
from io import BytesIO

from PIL import Image
from reportlab import rl_config
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont
from reportlab.pdfgen.canvas import Canvas

from exporter.art import Picture
from exporter.art.fonts import Font
from exporter.art.styles import INK
from exporter.art.typesetting import UPRIGHT, is_built_in
from exporter.notes import Note
from gamecore.hexgrid import Point

MARGIN, HEAD = 10, 16
"""Printers cannot reach the edge. The head of a page holds its title."""
FONT, RED = "RobotoCondensed", "#8f2a22"

pdfmetrics.registerFont(TTFont(FONT, str(UPRIGHT)))
rl_config.useA85 = 0  # Or every picture is spelt out in ASCII, slowly.


def _registered(font: Font) -> str:
    try:
        pdfmetrics.registerFont(TTFont(font.digest, font.file))
    except (TTFError, struct.error, IndexError, KeyError):
        raise font.unusable() from None
    return font.digest


class _Jpeg(ImageReader):
    """It goes into the PDF as it is. reportlab would decode it only to tell it from other pictures."""

    _dataA = None

    def getRGBData(self) -> bytes:
        return bytes(self.fp.getvalue())


class Pages:
    def __init__(self, paper: Point, title: str, own_font: Font | None) -> None:
        self._own_font = _registered(own_font) if own_font else FONT
        self.width, self.height = paper
        self.room = self.width - 2 * MARGIN, self.height - HEAD - MARGIN
        self.title, self.count, self.file = title, 0, BytesIO()
        size = self.width * mm, self.height * mm
        self.canvas = Canvas(self.file, size, invariant=True, pageCompression=True)
        self.canvas.setTitle(title)
        self.canvas.setAuthor("")
        self.canvas.setSubject("")
        self.canvas.setCreator("hexreferee")
        self.canvas.setViewerPreference("PrintScaling", "None")

    def start(self, heading: str, bookmark: str = "") -> None:
        if self.count:
            self.canvas.showPage()
        self.count += 1
        if bookmark:
            self.canvas.bookmarkPage(str(self.count))
            self.canvas.addOutlineEntry(bookmark, str(self.count))
        if heading:
            self.text((MARGIN, MARGIN), f"{self.title}: {heading}", 9, room=self.room[0] - 12)
            self.text((self.width - MARGIN, MARGIN), str(self.count), 9, align=1)

    def finish(self) -> bytes:
        self.canvas.save()
        return self.file.getvalue()

    def text(
        self, at: Point, text: str, size: float, colour: str = INK, align: float = 0, room: float = 0
    ) -> None:
        """`at` is on the baseline. The text shrinks to fit any `room`."""
        text = " ".join(text.split())
        font = self._font_for(text)
        width = pdfmetrics.stringWidth(text, font, size) / mm
        shrink = room / width if 0 < room < width else 1
        self.canvas.setFont(font, size * shrink)
        self.canvas.setFillColor(colour)
        self.canvas.drawString((at[0] - align * width * shrink) * mm, (self.height - at[1]) * mm, text)

    def _font_for(self, text: str) -> str:
        return FONT if text.isascii() or all(map(is_built_in, text)) else self._own_font

    def lines(
        self, lines: Iterable[tuple[Point, Point]], colour: str = "#000000", width: float = 0.1
    ) -> None:
        self.canvas.setStrokeColor(colour)
        self.canvas.setLineWidth(width * mm)
        top = self.height
        self.canvas.lines([(a * mm, (top - b) * mm, c * mm, (top - d) * mm) for (a, b), (c, d) in lines])

    def picture(self, picture: Picture | Image.Image, corner: Point, scale: float) -> None:
        """`scale` is the side of a pixel."""
        if isinstance(picture, Picture):
            image = (_Jpeg if picture.extension == "jpg" else ImageReader)(BytesIO(picture.data))
        else:
            image = ImageReader(picture)
        width, height = picture.width * scale, picture.height * scale
        self.canvas.drawImage(
            image, corner[0] * mm, (self.height - corner[1] - height) * mm, width * mm, height * mm
        )

    def prose(self, heading: str, notes: Iterable[Note], size: float, columns: int) -> None:
        """Runs on over as many new pages as it needs."""
        pitch, leading = (self.room[0] + 6) / columns, size * 1.25 / mm
        column, y, bookmark = columns - 1, self.height, heading
        for text, is_heading, space in self.set_lines(notes, size, pitch - 6):
            y += leading * (1 + space)
            if y + 2 * leading * is_heading > self.height - MARGIN:
                column, y = (column + 1) % columns, HEAD + leading
                if not column:
                    self.start(heading, bookmark)
                    bookmark = ""
            self.line_of_prose((MARGIN + column * pitch, y), text, is_heading, size, pitch - 6)

    def line_of_prose(self, at: Point, text: str, is_heading: bool, size: float, room: float) -> None:
        self.text(at, text, size * (1.3 if is_heading else 1), RED if is_heading else INK, room=room)

    def set_lines(
        self, notes: Iterable[Note], size: float, width: float
    ) -> Iterator[tuple[str, bool, float]]:
        """Each line, whether it is a heading, and the extra space above it, in lines."""
        for heading, paragraphs in notes:
            yield heading, True, 1
            for paragraph in paragraphs:
                text = " ".join(paragraph.split())
                lines = simpleSplit(text, self._font_for(text), size, width * mm)
                yield from ((line, False, 0 if n else 0.3) for n, line in enumerate(lines))
