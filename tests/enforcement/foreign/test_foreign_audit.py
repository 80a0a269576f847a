"""Red and Blue units have 4 movement points, and every hex costs 1."""

import json
import shutil
from pathlib import Path

import pytest
from support.foreign import (
    PASSWORD,
    Log,
    Piece,
    change_rows,
    change_text,
    layer,
    main_map,
    marker,
    palette,
    roster,
    tracker,
    write_module,
    zone,
)

from enforcement.audit import judge, referee_for
from enforcement.foreign.reader import read_foreign_logs
from exporter.importer import import_game
from gamecore.errors import InputError
from gamecore.loader import load_game
from gamecore.vassal.commands import Chat, Move, SetProperty

ENGINE_LOGS = Path(__file__).parents[2] / "fixtures" / "engine-logs"
RED_MOVES, RED_FIGHTS, BLUE_MOVES = range(3)
RULES = """
[rules.movement]
origin = "printed 5"
[rules.zoc]
origin = "printed 6"
[rules.stacking]
limit = 2
origin = "printed 7"
"""
PIECES = {
    name: Piece(name, layer(f"{name}-back.png"), marker("Side", side), marker("Movement", 4), gpid=name)
    for side in ("Red", "Blue")
    for name in (f"{side[0].lower()}{number}" for number in (1, 2, 3))
} | {"t": Piece("Game Turn")}
START = {"r1": "0101", "r2": "0103", "r3": "0105", "b1": "1005", "b2": "2001", "b3": "2003", "t": (1100, 350)}


def make_game(folder, *clock):
    boxes = [zone("Reserve", 1050, 0, 1200, 100), zone("Dead pile", 1050, 200, 1200, 300)]
    boxes += [zone(f"Turn {turn}", 1050, 200 + 100 * turn, 1150, 300 + 100 * turn) for turn in (1, 2)]
    parts = roster("Red", "Blue"), palette(All=PIECES.values()), main_map(20, 10, *boxes), *clock
    import_game(write_module(folder / "m.vmod", *parts), game := folder / "game")
    with (game / "game.toml").open("a") as file:
        file.write(RULES)
    change_text(game / "game.toml", "[terrain]", '[terrain]\nclear = { origin = "printed chart" }')
    change_rows(game / "hexes.csv", lambda row: {"terrain": "clear", "origin": "printed map"})
    change_text(game / "binding.toml", "complete = false", "complete = true")
    return game


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    phases = tracker("Red movement", "Red combat", "Blue movement")
    return make_game(tmp_path_factory.mktemp("phased"), phases), make_game(tmp_path_factory.mktemp("marked"))


@pytest.fixture
def phased(originals, tmp_path):
    return shutil.copytree(originals[0], tmp_path / "game")


@pytest.fixture
def marked(originals, tmp_path):
    """Has a marker on a turn track, and no tracker."""
    return shutil.copytree(originals[1], tmp_path / "game")


def play(phase=RED_MOVES, **places):
    setup = {id: (PIECES[id], place) for id, place in (START | places).items() if place}
    return Log(setup, ["Red", "Blue"], (1, phase))


def findings(game, *logs):
    return judge(read_foreign_logs([log.bytes() for log in logs], load_game(game))).findings


def verdicts(game, *logs):
    return [f"{finding.verdict} {finding.rule}" for finding in findings(game, *logs)]


CASES = {
    "a full move": (play().drag("r1", "0301", "0501"), []),
    "a hex too far": (play().drag("r1", "0601"), ["illegal move.allowance"]),
    "too far in two drags": (play().drag("r1", "0401", "0601"), ["illegal move.allowance"]),
    "a move in each turn": (play().drag("r1", "0501").turn(2, RED_MOVES).drag("r1", "0901"), []),
    "a slip of the hand": (play().drag("r1", "0901", "0401"), []),
    "trying out paths": (play().drag("r1", "0104", "0301"), ["unverifiable move.allowance"]),
    "a take-back": (play().drag("r1", "0501", "0101", "0104"), []),
    "a take-back after a roll": (
        play().drag("r1", "0501").roll().drag("r1", "0101"),
        ["irregular move.take-back"],
    ),
    "into a zone of control": (play(r1="1002").drag("r1", "1004"), []),
    "through one": (
        play(r1="1003").drag("r1", "1006"),
        ["illegal zoc.movement"],
    ),
    "onto the enemy": (play(r1="1002").drag("r1", "1005"), ["illegal move.enemy"]),
    "a brief overstack": (play().drag("r1", "0103").drag("r3", "0103", "0104").turn(1, RED_FIGHTS), []),
    "an overstack": (
        play().drag("r1", "0103").drag("r3", "0103").turn(1, RED_FIGHTS),
        ["illegal stacking.limit"],
    ),
    "out of turn": (play().drag("b2", "1901").drag("r1", "0201"), ["illegal sequence.phase"]),
    "a forgotten tracker": (
        play().drag("r1", "0501").drag("b1", "1105").drag("b2", "1901").drag("b3", "1903").drag("r1", "0901"),
        ["irregular sequence.tracker"],
    ),
    "a retreat": (play(RED_FIGHTS, r1="1004").roll().drag("b1", "1007"), ["unverifiable unit.unexplained"]),
    "losses": (
        play(RED_FIGHTS).flip("r1").delete("b1").drag("b2", (1100, 250)),
        ["unverifiable unit.unexplained"] * 3,
    ),
    "tracks, boxes and margins": (
        play(r2=(1100, 50)).drag("r2", (1300, 50), ("Other", 5, 5)).flip("r2").drag("t", (1100, 450), "0505"),
        [],
    ),
    "a look at a counter's back": (play().flip("r1").flip("r1", -1), []),
    "a look under a stack": (play().drag("r1", (1300, 50), "0101"), []),
    "a reinforcement": (play(r1=(1100, 50)).drag("r1", "0909"), ["unverifiable unit.unexplained"]),
    "the opponent's unit": (play().by("Blue").drag("r1", "0201"), ["irregular move.owner"]),
    "one's own unit": (play().by("Red").drag("r1", "0201"), []),
    "an unknown piece": (play().add("x", Piece("Dragon"), "0505"), ["unverifiable log.unjudged"]),
}


@pytest.mark.parametrize("case", CASES)
def test_with_a_tracker(originals, case):
    log, expected = CASES[case]
    assert verdicts(originals[0], log) == expected


def test_undone_steps_are_not_judged_but_an_undone_roll_is_noted(phased):
    back = Move("r1", "Main", 30, 30, None, "Main", 446, 30, None, "")
    log = play().drag("r1", "0901").do("UNDO\ttrue", back, "UNDO\tfalse")
    log.roll().do(Chat("* UNDO: *** d6 = 4 *** <player>"))
    assert verdicts(phased, log) == ["irregular log.undone-roll"]


def test_an_incomplete_map_excuses_what_a_road_could(phased):
    change_text(
        phased / "game.toml",
        "[terrain]",
        '[hexsides.road]\nroute = true\ncost = "1/2"\norigin = "printed 5"\n[terrain]',
    )
    assert verdicts(phased, play().drag("r1", "0901")) == ["illegal move.allowance"]
    change_text(phased / "binding.toml", "complete = true", "complete = false")
    assert verdicts(phased, play().drag("r1", "0901")) == ["unverifiable move.allowance"]
    assert verdicts(phased, play().drag("r1", "1001")) == ["illegal move.allowance"]


def test_missing_rules_and_values_accuse_nobody(phased):
    log = play().drag("r1", "1901").drag("r2", "1909")
    change_rows(phased / "counters.csv", lambda row: {"origin": "stand-in"})
    assert verdicts(phased, log) == ["unverifiable move.allowance"] * 2
    change_rows(phased / "counters.csv", lambda row: {"movement": ""})
    assert verdicts(phased, log) == ["unverifiable log.unjudged"]
    change_text(phased / "game.toml", RULES, "")
    assert "no [rules.movement]" in findings(phased, log)[0].message


def test_a_binding_with_no_units_does_not_pass_in_silence(phased):
    change_rows(phased / "binding/pieces.csv", lambda row: {"counter": ""})
    assert "no unit on any hex" in findings(phased, play().drag("r1", "1901"))[0].message


def test_a_marker_on_a_track_tells_the_turn(marked):
    twice = play().drag("r1", "0501").drag("r2", "0104").drag("r1", "0901")
    assert verdicts(marked, twice) == ["unverifiable move.allowance"]
    change_text(marked / "binding.toml", "moves_a_turn = 0", "moves_a_turn = 1")
    assert verdicts(marked, twice) == ["illegal move.allowance"]
    (finding,) = findings(
        marked, play().drag("r1", "0501").drag("t", (1110, 440)).drag("r1", "0901").drag("r2", "0903")
    )
    assert (finding.turn, finding.units) == (2, ("r2",))
    change_text(marked / "binding.toml", "moves_a_turn = 1", "moves_a_turn = 2")
    assert verdicts(marked, twice) == []


def test_with_no_phase_a_drag_from_beside_the_enemy_may_be_a_retreat(marked):
    assert verdicts(marked, play(r1="1004").drag("r1", "1005")) == ["unverifiable move.enemy"]
    assert verdicts(marked, play(r1="1004").drag("r1", "0204")) == ["illegal move.allowance"]


def test_files_tell_the_turn_and_gaps_are_noted(marked):
    change_text(marked / "binding.toml", 'each_file = "any"', 'each_file = "turn"\nfirst_turn = 4')
    change_text(marked / "binding.toml", "moves_a_turn = 0", "moves_a_turn = 1")
    first = play(t=None).drag("r1", "0501")
    (finding,) = findings(marked, first, play(t=None, r1="0501").drag("r1", "0901", "1301"))
    assert (finding.verdict, finding.turn) == ("illegal", 5)
    assert verdicts(marked, first, play(t=None, r1="1501").drag("r1", "1601")) == ["irregular log.gap"]


def test_a_variable_is_open_until_the_table_shows_it(phased):
    change_text(
        phased / "game.toml",
        "[terrain]",
        '[variables.weather]\nvalues = ["dry", "mud"]\norigin = "printed 3"\n[terrain]',
    )
    change_text(
        phased / "game.toml", "\n[rules.movement]", "\n[rules.movement]\nallowance = { dry = 4, mud = 2 }"
    )
    change_text(phased / "binding.toml", "[seats]", '[properties]\nweather = "Sky"\n[seats]')
    assert verdicts(phased, play().drag("r1", "0501")) == []
    assert verdicts(phased, play().do(SetProperty("Sky", "", "Mud")).drag("r1", "0501")) == [
        "illegal move.allowance"
    ]


def test_copies_replacements_and_renamed_pieces_are_followed(phased):
    with (phased / "binding/pieces.csv").open("a", encoding="utf-8") as file:
        file.write("r1 cadre,r1,|cadre.png,,\n")
    log = (
        play()
        .add("copy", PIECES["r2"], "0110")
        .add("cadre", Piece("r1 cadre", image="cadre.png"), "0101", "r1")
    )
    log.add("again", Piece("Renamed", image="r3.png"), "0105", "r3").turn(2, RED_MOVES).drag("copy", "0710")
    found = findings(phased, log)
    assert [finding.units for finding in found] == [("r2+1",), ("r1",), ("r2+1",)]
    assert "lost a step" in found[1].message
    assert found[2].verdict == "illegal"


def test_logs_of_another_module_or_board_are_refused(phased):
    with pytest.raises(InputError, match="none of its pieces"):
        findings(phased, Log({"1": (Piece("Pawn"), "0101")}))
    log = play()
    log.snapshot.append("Map0BoardPicker\tWinter\t0\t0")
    with pytest.raises(InputError, match="played on Winter"):
        findings(phased, log)


def test_the_command_audits_through_the_binding(phased, run, tmp_path):
    result = run(
        "audit",
        play().by("Red").drag("r1", "0601").write(tmp_path / "a.log"),
        "--game",
        phased,
        "--format",
        "json",
    )
    report = json.loads(result.stdout)
    assert (result.exit_code, report["actions"], report["findings"][0]["hexes"]) == (1, 1, ["0101", "0601"])
    assert PASSWORD not in result.output


def test_a_masked_piece_is_named_only_for_the_director(phased, run, tmp_path):
    masked = Piece(PIECES["r1"].name, ("obs;;;;I;?", "Red;"), *PIECES["r1"].traits, image=PIECES["r1"].image)
    log = Log({"r1": (masked, "0101")}, ["Red", "Blue"], (1, RED_MOVES)).drag("r1", "0601")
    command = "audit", log.write(tmp_path / "a.log"), "--game", phased, "--format", "json"
    hidden, shown = (json.loads(run(*command, *more).stdout)["findings"][0] for more in ([], ["--reveal"]))
    assert (hidden["verdict"], hidden["units"], shown["units"]) == ("illegal", [], ["r1"])
    assert hidden["message"].startswith("A hidden counter at 0601")


def test_engine_logs_end_as_the_engine_said(tmp_path):
    import_game(ENGINE_LOGS / "hextest.vmod", tmp_path / "game")
    game = load_game(tmp_path / "game")
    for log in sorted(ENGINE_LOGS.glob("*.vlog")):
        transcript = read_foreign_logs([log], game)
        referee = referee_for(transcript)
        referee.play(transcript.events)
        pieces = json.loads(log.with_suffix(".truth.json").read_bytes())["pieces"]
        ours = [game.grid.names[place] for place in referee.state.places.values() if isinstance(place, int)]
        assert sorted(ours) == sorted(it["location"] for it in pieces if (it["location"] or "").isdigit()), (
            log.name
        )
