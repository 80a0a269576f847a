"""Draws the pictures for an audit's report."""

from functools import cache, lru_cache

from exporter.art import Art, Picture
from gamecore.binding.pieces import face_image
from gamecore.model import Counter, Game
from gamecore.pages import data_address
from gamecore.scenery import Scenery
from gamecore.vassal.modulefile import ModuleFile


@lru_cache(maxsize=2)
def scenery_of(game: Game) -> Scenery:
    """Counters are drawn when first asked for. The data in a module lacks the publisher's art and font."""
    art, module = Art(game), game.layers[-1].module

    def face(counter: Counter, losses: int) -> str:
        if module and (losses < len(counter.art) or game.spec.art.font):
            return _packed(module, face_image(counter, losses))
        return _address(art.face(counter, losses))

    if not module:
        art.begin_map()
    return Scenery(
        cache(lambda: _packed(module, "map.jpg") if module else _address(art.map())),
        cache(face),
        cache(lambda counter: _address(art.back(counter))),
    )


def _packed(module: str, name: str) -> str:
    with ModuleFile(module) as file:
        return data_address(file.read(f"images/{name}"), name.rpartition(".")[2])


def _address(picture: Picture) -> str:
    return data_address(picture.data, picture.extension)
