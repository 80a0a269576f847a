"""Building for the tabletops other than VASSAL, and for print."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import HEXREFEREE, Job, wall_seconds

TARGETS = ("vtt", "tts", "zuntzu", "print")


def jobs(scratch: Path) -> Iterator[Job]:
    for game in ("ebb-and-flow", "next-war-korea"):
        out = scratch / f"targets-{game}"
        build, clear = (*HEXREFEREE, "build", game, "--out", str(out)), partial(shutil.rmtree, out, True)
        for target in TARGETS:
            yield Job(f"build {game} for {target}", (*build, f"--target={target}"), prepare=clear, repeats=2)
        every = (*build, *(f"--target={target}" for target in TARGETS))
        yield Job(f"build {game} for all four", every, prepare=clear, repeats=2)
        yield Job(f"rebuild {game} for all four", every, prepare=partial(wall_seconds, every), repeats=2)
