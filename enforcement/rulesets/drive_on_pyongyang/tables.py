"""Reads the game's lesser tables, which an owner may have retyped."""

import re
from collections import Counter as Tally
from collections.abc import Collection

from gamecore.errors import InputError
from gamecore.model import Game


def _fault(game: Game, table: str, cause: str) -> InputError:
    return InputError(game.layers[-1].label(f"tables/{table}.csv"), cause)


def look_up(game: Game, table: str, roll: int, column: int, known: Collection[str]) -> str:
    row = game.tables[table].rows.get(str(roll), ())
    cell = row[min(column, len(row) - 1)].lower() if row else ""
    if cell not in known:
        raise _fault(game, table, f"a roll of {roll} gives {cell!r}; write one of {', '.join(known)}")
    return cell


def winning_roll(game: Game, cities: int) -> int:
    """The highest roll that wins with so many cities (4.10)."""
    rows = game.tables["victory"].rows
    if not all(text.isdecimal() for key, row in rows.items() for text in (key, row[0])):
        raise _fault(game, "victory", "every cell must be a whole number")
    return max((int(row[0]) for key, row in rows.items() if int(key) <= cities), default=0)


def components(game: Game, type: str) -> Tally[str]:
    """The types of brigade that make up a type of US division (14.5); none if it cannot break down."""
    cell = game.tables["breakdown"].rows.get(type, ("",))[0]
    return Tally({kind: int(count) for count, kind in re.findall(r"([0-9])\s+([a-z-]+)", cell.lower())})
