import zipfile

import pytest
from support import awkward

import hexreferee
from gamecore.binding.embedded import game_in_module


def test_the_command_builds_a_bundled_game_with_its_credits(run, tmp_path):
    result = run("build", "ebb-and-flow", "--out", tmp_path / "new")
    module = tmp_path / "new" / "ebb-and-flow.vmod"
    assert (result.exit_code, result.stdout) == (0, f"{module}\n")
    assert game_in_module(module).fingerprint == hexreferee.load_game("ebb-and-flow").fingerprint
    with zipfile.ZipFile(module) as archive:
        assert {"hexreferee/0/CREDITS.md", "hexreferee/licences/LGPL-3.0.txt"} <= set(archive.namelist())
        page = archive.read("help.html").decode()
    assert "Ty Bomba" in page and "Thai Battalion" in page and "A retreat displaces units" in page


def test_cached_art_gives_the_same_module(tmp_path):
    (module,) = hexreferee.build(awkward.FOLDER, tmp_path)
    cold = module.read_bytes()
    assert hexreferee.build(awkward.FOLDER, tmp_path)[0].read_bytes() == cold


def test_faulty_data_leaves_the_old_module(run, tmp_path):
    (tmp_path / "awkward.vmod").write_text("old")
    faulty = awkward.edited_copy(tmp_path / "game", "hexes.csv", "0197,clear", "0197,lava")
    result = run("build", faulty, "--out", tmp_path)
    assert result.exit_code == 2 and "lava" in result.stderr
    assert (tmp_path / "awkward.vmod").read_text() == "old"


def test_two_games_with_one_id_are_refused(run, tmp_path):
    twin = awkward.edited_copy(tmp_path / "twin", "game.toml", "low = -5", "low = -4")
    result = run("build", awkward.FOLDER, twin, "--out", tmp_path / "out")
    assert result.exit_code == 2 and "an id of its own" in result.stderr
    assert not (tmp_path / "out").exists()


def test_an_unknown_target_names_a_known_one(tmp_path):
    with pytest.raises(hexreferee.InputError, match="vassal"):
        hexreferee.build(awkward.FOLDER, tmp_path, "vasal")
