"""A game by email, recorded in VASSAL 3.7.26 by tests/recordings/chains.py."""

import csv
import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from recordings.chains import APPENDED, FIRST, FOURTH, GAP, LOGS, MEDDLING, REROLL, SAVE, SECOND, THIRD
from recordings.ebb_and_flow import FOULS
from support.chains import edited, emailed, leaves_of, rules, write_all, write_leaves
from support.vassal.play import PASSWORD

from enforcement.events import Declaration, Roll
from enforcement.simulator import simulate
from gamecore.errors import InputError
from gamecore.loader import load_game
from hexreferee import audit

GAME = load_game("ebb-and-flow")
WHOLE = [FIRST, SECOND, THIRD, FOURTH]


def links(result):
    return [(Path(it.file).stem, it.link) for it in result.files]


def test_a_game_cut_in_mid_battle_is_as_clean_as_in_one_log_whatever_the_order():
    result = audit([THIRD, FOURTH, FIRST, SECOND])
    assert links(result) == [
        ("first", "first"),
        ("second", "follows"),
        ("third", "follows"),
        ("fourth", "follows"),
    ]
    assert (result.actions, result.findings) == (16, [])
    assert [(it.player, it.purpose, it.values) for it in result.dice.throws] == [
        ("communist player", "Combat roll against 2116", (2,)),
        ("communist player", "Combat roll against 2314", (3,)),
        ("un player", "Combat roll against 2413", (1,)),
        ("un player", "Weather roll", (5,)),
    ]


def test_a_zip_of_badly_named_logs_with_a_copy_and_other_files(tmp_path):
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        archive.write(SECOND, "my turn")
    with zipfile.ZipFile(tmp_path / "game.zip", "w") as archive:
        for name, log in (("z.dat", FIRST), ("a/x.vlog", THIRD), ("b/x.vlog", FOURTH), ("x (1).vlog", THIRD)):
            archive.write(log, name)
        archive.writestr("more.zip", inner.getvalue())
        archive.writestr("letter.txt", "Good luck!")
        archive.writestr("__MACOSX/a/._x.vlog", "\0\5\x16\7")
    result = audit(tmp_path / "game.zip", GAME)
    assert [it.link for it in result.files] == ["first", "follows", "follows", "follows", "repeat"]
    assert (result.actions, result.findings, result.incomplete) == (16, [], "")


def test_a_log_given_twice_is_judged_once(tmp_path):
    once = audit(FOULS, GAME)
    twice = audit([FOULS, FOULS, shutil.copy(FOULS, tmp_path / "copy.vlog")], GAME)
    assert (twice.actions, [it.id for it in twice.findings]) == (
        once.actions,
        [it.id for it in once.findings],
    )


def test_steps_that_a_later_log_repeats_are_judged_once():
    result = audit([FIRST, APPENDED, THIRD, FOURTH], GAME)
    assert links(result)[::3] == [("appended", "first"), ("first", "repeat")]
    assert (result.actions, result.findings) == (16, [])


def test_a_position_played_twice_with_other_dice_is_a_fork(run):
    """RSBDE-v1.1.1-p02.vmod, its help page"""
    result = audit([*WHOLE, REROLL], GAME)
    (fork,) = result.findings
    assert (fork.rule, fork.verdict, Path(fork.file), fork.turn) == ("log.fork", "irregular", REROLL, 1)
    assert "6 here, and 3 there" in fork.message
    assert [it.values for it in result.dice.throws if it.status == "abandoned"] == [(6,)]
    assert result.actions == 16
    assert audit([SECOND, REROLL, THIRD], GAME).findings[-1].id == fork.id
    assert "reloaded the game to roll again" in " ".join(run("audit", REROLL).stdout.split())


def test_a_gap_names_exactly_what_differs():
    (gap,) = audit([GAP, FIRST, SECOND, THIRD], GAME).findings
    assert (gap.rule, gap.verdict, set(gap.units)) == ("log.gap", "irregular", {"cw-29", "rok-2"})
    assert sorted(gap.details["changes"]) == [
        "Commonwealth 29th Brigade regained 1 step",
        "ROK 2nd Division moved from 2922 to 3021",
    ]


@pytest.mark.parametrize(
    ("kind", "change"), [(Declaration, "something was declared"), (Roll, "a die was rolled")]
)
def test_a_lost_log_that_leaves_the_table_as_it_was_is_a_gap_too(kind, change, tmp_path):
    played = simulate(GAME, 1).transcript
    at = next(
        at
        for at, it in enumerate(played.events)
        if isinstance(it, kind) and getattr(it, "dice", "combat") == "combat"
    )
    played.events[at + 30 :] = []
    before, lost, after = write_all(emailed(played, [at, at + 1]), tmp_path)
    assert "log.gap" not in rules(audit([before, lost, after], GAME))
    result = audit([before, after], GAME)
    assert [it.details["changes"] for it in result.findings if it.rule == "log.gap"] == [[change]]
    assert result.count("illegal") == 0


@pytest.mark.parametrize("missing", [SECOND, THIRD])
def test_a_missing_log_accuses_nobody(missing):
    result = audit([log for log in WHOLE[::-1] if log != missing], GAME)
    assert [Path(it.file) for it in result.files] == [log for log in WHOLE if log != missing]
    assert (rules(result).count("log.gap"), result.count("illegal")) == (1, 0)


def test_moving_an_enemy_unit_is_put_down_to_the_mover_and_a_typed_roll_is_no_roll():
    result = audit([FIRST, SECOND, THIRD, MEDDLING], GAME)
    assert [(it.rule, it.step, it.side) for it in result.findings] == [
        ("sequence.phase", 2, "un"),
        ("log.opponent-unit", 2, "un"),
        ("log.typed-roll", 3, "un"),
        ("log.undone-roll", 5, "un"),
    ]
    assert [it.status for it in result.dice.throws] == ["stands", "stands", "typed", "undone"]


def test_ids_outlast_new_logs_and_new_names(tmp_path):
    alone = [it.id for it in audit(MEDDLING, GAME).findings]
    later = audit([FIRST, SECOND, THIRD, shutil.copy(MEDDLING, tmp_path / "renamed")], GAME)
    assert [it.id for it in later.findings] == alone
    assert len(set(alone)) == 4


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("face-rok-2-0.png", "face-us-25-0.png", "log.definition"),
        (GAME.fingerprint, "0" * 16, "log.other-data"),
        ("communist player\tCommunist", "communist player\tSolitaire", "log.side-switch"),
        (f"{PASSWORD}-un", f"{PASSWORD}-communist", "log.mover-unknown"),
        (f"{PASSWORD}-un", "", "log.mover-unknown"),
    ],
)
def test_a_change_between_logs_is_noticed(tmp_path, old, new, rule):
    assert rules(audit([THIRD, edited(FOURTH, tmp_path / "4.vlog", old, new)], GAME)) == [rule]


def test_a_save_is_named_as_one_and_a_cut_log_is_never_clean(run, tmp_path):
    """vassal#3767; GSRv10.vmod, its conventions for play by email"""
    (tmp_path / "cut.vlog").write_bytes(FOURTH.read_bytes()[: FOURTH.stat().st_size * 6 // 10])
    result = run("audit", FIRST, SECOND, THIRD, SAVE, tmp_path / "cut.vlog", "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, [it["rule"] for it in report["findings"]]) == (2, ["log.no-steps"])
    assert [it["link"] for it in report["files"]][-2:] == ["save", "unreadable"]
    assert "cut.vlog" in report["incomplete"]
    assert report["actions"] == 10


def test_logs_of_two_games_are_refused():
    with pytest.raises(InputError, match="tournament"):
        audit([FIRST, LOGS.parents[1] / "engine-logs" / "01-single-drag.vlog"])


@pytest.mark.parametrize("form", ["text", "json", "csv"])
def test_no_format_holds_a_password_even_one_that_is_a_name_or_is_typed(run, tmp_path, form):
    log = edited(MEDDLING, tmp_path / "a.vlog", "un player", f"{PASSWORD}-un")
    log = edited(log, log, "* Combat roll: 6", f"{PASSWORD}-un roll: 6")
    result = run("audit", THIRD, log, "--format", form)
    assert "log.typed-roll" in result.stdout
    assert PASSWORD not in result.output


def test_a_name_is_no_formula_in_a_spreadsheet(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snapshot, *steps = leaves_of(MEDDLING)
    run("audit", write_leaves(Path("=1+1.vlog"), snapshot, *steps), "--output", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["file"], row["verdict"]) for row in rows[:2]] == [
        ("'=1+1.vlog", "illegal"),
        ("'=1+1.vlog", "irregular"),
    ]


@pytest.mark.parametrize("name", ["out.txt", "out.json", "out.csv"])
def test_a_report_replaces_only_a_report(run, tmp_path, name):
    assert [run("audit", SECOND, "--output", tmp_path / name).exit_code for _ in range(2)] == [0, 0]
    (tmp_path / name).write_text("My notes")
    assert run("audit", SECOND, "--output", tmp_path / name).exit_code == 2
    assert (tmp_path / name).read_text() == "My notes"


def test_one_log_needs_no_heavy_import():
    script = (
        "import sys, hexreferee; hexreferee.audit(sys.argv[1]);"
        "sys.exit(bool({'lxml', 'PIL', 'jinja2', 'enforcement.chains.survey'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", script, FIRST], check=True)
