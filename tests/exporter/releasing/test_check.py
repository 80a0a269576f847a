import json
import os
import shutil
import zipfile

import pytest
from PIL import Image
from support import awkward
from support.art_modules import read_files

import hexreferee
from gamecore.vassal.container import SavedGame
from gamecore.vassal.locations import Locations
from gamecore.vassal.modulefile import ModuleFile
from gamecore.vassal.setups import starting_table


@pytest.fixture
def out(first_edition, tmp_path):
    return shutil.copytree(first_edition.parent, tmp_path / "out")


def test_an_edited_picture_fails_the_check_which_writes_nothing(run, out, tmp_path):
    """vasl#1898"""
    game = tmp_path / "game"
    game.mkdir()
    (game / "game.toml").write_text(f"format = 1\nid = 'awkward'\nextends = '{awkward.FOLDER}'\n", "utf-8")
    (game / "counters.csv").write_text("id,art\nb2,own.png\n")
    Image.new("RGB", (40, 40), "teal").save(game / "own.png")
    (module,) = hexreferee.build(game, out)
    assert run("build", game, "--out", out, "--check").exit_code == 0
    Image.new("RGB", (40, 40), "red").save(game / "own.png")
    before = read_files(out)
    result = run("build", game, "--out", out, "--check")
    assert (result.exit_code, result.stdout) == (1, f"{module}: it is out of date in images/face-b2-0.png\n")
    assert read_files(out) == before


def test_other_compression_passes_and_damage_does_not(first_edition, out):
    module = out / first_edition.name
    with zipfile.ZipFile(first_edition) as old, zipfile.ZipFile(module, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, old.read(entry))
    assert hexreferee.check_build(awkward.FOLDER, out) == []
    module.write_bytes(module.read_bytes()[:-40])
    assert "damaged" in hexreferee.check_build(awkward.FOLDER, out)[0].cause
    module.unlink()
    assert hexreferee.check_build(awkward.FOLDER, out) == [(module, "it has not been built")]


def test_tts_saves_may_have_been_built_in_another_folder(out, tmp_path):
    hexreferee.build(awkward.FOLDER, out, "tts")
    moved = out.rename(tmp_path / "moved")
    save = moved / "awkward-tts" / "start.json"
    assert hexreferee.check_build(awkward.FOLDER, moved, "tts") == []
    here = json.dumps(f"{out.resolve() / 'awkward-tts' / 'images'}{os.sep}", ensure_ascii=False)[
        1:-1
    ].encode()
    assert here in save.read_bytes()
    save.write_bytes(save.read_bytes().replace(here, rb"C:\\My games\\"))
    assert hexreferee.check_build(awkward.FOLDER, moved, "tts") == []
    hosted = hexreferee.check_build(awkward.FOLDER, moved, "tts", base_url="https://example.org/a")
    assert [it.path for it in hosted] == [save]


def test_a_map_at_half_scale_keeps_every_counter_in_its_hex(out, tmp_path):
    """vassal#12721"""
    game = awkward.edited_copy(tmp_path / "game", "game.toml", "format", "format")
    Image.new("RGB", (1000, 700), "tan").save(game / "map.png")
    art = '[map]\nimage = "map.png"\nwidth = 1000\nheight = 700\nx0 = 131\ny0 = 77\ndx = 103.7\ndy = 89.9\n'
    found = []
    for scale in 1, 0.5:
        (game / "art.toml").write_text(f"{art}scale = {scale}\n")
        with ModuleFile(hexreferee.build(game, out)[0]) as module:
            table = starting_table(SavedGame(module.read("setups/start.vsav")))
            places = {id: piece.place for id, piece in table.pieces.items()}
            names = {id: Locations(module, table.boards).name(*place) for id, place in places.items()}
            found.append((names, places[next(id for id, name in names.items() if name == "0401")]))
    assert found[0][0] == found[1][0]
    assert found[1][1][1:] == pytest.approx([it / 2 for it in found[0][1][1:]], abs=3)
