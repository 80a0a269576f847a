"""Auditing a chain of logs, and whole events. The two rows of 200 games show the gain from a second core."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import HEXREFEREE, Job
from enforcement.simulator import simulate
from gamecore.loader import load_game
from gamecore.parallel import map_parallel
from tests.support.chains import emailed, write_all

GAMES, FEW, LOGS_A_GAME, STEPS_A_GAME = 200, 50, 4, 400


def jobs(scratch: Path) -> Iterator[Job]:
    event = scratch / "event"
    folders = [event / ("few" if seed < FEW else "rest") / str(seed) for seed in range(GAMES)]
    list(map_parallel(play, folders, "Simulating games"))
    play(scratch / "1000", logs=40, steps=None)
    yield Job("audit a whole game in 40 logs", (*HEXREFEREE, "audit", scratch / "1000", "--format", "json"))
    for count, folder, cores in ((FEW, event / "few", 2), (GAMES, event, 1), (GAMES, event, 2)):
        command = (*HEXREFEREE, "tournament", folder, "--jobs", str(cores), "--out", scratch / "out")
        yield Job(
            f"tournament, {count} games of {STEPS_A_GAME} steps in {LOGS_A_GAME} logs, --jobs {cores}",
            command,
            repeats=1,
        )


def play(folder: Path, logs: int = LOGS_A_GAME, steps: int | None = STEPS_A_GAME) -> None:
    """The folder's name is the seed."""
    seed = int(folder.name)
    transcript = simulate(load_game("ebb-and-flow"), seed).transcript
    transcript.events = transcript.events[:steps]
    cuts = [len(transcript.events) * part // logs for part in range(1, logs)]
    write_all(emailed(transcript, cuts, (f"Player {seed % 20}", f"Player {20 + seed % 23}")), folder)
