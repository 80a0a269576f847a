"""The order of battles: which one is being resolved, and when it is over (A7)."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Event, Move, StatusChange, ValueChange
from enforcement.rules import Action
from enforcement.rulesets.korean_war_1950.activation import Activation
from enforcement.rulesets.korean_war_1950.attacks import Attacks, Naming, Placing
from enforcement.rulesets.korean_war_1950.battle import FORGOTTEN, Battle, InBattle
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import MOST_LATE_EVENTS, Change, excuse
from enforcement.rulesets.korean_war_1950.movement import ONLOOKER, March
from enforcement.rulesets.korean_war_1950.reading import Reader, Reading, is_hq, is_land
from enforcement.rulesets.korean_war_1950.tracks import VP
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

UNDECLARED = "a battle was fought that the log does not declare"
NO_EVENT = "the dice matched, and no random event was rolled"
UNENDED = "no other HQ was made Spent, so its activation may be going on"
UNNAMED = "the log does not say which battle this is"


class Opening(InBattle):
    """Fight given to a chit."""


class Selection(Action):
    """Of the defending unit. A4 has it made as the attack is declared, so it does not begin the battle."""

    battle: Battle


class Undeclared(Action):
    pass


class Unfought(Action):
    pass


class Conclusion(InBattle):
    """The end of a battle that has been rolled for."""


class Combat(Step):
    handles = frozenset({"troops", "combat"})
    hears = ("defend", "fight")
    watches = (InBattle, Selection, Undeclared, Activation, March, Naming, Placing)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.overdue: list[Battle] = []
        """Those that play has left behind with losses still to be absorbed."""

    def begin_phase(self) -> None:
        self.battle: Battle | None = None
        """The one being resolved."""
        self.declared_battles: list[Battle] = []
        """Those of the activation that has yet to be closed."""

    def waiting(self) -> list[Battle]:
        """Those that could be fought next."""
        battles = self.referee[Attacks].battles
        return [it for it in battles if not it.rolled and self.field.troops_in(it.hex, it.defence.side)]

    def takes_part(self, unit: Counter, battle: Battle) -> bool:
        place = self.state.places.get(unit)
        if place in (battle.hex, battle.origin) or self.field.touches(place, battle.hex):
            return True
        return (
            unit.side == battle.defence.side
            and isinstance(place, int)
            and self.field.touches(battle.origin, place)
        )

    def next_battle(self, unit: Counter | None = None, *, leading: bool = False) -> tuple[Battle | None, str]:
        """The battle that a declaration or roll is for, and any doubt of that."""
        battle, meeting = self.battle, self.referee[Attacks].meeting
        battle = None if battle and battle.rolled else battle
        if battle and (
            battle.has_dice or not unit or (meeting in (None, battle) and self._fits(unit, battle, leading))
        ):
            return battle, ""
        battles = [meeting] if meeting else self.waiting()
        fitting = [it for it in battles if unit and self._fits(unit, it, leading)]
        if battle and not fitting:
            return battle, ""
        battles = fitting or battles
        return (battles[0], UNNAMED * (len(battles) > 1)) if battles else (None, "")

    def _fits(self, unit: Counter, battle: Battle, leading: bool) -> bool:
        if not leading:
            return self.takes_part(unit, battle)
        return unit in battle.attack.leads or self.state.places.get(unit) == battle.hex

    def undeclared(self, event: Event) -> Reading:
        return () if self.referee[Reader].doubt else [Undeclared(event=event, side=event.actor)]

    def declared(self, event: Declaration, counter: Counter) -> Reading:
        if event.command == "defend":
            return self._select(event, counter)
        hex, hand = self.state.places.get(counter), self.referee[Attacks].hand
        battles = [it for it in self.referee[Attacks].battles if not it.rolled]
        battle = next((it for it in battles if it.chit is counter), None)
        if not battle and hand and counter in hand.chits:
            battle = hand.battle
        if not (battle := battle or next((it for it in battles if it.hex == hex), None)):
            return self.undeclared(event)
        return [Opening(event=event, units=(counter,), side=counter.side, battle=battle)]

    def _select(self, event: Declaration, unit: Counter) -> Reading:
        battle, doubt = self.next_battle(unit, leading=True)
        if not battle:
            return self.undeclared(event)
        if battle is not self.battle and battle.has_defender:
            battle = next(
                (it for it in self.waiting() if it.hex == battle.hex and not it.has_defender), battle
            )
        return [Selection(event=event, units=(unit,), side=unit.side, battle=battle, doubt=doubt)]

    def marked(self, event: StatusChange, counter: Counter) -> Reading:
        """A unit made Spent ahead of its D10, retreat or support has not been activated."""
        battle = self.battle
        if not battle or event.status != "spent" or not event.on or counter in battle.force.members:
            return None
        party = battle.party(counter.side)
        is_open = not battle.rolled or (party is battle.loser and battle.shortfall)
        return (
            self.ledger.hold(event, Change(counter, "spent", True))
            if is_open and counter in party.units
            else None
        )

    def apply(self, action: Action) -> None:
        if isinstance(action, InBattle):
            self._take_up(action)
        elif type(action) is Undeclared:
            self._close()
            self.referee[Reader].lose_thread(UNDECLARED)
        elif type(action) is Activation:
            self._close()
            if not action.force.is_reserve:
                for unfought in self._unfought():
                    unfought.doubt = unfought.doubt or UNENDED * (not action.force.hq)
                    self.referee.report(unfought)
                self.declared_battles = []
        elif type(action) is Placing:
            self.declared_battles = self.referee[Attacks].battles
            self._set_aside()
        elif type(action) is Selection:
            battle, unit = action.battle, action.units[0]
            if self.state.places.get(unit) == battle.hex and not battle.has_dice:
                battle.defence.leads, battle.has_defender = [unit], True
        elif action.fouled and (meeting := self.referee[Attacks].meeting):
            meeting.spoiled = True
        elif isinstance(action, March) and self.battle and self.battle.rolled:
            self.battle.settling = True
            if action.doubt == ONLOOKER:
                self.question(self.battle, FORGOTTEN)
        else:
            self._set_aside()

    def _set_aside(self) -> None:
        """Support and Fight may be given ahead of time, while units are still moving."""
        if self.battle and not self.battle.has_dice:
            self.battle = None

    def _take_up(self, action: InBattle) -> None:
        battle = action.battle
        if battle is not self.battle:
            self._close()
            present, defence = self.field.troops_in(battle.hex, battle.defence.side), battle.defence
            is_settled = (battle.begun or battle.has_defender) and set(present).issuperset(defence.leads)
            if present and not battle.rolled and not is_settled:
                defence.leads = present
            self.battle, battle.begun, battle.doubt = battle, True, battle.doubt or action.doubt
        if isinstance(action, Opening):
            chit = action.units[0]
            battle.chit = chit if chit.type == battle.chit.type else battle.chit

    def question(self, battle: Battle, why: str) -> None:
        """Once the log is seen to lack a part of a battle, all that rests on its result is in doubt."""
        reader = self.referee[Reader]
        battle.doubt, reader.lapse = battle.doubt or why, reader.lapse or why
        for due in battle.dues + battle.consequences:
            self.ledger.question(due, why)
        if battle is self.battle:
            battle.force.onlookers = battle.onlookers

    def conclude_earlier(self, battle: Battle) -> None:
        """A loser that fights again in a later activation can no longer make good its losses."""
        fighting = {*battle.attack.leads, *battle.defence.leads}
        for earlier in list(self.overdue):
            if earlier.force is not battle.force and not fighting.isdisjoint(earlier.loser.leads):
                self.overdue.remove(earlier)
                self.referee.report(self._conclusion(earlier))

    def _conclusion(self, battle: Battle) -> Conclusion:
        assert battle.rolled
        loser, event = battle.loser, battle.rolled.event
        doubt = battle.doubt or NO_EVENT * battle.awaits_event
        units = tuple(loser.leads)
        return Conclusion(
            event=event, units=units, places=(battle.hex,), side=loser.side, battle=battle, doubt=doubt
        )

    def _close(self) -> None:
        battle, self.battle = self.battle, None
        if not battle or not battle.rolled:
            return
        if battle.shortfall and not battle.spoiled:
            if doubt := battle.doubt or NO_EVENT * battle.awaits_event:
                self.question(battle, doubt)
            self.overdue.append(battle)
            return
        self.referee.report(self._conclusion(battle))
        for unit in battle.attack.units:
            if battle.force.breakthroughs.get(unit, (None,))[0] == battle.hex:
                del battle.force.breakthroughs[unit]

    @property
    def open_battles(self) -> list[Battle]:
        """Those whose losses can still be absorbed, the latest first."""
        present = [self.battle] if self.battle and self.battle.rolled else []
        return present + self.overdue[::-1]

    def _carried_over(self) -> list[Battle]:
        """Those whose losses the coming events go on to absorb, though the phase is ending."""
        owing, found = [it for it in self.open_battles if it.shortfall and not it.spoiled], list[Battle]()
        for event in islice(self.referee.upcoming(), MOST_LATE_EVENTS) if owing else ():
            units = [unit for unit in self.referee.units_in(event) if is_land(unit)]
            if isinstance(event, ValueChange):
                found += [it for it in owing if event.name in (VP, f"{it.loser.side}-replacements")]
            elif isinstance(event, Move) and units:
                losing = [it for it in owing if units[0] in it.loser.units]
                if not losing and not any(units[0] in it.attack.units for it in found):
                    break
                found += losing
            elif isinstance(event, Declaration) or (
                isinstance(event, StatusChange) and any(map(is_hq, units))
            ):
                break
        return [it for it in reversed(owing) if it in found]

    def _unfought(self) -> list[Action]:
        return [
            Unfought(
                event=it.declaration.event,
                units=tuple(it.attack.leads),
                places=(it.hex,),
                side=it.attack.side,
                doubt=it.doubt,
            )
            for it in self.declared_battles
            if not it.rolled
            and not it.declaration.fouled
            and not it.spoiled
            and any(self.state.places.get(unit) == it.hex for unit in it.defence.leads)
            and self.state.places.get(it.attack.leads[0]) == it.origin
        ]

    def review(self, ended: bool) -> Iterable[Action]:
        if not (self.battle or self.overdue or self.declared_battles):
            return
        carried = self._carried_over()
        for battle in self.open_battles:
            if battle in carried or (not ended and (battle.shortfall or battle is self.battle)):
                continue
            conclusion = self._conclusion(battle)
            if battle.shortfall:
                conclusion.doubt = conclusion.doubt or excuse(self.referee, battle.loser.side)
            yield conclusion
        yield from self._unfought() if ended else ()

    def end_phase(self) -> None:
        self.overdue = self._carried_over() if self.battle or self.overdue else []
        for battle in self.overdue:
            for track, entries in self.tracks.entries.items():
                if battle in entries:
                    battle.booked[track] = battle.booked.get(track, 0) + entries[battle].amount
