import pytest
from support import awkward

from enforcement.events import Declaration, Remark, Roll, Transcript
from enforcement.readers.vassal_log import read_log
from enforcement.writers.vassal_log import write_log
from gamecore.loader import load_game

GAME = load_game(awkward.FOLDER)


def test_event_n_reads_back_at_step_n():
    written = awkward.every_kind_of_event(GAME)
    read = read_log(write_log(written), GAME)
    assert read.position == written.position
    assert awkward.bare(read.events) == written.events
    assert [event.step for event in read.events] == list(range(1, len(written.events) + 1))


@pytest.mark.parametrize("mid_phase", [False, True])
def test_a_game_in_progress_reads_back(mid_phase):
    position = awkward.start(GAME)
    position.has_past, position.mid_phase, position.moment = True, mid_phase, 3
    position.moved = frozenset({"b1"} if mid_phase else ())
    position.statuses["r2"] = frozenset({"spent", "cut-off"})
    position.variables["vp"] = -5
    events = [Declaration("attacker", ("b1",)), Declaration("target", ("r2",)), Roll("combat", (9,))]
    read = read_log(write_log(Transcript(GAME, position, events)), GAME)
    assert (read.position, awkward.bare(read.events)) == (position, events)
    assert [event.step for event in read.events] == ([0, 0, 1] if mid_phase else [1, 2, 3])


def test_a_remark_cannot_be_written():
    with pytest.raises(ValueError, match="Remark"):
        write_log(Transcript(GAME, awkward.start(GAME), [Remark("log.desync", "")]))
