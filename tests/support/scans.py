"""Draws counters and counter sheets, and spoils them as a scanner does. The benchmarks use them too."""

import io
import math
import random
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

COLOURS = ["#b9c98a", "#d9534a", "#8fb4dc", "#e9d8a6", "#9a9a9a", "#f0b040", "#5c7a4a"]
PAPER = "#f6f4ee"


@cache
def font(size):
    return ImageFont.load_default(size)


def counter(number, size=75, colour=None, values=None, band=0.0):
    """A unit whose designation is `number`."""
    width, height = (size, size) if isinstance(size, int) else size
    picture = Image.new("RGB", (width, height), colour or COLOURS[number % len(COLOURS)])
    draw = ImageDraw.Draw(picture)
    if band:
        draw.rectangle((0, 0, width, height * band), "#f4e04d")
    box = (width * 0.28, height * 0.3, width * 0.72, height * 0.58)
    stroke = max(1, height // 50)
    draw.rectangle(box, outline="black", width=stroke)
    if number % 3:
        draw.line(box, "black", stroke)
        draw.line((box[0], box[3], box[2], box[1]), "black", stroke)
    else:
        draw.ellipse(
            (width * 0.35, height * 0.37, width * 0.65, height * 0.51), outline="black", width=stroke
        )
    draw.text((width / 2, height * 0.18), str(number), "black", font(height * 0.16), "mm")
    values = values or f"{number % 9 + 1}-{number % 7 + 2}"
    draw.text((width / 2, height * 0.77), values, "black", font(height * 0.28), "mm")
    return picture


def sheet(
    blocks, page=(5, 4), dpi=300, *, inches=0.5, gap=0.0, line="#333", colour=None, band=0.0, bleed=0.0,
    title="", short=0, back=False, seed=1,
):  # fmt: skip
    """`blocks` are (left, top, rows, columns), with lengths in inches. Gives the page and its true boxes.

    A back is laid out as the mirror image, and its boxes come in the order of their fronts.
    """
    chance = random.Random(seed)
    picture = Image.new("RGB", (round(page[0] * dpi), round(page[1] * dpi)), PAPER)
    draw = ImageDraw.Draw(picture)
    draw.text((0.4 * dpi, 0.05 * dpi), title, "black", font(0.38 * dpi))
    cells = []
    for left, top, rows, columns, *size in blocks:
        width, height = size or (inches, inches)
        for at in range(rows * columns - short):
            x, y = left + at % columns * (width + gap), top + at // columns * (height + gap)
            cells.append((y, x, width, height))
    boxes = []
    for y, x, width, height in sorted(cells):
        x = page[0] - x - width if back else x
        boxes.append(tuple(round(side * dpi) for side in (x, y, x + width, y + height)))
    for left, top, right, bottom in boxes if bleed else ():
        draw.rectangle(
            (left - bleed * dpi, top - bleed * dpi, right + bleed * dpi, bottom + bleed * dpi), colour
        )
    for number, (left, top, right, bottom) in enumerate(boxes, 1):
        fill = colour or chance.choice(COLOURS)
        picture.paste(counter(number, (right - left, bottom - top), fill, "R" * back, band), (left, top))
    half = max(1, round(dpi / 300))
    for left, top, right, bottom in boxes if line else ():
        out = 0 if gap else half
        draw.rectangle((left - out, top - out, right - 1 + out, bottom - 1 + out), None, line, 2 * half)
    return picture, boxes


def scanned(picture, degrees=0.0, *, noise=6, quality=75, dpi=300, lid=None, shade=0):
    """The JPEG that a scanner makes of a page that lies `degrees` anticlockwise."""
    if lid:
        glass = Image.new("RGB", (picture.width + 200, picture.height + 200), lid)
        glass.paste(picture, (100, 100))
        picture = glass
    turned = picture.rotate(degrees, Image.Resampling.BILINEAR, fillcolor=lid or PAPER)
    pixels = np.asarray(turned.filter(ImageFilter.GaussianBlur(0.6)), dtype=np.float32)
    pixels += noise * np.random.default_rng(1).standard_normal(pixels.shape, np.float32)
    pixels -= np.linspace(0, shade, picture.width, dtype=np.float32)[:, None]
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=quality, dpi=(dpi, dpi))
    return file.getvalue()


def true_corners(box, page_size, degrees, margin=0):
    """Where a box's corners land on the scan, clockwise from the top left."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x0, y0 = page_size[0] / 2, page_size[1] / 2
    left, top, right, bottom = box
    return [
        (margin + x0 + (x - x0) * cos + (y - y0) * sin, margin + y0 - (x - x0) * sin + (y - y0) * cos)
        for x, y in ((left, top), (right, top), (right, bottom), (left, bottom))
    ]
