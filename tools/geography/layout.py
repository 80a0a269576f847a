"""The grid laid on the Earth. Points are in hex units, as in `Grid.centre`."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from shapely import LineString, MultiPoint, Polygon, box

from gamecore.hexgrid import Grid, Hex, Point
from tools.geography.recipe import Fit, Location, RecipeError

Points = NDArray[np.float64]
KM_PER_DEGREE = 111.2
MARGIN = 1.6
"""How far the frame reaches past the outer hexes' centres."""


class Layout:
    def __init__(self, grid: Grid, fit: Fit) -> None:
        self.grid = grid
        self.places: dict[str, Hex] = {}
        self.shapes = {hex: Polygon(grid.corners(hex)) for hex in grid.names}
        left, top, right, bottom = MultiPoint([grid.centre(hex) for hex in grid.names]).bounds
        self.frame = box(left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN)
        cos, sin = math.cos(math.radians(fit.rotation)), math.sin(math.radians(fit.rotation))
        to_km = np.diag([math.cos(math.radians(fit.standard_parallel)), 1]) * KM_PER_DEGREE
        to_hexes = np.diag([1 / fit.stretch, -1]) / fit.km
        self._matrix = to_km @ np.array([[cos, sin], [-sin, cos]]) @ to_hexes
        self._squeezes = fit.squeezes
        self._shift = np.array(grid.centre(self.named(fit.hex))) - self._squeezed(fit.at[::-1]) @ self._matrix

    def _squeezed(self, lon_lat: ArrayLike, power: int = 1) -> Points:
        """A power of -1 undoes the squeezes."""
        points = np.array(lon_lat, np.float64)
        for squeeze in self._squeezes[::power]:
            along = points[..., int(squeeze.side in ("north", "south"))]
            limit = np.maximum if squeeze.side in ("north", "east") else np.minimum
            along += limit(along - squeeze.of, 0) * (squeeze.to**power - 1)
        return points

    def project(self, lon_lat: ArrayLike) -> Points:
        return np.asarray(self._squeezed(lon_lat) @ self._matrix + self._shift, np.float64)

    def unproject(self, points: ArrayLike) -> Points:
        return self._squeezed((np.asarray(points) - self._shift) @ np.linalg.inv(self._matrix), -1)

    def named(self, name: str) -> Hex:
        hex = self.places.get(name) or self.grid.find(name)
        if hex is None:
            raise RecipeError(f"{name!r} is neither a hex nor a place")
        return hex

    def listed(self, text: str) -> list[Hex]:
        """The hexes of a text such as "0802 0301..2701"."""
        blocks = (word.split("..") for word in text.split())
        return [hex for ends in blocks for hex in self.grid.span(self.named(ends[0]), self.named(ends[-1]))]

    def point(self, location: Location) -> Point:
        if isinstance(location, str):
            x, y = np.mean([self.grid.centre(self.named(name)) for name in location.split("/")], axis=0)
        else:
            x, y = self.project(location[::-1])
        return float(x), float(y)

    def hex_at(self, location: Location) -> Hex:
        hex = self.grid.nearest(*self.point(location))
        if hex is None:
            raise RecipeError(f"{location} is off the map")
        return hex

    def line(self, via: Iterable[Location]) -> LineString:
        return LineString([self.point(location) for location in via])
