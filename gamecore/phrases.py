"""Counts and lists, as messages word them."""

from collections.abc import Iterable

MOST_NAMED = 3


def noun_for(number: int, thing: str) -> str:
    """
    >>> noun_for(1, "hex"), noun_for(2, "hex"), noun_for(0, "step")
    ('hex', 'hexes', 'steps')
    """
    return thing + ("" if number == 1 else "es" if thing.endswith("x") else "s")


def counted(number: int, thing: str) -> str:
    return f"{number:,} {noun_for(number, thing)}"


def some(names: Iterable[str], separator: str = ", ") -> str:
    """The first few, and how many more there are.

    >>> some("abcde")
    'a, b, c and 2 more'
    """
    names = list(names)
    more = len(names) - MOST_NAMED
    return separator.join(names[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
