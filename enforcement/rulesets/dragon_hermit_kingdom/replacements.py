"""Replacements (10.1, 10.2, 18.2, 18.4)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from enforcement.events import Event, Move, StepChange
from enforcement.mechanics.movement import Movement
from enforcement.mechanics.supply import Supplied
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.commandos import Commandos
from enforcement.rulesets.dragon_hermit_kingdom.cyberwar import Cyberwar
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.reinforcements import Reinforcements
from enforcement.rulesets.dragon_hermit_kingdom.supply import Lines
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    ARTILLERY,
    COMMUNIST,
    CYBERWAR,
    FREE_WORLD,
    SPECIAL_FORCES,
)
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

POINTS = {COMMUNIST: 3, FREE_WORLD: 2}

rules = Rules()


class Rebuilding(Action):
    """A step regained, or a unit taken out of the dead pile. `places` is where it then is."""

    revived: bool


class Adjustment(Action):
    """A unit turned over or put back while its owner decides what to rebuild, or turned over in the dead
    pile.
    """


class Overspending(Action):
    spent: int


class Replacements(Part):
    watches = (Rebuilding, Adjustment)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self._spent: dict[tuple[int, str], int] = {}
        """By turn and side, before this phase."""

    def begin_phase(self) -> None:
        self.before: dict[Counter, int] = {}
        """The steps that each rebuilt unit had."""
        self._latest: dict[str, Event] = {}

    def gain(self, event: Event, unit: Counter) -> Action | None:
        revived = not self.state.steps(unit)
        if revived and isinstance(event, StepChange):
            return Adjustment(event=event, units=(unit,), side=unit.side)
        place = event.to if isinstance(event, Move) else self.state.places.get(unit)
        places = (place,) if place else ()
        return Rebuilding(
            event=event, units=(unit,), places=places, side=unit.side, activity="replace", revived=revived
        )

    def loss(self, event: Event, unit: Counter) -> Action | None:
        if (
            unit in self.before
            or not self.state.steps(unit)
            or self.referee[Reinforcements].is_returning(unit)
        ):
            return Adjustment(event=event, units=(unit,), side=unit.side)
        return None

    def apply(self, action: Rebuilding | Adjustment) -> None:
        unit = action.units[0]
        if isinstance(action, Rebuilding):
            self.before.setdefault(unit, 0 if action.revived else self.referee.before[unit][1])
            if not action.fouled:
                self._latest[unit.side] = action.event
            if action.revived and unit.type == CYBERWAR:
                self.referee[Cyberwar].restore(unit)
            elif action.revived:
                self.referee[Movement].arrivals[unit.id] = self.state.turn + 1
                self.referee[Reinforcements].rebuilt[unit] = True
        elif self.state.steps(unit) == self.before.get(unit):
            self.referee.withdraw(unit, Rebuilding)

    def cost(self, unit: Counter) -> int:
        """A unit that died at full strength shows that face until its owner turns it over."""
        steps = self.state.steps(unit)
        if steps > 1 and not self.before[unit]:
            following = next(
                (it for it in self.referee.upcoming() if unit in self.referee.units_in(it)), None
            )
            steps -= isinstance(following, StepChange)
        return 0 if self.referee.has_fouled(unit) else max(0, steps - self.before[unit])

    def spent(self, side: str) -> int:
        earlier = self._spent.get((self.state.turn, side), 0)
        return earlier + sum(self.cost(unit) for unit in self.before if unit.side == side)

    def review(self, ended: bool) -> Iterable[Action]:
        for side, event in self._latest.items():
            if (spent := self.spent(side)) > POINTS[side]:
                units = tuple([unit for unit in self.before if unit.side == side and self.cost(unit)])
                yield Overspending(
                    event=event, units=units, side=side, doubt="" if ended else self.doubt(ended), spent=spent
                )

    def end_phase(self) -> None:
        self._spent |= {(self.state.turn, side): min(self.spent(side), POINTS[side]) for side in self._latest}


@rules.add("replacement.eligible", on=Rebuilding, sections="10.1 10.2 17.5 18.4", rests_on=("map",))
def may_be_rebuilt(referee: Referee, action: Rebuilding) -> str | Fault | None:
    """A unit is rebuilt only in supply and outside enemy zones of control; artillery and lost commandos never
    are.
    """
    unit, state = action.units[0], referee.state
    if unit.type == ARTILLERY:
        return Fault("artillery is never rebuilt", sections=("18.4",))
    if action.revived and unit in referee[Commandos].lost:
        return Fault("it was eliminated for good", sections=("17.5",))
    if action.revived or not (hex := state.hex_of(unit)) or unit in state.lifted:
        return None
    if state.enemy_zoc(unit.side) >> hex & 1 and unit.type != SPECIAL_FORCES:
        return "it is in an enemy zone of control"
    lines = referee[Lines]
    return (
        "it is out of supply"
        if Supplied.NO in (lines.status(unit), lines.cut_off(unit.side).get(unit))
        else None
    )


@rules.add("replacement.next-turn", on=Rebuilding, sections="10.2 5.1")
def waits_a_turn(referee: Referee, action: Rebuilding) -> str | None:
    """A unit brought back from the dead pile waits to arrive as a reinforcement of the next turn."""
    early = action.revived and any(isinstance(place, int) for place in action.places)
    return "it must wait off the map until next turn" if early else None


@rules.add("replacement.points", on=Overspending, sections="10.1 18.2 18.4")
def keeps_within_its_points(referee: Referee, action: Overspending) -> str:
    """Each step or one-sided counter costs a point, of three a turn, or two for the Free World."""
    return f"the side spent {action.spent} replacement points, and has {POINTS[action.side]} a turn"
