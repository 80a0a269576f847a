"""What a picture's file really is, and what about it may cause trouble."""

import struct
from io import BytesIO
from pathlib import PurePosixPath
from typing import NamedTuple
from warnings import catch_warnings

from PIL import Image, ImageCms

from exporter.art.supplied import is_svg, load

EXTENSIONS = {
    "PNG": (".png",),
    "JPEG": (".jpg", ".jpeg", ".jpe"),
    "TIFF": (".tif", ".tiff"),
    "GIF": (".gif",),
    "BMP": (".bmp",),
    "WEBP": (".webp",),
    "SVG": (".svg",),
}
PICTURE_EXTENSIONS = tuple(extension for some in EXTENSIONS.values() for extension in some)
GOOD_DPI = 300

_COLOURS = {"1": "black and white", "L": "grey", "LA": "grey", "P": "palette", "PA": "palette", "RGBA": "RGB"}
_LEAST_SHEET_PIXELS = 400


class Facts(NamedTuple):
    format: str
    width: int
    height: int
    dpi: int
    """0 if the file does not say."""
    colour: str
    profile: str
    """The colour profile's name, "broken", or empty if there is none."""
    warnings: list[str]
    plays: bool
    """Whether VASSAL can be given the file as it is."""

    def as_scan(self) -> list[str]:
        """The warnings for a picture that may be a scan. Programs write 72 or 96 dpi if they do not know."""
        coarse = 100 <= self.dpi < GOOD_DPI and max(self.width, self.height) >= _LEAST_SHEET_PIXELS
        advice = f"it has only {self.dpi} dpi; scan at {GOOD_DPI} or more to avoid moire"
        return self.warnings + [advice] * coarse


def examine(file: str, content: bytes) -> Facts:
    """Decodes the whole picture, so that damage anywhere raises an InputError."""
    return describe(file, content, load(file, content))


def describe(file: str, content: bytes, image: Image.Image) -> Facts:
    """`image` is as `load` gives it."""
    kind = "SVG" if is_svg(content) else "JPEG" if image.format == "MPO" else str(image.format)
    colour = "16-bit grey" if image.mode.startswith("I") else _COLOURS.get(image.mode, image.mode)
    profile, dpi = _profile_name(image), _dpi(image)
    unmarked = kind == "JPEG" and image.mode == "RGB" and not {"jfif", "adobe", "exif"} & image.info.keys()
    troubles = {
        "its colour profile is broken, and is ignored": profile == "broken",
        "it is CMYK with no profile, so its colours on screen are a guess": colour == "CMYK" and not profile,
        "the JPEG has no JFIF marker, so some programs show wrong colours": unmarked,
    }
    warnings = [cause for cause, found in troubles.items() if found]
    plays = kind in ("PNG", "JPEG", "GIF", "SVG") and colour != "CMYK" and not warnings
    extension = PurePosixPath(file).suffix.lower()
    if extension in PICTURE_EXTENSIONS and extension not in EXTENSIONS[kind]:
        warnings.append(f"it is named {extension}, but is {kind}")
    if kind in ("TIFF", "GIF") and _has_more_frames(content):
        warnings.append("it has several pages or frames, and only the first is shown")
    return Facts(kind, *image.size, dpi, colour, profile, warnings, plays)


def _dpi(image: Image.Image) -> int:
    dpi = float(image.info.get("dpi", (0,))[0])
    return round(dpi) if 1 < dpi < 10**6 else 0


def _profile_name(image: Image.Image) -> str:
    if not (content := image.info.get("icc_profile")):
        # Pillow leaves None for a profile with parts missing.
        return "broken" if "icc_profile" in image.info else ""
    try:
        profile = ImageCms.ImageCmsProfile(BytesIO(content))
        mode = {"CMYK": "CMYK", "GRAY": "L"}.get(profile.profile.xcolor_space.strip(), "RGB")
        ImageCms.buildTransform(profile, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        return "broken"
    return " ".join((profile.profile.profile_description or "unnamed").split())


def _has_more_frames(content: bytes) -> bool:
    with catch_warnings(action="ignore"):
        try:
            return bool(getattr(Image.open(BytesIO(content)), "is_animated", False))
        except (OSError, IndexError, struct.error):  # A damaged second frame.
            return True


def flattened(image: Image.Image, ground: str) -> Image.Image:
    """An RGB or RGBA picture as it looks on that colour."""
    if image.mode == "RGB":
        return image
    flat = Image.new("RGB", image.size, ground)
    flat.paste(image, mask=image)
    return flat


def png(image: Image.Image) -> bytes:
    file = BytesIO()
    image.save(file, "PNG", icc_profile=None)
    return file.getvalue()
