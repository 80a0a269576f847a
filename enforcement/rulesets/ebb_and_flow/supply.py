"""Supply through the beachhead (7.5). The rest of section 7 is set in game.toml."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.movement_rules import route_if
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rules import Rules
from enforcement.rulesets.ebb_and_flow.terms import UN
from enforcement.state import State
from gamecore.amounts import shown
from gamecore.hexgrid import Hex, HexSet
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

BEACHHEAD = "beachhead"
MOST_DIVISIONS = 5

rules = Rules()


def marker_hex(state: State) -> Hex | None:
    return state.hex_of(state.game.counters[BEACHHEAD])


class BeachheadSupply(Supply):
    """The log does not show which five divisions the player chooses, so each is `PERHAPS` in supply."""

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.beachhead = marker_hex(self.state)
        """Where the invasion landed, even if the marker is forgotten or swept along with a stack."""

    def status(self, unit: Counter) -> Supplied:
        status = super().status(unit)
        fed = status is Supplied.NO and self._beachhead_hexes(unit.side) >> (self.state.hex_of(unit) or 0) & 1
        if not fed:
            return status
        state, overland = self.state, super().supplied_hexes(UN)
        dependent = self._beachhead_hexes(UN) & ~overland
        load = sum(
            state.stacking.size[it] for it in state.units(UN) if dependent >> (state.hex_of(it) or 0) & 1
        )
        return Supplied.LOCALLY if load <= MOST_DIVISIONS else Supplied.PERHAPS

    def supplied_hexes(self, side: str) -> HexSet:
        return super().supplied_hexes(side) | self._beachhead_hexes(side)

    def _beachhead_hexes(self, side: str) -> HexSet:
        hex = self.beachhead if side == UN else None
        net = self.net(UN, 1 << hex) if hex else 0
        return net and net | self.state.ground.spread(net, "supply")


@rules.add("supply.beachhead", on=March, sections="7.5", rests_on=("map",))
def feeds_five_divisions(referee: Referee, march: March) -> str | None:
    """The beachhead supplies no more than five divisions."""
    if march.supplied is not Supplied.PERHAPS or not march.route or march.already_fouled:
        return None
    marches = referee[Movement].marches | {march.unit: march}
    drawing = [
        unit
        for unit, it in marches.items()
        if it.supplied is Supplied.PERHAPS
        and not it.fouled
        and not route_if(referee, it, supplied=Supplied.NO)
    ]
    load = sum(referee.state.stacking.size[unit] for unit in drawing)
    if march.unit in drawing and load > MOST_DIVISIONS:
        return f"its move makes {shown(load)} divisions drawing on the beachhead; five is the most"
    return None
