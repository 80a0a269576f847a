"""Initial, reserve, bonus and exploitation movement, and the HQ's own (A4 to A6, A10, C8, C9).

The log does not say which kind a drag is, or where one kind ends, so any legal combination is accepted.
"""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Move, Roll
from enforcement.mechanics.paths import UNLIMITED, Barriers, search
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.korean_war_1950.activation import Activations, Force, Stage, Stop
from enforcement.rulesets.korean_war_1950.field import INVASION_BOXES, Shift, Step
from enforcement.rulesets.korean_war_1950.reading import FOE, UN, Reading, is_hq, is_troops
from enforcement.wording import hexes
from gamecore.amounts import shown
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

BONUS, RESERVE_POINTS, WINTER_RESERVE_POINTS, JUMP = 3, 5, 4, 6

rules = Rules()


class March(Shift, kw_only=True):
    force: Force
    last: Stop
    stop: Stop | None
    """None if no kind of movement gets there."""
    taken_back: bool = False
    """It returns to an earlier waypoint, which it could not have marched to."""
    jumped: bool = False


class TakeBack(Action):
    """A drag that the next one replaces. `event` is that next one, and `places` where the unit stood."""


class Movement(Step):
    handles = frozenset({"troops", "hq"})
    watches = (March,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.jump_month: int | None = None

    def begin_phase(self) -> None:
        self.strayed: set[tuple[Force, Counter]] = set()
        """Those whose move is already a foul."""

    def allowance(self, unit: Counter, force: Force) -> int:
        """Scaled, like every cost here."""
        if not force.is_reserve:
            return self.field.ground.scaled(unit.value("movement"))
        slowed = self.war.is_winter and (unit.side == UN or self.state.option("winter-slows-both"))
        return self.field.ground.scaled(WINTER_RESERVE_POINTS if slowed else RESERVE_POINTS)

    def extra(self, side: str, points: int) -> int:
        """Bonus or exploitation points."""
        return self.field.ground.scaled(points + self.war.surprises(side))

    def barriers(self, force: Force) -> Barriers:
        barriers = self.field.barriers(force.side)
        return (
            barriers._replace(closed=barriers.closed | self.field.held[FOE[force.side]])
            if force.is_reserve
            else barriers
        )

    def last_stop(self, unit: Counter, force: Force, start: Place) -> Stop:
        """With the kinds of movement that are no longer open ruled out."""
        trail = force.trails.get(unit)
        stop = trail[-1]._replace(place=start) if trail else Stop(start, 0)
        if is_hq(unit):
            return stop
        if force.is_reserve:
            return stop if self.referee[Activations].is_mustering else Stop(start, None)
        initial, bonus = stop.initial, stop.bonus
        if initial is not None and not self.field.in_zone(unit, start):
            bonus = 0
        done = unit in force.attackers or unit in force.rallied
        return Stop(
            start,
            None if done or force.stage > Stage.MOVEMENT else initial,
            None if done or force.stage > Stage.RESERVE or unit in force.met else bonus,
            stop.exploitation if unit in force.breakthroughs else None,
        )

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        activations = self.referee[Activations]
        if (
            not activations.is_open
            or isinstance(end, str)
            or not (isinstance(start, int) or start in INVASION_BOXES)
        ):
            return None
        force, joining = activations.enlist(event, counter)
        last, trail = self.last_stop(counter, force, start), force.trails.get(counter, [])
        barriers = self.barriers(force)
        if any(
            self.game.counters[id].words >= {"troops"} for id in event.units[: event.units.index(counter.id)]
        ):
            barriers = barriers._replace(zoc=barriers.zoc & ~(1 << end))
        if counter in force.breakthroughs and self._is_being_vacated(
            end, force.breakthroughs[counter][0], counter
        ):
            barriers = barriers._replace(closed=barriers.closed & ~(1 << end))
        stop, passed = self.reach(counter, force, last, end, barriers)
        march = March(
            event=event,
            units=(counter,),
            places=(start, end),
            side=counter.side,
            force=force,
            last=last,
            stop=stop,
        )
        if not self.field.is_adjacent_step(start, end):
            march.passed = passed
        earlier = next((it for it in trail if it.place == end), None)
        if earlier and (
            last.initial is not None or last.bonus is not None or (force, counter) in self.strayed
        ):
            march.stop, march.taken_back = earlier, stop is None
        elif not stop and counter.type == "airborne" and self.may_jump(counter, force, start, end):
            march.stop, march.jumped, march.passed = Stop(end, None), True, 0
        return [march, *joining]

    def _is_being_vacated(self, end: Hex, won: Hex, unit: Counter) -> bool:
        """Whether a winner advances just ahead of the drags that take the losers out of the hex."""
        if end != won or not (losers := self.field.troops_in(end, FOE[unit.side])):
            return False
        results = takewhile(
            lambda event: not isinstance(event, (Roll, Declaration)), self.referee.rest_of_phase()
        )
        dragged = {id for event in results if isinstance(event, Move) for id in event.units}
        return all(loser.id in dragged for loser in losers)

    def reach(
        self, unit: Counter, force: Force, last: Stop, end: Hex, barriers: Barriers
    ) -> tuple[Stop | None, HexSet]:
        """How a unit can have got to a hex, and the hexes that it may have passed."""
        field, passed = self.field, 0

        def cost(starts: dict[Hex, int], budget: int, barriers: Barriers) -> int | None:
            nonlocal passed
            found = search(field.costs, starts, barriers, budget, end, haste=0).cost
            if found.get(end, UNLIMITED) > budget:
                return None
            passed |= hex_set(found)
            return found[end]

        initial = bonus = exploitation = None
        budget, starts = self.allowance(unit, force), dict[Hex, int]()
        if last.initial is not None:
            starts = field.starts(last.place, barriers, last.initial)
            initial = cost(starts, budget, barriers)
        if initial is None and is_troops(unit) and not force.is_reserve and unit not in force.met:
            first = search(field.costs, starts, barriers, budget).cost if starts else {}
            clear = barriers._replace(closed=barriers.closed | barriers.zoc)
            onward = {} if last.bonus is None else field.starts(last.place, clear, last.bonus)
            onward |= {hex: 0 for hex in first if hex != last.place and not barriers.zoc >> hex & 1}
            bonus = cost(onward, self.extra(unit.side, BONUS), clear)
        if unit in force.breakthroughs:
            hex, points = force.breakthroughs[unit]
            onward = {}
            if last.exploitation is not None:
                onward = field.starts(last.place, barriers, last.exploitation)
            elif field.touches(last.place, hex) and not barriers.closed >> hex & 1:
                onward = {hex: 0}
            exploitation = cost(onward, self.extra(unit.side, points), barriers)
        if initial is None and bonus is None and exploitation is None:
            return None, 0
        return Stop(end, initial, bonus, exploitation), passed

    def _any_way(self, start: Place, end: Hex) -> HexSet:
        """After a foul, the hexes of the cheapest path, so that they do not cut the unit's line."""
        starts = self.field.starts(start, Barriers())
        return hex_set(search(self.field.costs, starts, Barriers(), UNLIMITED, end).to(end))

    @property
    def month(self) -> int:
        return (self.state.turn + 2) // 4

    def jump_fault(self, unit: Counter, force: Force, start: Place, end: Hex) -> str:
        field = self.field
        if force.has_moved(unit) or force.is_reserve or force.stage > Stage.MOVEMENT:
            return "it jumps only in place of its initial movement"
        if not isinstance(start, int) or self.game.grid.distance(start, end) > JUMP:
            return f"it jumps at most {JUMP} hexes"
        if self.jump_month == self.month:
            return "it has jumped this month"
        if field.in_zone(unit, start) or field.in_zone(unit, end):
            return "it may not jump from or into an enemy zone of control"
        if field.barriers(UN).closed >> end & 1 or not field.ground.land >> end & 1:
            return "it cannot land there"
        covered = any(self.ledger.place(it) == "un-top-cover" for it in self.state.places)
        return "" if covered else "a jump needs UN aircraft in Top Cover"

    def may_jump(self, unit: Counter, force: Force, start: Place, end: Hex) -> bool:
        return not self.jump_fault(unit, force, start, end)

    def apply(self, march: March) -> None:
        force, unit, (start, end) = march.force, march.units[0], march.places
        trail = force.trails.setdefault(unit, [Stop(start, 0)])
        if march.stop in trail:
            del trail[trail.index(march.stop) + 1 :]
            if (force, unit) in self.strayed:
                self.strayed.remove((force, unit))
                self.referee.withdraw(unit, March)
        else:
            trail.append(march.stop or Stop(end, None))
            if not march.stop:
                self.strayed.add((force, unit))
                self.field.held[FOE[unit.side]] &= ~self._any_way(start, int(end))
        if march.jumped:
            self.jump_month = self.month
        if unit is force.hq and not march.fouled:
            force.is_closed = force.has_moved(unit) and bool(force.members) and not force.is_reserve


def _is_new_foul(referee: Referee, march: March) -> bool:
    return not march.stop and (march.force, march.units[0]) not in referee[Movement].strayed


@rules.add("movement.hq", on=March, sections="A10 A1 HQs")
def only_the_active_hq_moves(referee: Referee, march: March) -> str | None:
    """Of the HQs only the active one moves, and not once it has been refreshed."""
    hq, force = march.units[0], march.force
    if not is_hq(hq) or not force.hq or march.stop in force.trails.get(hq, ()):
        return None
    if hq is not force.hq:
        return "it is not the active HQ"
    return None if referee[Movement].ledger.has(hq, "spent") else "it has been refreshed, so it may not move"


@rules.add("movement.jump", on=March, sections="11.1")
def jumps_by_the_rules(referee: Referee, march: March) -> str | None:
    """Once a month the 187th may jump six hexes, from and to hexes free of enemy zones, under Top Cover."""
    unit, (start, end) = march.units[0], march.places
    if unit.type != "airborne" or not _is_new_foul(referee, march) or isinstance(end, str):
        return None
    return f"it cannot march there, and {referee[Movement].jump_fault(unit, march.force, start, end)}"


@rules.add("movement.advance", on=March, sections="C8 C9", rests_on=("map", "chits"))
def exploits_within_its_points(referee: Referee, march: March) -> str | None:
    """The active units of a winning attack may enter the emptied hex, and go on by the chit's points."""
    unit, force, movement = march.units[0], march.force, referee[Movement]
    if unit not in force.breakthroughs or not _is_new_foul(referee, march) or march.last.initial is not None:
        return None
    hex, points = force.breakthroughs[unit]
    name, points = referee.game.place_name(hex), points + movement.war.surprises(unit.side)
    if movement.field.troops(FOE[unit.side]) >> hex & 1:
        return f"it cannot advance while the enemy holds {name}"
    return f"it may advance into {name} and exploit {points} MP from there, which does not reach this hex"


@rules.add("movement.segment", on=March, sections="A4 A5 A6 A7 Markers")
def moves_in_its_segment(referee: Referee, march: March) -> str | Fault | None:
    """Initial movement precedes the reserve; bonus movement, outside enemy zones, precedes the battles."""
    unit, force, last = march.units[0], march.force, march.last
    if not _is_new_foul(referee, march) or last.initial is not None or last.bonus is not None:
        return None
    if unit in force.rallied:
        return "its activation was used to remove a marker"
    if unit in force.attackers:
        return Fault("it has declared an attack, and has no advance to make", rests_on=("one-attack",))
    if force.stage > Stage.RESERVE or force.is_reserve:
        return "the time for its movement is over"
    return "its initial movement is over, and after a meeting engagement or in an enemy zone it has no bonus"


@rules.add(
    "movement.cost", on=March, sections="Movement TEC ZOC A4 A5 A6 A10 4.2 15.0 Weather", rests_on=("map",)
)
def moves_within_its_points(referee: Referee, march: March) -> Fault | None:
    """Terrain and enemy zones are paid from 5 MP and a bonus of 3. A reserve has 5 MP and an HQ 10."""
    if not _is_new_foul(referee, march):
        return None
    movement, unit, force, last, end = (
        referee[Movement],
        march.units[0],
        march.force,
        march.last,
        march.places[-1],
    )
    field, points = movement.field, movement.field.ground.points
    assert isinstance(end, int)
    sections: tuple[str, ...] = ("A5" if force.is_reserve else "A10" if is_hq(unit) else "A4",)
    if field.off_limits[unit.side] >> end & 1:
        return Fault("UN forces do not cross the border", sections=("Movement",), rests_on=("borders",))
    barriers = field.barriers(unit.side)
    found = search(field.costs, field.starts(last.place, barriers), barriers, UNLIMITED, end)
    if end not in found.cost:
        return Fault("no path leads there over land and clear of enemy units", sections=("Movement",))
    path, bonus = found.to(end), movement.extra(unit.side, BONUS)
    if last.initial is None:
        has, sections = (
            f"{shown(points(bonus - (last.bonus or 0)))} bonus MP left, outside enemy zones",
            ("A6",),
        )
    else:
        left = movement.allowance(unit, force) - last.initial
        if force.is_reserve and found.cost[end] <= left:
            return Fault("a reserve may not pass the front line", sections=sections, rests_on=("front-line",))
        has = f"{shown(points(left))}{' left' * bool(last.initial)}"
        if is_troops(unit) and not force.is_reserve and unit not in force.met:
            has, sections = f"{has}, then a bonus of {points(bonus)} outside enemy zones", ("A4", "A6")
    steps = hexes(referee.game, path[isinstance(last.place, int) :])
    return Fault(
        f"the cheapest path ({steps}) costs {shown(points(found.cost[end]))} MP; it has {has}",
        sections=(*sections, "TEC"),
        details={"path": [referee.game.place_id(hex) for hex in path]},
    )


@rules.add("movement.take-back", on=(March, TakeBack), verdict="irregular")
def take_back_is_noted(referee: Referee, drag: Action) -> str | None:
    """A drag that is put right at once, or taken back to an earlier waypoint, has not been made."""
    taken_back = not isinstance(drag, March) or drag.taken_back
    return "the move was taken back by dragging, not with Undo" if taken_back else None
