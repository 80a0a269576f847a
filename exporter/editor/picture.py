"""The picture of the map, and where the hexes lie on it."""

import msgspec
from PIL import Image

from exporter.art.pen import encode
from exporter.art.supplied import decode, is_svg, load
from gamecore.artspec import MapImage
from gamecore.errors import InputError
from gamecore.game_pictures import read_picture
from gamecore.hexgrid import LINE_SPACING, Grid, Point
from gamecore.model import Game

LONGEST_SHOWN = 8192
"""Browsers draw larger pictures slowly."""


def pitch(grid: Grid) -> Point:
    """From one column to the next and one row to the next, in the units of `Grid.centre`."""
    return (LINE_SPACING, 1) if grid.flat else (1, LINE_SPACING)


def read_map(game: Game) -> Image.Image:
    picture = game.spec.art.map
    if not (picture.image and picture.width and picture.height):
        raise InputError(game.id, "the game has no picture of its map, with a width and height")
    file, content = read_picture(game.layers, picture.image)
    size = picture.width, picture.height
    image = decode(file, content, *size, size)
    if image.mode == "RGB":
        return image
    paper = Image.new("RGB", size, "white")
    paper.paste(image, mask=image)
    return paper


def for_browser(image: Image.Image) -> bytes:
    factor = -(-max(image.size) // LONGEST_SHOWN)
    return encode(image.reduce(factor) if factor > 1 else image, "jpg").data


def first_fit(grid: Grid, content: bytes) -> tuple[MapImage, str]:
    """The grid spread over the whole of a new picture, and the extension for its file."""
    label = "the chosen file"
    image = load(label, content)
    extension = "svg" if is_svg(content) else (image.format or "png").lower().replace("jpeg", "jpg")
    dx, dy = image.width / (grid.spec.columns + 0.5), image.height / (grid.spec.rows + 0.5)
    lag = 0.5 * grid.is_shifted(0)
    east, south = (0.75, 0.5 + lag) if grid.flat else (0.5 + lag, 0.75)
    measures = {"x0": east * dx, "y0": south * dy, "dx": dx, "dy": dy}
    settings = {"width": image.width, "height": image.height} | {
        name: round(pixels, 2) for name, pixels in measures.items()
    }
    try:
        return msgspec.convert(settings, MapImage), extension
    except msgspec.ValidationError:
        limits = "a picture may be 30,000 pixels a side, and a hex from 16 to 1,000"
        raise InputError(label, f"it does not suit the grid in game.toml; {limits}") from None
