"""Whole legal games from the simulator, dragged out on a publisher's module that records no intent."""

import shutil

import pytest
from support import foreign

from enforcement.audit import judge
from enforcement.events import Move, PhaseChange, Roll
from enforcement.foreign.reader import read_foreign_logs
from enforcement.simulator import simulate
from exporter.importer import import_game
from gamecore.folder import BUNDLED
from gamecore.loader import load_game

GAME = "ebb-and-flow"


def bind(folder, game, clock):
    """The module's map and counters are the same as those on which the games were played."""
    boxes = [
        foreign.zone(box.name, 2510, 100 * at, 2700, 100 * at + 100)
        for at, box in enumerate(game.spec.boxes.values())
    ]
    pieces = [foreign.Piece(counter.name) for counter in game.counters.values()]
    parts = [foreign.palette(All=pieces), foreign.main_map(48, 22, *boxes)]
    if clock != "nothing":
        parts.append(
            foreign.tracker(*(phase.name for phase in game.spec.sequence.phases if clock == "phases"))
        )
    import_game(foreign.write_module(folder / "m.vmod", *parts), folder / "game", rules=GAME)
    for name in "hexes.csv", "hexsides.csv":
        shutil.copy(BUNDLED / GAME / name, folder / "game")
    foreign.change_text(folder / "game/binding.toml", "complete = false", "complete = true")
    return load_game(folder / "game")


def dragged_out(transcript):
    game = transcript.game

    def point(place):
        return (
            game.grid.names[place]
            if isinstance(place, int)
            else (2600, 100 * [*game.spec.boxes, None].index(place) + 50)
        )

    def time(moment):
        turn, phase = game.moments[min(moment, len(game.moments) - 2)]
        return turn, game.spec.sequence.phases.index(phase)

    places = transcript.position.places
    setup = {id: (foreign.Piece(it.name), point(places.get(id))) for id, it in game.counters.items()}
    log = foreign.Log(setup, turn=time(transcript.position.moment))
    for event in transcript.events:
        if isinstance(event, Move):
            log.drag_stack(event.units, point(event.to))
        elif isinstance(event, PhaseChange):
            log.turn(*time(event.moment))
        elif isinstance(event, Roll):
            log.roll()
    return log.bytes()


@pytest.fixture(scope="module")
def log():
    return dragged_out(simulate(load_game(GAME), 1).transcript)


@pytest.mark.parametrize("clock", ["phases", "turns", "nothing"])
def test_nothing_is_called_illegal(tmp_path, log, clock):
    result = judge(read_foreign_logs([log], bind(tmp_path, load_game(GAME), clock)))
    assert not result.incomplete
    assert result.actions > 100
    assert [finding.message for finding in result.findings if finding.verdict == "illegal"] == []
