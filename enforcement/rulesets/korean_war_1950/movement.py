"""Initial, reserve, bonus and exploitation movement, and the HQ's own (A4 to A6, A10, C8, C9).

The log does not say which kind a drag is, or where one kind ends, so any legal combination is accepted.
"""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from enforcement.events import Declaration, Move, Roll
from enforcement.mechanics.paths import UNLIMITED, Barriers, search
from enforcement.rules import Action
from enforcement.rulesets.korean_war_1950.activation import Activations
from enforcement.rulesets.korean_war_1950.field import INVASION_BOXES, Shift, Step
from enforcement.rulesets.korean_war_1950.force import Force, Stage, Stop
from enforcement.rulesets.korean_war_1950.reading import FOE, MID_PHASE, UN, Reading, is_hq, is_troops
from enforcement.rulesets.korean_war_1950.strategic import Strategic
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

BONUS, RESERVE_POINTS, WINTER_RESERVE_POINTS, JUMP = 3, 5, 4, 6
ONLOOKER = "it may have given support that was not declared"


class March(Shift, kw_only=True):
    force: Force
    last: Stop
    stop: Stop | None
    """None if no kind of movement gets there."""
    taken_back: bool = False
    """It returns to an earlier waypoint, which it could not have marched to."""
    jumped: bool = False


class Straying(March, kw_only=True):
    """The first drag of a unit's move that no kind of movement allows."""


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
        stop = trail[-1] if trail else Stop(start, 0)
        if is_hq(unit) or force.is_reserve:
            may_move = is_hq(unit) or self.referee[Activations].is_mustering
            return Stop(start, stop.initial if may_move else None)
        initial, bonus, done = stop.initial, stop.bonus, unit in force.attackers or unit in force.rallied
        may_bonus = not done and force.stage <= Stage.RESERVE and unit not in force.met
        if may_bonus and initial is not None and not self.field.in_zone(unit, start):
            bonus = 0
        return Stop(
            start,
            None if done or force.stage > Stage.MOVEMENT else initial,
            bonus if may_bonus else None,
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
        breakthrough = force.breakthroughs.get(counter)
        if breakthrough and (leaving := self._leaving(force, breakthrough[0])):
            barriers = self.field.barriers_if(counter.side, dict.fromkeys(leaving))
        ahead = event.units[: event.units.index(counter.id)]
        if ahead and any(is_troops(self.game.counters[id]) for id in ahead):
            barriers = barriers._replace(zoc=barriers.zoc & ~(1 << end))
        stop, passed = self.reach(counter, force, last, end, barriers, breakthrough)
        march = March(
            event=event,
            units=(counter,),
            places=(start, end),
            side=counter.side,
            force=force,
            last=last,
            stop=stop,
            passed=passed,
        )
        if passed and (meant := self.field.meant_hex(march)):
            march.passed |= self.reach(counter, force, last, meant, barriers, breakthrough)[1]
        earlier = next((it for it in trail if it.place == end), None)
        if earlier and (
            last.initial is not None or last.bonus is not None or (force, counter) in self.strayed
        ):
            march.stop, march.taken_back = earlier, stop is None
        elif not stop and counter.type == "airborne" and self.may_jump(counter, force, start, end):
            march.stop, march.jumped, march.passed = Stop(end, None), True, 0
        elif (
            not stop
            and counter in force.onlookers
            and self.reach(counter, force, last, end, barriers, force.onlookers[counter])[0]
        ):
            march.doubt = ONLOOKER
        if not march.stop and (force, counter) not in self.strayed:
            march = Straying(**asdict(march))
        actions = [march, *joining]
        return None if not force.hq and self._is_strategic(actions, march) else actions

    def _is_strategic(self, actions: list[Action], march: March) -> bool:
        """Whether a drag before the phase's first HQ can only be a late strategic move."""
        objections = self.referee.objections_to
        if march.units[0] in march.force.members or march.force.is_reserve:
            return False
        if not any(it.fault.verdict == "illegal" for it in objections(actions)):
            return False
        assert isinstance(march.event, Move)
        transfer = self.referee[Strategic].moved(march.event, march.units[0], *march.places)
        return bool(transfer) and not objections(transfer or ())

    def is_being_vacated(self, hex: Hex, side: str) -> bool:
        """Whether the drags that take a side's losers out of a hex are just about to follow."""
        losers = self.field.troops_in(hex, side)
        return bool(losers) and self._dragged_next(losers) == losers

    def _leaving(self, force: Force, hex: Hex) -> list[Counter]:
        """The losers of the battle for a hex whose own drags have yet to follow an advance."""
        foe, places = FOE[force.side], self.state.places
        losers = [it for it, start in force.fighters.items() if it.side == foe and places.get(it) == start]
        return self._dragged_next(losers + self.field.troops_in(hex, foe))

    def _dragged_next(self, units: list[Counter]) -> list[Counter]:
        """Those that are dragged before the next roll or declaration."""
        if not units:
            return []
        results = takewhile(lambda it: not isinstance(it, (Roll, Declaration)), self.referee.rest_of_phase())
        dragged = {id for event in results if isinstance(event, Move) for id in event.units}
        return [unit for unit in units if unit.id in dragged]

    def reach(
        self,
        unit: Counter,
        force: Force,
        last: Stop,
        end: Hex,
        barriers: Barriers,
        breakthrough: tuple[Hex, int] | None,
    ) -> tuple[Stop | None, HexSet]:
        """How a unit can have got to a hex, and the hexes that it may have passed."""
        field, passed = self.field, 0
        # A step to the next hex is taken to have passed through no other.
        is_step = field.touches(last.place, end)

        def cost(starts: dict[Hex, int], budget: int, barriers: Barriers) -> int | None:
            nonlocal passed
            if not starts:
                return None
            found = search(field.costs, starts, barriers, budget, end, haste=int(is_step)).cost
            if found.get(end, UNLIMITED) > budget:
                return None
            passed |= 0 if is_step else hex_set(found)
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
        if breakthrough:
            hex, points = breakthrough
            onward = {}
            if last.exploitation is not None:
                onward = field.starts(last.place, barriers, last.exploitation)
            elif field.touches(last.place, hex) and not barriers.closed >> hex & 1:
                onward = {hex: 0}
            exploitation = cost(onward, self.extra(unit.side, points), barriers)
        if initial is None and bonus is None and exploitation is None:
            return None, 0
        return Stop(end, initial, bonus, exploitation), passed

    def blur(self, drag: Shift) -> None:
        """A foul's cheapest path cuts no line, nor does any path of a drag that is in doubt."""
        field, unit, (start, end) = self.field, drag.units[0], drag.places
        if isinstance(end, int):
            starts = field.starts(start, Barriers())
            hexes = search(field.costs, starts, Barriers(), UNLIMITED, end).to(end)
            if drag.doubt:
                budget = field.ground.scaled(unit.value("movement")) + self.extra(unit.side, BONUS)
                hexes += search(field.costs, starts, Barriers(), budget, end, haste=0).cost
            field.held[FOE[unit.side]] &= ~hex_set(hexes)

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
            if not force.has_moved(unit):
                self.referee[Activations].release(unit, force)
            if (force, unit) in self.strayed:
                self.strayed.remove((force, unit))
                self.referee.withdraw(unit, March)
        else:
            trail.append(march.stop or Stop(end, None))
            if not march.stop:
                self.strayed.add((force, unit))
            if not march.stop or march.doubt not in ("", MID_PHASE):
                self.blur(march)
        if march.jumped:
            self.jump_month = self.month
        if unit is force.hq and not march.fouled:
            force.is_closed = force.has_moved(unit) and bool(force.members) and not force.is_reserve
