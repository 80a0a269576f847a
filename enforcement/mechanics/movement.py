"""Movement: a unit's drags in a phase are one move through those waypoints."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from enforcement.events import Move
from enforcement.ground import Costs
from enforcement.mechanics.paths import UNLIMITED, Barriers, Paths, search
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rules import Action, Procedure
from gamecore.amounts import Number, matches, number
from gamecore.hexgrid import Hex, HexSet, members
from gamecore.model import Counter, Place
from gamecore.schema import Gate, MovementRules, ZocRules

if TYPE_CHECKING:
    from enforcement.referee import Referee

HASTE = 4
LONGEST_RETREAT = 6
"""Or advance, in hexes."""
MOST_AFTER_A_BATTLE = 6
"""Drags."""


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


class March(Action):
    """A unit's move so far, up to its latest drag. `places` are the waypoints."""

    counted: ClassVar[bool] = True

    legs: tuple[Leg, ...]
    paces: Sequence[Pace]
    supplied: Supplied
    """As the move began."""
    route: Route | None = None
    """None if no legal route exists."""
    taken_back: bool = False
    """Drags that were reversed have been left out, and the move is no foul without them."""
    resumed: bool = False
    """Other units have moved since its previous drag."""
    already_fouled: bool = False

    @property
    def unit(self) -> Counter:
        return self.units[0]


class Unmarch(Action):
    """A move that was not allowed at all, taken back to where it began."""


class Movement(Procedure):
    reads = (Move,)
    watches = (March, Unmarch)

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

    def begin_phase(self) -> None:
        self.marches: dict[Counter, March] = {}
        """Each unit's move in this phase."""
        self.latest: March | None = None
        self.start_stacks = dict(self.state.stacks)
        """As the phase began."""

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

    def read(self, event: Move) -> Sequence[Action] | None:
        end, counters = event.to, self.game.counters
        if end is None or self.state.is_grave(end):
            return None
        return [
            self.march(event, unit, start, end)
            for id in event.units
            if (unit := counters[id]).kind == "unit"
            and (start := self.state.origin_of(unit)) not in (None, end)
        ]

    def march(self, event: Move, unit: Counter, start: Place, end: Place) -> Action:
        """What a drag adds up to with the unit's earlier drags."""
        state, earlier = self.state, self.marches.get(unit)
        if earlier and earlier.places[-1] != start:
            earlier = None
        if earlier and earlier.fouled and end == earlier.places[0]:
            return Unmarch(event=event, units=(unit,), places=(start, end), side=unit.side)
        supplied = earlier.supplied if earlier else self.referee[Supply].status(unit)
        paces = earlier.paces if earlier else self.paces(unit, supplied)
        legs = (*(earlier.legs if earlier else ()), self.leg(unit, start, end))
        so_far = earlier.route if earlier and earlier.route and earlier.route.pace in paces else None
        route = self.route(unit, legs, paces, supplied, so_far=so_far)
        taken_back = False
        if earlier and (not route or earlier.fouled) and (shorter := _without_loops(legs)) != legs:
            legs, route = shorter, self.route(unit, shorter, paces, supplied)
            taken_back = route is not None
        if earlier and earlier.fouled and not taken_back and _fell_short(earlier):
            # The player may be correcting the last drag.
            shorter = (*earlier.legs[:-1], self.leg(unit, earlier.legs[-1].start, end))
            if mended := self.route(unit, shorter, paces, supplied):
                legs, route, taken_back = shorter, mended, True
        march = March(
            event=event,
            units=(unit,),
            places=(legs[0].start if legs else end, *[leg.end for leg in legs]),
            side=unit.side,
            activity="move",
            legs=legs,
            paces=paces,
            supplied=supplied,
            route=route,
            taken_back=taken_back,
        )
        if earlier:
            march.resumed = self._interrupted(earlier, event)
            march.already_fouled = earlier.fouled and not taken_back
        if march.already_fouled:
            march.activity = ""
        if state.mid_phase and (unit.id in state.start.moved or not (route or self.marches)):
            march.doubt = "the log begins part-way through this phase"
        elif state.mid_phase and self._may_end_a_battle(start, end):
            march.doubt = "it may be a retreat or advance after a battle from before the log"
        return march

    def _may_end_a_battle(self, start: Place, end: Place) -> bool:
        """Whether a drag is short, and comes before anything that shows what the log's first phase is for."""
        opening = self.referee.actions < MOST_AFTER_A_BATTLE and all(it.doubt for it in self.marches.values())
        on_map = isinstance(start, int) and isinstance(end, int)
        short = on_map and self.game.grid.distance(int(start), int(end)) <= LONGEST_RETREAT
        return opening and short and "attack" in self.state.phase.does

    def _interrupted(self, earlier: March, event: Move) -> bool:
        """Units that set out together may take turns, and a moving unit may be dragged on with others."""
        latest = self.latest
        together = not latest or latest.places[0] == earlier.places[0] or latest.event is earlier.event
        return not together and not (latest and latest.unit.id in event.units)

    def apply(self, action: March | Unmarch) -> None:
        unit = action.units[0]
        if isinstance(action, Unmarch) or (action.taken_back and not action.fouled):
            self.referee.withdraw(unit, March)
        if isinstance(action, Unmarch):
            del self.marches[unit]
        else:
            action.fouled = action.fouled or action.already_fouled
            self.marches[unit] = self.latest = action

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
        barriers = self.barriers(pace, leg)
        if isinstance(leg.start, int):
            return search(
                pace.costs, {leg.start: spent}, barriers, pace.budget, goal, fresh=fresh, haste=haste
            )
        gate = self.gate(unit, leg.start, entering=True)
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

    def could_have_entered(self, march: March, hexes: HexSet) -> HexSet:
        """Those of the hexes that lie on some legal path of a move. A drag to the next hex has only one."""
        grid, entered = self.game.grid, 0
        for pace in march.paces:
            for at, leg in enumerate(march.legs):
                start, end = leg.start, leg.end
                if isinstance(start, int) and isinstance(end, int):
                    if grid.touch(start, end) and pace.costs.step(start, end) is not None:
                        continue
                    if pace.avoids_zoc and (leg.zoc >> start | leg.zoc >> end) & 1:
                        continue
                goal = end if isinstance(end, int) else None
                others = pace.costs.least * (len(march.legs) - 1)
                found = self.explore(pace, march.unit, leg, others, goal, fresh=not at, haste=0)
                barriers = self.barriers(pace, leg)
                for hex, cost in found.cost.items():
                    if (hexes & ~entered) >> hex & 1:
                        onward = (
                            search(
                                pace.costs, {hex: cost}, barriers, pace.budget, goal, fresh=False, haste=HASTE
                            )
                            if goal
                            else None
                        )
                        entered |= (onward is None or goal in onward.cost) << hex
        return entered


def _fell_short(march: March) -> bool:
    """Whether the last drag could not reach its hex, or found no room there."""
    end = march.places[-1]
    return (
        bool(march.legs) and isinstance(end, int) and (not march.route or march.legs[-1].full >> end & 1 == 1)
    )


def _without_loops(legs: Sequence[Leg]) -> tuple[Leg, ...]:
    """Drops the drags between a waypoint and a return to it."""
    kept: list[Leg] = []
    for leg in legs:
        kept.append(leg)
        del kept[next((at for at, old in enumerate(kept) if old.start == leg.end), len(kept)) :]
    return tuple(kept)
