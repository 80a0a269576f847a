import json

import pytest
from recordings.ebb_and_flow import SLIPS

from gamecore.errors import InputError
from gamecore.loader import load_game
from hexreferee import audit

GAME = load_game("ebb-and-flow")


@pytest.fixture
def policy(tmp_path):
    def write(text):
        (tmp_path / "policy.toml").write_text(text, encoding="utf-8-sig")
        return tmp_path / "policy.toml"

    return write


def test_the_stances_on_undos_and_take_backs(policy):
    strict = policy('undo = "noted"\nundone_rolls = "forbidden"\ntake_backs = "allowed"')
    found = audit(SLIPS, GAME, policy=strict).findings
    assert [
        (it.rule, it.verdict, it.counts) for it in found if it.rule[:4] == "log." or "take" in it.rule
    ] == [
        ("log.undo", "irregular", True),
        ("move.take-back", "irregular", False),
        ("log.undone-roll", "illegal", True),
        ("log.undo", "irregular", True),
    ]


def test_a_foul_that_is_allowed_is_shown_but_no_longer_counts(run, policy):
    (foul,) = (it.id for it in audit(SLIPS, GAME).findings if it.verdict == "illegal")
    rulings = (
        f'[rulings.{foul.upper()}]\nreason = "Bob let it stand"\nby = "Jo"\n[rulings.00000000]\nreason = "?"'
    )
    result = run("audit", SLIPS, "--policy", policy(rulings))
    assert result.exit_code == 0
    assert "RULED ALLOWED by Jo: Bob let it stand" in result.stdout
    assert "rulings on 00000000 match no finding" in result.stdout
    upheld = policy(f'[rulings.{foul}]\ndecision = "upheld"\nreason = "Too far"')
    result = run("audit", SLIPS, "--policy", upheld, "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["findings"][2]["ruling"]["reason"]) == (1, "Too far")


def test_a_rule_switch_reaches_the_referee(policy, tmp_path):
    record = tmp_path / "game.txt"
    units = "unit us-2 2020\nunit us-3 2020\nunit turkish 2021"
    moves = "move turkish to 2020\neliminate turkish\nnext"
    record.write_text(f"format 1\ngame ebb-and-flow\nturn 1\nphase un-first\n{units}\nplay\n{moves}\n")
    assert [it.rule for it in audit(record).findings if it.verdict == "illegal"] == ["stacking.limit"]
    assert audit(record, policy=policy("[options]\nstacking-while-moving = false")).count("illegal") == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('\nundos = "noted"', r"line 2: unknown setting 'undos'; did you mean 'undo'"),
        ('undo = "never"', "use one of: allowed, .*forbidden"),
        ('[rulings.1234abcd]\nby = "Jo"', "reason"),
        ('[[dice]]\nline = "rolls"', r"needs \{values\}"),
        ("[options]\nflying = true", "no option 'flying'"),
        ('[options]\nstacking-while-moving = "no"', "such as true"),
        ("undo = ", "not valid TOML"),
    ],
)
def test_a_faulty_policy_is_refused(policy, text, cause):
    with pytest.raises(InputError, match=cause):
        audit(SLIPS, GAME, policy=policy(text))
