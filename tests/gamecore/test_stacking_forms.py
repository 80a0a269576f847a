"""Stacks that must fit one of several forms, as in Drive on Pyongyang 6.5 to 6.8."""

import pytest

from gamecore.loader import load_game
from gamecore.stacking import Stacking

GAME = load_game("drive-on-pyongyang")
STACKING = Stacking(GAME)


@pytest.mark.parametrize(
    ("stack", "problem"),
    [
        ("rok-1c rok-11", ""),
        ("rok-1c rok-1ci", ""),
        ("rok-1c rok-2c", "2 stacking points of ROK corps"),
        ("rok-11 rok-1ci", "the limit is 1"),
        ("rok-1c us-2", ""),
        ("rok-11 us-2", "the limit is 1"),
        ("us-1a us-2", ""),
        ("rok-1c us-1a", "never stack together"),
        ("rok-1c us-2 us-75", "never stack together"),
        ("uk-1 us-75 fr-bfst uk-rmc", ""),
        ("heavy-1 heavy-2 heavy-3 heavy-4 heavy-5 heavy-6", ""),
        ("us-1a uk-1 us-75", "2 1/3 stacking points"),
        ("pla-16 pla-38", ""),
        ("pla-3 pla-6 pla-52", "the limit is 2"),
        ("pla-3 us-75", "never stack together"),
        ("nk-3c nk-1 nk-2", ""),
        ("nk-3c nk-bb nk-1", "5 stacking points"),
    ],
)
def test_a_stack_fits_one_form(stack, problem):
    *rest, last = units = [GAME.counters[id] for id in stack.split()]
    found = STACKING.problem(units)
    assert problem in found
    assert bool(found) == bool(problem)
    assert dict(STACKING.room(last.side, rest))[STACKING.kind[last]] == (not problem)
