"""Writes the archive's pages: single files that work offline."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from gamecore.errors import InputError
from gamecore.files import atomic_file

_MARK = b'<meta name="generator" content="hexreferee art">'


def check_page_path(out: Path) -> None:
    """Only a page of ours is replaced."""
    if out.exists():
        with out.open("rb") as file:
            if _MARK not in file.read(500):
                raise InputError(out, "it exists and is not a page of hexreferee's; name another --out")


def write_page(out: Path, template: str, **values: object) -> None:
    pages = Environment(
        loader=PackageLoader("exporter.archive"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with atomic_file(out) as file:
        file.writelines(part.encode() for part in pages.get_template(template).generate(values))


def inline(image: Image.Image, side: int, exact: bool = False) -> str:
    """An address that holds the picture, shrunk to at most `side` pixels."""
    if (scale := side / max(image.size)) < 1:
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image, exact = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3), False
    file = BytesIO()
    image.save(file, "WEBP", lossless=exact, quality=25 if exact else 90, method=1, icc_profile=None)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"
