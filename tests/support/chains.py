"""Cuts a simulated game into the logs that two players would have exchanged."""

from itertools import pairwise

from enforcement.writers.vassal_log import _Writer
from gamecore.vassal.commands import Player


def emailed(transcript, cuts, players=("Ann", "Bob")):
    """The bytes of each log. `cuts` are counts of events."""
    writer, events, logs = _Writer(transcript), transcript.events, []
    sides = zip(writer.sides.items(), players, strict=False)
    seats = [Player(f"player-{id}", player, side).text() for (id, side), player in sides]
    for start, end in pairwise([0, *cuts, len(events)]):
        snapshot = writer.save.snapshot(seats)
        logs.append(writer.save.write(snapshot, [list(writer.step(event)) for event in events[start:end]]))
    return logs


def write_all(logs, folder):
    """Under names that say nothing of their order."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{at * 7919 % 10007:05}.vlog" for at in range(1, len(logs) + 1)]
    for path, log in zip(paths, logs, strict=True):
        path.write_bytes(log)
    return paths
