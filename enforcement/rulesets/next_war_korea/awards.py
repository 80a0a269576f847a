"""The victory points that intervention levels and optional rules cost (15.0, 16.2.1.2)."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from enforcement.rules import Procedure, Rules
from enforcement.rulesets.next_war_korea.politics import NATIONS, Opening, Politics
from enforcement.rulesets.next_war_korea.terms import FULL_INTERVENTION, row, text
from enforcement.rulesets.next_war_korea.theatre import Theatre
from enforcement.wording import side_name

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Awards(Procedure):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        self._prices: dict[str, list[tuple[str, list[int]]]] = defaultdict(list)
        """By side, each choice that gives it points, with those for each of its levels."""
        for choice in self.game.tables["awards"].rows:
            cells = row(self.game, "awards", choice)
            self._prices[cells["To"]].append((choice, [int(word) for word in cells["VP"].split()]))

    def total(self, side: str, *, at_most: bool = False) -> int:
        """The victory points that the choices give a side, or may yet give it."""
        theatre, total = self.theatre, 0
        for choice, points in self._prices[side]:
            nation = choice.removesuffix(" in All In")
            if nation not in NATIONS:
                if theatre.uses(choice):
                    total += points[0] * (self._f35cs(at_most) if choice == "f-35c" else 1)
            elif not (level := int(self.state.variables[nation])):
                continue
            elif nation != choice:
                total += points[0] * (theatre.scenario == "all-in")
            elif nation == "cw":
                charged = theatre.advanced or (at_most and theatre.uses("coalition"))
                total += points[level - 1] * (1 + theatre.uses("coalition")) * charged
            elif nation == "jp":
                # Its troops are paid for in the standard game too (7.1.5).
                charged = theatre.advanced or (level == FULL_INTERVENTION and theatre.scenario == "all-in")
                total += points[level - 1] * (
                    at_most or (charged and not self.referee[Politics].japan_is_roused())
                )
            else:
                total += points[level - 1] * theatre.advanced
        return total

    def _f35cs(self, at_most: bool) -> int:
        """Each is paid for (15.2), though later wings bring theirs in during play."""
        fleet = [it for it in self.theatre.of_type["aircraft"] if text(it, "model") == "F-35C"]
        return (
            len(fleet) if at_most else max(1, sum(self.state.places.get(it) == "carrier-air" for it in fleet))
        )

    def dearest(self, side: str) -> int:
        """What all the choices together would give."""
        return sum(points[-1] for _, points in self._prices[side])


@rules.add("politics.awards", on=Opening, sections="16.2.1.2 15.0", verdict="irregular")
def pays_for_choices(referee: Referee, opening: Opening) -> str | None:
    """Each intervention level and optional rule adds its victory points to a side's track."""
    for side in referee.game.spec.sides:
        owed, shown = referee[Awards].total(side), int(referee.state.variables[f"vp-{side}"])
        if shown < owed:
            name = side_name(referee.game, side)
            return f"the choices give the {name} side {owed} VP, but its track shows {shown}"
    return None
