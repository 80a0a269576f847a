"""A short digest of everything in a game that a verdict depends on.

Logs store it, so it must not change between releases: settings at their defaults are left out, and so is
the order of rows. The order of selectors counts only where it breaks a tie.
"""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import msgspec

from gamecore.amounts import selector_words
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
    if ties := _ties(game):
        facts["ties"] = ties
    return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()[:16]


def _ties(game: Game) -> dict[str, list[tuple[str, str]]]:
    """By setting, the pairs of selectors that only their order tells apart."""
    spec, movement, stacking = game.spec, game.spec.rules.movement, game.spec.rules.stacking
    by_conditions: dict[str, object] = {
        f"{group}.{id}": entry.cost
        for group in ("terrain", "features", "hexsides")
        for id, entry in getattr(spec, group).items()
    }
    by_conditions["allowance"] = movement and movement.allowance
    by_unit: dict[str, object] = {f"scenarios.{id}": it.deploy for id, it in spec.scenarios.items()}
    if stacking:
        by_unit |= {"limit": stacking.limit, "size": stacking.size}
    units = [it.words for it in game.counters.values() if it.kind == "unit" and not it.unlimited]
    variables = [frozenset(variable.values) for variable in spec.variables.values()]
    return {
        name: pairs
        for settings, conditions in ((by_conditions, variables), (by_unit, []))
        for name, choices in settings.items()
        if isinstance(choices, dict) and (pairs := _rivals(choices, units, conditions))
    }


def _rivals(
    choices: Mapping[str, object], units: Sequence[frozenset[str]], variables: Sequence[frozenset[str]]
) -> list[tuple[str, str]]:
    """Selectors of one length and different values that a unit can match at once, the earlier first."""
    words = {selector: selector_words(selector) for selector in choices}
    named = frozenset[str]().union(*words.values())
    kinds = {unit & named for unit in units}
    return sorted(
        (earlier, later)
        for earlier, later in combinations(choices, 2)
        if len(words[earlier]) == len(words[later])
        and choices[earlier] != choices[later]
        and any(_can_hold((words[earlier] | words[later]) - kind, variables) for kind in kinds)
    )


def _can_hold(conditions: frozenset[str], variables: Sequence[frozenset[str]]) -> bool:
    """Whether the variables can have all these values at once."""
    if not conditions:
        return True
    value = min(conditions)
    return any(
        value in values and _can_hold(conditions - {value}, [*variables[:at], *variables[at + 1 :]])
        for at, values in enumerate(variables)
    )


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
