"""Stacking, judged as a unit stops and again as the phase ends."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Event, Move
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.movement import March
from enforcement.mechanics.setup import UNFINISHED
from enforcement.rules import Action, Procedure, Rules
from gamecore.hexgrid import Hex
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Stack(Action):
    """One side's units in a hex, as the phase ends."""


class Overstacks(Procedure):
    reads: ClassVar[tuple[type[Event], ...]] = (Move,)
    watches = (Action,)

    def begin_phase(self) -> None:
        self.arrivals: dict[Hex, Action] = {}
        """The action that overfilled each hex."""

    def read(self, event: Move) -> Sequence[Action] | None:
        """Eliminating units from an overfull hex is the remedy for it, and needs no battle."""
        unit = self.game.counters[event.units[0]]
        hex = self.state.hex_of(unit) if self.state.is_grave(event.to) else None
        remedy = hex in self.arrivals and hex and self.problem(hex, unit.side)
        return () if remedy and not self._is_a_casualty(unit) else None

    def _is_a_casualty(self, unit: Counter) -> bool:
        if Combat not in self.referee:
            return False
        combat = self.referee[Combat]
        return any(unit in it.starts and combat.owes(it, unit.side) for it in combat.battles[-1:])

    def friends(self, hex: Hex, side: str) -> list[Counter]:
        return [unit for unit in self.state.stacks.get(hex, ()) if unit.side == side]

    def problem(self, hex: Hex, side: str) -> str:
        return self.state.stacking.problem(self.friends(hex, side))

    def apply(self, action: Action) -> None:
        event = action.event
        if (
            isinstance(event, Move)
            and isinstance(hex := event.to, int)
            and len(self.state.stacks.get(hex, ())) > 1
        ):
            stack = self.friends(hex, action.side)
            others = [unit for unit in stack if unit.id not in event.units]
            if self.state.stacking.problem(stack) and not self.state.stacking.problem(others):
                earlier = self.arrivals.get(hex)
                if not (earlier and earlier.event is event and earlier.fouled):
                    self.arrivals[hex] = action

    def review(self, ended: bool) -> Iterable[Action]:
        for hex, arrival in self.arrivals.items():
            reported = any(map(self.referee.has_fouled, _moved(self.referee, arrival.event)))
            if not reported and self.problem(hex, arrival.side):
                binding = ended or (isinstance(arrival, March) and self.state.option("stacking-while-moving"))
                yield Stack(
                    event=arrival.event,
                    units=tuple(self.friends(hex, arrival.side)),
                    places=(hex,),
                    side=arrival.side,
                    doubt="" if binding else UNFINISHED,
                )


def _moved(referee: Referee, event: Event) -> list[Counter]:
    return [referee.game.counters[id] for id in event.units] if isinstance(event, Move) else []


def _stack_made_by(referee: Referee, action: Action) -> list[Counter]:
    """The stack to judge: one that stands as a phase ends, or one that a moving unit has no room in."""
    if isinstance(action, Stack):
        return list(action.units)
    if isinstance(action, March) and action.legs and not action.already_fouled and not action.taken_back:
        _, end, _, _, full = action.legs[-1]
        if isinstance(end, int) and full >> end & 1:
            return [*referee[Overstacks].friends(end, action.side), action.unit]
    return []


@rules.add("stacking.mixture", on=Action)
def keeps_kinds_apart(referee: Referee, action: Action) -> str | None:
    """Units of kinds that may not stack together never share a hex."""
    mixture = (stack := _stack_made_by(referee, action)) and referee.state.stacking.mixture(stack)
    return f"the hex holds {mixture}" if mixture else None


@rules.add("stacking.limit", on=Action)
def keeps_within_the_limit(referee: Referee, action: Action) -> str | None:
    """No hex holds more than a side's stacking limit."""
    excess = (stack := _stack_made_by(referee, action)) and referee.state.stacking.excess(stack)
    return f"the hex is overstacked with {excess}" if excess else None
