"""A module of Ebb & Flow that hexreferee did not build, with a map and values of its own."""

import pytest
from support.foreign import (
    Log,
    Piece,
    change_rows,
    change_text,
    layer,
    main_map,
    marker,
    palette,
    png,
    read_rows,
    roster,
    tag,
    tracker,
    write_module,
    zone,
)
from support.vassal import Vassal, needs_vassal

from enforcement.audit import audit
from exporter.importer import import_game
from gamecore.errors import InputError
from gamecore.loader import load_game

US = Piece("3 Inf", layer("back.png"), marker("Combat", 9), gpid="1")
ROK = Piece("3 Inf", image="rok.png", gpid="2")
CHINESE = Piece("187th Div", gpid="3")
OTHERS = [Piece("187 Abn", gpid="4"), Piece("Wolfpack", gpid="5")]
NAME = "Ebb and Flow"


def publish(folder, columns=48, more=""):
    pieces = palette(US=[US, *OTHERS], ROK=[ROK], Chinese=[CHINESE], Markers=[Piece("Beachhead", gpid="6")])
    board = main_map(columns, 22, zone("UN Holding Box", 2510, 0, 2700, 200), more=more)
    parts = (
        roster("United Nations", "Communists"),
        pieces,
        board,
        tracker("UN move or combat", "UN combat or move", "Rest"),
    )
    files = {
        f"images/{name}.png": png()
        for name in ("3 Inf", "back", "rok", "187th Div", "187 Abn", "Wolfpack", "Beachhead")
    }
    return write_module(folder / "theirs.vmod", *parts, files=files, name=NAME)


@pytest.fixture
def game(tmp_path):
    import_game(publish(tmp_path), tmp_path / "game", rules="ebb-and-flow")
    return tmp_path / "game"


def play(start="3005", turn=2):
    return Log({"us": (US, start), "china": (CHINESE, "0110")}, turn=(turn, 0), name=NAME)


def verdicts(game, log):
    result = audit(log.write(game.parent / "a.vlog"), game)
    assert not result.incomplete
    return [f"{finding.verdict} {finding.rule}" for finding in result.findings]


def paint(game):
    def hex_of(row):
        terrain = "mountain" if row["hex"] >= "40" else "clear"
        return {
            "terrain": terrain,
            "origin": "printed map",
            "regions": "coastal south" * (row["hex"] == "4822"),
            "regions_origin": "printed map",
        }

    change_rows(game / "hexes.csv", hex_of)
    change_text(game / "binding.toml", "complete = false", "complete = true")


def test_pieces_are_matched_and_none_of_our_guesses_remain(game):
    counters = [row["counter"] for row in read_rows(game / "binding/pieces.csv")]
    assert counters == ["us-3", "us-187", "", "rok-3", "c-187", "beachhead"]
    bound = load_game(game)
    assert set(bound.board.terrain.values()) == {"unknown"}
    assert not bound.board.hexsides
    assert not bound.board.regions["coastal"]
    assert bound.counters["us-3"].values == {"combat": (9, 9)}
    assert all(
        it.origins["combat"].kind == "printed"
        for it in bound.counters.values()
        if it.values and it.id != "us-3"
    )
    assert not any(scenario.placements for scenario in bound.scenarios.values())


def test_before_the_map_is_entered_only_distance_accuses(game):
    """10 MP in clear weather, doubled in column (5.7, 9.6)."""
    assert load_game("ebb-and-flow").board.terrain[load_game(game).place("4505")] == "sea"
    assert verdicts(game, play().drag("us", "4505")) == []
    assert verdicts(game, play("2005").drag("us", "4005")) == []
    assert verdicts(game, play("2005").drag("us", "4105")) == ["illegal move.allowance"]


def test_moves_are_judged_on_the_publisher_s_map(game):
    """A mountain costs the UN 4 MP."""
    paint(game)
    assert verdicts(game, play("4005").drag("us", "4505")) == []
    assert verdicts(game, play("4005").drag("us", "4605")) == ["illegal move.allowance"]


def test_a_side_moves_in_only_one_of_its_two_phases(game):
    assert verdicts(game, play("0505").drag("us", "2005").turn(2, 1).drag("us", "3505")) == [
        "illegal move.allowance"
    ]


def test_the_holding_box_is_reached_by_the_south_edge(game):
    paint(game)
    assert verdicts(game, play("3020").drag("us", (2600, 100))) == []
    assert verdicts(game, play("3001").drag("us", (2600, 100))) == ["illegal move.allowance"]


def test_a_counter_without_a_piece_might_give_supply(game):
    """Sea cuts the unit off, which halves its 10 MP (7.7)."""
    paint(game)
    change_rows(game / "hexes.csv", lambda row: {"terrain": "sea"} if row["hex"].endswith("15") else {})
    assert verdicts(game, play().drag("us", "3505")) == []
    assert verdicts(game, play().drag("us", "3605")) == ["unverifiable supply.movement"]


def test_regrouping_on_turn_four_is_no_move(game):
    assert verdicts(game, play("0505", turn=4).turn(4, 2).drag("us", "4505")) == [
        "unverifiable move.allowance"
    ]


def test_a_map_that_lacks_the_rulebook_s_hexes_is_refused(tmp_path):
    with pytest.raises(InputError, match="no hex 4622"):
        import_game(publish(tmp_path, columns=30), tmp_path / "game", rules="ebb-and-flow")


@needs_vassal
def test_a_log_recorded_in_vassal(tmp_path):
    stack = tag(
        "SetupStack", Piece("6 ROK", image="rok.png", gpid="7").slot(), x=238, y=270, owningBoard="Board"
    )
    module = publish(tmp_path, more=stack)
    import_game(module, tmp_path / "game", rules="ebb-and-flow")
    with Vassal(module) as vassal:
        vassal.start("New Game", side="United Nations")
        vassal.begin_log(tmp_path / "a.vlog")
        vassal.drag("6 ROK", "4005")
        vassal.undo()
        vassal.drag("6 ROK", "2605")
        vassal.end_log()
    (finding,) = audit(tmp_path / "a.vlog", tmp_path / "game").findings
    assert (finding.verdict, finding.units, finding.hexes) == ("illegal", ("rok-6",), ("0505", "2605"))
