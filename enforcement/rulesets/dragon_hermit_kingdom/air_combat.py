"""Interception, air combat, aborts and air raids (13.2 to 13.4, 18.2, 18.5)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Event, Roll
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debt, Debts, Default, Way, together
from enforcement.rulesets.dragon_hermit_kingdom.fights import ABORT, TIE, Engagement, Fight, Fighting
from enforcement.rulesets.dragon_hermit_kingdom.flights import Flight, Flights
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    AIR,
    FOE,
    HELICOPTER,
    LAND,
    MOST_AIRCRAFT,
    NORTH_KOREAN,
    SHIP,
    can_intercept,
    can_strike,
    can_support,
    minus,
    planes,
    plus,
)
from enforcement.wording import listed, names
from gamecore.hexgrid import Hex
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

INTERCEPTION_RANGE = 6


rules = Rules()


class Dogfight(Engagement):
    """`units` are all that flew into it."""

    interceptors: tuple[Counter, ...]
    opponents: tuple[Counter, ...]
    """Those intercepted, or else the raiders."""
    raid: bool


class AirLosses(Default):
    pass


class Attempt(Action):
    """An interception roll."""

    total: int


class Unplaced(Action):
    """A die for a fight that the table does not show."""


class Downed(Action):
    """A helicopter lost with no dice."""


class AirCombat(Fighting):
    default = AirLosses

    def begin_phase(self) -> None:
        super().begin_phase()
        self.attempts: list[int] = []
        """Interception rolls against the flight that moved last."""
        self.unsure: set[Counter] = set()
        """Aircraft that may or may not have been aborted."""
        self.downed: set[tuple[Hex, str]] = set()
        self._unplaced: Debt | None = None

    def owns(self, action: Engagement) -> bool:
        return isinstance(action, Dogfight)

    def read(self, event: Roll) -> Sequence[Action] | None:
        if event.dice == "interception":
            return [Attempt(event=event, total=sum(event.values))]
        return super().read(event)

    def meeting(self, hex: Hex) -> Fight | None:
        """The fight that the aircraft in a hex would make. Those on the ground fight only if raided, or by
        choice.
        """
        flights = self.referee[Flights]
        aloft = {side: flights.aloft(side, hex) for side in FOE}
        based = {
            side: [
                it
                for it in self.at(hex, side, AIR)
                if it not in aloft[side] and (flights.is_parked(it) or flights.is_base(it, hex))
            ]
            for side in FOE
        }
        rollers = {side: aloft[side] or based[side] for side in FOE}
        if not any(aloft.values()) or not all(rollers.values()):
            return None
        return Fight(hex, rollers, {side: based[side] if aloft[side] else [] for side in FOE})

    def opening(self, event: Roll) -> Action:
        flights, phase = self.referee[Flights], self.state.phase
        for last in reversed(flights.sorties):
            if (hex := self.state.hex_of(last)) and (fight := self.meeting(hex)):
                break
        else:
            return Unplaced(event=event, side=event.dice)
        aloft = {side: flights.aloft(side, hex) for side in FOE}
        raid = not all(aloft.values())
        chaser = last.side if "attack" in phase.does or not phase.side else FOE[phase.side]
        interceptors = [] if raid else aloft[chaser]
        if self.is_battlefield(hex):
            interceptors = [it for it in interceptors if not can_support(it) and it.side != phase.side]
        flying = tuple([unit for side in FOE for unit in aloft[side]])
        return Dogfight(
            event=event,
            units=flying,
            places=(hex,),
            side=flying[0].side if raid else chaser,
            doubt=self.doubt(),
            fight=fight,
            interceptors=tuple(interceptors),
            opponents=flying if raid else tuple(aloft[FOE[chaser]]),
            raid=raid,
        )

    def is_battlefield(self, hex: Hex) -> bool:
        """Support, and the fight over it, may come before the click that ends movement."""
        phase = self.state.phase
        if "attack" not in phase.does:
            return self.referee[Flights].awaits_battle(hex)
        return bool(self.state.enemies(phase.side) >> hex & 1)

    def settle(self, fight: Fight, debt: Debt) -> None:
        debts, cause = self.referee[Debts], debt.cause
        assert isinstance(cause, Dogfight)
        sides = {side: fight.fighters(side) for side in FOE}
        losses = {side: debts.elimination(units) for side, units in sides.items()}
        tie = {unit: 1 for units in sides.values() for unit in units}
        aborting = [side for side in FOE if ABORT in fight.dice[side] and planes(sides[side])]
        homebound: list[set[Counter]] = []
        """Under each reading."""
        ways: list[Way] = []
        if helpless := [side for side in FOE if not planes(sides[side])]:
            debt.result = "a side with only helicopters loses without a roll"
            ways = together(*(losses[side] for side in helpless)) + [{}] * (len(helpless) > 1)
        elif fight.is_rolled():
            sams = {side: max(map(plus, self.sams(fight.hex, FOE[side])), default=0) for side in FOE}
            outcomes = fight.outcomes(lambda unit: plus(unit) * (unit.type != HELICOPTER) - sams[unit.side])
            debt.result = next(iter(outcomes.values()))
            for loser in outcomes:
                beaten = [*FOE] if loser == TIE else [loser]
                ways += losses[loser] if loser else [tie]
                homebound.append({unit for side in (*beaten, *aborting) for unit in planes(sides[side])})
        if aborting and not helpless:
            debt.result = debt.result if ways else "a roll of 1 aborted the fight"
            ways.append({})
            if not fight.is_rolled():
                # The other dice may have been rolled elsewhere.
                ways += [*(way for side in FOE for way in losses[side]), *together(*losses.values()), tie]
                homebound.append({unit for units in sides.values() for unit in planes(units)})
            homebound.append({unit for side in aborting for unit in planes(sides[side])})
        debt.ways = ways or None
        surely = set.intersection(*homebound) if homebound else set()
        self.unsure = (
            self.unsure.difference(cause.units).union(*homebound if ways else [cause.units]) - surely
        )
        for unit in cause.units:
            self.referee[Flights].engage(unit, cause, done=unit in surely or unit in cause.interceptors)

    def loss(self, event: Event, unit: Counter) -> Action | None:
        hex = self.state.hex_of(unit)
        fight = (
            self.meeting(hex)
            if hex and unit.type == HELICOPTER and (hex, unit.side) not in self.downed
            else None
        )
        if fight and unit in fight.rollers[unit.side] and not planes(fight.rollers[unit.side]):
            return Downed(event=event, units=(unit,), places=(fight.hex,), side=unit.side)
        return None

    def apply(self, action: Action) -> None:
        super().apply(action)
        flights = self.referee[Flights]
        if isinstance(action, Attempt):
            self.attempts.append(action.total)
        elif isinstance(action, Dogfight):
            self.attempts = []
            for unit in action.units if action.fouled else ():
                flights.engage(unit, action, done=unit in action.interceptors)
                self.unsure.add(unit)
        elif isinstance(action, Flight):
            self._unplaced = None
            if self.attempts and not flights.aloft(FOE[action.side], action.places[-1]):
                self.attempts = []
        elif isinstance(action, Downed):
            self.downed.add((int(action.places[0]), action.side))
        elif isinstance(action, Unplaced) and not self._unplaced:
            anyone = [unit for side in FOE for word in (AIR, SHIP) for unit in self.roster(side, word)]
            why = "a die was rolled for a fight, but no hex holds aircraft or ships of both sides"
            self._unplaced = self.referee[Debts].owe(Debt(AirLosses, action, why, None, anyone))
            self.unsure.update(flights.sorties)


@rules.add("air.once", on=Dogfight, sections="13.0 13.2 13.4")
def fights_unflown(referee: Referee, dogfight: Dogfight) -> str | None:
    """An aircraft flies once a turn, an aborted one goes home, and at most two of a side are over one hex."""
    if spent := [unit for unit in dogfight.units if referee[Flights].is_spent(unit)]:
        return f"{names(spent)} had already flown this turn"
    crowded = any(sum(unit.side == side for unit in dogfight.units) > MOST_AIRCRAFT for side in FOE)
    return "more than two aircraft of one side flew into the hex" if crowded else None


@rules.add("air.interception", on=Dogfight, sections="13.2 18.2", rests_on=("counters",))
def intercepts_properly(referee: Referee, dogfight: Dogfight) -> str | Fault | None:
    """A fighter or strike aircraft intercepts within six hexes if two dice, less the lowest minus value,
    reach the distance.
    """
    if not dogfight.interceptors:
        return None
    air, flights, hex = referee[AirCombat], referee[Flights], dogfight.fight.hex
    if unable := [unit for unit in dogfight.interceptors if not can_intercept(unit)]:
        return f"{names(unable)} cannot intercept"
    if not (quarry := planes(dogfight.opponents)):
        return None if air.is_battlefield(hex) else "helicopters cannot be intercepted on their way"
    bases = [flights.sorties[unit].base for unit in dogfight.interceptors]
    distances = sorted(
        (referee.game.grid.distance(it, hex) for it in bases if isinstance(it, int)), reverse=True
    )
    if distances and distances[0] > INTERCEPTION_RANGE:
        return (
            f"the interception was {distances[0]} hexes from its base, and the limit is {INTERCEPTION_RANGE}"
        )
    if any(unit.faction == NORTH_KOREAN for unit in quarry):
        return None
    if len(air.attempts) < len(distances):
        return Fault("the log has no interception roll for it", "unverifiable")
    less = min(map(minus, quarry))
    if any(
        total - less < distance
        for total, distance in zip(sorted(air.attempts)[::-1], distances, strict=False)
    ):
        rolled = listed(map(str, air.attempts))
        return f"the interception roll was {rolled}, less {less}, against a distance of {distances[0]}"
    near = air.within(air.chart.around(1 << hex, INTERCEPTION_RANGE), dogfight.side, AIR)
    chances = len(quarry) * sum(can_intercept(unit) and not flights.is_spent(unit) for unit in near)
    return (
        "an aircraft tries once for each enemy aircraft, and there were more rolls"
        if len(air.attempts) > chances
        else None
    )


@rules.add("air.raid", on=Dogfight, sections="18.5")
def raids_with_fighters(referee: Referee, dogfight: Dogfight) -> str | None:
    """Only fighters and strike aircraft attack aircraft on their base."""
    air, hex = referee[AirCombat], dogfight.fight.hex
    if not dogfight.raid or air.is_battlefield(hex):
        return None
    sites = air.chart.cities >> hex & 1 or any(site.hex == hex for site in air.chart.sites)
    targets = sites or air.at(hex, FOE[dogfight.side], LAND) or air.at(hex, FOE[dogfight.side], SHIP)
    unable = [
        unit for unit in dogfight.units if not can_intercept(unit) and not (targets and can_strike(unit))
    ]
    return f"{names(unable)} cannot make an air raid" if unable else None


@rules.add("air.losses", on=AirLosses, sections="13.3 13.4", rests_on=("counters",))
def loses_one_aircraft(referee: Referee, losses: AirLosses) -> Fault:
    """The side with the highest modified die wins and the other loses an aircraft; a tie destroys all, and a
    1 aborts.
    """
    return losses.fault
