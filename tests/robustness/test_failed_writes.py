"""A full disk or Ctrl-C, in every command that writes."""

import builtins
import errno
import io
import os
import shlex
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image
from support.art_modules import old_module
from support.frozen import FROZEN
from support.games import change, files

from exporter.build import ART_CACHE

LEAVE_NOTHING = [
    "new out",
    "import old.vmod out",
    "import module.vmod out",
    "build game --out out --target vassal --target vtt",
    "release game --out out",
    "simulate game --out out.vlog",
    "record logs/red.vlog --game game --output out.txt",
    "audit logs --game game --output out.csv",
    "audit logs --game game --output out.html",
    "art slice sheet.png --rows 2 --columns 2 --out out",
    "art export archive --out out",
    "art gallery archive",
    "art diff archive",
    "art replace old.vmod sheet.png --as 29.png --out out.vmod",
]
LEAVE_WHOLE_FILES = [
    "tournament logs --game game --jobs 1 --no-pages --out out",
    "art add archive old.vmod",
    "art extract archive --out out",
]


@contextmanager
def failing(failure=None, at=0):
    """The write with this number stops part of the way. A full disk stays full. Yields the files opened."""
    opened, real = [], io.open

    def open_file(file, mode="r", *args, **options):
        if isinstance(file, int) or not set(mode) & set("wxa") or ART_CACHE in str(file):
            return real(file, mode, *args, **options)
        opened.append(file)
        if failure and (len(opened) == at or (len(opened) > at and isinstance(failure, OSError))):
            with real(file, "wb") as part:
                part.write(b"half")
            raise failure
        return real(file, mode, *args, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(io, "open", open_file)
        patch.setattr(builtins, "open", open_file)
        yield opened


def full_disk():
    return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def kept(folder):
    return {name: content for name, content in files(folder).items() if ART_CACHE not in name}


@pytest.mark.parametrize("command", LEAVE_NOTHING + LEAVE_WHOLE_FILES)
def test_nothing_is_lost_or_half_written_and_the_command_can_be_run_again(run, desk, monkeypatch, command):
    old_module(Path("old.vmod"))
    sheet = Image.new("RGB", (120, 120), "white")
    sheet.paste("navy", (20, 20, 100, 100))
    sheet.save("sheet.png")
    before, words = kept(desk), shlex.split(command)
    monkeypatch.chdir(shutil.copytree(desk, desk.parent / "undisturbed" / desk.name))
    with failing() as opened:
        status = run(*words).exit_code
    whole = kept(Path.cwd())
    assert status < 2 and opened

    monkeypatch.chdir(desk)
    # The second failure comes in the last write, after all the others.
    for failure, at, cause in (
        (KeyboardInterrupt(), 1, "interrupted"),
        (full_disk(), len(opened), os.strerror(errno.ENOSPC)),
    ):
        with failing(failure, at):
            result = run(*words)
        assert result.exit_code == 2 and cause in result.stderr
        after = kept(desk)
        if command in LEAVE_NOTHING:
            assert after == before
        assert before.keys() <= after.keys()
        assert all(content in (before.get(name), whole.get(name)) for name, content in after.items())
    assert run(*words).exit_code == status
    assert kept(desk) == whole


def test_a_full_disk_leaves_no_mixture_of_two_builds(run, desk):
    words = ("build", "game", "--target", "vassal", "--target", "vtt")
    assert run(*words).exit_code == 0
    change(Path("game/counters.csv"), "Red Scouts", "Red Riders")
    before = kept(desk)
    with failing(full_disk(), 2):
        assert "bridge.vtt" in run(*words).stderr
    assert kept(desk) == before


@pytest.mark.parametrize(
    ("command", "mine"),
    [
        ("build game --out .", "bridge.vmod"),
        ("simulate game --out mine.vlog", "mine.vlog"),
        ("record logs/red.vlog --game game --output mine.txt", "mine.txt"),
        ("audit logs --game game --format text --output logs/red.vlog", "logs/red.vlog"),
        ("audit logs --game game --output mine.html", "mine.html"),
        ("art gallery archive", "gallery.html"),
        ("art diff archive", "art-diff.html"),
        ("art export archive --out mine", "mine"),
        ("art replace module.vmod archive --out mine.vmod", "mine.vmod"),
        ("import module.vmod mine", "mine"),
        ("new mine", "mine"),
    ],
)
def test_a_users_file_is_not_replaced_unasked(run, desk, command, mine):
    if not (FROZEN / mine).exists():
        old_module(Path(mine))
    before = kept(desk)
    result = run(*shlex.split(command))
    assert result.exit_code == 2 and Path(mine).name in result.stderr
    assert kept(desk) == before


@pytest.mark.skipif(os.name != "nt", reason="only Windows protects a file that is open")
def test_a_report_that_is_open_elsewhere_is_kept_and_the_user_is_told_to_close_it(run, desk):
    words = shlex.split("audit logs --game game --output out.csv")
    run(*words)
    before = files(desk)
    with Path("out.csv").open("rb"):
        result = run(*words)
    assert result.exit_code == 2 and "out.csv" in result.stderr and "close it" in result.stderr
    assert files(desk) == before
