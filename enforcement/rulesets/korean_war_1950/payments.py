"""Victory points and replacements paid for losses, told from the other changes of those tracks (C7)."""

from __future__ import annotations

from collections.abc import Iterable

from enforcement.events import Declaration, Roll, ValueChange
from enforcement.rules import Action
from enforcement.rulesets.korean_war_1950.battle import Battle
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.communications import Exposure, Lines
from enforcement.rulesets.korean_war_1950.losses import MOST_VP, Aftermath, Losses, way_of
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, UN, Reading
from enforcement.rulesets.korean_war_1950.tracks import VP, Adjustment, Tally, Tracks

SET_OFF = "VP that were due may have been set against losses that the log does not show"


class Payment(Adjustment):
    """A track moved against the loser while its losses are open."""

    battle: Battle
    amount: int


class Payments(Aftermath):
    watches = (Adjustment,)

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
        present = self.losses.battle
        is_owed = present in battles and present and present.shortfall
        for battle in battles:
            side = battle.loser.side
            sign = way_of(track, side)
            room = 0 if battle.doubt and is_owed and battle is not present else self._room(battle, track)
            spare = min(change * sign, self.losses.unexplained(track, side, value)) - sum(shares.values())
            if min(room, spare) > 0:
                shares[battle] = min(room, spare)
        if present in battles and present:
            sign = way_of(track, present.loser.side)
            others = sum(n * way_of(track, it.loser.side) for it, n in shares.items() if it is not present)
            shares[present] = (change - others) * sign
        return shares

    def _room(self, battle: Battle, track: str) -> int:
        """How much more of its losses a track may absorb."""
        return min(
            battle.shortfall,
            self.losses.payable(battle, track) - max(0, self.losses.voluntary(battle, track)),
        )

    def apply(self, action: Adjustment) -> None:
        if isinstance(action, Payment):
            self._pay(action)
            if action.amount > 0:
                return
        for battle in self.referee[Combat].open_battles:
            # A winner that pays may have lost, by something that the log lacks.
            side, track = battle.winner.side, action.track
            most = MOST_VP if track == VP else track == f"{side}-replacements"
            has_paid = most and 0 < self.losses.unexplained(track, side, self.tracks.shown(track)) <= most
            if (
                has_paid
                and not self.losses.has_given_up(battle)
                and (why := self.losses.may_have_won(battle))
            ):
                self.referee[Combat].question(battle, why)

    def _pay(self, action: Payment) -> None:
        battle = action.battle
        battle.settling, battle.spoiled = True, battle.spoiled or action.fouled
        track = action.track
        if action.amount < 0 and self.state.mid_phase:
            battle.doubt = battle.doubt or "a track was changed for what may have come before the log"
        battle.paid[track] = battle.paid.get(track, 0) + action.amount
        if track != VP and action.amount > 0:

            def stop(roll: Action) -> None:
                self.losses.refunded.add(battle)
                self.losses.account(battle)

            self.referee[Lines].exposed.append(Exposure(action, stop))
        self.losses.account(battle)

    def pass_on(self, battle: Battle) -> None:
        """A payment that a battle turns out not to need was meant for another that is still open."""
        for track in list(battle.paid):
            for other in self.referee[Combat].open_battles:
                if other is not battle and other.loser.side == battle.loser.side:
                    surplus = self.losses.absorbed(battle) - min(it.losses for it in battle.results)
                    amount = min(self.losses.voluntary(battle, track), surplus, self._room(other, track))
                    if amount > 0:
                        battle.paid[track] -= amount
                        other.paid[track] = other.paid.get(track, 0) + amount
                        self.losses.account(battle)
                        self.losses.account(other)

    def note_arrears(self, battle: Battle) -> None:
        """A track may be behind. What it lacks can be paid now, or set off against these losses."""
        battle.paid.clear()
        battle.debtor = battle.loser.side
        for track in VP, *(f"{party.side}-replacements" for party in battle.parties):
            self.tracks.strike(track, battle)
            shown, (least, most) = self.tracks.shown(track), self.tracks.bounds(track)
            owing, ahead = max(0, shown - least), max(0, most - shown)
            if track == VP:
                battle.credit = {UN: ahead, COMMUNIST: owing} if ahead or owing else {}
                if battle.loser.side == COMMUNIST:
                    owing, ahead = ahead, owing
            battle.arrears[track] = owing + ahead
            if ahead and track in (VP, f"{battle.loser.side}-replacements"):
                battle.paid[track] = ahead


class NettedTracks(Tracks):
    """One change of the VP track, or none, can stand for both a payment and VP that were due."""

    def review(self, ended: bool) -> Iterable[Tally]:
        for tally in super().review(ended):
            if tally.track == VP and not tally.doubt:
                side, shown = COMMUNIST if self.shown(VP) > tally.most else UN, self.shown(VP)
                losses = self.referee[Losses]
                tally.doubt = SET_OFF * (losses.unexplained(VP, side, shown) <= losses.hidden_payments(side))
            yield tally
