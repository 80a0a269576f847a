"""The ground beneath the hex grid: washes of colour, relief, sea and coast.

Soft things are painted at half size and enlarged; the coastline and the details go on afterwards.
"""

from collections import defaultdict
from functools import lru_cache
from random import Random

from PIL import Image, ImageChops, ImageDraw, ImageFilter

from exporter.art import relief, textures
from exporter.art.geography import Geography, shores, wavy
from exporter.art.pen import around, stamp, stroke
from exporter.art.styles import PATTERNS, Look, Styles, mix
from gamecore.hexgrid import Hex, Point
from gamecore.layout import Layout

SMOOTH = Image.Resampling.BILINEAR
COAST = "#4a7f9f"
_SHALLOWS = [min(225, level * 2 + 16 * sum(level > depth for depth in (10, 40, 80))) for level in range(256)]
"""Pales towards the shore, in steps like depth contours."""
LAND = PATTERNS["clear"][1]


@lru_cache(maxsize=4)
def _grain(cell: int) -> Image.Image:
    """A square of cloudy noise about mid-grey that repeats without a seam."""
    side, layers = 48 * cell, []
    for cells in (24, 48, 96):
        noise = _tiled(
            Image.frombytes("L", (cells, cells), Random(cells).randbytes(cells**2)), (cells + 4,) * 2
        )
        layers.append(noise.resize((side, side), Image.Resampling.BICUBIC, (2, 2, cells + 2, cells + 2)))
    return Image.blend(Image.blend(layers[0], layers[1], 0.4), layers[2], 0.2)


def _tiled(tile: Image.Image, size: tuple[int, int]) -> Image.Image:
    image = Image.new(tile.mode, size)
    for top in range(0, size[1], tile.height):
        for left in range(0, size[0], tile.width):
            image.paste(tile, (left, top))
    return image


def _mottled(colour: str, size: tuple[int, int], strength: float) -> Image.Image:
    tile = Image.new("RGB", _grain(7).size, mix(colour, "#ffffff", strength))
    tile.paste(mix(colour, "#6b7040", strength), mask=_grain(7))
    return _tiled(tile, size)


def swatch_ground(look: Look, size: int, spacing: int) -> Image.Image:
    """One hex's worth of a terrain, for keys."""
    image, middle = Image.new("RGB", (size, size), look.colour), (size / 2, size / 2)
    if look.shape in relief.RAISED:
        heights = relief.Relief(image.size, spacing)
        heights.landform(look.shape, middle)
        heights.shade(image)
    if look.shape in textures.DETAILED:
        stamp(image, textures.details(look.shape, look.colour, 0, spacing), middle)
    return image


class Ground:
    """Works in pixels of the layout's frame."""

    def __init__(self, layout: Layout, styles: Styles, geography: Geography) -> None:
        self.layout, self.styles, self.geography = layout, styles, geography
        self.spacing, self.terrain = layout.dy, layout.game.board.terrain
        self.half = (layout.frame.width + 1) // 2, (layout.frame.height + 1) // 2
        self.centres = {hex: self.pixel(layout.grid.centre(hex)) for hex in self.terrain}
        self.outline = self._hexagon()
        """The corners of a hex about its centre, in the order of `Grid.corners`."""
        self.steps = [
            (a[0] + b[0], a[1] + b[1])
            for a, b in zip(self.outline, self.outline[1:] + self.outline[:1], strict=True)
        ]
        """From a hex's centre to each neighbour's."""
        self.spots = self._spots()
        self.sea = next((look for look in styles.terrain.values() if look.shape == "sea"), None)

    def pixel(self, point: Point) -> Point:
        x, y = self.layout.pixel(point)
        return round(x - self.layout.frame.x, 3), round(y - self.layout.frame.y, 3)

    def _hexagon(self) -> list[Point]:
        grid = self.layout.grid
        hex = next(iter(grid.names))
        x, y = self.pixel(grid.centre(hex))
        return [(a - x, b - y) for a, b in map(self.pixel, grid.corners(hex))]

    def corners(self, hex: Hex, share: float = 1) -> list[Point]:
        x, y = self.centres[hex]
        return [(x + a * share, y + b * share) for a, b in self.outline]

    def _spots(self) -> dict[Look, list[Point]]:
        """Where each terrain lies. That of the outermost hexes carries on beyond the grid."""
        found: dict[tuple[int, int], str] = {}
        for hex, (x, y) in self.centres.items():
            found[round(x), round(y)] = self.terrain[hex]
            for offset, (across, down) in zip(self.layout.grid.offsets, self.steps, strict=True):
                if hex + offset not in self.terrain and self.styles.terrain[self.terrain[hex]].shape not in (
                    "town",
                    "city",
                ):
                    found.setdefault((round(x + across), round(y + down)), self.terrain[hex])
        spots: dict[Look, list[Point]] = {look: [] for look in self.styles.terrain.values()}
        for spot, id in found.items():
            spots[self.styles.terrain[id]].append(spot)
        return spots

    def paint(self) -> Image.Image:
        base = next((look.colour for look in self.spots if look.shape == "clear"), LAND)
        image = _mottled(base, self.half, 0.13)
        washes = [look for look in self.spots if look.shape != "sea" and look.colour != base]
        for n, look in enumerate(washes):
            # A wash runs under the later ones beside it, so that no gap shows between them.
            spots = self.spots[look]
            beside = {(round(x + a), round(y + b)) for x, y in spots for a, b in self.steps}
            under = [spot for later in washes[n + 1 :] for spot in self.spots[later] if spot in beside]
            self._wash(image, look.colour, spots + under)
        self._relief(image)
        self._fade_unplayable(image)
        coasts = self._flood(image)
        image = image.resize((self.half[0] * 2, self.half[1] * 2), SMOOTH)
        for coast in coasts:
            stroke(image, [*coast, coast[0]], COAST, max(1.3, self.spacing / 55))
        dice = Random(2)
        for hex, at in self.centres.items():
            look = self.styles.terrain[self.terrain[hex]]
            if look.shape in textures.DETAILED:
                variant = dice.randrange(textures.VARIANTS)
                stamp(image, textures.details(look.shape, look.colour, variant, self.spacing), at)
        return image

    def _cover(self, spots: list[Point], shrink: int) -> Image.Image:
        """A mask of the hexes with these centres, at a fraction of the full size."""
        mask = Image.new("L", (-(-self.half[0] * 2 // shrink), -(-self.half[1] * 2 // shrink)))
        draw = ImageDraw.Draw(mask)
        for x, y in spots:
            draw.polygon([((x + a) / shrink - 0.5, (y + b) / shrink - 0.5) for a, b in self.outline], 255)
        return mask

    def _wash(self, image: Image.Image, colour: str, spots: list[Point]) -> None:
        """Colours hexes with a ragged edge that stays near their sides."""
        soft = self._cover(spots, 4).filter(ImageFilter.BoxBlur(self.spacing / 26))
        ragged = Image.blend(soft, _tiled(_grain(max(1, self.spacing // 36)), soft.size), 0.45)
        if area := ragged.point([255 * (level > 120) for level in range(256)]).getbbox():
            left, top, right, bottom = max(0, area[0] - 2), max(0, area[1] - 2), area[2] + 2, area[3] + 2
            mask = ragged.crop((left, top, right, bottom)).resize(
                (2 * (right - left), 2 * (bottom - top)), SMOOTH
            )
            edge = [max(0, min(255, (level - 125) * 20)) for level in range(256)]
            image.paste(colour, (2 * left, 2 * top), mask.point(edge))

    def _relief(self, image: Image.Image) -> None:
        raised = {look: spots for look, spots in self.spots.items() if look.shape in relief.RAISED and spots}
        if not raised:
            return
        heights = relief.Relief(self.half, self.spacing // 2)
        for look, spots in raised.items():
            peaks = set(spots) if look.shape == "mountain" else set()
            for x, y in spots:
                heights.landform(look.shape, (x / 2, y / 2))
                for across, down in self.steps[:3]:
                    if (
                        other := (round(x + across), round(y + down))
                    ) in peaks and heights.dice.random() < 0.8:
                        heights.ridge((x / 2, y / 2), (other[0] / 2, other[1] / 2))
        heights.shade(image)

    def _fade_unplayable(self, image: Image.Image) -> None:
        """Greys the land that lies outside the grid or in sea hexes."""
        dry = [
            at for hex, at in self.centres.items() if self.styles.terrain[self.terrain[hex]].shape != "sea"
        ]
        dry = dry if self.geography.land else list(self.centres.values())
        image.paste("#dcd9cb", mask=self._cover(dry, 2).point([165] + [0] * 255))

    def _flood(self, image: Image.Image) -> list[list[Point]]:
        """Paints the water, and returns its shores."""
        waters = {look: spots for look, spots in self.spots.items() if look.shape == "sea"}
        mask = Image.new("L", self.half, 255 if self.geography.land else 0)
        draw, coasts = ImageDraw.Draw(mask), []

        def fill(ring: list[Point], dry: bool) -> None:
            draw.polygon([(x / 2 - 0.25, y / 2 - 0.25) for x, y in ring], 0 if dry else 255)
            coasts.append(ring)

        if self.geography.land:
            for ring in self.geography.land:
                fill([self.pixel(point) for point in ring], True)
        else:
            for shore, dry in shores(self._open_water(), self.spacing):
                fill(shore, dry)
        for ring in self.geography.lakes:
            fill([self.pixel(point) for point in ring], False)
        for dry, spots in self._contradictions(mask).items():
            for x, y in spots:
                fill(wavy(around(x, y, [self.spacing * 0.33] * 36), self.spacing), dry)
        if coasts:
            colour = self.sea.colour if self.sea else PATTERNS["sea"][1]
            sea = Image.new("RGB", self.half, mix(colour, "#2f6f9f", 0.14))
            for look, spots in waters.items():
                if look.colour != colour and spots:
                    self._wash(sea, look.colour, spots)
            depth = mask.reduce(4).filter(ImageFilter.GaussianBlur(self.spacing / 20))
            shallows = ImageChops.invert(depth).resize(self.half, SMOOTH).point(_SHALLOWS)
            sea.paste(mix(colour, "#f2fbf8", 0.6), mask=shallows)
            image.paste(sea, mask=mask)
        return coasts

    def _open_water(self) -> list[Point]:
        """The centres of the water hexes, and of enough beyond the grid to reach the frame's corners."""
        wet = [spot for look, spots in self.spots.items() if look.shape == "sea" for spot in spots]
        taken = {spot for spots in self.spots.values() for spot in spots}
        beyond = {(round(x + a), round(y + b)) for x, y in wet for a, b in self.steps} - taken
        return [*wet, *sorted(beyond)]

    def _contradictions(self, water: Image.Image) -> dict[bool, list[Point]]:
        """Hexes that the coastline hides, by whether they are dry. The terrain is what counts in play."""
        found, reach = defaultdict(list), self.spacing * 0.22
        for hex, (x, y) in self.centres.items() if self.geography.land else ():
            area = water.crop((x / 2 - reach, y / 2 - reach, x / 2 + reach, y / 2 + reach))
            dry = self.styles.terrain[self.terrain[hex]].shape != "sea"
            if area.getextrema() == ((255, 255) if dry else (0, 0)):
                found[dry].append((x, y))
        return found
