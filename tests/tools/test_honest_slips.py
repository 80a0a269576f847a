"""A few seeded trials of each honest slip. `python -m tools.slips` runs more."""

from itertools import product

import pytest
from click.testing import CliRunner
from support.records import game_named

from enforcement import judging
from tools import slips

TRIALS = [
    *(("ebb-and-flow", slip) for slip in slips.SLIPS),
    *product(("drive-on-pyongyang", "dragon-hermit-kingdom"), ("early-click", "no-roll", "undeclared-unit")),
]


@pytest.mark.parametrize(("name", "slip"), TRIALS)
def test_an_honest_slip_is_not_illegal(name, slip):
    assert slips.trial(game_named(name), 1, slip, 0).mistakes() == []


@pytest.mark.parametrize(
    ("name", "seed", "slip", "number"),
    [
        pytest.param("dragon-hermit-kingdom", 34, "nudge", 2, id="a move taken back altogether"),
        pytest.param("dragon-hermit-kingdom", 113, "undeclared-unit", 0, id="a retreat after a flight"),
        pytest.param("dragon-hermit-kingdom", 4013, "undeclared-unit", 2, id="it is the first to retreat"),
        pytest.param("drive-on-pyongyang", 104, "wrong-hex", 2, id="a retreat dropped on a city"),
        pytest.param("drive-on-pyongyang", 106, "swapped-results", 2, id="a loss in an overfull hex"),
        pytest.param("ebb-and-flow", 111, "early-click", 2, id="a unit set up after the click"),
        pytest.param("ebb-and-flow", 203, "late-click", 0, id="the first move made during set-up"),
        pytest.param(
            "dragon-hermit-kingdom", 206, "early-click", 2, id="a click between a raid and its roll"
        ),
        pytest.param("ebb-and-flow", 5004, "no-click", 0, id="two first moves that look like advances"),
        pytest.param("ebb-and-flow", 5004, "swapped-results", 0, id="a pursuit before the retreat"),
        pytest.param("ebb-and-flow", 5009, "early-click", 0, id="three units set up after the click"),
        pytest.param("next-war-korea", 13, "early-click", 0, id="one click too many in a long run"),
        pytest.param("next-war-korea", 2014, "nudge", 1, id="a click that only seems to help"),
        pytest.param("next-war-korea", 2609, "early-click", 3, id="another, several phases on"),
    ],
)
def test_a_rare_slip_is_not_illegal(name, seed, slip, number):
    assert slips.trial(game_named(name), seed, slip, number).mistakes() == []


def test_the_tool_reports_a_false_accusation(monkeypatch):
    monkeypatch.setattr(judging, "reread", lambda referee, *_: referee)
    result = CliRunner().invoke(slips.main, "ebb-and-flow --first 1 --seeds 1 --slip undeclared-unit")
    assert result.exit_code == 1 and "1 undeclared-unit 0: " in result.stdout
    shown = CliRunner().invoke(slips.main, "ebb-and-flow --show 1 undeclared-unit 0").stdout
    assert "declare attacker" in shown and "illegal combat.losses" in shown
