"""Losses that a roll calls for, outside land combat. They may be taken in any order, and put right."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING

from enforcement.events import Event, Move
from enforcement.rules import Action, Fault
from enforcement.rulesets.dragon_hermit_kingdom.cyberwar import UNCOMMITTED
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import ASM, SHIP
from enforcement.wording import listed
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

Way = dict[Counter, int]
"""One way to take a result: the steps that each unit loses."""
MOST_WAYS_NAMED = 3


class Default(Action):
    """A result that was not carried out. Each kind of roll has a subclass, with a rule of its own."""

    fault: Fault
    opponents: tuple[Counter, ...]


@dataclass(eq=False)
class Debt:
    kind: type[Default]
    cause: Action
    result: str
    """What the roll did, in words; or, without `ways`, why it cannot be checked."""
    ways: list[Way] | None
    """Every way that the log allows."""
    concerns: Sequence[Counter]
    paid: Way = field(default_factory=dict)
    latest: Event | None = None
    shown: list[Way] | None = None
    """If some of the ways need an uncommitted use of China's cyberwar marker, the others."""

    def accepts(self, unit: Counter) -> bool:
        if self.ways is None:
            return unit in self.concerns
        paid = self.paid | {unit: self.paid.get(unit, 0) + 1}
        return any(all(steps <= way.get(it, 0) for it, steps in paid.items()) for way in self.ways)


class Payment(Action):
    """A loss or its correction, which is judged with the rest as the phase ends."""


def together(*choices: list[Way]) -> list[Way]:
    """Every way to take one of each choice."""
    return [{unit: steps for way in ways for unit, steps in way.items()} for ways in product(*choices)]


class Debts(Part):
    watches = (Payment,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.debts: list[Debt] = []
        """This phase's, after any that are about to be paid late."""

    def owe(self, debt: Debt) -> Debt:
        if debt.cause.fouled:
            debt.ways, debt.result = None, ""
        self.debts.append(debt)
        return debt

    def reduction(self, unit: Counter, *, from_the_air: bool = False) -> list[Way]:
        """The ways to take a hit. A ship sinks with its missile and, in an air strike, its aircraft."""
        if unit.type != SHIP:
            return [{unit: 1}]
        cargo = [self._cargo(unit, word) for word in (ASM, "carrier-based")[: 1 + from_the_air]]
        return together([{unit: unit.steps}], *cargo)

    def elimination(self, units: Iterable[Counter]) -> list[Way]:
        """The ways to lose any one of these."""
        return [
            way
            for unit in units
            for way in (self.reduction(unit) if unit.type == SHIP else [{unit: self.state.steps(unit)}])
        ]

    def _cargo(self, ship: Counter, word: str) -> list[Way]:
        hex = self.state.hex_of(ship) or 0
        carried: list[Way] = [{unit: 1} for unit in self.compatriots(ship, hex, word)]
        certain = self.chart.sea >> hex & 1 and len(carried) >= len(self.compatriots(ship, hex, SHIP))
        return carried if certain else [*carried, {}]

    def is_settled(self, debt: Debt) -> bool:
        return debt.ways is None or any(self._follows(debt.paid, way) for way in debt.ways)

    def _needs_cyberwar(self, debt: Debt) -> bool:
        if not debt.shown or any(self._follows(debt.paid, way) for way in debt.shown):
            return False
        return self.is_settled(debt) and not self.is_overdue(debt)

    def _follows(self, paid: Way, way: Way) -> bool:
        """A unit that has died of something else owes no more."""
        short = (unit for unit, steps in way.items() if paid.get(unit, 0) < steps)
        return all(steps <= way.get(it, 0) for it, steps in paid.items()) and not any(
            map(self.state.steps, short)
        )

    def loss(self, event: Event, unit: Counter) -> Action | None:
        return self._payment(event, unit) if any(debt.accepts(unit) for debt in self.debts) else None

    def wrong_loss(self, event: Event, unit: Counter) -> Action | None:
        """A loss to a unit that a roll concerned, though no result calls for it."""
        return self._payment(event, unit) if any(unit in debt.concerns for debt in self.debts) else None

    def gain(self, event: Event, unit: Counter) -> Action | None:
        rebuilt = isinstance(event, Move) and event.to in self.chart.turn_boxes
        restored = not rebuilt and any(unit in debt.paid for debt in self.debts)
        return self._payment(event, unit) if restored else None

    def _payment(self, event: Event, unit: Counter) -> Payment:
        return Payment(event=event, units=(unit,), side=unit.side)

    def apply(self, payment: Payment) -> None:
        unit, latest = payment.units[0], self.debts[::-1]
        lost = self.referee.before[unit][1] - self.state.steps(unit)
        for _ in range(lost):
            willing = sorted((debt for debt in latest if debt.accepts(unit)), key=self._is_paid)
            debt = next(iter(willing), None) or max(
                latest, key=lambda it: (unit in it.paid, unit in it.concerns)
            )
            debt.paid[unit], debt.latest = debt.paid.get(unit, 0) + 1, payment.event
        for _ in range(-lost):
            for debt in sorted((debt for debt in latest if unit in debt.paid), key=self.is_settled)[:1]:
                debt.paid[unit] -= 1
                debt.paid = {it: steps for it, steps in debt.paid.items() if steps}

    def _is_paid(self, debt: Debt) -> bool:
        return debt.ways is None or debt.paid in (debt.shown or debt.ways)

    def pays(self, due: Debt, event: Event) -> bool:
        owing = not self._is_paid(due) and self.state.is_loss(event)
        return owing and any(map(due.accepts, self.referee.units_in(event)))

    def demands(self, event: Event) -> bool:
        return any(self.pays(debt, event) for debt in self.debts)

    def review(self, ended: bool) -> Iterable[Action]:
        for debt in self.debts:
            cause = debt.cause
            if debt.ways is None and debt.result:
                fault = Fault(f"{debt.result}; its losses are accepted as played", "unverifiable")
            elif debt.ways and self._needs_cyberwar(debt):
                fault = Fault(f"{debt.result}, so what followed fits only {UNCOMMITTED}", "unverifiable")
            elif debt.ways is None or self.is_settled(debt) or self.is_overdue(debt):
                continue
            else:
                wanted = [*dict.fromkeys(self._describe(way) for way in debt.shown or debt.ways)]
                others = ["others"] if len(wanted) > MOST_WAYS_NAMED else []
                owed = listed([*wanted[:MOST_WAYS_NAMED], *others], "or")
                taken = f"{self._describe(debt.paid)} was lost" if debt.paid else "nothing was lost"
                fault = Fault(f"{debt.result}, which costs {owed}; but {taken}")
            paid = [*debt.paid] if debt.ways or not cause.units else []
            losers = [*paid, *(unit for way in debt.ways or () for unit in way)]
            places: tuple[Place, ...] = cause.places[-1:]
            yield debt.kind(
                event=debt.latest if debt.latest and debt.ways else cause.event,
                units=tuple(paid or losers[:1] or cause.units),
                places=places,
                side=losers[0].side if losers else cause.side,
                doubt=self.doubt(ended or not any(map(debt.accepts, losers))),
                fault=fault,
                opponents=(*cause.units, *(unit for unit in debt.concerns if unit.type == SHIP)),
            )

    def _describe(self, way: Way) -> str:
        whole = (
            unit.name if steps >= unit.steps else f"a step of {unit.name}" for unit, steps in way.items()
        )
        return " with ".join(whole) or "nothing"

    def end_phase(self) -> None:
        self.debts = list(filter(self.is_overdue, self.debts))
