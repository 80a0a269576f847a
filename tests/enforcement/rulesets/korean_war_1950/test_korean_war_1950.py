from pathlib import Path

import pytest
from support import records
from support.chains import emailed

from enforcement.audit import judge
from enforcement.events import Roll
from enforcement.readers.vassal_log import read_log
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
    assert rules - records.rules_tested(HERE) - {"victory.open"} == set()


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


def test_the_boxes_hide_no_land(game):
    layout, water = Layout(game), game.board.of_terrain("sea")
    covered = (hex for hex in game.board.terrain if layout.place_at(*layout.centre(hex)) != hex)
    assert [game.place_id(hex) for hex in covered if not water >> hex & 1] == []


def test_a_simulated_invasion_has_real_fighting_and_an_end(game):
    transcript = simulate(game, 2).transcript
    audit = judge(transcript)
    assert sum(isinstance(it, Roll) and it.dice.startswith("defence") for it in transcript.events) > 20
    assert audit.outcome
    assert not audit.count("illegal")


def test_no_piece_of_a_legal_game_is_accused_when_audited_alone(game):
    transcript = simulate(game, 0).transcript
    audits = [
        judge(read_log(log, game)) for log in emailed(transcript, range(90, len(transcript.events), 150))
    ]
    assert len(audits) > 10
    assert [it.message for audit in audits for it in audit.findings if it.verdict == "illegal"] == []


@pytest.mark.parametrize("foul", ["activation.count", "losses.absorbed"])
def test_a_planted_foul_is_found_once_at_its_step(game, foul):
    assert mistake(game, 3, foul) == ""


def test_the_log_from_real_vassal_has_its_planted_fouls_and_no_other():
    audit = judge(read_log(LOG))
    assert [(it.verdict, it.rule, it.units[:1]) for it in audit.findings] == [
        ("illegal", "activation.count", ("nk-13",)),
        ("illegal", "losses.absorbed", ("rok-1",)),
        ("illegal", "movement.cost", ("nk-12",)),
        ("illegal", "combat.die", ("rok-cap",)),
        ("illegal", "tracks.level", ()),
    ]
