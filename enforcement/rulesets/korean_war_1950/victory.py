"""Objectives and the victory check (R2)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.mechanics.victory import Victory
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, UN, Reader, Reading
from enforcement.rulesets.korean_war_1950.tracks import VP
from enforcement.wording import side_name
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

WINNING_POINTS = 21
USE = "use objectives"

rules = Rules()


class Posting(Action):
    """An objective drawn, or moved after it was drawn."""

    is_draw: bool


class Lifting(Action):
    """An objective returned to its cup by `side`: a claim, or the removal of the enemy's."""


class Objectives(Step):
    handles = frozenset({"objective"})
    watches = (Posting, Lifting)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.used: set[str] = set()
        """The sides that have drawn or removed one."""
        self.new: set[Counter] = set()

    def begin_phase(self) -> None:
        """The check may be finished after Next phase."""
        if not self.state.phase.optional:
            self.used, self.new = set(), set()

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        side, units, is_draw = counter.side, (counter,), start in self.ledger.cups
        if end in self.ledger.cups and isinstance(start, int):
            side = FOE[side] if self.field.troops_in(start, FOE[side]) else side
            return [Lifting(event=event, units=units, places=(start,), side=side, activity=USE)]
        if (is_draw and self._is_check_due()) or counter in self.new:
            return [
                Posting(event=event, units=units, places=(end,), side=side, activity=USE, is_draw=is_draw)
            ]
        return None

    def _is_check_due(self) -> bool:
        """Whether a draw is meant for the victory check, wherever the tracker is, and for no random event."""
        reader, battle = self.referee[Reader], self.referee[Combat].battle
        is_fighting = battle and self.state.hex_of(battle.chit)
        return self.state.phase.id in ("r1", "r2") or not (is_fighting or reader.lapse or reader.arrears)

    def apply(self, action: Posting | Lifting) -> None:
        chit = action.units[0]
        if isinstance(action, Posting):
            self.used.add(action.side)
            self.new.add(chit)
            if not action.is_draw and not action.fouled:
                self.referee.withdraw(chit, Posting)
        elif action.side == chit.side:
            self.war.score(action, chit.side, int(chit.value("points")), "an objective", "objectives")
        else:
            self.used.add(action.side)


class Victories(Victory):
    def begin_phase(self) -> None:
        if not self.is_over():
            return
        points, goal = int(self.state.variables[VP]), int(self.state.option("communist-goal", 0))
        winner = COMMUNIST if -points >= max(1, goal) else UN if goal or points else "draw"
        leader = (
            f"{abs(points)} {side_name(self.game, UN if points > 0 else COMMUNIST)} VP" if points else "no VP"
        )
        reason = f"the game ended with {leader}{f' against a Communist goal of {goal}' * bool(goal)}"
        last_turn = self.game.moments[self.state.moment - 1].turn
        self.declare(winner, f"{reason}, under the stand-in rule “The end”", "R2", turn=last_turn)

    def end_phase(self) -> None:
        points = int(self.state.variables[VP])
        if USE in self.state.phase.does and abs(points) >= WINNING_POINTS:
            winner = UN if points > 0 else COMMUNIST
            self.declare(winner, f"the {side_name(self.game, winner)} side has {WINNING_POINTS} VP", "R2")


@rules.add("objective.place", on=Posting, sections="R2 VP", rests_on=("objectives",))
def objective_is_placed_ahead(referee: Referee, action: Posting) -> str | None:
    """A side draws one objective a turn, for a town or city that it does not control."""
    objectives, place = referee[Objectives], action.places[0]
    if action.is_draw and action.side in objectives.used:
        return "the side has already drawn or removed an objective this turn"
    open_hexes = objectives.field.towns & ~objectives.field.held[action.side]
    astray = isinstance(place, int) and not open_hexes >> place & 1
    return "an objective goes in a town or city that its side does not control" if astray else None


@rules.add("objective.lift", on=Lifting, sections="R2 VP", rests_on=("objectives",))
def objective_is_taken_on_the_ground(referee: Referee, action: Lifting) -> str | None:
    """An objective is claimed, or removed by the enemy in place of a draw, by a unit in its hex."""
    objectives, chit = referee[Objectives], action.units[0]
    if chit in objectives.new:
        return "it was placed in this same phase"
    if not objectives.field.troops_in(action.places[0], action.side):
        return "no unit stands on it"
    twice = action.side != chit.side and action.side in objectives.used
    return "the side has already drawn or removed an objective this turn" if twice else None
