"""Reinforcements that events bring (16.2, 16.3), and guerrillas (15.15)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from enforcement.events import Move, Roll
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.setup import Setup
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import Events
from enforcement.rulesets.drive_on_pyongyang.lifts import Lifts
from enforcement.rulesets.drive_on_pyongyang.terms import (
    ANY_HEXSIDE,
    COALITION,
    NORTH,
    OPTIONAL,
    has_moved,
    theatre_of,
    total,
    within,
)
from gamecore.hexgrid import HexSet
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

WAVES = {"mobilized": ("mobilization", "mobilization", 4), "allied": ("more-allies", "allies", 3)}
"""By tag, the event that brings a unit, the dice that time it, and how often they are rolled."""
UPRISINGS = {COALITION: "uprising", NORTH: "paradise"}
UNUSED = (OPTIONAL, "coalition-setup", "north-setup")
RED_GUARD = "nk-rg"

rules = Rules()


class Arrival(Action):
    shifted: bool
    """It only corrects the hex of the arrival just before."""


class ReturnRoll(Action):
    pass


class Disbanding(Action):
    pass


class Straggler(Action):
    """The Red Guard, still on the map after Pyongyang has fallen."""


class Arrivals(Procedure):
    reads = (Move, Roll)
    watches = (Arrival, ReturnRoll)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = theatre_of(self.game)
        self.guerrillas = [unit for unit in self.game.counters.values() if unit.type == "guerrilla"]
        self.returns: dict[Counter, int] = {}
        """The turn on which each eliminated guerrilla unit is due."""
        self.mixed_up: set[Counter] = set()
        """Those that awaited a roll together, so that the log does not show whose it was."""
        self.straggled = False

    def begin_phase(self) -> None:
        self.arrived: list[Counter] = []

    def _awaiting_a_roll(self) -> tuple[Counter, ...]:
        return tuple([it for it in self.guerrillas if not self.state.steps(it) and it not in self.returns])

    def read(self, event: Move | Roll) -> Sequence[Action] | None:
        if isinstance(event, Roll):
            if event.dice != "guerrillas":
                return None
            units = self._awaiting_a_roll()
            return [
                ReturnRoll(event=event, units=units) if units else SurplusRoll(event=event, dice=event.dice)
            ]
        unit, end, state = self.game.counters[event.units[0]], event.to, self.state
        if unit.id == RED_GUARD and isinstance(end, str) and self._may_have_fallen():
            fighting = any(unit in battle.starts for battle in self.referee[Combat].battles)
            return None if fighting else [Disbanding(event=event, units=(unit,), side=NORTH)]
        start = state.origin_of(unit)
        if unit.kind != "unit" or not isinstance(end, int) or self.referee[Setup].is_placing():
            return None
        shifted = (
            self.arrived[-1:] == [unit]
            and within(self.entries(unit), end)
            and not self.referee[Movement].marches
        )
        returning = unit in self.guerrillas and state.is_grave(start) and "move" in state.phase.does
        if not (start in UNUSED or shifted or (returning and not self.referee[Combat].fought())):
            return None
        return [
            Arrival(event=event, units=(it,), places=(end,), side=it.side, activity="move", shifted=shifted)
            for it in self.referee.units_in(event)
        ]

    def _may_have_fallen(self) -> bool:
        cities = self.referee[Cities]
        return cities.fallen is not False or cities.holds_pyongyang() is not False

    def entries(self, unit: Counter) -> HexSet:
        theatre, enemies = self.theatre, self.state.enemies(unit.side)
        if unit.type != "guerrilla":
            seoul = self.referee[Cities].possible(COALITION, theatre.seoul)
            return self.referee[Lifts].bases() & theatre.coast | seoul
        watched = self.state.ground.spread(enemies, ANY_HEXSIDE) if unit.side == COALITION else 0
        return theatre.north & ~enemies & ~watched

    def entered(self, tag: str) -> list[Counter]:
        """Those with this tag that have left the box of optional units."""
        places = self.state.places
        return [unit for unit in places if tag in unit.tags and places[unit] not in (OPTIONAL, "out-of-play")]

    def apply(self, action: Arrival | ReturnRoll) -> None:
        unit = action.units[0]
        if isinstance(action, ReturnRoll):
            self.returns[unit] = self.state.turn + total(action.event)
            self.mixed_up.update(action.units if action.units[1:] else ())
        elif isinstance(hex := action.places[0], int):
            self.arrived.append(unit)
            self.returns.pop(unit, None)
            self.mixed_up.discard(unit)
            self.referee[Cities].enter(unit.side, 1 << hex)

    def _straggles(self) -> bool:
        on_map = self.state.hex_of(self.game.counters[RED_GUARD])
        return bool(
            on_map and self.state.phase.id == "closing" and self.referee[Cities].fallen and not self.straggled
        )

    def review(self, ended: bool) -> Iterable[Action]:
        if ended and self._straggles():
            yield Straggler(event=self.referee.event, units=(self.game.counters[RED_GUARD],), side=NORTH)

    def end_phase(self) -> None:
        self.straggled |= self._straggles()


@rules.add("arrival.due", on=Arrival, sections="16.2 15.15 3.10 4.7")
def is_due(referee: Referee, arrival: Arrival) -> str | Fault | None:
    """A reinforcement comes by its event, no earlier than the turn rolled for it; so does an eliminated
    guerrilla unit.
    """
    unit, state, events, arrivals = arrival.units[0], referee.state, referee[Events], referee[Arrivals]
    if arrival.shifted:
        return None
    tag = next((tag for tag in WAVES if tag in unit.tags), "")
    event = UPRISINGS[unit.side] if unit.type == "guerrilla" else WAVES[tag][0] if tag else ""
    if not events.active(event):
        return "no event in play brings it"
    if unit.id == RED_GUARD and referee[Cities].fallen:
        return "Pyongyang has fallen, so it is out of the game"
    due = arrivals.returns.get(unit)
    if tag:
        earlier = arrivals.entered(tag)
        heavy = ("armor", "motorized")
        alike = sum((other.type in heavy) == (unit.type in heavy) for other in earlier)
        if tag == "mobilized" and alike >= (3 if unit.type in heavy else 1):
            return "the event brings three armored or motorized brigades and one other"
        _, dice, count = WAVES[tag]
        turns = sorted(events.rolls[dice])
        in_time = sum(turn <= state.turn for turn in turns)
        if in_time > len(earlier):
            return None
        # A roll that was made elsewhere may be this unit's.
        is_late = in_time + max(0, count - len(turns)) <= len(earlier)
        due = turns[in_time] if is_late and in_time < len(turns) else None
    if due is None:
        return Fault("the log has no roll for its turn of arrival", "unverifiable")
    if due > state.turn and unit in arrivals.mixed_up:
        return Fault("two guerrilla units awaited a roll, and the log does not show its own", "unverifiable")
    return f"it is not due until turn {due}" if due > state.turn else None


@rules.add("arrival.place", on=Arrival, sections="16.3 15.15", rests_on=("map",))
def lands_at_a_port(referee: Referee, arrival: Arrival) -> str | None:
    """As a movement phase begins, a reinforcement comes to a friendly port or Seoul, and a guerrilla
    unit to North Korea.
    """
    unit = arrival.units[0]
    if not within(referee[Arrivals].entries(unit), arrival.places[0]):
        return (
            "it must be placed in North Korea, clear of the enemy"
            if unit.type == "guerrilla"
            else "it must arrive in a working Coalition port, or Seoul"
        )
    moved = any(has_moved(march) and not march.fouled for march in referee[Movement].marches.values())
    return "reinforcements are placed before anything moves" if moved else None


@rules.add("arrival.still", on=March, sections="16.3")
def waits_a_phase(referee: Referee, march: March) -> str | None:
    """A reinforcement does not move in the phase of its arrival."""
    fresh = march.unit in referee[Arrivals].arrived and march.legs and not march.already_fouled
    return "it arrived in this phase, so it may not move" if fresh else None


@rules.add("events.red-guard", on=Straggler, sections="16.1")
def leaves_with_the_capital(referee: Referee, straggler: Straggler) -> str:
    """The Red Guard leaves the game when Pyongyang falls."""
    return "Pyongyang has fallen, so it must be removed"
