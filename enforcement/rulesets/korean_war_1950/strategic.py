"""Strategic movement (W7, W11). The aid names it and gives its effects, but not the rule."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.communications import INTERDICTED, Exposure, Lines
from enforcement.rulesets.korean_war_1950.field import Shift, Step
from enforcement.rulesets.korean_war_1950.ledger import PLACE, Change, duty
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, Reading, is_troops
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

MOST_HEXES = 20
SUPPLIED = "strategic-movement"

rules = Rules()

WEARY = duty(rules, "strategic.spent", "W7 W11", "Strategic movement leaves a unit or HQ Spent.", SUPPLIED)
BUG_OUT = duty(
    rules,
    "markers.bug-out",
    "Markers Losses",
    "A US or minor UN unit that moves strategically or retreats through an enemy ZOC is marked Bug Out.",
)


class Transfer(Shift, kw_only=True):
    """`places` holds every waypoint of the phase."""

    hexes: int | None
    """So far; None if no road or railway is open."""
    through_zone: bool


def may_bug_out(unit: Counter) -> bool:
    return is_troops(unit) and unit.faction in ("us", "minor")


def bug_out(step: Step, cause: Action) -> None:
    unit = cause.units[0]
    if not step.ledger.had(unit, "bug-out"):
        why = "it passed through an enemy zone of control, but was not marked Bug Out"
        step.ledger.require(cause, BUG_OUT, why, Change(unit, "bug-out", True))
        step.war.score(cause, COMMUNIST, 1, f"the Bug Out of {unit.name}")


class Strategic(Step):
    handles = frozenset({"troops", "hq"})
    watches = (Transfer,)

    def begin_phase(self) -> None:
        self.transfers: dict[Counter, Transfer] = {}

    def distances(self, start: Hex, closed: HexSet, end: Hex | None = None) -> dict[Hex, int]:
        """In hexes along roads and railways, as far out as any `end`."""
        found, edge, routes = {start: 0}, [start], self.field.routes
        for hex in edge:
            if end in found:
                break
            for other in routes.get(hex, ()):
                if other not in found and not closed >> other & 1:
                    found[other] = found[hex] + 1
                    edge.append(other)
        return found

    def closed(self, side: str) -> HexSet:
        return self.field.barriers(side).closed | self.field.held[FOE[side]]

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        if isinstance(start, str) or isinstance(end, str):
            return None
        earlier, side = self.transfers.get(counter), counter.side
        places, before = (earlier.places, earlier.hexes or 0) if earlier else ((start,), 0)
        closed, zone, *_ = self.field.barriers(side)
        closed |= self.field.held[FOE[side]]
        found, through_zone = self.distances(start, closed | zone, end), False
        if before + found.get(end, MOST_HEXES + 1) > MOST_HEXES and may_bug_out(counter):
            found, through_zone = self.distances(start, closed, end), True
        length = found.get(end, 0)
        hexes = 0 if end == places[0] else before + length if end in found else None
        return [
            Transfer(
                event=event,
                units=(counter,),
                places=(*places, end),
                side=side,
                activity="move strategically",
                hexes=hexes,
                through_zone=through_zone and hexes in range(1, MOST_HEXES + 1),
                passed=hex_set([hex for hex, far in found.items() if far < length]),
            )
        ]

    def apply(self, action: Transfer) -> None:
        unit, start = action.units[0], action.places[0]
        first = unit not in self.transfers
        self.transfers[unit] = action
        if action.through_zone:
            bug_out(self, action)
        if first:
            why = "it moved strategically, but was left Fresh"
            weary = self.ledger.require(action, WEARY, why, Change(unit, "spent", True))
            interdicted = self.referee[Lines].interdicted

            def stop(roll: Action) -> None:
                if not roll.doubt:
                    interdicted.add(unit)
                self.ledger.cancel(weary)
                self.ledger.allow(roll, Change(unit, "spent", False))
                why = "its strategic move was interdicted, but it was not put back"
                self.ledger.require(roll, INTERDICTED, why, Change(unit, PLACE, start))
                self.transfers.pop(unit, None)

            self.referee[Lines].exposed.append(Exposure(action, stop))
        elif action.places[-1] == start:
            self.referee.withdraw(unit, Transfer)
            self.ledger.allow(action, Change(unit, "spent", False))
            for due in [due for due in self.ledger.dues if due.rule == WEARY and due.cause.units == (unit,)]:
                self.ledger.cancel(due)
            del self.transfers[unit]


@rules.add("strategic.line", on=Transfer, sections="W7 W11 Markers")
def needs_a_line(referee: Referee, transfer: Transfer) -> str | None:
    """Strategic movement needs an LOC."""
    lack = len(transfer.places) == 2 and referee[Lines].lack(transfer.units[0])
    return f"it may not move strategically: {lack}" if lack else None


@rules.add("strategic.route", on=Transfer, sections="W7 W11", rests_on=("map", SUPPLIED))
def keeps_to_the_roads(referee: Referee, transfer: Transfer) -> str | None:
    """A Fresh unit or HQ moves strategically up to 20 hexes by road or railway, clear of the enemy."""
    if len(transfer.places) == 2 and referee[Strategic].ledger.had(transfer.units[0], "spent"):
        return "it is Spent, so it may not move strategically"
    if transfer.hexes is None:
        return "no road or railway leads there clear of the enemy's hexes and zones of control"
    too_far = transfer.hexes > MOST_HEXES
    return f"that is {transfer.hexes} hexes by road and rail; the limit is {MOST_HEXES}" if too_far else None
