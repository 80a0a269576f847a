from pathlib import Path

import pytest
from support import records

from enforcement.rulebook import coverage, rulebook_of

HERE = Path(__file__).parent


@pytest.mark.parametrize("case", records.cases(HERE))
def test_record(case):
    records.check(case)


def test_every_rule_is_broken_by_some_record():
    rules = {rule.id for rule in rulebook_of(records.game_named("ebb-and-flow")).rules}
    assert rules - records.rules_tested(HERE) == set()


def test_every_section_of_the_rulebook_is_listed_and_none_is_missing():
    last = {1: 4, 2: 13, 3: 6, 4: 7, 5: 8, 6: 7, 7: 7, 8: 6, 9: 9, 10: 22}
    sections = {f"{chapter}.{number}" for chapter, end in last.items() for number in range(end + 1)}
    rows = coverage(records.game_named("ebb-and-flow"))
    assert {row.section for row in rows} == sections | {"3.4.1"}
    assert [row.section for row in rows if row.status == "missing"] == []
