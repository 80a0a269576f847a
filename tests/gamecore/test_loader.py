"""Loading, extending, origins and the fingerprint."""

from fractions import Fraction

import pytest
from support.games import append, change, extension, faults

from gamecore.errors import InputError
from gamecore.hexgrid import members
from gamecore.loader import load_game
from gamecore.origin import STAND_IN, Origin, parse_origin, weakest

PRINTED = Origin("printed", "box")


def test_the_model_holds_what_the_files_say(game):
    change(game / "counters.csv", ",9,1,2,1,8,", ",9,1,1/2,0.25,8,")
    loaded = load_game(game)
    at, board = loaded.place, loaded.board
    assert (board.terrain[at("0904")], board.names[at("904")]) == ("town", "Millbrook")
    assert (
        board.hexsides[at("0604"), at("0704")] == board.hexsides[at("0704"), at("0604")] == ("river", "road")
    )
    assert [loaded.place_id(hex) for hex in members(board.regions["west-edge"])][::7] == ["0101", "0108"]
    tanks, scouts = loaded.counters["red-tanks"], loaded.counters["red-scouts"]
    assert tanks.values == {"attack": (6, 3), "defence": (4, 2), "movement": (6, 6)}
    assert (scouts.value("attack"), scouts.value("defence")) == (Fraction(1, 2), Fraction(1, 4))
    assert [it.amount(loaded.spec.terrain["woods"].cost) for it in (tanks, scouts)] == [3, 2]
    assert loaded.tables["combat"].rows["6"] == ("DR", "DR", "DL", "DE", "DE", "DE")
    assert loaded.scenarios["crossing"].placements[-1][:4] == ("blue-tanks", "reserves", 0, 2)
    assert [(turn, phase.id) for turn, phase in loaded.moments[-2:]] == [(4, "blue-combat"), (4, "game-over")]


def test_what_is_no_game_is_named(tmp_path, game):
    with pytest.raises(InputError, match="did you mean 'ebb-and-flow'"):
        load_game("ebb-and-flo")
    with pytest.raises(InputError, match=r"the folder has no game\.toml"):
        load_game(tmp_path)
    change(game / "game.toml", "format = 1", "format = 2")
    with pytest.raises(InputError, match="upgrade hexreferee"):
        load_game(game)


def test_an_extension_changes_only_what_it_names(game, tmp_path):
    loaded = load_game(
        extension(
            game,
            tmp_path / "mine",
            '[terrain.hills]\ncost = 3\norigin = "printed box"\n',
            counters="id,attack,label,faction,remove,origin\nRED-1,5 3,(none),,,printed box\n"
            "red-2,,,,yes,\nred-9,1,,red,,stand-in\n",
            hexes="hex,terrain,origin\n904,hills,printed box\n",
            hexsides="hex,neighbour,feature,remove,origin\n0704,0604,river,x,\n0704,0604,road,,printed box\n",
            scenarios__crossing="counter,place,remove,origin\nred-2,,yes,\nred-1,0101,,printed box\n",
            tables__combat="die,3:1,origin\n1,DE,printed box\n",
        )
    )
    at, red, hills = loaded.place, loaded.counters["red-1"], loaded.spec.terrain["hills"]
    assert (red.values["attack"], red.values["defence"], red.label) == ((5, 3), (4, 2), "")
    assert [red.origins[it] for it in ("attack", "defence", "id")] == [PRINTED, STAND_IN, STAND_IN]
    assert {"red-2", "red-9"} & loaded.counters.keys() == {"red-9"}
    assert (hills.cost, hills.shift, hills.origin, hills.origins) == (
        3,
        -1,
        "stand-in",
        {"cost": "printed box"},
    )
    assert (loaded.board.terrain[at("0904")], loaded.board.names[at("0904")]) == ("hills", "Millbrook")
    assert loaded.board.hexsides[at("0604"), at("0704")] == ("road",)
    assert loaded.board.hexside_origins[at("0604"), at("0704"), "road"] == PRINTED
    assert loaded.tables["combat"].rows["1"] == ("AL", "AL", "AR", "DE", "DR", "DR")
    assert loaded.tables["combat"].origins["1"][2:4] == (STAND_IN, PRINTED)
    assert loaded.scenarios["crossing"].placements[0][:2] == ("red-1", at("0101"))


def test_extensions_stack_and_may_replace_a_file(game, tmp_path):
    headings = "hex,neighbour,feature,origin\n"
    middle = extension(
        game, tmp_path / "a", 'replaces = ["hexsides.csv"]\n', hexsides=f"{headings}101,102,road,stand-in"
    )
    top = extension(middle, tmp_path / "b", hexsides=f"{headings}102,103,road,stand-in")
    assert len(load_game(top).board.hexside_origins) == 2
    change(game / "game.toml", "format = 1", 'format = 1\nextends = "../b"')
    with pytest.raises(InputError, match="in a circle"):
        load_game(top)


def test_a_changed_value_cannot_borrow_the_old_origin(game, tmp_path):
    change(game / "game.toml", 'cost = 1, origin = "stand-in"', 'cost = 1, origin = "printed 3.1"')
    mine = extension(
        game,
        tmp_path / "mine",
        '[terrain]\nclear = { cost = 2 }\nhills = { name = "Downs" }\n',
        counters="id,attack,remove\nred-1,9,\nred-0,,yes",
        tables__combat="die,1:1\n1,DE",
    )
    assert [fault.partition(";")[0] for fault in faults(mine)] == [
        "counters.csv:2: the origin is missing",
        "counters.csv:3: there is no such row to remove",
        "game.toml:8: terrain.clear: the origin is missing",
        "tables/combat.csv:2: the origin is missing",
    ]


def test_origins():
    assert parse_origin(" PRINTED 5.7 ") == parse_origin("printed: 5.7") == Origin("printed", "5.7")
    assert parse_origin("Stand in") == parse_origin("standin") == STAND_IN
    assert str(parse_origin("derived history")) == "derived: history"
    for text in ("", "printed", "derived:", "guess", "printedx 1"):
        with pytest.raises(ValueError, match=r"printed 5\.7|official history"):
            parse_origin(text)
    assert weakest([PRINTED, Origin("derived", "map"), PRINTED]).kind == "derived"
    assert weakest([]) == STAND_IN


def test_a_column_may_have_an_origin_of_its_own(game):
    change(game / "counters.csv", "movement,origin", "movement,origin,Attack origin")
    change(game / "counters.csv", "4,stand-in", "4,stand-in,printed box")
    counters = load_game(game).counters
    assert (counters["red-1"].origins["attack"], counters["red-1"].origins["defence"]) == (PRINTED, STAND_IN)
    assert counters["red-2"].origins["attack"] == STAND_IN


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("game.toml", "armor = 3", "armor = 4"),
        ("game.toml", "limit = 2", "limit = 3"),
        ("game.toml", "turns = 4", "turns = 5"),
        ("game.toml", "stops = true", "stops = false"),
        ("game.toml", 'defender_loses = "all"', "defender_loses = 2"),
        ("game.toml", "0101..0108", "0101..0107"),
        ("game.toml", 'side = "red", does = ["move"]', 'side = "blue", does = ["move"]'),
        ("hexes.csv", "0101,clear", "0101,woods"),
        ("hexsides.csv", "0105,0205,road", "0105,0205,river"),
        ("counters.csv", "6 3", "6 2"),
        ("counters.csv", "Scouts,red", "Scouts,blue"),
        ("counters.csv", "cavalry", "armor"),
        ("tables/combat.csv", "1,AL", "1,AR"),
        ("tables/combat.csv", "5:1", "6:1"),
        ("scenarios/crossing.csv", "0303", "0302"),
        ("scenarios/crossing.csv", "reserves,2", "reserves,3"),
    ],
)
def test_the_fingerprint_changes_with_a_value(game, file, old, new):
    before = load_game(game).fingerprint
    change(game / file, old, new)
    assert load_game(game).fingerprint != before


def test_the_fingerprint_ignores_art_wording_origins_and_order(game, tmp_path):
    before = load_game(game).fingerprint
    for file, old, new in [
        ("art.toml", "hex_size = 104", "hex_size = 80"),
        ("game.toml", "River Crossing", "Over the River"),
        ("game.toml", 'version = "1.0"', 'version = "2"\ncredit = "Us"\nhow_to_play = ["Well"]'),
        ("game.toml", '"Woods", cost = { all = 2, armor = 3 }', '"Forest", cost = { all = 2, armor = 3 }'),
        ("game.toml", 'origin = "stand-in"', 'origin = "printed 1"\ndigits = 2'),
        ("game.toml", '"3.1"', '"9.9"'),
        ("game.toml", '"crossing.csv"', '"other.csv"'),
        ("counters.csv", "Red Tanks,red,armor,regiment,7", "Panzers,red,armor,regiment,VII"),
        ("hexes.csv", "Millbrook,stand-in", "Mill,printed map"),
        ("hexsides.csv", "0105,0205", "0205,0105"),
    ]:
        change(game / file, old, new)
    append(game / "sections.csv", "section,status,summary\n1.0,no-rule,Introduction\n")
    (game / "scenarios/crossing.csv").rename(game / "scenarios/other.csv")
    for sheet in game.rglob("*.csv"):
        headings, *rows = sheet.read_bytes().splitlines()
        sheet.write_bytes(b"\n".join([headings, *reversed(rows)]))
    assert load_game(game).fingerprint == load_game(extension(game, tmp_path / "same")).fingerprint == before


WEATHER = '\n[variables.weather]\nvalues = ["dry", "mud"]\norigin = "stand-in"\n'


@pytest.mark.parametrize(
    ("old", "new", "first", "second", "matters"),
    [
        ("all = 2, armor = 3", "all = 2, {}", "red = 1", "armor = 3", True),
        ("all = 2, armor = 3", "all = 2, {}", "mud = 4", "armor = 3", True),
        ("all = 2, armor = 3", "all = 2, {}", "red = 3", "armor = 3", False),
        ("all = 2, armor = 3", "all = 2, {}", "cavalry = 1", "armor = 3", False),
        ("all = 2, armor = 3", "all = 2, {}", '"red armor" = 1', "armor = 3", False),
        ("all = 2, armor = 3", "all = 2, {}", "mud = 4", "dry = 3", False),
        ('"River", cost = 2', '"River", cost = {{ {} }}', "red = 1", "armor = 3", True),
        ("limit = 2", "limit = {{ all = 2, {} }}", "red = 1", "armor = 3", True),
        ("limit = 2", "limit = 2\nsize = {{ all = 1, {} }}", "red = 1", "armor = 2", True),
        ('allowance = "movement"', "allowance = {{ all = 4, {} }}", "red = 5", "armor = 6", True),
        ('name = "The crossing"', "deploy = {{ {} }}", 'red = "west-edge"', 'armor = "east-edge"', True),
    ],
)
def test_the_fingerprint_covers_the_order_of_selectors_only_where_it_matters(
    game, old, new, first, second, matters
):
    append(game / "game.toml", WEATHER)
    one, other = new.format(f"{first}, {second}"), new.format(f"{second}, {first}")
    change(game / "game.toml", old, one)
    before = load_game(game).fingerprint
    change(game / "game.toml", one, other)
    assert (load_game(game).fingerprint != before) == matters


def test_the_fingerprint_is_the_same_in_every_release(tmp_path):
    """Logs carry it, so a new setting or a new way of working it out must leave it as it is."""
    (tmp_path / "game.toml").write_text(
        'format = 1\nid = "tiny"\nsides.a = {}\nvalues.combat = {}\n'
        'grid = { rows = 2, origin = "stand-in" }\n'
        'terrain.clear = { cost = "1/2", origin = "stand-in" }\nscenarios.one = { origin = "stand-in" }\n'
        'sequence = { phases = [{ id = "go" }], origin = "stand-in" }\nrules.zoc = { origin = "stand-in" }\n'
    )
    (tmp_path / "hexes.csv").write_text("hex,terrain,origin\n0101,clear,stand-in\n")
    (tmp_path / "counters.csv").write_text("id,faction,combat,origin\nu,a,2,stand-in\n")
    assert load_game(tmp_path).fingerprint == "6248aa35e1952600"
