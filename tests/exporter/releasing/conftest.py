import shutil

import pytest
from support import awkward

import hexreferee


@pytest.fixture(scope="session")
def first_edition(tmp_path_factory):
    """The small test game's module, with its art cache beside it."""
    return hexreferee.build(awkward.FOLDER, tmp_path_factory.mktemp("first"))[0]


@pytest.fixture
def revised(first_edition, tmp_path):
    """Builds the game after edits, each a file, a text in it and its replacement."""

    def build(*edits):
        for edit in edits:
            awkward.edited_copy(tmp_path / "game", *edit)
        shutil.copytree(first_edition.parent, tmp_path / "build")
        return hexreferee.build(tmp_path / "game", tmp_path / "build")[0]

    return build
