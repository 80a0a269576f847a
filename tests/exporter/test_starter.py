"""`new`, the tutorial, and the reference and schemas that go with them."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import jsonschema
import pytest
from support.games import change, extension, files
from support.vassal import Play, needs_vassal

from enforcement.audit import audit
from exporter.starter import STARTER
from gamecore.folder import BUNDLED, JSON_SCHEMAS
from gamecore.loader import load_game
from tools.schemas import FILES, schema_text

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"^(?:`(\S+)`\n\n)?```(\w+)\n(.*?)^```", re.M | re.S)


def follow_tutorial(run):
    """Makes each change and runs each command. Returns the commands, with what they should and did print."""
    commands = []
    for file, kind, block in BLOCK.findall((DOCS / "tutorial.md").read_text("utf-8")):
        if kind == "diff":
            lines = block.splitlines(keepends=True)
            change(Path(file), *("".join(it[1:] for it in lines if it[0] != mark) for mark in "+-"))
        elif file:
            Path(file).write_text(block, "utf-8")
        else:
            for command, shown in re.findall(r"^\$ hexreferee (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                commands.append((command, shown, run(*shlex.split(command))))
    return commands


def test_the_tutorial_prints_what_it_shows(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = follow_tutorial(run)
    for command, shown, result in commands:
        wanted = re.escape(shown).replace(re.escape("...\n"), r"(.*\n)*")
        assert re.fullmatch(wanted, result.stdout.replace("\\", "/")), f"{command}\n{result.output}"
    assert [result.exit_code for *_, result in commands] == [0, 0, 1, 1, 0, 0, 1]
    simulated, audited = (result.stdout for *_, result in commands[-2:])
    planted = re.search(r"step (\d+) breaks", simulated)[1]
    assert re.findall(r"^[A-Z]+  game.vlog, step (\d+).*\[(.*)\]", audited, re.M) == [
        (planted, "move.allowance")
    ]


@needs_vassal
def test_the_tutorials_game_is_played_in_vassal(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow_tutorial(run)
    with Play(tmp_path / "bridge", tmp_path / "build") as play:
        play.start("crossing", "red", log=tmp_path / "played.vlog")
        play.move("red-guards", "0604")
        play.move("red-tanks", "0504")
        play.next_phase()
        play.attack(["red-guards"], "blue-1", 5)
        play.lose_step("blue-1")
        play.next_phase()
        play.end_log()
    findings = audit(tmp_path / "played.vlog", module=tmp_path / "build/bridge.vmod").findings
    assert [(it.rule, it.units) for it in findings] == [
        ("move.terrain", ("red-tanks",)),
        ("combat.losses", ("blue-1",)),
    ]


@pytest.mark.parametrize(
    ("name", "id"), [("Zoë's War", "zoe-s-war"), ("1812", "game-1812"), ("전쟁", "game")]
)
def test_a_new_game_is_sound_whatever_its_folder_is_called(run, tmp_path, name, id):
    assert run("new", tmp_path / name).exit_code == 0
    assert load_game(tmp_path / name).id == id


def test_nothing_is_overwritten_or_half_made(run, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "not an empty folder" in run("new", tmp_path).stderr
    assert "did you mean 'ebb-and-flow'" in run("new", tmp_path / "a", "--extends", "ebb-flow").stderr
    assert files(tmp_path) == {"notes.txt": b"mine"}


@pytest.mark.parametrize("name", FILES)
def test_the_published_schema_is_up_to_date(name):
    published = (JSON_SCHEMAS / f"{name}.schema.json").read_text("utf-8")
    assert published == schema_text(name), "run: python -m tools.schemas"
    jsonschema.Draft7Validator.check_schema(json.loads(published))


def test_the_schemas_accept_every_game_and_catch_slips(run, tmp_path):
    run("new", tmp_path)
    validators = {}
    for name in ("game.toml", "art.toml"):
        address = (tmp_path / name).read_text("utf-8").partition("\n")[0].removeprefix("#:schema ")
        validators[name] = jsonschema.Draft7Validator(json.loads((tmp_path / address).read_bytes()))
        for path in (STARTER / name, *BUNDLED.rglob(name)):
            validators[name].validate(tomllib.loads(path.read_text("utf-8")))
    for slip in ("nmae = 'x'", "grid.columns = 0", "grid.shifted = 'up'", "rules.zoc.stops = 'yes'"):
        assert not validators["game.toml"].is_valid(tomllib.loads(slip))


def test_the_reference_names_every_setting():
    text, schema = (DOCS / "game-data.md").read_text("utf-8"), json.loads(schema_text("game"))
    art = json.loads(schema_text("art"))["definitions"].keys() | {"ArtSpec"}
    kinds = [schema, *(kind for name, kind in schema["definitions"].items() if name not in art)]
    settings = {setting for kind in kinds for setting in kind["properties"]}
    assert {it for it in settings if not re.search(rf"[`\[.]{it}(`|\]|\.| = )", text)} == set()


def test_the_references_extension_works(tmp_path):
    sheet = re.search(r"```csv\n(.*?)```", (DOCS / "game-data.md").read_text("utf-8"), re.S)[1]
    game = load_game(extension("ebb-and-flow", tmp_path / "mine", counters=sheet))
    assert game.counters["us-2"].value("combat") == 9
