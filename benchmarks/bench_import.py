"""Importing a module, and auditing a log of it through the binding."""

import random
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import HERE, HEXREFEREE, Job
from exporter.importer import import_game

sys.path.append(str(HERE.parent / "tests"))
from support import foreign

SMALL = HERE.parent / "tests" / "fixtures" / "engine-logs" / "hextest.vmod"
SIZE = 99


def _large_game(scratch: Path, count: int, turns: int) -> tuple[Path, Path]:
    """A module with so many two-sided units, and a log in which 500 of them move each turn."""
    sides = ("Red", "Blue")
    pieces = [
        foreign.Piece(
            f"Unit {at}", foreign.prototype(sides[at % 2]), foreign.layer(f"back {at}.png"), gpid=str(at)
        )
        for at in range(count)
    ]
    picture = foreign.png()
    module = foreign.write_module(
        scratch / "large.vmod",
        foreign.roster(*sides),
        foreign.prototypes(**{side: [foreign.marker("Movement", 6)] for side in sides}),
        foreign.palette(Units=pieces),
        foreign.main_map(SIZE, SIZE),
        foreign.tracker("Movement"),
        files={f"images/{face} {at}.png": picture for at in range(count) for face in ("Unit", "back")},
    )
    dice = random.Random(1)
    columns = [dice.randint(1, 45) + 50 * (at % 2) for at in range(count)]
    rows = [dice.randint(1, SIZE) for _ in pieces]
    setup = {str(at): (piece, f"{columns[at]:02}{rows[at]:02}") for at, piece in enumerate(pieces)}
    log = foreign.Log(setup, turn=(1, 0))
    for turn in range(2, turns + 2):
        for at in dice.sample(range(count), 500):
            rows[at] = min(SIZE, max(1, rows[at] + dice.choice((-5, -2, 2, 5))))
            log.drag(str(at), f"{columns[at]:02}{rows[at]:02}")
        log.turn(turn, 0)
    return module, log.write(scratch / "large.vlog")


def jobs(scratch: Path) -> Iterator[Job]:
    module, log = _large_game(scratch, 3000, 10)
    out, game = scratch / "imported", scratch / "bound"
    clear = partial(shutil.rmtree, out, ignore_errors=True)
    yield Job("import, 16 pieces", (*HEXREFEREE, "import", SMALL, out), prepare=clear)
    yield Job("import, 3,000 pieces and 9,801 hexes", (*HEXREFEREE, "import", module, out), prepare=clear)
    import_game(module, game)
    foreign.change_text(game / "game.toml", "# [rules.movement]", '[rules.movement]\norigin = "stand-in"')
    yield Job("audit through a binding, 5,000 drags", (*HEXREFEREE, "audit", log, "--game", game))
