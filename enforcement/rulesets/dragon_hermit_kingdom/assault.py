"""Air assault (15.0, 15.1)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Move, PhaseChange, Roll
from enforcement.mechanics.movement import March, Movement
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debt, Debts, Default, Way
from enforcement.rulesets.dragon_hermit_kingdom.helicopters import Helicopters
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import FOE, HELICOPTER, ROK, US, minus
from enforcement.wording import names
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Boarding(Action):
    """An air assault is declared."""


class Drop(Action):
    counted = True


class DropRoll(Action):
    pass


class DropLosses(Default):
    pass


class DropCost(Action):
    """An air assault as the phase ends."""

    paid: bool
    rolled: bool


def nation(unit: Counter) -> str:
    """The US and South Korea lift each other's units; China and North Korea do not (18.2, 18.4)."""
    return ROK if unit.faction == US else unit.faction


class AirAssaults(Part):
    reads = (Declaration, Roll)
    watches = (Boarding, Drop, DropRoll)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.dropped: set[Counter] = set()
        """In this turn."""
        self.boarded: set[Counter] = set()

    def begin_phase(self) -> None:
        if isinstance(self.referee.event, PhaseChange):
            self.boarded = set()  # Not when the drop itself shows that the phase has begun.
        self.drops: dict[Counter, Drop] = {}
        self.unrolled: list[Counter] = []
        self._group: list[Counter] = []
        if "administer" in self.state.phase.does:
            self.dropped = set()

    def read(self, event: Declaration | Roll) -> Sequence[Action] | None:
        if isinstance(event, Declaration):
            return (
                [Boarding(event=event, units=(*self.referee.units_in(event),))]
                if event.command == "assault"
                else None
            )
        if event.dice != "mission" or not self.unrolled:
            return None
        drop = self.drops[self.unrolled[0]]
        return [DropRoll(event=event, units=drop.units, places=drop.places[-1:], side=drop.side)]

    def drag(self, event: Move, unit: Counter, start: Place, end: Place) -> Action | None:
        """An airborne unit that could not have walked there, or is rolled for, is taken to have flown."""
        if (
            ("airborne" not in unit.words and unit not in self.boarded)
            or isinstance(start, str)
            or isinstance(end, str)
        ):
            return None
        if unit not in self.drops and (unit not in self.boarded or self._is_called_off(unit)):
            march = self.referee[Movement].march(event, unit, start, end)
            if (
                not isinstance(march, March)
                or (march.route and not self._is_rolled_for(unit))
                or march.already_fouled
                or not self.chart.land >> end & 1
            ):
                return None
        origin = self.drops[unit].places[0] if unit in self.unrolled else start
        return Drop(event=event, units=(unit,), places=(origin, end), side=unit.side, activity="move")

    def _is_rolled_for(self, unit: Counter) -> bool:
        """Whether a helicopter and a mission roll follow straight on a drag, and are no other unit's."""
        coming = [*islice(self.referee.rest_of_phase(), 2)]
        helicopters = self.roster(unit.side, HELICOPTER)
        lifted = any(
            self.state.is_loss(it) and other in helicopters
            for it in coming
            for other in self.referee.units_in(it)
        )
        rolled = any(isinstance(it, Roll) and it.dice == "mission" for it in coming)
        return lifted and rolled and not self.unrolled and self.boarded.issubset(self.drops)

    def _is_called_off(self, unit: Counter) -> bool:
        """Whether the phase ends with neither a roll nor a helicopter for a declared assault."""
        if "airborne" not in unit.words or self.referee[Helicopters].spent or self.next_die() == "mission":
            return False
        ends = any(isinstance(it, PhaseChange) for it in self.referee.upcoming())
        return ends and not self.loses_soon(self.roster(unit.side, HELICOPTER))

    def apply(self, action: Boarding | Drop | DropRoll) -> None:
        unit = action.units[0]
        if isinstance(action, Boarding):
            self.boarded.update(action.units)
            for unit in action.units:
                # Declared after the drag, which looked like a march.
                march = self.referee[Movement].marches.get(unit)
                if march and any(
                    isinstance(it, Roll) and it.dice == "mission" for it in [self._next_for(unit)]
                ):
                    self.apply(Drop(event=march.event, units=(unit,), places=march.places, side=unit.side))
        elif isinstance(action, DropRoll):
            self._resolve(action)
        elif unit in self.unrolled and action.places[0] == action.places[-1]:
            self.referee.withdraw(unit, Drop)
            self.unrolled.remove(unit)
            self.dropped.remove(unit)
            del self.drops[unit]
        elif unit in self.unrolled or unit not in self.drops:
            if unit in self.unrolled and not action.fouled:
                self.referee.withdraw(unit, Drop)
            self.drops[unit] = action
            self.dropped.add(unit)
            self.unrolled = [*dict.fromkeys([*self.unrolled, unit])]

    def _next_for(self, unit: Counter) -> object:
        """The next roll, or the unit's next drag if that is sooner."""
        later = self.referee.rest_of_phase()
        return next((it for it in later if isinstance(it, Roll) or unit in self.referee.units_in(it)), None)

    def _resolve(self, action: DropRoll) -> None:
        """The rolls for units that were dropped together may come in any order."""
        assert isinstance(action.event, Roll)
        group = [*dict.fromkeys([*self.unrolled, *self._group])]
        ways: list[Way] = []
        results = []
        for unit in group:
            sam = max(map(minus, self.sams(int(self.drops[unit].places[-1]), FOE[unit.side])), default=0)
            cell = self.look_up("mission", action.event.values[0] - sam)
            ways.append(
                {unit: self.state.steps(unit)}
                if cell == "eliminated"
                else {unit: 1}
                if cell == "reduced"
                else {}
            )
            results.append(
                f"the air assault roll was {action.event.values[0]}{f', less {sam} for a SAM' if sam else ''}"
            )
        self.referee[Debts].owe(Debt(DropLosses, action, results[0], ways, group))
        del self.unrolled[0]
        self._group = group if self.unrolled else []

    def review(self, ended: bool) -> Iterable[Action]:
        lifts = [nation(unit) for unit in self.referee[Helicopters].spent]
        for unit, drop in self.drops.items():
            if paid := nation(unit) in lifts:
                lifts.remove(nation(unit))
            if not drop.fouled:
                doubt = self.doubt(ended and not self.loses_soon(self.roster(unit.side, HELICOPTER)))
                rolled = unit not in self.unrolled or not ended
                yield DropCost(
                    event=drop.event,
                    units=(unit,),
                    places=drop.places,
                    side=unit.side,
                    doubt=doubt,
                    paid=paid,
                    rolled=rolled,
                )


@rules.add("assault.drop", on=Drop, sections="15.0 15.1")
def drops_on_open_ground(referee: Referee, drop: Drop) -> str | None:
    """An airborne unit flies once a turn to any land hex without an enemy land unit, and then stays there."""
    assaults, unit, hex = referee[AirAssaults], drop.units[0], int(drop.places[-1])
    if "airborne" not in unit.words or unit in referee.state.lifted:
        return "only an airborne unit on land can make an air assault"
    if unit in assaults.dropped and unit not in assaults.unrolled:
        return "it has made an air assault this turn, and cannot move again"
    if referee.state.enemies(unit.side) >> hex & 1:
        return f"the hex is held by {names(referee.state.stacks[hex])}"
    return None if assaults.chart.land >> hex & 1 else "it cannot land in the sea"


@rules.add("assault.helicopter", on=DropCost, sections="15.0 18.4")
def costs_a_helicopter(referee: Referee, cost: DropCost) -> str | Fault | None:
    """Each air assault costs a helicopter; a Chinese or North Korean unit needs one of its own nation."""
    if not cost.paid:
        return "it could get there only by air assault, and no helicopter that could lift it was eliminated"
    return None if cost.rolled else Fault("the log has no roll for its air assault", "unverifiable")


@rules.add("assault.result", on=DropLosses, sections="15.1", rests_on=("counters",))
def lands_by_the_roll(referee: Referee, losses: DropLosses) -> Fault:
    """After any SAM is subtracted, a roll of 1 eliminates the unit and a 2 reduces it."""
    return losses.fault
