"""The rules of movement. When a move has no legal route, they say what stood in its way."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from enforcement.mechanics.movement import March, Movement, Unmarch
from enforcement.mechanics.paths import UNLIMITED
from enforcement.mechanics.routes import Pace, Route
from enforcement.mechanics.supply import Supplied
from enforcement.rules import Fault, Rules
from enforcement.wording import hexes, listed, names
from gamecore.amounts import shown
from gamecore.hexgrid import members

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


def stuck(march: March) -> bool:
    """Whether a move has no legal route and has not been reported."""
    return march.route is None and not march.already_fouled


def route_if(
    referee: Referee,
    march: March,
    *,
    ignoring: Iterable[str] = (),
    paces: Iterable[Pace] | None = None,
    supplied: Supplied | None = None,
) -> Route | None:
    """The cheapest route without some obstacles ("full", "zoc", "enemies"), or with other paces or supply."""
    movement, lifted = referee[Movement], dict.fromkeys(ignoring, 0)
    legs = [leg._replace(**lifted) for leg in march.legs]
    paces = list(paces or (movement.paces(march.unit, supplied) if supplied else march.paces))
    return movement.route(march.unit, legs, paces, supplied or march.supplied, cheapest=True)


def unlimited(march: March) -> list[Pace]:
    return [march.paces[0]._replace(budget=UNLIMITED)]


def ordinary(march: March) -> list[Pace]:
    return [pace for pace in march.paces if not pace.mode]


def points(referee: Referee, scaled: int) -> str:
    return shown(referee.state.ground.points(scaled))


def cost_of(referee: Referee, march: March, route: Route) -> str:
    entered = route.path[1:] if isinstance(march.places[0], int) else route.path
    path = hexes(referee.game, entered) or "off the map"
    return f"the cheapest path ({path}) costs {points(referee, route.cost)} MP"


def explain(referee: Referee, march: March, route: Route, message: str) -> Fault:
    """A fault with the path, its costs and the zones of control, for a picture of it."""
    grid, costs = referee.game.grid, route.pace.costs
    steps = [costs.step(a, b) or 0 for a, b in pairwise(route.path)]
    return Fault(
        message,
        details={
            "path": [grid.names[hex] for hex in route.path],
            "costs": [points(referee, cost) for cost in steps],
            "zoc": [grid.names[hex] for hex in members(march.legs[-1].zoc)],
        },
    )


@rules.add("move.arrival", on=March)
def arrives_on_time(referee: Referee, march: March) -> str | Fault | None:
    """A unit comes into play only when it is due, and an eliminated one stays out."""
    start, state = march.places[0], referee.state
    if isinstance(start, int) or march.already_fouled or not march.legs:
        return None
    if state.is_grave(start):
        return "an eliminated unit cannot return now"
    if (due := referee[Movement].arrivals.get(march.unit.id, 0)) > state.turn:
        return f"it does not arrive until turn {due}"
    if march.route is None and _waits_with_no_gate(referee, march):
        return Fault("no rule here says where this unit may enter now", "unverifiable")
    return None


def _waits_with_no_gate(referee: Referee, march: March) -> bool:
    start = march.places[0]
    waiting = isinstance(start, str) and referee.game.spec.boxes[start].kind == "waiting"
    return waiting and not referee[Movement].gate(march.unit, str(start), entering=True)


@rules.add("move.gate", on=March)
def uses_a_gate(referee: Referee, march: March) -> str | None:
    """A unit leaves or enters the map only by its own edge and box, and does not do both in a turn."""
    if not stuck(march) or _waits_with_no_gate(referee, march):
        return None
    movement, game = referee[Movement], referee.game
    for at, (start, end, *_) in enumerate(march.legs):
        if isinstance(start, str) and at:
            return "it left the map in this move, so it cannot come back this turn"
        if isinstance(start, str) and (
            isinstance(end, str) or not movement.gate(march.unit, start, entering=True)
        ):
            return f"it has no way from {game.place_name(start)} to there"
        if isinstance(end, str):
            if not (gate := movement.gate(march.unit, end, entering=False)):
                return f"it has no way from the map to {game.place_name(end)}"
            if gate.needs_supply and march.supplied is Supplied.NO:
                return "it is out of supply, so it cannot leave the map"
    return None


@rules.add("move.enemy", on=March)
def keeps_out_of_enemy_hexes(referee: Referee, march: March) -> str | None:
    """A unit never enters a hex that holds an enemy unit."""
    if not stuck(march):
        return None
    _, end, enemies, *_ = march.legs[-1]
    if isinstance(end, int) and enemies >> end & 1:
        foes = [unit for unit in referee.state.stacks[end] if unit.side != march.side]
        return f"{referee.game.place_name(end)} is held by {names(foes)}"
    if route_if(referee, march, ignoring=["full", "zoc"], paces=ordinary(march)):
        return None
    if route := route_if(referee, march, ignoring=["full", "zoc", "enemies"], paces=ordinary(march)):
        held = [hex for hex in route.path if enemies >> hex & 1]
        return f"every path within its allowance meets an enemy, as in {hexes(referee.game, held)}"
    return None


@rules.add("move.terrain", on=March, rests_on=("map",))
def keeps_to_open_terrain(referee: Referee, march: March) -> str | None:
    """A unit neither enters nor crosses terrain that is closed to it."""
    if not stuck(march) or _waits_with_no_gate(referee, march):
        return None
    game, end = referee.game, march.places[-1]
    if isinstance(end, int) and march.paces[0].costs.entry(end) is None:
        terrain = game.board.terrain.get(end)
        what = (game.spec.terrain[terrain].name or terrain).lower() if terrain else "off the map"
        return f"{game.place_name(end)} is {what}, which it cannot enter"
    if not route_if(referee, march, ignoring=["full", "zoc", "enemies"], paces=unlimited(march)):
        return "impassable hexes or hexsides close every path"
    return None


@rules.add("stacking.passing", on=March, rests_on=("map",))
def passes_no_full_hex(referee: Referee, march: March) -> Fault | None:
    """A moving unit does not pass through a hex that has no room for it."""
    if stuck(march) and (route := route_if(referee, march, ignoring=["full"])):
        full = [hex for hex in route.path[1:] if any(leg.full >> hex & 1 for leg in march.legs)]
        example = hexes(referee.game, full[:1])
        message = f"every path within its allowance passes a hex with no room for it, such as {example}"
        return explain(referee, march, route, message)
    return None


@rules.add("zoc.movement", on=March, rests_on=("map",))
def respects_zones_of_control(referee: Referee, march: March) -> Fault | None:
    """Enemy zones of control stop a unit and, in games that say so, bar a step from one into another."""
    route = (
        route_if(referee, march, ignoring=["full", "zoc"], paces=ordinary(march)) if stuck(march) else None
    )
    if not route:
        return None
    game, zoc, settings = referee.game, march.legs[-1].zoc, referee.game.spec.rules.zoc
    from_box = isinstance(march.places[0], str)
    passed = route.path[0 if from_box else 1 : None if isinstance(march.places[-1], str) else -1]
    halts = [hex for hex in passed if zoc >> hex & 1] if settings and settings.stops else []
    slips = [pair for pair in pairwise(route.path) if all(zoc >> hex & 1 for hex in pair)]
    if slips and slips[0][0] == march.places[0] and settings and not settings.zoc_to_zoc:
        second = game.place_name(slips[0][1])
        cause = f"it starts in an enemy zone of control and steps straight into another, in {second}"
    elif halts:
        cause = f"it must stop in the enemy zone of control in {game.place_name(halts[0])}"
    else:
        cause = "enemy zones of control bar the direct path"
    detour = route_if(referee, march, paces=unlimited(march))
    budget = points(referee, route.pace.budget)
    way_round = (
        f"the way round costs {points(referee, detour.cost)} MP of its {budget}"
        if detour
        else "there is no way round"
    )
    return explain(referee, march, route, f"{cause}; {way_round}")


@rules.add("supply.movement", on=March, rests_on=("map",))
def slows_out_of_supply(referee: Referee, march: March) -> Fault | None:
    """A unit that starts its move without supply has fewer movement points, and no mode that needs a line."""
    if not stuck(march) or march.supplied is Supplied.LINE:
        return None
    if not (route := route_if(referee, march, supplied=Supplied.LINE)):
        return None
    budget = points(referee, march.paces[0].budget)
    lack = (
        "is out of supply" if march.supplied is Supplied.NO else f"has no supply line for {route.pace.mode}"
    )
    return explain(referee, march, route, f"{cost_of(referee, march, route)}; it {lack}, so it has {budget}")


@rules.add("move.mode", on=March, rests_on=("map",))
def modes_avoid_the_enemy(referee: Referee, march: March) -> Fault | None:
    """A faster mode of movement neither starts in nor enters an enemy zone of control, nor leaves the map."""
    fast = (
        [pace._replace(avoids_zoc=False) for pace in march.paces if pace.avoids_zoc] if stuck(march) else []
    )
    if not fast or not (route := route_if(referee, march, paces=fast)):
        return None
    budget = points(referee, march.paces[0].budget)
    bar = (
        "leave the map" if isinstance(march.places[-1], str) else "start in or enter an enemy zone of control"
    )
    message = f"{cost_of(referee, march, route)}; it has {budget}, since {route.pace.mode} may not {bar}"
    return explain(referee, march, route, message)


@rules.add("move.allowance", on=March, rests_on=("map",))
def pays_for_each_hex(referee: Referee, march: March) -> Fault | None:
    """A unit pays for each hex and hexside, and spends no more than its movement points."""
    if not stuck(march) or _waits_with_no_gate(referee, march):
        return None
    route = route_if(referee, march, paces=unlimited(march))
    route = route or route_if(referee, march, ignoring=["full", "zoc", "enemies"], paces=unlimited(march))
    if not route:
        return Fault("it has no legal path")
    variables = referee.game.spec.variables.items()
    budgets = []
    for pace in march.paces:
        when = [
            f"{word} {(it.name or id).lower()}"
            for id, it in variables
            for word in it.values
            if word in pace.conditions
        ]
        how = f" by {pace.mode}" if pace.mode else f" in {listed(when)}" if when else ""
        budgets.append(f"{points(referee, pace.budget)}{how}")
    has = ", or ".join(budgets) + (" while out of supply" if march.supplied is Supplied.NO else "")
    return explain(referee, march, route, f"{cost_of(referee, march, route)}; it has {has}")


@rules.add("move.take-back", on=March, verdict="irregular")
def takes_nothing_back(referee: Referee, march: March) -> str | None:
    """A unit dragged back to an earlier hex of its move is judged without the drags that were reversed."""
    return "part of its move was taken back, which needs the opponent's consent" if march.taken_back else None


@rules.add("move.take-back", on=Unmarch, verdict="irregular")
def puts_nothing_back(referee: Referee, unmarch: Unmarch) -> str:
    """An illegal move that is put back is only noted."""
    return "a move that was not allowed was taken back"


@rules.add("move.resumed", on=March, verdict="irregular")
def moves_one_at_a_time(referee: Referee, march: March) -> str | None:
    """A unit finishes its move before another starts, unless the opponent agrees."""
    if march.resumed and not march.already_fouled and referee[Movement].rules.one_at_a_time:
        return "it moved again after other units had moved, which needs the opponent's consent"
    return None
