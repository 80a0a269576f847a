"""The ground: zones of control, who controls a hex, and distances in movement points."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Event, Move
from enforcement.ground import Costs
from enforcement.mechanics.paths import HASTE, Barriers, search
from enforcement.rules import Action
from enforcement.rulesets.korean_war_1950.ledger import Settlement, Unexplained
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, UN, is_hq, is_troops
from enforcement.rulesets.korean_war_1950.war import Keeper, War
from gamecore.hexgrid import Hex, HexSet, hex_set, members
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

INVASION_BOXES = ("inchon", "chinnampo", "wonsan", "hungnam")
CADRE_RANGE = 6


class Shift(Action):
    """A unit or HQ put in another place. `places` ends with that."""

    counted: ClassVar[bool] = True

    passed: HexSet = 0
    """Hexes that it may have entered on the way."""


class _Unbridged(Costs):
    def step(self, start: Hex, end: Hex) -> int | None:
        cost, hexsides = super().step(start, end), self.game.board.hexsides.get((start, end), ())
        if (
            cost is not None
            and "river" in hexsides
            and any(self.game.spec.hexsides[id].route for id in hexsides)
        ):
            return cost + (self.hexsides["river"] or 0)
        return cost


class Field(Keeper):
    watches = (Shift, Settlement, Unexplained)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        state, self.regions, self.ground = self.state, self.game.board.regions, self.state.ground
        costs = self.ground.costs(frozenset({"all"}))
        bridged = state.option("roads-bridge-rivers")
        self.costs = (
            costs if bridged else _Unbridged(self.game, costs.terrain, costs.features, costs.hexsides)
        )
        self.off_limits = {UN: self.regions["china"], COMMUNIST: 0}
        south = self.regions["south-korea"]
        self.north_korea = self.ground.land & ~south & ~self.regions["china"]
        home = {UN: south, COMMUNIST: self.ground.land & ~south}
        known = state.scenario and not state.start.has_past
        self.held = {
            side: (home[side] if known else 0) & ~state.occupied[FOE[side]] | state.occupied[side]
            for side in FOE
        }
        """The hexes that each side certainly controls."""
        self.entered: dict[Place, Event] = {}
        """The latest drag to each place."""
        counters = self.game.counters.values()
        self.hqs = {side: [it for it in counters if is_hq(it) and it.side == side] for side in FOE}
        self._troops = {side: {it for it in counters if is_troops(it) and it.side == side} for side in FOE}
        self.cadres = {it.values["division"]: it for it in counters if "cadre" in it.tags}
        self.maybe_routed = {unit for unit, statuses in state.statuses.items() if "routed" in statuses}
        self._zones: dict[str, tuple[object, HexSet]] = dict.fromkeys(FOE, ((), 0))
        self._lone_hqs: dict[str, tuple[object, HexSet]] = dict.fromkeys(FOE, ((), 0))
        offsets = self.game.grid.offsets
        self._reach = max(offsets)
        self._ring = hex_set(self._reach + offset for offset in offsets)
        self.within = lru_cache(maxsize=64)(self._within)

    @cached_property
    def war(self) -> War:
        return self.referee[War]

    def begin_phase(self) -> None:
        if not self.state.phase.optional:
            self.maybe_routed = {unit for unit in self.maybe_routed if self.ledger.has(unit, "routed")}
        for side, foe in FOE.items():
            self.held[side] |= self.state.occupied[side] & ~self.state.occupied[foe]

    def apply(self, action: Shift | Settlement | Unexplained) -> None:
        if isinstance(action, Shift):
            side, end = action.units[0].side, action.places[-1]
            bit = 1 << end if isinstance(end, int) else 0
            if bit and not self.held[side] & bit and not self.meant_hex(action):
                self.held[side] |= bit
            self.held[FOE[side]] &= ~(bit | action.passed)
            self.entered[end] = action.event
        elif action.change.what == "routed":
            self.maybe_routed.update(action.units)

    def meant_hex(self, drag: Shift) -> Hex | None:
        """The next hex, if a unit goes straight on to it other than as one step after another."""
        following, start, end = self.referee.following(), drag.places[0], drag.places[-1]
        if type(following) is not Move or drag.units[0].id not in following.units:
            return None
        if not isinstance(onward := following.to, int) or not self.touches(end, onward):
            return None
        may_be_a_miss = not self.touches(start, int(end)) or start == onward or self.touches(start, onward)
        return onward if may_be_a_miss else None

    def port(self, box: str) -> Hex:
        """The hex that an invasion box leads to."""
        return next(members(self.regions[box]))

    def cadre_of(self, unit: Counter) -> Counter | None:
        return self.cadres.get(unit.values.get("division", ()))

    def troops_in(self, place: Place | None, side: str) -> list[Counter]:
        troops = self._troops[side]
        if isinstance(place, str):
            return [unit for unit, at in self.state.places.items() if at == place and unit in troops]
        stack = self.state.stacks.get(place or 0, ())
        return list(stack if troops.issuperset(stack) else filter(troops.__contains__, stack))

    def troops(self, side: str) -> HexSet:
        """The hexes that hold the side's units, as opposed to HQs alone."""
        places, stacks = self.state.places, self.state.stacks
        hexes = [*map(places.get, self.hqs[side])]
        posts = [*hexes, *map(stacks.get, hexes)]  # type: ignore[arg-type]
        known = self._lone_hqs[side]
        if known[0] != posts:
            alone = (it for it in hexes if type(it) is int and self._troops[side].isdisjoint(stacks[it]))
            known = self._lone_hqs[side] = posts, hex_set(alone)
        return self.state.occupied[side] ^ known[1]

    def _exerts(self, unit: Counter) -> bool:
        return not self.ledger.has(unit, "routed") and not (unit.faction == "rok" and self.state.turn == 1)

    def zone(self, side: str) -> HexSet:
        """The enemy's zones of control, whether or not friends stand in them."""
        return self.zone_around(side, self.troops(FOE[side]))

    def zone_around(self, side: str, sources: HexSet) -> HexSet:
        """The zones that the enemy's units exert from these hexes."""
        foe = FOE[side]
        if self.war.surprises(side):
            return 0
        state, silent = self.state, []
        for unit in state.units(foe) if state.turn == 1 else self.maybe_routed & self._troops[foe]:
            hex = state.places.get(unit)
            if type(hex) is int and not any(
                map(self._exerts, self._troops[foe].intersection(state.stacks[hex]))
            ):
                silent.append(hex)
        if self._zones[side][0] != (sources, silent):
            zone = self.ground.spread(sources & ~hex_set(silent), "zoc") & ~self.off_limits[foe]
            self._zones[side] = (sources, silent), zone
        return self._zones[side][1]

    def in_zone(self, unit: Counter, place: Place | None) -> bool:
        """A unit does not negate a zone for itself, or none would ever be in one."""
        if not isinstance(place, int) or not self.is_near(place, self.state.occupied[FOE[unit.side]]):
            return False
        if self.troops_in(place, unit.side) not in ([], [unit]):
            return False
        return bool(self.zone(unit.side) >> place & 1)

    def is_near(self, hex: Hex, hexes: HexSet) -> bool:
        """Whether any of the hexes is next to this one."""
        return bool(hexes << self._reach >> hex & self._ring)

    def is_overrun(self, hq: Counter) -> bool:
        """Whether an enemy unit has entered its hex, or may have."""
        hex = self.state.hex_of(hq)
        if not hex or self.troops_in(hex, hq.side):
            return False
        return not self.held[hq.side] >> hex & 1 or bool(self.troops_in(hex, FOE[hq.side]))

    def barriers(self, side: str, foes: HexSet | None = None) -> Barriers:
        foes = self.troops(FOE[side]) if foes is None else foes
        zone = self.zone_around(side, foes) & ~self.troops(side)
        return Barriers(foes | self.off_limits[side], zone, False, True, self.ground.scale)

    def barriers_if(self, side: str, elsewhere: Mapping[Counter, Place | None]) -> Barriers:
        """As they would be with some enemy units in other places."""
        foe = FOE[side]
        hexes = filter(None, map(self.state.hex_of, elsewhere))
        left = hex_set(hex for hex in hexes if all(it in elsewhere for it in self.troops_in(hex, foe)))
        entered = hex_set(it for it in elsewhere.values() if isinstance(it, int))
        return self.barriers(side, self.troops(foe) & ~left | entered)

    def starts(self, place: Place, barriers: Barriers, spent: int = 0) -> dict[Hex, int]:
        """Where a search from a hex or an invasion box begins."""
        if isinstance(place, int):
            return {place: spent}
        if place not in INVASION_BOXES or barriers.closed >> (port := self.port(place)) & 1:
            return {}
        return {port: spent + self.ground.scale * (1 + (barriers.zoc >> port & 1))}

    def _within(self, a: Place | None, b: Place | None, points: int, barriers: Barriers) -> bool:
        """Whether a path of so many movement points joins two places, in either direction."""
        if a == b:
            return True
        budget = points * self.ground.scale
        for start, end in (a, b), (b, a):
            if start and isinstance(end, int):
                starts = self.starts(start, barriers)
                if end in search(self.costs, starts, barriers, budget, end, haste=HASTE).cost:
                    return True
        return False

    def near_cadre(self, unit: Counter) -> bool:
        """True also of a unit that belongs to no US division."""
        cadre, places = self.cadre_of(unit), self.state.places
        if not cadre or places.get(cadre) == places.get(unit):
            return True
        return self.within(places.get(cadre), places.get(unit), CADRE_RANGE, self.barriers(unit.side))

    def touches(self, place: Place | None, hex: Hex) -> bool:
        if isinstance(place, int):
            return self.game.grid.touch(place, hex)
        return place in INVASION_BOXES and self.port(str(place)) == hex

    @cached_property
    def towns(self) -> HexSet:
        return self.game.board.of_terrain("town", "city")

    @cached_property
    def routes(self) -> dict[Hex, list[Hex]]:
        """The hexes that a road or railway leads to from each hex."""
        kinds, ways = {id for id, it in self.game.spec.hexsides.items() if it.route}, dict[Hex, list[Hex]]()
        for (a, b), hexsides in self.game.board.hexsides.items():
            if not kinds.isdisjoint(hexsides):
                ways.setdefault(a, []).append(b)
        return ways

    @cached_property
    def network(self) -> HexSet:
        return self.towns | hex_set(self.routes)

    def is_north(self, place: Place | None) -> bool:
        return isinstance(place, int) and not self.regions["south-korea"] >> place & 1


class Step(Keeper):
    """A part that acts on the ground."""

    @cached_property
    def war(self) -> War:
        return self.referee[War]

    @cached_property
    def field(self) -> Field:
        return self.referee[Field]
