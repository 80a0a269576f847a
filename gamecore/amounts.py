"""Amounts in game data: fractions, and values that depend on who is asking."""

import math
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

from gamecore.schema import Amount, Amounts

Number = int | Fraction
PROHIBITED = "prohibited"
T = TypeVar("T")

_NUMBER = re.compile(r"[-+]?(\d{1,9}|\d{0,9}\.\d{1,9}|\d{1,9}/[1-9]\d{0,3})")


def number(amount: Amount) -> Number:
    """Raises ValueError for anything but a number or a fraction.

    >>> number("1/2"), number(3.0)
    (Fraction(1, 2), 3)
    """
    if isinstance(amount, int):
        return amount
    if not _NUMBER.fullmatch(str(amount)):
        raise ValueError(f"{amount!r} is not a number such as 3, 0.5 or 1/3")
    exact = Fraction(str(amount))
    return int(exact) if exact.denominator == 1 else exact


def rounded(value: Number, direction: str) -> int:
    return math.ceil(value) if direction == "up" else math.floor(value)


def shown(value: Number) -> str:
    """A number as a player would write it.

    >>> shown(Fraction(7, 3))
    '2 1/3'
    """
    whole, part = divmod(value, 1)
    return f"{whole} {part}" if whole > 0 and part else str(value)


def matches(selectors: Iterable[str], words: frozenset[str]) -> bool:
    return any(map(words.issuperset, map(str.split, selectors)))


@lru_cache(maxsize=1024)
def selector_words(selector: str) -> frozenset[str]:
    """Those that narrow it down."""
    return frozenset(selector.split()) - {"all"}


def select(choices: Mapping[str, T], words: frozenset[str]) -> T | None:
    """The choice whose selector matches with the most words; the later of two such."""
    best, most = None, -1
    for selector, choice in choices.items():
        wanted = selector_words(selector)
        if len(wanted) >= most and wanted <= words:
            best, most = choice, len(wanted)
    return best


def amount_for(amounts: Amounts, words: frozenset[str]) -> Amount | None:
    return select(amounts, words) if isinstance(amounts, dict) else amounts
