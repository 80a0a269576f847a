"""Movement: a unit's drags in a phase are one move through those waypoints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from enforcement.events import Move
from enforcement.mechanics.paths import HASTE, search
from enforcement.mechanics.routes import Leg, Pace, Route, Routes
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rules import Action
from gamecore.hexgrid import HexSet
from gamecore.model import Counter, Place

LONGEST_RETREAT = 6
"""Or advance, in hexes."""
MOST_AFTER_A_BATTLE = 6
"""Drags."""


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


class Movement(Routes):
    reads = (Move,)
    watches = (March, Unmarch)

    def begin_phase(self) -> None:
        self.marches: dict[Counter, March] = {}
        """Each unit's move in this phase."""
        self.latest: March | None = None
        self.start_stacks = dict(self.state.stacks)
        """As the phase began."""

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
