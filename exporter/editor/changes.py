"""What the page asks to have changed, and the rows that this makes in hexes.csv and hexsides.csv."""

from collections.abc import Hashable
from typing import Annotated, Literal

from msgspec import Meta, Struct

from exporter.editor.rows import EditableRows
from gamecore.artspec import MapImage
from gamecore.hexgrid import Grid
from gamecore.origin import STAND_IN, parse_origin
from gamecore.sheets import CLEARED, Row

Column = Literal["terrain", "name", "features", "regions"]
COLUMNS: tuple[Column, ...] = ("terrain", "name", "features", "regions")
Text = Annotated[str, Meta(max_length=1000)]
Shelf = dict[Hashable, dict[str, str]]
"""Rows that have been deleted, so that an undo brings back their notes too."""


class HexChange(Struct, forbid_unknown_fields=True):
    """A hex without terrain is off the map."""

    hex: str
    column: Column
    text: Text
    origin: Text


class SideChange(Struct, forbid_unknown_fields=True):
    """Without an origin, the feature is taken away."""

    hex: str
    neighbour: str
    feature: str
    origin: Text


class Changes(Struct, forbid_unknown_fields=True):
    hexes: tuple[HexChange, ...] = ()
    sides: tuple[SideChange, ...] = ()
    picture: MapImage | None = None


def hex_key(grid: Grid, cells: dict[str, str]) -> Hashable:
    return grid.find(cells.get("hex", ""))


def side_key(grid: Grid, cells: dict[str, str]) -> Hashable:
    ends = frozenset(grid.find(cells.get(column, "")) for column in ("hex", "neighbour"))
    return ends, cells.get("feature", "").lower()


def change_hex(rows: EditableRows, key: Hashable, change: HexChange, base: Row | None, shelf: Shelf) -> None:
    """`base` is the extended game's row, from which only differences are written."""
    column, own_origin = change.column, f"{change.column}_origin"
    row = rows.get(key) or {"hex": change.hex}
    if column == "terrain":
        if not change.text:
            if not base and "terrain" in row:
                shelf[key] = row
            rows.put(key, row | {"remove": "yes"} if base else {})
            return
        row = (rows.get(key) or shelf.pop(key, row)) | {"remove": ""}
    inherited = base[column] if base else ""
    is_alike = change.text.lower() == inherited.lower() if column != "name" else change.text == inherited
    if is_alike and (not inherited or (base and base.origins[column] == parse_origin(change.origin))):
        row |= {column: "", own_origin: ""}
    else:
        origin, usual = change.origin or str(STAND_IN), row.get("origin", "")
        relying = [it for it in COLUMNS if it in row and f"{it}_origin" not in row]
        if not usual or relying == [column]:
            usual = row["origin"] = origin
        row |= {column: change.text or CLEARED, own_origin: "" if origin == usual else origin}
    says_nothing = {name for name, text in row.items() if text} <= {"hex", "origin"}
    rows.put(key, {} if says_nothing else row)


def change_side(
    rows: EditableRows, key: Hashable, change: SideChange, base: Row | None, shelf: Shelf
) -> None:
    new = {"hex": change.hex, "neighbour": change.neighbour, "feature": change.feature}
    row = shelf[key] = rows.get(key) or shelf.get(key, new)
    if not change.origin:
        rows.put(key, row | {"remove": "yes"} if base else {})
    elif base and base.origins["feature"] == parse_origin(change.origin) and "notes" not in row:
        rows.put(key, {})
    else:
        rows.put(key, row | {"remove": "", "origin": change.origin, "feature_origin": ""})
