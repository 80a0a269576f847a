"""Naval combat (12.2)."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from enforcement.events import Event, Move, Roll
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.paths import UNLIMITED, Barriers, search
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debt, Debts, Default, together
from enforcement.rulesets.dragon_hermit_kingdom.fights import TIE, Engagement, Fight, Fighting
from enforcement.rulesets.dragon_hermit_kingdom.terms import ASM, FOE, SHIP, plus
from enforcement.rulesets.dragon_hermit_kingdom.territory import by_sea
from enforcement.wording import names
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

FLIGHT = 5

rules = Rules()


class SeaFight(Engagement):
    pass


class SeaLosses(Default):
    pass


class Withdrawal(Action):
    """A drag of a unit that lost a naval combat."""


class Rout(Action):
    """Where such a unit is as the phase ends. `places` begins with the hex of the fight."""


class Avoided(Action):
    """A meeting of fleets with no dice."""

    opponents: tuple[Counter, ...]


def _bonus(unit: Counter) -> int:
    return plus(unit) if unit.type == SHIP else -1


class NavalCombat(Fighting):
    default = SeaLosses

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.fleeing: dict[Counter, Action] = {}
        """Each unit that may have to withdraw, with its fight or its latest drag."""

    def begin_phase(self) -> None:
        super().begin_phase()
        self.meetings: dict[Hex, Avoided] = {}
        self._beaten: dict[Counter, Hex] = {}
        """Those that certainly must."""

    def owns(self, action: Engagement) -> bool:
        return isinstance(action, SeaFight)

    def opening(self, event: Roll) -> Action | None:
        shared = [hex for hex in self.meetings or map(self.state.hex_of, self.fleet(event.dice)) if hex]
        for hex in reversed(shared):
            fleets = {side: self.fleet_at(hex, side) for side in FOE}
            if all(fleets.values()) and "sail" in self.state.phase.does:
                rollers = {
                    side: [it for it in units if it.type == SHIP] or units for side, units in fleets.items()
                }
                fight = Fight(hex, rollers, {side: [] for side in FOE})
                units = tuple([unit for side in FOE for unit in rollers[side]])
                return SeaFight(
                    event=event, units=units, places=(hex,), side=self.state.phase.side, fight=fight
                )
        return None

    def at_stake(self, fight: Fight) -> list[Counter]:
        return [
            unit for side in FOE for unit in (*self.fleet_at(fight.hex, side), *self.at(fight.hex, side, ASM))
        ]

    def settle(self, fight: Fight, debt: Debt) -> None:
        fleets = {side: self.fleet_at(fight.hex, side) for side in FOE}
        self._beaten = {
            unit: hex
            for unit, hex in self._beaten.items()
            if hex == fight.hex or self.state.hex_of(unit) != fight.hex
        }
        outcomes = fight.outcomes(_bonus) if fight.is_rolled() else {}
        self.fleeing = {
            unit: it for unit, it in self.fleeing.items() if it is not debt.cause or unit in self._beaten
        }
        self.fleeing |= {
            unit: debt.cause for side in FOE if side in outcomes or not outcomes for unit in fleets[side]
        }
        if outcomes:
            losses = {side: self.referee[Debts].elimination(units) for side, units in fleets.items()}
            losses[TIE] = together(*losses.values())
            debt.result, debt.ways = (
                next(iter(outcomes.values())),
                [way for it in outcomes for way in losses[it]],
            )
            losers = {*outcomes, *replace(fight, edges=fight.spare_edges).outcomes(_bonus)}
            if len(losers) == 1 and TIE not in losers:
                self._beaten |= {
                    unit: fight.hex for unit in fleets[next(iter(outcomes))] if unit.type == SHIP
                }

    def drag(self, event: Move, unit: Counter, start: Place, end: Place) -> Action | None:
        return Withdrawal(event=event, units=(unit,), side=unit.side) if unit in self.fleeing else None

    def apply(self, action: Action) -> None:
        super().apply(action)
        if isinstance(action, SeaFight):
            self.meetings.pop(action.fight.hex, None)
        elif isinstance(action, Withdrawal):
            self.fleeing[action.units[0]] = action
        elif isinstance(action, March) and by_sea(action) and not action.fouled:
            hex = action.places[-1]
            if isinstance(hex, int) and (foes := self.fleet_at(hex, FOE[action.side])):
                self.meetings[hex] = Avoided(
                    event=action.event,
                    units=action.units,
                    places=(hex,),
                    side=action.side,
                    opponents=tuple(foes),
                )

    def refuges(self, hex: Hex) -> set[Hex]:
        """The hexes five away, as a ship sails or as the crow flies."""
        lanes = self.chart.sea_lanes
        costs = search(lanes, {hex: 0}, Barriers(), UNLIMITED).cost
        return {
            it
            for it, cost in costs.items()
            if FLIGHT in (cost // lanes.least, self.game.grid.distance(hex, it))
        }

    def pays(self, due: Counter, event: Event) -> bool:
        """A unit that has to withdraw is handled."""
        return not isinstance(self.fleeing[due], Withdrawal) and due in self.referee.units_in(event)

    def review(self, ended: bool) -> Iterable[Action]:
        for hex, meeting in self.meetings.items():
            march = self.referee[Movement].marches.get(meeting.units[0])
            if (
                march
                and hex in march.places
                and all(map(self.state.steps, (*meeting.units, *meeting.opponents)))
            ):
                meeting.doubt = self.doubt(ended)
                yield meeting
        for unit, hex in self._beaten.items():
            place, debts = self.state.places.get(unit), self.referee[Debts]
            unpaid = any(
                unit in debt.concerns and not debts.is_settled(debt) for debt in self.fought.values()
            )
            if place and self.state.steps(unit) and not unpaid and not self.is_overdue(unit):
                event = self.fleeing[unit].event
                yield Rout(
                    event=event, units=(unit,), places=(hex, place), side=unit.side, doubt=self.doubt(ended)
                )

    def end_phase(self) -> None:
        self.fleeing = {
            unit: it for unit, it in self.fleeing.items() if unit in self._beaten and self.is_overdue(unit)
        }


@rules.add("naval.combat", on=Avoided, sections="12.2")
def fights_at_once(referee: Referee, avoided: Avoided) -> str:
    """Opposing units at sea that share a hex fight at once."""
    return f"it met {names(avoided.opponents)}, and no naval combat followed"


@rules.add("naval.losses", on=SeaLosses, sections="12.2 16.6", rests_on=("counters",))
def loses_one_unit(referee: Referee, losses: SeaLosses) -> Fault:
    """The side with the highest modified die wins and the other loses a unit; on a tie both do."""
    return losses.fault


@rules.add("naval.withdrawal", on=Rout, sections="12.2", rests_on=("map", "counters"))
def withdraws_five_hexes(referee: Referee, rout: Rout) -> str | None:
    """The loser's other ships are moved five hexes away, and no further in that phase."""
    fled = rout.places[1] in referee[NavalCombat].refuges(int(rout.places[0]))
    return None if fled else "it lost the naval combat, and must end five hexes from it"
