"""Supply, air supply and attrition (7.0 to 7.3).

A unit keeps the state found in its side's last Supply Phase.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Roll
from enforcement.mechanics.stray import Slips
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.assault import AirAssaults
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debt, Debts, Default, Way
from enforcement.rulesets.dragon_hermit_kingdom.flights import Flights
from enforcement.rulesets.dragon_hermit_kingdom.helicopters import Helicopters, Reprieve, Sacrifice
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    AIR,
    FOE,
    HELICOPTER,
    LAND,
    MISSILE,
    SAM,
    SHIP,
    SPECIAL_FORCES,
)
from enforcement.rulesets.dragon_hermit_kingdom.territory import Territory
from enforcement.wording import plural
from gamecore.hexgrid import HexSet
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Attrition(Default):
    pass


class Airlift(Action):
    """A unit named for air supply."""


class AirliftRoll(Action):
    spared: bool


class AirliftCount(Action):
    """The phase's air supply as a whole. `units` were supplied."""

    owed: int
    spent: int
    cut_off: int


class Lines(Part, Supply):
    reads = (Declaration, Roll)
    watches = (Airlift, AirliftRoll, Sacrifice, Reprieve)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        marked = (unit for unit, statuses in self.state.statuses.items() if "unsupplied" in statuses)
        self.marks = dict.fromkeys(marked, Supplied.NO)
        """The units that are or may be out of supply."""
        self._unseen = self.state.start.has_past
        self._early: list[Counter] = []
        """Those that lost a step for no reason in the phase before, perhaps ahead of the tracker."""

    def status(self, unit: Counter) -> Supplied:
        if (
            unit in self.state.lifted
            or not self.state.hex_of(unit)
            or unit in self.referee[AirAssaults].dropped
        ):
            return Supplied.LINE
        return self.marks.get(unit, Supplied.LINE)

    def cut_off(self, side: str) -> dict[Counter, Supplied]:
        """The land units that cannot, or perhaps cannot, trace a line now."""
        state, territory, foe = self.state, self.referee[Territory], FOE[side]
        ships = self.hexes_of(self.roster(side, SHIP)) & self.chart.coast
        perhaps = territory.held(side, self.chart.cities | ships)
        surely = perhaps & ~territory.held(foe, perhaps)
        parked = filter(self.referee[Flights].is_parked, self.roster(foe, AIR))
        ashore = (unit for unit in self.roster(foe, MISSILE) if not self.is_aboard(unit))
        occupied = (
            state.enemies(side)
            | self.hexes_of([*parked, *ashore, *self.roster(foe, SAM)]) & ~state.occupied[side]
        )
        nets: dict[tuple[HexSet, HexSet], HexSet] = {}

        def reaches(unit: Counter, sources: HexSet) -> int:
            barred = occupied if unit.type == SPECIAL_FORCES else occupied | state.binding_zoc(side, "supply")
            if (sources, barred) not in nets:
                nets[sources, barred] = state.ground.flood(sources, self.chart.land & ~barred, "supply")
            return nets[sources, barred] >> (state.hex_of(unit) or 0) & 1

        return {
            unit: Supplied.PERHAPS if reaches(unit, perhaps) or self._may_have_dropped(unit) else Supplied.NO
            for unit in state.units(side)
            if not reaches(unit, surely) and unit not in self.referee[AirAssaults].dropped
        }

    def _may_have_dropped(self, unit: Counter) -> bool:
        """Whether its air assault in this turn may have come before the log."""
        start = self.state.start
        if not start.has_past or "airborne" not in unit.words:
            return False
        return (self.game.moment(self.state.turn, f"{unit.side}-move") or 0) < start.moment + start.mid_phase

    def begin_phase(self) -> None:
        self.airlifts: dict[Counter, Airlift] = {}
        self.spared = 0
        self.found: dict[Counter, Supplied] = {}
        self._debts: dict[Counter, Debt] = {}
        phase = self.state.phase
        if self._unseen:
            # Before the log began, players may have forgotten to place or remove a marker.
            self._unseen = False
            cut_off = {unit for side in FOE for unit in self.cut_off(side)}
            self.marks |= dict.fromkeys(cut_off ^ self.marks.keys(), Supplied.PERHAPS)
        if "supply" in phase.does:
            self.found = self.cut_off(phase.side)
            self.spared = sum(unit.type == HELICOPTER and unit.side == phase.side for unit in self._early)
            for unit in filter(self.marks.__contains__, self.found):
                cause = Action(
                    event=self.referee.event, units=(unit,), places=(self.state.places[unit],), side=unit.side
                )
                debt = Debt(Attrition, cause, "it is still out of supply", [], [unit])
                self._debts[unit] = self.referee[Debts].owe(debt)
            self._assess()

    def _relieved(self) -> dict[Counter, bool]:
        """The units that had, or may have had, air supply; and whether that is certain."""
        spare = len(self.referee[Helicopters].spent) + self.spared - len(self.airlifts)
        unnamed = [unit for unit in self.found if unit not in self.airlifts] if spare > 0 else []
        return dict.fromkeys(self.airlifts, True) | dict.fromkeys(unnamed, spare >= len(unnamed))

    def _ways(self, unit: Counter, relieved: bool | None) -> list[Way]:
        certain = self.marks[unit] is self.found[unit] is Supplied.NO and relieved is None
        return [{}] if relieved or unit in self._early else [{unit: 1}] if certain else [{}, {unit: 1}]

    def read(self, event: Declaration | Roll) -> Sequence[Action] | None:
        if isinstance(event, Declaration):
            units = self.referee.units_in(event) if event.command == "airlift" else []
            return [
                Airlift(event=event, units=(it,), side=it.side, activity="supply") for it in units
            ] or None
        if event.dice != "mission" or not self.airlifts or not self.state.option("air-supply-attrition"):
            return None
        unit = [*self.airlifts][-1]
        hex, foe = self.state.hex_of(unit) or 0, FOE[unit.side]
        held = self.hexes_of([it for word in (LAND, SHIP, SAM) for it in self.roster(foe, word)])
        threats = (held & self.chart.around(1 << hex) & ~(1 << hex)).bit_count()
        return [AirliftRoll(event=event, side=unit.side, spared=sum(event.values) > threats)]

    def apply(self, action: Action) -> None:
        if isinstance(action, Airlift) and not action.fouled:
            unit = action.units[0]
            self.airlifts[unit] = action
            if "supply" not in self.state.phase.does and unit in self.marks:
                self.marks[unit] = Supplied.PERHAPS  # The tracker has already left the phase.
        elif isinstance(action, AirliftRoll):
            self.spared += action.spared
        self._assess()

    def _assess(self) -> None:
        relieved = self._relieved()
        for unit, debt in self._debts.items():
            debt.ways = self._ways(unit, relieved.get(unit))

    def review(self, ended: bool) -> Iterable[Action]:
        side, spent = self.state.phase.side, [*self.referee[Helicopters].spent.values()]
        if "supply" in self.state.phase.does and (deeds := [*spent, *self.airlifts.values()]):
            yield AirliftCount(
                event=deeds[-1].event,
                units=tuple(self.airlifts) or deeds[-1].units,
                side=side,
                doubt=self.doubt(ended and not self.loses_soon(self.roster(side, HELICOPTER))),
                owed=len(self.airlifts) - self.spared,
                spent=len(spent),
                cut_off=len(self.found) - self.spared,
            )

    def end_phase(self) -> None:
        phase, slips = self.state.phase, self.referee[Slips].before
        self._early = [unit for unit, (_, steps) in slips.items() if self.state.steps(unit) < steps]
        if "supply" in phase.does:
            self.marks = {
                unit: mark for unit, mark in self.marks.items() if unit.side != phase.side
            } | self.found
            for unit, certain in self._relieved().items():
                self.marks[unit] = Supplied.PERHAPS
                if certain:
                    del self.marks[unit]
        self.marks = {unit: mark for unit, mark in self.marks.items() if self.state.steps(unit)}


@rules.add("supply.attrition", on=Attrition, sections="7.3 7.0 7.1", rests_on=("map",))
def starves(referee: Referee, attrition: Attrition) -> Fault:
    """A unit with no line to a friendly city, or a ship on a friendly coast, loses a step if it had none a
    turn before.
    """
    return attrition.fault


@rules.add("supply.air", on=Airlift, sections="7.2")
def has_a_helicopter(referee: Referee, airlift: Airlift) -> str | None:
    """Air supply needs a helicopter that has not flown."""
    flights = referee[Flights]
    ready = (unit for unit in flights.roster(airlift.side, HELICOPTER) if unit not in flights.flown)
    return (
        None
        if referee[Helicopters].spent or any(map(referee.state.hex_of, ready))
        else "no helicopter is ready"
    )


@rules.add("supply.air", on=AirliftCount, sections="7.2")
def pays_for_air_supply(referee: Referee, count: AirliftCount) -> str | Fault | None:
    """Each unit supplied by air costs a helicopter."""
    if count.spent < count.owed:
        return f"air supply cost {plural(count.owed, 'helicopter')}, and {count.spent or 'none'} went"
    if count.owed < count.spent < count.cut_off:
        return Fault("the log does not show which unit was supplied by air", "unverifiable")
    return None
