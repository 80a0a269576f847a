"""The rules on which HQs and units may be activated (A1 to A3, A5, A10)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.rules import Fault, Rules
from enforcement.rulesets.korean_war_1950.activation import Activation, Activations, Enlistment, Rest
from enforcement.rulesets.korean_war_1950.communications import BASES, Lines
from enforcement.rulesets.korean_war_1950.field import Field
from enforcement.rulesets.korean_war_1950.force import Stage
from enforcement.rulesets.korean_war_1950.ledger import Ledger
from enforcement.rulesets.korean_war_1950.pictures import cheapest_way
from enforcement.rulesets.korean_war_1950.war import War
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

NO_HQ = "no HQ was made Spent for this activation"


rules = Rules()


def _is_excused(referee: Referee, action: Enlistment) -> bool:
    """Whether the activation is only a guess, or is already a foul for want of any HQ."""
    force = action.force
    return not force.hq and (
        bool(action.doubt)
        or not (force.members or referee[Activations].could_activate(action.units[0], force))
    )


@rules.add("activation.hq", on=Activation, sections="A1 HQs", rests_on=BASES)
def hq_is_able(referee: Referee, action: Activation) -> str | Fault | None:
    """An activation begins with a Fresh HQ that has an LOC."""
    activations, force = referee[Activations], action.force
    if force.hq:
        lack = "it is Spent" if activations.ledger.has(force.hq, "spent") else referee[Lines].lack(force.hq)
        return lack and f"it may not be activated: {lack}"
    if action.doubt:
        return None
    if activations.could_activate(action.units[0], force) and (activations.current or not force.is_reserve):
        return Fault(f"{NO_HQ}, though one is in range", "unverifiable")
    return "no HQ has activated it"


@rules.add("reserve.timing", on=Activation, sections="A5")
def reserve_is_in_time(referee: Referee, action: Activation) -> str | None:
    """One reserve HQ may answer each activation, before its battles, from outside enemy zones of control."""
    current, hq = referee[Activations].current, action.force.hq
    if not action.force.is_reserve or not hq:
        return None
    if current and current.stage > Stage.RESERVE:
        return "the Reserve Movement Segment is over"
    in_zone = referee[Field].in_zone(hq, referee.state.places.get(hq))
    return "a reserve HQ may not start in an enemy zone of control" if in_zone else None


@rules.add("activation.fresh", on=Enlistment, sections="A2 Forces")
def unit_is_fresh(referee: Referee, action: Enlistment) -> str | None:
    """Units are activated Fresh, and before the force has fought or been answered."""
    force, unit = action.force, action.units[0]
    if _is_excused(referee, action):
        return None
    chosen = (unit, "spent") in referee[Ledger].early
    if (force.has_fought or force.stage > Stage.MOVEMENT or force.is_closed) and not chosen:
        return "it is too late in this activation to activate a unit"
    if action.cures:
        busy = action.cures != "bug-out" and (force.has_moved(unit) or unit in force.attackers)
        return "a unit that acts keeps its marker" if busy else None
    return "it is Spent, so it may not be activated" if referee[Ledger].had(unit, "spent") else None


@rules.add("activation.range", on=Enlistment, sections="A2 A3 Cadres Weather", rests_on=("map",))
def unit_is_in_range(referee: Referee, action: Enlistment) -> Fault | None:
    """A unit is within 10 MP of its HQ (8 for the UN in winter), or 6 MP of its division's active Cadre."""
    activations, force, unit = referee[Activations], action.force, action.units[0]
    if (
        not force.hq
        or unit in force.members
        or activations.commands(force.hq, referee.state.places.get(unit), force)
    ):
        return None
    if activations.follows_cadre(unit, activations.with_cadres(activations.roster(action)), force):
        return None
    start, end = activations.post_of(force.hq, force), referee.state.hex_of(unit)
    way = cheapest_way(activations.field, start, end, force.barriers) if start and end else None
    message = f"it is more than {referee[War].hq_range(force.side)} MP from {force.hq.name}"
    return Fault(message, details=way.details if way else None)


@rules.add("activation.count", on=Enlistment, sections="A2 A3 A5 14.0")
def force_is_small_enough(referee: Referee, action: Enlistment) -> str | None:
    """An HQ has four activations: six under Peng and eight under Ridgway. A Cadre's own units are free."""
    activations, force, unit = referee[Activations], action.force, action.units[0]
    limit, extra = referee[War].activations(force.side), force.extra + (action.cures == "bug-out")
    joining = len(getattr(action.event, "units", action.units)) + bool(activations.field.cadre_of(unit))
    if len(force.members) + joining + extra <= limit:
        return None
    roster = activations.roster(action)
    if not force.hq or len(roster) + extra <= limit or (unit in force.members and action.cures != "bug-out"):
        return None

    def count(roster: dict[Counter, Place | None]) -> int:
        if action.cures != "bug-out" and activations.follows_cadre(unit, roster, force):
            return 0
        return extra + sum(not activations.follows_cadre(member, roster, force) for member in roster)

    if (used := count(roster)) > limit:
        used = min(used, count(activations.with_cadres(roster)))
    return f"this is activation {used} by {force.hq.name}, which has {limit}" if used > limit else None


@rules.add("reserve.units", on=Enlistment, sections="A5")
def reserve_is_free(referee: Referee, action: Enlistment) -> str | None:
    """A reserve unit has an LOC and starts outside enemy zones of control."""
    unit = action.units[0]
    if not action.force.is_reserve or _is_excused(referee, action):
        return None
    if referee[Field].in_zone(unit, referee.state.places.get(unit)):
        return "a reserve unit may not start in an enemy zone of control"
    lack = referee[Lines].lack(unit)
    return lack and f"it may not be a reserve: {lack}"


@rules.add("activation.refresh", on=Rest, sections="A10 A5")
def hq_rests_or_moves(referee: Referee, rest: Rest) -> str | None:
    """An HQ that has moved is not refreshed."""
    return "it has moved, so it may not be refreshed" if rest.force.has_moved(rest.force.hq) else None


@rules.add("activation.late", on=Rest, sections="A10", verdict="irregular")
def hq_is_refreshed_in_time(referee: Referee, rest: Rest) -> str | None:
    """An HQ is refreshed before the next activation or phase begins."""
    return "it was refreshed after its activation had ended" if rest.is_late else None
