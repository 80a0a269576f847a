"""Turns a survey into a game's map files."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from gamecore.hexgrid import Hex
from gamecore.sheets import csv_text
from tools.geography.shoreline import shores
from tools.geography.survey import COASTAL, FROM_GSHHG, Survey

Geography = dict[str, list[Any]]


def map_files(survey: Survey, art: Geography) -> dict[str, bytes]:
    names = survey.grid.names
    hexes = (_hex_row(survey, hex) for hex in names if hex not in survey.left_off)
    hexsides = (
        [names[a], names[b], kind, origin]
        for ((a, b), kind), origin in survey.hexsides.items()
        if survey.left_off.isdisjoint((a, b))
    )
    header = ["hex", "terrain", "name", "regions", "origin", "regions_origin", "features", "features_origin"]
    columns = len(header) if any(place.features for place in survey.recipe.places.values()) else -2
    return {
        "hexes.csv": _table(" ".join(header[:columns]), (row[:columns] for row in hexes)),
        "hexsides.csv": _table("hex neighbour feature origin", hexsides),
        "geography.json": msgspec.json.encode(art).replace(b"]],", b"]],\n") + b"\n",
    }


def geography(survey: Survey) -> Geography:
    layout, recipe = survey.layout, survey.recipe
    land, lakes = shores(survey)
    return {
        "land": [_rounded(shape.exterior.coords[:-1]) for shape in land],
        "lakes": [_rounded(shape.exterior.coords[:-1]) for shape in lakes],
        "lines": [
            {"kind": line.kind, "label": line.label, "points": _rounded(layout.line(line.via).coords)}
            for line in recipe.lines
        ],
        "labels": [
            msgspec.structs.asdict(label) | {"at": _rounded([layout.point(label.at)])[0]}
            for label in recipe.labels
        ],
    }


def _hex_row(survey: Survey, hex: Hex) -> list[str]:
    regions = [name for name, members in survey.regions.items() if hex in members]
    origins = [FROM_GSHHG if name == COASTAL else survey.recipe.regions[name].origin for name in regions]
    place = survey.recipe.places.get(survey.names.get(hex, ""))
    return [
        survey.grid.names[hex],
        survey.terrain[hex],
        survey.names.get(hex, ""),
        " ".join(regions),
        survey.origins[hex],
        origins[-1] if origins else "",
        *((place.features, place.features_origin) if place and place.features else ("", "")),
    ]


def _rounded(points: Iterable[Sequence[float]]) -> list[tuple[float, float]]:
    return [(round(x, 3), round(y, 3)) for x, y in points]


def _table(header: str, rows: Iterable[list[str]]) -> bytes:
    return csv_text([header.split(), *sorted(rows)]).encode()
