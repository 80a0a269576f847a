"""What naval and air combat share: a die for each unit, and the highest wins (12.2, 13.3)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import permutations, product
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Move, Roll, StepChange
from enforcement.mechanics.dice import SurplusRoll
from enforcement.rules import Action, Rules
from enforcement.rulesets.dragon_hermit_kingdom.cyberwar import Commitment, Cyberwar
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debt, Debts, Default
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import AIR, COMMUNIST, FOE, FREE_WORLD
from gamecore.hexgrid import Hex
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()

ABORT = 1
TIE = ""
MOST_DICE = 6
"""For one side, beyond which the order of the dice is taken as it stands."""


@dataclass(eq=False)
class Fight:
    hex: Hex
    rollers: dict[str, list[Counter]]
    extras: dict[str, list[Counter]]
    """Others in the hex, which may be taken to have joined in."""
    dice: dict[str, list[int]] = field(default_factory=lambda: {side: [] for side in FOE})
    edges: Sequence[int] = (0,)
    """What cyberwar may add for the Communists."""
    spare_edges: Sequence[int] = ()
    """What else, by an uncommitted use of China's marker."""

    def wants(self, side: str) -> bool:
        return len(self.dice[side]) < len(self.rollers[side]) + len(self.extras[side])

    def is_rolled(self) -> bool:
        return all(len(self.dice[side]) >= len(self.rollers[side]) for side in FOE)

    def is_aborted(self) -> bool:
        return any(ABORT in self.dice[side] and AIR in self.rollers[side][0].tags for side in FOE)

    def fighters(self, side: str) -> list[Counter]:
        joined = len(self.dice[side]) > len(self.rollers[side])
        return self.rollers[side] + self.extras[side] * joined

    def outcomes(self, bonus: Callable[[Counter], int]) -> dict[str, str]:
        """Each side that may have lost, or TIE, with the scores. The log does not show whose die is whose."""
        best = {side: self._scores(side, bonus) for side in FOE}
        losers: dict[str, str] = {}
        for edge, red, blue in product(self.edges, best[COMMUNIST], best[FREE_WORLD]):
            red, blue = red + max(edge, 0), blue + max(-edge, 0)
            loser = TIE if red == blue else COMMUNIST if red < blue else FREE_WORLD
            losers.setdefault(loser, f"the Communists scored {red} and the Free World {blue}")
        return losers

    def _scores(self, side: str, bonus: Callable[[Counter], int]) -> list[int]:
        dice, bonuses = self.dice[side], [bonus(unit) for unit in self.fighters(side)]
        orders = set(permutations(bonuses, len(dice))) if len(bonuses) <= MOST_DICE else {tuple(bonuses)}
        return sorted({max(map(sum, zip(dice, order, strict=False))) for order in orders})


class Engagement(Action):
    """The first die of a fight."""

    counted = True

    fight: Fight


class Die(Action):
    """A later one."""

    fight: Fight


class Fighting(Part):
    """A fight takes dice until something moves or is lost."""

    reads = (Roll,)
    watches = (Action,)
    default: type[Default]

    def begin_phase(self) -> None:
        self.fight: Fight | None = None
        self.fought: dict[Fight, Debt] = {}

    def opening(self, event: Roll) -> Action | None:
        """The fight of this kind that a die would begin."""
        raise NotImplementedError

    def settle(self, fight: Fight, debt: Debt) -> None:
        """Works the result out from the dice so far."""
        raise NotImplementedError

    def owns(self, action: Engagement) -> bool:
        raise NotImplementedError

    def read(self, event: Roll) -> Sequence[Action] | None:
        if event.dice not in FOE:
            return None
        if self.fight and self.fight.wants(event.dice):
            return [Die(event=event, side=event.dice, fight=self.fight)]
        if self.fight:
            return [SurplusRoll(event=event, side=event.dice, dice=event.dice)]
        action = self.opening(event)
        return [action] if action else None

    def apply(self, action: Action) -> None:
        event = action.event
        if isinstance(action, Engagement) and self.owns(action):
            self.fight = fight = action.fight
            fight.spare_edges = self.referee[Cyberwar].spare_edges(COMMUNIST)
            fight.edges = self.referee[Cyberwar].spend(COMMUNIST)
            unrolled = "the log does not have a die for each unit in the fight"
            self.fought[fight] = self.referee[Debts].owe(
                Debt(self.default, action, unrolled, None, self.at_stake(fight))
            )
        if isinstance(action, (Engagement, Die)) and isinstance(event, Roll):
            if action.fight is self.fight:
                self.fight.dice[event.dice].append(event.values[0])
                if not (debt := self.fought[self.fight]).cause.fouled:
                    self._settle_either_way(self.fight, debt)
        elif isinstance(action, Commitment) and self.fight and action.fouled:
            self.fight.edges = [*self.fight.edges, *self.referee[Cyberwar].spend(COMMUNIST)]
        elif isinstance(event, (Move, StepChange)) or (isinstance(event, Roll) and event.dice not in FOE):
            self.fight = None

    def _settle_either_way(self, fight: Fight, debt: Debt) -> None:
        self.settle(fight, debt)
        if fight.spare_edges:
            edges, debt.shown = fight.edges, debt.ways
            fight.edges = [*edges, *fight.spare_edges]
            self.settle(fight, debt)
            fight.edges = edges

    def at_stake(self, fight: Fight) -> list[Counter]:
        return [unit for side in FOE for unit in (*fight.rollers[side], *fight.extras[side])]


@rules.add("cyberwar.timing", on=Commitment, sections="14.0")
def commits_before_the_dice(referee: Referee, commitment: Commitment) -> str | None:
    """A cyberwar marker is committed before any die of the fight is rolled."""
    fights = (it.fight for it in referee.procedures if isinstance(it, Fighting) and it.fight)
    late = any(not fight.is_rolled() and not fight.is_aborted() for fight in fights)
    following = referee.following()
    opens_another = isinstance(following, Declaration) and following.command == "attacker"
    return "it was committed after the first die of the fight" if late and not opens_another else None
