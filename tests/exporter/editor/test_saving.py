"""What the editor writes, and what it leaves alone."""

import shutil
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support.games import append, change, extension, files

from exporter.editor import open_editor
from exporter.editor.changes import COLUMNS, Changes, HexChange, SideChange
from exporter.editor.view import map_view
from exporter.editor.workspace import Workspace
from exporter.starter import new_game
from gamecore.artspec import MapImage
from gamecore.errors import InputError
from gamecore.folder import BUNDLED
from gamecore.loader import load_game


def paint(workspace, hex, text, origin="printed map", column="terrain"):
    workspace.save(Changes(hexes=(HexChange(hex, column, text, origin),)))


def test_only_the_painted_row_changes_and_the_old_file_is_kept(game):
    path = game / "hexes.csv"
    rows = [line.lstrip("0").replace(",", ";") for line in path.read_text("utf-8-sig").splitlines()[3:]]
    top = "My map\r\n\r\nHex;Terrain;Name;Origin;Notes\r\n"
    top += '101;Clear;Zoë;stand-in;"a;\nb"\r\n 102 ; "clear";;stand-in'
    path.write_bytes(original := "\r\n".join([top, *rows]).encode())
    others = files(game)
    paint(workspace := Workspace(game), "0101", "woods")
    paint(workspace, "0103", "hills")
    assert path.read_bytes().decode() == (
        original.decode()
        .replace("Notes", "Notes;terrain_origin")
        .replace('101;Clear;Zoë;stand-in;"a;\nb"', '101;woods;Zoë;stand-in;"a;\nb";printed map')
        .replace("\n103;clear;;stand-in", "\n103;hills;;printed map;;")
        + "\r\n"
    )
    (backup,) = files(game).keys() - others.keys()
    assert (game / backup).read_bytes() == original
    assert {name for name in others if files(game)[name] != others[name]} == {"hexes.csv"}


def test_changes_made_meanwhile_in_another_program_stay(game):
    paint(workspace := Workspace(game), "0101", "woods")
    change(game / "hexes.csv", "Millbrook", "Milford")
    paint(workspace, "0102", "hills")
    board = load_game(game).board
    assert "Milford" in board.names.values()
    assert [board.terrain[board.grid.find(hex)] for hex in ("0101", "0102")] == ["woods", "hills"]
    assert [b"Milford" in it for it in sorted(files(game / "backups").values())].count(True) == 1


def test_a_hex_that_returns_to_the_map_has_its_name(game):
    before, workspace = (game / "hexes.csv").read_bytes(), Workspace(game)
    paint(workspace, "0205", "", "")
    assert load_game(game).place("0205") is None
    paint(workspace, "0205", "town", "stand-in")
    assert sorted((game / "hexes.csv").read_bytes().splitlines()) == sorted(before.splitlines())


def test_aligning_keeps_the_rest_of_art_toml(game):
    before, workspace = (game / "art.toml").read_bytes(), Workspace(game)
    names = [workspace.add_picture(content, "png") for content in (b"one", b"two", b"one")]
    assert names == ["art/map.png", "art/map-2.png", "art/map.png"]
    picture = MapImage(image=names[0], width=900, height=700, x0=40.5, y0=30, dx=70, dy=81)
    workspace.save(Changes(picture=picture))
    assert load_game(game).spec.art.map == picture
    assert (game / "art.toml").read_bytes().startswith(before)
    workspace.save(Changes(picture=MapImage()))
    assert (game / "art.toml").read_bytes().strip() == before.strip()


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"hexes": (HexChange("1301", "terrain", "clear", "stand-in"),)}, "no hex '1301'"),
        ({"hexes": (HexChange("0101", "name", "=1+1", "stand-in"),)}, "for a formula"),
        ({"hexes": (HexChange("0101", "terrain", "clear", "mine"),)}, "not an origin"),
        ({"sides": (SideChange("0101", "0103", "road", "stand-in"),)}, "do not touch"),
        ({"picture": MapImage(image="../game/hexes.csv")}, "not in the game's folder"),
    ],
)
def test_nothing_of_an_unsound_request_is_written(game, wrong, cause):
    before = files(game)
    with pytest.raises(InputError, match=cause):
        Workspace(game).save(Changes(**{"sides": (SideChange("0101", "0102", "road", "stand-in"),)} | wrong))
    assert files(game) == before


def test_a_bundled_game_is_corrected_in_a_folder_of_the_owners(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = files(BUNDLED / "ebb-and-flow")
    for game, hex in (("ebb-and-flow", "1010"), (BUNDLED / "ebb-and-flow", "1011")):
        with open_editor(game) as server:
            paint(server.workspace, hex, "mountain")
    rows = Path("my-ebb-and-flow/hexes.csv").read_text("utf-8-sig").splitlines()
    assert rows == ["hex,terrain,origin", "1010,mountain,printed map", "1011,mountain,printed map"]
    mine = load_game("my-ebb-and-flow")
    assert (mine.board.terrain[mine.place("1010")], mine.spec.ruleset) == ("mountain", "ebb-and-flow")
    assert files(BUNDLED / "ebb-and-flow") == before
    with pytest.raises(InputError, match="does not extend korean-war-1950"):
        open_editor("korean-war-1950", "my-ebb-and-flow")


def test_a_workbook_is_never_written(game, tmp_path, run):
    (game / "hexes.csv").unlink()
    shutil.copy(Path(__file__).parents[2] / "fixtures/spreadsheets/hexes.xlsx", game)
    before, result = files(game), run("edit", game)
    assert (result.exit_code, "cannot write into a workbook" in result.stderr) == (2, True)
    with open_editor(game, tmp_path / "painted") as server:
        paint(server.workspace, "0101", "woods")
    assert load_game(tmp_path / "painted").board.of_terrain("woods").bit_count() == 12
    assert files(game) == before


ORIGINS = st.sampled_from(["stand-in", "printed map", "derived: a guess, or two"])
TEXTS = {
    "terrain": ["", "clear", "town"],
    "name": ["", 'A, "B"'],
    "features": ["", "fort"],
    "regions": ["", "x"],
}
PAINTINGS = st.one_of(
    *(
        st.builds(
            HexChange, st.sampled_from(["0101", "0205"]), st.just(it), st.sampled_from(TEXTS[it]), ORIGINS
        )
        for it in COLUMNS
    ),
    st.builds(
        SideChange, st.just("0205"), st.sampled_from(["0105", "0204"]), st.just("road"), ORIGINS | st.just("")
    ),
)


def shown(workspace):
    """Each cell and hexside with its origin, as the page gets them."""
    game, faults = workspace.read()
    assert faults == []
    view = map_view(game)
    cells = {
        (it["id"], column): cell for it in view["hexes"] for column, cell in it["cells"].items() if cell[0]
    }
    return cells | {(frozenset(side[:2]), side[2]): side[3] for side in view["sides"]}


@settings(max_examples=16, phases=[Phase.generate])
@given(paintings=st.lists(PAINTINGS, min_size=3, max_size=8), extends=st.booleans())
def test_what_is_painted_is_read_back_and_can_be_undone(tmp_path_factory, paintings, extends):
    folder = new_game(tmp_path_factory.mktemp("any") / "game")
    append(folder / "game.toml", '[features.fort]\norigin = "stand-in"\n[regions.x]\norigin = "stand-in"\n')
    workspace = Workspace(extension(folder, folder.with_name("mine")) if extends else folder)
    start, undoing = shown(workspace), []
    wanted = dict(start)
    for it in paintings:
        if isinstance(it, SideChange):
            key = frozenset((it.hex, it.neighbour)), it.feature
            workspace.save(Changes(sides=(it,)))
            undoing.append(
                Changes(sides=(SideChange(it.hex, it.neighbour, it.feature, wanted.get(key) or ""),))
            )
            wanted[key] = it.origin
        elif it.column == "terrain" or wanted[it.hex, "terrain"]:
            old = wanted.get((it.hex, it.column)) or ("", "")
            workspace.save(Changes(hexes=(it,)))
            undoing.append(Changes(hexes=(HexChange(it.hex, it.column, *old),)))
            wanted[it.hex, it.column] = it.text and (it.text, it.origin)
    assert shown(workspace) == {
        key: it for key, it in wanted.items() if it and wanted.get((key[0], "terrain"), 1)
    }
    for changes in reversed(undoing):
        workspace.save(changes)
    assert shown(workspace) == start
    assert not extends or all(len(it.read_bytes().splitlines()) == 1 for it in workspace.folder.glob("*.csv"))
