"""The map tool on a made-up island, so that no geodata is needed."""

from itertools import pairwise

import msgspec
import pytest
import shapely

from gamecore.hexgrid import Grid
from tools.geography.earth import Earth
from tools.geography.layout import Layout
from tools.geography.output import geography, map_files
from tools.geography.recipe import Recipe, RecipeError
from tools.geography.survey import Survey

BASE = {
    "grid": {"columns": 9, "rows": 9},
    "fit": {"hex": "0505", "at": [0, 0], "km": 11.12, "standard_parallel": 0},
    "relief": {"bands": {"clear": 0, "hill": 200}, "prominence": 0},
}
COUNTRY = shapely.box(0.4, -3, 20, 20)
"""All but the first column."""


def layout_of(**changes):
    recipe = msgspec.convert(BASE | changes, Recipe)
    return recipe, Layout(Grid(recipe.grid), recipe.fit)


def survey_of(height=0, **changes):
    recipe, layout = layout_of(**changes)
    heights = dict.fromkeys(layout.grid.names, height)
    return Survey(recipe, layout, Earth(COUNTRY, shapely.Polygon(), {}, heights, {"Port": (0, -0.26)}))


def rows(survey, file):
    return [line.split(",") for line in map_files(survey, geography(survey))[file].decode().splitlines()[1:]]


@pytest.mark.parametrize(
    ("fit", "position", "hex"),
    [
        ({}, (0.2, 0), "0503"),
        ({}, (0, 0.173), "0705"),
        ({"stretch": 2}, (0, 0.346), "0705"),
        ({"squeezes": [{"side": "north", "of": 0.1, "to": 0.5}]}, (0.3, 0), "0503"),
        ({"squeezes": [{"side": "west", "of": 0, "to": 0.5}]}, (0, -0.346), "0305"),
        ({"squeezes": [{"side": "west", "of": 0, "to": 0.5}]}, (0, 0.173), "0705"),
        ({"rotation": 90}, (0, 0.2), "0503"),
        ({"rotation": 90}, (0.173, 0), "0305"),
    ],
)
def test_a_position_falls_in_its_hex(fit, position, hex):
    _, layout = layout_of(fit=BASE["fit"] | fit)
    assert layout.grid.names[layout.hex_at(position)] == hex
    assert layout.unproject(layout.point(position)) == pytest.approx(position[::-1])


def test_hexes_take_the_games_own_numbering():
    grid = BASE["grid"] | {"order": "row-column", "first_row": 9, "row_step": -1, "sheets": [{"prefix": "N"}]}
    survey = survey_of(grid=grid, fit=BASE["fit"] | {"hex": "N0505"}, places={"Port": {}})
    (port,) = (row for row in rows(survey, "hexes.csv") if row[2])
    assert port[0] in ("N0502", "N0602")
    assert port[1:5] == ["town", "Port", "coastal", "derived: GeoNames"]


def test_land_beyond_the_playable_regions_is_left_off():
    regions = {"home": {"hexes": "0505"}, "rim": {"rim_of": "home", "terrain": "clear"}}
    survey = survey_of(height=300, regions=regions, playable=["home", "rim"])
    land = {row[0]: row[1] for row in rows(survey, "hexes.csv") if row[1] != "sea"}
    assert land == {"0505": "hill"} | dict.fromkeys(["0404", "0405", "0504", "0506", "0604", "0605"], "clear")


def test_a_border_divides_the_land():
    survey = survey_of(
        courses=[{"name": "Border", "feature": "border", "via": [[0.03, -0.36], [0.03, 0.45]]}],
        regions={"north": {"seeds": ["0501"], "bounded_by": ["border"]}},
    )
    north = {survey.grid.names[hex] for hex in survey.regions["north"]}
    assert {"0201", "0504", "0904"} <= north
    assert not north & {"0101", "0505", "0909"}


def test_a_road_goes_round_an_estuary():
    survey = survey_of(
        courses=[{"name": "Firth", "feature": "sea", "via": ["0105/0204/0205", "0404/0405/0505"]}],
        routes=[{"via": ["0204", "0205"]}],
    )
    road = {frozenset(row[:2]) for row in rows(survey, "hexsides.csv") if row[2] == "road"}
    sea = {frozenset(row[:2]) for row in rows(survey, "hexsides.csv") if row[2] == "sea"}
    assert frozenset(("0404", "0505")) in road
    assert not road & sea


def test_a_landlocked_sea_hex_is_drawn_as_a_lake():
    survey = survey_of(coast={"sea": "0505"})
    (lake,) = geography(survey)["lakes"]
    assert shapely.Polygon(lake).contains(shapely.Point(survey.layout.point("0505")))


def test_a_border_with_a_gap_is_refused():
    with pytest.raises(RecipeError, match="both sides of the border"):
        survey_of(
            courses=[{"name": "Border", "feature": "border", "via": [[0.03, -0.36], [0.03, 0.1]]}],
            regions={"north": {"seeds": ["0501"], "bounded_by": ["border"]}},
        )


def test_a_valley_cuts_through_hills():
    valley = {"name": "Vale", "kind": "valley", "terrain": "clear", "via": ["0502", "0505"]}
    survey = survey_of(height=300, landforms=[valley])
    clear = sorted(hex for hex, terrain in survey.terrain.items() if terrain == "clear")
    assert len(clear) == 4
    assert all(survey.grid.touch(a, b) for a, b in pairwise(clear))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"places": {"Atlantis": {"hexes": "0105"}}}, "Atlantis falls in 0105: sea"),
        ({"places": {"Nowhere": {}}}, "GeoNames has no 'Nowhere'"),
        ({"routes": [{"via": ["0505", "Prot"]}]}, "'Prot' is neither a hex nor a place"),
        ({"routes": [{"via": ["0505", "0105"]}]}, "no way leads"),
    ],
)
def test_a_faulty_recipe_names_its_fault(changes, cause):
    with pytest.raises(RecipeError, match=cause):
        survey_of(**changes)


def test_a_place_can_add_features_and_keep_its_terrain():
    place = {"terrain": "", "hexes": "0505", "features": "city airbase", "features_origin": "stand-in"}
    hexes = {row[0]: row[1:] for row in rows(survey_of(300, places={"Base": place}), "hexes.csv")}
    assert hexes["0505"] == ["hill", "Base", "", "derived: Mapzen elevation", "", "city airbase", "stand-in"]
    assert hexes["0506"][-2:] == ["", ""]
