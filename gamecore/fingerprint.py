"""A short digest of everything in a game that a verdict depends on.

Logs store it, so it must not change between releases: settings at their defaults are left out, and so is
the order of rows.
"""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING

import msgspec

from gamecore.hexgrid import members
from gamecore.schema import WORDING

if TYPE_CHECKING:
    from gamecore.model import Game


def fingerprint(game: Game) -> str:
    board, names = game.board, game.grid.names
    facts = {
        "settings": _without_wording(game.spec),
        "terrain": {names[hex]: kind for hex, kind in board.terrain.items()},
        "features": {names[hex]: sorted(kinds) for hex, kinds in board.features.items()},
        "hexsides": {f"{names[a]} {names[b]}": sorted(kinds) for (a, b), kinds in board.hexsides.items()},
        "regions": {id: sorted(names[hex] for hex in members(hexes)) for id, hexes in board.regions.items()},
        "counters": {
            id: (
                (counter.kind, counter.faction, counter.type, counter.size, counter.steps),
                sorted(counter.tags),
                {name: [str(face) for face in faces] for name, faces in counter.values.items()},
            )
            for id, counter in game.counters.items()
            if not counter.unlimited
        },
        "tables": {id: (table.columns, table.rows) for id, table in game.tables.items()},
        "setups": {
            id: {at.counter: (game.place_id(at.place), at.losses, at.arrives) for at in scenario.placements}
            for id, scenario in game.scenarios.items()
        },
    }
    return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()[:16]


def _without_wording(value: object) -> object:
    if isinstance(value, msgspec.Struct):
        blank = type(value)()
        return {
            name: _without_wording(getattr(value, name))
            for name in value.__struct_fields__
            if name not in WORDING and name != "setup" and getattr(value, name) != getattr(blank, name)
        }
    if isinstance(value, dict):
        return {key: _without_wording(item) for key, item in value.items()}
    return [_without_wording(item) for item in value] if isinstance(value, list) else value
