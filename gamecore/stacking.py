"""Stacking limits, which both the data check and the referee apply."""

from collections.abc import Collection
from itertools import pairwise

from gamecore.amounts import Number, matches, number, shown
from gamecore.model import Counter, Game
from gamecore.schema import Share, StackingRules


class Stacking:
    def __init__(self, game: Game) -> None:
        self.rules = rules = game.spec.rules.stacking or StackingRules(size=0)
        units = [counter for counter in game.counters.values() if counter.kind == "unit"]
        self.size: dict[Counter, Number] = {unit: unit.amount(rules.size) or 0 for unit in units}
        self.limit: dict[Counter, Number | None] = {
            unit: None if rules.forms else unit.amount(rules.limit) for unit in units
        }
        self._names = {id: faction.name for id, faction in game.spec.factions.items()}
        self._shares = {unit: tuple([_share(form, unit) for form in rules.forms]) for unit in units}
        self.groups: dict[Counter, frozenset[tuple[int, str]]] = {
            unit: frozenset(
                (at, selector)
                for at, selectors in enumerate(rules.apart)
                for selector in selectors
                if matches([selector], unit.words)
            )
            for unit in units
        }
        traits = {
            unit: (unit.side, self.size[unit], self.limit[unit], self.groups[unit], self._shares[unit])
            for unit in units
        }
        examples = {trait: unit for unit, trait in traits.items()}
        self.kinds = list(examples.values())
        """One unit for each way of stacking."""
        self.kind = {unit: self.kinds.index(examples[traits[unit]]) for unit in units}
        self._room: dict[tuple[str | int, ...], list[tuple[int, bool]]] = {}

    def room(self, side: str, stack: Collection[Counter]) -> list[tuple[int, bool]]:
        """Whether one more unit of each of a side's kinds could join the stack."""
        key: tuple[str | int, ...] = (side, *map(self.kind.__getitem__, stack))
        if key not in self._room:
            kinds = ((kind, unit) for kind, unit in enumerate(self.kinds) if unit.side == side)
            self._room[key] = [(kind, not stack or self._fits(unit, stack)) for kind, unit in kinds]
        return self._room[key]

    def _fits(self, unit: Counter, stack: Collection[Counter]) -> bool:
        too_many = self.size[unit] and self.excess([unit, *stack])
        return not too_many and not any(self.mixture([unit, other]) for other in stack)

    def excess(self, units: Collection[Counter]) -> str:
        """Says how these units exceed the limit of one hex; empty if they do not."""
        if self.rules.forms:
            excesses = [self._excess_in(form, units) for form in self._forms_for(units)]
            return min(excesses, key=bool, default="")
        total = sum(self.size[unit] for unit in units)
        limit = min((limit for unit in units if (limit := self.limit[unit]) is not None), default=total)
        return f"{shown(total)} stacking points, and the limit is {shown(limit)}" if total > limit else ""

    def _forms_for(self, units: Collection[Counter]) -> list[int]:
        """Those that have a share for each of the units."""
        forms = range(len(self.rules.forms))
        return [form for form in forms if all(self._shares[unit][form] is not None for unit in units)]

    def _excess_in(self, form: int, units: Collection[Counter]) -> str:
        for at, share in enumerate(self.rules.forms[form]):
            total = sum(self.size[unit] for unit in units if self._shares[unit][form] == at)
            if total > number(share.limit):
                kinds = share.name or " or ".join(share.who)
                return f"{shown(total)} stacking points of {kinds}, and the limit is {share.limit}"
        return ""

    def mixture(self, units: Collection[Counter]) -> str:
        """Names kinds among these units that may not share a hex; empty if there are none."""
        if self.rules.forms and len(units) > 1 and not self._forms_for(units):
            return f"{' and '.join(unit.name for unit in units)}, which never stack together"
        present = sorted(frozenset().union(*(self.groups[unit] for unit in units)))
        for (group, first), (other, second) in pairwise(present):
            if group == other:
                first, second = (self._names.get(word) or word for word in (first, second))
                return f"{first} and {second} units, which never stack together"
        return ""

    def problem(self, units: Collection[Counter]) -> str:
        return self.excess(units) or self.mixture(units)


def _share(form: list[Share], unit: Counter) -> int | None:
    return next((at for at, share in enumerate(form) if matches(share.who, unit.words)), None)
