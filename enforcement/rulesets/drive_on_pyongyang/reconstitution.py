"""Reconstitution turns, and the recovery of reduced units at their end (9)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Move, Roll, StepChange
from enforcement.mechanics.battle import Attack
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.movement import March
from enforcement.mechanics.results import Results
from enforcement.mechanics.sequence import Sequence as SequenceOfPlay
from enforcement.mechanics.stray import Stray, Strays
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.reorganization import Reorganization
from enforcement.rulesets.drive_on_pyongyang.supply import Lines
from enforcement.rulesets.drive_on_pyongyang.terms import COALITION, PLAYER_TURNS, total
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

MANDATORY, DISCRETIONARY, UNKNOWN = "mandatory", "discretionary", "unknown"
RESPITE = 4
"""Turns from a reconstitution to the next check."""

rules = Rules()


class Check(Action):
    """The roll, or the call for a discretionary turn in its place."""


class MissingCheck(Action):
    pass


class Recovery(Action):
    pass


class Reconstitution(Procedure):
    reads = (Roll, Declaration)
    watches = (Check,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        state, marked = self.state, int(self.state.variables["next-check"])
        known = state.turn <= marked and not (state.start.has_past and state.turn >= RESPITE)
        self.due = {marked} if known else set(range(state.turn, state.turn + RESPITE + 1))
        """The turns on which the next check may fall."""
        self.kind = ""
        """Of this turn's reconstitution, if it is one."""
        self.resting: dict[Counter, str] = {}
        """Why each unit that began the turn reduced may not recover; empty if it may."""
        self._battles_before = 0
        self._new_turn()
        if state.phase.id != "opening" and state.turn in self.due:
            self.kind, self.due = UNKNOWN, set(range(state.turn + 1, state.turn + RESPITE + 1))

    def _new_turn(self) -> None:
        state = self.state
        self.last_turn, self.kind = (self.kind, self.resting), ""
        self.resting = {unit: "" for unit in state.units(COALITION) if state.losses[unit]}
        self._stations = {unit: state.places[unit] for unit in self.resting}

    def begin_phase(self) -> None:
        if self.state.phase.id == "opening" and self.state.moment != self.state.start.moment:
            self._new_turn()

    def read(self, event: Roll | Declaration) -> Sequence[Action] | None:
        if (event.dice if isinstance(event, Roll) else event.command) not in (
            "reconstitution",
            "reconstitute",
        ):
            return None
        turn = self.state.turn
        if isinstance(event, Declaration) and self.kind == DISCRETIONARY:
            return ()  # The button was pressed twice.
        if turn + 1 in self.due and self.state.phase.id in ("north-second", "echelon", "closing"):
            return [Check(event=event, activity="reconstitute")]
        if turn in self.due or isinstance(event, Declaration):
            return [Check(event=event, side=COALITION)]
        return [SurplusRoll(event=event, side=COALITION, dice=event.dice)]

    def apply(self, check: Check) -> None:
        called = isinstance(check.event, Declaration)
        self.kind = DISCRETIONARY if called else MANDATORY if total(check.event) >= 5 else ""
        self.due = {self.state.turn + (RESPITE if self.kind else 1)}

    def _is_missed(self) -> bool:
        return self.state.phase.id == "coalition-second" and self.state.turn in self.due

    def review(self, ended: bool) -> Iterable[Action]:
        if ended and self._is_missed() and self.state.turn == max(self.due):
            yield MissingCheck(event=self.referee.event, side=COALITION)

    def end_phase(self) -> None:
        state, turn = self.state, self.state.turn
        if self._is_missed():
            history = self.referee[Combat].history
            fought = any(
                it.attackers and it.action.side == COALITION for it in history[self._battles_before :]
            )
            self.kind = "" if fought else UNKNOWN
            self.due = (self.due - {turn}) | ({turn + 1} if fought else {turn + 1, turn + RESPITE})
        if state.phase.id not in PLAYER_TURNS[:2]:
            self._battles_before = len(self.referee[Combat].history)
        if self.kind or turn in self.due:
            self._watch_the_resting()

    def _watch_the_resting(self) -> None:
        for unit in self.resting:
            if self.state.places.get(unit) != self._stations[unit]:
                self.resting[unit] = "it did not stay in its hex"
            elif not self.referee[Lines].is_overland(unit):
                self.resting[unit] = "it was not in overland supply throughout the turn"


class Recoveries(Strays):
    """A step that a unit regains, unless that mends a slip."""

    watches = (Stray, Recovery)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.wronged: set[Counter] = set()
        """Units that may have lost a step by mistake."""
        self._battles = 0

    def apply(self, action: Stray | Recovery) -> None:
        if isinstance(action, Stray):
            self.wronged.update(action.units)
        else:
            self.wronged.difference_update(action.units)

    def end_phase(self) -> None:
        for battle in self.referee[Combat].history[self._battles :]:
            if not battle.readings or self.referee[Results].problems(battle)[1]:
                self.wronged.update(unit for unit, steps in battle.lost.items() if steps)
        self._battles = len(self.referee[Combat].history)

    def read(self, event: Move | StepChange) -> Sequence[Action]:
        if (
            isinstance(event, StepChange)
            and event.losses < self.state.losses[unit := self.game.counters[event.unit]]
        ):
            hex = self.state.hex_of(unit)
            if not hex or unit in self.referee[Reorganization].came:
                return ()
            mending = unit in self.wronged or (self.state.start.has_past and not self.referee.actions)
            doubt = "it may be giving back a step that was lost by mistake" * mending
            return [Recovery(event=event, units=(unit,), places=(hex,), side=unit.side, doubt=doubt)]
        return super().read(event)


@rules.add("reconstitution.check", on=Check, sections="9.4")
def is_called_in_place_of_a_roll(referee: Referee, check: Check) -> str | None:
    """A discretionary reconstitution is called only in place of a roll that is due."""
    due = referee[Reconstitution].due
    return None if referee.state.turn in due else f"no check is due until turn {min(due)}"


@rules.add("reconstitution.missing", on=MissingCheck, sections="9.2", verdict="unverifiable")
def is_checked(referee: Referee, missing: MissingCheck) -> str:
    """From turn 4 the Coalition rolls each turn until it reconstitutes, then not for three turns."""
    return "a reconstitution check was due, and the log has none"


@rules.add("reconstitution.move", on=March, sections="9.3 9.4")
def barely_moves(referee: Referee, march: March) -> Fault | None:
    """No Coalition unit moves on a mandatory reconstitution turn, or more than one hex on a
    discretionary one.
    """
    kind = referee[Reconstitution].kind
    if march.side != COALITION or march.already_fouled or not march.legs:
        return None
    if kind == MANDATORY:
        return Fault("nobody moves on a mandatory reconstitution turn", sections=("9.3",))
    if kind == DISCRETIONARY:
        start, end, *_ = march.legs[0]
        one_hex = isinstance(start, str) or (isinstance(end, int) and referee.game.grid.touch(start, end))
        if march.legs[1:] or not one_hex:
            return Fault(
                "a unit moves only one hex on a discretionary reconstitution turn", sections=("9.4",)
            )
    return None


@rules.add("reconstitution.attack", on=Attack, sections="9.3 9.4 17.5")
def does_not_attack(referee: Referee, attack: Attack) -> str | None:
    """No Coalition unit attacks on a reconstitution turn."""
    kind = referee[Reconstitution].kind
    resting = attack.side == COALITION and attack.units and kind in (MANDATORY, DISCRETIONARY)
    return f"nobody attacks on a {kind} reconstitution turn" if resting else None


@rules.add("recovery.eligible", on=Recovery, sections="9.5")
def has_rested(referee: Referee, recovery: Recovery) -> str | Fault | None:
    """A Coalition unit recovers as a reconstitution turn ends, if it began it reduced and stayed put in
    overland supply.
    """
    state, unit, rest = referee.state, recovery.units[0], referee[Reconstitution]
    if unit.side != COALITION:
        return "North Korean units never recover"
    if state.phase.id in ("north-second", "echelon", "closing"):
        kind, resting = rest.kind, rest.resting
    elif (
        state.phase.id in ("opening", "coalition-first") and state.moment not in referee[SequenceOfPlay].taken
    ):
        kind, resting = rest.last_turn
        if state.start.has_past and state.turn == referee.game.moments[state.start.moment].turn:
            return Fault("the log does not show the turn in which it rested", "unverifiable")
    else:
        return "units recover only at the end of a turn"
    if not kind:
        return "the Coalition did not reconstitute in that turn"
    return resting.get(unit, "it began the turn at full strength") or None
