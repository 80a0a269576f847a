import json
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from gamecore.vassal.pieces import Piece
from gamecore.vassal.sequence import decode, decode_chain, encode, encode_chain

TRUTH = json.loads((Path(__file__).parents[2] / "fixtures" / "sequence-truth.json").read_bytes())
TOKENS = st.text("a;\t'\\", max_size=6).filter(lambda token: not token.endswith("\\"))


def test_matches_the_engine_in_both_directions():
    assert len(TRUTH["rows"]) > 1000
    for tokens, encoded, decoded in TRUTH["rows"]:
        assert encode(tokens, ";") == encoded
        assert decode(encoded, ";") == decoded


@given(st.lists(TOKENS, min_size=1))
def test_tokens_survive(tokens):
    assert decode(encode(tokens, ";"), ";") == tokens


@settings(max_examples=400)
@given(st.lists(TOKENS, min_size=1, max_size=6))
@example(["a", "\tb", "c"])
@example(["a", "'b", "c'"])
def test_chains_survive(traits):
    assert decode_chain(encode_chain(traits), len(traits)) == traits


@settings(max_examples=200)
@given(st.lists(TOKENS, max_size=5), st.sampled_from(["", ";1;note;a\tb", ";1;note;it's'"]))
def test_a_piece_keeps_awkward_states(outer, persistent):
    states = [*outer, "Main;3;4;9" + persistent]
    piece = Piece("1", encode_chain(["PROP;p"] * len(outer) + ["piece;;;;A"]), encode_chain(states))
    assert piece.place == ("Main", 3, 4)
    assert [trait.state for trait in piece.traits()] == states
    old = ["stale"] * len(outer) + states[-1:]
    piece.change(encode_chain(["new", *old[1:]] if outer else old), encode_chain(old))
    assert [trait.state for trait in piece.traits()] == (["new", *states[1:]] if outer else states)
