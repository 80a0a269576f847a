"""The game's names for things, and the schedules in its tables."""

from collections.abc import Mapping
from functools import lru_cache

from gamecore.model import Counter, Game

ALLIED, NON_ALLIED = "allied", "non-allied"
ENEMY = {ALLIED: NON_ALLIED, NON_ALLIED: ALLIED}
AT_SEA = ("yellow-sea", "east-sea")
IN_SHORE = ("yellow-inshore", "east-inshore")
SEA_BOXES = (*AT_SEA, *IN_SHORE)
LAND_BOXES = ("japan", "busan", "hamhung")
HOLDING_BOXES = ("dprk-holding", "rok-holding")
FULL_INTERVENTION = 4
ELITE = 6
"""The efficiency that elite reaction needs."""
SERIES_DICE = ("general", "strike", "raid")
NONE = "-"
UNSEEN_MODIFIER = 2
"""Allowed off a roll on a first-edition table, for what the second edition's series rules may add."""
UNSEEN = "a modifier of the series rules applies"


def text(counter: Counter, name: str) -> str:
    """A text value, such as "formation"; empty if the counter has none."""
    return str(counter.values.get(name, ("",))[0])


def on_foot(unit: Counter) -> bool:
    return "leg" in unit.words or "light" in unit.words


def is_motorized_regiment(unit: Counter) -> bool:
    """A Russian airborne one, which flies as if on foot (3.8.1)."""
    return unit.faction == "ru" and "motor" in unit.words and "paratroops" in unit.words


def is_armored(unit: Counter) -> bool:
    return "mech" in unit.words


@lru_cache(maxsize=512)
def row(game: Game, table: str, key: str) -> Mapping[str, str]:
    """A table's cells by heading, without the blank ones. Empty if it has no such row."""
    found = game.tables[table]
    cells = zip(found.columns, found.rows.get(key, ()), strict=False)
    return {heading: cell for heading, cell in cells if cell != NONE}


def schedule(cell: str) -> dict[int, str]:
    """
    >>> schedule("3:4 6:all")
    {3: '4', 6: 'all'}
    """
    return {int(turn): what for turn, _, what in (entry.partition(":") for entry in cell.split())}


def accrued(cell: str, turn: int) -> int:
    """The points received by a turn, where each entry starts a new rate.

    >>> accrued("3:1 5:2", 5)
    4
    """
    rates, rate, total = schedule(cell), 0, 0
    for each in range(1, turn + 1):
        rate = int(rates.get(each, rate))
        total += rate
    return total
