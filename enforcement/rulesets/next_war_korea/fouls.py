"""Reckless play for `simulate --foul`, of the kinds that random drags would not stumble on."""

from collections.abc import Callable
from functools import partial

from enforcement.events import Declaration, Move, ValueChange
from enforcement.rulesets.next_war_korea.arrivals import Arrivals, is_force
from enforcement.rulesets.next_war_korea.terms import text
from enforcement.rulesets.next_war_korea.theatre import Theatre
from enforcement.rulesets.next_war_korea.transport import Transports
from enforcement.simulator.table import Table
from gamecore.amounts import matches
from gamecore.hexgrid import members
from gamecore.model import Counter, Place

TRIES = 40
LAST_TURN = 4
"""A foul that has found no occasion by then is sought in a new game."""
ADVANCED = (
    "air.base",
    "air.co",
    "air.first",
    "air.r",
    "air.weasel",
    "chemical",
    "missile",
    "support.det",
)
"""How the ids of the rules that need an advanced scenario begin."""
NEVER_PLAYED = (
    "air.close-support",
    "arrival.nuclear",
    "chemical.points",
    "marines",
    "move.hovercraft",
    "move.japan",
    "move.militia",
    "move.strike",
    "politics.patron",
    "replacement.aircraft",
    "russia",
    "support.hq",
    "support.sniper",
    "victory",
)
"""Likewise for the rules of things that the simulated players never do."""


def is_hopeless(table: Table) -> bool:
    out_of_place = table.foul.startswith(ADVANCED) and not table.referee[Theatre].advanced
    return out_of_place or table.state.turn > LAST_TURN or table.foul.startswith(NEVER_PLAYED)


def attempt_at(foul: str) -> Callable[[Table], bool] | None:
    """One try at a foul. None if random drags and attacks will do."""
    return _ATTEMPTS.get(foul) or _ATTEMPTS.get(foul.partition(".")[0])


def _pick(table: Table, wanted: Callable[[Counter], object]) -> Counter | None:
    counters = [counter for counter in table.state.places if wanted(counter)]
    return table.random.choice(counters) if counters else None


def _anywhere(table: Table, counter: Counter) -> Place:
    sites, random = table.referee[Theatre].sites, table.random
    hexes = random.choice(
        [sites.runways, sites.of["port"], sites.of["dmz"], table.state.enemies(counter.side)]
    )
    boxes: list[Place] = [id for id, box in table.game.spec.boxes.items() if box.kind == "holding"]
    home = table.game.place(text(counter, "home"))
    places: list[Place] = [*members(hexes)]
    return random.choice(random.choice([places or boxes, boxes, [home or "japan"]]))


def _declare(table: Table) -> bool:
    """A command for any counters, or a track set to anything."""
    random, spec = table.random, table.game.spec
    id, command = random.choice([it for it in spec.commands.items() if it[0] != "transport"])
    picks = (_pick(table, lambda it: matches(command.who, it.words)) for _ in range(random.randint(1, 2)))
    units = [unit for unit in picks if unit] if command.on == "counter" else []
    if units or command.on == "toolbar":
        ids = tuple(dict.fromkeys(unit.id for unit in units if unit.side == units[0].side))
        event = partial(Declaration, id, ids, random.choice(command.choices or [""]))
        if table.cheat(event()):
            return True
        if (id, table.foul) in (("cruise", "missile.launcher"), ("detect", "support.detection")):
            table.offer(event())
    track = random.choice(["prc", "ru", "awacs", "air-allied", "air-non-allied", "initiative"])
    value = (
        "contested"
        if track == "initiative"
        else random.choice([spec.tracks[track].low, spec.tracks[track].high])
    )
    return table.cheat(ValueChange(track, value))


def _drag_marker(table: Table) -> bool:
    marker = _pick(
        table,
        lambda it: (
            it.type == "chemical" or ("model" in it.values and not table.referee[Arrivals].is_waiting(it))
        ),
    )
    return bool(marker and table.cheat(Move((marker.id,), _anywhere(table, marker))))


def _dig(table: Table) -> bool:
    state = table.state
    tunnel = _pick(table, lambda it: it.type == "tunnel")
    if not tunnel or "move" not in state.phase.does or state.phase.side != tunnel.side:
        return False
    return table.plant(partial(table.push, Move((tunnel.id,), table.game.place("N2922"))))


def _fly(table: Table) -> bool:
    """The move is tried as if declared, and then declared."""
    unit = _pick(table, lambda it: it.kind == "unit" and it.side == table.state.phase.side)
    if not unit:
        return False
    mode, drag = (
        table.random.choice(["air", "sea", "paradrop", "airmobile"]),
        Move((unit.id,), _anywhere(table, unit)),
    )
    boarding = table.referee[Transports].boarding
    boarding[unit] = mode
    promising = table.is_the_foul(table.referee.objections(drag))
    del boarding[unit]
    return promising and table.plant(partial(table.push, Declaration("transport", (unit.id,), mode), drag))


def _misplace(table: Table) -> bool:
    """Arrivals are judged as the phase ends, so the counter is tried in its place before it is dragged."""
    state, arrivals = table.state, table.referee[Arrivals]
    counter = _pick(table, lambda it: is_force(it) and (arrivals.is_waiting(it) or it in arrivals.entered))
    if not counter or not {"setup", "reinforce"}.intersection(state.phase.does):
        return False
    drag = Move((counter.id,), end := _anywhere(table, counter))
    home, entered = state.places[counter], dict(arrivals.entered)
    actions = arrivals.read(drag) if not table.referee.objections(drag) else None
    if not actions:
        return False
    state.put(counter, end)
    arrivals.apply(actions[0])
    promising = table.is_the_foul(table.referee.outstanding())
    state.put(counter, home)
    arrivals.entered = entered
    return promising and table.plant(partial(table.push, drag))


_ATTEMPTS: dict[str, Callable[[Table], bool]] = {
    **dict.fromkeys(("air", "missile", "support", "politics", "scenario.initiative"), _declare),
    **dict.fromkeys(("air.base", "air.rebase", "air.helicopter", "chemical"), _drag_marker),
    **dict.fromkeys(("arrival", "setup"), _misplace),
    "transport": _fly,
    "tunnel": _dig,
}
