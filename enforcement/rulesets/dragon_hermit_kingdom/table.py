"""Shares out each drag and loss among the parts of the game."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from enforcement.events import Move, StepChange
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.movement import Movement
from enforcement.mechanics.stray import Slips, Strays
from enforcement.rules import Action, Procedure
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debts
from enforcement.rulesets.dragon_hermit_kingdom.overruns import Overruns
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.stacking import Stacks
from enforcement.rulesets.dragon_hermit_kingdom.terms import LAND
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee


class Table(Procedure):
    """Only land units ashore hold ground, so the rest are lifted out of the referee's stacks (8.0, 9.2)."""

    reads = (Move, StepChange)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        for unit in self.game.counters.values():
            if unit.kind == "unit" and LAND not in unit.tags:
                self.state.lift(unit)

    @cached_property
    def _parts(self) -> list[Part]:
        return [it for it in self.referee.procedures if isinstance(it, Part)]

    @cached_property
    def _draggers(self) -> list[Part]:
        return [part for part in self._parts if type(part).drag is not Part.drag]

    def read(self, event: Move | StepChange) -> Sequence[Action] | None:
        if "setup" in self.state.phase.does or (isinstance(event, Move) and event.to is None):
            return None
        if mended := self.referee[Slips].read(event):
            return mended
        ids = event.units if isinstance(event, Move) else (event.unit,)
        counters = [self.game.counters[id] for id in ids]
        actions, combat = list[Action](), self.referee[Combat]
        troops = [unit for unit in counters if LAND in unit.tags and unit not in self.state.lifted]
        fighting = troops and self._could_be_battle(event, troops[0])
        if fighting and (tolls := combat.read(_only(event, troops))) is not None:
            actions, counters = [*tolls], [unit for unit in counters if unit not in troops]
        unexplained = []
        for unit in counters:
            if action := self._explain(event, unit):
                actions.append(action)
            else:
                unexplained.append(unit)
        if unexplained and self.state.is_loss(event):
            actions += self.referee[Strays].read(_only(event, unexplained))
        return sorted(actions, key=lambda action: not action.activity)

    def _could_be_battle(self, event: Move | StepChange, unit: Counter) -> bool:
        """A loss is rather the result of a later roll, or the late remedy for overstacking."""
        battles, losing = self.referee[Combat].battles, self.state.is_loss(event)
        if "attack" not in self.state.phase.does:
            return bool(battles) and not (losing and self.referee[Debts].loss(event, unit))
        return bool(battles) or not (losing and self.referee[Stacks].loss(event, unit))

    def _explain(self, event: Move | StepChange, unit: Counter) -> Action | None:
        start = self.state.origin_of(unit)
        if start is None or (isinstance(event, Move) and start == event.to):
            return None
        if self.state.is_loss(event):
            # A loss that a roll allows but does not demand is rather the work of an overrun.
            first = [] if self.referee[Debts].demands(event) else [self.referee[Overruns]]
            found = next(filter(None, (part.loss(event, unit) for part in (*first, *self._parts))), None)
            if found or any(part.threatens(unit) for part in self._parts):
                return found
            return self.referee[Debts].wrong_loss(event, unit)
        if isinstance(event, StepChange) or self.state.is_grave(start):
            return next(filter(None, (part.gain(event, unit) for part in self._parts)), None)
        assert event.to is not None
        for part in self._draggers:
            if action := part.drag(event, unit, start, event.to):
                return action
        return self.referee[Movement].march(event, unit, start, event.to) if unit.kind == "unit" else None


def _only(event: Move | StepChange, units: list[Counter]) -> Move | StepChange:
    if isinstance(event, StepChange) or len(units) == len(event.units):
        return event
    return replace(event, units=tuple([unit.id for unit in units]))
