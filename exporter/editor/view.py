"""What the page is told about a game."""

from exporter.art.styles import Styles
from exporter.editor.changes import COLUMNS
from exporter.editor.picture import pitch
from exporter.editor.workspace import HEXES, map_rows
from gamecore.faults import DataFault
from gamecore.model import Game

MOST_FAULTS = 20
_SETTLEMENTS = {"town": "#d98a5f", "city": "#a8423a"}
"""On the built map these differ from open ground by their houses, which the editor does not draw."""


def map_view(game: Game) -> dict[str, object]:
    """Positions are in the units of `Grid.centre`, and hexes go by their numbers."""
    grid, styles, names = game.grid, Styles(game), game.grid.names
    rows = map_rows(game.layers, HEXES, grid)
    hexes = []
    for hex in sorted(names, key=grid.cells.__getitem__):
        row = rows.get(hex)
        cells = {
            column: (
                row[column] if column == "name" else " ".join(row.words(column)),
                str(row.origins[column]),
            )
            for column in COLUMNS
            if row and column in row.origins
        }
        around = [names.get(hex + offset) for offset in grid.offsets]
        listed = row.words("regions") if row else []
        # Those that game.toml puts it in.
        regions = [id for id, it in game.board.regions.items() if it >> hex & 1 and id not in listed]
        hexes.append(
            {"id": names[hex], "at": grid.centre(hex), "around": around, "cells": cells, "regions": regions}
        )
    first = next(iter(names))
    x, y = grid.centre(first)
    areas = [
        {"group": "region", "id": id, "name": region.name or id, "colour": "#7a2fb0"}
        for id, region in game.spec.regions.items()
    ]
    terrain = (it._replace(colour=_SETTLEMENTS.get(it.shape, it.colour)) for it in styles.terrain.values())
    looks = (*terrain, *styles.hexsides.values(), *styles.features.values())
    return {
        "hexes": hexes,
        "corners": [(east - x, south - y) for east, south in grid.corners(first)],
        "pitch": pitch(grid),
        "sides": [
            (names[a], names[b], feature, str(origin))
            for (a, b, feature), origin in game.board.hexside_origins.items()
        ],
        "looks": [*(look._asdict() for look in looks), *areas],
        "picture": {name: getattr(game.spec.art.map, name) for name in game.spec.art.map.__struct_fields__},
    }


def fault_lines(faults: list[DataFault]) -> list[str]:
    more = [f"And {len(faults) - MOST_FAULTS} more."] * (len(faults) > MOST_FAULTS)
    return [*map(str, faults[:MOST_FAULTS]), *more]
