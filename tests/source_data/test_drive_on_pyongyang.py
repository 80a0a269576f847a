"""The data against what the rulebook prints, and the folder in which an owner types the rest."""

import csv
import shutil

import pytest
from support.records import game_named

from enforcement.audit import judge
from enforcement.readers.record import parse_record
from enforcement.rulesets.drive_on_pyongyang.terms import theatre_of
from gamecore.errors import InputError
from gamecore.folder import BUNDLED
from gamecore.hexgrid import members
from gamecore.loader import check_game, load_game

GAME = game_named("drive-on-pyongyang")
BOARD, GRID, THEATRE = GAME.board, GAME.grid, theatre_of(GAME)

BATTLE = """
game drive-on-pyongyang
turn 2
phase coalition-first
unit us-1c 2908
unit nk-1 2909
play
attack 2909 with us-1c roll 2
{}
next
"""
"""With the stand-ins, 9 against 3 and a 2 is DR."""
RETREAT, DEATH = BATTLE.format("retreat nk-1 to 3009"), BATTLE.format("eliminate nk-1")


def numbers(hexes):
    return {GRID.names[hex] for hex in members(hexes)}


def test_the_cited_hexes_are_in_place():
    terrain = {name: BOARD.terrain[GAME.place(name)] for name in ("1213", "2314", "3114", "3115")}
    assert terrain == {"1213": "city", "2314": "hill", "3114": "hill", "3115": "mountain"}
    assert {"3107", "3108", "3208"} <= numbers(THEATRE.cities & THEATRE.north)
    assert (THEATRE.cities & THEATRE.north).bit_count() == 12
    south_edge = {name for name in numbers(THEATRE.south) if name.startswith("11")}
    assert south_edge == {str(number) for number in range(1113, 1131)}
    assert [GRID.names[hex] for hex in GRID.neighbours(GAME.place("3017"))[:2]] == ["3117", "3018"]


def test_the_red_row_is_clear_and_closes_the_northern_frontier():
    assert {BOARD.terrain[hex] for hex in members(THEATRE.red_row)} == {"clear"}
    assert all(it in BOARD.terrain for hex in members(THEATRE.north) for it in GRID.neighbours(hex))


def test_only_what_the_rulebook_prints_is_marked_printed():
    unit, assault = GAME.counters["us-1a"], GAME.tables["assault"]
    assert [unit.value(name) for name in ("attack", "defence", "movement")] == [9, 8, 9]
    printed = [
        (roll, column, cell)
        for roll, row in assault.rows.items()
        for column, cell, origin in zip(assault.columns, row, assault.origins[roll], strict=True)
        if origin.kind == "printed"
    ]
    assert printed == [("3", "2:1", "DR")]
    assert [GAME.start_variables(GAME.scenarios[id])["mepps"] for id in ("one", "two")] == [200, 125]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED / "owners" / "drive-on-pyongyang", tmp_path / "mine")


def type_in(file, key, column, text):
    with file.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.reader(lines))
    next(row for row in rows if row[0] == key)[rows[0].index(column)] = text
    with file.open("w", encoding="utf-8", newline="") as lines:
        csv.writer(lines).writerows(rows)


def findings(record, game):
    return judge(parse_record(record, game=game)).findings


def test_the_untouched_folder_is_the_bundled_game_and_lists_every_unit(folder):
    game = load_game(folder)
    assert game.tables == GAME.tables
    assert [(it.values, it.origins) for it in game.counters.values()] == [
        (it.values, it.origins) for it in GAME.counters.values()
    ]
    with (folder / "counters.csv").open(encoding="utf-8") as lines:
        listed = [row["id"] for row in csv.DictReader(lines)]
    assert listed == [id for id, counter in GAME.counters.items() if counter.kind == "unit"]


def test_verdicts_follow_a_typed_cell(folder):
    type_in(folder / "tables/assault.csv", "2", "3:1", "de")
    game = load_game(folder)
    assert [bool(findings(record, GAME)) for record in (RETREAT, DEATH)] == [False, True]
    assert [bool(findings(record, game)) for record in (RETREAT, DEATH)] == [True, False]


def test_verdicts_follow_a_typed_factor(folder):
    type_in(folder / "counters.csv", "nk-1", "defence", "5")
    (finding,) = findings(RETREAT, load_game(folder))
    assert "9 against 5: column 1:1, roll 2, result AS" in finding.message


def test_a_finding_stops_resting_on_stand_ins_once_all_are_typed(folder):
    assert "stand-in" in findings(DEATH, GAME)[0].rests_on[0]
    for id in ("assault", "netcentric"):
        for roll, row in GAME.tables[id].rows.items():
            for column, cell in zip(GAME.tables[id].columns, row, strict=True):
                type_in(folder / f"tables/{id}.csv", roll, column, cell)
    for id, values in {"us-1c": ("9 5", "8 4", "9", "2"), "nk-1": ("2", "3", "2", "1")}.items():
        for column, text in zip(("attack", "defence", "movement", "steps"), values, strict=True):
            type_in(folder / "counters.csv", id, column, text)
    assert findings(DEATH, load_game(folder))[0].rests_on == ("derived values for the map",)


def test_a_wmd_site_goes_where_its_owner_types(folder):
    type_in(folder / "scenarios/wmd-sites.csv", "wmd-1", "place", "3510")
    assert load_game(folder).scenarios["one"].placements[0][:2] == ("wmd-1", GAME.place("3510"))


def test_a_mistyped_cell_is_named(folder):
    type_in(folder / "tables/netcentric.csv", "4", "2:1", "DX")
    (fault,) = check_game(folder)
    assert ("netcentric.csv" in fault.file, fault.line, "'DX'" in fault.message) == (True, 5, True)


def test_a_mistyped_mission_result_stops_the_audit(folder):
    type_in(folder / "tables/special-forces.csv", "4", "1 marker", "yes")
    record = BATTLE.partition("attack")[0] + "place coalition-sf-1 to 2909\nroll mission 4"
    with pytest.raises(InputError, match="a roll of 4 gives 'yes'"):
        findings(record, load_game(folder))
