"""Stacking limits, which both the data check and the referee apply."""

from collections.abc import Collection
from itertools import pairwise

from gamecore.amounts import Number, matches, shown
from gamecore.model import Counter, Game
from gamecore.schema import StackingRules


class Stacking:
    def __init__(self, game: Game) -> None:
        self.rules = rules = game.spec.rules.stacking or StackingRules(size=0)
        units = [counter for counter in game.counters.values() if counter.kind == "unit"]
        self.size: dict[Counter, Number] = {unit: unit.amount(rules.size) or 0 for unit in units}
        self.limit: dict[Counter, Number | None] = {unit: unit.amount(rules.limit) for unit in units}
        self.groups: dict[Counter, frozenset[tuple[int, str]]] = {
            unit: frozenset(
                (at, selector)
                for at, selectors in enumerate(rules.apart)
                for selector in selectors
                if matches([selector], unit.words)
            )
            for unit in units
        }
        traits = {unit: (unit.side, self.size[unit], self.limit[unit], self.groups[unit]) for unit in units}
        examples = {trait: unit for unit, trait in traits.items()}
        self.kinds = list(examples.values())
        """One unit for each way of stacking."""
        self.kind = {unit: self.kinds.index(examples[traits[unit]]) for unit in units}
        self._room: dict[tuple[str | int, ...], list[tuple[int, bool]]] = {}

    def room(self, side: str, stack: Collection[Counter]) -> list[tuple[int, bool]]:
        """Whether one more unit of each of a side's kinds could join the stack."""
        key = (side, *map(self.kind.__getitem__, stack))
        if key not in self._room:
            kinds = ((kind, unit) for kind, unit in enumerate(self.kinds) if unit.side == side)
            self._room[key] = [(kind, not stack or self._fits(unit, stack)) for kind, unit in kinds]
        return self._room[key]

    def _fits(self, unit: Counter, stack: Collection[Counter]) -> bool:
        too_many = self.size[unit] and self.excess([unit, *stack])
        return not too_many and not any(self.mixture([unit, other]) for other in stack)

    def excess(self, units: Collection[Counter]) -> str:
        """Says how these units exceed the limit of one hex; empty if they do not."""
        total = sum(self.size[unit] for unit in units)
        limit = min((limit for unit in units if (limit := self.limit[unit]) is not None), default=total)
        return f"{shown(total)} stacking points, and the limit is {shown(limit)}" if total > limit else ""

    def mixture(self, units: Collection[Counter]) -> str:
        """Names kinds among these units that may not share a hex; empty if there are none."""
        present = sorted(frozenset().union(*(self.groups[unit] for unit in units)))
        for (group, first), (other, second) in pairwise(present):
            if group == other:
                return f"{first} and {second} units, which never stack together"
        return ""

    def problem(self, units: Collection[Counter]) -> str:
        return self.excess(units) or self.mixture(units)
