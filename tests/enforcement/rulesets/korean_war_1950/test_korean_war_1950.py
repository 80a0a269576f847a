from pathlib import Path

import pytest
from support import records
from support.chains import emailed

from enforcement.audit import audit, judge
from enforcement.events import Roll
from enforcement.readers.vassal_log import read_log
from enforcement.reports.page import as_html
from enforcement.rulebook import coverage, rulebook_of
from enforcement.simulator import simulate
from gamecore.layout import Layout
from tools.sweep import mistake

HERE = Path(__file__).parent
LOG = HERE.parents[2] / "fixtures" / "logs" / "korean-war-1950" / "fouls.vlog"
CASES = records.cases(HERE)


@pytest.fixture(scope="module")
def game():
    return records.game_named("korean-war-1950")


@pytest.mark.parametrize("case", CASES)
def test_record(case):
    records.check(case)


def test_every_rule_is_broken_by_some_record(game):
    rules = {rule.id for rule in rulebook_of(game).rules}
    shown_by_other_games = {"victory.open", "unit.take-back", "dice.late-declaration"}
    assert rules - records.rules_tested(HERE) - shown_by_other_games == set()


def test_every_step_of_the_aid_is_listed_and_none_is_missing(game):
    steps = {
        f"{letter}{n + 1}"
        for letter, count in zip("WRMAC", (12, 3, 9, 10, 10), strict=True)
        for n in range(count)
    }
    rows = coverage(game)
    assert steps <= {row.section for row in rows} == {section.section for section in game.sections}
    assert [row.section for row in rows if row.status == "missing"] == []


def test_every_supplied_rule_that_a_rule_rests_on_is_stated(game):
    bases = {basis for rule in rulebook_of(game).rules for basis in rule.rests_on}
    assert bases - {"map", "counters"} <= set(game.spec.supplied)


@pytest.mark.parametrize(
    ("title", "rule", "caveat"),
    [
        ("Strategic movement follows", "strategic.route", "the stand-in rule “Strategic movement”"),
        ("A reserve does not pass", "movement.cost", "the derived rule “The front line”"),
        ("In clear terrain artillery", "losses.absorbed", "the stand-in rule “The chits”"),
    ],
)
def test_a_finding_names_the_supplied_rule_that_it_rests_on(title, rule, caveat):
    (text,) = (case.values[0][1] for case in CASES if title in case.id)
    (finding,) = (it for it in judge(records.transcript_of(text)).findings if it.rule == rule)
    assert caveat in finding.rests_on


SKIRMISH = """game korean-war-1950
map clear 0101..0612
region communist-sources 0101..0602
terrain hills 0306
terrain mixed 0209
terrain sea 0105..0112 0308..0312
turn 3
phase w8
unit hasty-2 hasty-cup
unit nk-i 0302
unit nk-1 0305 marked=great-leader
unit nk-2 0206
unit rok-1 0306
play
mark spent nk-i nk-1 nk-2
"""
BATTLE = """declare attack nk-1
move hasty-2 to 0306
declare support nk-2
roll attack-d6 2
roll defence-d10 2
roll attack-d6 5
mark spent rok-1
move rok-1 to 0406
next
"""


def test_a_long_move_is_drawn_with_the_cost_of_each_hex():
    (finding,) = judge(
        records.transcript_of(SKIRMISH.replace("nk-2 0206", "nk-2 0205") + "move nk-2 to 0212")
    ).findings
    assert finding.details["path"] == [f"02{row:02}" for row in range(5, 13)]
    assert finding.details["costs"] == [
        "2",
        "1",
        "1",
        "2",
        "1",
        "1",
        "1",
    ]  # A zone at 0206, and mixed at 0209.
    assert "0206" in finding.details["zoc"]


def test_a_battle_is_drawn_with_its_sums():
    result = judge(records.transcript_of(SKIRMISH + BATTLE))
    (finding,) = result.findings
    assert "<li><b>+3</b>hills</li>" in as_html(result)
    assert list(finding.details["sums"].values()) == [
        [("5", "die"), ("+1", "chit"), ("+1", "adjacent units"), ("= 7", "attack")],
        [("2", "die"), ("+3", "hills"), ("= 5", "defence")],
        [("2", "spread"), ("2", "owed by the defender"), ("1", "absorbed")],
    ]
    assert finding.details["battle"]["arrows"] == [
        ("0305", "0306", "attack"),
        ("0206", "0306", "attack"),
        ("0306", "0406", "retreat"),
    ]


def test_luck_sets_the_first_dice_against_their_averages(tmp_path):
    (record := tmp_path / "game.txt").write_text(SKIRMISH + BATTLE, encoding="utf-8")
    (luck,) = audit(record).dice.luck
    assert (luck.side, luck.battles, luck.gained, luck.expected) == ("communist", 1, 2 - 2, 3.5 - 5.5)


def test_the_boxes_hide_no_land(game):
    layout, water = Layout(game), game.board.of_terrain("sea")
    covered = (hex for hex in game.board.terrain if layout.place_at(*layout.centre(hex)) != hex)
    assert [game.place_id(hex) for hex in covered if not water >> hex & 1] == []


def test_a_simulated_invasion_has_real_fighting_and_an_end(game):
    transcript = simulate(game, 2).transcript
    result = judge(transcript)
    assert sum(isinstance(it, Roll) and it.dice.startswith("defence") for it in transcript.events) > 20
    assert result.outcome
    assert not result.count("illegal")


def test_no_piece_of_a_legal_game_is_accused_when_audited_alone(game):
    transcript = simulate(game, 0).transcript
    audits = [
        judge(read_log(log, game)) for log in emailed(transcript, range(90, len(transcript.events), 150))
    ]
    assert len(audits) > 10
    assert [it.message for piece in audits for it in piece.findings if it.verdict == "illegal"] == []


@pytest.mark.parametrize("foul", ["losses.absorbed", "invasion.size", "stacking.spent", "strategic.line"])
def test_a_planted_foul_is_found_once_at_its_step(game, foul):
    assert mistake(game, 3, foul) == ""


def test_the_log_from_real_vassal_has_its_planted_fouls_and_no_other():
    findings = judge(read_log(LOG)).findings
    assert [(it.verdict, it.rule, it.units[:1]) for it in findings] == [
        ("illegal", "activation.count", ("nk-13",)),
        ("illegal", "losses.absorbed", ("rok-1",)),
        ("illegal", "movement.cost", ("nk-12",)),
        ("illegal", "combat.die", ("rok-cap",)),
        ("illegal", "tracks.level", ()),
    ]
