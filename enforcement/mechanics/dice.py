"""Rolls that set a variable, such as the weather."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Roll, ValueChange
from enforcement.mechanics.sequence import Sequence as SequenceOfPlay
from enforcement.rules import Action, Fault, Procedure, Rules

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Determination(Action):
    """A variable decided by a roll, or set in place of one."""

    dice: str
    value: str
    rolled: bool


class SurplusRoll(Action):
    """A roll that nothing called for."""

    dice: str


class MissingRoll(Action):
    dice: str


class Dice(Procedure):
    reads = (Roll, ValueChange)
    watches = (Determination, SurplusRoll)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.due: set[str] = set()
        """Dice whose phase has come, and which have not been rolled."""
        self.decided = {name: str(value) for name, value in self.state.variables.items()}
        """Each variable's value by the rules, though the table may show another."""

    def begin_phase(self) -> None:
        phase, dice = self.state.phase, self.game.spec.dice
        if "move" in phase.does or "attack" in phase.does:
            for id in sorted(self.due):
                if not self._comes_next(id):
                    self._miss(id)
        self.due.update(id for id in phase.does if id in dice and dice[id].sets and not self.state.mid_phase)

    def _comes_next(self, id: str) -> bool:
        """Whether the players remember the roll before anything depends on it."""
        for event in self.referee.upcoming():
            if isinstance(event, (Roll, ValueChange)):
                return (
                    event.dice == id
                    if isinstance(event, Roll)
                    else event.name == self.game.spec.dice[id].sets
                )
            if hasattr(event, "units") or hasattr(event, "unit"):
                return False
        return False

    def _miss(self, id: str) -> None:
        name = self.game.spec.dice[id].sets
        self.due.remove(id)
        self.state.set_variable(
            name, self.state.variables[name], or_else=tuple(self.game.spec.variables[name].values)
        )
        self.referee.report(MissingRoll(event=self.referee.event, dice=id))

    def read(self, event: Roll | ValueChange) -> Sequence[Action] | None:
        if isinstance(event, ValueChange):
            id = next((id for id, dice in self.game.spec.dice.items() if dice.sets == event.name), None)
            return (
                [Determination(event=event, side=event.actor, dice=id, value=str(event.value), rolled=False)]
                if id
                else None
            )
        if not self.game.spec.dice[event.dice].sets:
            return None
        roll = Determination(
            event=event, activity=event.dice, dice=event.dice, value=self.shown_by(event), rolled=True
        )
        sequence = self.referee[SequenceOfPlay]
        in_time = event.dice in self.due or (self.state.mid_phase and sequence.allows("", event.dice))
        if in_time or (not sequence.allows("", event.dice) and sequence.chance_for(roll) is not None):
            return [roll]
        return [SurplusRoll(event=event, side=event.actor, dice=event.dice)]

    def is_put_back(self, name: str) -> bool:
        """Whether the next event sets a variable back to its proper value."""
        following = self.referee.following()
        return (
            isinstance(following, ValueChange)
            and following.name == name
            and following.value == self.decided[name]
        )

    def shown_by(self, roll: Roll) -> str:
        dice = self.game.spec.dice[roll.dice]
        return dice.results[sum(roll.values) - dice.count * dice.lowest]

    def apply(self, action: Determination | SurplusRoll) -> None:
        name = self.game.spec.dice[action.dice].sets
        if isinstance(action, Determination):
            self.due.discard(action.dice)
            if action.rolled or not (action.fouled or self.is_put_back(name)):
                self.decided[name] = action.value
            self.state.set_variable(name, action.value)
        elif name and isinstance(action.event, Roll):
            # The table now shows the new roll, and the players may go by either.
            before = self.decided[name]
            others = (before, *self.state.doubtful.get(name, ()))
            self.state.set_variable(name, self.shown_by(action.event), or_else=others)


@rules.add("dice.result", on=Determination)
def follows_the_roll(referee: Referee, action: Determination) -> str | Fault | None:
    """What a die decides is changed only by that die, in its phase."""
    state, dice = referee.state, referee[Dice]
    name = referee.game.spec.dice[action.dice].sets
    label = (referee.game.spec.variables[name].name or name).lower()
    doubtful = state.doubtful.get(name, ())
    if action.rolled or action.value in doubtful or dice.is_put_back(name):
        return None
    if action.dice in dice.due or state.mid_phase:
        return Fault(f"the {label} was set to {action.value} with no roll in the log", "unverifiable")
    right = dice.decided[name]
    return (
        None
        if action.value == right
        else f"the {label} was set to {action.value}, but it is {right} this turn"
    )


@rules.add("dice.missing", on=MissingRoll, verdict="unverifiable")
def is_rolled(referee: Referee, missing: MissingRoll) -> str:
    """A roll that is left out leaves its result open."""
    name = referee.game.spec.dice[missing.dice].name or missing.dice
    return f"the log has no {name.lower()} roll, so whatever any result would allow is accepted"


@rules.add("dice.surplus", on=SurplusRoll, verdict="irregular")
def is_rolled_once(referee: Referee, surplus: SurplusRoll) -> str:
    """A die is rolled only when a rule calls for it."""
    name = referee.game.spec.dice[surplus.dice].name or surplus.dice
    values = ", ".join(map(str, surplus.event.values)) if isinstance(surplus.event, Roll) else ""
    return f"a {name.lower()} roll of {values} was made that nothing called for"
