import contextlib
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.records import game_named, transcript_of

from enforcement.audit import judge
from enforcement.events import Remark
from enforcement.readers.record import parse_record
from enforcement.writers.record import write_record
from gamecore.errors import InputError

MANUAL = (Path(__file__).parents[3] / "docs" / "records.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```text\n(.*?)```", MANUAL, re.DOTALL)
START = "game ebb-and-flow\nscenario historical\nplay\n"


@pytest.mark.parametrize(("example", "actions"), list(zip(EXAMPLES, (3, 1), strict=True)))
def test_the_manual_shows_legal_play(example, actions):
    audit = judge(transcript_of(example + "next\n"))
    assert (audit.actions, audit.findings) == (actions, [])


def test_a_record_as_people_type_it_reads_like_a_clean_one(run, tmp_path):
    typed = (
        EXAMPLES[0].upper().replace("GAME ", "Game: ").replace("C-190 C-191 C-192", "c-190, c-191 and\tc-192")
    )
    (tmp_path / "typed.txt").write_bytes(("\ufeff" + typed.replace("\n", "  \r\n\r\n")).encode())
    (tmp_path / "clean.txt").write_text(EXAMPLES[0])
    typed, clean = (
        re.sub("#.*", "", run("record", tmp_path / name).stdout) for name in ("typed.txt", "clean.txt")
    )
    assert typed == clean != ""


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (START + "mvoe c-29 to 2112", "line 4: unknown action 'mvoe'; did you mean 'move'?"),
        (START + "\nmove c-92 to 2112", "line 5: unknown counter 'c-92'"),
        (START + "move c-29 2112", "line 4: unknown counter '2112'"),
        (START + "move c-29 to 9999", "line 4: hex '9999' is off the map"),
        (START + "roll weather 7", "line 4: the roll is '7'; use a whole number from 1 to 6"),
        (START + "attack 0802 with c-29", "line 4: there is no enemy unit in 0802"),
        (START + "lose c-29 5", "line 4: the number of steps is '5'; use a whole number from 1 to 4"),
        (START + "next setup", "line 4: the game has no such phase left"),
        (START + "roll weather 1 2", "line 4: '2' is one word too many"),
        (
            "game ebb-and-flow\nhexside river 0101/0505\nplay",
            "line 2: '0101/0505' is not two hexes that touch",
        ),
        ("game ebb-and-flow\nunit us-22 0802 combat=3\nplay", "line 2: a new unit needs faction= or like="),
        ("game ebb-and-flow\nturn 4\nphase weather\nplay", "line 4: turn 4 has no phase 'weather'"),
        ("format 2\n" + START, "line 1: the record has a later format"),
        ("game ebb-and-flow", "neither a VASSAL log nor a record"),
    ],
)
def test_an_error_names_its_line(text, error):
    with pytest.raises(InputError, match=re.escape(error)):
        transcript_of(text)


def test_a_record_changes_only_its_own_copy_of_the_game():
    game = game_named("ebb-and-flow")
    terrain = dict(game.board.terrain)
    transcript_of("game ebb-and-flow\nterrain sea 2220\nunit us-2 2221 combat=1\nplay")
    assert (game.board.terrain, game.counters["us-2"].value("combat")) == (terrain, 8)


def test_quotes_and_comment_marks_in_a_remark_stay_text():
    transcript = transcript_of(START)
    transcript.events.append(Remark("log.desync", 'He said "play # 2", then: left', ("c-29",)))
    (remark,) = transcript_of(write_record(transcript)).events
    assert (remark.message, remark.units) == (transcript.events[0].message, ("c-29",))


WORDS = sorted(
    {*re.findall(r"[\w./=-]+", " ".join([*EXAMPLES, *re.findall(r"\| `(.*?)\|", MANUAL)])), '"', "-1"}
)
LINES = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join), max_size=3)


@given(LINES, LINES)
def test_any_words_give_a_transcript_or_an_input_error(position, actions):
    with contextlib.suppress(InputError):
        text = "\n".join(["scenario historical", *position, "play", *actions])
        assert not judge(parse_record(text, game=game_named("ebb-and-flow"))).incomplete
