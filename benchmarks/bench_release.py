"""Linting, comparing, checking and releasing."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.bench_build import ready_art
from benchmarks.measure import HEXREFEREE, Job, wall_seconds


def jobs(scratch: Path) -> Iterator[Job]:
    for counters in 1200, 12000:
        game = ready_art(scratch / str(counters), counters)
        old, new = (game / out / "ready-art.vmod" for out in ("old", "new"))
        wall_seconds((*HEXREFEREE, "build", game, "--out", old.parent))
        shutil.copyfile(game / "art" / "1.png", game / "art" / "0.png")
        with (game / "counters.csv").open("a", encoding="utf-8") as file:
            file.write("new,New unit,red,art/2.png,stand-in\n")
        build = (*HEXREFEREE, "build", game, "--out", new.parent)
        wall_seconds(build)
        yield Job(f"lint a module of {counters:,} counters", (*HEXREFEREE, "lint", new), repeats=2)
        yield Job(f"diff two modules of {counters:,} counters", (*HEXREFEREE, "diff", old, new), repeats=2)
        yield Job(f"build --check of {counters:,} counters", (*build, "--check"), repeats=2)
    out = scratch / "release"
    for name in "ebb-and-flow", "next-war-korea":
        release = (*HEXREFEREE, "release", name, "--out", out)
        yield Job(f"release {name}", release, prepare=partial(shutil.rmtree, out, True), repeats=2)
