"""Counts and lists, as messages word them."""

from collections.abc import Iterable

MOST_NAMED = 3


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 'es' if thing.endswith('x') else 's'}"


def some(names: Iterable[str], separator: str = ", ") -> str:
    """The first few, and how many more there are.

    >>> some("abcde")
    'a, b, c and 2 more'
    """
    names = list(names)
    more = len(names) - MOST_NAMED
    return separator.join(names[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
