"""Looks numbers up in the game's tables."""

from functools import lru_cache

from gamecore.model import Game


def cell(game: Game, table: str, row: str, column: str) -> str:
    """Rows and columns are matched in any letter case."""
    found = game.tables[table]
    cells = next(cells for name, cells in found.rows.items() if name.lower() == row.lower())
    return cells[[name.lower() for name in found.columns].index(column.lower())]


@lru_cache(maxsize=256)
def figure(game: Game, table: str, row: str, column: str) -> int:
    """A dash is 0. The sea has no row, but a unit can be dropped and attacked there."""
    text = cell(game, table, "clear" if row == "sea" else row, column)
    return 0 if text == "-" else int(text)
