import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support.art_modules import saved

from exporter.art.plain_png import plain_png_size

PICTURE = Image.linear_gradient("L").resize((12, 9)).convert("RGB")
PLAIN = saved(PICTURE, dpi=(300, 300))


def with_rows(rows):
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", 1, 2, 8, 2, 0, 0, 0)), (b"IDAT", rows), (b"IEND", b"")]
    return PLAIN[:8] + b"".join(
        len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4) for kind, body in chunks
    )


def test_plain_pictures_are_measured():
    assert plain_png_size(PLAIN) == plain_png_size(saved(PICTURE.convert("RGBA"))) == (12, 9)
    assert plain_png_size(with_rows(zlib.compress(b"\0rgb\4rgb"))) == (1, 2)


@pytest.mark.parametrize(
    "content",
    [
        saved(PICTURE, icc_profile=b"profile"),
        saved(PICTURE, transparency=(0, 0, 0)),
        saved(PICTURE.quantize()),
        saved(PICTURE, "JPEG"),
        with_rows(zlib.compress(b"\0rgb")),
        with_rows(zlib.compress(b"\0rgb" * 3)),
        with_rows(zlib.compress(b"\0rgb\5rgb")),
        with_rows(b"not deflated"),
        b"",
    ],
    ids=range(9),
)
def test_others_are_left_to_pillow(content):
    assert plain_png_size(content) is None


@given(st.integers(0, len(PLAIN) - 1), st.integers(1, 255))
def test_no_damage_passes(at, flip):
    assert plain_png_size(PLAIN[:at] + bytes([PLAIN[at] ^ flip]) + PLAIN[at + 1 :]) is None
    assert plain_png_size(PLAIN[:at] + PLAIN[at + 1 :]) is None
