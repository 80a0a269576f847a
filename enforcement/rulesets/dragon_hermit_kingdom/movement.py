"""Movement by land and by sea (9.0 to 9.3, 18.4, 18.6), each by the common search with its own costs."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from enforcement.events import Move
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.movement_rules import stuck
from enforcement.mechanics.paths import Paths, search
from enforcement.mechanics.routes import Leg, Pace, Route
from enforcement.mechanics.supply import Supplied
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.landings import Landings
from enforcement.rulesets.dragon_hermit_kingdom.part import MID_PHASE, Part
from enforcement.rulesets.dragon_hermit_kingdom.reinforcements import Reinforcements
from enforcement.rulesets.dragon_hermit_kingdom.terms import FOE, LAND, MISSILE, SAM, SHIP, is_amphibious
from enforcement.rulesets.dragon_hermit_kingdom.territory import by_sea
from gamecore.amounts import Number
from gamecore.hexgrid import Hex, hex_set, members
from gamecore.model import Counter, Place
from gamecore.schema import Gate

if TYPE_CHECKING:
    from enforcement.referee import Referee

ARRIVAL = Gate()
ALWAYS = frozenset[str]()
"""The game's one variable has no bearing on movement."""

rules = Rules()


class Marches(Part, Movement):
    def is_sailing(self, unit: Counter) -> bool:
        if not is_amphibious(unit):
            return unit.type == SHIP
        return unit in self.state.lifted or bool(self.referee[Reinforcements].edge(unit))

    def sea_pace(self, unit: Counter) -> Pace:
        return Pace(self.ground.scaled(self.allowance(unit, ALWAYS)), self.chart.sea_lanes, ALWAYS)

    def sea_leg(self, unit: Counter, start: Place, end: Place) -> Leg:
        """Enemy ships cannot be passed without a fight, so their hexes can only end a drag."""
        enemies = self.hexes_of(self.fleet(FOE[unit.side]))
        return Leg(start, end, enemies & ~(1 << end) if isinstance(end, int) else enemies, 0, 0)

    def paces(self, unit: Counter, supplied: Supplied, penalty: Number | None = None) -> Sequence[Pace]:
        return [self.sea_pace(unit)] if self.is_sailing(unit) else self._land_paces(unit, supplied, penalty)

    def _land_paces(self, unit: Counter, supplied: Supplied, penalty: Number | None = None) -> Sequence[Pace]:
        return [super().paces(unit, supplied, penalty)[0]._replace(conditions=ALWAYS)]

    def leg(self, unit: Counter, start: Place, end: Place) -> Leg:
        return (self.sea_leg if self.is_sailing(unit) else self._land_leg)(unit, start, end)

    def _land_leg(self, unit: Counter, start: Place, end: Place) -> Leg:
        zoc = 0 if unit in self.ignores_zoc else self.state.enemy_zoc(unit.side)
        return Leg(start, end, self.state.enemies(unit.side), zoc, 0)

    def march(self, event: Move, unit: Counter, start: Place, end: Place) -> Action:
        march = super().march(event, unit, start, end)
        if not isinstance(march, March):
            return march
        if not by_sea(march) and is_amphibious(unit) and not march.already_fouled:
            sailing_only = "move" not in self.state.phase.does and self.state.phase.side == unit.side
            if not march.route or (sailing_only and "sail" in self.state.phase.does):
                march = self.as_voyage(march) or march
        elif by_sea(march) and not march.route and len(march.legs) == 1:
            march = self._as_landed(march) or march
        phase = self.state.phase
        if self.state.mid_phase and ("attack" in phase.does or (by_sea(march) and phase.side != unit.side)):
            march.doubt = MID_PHASE
        if isinstance(box := march.places[0], str):
            march.doubt = march.doubt or self.referee[Reinforcements].box_doubt(unit, box)
        if by_sea(march) and march.activity:
            march.activity = "move" if isinstance(march.places[0], str) else "sail"
        return march

    def _as_landed(self, march: March) -> March | None:
        """The drag read as a march, by a unit that may have landed and kept its Afloat mark."""
        unit, leg = march.unit, march.legs[0]
        if not is_amphibious(unit) or isinstance(leg.start, str) or self.referee[Landings].bar(unit):
            return None
        legs = (self._land_leg(unit, leg.start, leg.end),)
        paces = self._land_paces(unit, Supplied.LINE)
        route = self.route(unit, legs, paces, Supplied.LINE)
        return replace(march, legs=legs, paces=paces, route=route) if route else None

    def as_voyage(self, march: March) -> March | None:
        """The same drags read as sea movement, if they can be."""
        unit, (start, *_, end) = march.unit, march.places[:1] * 2 + march.places[1:]
        legs = tuple([self.sea_leg(unit, leg.start, leg.end) for leg in march.legs])
        paces = [self.sea_pace(unit)]
        route = self.route(unit, legs, paces, Supplied.LINE)
        at_sea = isinstance(end, int) and self.chart.sea >> end & 1
        if isinstance(start, int) and not self.chart.coast >> start & 1:
            return None
        landings = self.referee[Landings]
        if at_sea or (route and (unit not in landings.landed or unit in landings.presumed)):
            return replace(march, legs=legs, paces=paces, route=route, supplied=Supplied.LINE)
        return None

    def gate(self, unit: Counter, box: str, *, entering: bool) -> Gate | None:
        return ARRIVAL if entering else None

    def explore_from(
        self, box: str, pace: Pace, unit: Counter, leg: Leg, goal: Hex | None, haste: int
    ) -> Paths:
        """A reinforcement is placed for nothing, or pays for its first hex at the edge, and may then move in
        full.
        """
        reinforcements, barriers = self.referee[Reinforcements], self.barriers(pace, leg)
        cost = pace.costs.least if reinforcements.edge(unit, box) else 0
        starts = dict.fromkeys(members(reinforcements.entries(unit, box)[0] & ~barriers.closed), cost)
        return search(pace.costs, starts, barriers, pace.budget, goal, haste=haste)

    def route(self, unit: Counter, legs: Sequence[Leg], *args: Any, **settings: Any) -> Route | None:
        """A reinforcement that is dragged to where it may be placed, or on to another such hex, has not yet
        moved.
        """
        reinforcements = self.referee[Reinforcements]
        if legs[1:] and isinstance(box := legs[0].start, str) and not reinforcements.edge(unit, box):
            entries = reinforcements.entries(unit, box)[0]
            placing = [*takewhile(lambda leg: isinstance(leg.end, int) and entries >> leg.end & 1, legs)]
            if len(placing) == len(legs):
                legs, settings["so_far"] = [legs[-1]._replace(start=box)], None
            else:
                legs = legs[len(placing) :]
        return super().route(unit, legs, *args, **settings)


@rules.add("move.closed", on=Action, sections="18.4 9.0", rests_on=("map",))
def keeps_out_of_china(referee: Referee, action: Action) -> str | None:
    """Free World land units keep to the coast of China, and no land unit enters an island without a city or
    base.
    """
    if not isinstance(action.event, Move) or not isinstance(end := action.event.to, int) or not action.units:
        return None
    marches, unit = referee[Marches], action.units[0]
    closed = marches.chart.closed.get(unit.side, 0)
    if isinstance(action, March):
        if by_sea(action) or action.already_fouled:
            return None
        if action.route and closed & hex_set(action.route.path[1:]) and not closed >> end & 1:
            legs = [leg._replace(enemies=leg.enemies | closed) for leg in action.legs]
            detour = marches.route(unit, legs, action.paces, action.supplied)
            return None if detour else "every path within its allowance leaves the coast of China"
    elif LAND not in unit.tags or unit in referee.state.lifted or "setup" in referee.state.phase.does:
        return None
    if closed >> end & 1 and (LAND in unit.tags or MISSILE in unit.tags or unit.type == SAM):
        return (
            "it may not enter inland China"
            if marches.chart.china >> end & 1
            else "the island has no city or base"
        )
    return None


@rules.add("sea.movement", on=March, sections="9.3 18.6 2.8 12.0", rests_on=("map",))
def keeps_to_its_element(referee: Referee, march: March) -> str | Fault | None:
    """Ships, marines and special forces sail by sea and coastal hexes, and never part of a move by land."""
    chart, end = referee[Marches].chart, march.places[-1]
    if not stuck(march) or not isinstance(end, int):
        return None
    if by_sea(march):
        return None if (chart.sea | chart.coast) >> end & 1 else "a move by sea cannot go inland"
    if not chart.sea >> end & 1:
        return None
    if is_amphibious(march.unit):
        return "a move by sea must start from a coastal hex, and cannot follow a move by land"
    return Fault("of the units on land, only marines and special forces go to sea", sections=("18.6", "9.3"))
