"""Times whole processes against the floor: floor.py's time on long-20000.vlog, taken in the same run."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

HERE = Path(__file__).parent
DATA = HERE / "data"
FLOOR = (sys.executable, HERE / "floor.py", DATA / "long-20000.vlog")
HEXREFEREE = (sys.executable, "-m", "hexreferee")
MOST_REPEATS, ENOUGH_SECONDS = 10, 8

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Job:
    """A command to time. A benchmark module offers `jobs(scratch: Path) -> Iterable[Job]`."""

    name: str
    command: Command
    goal: float | None = None
    """In floors."""
    prepare: Callable[[], object] | None = None
    """Runs untimed before each repeat."""
    repeats: int = 3
    """At least. A quick job is repeated more."""


def wall_seconds(command: Command) -> float:
    start = time.perf_counter()
    finished = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if finished.returncode not in (0, 1) or b"Traceback" in finished.stderr:
        sys.exit(finished.stderr.decode(errors="replace"))
    return time.perf_counter() - start


def peak_mebibytes(command: Command) -> float:
    """Resident memory of the process and its workers, sampled in a run of its own."""
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        except psutil.Error:
            continue
    return peak / 2**20


def measure(job: Job) -> tuple[float, float]:
    """The job's best time in floors, and its peak memory in MiB. Job and floor take turns."""
    prepare = job.prepare or (lambda: None)
    floors, times = [wall_seconds(FLOOR) for _ in range(2)], []
    while len(times) < job.repeats or (len(times) < MOST_REPEATS and sum(times) < ENOUGH_SECONDS):
        floors.append(wall_seconds(FLOOR))
        prepare()
        times.append(wall_seconds(job.command))
    prepare()
    return min(times) / min(floors), peak_mebibytes(job.command)
