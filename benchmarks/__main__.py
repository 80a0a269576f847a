"""Runs the benchmarks: `python -m benchmarks [SUBJECT...]`, where a subject is a bench_*.py module."""

import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import FLOOR, HERE, measure, peak_mebibytes, wall_seconds

subjects = sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
floor = min(wall_seconds(FLOOR) for _ in range(5))
print(f"One floor: {floor:.2f} s, {peak_mebibytes(FLOOR):.0f} MiB\n")
print("| Job | Floors | Goal | Peak MiB |\n|---|---|---|---|")
for subject in subjects:
    with TemporaryDirectory() as scratch:
        for job in import_module(f"benchmarks.bench_{subject}").jobs(Path(scratch)):
            floors, memory = measure(job)
            print(f"| {job.name} | {floors:.2f} | {job.goal or ''} | {memory:.0f} |", flush=True)
