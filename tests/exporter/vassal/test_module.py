import itertools
import re
import zipfile
from io import BytesIO

import pytest
from lxml import etree, html
from PIL import Image
from support import awkward

from exporter.art import Art
from exporter.options import Options
from exporter.vassal import build
from exporter.vassal.zones import add_grid
from gamecore.binding.embedded import game_in_module
from gamecore.errors import InputError
from gamecore.hexgrid import Grid
from gamecore.layout import Layout
from gamecore.loader import load_game
from gamecore.model import Board, Game
from gamecore.schema import GameSpec, GridSpec, Sheet
from gamecore.vassal.container import write_archive
from gamecore.vassal.grid import read_grid


def module_of(folder):
    game = load_game(folder)
    (content,) = build(game, Art(game), Options()).values()
    return content


def gpids(module):
    root = etree.fromstring(zipfile.ZipFile(BytesIO(module)).read("buildFile.xml"))
    return {slot.get("entryName"): slot.get("gpid") for slot in root.iter("VASSAL.build.widget.PieceSlot")}


@pytest.fixture(scope="module")
def module():
    return module_of(awkward.FOLDER)


def test_the_same_sources_give_the_same_bytes_from_any_folder(module, tmp_path):
    copy = awkward.edited_copy(tmp_path, "game.toml", "format", "format")
    (copy / "private notes.csv").write_text("not for players")
    assert module_of(copy) == module


def test_gpids_survive_a_new_row(module, tmp_path):
    """vassal#9165"""
    row = "a0,New,,blue,infantry,brigade,0,1,1,1,,stand-in\nb2,"
    before, after = gpids(module), gpids(module_of(awkward.edited_copy(tmp_path, "counters.csv", "b2,", row)))
    assert after == before | {"New": after["New"]}
    assert len(set(after.values())) == 11


def test_the_palette_offers_what_any_scenario_leaves_out(tmp_path):
    second = '[scenarios.duel]\nsetup = ["duel.csv"]\norigin = "stand-in"\n[rules.combat]'
    awkward.edited_copy(tmp_path, "game.toml", "[rules.combat]", second)
    (tmp_path / "scenarios" / "duel.csv").write_text("counter,place,origin\nr2,0401,stand-in\n")
    root = etree.fromstring(zipfile.ZipFile(BytesIO(module_of(tmp_path))).read("buildFile.xml"))
    offered, unseen = (
        it.xpath(".//*[@gpid]/@entryName") for it in root.iter("VASSAL.build.module.PieceWindow")
    )
    assert (offered[:2], len(offered), unseen) == (["Spare", "Smoke"], 9, ["Second"])
    assert "Fort" in offered


def test_it_has_every_picture_that_it_names(module):
    archive = zipfile.ZipFile(BytesIO(module))
    named = set(re.findall(r"[\w.-]+\.(?:png|jpg)", archive.read("buildFile.xml").decode()))
    assert {f"images/{name}" for name in named} == {
        it for it in archive.namelist() if it.startswith("images/")
    }


def test_help_shows_text_as_text(module):
    page = html.fromstring(zipfile.ZipFile(BytesIO(module)).read("help.html"))
    assert page.findtext(".//h1") == 'Awkward "$game$" <b>한국</b>'
    assert page.find(".//b") is None
    assert "unofficial" in page.text_content()


def test_it_carries_an_extended_game_with_its_own_art(tmp_path):
    awkward.edited_copy(tmp_path / "base", "game.toml", "format", "format")
    house = tmp_path / "house"
    house.mkdir()
    (house / "game.toml").write_text('format = 1\nid = "house"\nextends = "../base"\n')
    (house / "counters.csv").write_text("id,attack,art,origin\nb2,9,own.png,stand-in\n")
    Image.new("RGB", (40, 40), "teal").save(house / "own.png")
    (tmp_path / "house.vmod").write_bytes(module_of(house))
    carried = game_in_module(tmp_path / "house.vmod")
    assert carried.counters["b2"].value("attack") == 9
    assert carried.fingerprint == load_game(house).fingerprint


@pytest.mark.parametrize(
    "listing, cause",
    [(b"[1]", "list of pictures is damaged"), (b'["hexreferee/0/../own.png"]', "not in the game's folder")],
)
def test_the_list_of_pictures_is_not_trusted(module, tmp_path, listing, cause):
    archive = zipfile.ZipFile(BytesIO(module))
    entries = {name: archive.read(name) for name in archive.namelist()}
    entries["hexreferee/0/counters.csv"] = b"id,kind,art,origin\nspy,marker,../own.png,stand-in\n"
    (tmp_path / "bad.vmod").write_bytes(write_archive(entries | {"hexreferee/pictures.json": listing}))
    with pytest.raises(InputError, match=cause):
        game_in_module(tmp_path / "bad.vmod")


def test_a_foreign_or_damaged_module_is_refused(module, tmp_path):
    with pytest.raises(InputError, match="holds no game data"):
        game_in_module(awkward.FOLDER.parents[1] / "engine-logs" / "hextest.vmod")
    (tmp_path / "cut.vmod").write_bytes(module[:-40])
    with pytest.raises(InputError, match="damaged"):
        game_in_module(tmp_path / "cut.vmod")


NUMBERINGS = [
    {},
    {"order": "row-column", "first_column": 12, "first_row": 31, "digits": 3, "separator": "."},
    {"first_column": 97, "first_row": 2, "wraps": True},
    {"first_column": 1, "first_row": -2, "separator": "/"},
    {"letters": "columns", "first_column": 24, "first_row": 9, "digits": 1},
    {"letters": "rows", "first_column": 9, "first_row": 24},
    {
        "first_column": 20,
        "first_row": 20,
        "sheets": [
            Sheet(prefix="W$", columns=3),
            Sheet(prefix="E", left=3, top=1, first_column=40, first_row=11),
        ],
    },
]


@pytest.mark.parametrize("numbering", NUMBERINGS)
def test_location_names_equal_hex_names(numbering):
    shapes = itertools.product(("flat", "pointy"), ("even", "odd"), (1, -1), (1, -1))
    for orientation, shifted, column_step, row_step in shapes:
        steps = {"column_step": column_step, "row_step": row_step}
        spec = GridSpec(columns=8, rows=5, orientation=orientation, shifted=shifted, **steps, **numbering)
        game = Game(GameSpec(grid=spec), Board(Grid(spec)), {}, {}, {}, [], [])
        layout, board = Layout(game), etree.Element("Board")
        add_grid(board, game, layout)
        name_at = read_grid(board, (layout.width, layout.height))
        assert {hex: name_at(*layout.centre(hex)) for hex in game.grid.names} == game.grid.names, spec


@pytest.mark.parametrize(
    "scale, notes, kept", [(1, {}, True), (2, {}, False), (1, {"icc_profile": b"broken"}, False)]
)
def test_only_a_plain_png_of_the_right_size_is_packed_as_it_is(tmp_path, scale, notes, kept):
    (tmp_path / "game.toml").write_text(f"format = 1\nid = 'own'\nextends = '{awkward.FOLDER}'\n", "utf-8")
    (tmp_path / "counters.csv").write_text("id,art\nb2,own.png\n")
    size = load_game(awkward.FOLDER).spec.art.counter_size
    Image.new("RGB", (size * scale,) * 2, "teal").save(tmp_path / "own.png", compress_level=0, **notes)
    packed = zipfile.ZipFile(BytesIO(module_of(tmp_path))).read("images/face-b2-0.png")
    assert (packed == (tmp_path / "own.png").read_bytes()) == kept
    assert Image.open(BytesIO(packed)).size == (size, size)
