"""A game's own font. reportlab's Vera has a sign that the built-in one lacks."""

import shutil
import zipfile
from pathlib import Path

import pytest
import reportlab
from support.games import append, change, faults

import hexreferee
from exporter.art import Art
from exporter.art.typesetting import is_built_in
from exporter.lettering import lettering_note
from gamecore.errors import InputError

VERA = Path(reportlab.__file__).with_name("fonts")
SIGN = "\N{BULLET OPERATOR}"


@pytest.fixture
def folder(tmp_path):
    folder = hexreferee.new_game(tmp_path / "game")
    change(folder / "counters.csv", "regiment,7,", f"regiment,{SIGN},")
    change(folder / "counters.csv", "Red Tanks", f"Red {SIGN}")
    (folder / "art.toml").write_text("")
    return folder


def give_font(folder, name="Vera.ttf"):
    shutil.copyfile(VERA / name, folder / "own.ttf")
    (folder / "art.toml").write_text('font = "own.ttf"\n')


def faces(folder):
    game = hexreferee.load_game(folder)
    with Art(game, folder / "cache") as art:
        return [art.face(game.counters[id]) for id in ("red-tanks", "red-1")]


def test_it_changes_only_the_letters_that_are_lacking(folder):
    assert is_built_in("\N{CYRILLIC CAPITAL LETTER ZHE}") and not is_built_in(SIGN)
    assert SIGN in lettering_note(hexreferee.load_game(folder))
    boxed, latin = faces(folder)
    give_font(folder)
    regular, same = faces(folder)
    assert same == latin and regular != boxed and not lettering_note(hexreferee.load_game(folder))
    give_font(folder, "VeraBd.ttf")
    assert faces(folder)[0] not in (boxed, regular)


def test_the_pdf_embeds_it_and_the_module_does_not(folder, tmp_path):
    give_font(folder)
    module, pdf = hexreferee.build(folder, tmp_path / "build", ["vassal", "print"])
    assert b"BitstreamVeraSans" in pdf.read_bytes()
    assert not [name for name in zipfile.ZipFile(module).namelist() if name.endswith(".ttf")]
    imported = hexreferee.import_game(module, tmp_path / "imported").folder
    assert faults(imported) == ["art.toml:1: the font 'own.ttf' is not in the game's folder; copy it there"]


@pytest.mark.parametrize("target", ["vassal", "print"])
def test_a_file_that_is_no_font_is_named(folder, tmp_path, target):
    append(folder / "own.ttf", "not a font")
    (folder / "art.toml").write_text('font = "own.ttf"\n')
    with pytest.raises(InputError, match=r"own\.ttf: not a sound TrueType font"):
        hexreferee.build(folder, tmp_path / "build", target)
