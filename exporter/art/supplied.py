"""Decodes a publisher's picture, whatever its file is called, into plain sRGB pixels."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from io import BytesIO
from threading import Lock

from PIL import Image, ImageFile, ImageOps

from gamecore.errors import InputError

MOST_PIXELS = 150_000_000
FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")
_WARNING_FILTERS = Lock()


@contextmanager
def _quietly() -> Iterator[None]:
    """Threads share one list of filters, so only one may change it at a time."""
    with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
        yield


def decode(
    file: str, content: bytes, width: int = 0, height: int = 0, stated: tuple[int, int] | None = None
) -> Image.Image:
    """RGB or RGBA, scaled to any `width` and `height` given. Pixel art must be of the `stated` size."""
    image = to_srgb(load(file, content, width))
    if stated and image.size != stated and not is_svg(content):
        actual = f"width = {image.width} and height = {image.height}"
        raise InputError(file, f"the picture is not the size that art.toml states; it has {actual}")
    size = _scaled(file, image.size, width)
    size = size[0], height or size[1]
    return image if size == image.size else image.resize(size, Image.Resampling.LANCZOS)


def is_svg(content: bytes) -> bool:
    return bool(re.match(rb"(\xef\xbb\xbf)?\s*<", content))


def _scaled(file: str, size: tuple[float, float], width: int) -> tuple[int, int]:
    scale = width / size[0] if width else 1
    scaled = max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
    if scaled[0] * scaled[1] > MOST_PIXELS:
        raise _too_large(file)
    return scaled


def _too_large(file: str) -> InputError:
    return InputError(file, f"the picture has over {MOST_PIXELS // 10**6} million pixels; scale it down")


def _open(file: str, content: bytes) -> ImageFile.ImageFile:
    """Reads only the header."""
    try:
        with _quietly():
            image = Image.open(BytesIO(content), formats=FORMATS)
    except Image.DecompressionBombError:
        raise _too_large(file) from None
    except (OSError, ValueError):
        raise InputError(file, "not a PNG, JPEG or SVG picture; save it as one of those") from None
    if image.width * image.height > MOST_PIXELS:
        raise _too_large(file)
    return image


def load(file: str, content: bytes, svg_width: int = 0) -> Image.Image:
    """Upright, in the file's own colours, and with what the file says of itself."""
    image = _open(file, _rasterise(file, content, svg_width) if is_svg(content) else content)
    try:
        # Closing the file lets go of its bytes, which for a large scan are as many as its pixels.
        with _quietly(), image.fp or nullcontext():
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        raise InputError(file, f"the picture is damaged: {error}") from None
    return image


def to_srgb(image: Image.Image) -> Image.Image:
    """RGB or RGBA; the picture itself if it is that already."""
    profile = image.info.get("icc_profile")
    if not profile and image.mode == ("RGBA" if image.has_transparency_data else "RGB"):
        return image
    if image.mode.startswith("I"):
        image = image.point(lambda level: level / 257).convert("L")
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGBA").convert("L" if image.mode == "LA" else "RGB")
    if profile:
        from PIL import ImageCms

        # A broken profile is ignored, as picture viewers do.
        with suppress(OSError, ImageCms.PyCMSError):
            own = ImageCms.ImageCmsProfile(BytesIO(profile))
            image = (
                ImageCms.profileToProfile(image, own, ImageCms.createProfile("sRGB"), outputMode="RGB")
                or image
            )
    if image.mode != "RGB":
        image = image.convert("RGB")
    if alpha:
        image.putalpha(alpha)
    return image


def _rasterise(file: str, content: bytes, width: int) -> bytes:
    from exporter.art.svg import Drawing

    drawing = Drawing(file, content)
    for picture in drawing.embedded():
        _open(file, picture)  # Refuses one that is too large, or is not what it claims to be.
    return drawing.png(*_scaled(file, drawing.size(), width))
