from pathlib import Path

import pytest
from support import records
from support.chains import emailed, write_all

from enforcement.audit import judge
from enforcement.readers.vassal_log import read_log
from enforcement.rulebook import coverage, rulebook_of

HERE = Path(__file__).parent
GAME = records.game_named("drive-on-pyongyang")


@pytest.mark.parametrize("case", records.cases(HERE))
def test_record(case):
    records.check(case)


def test_a_log_that_opens_with_the_roll_is_not_blamed_for_support_given_before_it(tmp_path):
    """On a hill, 14 against 4 is 2:1, where a 4 is DR. The helicopters make it 1:2, and AS."""
    transcript = records.transcript_of(
        "game drive-on-pyongyang\nscenario one-ready\nphase north-second\n"
        "unit nk-815 2213\nunit nk-820 2213\nunit us-2 2113 lost=1\nplay\n"
        "declare attacker nk-815 nk-820\ndeclare target us-2\ndeclare support us-101\nroll combat 4\nnext\n"
    )
    assert not judge(transcript).findings
    _, second = write_all(emailed(transcript, [3]), tmp_path)
    assert [(it.verdict, it.rule) for it in judge(read_log(second)).findings] == [
        ("unverifiable", "combat.unclear")
    ]


def test_every_rule_is_broken_by_some_record():
    assert {rule.id for rule in rulebook_of(GAME).rules} <= records.rules_tested(HERE)


def test_every_section_of_the_rulebook_is_listed_and_none_is_missing():
    last = [3, 13, 10, 12, 5, 8, 0, 11, 5, 19, 25, 7, 4, 8, 16, 3, 8, 0]
    sections = {f"{chapter}.{number}" for chapter, end in enumerate(last, 1) for number in range(end + 1)}
    rows = coverage(GAME)
    assert {row.section for row in rows} == sections
    assert [row.section for row in rows if row.status == "missing"] == []
