"""Logs recorded in VASSAL 3.7.26 by tests/recordings/ebb_and_flow.py, which works the verdicts out."""

import json

import pytest
from recordings import ebb_and_flow as recording
from support.vassal import needs_vassal
from support.vassal.play import PASSWORD

from hexreferee import audit

FOULS = [
    ("illegal", "move.pinned", "3.4", "c-115"),
    ("illegal", "stacking.mixture", "6.2", "c-45"),
    ("illegal", "stacking.limit", "6.1", "c-194"),
    ("illegal", "zoc.movement", "8.3", "c-118"),
    ("illegal", "combat.nations", "10.15", "nk-17"),
    ("illegal", "combat.losses", "10.16", "c-190"),
    ("illegal", "combat.advance", "10.19", "c-179"),
    ("illegal", "move.allowance", "9.5", "rok-2"),
    ("illegal", "replacement.step", "5.6", "cw-29"),
]
SLIPS = [
    ("irregular", "move.take-back", "9.2", "c-58"),
    ("unverifiable", "combat.unclear", "10.8"),
    ("illegal", "move.allowance", "9.5", "rok-2"),
    ("irregular", "log.undone-roll", ""),
]


def found(log):
    return [(it.verdict, it.rule, it.section, *it.units[:1]) for it in audit(log).findings]


@pytest.mark.parametrize(
    ("log", "expected"), [(recording.CLEAN, []), (recording.FOULS, FOULS), (recording.SLIPS, SLIPS)]
)
def test_each_foul_and_slip_is_found_once(log, expected):
    assert found(log) == expected


@needs_vassal
def test_the_fouls_played_afresh_get_the_same_findings(tmp_path):
    recording.record(recording.fouls, tmp_path / "fouls.vlog")
    assert found(tmp_path / "fouls.vlog") == FOULS


def test_the_command_gives_the_contract_fields_and_exit_status(run):
    clean, fouled = (run("audit", log, "--format", "json") for log in (recording.CLEAN, recording.FOULS))
    assert (clean.exit_code, fouled.exit_code) == (0, 1)
    assert json.loads(clean.stdout)["actions"] == 16  # 13 drags and 3 battles.
    march = json.loads(fouled.stdout)["findings"][7]
    expected = {
        "turn": 1,
        "phase": "UN move or combat",
        "side": "un",
        "units": ["rok-2"],
        "hexes": ["2922", "3417"],
    }
    assert {key: march[key] for key in expected} == expected
    assert "it has 8 in overcast weather" in march["message"]


def test_a_log_exported_as_a_record_gets_the_same_findings_and_holds_no_password(run, tmp_path):
    text = run("record", recording.SLIPS).stdout
    (tmp_path / "slips.txt").write_text(text, encoding="utf-8")
    assert found(tmp_path / "slips.txt") == SLIPS
    assert PASSWORD not in text


def test_the_demo_builds_the_module_and_names_each_foul(run, tmp_path):
    result = run("demo", "--out", tmp_path)
    assert result.exit_code == 0
    assert (tmp_path / "ebb-and-flow.vmod").is_file()
    assert [rule for _, rule, *_ in FOULS if f"[{rule}]" not in result.stdout] == []
