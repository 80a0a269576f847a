from pathlib import Path

import pytest
from support import records

from enforcement.rulebook import coverage, rulebook_of

HERE = Path(__file__).parent
GAME = "dragon-hermit-kingdom"


@pytest.mark.parametrize("case", records.cases(HERE))
def test_record(case):
    records.check(case)


def test_every_rule_is_broken_by_some_record():
    rules = {rule.id for rule in rulebook_of(records.game_named(GAME)).rules}
    assert rules - records.rules_tested(HERE) == set()


def test_every_section_of_the_rulebook_is_listed_and_none_is_missing():
    last = [0, 9, 0, 0, 1, 6, 3, 1, 4, 2, 2, 2, 5, 0, 1, 6, 5, 7]
    sections = {f"{chapter}.{number}" for chapter, end in enumerate(last, 1) for number in range(end + 1)}
    rows = coverage(records.game_named(GAME))
    assert {row.section for row in rows} == sections
    assert [row.section for row in rows if row.status == "missing"] == []
