"""Seeded damage to the text that our parsers read. Sequences, records and sheets have theirs beside them."""

import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st
from support import foreign
from support.foreign import Piece, layer, marker, prototype, tag
from support.frozen import FROZEN, PASSWORD

import hexreferee
from enforcement.policy import load_policy
from gamecore.catalogue import read_catalogue
from gamecore.errors import InputError
from gamecore.vassal import commands, pieces
from gamecore.vassal.container import SavedGame, write_archive, write_saved_game
from gamecore.vassal.logfile import read_steps
from gamecore.vassal.sequence import encode_chain

WORDS = [
    "",
    "0",
    "-1",
    "1e999",
    "nan",
    "0.0001",
    "9" * 30,
    "²",
    "null",
    "true",
    "x",
    "한",
    "$a$",
    "{a}",
    "../a",
]
MARKS = ["/", ";", ",", "\t", "\\", "'", '"', "\n"]


def damaged(text, fields=r"[^\s/;,\t=\"]+", junk=WORDS + MARKS):
    """The text, with up to three of its fields replaced."""
    spans = [match.span(match.lastindex or 0) for match in re.finditer(fields, text)]

    def apply(changes):
        result = text
        for (start, end), word in sorted(changes.items(), reverse=True):
            result = result[:start] + word + result[end:]
        return result

    return st.dictionaries(st.sampled_from(spans), st.sampled_from(junk), min_size=1, max_size=3).map(apply)


LOG = SavedGame(FROZEN / "logs" / "red.vlog")
LEAVES = {leaf[:4]: leaf for step in read_steps(LOG) for leaf in step.leaves if re.search(r"\w", leaf)}


@given(st.one_of([damaged(leaf) for leaf in LEAVES.values()]))
def test_a_command_is_read_or_refused_without_its_password(leaf):
    try:
        shown = repr(commands.parse(leaf))
    except commands.MalformedCommand as error:
        shown = str(error)
    assert PASSWORD not in shown


FIELDS = st.lists(st.sampled_from(WORDS + MARKS + ["a,b", "+x", "x+", "L"]), max_size=28).map(";".join)
KINDS = st.sampled_from(["emb", "emb2", "label", "obs", "hide", "mark", "PROP", "immob", "piece", ""])


@given(st.lists(st.tuples(KINDS, FIELDS, FIELDS), min_size=1, max_size=4), FIELDS)
def test_any_traits_give_a_piece_with_a_name_or_are_refused(traits, change):
    types = encode_chain([f"{kind};{fields}" for kind, fields, _ in traits] + ["piece;;;a.png;A"])
    with suppress(commands.MalformedCommand):
        piece = pieces.Piece("1", types, encode_chain([state for *_, state in traits] + ["Main;1;2;3"]))
        assert isinstance(piece.name(), str) and isinstance(piece.stacks, bool)
        piece.change(encode_chain([change] * len(traits) + ["Main;4;5;3"]), None)
        assert len(piece.layers()) <= len(traits) < len(piece.traits())


def build_file():
    tanks = Piece("Tanks", layer("b.png"), marker("Side", "Red"), prototype("Unit"), image="a.png", gpid="1")
    stack = tag("SetupStack", tanks.slot(), name="Start", owningBoard="Board", x=82, y=120)
    deck = tag("DrawPile", Piece("Chit", gpid="2").slot(), name="Cup", owningBoard="Board", x=400, y=50)
    components = (
        foreign.main_map(5, 4, foreign.zone("Dead", 280, 100, 400, 200), more=stack + deck),
        foreign.prototypes(Unit=[marker("Move", 4)]),
        foreign.roster("Red", "Blue"),
        foreign.tracker("Move", "Fight"),
    )
    return tag("GameModule", *components, name="Fuzz", version="1")


@settings(max_examples=40)
@given(damaged(build_file(), r'(?:="|[;,/\t])([^";,/\t<>]*)(?=[";,/\t])', [*WORDS, ";", ",", "\\"]))
def test_a_damaged_build_file_is_refused_or_imports_as_a_sound_game(text):
    pictures = {"images/a.png": foreign.png(), "images/b.png": foreign.png()}
    with TemporaryDirectory() as scratch:
        module, folder = Path(scratch, "m.vmod"), Path(scratch, "game")
        module.write_bytes(write_archive({"buildFile.xml": text.encode(), **pictures}))
        with suppress(InputError):
            hexreferee.lint(module)
        try:
            hexreferee.import_game(module, folder)
        except InputError:
            assert not folder.exists()
        else:
            assert hexreferee.check_game(folder) == []


GAME = hexreferee.load_game(FROZEN / "game")


@settings(max_examples=40)
@given(damaged("".join(LOG.text())[-9000:], r"[^/;\t\x1b\\]+"))
def test_a_damaged_log_of_ours_is_judged_or_refused_without_its_password(end):
    with TemporaryDirectory() as scratch:
        log = Path(scratch, "a.vlog")
        log.write_bytes(write_saved_game("".join(LOG.text())[:-9000] + end, LOG.metadata()))
        try:
            shown = repr(hexreferee.audit(log, GAME))
        except InputError as error:
            shown = str(error)
    assert PASSWORD not in shown and "internal" not in shown


POLICY = """event = "Cup"
undo = "noted"
[[dice]]
line = "* {player} throws {values}"
faces = 10
lowest = 0
[rulings.2a962c2e]
reason = "Agreed"
"""


@settings(max_examples=40)
@given(damaged(POLICY, junk=[*WORDS, *MARKS, "[]", "{}", "[[1]]", "1979-05-27"]))
def test_a_damaged_policy_is_applied_or_refused_by_name(text):
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, "policy.toml")).write_text(text, "utf-8")
        try:
            assert hexreferee.audit(LOG.name, GAME, policy=load_policy(path)).actions
        except InputError as error:
            assert "policy" in error.file


@given(damaged((FROZEN / "archive" / "catalogue.csv").read_text("utf-8-sig")))
def test_a_damaged_catalogue_is_refused_with_its_line_or_leads_only_to_masters(text):
    with TemporaryDirectory() as scratch:
        Path(scratch, "catalogue.csv").write_text(text, "utf-8")
        try:
            records = read_catalogue(Path(scratch))
        except InputError as error:
            assert error.place.startswith("line ")
        else:
            assert all(it.file.startswith("masters/") and ".." not in Path(it.file).parts for it in records)
