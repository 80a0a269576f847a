"""The data was read from the first edition; these compare it with what the second edition's booklet says."""

from collections import Counter

import pytest
from support.records import game_named


@pytest.fixture(scope="module")
def game():
    return game_named("next-war-korea")


@pytest.mark.parametrize(
    ("hex", "name"),
    [("N3121", "Hanam"), ("N3116", "Dongducheon"), ("N4822", "Gangneung"), ("N3604", "Munch'on")],
)
def test_cited_towns_are_in_their_hexes(game, hex, name):
    assert game.board.names[game.place(hex)] == name


@pytest.mark.parametrize(
    ("a", "b", "bridged"), [("N3520", "N3521", True), ("N2521", "N2422", True), ("N3719", "N3820", False)]
)
def test_the_all_water_hexsides_of_2_3(game, a, b, bridged):
    kinds = game.board.hexsides[game.place(a), game.place(b)]
    assert "water" in kinds
    assert any(game.spec.hexsides[kind].route for kind in kinds) == bridged


def test_the_tunnel_example_of_2_7(game):
    tunnel = game.place("N3115")
    assert set(game.board.hexsides[tunnel, game.place("N3114")]) == {"border"}
    assert set(game.board.hexsides[tunnel, game.place("N3015")]) == {"border", "river"}


def test_the_invasion_hex_of_2_8_1_is_at_sea(game):
    assert game.board.terrain[game.place("N3804")] == "sea"


def test_the_sheets_join_with_the_south_numbered_three_columns_lower(game):
    around = {game.grid.names[hex] for hex in game.grid.neighbours(game.place("N2922"))}
    assert around == {"N2921", "N3022", "S2700", "S2601", "S2500", "N2822"}


def test_each_korean_unit_musters_in_its_own_country(game):
    for unit in game.counters.values():
        hex = game.place(unit.values.get("home", ("",))[0])
        if isinstance(hex, int):
            country = "north-korea" if unit.faction == "dprk" else "south-korea"
            assert game.board.regions[country] >> hex & 1, unit.id


def test_aircraft_number_as_in_18_1(game):
    services = ("dprk", "rok", "usaf", "usn", "usmc", "prc", "ru", "cw", "jp")
    aircraft = [it for it in game.counters.values() if "air" in it.words and "optional" not in it.words]
    counts = Counter(service for it in aircraft for service in services if service in it.words)
    assert [counts[service] for service in services] == [48, 19, 36, 16, 7, 15, 13, 7, 6]


@pytest.mark.parametrize(
    ("turn", "roll", "side", "points"), [("2", "2", 0, 8), ("1", "1", 0, 12), ("1", "3", 1, 3)]
)
def test_the_air_points_quoted_in_16_1_6_and_16_1_7(game, turn, roll, side, points):
    table = game.tables["air-points"]
    assert int(table.rows[roll][table.columns.index(turn)].split("/")[side]) == points


def test_the_advanced_scenarios_have_a_place_for_every_aircraft(game):
    aircraft = {id for id, it in game.counters.items() if "air" in it.words}
    placed = {it.counter for it in game.scenarios["extended-buildup"].placements}
    assert aircraft <= placed
