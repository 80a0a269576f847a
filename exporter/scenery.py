"""Draws the pictures for an audit's report."""

from functools import cache, lru_cache

from exporter.art import Art, Picture
from gamecore.model import Game
from gamecore.pages import data_address
from gamecore.scenery import Scenery


@lru_cache(maxsize=2)
def scenery_of(game: Game) -> Scenery:
    """Counters are drawn when first asked for."""
    art = Art(game)
    return Scenery(
        _address(art.map()),
        cache(lambda counter, losses: _address(art.face(counter, losses))),
        cache(lambda counter: _address(art.back(counter))),
    )


def _address(picture: Picture) -> str:
    return data_address(picture.data, picture.extension)
