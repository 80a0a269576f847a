import json
import zipfile
from pathlib import Path

import pytest
from support.foreign import (
    Log,
    Piece,
    centre,
    change_rows,
    change_text,
    hexes,
    layer,
    main_map,
    marker,
    palette,
    png,
    prototype,
    prototypes,
    read_rows,
    roster,
    tag,
    tracker,
    window,
    write_extension,
    write_module,
    zone,
)

from exporter.build import build
from exporter.importer import import_game
from gamecore.errors import InputError
from gamecore.foreign.binding import load_binding
from gamecore.layout import Layout
from gamecore.loader import check_game, load_game

FIXTURES = Path(__file__).parents[2] / "fixtures"
TANK = Piece("1st Tank", prototype("Red"), layer("back.png"), marker("Move", 6), gpid="1")
GUARD = Piece("Guard", marker("Side", "Blue"), marker("Move", 3), marker("DRM", -1), gpid="2")


def imported(tmp_path, *components, files=None, **options):
    module = write_module(tmp_path / "m.vmod", *components, files=files)
    report = import_game(module, tmp_path / "game", **options)
    return load_game(tmp_path / "game"), report.as_text()


def place_at(game, *point):
    place = load_binding(game).places.at(("Main", *point))
    return place and game.place_id(place)


@pytest.mark.parametrize("share", range(2))
def test_hexes_have_the_engine_s_numbers_and_neighbours(tmp_path, share):
    """The truth is VASSAL's own, for random grids: sideways, descending, lettered and turned round."""
    same = 0
    for at, case in enumerate(json.loads((FIXTURES / "grid-truth.json").read_bytes())["cases"][share:60:2]):
        grid, folder = case["grid"], tmp_path / str(at)
        settings = {key: value for key, value in grid.items() if key != "o"}
        board = tag(
            "Board",
            tag("HexGrid", tag("HexGridNumbering", **settings), **settings),
            name="A",
            width=grid["W"],
            height=grid["H"],
        )
        setup = tag("setup", f"MainBoardPicker\tA{'/rev' * grid['rev']}\t0\t0")
        folder.mkdir()
        game, report = imported(
            folder, window("Main", setup, board, edgeWidth=grid["o"][0], edgeHeight=grid["o"][1])
        )
        places = load_binding(game).places
        found = {
            (x, y): (places.at(("Main", x, y)), name)
            for *_, x, y, name in case["points"]
            if name != "offboard"
        }
        found = {point: pair for point, pair in found.items() if pair[0]}
        assert len(found) > 5
        assert len({hex for hex, _ in found.values()}) == len({name for _, name in found.values()})
        for (x, y), (a, _) in found.items():
            for (u, v), (b, _) in found.items():
                apart = ((x - u) ** 2 + (y - v) ** 2) ** 0.5 / grid["dy"]
                assert game.grid.touch(a, b) == (0.5 < apart < 1.3)
        if "hex numbers" not in report:
            same += 1
            zeros = "0" if "leading zeros" in report else ""
            for hex, name in found.values():
                assert game.grid.names[hex].replace(zeros, "") == name.replace(zeros, "")
    assert same >= 10


def test_pieces_become_counters_with_faces_sides_and_values(tmp_path):
    pieces = palette(Units=[TANK, GUARD, Piece("Stranger")], Markers=[Piece("Red control")])
    pictures = {f"images/{name}.png": png() for name in ("1st Tank", "back")}
    game, report = imported(
        tmp_path, roster("Red", "Blue"), prototypes(Red=[]), pieces, main_map(), files=pictures
    )
    tank, guard, stranger, control = game.counters.values()
    assert (tank.kind, tank.side, tank.steps, tank.values["movement"]) == ("unit", "red", 2, (6, 6))
    assert [game.layers[-1].read(name) for name in tank.art] == [png(), png()]
    assert (guard.side, guard.steps, guard.art, guard.origins["movement"].kind) == ("blue", 1, (), "derived")
    assert stranger.kind == control.kind == "marker"
    assert "gives them one: Stranger" in report
    assert "Guard.png" in report


def test_zones_decks_and_other_maps_become_boxes(tmp_path):
    zones = (
        zone("Reserve", 1050, 0, 1200, 100),
        tag("Zone", name="Stray click", path="5,5;9,9"),
        zone("Turn track", 1050, 100, 1200, 200),
        zone("Dead pile", 1050, 200, 1200, 300),
    )
    deck = tag("DrawPile", tag("CardSlot", Piece("Rain").definition()), name="Cup", x=1100, y=500)
    stack = tag("SetupStack", GUARD.slot(), x=centre("0304")[0], y=centre("0304")[1])
    game, _ = imported(
        tmp_path, main_map(20, 10, *zones, more=deck + stack), window("Sea zones", tag("Board", name="S"))
    )
    points = (1100, 50), (1100, 150), (1100, 500), (1300, 50), centre("2010")
    assert [place_at(game, *point) for point in points] == ["reserve", None, "cup", None, "2010"]
    assert load_binding(game).places.at(("Main", 1100, 250)) == "dead"
    assert load_binding(game).places.at(("Map1", 5, 5)) == "sea-zones"
    assert len(game.board.terrain) == 200 == game.board.regions["field"].bit_count()
    start = {at.counter: game.place_id(at.place) for at in game.scenarios["new-game"].placements}
    assert start == {"rain": "cup", "guard": "0304"}


def test_a_saved_set_up_gives_copies_losses_and_the_time(tmp_path):
    tank = Piece("1st Tank", layer("back.png", level=1), gpid="1")
    setup = {"1": (GUARD, "0101"), "2": (GUARD, "0202"), "3": (tank, "0303"), "4": (Piece("Ghost"), "0404")}
    save = Log(setup, ["Red"], turn=(3, 1)).bytes()
    setups = (
        tag("PredefinedSetup", name="Day 3", file="3.vsav"),
        tag("PredefinedSetup", name="Lost", file="4.vsav"),
    )
    parts = (
        roster("Red", "Blue"),
        palette(A=[TANK, GUARD]),
        main_map(),
        tracker("Red movement", "Blue combat"),
    )
    game, report = imported(tmp_path, *parts, *setups, files={"3.vsav": save})
    scenario = game.scenarios["day-3"]
    assert [(at.counter, game.place_id(at.place), at.losses) for at in scenario.placements] == [
        ("guard", "0101", 0),
        ("guard_2", "0202", 0),
        ("piece-1st-tank", "0303", 1),
        ("ghost", "0404", 0),
    ]
    assert (scenario.spec.turn, scenario.spec.phase) == (3, "blue-combat")
    assert [(it.side, it.does) for it in game.spec.sequence.phases] == [
        ("red", ["move"]),
        ("blue", ["attack"]),
    ]
    assert "Lost (the module has no 4.vsav)" in report
    assert not any(b"hush" in path.read_bytes() for path in (tmp_path / "game").rglob("*.*"))


def test_sheets_keep_their_own_numbers(tmp_path):
    west = zone("West", 0, 0, 264, 300, hexes(), locationFormat="W$gridLocation$")
    east = zone("East", 264, 0, 524, 300, hexes(hOff=-4), locationFormat="E$gridLocation$")
    game, _ = imported(
        tmp_path, window("Main", tag("Board", tag("ZonedGrid", west, east), name="A", width=530, height=300))
    )
    assert [place_at(game, *centre(hex)) for hex in ("0502", "0602")] == ["W0502", "E0102"]
    assert game.grid.touch(game.place("W0502"), game.place("E0102"))


def test_boards_side_by_side_make_one_map(tmp_path):
    boards = [tag("Board", hexes(), name=name, width=208, height=200) for name in "ABC"]
    game, report = imported(tmp_path, window("Main", *boards), boards=["C", "A"])
    import_game(tmp_path / "m.vmod", tmp_path / "turned", boards=["A/rev"])
    assert place_at(load_game(tmp_path / "turned"), 208 - 30, 200 - 30) == "0101"
    assert [place_at(game, *centre(hex)) for hex in ("0402", "0502")] == ["1-0402", "2-0102"]
    assert "--board can choose: B" in report
    with pytest.raises(InputError, match="no board 'D'"):
        import_game(tmp_path / "m.vmod", tmp_path / "other", boards=["D"])


@pytest.mark.parametrize("stagger", [False, True])
def test_the_picture_is_aligned_and_the_game_builds(tmp_path, stagger):
    board = tag("Board", hexes(stagger=stagger), name="A", image="map.png")
    game, _ = imported(
        tmp_path, window("Main", board), palette(A=[GUARD]), files={"images/map.png": png((400, 300))}
    )
    for hex in "0102", "0203", "0504":
        assert game.place_id(Layout(game).place_at(*centre(hex))) == place_at(game, *centre(hex))
        assert Layout(game).centre(game.place(place_at(game, *centre(hex)))) == centre(hex)
    assert build(game, tmp_path / "out")


def test_extensions_add_pieces_and_an_unpacked_module_imports_alike(tmp_path):
    module = write_module(tmp_path / "m.vmod", main_map(), palette(A=[GUARD]))
    extension = write_extension(
        tmp_path / "m_ext" / "x.vmdx", {"": palette(B=[TANK])}, {"images/1st Tank.png": png()}
    )
    zipfile.ZipFile(module).extractall(tmp_path / "unpacked")
    import_game(module, tmp_path / "a")
    import_game(tmp_path / "unpacked", tmp_path / "b", extensions=[extension])
    game = load_game(tmp_path / "a")
    assert game.counters["piece-1st-tank"].art
    assert game.fingerprint == load_game(tmp_path / "b").fingerprint


def test_awkward_names_stay_text_and_inside_the_folder(tmp_path):
    names = ["=1+1", "CON", 'a"b\\c\n[x]', "국군", "국군", "../../up", "1/12"]
    pieces = [
        Piece(name, marker("id", name), marker("=x", "@y"), image=f"../{at}") for at, name in enumerate(names)
    ]
    files = {f"images/../{at}": png() for at in range(len(names))}
    parts = (
        roster(*names),
        palette(A=pieces),
        main_map(3, 3, *(zone(name, 200, 0, 300, 50) for name in names)),
        tracker(*names),
    )
    game, _ = imported(tmp_path, *parts, files=files)
    assert len(game.counters) == len(names)
    assert not check_game(tmp_path / "game")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game", "m.vmod"]
    for path in (tmp_path / "game").rglob("*.csv"):
        assert not any(cell.startswith(("=", "@")) for row in read_rows(path) for cell in row.values())


def test_custom_code_and_unusable_grids_are_reported(tmp_path):
    board = tag("Board", tag("HexGrid", dx=1, dy=1), name="A", width=9000, height=9000)
    game, report = imported(tmp_path, window("Main", board), tag("org.example.Magic"))
    assert "never run: org.example.Magic" in report
    assert "hexes across" in report
    assert place_at(game, 5, 5) == "main"


def test_nothing_is_overwritten_and_a_failure_leaves_nothing(tmp_path, run):
    module = write_module(tmp_path / "m.vmod", palette(A=[GUARD]), files={"images/Guard.png": b"12345678"})
    assert "Carried over" in run("import", module, tmp_path / "game").stdout
    again = run("import", module, tmp_path / "game")
    assert (again.exit_code, "not an empty folder" in again.stderr) == (2, True)
    module.write_bytes(module.read_bytes().replace(b"12345678", b"87654321"))
    assert run("import", module, tmp_path / "broken").exit_code == 2
    assert not (tmp_path / "broken").exists()


def test_check_names_the_faults_of_a_binding(tmp_path):
    imported(tmp_path, roster("Red"), main_map(), palette(A=[GUARD]))
    folder = tmp_path / "game"
    change_rows(folder / "binding/pieces.csv", lambda row: {"counter": "gaurd"})
    change_text(folder / "binding/places.csv", "hexes", "hexs")
    change_text(folder / "binding.toml", "complete = false", "complet = true")
    change_text(folder / "binding.toml", 'name = "Main"', 'name = "Mian"')
    (folder / "binding/tracks.csv").write_text("Piece;Map;X;Y;Turn\nGuard;main;5;five;500\n")
    faults = " ".join(map(str, check_game(folder)))
    for fault in (
        "pieces.csv:2: unknown counter",
        "places.csv:2: unknown box",
        "mean 'complete'",
        "unknown map 'Mian'",
        "x and y",
        "from 1 to 100",
    ):
        assert fault in faults


def test_a_module_of_ours_gives_back_its_game(tmp_path):
    imported(
        tmp_path,
        window("Main", tag("Board", hexes(), name="A", image="map.png")),
        palette(A=[GUARD]),
        tag("Chart", chartName="Terrain costs", fileName="c.png"),
        files={
            "images/map.png": png((400, 300)),
            "images/Guard.png": png(colour="red"),
            "images/c.png": png(),
        },
    )
    (tmp_path / "house").mkdir()
    (tmp_path / "house/game.toml").write_text(
        'format = 1\nid = "house"\nextends = "../game"\n[sides.green]\n'
    )
    game = load_game(tmp_path / "house")
    import_game(build(game, tmp_path / "out")[0], tmp_path / "deep" / "back")
    back = load_game(tmp_path / "deep" / "back")
    assert back.fingerprint == game.fingerprint
    assert build(back, tmp_path / "again")


def test_every_public_module_imports(tmp_path, public_files):
    rows = (line.split("\t") for line in (public_files / "manifest.tsv").read_text("utf-8").splitlines())
    modules = [row[0] for row in rows if row[4] in ("vmod", "vmdx", "buildFile")]
    assert modules
    for at, name in enumerate(modules):
        import_game(public_files / name, tmp_path / str(at))
        assert load_binding(load_game(tmp_path / str(at))).pieces.rows
