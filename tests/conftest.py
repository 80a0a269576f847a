import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from hexreferee.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def run():
    """Runs the command line in this process: `run("check", folder)` gives click's result."""
    return lambda *words: CliRunner().invoke(
        main, [str(word) for word in words], env={"HEXREFEREE_DEBUG": "1"}
    )


@pytest.fixture(scope="session")
def public_files():
    """Other people's modules and logs, which cannot be part of the project."""
    folder = os.environ.get("HEXREFEREE_PUBLIC_FILES", "")
    if not (folder and Path(folder).is_dir()):
        pytest.skip("HEXREFEREE_PUBLIC_FILES names no folder")
    return Path(folder)
