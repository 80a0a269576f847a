"""The rules on retreats and on absorbing losses (C6, C7)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.rules import Fault, Rules
from enforcement.rulesets.korean_war_1950.battle import Battle, Result
from enforcement.rulesets.korean_war_1950.combat import Conclusion
from enforcement.rulesets.korean_war_1950.losses import Losses
from enforcement.rulesets.korean_war_1950.payments import SET_OFF
from enforcement.rulesets.korean_war_1950.pictures import Details, battle_picture, zones
from enforcement.rulesets.korean_war_1950.reading import EARLIER, Reader
from enforcement.rulesets.korean_war_1950.retreats import LONGEST_RETREAT, Loss, Misreading, Retreat, Retreats
from enforcement.rulesets.korean_war_1950.tracks import VP

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


def _picture(referee: Referee, battle: Battle, result: Result | None = None) -> Details:
    return battle_picture(referee.game, battle, result or battle.results[0], referee[Losses].absorbed(battle))


@rules.add("losses.winner", on=Misreading, sections="C6 C7", rests_on=("map", "chits", "levels"))
def only_the_loser_suffers(referee: Referee, action: Misreading) -> Fault:
    """The winner of a battle neither retreats nor loses units."""
    message = f"it gave way, but its side won: {action.battle.results[0]}"
    return Fault(message, details=_picture(referee, action.battle))


@rules.add("retreat.unit", on=Retreat, sections="Losses C7 Markers 11.1")
def may_retreat(referee: Referee, retreat: Retreat) -> str | None:
    """Task forces and Disrupted, Routed or Bug Out units do not retreat."""
    unit, battle = retreat.units[0], retreat.battle
    if unit in battle.retreats:
        return None
    if retreat.is_needless:
        return f"the battle was a tie, which costs no losses: {battle.results[0]}"
    if "task-force" in unit.tags:
        return "a task force does not retreat"
    return "a Disrupted, Routed or Bug Out unit does not retreat" if unit in battle.pinned else None


@rules.add("retreat.path", on=Retreat, sections="Losses C7 ZOC", rests_on=("map",))
def retreats_clear_of_the_enemy(referee: Referee, retreat: Retreat) -> str | Fault | None:
    """A retreat is up to three hexes. Only US and minor UN units may enter an enemy zone of control in it."""
    if retreat.hexes is None:
        details = zones(referee.game, referee[Retreats].barriers(retreat.battle, retreat.side))
        return Fault("no retreat leads there clear of the enemy and its zones of control", details=details)
    return (
        f"that is a retreat of {retreat.hexes} hexes, and the most is 3"
        if retreat.hexes > LONGEST_RETREAT
        else None
    )


@rules.add("losses.undeclared", on=Loss, sections="C7 Support", verdict="unverifiable")
def losses_fall_on_those_who_fought(referee: Referee, loss: Loss) -> str | None:
    """Losses are absorbed by the units in the battle."""
    return (
        "it shares the losses, but the log does not show that it gave support" if loss.is_undeclared else None
    )


@rules.add("losses.payment", on=Conclusion, sections="Losses C7 14.0 11.1 Interdiction")
def pays_within_the_limits(referee: Referee, action: Conclusion) -> Fault | None:
    """A loser pays at most 2 VP and, with an LOC, one replacement. The UN pays no VP under MacArthur."""
    losses, battle = referee[Losses], action.battle
    for track in battle.paid:
        if losses.excess(battle, track):
            limit = "at most 2 VP absorb losses" if track == VP else "at most one replacement absorbs losses"
            message = losses.payment_bar(battle, track) or limit
            details = _picture(referee, battle)
            doubt = EARLIER if referee.state.mid_phase else referee[Reader].lapse
            if doubt := doubt or SET_OFF * (track == VP and losses.may_hide_vp(battle)):
                return Fault(f"{message}; but {doubt}", "unverifiable", details=details)
            return Fault(message, details=details)
    return None


@rules.add(
    "losses.absorbed",
    on=Conclusion,
    sections="C7 C6 C5 C3 Losses Planning TEC",
    rests_on=("map", "chits", "levels"),
)
def absorbs_the_spread(referee: Referee, action: Conclusion) -> Fault | None:
    """The lower total loses, and the attacker on a tie. The loser absorbs the spread, up to its maximum."""
    losses, battle = referee[Losses], action.battle
    if battle.spoiled or not battle.shortfall or losses.owed(battle) <= 0:
        return None
    result = min(battle.results, key=lambda it: it.losses)
    owed = f"{result.losses} {'loss' if result.losses == 1 else 'losses'}"
    message = f"{result}: it must absorb {owed}, and absorbed {losses.absorbed(battle)}"
    details = _picture(referee, battle, result)
    if not action.doubt and (doubt := losses.other_result(battle) or losses.may_be_netted(battle)):
        return Fault(f"{message}; but {doubt}", "unverifiable", ("C7", "C6"), details)
    return Fault(message, None, ("C7", "C6"), details)


@rules.add("losses.late", on=Conclusion, sections="A7", verdict="irregular")
def losses_come_before_play_goes_on(referee: Referee, action: Conclusion) -> str | None:
    """One battle is finished before the next battle or phase begins."""
    return "its losses were taken after play had gone on" if action.battle.is_late else None
