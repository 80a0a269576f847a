"""Makes new pictures from finished ones."""

from collections.abc import Mapping

from PIL import Image, ImageOps, ImageStat

from exporter.art.cache import Picture
from exporter.art.pen import encode
from exporter.art.styles import PAPER
from exporter.art.supplied import load
from gamecore.layout import Rect


def pixels(picture: Picture) -> Image.Image:
    return load("a drawn picture", picture.data)


def part(image: Image.Image, area: Rect, size: int, extension: str) -> Picture:
    image = image.crop((area.x, area.y, area.right, area.bottom))
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, PAPER), image).convert("RGB")
    return encode(image.resize((size, size), Image.Resampling.BICUBIC) if size else image, extension)


def squared(image: Image.Image) -> Picture:
    """Fits a counter of any shape on square card of its own commonest tones."""
    image, size = image.convert("RGBA"), image.width
    image.thumbnail((size, size), Image.Resampling.LANCZOS)
    red, green, blue, _ = (min(255, it) for it in ImageStat.Stat(image, image.getchannel("A")).median)
    card = Image.new("RGB", (size, size), (red, green, blue))
    card.paste(image, ((size - image.width) // 2, (size - image.height) // 2), image)
    return encode(card)


def sheet(extent: tuple[int, int], colour: str, faces: Mapping[Rect, Picture]) -> tuple[Picture, Picture]:
    """Counters laid out on a ground, and the mask that cuts them out."""
    image, mask = Image.new("RGB", extent, colour), Image.new("L", extent)
    for area, picture in faces.items():
        face = ImageOps.pad(pixels(picture).convert("RGBA"), (area.width, area.height))
        image.paste(face, area[:2], face)
        mask.paste(face.getchannel("A"), area[:2])
    return encode(image), encode(mask)
