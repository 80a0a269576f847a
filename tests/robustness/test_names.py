"""Awkward names of files and things stay text."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from support.games import change

import hexreferee

NAME = '제1 "사단" d\'or $x$ {1+1} \\n <b>'


def test_a_hangul_path_works_in_the_c_locale(desk):
    Path("logs/red.vlog").rename("첫 판.vlog")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    words = ["audit", "첫 판.vlog", "--game", "game", "--format", "json"]
    result = subprocess.run([sys.executable, "-m", "hexreferee", *words], env=plain, capture_output=True)
    assert result.returncode == 1, result.stderr
    assert json.loads(result.stdout)["findings"][0]["file"] == "첫 판.vlog"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems hold only Unicode names")
def test_a_file_name_in_a_code_page_stops_no_report(run, desk):
    Path("logs/red.vlog").rename(os.fsdecode(b"logs/Bl\xfccher.vlog"))
    result = run("audit", "logs", "--game", "game", "--format", "json")
    assert json.loads(result.stdout)["findings"][0]["file"].endswith("Bl\ufffdcher.vlog")
    assert run("tournament", "logs", "--game", "game", "--jobs", 1).exit_code == 1


def test_a_counters_name_passes_unchanged_through_module_import_and_reports(run, desk):
    change(Path("game/counters.csv"), "Red Tanks", '"' + NAME.replace('"', '""') + '"')
    (module,) = hexreferee.build("game")
    assert not hexreferee.lint(module).errors
    assert (
        hexreferee.load_game(hexreferee.import_game(module, "back").folder).counters["red-tanks"].name == NAME
    )
    words = ("audit", "record.txt", "--module", module, "--format")
    assert NAME in run(*words, "text").stdout
    assert NAME.replace('"', '""') in run(*words, "csv").stdout
    assert NAME in json.loads(run(*words, "json").stdout)["findings"][0]["message"]
    page = run(*words, "html").stdout
    assert "$x$ {1+1}" in page and "n <b>" not in page


@pytest.mark.parametrize("line", ["game ../game", 'game "../책상 1/game"', "  GAME\t게임 # ours"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_record_in_a_folder_is_found_however_it_names_its_game(desk, line, end):
    text = Path("record.txt").read_text("utf-8").replace("game game", line).replace("\n", end)
    Path("post").mkdir()
    Path("post/round 1.txt").write_bytes(text.encode())
    Path("post/letter.txt").write_text("Game over.\nGame of the year\n")
    result = hexreferee.audit("post", game="game")
    assert (result.count("illegal"), result.incomplete) == (2, "")


def test_the_installed_link_to_the_source_holds_nothing_of_the_folders_name(tmp_path):
    clone = tmp_path / "김민준"
    (packages := clone / ".venv" / "Lib" / "site-packages").mkdir(parents=True)
    (link := packages / "_editable_impl_hexreferee.pth").write_text(f"{clone}\n", "utf-8")
    runpy.run_path(Path(__file__).parents[2] / "run.py")["link_relatively"](clone / ".venv")
    assert (packages / link.read_text("ascii").strip()).resolve() == clone.resolve()
