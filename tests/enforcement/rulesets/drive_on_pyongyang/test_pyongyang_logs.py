"""Logs recorded in VASSAL 3.7.26 by tests/recordings/drive_on_pyongyang.py, which works the verdicts out."""

import pytest
from recordings import drive_on_pyongyang as recording
from support.records import game_named

from hexreferee import audit
from tools.sweep import mistake

FOULS = {
    "clean": [],
    "fouls": [
        ("combat.advance", "11.21", "us-75"),
        ("airmobile.move", "12.2", "us-6c"),
        ("stacking.mixture", "6.5", "us-10"),
        ("move.road", "10.18", "us-jsoc"),
        ("sites.destroyed", "3.3", "wmd-1"),
        ("move.allowance", "10.3", "nk-24"),
        ("echelon.eligible", "13.1", "nk-815"),
        ("mepps.track", "4.1"),
    ],
    "optional": [("stacking.mixture", "6.5", "rok-2ci"), ("nuclear.losses", "15.2", "us-1a")],
}


@pytest.mark.parametrize("name", FOULS)
def test_each_foul_is_found_once_and_nothing_else(name):
    findings = audit(recording.LOGS / f"{name}.vlog").findings
    assert [(it.rule, it.section, *it.units[:1]) for it in findings] == FOULS[name]
    assert {it.verdict for it in findings} <= {"illegal"}


def test_a_finding_says_which_stand_ins_it_rests_on():
    advance, *_, march, _, _ = audit(recording.LOGS / "fouls.vlog").findings
    assert "the combat table" in advance.rests_on[0]
    assert advance.rests_on[0].startswith("stand-in")
    assert "stand-in values for NKPA 24th" in march.rests_on[0]


@pytest.mark.parametrize(("scenario", "foul"), [("advanced", ""), ("two", "pla.first")])
def test_a_simulated_game_has_only_its_planted_foul(scenario, foul):
    assert mistake(game_named("drive-on-pyongyang"), 1, foul, scenario) == ""
