import struct
import zlib
from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image, ImageCms, ImageDraw
from support.sampler import write_sampler

from exporter.art import Art
from exporter.art.supplied import decode
from exporter.art.svg import MOST_NESTING
from gamecore.errors import InputError

RED = (200, 30, 30)


def saved(image, format="PNG", **options):
    file = BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def svg(attributes, body='<rect width="75" height="75" fill="#c81e1e"/>'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{body}</svg>'.encode()


def claiming(width, height):
    png = saved(Image.new("RGB", (1, 1)))
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:]


def near(pixel, colour):
    return all(abs(a - b) < 12 for a, b in zip(pixel, colour, strict=False))


SQUARE = Image.new("RGB", (150, 150), RED)
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
JPEG = saved(SQUARE, "JPEG")
GOOD = {
    "png": saved(SQUARE),
    "palette": saved(SQUARE.quantize()),
    "cmyk": saved(SQUARE.convert("CMYK"), "JPEG"),
    "profile": saved(SQUARE, "JPEG", icc_profile=PROFILE),
    "truncated profile": saved(SQUARE, "JPEG", icc_profile=PROFILE[:90]),
    "no JFIF marker": JPEG[:2] + JPEG[20:],
    "percent svg": svg('width="100%" height="100%" viewBox="0 0 75 75"'),
    "svg without viewBox": svg('width="75px" height="75px"'),
    "millimetre svg": svg('width="15mm" height="15mm" viewBox="0,0,75,75"'),
}


@pytest.mark.parametrize("name", GOOD)
def test_a_face_becomes_a_plain_png(tmp_path, name):
    """vassal#9618, vassal#5427, vassal#7009"""
    game = write_sampler(tmp_path)
    (tmp_path / "face").write_bytes(GOOD[name])
    art, tank = Art(game), game.counters["tank"]
    image = Image.open(BytesIO(art.face(replace(tank, art=("face",))).data))
    assert (image.format, image.size, image.info) == ("PNG", (75, 75), {})
    assert near(image.getpixel((70, 70)), RED)
    assert art.face(replace(tank, art=("face",)), 1) == art.face(tank, 1)


def test_depth_transparency_and_rotation_survive():
    assert near(decode("f", saved(Image.new("I;16", (4, 4), 32768))).getpixel((0, 0)), (128, 128, 128))
    assert decode("f", saved(Image.new("LA", (4, 4), (9, 77)))).getpixel((0, 0)) == (9, 9, 9, 77)
    exif = Image.Exif()
    exif[0x0112] = 6
    assert decode("f", saved(Image.new("RGB", (8, 4)), "JPEG", exif=exif)).size == (4, 8)


def test_svg_text_is_drawn_without_the_computers_fonts():
    text = svg('viewBox="0 0 75 75"', '<text y="50" font-size="40" font-family="No Such Font">XX</text>')
    assert decode("f", text).getbbox()


BAD = {
    "not a PNG": b"hello",
    "damaged": saved(Image.effect_noise((99, 99), 50))[:900],
    "million pixels": claiming(32000, 20000),
    "scale it down": claiming(13000, 13000),
    "over 150 million": svg('width="90000" height="90000"'),
    "not valid SVG": b"<svg",
    "has no size": svg('width="100%" height="100%"'),
    "links to another file": svg('viewBox="0 0 9 9"', '<image href="other.png" width="9" height="9"/>'),
    "embed that": svg('viewBox="0 0 9 9"', '<filter id="f"><feImage href="other.png"/></filter>'),
    "embedded picture": svg('viewBox="0 0 9 9"', '<image href="data:image/png;base64,A"/>'),
    "save it as": svg('viewBox="0 0 9 9"', '<image href="data:image/png;base64,PHN2Zy8+"/>'),
    "Entity": b'<!DOCTYPE svg [<!ENTITY x SYSTEM "other.txt">]>'
    + svg('viewBox="0 0 9 9"', "<text>&x;</text>"),
}


@pytest.mark.parametrize("cause", BAD)
def test_an_unusable_picture_is_refused(cause):
    with pytest.raises(InputError, match=rf"picture\.file.*{cause}"):
        decode("picture.file", BAD[cause])


@pytest.mark.parametrize(("grid", "dx", "dy"), [("", 60.4, 70.7), ('orientation = "pointy"', 70.7, 60.4)])
def test_a_publishers_map_is_fitted_to_whole_pixels(tmp_path, grid, dx, dy):
    image = Image.new("RGB", (1100, 700), "white")
    x, y = 50 + 12 * dx, 60 + 6 * dy
    ImageDraw.Draw(image).ellipse((x - 3, y - 3, x + 3, y + 3), "black")
    image.save(tmp_path / "map.png")
    settings = f'[map]\nimage = "map.png"\nheight = 700\nx0 = 50\ny0 = 60\ndx = {dx}\ndy = {dy}\n'
    art = Art(write_sampler(tmp_path, grid, f"{settings}width = 1100"))
    assert (art.layout.dx, art.layout.dy) == (60, 70)
    board = Image.open(BytesIO(art.map().data))
    assert near(board.getpixel(art.layout.centre(art.game.place("1307"))), (0, 0, 0))
    with pytest.raises(InputError, match="width = 1100"):
        Art(write_sampler(tmp_path, grid, f"{settings}width = 1000")).map()


def test_a_publishers_charts_replace_or_join_the_drawn_ones(tmp_path):
    SQUARE.save(tmp_path / "own.jpg")
    charts = Art(write_sampler(tmp_path, art='[charts]\nterrain = "own.jpg"\n"Air war" = "own.jpg"')).charts()
    assert [(chart.title, chart.picture.width == 150) for chart in charts] == [
        ("Terrain Effects", True),
        ("Sequence of Play", False),
        ("Air war", True),
    ]


@pytest.mark.parametrize("way", ['<g opacity="0.999">{}</g>', "<svg>{}</svg>"])
def test_a_drawing_nested_to_the_limit_is_drawn(way):
    body = '<rect width="9" height="9" fill="red"/>'
    for _ in range(MOST_NESTING - 2):
        body = way.format(body)
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{}</svg>'
    assert decode("deep.svg", drawing.format(body).encode()).getpixel((4, 4))[:3] == (255, 0, 0)
    with pytest.raises(InputError, match="limit of 200 levels"):
        decode("deep.svg", drawing.format(way.format(body)).encode())
