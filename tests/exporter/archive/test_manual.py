"""Does the job that docs/archive.md describes, and the other ways in which a game names archive art."""

import io
import re
import shlex
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from support.art_modules import old_module, write_files
from support.scans import scanned, sheet

from exporter.archive.store import add_art
from exporter.art import Art
from gamecore.binding.embedded import game_in_module
from gamecore.credits import passages
from gamecore.errors import InputError
from gamecore.loader import check_game, load_game

MANUAL = Path(__file__).parents[3] / "docs" / "archive.md"


def test_every_command_prints_what_the_manual_shows(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = [(0.5, 0.3, 3, 6)]
    Path("sheet1.jpg").write_bytes(scanned(sheet(blocks, (4, 2.1), colour="#3050c0")[0], 0.4))
    Path("sheet1-back.jpg").write_bytes(scanned(sheet(blocks, (4, 2.1), 150, back=True)[0], -1, dpi=150))
    old_module(Path("old.vmod"))
    text = MANUAL.read_text("utf-8")
    files = re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)```", text, re.M | re.S)
    write_files(tmp_path, {name: content.encode() for name, content in files})
    commands = re.findall(r"^\$ hexreferee ([^\n]*)\n(.*?)(?=^\$|^```)", text, re.M | re.S)
    assert len(commands) == text.count("$ hexreferee") > 10
    for command, shown in commands:
        result = run(*shlex.split(command))
        assert result.stdout.replace("\\", "/") == shown, result.stderr
        assert result.exit_code == command.startswith(("art duplicates", "art diff"))

    with zipfile.ZipFile("build/ebb-and-flow.vmod") as module:
        page = module.read("help.html").decode()
        face = Image.open(module.open(next(name for name in module.namelist() if "c-29" in name)))
    assert all(credit in page for credit in ("The publisher", "My own copy", "Private use"))
    assert face.convert("RGB").getpixel((8, 30)) == pytest.approx((0x30, 0x50, 0xC0), abs=10)
    Path("archive").rename("elsewhere")
    assert game_in_module("build/ebb-and-flow.vmod").counters["c-29"].art


@pytest.fixture
def game_naming(tmp_path):
    for game, colour in (("One", "red"), ("One", "blue"), ("Two", "lime")):
        pictures = write_files(tmp_path / "in", {"unit.png": Image.new("RGB", (75, 75), colour)})
        add_art(tmp_path / "archive", [pictures], game=game, artist=f"{colour} | artist")

    def write(name, setting=b'archive = "../archive"'):
        files = {"game.toml": b'extends = "ebb-and-flow"', "art.toml": setting}
        return write_files(tmp_path / "game", files | {"counters.csv": f"id,art\nc-29,{name}".encode()})

    return write


@pytest.mark.parametrize(
    ("name", "colour"), [("One/unit.png", "blue"), ("one/UNIT.png@1", "red"), ("Two\\unit.png", "lime")]
)
def test_a_game_gets_the_version_that_it_names_and_its_credit(game_naming, name, colour):
    game = load_game(game_naming(f"archive:{name}"))
    face = Image.open(io.BytesIO(Art(game).face(game.counters["c-29"]).data))
    assert face.getpixel((9, 9)) == Image.new("RGB", (1, 1), colour).getpixel((0, 0))
    assert list(passages(game))[-1].rows[-1] == [f"{colour} / artist", "in", "not stated", "1"]


@pytest.mark.parametrize(
    ("name", "setting", "cause"),
    [
        ("unit.png", b'archive = "../archive"', "could mean One/unit.png or Two/unit.png"),
        ("One/unit.png@3", b'archive = "../archive"', "no version 3"),
        ("unti.png", b'archive = "../archive"', "did you mean 'unit.png'"),
        ("unit.png", b"", "needs a line such as archive ="),
        ("unit.png", b'archive = "../in"', "it has no catalogue.csv"),
    ],
)
def test_check_names_the_line_of_a_picture_that_cannot_be_had(game_naming, name, setting, cause):
    (fault,) = check_game(game_naming(f"archive:{name}", setting))
    assert (Path(fault.file).name, fault.line) == ("counters.csv", 2)
    assert cause in fault.message


def test_a_changed_master_is_not_built_into_a_game(game_naming, tmp_path):
    game = load_game(game_naming("archive:Two/unit.png"))
    Image.new("RGB", (75, 75)).save(next(tmp_path.glob("archive/masters/two/*")))
    with pytest.raises(InputError, match="the master has changed"):
        Art(game).face(game.counters["c-29"])
