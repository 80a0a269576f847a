"""Absorbing a battle's losses, and what else follows from its result (C7, C8)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Declaration, Move, Roll, ValueChange
from enforcement.mechanics.paths import Barriers
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.activation import Activations
from enforcement.rulesets.korean_war_1950.battle import Battle
from enforcement.rulesets.korean_war_1950.combat import Combat, Happening, Throw
from enforcement.rulesets.korean_war_1950.communications import Exposure, Lines
from enforcement.rulesets.korean_war_1950.cups import Cups
from enforcement.rulesets.korean_war_1950.field import Shift, Step
from enforcement.rulesets.korean_war_1950.ledger import PLACE, Change, Due, Settlement, duty
from enforcement.rulesets.korean_war_1950.modifiers import Modifiers
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, UN, Reader, Reading
from enforcement.rulesets.korean_war_1950.strategic import bug_out, may_bug_out
from enforcement.rulesets.korean_war_1950.support import Support
from enforcement.rulesets.korean_war_1950.tracks import VP, Adjustment
from enforcement.rulesets.korean_war_1950.war import DESTROYED
from gamecore.hexgrid import Hex, HexSet
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

LONGEST_RETREAT, MOST_VP = 3, 2
MISREAD = "the players took the wrong side for the winner of a battle"
FORGOTTEN = "support that was not declared would account for it"
SHOCKS = {2: "disrupted", 3: "routed"}

rules = Rules()

SHOCK = duty(
    rules,
    "retreat.markers",
    "Losses Markers",
    "A retreat makes a unit Spent; two hexes disrupt it and three rout it.",
)
DOOMED = duty(
    rules,
    "losses.destroyed",
    "11.1 Markers",
    "A task force or Bug Out unit that loses a battle is removed from play.",
)


class Retreat(Shift, kw_only=True):
    battle: Battle
    hexes: int | None
    """In all; None if no path is open."""
    through_zone: bool


class Casualty(Shift, kw_only=True):
    battle: Battle


class Misreading(Shift, kw_only=True):
    """The winner retreats, so the players have evidently taken the other side for the winner."""

    battle: Battle


class Payment(Adjustment):
    """A track moved against the loser while its losses are open."""

    battle: Battle
    amount: int


def _sign(track: str, side: str) -> int:
    """The way that a track moves when a side pays from it."""
    return 1 if track == VP and side == COMMUNIST else -1


class Losses(Step):
    handles = frozenset({"troops"})
    watches = (Throw, Happening, Retreat, Casualty, Misreading, Payment, Settlement)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.shocks: dict[Counter, Due] = {}
        self.refunded: set[Battle] = set()

    @property
    def battle(self) -> Battle | None:
        """The one whose losses are open."""
        battle = self.referee[Combat].battle
        return battle if battle and battle.rolled else None

    def is_gone(self, unit: Counter) -> bool:
        return self.state.is_grave(self.ledger.place(unit))

    def payment_bar(self, battle: Battle, track: str) -> str | None:
        """Why the loser may not pay from a track at all."""
        leads, has = battle.loser.leads, self.ledger.had
        if all(
            "task-force" in unit.tags or (unit in battle.pinned and has(unit, "bug-out")) for unit in leads
        ):
            return "a task force or Bug Out unit spends no VP or replacements"
        if track == VP:
            return (
                "the UN spends no VP under MacArthur"
                if battle.loser.side == UN and battle.macarthur
                else None
            )
        if battle in self.refunded:
            return "its replacement was interdicted"
        return "a unit marked OOC spends no replacements" if all(has(unit, "ooc") for unit in leads) else None

    def payable(self, battle: Battle, track: str) -> int:
        return 0 if self.payment_bar(battle, track) else MOST_VP if track == VP else 1

    def on_the_ground(self, battle: Battle) -> int:
        """The losses absorbed by retreats and eliminations."""
        gone = [unit for unit in battle.loser.units if self.is_gone(unit)]
        return sum(battle.retreats.values()) + len(gone)

    def counted_payments(self, battle: Battle) -> dict[str, int]:
        """What of the loser's payments absorbs losses."""
        if not battle.paid:
            return {}
        counted, owed = {}, max(it.losses for it in battle.results) - self.on_the_ground(battle)
        owed *= not self.is_wiped_out(battle)
        for track in f"{battle.loser.side}-replacements", VP:
            paid = max(0, battle.paid.get(track, 0))
            counted[track] = paid and min(
                paid, self.payable(battle, track), max(0, owed, self.voluntary(battle, track))
            )
            owed -= counted[track]
        return counted

    def absorbed(self, battle: Battle) -> int:
        return self.on_the_ground(battle) + sum(self.counted_payments(battle).values())

    def is_wiped_out(self, battle: Battle) -> bool:
        loser = battle.loser
        return any(map(self.is_gone, loser.leads)) and all(map(self.is_gone, loser.supporters))

    def owed(self, battle: Battle) -> int:
        return (
            0
            if self.is_wiped_out(battle)
            else min(it.losses for it in battle.results) - self.absorbed(battle)
        )

    def distance(self, start: Hex, end: Hex, closed: HexSet) -> tuple[int | None, HexSet]:
        """In hexes, with those nearer than the end."""
        ground, reached = self.field.ground, 1 << start
        for hexes in range(1, 2 * LONGEST_RETREAT + 1):
            nearer, reached = reached, reached | ground.spread(reached, "movement") & ~closed
            if reached >> end & 1:
                return hexes, nearer
        return None, 0

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        battles = self.referee[Combat].open_battles
        for battle in sorted(battles, key=lambda it: (counter not in it.loser.leads, not it.shortfall)):
            is_open = battle is self.battle or self._is_catching_up(battle, counter)
            if is_open and (reading := self._gives_way(battle, event, counter, start, end)):
                return reading
        if not self.referee[Activations].is_open and any(
            end == it.hex
            and it.winner is it.attack
            and counter in it.force.breakthroughs
            and not self.field.troops_in(end, it.loser.side)
            for it in battles
        ):
            return [Shift(event=event, units=(counter,), places=(start, end), side=counter.side)]
        return None

    def _is_catching_up(self, battle: Battle, unit: Counter) -> bool:
        """Whether a unit's drag belongs to a battle that play has left behind."""
        force = self.referee[Activations].force_of(unit.side)
        if force and force is not battle.force and unit in force.members:
            return False
        return bool(battle.shortfall) and unit in battle.loser.units

    def _gives_way(self, battle: Battle, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        side = counter.side
        if side != battle.loser.side:
            if not self._seems_beaten(battle, counter, start, end):
                return None
            places, doubt = (start, end), battle.doubt or FORGOTTEN * self.may_have_won(battle)
            return [
                Misreading(
                    event=event, units=(counter,), places=places, side=side, battle=battle, doubt=doubt
                )
            ]
        if counter not in battle.loser.units and start != battle.hex:
            return None
        units, places, doubt = (counter,), (start, end), battle.doubt
        if self.state.is_grave(end):
            if counter not in battle.loser.units or self.state.is_grave(start):
                return None
            return [Casualty(event=event, units=units, places=places, side=side, battle=battle, doubt=doubt)]
        if isinstance(end, str):
            return None
        is_settled = max(it.losses for it in battle.results) <= self.absorbed(battle) or self.is_wiped_out(
            battle
        )
        # A track that merely stands low can settle the losses, and then the attacker may still be retreating.
        is_beaten = counter in battle.attack.leads and battle.results[0].losses and not battle.spoiled
        may_retreat = counter in battle.retreats or is_beaten
        if is_settled and side == battle.attack.side and not may_retreat:
            return None
        before, barriers = battle.retreats.get(counter, 0), self._barriers(battle, side)
        hexes, passed, through_zone = None, 0, False
        if isinstance(start, int):
            apart = self.game.grid.distance
            if before and is_settled and apart(end, battle.hex) <= apart(start, battle.hex):
                doubt = doubt or "the drag may only correct its retreat"
            hexes, passed = self.distance(start, end, barriers.closed | barriers.zoc)
            shortest, anywhere = (
                self.distance(start, end, barriers.closed) if may_bug_out(counter) else (hexes, 0)
            )
            if shortest and before + (hexes or LONGEST_RETREAT + 1) > LONGEST_RETREAT and shortest != hexes:
                hexes, passed, through_zone = shortest, anywhere, True
            elif shortest != hexes:
                doubt = doubt or "it may have retreated by a shorter way, through an enemy zone of control"
        return [
            Retreat(
                event=event,
                units=units,
                places=places,
                side=side,
                battle=battle,
                hexes=hexes and before + hexes,
                through_zone=through_zone,
                passed=passed,
                doubt=doubt,
            )
        ]

    def _barriers(self, battle: Battle, side: str) -> Barriers:
        """An attacker that has advanced ahead of the retreat still counts as standing where it fought."""
        field, barriers = self.field, self.field.barriers(side)
        if side != battle.defence.side or not field.troops_in(battle.hex, battle.attack.side):
            return barriers
        origin = 1 << battle.origin if isinstance(battle.origin, int) else 0
        sources = field.troops(battle.attack.side) & ~(1 << battle.hex) | origin
        return barriers._replace(zoc=field.zone_around(side, sources) & ~field.troops(side))

    def may_have_won(self, battle: Battle) -> bool:
        """Whether the loser had the support to win, had it been declared."""
        needed = abs(battle.results[0].margin) + (battle.loser is battle.attack)
        return any(gain >= needed for gain in self.referee[Support].undeclared(battle, battle.loser))

    def fits_more_support(self, battle: Battle) -> bool:
        """Whether what the players did is just what some undeclared support would have called for."""
        if absorbed := self.absorbed(battle):
            gains = self.referee[Support].undeclared(battle, battle.loser)
            return any(abs(result.margin) - absorbed in gains for result in battle.results)
        side = battle.winner.side
        paid = any(
            self._unexplained(it, side, self.tracks.shown(it)) > 0 for it in (VP, f"{side}-replacements")
        )
        return paid and self.may_have_won(battle)

    def _unexplained(self, track: str, side: str, value: int) -> int:
        """How far a value of a track lies to a side's cost, beyond all that is due."""
        least, most = self.tracks.bounds(track)
        return value - most if _sign(track, side) > 0 else least - value

    def _seems_beaten(self, battle: Battle, unit: Counter, start: Place, end: Place) -> bool:
        """Whether a winning unit falls back or is eliminated while the loser has given up nothing."""
        if unit not in battle.winner.leads or self.absorbed(battle) or self.referee[Reader].doubt:
            return False
        if battle.spoiled or start not in (battle.hex, battle.origin):
            return False
        if battle.winner is battle.defence or self.state.is_grave(end):
            return True
        return isinstance(end, int) and self.game.grid.distance(end, battle.hex) > 1

    def pressed(self, event: Roll | ValueChange | Declaration) -> Reading:
        if not isinstance(event, ValueChange):
            return None
        track = event.name
        battles = [
            it for it in self.referee[Combat].open_battles if track in (VP, f"{it.loser.side}-replacements")
        ]
        if not battles:
            return None
        shares = self._shares(battles, track, int(event.value))
        payments = [
            Payment(
                event=event,
                units=tuple(battle.loser.leads),
                side=battle.loser.side,
                track=track,
                battle=battle,
                amount=amount,
                doubt=battle.doubt,
            )
            for battle, amount in shares.items()
        ]
        return payments or None

    def _shares(self, battles: list[Battle], track: str, value: int) -> dict[Battle, int]:
        """Earlier battles take what nothing else explains of a change, and the present one the rest."""
        change, shares = value - self.tracks.shown(track), dict[Battle, int]()
        for battle in battles:
            side = battle.loser.side
            sign = _sign(track, side)
            room = self._room(battle, track)
            spare = min(change * sign, self._unexplained(track, side, value)) - sum(shares.values())
            if min(room, spare) > 0:
                shares[battle] = min(room, spare)
        if (present := self.battle) in battles and present:
            sign = _sign(track, present.loser.side)
            others = sum(n * _sign(track, it.loser.side) for it, n in shares.items() if it is not present)
            shares[present] = (change - others) * sign
        return shares

    def apply(self, action: Action) -> None:
        if not (battle := getattr(action, "battle", self.battle)) or not battle.rolled:
            return
        if isinstance(action, (Throw, Happening)):
            self._decide(battle)
        elif isinstance(action, Settlement):
            if not battle.settling and action.change.what not in (PLACE, "spent"):
                self._reconsider(battle)
        else:
            battle.settling, battle.spoiled = True, battle.spoiled or action.fouled
            battle.is_late |= isinstance(action, (Retreat, Casualty)) and battle is not self.battle
            if isinstance(action, Retreat):
                self._retreat(battle, action)
            elif isinstance(action, Misreading):
                battle.spoiled, self.referee[Reader].doubt = True, MISREAD
                self.tracks.doubt = MISREAD
            elif isinstance(action, Payment):
                self._pay(battle, action)
        self._account(battle)
        if isinstance(action, (Retreat, Casualty)):
            self._pass_on(battle)

    def _pass_on(self, battle: Battle) -> None:
        """A payment that a battle turns out not to need was meant for another that is still open."""
        for track in list(battle.paid):
            for other in self.referee[Combat].open_battles:
                if other is not battle and other.loser.side == battle.loser.side:
                    surplus = self.absorbed(battle) - min(it.losses for it in battle.results)
                    amount = min(self.voluntary(battle, track), surplus, self._room(other, track))
                    if amount > 0:
                        battle.paid[track] -= amount
                        other.paid[track] = other.paid.get(track, 0) + amount
                        self._account(battle)
                        self._account(other)

    def _room(self, battle: Battle, track: str) -> int:
        """How much more of its losses a track may absorb."""
        return min(battle.shortfall, self.payable(battle, track) - max(0, self.voluntary(battle, track)))

    def _reconsider(self, battle: Battle) -> None:
        result = self.referee[Modifiers].result(battle)
        if result not in battle.results:
            battle.results.append(result)
        if (result.margin > 0) != (battle.results[0].margin > 0):
            battle.doubt = self.referee[Reader].doubt = "the winner depends on when a marker takes effect"
            self.tracks.doubt = battle.doubt

    def _decide(self, battle: Battle) -> None:
        """What the result brings whatever the loser chooses. A re-roll or an event decides it again."""
        ledger, cause = self.ledger, battle.rolled
        assert cause
        for due in battle.consequences:
            ledger.cancel(due)
        battle.consequences, battle.macarthur = [], self.war.holds("macarthur")
        if not battle.had_event:
            self._note_arrears(battle)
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
        waiting = {it.hex for it in self.referee[Combat].overdue}
        force.breakthroughs = {unit: it for unit, it in force.breakthroughs.items() if it[0] in waiting} | {
            unit: (battle.hex, points) for unit in winners if unit in force.members
        }

    def _note_arrears(self, battle: Battle) -> None:
        """A track may be behind. What it lacks can be paid now, or set off against these losses."""
        battle.paid.clear()
        for track in VP, *(f"{party.side}-replacements" for party in battle.parties):
            self.tracks.entries.get(track, {}).pop(battle, None)
            shown, (least, most) = self.tracks.shown(track), self.tracks.bounds(track)
            owing, ahead = max(0, shown - least), max(0, most - shown)
            if track == VP and battle.loser.side == COMMUNIST:
                owing, ahead = ahead, owing
            battle.arrears[track] = owing + ahead
            if ahead and track in (VP, f"{battle.loser.side}-replacements"):
                battle.paid[track] = ahead

    def _retreat(self, battle: Battle, action: Retreat) -> None:
        ledger, unit = self.ledger, action.units[0]
        before, hexes = battle.retreats.get(unit, 0), min(action.hexes or 1, LONGEST_RETREAT)
        is_first_shock = max(battle.retreats.values(), default=0) < 2
        battle.retreats[unit] = hexes
        ledger.require(action, SHOCK, "it retreated, but was left Fresh", Change(unit, "spent", True))
        for other in self.referee[Combat].declared_battles:
            other.fresh.discard(unit)
        if action.doubt or action.fouled:
            for status in SHOCKS.values():
                ledger.allow(action, Change(unit, status, True))
        if hexes in SHOCKS:
            if before == 2:
                ledger.cancel(self.shocks[unit])
                ledger.allow(action, Change(unit, SHOCKS[2], False))
            why = f"it retreated {hexes} hexes, but was not marked {SHOCKS[hexes].capitalize()}"
            self.shocks[unit] = ledger.require(action, SHOCK, why, Change(unit, SHOCKS[hexes], True))
            self.field.maybe_routed.add(unit)
            if before < 2:
                self.referee[Cups].owe_snafu(
                    action, "a retreat of two hexes or more brings a SNAFU", required=is_first_shock
                )
            for kind in "artillery", "tanks":
                used = action.through_zone and any(kind in call for call in battle.loser.calls)
                track, why = f"{unit.side}-{kind}", f"the retreat of {unit.name}"
                self.tracks.enter(
                    action, track, 1 - hexes, why, "Losses", optional=not used, key=(battle, unit)
                )
        if action.through_zone and not ledger.had(unit, "bug-out"):
            battle.arrears[VP] += 1
            bug_out(self, action)

    def _pay(self, battle: Battle, action: Payment) -> None:
        track = action.track
        battle.paid[track] = battle.paid.get(track, 0) + action.amount
        if track != VP and action.amount > 0:

            def stop(roll: Action) -> None:
                self.refunded.add(battle)
                self._account(battle)

            self.referee[Lines].exposed.append(Exposure(action, stop))

    def _account(self, battle: Battle) -> None:
        assert battle.rolled
        loser, cause = battle.loser, battle.rolled
        for unit in loser.units:
            if "cadre" in unit.tags and self.is_gone(unit) and unit not in battle.mourned:
                battle.mourned.add(unit)
                battle.arrears[VP] += 1
                self.tracks.enter(cause, VP, -1, f"the loss of {unit.name}", "VP")
                if self.war.holds("macarthur"):
                    self.ledger.allow(cause, Change(self.game.counters["macarthur"], PLACE, DESTROYED))
        for track, count in self.counted_payments(battle).items():
            count = max(count, self.excess(battle, track) and self.voluntary(battle, track))
            amount = count * _sign(track, loser.side) - battle.booked.get(track, 0)
            self.tracks.enter(cause, track, amount, "losses in battle", "Losses", key=battle)
        battle.shortfall = max(0, self.owed(battle))

    def excess(self, battle: Battle, track: str) -> int:
        """How much more was paid from a track than may be."""
        return max(0, self.voluntary(battle, track) - self.payable(battle, track))

    def voluntary(self, battle: Battle, track: str) -> int:
        """What was paid from a track beyond all that was due from it anyway."""
        return battle.paid.get(track, 0) - battle.arrears.get(track, 0)
