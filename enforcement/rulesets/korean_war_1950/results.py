"""What winning and losing bring, whatever the loser chooses (C6, C8)."""

from __future__ import annotations

from msgspec.structs import replace

from enforcement.rules import Rules
from enforcement.rulesets.korean_war_1950.battle import FORGOTTEN, Battle
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.ledger import PLACE, Change, Settlement, duty
from enforcement.rulesets.korean_war_1950.losses import Aftermath
from enforcement.rulesets.korean_war_1950.modifiers import Modifiers
from enforcement.rulesets.korean_war_1950.payments import Payments
from enforcement.rulesets.korean_war_1950.reading import Reader
from enforcement.rulesets.korean_war_1950.rolls import Happening, Throw
from enforcement.rulesets.korean_war_1950.war import DESTROYED
from gamecore.model import Counter

rules = Rules()

DOOMED = duty(
    rules,
    "losses.destroyed",
    "11.1 Markers",
    "A task force or Bug Out unit that loses a battle is removed from play.",
)


class Results(Aftermath):
    watches = (Throw, Happening, Settlement)

    def apply(self, action: Throw | Happening | Settlement) -> None:
        battle = self.losses.battle if isinstance(action, Settlement) else action.battle
        if not battle or not battle.rolled:
            return
        if not isinstance(action, Settlement):
            self._decide(battle)
        elif action.change.what == "poor" and action.change.counter not in battle.starts:
            self._note_outsider(battle, action.change.counter)
        elif not battle.settling and action.change.what not in (PLACE, "spent"):
            self._reconsider(battle)
        elif action.change.what != PLACE:
            return
        self.losses.account(battle)

    def _note_outsider(self, battle: Battle, unit: Counter) -> None:
        """A marker that an earlier battle allowed a neighbour may be for its support in this one."""
        party = battle.party(unit.side)
        if party.roll == 1 and unit in battle.bystanders:
            self.referee[Combat].question(battle, FORGOTTEN)

    def _reconsider(self, battle: Battle) -> None:
        result = self.referee[Modifiers].result(battle)
        if result not in battle.results:
            battle.results.append(result)
        if (result.margin > 0) != (battle.results[0].margin > 0):
            battle.doubt = "the winner depends on when a marker takes effect"
            self.referee[Reader].lose_thread(battle.doubt)

    def _excuse_overdue(self) -> None:
        """Judges the battles that play has left behind as they stand, before later play blurs that."""
        combat = self.referee[Combat]
        for battle in combat.overdue:
            if not battle.doubt and (doubt := self.losses.other_result(battle)):
                combat.question(battle, doubt)

    def end_phase(self) -> None:
        """What may excuse losses that are carried over is known only in their own phase."""
        for battle in self.referee[Combat].overdue:
            battle.doubt = battle.doubt or self.losses.other_result(battle)
            battle.had_gap = self.losses.may_hide_vp(battle)

    def _decide(self, battle: Battle) -> None:
        """A re-roll or an event decides it again."""
        ledger, cause = self.ledger, battle.rolled
        assert cause
        cause = replace(cause, doubt=battle.doubt) if battle.doubt else cause
        for due in battle.consequences:
            ledger.cancel(due)
        battle.consequences, battle.macarthur = [], self.war.holds("macarthur")
        self.losses.fought.add(battle)
        self.losses.reopen(battle)
        self._excuse_overdue()
        if not battle.had_event or battle.debtor != battle.loser.side:
            self.referee[Payments].note_arrears(battle)
        if 1 in (battle.attack.roll, battle.defence.roll):
            self._reconsider(battle)
        for unit in battle.winner.units:
            if ledger.has(unit, "low-morale"):
                battle.consequences.append(ledger.allow(cause, Change(unit, "low-morale", False)))
        leads = battle.loser.leads
        doomed = [it for it in leads if "task-force" in it.tags or ledger.has(it, "bug-out")]
        why = "it lost the battle, but was not put in Destroyed"
        options = [Change(unit, PLACE, DESTROYED) for unit in doomed]
        battle.consequences.append(ledger.require(cause, DOOMED * (doomed == leads), why, *options))
        force, points = battle.force, int(battle.chit.value("advance"))
        winners = battle.attack.units if battle.winner is battle.attack else []
        force.fighters = battle.starts
        waiting = {it.hex for it in self.referee[Combat].overdue}
        force.breakthroughs = {unit: it for unit, it in force.breakthroughs.items() if it[0] in waiting} | {
            unit: (battle.hex, points) for unit in winners if unit in force.members
        }
        for trail in filter(None, map(force.trails.get, winners)):
            if trail[-1].exploitation is not None:
                trail[-1] = replace(trail[-1], exploitation=None)  # That was after an earlier battle.
        near = battle.bystanders if winners else ()
        idle = (unit for unit in near if unit in force.members and unit not in winners)
        force.onlookers = battle.onlookers = dict.fromkeys(idle, (battle.hex, points))
