"""Troubles that users of other tools have reported. The rest are tested beside the code that meets them."""

import re
import shutil
import subprocess
import tracemalloc
from pathlib import Path

import pytest
from support import foreign
from support.foreign import Piece, tag
from support.frozen import PASSWORD
from support.games import append, change, faults, files

import hexreferee
from gamecore.vassal.commands import Chat
from gamecore.vassal.container import SavedGame, write_saved_game
from gamecore.vassal.logfile import read_steps, write_steps

OWN_MAP = """
[map]
image = "map.png"
width = 700
height = 560
x0 = 40
y0 = 40
dx = 52
dy = 60
anchors = { 0101 = [40, 40], 0201 = [92, 70] }
"""


def test_columns_staggered_the_wrong_way_fail_the_build_by_their_anchor(run, desk):
    Path("game/map.png").write_bytes(foreign.png((700, 560)))
    Path("game/hexsides.csv").unlink()
    append(Path("game/art.toml"), OWN_MAP)
    assert faults(Path("game")) == []
    change(Path("game/game.toml"), 'shifted = "even"', 'shifted = "odd"')
    result = run("build", "game")
    assert result.exit_code == 2 and "hex 0201 60 pixels from its anchor" in result.stderr
    assert "hex 0101" not in result.stderr and not Path("build").exists()


def test_a_fractional_grid_keeps_its_four_corners(tmp_path):
    dx, dy, corners = 61.85, 71.45, ("0101", "0140", "6001", "6040")
    grid = tag("HexGrid", tag("HexGridNumbering", stagger=False), dx=dx, dy=dy, x0=40, y0=40)
    board = tag("Board", grid, name="Board", width=3730, height=2900)
    module = foreign.write_module(tmp_path / "m.vmod", foreign.window("Main", board))

    def centre(column, row):
        return round(40 + dx * (column - 1)), round(40 + dy * (row - 1 + (column % 2 == 0) / 2))

    log = foreign.Log({hex: (Piece(hex), centre(int(hex[:2]), int(hex[2:]))) for hex in corners})
    assert {it.name: it.location for it in hexreferee.replay(log.bytes(), module).pieces} == {
        hex: hex for hex in corners
    }
    assert "centres" not in hexreferee.import_game(module, tmp_path / "game").as_text()
    assert "dx = 61.85" in (tmp_path / "game" / "binding.toml").read_text("utf-8")


@pytest.mark.parametrize("sideways", [False, True])
def test_an_import_reports_the_worst_centre_error(tmp_path, sideways):
    """The second board's lines are half a pixel too far apart: its ninth is 4 pixels across and 3 along."""

    def board(name, lines, **geometry):
        numbers = tag("HexGridNumbering", stagger=False, hOff=1 if name == "A" else 21)
        grid = tag("HexGrid", numbers, dy=60, x0=30, sideways=sideways, **geometry)
        size = (52 * lines, 200)[:: -1 if sideways else 1]
        return tag("Board", grid, name=name, width=size[0], height=size[1])

    second = "0\t1" if sideways else "1\t0"
    setup = tag("setup", f"MainBoardPicker\tA\t0\t0\tB\t{second}")
    boards = board("A", 20, dx=52, y0=30), board("B", 9, dx=52.5, y0=33)
    module = foreign.write_module(tmp_path / "m.vmod", foreign.window("Main", setup, *boards))
    report = hexreferee.import_game(module, tmp_path / "game").as_text()
    assert re.search(r"the worst, 29\d\d, is 5 pixels off", report), report


def replay_memory(log):
    """The peak, in bytes for each character of the decoded log."""
    replay, size = hexreferee.replay, sum(map(len, SavedGame(log).text()))
    tracemalloc.start()
    try:
        replay(log)
        return tracemalloc.get_traced_memory()[1] / size
    finally:
        tracemalloc.stop()


def test_the_memory_for_a_long_log_is_less_than_its_text():
    assert replay_memory(Path(__file__).parents[2] / "benchmarks" / "data" / "long-20000.vlog") < 0.75


def test_the_memory_for_a_published_log_with_42_000_stacks_is_bounded(public_files):
    assert replay_memory(public_files / "cc-napoleonics" / "CCNv4 Tutorial.vlog") < 5


def test_commands_that_only_look_write_nothing(run, desk):
    before = files(desk)
    for words in (
        ("check", "game"),
        ("lint", "module.vmod"),
        ("audit", "logs", "--module", "module.vmod"),
        ("art", "verify", "archive"),
        ("art", "duplicates", "archive"),
    ):
        assert run(*words).exit_code < 2
    assert files(desk) == before


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_two_branches_that_each_add_a_counter_merge_cleanly(desk):
    rows = {"red-tanks,": "red-4,Red 4th,red", "blue-militia,": "blue-3,Blue 3rd,blue"}
    for branch, (above, row) in zip(("ours", "theirs"), rows.items(), strict=True):
        sheet = shutil.copytree("game", desk / branch) / "counters.csv"
        change(sheet, above, f"{row},infantry,regiment,4,1,2,2,4,stand-in,\n{above}")
    sheets = ("ours/counters.csv", "game/counters.csv", "theirs/counters.csv")
    merged = [subprocess.check_output(["git", "merge-file", "-p", *it]) for it in (sheets, sheets[::-1])]
    assert merged[0] == merged[1]
    Path("game/counters.csv").write_bytes(merged[0])
    assert {"red-4", "blue-3"} < hexreferee.load_game("game").counters.keys()


def test_a_record_holds_the_net_moves_and_no_chat(run, desk):
    log = SavedGame("logs/red.vlog")
    snapshot, *steps = (step.leaves for step in read_steps(log))
    chat = [Chat("<red player> - Nice weather").text()]
    Path("chatty.vlog").write_bytes(write_saved_game(write_steps(snapshot, [chat, *steps]), log.metadata()))
    assert run("record", "chatty.vlog", "--game", "game", "--output", "clean.txt").exit_code == 0
    text = Path("clean.txt").read_text("utf-8")
    moved = [line.split()[1] for line in text.splitlines() if line.startswith("move")]
    assert moved == ["red-guards", "red-tanks", "red-2"]
    assert "weather" not in text and PASSWORD not in text


def test_a_setup_from_a_published_module_with_no_metadata_is_flagged(tmp_path, public_files):
    save = (public_files / "cc-napoleonics" / "B001 - Rolica1.vsav").read_bytes()
    setup = tag("PredefinedSetup", name="Rolica", file="start.vsav")
    result = hexreferee.lint(foreign.write_module(tmp_path / "m.vmod", setup, files={"start.vsav": save}))
    assert any("Rolica" in line and "version" in line for line in result.as_text().splitlines())
