"""The shapes of the land: from geography.json, or else made from the hexes."""

import math
from typing import Annotated, Literal

import msgspec
import numpy as np
import shapely
from msgspec import Meta, Struct

from gamecore.errors import InputError
from gamecore.folder import decode_text
from gamecore.hexgrid import Point

Distance = Annotated[float, Meta(ge=-1000, le=1000)]
Ring = Annotated[list[tuple[Distance, Distance]], Meta(min_length=3)]


class Line(Struct):
    points: Annotated[list[tuple[Distance, Distance]], Meta(min_length=2)]
    kind: Literal["parallel", "border"] = "border"
    label: str = ""


class Label(Struct):
    text: str
    at: tuple[Distance, Distance]
    kind: Literal["sea", "river", "region"] = "region"
    angle: Annotated[float, Meta(ge=-360, le=360)] = 0
    """Degrees anticlockwise."""


class Geography(Struct):
    """In the units of `Grid.centre`."""

    land: list[Ring] = []
    lakes: list[Ring] = []
    lines: list[Line] = []
    labels: list[Label] = []


def read_geography(file: str, content: bytes) -> Geography:
    try:
        return msgspec.json.decode(decode_text(content, file), type=Geography) if file else Geography()
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(file, f"not usable as geography: {error}") from None


def shores(centres: list[Point], spacing: float) -> list[tuple[list[Point], bool]]:
    """Natural outlines for the hexes with these centres, outermost first, each with whether it is a hole."""
    discs = shapely.buffer(shapely.points(np.array(centres).reshape(-1, 2)), spacing * 0.62, quad_segs=2)
    waters = shapely.union_all(discs).buffer(spacing * 0.1, 3).buffer(-spacing * 0.24, 3)
    rings = [
        (ring, hole)
        for water in shapely.get_parts(waters)
        if not water.is_empty
        for ring, hole in [(water.exterior, False), *((ring, True) for ring in water.interiors)]
    ]
    rings.sort(key=lambda entry: -shapely.Polygon(entry[0]).area)
    return [(wavy(list(ring.segmentize(spacing / 16).coords), spacing), hole) for ring, hole in rings]


def chains(segments: list[tuple[Point, Point]]) -> list[list[Point]]:
    """Segments joined end to end, as far as each fork."""
    if not segments:
        return []
    lines = shapely.MultiLineString(np.round(segments, 1).tolist())
    return [list(chain.coords) for chain in shapely.get_parts(shapely.line_merge(lines))]


def rounded(points: list[Point], share: float = 0.25, passes: int = 2) -> list[Point]:
    """Cuts the corners of a line and keeps its ends."""
    line = np.array(points)
    for _ in range(passes):
        step = np.diff(line, axis=0) * share
        cuts = np.stack([line[:-1] + step, line[1:] - step], axis=1).reshape(-1, 2)
        line = np.concatenate([line[:1], cuts, line[-1:]])
    return [(x, y) for x, y in line.tolist()]


def wavy(points: list[Point], spacing: float, sway: float = 0.028) -> list[Point]:
    """Moves each point by an amount that depends only on where it is, so lines that meet still do."""
    reach, pace = spacing * sway, 1 / spacing
    return [
        (
            x + reach * (math.sin((9 * y + 4 * x) * pace) + 0.55 * math.sin((21 * y - 8 * x) * pace)),
            y + reach * (math.sin((10 * x - 3 * y) * pace) + 0.55 * math.sin((19 * x + 9 * y) * pace)),
        )
        for x, y in points
    ]


def dashes(points: list[Point], on: float, off: float) -> list[list[Point]]:
    line = shapely.LineString(points)
    count = max(1, round(line.length / (on + off)))
    starts = (np.arange(count) * (on + off) + off / 2)[:, None] + [0, on / 2, on]
    spots = shapely.line_interpolate_point(line, starts.ravel() / (count * (on + off)), normalized=True)
    return [[(x, y) for x, y in dash] for dash in shapely.get_coordinates(spots).reshape(-1, 3, 2).tolist()]
