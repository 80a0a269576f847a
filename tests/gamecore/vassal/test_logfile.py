import contextlib
import io
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamecore.errors import InputError
from gamecore.vassal import container, logfile
from gamecore.vassal.commands import (
    Add,
    BoardPlace,
    Change,
    Chat,
    Move,
    Player,
    Remove,
    SetBoards,
    SetProperty,
    SetTurn,
    parse,
)
from gamecore.vassal.container import Metadata, SavedGame, write_archive, write_saved_game
from gamecore.vassal.logfile import read_steps, write_steps
from gamecore.vassal.sequence import encode

TEXT = write_steps(["CHAT서울"], [["null", "CHATü", "-/1"], ["-/2"]])
LEAVES = [["CHAT서울"], ["CHATü", "-/1"], ["-/2"]]
MODULE = Metadata("Game", "1.0", "3.7.26")


def leaves(content):
    return [step.leaves for step in read_steps(SavedGame(content))]


def masked(key):
    return bytes(byte ^ key for byte in TEXT.encode())


@pytest.mark.parametrize("chunk", [2, 6, 2**18])
@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize(
    "payload",
    [
        TEXT.encode(),
        b"!VCSK00" + masked(0).hex().encode(),
        b"!VCSKA7" + masked(0xA7).hex().upper().encode(),
        b"VOBS\xa7" + masked(0xA7),
    ],
    ids=["plain", "key 0", "capitals", "VOBS"],
)
def test_every_payload_form_wherever_chunks_end(payload, zipped, chunk, monkeypatch):
    monkeypatch.setattr(container, "_CHUNK_BYTES", chunk)
    assert leaves(write_archive({"savedGame": payload}) if zipped else payload) == LEAVES


def test_writing_holds_no_clock_and_reads_back():
    content = write_saved_game(TEXT, MODULE, "a <note>")
    assert {info.date_time for info in zipfile.ZipFile(io.BytesIO(content)).infolist()} == {
        (2000, 1, 1, 0, 0, 0)
    }
    assert content == write_saved_game(TEXT, MODULE, "a <note>")
    assert leaves(content) == LEAVES
    assert SavedGame(content).metadata() == MODULE
    assert SavedGame(content).metadata("savedata").description == "a <note>"


TREES = st.recursive(
    st.sampled_from(["", "a", "'a'", "\\a", "a\\b"]), lambda tree: st.lists(tree, min_size=2, max_size=3)
)


def flatten(tree):
    return [tree] if isinstance(tree, str) else [leaf for branch in tree for leaf in flatten(branch)]


def encode_tree(tree):
    return tree if isinstance(tree, str) else encode(map(encode_tree, tree), "\x1b")


@settings(max_examples=200)
@given(TREES)
def test_a_tree_gives_its_leaves_in_order(tree):
    # The engine decodes a leaf until nothing changes, which takes off a leaf's own quotes too.
    expected = [leaf.strip("'") for leaf in flatten(tree) if leaf]
    assert leaves(write_steps([encode_tree(tree)]).encode()) == [expected]


@pytest.mark.parametrize(
    "command",
    [
        Add("1", "piece;;;;a/b", "Main;1;2"),
        Remove("1"),
        Change("1", "a/b", "c"),
        Change("1", "a"),
        Move("1", "A/B", -1, 2, None, None, 0, 0, "2", "p/w"),
        Chat("* a\tb"),
        SetProperty("a;b", None, "c"),
        SetProperty("a", "", "c\td", "Main"),
        SetTurn("TurnTracker0", "0|1;0"),
        Player("pw", "Al", "Blue"),
        SetBoards("Main", (BoardPlace("a/b"), BoardPlace("c", 1, 0, True))),
    ],
)
def test_commands_survive(command):
    assert parse(command.text()) == command
    assert type(parse(command.text())) is type(command)


def test_no_repr_shows_a_password():
    texts = ["M/1/A/1/1/null/A/0/0/null/SECRET", "PLAYER\tSECRET\tAl\tBlue", "D/1/SECRET/b", "+/1/obs/SECRET"]
    snapshot = next(read_steps(SavedGame(write_steps(texts).encode())))
    assert "SECRET" not in repr([snapshot, snapshot.commands()])


def test_every_cut_of_a_file_is_refused():
    content = write_saved_game(TEXT, MODULE)
    for length in range(len(content)):
        with pytest.raises(InputError):
            leaves(content[:length])


def test_a_changed_byte_is_refused_or_harmless():
    content = write_saved_game(TEXT, MODULE)
    for index in range(len(content)):
        for bits in (0x01, 0xFF):
            with contextlib.suppress(InputError):
                assert (
                    leaves(content[:index] + bytes([content[index] ^ bits]) + content[index + 1 :]) == LEAVES
                )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"Dear opponent, here is my move", "not a VASSAL log"),
        (write_archive({"buildFile.xml": b""}), "no savedGame"),
        (b"begin_save\x1bCHATa", "cut short"),
        (b"!VCSK00" + masked(0).hex().encode()[:-1], "bad hex digits"),
        (TEXT.encode() + b"\x1b-/3", "after step 2: a command stands outside any step"),
        (b"begin_save\x1ba" + b"\\" * 501 + b"\x1bb\x1bend_save", "nested deeper"),
        (b"begin_save\x1b" + b"'" * 1200 + b"\x1bend_save", "nested deeper"),
    ],
    ids=range(7),
)
def test_damage_is_named(content, cause):
    with pytest.raises(InputError, match=cause):
        leaves(content)


def test_an_oversized_entry_is_refused_unread(monkeypatch):
    content = write_archive({"savedGame": b"begin_save" + bytes(2**24)})
    monkeypatch.setattr(container, "MAX_UNPACKED_BYTES", 2**23)
    tracemalloc.start()
    with pytest.raises(InputError, match="limit of 8 MiB"):
        leaves(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_an_oversized_group_is_refused(monkeypatch):
    monkeypatch.setattr(logfile, "MAX_GROUP_CHARACTERS", 2**20)
    with pytest.raises(InputError, match="limit of 1 MiB"):
        leaves(b"begin_save" + bytes(2**21))
