"""The account of a battle's losses: what is owed, and what has absorbed it (C7)."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from enforcement.rulesets.korean_war_1950.battle import FORGOTTEN, Battle, Party
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import PLACE, Change
from enforcement.rulesets.korean_war_1950.modifiers import LEAST_SPREAD
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, UN, Reader
from enforcement.rulesets.korean_war_1950.rolls import REROLLED
from enforcement.rulesets.korean_war_1950.tracks import VP
from enforcement.rulesets.korean_war_1950.war import DESTROYED
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

MOST_VP = 2
NETTED = "the rest may have been paid from VP whose cause the log does not show"
LOWERED = "a support level that was lost before the battle would account for it"
UNSEEN = (FORGOTTEN, REROLLED, LOWERED)


def way_of(track: str, side: str) -> int:
    """The way that a track moves when a side pays from it."""
    return 1 if track == VP and side == COMMUNIST else -1


class Losses(Step):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.graves = set(filter(self.state.is_grave, self.game.spec.boxes))
        self.refunded: set[Battle] = set()
        self.fought: set[Battle] = set()
        """The battles since the VP track was last judged."""

    def begin_phase(self) -> None:
        if VP not in self.tracks.entries:
            self.fought.clear()

    @property
    def battle(self) -> Battle | None:
        """The one whose losses are open."""
        battle = self.referee[Combat].battle
        return battle if battle and battle.rolled else None

    @property
    def _has_gap(self) -> bool:
        """Whether the log lacks a part of the phase."""
        return self.state.mid_phase or bool(self.referee[Reader].lapse)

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

    def _unseen(self, battle: Battle, party: Party) -> Iterator[tuple[str, Collection[int]]]:
        """What the log may lack, with each amount by which it could have helped a side."""
        foe = battle.foe(party)
        yield FORGOTTEN, party.unclaimed
        if battle.has_reroll:
            yield REROLLED, range(1, max(party.faces - party.roll, foe.roll - 1) + 1)
        yield LOWERED, range(1, sum(self._fall(*it) for it in foe.levels.items()) + 1)

    def _fall(self, track: str, level: int) -> int:
        """How far a support track comes down for a cause that may lie before a battle."""
        least, most = self.tracks.bounds(track)
        is_unsure = min(least, self.tracks.shown(track)) < min(level, most) or self._has_gap
        return max(0, min(level, most) - self.tracks.lowest(track)) if is_unsure else 0

    def may_owe(self, battle: Battle, party: Party, losses: int) -> str:
        """Says so if something that the log lacks would have beaten a side by at least so much."""
        needed = losses + battle.results[0].margin * (1 if party is battle.attack else -1)
        unseen = self._unseen(battle, battle.foe(party))
        return next((why for why, gains in unseen if gains and max(gains) >= needed), "")

    def may_have_won(self, battle: Battle) -> str:
        """Says so if the loser could have won by something that the log lacks."""
        return self.may_owe(battle, battle.winner, battle.winner is battle.defence)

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
        fitting = (why for why, gains in self._unseen(battle, battle.loser) if not needed.isdisjoint(gains))
        why = next(fitting, "") or self._is_capped(battle, counts)
        return why or (self.may_have_won(battle) if self._set_off(battle, battle.winner) else "")

    def _is_capped(self, battle: Battle, counts: Collection[int]) -> str:
        """Says so if an undeclared supporter's quality would have lowered the maximum to what was paid."""
        has, most = self.ledger.has, min(it.losses for it in battle.results)
        relief = sum(
            any(has(unit, status) for unit in battle.idlers(party))
            for party, status in ((battle.loser, "elite"), (battle.winner, "poor"))
        )
        return FORGOTTEN * any(max(LEAST_SPREAD, most - relief) <= count < most for count in counts)

    def has_given_up(self, battle: Battle) -> bool:
        """Whether the loser has itself done anything about its losses."""
        units = (unit for unit in battle.loser.units if battle.starts.get(unit) not in self.graves)
        is_paying = any(self.voluntary(battle, track) > 0 for track in battle.paid)
        return (
            bool(battle.retreats)
            or is_paying
            or not self.graves.isdisjoint(map(self.state.places.get, units))
        )

    def may_be_netted(self, battle: Battle) -> str:
        """Says so if the rest of the losses could have been set against VP that the log does not show."""
        room = self.payable(battle, VP) - self.counted_payments(battle).get(VP, 0)
        return NETTED * (self.owed(battle) <= room and self.may_hide_vp(battle))

    def may_hide_vp(self, battle: Battle) -> bool:
        """Whether VP may have changed hands unseen elsewhere in a battle's phase."""
        others = (self._set_off(it, party) for it in self.fought - {battle} for party in it.parties)
        return battle.had_gap or self._has_gap or any(others)

    def _set_off(self, battle: Battle, party: Party) -> int:
        """The VP that a side may have paid for losses that the log lacks, if VP that were due hide them."""
        if party is battle.loser:
            paid = min(battle.paid.get(VP, 0), self.payable(battle, VP))
            spare = max(0, paid - self.counted_payments(battle).get(VP, 0))
            if self.is_wiped_out(battle) and battle.idlers(party):
                return spare  # With a supporter it would still have owed them.
        else:
            spare = 0 if self.has_given_up(battle) else min(battle.credit.get(party.side, 0), MOST_VP)
        return spare if spare and self.may_owe(battle, party, 1) else 0

    def hidden_payments(self, side: str) -> int:
        """The VP that a side may have set off in the phase's battles."""
        return sum(self._set_off(battle, battle.party(side)) for battle in self.fought)

    def unexplained(self, track: str, side: str, value: int) -> int:
        """How far a value of a track lies to a side's cost, beyond all that is due."""
        least, most = self.tracks.bounds(track)
        return value - most if way_of(track, side) > 0 else least - value

    def account(self, battle: Battle) -> None:
        """Brings the shortfall and the tracks' entries up to date."""
        assert battle.rolled
        loser, cause = battle.loser, battle.rolled
        for unit in loser.units:
            if "cadre" in unit.tags and self.is_gone(unit) and not self._is_mourned(unit, battle):
                battle.mourned.add(unit)
                battle.arrears[VP] += 1
                self.tracks.enter(cause, VP, -1, f"the loss of {unit.name}", "VP", key=(battle, unit))
                if self.war.holds("macarthur"):
                    self.ledger.allow(cause, Change(self.game.counters["macarthur"], PLACE, DESTROYED))
        payments, is_wiped_out = self.counted_payments(battle), self.is_wiped_out(battle)
        absorbed = self.on_the_ground(battle) + sum(payments.values())
        rest = min([it.losses for it in battle.results]) - absorbed
        battle.shortfall = 0 if is_wiped_out else max(0, rest)
        for track, count in payments.items():
            count = max(count, self.excess(battle, track) and self.voluntary(battle, track))
            amount = count * way_of(track, loser.side) - battle.booked.get(track, 0)
            # What was due from the track anyway is a payment only if nothing else accounts for the losses.
            optional = count > self.voluntary(battle, track) and bool(rest or self.other_result(battle))
            self.tracks.enter(
                cause, track, amount, "losses in battle", "Losses", optional=optional, key=battle
            )
        if battle.onlookers and battle is self.battle:
            is_exact = absorbed == battle.results[0].margin < LEAST_SPREAD and not is_wiped_out
            battle.force.onlookers = (
                {} if is_exact and not (battle.doubt or battle.credit) else battle.onlookers
            )

    def _is_mourned(self, cadre: Counter, battle: Battle) -> bool:
        """A Cadre that lost two battles is lost only once."""
        return any(cadre in it.mourned for it in (battle, *self.fought))

    def reopen(self, battle: Battle) -> None:
        """A re-roll or an event may save a Cadre that the first dice had doomed."""
        while battle.mourned:
            self.tracks.strike(VP, (battle, battle.mourned.pop()))
            battle.arrears[VP] -= 1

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
