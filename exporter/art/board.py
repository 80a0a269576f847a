"""The whole board: the title and key, the map in its frame, and the boxes."""

from itertools import count, product

from PIL import Image, ImageDraw

from exporter.art.cache import Picture
from exporter.art.pen import encode, stamp
from exporter.art.styles import INK, NEUTRAL, PAPER, STAND_IN, Look, Styles, ink_on, mix
from exporter.art.supplied import MOST_PIXELS, decode
from exporter.art.typesetting import Type
from gamecore.errors import InputError
from gamecore.layout import BOX_TITLE, KEY_ENTRY, TITLE_ENTRIES, Layout, Rect
from gamecore.settings import ART_FILE

SURROUND = "#2e3230"
LONGEST_SIDE = 65_000

Image.preinit()  # Or else the common formats are imported in the thread that draws the board.


def draw_board(layout: Layout, styles: Styles, file: str, content: bytes) -> Picture:
    """`file` is the publisher's map if there is one, else the geography if there is any."""
    game, frame = layout.game, layout.frame
    if layout.width * layout.height > MOST_PIXELS or max(layout.width, layout.height) > LONGEST_SIDE:
        cause = f"the board would be {layout.width} x {layout.height} pixels, over the limit of"
        raise InputError(
            game.layers[-1].label(ART_FILE), f"{cause} {MOST_PIXELS // 10**6} million; set a smaller hex_size"
        )
    if (own := game.spec.art.map).image:
        sheet = decode(file, content, frame.width, frame.height, (own.width, own.height))
    else:
        # These bring in numpy and shapely, which a publisher's map does not need.
        from exporter.art.geography import read_geography
        from exporter.art.mapsheet import MapSheet

        sheet = MapSheet(layout, styles, read_geography(file, content)).draw()
    image = Image.new("RGB", (layout.width, layout.height), SURROUND)
    image.paste(sheet, frame[:2], sheet if sheet.mode == "RGBA" else None)
    if not own.image:
        edge = frame.x - 1, frame.y - 1, frame.right + 1, frame.bottom + 1
        ImageDraw.Draw(image).rectangle(edge, outline=PAPER, width=3)
        _heading(image, layout, styles)
        _key(image, layout.heading, styles)
    for id, rect in layout.boxes.items():
        box = game.spec.boxes[id]
        _box(
            image, rect, box.name or id, styles.sides.get(box.side, NEUTRAL), box.kind in ("dead", "removed")
        )
    return encode(image, "jpg")


def _heading(image: Image.Image, layout: Layout, styles: Styles) -> None:
    spec, (left, top, width, height) = layout.game.spec, layout.heading
    image.paste(PAPER, (left, top, left + width, top + height))
    note = f"{styles.map_note} {STAND_IN} marks a stand-in value." if styles.map_note else ""
    for y, text, style in (
        (36, (spec.name or spec.id).upper(), Type(54, "#8f2a22", 800, spacing=0.05)),
        (77, spec.description, Type(23, INK, 500)),
        (102, spec.credit, Type(16, "#57513f")),
        (122, note, Type(16, "#57513f", italic=True)),
    ):
        style.fitted(text, TITLE_ENTRIES[0] * KEY_ENTRY[0] - 40).write(image, (left + 24, top + y), text, 0)


def _key(image: Image.Image, area: Rect, styles: Styles) -> None:
    """Fills the heading around the title. Regions that look alike share an entry."""
    from exporter.art.swatches import swatch

    alike: dict[object, Look] = {}
    for look in styles.key:
        same = look.shape, look.colour, look.group if look.group == "region" else look.id
        alike[same] = look._replace(name=f"{alike[same].name}, {look.name}") if same in alike else look
    rows, tall = area.height // KEY_ENTRY[1], KEY_ENTRY[1]
    for columns in count(area.width // KEY_ENTRY[0]):
        wide = area.width // columns
        cells = [
            (area.x + column * wide + 12, area.y + 7 + row * tall + tall // 2)
            for column, row in product(range(columns), range(rows))
            if row >= TITLE_ENTRIES[1] or column * wide >= TITLE_ENTRIES[0] * KEY_ENTRY[0]
        ]
        if len(cells) >= len(alike):
            break
    unused_columns = (len(cells) - len(alike)) // rows if rows == TITLE_ENTRIES[1] else 0
    for (x, y), look in zip(cells[unused_columns * rows :], alike.values(), strict=False):
        stamp(image, swatch(look), (x + 34, y))
        style = Type(21, INK, 500)
        lines = style.wrapped(look.name, wide - 84)
        lines = [lines[0], " ".join(lines[1:])] if len(lines) > 1 else lines
        for row, line in enumerate(lines):
            style.fitted(line, wide - 84).write(image, (x + 76, y + (2 * row + 1 - len(lines)) * 12), line, 0)


def _box(image: Image.Image, rect: Rect, title: str, colour: str, sombre: bool) -> None:
    draw = ImageDraw.Draw(image)
    ground = mix("#cfcbc0" if sombre else PAPER, colour, 0.12)
    draw.rectangle((rect.x, rect.y, rect.right - 1, rect.bottom - 1), ground, colour, 3)
    draw.rectangle((rect.x, rect.y, rect.right - 1, rect.y + BOX_TITLE), colour)
    style = Type(23, ink_on(colour), 700, spacing=0.06).fitted(title.upper(), rect.width - 20)
    style.write(image, (rect.centre[0], rect.y + BOX_TITLE / 2), title.upper())
