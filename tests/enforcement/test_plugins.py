import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from enforcement import rulebook
from enforcement.rules import Action, Rules, Ruleset

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "night-ford"
TUTORIAL = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs hexreferee in a process that has the example plugin."""
    site = tmp_path_factory.mktemp("site")
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
    ]
    subprocess.run([*pip, EXAMPLE], check=True, capture_output=True)
    return lambda *words: subprocess.run(
        [sys.executable, "-m", "hexreferee", *words],
        env={**os.environ, "PYTHONPATH": str(site)},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def audited(installed, tmp_path, text):
    (tmp_path / "game.txt").write_text(text, encoding="utf-8")
    return json.loads(
        installed("audit", tmp_path / "game.txt", "--game", EXAMPLE / "game", "--format", "json").stdout
    )


def test_the_tutorial_quotes_the_example():
    source = "".join(
        (EXAMPLE / name).read_text(encoding="utf-8") for name in ("night_ford.py", "pyproject.toml")
    )
    quotes = re.findall(r"```(?:python|toml)\n(.*?)```", TUTORIAL, re.DOTALL)
    assert len(quotes) == 4
    assert [quote for quote in quotes if quote not in source] == []


def test_the_example_rule_finds_a_night_attack(installed):
    result = installed("audit", EXAMPLE / "night-attack.txt")
    assert result.returncode == 1
    assert result.stdout.splitlines()[0] in TUTORIAL
    assert "Red 1st Battalion is no raider (4.2)" in result.stdout


def test_by_day_the_pincer_shifts_the_column_and_the_ford_wins(installed, tmp_path):
    by_day = (EXAMPLE / "night-attack.txt").read_text(encoding="utf-8").replace("light 6", "light 1")
    # 8 against 4 is 2:1, where a 2 is a retreat; at 3:1 it is the end of the defender.
    rest = "eliminate blue-1\nadvance red-1 to 0403\n" + "next light\nroll light 1\n" * 3 + "next game-over\n"
    audit = audited(
        installed, tmp_path, by_day.replace("roll 3\nretreat blue-1 to 0503\n", f"roll 2\n{rest}")
    )
    assert audit["findings"] == []
    assert audit["outcome"]["winner"] == "red"


def test_a_simulated_game_of_the_example_is_legal(installed, tmp_path):
    log = tmp_path / "raid.vlog"
    assert installed("simulate", EXAMPLE / "game", "--out", log).returncode == 0
    result = installed("audit", log, "--game", EXAMPLE / "game", "--format", "json")
    assert result.returncode == 0
    assert json.loads(result.stdout)["actions"] > 10


def test_a_plugin_that_is_not_installed_is_named(run):
    result = run("audit", EXAMPLE / "night-attack.txt")
    assert result.exit_code == 2
    assert "'night-ford': it is not installed" in result.stderr


def test_a_plugin_that_raises_is_named_and_the_audit_is_incomplete(run, monkeypatch):
    rules = Rules()

    @rules.add("faulty.rule", on=Action)
    def faulty(referee, action):
        return action.activity == "attack" and 1 / 0

    monkeypatch.setattr(rulebook, "find_ruleset", lambda name: Ruleset(rules=rules))
    result = run("audit", EXAMPLE / "night-attack.txt")
    assert result.exit_code == 2
    assert "INCOMPLETE: the ruleset plugin 'night-ford' failed at step 9" in result.stdout
    assert "ZeroDivisionError" in result.stdout
