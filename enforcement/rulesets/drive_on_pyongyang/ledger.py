"""Media perception points (4.1 to 4.9). The track is compared with the ledger once a turn."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from enforcement.events import Event, PhaseChange, Roll, ValueChange
from enforcement.mechanics.battle import Battle
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.results import Results
from enforcement.mechanics.setup import UNFINISHED
from enforcement.mechanics.stray import Stray
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import has_begun
from enforcement.rulesets.drive_on_pyongyang.nuclear import Nuclear
from enforcement.rulesets.drive_on_pyongyang.results import is_cleared
from enforcement.rulesets.drive_on_pyongyang.sites import Sites
from enforcement.rulesets.drive_on_pyongyang.terms import (
    COALITION,
    NATO_DIVISIONS,
    PLAYER_TURNS,
    halved_up,
    total,
)
from enforcement.wording import listed, plural
from gamecore.schema import Result

if TYPE_CHECKING:
    from enforcement.referee import Referee

TRACK = "mepps"
DEAREST_STRIKE = 15

rules = Rules()


class Span(NamedTuple):
    """A number that the log pins down only this far."""

    low: int = 0
    high: int = 0

    def plus(self, low: int, high: int) -> Span:
        return Span(self.low + low, self.high + high)

    def __str__(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"


@dataclass
class Account:
    """What has been charged since the track was last compared."""

    points: dict[str, Span] = field(default_factory=dict)
    checks: dict[str, Span] = field(default_factory=dict)
    """Each costs half a roll."""

    def due(self) -> Span:
        return Span(*map(sum, zip(Span(), *self.checks.values(), strict=True)))

    def cost(self, rolls: Sequence[int]) -> Span:
        """Of more rolls than checks, the players may have gone by any."""
        paid, due = sorted(map(halved_up, rolls)), self.due()
        fixed = Span(*map(sum, zip(Span(), *self.points.values(), strict=True)))
        least = sum(paid[: due.low]) + max(0, due.low - len(paid))
        return fixed.plus(least, sum(paid) + 3 * max(0, due.high - len(paid)))

    def items(self, rolls: Sequence[int]) -> str:
        points = [f"{span} for {what}" for what, span in self.points.items() if span.high]
        checks = listed(f"{span} for {what}" for what, span in self.checks.items() if span.high)
        rolled = f"rolled {', '.join(map(str, rolls))}" if rolls else "none rolled"
        return "; ".join([*points, *[f"checks, {checks}, {rolled}"] * bool(checks)])


def _add(entries: dict[str, Span], what: str, low: int, high: int) -> None:
    entries[what] = entries.get(what, Span()).plus(low, high)


class Entry(Action):
    """A MePP roll, or a change of the track."""


class Reckoning(Action):
    shown: int
    expected: Span
    items: str
    kept: bool
    """The track was changed at all."""
    unrolled: int
    surplus: int


class Ledger(Procedure):
    reads = (Roll, ValueChange)
    watches = (Entry, Stray)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        shown = int(self.state.variables[TRACK])
        self.balance = Span(shown, shown)
        self.account = Account()
        if self.state.start.has_past:
            self.account.checks["earlier play"] = Span(0, shown)
        self.closed = 0
        """The turn that the account holds whole, while players may still be catching up with it."""
        self._turns_charged = self.state.turn * (self.state.mid_phase and self.state.phase.id == "closing")
        self.rolls: list[int] = []
        self.change: Event | None = None
        self._units = [
            unit for unit in self.game.counters.values() if unit.kind == "unit" and unit.side == COALITION
        ]
        self._steps = list(map(self.state.steps, self._units))
        self._battles = 0
        self._charged = Span(), Span()

    def read(self, event: Roll | ValueChange) -> Sequence[Action] | None:
        return (
            [Entry(event=event)]
            if (event.dice if isinstance(event, Roll) else event.name) in ("mepp", TRACK)
            else None
        )

    def apply(self, action: Entry | Stray) -> None:
        if isinstance(action, Stray):
            # A unit that left by no known rule may be no casualty.
            lost = sum(self.referee.before[unit][1] - self.state.steps(unit) for unit in action.units)
            _add(self.account.points, "step losses", -max(0, lost) * (action.side == COALITION), 0)
        elif isinstance(action.event, Roll):
            self.rolls.append(total(action.event))
        else:
            self.change = action.event

    def left(self) -> Span:
        cost = self.account.cost(self.rolls)
        return Span(self.balance.low - cost.high, self.balance.high - cost.low)

    def end_phase(self) -> None:
        state, account = self.state, self.account
        if self.closed:
            return
        steps = list(map(state.steps, self._units))
        if has_begun(self.referee):
            lost = sum(max(0, before - now) for before, now in zip(self._steps, steps, strict=True))
            _add(account.points, "step losses", lost, lost)
        elif state.phase.id == "events":
            fielded = sum(bool(state.hex_of(self.game.counters[id])) for id in NATO_DIVISIONS)
            _add(account.checks, "NATO divisions", fielded, fielded)
        self._steps = steps
        strikes, recaptures = Span(*self.referee[Nuclear].cost), Span(*self.referee[Cities].recaptures)
        _add(
            account.points,
            "nuclear strikes",
            strikes.low - self._charged[0].low,
            strikes.high - self._charged[0].high,
        )
        _add(
            account.checks,
            "lost cities",
            recaptures.low - self._charged[1].low,
            recaptures.high - self._charged[1].high,
        )
        self._charged = strikes, recaptures
        history = self.referee[Combat].history
        for battle in history[self._battles :]:
            if not isinstance(battle.action.event, Roll):
                unsure = sum(steps for unit, steps in battle.lost.items() if unit.side == COALITION)
                _add(account.points, "step losses", -unsure, 0)
            _add(
                account.checks,
                "failed attacks" if battle.action.side == COALITION else "North Korean attacks",
                *self._checks(battle),
            )
        self._battles = len(history)

    def _checks(self, battle: Battle) -> Span:
        if not battle.readings or battle.doubt:
            return Span(0, 1)
        reading, problems = self.referee[Results].problems(battle)
        if problems:
            return Span(0, 1)
        if battle.action.side == COALITION:
            costly = bool(battle.attackers) and not is_cleared(battle)
        else:
            costly = reading.cell in ("DE", "DR", "MX") and reading.result != Result()
        return Span(int(costly), int(costly))

    def whole_turn(self) -> Account:
        """The account with what the end of this turn adds."""
        account = Account(dict(self.account.points), dict(self.account.checks))
        _add(account.checks, "surviving sites", *self.referee[Sites].checks())
        _add(account.points, "time", self.state.turn, self.state.turn)
        return account

    def close_turn(self) -> None:
        if self._turns_charged < self.state.turn:
            self.end_phase()
            self.account = self.whole_turn()
            self.closed = self._turns_charged = self.state.turn

    def _slack(self) -> int:
        """The most that this turn's nuclear strike may already have taken off the track."""
        return DEAREST_STRIKE * (
            self.referee[Nuclear].last_turn == self.state.turn and self.closed < self.state.turn
        )

    def is_put_right(self, highest: int) -> bool:
        """Whether the track comes down so far before another battle or turn could be the cause."""
        for event in self.referee.upcoming():
            if isinstance(event, ValueChange) and event.name == TRACK and int(event.value) <= highest:
                return True
            if isinstance(event, Roll) and event.dice == "combat":
                break
            if (
                isinstance(event, PhaseChange)
                and self.game.moments[event.moment].phase.id not in PLAYER_TURNS
            ):
                break
        return False

    def reckoning(self) -> Reckoning:
        left, due = self.left(), self.account.due()
        return Reckoning(
            event=self.change or self.referee.event,
            side=COALITION,
            shown=int(self.state.variables[TRACK]),
            expected=Span(max(0, left.low - self._slack()), max(0, left.high)),
            items=f"from {self.balance}: {self.account.items(self.rolls)}",
            kept=bool(self.change),
            unrolled=due.low - len(self.rolls),
            surplus=len(self.rolls) - due.high,
        )

    def settle(self) -> None:
        """Judges the track, and goes on from it. Players may put a wrong figure right, or keep it."""
        reckoning, left = self.reckoning(), self.left()
        self.referee.report(reckoning)
        if reckoning.kept:
            shown, slack = reckoning.shown, self._slack()
            agreed = Span(max(left.low, shown), min(left.high, shown + slack))
            left = agreed if agreed.low <= agreed.high else Span(min(left.low, shown), max(left.high, shown))
        self.balance, self.account, self.rolls, self.change, self.closed = left, Account(), [], None, 0

    def review(self, ended: bool) -> Iterable[Action]:
        if self.closed and self.change and not ended:
            reckoning = self.reckoning()
            reckoning.doubt = UNFINISHED
            yield reckoning


@rules.add("mepps.track", on=Reckoning, sections="4.1 4.2 4.3 4.4 4.5 4.6 4.7 4.8 4.9 15.6")
def follows_the_ledger(referee: Referee, reckoning: Reckoning) -> Fault | None:
    """By the next turn's first move or battle, the track has lost what casualties, checks, strikes and
    time cost.
    """
    shown, expected = reckoning.shown, reckoning.expected
    sums = f"the MePPs track shows {shown}, and should show {expected} ({reckoning.items})"
    if not reckoning.kept:
        return Fault(f"nobody changed the track this turn: {sums}", "unverifiable", ("4.1",))
    if shown > expected.high and referee[Ledger].is_put_right(expected.high):
        return Fault(f"it was put right only after play had gone on: {sums}", "irregular", ("4.1",))
    if shown > expected.high:
        return Fault(sums, sections=("4.1",))
    if shown < expected.low:
        return Fault(f"too much was deducted: {sums}", "irregular", ("4.1",))
    if reckoning.unrolled > 0:
        return Fault(
            f"the log lacks {plural(reckoning.unrolled, 'MePP roll')} ({reckoning.items})",
            "unverifiable",
            ("4.3",),
        )
    if reckoning.surplus > 0:
        return Fault(
            f"nothing called for {plural(reckoning.surplus, 'MePP roll')} ({reckoning.items})",
            "irregular",
            ("4.3",),
        )
    return None
