"""Resolving a battle: its order, the dice, re-rolls and random events (A7, A8, C4)."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, islice
from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Declaration, Event, Move, PhaseChange, Roll, StatusChange, ValueChange
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.activation import SHAKEN, SPEND, Activation, Stage
from enforcement.rulesets.korean_war_1950.attacks import Attacks, Naming, Placing
from enforcement.rulesets.korean_war_1950.battle import Battle, InBattle, Party, printed
from enforcement.rulesets.korean_war_1950.charts import cell
from enforcement.rulesets.korean_war_1950.cups import Cups
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import MOST_LATE_EVENTS, Change, duty
from enforcement.rulesets.korean_war_1950.modifiers import ROAD_TANKS, Modifiers
from enforcement.rulesets.korean_war_1950.movement import March
from enforcement.rulesets.korean_war_1950.reading import Reader, Reading, is_hq, is_land, is_troops
from enforcement.rulesets.korean_war_1950.tracks import VP
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

UNDECLARED = "a battle was fought that the log does not declare"
UNNAMED = "the log does not say which battle this is"
PLAIN_DIE = "a plain die was rolled, and the log does not say whose it is"

rules = Rules()

COMMITTED = duty(rules, "combat.d10-spent", "C4", "A defender that rolls a D10 is then Spent.")
QUALITY = duty(
    rules,
    "combat.quality",
    "C4 Markers",
    "A natural 1 makes a unit Poor, and a die's top face may make one Elite.",
)


class Opening(InBattle):
    """Fight given to a chit."""


class Selection(Action):
    """Of the defending unit. A4 has it made as the attack is declared, so it does not begin the battle."""

    battle: Battle


class Throw(InBattle):
    party: Party
    faces: int
    roll: int


class Clash(Throw):
    """The first die that completes a battle's pair."""

    counted: ClassVar[bool] = True


class Happening(InBattle):
    """The roll for a random event."""

    roll: int


class Undeclared(Action):
    pass


class Unfought(Action):
    pass


class Conclusion(InBattle):
    """The end of a battle that has been rolled for."""


class Combat(Step):
    handles = frozenset({"troops", "combat"})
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

    @property
    def modifiers(self) -> Modifiers:
        return self.referee[Modifiers]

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
        battles = [meeting] if (meeting := self.referee[Attacks].meeting) else self.waiting()
        fitting = [
            it
            for it in battles
            if unit and (self._may_lead(unit, it) if leading else self.takes_part(unit, it))
        ]
        battle = self.battle
        if battle and not battle.rolled and (battle.has_dice or battle in fitting or not fitting):
            return battle, ""
        battles = fitting or battles
        return (battles[0], UNNAMED * (len(battles) > 1)) if battles else (None, "")

    def _may_lead(self, unit: Counter, battle: Battle) -> bool:
        return unit in battle.attack.leads or self.state.places.get(unit) == battle.hex

    def undeclared(self, event: Event) -> Reading:
        return () if self.referee[Reader].doubt else [Undeclared(event=event, side=event.actor)]

    def declared(self, event: Declaration, counter: Counter) -> Reading:
        if event.command == "defend":
            return self._select(event, counter)
        if event.command != "fight":
            return None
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

    def leaders(self, unit: Counter) -> int:
        return self.ledger.has(unit, "great-leader") + self.ledger.has(unit, "poor-leader")

    def rerolls(self, battle: Battle) -> int:
        return sum(self.leaders(unit) for party in battle.parties for unit in party.units)

    def pressed(self, event: Roll | ValueChange | Declaration) -> Reading:
        if not isinstance(event, Roll):
            return None
        battle, doubt, roll = self.battle, "", event.values[0]
        if event.dice == "d10" and battle and battle.awaits_event:
            return [Happening(event=event, battle=battle, roll=roll, doubt=battle.doubt)]
        role, _, die = event.dice.partition("-d")
        if not die:
            battle = self.next_battle()[0] if event.dice in ("d6", "d10") else None
            if not battle:
                return None
            role, die, doubt = "defence" if battle.attack.roll else "attack", event.dice[1:], PLAIN_DIE
        elif not battle or not battle.rolled or not self._is_reroll(battle, role):
            battle, doubt = self.next_battle()
        if not battle:
            return self.undeclared(event)
        party, other = battle.parties if role == "attack" else reversed(battle.parties)
        return [
            (Clash if other.roll and not party.roll else Throw)(
                event=event,
                units=tuple(party.leads),
                places=(battle.hex,),
                side=party.side,
                battle=battle,
                party=party,
                faces=int(die),
                roll=roll,
                doubt=doubt or battle.doubt,
            )
        ]

    def _is_reroll(self, battle: Battle, role: str) -> bool:
        """Without a leader, a die that the other side answers is taken for the next battle's."""
        if battle.settling or battle.had_event:
            return False
        if battle.rerolls < self.rerolls(battle):
            return True
        other = "defence" if role == "attack" else "attack"
        for event in self.referee.rest_of_phase():
            if isinstance(event, Roll) and event.dice.startswith(other):
                return False
            if not isinstance(event, (Roll, Declaration)) or getattr(event, "command", "") in (
                "fight",
                "attack",
            ):
                break
        return True

    def apply(self, action: Action) -> None:
        if isinstance(action, Undeclared):
            self._close()
            self.referee[Reader].doubt = self.tracks.doubt = UNDECLARED
        elif isinstance(action, Activation):
            self._close()
            if not action.force.is_reserve:
                for unfought in self._unfought():
                    self.referee.report(unfought)
                self.declared_battles = []
        elif isinstance(action, Placing):
            self.declared_battles = self.referee[Attacks].battles
            self._set_aside()
        elif isinstance(action, Selection):
            battle, unit = action.battle, action.units[0]
            if self.state.places.get(unit) == battle.hex and not battle.has_dice:
                battle.defence.leads, battle.has_defender = [unit], True
        elif isinstance(action, InBattle):
            self._take_up(action)
        elif (meeting := self.referee[Attacks].meeting) and action.fouled:
            meeting.spoiled = True
        elif isinstance(action, March) and self.battle and self.battle.rolled:
            self.battle.settling = True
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
        elif isinstance(action, Throw):
            battle.doubt = battle.doubt or action.doubt
            if not battle.is_meeting and action.doubt != PLAIN_DIE:
                battle.force.stage = Stage.COMBAT
            battle.rerolls += bool(action.party.roll)
            action.party.roll, action.party.faces = action.roll, action.faces
            if battle.attack.roll and battle.defence.roll:
                self._resolve(battle, action)
        elif isinstance(action, Happening):
            self._happen(battle, action)

    def _resolve(self, battle: Battle, throw: Throw) -> None:
        ledger, first = self.ledger, not battle.rolled
        cause = battle.rolled = Action(
            event=throw.event, units=throw.units, side=throw.side, doubt=throw.doubt
        )
        for due in battle.dues:
            ledger.cancel(due)
        battle.dues, battle.results = [], [self.modifiers.result(battle)]
        battle.awaits_event, battle.force.has_fought = battle.attack.roll == battle.defence.roll, True
        for party in battle.parties:
            plain = [it for it in party.units if not ledger.had(it, "elite") and not ledger.had(it, "poor")]
            if party.roll == 1:
                options = [Change(unit, "poor", True) for unit in plain]
                why = "a natural 1 was rolled, but no unit was marked Poor or Penal"
                sure = len(party.leads) == 1 or len(plain) == len(party.units)
                sure = sure and not all(self.leaders(unit) for unit in plain)
                battle.dues.append(ledger.require(cause, QUALITY * sure, why, *options))
            elif party.roll == party.faces:
                battle.dues.append(ledger.allow(cause, *(Change(unit, "elite", True) for unit in plain)))
        if first:
            self._commit(battle, cause)

    def _commit(self, battle: Battle, cause: Action) -> None:
        """What follows from fighting at all."""
        ledger, attack, defence = self.ledger, battle.attack, battle.defence
        battle.pinned = {
            it for party in battle.parties for it in party.units if any(ledger.had(it, s) for s in SHAKEN)
        }
        centres = [it for it in (battle.hex, battle.origin) if isinstance(it, int)]
        near = {hex for centre in centres for hex in self.game.grid.neighbours(centre)} | {battle.hex}
        battle.bystanders = [
            unit
            for hex in near
            for unit in self.state.stacks.get(hex, ())
            if is_troops(unit) and self.takes_part(unit, battle)
        ]
        for earlier in [
            it for it in self.overdue if not {*it.loser.leads}.isdisjoint(attack.leads + defence.leads)
        ]:
            if earlier.force is not battle.force:
                self.overdue.remove(earlier)
                self.referee.report(self._conclusion(earlier))
        if defence.faces == 10:
            options = [Change(unit, "spent", True) for unit in defence.leads if unit in battle.fresh]
            ledger.require(cause, COMMITTED, "it defended with a D10, but was left Fresh", *options)
            if len(options) == 1:
                for other in self.referee[Attacks].battles:
                    other.fresh = other.fresh - {options[0].counter} if other is not battle else other.fresh
        if ROAD_TANKS in attack.calls:
            self.tracks.enter(cause, f"{attack.side}-tanks", -1, "using the road rule", "A8")
        if battle.is_meeting:
            battle.force.met.update(attack.units)
            for unit in attack.supporters:
                why = "it supported a meeting engagement, but was left Fresh"
                ledger.require(cause, SPEND, why, Change(unit, "spent", True))

    def _happen(self, battle: Battle, action: Happening) -> None:
        event, role = (
            cell(self.game, "events", str(action.roll), printed(battle.chit, "event")).lower().split()
        )
        party, cups = battle.attack if role == "a" else battle.defence, self.referee[Cups]
        battle.awaits_event, battle.had_event = False, True
        if event == "objective":
            cups.owe_objective(action, party.side, battle.hex)
        elif event == "snafu":
            cups.owe_snafu(action, "the random event is a SNAFU")
        elif event == "unsupported":
            party.unsupported = True
            battle.results = [self.modifiers.result(battle)]
        else:
            track = f"{party.side}-{event}"
            if self.tracks.level(track):
                self.tracks.enter(action, track, -1, "a random event", "Events", "chits")
                battle.arrears[track] = battle.arrears.get(track, 0) + 1

    def _conclusion(self, battle: Battle) -> Conclusion:
        assert battle.rolled
        loser, event = battle.loser, battle.rolled.event
        doubt = battle.doubt or "the dice matched, and no random event was rolled" * battle.awaits_event
        units = tuple(loser.leads)
        return Conclusion(
            event=event, units=units, places=(battle.hex,), side=loser.side, battle=battle, doubt=doubt
        )

    def _close(self) -> None:
        battle, self.battle = self.battle, None
        if not battle or not battle.rolled:
            return
        if battle.shortfall and not battle.spoiled:
            self.overdue.append(battle)
            return
        self.referee.report(self._conclusion(battle))
        for unit in battle.attack.units:
            if battle.force.breakthroughs.get(unit, (None,))[0] == battle.hex:
                del battle.force.breakthroughs[unit]

    @property
    def open_battles(self) -> list[Battle]:
        """Those whose losses can still be absorbed, the latest first."""
        return [it for it in (self.battle, *reversed(self.overdue)) if it and it.rolled]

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

    def _is_handed_over(self, battle: Battle) -> bool:
        """Whether the winner ends the phase and the log with it, leaving the loser no chance to act."""
        ending = chain([self.referee.event], self.referee.upcoming())
        return all(isinstance(it, PhaseChange) and it.actor == battle.winner.side for it in ending)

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
            and self.field.troops_in(it.hex, it.defence.side)
            and self.state.places.get(it.attack.leads[0]) == it.origin
        ]

    def review(self, ended: bool) -> Iterable[Action]:
        carried = self._carried_over()
        for battle in self.open_battles:
            if battle in carried or (not ended and (battle.shortfall or battle is self.battle)):
                continue
            conclusion = self._conclusion(battle)
            if battle.shortfall and self._is_handed_over(battle):
                conclusion.doubt = conclusion.doubt or "the log ends before the loser has acted"
            yield conclusion
        yield from self._unfought() if ended else ()

    def end_phase(self) -> None:
        self.overdue = self._carried_over()
        for battle in self.overdue:
            for track, entries in self.tracks.entries.items():
                if battle in entries:
                    battle.booked[track] = battle.booked.get(track, 0) + entries[battle].amount
