"""Starting a game, checking it from CSV and from xlsx, and proposing its terrain."""

import csv
import random
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from openpyxl import Workbook
from PIL import Image

from benchmarks.measure import HEXREFEREE, Job
from exporter.starter import new_game

SIZE = 99
PROPOSE = """
import sys
from exporter.editor.picture import read_map
from exporter.editor.proposals import propose
from gamecore.loader import load_game
game = load_game(sys.argv[1])
examples = dict(list(game.board.terrain.items())[::400])
propose(read_map(game), game.spec.art.map, game.grid, examples, list(game.board.terrain))
"""


def _large_game(folder: Path) -> list[list[str]]:
    """Returns the rows of its hexes.csv."""
    settings = new_game(folder) / "game.toml"
    text = settings.read_text("utf-8").replace("columns = 12\nrows = 8", f"columns = {SIZE}\nrows = {SIZE}")
    settings.write_text(text, "utf-8")
    pick, lines = random.Random(1).choice, range(1, SIZE + 1)
    rows = [["hex", "terrain", "origin"]]
    rows += ([f"{x:02}{y:02}", pick(("clear", "woods", "hills")), "stand-in"] for x in lines for y in lines)
    with (folder / "hexes.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    Image.effect_noise((750, 870), 60).resize((6000, 6960)).convert("RGB").save(folder / "map.jpg")
    picture = 'image = "map.jpg"\nwidth = 6000\nheight = 6960\nx0 = 40\ny0 = 40\ndx = 60\ndy = 69.3\n'
    (folder / "art.toml").write_text(f"[map]\n{picture}", "utf-8")
    return rows


def jobs(scratch: Path) -> Iterator[Job]:
    fresh, large, in_excel = scratch / "fresh", scratch / "large", scratch / "in-excel"
    yield Job("new", (*HEXREFEREE, "new", fresh), prepare=partial(shutil.rmtree, fresh, ignore_errors=True))
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in _large_game(large):
        sheet.append(row)
    shutil.copytree(large, in_excel, ignore=shutil.ignore_patterns("hexes.csv"))
    book.save(in_excel / "hexes.xlsx")
    yield Job("check, 9,801 hexes in CSV", (*HEXREFEREE, "check", large))
    yield Job("check, 9,801 hexes in xlsx", (*HEXREFEREE, "check", in_excel))
    yield Job("propose terrain, 9,801 hexes on 42 megapixels", (sys.executable, "-c", PROPOSE, large))
