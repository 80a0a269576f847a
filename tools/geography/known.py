"""A survey of a game whose hexes are already known, so that only its shores need drawing."""

from gamecore.hexgrid import Hex
from gamecore.model import Game
from tools.geography.earth import Earth
from tools.geography.layout import Layout
from tools.geography.paths import side
from tools.geography.recipe import Recipe
from tools.geography.survey import SEA, Survey


class KnownMap(Survey):
    def __init__(self, recipe: Recipe, layout: Layout, earth: Earth, game: Game) -> None:
        self.game = game
        super().__init__(recipe, layout, earth)

    def _find_land(self) -> set[Hex]:
        return {hex for hex, id in self.game.board.terrain.items() if not self.game.spec.terrain[id].water}

    def _trace_courses(self) -> None:
        for (a, b), ids in self.game.board.hexsides.items():
            if any("movement" in self.game.spec.hexsides[id].blocks for id in ids):
                self.hexsides[side(a, b), SEA] = ""
