"""Supply points, and what they buy each month (M3)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Declaration, StatusChange, ValueChange
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.charts import figure
from enforcement.rulesets.korean_war_1950.communications import BASES, Lines
from enforcement.rulesets.korean_war_1950.field import Shift, Step
from enforcement.rulesets.korean_war_1950.ledger import Change, duty
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, UN, Reading, is_hq, is_troops
from enforcement.rulesets.korean_war_1950.tracks import Tracks
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

WORKS = ("position", "trench")
HQ_REFRESH, HQ_MONTHLY = "HQ after activation", "HQ monthly"
UN_FIRST = ("reinforce", "spend supply")

rules = Rules()

ABANDONED = duty(
    rules, "works.abandon", "Support", "A position or trench is removed when its unit leaves the hex."
)


class Purchase(Action):
    item: str
    """A row of the supply table."""
    cost: int


def is_improved(step: Step, airfield: Counter) -> bool:
    return "improved" in airfield.tags or step.ledger.has(airfield, "upgraded")


class Supplies(Step):
    handles = frozenset({"troops", "hq", "airfield"})
    watches = (Shift, Purchase)

    def begin_phase(self) -> None:
        self.leader = UN
        """Whose go it is in a phase in which the UN goes first; empty once that order has been broken."""
        if self.state.phase.id != "m3" or not (cause := self.opening):
            return
        for side in FOE:
            income = self.tracks.bounds(f"{side}-infrastructure")[1]
            self.tracks.enter(cause, f"{side}-supply", income, "infrastructure", "M3", "supply-income")
        if self.war.holds("ridgway"):
            units = (unit for unit in self.game.counters.values() if unit.faction == "us" and is_troops(unit))
            self.ledger.allow(cause, *(Change(unit, "elite", True) for unit in units))

    def cost(self, item: str, counter: Counter) -> int:
        side = counter.side
        if item == HQ_REFRESH and self.war.is_winter:
            item += " in winter"
        column = f"{side} {'north' if self.field.is_north(self.state.places.get(counter)) else 'south'}"
        doubled = side == UN and self.war.weather == "snow" and not item.startswith(HQ_REFRESH)
        return figure(self.game, "supply", item, column) * (1 + doubled)

    def purchase(self, event: StatusChange, counter: Counter, item: str, activity: str = "") -> Purchase:
        place = self.state.places.get(counter)
        return Purchase(
            event=event,
            units=(counter,),
            places=(place,) if place else (),
            side=counter.side,
            activity=activity,
            item=item,
            cost=self.cost(item, counter),
        )

    def _is_ridgways(self, unit: Counter) -> bool:
        """Whether an Elite marker is that of M3, with the tracker behind, and not one of foreign aid."""
        if self.state.phase.id not in ("m1", "m2") or unit.faction != "us" or not self.war.holds("ridgway"):
            return False
        return not any(
            (isinstance(it, Declaration) and it.choice == UN)
            or (isinstance(it, ValueChange) and it.name.startswith(UN) and it.name != "un-supply")
            for it in self.referee.rest_of_phase()
        )

    def marked(self, event: StatusChange, counter: Counter) -> Reading:
        match event.status, event.on:
            case "spent", False if is_hq(counter):
                item = HQ_MONTHLY
            case "position" | "trench", True:
                item = event.status
            case "position" | "trench", False:
                return ()
            case "upgraded", True:
                item = "upgrade airfield"
            case "damaged", False:
                item = "repair improved airfield" if is_improved(self, counter) else "repair airfield"
            case "elite", True if self._is_ridgways(counter):
                return [Action(event=event, units=(counter,), side=UN, activity="spend supply")]
            case _:
                return None
        return [self.purchase(event, counter, item, "spend supply")]

    def apply(self, action: Shift | Purchase) -> None:
        if action.activity in UN_FIRST and self.leader:
            self.leader = "" if action.fouled and action.side != self.leader else action.side
        if isinstance(action, Shift):
            unit = action.units[0]
            for works in self.state.statuses[unit].intersection(WORKS):
                why = "it left its hex, but kept its position or trench"
                self.ledger.require(action, ABANDONED, why, Change(unit, works, False))
        else:
            unit, track = action.units[0], f"{action.side}-supply"
            why = f"refreshing {unit.name}" if is_hq(unit) else f"{action.item.lower()} ({unit.name})"
            self.tracks.enter(action, track, -action.cost, why, "Supply")
            if is_hq(unit):
                self.referee[Lines].expose_refresh(
                    action, lambda roll: self.tracks.enter(roll, track, action.cost, "an interdiction", "8.1")
                )


@rules.add("sequence.un-first", on=(Shift, Purchase), sections="W4 M3")
def un_goes_first(referee: Referee, action: Action) -> str | None:
    """The UN takes its reinforcements, and spends its monthly supply, before the Communists."""
    late = action.activity in UN_FIRST and action.side == UN and referee[Supplies].leader == COMMUNIST
    return "the UN goes first in this phase, and the Communists have begun" if late else None


@rules.add("supply.hq-line", on=Purchase, sections="Supply A10 M3", rests_on=BASES)
def hq_needs_a_line(referee: Referee, purchase: Purchase) -> str | None:
    """An HQ is refreshed only with an LOC."""
    lack = is_hq(purchase.units[0]) and not purchase.fouled and referee[Lines].lack(purchase.units[0])
    return f"it may not be refreshed: {lack}" if lack else None


@rules.add("supply.cost", on=Purchase, sections="Supply Infrastructure", rests_on=("levels",))
def is_affordable(referee: Referee, purchase: Purchase) -> str | None:
    """Nothing is bought without the supply points to pay for it."""
    return None if purchase.fouled else referee[Tracks].lack(f"{purchase.side}-supply", purchase.cost)
