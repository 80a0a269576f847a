from pathlib import Path

import pytest
from support import records

from enforcement.rulebook import coverage, rulebook_of

HERE = Path(__file__).parent
GAME = records.game_named("drive-on-pyongyang")


@pytest.mark.parametrize("case", records.cases(HERE))
def test_record(case):
    records.check(case)


def test_every_rule_is_broken_by_some_record():
    no_die_sets_a_variable = {"dice.result", "dice.missing"}
    assert {rule.id for rule in rulebook_of(GAME).rules} - records.rules_tested(
        HERE
    ) <= no_die_sets_a_variable


def test_every_section_of_the_rulebook_is_listed_and_none_is_missing():
    last = [3, 13, 10, 12, 5, 8, 0, 11, 5, 19, 25, 7, 4, 8, 16, 3, 8, 0]
    sections = {f"{chapter}.{number}" for chapter, end in enumerate(last, 1) for number in range(end + 1)}
    rows = coverage(GAME)
    assert {row.section for row in rows} == sections
    assert [row.section for row in rows if row.status == "missing"] == []
