"""The rebuilt map against what the rulebook says of the printed one."""

import json
from pathlib import Path

import pytest
import shapely

import source_data
from gamecore.hexgrid import members
from gamecore.loader import load_game
from tools.geography.paths import flood

GAME = load_game("ebb-and-flow")
BOARD, GRID = GAME.board, GAME.grid
ART_FILE = Path(source_data.__file__).parent / "ebb-and-flow" / "geography.json"


def hexes(names):
    return {GRID.hexes[name] for name in names.split()}


def named(found):
    return {GRID.names[hex] for hex in found}


def edge(first, last):
    return set(GRID.span(GRID.hexes[first], GRID.hexes[last]))


def sides(feature):
    return [(a, b) for (a, b), features in BOARD.hexsides.items() if a < b and feature in features]


def overland(hex):
    return {
        near for near in LAND & set(GRID.neighbours(hex)) if "sea" not in BOARD.hexsides.get((hex, near), ())
    }


def with_zones(units):
    return units.union(*map(overland, units))


def reach(sources, blocked):
    return flood(sources - blocked, lambda hex: overland(hex) - blocked)


LAND = {hex for hex, terrain in BOARD.terrain.items() if terrain != "sea"}
SEA = set(BOARD.terrain) - LAND
TOWNS = set(members(BOARD.of_terrain("town")))
SOUTH, COASTAL = (set(members(BOARD.regions[name])) for name in ("south", "coastal"))
NORTH_EDGE, SOUTH_EDGE = edge("0301", "2701"), edge("1822", "4622")
COMMUNISTS = hexes(  # 3.4.1
    "2111 2212 2112 2011 1912 2713 2412 2612 2510 2512 2511 2701 3213 3012 2913 2812 1001 2312 2311 2211 "
    "2013 2012 2014 1916 1914 1814 1715 3811 0802 0506 3712 1915 3512 1716"
)
UN_PLACES = {
    placement.counter: placement.place
    for scenario in GAME.scenarios.values()
    for placement in scenario.placements
    if GAME.counters[placement.counter].side == GAME.counters["us-1cav"].side
}
UN = {place for place in UN_PLACES.values() if place in GRID.names}


def test_cities_are_in_their_cited_hexes():
    cities = {GRID.names[hex]: BOARD.names[hex] for hex in members(BOARD.of_terrain("city"))}
    seoul = dict.fromkeys(["2121", "2220", "2221"], "Seoul")
    assert cities == seoul | {"1822": "Inchon", "0802": "Pyongyang", "2701": "Wonsan"}


def test_supply_edges_run_to_the_coast():
    assert set(BOARD.terrain) == set(GRID.names)
    assert LAND & edge("0122", "4822") == SOUTH_EDGE
    assert LAND & edge("0101", "2701") == NORTH_EDGE
    assert GRID.hexes["3501"] in SEA


def test_all_land_can_be_reached():
    assert reach(hexes("1822"), set()) == LAND


def test_coastal_hexes_touch_salt_water():
    shore = {hex for hex in LAND if overland(hex) != set(GRID.neighbours(hex))}
    assert shore <= COASTAL
    assert named(COASTAL - shore) == {"0115", "0116", "2701"}  # Their water is past the edge.
    ports = {BOARD.names[hex] for hex in COASTAL & set(BOARD.names)}
    assert {"Inchon", "Wonsan", "Chinnampo", "Haeju", "Tongchon", "Kosong"} <= ports


def test_the_parallel_writes_off_the_western_coastlands():
    southern = {BOARD.names[hex] for hex in SOUTH & TOWNS}
    assert {"Munsan", "Uijongbu", "Kapyong", "Chunchon"} <= southern
    assert not southern & {"Ongjin", "Yonan", "Kaesong"}
    assert SOUTH_EDGE <= SOUTH <= LAND


def test_the_line_of_june_1951_is_a_draw():
    """4.6: seven northern towns. The front ran from the Imjin past Chorwon and Kumhwa to Kansong."""
    front = shapely.LineString(
        [GRID.centre(GRID.hexes[name]) for name in ("1817", "2114", "2411", "2711", "3412", "3810", "4810")]
    )
    behind = shapely.Polygon([*front.coords, (50, 30), (front.coords[0][0], 30)])
    held = {hex for hex in LAND if behind.intersects(shapely.Point(GRID.centre(hex)))}
    assert len(held & TOWNS - SOUTH) == 7


def test_every_river_reaches_the_sea_or_the_edge():
    def ends(a, b):
        return {(round(x, 3), round(y, 3)) for x, y in GRID.side(a, b)}

    rivers = [ends(*side) for side in sides("river")]
    shore = [(hex, near) for hex in LAND for near in GRID.neighbours(hex) if near not in overland(hex)]
    mouths = set().union(*(ends(*side) for side in shore))
    wet = flood(mouths, lambda corner: [end for river in rivers if corner in river for end in river])
    assert len(rivers) > 150
    assert all(river <= wet for river in rivers)


def test_seoul_is_on_the_north_bank_of_the_han():
    assert all("river" in BOARD.hexsides[hex, hex + GRID.directions["S"]] for hex in hexes("2121 2221"))


def test_the_un_line_touches_only_the_chinese_115th():
    assert UN_PLACES["us-1cav"] == GRID.hexes["2220"]
    assert named(COMMUNISTS & UN.union(*map(GRID.neighbours, UN))) == {"3213"}


def test_the_un_line_is_closed_from_coast_to_coast():
    north = reach(NORTH_EDGE, with_zones(UN))
    assert named(COMMUNISTS - north) == {"3213"}
    assert not north & (SOUTH_EDGE | hexes("2121 2221"))


def test_both_sides_start_in_supply():
    assert reach(NORTH_EDGE, with_zones(UN) - COMMUNISTS) >= COMMUNISTS
    assert reach(SOUTH_EDGE, with_zones(COMMUNISTS) - UN) >= UN


@pytest.fixture(scope="module")
def drawn_land():
    art = json.loads(ART_FILE.read_bytes())
    land, lakes = (shapely.MultiPolygon(map(shapely.Polygon, art[layer])) for layer in ("land", "lakes"))
    assert land.is_valid
    return land, lakes


def test_hexes_look_like_what_they_are(drawn_land):
    land, lakes = drawn_land
    dry = land - lakes
    assert not named(hex for hex in LAND if not dry.contains(shapely.Point(GRID.centre(hex)).buffer(0.18)))
    assert not named(hex for hex in SEA if land.distance(shapely.Point(GRID.centre(hex))) < 0.18)
    shapes = {hex: shapely.Polygon(GRID.corners(hex)) for hex in SEA}
    assert not named(hex for hex, shape in shapes.items() if (shape & land).area > 0.3 * shape.area)


def test_hexsides_look_like_what_they_are(drawn_land):
    land, _ = drawn_land

    def dry_share(a, b):
        side = shapely.LineString(GRID.side(a, b))
        return (side & land).length / side.length

    assert sides("sea")
    assert not [named(side) for side in sides("sea") if dry_share(*side) > 0.05]
    assert not [named((a, b)) for a in COASTAL for b in overland(a) if dry_share(a, b) < 0.3]
