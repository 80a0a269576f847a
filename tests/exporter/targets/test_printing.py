"""Measures the pages as PDFium, the viewer in Chrome, draws them."""

from io import BytesIO
from itertools import groupby

import numpy
import pypdfium2
import pytest
from PIL import Image, ImageOps

import hexreferee

PER_MM = 10


def render(page):
    return page.render(scale=PER_MM * 25.4 / 72).to_pil().convert("RGB")


def text(page):
    return " ".join(page.get_textpage().get_text_bounded().split())


def marks(line):
    """The middles of the dark runs in a line of pixels."""
    runs = groupby(enumerate(numpy.asarray(line.convert("L")).flatten() < 200), lambda pixel: pixel[1])
    return [numpy.mean([at for at, _ in run]) + 0.5 for dark, run in runs if dark]


def cuts(sheet):
    """From the marks above and to the left of the counters."""
    body = sheet.crop((0, 14 * PER_MM, *sheet.size))
    left, top, _, _ = ImageOps.invert(body).getbbox()
    xs = marks(body.crop((0, top + 10, body.width, top + 11)))
    return xs, [y + 14 * PER_MM for y in marks(body.crop((left + 10, 0, left + 11, body.height)))]


def difference(image, picture):
    pair = (it.convert("RGB").resize((40, 40), Image.Resampling.BOX) for it in (image, picture))
    return numpy.abs(numpy.subtract(*(numpy.asarray(it, float) for it in pair))).mean()


@pytest.mark.parametrize(("paper", "width", "side"), [("a4", 210, 12.7), ("letter", 215.9, 16)])
def test_counters_are_true_to_size_and_their_backs_lie_behind_them(game, art, tmp_path, paper, width, side):
    (file,) = hexreferee.build(game, tmp_path, "print", paper=paper, counter_mm=side)
    with pypdfium2.PdfDocument(file) as pdf:
        front, back = render(pdf[2]), render(pdf[3])
    assert front.width == pytest.approx(width * PER_MM, abs=1)
    (xs, ys), (back_xs, back_ys) = cuts(front), cuts(back)
    assert [xs[1] - xs[0], xs[-1] - xs[-2], ys[1] - ys[0]] == pytest.approx([side * PER_MM] * 3, abs=1)
    assert [back.width - x for x in reversed(back_xs)] == pytest.approx(xs, abs=2)
    assert back_ys == ys
    faces = [Image.open(BytesIO(art.face(game.counters["b1"], n, 150, flat=True).data)) for n in range(3)]
    first, second = (xs[0], ys[0], xs[1], ys[1]), (xs[2], ys[0], xs[3], ys[1])
    behind = back.width - xs[1], ys[0], back.width - xs[0], ys[1]
    for losses, cut in enumerate([front.crop(first), back.crop(behind), front.crop(second)]):
        gaps = [difference(cut, face) for face in faces]
        assert gaps[losses] == min(gaps) < 8
    bleed = front.getpixel((round(xs[0]) - 12, round(ys[0]) + 20))
    assert bleed == pytest.approx(faces[0].getpixel((1, 1))[:3], abs=2)


def test_map_pages_cut_at_their_marks_make_up_the_map(out, art):
    with pypdfium2.PdfDocument(out / "awkward-a4.pdf") as pdf:
        west, east = (render(page) for page in pdf if "Map, row 1" in text(page))
    strips = []
    for page in (west, east):
        left, _, right, _ = ImageOps.invert(page.crop((0, 300, page.width, 310))).getbbox()
        (join,) = marks(page.crop((0, 145, page.width, 146)))
        _, top, _, bottom = ImageOps.invert(page.crop((left + 10, 140, left + 11, page.height))).getbbox()
        assert (right - join if page is west else join - left) >= 4.9 * PER_MM
        span = (left, join) if page is west else (join, right)
        strips.append(numpy.asarray(page.crop((span[0], top + 140, span[1], bottom + 140))))
    whole, board = Image.fromarray(numpy.hstack(strips)), Image.open(BytesIO(art.map().data))
    assert whole.size == pytest.approx([side * 12.7 / 75 * PER_MM for side in board.size], abs=3)
    assert difference(whole, board) < 2


def test_it_lists_every_scenario_the_credits_and_the_licences(out):
    with pypdfium2.PdfDocument(out / "awkward-a4.pdf") as pdf:
        words = " ".join(map(text, pdf))
    assert "pages 3 to 4" in words and "Start <b>$1$</b>" in words
    assert "0197: Spare (1 of 2 steps)\u00b0" in words and "from turn 2: 'Third'" in words
    assert "Coast by Ann <i> (https://example.org)" in words and "GNU LESSER GENERAL PUBLIC" in words
