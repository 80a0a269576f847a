"""Parts of the map that a unit may not enter: outside the play area, or in the wrong Korea."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from enforcement.mechanics.control import Control
from enforcement.mechanics.movement import March
from enforcement.mechanics.movement_rules import route_if, stuck
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.next_war_korea.terms import ALLIED, ENEMY, NON_ALLIED
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from enforcement.rulesets.next_war_korea.transport import Transport
from gamecore.hexgrid import HexSet
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

SEOUL_HEXES_LOST = 3

rules = Rules()


def outside_the_area(referee: Referee, unit: Counter, start: Place) -> HexSet:
    """A unit that starts outside may move in, but the ROK 7th Division not through the DPRK (16.1.3)."""
    theatre = referee[Theatre]
    if not theatre.outside or within(theatre.area, start) or str(start).endswith("inshore"):
        return theatre.outside
    held_back = unit.id == "rok-7-ii" and theatre.scenario == "east-coast-highway"
    return theatre.sites.home[NON_ALLIED] & ~theatre.area if held_back else 0


def abroad(referee: Referee, unit: Counter, start: Place) -> HexSet:
    militia = "home-reserve" in unit.words or "red-guard" in unit.words
    return referee[Theatre].sites.home[ENEMY[unit.side]] if militia else 0


def closed_to_japan(referee: Referee, unit: Counter, start: Place) -> HexSet:
    if unit.faction != "jp":
        return 0
    theatre, regions = referee[Theatre], referee.game.board.regions
    south = theatre.sites.home[ALLIED]
    if within(south, start) or start == "busan" or theatre.uses("nuclear-strike"):
        return 0
    deep = referee.state.occupied[NON_ALLIED] & regions["deep-south"]
    fallen = deep and referee[Control].possible(NON_ALLIED, regions["seoul"]).bit_count() >= SEOUL_HEXES_LOST
    return 0 if fallen else south


def closed_to(referee: Referee, unit: Counter, start: Place) -> HexSet:
    return (
        outside_the_area(referee, unit, start)
        | abroad(referee, unit, start)
        | closed_to_japan(referee, unit, start)
    )


def _enters(referee: Referee, action: Action, closed: Callable[[Referee, Counter, Place], HexSet]) -> bool:
    """Whether a move ends in those hexes, or has no way but through them."""
    if isinstance(action, March) and not (action.legs and action.legs[-1].full):
        return False  # Nothing was closed to it.
    unit, end = action.units[0], action.places[-1]
    if isinstance(action, Transport):
        hexes = closed(referee, unit, action.places[0])
        return unit.kind == "unit" and (
            within(hexes, end) or (end == "busan" and closed is closed_to_japan and bool(hexes))
        )
    assert isinstance(action, March)
    if action.already_fouled or not (stuck(action) or within(action.legs[-1].full, end)):
        return False
    hexes = closed(referee, unit, action.legs[-1].start)
    route = route_if(referee, action, ignoring=["full"]) if hexes and stuck(action) else None
    return within(hexes, end) or bool(route and any(within(hexes, hex) for hex in route.path[1:]))


@rules.add("move.area", on=(March, Transport), sections="16.1", rests_on=("map",))
def stays_in_the_area(referee: Referee, action: Action) -> Fault | None:
    """A unit inside a scenario's play area stays in it."""
    if not _enters(referee, action, outside_the_area):
        return None
    return Fault("the move goes outside the play area", sections=(referee[Theatre].section,))


@rules.add("move.militia", on=(March, Transport), sections="7.1.2 7.1.3.2", rests_on=("components",))
def stays_at_home(referee: Referee, action: Action) -> Fault | None:
    """Home Reserves and Red Guards never enter the other Korea."""
    if not _enters(referee, action, abroad):
        return None
    return Fault(
        "militia cannot enter the enemy's country",
        sections=("7.1.2" if action.side == ALLIED else "7.1.3.2",),
    )


@rules.add("move.japan", on=(March, Transport), sections="7.1.5", rests_on=("components",))
def is_invited(referee: Referee, action: Action) -> str | None:
    """Japanese troops enter the ROK only once 3 hexes of Seoul are lost and the enemy is past row Sxx12."""
    if not _enters(referee, action, closed_to_japan):
        return None
    return "the ROK is closed to it until 3 hexes of Seoul are lost and the enemy is south of row Sxx12"
