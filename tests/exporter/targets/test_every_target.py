import os
import subprocess
import sys
import zipfile
from collections import Counter as Tally
from itertools import product

import pytest
from support import awkward

import hexreferee
from exporter.art import Picture
from exporter.art.tracks import TrackSheet, tracks
from exporter.kit import throw, tiles
from gamecore.folder import BUNDLED
from gamecore.schema import Dice

TARGETS = ["vtt", "tts", "zuntzu", "print"]
FLAGS = [word for target in TARGETS for word in ("--target", target)]


def contents(folder):
    files = (it for it in folder.rglob("*") if it.is_file() and ".art-cache" not in it.parts)
    return {file.relative_to(folder): file.read_bytes() for file in files}


def test_another_process_in_another_folder_builds_the_same_bytes(game, tmp_path):
    source, url = game.layers[-1].root, "https://example.org/art"
    command = [
        sys.executable,
        "-m",
        "hexreferee",
        "build",
        source,
        *FLAGS,
        "--base-url",
        url,
        "--out",
        "cold",
    ]
    settings = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Seoul"}
    printed = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True, check=True)
    names = ["awkward.vtt", "awkward-tts", "awkward.ztb", "awkward-a4.pdf"]
    assert printed.stdout.splitlines() == [f"cold{os.sep}{name}" for name in names]
    for _ in ("cold", "cached"):
        hexreferee.build(game, tmp_path / "here", TARGETS[::-1], base_url=url)
        assert contents(tmp_path / "here") == contents(tmp_path / "cold")


@pytest.mark.parametrize("package", ["awkward.vtt", "awkward.ztb", "awkward-tts"])
def test_packages_carry_the_credits_and_the_licences_that_they_name(out, package):
    root = out / package if package.endswith("tts") else zipfile.Path(out / package)
    assert "Coast by [Ann" in (root / "credits/CREDITS.md").read_text(encoding="utf-8")
    for name in ("licences/LGPL-3.0.txt", "licences/GPL-3.0.txt"):
        assert (root / name).read_bytes() == (BUNDLED / name).read_bytes()


def test_a_game_of_one_hex_and_nothing_else_builds(run, tmp_path):
    (tmp_path / "game.toml").write_text(
        'format = 1\nid = "bare"\n[grid]\norigin = "stand-in"\n[sides]\na = {}\n'
        '[terrain]\nclear = { origin = "stand-in" }\n[scenarios.new]\norigin = "stand-in"\n'
        '[sequence]\norigin = "stand-in"\nphases = [{ id = "all" }]\n'
    )
    (tmp_path / "counters.csv").write_text("id,faction,origin\n")
    (tmp_path / "hexes.csv").write_text("hex,terrain,origin\n0101,clear,stand-in\n")
    result = run("build", tmp_path, *FLAGS, "--out", tmp_path / "out")
    assert result.exit_code == 0, result.output
    assert (tmp_path / "out" / "bare-tts" / "new.json").is_file()


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--base-url", "example.org/art"),
        ("--base-url", "https://example.org/art?dl=0"),
        ("--base-url", "https://me:secret@example.org/"),
        ("--base-url", "http://[oops"),
        ("--paper", "a3"),
        ("--counter-mm", "0.5"),
        ("--counter-mm", "nan"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(run, tmp_path, option, value):
    result = run("build", awkward.FOLDER, *FLAGS, option, value, "--out", tmp_path / "out")
    assert result.exit_code == 2 and option in result.stderr and "secret" not in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("size", [(1, 1), (64, 64), (65, 129), (200, 7)])
def test_tiles_cover_every_pixel_once(size):
    parts = tiles(Picture(b"", *size, "jpg"), 64)
    covered = Tally(at for it in parts for at in product(range(it.x, it.right), range(it.y, it.bottom)))
    assert covered == Tally(product(*map(range, size)))
    assert max(max(it.width, it.height) for it in parts) <= 64


@pytest.mark.parametrize(
    ("dice", "advice"),
    [
        (Dice(count=2), "2d6"),
        (Dice(faces=3), "1d4; roll again on more than 3"),
        (Dice(faces=5, lowest=-2), "1d6; roll again on more than 5; count each die -3"),
        (Dice(faces=100, lowest=0), "2d10; read each pair as tens and units, from 1 to 100; read 100 as 0"),
    ],
)
def test_any_roll_can_be_made_with_real_dice(dice, advice):
    assert str(throw("Roll", dice)) == f"Roll: {advice}"


def test_a_long_track_has_a_marker_for_its_sign_and_for_each_digit(tmp_path):
    awkward.edited_copy(tmp_path, "game.toml", "low = -5", "low = -250")
    game = hexreferee.load_game(awkward.edited_copy(tmp_path, "game.toml", "vp = 2", "vp = -207"))
    found = tracks(game, game.scenarios["start"])
    assert [it.cells[it.start][0] for it in found if "VP" in it.title] == ["\u2212", "200", "0", "7"]
    sheet = TrackSheet(found, 82)
    cells = [cell for track in sheet.centres for cell in track]
    assert len(set(cells)) == sum(len(it.cells) for it in found)
    assert all(x + 41 < sheet.size[0] and y + 41 < sheet.size[1] for x, y in cells)
