"""Ground movement (2.1, 2.2, 5.6, 6.2.4, 15.1, 15.10, 15.15 and the terrain chart)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.ground import Costs
from enforcement.mechanics.control import Control
from enforcement.mechanics.movement import March, Movement, Unmarch
from enforcement.mechanics.movement_rules import route_if
from enforcement.mechanics.paths import Paths, search
from enforcement.mechanics.routes import Leg, Pace, Route
from enforcement.mechanics.supply import Supplied
from enforcement.rules import Action
from enforcement.rulesets.next_war_korea import special_rules
from enforcement.rulesets.next_war_korea.bounds import closed_to
from enforcement.rulesets.next_war_korea.chemicals import Chemicals
from enforcement.rulesets.next_war_korea.going import ALL_POINTS, Going, Hindrances, among_refugees, in_winter
from enforcement.rulesets.next_war_korea.results import LONGEST_RETREAT
from enforcement.rulesets.next_war_korea.terms import ALLIED, ENEMY, NON_ALLIED, on_foot
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from enforcement.rulesets.next_war_korea.transport import Transports
from enforcement.rulesets.next_war_korea.tunnels import Tunnels
from enforcement.rulesets.next_war_korea.turns import BEHIND, Turns
from gamecore.amounts import Number
from gamecore.hexgrid import Hex, HexSet, hex_set, members
from gamecore.model import Counter, Place
from gamecore.schema import Gate

if TYPE_CHECKING:
    from enforcement.referee import Referee

DMZ_TOLL, CHEMICAL_TOLL, HOVERCRAFT_COST = 1, 2, 3
LAST_GASP_TURN = 3
AFFECT_MOVEMENT = frozenset(("clear", "overcast", "storm", "winter"))


class Marches(Movement):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        self.lines: dict[tuple[Place | None, Place | None], int] = {}
        """The length in hexes of each off-map line, both ways round."""
        for ends, (length,) in self.game.tables["lines"].rows.items():
            a, b = map(self.game.place, ends.split())
            self.lines[a, b] = self.lines[b, a] = int(length)
        self.has_moved: set[Counter] = set()
        sites = self.theatre.sites
        self._forts = {side: sites.of["dmz"] & sites.home[ENEMY[side]] for side in ENEMY}
        if self.state.start.has_past:
            self._forts = dict.fromkeys(ENEMY, 0)
        self._dmz = frozenset(members(sites.of["dmz"]))
        self._shore = frozenset(members(self.game.board.regions["hovercraft-shore"]))
        self._marches: dict[str, list[March]] = {side: [] for side in ENEMY}
        self._goings: dict[tuple[object, ...], Going] = {}

    def begin_phase(self) -> None:
        super().begin_phase()
        for side, occupied in self.state.occupied.items():
            self._breach(side, occupied)
        self._gassed = self.referee[Chemicals].hexes()

    def _breach(self, side: str, hexes: HexSet) -> bool:
        """Notes enemy fortifications that the side has entered. Returns whether any is new."""
        if not (fallen := self._forts[side] & hexes):
            return False
        self._forts[side] &= ~hexes
        beside = {hex for fort in members(fallen) for hex in self.game.grid.neighbours(fort)}
        for key, going in self._goings.items():
            if key[0] == side:
                going.breach(fallen, beside)
        return True

    def penalty(self, unit: Counter) -> Number:
        state, theatre = self.state, self.theatre
        points = printed = unit.value("movement", state.losses[unit])
        if state.statuses[unit]:
            points = theatre.value(unit, "movement")
        starving = not theatre.advanced and state.turn >= LAST_GASP_TURN and theatre.uses("last-gasp")
        halved = starving and unit.faction == "dprk" and not on_foot(unit)
        if halved or (state.phase.id == "pre-game" and theatre.scenario == "tactical-surprise"):
            points = math.ceil(points / 2)
        if unit not in self.has_moved:
            points -= special_rules.late_start(self.referee, unit)
        return printed - points

    def paces(self, unit: Counter, supplied: Supplied, penalty: Number | None = None) -> Sequence[Pace]:
        return [
            Pace(pace.budget, self._going(unit, pace), pace.conditions & AFFECT_MOVEMENT)
            for pace in super().paces(unit, supplied, penalty)
        ]

    def _going(self, unit: Counter, pace: Pace) -> Going:
        state, theatre, scale = self.state, self.theatre, self.ground.scale
        winter, opening = "winter" in pace.conditions, state.turn == 1 and not theatre.before_play()
        gassed = 0 if unit.faction == "us" else self._gassed
        # The invader's hardship lasts two turns; the defender's is worse, and then the same for two more.
        crowding = 0
        if state.turn <= 4 and theatre.uses("refugees"):
            crowding = (state.turn <= 2) + (unit.side == ALLIED != theatre.first_side)
        shore = state.hex_of(unit) if self.has_hovercraft(unit) else None
        key = unit.side, id(pace.costs), winter, opening, gassed, crowding, shore
        if key not in self._goings:
            usual = in_winter(pace.costs) if winter else pace.costs
            crowded = among_refugees(usual, scale, worst=crowding > 1) if crowding else usual
            tolls = (
                (theatre.sites.of["dmz"] * opening, DMZ_TOLL * scale),
                (gassed, ALL_POINTS if on_foot(unit) else CHEMICAL_TOLL * scale),
            )
            hindrances = Hindrances(
                theatre.sites.home[ALLIED] * bool(crowding), tolls, self._shortcuts(usual, shore)
            )
            self._goings[key] = Going(usual, crowded, hindrances, self._forts[unit.side])
        return self._goings[key]

    def has_hovercraft(self, unit: Counter) -> bool:
        light = unit.faction == "dprk" and "light" in unit.words
        return light and self.state.places.get(unit) in self._shore and self.theatre.uses("hovercraft")

    def _shortcuts(self, costs: Costs, shore: Hex | None) -> dict[Hex, tuple[tuple[Hex, int], ...]]:
        found: dict[Hex, tuple[tuple[Hex, int], ...]] = {}
        for (start, end), length in self.lines.items():
            if isinstance(start, int) and isinstance(end, int):
                found[start] = (*found.get(start, ()), (end, length * (costs.hexsides["primary-road"] or 0)))
        if shore:
            across = (
                hex for hex in self.game.grid.neighbours(shore) if self.ground.blocked(shore, hex, "movement")
            )
            south = self.theatre.sites.home[ALLIED]
            found[shore] = tuple(
                [(hex, HOVERCRAFT_COST * self.ground.scale) for hex in across if within(south, hex)]
            )
        return found

    def gate(self, unit: Counter, box: str, *, entering: bool) -> Gate | None:
        if entering and box.endswith("reinforcements") and special_rules.entry(self.referee, unit):
            return Gate(box=box)
        ruined = box == "busan" and self.theatre.uses("nuclear-strike")
        return None if ruined else super().gate(unit, box, entering=entering)

    def leg(self, unit: Counter, start: Place, end: Place) -> Leg:
        """`full` holds the hexes that are out of bounds."""
        enemies, zones = self.state.enemies(unit.side), self.theatre.enemy_zones(unit.side)
        # The chart charges for a zone "if only unit", so a hex with a friend in it is free to enter or leave.
        for hex in (end,) if unit in self.marches else (start, end):
            if isinstance(hex, int) and zones >> hex & 1:
                company = {*self.start_stacks.get(hex, ()), *self.state.stacks.get(hex, ())} - {unit}
                zones ^= bool(company) << hex
        return Leg(start, end, enemies, zones, closed_to(self.referee, unit, start))

    def explore_from(
        self, box: str, pace: Pace, unit: Counter, leg: Leg, goal: Hex | None, haste: int
    ) -> Paths:
        """A unit may have gone most of the way along an off-map line in earlier phases."""
        gate, barriers = self.gate(unit, box, entering=True), self.barriers(pace, leg)
        if gate and gate.region:
            points = dict.fromkeys(members(self.game.board.regions[gate.region]), 0)
        else:
            points = entry.hexes if gate and (entry := special_rules.entry(self.referee, unit)) else {}
        starts = {
            hex: min(self.ground.scaled(used), pace.budget)
            for hex, used in points.items()
            if not within(leg.enemies, hex)
        }
        return search(pace.costs, starts, barriers, pace.budget, goal, fresh=False, haste=haste)

    def march(self, event: Move, unit: Counter, start: Place, end: Place) -> Action:
        march = super().march(event, unit, start, end)
        if self._answers_the_last_log(unit, start, end):
            march.doubt = "it may be a retreat or advance after a battle from before the log"
        if isinstance(march, March) and not march.route and not march.already_fouled:
            if self._trace_breaches(march):
                return self.march(event, unit, start, end)
            if not within(self.state.enemies(unit.side), end):
                march.route = self._by_tunnel(march)
            if not march.route:
                march.doubt = march.doubt or self._other_way(march)
        if march.doubt and "attack" in self.state.phase.does:
            march.activity = ""  # It is no sign that play has gone on to the next phase.
        return march

    def _answers_the_last_log(self, unit: Counter, start: Place, end: Place) -> bool:
        """Whether a log that follows a combat phase opens with a loser's retreat, or an advance behind it."""
        state = self.state
        if not state.start.has_past or state.moment != state.start.moment:
            return False
        if "attack" not in self.game.moments[state.moment - 1].phase.does:
            return False
        if not (
            isinstance(start, int) and isinstance(end, int) and all(it.doubt for it in self.marches.values())
        ):
            return False
        if state.losses[unit] > state.start.losses.get(unit.id, 0):
            return self.game.grid.distance(start, end) <= LONGEST_RETREAT
        was_held = any(it.side != unit.side for it in self.start_stacks.get(end, ()))
        return was_held and self.game.grid.touch(start, end) and not within(state.enemies(unit.side), end)

    def _trace_breaches(self, march: March) -> bool:
        """Finds forts that earlier moves may have passed. That is slow, so it waits until a move needs it."""
        side, control = march.side, self.referee[Control]
        plain = [
            pace._replace(costs=pace.costs.usual) for pace in march.paces if isinstance(pace.costs, Going)
        ]
        route = route_if(self.referee, march, ignoring=["enemies", "zoc"], paces=plain)
        if not route or not route.path:
            return False
        distance, near = self.game.grid.distance, route.path[len(route.path) // 2]
        likeliest = sorted(
            self._marches[side],
            key=lambda it: sum(distance(near, hex) for hex in it.places if isinstance(hex, int)),
        )
        for hexes in (hex_set(route.path), self._forts[side]):
            for earlier in likeliest if self._forts[side] & hexes else ():
                if self._breach(side, control.passed(earlier, self._forts[side] & hexes)):
                    return True
        return False

    def _hurdles(self, march: March) -> list[Hex]:
        """The enemy hexes that light infantry could have slipped through on a move of two hexes."""
        start, end, grid = march.places[0], march.places[-1], self.game.grid
        if "light" not in march.unit.words or not isinstance(start, int) or not isinstance(end, int):
            return []
        enemies = self.state.enemies(march.side)
        return [hex for hex in grid.neighbours(start) if within(enemies, hex) and grid.touch(hex, end)]

    def _by_tunnel(self, march: March) -> Route | None:
        """Infiltration through a tunnel always succeeds (2.7)."""
        tunnels, start, end = self.referee[Tunnels], march.places[0], march.places[-1]
        if march.side == NON_ALLIED and isinstance(start, int) and isinstance(end, int):
            for hex in self._hurdles(march):
                if within(tunnels.hexes(), hex) and tunnels.serves(start, hex):
                    return Route(march.paces[0], march.paces[0].budget, [start, hex, end])
        return None

    def _other_way(self, march: March) -> str:
        """How a move with no route on the ground could still be legal."""
        unit, end = march.unit, march.places[-1]
        if unit.type == "outpost" or (march.legs and within(march.legs[-1].full, end)):
            return ""
        infiltration = "light infantry may infiltrate, by a roll of the series rules"
        if within(self.state.enemies(march.side), end):
            onward = any(isinstance(it, Move) and unit.id in it.units for it in self.referee.rest_of_phase())
            return infiltration if onward and "light" in unit.words else ""
        if march.resumed and self._may_be_another_move(march):
            return BEHIND
        if self.state.mid_phase and self._had_company(march):
            return "a friend may have stood in that zone of control before the log"
        if self._hurdles(march) or (
            "light" in unit.words and route_if(self.referee, march, ignoring=["zoc"])
        ):
            return infiltration
        if self.theatre.advanced and self._is_bridged(march):
            return "an HQ on its way may have bridged the river"
        mode = self.referee[Transports].plausible(unit, march.legs[-1].start, end) if march.legs else ""
        return mode and f"it may have gone by {mode} transport, which was not declared"

    def _may_be_another_move(self, march: March) -> bool:
        if not self.referee[Turns].skips_another(march.side, "move"):
            return False
        return self.route(march.unit, march.legs[-1:], march.paces, march.supplied) is not None

    def _had_company(self, march: March) -> bool:
        """Whether there is a route if the hexes that it was dragged between were free to enter and leave."""
        free = hex_set(it for it in march.places if isinstance(it, int))
        legs = [leg._replace(zoc=leg.zoc & ~free) for leg in march.legs]
        return self.route(march.unit, legs, march.paces, march.supplied) is not None

    def _is_bridged(self, march: March) -> bool:
        pace, grid = march.paces[0], self.game.grid
        dry = Costs(self.game, pace.costs.terrain, pace.costs.features, pace.costs.hexsides | {"river": 0})
        route = route_if(self.referee, march, paces=[pace._replace(costs=dry)])
        crossings = pairwise(route.path if route else ())
        banks = [
            hex for pair in crossings if "river" in self.game.board.hexsides.get(pair, ()) for hex in pair
        ]
        hqs = [
            hex
            for hq in self.theatre.of_type["hq"]
            if hq.side == march.side and (hex := self.state.hex_of(hq))
        ]
        return any(grid.distance(bank, hq) <= 1 for bank in banks for hq in hqs)

    def apply(self, action: March | Unmarch) -> None:
        super().apply(action)
        self.has_moved.add(action.units[0])
        entered = action.places[-1:]
        if isinstance(action, March):
            self._marches[action.side].append(action)
            entered += tuple(action.route.path) if action.route else ()
        if forts := self._dmz.intersection(entered):
            self._breach(action.side, hex_set(forts))

    def went_by_hovercraft(self, march: March) -> bool:
        path = march.route.path if march.route else []
        return len(path) > 1 and path[0] in self._shore and self.ground.blocked(path[0], path[1], "movement")
