from pathlib import Path

import pytest
from support import records

from enforcement.rulebook import coverage, rulebook_of
from enforcement.rulesets.next_war_korea import RULESET

HERE = Path(__file__).parent


@pytest.mark.parametrize("case", records.cases(HERE))
def test_record(case):
    records.check(case)


def test_every_own_rule_and_every_foul_is_broken_by_some_record():
    common = rulebook_of(records.game_named("next-war-korea")).rules
    rules = {rule.id for rule in RULESET.rules} | {rule.id for rule in common if rule.verdict == "illegal"}
    assert rules - records.rules_tested(HERE) == set()


def test_no_section_is_missing():
    rows = coverage(records.game_named("next-war-korea"))
    assert [row.section for row in rows if row.status == "missing"] == []
