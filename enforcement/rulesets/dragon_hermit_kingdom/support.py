"""Naval, air and cyberwar support for a land battle (11.0, 12.1, 13.1, 14.0)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product, takewhile
from typing import TYPE_CHECKING, NamedTuple

from enforcement.events import Declaration, Roll, StatusChange
from enforcement.mechanics.battle import Attack, Shift, Unclear
from enforcement.mechanics.movement import March
from enforcement.rules import Action, Rules
from enforcement.rulesets.dragon_hermit_kingdom.air_combat import AirCombat, AirLosses
from enforcement.rulesets.dragon_hermit_kingdom.cyberwar import Cyberwar
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debt, Debts
from enforcement.rulesets.dragon_hermit_kingdom.flights import Flights
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    AIR,
    COMMUNIST,
    FOE,
    HELICOPTER,
    LAND,
    MOST_AIRCRAFT,
    SAM,
    SHIP,
    can_support,
    planes,
    plus,
)
from enforcement.wording import names
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Help(NamedTuple):
    """What one side's support may come to."""

    shifts: tuple[Shift, ...]
    factors: int


class SupportedAttack(Attack, kw_only=True):
    supporters: dict[str, list[Counter]]
    """Each side's aircraft over the battle, and its declared ships."""
    help: dict[str, list[Help]]
    """The likeliest first."""
    edges: list[int]
    sams: dict[Counter, Place]
    """As the die was rolled, since they take up room that a retreat may need."""
    unfought: bool
    """Both sides have aircraft over it that have not met in air combat."""


class Offer(Action):
    """A ship, or an aircraft that is based in the defended hex, is declared in support."""


class Support(Part):
    reads = (Declaration,)
    watches = (Offer, SupportedAttack, Unclear)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.fired = {
            unit: self.state.turn for unit, statuses in self.state.statuses.items() if "fired" in statuses
        }
        """The turn in which each ship last gave support."""

    def begin_phase(self) -> None:
        self.offered: list[Counter] = []

    def read(self, event: Declaration) -> Sequence[Action] | None:
        return (
            [Offer(event=event, units=(*self.referee.units_in(event),))]
            if event.command == "support"
            else None
        )

    def supported(self, attack: Attack, declared: Sequence[Counter]) -> SupportedAttack:
        """`declared` are any ships and aircraft that were declared as attackers."""
        flights, air, hex = self.referee[Flights], self.referee[AirCombat], attack.target
        offered = [
            unit
            for unit in dict.fromkeys([*self.offered, *declared])
            if self.state.steps(unit) and LAND not in unit.tags
        ]
        supporters = {}
        for side in FOE:
            # A fighter that has fought there, or that defends, was only intercepting or raiding.
            escorts = [
                it
                for it in flights.aloft(side, hex)
                if side == attack.side and not flights.sorties[it].engaged
            ]
            flying = [unit for unit in flights.aloft(side, hex) if can_support(unit) or unit in escorts]
            named = [
                unit
                for unit in offered
                if unit.side == side and (unit.type == SHIP or unit not in flights.sorties)
            ]
            supporters[side] = [*flying, *named]
        contested = all(any(AIR in unit.tags for unit in units) for units in supporters.values())
        unfought = contested and not any(fight.hex == hex for fight in air.fought)
        help = {side: self._help(attack, side, units, unfought) for side, units in supporters.items()}
        fields = {name: getattr(attack, name) for name in attack.__struct_fields__}
        edges = self.referee[Cyberwar].edges(attack.side)
        places = self.state.places
        sams = {unit: places[unit] for side in FOE for unit in self.roster(side, SAM) if unit in places}
        return SupportedAttack(
            **fields, sams=sams, supporters=supporters, help=help, edges=edges, unfought=unfought
        )

    def _help(self, attack: Attack, side: str, units: list[Counter], unfought: bool) -> list[Help]:
        """A helicopter gives a column or its value, and an undeclared ship may have joined in."""
        debts, sign = self.referee[Debts], 1 if side == attack.side else -1
        doomed = {unit for debt in debts.debts if not debts.is_settled(debt) for unit in debt.concerns}
        unsure = self.referee[AirCombat].unsure | doomed
        declared = [plus(unit) for unit in units if unit.type == SHIP]
        guns = declared[:1] or dict.fromkeys([0, *map(plus, self.at(attack.target, side, SHIP))])
        choices = [
            [(1, 0), *[(0, plus(unit))] * (unit.type == HELICOPTER), *[(0, 0)] * (unfought or unit in unsure)]
            for unit in units[: 2 * MOST_AIRCRAFT]
            if AIR in unit.tags
        ]
        choices += [
            [(0, 0), (1, 0), *[(0, plus(unit))] * (unit.type == HELICOPTER)]
            for unit in self._undeclared(attack, side)[: max(0, MOST_AIRCRAFT - len(choices))]
            if unit not in units
        ]
        sums = dict.fromkeys(
            (sum(it[0] for it in way), sum(it[1] for it in way)) for way in product(*choices)
        )
        return [
            Help((Shift("naval support", sign * naval), Shift("air support", sign * columns)), factors)
            for naval in guns
            for columns, factors in sums
        ]

    def _undeclared(self, attack: Attack, side: str) -> list[Counter]:
        """Aircraft that may be meant as support: put on the attackers, or only marked Flown."""
        flights, statuses = self.referee[Flights], self.state.statuses
        later = takewhile(lambda event: not isinstance(event, Roll), self.referee.rest_of_phase())
        marked = {it.unit for it in later if isinstance(it, StatusChange) and it.status == "flown" and it.on}
        idle = (
            unit
            for unit in self.roster(side, AIR)
            if (unit.id in marked or "flown" in statuses.get(unit, ())) and unit not in flights.sorties
        )
        beside = (unit for front in attack.fronts for unit in flights.aloft(side, front))
        return [unit for unit in (*beside, *idle) if can_support(unit) and not flights.is_spent(unit)]

    def apply(self, action: Offer | SupportedAttack | Unclear) -> None:
        if isinstance(action, Offer):
            self.offered += action.units
            return
        self.offered = []
        self.referee[Cyberwar].spend(action.side or COMMUNIST)
        if isinstance(action, Unclear):
            self.referee[AirCombat].unsure.update(self.referee[Flights].sorties)
            return
        aircraft = {
            side: [unit for unit in units if AIR in unit.tags] for side, units in action.supporters.items()
        }
        if action.unfought:
            self._owe_air_combat(action, aircraft)
        for side, units in action.supporters.items():
            self.fired |= {unit: self.state.turn for unit in units if unit.type == SHIP}
            for unit in aircraft[side]:
                self.referee[Flights].engage(unit, action, done=True)

    def _owe_air_combat(self, attack: SupportedAttack, aircraft: dict[str, list[Counter]]) -> None:
        debts, everyone = self.referee[Debts], [unit for units in aircraft.values() for unit in units]
        helpless = [side for side, units in aircraft.items() if not planes(units)]
        if not helpless:
            why = "both sides had aircraft over the battle, and the log has no air combat"
            debts.owe(Debt(AirLosses, attack, why, None, everyone))
        elif len(helpless) == 1 and (attack.target, helpless[0]) not in self.referee[AirCombat].downed:
            ways = debts.elimination(aircraft[helpless[0]])
            debts.owe(
                Debt(AirLosses, attack, "a side with only helicopters loses the air combat", ways, everyone)
            )


@rules.add("support.naval", on=SupportedAttack, sections="12.1 12.0 11.0")
def supports_from_the_hex(referee: Referee, attack: SupportedAttack) -> str | None:
    """One ship of each side supports a battle, from the defended coastal hex."""
    for units in attack.supporters.values():
        ships = [unit for unit in units if unit.type == SHIP]
        if far := [unit for unit in ships if referee.state.places.get(unit) != attack.target]:
            return f"{names(far)} gave support from outside the defended hex"
        if ships[1:]:
            return f"only one of {names(ships)} may give support"
    return None


@rules.add("support.air", on=SupportedAttack, sections="13.1 11.0 13.0")
def supports_unflown(referee: Referee, attack: SupportedAttack) -> str | None:
    """At most two unflown bombers, strike aircraft or helicopters of each side support a battle."""
    for units in attack.supporters.values():
        aircraft = [unit for unit in units if AIR in unit.tags]
        if unable := [unit for unit in aircraft if not can_support(unit)]:
            return f"{names(unable)} cannot give air support"
        if spent := [unit for unit in aircraft if referee[Flights].is_spent(unit)]:
            return f"{names(spent)} had already flown this turn"
        if len(aircraft) > MOST_AIRCRAFT:
            return f"{names(aircraft)} all gave air support, and the limit is two"
    return None


@rules.add("support.fired", on=March, sections="12.1 5.1")
def stays_after_firing(referee: Referee, march: March) -> str | None:
    """A ship that has given support does not move again that turn."""
    fired = march.unit.type == SHIP and referee[Support].fired.get(march.unit) == referee.state.turn
    return "it gave naval support in this turn" if fired and not march.already_fouled else None
