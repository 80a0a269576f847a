"""The account of a battle's losses: what is owed, and what has absorbed it (C7)."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from enforcement.rulesets.korean_war_1950.battle import FORGOTTEN, Battle
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import PLACE, Change
from enforcement.rulesets.korean_war_1950.modifiers import LEAST_SPREAD, SPREAD, Modifiers
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, UN
from enforcement.rulesets.korean_war_1950.rolls import REROLLED, Rolls
from enforcement.rulesets.korean_war_1950.tracks import VP
from enforcement.rulesets.korean_war_1950.war import DESTROYED
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

MOST_VP = 2
NETTED = "the rest may have been paid from VP whose cause the log does not show"


def way_of(track: str, side: str) -> int:
    """The way that a track moves when a side pays from it."""
    return 1 if track == VP and side == COMMUNIST else -1


class Losses(Step):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.graves = set(filter(self.state.is_grave, self.game.spec.boxes))
        self.refunded: set[Battle] = set()

    @property
    def battle(self) -> Battle | None:
        """The one whose losses are open."""
        battle = self.referee[Combat].battle
        return battle if battle and battle.rolled else None

    def is_gone(self, unit: Counter) -> bool:
        return self.ledger.place(unit) in self.graves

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
        return sum(battle.retreats.values()) + sum(map(self.is_gone, battle.loser.units))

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
        """Unlike the battle's shortfall, it counts a unit that was eliminated since for any other reason."""
        return (
            0
            if self.is_wiped_out(battle)
            else min(it.losses for it in battle.results) - self.absorbed(battle)
        )

    def _unseen(self, battle: Battle) -> Iterator[tuple[str, Collection[int]]]:
        """What the log may lack, with each amount by which it could have helped the loser."""
        yield FORGOTTEN, battle.unclaimed
        if self.referee[Rolls].has_reroll(battle):
            most = max(battle.loser.faces - battle.loser.roll, battle.winner.roll - 1)
            yield REROLLED, range(1, most + 1)

    def may_have_won(self, battle: Battle) -> str:
        """Says so if the loser could have won by something that the log lacks."""
        needed = abs(battle.results[0].margin) + (battle.loser is battle.attack)
        return next((why for why, gains in self._unseen(battle) if max(gains, default=0) >= needed), "")

    def other_result(self, battle: Battle) -> str:
        """Says so if what the players did is just what something that the log lacks would have called for."""
        freely = sum(
            min(n, max(0, self.voluntary(battle, it))) for it, n in self.counted_payments(battle).items()
        )
        counts = range(self.on_the_ground(battle) + freely, self.absorbed(battle) + 1)
        # A retreat may be longer than it need be.
        spare = sum(hexes - 1 for hexes in battle.retreats.values())
        dues = range(counts.start - max(0, spare), counts.stop)
        needed = {abs(it.margin) - count for it in battle.results for count in dues}
        fitting = (why for why, gains in self._unseen(battle) if not needed.isdisjoint(gains))
        return next(fitting, "") or self._is_capped(battle, counts) or self.is_reversed(battle)

    def _is_capped(self, battle: Battle, counts: Collection[int]) -> str:
        """Says so if an undeclared supporter's quality would have lowered the maximum to what was paid."""
        has, most = self.ledger.has, min(it.losses for it in battle.results)
        relief = sum(
            any(has(unit, status) for unit in battle.idlers(party))
            and (party.roll in (1, party.faces) or not self.referee[Modifiers].anyone(party, status))
            for party, status in ((battle.loser, "elite"), (battle.winner, "poor"))
        )
        return FORGOTTEN * any(max(LEAST_SPREAD, most - relief) <= count < most for count in counts)

    def has_given_up(self, battle: Battle) -> bool:
        """Whether the loser has itself done anything about its losses."""
        places = map(self.state.places.get, battle.loser.units)
        is_paying = any(self.voluntary(battle, track) > 0 for track in battle.paid)
        return bool(battle.retreats) or is_paying or not self.graves.isdisjoint(places)

    def is_reversed(self, battle: Battle) -> str:
        """Says so if the winner has paid in place of a loser that may really have won."""
        side = battle.winner.side
        paid = (self.unexplained(it, side, self.tracks.shown(it)) > 0 for it in (VP, f"{side}-replacements"))
        has_paid = battle.paid.get(VP, 0) < 0 or any(paid)
        return self.may_have_won(battle) if has_paid and not self.absorbed(battle) else ""

    def may_be_netted(self, battle: Battle) -> str:
        """Says so if the rest of the losses could have been set against VP that the log does not show."""
        room = self.payable(battle, VP) - self.counted_payments(battle).get(VP, 0)
        return NETTED if self.referee[Combat].has_gap(battle) and self.owed(battle) <= room else ""

    def unexplained(self, track: str, side: str, value: int) -> int:
        """How far a value of a track lies to a side's cost, beyond all that is due."""
        least, most = self.tracks.bounds(track)
        return value - most if way_of(track, side) > 0 else least - value

    def account(self, battle: Battle) -> None:
        """Brings the shortfall and the tracks' entries up to date."""
        assert battle.rolled
        loser, cause = battle.loser, battle.rolled
        for unit in loser.units:
            if "cadre" in unit.tags and self.is_gone(unit) and unit not in battle.mourned:
                battle.mourned.add(unit)
                battle.arrears[VP] += 1
                self.tracks.enter(cause, VP, -1, f"the loss of {unit.name}", "VP")
                if self.war.holds("macarthur"):
                    self.ledger.allow(cause, Change(self.game.counters["macarthur"], PLACE, DESTROYED))
        payments, is_wiped_out = self.counted_payments(battle), self.is_wiped_out(battle)
        absorbed = self.on_the_ground(battle) + sum(payments.values())
        battle.shortfall = 0 if is_wiped_out else max(0, min([it.losses for it in battle.results]) - absorbed)
        for track, count in payments.items():
            count = max(count, self.excess(battle, track) and self.voluntary(battle, track))
            amount = count * way_of(track, loser.side) - battle.booked.get(track, 0)
            # What was due from the track anyway is a payment only if nothing else accounts for the losses.
            optional = count > self.voluntary(battle, track) and (
                bool(battle.shortfall) or bool(self.other_result(battle))
            )
            self.tracks.enter(
                cause, track, amount, "losses in battle", "Losses", optional=optional, key=battle
            )
        if battle.may_have_won_more:
            # The players may have counted a wider spread, and set the rest of it against VP that were due.
            spare = min(battle.paid.get(VP, 0), self.payable(battle, VP)) - payments.get(VP, 0)
            amount, why = max(0, spare) * way_of(VP, loser.side), "losses that undeclared support would add"
            self.tracks.enter(cause, VP, amount, why, "Losses", optional=True, key=(battle, VP))
        if battle.onlookers and battle is self.battle:
            is_exact = absorbed == battle.results[0].margin < SPREAD and not is_wiped_out
            battle.force.onlookers = {} if is_exact else battle.onlookers

    def excess(self, battle: Battle, track: str) -> int:
        """How much more was paid from a track than may be."""
        return max(0, self.voluntary(battle, track) - self.payable(battle, track))

    def voluntary(self, battle: Battle, track: str) -> int:
        """What was paid from a track beyond all that was due from it anyway."""
        return battle.paid.get(track, 0) - battle.arrears.get(track, 0)


class Aftermath(Step):
    """A part that acts on the account."""

    @cached_property
    def losses(self) -> Losses:
        return self.referee[Losses]
