"""Switches off each rule's check in turn, and expects some record to notice."""

from pathlib import Path

from msgspec.structs import replace
from support import records

from enforcement import referee
from enforcement.rulebook import rulebook_of
from gamecore.folder import bundled_games


def is_noticed(check, cases, monkeypatch):
    def without_the_check(game):
        rulebook = rulebook_of(game)
        rules = [replace(it, check=lambda *_: None) if it.check is check else it for it in rulebook.rules]
        return replace(rulebook, rules=rules)

    monkeypatch.setattr(referee, "rulebook_of", without_the_check)
    try:
        for case in cases:
            records.check(case)
    except AssertionError:
        return True
    return False


def test_no_check_can_be_switched_off_unnoticed(monkeypatch):
    suspects = {}
    for name in bundled_games():
        cases = [it.values[0] for it in records.cases(Path(__file__).with_name(name.replace("-", "_")))]
        expected = [(case, {it[2] for it in records.expectations(case[1])}) for case in cases]
        for rule in rulebook_of(records.game_named(name)).rules:
            suspects.setdefault(rule.check, []).extend(case for case, ids in expected if rule.id in ids)
    unnoticed = [check for check, cases in suspects.items() if not is_noticed(check, cases, monkeypatch)]
    assert not unnoticed, ", ".join(f"{check.__module__}.{check.__name__}" for check in unnoticed)
