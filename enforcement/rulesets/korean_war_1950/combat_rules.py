"""The rules on the order of battles and on their dice (A7, C4)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.rules import Fault, Rules
from enforcement.rulesets.korean_war_1950.battle import die_of
from enforcement.rulesets.korean_war_1950.combat import Conclusion, Selection, Undeclared, Unfought
from enforcement.rulesets.korean_war_1950.rolls import Rolls, Throw

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


@rules.add("combat.die", on=Throw, sections="C4 C1")
def rolls_the_right_die(referee: Referee, throw: Throw) -> str | Fault | None:
    """The attacker rolls the chit's die. The defender rolls a D6, or a D10 if Fresh."""
    battle = throw.battle
    if throw.party.faces == throw.faces:
        return None
    if throw.party is battle.attack:
        faces = die_of(battle.chit)[0]
        return (
            Fault(f"it rolled a D{throw.faces}, and its chit says D{faces}", rests_on=("chits",))
            if faces != throw.faces
            else None
        )
    spent = throw.faces == 10 and battle.fresh.isdisjoint(throw.party.leads)
    return "a Spent defender rolls a D6, not a D10" if spent else None


@rules.add("combat.re-roll", on=Throw, sections="C4 Markers")
def re_rolls_need_a_leader(referee: Referee, throw: Throw) -> str | None:
    """A die is rolled again only once for each Great or Incompetent Leader in the battle."""
    battle = throw.battle
    surplus = throw.party.roll and battle.rerolls >= (battle.leaders or referee[Rolls].leaders_in(battle))
    return f"its roll of {throw.party.roll} was made again, with no leader to allow it" if surplus else None


@rules.add("combat.defender", on=Selection, sections="A4")
def defender_is_in_the_hex(referee: Referee, action: Selection) -> str | None:
    """The defending unit is one in the combat hex."""
    unit, hex = action.units[0], action.battle.hex
    astray = referee.state.places.get(unit) != hex
    return f"it is not in the combat hex, {referee.game.place_name(hex)}" if astray else None


@rules.add("combat.unfought", on=Unfought, sections="A7", rests_on=("one-attack",))
def declared_battles_are_fought(referee: Referee, action: Unfought) -> str:
    """Every attack that is declared is resolved in its activation."""
    return "it drew a chit for an attack that was never rolled for"


@rules.add("combat.undeclared", on=Undeclared, sections="A7", verdict="unverifiable")
def battles_are_declared(referee: Referee, action: Undeclared) -> str:
    """A battle with no chit in the log cannot be checked, nor can the rest of its activation."""
    return "the log shows no chit on an enemy hex for this battle"


@rules.add("combat.event", on=Conclusion, sections="Events C4", verdict="unverifiable")
def matching_dice_bring_an_event(referee: Referee, action: Conclusion) -> str | None:
    """When the dice match, a D10 is rolled on the chit's random event table."""
    return (
        "the dice matched, and the log has no roll for the random event"
        if action.battle.awaits_event
        else None
    )
