"""A battle's dice, re-rolls and random event, and what follows from fighting at all (A8, C4)."""

from __future__ import annotations

from functools import cached_property
from itertools import product
from typing import ClassVar

from enforcement.dice.contests import Contest, Contests, Die
from enforcement.events import Declaration, Move, PhaseChange, Roll, ValueChange
from enforcement.mechanics.dice import SurplusRoll
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.activation import SHAKEN, SPEND
from enforcement.rulesets.korean_war_1950.attacks import Attacks
from enforcement.rulesets.korean_war_1950.battle import FORGOTTEN, Battle, InBattle, Party, printed
from enforcement.rulesets.korean_war_1950.charts import cell
from enforcement.rulesets.korean_war_1950.combat import NO_EVENT, UNNAMED, Combat
from enforcement.rulesets.korean_war_1950.cups import Cups
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.force import Stage
from enforcement.rulesets.korean_war_1950.ledger import Change, duty
from enforcement.rulesets.korean_war_1950.modifiers import ROAD_TANKS, Modifiers
from enforcement.rulesets.korean_war_1950.reading import Reader, Reading, is_troops
from enforcement.rulesets.korean_war_1950.support import Support
from gamecore.model import Counter

PLAIN_DIE = "a plain die was rolled, and the log does not say whose it is"

ONE_DIE = "the log has only one side's die for a battle"

REROLLED = "a leader's re-roll that is not in the log would account for it"

rules = Rules()


COMMITTED = duty(rules, "combat.d10-spent", "C4", "A defender that rolls a D10 is then Spent.")

QUALITY = duty(
    rules,
    "combat.quality",
    "C4 Markers",
    "A natural 1 makes a unit Poor, and a die's top face may make one Elite.",
)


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


class Rolls(Step):
    watches = (Throw, Happening)

    @cached_property
    def combat(self) -> Combat:
        return self.referee[Combat]

    @cached_property
    def modifiers(self) -> Modifiers:
        return self.referee[Modifiers]

    def leaders(self, unit: Counter) -> int:
        return self.ledger.has(unit, "great-leader") + self.ledger.has(unit, "poor-leader")

    def leaders_in(self, battle: Battle) -> int:
        return sum(map(self.leaders, battle.attack.units + battle.defence.units))

    def _is_by_an_idler(self, battle: Battle) -> bool:
        """Whether only the leader of a unit that declared no support allows another re-roll."""
        spare = battle.leaders - battle.rerolls
        idlers = (unit for party in battle.parties for unit in battle.idlers(party))
        return spare <= 0 < spare + sum(map(self.leaders, idlers))

    def pressed(self, event: Roll | ValueChange | Declaration) -> Reading:
        if not isinstance(event, Roll):
            return None
        battle, doubt, roll = self.combat.battle, "", event.values[0]
        if event.dice == "d10" and battle and battle.awaits_event:
            return [Happening(event=event, battle=battle, roll=roll, doubt=battle.doubt)]
        role, _, die = event.dice.partition("-d")
        if not die:
            if event.dice == "d10" and battle and self._may_have_matched(battle):
                stray = SurplusRoll(event=event, side=event.actor, dice=event.dice)
                return [stray, Happening(event=event, battle=battle, roll=roll, doubt=REROLLED)]
            battle = self.combat.next_battle()[0] if event.dice in ("d6", "d10") else None
            if not battle:
                return None
            role, die, doubt = "defence" if battle.attack.roll else "attack", event.dice[1:], PLAIN_DIE
        elif not battle or not battle.rolled or not self._is_reroll(battle, role):
            battle, doubt = self.combat.next_battle()
        elif self._is_by_an_idler(battle):
            doubt = FORGOTTEN
        if not battle:
            return self.combat.undeclared(event)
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

    def _may_have_matched(self, battle: Battle) -> bool:
        """Whether an unseen re-roll can have called for a random event."""
        return bool(battle.rolled) and not (battle.settling or battle.had_event) and battle.has_reroll

    def _is_reroll(self, battle: Battle, role: str) -> bool:
        """Without a leader, a die that the other side answers is taken for the next battle's."""
        if battle.settling or battle.had_event:
            return False
        if battle.has_reroll:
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

    def apply(self, action: Throw | Happening) -> None:
        battle = action.battle
        if isinstance(action, Throw):
            battle.doubt = battle.doubt or action.doubt
            if action.doubt in (PLAIN_DIE, FORGOTTEN):
                self.combat.question(battle, action.doubt)
            elif action.doubt == UNNAMED:
                self.referee[Reader].lose_thread(UNNAMED)
            if not battle.is_meeting and action.doubt != PLAIN_DIE:
                battle.force.stage = Stage.COMBAT
            battle.rerolls += bool(action.party.roll)
            action.party.roll, action.party.faces = action.roll, action.faces
            if battle.attack.roll and battle.defence.roll:
                self._resolve(battle, action)
                if battle.awaits_event and self._skips_event(battle):
                    self.combat.question(battle, NO_EVENT)
            elif not battle.doubt and self._goes_unanswered(battle, action):
                battle.doubt = ONE_DIE
                self.referee[Reader].lose_thread(ONE_DIE)
        else:
            if action.doubt == REROLLED:
                self.combat.question(battle, REROLLED)
                self.referee[Reader].lose_thread(REROLLED)
            self._happen(battle, action)

    def _goes_unanswered(self, battle: Battle, throw: Throw) -> bool:
        """Whether the players carry a result out, or go on, with only this die of the battle in the log."""
        own = "attack" if throw.party is battle.attack else "defence"
        pieces = {it.id for it in (battle.chit, *battle.attack.units, *battle.defence.units)}
        for event in self.referee.upcoming():
            if isinstance(event, Roll) and event.dice != "station" and not event.dice.startswith(own):
                return False
            if isinstance(event, PhaseChange) or (
                isinstance(event, Move) and not pieces.isdisjoint(event.units)
            ):
                return True
        return False

    def _skips_event(self, battle: Battle) -> bool:
        """Whether another roll or phase comes before the D10 that matching dice call for."""
        if battle.has_reroll and isinstance(self.referee.following(), Roll):
            return False
        ends = (it for it in self.referee.upcoming() if isinstance(it, (Roll, PhaseChange)))
        end = next((it for it in ends if getattr(it, "dice", "") != "station"), None)
        return end is not None and getattr(end, "dice", "") != "d10"

    def _resolve(self, battle: Battle, throw: Throw) -> None:
        ledger, first = self.ledger, not battle.rolled
        cause = battle.rolled = Action(
            event=throw.event, units=throw.units, side=throw.side, doubt=throw.doubt
        )
        for due in battle.dues:
            ledger.cancel(due)
        battle.dues, battle.results = [], [self.modifiers.result(battle)]
        battle.awaits_event, battle.force.has_fought = battle.attack.roll == battle.defence.roll, True
        battle.leaders = self.leaders_in(battle) if first else battle.leaders
        for party in (it for it in battle.parties if it.roll in (1, it.faces)):
            plain = [it for it in party.units if not ledger.had(it, "elite") and not ledger.had(it, "poor")]
            if party.roll == 1:
                plain = [unit for unit in plain if not ledger.has(unit, "elite")]
                options = [Change(unit, "poor", True) for unit in plain]
                why = "a natural 1 was rolled, but no unit was marked Poor or Penal"
                sure = len(party.leads) == 1 or len(plain) == len(party.units)
                sure = sure and not all(map(self.leaders, plain))
                due = ledger.require(cause, QUALITY * sure, why, *options)
                # The doubt comes after posting, so that the marker still counts towards the spread.
                doubt = cause.doubt or REROLLED * battle.has_reroll
                due.cause = Action(event=cause.event, units=tuple(party.leads), side=party.side, doubt=doubt)
                battle.dues.append(due)
            else:
                battle.dues.append(ledger.allow(cause, *(Change(unit, "elite", True) for unit in plain)))
        if first:
            self._commit(battle, cause)

    def _commit(self, battle: Battle, cause: Action) -> None:
        """What follows from fighting at all."""
        ledger, attack, defence = self.ledger, battle.attack, battle.defence
        places, stacks = self.state.places, self.state.stacks
        battle.starts = {unit: places.get(unit) for unit in attack.units + defence.units}
        battle.pinned = {unit for unit, status in product(battle.starts, SHAKEN) if ledger.had(unit, status)}
        centres = [it for it in (battle.hex, battle.origin) if isinstance(it, int)]
        near = {centre + offset for centre in centres for offset in self.game.grid.offsets} | {battle.hex}
        around = [unit for hex in near & stacks.keys() for unit in stacks[hex] if is_troops(unit)]
        battle.bystanders = [it for it in around if it in battle.starts or self.combat.takes_part(it, battle)]
        for party in battle.parties:
            party.unclaimed = self.referee[Support].unclaimed(battle, party)
        self.combat.conclude_earlier(battle)
        if defence.faces == 10:
            options = [Change(unit, "spent", True) for unit in defence.leads if unit in battle.fresh]
            ledger.require(cause, COMMITTED, "it defended with a D10, but was left Fresh", *options)
            if len(options) == 1 and not cause.doubt:
                for other in self.referee[Attacks].battles:
                    other.fresh = other.fresh - {options[0].counter} if other is not battle else other.fresh
        if ROAD_TANKS in attack.calls:
            # A8 can be read as one level for each battle, or one for the activation.
            again, track = bool(battle.force.road_attacks), f"{attack.side}-tanks"
            self.tracks.enter(cause, track, -1, "using the road rule", "A8", optional=again)
            battle.force.road_attacks += 1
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
            party.unsupported, party.unclaimed, party.levels = True, (), {}
            battle.results = [self.modifiers.result(battle)]
        else:
            track = f"{party.side}-{event}"
            if self.tracks.level(track):
                self.tracks.enter(action, track, -1, "a random event", "Events", "chits")
                battle.arrears[track] = battle.arrears.get(track, 0) + 1


class Duels(Contests):
    """Keeps each battle's first dice. A re-roll replaces only a bad one, so it would flatter its side."""

    watches = (Throw,)

    def begin_phase(self) -> None:
        self.dice: dict[Party, Die] = {}

    def apply(self, throw: Throw) -> None:
        attack, defence = throw.battle.parties
        if throw.party not in self.dice and throw.doubt != PLAIN_DIE:
            self.dice[throw.party] = Die(throw.roll, throw.faces)
            if attack in self.dice and defence in self.dice:
                self.history.append(Contest(attack.side, self.dice[attack], self.dice[defence]))
