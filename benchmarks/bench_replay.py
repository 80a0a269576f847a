"""Replaying a log without rules."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import DATA, HERE, HEXREFEREE, Job

MODULE = HERE.parent / "tests" / "fixtures" / "engine-logs" / "hextest.vmod"


def jobs(scratch: Path) -> Iterator[Job]:
    for steps, goal in ((2000, None), (20000, 4)):
        command = (*HEXREFEREE, "replay", DATA / f"long-{steps}.vlog", "--format", "json")
        yield Job(f"replay, {steps:,} steps", command, goal)
        yield Job(f"replay with the module, {steps:,} steps", (*command, "--module", MODULE), goal)
