"""The examples in docstrings, in the API's page and in each command's help."""

import doctest
import inspect
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete

import hexreferee
from hexreferee.cli import main

ROOT = Path(__file__).parents[2]
API = ROOT / "docs" / "api.md"
WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("hexreferee", "exporter", "enforcement", "gamecore", "tools")
    for path in (ROOT / package).rglob("*.py")
    if b">>> " in path.read_bytes()
)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstrings(module):
    failed, attempted = doctest.testmod(import_module(module))
    assert attempted and not failed


def test_the_api_page_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(API), module_relative=False, encoding="utf-8")
    assert attempted and not failed


@pytest.mark.parametrize("name", hexreferee.__all__)
def test_the_api_page_gives_each_signature(name):
    parameters = inspect.signature(getattr(hexreferee, name)).parameters.values()
    plain = inspect.Signature([it.replace(annotation=it.empty) for it in parameters])
    assert f"`{name}{plain}`" in API.read_text("utf-8")


def test_one_source_of_art_needs_no_list(desk):
    assert hexreferee.survey_art("archive").pictures == 2


def commands(group=main, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield pytest.param((*path, name), command, id=" ".join((*path, name)))
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


@pytest.mark.parametrize(("path", "command"), list(commands()))
def test_each_help_ends_in_an_example_that_the_command_accepts(tmp_path, monkeypatch, path, command):
    monkeypatch.chdir(tmp_path)
    for source in ("archive", "counters", "entries", "pictures", "scans"):
        Path(source).mkdir()
    for source in ("old.vmod", "new.vmod"):
        Path(source).touch()
    example = re.search(r"Example: hexreferee (.*)\s*\Z", command.help)
    words = shlex.split(example[1])
    assert tuple(words[: len(path)]) == path
    command, words = main, list(words)
    while isinstance(command, click.Group):
        command = command.get_command(None, words.pop(0))
    command.make_context("hexreferee", words).close()


def test_the_version_is_the_packages(run):
    assert run("--version").stdout.split()[-1] == version("hexreferee")


@pytest.mark.parametrize(
    ("words", "typed", "offered"),
    [
        ([], "tou", ["tournament"]),
        (["art"], "ex", ["export", "extract"]),
        (["audit", "--format"], "h", ["html"]),
        (["build"], "d", ["dragon-hermit-kingdom", "drive-on-pyongyang"]),
        (["audit", "--game"], "ebb", ["ebb-and-flow"]),
    ],
)
def test_completion(words, typed, offered):
    shell = ShellComplete(main, {}, "hexreferee", "_HEXREFEREE_COMPLETE")
    assert [it.value for it in shell.get_completions(words, typed)] == offered


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bash"), reason="needs a recent bash")
def test_the_manuals_line_makes_bash_complete(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    line = re.search(r"`(eval .*bash_source.*)`", (ROOT / "docs" / "command-line.md").read_text("utf-8"))[1]
    tab = "COMP_WORDS=(hexreferee rules ebb) COMP_CWORD=2; _hexreferee_completion hexreferee; echo $COMPREPLY"
    assert subprocess.check_output(["bash", "-c", f"{line}; {tab}"], text=True) == "ebb-and-flow\n"
