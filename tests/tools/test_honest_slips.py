"""A few seeded trials of each honest slip. `python -m tools.slips` runs more."""

from itertools import product

import pytest
from click.testing import CliRunner
from support.records import game_named

from enforcement import judging, rereading
from enforcement.events import Roll
from enforcement.simulator import simulate
from tools import slips

TRIALS = [
    *(("ebb-and-flow", slip) for slip in slips.SLIPS),
    *product(("drive-on-pyongyang", "dragon-hermit-kingdom"), ("early-click", "no-roll", "undeclared-unit")),
]


@pytest.mark.parametrize(("name", "slip"), TRIALS)
def test_an_honest_slip_is_not_illegal(name, slip):
    assert slips.trial(game_named(name), 1, slip, 0).mistakes() == []


def test_a_reading_that_only_seems_to_help_is_tried_again(monkeypatch):
    """It takes a whole game. The last check fails if the simulator no longer plays this one."""
    case = game_named("drive-on-pyongyang"), 8157, "early-click", 853
    assert not slips.trial(*case, everywhere=True).mistakes()
    monkeypatch.setattr(rereading._Screen, "puts_off", lambda *_: False)
    assert slips.trial(*case, everywhere=True).mistakes()


def test_the_tool_reports_a_false_accusation(monkeypatch):
    monkeypatch.setattr(judging, "reread", lambda referee, *_: referee)
    result = CliRunner().invoke(slips.main, "ebb-and-flow --first 1 --seeds 1 --slip undeclared-unit")
    assert result.exit_code == 1 and "1 undeclared-unit 0: " in result.stdout
    shown = CliRunner().invoke(slips.main, "ebb-and-flow --show 1 undeclared-unit 0").stdout
    assert "declare attacker" in shown and "illegal combat.losses" in shown


def test_everywhere_leaves_out_each_roll_in_turn():
    game = game_named("ebb-and-flow")
    events = simulate(game, 1, scenario="historical").transcript.events
    words = "ebb-and-flow --first 1 --seeds 1 --scenario historical --slip no-roll --everywhere"
    rolls = sum(isinstance(event, Roll) for event in events)
    assert f" 0 of {rolls} accused" in CliRunner().invoke(slips.main, words).stdout
