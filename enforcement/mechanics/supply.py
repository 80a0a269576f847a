"""Supply lines."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING

from enforcement.rules import Procedure
from gamecore.amounts import Number, number, rounded
from gamecore.hexgrid import HexSet
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee


class Supplied(Enum):
    LINE = "by a line to a source"
    LOCALLY = "without such a line"
    PERHAPS = "if its owner chooses"
    NO = "out of supply"


class Supply(Procedure):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.rules = self.game.spec.rules.supply
        self._nets: dict[tuple[str, HexSet], tuple[HexSet, HexSet]] = {}

    def net(self, side: str, sources: HexSet | None = None) -> HexSet:
        """The hexes from which the side can trace a line to its sources, or to these."""
        state, rules = self.state, self.rules
        if not rules or side not in rules.sources:
            return self.game.grid.everywhere
        sources = self.game.board.regions[rules.sources[side]] if sources is None else sources
        barred = state.enemies(side) | state.binding_zoc(side, "supply")
        known = self._nets.get((side, sources))
        if not known or known[0] != barred:
            net = state.ground.flood(sources, state.ground.land & ~barred, "supply", rules.reach)
            known = self._nets[side, sources] = barred, net
        return known[1]

    def status(self, unit: Counter) -> Supplied:
        """A unit off the map is in supply."""
        hex, rules = self.state.places.get(unit), self.rules
        if not rules or not isinstance(hex, int):
            return Supplied.LINE
        net = self.net(unit.side)
        if net >> hex & 1:
            return Supplied.LINE
        if rules.reach is None and self._touches(hex, net):
            return Supplied.LINE
        local = self.game.board.regions.get(rules.always.get(unit.side, ""), 0)
        return Supplied.LOCALLY if local >> hex & 1 else Supplied.NO

    def supplied_hexes(self, side: str) -> HexSet:
        """Where a unit of the side would be in supply."""
        net, rules = self.net(side), self.rules
        if not rules:
            return net
        around = self.state.ground.spread(net, "supply") if rules.reach is None else 0
        return net | around | self.game.board.regions.get(rules.always.get(side, ""), 0)

    def _touches(self, hex: int, net: HexSet) -> bool:
        """A line starts by leaving the unit's hex, so a zone of control in that hex does not cut it."""
        return bool(self.state.ground.spread(1 << hex, "supply") & net)

    def reduced(self, value: Number, what: str) -> Number:
        """A unit's "movement", "attack" or "defence" while it is out of supply."""
        factor = number(getattr(self.rules, what)) if self.rules else 1
        return rounded(value * factor, self.rules.rounding) if self.rules and factor != 1 else value
