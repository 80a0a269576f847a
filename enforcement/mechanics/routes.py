"""How fast a unit may move, and by which routes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from enforcement.ground import Costs
from enforcement.mechanics.paths import HASTE, UNLIMITED, Barriers, Paths, search
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rules import Procedure
from gamecore.amounts import Number, matches, number
from gamecore.hexgrid import Hex, HexSet, members
from gamecore.model import Counter, Place
from gamecore.schema import Gate, MovementRules, ZocRules

if TYPE_CHECKING:
    from enforcement.referee import Referee


class Pace(NamedTuple):
    """One way in which a unit may move this phase."""

    budget: int
    """Movement points, scaled as in `Ground`."""
    costs: Costs
    conditions: frozenset[str]
    mode: str = ""
    """The name of a special mode."""
    avoids_zoc: bool = False


class Leg(NamedTuple):
    """One drag, with what stood in its way at the time."""

    start: Place
    end: Place
    enemies: HexSet
    zoc: HexSet
    full: HexSet


class Route(NamedTuple):
    """One way to have made a move."""

    pace: Pace
    cost: int
    path: list[Hex]
    """With its start, unless that is a box."""


class Routes(Procedure):
    """The part of `Movement` that remembers no moves."""

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.rules = self.game.spec.rules.movement or MovementRules()
        self.ground = ground = self.state.ground
        zoc = self.game.spec.rules.zoc or ZocRules()
        self._zoc_effects = (
            zoc.stops,
            zoc.zoc_to_zoc,
            ground.scaled(number(zoc.enter_cost)),
            ground.scaled(number(zoc.leave_cost)),
        )
        self.ignores_zoc = {
            unit for unit in self.game.counters.values() if matches(zoc.ignored_by, unit.words)
        }
        placements = self.state.scenario.placements if self.state.scenario else ()
        self.arrivals = {placement.counter: placement.arrives for placement in placements}
        self._paces: dict[tuple[object, ...], list[Pace]] = {}

    def allowance(self, unit: Counter, conditions: frozenset[str]) -> Number:
        """Movement points before supply and modes."""
        return unit.amount(self.rules.allowance, self.state.losses[unit], conditions) or 0

    def penalty(self, unit: Counter) -> Number:
        """Points taken off the allowance before anything else. For rulesets to override."""
        return 0

    def paces(self, unit: Counter, supplied: Supplied, penalty: Number | None = None) -> Sequence[Pace]:
        """Every way in which the unit may move, the ordinary one first."""
        penalty = self.penalty(unit) if penalty is None else penalty
        key = unit, self.state.losses[unit], supplied, penalty, *self.state.conditions
        if key not in self._paces:
            self._paces[key] = [
                pace
                for conditions in self.state.conditions
                for pace in self._find_paces(unit, supplied, penalty, conditions)
            ]
        return self._paces[key]

    def _find_paces(
        self, unit: Counter, supplied: Supplied, penalty: Number, conditions: frozenset[str]
    ) -> Iterable[Pace]:
        points = max(0, self.allowance(unit, conditions) - penalty)
        if supplied is Supplied.NO:
            points = self.referee[Supply].reduced(points, "movement")
        words = unit.words | conditions
        costs = self.ground.costs(words)
        yield Pace(self.ground.scaled(points), costs, conditions)
        for id, mode in self.rules.modes.items():
            if matches(mode.who, words) and (supplied is Supplied.LINE or not mode.needs_supply):
                budget = self.ground.scaled(points * number(mode.multiplier))
                yield Pace(budget, costs, conditions, mode.name or id, mode.avoids_zoc)

    def gate(self, unit: Counter, box: str, *, entering: bool) -> Gate | None:
        for gate in self.rules.gates.values():
            if (
                gate.box == box
                and (gate.enters if entering else gate.exits)
                and matches(gate.who, unit.words)
            ):
                return gate
        return None

    def leg(self, unit: Counter, start: Place, end: Place) -> Leg:
        state = self.state
        zoc = 0 if unit in self.ignores_zoc else state.binding_zoc(unit.side, "movement")
        full = state.full_for(unit) if state.option("stacking-while-moving") else 0
        return Leg(start, end, state.enemies(unit.side), zoc, full)

    def route(
        self,
        unit: Counter,
        legs: Sequence[Leg],
        paces: Iterable[Pace],
        supplied: Supplied,
        *,
        cheapest: bool = False,
        so_far: Route | None = None,
    ) -> Route | None:
        """A legal route through the waypoints at any pace. It first tries to go on from `so_far`."""
        if so_far and (route := self._route_at(so_far.pace, unit, legs, supplied, cheapest, so_far)):
            return route
        for pace in paces:
            if route := self._route_at(pace, unit, legs, supplied, cheapest):
                return route
        if self.rules.minimum_move and len(legs) == 1 and isinstance(legs[0].start, int):
            for pace in paces:
                route = self._one_hex(pace, legs[0])
                if route and pace.budget and not pace.mode:
                    return route
        return None

    def _one_hex(self, pace: Pace, leg: Leg) -> Route | None:
        assert isinstance(leg.start, int)
        if isinstance(leg.end, str):
            return None
        barriers = self.barriers(pace, leg)._replace(
            closed=leg.enemies | self.game.grid.everywhere ^ 1 << leg.end
        )
        found = search(pace.costs, {leg.start: 0}, barriers, UNLIMITED, leg.end)
        return Route(pace, found.cost[leg.end], [leg.start, leg.end]) if leg.end in found.cost else None

    def _route_at(
        self,
        pace: Pace,
        unit: Counter,
        legs: Sequence[Leg],
        supplied: Supplied,
        cheapest: bool,
        so_far: Route | None = None,
    ) -> Route | None:
        spent, path = (so_far.cost, [*so_far.path]) if so_far else (0, [])
        for at in range(len(legs) - 1 if so_far else 0, len(legs)):
            leg = legs[at]
            start, end = leg.start, leg.end
            if isinstance(start, str) and (at or isinstance(end, str)):
                return None
            if pace.avoids_zoc and (
                isinstance(end, str) or (isinstance(start, int) and leg.zoc >> start & 1)
            ):
                return None
            if isinstance(end, str):
                exit = self._exit(pace, unit, leg, spent, supplied, fresh=not at)
                if not exit:
                    return None
                spent, found, end = exit
            else:
                haste = 1 if cheapest or at + 1 < len(legs) else HASTE
                found = self.explore(pace, unit, leg, spent, end, fresh=not at, haste=haste)
                if end not in found.cost:
                    return None
                spent = found.cost[end]
            path += found.to(end)[1 if path else 0 :]
        return Route(pace, spent, path)

    def _exit(
        self, pace: Pace, unit: Counter, leg: Leg, spent: int, supplied: Supplied, fresh: bool
    ) -> tuple[int, Paths, Hex] | None:
        gate = self.gate(unit, str(leg.end), entering=False)
        if not gate or (gate.needs_supply and supplied is Supplied.NO):
            return None
        found = self.explore(pace, unit, leg, spent, fresh=fresh)
        edge, halted = self.game.board.regions[gate.region], leg.zoc if self._zoc_effects[0] else 0
        ways = [
            (cost + self.ground.scaled(number(gate.exit_cost)), hex)
            for hex, cost in found.cost.items()
            if edge >> hex & 1 and (not halted >> hex & 1 or (fresh and hex == leg.start))
        ]
        cost, hex = min(ways, default=(UNLIMITED + 1, 0))
        return (cost, found, hex) if cost <= pace.budget else None

    def barriers(self, pace: Pace, leg: Leg) -> Barriers:
        """Whether the last hex has room is for the stacking rule to say."""
        full = leg.full & ~(1 << leg.end) if isinstance(leg.end, int) else leg.full
        return Barriers(leg.enemies | full | (leg.zoc if pace.avoids_zoc else 0), leg.zoc, *self._zoc_effects)

    def explore(
        self,
        pace: Pace,
        unit: Counter,
        leg: Leg,
        spent: int = 0,
        goal: Hex | None = None,
        *,
        fresh: bool = True,
        haste: int = 1,
    ) -> Paths:
        """Searches from the start of a leg, which may be a box with a gate."""
        if isinstance(leg.start, str):
            return self.explore_from(leg.start, pace, unit, leg, goal, haste)
        barriers = self.barriers(pace, leg)
        return search(pace.costs, {leg.start: spent}, barriers, pace.budget, goal, fresh=fresh, haste=haste)

    def explore_from(
        self, box: str, pace: Pace, unit: Counter, leg: Leg, goal: Hex | None, haste: int
    ) -> Paths:
        """A unit pays for its first hex at the gate's edge. A ruleset overrides this for other ways in."""
        barriers = self.barriers(pace, leg)
        gate = self.gate(unit, box, entering=True)
        edge = self.game.board.regions[gate.region] & ~barriers.closed if gate else 0
        entries = ((hex, pace.costs.entry(hex)) for hex in members(edge))
        starts = {hex: cost for hex, cost in entries if cost is not None and cost <= pace.budget}
        return search(pace.costs, starts, barriers, pace.budget, goal, fresh=False, haste=haste)

    def destinations(self, unit: Counter) -> dict[Hex, int]:
        """Every hex that a unit which has not yet moved could reach, with its cost."""
        start, reach = self.state.origin_of(unit), dict[Hex, int]()
        for pace in self.paces(unit, self.referee[Supply].status(unit)) if start else ():
            assert start
            leg = self.leg(unit, start, "")
            if not (pace.avoids_zoc and isinstance(start, int) and leg.zoc >> start & 1):
                reach = self.explore(pace, unit, leg).cost | reach
        return {hex: cost for hex, cost in reach.items() if hex != start}
