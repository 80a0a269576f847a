from pathlib import Path

import pytest

from gamecore.vassal.container import SavedGame
from gamecore.vassal.logfile import read_steps, write_steps
from gamecore.vassal.table import Table
from gamecore.vassal.undo import Undo, UndoTracker

LOGS = Path(__file__).parents[2] / "fixtures" / "engine-logs"


def follow(source):
    tracker = UndoTracker()
    undos = {step.number: undo for step in read_steps(SavedGame(source)) if (undo := tracker.follow(step))}
    return undos, tracker.undone


def move(piece, start=0, end=1):
    return [f"M/{piece}/Main/{end}/0/null/Main/{start}/0/null/pw"]


def undo(leaves):
    return ["UNDO\ttrue", *leaves, "UNDO\tfalse"]


def test_a_second_undo_does_an_undone_step_again():
    # A, B, undo, C, undo, undo
    assert follow(LOGS / "18-undo-retry-repeat.vlog") == (
        {3: Undo(2, 2), 5: Undo(4, 4), 6: Undo(3, 2, True)},
        {4},
    )


def test_every_undo_of_random_play_finds_its_target():
    undos, _ = follow(LOGS / "21-random-300.vlog")
    assert len(undos) > 20
    assert all(found.original for found in undos.values())


@pytest.mark.parametrize("name", ["11-undo-many", "12-undo-delete-replace"])
def test_an_undo_restores_the_places_from_before_its_target(name):
    table, tracker, places, checked = Table(), UndoTracker(), [], 0
    for step in read_steps(SavedGame(LOGS / f"{name}.vlog")):
        table.apply(step)
        places.append({piece.id: piece.place for piece in table.pieces.values()})
        if found := tracker.follow(step):
            assert places[-1] == places[found.target - 1]
            checked += 1
    assert checked >= 5


@pytest.mark.parametrize(
    ("steps", "undos", "undone"),
    [
        ([move("a"), undo(move("b", 1, 0))], {2: Undo(None, None)}, set()),
        ([move("a"), ["FLARE0\t1"], undo(move("a", 1, 0))], {3: Undo(1, 1)}, {1}),
        (
            [move("a"), move("b"), undo(move("b", 1, 0)), undo(move("b"))],
            {3: Undo(2, 2), 4: Undo(3, 2, True)},
            set(),
        ),
        ([[*move("a"), "CHAT* x"], ["CHAT* UNDO: * x", *move("a", 1, 0)]], {2: Undo(1, 1)}, {1}),
        ([["CHAT* 1"], ["CHAT* 6"], ["CHAT* UNDO: * 1"]], {3: Undo(1, 1)}, {1}),
        ([["CHAT&lt;Al&gt; - * UNDO: x"]], {}, set()),
    ],
    ids=["not in this log", "no inverse", "another player's undo", "no brackets", "by its words", "typed"],
)
def test_targets_are_checked_by_content(steps, undos, undone):
    assert follow(write_steps([], steps).encode()) == (undos, undone)
