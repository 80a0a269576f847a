"""Bends the real shores just enough that the picture agrees with the hexes."""

import random
from collections.abc import Iterable

import numpy as np
import shapely
from shapely import LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from tools.geography.layout import Points
from tools.geography.paths import Side
from tools.geography.survey import COASTAL, SEA, Survey

# Lengths in hexes.
HEART = 0.3
"""The radius of the land at the centre of every land hex."""
NECK = 0.17
"""Half the width of the land that joins two hexes."""
SHALLOWS = 0.2
"""How far land may reach into a sea hex."""
CHANNEL = 0.125
"""Half the width of the water along a sea hexside."""
RIPPLES = ((1.1, 0.022), (0.45, 0.014), (0.2, 0.007))
"""The wavelength and height of the unevenness given to drawn shores."""
FINEST = 0.025
TOLERANCE = 0.01
SMALLEST_AREA = 0.012


def shores(survey: Survey) -> tuple[list[Polygon], list[Polygon]]:
    """The outlines of the land, and of the water inside it."""
    grid, shapes = survey.grid, survey.layout.shapes
    coastal = sorted(survey.regions[COASTAL])
    at_sea = shapely.union_all([shapes[hex].buffer(0.001) for hex in grid.names if hex not in survey.land])
    ashore = shapely.union_all([shapes[hex].buffer(0.001) for hex in survey.land])
    sheet = at_sea | ashore
    # Off the grid, the open sea goes on wherever it meets the edge.
    open_sea = (at_sea | (at_sea.buffer(0.5) - sheet - ashore.buffer(0.3))).buffer(-SHALLOWS)
    necks = [LineString([grid.centre(a), grid.centre(b)]) for a in coastal for b in survey.overland(a)]
    firm = shapely.union_all(
        [
            ashore.buffer(-0.4),
            *(neck.buffer(NECK) for neck in necks),
            *(Point(grid.centre(hex)).buffer(HEART) for hex in coastal),
        ]
    )
    firm = firm.buffer(0.12).buffer(-0.12)
    channels = _water_along(survey, (between for between, kind in survey.hexsides if kind == SEA), CHANNEL)
    water = (open_sea | channels).buffer(0.15).buffer(-0.15)
    land = (survey.earth.land | _roughen(firm)) - _roughen(water)
    land = land.buffer(-FINEST).buffer(2 * FINEST).buffer(-FINEST) & survey.layout.frame
    # An island that the carving has cut into would be left as a sliver.
    kept = [part for part in _outlines(land) if part.intersects(firm) or part.distance(water) > SHALLOWS]
    holes = (Polygon(ring) for part in shapely.get_parts(land) for ring in part.interiors)
    inland_seas = [hole for hole in holes if hole.intersects(water)]
    return kept, _outlines(shapely.union_all([_lakes(survey), *inland_seas]))


def _lakes(survey: Survey) -> BaseGeometry:
    """The recipe's lakes, and the real ones that they do not replace."""
    drawn = _water_along(survey, survey.lakes, CHANNEL)
    real = shapely.union_all([lake for lake in _outlines(survey.earth.lakes) if not lake.intersects(drawn)])
    hearts = shapely.MultiPoint([survey.grid.centre(hex) for hex in sorted(survey.land)]).buffer(HEART)
    return _roughen(drawn) | (real - hearts)


def _water_along(survey: Survey, sides: Iterable[Side], reach: float) -> BaseGeometry:
    water = shapely.union_all([LineString(survey.grid.side(*between)).buffer(reach) for between in sides])
    return water.buffer(0.3).buffer(-0.3)


def _roughen(shape: BaseGeometry) -> BaseGeometry:
    def ripple(points: Points) -> Points:
        chance, moved = random.Random(0), points.copy()
        for wavelength, height in RIPPLES:
            for axis in (0, 1) * 3:
                heading, phase = chance.random() * 2 * np.pi, chance.random() * 2 * np.pi
                along = points @ np.array([np.cos(heading), np.sin(heading)])
                moved[:, axis] += height * np.sin(2 * np.pi * along / wavelength + phase)
        return moved

    return shapely.transform(shape.segmentize(FINEST), ripple).buffer(0)


def _outlines(shape: BaseGeometry) -> list[Polygon]:
    parts = (part for part in shapely.get_parts(shape) if part.area >= SMALLEST_AREA)
    filled = shapely.union_all([Polygon(part.exterior) for part in parts])
    simple = shapely.set_precision(filled.simplify(TOLERANCE), 0.001).normalize()
    return sorted(shapely.get_parts(simple), key=lambda part: -part.area)
