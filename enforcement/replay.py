"""Replays any VASSAL log or save, without rules, and reports the final table."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from gamecore.errors import InputError, printable
from gamecore.vassal.container import SavedGame, Source
from gamecore.vassal.logfile import read_steps
from gamecore.vassal.table import Table


class PlacedPiece(NamedTuple):
    id: str
    name: str
    map: str | None
    x: int
    y: int
    location: str | None
    """None without a module, on no map, or where a warning says why."""
    levels: list[int]
    """Of each layer, outermost first. Negative while the layer is inactive."""


class Turn(NamedTuple):
    tracker: str
    state: str
    text: str | None = None
    """None without a module."""


class Replay(NamedTuple):
    steps: int
    pieces: list[PlacedPiece]
    turns: list[Turn]
    properties: dict[str, str]
    unknown_commands: int
    warnings: list[str]

    def as_json(self) -> str:
        rows = {name: [row._asdict() for row in getattr(self, name)] for name in ("pieces", "turns")}
        return json.dumps(self._asdict() | rows)

    def as_text(self) -> str:
        lines = [f"Steps: {self.steps}", f"Pieces: {len(self.pieces)}"]
        lines += (f"Turn: {turn.text}" for turn in self.turns if turn.text)
        if self.unknown_commands:
            lines.append(f"Unknown commands skipped: {self.unknown_commands}")
        if self.properties:
            lines += ("", "Properties", *(f"  {name} = {value}" for name, value in self.properties.items()))
        by_map: dict[str, list[tuple[str, str]]] = {}
        for piece in self.pieces:
            where = "" if piece.map is None else piece.location or f"{piece.x},{piece.y}"
            by_map.setdefault(piece.map or "On no map", []).append((where, piece.name or "(no name)"))
        for title, rows in by_map.items():
            width = min(24, max(len(where) for where, _ in rows))
            lines += ("", title, *(f"  {where:{width}}  {name}" for where, name in sorted(rows)))
        return "\n".join(map(printable, lines))


def replay(log: Source, module: Source | None = None, extensions: Sequence[Source] | None = None) -> Replay:
    """The table at the end of a log or save. Each is a path or bytes; the module names the locations.

    Without `extensions`, those that VASSAL keeps beside the module are used.
    """
    game = SavedGame(log)
    table = Table()
    steps = 0
    dropped = []
    for step in read_steps(game):
        if step.dropped:
            dropped.append(step.number - 1)
        else:
            table.apply(step)
            steps = step.number
    warnings = []
    if dropped:
        warnings.append(
            f"Damaged steps skipped, as VASSAL skips them: {len(dropped)} (the first is before step "
            f"{dropped[0] + 1}). Each holds a command that is not marked as logged."
        )
    if table.unknown_pieces:
        warnings.append(f"Moves of pieces that are not on the table: {table.unknown_pieces}.")
    pieces = [
        PlacedPiece(
            piece.id,
            piece.name(table.properties),
            *piece.place,
            None,
            [layer.level for layer in piece.layers(table.properties)],
        )
        for piece in table.pieces.values()
    ]
    turns = [Turn(*tracker) for tracker in table.turns.items()]
    result = Replay(steps, pieces, turns, table.properties, table.unknown_commands, warnings)
    return result if module is None else _named_by_module(result, game, table, module, extensions)


def _named_by_module(
    result: Replay, game: SavedGame, table: Table, source: Source, extensions: Sequence[Source] | None
) -> Replay:
    # Imported here because a replay without a module needs no XML parser.
    from gamecore.vassal.extensions import ExtendedModule
    from gamecore.vassal.grid import Unsupported
    from gamecore.vassal.locations import Locations
    from gamecore.vassal.turns import turn_text

    with ExtendedModule(source, extensions) as module:
        warnings = dict.fromkeys([*result.warnings, *module.warnings])
        name, version = module.root.get("name", ""), module.root.get("version", "")
        if module.is_extension:
            raise InputError(module.name, "this is an extension; give the module that it extends")
        if (saved := game.metadata()) and (saved.name, saved.version) != (name, version):
            warnings[
                f"Played with {saved.name} {saved.version}, not {name} {version}: locations may differ."
            ] = None
        locations = Locations(module, table.boards)
        pieces = []
        for piece in result.pieces:
            if piece.map is not None:
                piece = piece._replace(map=(map_name := locations.map_name(piece.map)))
                try:
                    piece = piece._replace(location=locations.name(map_name, piece.x, piece.y))
                except Unsupported as reason:
                    warnings[f"Locations on the map {map_name} are left out: {reason}."] = None
            pieces.append(piece)
        turns = [
            turn._replace(text=turn_text(module.root, turn.tracker, turn.state)) for turn in result.turns
        ]
    return result._replace(pieces=pieces, turns=turns, warnings=list(warnings))
