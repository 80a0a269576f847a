"""What a recipe may hold."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from gamecore.errors import InputError
from gamecore.schema import GridSpec, Spec

LatLon = tuple[float, float]
Location = LatLon | str
"""Latitude and longitude, a place's name, a hex, or the point between hexes, such as "0101/0102/0201"."""
Path2D = Annotated[list[Location], Meta(min_length=2)]


class Squeeze(Spec, kw_only=True):
    """Shrinks the country beyond a parallel or a meridian, so that it fits on the grid."""

    side: Literal["north", "south", "east", "west"]
    of: float
    to: Annotated[float, Meta(gt=0)]
    """The share of its length that is left."""


class Fit(Spec, kw_only=True):
    """Lays the grid on an equirectangular projection."""

    hex: str
    at: LatLon
    """The centre of that hex."""
    km: float
    """Between neighbouring centres, along the grid's north-south axis."""
    stretch: float = 1
    """How many times more ground a length covers from east to west."""
    rotation: float = 0
    """Degrees by which grid north lies east of true north."""
    standard_parallel: float
    squeezes: list[Squeeze] = []


class Coast(Spec, kw_only=True):
    least_land: float = 0.4
    """The share of land that makes a land hex."""
    land: str = ""
    sea: str = ""
    """Hexes and blocks that are land or sea whatever their share."""
    islands: str = ""
    """A hex of each land mass to keep besides the largest."""


class Relief(Spec, kw_only=True):
    bands: dict[str, float]
    """Each terrain's least height in metres, lowest first."""
    prominence: float = 1
    """The weight of a hex's rise above the country around it, which is added to its height."""


class Landform(Spec, kw_only=True):
    """A valley or ridge too narrow for the elevation data."""

    name: str
    kind: Literal["valley", "ridge"]
    terrain: str
    """The highest terrain in a valley, or the lowest on a ridge."""
    via: Annotated[list[Location], Meta(min_length=1)]


class Place(Spec, kw_only=True):
    terrain: str = "town"
    geonames: str = ""
    at: LatLon | None = None
    hexes: str = ""
    origin: str = ""
    features: str = ""
    """What its hexes hold besides their terrain, such as "port airbase"."""
    features_origin: str = "derived: model-estimated position"


class Edit(Spec, kw_only=True):
    """The last word on some hexes."""

    hexes: str
    terrain: str = ""
    """If empty, only the origin changes."""
    origin: str


class Course(Spec, kw_only=True):
    """Something that runs along hexsides."""

    name: str
    feature: str = "river"
    via: Path2D
    follow: Literal["rivers", "countries"] | None = None
    """The GSHHG lines to keep close to between waypoints; otherwise the course is straight."""
    lake: bool = False
    origin: str = ""


class Route(Spec, kw_only=True):
    """Something that runs from hex to hex, by the easiest ground."""

    feature: str = "road"
    via: Path2D
    origin: str = "derived: model-estimated route"


class Region(Spec, kw_only=True):
    """The land inside an outline, or that which is reached from seeds without crossing some features."""

    outline: list[Location] = []
    seeds: list[Location] = []
    bounded_by: list[str] = []
    hexes: str = ""
    rim_of: str = ""
    """Adds the land that touches this earlier region and belongs to no earlier one."""
    terrain: str = ""
    """If set, the terrain of the whole region."""
    origin: str = "derived: model-estimated outline"


class Line(Spec, kw_only=True):
    kind: Literal["parallel", "border"]
    label: str = ""
    via: Path2D


class Label(Spec, kw_only=True):
    text: str
    kind: Literal["sea", "river", "region"]
    at: Location
    angle: float = 0


class Recipe(Spec, kw_only=True):
    fit: Fit
    keeps_hexes: bool = False
    """The game's own grid and hexes stand, and only its shores, lines and labels are drawn."""
    grid: GridSpec = msgspec.field(default_factory=GridSpec)
    relief: Relief = msgspec.field(default_factory=lambda: Relief(bands={"clear": 0}))
    coast: Coast = msgspec.field(default_factory=Coast)
    places: dict[str, Place] = {}
    landforms: list[Landform] = []
    edits: list[Edit] = []
    courses: list[Course] = []
    routes: list[Route] = []
    regions: dict[str, Region] = {}
    playable: list[str] = []
    """If given, land outside these regions is left off the map."""
    lines: list[Line] = []
    labels: list[Label] = []


class RecipeError(Exception):
    """A recipe that reads well but cannot be followed."""


def read_recipe(path: Path) -> Recipe:
    try:
        return msgspec.toml.decode(path.read_bytes(), type=Recipe)
    except msgspec.DecodeError as error:
        raise InputError(path, str(error)) from error
