"""Writes the archive's pages: single files that work offline."""

from io import BytesIO
from pathlib import Path

from PIL import Image

from gamecore.files import atomic_file
from gamecore.pages import data_address, templates


def write_page(out: Path, template: str, **values: object) -> None:
    parts = templates("exporter.archive").get_template(template).generate(values)
    with atomic_file(out) as file:
        file.writelines(part.encode() for part in parts)


def inline(image: Image.Image, side: int, exact: bool = False) -> str:
    """An address that holds the picture, shrunk to at most `side` pixels."""
    if (scale := side / max(image.size)) < 1:
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image, exact = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3), False
    file = BytesIO()
    image.save(file, "WEBP", lossless=exact, quality=25 if exact else 90, method=1, icc_profile=None)
    return data_address(file.getvalue(), "webp")
