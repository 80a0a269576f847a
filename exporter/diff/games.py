"""Compares two games by their data."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from exporter.diff.changes import Change, Thing, compare
from gamecore.hexgrid import members
from gamecore.model import Game
from gamecore.origin import Origin

Things = dict[str, Thing]


def game_changes(old: Game, new: Game) -> Iterator[Change]:
    topics: dict[str, Callable[[Game], Things]] = {
        "Settings": _settings,
        "Counters": _counters,
        "Hexes": _hexes,
        "Hexsides": _hexsides,
        "Tables": _tables,
        "Set-ups": _placements,
        "Rule sections": _sections,
    }
    for topic, things in topics.items():
        yield from compare(topic, things(old), things(new))


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    if isinstance(value, dict):
        return " ".join(f"{key}={_text(item)}" for key, item in value.items())
    return str(value).lower() if isinstance(value, bool) else str(value)


def _origins(*origins: Origin) -> str:
    return ", ".join(sorted(set(map(str, origins))))


def _settings(game: Game) -> Things:
    """One for each table of game.toml and art.toml, with the defaults filled in."""
    things: Things = {}

    def add(name: str, table: object) -> None:
        values = msgspec.structs.asdict(table) if isinstance(table, msgspec.Struct) else table
        assert isinstance(values, dict)
        facts: dict[str, str] = {}
        things[name] = Thing(f"[{name}]" if name else "game.toml", facts)
        for key, value in values.items():
            path = f"{name}.{key}".lstrip(".")
            if key == "phases":
                facts[key] = _text([phase.id for phase in value])
                for phase in value:
                    add(f"{path}.{phase.id}", phase)
            elif isinstance(value, msgspec.Struct) or (isinstance(value, dict) and _holds_tables(value)):
                add(path, value)
            elif isinstance(value, dict):
                facts |= {f"{key}.{inner}": _text(item) for inner, item in value.items()}
            elif value is not None:
                facts[key] = _text(msgspec.to_builtins(value))
        if name and not facts:
            del things[name]

    add("", game.spec)
    return things


def _holds_tables(values: dict[str, object]) -> bool:
    return any(isinstance(value, msgspec.Struct) for value in values.values())


def _counters(game: Game) -> Things:
    columns = ("name", "kind", "faction", "type", "size", "label", "steps", "unlimited", "art")
    return {
        id: Thing(
            f"{it.name} ({id})",
            {
                **{column: _text(getattr(it, column)) for column in columns},
                "tags": _text(sorted(it.tags)),
                **{name: " ".join(map(str, faces)) for name, faces in it.values.items()},
                "origin": _origins(*it.origins.values()),
            },
        )
        for id, it in game.counters.items()
    }


def _hexes(game: Game) -> Things:
    board, regions = game.board, defaultdict(list)
    for id, hexes in sorted(board.regions.items()):
        for hex in members(hexes):
            regions[hex].append(id)
    return {
        game.grid.names[hex]: Thing(
            f"{game.grid.names[hex]} {board.names.get(hex, '')}".strip(),
            {
                "terrain": terrain,
                "name": board.names.get(hex, ""),
                "features": _text(sorted(board.features.get(hex, ()))),
                "regions": _text(regions.get(hex, ())),
                "origin": _origins(*board.origins[hex].values()),
            },
        )
        for hex, terrain in board.terrain.items()
    }


def _hexsides(game: Game) -> Things:
    things = {}
    for (a, b, feature), origin in game.board.hexside_origins.items():
        name = f"{feature} between {' and '.join(sorted((game.grid.names[a], game.grid.names[b])))}"
        things[name] = Thing(name, {"origin": str(origin)})
    return things


def _tables(game: Game) -> Things:
    things = {}
    for id, table in game.tables.items():
        spec = game.spec.tables[id]
        things[id] = Thing(spec.name or id, {"columns": _text(table.columns), "rows": _text([*table.rows])})
        for row, cells in table.rows.items():
            facts = {f"column {column}": cell for column, cell in zip(table.columns, cells, strict=True)}
            name = f"{spec.name or id}, {spec.rows} {row}"
            things[f"{id} {row}"] = Thing(name, facts | {"origin": _origins(*table.origins[row])})
    return things


def _placements(game: Game) -> Things:
    return {
        f"{id} {at.counter}": Thing(
            f"{game.counters[at.counter].name} in {scenario.spec.name or id}",
            {
                "place": game.place_id(at.place),
                "losses": str(at.losses),
                "arrives": str(at.arrives),
                "origin": str(at.origin),
            },
        )
        for id, scenario in game.scenarios.items()
        for at in scenario.placements
    }


def _sections(game: Game) -> Things:
    return {
        it.section: Thing(it.section, {"status": it.status, "summary": it.summary, "rules": _text(it.rules)})
        for it in game.sections
    }
