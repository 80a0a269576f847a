import hashlib
import os
import re
import shutil
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from support import awkward

import hexreferee
from exporter.vassal.images import Images

WORKFLOW = Path(__file__).parents[3] / "examples" / "release" / "release.yml"


@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="the workflow runs in bash")
def test_the_workflows_build_step(first_edition, tmp_path):
    game = awkward.edited_copy(tmp_path / "game", "game.toml", "format = 1", 'format = 1\nversion = "1.1"')
    awkward.edited_copy(game, "counters.csv", "2,1,2,2,,", "2,1,5,2,,")
    shutil.copyfile(first_edition, game / "previous.vmod")
    script = textwrap.dedent(re.search(r"run: \|\n((?: {10}.*\n)+)", WORKFLOW.read_text("utf-8"))[1])
    settings = {
        "GAME": ".",
        "GITHUB_REF_NAME": "v1.1",
        "RUNNER_TEMP": str(tmp_path),
        "PYTHON": sys.executable,
    }
    settings["TARGETS"] = "--target tts --base-url https://example.org/a"
    command = 'hexreferee() { "$PYTHON" -m hexreferee "$@"; }\n' + script
    subprocess.run(["bash", "-ec", command], cwd=game, env=os.environ | settings, check=True)

    folder = tmp_path / "release" / "awkward-1.1"
    sums = dict(line.split("  ")[::-1] for line in (folder / "SHA256SUMS").read_text().splitlines())
    assert list(sums) == ["awkward-1.1.vmod", "awkward-1.1-tts.zip", "preview.jpg", "description.md"]
    assert {it.name for it in folder.iterdir()} == {*sums, "SHA256SUMS"}
    assert all(hashlib.sha256((folder / name).read_bytes()).hexdigest() == sums[name] for name in sums)
    with zipfile.ZipFile(folder / "awkward-1.1-tts.zip") as saves:
        assert b"https://example.org/a/" in saves.read("awkward-tts/start.json")
    with Image.open(folder / "preview.jpg") as preview:
        assert preview.size == (900, 900)
    text = (folder / "description.md").read_text("utf-8")
    assert "attack from 2 to 5" in text and "Keep the old module" in text
    assert text.startswith(r'# Awkward "\$game\$" \<b\>한국\</b\> 1.1') and "<b>" not in text


def test_a_release_is_reproducible_and_never_replaced_unasked(run, first_edition, tmp_path):
    files = hexreferee.release(awkward.FOLDER, tmp_path).files
    assert files[0].read_bytes() == first_edition.read_bytes()
    files[2].write_text("My own words")
    result = run("release", awkward.FOLDER, "--out", tmp_path)
    assert result.exit_code == 2 and "description.md: it exists" in result.stderr
    assert files[2].read_text() == "My own words"
    assert run("release", awkward.FOLDER, "--out", tmp_path, "--force").exit_code == 0
    assert files[2].read_text("utf-8").startswith("# Awkward")


def test_a_module_that_fails_lint_is_not_released(run, tmp_path, monkeypatch):
    monkeypatch.setattr(Images, "add_pieces", lambda *_: None)
    result = run("release", awkward.FOLDER, "--out", tmp_path)
    assert result.exit_code == 1 and "[missing-image] face-b1-0.png" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options, words", [(("--tag", "v2"), "'1.0'"), (("--target", "tts"), "--base-url")])
def test_refusals(run, tmp_path, options, words):
    result = run("release", awkward.FOLDER, "--out", tmp_path, *options)
    assert result.exit_code == 2 and words in result.stderr


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_workflow():
    assert subprocess.run(["actionlint", WORKFLOW], check=False).returncode == 0
