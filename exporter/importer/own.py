"""Gives back the game from which hexreferee built a module."""

import re
from collections.abc import Iterator
from pathlib import Path

from exporter.art.chart_text import chart_pages
from exporter.art.styles import Styles
from exporter.importer.draft import Draft
from gamecore.binding.embedded import game_files, game_in_module
from gamecore.binding.pieces import face_image
from gamecore.folder import GAME_FILE
from gamecore.layout import Layout
from gamecore.model import Game

_EXTENDS = re.compile(rb"""^[ \t]*["']?extends["']?[ \t]*=.*$""", re.MULTILINE)


def import_own(draft: Draft, path: Path) -> None:
    """Each game that it extends comes back too, in a folder within."""
    game = game_in_module(path)
    last = len(game.layers) - 1
    folders = [f"base-{at + 1}/" for at in range(last)] + [""]
    pictures = dict(_pictures(draft, game))
    for entry, content in game_files(game).items():
        _, layer, name = entry.split("/", 2)
        if not layer.isdigit():
            draft.files[f"{layer}/{name}"] = content
            continue
        if name == game.spec.art.font:
            draft.leave_out("The font, which a module does not hold", name)
            continue
        if name == GAME_FILE and (at := int(layer)):
            base = f"{'' if at == last else '../'}base-{at}"
            content = _EXTENDS.sub(f'extends = "{base}"'.encode(), content, 1)
        draft.files[folders[int(layer)] + name] = content or pictures.get(name, b"")
    for name in pictures:
        draft.leave_out("The originals of pictures, which come back as the module's copies", name)
    draft.carried.append(f"the whole game {game.id}, as the module was built from it")


def _pictures(draft: Draft, game: Game) -> Iterator[tuple[str, bytes]]:
    """The publisher's own pictures. The game data in a module has only their names."""
    module, art = draft.module, game.spec.art
    for counter in game.counters.values():
        for losses, name in enumerate(counter.art):
            yield name, module.read(f"images/{face_image(counter, min(losses, counter.steps - 1))}")
    if art.charts:
        ids = [page.id for page in chart_pages(game, Styles(game))]
        shown = module.root.iter("VASSAL.build.widget.Chart")
        for id, chart in zip(dict.fromkeys([*ids, *art.charts]), shown, strict=False):
            if id in art.charts:
                yield art.charts[id], module.read(f"images/{chart.get('fileName')}")
    if art.map.image:
        from exporter.art.pen import encode
        from exporter.art.supplied import decode

        board = next(module.root.iter("VASSAL.build.module.map.boardPicker.Board"), module.root)
        frame, entry = Layout(game).frame, f"images/{board.get('image')}"
        sheet = decode(f"{module.name}/{entry}", module.read(entry)).crop(
            (*frame[:2], frame.right, frame.bottom)
        )
        form = "jpg" if art.map.image.lower().endswith((".jpg", ".jpeg")) else "png"
        yield art.map.image, encode(sheet.resize((art.map.width, art.map.height)), form).data
