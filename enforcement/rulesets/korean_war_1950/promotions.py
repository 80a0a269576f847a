"""Markers that a battle's dice do not call for, but an unseen re-roll or supporter would."""

from __future__ import annotations

from enforcement.events import StatusChange
from enforcement.rulesets.korean_war_1950.battle import FORGOTTEN, Battle
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.ledger import Change, Unexplained
from enforcement.rulesets.korean_war_1950.losses import UNSEEN, Aftermath
from enforcement.rulesets.korean_war_1950.reading import Reading
from enforcement.rulesets.korean_war_1950.rolls import REROLLED
from gamecore.model import Counter


class Promotions(Aftermath):
    handles = frozenset({"troops"})
    watches = (Unexplained,)

    def marked(self, event: StatusChange, counter: Counter) -> Reading:
        battle, change = self.losses.battle, Change(counter, event.status, event.on)
        doubt = battle and self._unseen_cause(battle, change)
        return self.ledger.hold(event, change, doubt) if doubt else None

    def _unseen_cause(self, battle: Battle, change: Change) -> str:
        party = battle.party(change.counter.side)
        is_idle = change.counter in battle.idlers(party)
        if not is_idle and change.counter not in party.units:
            return ""
        match change.what, change.value:
            case "elite", True if not is_idle:
                return REROLLED * battle.has_reroll
            case "elite", True:
                return FORGOTTEN * (party.roll == party.faces)
            case "poor", True:
                return FORGOTTEN * (is_idle and party.roll == 1)
            case "low-morale", False:
                return FORGOTTEN * is_idle if party is battle.winner else self.losses.may_have_won(battle)
        return ""

    def apply(self, marking: Unexplained) -> None:
        if marking.doubt in UNSEEN and (battle := self.losses.battle):
            self.referee[Combat].question(battle, marking.doubt)
