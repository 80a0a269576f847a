"""Building modules: with all art to draw, after one edit, and from a publisher's own pictures.

To compare with pywargame 0.8.0, name a Python 3.12 that has it in HEXREFEREE_PYWARGAME_PYTHON.
"""

import os
import random
import shutil
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from PIL import Image, ImageDraw

from benchmarks.measure import HERE, HEXREFEREE, Job, wall_seconds
from gamecore.folder import bundled_games

COLUMNS, ROWS, DX, DY, COUNTER_SIZE = 40, 30, 78, 90, 60
GAME = f"""format = 1
id = "ready-art"
grid = {{ columns = {COLUMNS}, rows = {ROWS}, origin = "stand-in" }}
sides = {{ blue = {{}}, red = {{}} }}
terrain.clear = {{ cost = 1, origin = "stand-in" }}
boxes.dead = {{ kind = "dead" }}
sequence = {{ turns = 10, phases = [{{ id = "move" }}], origin = "stand-in" }}
scenarios.start = {{ setup = ["start.csv"], origin = "stand-in" }}
"""


def jobs(scratch: Path) -> Iterator[Job]:
    out = scratch / "build"
    build = (*HEXREFEREE, "build", "--out", out)
    cold = partial(shutil.rmtree, out, ignore_errors=True)
    for name in bundled_games():
        yield Job(f"cold build of {name}", (*build, name), 8 if name == "ebb-and-flow" else None, cold, 2)

    edited, factors = scratch / "edited", count(11)

    def change_one_counter() -> None:
        text = f"id,combat,combat_origin\nrok-6,{next(factors)} 3 2 1,stand-in\n"
        (edited / "counters.csv").write_text(text, "utf-8")

    edited.mkdir()
    (edited / "game.toml").write_text('format = 1\nid = "edited"\nextends = "ebb-and-flow"\n', "utf-8")
    wall_seconds((*build, edited))
    yield Job("rebuild of ebb-and-flow after changing one counter", (*build, edited), 2, change_one_counter)

    for counters, goal in ((1200, 2.5), (12000, None)):
        command = (*build, ready_art(scratch / str(counters), counters))
        yield Job(f"packaging {counters:,} counters from ready art, with a scenario", command, goal, cold, 3)
        if counters == 1200 and (python := os.environ.get("HEXREFEREE_PYWARGAME_PYTHON")):
            rival = (python, HERE / "pywargame_package.py", command[-1], out / "pywargame.vmod")
            yield Job("the same with pywargame", rival, None, cold, 3)


def ready_art(folder: Path, counters: int) -> Path:
    """A game with a JPEG map, its own charts and a different PNG for each counter, all of them set up."""
    chance = random.Random(1)
    for part in "art", "scenarios":
        (folder / part).mkdir(parents=True)
    width, height = (COLUMNS + 1) * DX, (ROWS + 2) * DY
    colours = Image.frombytes("RGB", (COLUMNS, ROWS), chance.randbytes(3 * COLUMNS * ROWS))
    colours.resize((width, height)).save(folder / "art" / "map.jpg")
    colours.resize((800, 600), Image.Resampling.NEAREST).save(folder / "art" / "chart.png")
    for number in range(counters):
        face = Image.new("RGB", (COUNTER_SIZE, COUNTER_SIZE), tuple(chance.randbytes(3)))
        ImageDraw.Draw(face).text((8, 20), str(number), "white", font_size=18)
        face.save(folder / "art" / f"{number}.png")
    hexes = [f"{column + 1:02}{row + 1:02}" for column in range(COLUMNS) for row in range(ROWS)]
    files = {
        "game.toml": [GAME],
        "art.toml": [
            f'counter_size = {COUNTER_SIZE}\n[map]\nimage = "art/map.jpg"',
            f"width = {width}\nheight = {height}\nx0 = {DX}\ny0 = {DY}\ndx = {DX}\ndy = {DY}",
            '[charts]\nterrain = "art/chart.png"\nsequence = "art/chart.png"',
        ],
        "hexes.csv": ["hex,terrain,origin", *(f"{hex},clear,stand-in" for hex in hexes)],
        "counters.csv": [
            "id,name,faction,art,origin",
            *(f"u{n},Unit {n},{'red' if n % 2 else 'blue'},art/{n}.png,stand-in" for n in range(counters)),
        ],
        "scenarios/start.csv": [
            "counter,place,origin",
            *(f"u{n},{hexes[n % len(hexes)]},stand-in" for n in range(counters)),
        ],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    return folder
