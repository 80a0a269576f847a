"""The front line, and who controls what at the start (3.6)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.mechanics.control import Control
from enforcement.rulesets.ebb_and_flow.terms import COMMUNIST, UN
from enforcement.state import State
from gamecore.hexgrid import HexSet

if TYPE_CHECKING:
    from enforcement.referee import Referee

HOME_EDGES = {COMMUNIST: "north-edge", UN: "south-edge"}


def behind_the_line(state: State, side: str) -> HexSet:
    """All that a side reaches from its own edge of the map, short of enemy units and their zones."""
    open_ground = state.ground.land & ~state.enemies(side) & ~state.enemy_zoc(side)
    return state.ground.flood(state.game.board.regions[HOME_EDGES[side]], open_ground, "movement")


class Front(Control):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        if not self.state.start.has_past:
            north = behind_the_line(self.state, COMMUNIST)
            self.at_start = {COMMUNIST: north, UN: self.state.ground.land & ~north}
