import csv
import json
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from recordings.chains import FIRST, FOURTH, LOGS, MEDDLING, REROLL, SECOND, THIRD
from support.chains import edited, emailed, write_all
from support.vassal.play import PASSWORD

from enforcement.events import Move, PhaseChange, Position, Transcript
from gamecore.errors import InputError
from gamecore.loader import load_game
from hexreferee import audit, tournament

ENGINE_LOGS = LOGS.parents[1] / "engine-logs"
GAME = load_game("ebb-and-flow")


@pytest.fixture
def event(tmp_path):
    """One player opens two games with the same log. The second opponent's name is a web page's code."""
    folder = tmp_path / "event"
    (folder / "from-ann").mkdir(parents=True)
    for name, log in (("from-ann/1", FIRST), ("x.vlog", SECOND), ("from-ann/2", THIRD), ("y.vlog", MEDDLING)):
        shutil.copy(log, folder / name)
    edited(SECOND, folder / "other.vlog", "un player", "=<script>Eve")
    for log in ("13-blue-turn.vlog", "14-red-continues.vlog"):
        shutil.copy(ENGINE_LOGS / log, folder)
    (folder / "cut.vlog").write_bytes(FOURTH.read_bytes()[:4000])
    (folder / "rules.txt").write_text("Play fair.")
    return folder


def test_an_event_with_one_bad_file(run, event, tmp_path):
    out = tmp_path / "out"
    result = run("tournament", event, "--out", out, "--jobs", "1")
    assert result.exit_code == 2
    assert "3 games: 1 with something illegal, 1 with no rule checked; 1 file not read" in result.stdout
    index = json.loads((out / "index.json").read_bytes())
    assert [it["files"] for it in index["games"]] == [
        ["13-blue-turn.vlog", "14-red-continues.vlog"],
        ["from-ann/1", "x.vlog", "from-ann/2", "y.vlog"],
        ["from-ann/1", "other.vlog"],
    ]
    assert [(it["player"], it["games"], it["illegal"]) for it in index["players"]] == [
        *(
            ("=<script>Eve", 1, 0),
            ("Alice", 1, 0),
            ("Bob", 1, 0),
            ("communist player", 2, 0),
            ("un player", 1, 1),
        )
    ]
    assert [it["file"] for it in index["unreadable"]] == ["cut.vlog"]
    rows = csv.DictReader((out / "index.csv").read_text(encoding="utf-8-sig").splitlines())
    assert "'=<script>Eve" in [row["player"] for row in rows]
    assert all((out / game["reports"][0]).is_file() for game in index["games"])
    for path in (it for it in out.rglob("*") if it.is_file()):
        text = path.read_text(encoding="utf-8")
        assert PASSWORD not in text
        assert path.suffix != ".html" or "<script>Eve" not in text


def test_games_that_begin_alike_stay_apart_and_a_gap_or_fork_does_not_part_one(tmp_path):
    start = Position.of_scenario(GAME, GAME.scenarios["historical"])
    for name, unit, hex in (("a", "c-189", "2115"), ("b", "c-179", "2313")):
        events = [Move((unit,), GAME.place(hex), actor="communist"), PhaseChange(2)]
        write_all(emailed(Transcript(GAME, start, events), [1]), tmp_path / "event" / name)
    for log in (FIRST, THIRD, REROLL, FOURTH):
        shutil.copy(log, tmp_path / "event")
    standings = tournament(tmp_path / "event", tmp_path / "out", pages=False, jobs=1)
    assert [(it.name, len(it.files)) for it in standings.games] == [("a", 2), ("b", 2), ("first", 4)]


def test_a_game_without_its_data_stops_no_other(event, tmp_path):
    edited(REROLL, event / "house.vlog", ";ebb-and-flow;", ";house-rules;")
    standings = tournament(event, tmp_path / "out", pages=False, jobs=1)
    assert [(it.name, "not bundled" in it.problem) for it in standings.games if it.problem] == [
        ("house", True)
    ]
    assert len(standings.games) == 4


def test_rulings_apply_and_a_second_run_removes_what_it_no_longer_writes(event, tmp_path):
    out, policy = tmp_path / "out", tmp_path / "policy.toml"
    policy.write_text(f'event = "Cup"\n[rulings.{audit(MEDDLING).findings[0].id}]\nreason = "A slip"')
    tournament(event, out, pages=False, jobs=1)
    for log in event.glob("1*.vlog"):
        log.unlink()
    standings = tournament(event, out, policy=policy, pages=False, jobs=1)
    assert (standings.event, standings.notices) == ("Cup", [])
    assert [(it.illegal, it.allowed) for it in standings.games] == [(0, 1), (0, 0)]
    assert len(list((out / "games").iterdir())) == 2


@pytest.mark.parametrize("name", ["index.html", "index.csv", "index.json"])
def test_nobody_s_own_index_is_replaced(event, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="it exists"):
        tournament(event, tmp_path)


@pytest.mark.parametrize(
    "executor", [lambda: ThreadPoolExecutor(2), lambda: ProcessPoolExecutor(1, get_context("spawn"))]
)
def test_any_executor_gives_the_same_standings(event, tmp_path, executor):
    with executor() as pool:
        standings = tournament(event, tmp_path / "a", pages=False, executor=pool)
    assert standings == tournament(event, tmp_path / "b", pages=False, jobs=1)


def test_a_dask_cluster_gives_the_same_index(run, event, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        run(
            "tournament",
            event,
            "--out",
            tmp_path / "a",
            "--no-pages",
            "--scheduler",
            cluster.scheduler_address,
        )
    tournament(event, tmp_path / "b", pages=False, jobs=1)
    assert len({Path(tmp_path, out, "index.json").read_bytes() for out in "ab"}) == 1


def test_without_dask_the_extra_is_named(run, event, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "hexreferee[dask]" in run("tournament", event, "--scheduler", "none").stderr


def test_many_files_go_to_processes(event, tmp_path):
    for copy in range(20):
        shutil.copy(ENGINE_LOGS / "14-red-continues.vlog", event / f"copy-{copy}.vlog")
    standings = tournament(event, tmp_path / "out", pages=False, jobs=2)
    assert [len(game.files) for game in standings.games] == [22, 4, 2]
