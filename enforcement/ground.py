"""A game's map, prepared for tracing lines and pricing moves."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from gamecore.amounts import PROHIBITED, Number, amount_for, number
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Game
from gamecore.schema import Amounts

Prices = dict[str, int | None]
"""Scaled costs by id; None where entry is prohibited."""


class Costs(dict[Hex, tuple[tuple[Hex, int], ...]]):
    """For one kind of unit, the hexes that each hex leads to and their costs, worked out on first use."""

    def __init__(self, game: Game, terrain: Prices, features: Prices, hexsides: Prices) -> None:
        self.game, self.terrain, self.features, self.hexsides = game, terrain, features, hexsides
        routes = [cost for id, cost in hexsides.items() if game.spec.hexsides[id].route]
        self.least = min((cost for cost in [*terrain.values(), *routes] if cost is not None), default=0)
        self._entries: dict[Hex, int | None] = {}
        self._crossings: dict[tuple[str, ...], tuple[int | None, int | None]] = {}

    def entry(self, hex: Hex) -> int | None:
        """The cost of a hex, whatever the hexside."""
        if hex not in self._entries:
            board = self.game.board
            cost = self.terrain[board.terrain[hex]] if hex in board.terrain else None
            for feature in board.features.get(hex, ()):
                cost = _plus(cost, self.features[feature])
            self._entries[hex] = cost
        return self._entries[hex]

    def step(self, start: Hex, end: Hex) -> int | None:
        cost = self.entry(end)
        if not (ids := self.game.board.hexsides.get((start, end))):
            return cost
        extra, by_route = self._crossings.get(ids) or self._price_crossing(ids)
        if cost is None or extra is None:
            return by_route
        return cost + extra if by_route is None or cost + extra < by_route else by_route

    def _price_crossing(self, ids: tuple[str, ...]) -> tuple[int | None, int | None]:
        """What a hexside adds to the cost of the hex, and the cost of its cheapest route instead."""
        extra: int | None = 0
        routes = []
        for id in ids:
            hexside, cost = self.game.spec.hexsides[id], self.hexsides[id]
            if not hexside.route:
                extra = None if "movement" in hexside.blocks else _plus(extra, cost)
            elif cost is not None:
                routes.append(cost)
        self._crossings[ids] = extra, min(routes, default=None)
        return self._crossings[ids]

    def __missing__(self, hex: Hex) -> tuple[tuple[Hex, int], ...]:
        step, steps = self.step, []
        for offset in self.game.grid.offsets:
            if (cost := step(hex, hex + offset)) is not None:
                steps.append((hex + offset, cost))
        self[hex] = found = tuple(steps)
        return found


def _plus(a: int | None, b: int | None) -> int | None:
    return None if a is None or b is None else a + b


class Ground:
    def __init__(self, game: Game) -> None:
        self.game = game
        spec, board = game.spec, game.board
        self.land = board.of_terrain(*(id for id, terrain in spec.terrain.items() if not terrain.water))
        self.scale = math.lcm(*(cost.denominator for cost in self._all_costs()))
        """Costs are whole numbers of this fraction of a movement point."""
        self._exits: dict[str, list[tuple[int, HexSet]]] = {}
        """By purpose, the hexes that can be left in each direction; empty if all can."""
        self._stride = max(game.grid.offsets)
        self._by_words: dict[frozenset[str], Costs] = {}
        self._by_prices: dict[str, Costs] = {}
        priced = (it.cost for group in (spec.terrain, spec.features, spec.hexsides) for it in group.values())
        selectors = (selector for cost in priced if isinstance(cost, dict) for selector in cost)
        self._priced_by = frozenset(" ".join(selectors).split())
        """The words on which any cost depends."""

    def _all_costs(self) -> Iterator[Number]:
        spec = self.game.spec
        zoc, movement = spec.rules.zoc, spec.rules.movement
        for amounts in [
            *(
                entry.cost
                for group in (spec.terrain, spec.features, spec.hexsides)
                for entry in group.values()
            ),
            *((zoc.enter_cost, zoc.leave_cost) if zoc else ()),
            *(gate.exit_cost for gate in (movement.gates.values() if movement else ())),
        ]:
            for amount in amounts.values() if isinstance(amounts, dict) else [amounts]:
                if amount != PROHIBITED:
                    yield number(amount)

    def scaled(self, points: Number) -> int:
        return math.floor(points * self.scale)

    def points(self, scaled: int) -> Number:
        return Fraction(scaled, self.scale)

    def costs(self, words: frozenset[str]) -> Costs:
        """For a unit with these selector words. Units that pay alike share one table."""
        words &= self._priced_by
        if words not in self._by_words:
            spec = self.game.spec
            prices = [
                {id: self._price(entry.cost, words, default) for id, entry in group.items()}
                for group, default in ((spec.terrain, None), (spec.features, 0), (spec.hexsides, 0))
            ]
            for id, hexside in spec.hexsides.items():
                if hexside.route and amount_for(hexside.cost, words) is None:
                    prices[2][id] = None
            self._by_words[words] = self._by_prices.setdefault(repr(prices), Costs(self.game, *prices))
        return self._by_words[words]

    def _price(self, amounts: Amounts, words: frozenset[str], default: int | None) -> int | None:
        amount = amount_for(amounts, words)
        return default if amount is None else None if amount == PROHIBITED else self.scaled(number(amount))

    def blocked(self, a: Hex, b: Hex, purpose: str) -> bool:
        """Whether a hexside stops "movement", "zoc", "supply" or "attack". Routes bridge all but zones."""
        hexsides = [self.game.spec.hexsides[id] for id in self.game.board.hexsides.get((a, b), ())]
        bridged = purpose != "zoc" and any(hexside.route for hexside in hexsides)
        return not bridged and any(purpose in hexside.blocks for hexside in hexsides)

    def spread(self, hexes: HexSet, purpose: str) -> HexSet:
        """The land hexes next to any of these, across hexsides that are open to the purpose."""
        if not (ways := self._exits[purpose] if purpose in self._exits else self._find_exits(purpose)):
            # With no hexside in the way, one shift serves two directions.
            hexes &= self.game.grid.everywhere
            pairs = hexes | hexes << 1
            return (pairs << self._stride - 1 | pairs >> self._stride | hexes << 1 | hexes >> 1) & self.land
        around = 0
        for offset, exits in ways:
            around |= (hexes & exits) << offset if offset > 0 else (hexes & exits) >> -offset
        return around & self.land

    def flood(self, seeds: HexSet, within: HexSet, purpose: str, reach: int | None = None) -> HexSet:
        """Every hex of `within` that a line through it joins to a seed, in at most `reach` steps."""
        edge = seeds & within
        dry = within ^ edge
        while edge and reach != 0:
            edge = self.spread(edge, purpose) & dry
            dry ^= edge
            reach = reach and reach - 1
        return within ^ dry

    def _find_exits(self, purpose: str) -> list[tuple[int, HexSet]]:
        blocking = {id for id, hexside in self.game.spec.hexsides.items() if purpose in hexside.blocks}
        suspects = (pair for pair, ids in self.game.board.hexsides.items() if not blocking.isdisjoint(ids))
        closed = [(a, b) for a, b in suspects if self.blocked(a, b, purpose)] if blocking else []
        self._exits[purpose] = [
            (offset, self.game.grid.everywhere & ~hex_set(a for a, b in closed if b - a == offset))
            for offset in (self.game.grid.offsets if closed else ())
        ]
        return self._exits[purpose]


@lru_cache(maxsize=8)
def ground_of(game: Game) -> Ground:
    return Ground(game)
