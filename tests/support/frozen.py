"""The files of format version 1, which also serve as a small sample of everything that users have."""

import shutil
from pathlib import Path

import pytest

FROZEN = Path(__file__).parents[1] / "fixtures" / "format-1"
PASSWORD = "hush-password"


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A copy to work in, as the current folder."""
    folder = shutil.copytree(FROZEN, tmp_path / "책상 1")
    monkeypatch.chdir(folder)
    return folder
