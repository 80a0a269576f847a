"""Who may not march, or not so far (2.2.1, 5.6.2, 15.1 and the effects of strikes)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.mechanics.movement import March
from enforcement.mechanics.movement_rules import route_if
from enforcement.rules import Rules
from enforcement.rulesets.next_war_korea.movement import Marches
from enforcement.rulesets.next_war_korea.terms import ALLIED, ELITE
from enforcement.rulesets.next_war_korea.theatre import Theatre
from gamecore.amounts import shown

if TYPE_CHECKING:
    from enforcement.referee import Referee

HOVERCRAFT_BRIGADES = 2

rules = Rules()


@rules.add("move.outpost", on=March, sections="2.2.1")
def outposts_stay(referee: Referee, march: March) -> str | None:
    """A combat outpost never moves."""
    moved = march.unit.type == "outpost" and march.legs and not march.already_fouled
    return "an outpost stays where it was placed" if moved else None


@rules.add("move.elite", on=March, rests_on=("sequence", "counters"), sections="Series-Sequence 5.1")
def reacts_if_elite(referee: Referee, march: March) -> str | None:
    """Only a unit of efficiency 6 or more moves in elite reaction."""
    if referee.state.phase.id != "elite-reaction" or len(march.legs) != 1:
        return None
    efficiency = referee[Theatre].efficiency(march.unit)
    message = f"its efficiency is {shown(efficiency)}, and elite reaction needs {ELITE}"
    return message if efficiency < ELITE else None


@rules.add("move.strike", on=March, sections="Strike-Effects")
def is_pinned_by_strikes(referee: Referee, march: March) -> str | None:
    """A struck unit has no exploitation or elite reaction; under Strike 2 an HQ or gun moves one hex."""
    strikes = referee[Theatre].strikes(march.unit)
    if not strikes or march.already_fouled or not march.route:
        return None
    if referee.state.phase.id in ("elite-reaction", "exploitation-move"):
        return "a unit under a Strike marker cannot move in this phase"
    start, end = march.places[0], march.places[-1]
    far = isinstance(start, int) and isinstance(end, int) and referee.game.grid.distance(start, end) > 1
    return (
        "under Strike 2 it moves only one hex"
        if far and strikes > 1 and "range" in march.unit.values
        else None
    )


@rules.add("move.hovercraft", on=March, sections="15.1")
def has_a_hovercraft(referee: Referee, march: March) -> str | None:
    """Hovercraft carry two light brigades a phase from the Han's north bank."""
    marches = referee[Marches]
    if not marches.went_by_hovercraft(march) or march.unit in marches.marches:
        return None
    full = sum(map(marches.went_by_hovercraft, marches.marches.values())) >= HOVERCRAFT_BRIGADES
    return (
        f"{HOVERCRAFT_BRIGADES} brigades have already crossed by hovercraft in this phase" if full else None
    )


@rules.add("move.line", on=March, sections="5.6.2", verdict="unverifiable", rests_on=("map",))
def pays_for_the_line(referee: Referee, march: March) -> str | None:
    """An off-map line costs as highway or primary road. Points spent on it in other phases do not show."""
    route, start, end = march.route, march.places[0], march.places[-1]
    if not route or not route.path or (isinstance(start, int) and isinstance(end, int)):
        return None
    line = (start, route.path[0]) if isinstance(start, str) else (end, route.path[-1])
    length = referee[Marches].lines.get(line, 0)
    cost = length * (route.pace.costs.hexsides["highway" if march.side == ALLIED else "primary-road"] or 0)
    cheapest = route_if(referee, march) or route
    if cheapest.cost + cost <= route.pace.budget:
        return None
    return f"the off-map line of {length} hexes needs more points than it has, unless it takes several phases"
