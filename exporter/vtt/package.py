"""Puts the package together."""

from collections.abc import Iterable
from html import escape

import msgspec

from exporter.art import Art
from exporter.kit import Kit
from exporter.notes import Note, briefing, credit_files, credit_notes, licence_notes, supplied_rules
from exporter.options import Options
from exporter.vtt.assets import Assets
from exporter.vtt.board import Board
from exporter.vtt.panel import Panel
from gamecore.model import Game
from gamecore.vassal.container import write_archive

FILE_VERSION = 16
"""Newer servers update a file as they load it; older ones refuse it."""
HELP = Note(
    "Playing",
    [
        "Drag a counter to move it, and click it to turn it to its next step. A stack fans out by itself.",
        "Point at a counter or a chart to enlarge it. Zoom with the mouse wheel, if the server has zoom.",
        "Click a die to roll it, a cup to draw from it, and a marker in the panel to take a copy.",
    ],
)


def build(game: Game, art: Art, options: Options) -> dict[str, bytes]:
    kit, assets = Kit(game, art), Assets(art)
    board = Board(kit, assets)
    info = {
        "name": kit.name,
        "description": game.spec.description,
        "image": assets.url(kit.cover(256)),
        "mode": "vs",
        "players": str(max(1, len(game.spec.sides))),
        "helpText": _html([HELP, *(briefing(kit, setup) for setup in kit.setups), *supplied_rules(game)]),
        "attribution": _html([*credit_notes(game), *licence_notes(game)]),
    }
    variants = {}
    for n, setup in enumerate(kit.setups):
        widgets = [*board.widgets(setup), *Panel(board, setup).widgets()]
        meta = {"version": FILE_VERSION, "info": info | {"variant": setup.name}}
        state = {widget["id"]: widget | {"z": z} for z, widget in enumerate(widgets, 1)}
        variants[f"{n}.json"] = msgspec.json.encode({"_meta": meta} | state)
    return {f"{game.id}.vtt": write_archive(variants | assets.entries | credit_files(game))}


def _html(notes: Iterable[Note]) -> str:
    return "".join(
        f"<h4>{escape(heading)}</h4>"
        + "".join(f"<p>{escape(' '.join(text.split()))}</p>" for text in paragraphs)
        for heading, paragraphs in notes
    )
