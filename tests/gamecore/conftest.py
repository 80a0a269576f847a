import pytest

from exporter.starter import new_game


@pytest.fixture
def game(tmp_path):
    """The folder of a fresh starter game."""
    return new_game(tmp_path / "game")
