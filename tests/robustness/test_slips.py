"""Slips of a new user get a message that leads on."""

import gzip
import shlex
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from support.games import change, faults

import hexreferee
from gamecore.parallel import map_parallel, process_pool


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("audit logs", "--module"),
        ("audit logs --game module.vmod", "--module"),
        ("audit logs --game ebb-and-flow", "the log is of 'bridge'"),
        ("audit logs --game game --output report.pdf", "must end in .html"),
        ("audit elsewhere/record.txt", "--game"),
        ("check module.vmod", "import"),
        ("check game/counters.csv", "this is a file; give the folder"),
        ("check", "has no game.toml; did you mean game?"),
        ("check gaem", "did you mean 'game'?"),
        ("lint game", "build it first"),
    ],
)
def test_a_slip_is_refused_with_advice(run, desk, command, advice):
    Path("elsewhere").mkdir()
    Path("record.txt").rename("elsewhere/record.txt")
    result = run(*shlex.split(command))
    assert result.exit_code == 2 and advice in result.output


@pytest.mark.parametrize(
    ("file", "old", "new", "advice"),
    [
        ("art.toml", '"../archive"', r'"..\archive"', "write / in place of"),
        ("art.toml", "[counters]", "[map]\ndx = 96,4\n[counters]", "with a point"),
        ("art.toml", '"#a9c084"', "#a9c084", "in double quotes"),
        ("art.toml", "[counters]", "[terrain]", "keep one"),
        ("art.toml", "[counters]", '[charts]\ncombat = "art\\table.png"\n[counters]', "write / in place of"),
        ("art.toml", "[counters]", '[charts]\ncombat = "crt.jpg"\n[counters]', "did you mean 'art/CRT.png'?"),
        ("art.toml", "[counters]", '[charts]\ncombat = "C:/mine.png"\n[counters]', "copy it there"),
        ("game.toml", "stops = true", "stops = Yes", "true or false"),
        ("game.toml", '"even"', "even", "in double quotes"),
        ("game.toml", 'cost = "1/2"', "cost = 1/2", "in double quotes"),
        ("counters.csv", "6 3", "6/3", "write 6 3, or else 2 2"),
        ("counters.csv", "3 1", "3/2", "write 3 2, or else 3/2 3/2"),
    ],
)
def test_a_slip_in_game_data_is_one_fault_with_advice(desk, file, old, new, advice):
    Path("game/art").mkdir()
    Path("game/art/CRT.png").touch()
    change(Path("game", file), old, new)
    (fault,) = faults(Path("game"))
    assert advice in fault


def test_notepads_ending_is_pointed_out(run, desk):
    Path("game/game.toml").rename("game/game.toml.txt")
    assert "rename it game.toml" in run("check", "game").stderr


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("help", "--help"),
        ("help art add", "art add --help"),
        ("audit /?", "audit --help"),
        ("""CHECK 'game"'""", "check game"),
        ("record logs/red.vlog --Game game --out r.txt", "record logs/red.vlog --game game --output r.txt"),
        ("art gallery archive --output g.html", "art gallery archive --out g.html"),
    ],
)
def test_other_habits_of_typing_do_the_same(run, desk, typed, meant):
    result = run(*shlex.split(typed))
    assert (result.exit_code, result.output) == (0, run(*meant.split()).output)


def test_inside_a_games_folder_the_game_need_not_be_named(run, desk, monkeypatch):
    monkeypatch.chdir("game")
    assert run("check").stdout == ".: no faults\n"
    assert run("build").stdout.split() == [str(Path("build/bridge.vmod"))]
    sections = [line.split()[0] for line in run("rules").stdout.splitlines()[:4]]
    assert sections == ["2.1", "3.1", "3.2", "3.3"]


@pytest.mark.parametrize(
    "head", [b"Rar!\x1a\x07\x01\x00", b"7z\xbc\xaf\x27\x1c", gzip.compress(b"logs", mtime=0)]
)
def test_logs_in_another_kind_of_archive_are_not_passed_over_in_silence(run, desk, head):
    Path("logs/jones").write_bytes(head)
    result = run("tournament", "logs", "--game", "game", "--no-pages", "--jobs", "1")
    assert result.exit_code == 2 and "jones: only ZIP archives are opened" in result.stderr


def test_an_archives_game_is_known_in_any_letter_case(desk):
    hexreferee.extract_art("archive", "pictures")
    assert len(hexreferee.add_art("new", ["pictures"], game="Blücher").new) == 2
    assert hexreferee.add_art("new", ["pictures"], game="BLÜCHER").known == 2


INTERRUPT = """
import runpy, sys
def interrupt(event, details):
    if event == "import" and details[0] == {!r}:
        raise KeyboardInterrupt
sys.addaudithook(interrupt)
runpy.run_module("hexreferee", run_name="__main__")
"""


@pytest.mark.parametrize(
    ("words", "module"), [("games", "click"), ("--help", "exporter.options"), ("games", "gamecore.folder")]
)
def test_ctrl_c_while_the_program_loads_gives_no_traceback(words, module):
    done = subprocess.run([sys.executable, "-c", INTERRUPT.format(module), words], capture_output=True)
    assert (done.returncode, done.stderr.strip()) == (2, b"Error: interrupted")


def test_nothing_is_imported_before_ctrl_c_can_be_caught():
    script = (
        "import sys; old = {*sys.modules}; import hexreferee.__main__; print(*sorted({*sys.modules} - old))"
    )
    loaded = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=Path(__file__).parents[2])
    assert loaded.split() == [b"hexreferee", b"hexreferee.__main__"]


def test_house_rules_under_another_id_still_judge_the_logs(desk):
    change(Path("game/game.toml"), 'id = "bridge"', 'id = "house"')
    assert hexreferee.audit("logs", "game").count("illegal") == 3


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot hold a signal back")
def test_ctrl_c_cannot_reach_a_worker_while_it_starts():
    held = partial(signal.pthread_sigmask, signal.SIG_BLOCK)
    with process_pool(1) as pool:
        assert signal.SIGINT in next(map_parallel(held, [()], executor=pool))
    assert signal.SIGINT not in held(())
