"""What the map holds (2.1), and where ships can go (9.3)."""

from functools import lru_cache
from typing import NamedTuple

from enforcement.ground import Costs, ground_of
from enforcement.rulesets.dragon_hermit_kingdom.terms import COMMUNIST, FREE_WORLD, NEXT_TURN
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Counter, Game

WATERSIDES = frozenset({"inlet", "sea"})
FACTORY, SPECIAL_TARGET = "factory", "special target"


class Site(NamedTuple):
    """One factory or special target symbol."""

    hex: Hex
    number: int
    """Tells apart the symbols of one hex."""
    kind: str
    value: int
    owner: str


class Chart:
    def __init__(self, game: Game) -> None:
        self.game, board, ground = game, game.board, ground_of(game)
        self.land = ground.land
        self._surroundings: dict[tuple[HexSet, int], HexSet] = {}
        self.sea = hex_set(board.terrain) & ~self.land
        self.ports, self.airbases = self._having("port"), self._having("airbase")
        self.cities = self._having("city") | self.ports
        inlets = hex_set(a for (a, _), kinds in board.hexsides.items() if not WATERSIDES.isdisjoint(kinds))
        self.coast = (self.around(self.sea) | inlets | board.regions["coastal"]) & self.land
        self.china, self.north = board.regions["china"], board.regions["north-korea"]
        self.south = board.regions["south-korea"]
        self.mainland_south = self.south & ~board.regions["cheju"]
        self.home = {COMMUNIST: self.china | self.north, FREE_WORLD: self.south}
        settled = ground.flood(self.cities | self.airbases, self.land, "supply")
        barren = self.land & ~settled if settled else 0
        self.closed = {COMMUNIST: barren, FREE_WORLD: barren | self.china & ~self.coast}
        """Land that a side's land units never enter."""
        self.sites = [
            Site(hex, number, *_site(id), FREE_WORLD if self.south >> hex & 1 else COMMUNIST)
            for hex, ids in board.features.items()
            for number, id in enumerate(ids)
            if id == "special-target" or id.startswith("factory-")
        ]
        self.schedule = {
            it.counter: it.place
            for scenario in game.scenarios.values()
            for it in scenario.placements
            if it.arrives
        }
        """The turn box of each reinforcement."""
        self.turn_boxes = {NEXT_TURN, *self.schedule.values()}
        self.sea_lanes = SeaLanes(self, ground.scale)
        self.rosters: dict[tuple[str, str], list[Counter]] = {}
        """The counters of each side that answer to each word."""
        for counter in game.counters.values():
            for word in counter.words:
                self.rosters.setdefault((counter.side, word), []).append(counter)

    def _having(self, feature: str) -> HexSet:
        return hex_set(hex for hex, ids in self.game.board.features.items() if feature in ids)

    def around(self, hexes: HexSet, reach: int = 1) -> HexSet:
        """These hexes, and all within reach of them."""
        if (hexes, reach) not in self._surroundings:
            self._surroundings[hexes, reach] = self._widen(hexes, reach)
        return self._surroundings[hexes, reach]

    def _widen(self, hexes: HexSet, reach: int) -> HexSet:
        grid = self.game.grid
        for _ in range(min(reach, grid.spec.columns + grid.spec.rows)):
            inner = hexes
            for offset in grid.offsets:
                hexes |= inner << offset if offset > 0 else inner >> -offset
            hexes &= grid.everywhere
        return hexes


def _site(feature: str) -> tuple[str, int]:
    value = feature.removeprefix("factory-")
    return (SPECIAL_TARGET, 0) if value == feature else (FACTORY, int(value) if value.isdecimal() else 0)


class SeaLanes(Costs):
    """A ship pays 1 for a sea or coastal hex, and crosses only hexsides that have some water."""

    def __init__(self, chart: Chart, cost: int) -> None:
        super().__init__(chart.game, {}, {}, {})
        self.chart, self.least = chart, cost

    def entry(self, hex: Hex) -> int | None:
        return self.least if (self.chart.sea | self.chart.coast) >> hex & 1 else None

    def step(self, start: Hex, end: Hex) -> int | None:
        chart = self.chart
        wet = chart.around(1 << start) & chart.around(1 << end) & chart.sea
        return (
            self.entry(end) if wet or WATERSIDES & {*self.game.board.hexsides.get((start, end), ())} else None
        )


@lru_cache(maxsize=8)
def chart_of(game: Game) -> Chart:
    return Chart(game)
