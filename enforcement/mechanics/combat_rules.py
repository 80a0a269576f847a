"""The rules of combat."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.mechanics.battle import Aftermath, Attack, Battle, Toll, Unclear
from enforcement.mechanics.combat import Combat, Unrolled
from enforcement.mechanics.odds import Odds
from enforcement.rules import Fault, Rules
from enforcement.wording import hexes, names
from gamecore.model import Game

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


@rules.add("combat.one-hex", on=Attack)
def has_one_target(referee: Referee, attack: Attack) -> str | None:
    """An attack is made on one hex."""
    return f"one roll was made against {hexes(referee.game, attack.targets)}" if attack.targets[1:] else None


@rules.add("combat.adjacent", on=Attack, rests_on=("map",))
def attacks_from_next_door(referee: Referee, attack: Attack) -> str | None:
    """Every attacker is next to the target, across a hexside that allows an attack."""
    state = referee.state
    reach = state.ground.spread(1 << attack.target, "attack")
    far = [
        unit
        for unit in attack.units
        if unit not in attack.remote and not reach >> (state.hex_of(unit) or 0) & 1
    ]
    return (
        f"{names(far)} cannot reach the target from {hexes(referee.game, [state.places[far[0]]])}"
        if far
        else None
    )


@rules.add("combat.once", on=Attack)
def fights_once(referee: Referee, attack: Attack) -> str | None:
    """A unit attacks once a phase, and is attacked once a phase."""
    battles = [] if attack.follow_up else [it for it in referee[Combat].fought() if not it.action.fouled]
    if again := [unit for unit in attack.units if any(unit in it.attackers for it in battles)]:
        return f"{names(again)} already attacked in this phase"
    earlier = [it for it in battles if set(it.defenders).intersection(attack.opponents)]
    defended = {unit for battle in earlier for unit in battle.defenders}
    if defended.issuperset(attack.opponents) or any(it.action.places == attack.places for it in earlier):
        twice = [unit for unit in attack.opponents if unit in defended]
        return f"{names(twice)} had already been attacked in this phase"
    return None


def _picture(game: Game, battle: Battle) -> dict[str, object]:
    """The arithmetic, the step of the roll, and an arrow for each attack, retreat and advance."""
    action, reading = battle.action, battle.readings[0]
    arrows = [(battle.starts[unit], action.places[0], "attack") for unit in battle.attackers]
    for unit, end in battle.ends.items():
        arrows.append((battle.starts[unit], end, "advance" if unit.side == action.side else "retreat"))
    return {
        "file": action.event.file,
        "step": action.event.step,
        "arrows": [
            (game.place_id(start), game.place_id(end), kind) for start, end, kind in dict.fromkeys(arrows)
        ],
        **{field: str(getattr(reading, field)) for field in ("attack", "defence", "column", "roll", "cell")},
        "shifts": [list(shift) for shift in reading.shifts],
    }


def _part(referee: Referee, aftermath: Aftermath, part: str) -> Fault | None:
    if aftermath.part != part:
        return None
    reading = aftermath.battle.readings[0]
    details: dict[str, object] = {"battle": _picture(referee.game, aftermath.battle)}
    return Fault(f"{aftermath.problem}; the battle was {referee[Odds].explain(reading)}", details=details)


@rules.add("combat.losses", on=Aftermath, rests_on=("map", "counters", "table"))
def takes_its_losses(referee: Referee, aftermath: Aftermath) -> Fault | None:
    """The units that fought lose the steps that the table gives for their strengths, shifts and roll."""
    return _part(referee, aftermath, "losses")


@rules.add("combat.retreat", on=Aftermath, rests_on=("map", "counters", "table"))
def retreats_properly(referee: Referee, aftermath: Aftermath) -> Fault | None:
    """A retreat goes only as far as the result allows, in the right direction and clear of the enemy."""
    return _part(referee, aftermath, "retreat")


@rules.add("combat.advance", on=Aftermath)
def advances_properly(referee: Referee, aftermath: Aftermath) -> Fault | None:
    """Attackers advance only into hexes that the defenders have left."""
    return _part(referee, aftermath, "advance")


@rules.add("combat.unclear", on=Aftermath, verdict="unverifiable")
def has_a_battle(referee: Referee, aftermath: Aftermath) -> str | None:
    """A loss with no declared battle cannot be checked."""
    return aftermath.problem if aftermath.part == "bystander" else None


@rules.add("combat.unclear", on=Unclear, verdict="unverifiable")
def is_declared(referee: Referee, unclear: Unclear) -> str:
    """A battle is checked only if the log shows its attackers, target and roll."""
    return f"{unclear.why}; its losses, retreats and advances are accepted as played"


@rules.add("combat.unrolled", on=Unrolled, verdict="unverifiable")
def is_not_called_off(referee: Referee, unrolled: Unrolled) -> str:
    """An attack whose target has been declared, and so seen, is carried through."""
    return "it was declared as a target, but the phase ended with no roll"


@rules.add("combat.late", on=Toll, verdict="irregular")
def is_finished_first(referee: Referee, toll: Toll) -> str | None:
    """One battle is finished before the next battle or phase begins."""
    return "a battle's result was carried out after play had gone on" if toll.late else None
