"""Logs that honest play does not give: each is a written log with steps removed, added or edited."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import awkward

from enforcement.events import (
    Correction,
    Move,
    PhaseChange,
    Position,
    Remark,
    Roll,
    StepChange,
    Transcript,
    ValueChange,
)
from enforcement.readers.log_identity import identify
from enforcement.readers.vassal_log import read_log
from enforcement.writers.vassal_log import write_log
from gamecore.errors import InputError
from gamecore.loader import load_game
from gamecore.vassal import commands
from gamecore.vassal.container import SavedGame
from gamecore.vassal.logfile import read_steps, write_steps

GAME = load_game(awkward.FOLDER)
at = GAME.place
OUT, ON = Move(("b1",), at("0499"), actor="blue"), Move(("b1",), at("0400"), actor="blue")


def steps_of(*events):
    """The leaves of the snapshot and of each step."""
    log = write_log(Transcript(GAME, awkward.start(GAME), list(events)))
    return [step.leaves for step in read_steps(SavedGame(log))]


def read(snapshot, *steps, game=GAME):
    """The events, with each remark as its rule and step."""
    events = read_log(write_steps(snapshot, steps).encode(), game).events
    return [(it.rule, it.step) if isinstance(it, Remark) else awkward.bare([it])[0] for it in events]


def undo(step):
    inverse = []
    for command in map(commands.parse, reversed(step)):
        if isinstance(command, commands.Move):
            inverse.append(commands.Move(command.id, *command[5:9], *command[1:5], command.password))
        elif isinstance(command, commands.Change | commands.SetProperty):
            inverse.append(command._replace(new=command.old, old=command.new))
        elif isinstance(command, commands.Chat):
            inverse.append(commands.Chat(f"* UNDO: {command.message}"))
    return ["UNDO\ttrue", *(command.text() for command in inverse), "UNDO\tfalse"]


def test_undone_steps_are_left_out_and_redone_ones_stand():
    snapshot, out, on = steps_of(OUT, ON)
    roll = steps_of(Roll("combat", (4,)))[1]
    assert read(snapshot, out, on, undo(on)) == [OUT]
    redone = out, on, undo(on), roll, undo(roll), undo(undo(on))
    assert read(snapshot, *redone) == [OUT, ON, ("log.undone-roll", 4)]


def test_an_undone_draw_is_reported_but_not_an_undone_return():
    drawn = Move(("chit-a",), at("0101"))
    snapshot, draw, back = steps_of(drawn, Move(("chit-a",), "cup"))
    assert read(snapshot, draw, undo(draw)) == [("log.undone-draw", 1)]
    assert read(snapshot, draw, back, undo(back)) == [drawn]


def test_a_missing_move_is_corrected():
    snapshot, _, on = steps_of(OUT, ON)
    corrected = [("log.desync", 1), Correction("b1", at("0499"), 0)]
    assert read(snapshot, on) == [*corrected, ON]
    assert read(snapshot, on, undo(on)) == corrected


def test_a_missing_loss_or_value_is_corrected():
    snapshot, _, _, out, second = steps_of(
        StepChange("b1", 1), ValueChange("vp", 5), OUT, ValueChange("vp", 6)
    )
    assert read(snapshot, out, second) == [
        *(("log.desync", 1), Correction("b1", at("0498"), 1), OUT),
        *(("log.desync", 2), ValueChange("vp", 5), ValueChange("vp", 6)),
    ]


def test_an_undo_of_something_else_is_corrected():
    snapshot, _, on = steps_of(OUT, ON)
    assert read(snapshot, undo(on)) == [("log.desync", 1), Correction("b1", at("0499"), 0)]


def test_a_drop_in_the_same_place_is_nothing():
    assert read(*steps_of(Move(("b1",), at("0498")), Move(("b3",), "reserve"))) == []


def test_a_move_of_a_whole_stack_moves_its_members():
    snapshot, out = steps_of(OUT)
    move = commands.parse(out[0])
    stack = next(leaf for leaf in snapshot if "/stack/" in leaf and move.id in leaf).split("/")[1]
    (event,) = read(snapshot, [move._replace(id=stack).text()])
    assert (set(event.units), event.to) == ({"b1", "b2"}, at("0499"))


@pytest.mark.parametrize("result", [None, "10", "3,3", "x"])
def test_a_roll_needs_its_die(result):
    snapshot, roll = steps_of(Roll("combat", (4,)))
    forged = [leaf for leaf in roll if "_result" not in leaf]
    forged += [commands.SetProperty("Dice_combat_result", "", result).text()] if result else []
    assert read(snapshot, forged) == [("log.desync", 1)]


def test_a_value_that_the_roll_does_not_give_is_a_change_of_its_own():
    snapshot, roll = steps_of(Roll("sky-2", (1, 2)))
    forged = [leaf.replace("mud-2", "007") for leaf in roll]
    assert read(snapshot, forged) == [Roll("sky-2", (1, 2)), ValueChange("sky-state", "007")]


def test_the_tracker_alone_changes_the_phase():
    snapshot, turn = steps_of(PhaseChange(2, actor="red"))
    assert read(snapshot, [leaf for leaf in turn if leaf.startswith("TURN")]) == [PhaseChange(2)]


def test_a_second_copy_of_a_counter_is_reported():
    snapshot, spare = steps_of(Move(("spare",), at("0101")))
    copy = commands.parse(spare[0])._replace(id="77").text()
    assert read(snapshot, spare, [copy])[1] == ("log.desync", 2)


def test_a_dropped_step_and_a_save_are_reported():
    snapshot, out = steps_of(OUT)
    assert read(snapshot, ["CHATone\x1btwo"], out) == [("log.dropped-step", 1), OUT]
    assert read(snapshot) == [("log.no-steps", 0)]


def test_a_shared_password_names_no_actor():
    snapshot, *steps = steps_of(OUT, PhaseChange(1, actor="red"))
    shared = [leaf.replace("player-red", "player-blue") for leaf in snapshot]
    assert [event.actor for event in read(shared, *steps)] == ["", ""]


def test_a_password_may_hold_any_character_and_is_not_kept():
    log = [
        [leaf.replace("player-blue", "se\\/cret" if at else "se/cret") for leaf in step]
        for at, step in enumerate(steps_of(OUT))
    ]
    assert read(*log) == [OUT]
    with pytest.raises(InputError, match="step 1") as error:
        read(log[0], [log[1][0].replace("/Main/", "/Main/x", 1)])
    assert "cret" not in str(error.value)


def test_other_data_is_never_judged_silently(tmp_path):
    other = load_game(awkward.edited_copy(tmp_path, "counters.csv", "3 2 1,3 2 1", "9 2 1,3 2 1"))
    assert read(*steps_of(OUT), game=other) == [("log.other-data", 0), OUT]
    with pytest.raises(InputError, match=r"not bundled.*--module.*--game"):
        read(*steps_of(OUT), game=None)


def test_new_art_does_not_move_the_pieces(tmp_path):
    (awkward.edited_copy(tmp_path, "game.toml", "format", "format") / "art.toml").write_text("hex_size = 60")
    assert read(*steps_of(OUT), game=load_game(tmp_path)) == [OUT]


def test_a_bundled_game_is_found_by_its_fingerprint(tmp_path):
    game = load_game("ebb-and-flow")
    log = write_log(Transcript(game, Position.of_scenario(game, game.scenarios["free"]), [PhaseChange(1)]))
    assert identify(log) == ("ebb-and-flow", game.fingerprint, "free")
    assert not read_log(log).position.has_past
    altered = "".join(SavedGame(log).text()).replace(game.fingerprint, "0" * 16)
    with pytest.raises(InputError, match=r"other data.*--module"):
        read_log(altered.encode())

    (tmp_path / "turn.vlog").write_bytes(log)
    script = (
        "import sys; from enforcement.readers.vassal_log import read_log; read_log(sys.argv[1]);"
        "sys.exit(bool({'lxml', 'PIL', 'shapely'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "turn.vlog"], check=True)


def test_a_foreign_log_names_its_module():
    with pytest.raises(InputError, match=r"'HexTest'.*replay"):
        read_log(awkward.FOLDER.parents[1] / "engine-logs" / "01-single-drag.vlog", GAME)


WHOLE = "".join(SavedGame(write_log(awkward.every_kind_of_event(GAME))).text())
FIELDS = [index for index, character in enumerate(WHOLE) if character in "/;\t\x1b|"]


@given(
    st.sampled_from(FIELDS), st.integers(0, 12), st.sampled_from(["", "/", "\t", ";", "'", "-9", "9" * 400])
)
def test_damage_gives_a_transcript_or_an_input_error(start, length, text):
    try:
        transcript = read_log((WHOLE[:start] + text + WHOLE[start + length :]).encode(), GAME)
    except InputError as error:
        assert "player-" not in str(error)
    else:
        assert "player-" not in repr(transcript.events)
