"""What many rules ask: the scenario's terms, the optional rules, the lie of the land and unit values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from enforcement.rules import Action, Procedure
from enforcement.rulesets.next_war_korea.terms import ALLIED, ENEMY, NON_ALLIED, row, schedule
from gamecore.amounts import Number
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Counter, Game, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

ZONE_POINTS = 2
TURN_OPENING = ("weather", "air-naval")


class SeriesPlay(Action):
    """A roll or move under series rules that no source gives."""

    what: str
    repeated: bool


class Sites:
    """The map as sets of hexes."""

    def __init__(self, game: Game) -> None:
        board = game.board
        having: dict[str, set[Hex]] = defaultdict(set)
        for hex, features in board.features.items():
            for feature in features:
                having[feature].add(hex)
        self.roads: set[tuple[Hex, Hex]] = set()
        routes = {id for id, hexside in game.spec.hexsides.items() if hexside.route}
        for pair, kinds in board.hexsides.items():
            for kind in kinds:
                having[kind].add(pair[0])
                if kind in routes:
                    self.roads.add(pair)
        self.of = of = defaultdict(int, {kind: hex_set(hexes) for kind, hexes in having.items()})
        """By feature, or by hexside feature for the hexes that have one."""
        self.on_road = of["highway"] | of["primary-road"] | of["secondary-road"]
        self.home = {NON_ALLIED: board.regions["north-korea"], ALLIED: board.regions["south-korea"]}
        self.urban = board.of_terrain("urban")
        self.mountain = board.of_terrain("mountain")
        self.high = self.mountain | board.of_terrain("highlands", "highland-woods")
        self.runways = of["airbase"] | of["airfield"]
        self.installations = of["port"] | of["airbase"] | of["chemical-site"] | of["nuclear-site"]
        self.built_up = self.urban | of["city"] | self.installations


@lru_cache(maxsize=4)
def sites_of(game: Game) -> Sites:
    return Sites(game)


def within(hexes: HexSet, place: Place | None) -> bool:
    return isinstance(place, int) and bool(hexes >> place & 1)


class Theatre(Procedure):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.sites = sites_of(self.game)
        self.scenario = self.state.scenario.id if self.state.scenario else ""
        self.terms = row(self.game, "scenarios", self.scenario)
        self.section = self.terms.get("Section", "16.0")
        self.advanced = self.terms.get("Rules") == "advanced"
        self.first_side = self.terms.get("First side", NON_ALLIED)
        regions = self.game.board.regions
        area = self.terms.get("Area")
        short = self.scenario == "they-did-what-short"
        self.area = regions["north-sheet"] if short else regions[area] if area else self.game.grid.everywhere
        self.outside = self.game.grid.everywhere & ~self.area
        self.of_type: dict[str, list[Counter]] = defaultdict(list)
        for counter in self.game.counters.values():
            self.of_type[counter.type].append(counter)
        self._at_start = self.game.start_variables(self.state.scenario)
        self._zones: dict[str, tuple[tuple[int, HexSet], HexSet]] = {}

    def uses(self, option: str) -> bool:
        """Whether an optional rule's marker is among the rules in force."""
        return self.state.places.get(self.game.counters[f"option-{option}"]) == "in-force"

    def is_weather(self, weather: str) -> bool:
        """Whether the weather is certainly this."""
        return all(weather in conditions for conditions in self.state.conditions)

    def before_play(self) -> bool:
        return self.state.phase.id in ("first-setup", "second-setup", "pre-game")

    def reinforcing_turn(self) -> int:
        """The turn whose reinforcements these are. By email they often open the next one."""
        return self.state.turn - (self.before_play() or self.state.phase.id in TURN_OPENING)

    def terrain(self, hex: Hex) -> str:
        terrain = self.game.board.terrain[hex]
        return "flat" if terrain == "marsh" and self.state.variables["season"] == "winter" else terrain

    def marked(self, type: str, tag: str = "all") -> HexSet:
        """The hexes that hold a marker of this type."""
        places = self.state.places
        return hex_set(
            [at for it in self.of_type[type] if isinstance(at := places.get(it), int) and tag in it.words]
        )

    def has_runway(self, place: Place) -> bool:
        """Whether a place has one that may be working. At Wonsan a marker could be the port's."""
        if isinstance(place, int):
            return within(self.sites.runways & (self.sites.of["port"] | ~self.marked("damage")), place)
        airbase = self.game.counters.get(f"{place}-airbase")
        return not self.state.statuses[airbase] & {"strike-2", "destroyed"} if airbase else place == "japan"

    def strikes(self, unit: Counter) -> int:
        statuses = self.state.statuses[unit]
        return 2 if "strike-2" in statuses else int("strike-1" in statuses)

    def value(self, unit: Counter, name: str) -> Number:
        """Attack, defence, movement or efficiency after strikes, which leave at least 1."""
        printed = unit.value(name, self.state.losses[unit])
        return max(min(printed, 1), printed - self.strikes(unit)) if self.state.statuses[unit] else printed

    def points(self, units: Iterable[Counter]) -> Number:
        losses = self.state.losses
        return sum([unit.value("stacking", losses[unit]) for unit in units])

    def friends(self, place: Place | None, side: str) -> list[Counter]:
        stack = self.state.stacks.get(place, ()) if isinstance(place, int) else ()
        return [unit for unit in stack if unit.side == side]

    def efficiency(self, unit: Counter) -> Number:
        """With the penalties for the company that it keeps (5.1) and for US readiness (15.11)."""
        stack = self.state.stacks.get(self.state.hex_of(unit) or 0, ())
        others = {it.faction for it in stack if it.side == unit.side and it.faction != unit.faction}
        unready = "us-army" in unit.words and self.uses("us-readiness")
        return self.value(unit, "efficiency") - self._mixing(unit.faction, others) - unready

    def _mixing(self, faction: str, others: set[str]) -> int:
        """The single worst penalty."""
        if not others:
            return 0
        if faction in ("dprk", "prc", "ru"):
            return 0 if faction == "dprk" and self.state.option("dprk-keeps-efficiency") else 2
        present = others | {faction}
        if present >= {"jp", "rok"} and faction in ("jp", "rok"):
            return 2
        return int("jp" in present or present >= {"cw", "rok"})

    def enemy_zones(self, side: str) -> HexSet:
        state, sites = self.state, self.sites
        key = state.moment, state.enemies(side)
        if side not in self._zones or self._zones[side][0] != key:
            foe, strong = ENEMY[side], 0
            for hex, stack in state.stacks.items():
                if stack[0].side == foe and self._exerts_a_zone(stack):
                    strong |= 1 << hex
            proof = sites.urban | sites.of["city"] | sites.mountain
            self._zones[side] = key, state.ground.spread(strong, "zoc") & ~proof
        return self._zones[side][1]

    def _exerts_a_zone(self, stack: tuple[Counter, ...]) -> bool:
        """For the side that was there first."""
        points: Number = 0
        for unit in stack:
            if unit.side == stack[0].side:
                points += unit.value("stacking", self.state.losses[unit])
                if points >= ZONE_POINTS:
                    return True
        return False

    def delivered(self, what: str, *, after_setup: bool = False) -> int:
        """The points of a kind that the Allied packets due by now bring."""
        turns = schedule(row(self.game, "schedule", self.scenario).get("Packets", ""))
        due = "".join(packets for turn, packets in turns.items() if after_setup <= turn <= self.state.turn)
        return sum(int(row(self.game, "packets", packet)[what]) for packet in due)

    def air_points(self, side: str, turn: int) -> int | None:
        """None if the scenario has them rolled for."""
        turns = self.terms.get("Air points", "").split()
        return int(turns[min(turn, len(turns)) - 1].split("/")[side == ALLIED]) if turns else None

    def allotted(self, track: str) -> int:
        """What the scenario gives a track at the start."""
        return int(self._at_start[track])
