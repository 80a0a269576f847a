"""Victory points (18.7)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Roll
from enforcement.mechanics.victory import Victory
from enforcement.rules import Action, Rules
from enforcement.rulesets.dragon_hermit_kingdom.chart import FACTORY, Site
from enforcement.rulesets.dragon_hermit_kingdom.commandos import Commandos
from enforcement.rulesets.dragon_hermit_kingdom.overruns import Overruns
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.reinforcements import Reinforcements
from enforcement.rulesets.dragon_hermit_kingdom.strikes import Strikes
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    AIR,
    COMMUNIST,
    FOE,
    FREE_WORLD,
    LAND,
    MISSILE,
    SAM,
    SHIP,
)
from enforcement.wording import plural, side_name

if TYPE_CHECKING:
    from enforcement.referee import Referee

LEAST_ROLL, MOST_ROLL = 2, 12

rules = Rules()


class Resignation(Action):
    pass


class Bounty(Action):
    """A roll for a special target."""

    total: int


class Points(Part, Victory):
    reads = (Declaration, Roll)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.bounties: list[int] = []

    def read(self, event: Declaration | Roll) -> Sequence[Action] | None:
        if isinstance(event, Declaration):
            return [Resignation(event=event, side=event.choice)] if event.command == "resign" else None
        return (
            [Bounty(event=event, activity="victory", total=sum(event.values))]
            if event.dice == "victory"
            else None
        )

    def apply(self, action: Action) -> None:
        super().apply(action)
        if isinstance(action, Bounty) and not action.fouled:
            self.bounties.append(action.total)
        elif isinstance(action, Resignation) and action.event.actor in ("", action.side):
            self.declare(FOE[action.side], f"the {side_name(self.game, action.side)} side resigned")

    def prizes(self, side: str) -> dict[Site, bool]:
        """The sites that a side may score, and whether that is certain. Any unit on the ground occupies one,
        and a ship offshore may.
        """
        others = (unit for word in (AIR, MISSILE, SAM) for unit in self.roster(side, word))
        grounded = self.hexes_of([*filter(self.referee[Overruns].is_exposed, others)])
        occupied = self.state.occupied[side] | grounded & ~self.state.enemies(side)
        hits, offshore = self.referee[Strikes].hits, self.hexes_of(self.fleet(side))
        return {
            site: bool(occupied >> site.hex & 1 or hits.get(site))
            for site in self.chart.sites
            if site.owner != side
            if (occupied | offshore) >> site.hex & 1 or site in hits or self.state.start.has_past
        }

    def _kills(self, side: str) -> int:
        rows = {nation.lower(): cells for nation, cells in self.game.tables["victory"].rows.items()}
        return sum(
            int(rows[self.game.spec.factions[unit.faction].name.lower()][column])
            for column, word in enumerate((LAND, SHIP))
            for unit in self.roster(FOE[side], word)
            if not self.state.steps(unit) or self.referee[Reinforcements].is_returning(unit)
        )

    def score(self, side: str) -> tuple[int, int]:
        """The least and the most that the log allows."""
        least, most = (points + self._kills(side) for points in self.referee[Commandos].points[side])
        late = (it for it in self.referee.upcoming() if isinstance(it, Roll) and it.dice == "victory")
        rolls = [*self.bounties, *(sum(roll.values) for roll in late)]
        for site, certain in sorted(self.prizes(side).items(), key=lambda it: not it[1]):
            if site.kind == FACTORY:
                least, most = least + site.value * certain, most + site.value
            elif rolls:
                least, most = least + rolls[0], most + rolls.pop(0)
            else:
                least, most = least + LEAST_ROLL * certain, most + MOST_ROLL
        return least, most

    def begin_phase(self) -> None:
        if not self.is_over():
            return
        red, blue = self.score(COMMUNIST), self.score(FREE_WORLD)
        shown = [" to ".join(map(str, dict.fromkeys(score))) for score in (red, blue)]
        tally = f"the Communists have {shown[0]} victory points and the Free World {shown[1]}"
        if red[0] > blue[1] or blue[0] > red[1]:
            self.declare(COMMUNIST if red[0] > blue[1] else FREE_WORLD, tally, "18.7")
        elif len({*red, *blue}) == 1:
            self.declare("draw", tally, "18.7")
        else:
            self.leave_open(f"{tally}, by hits and rolls that the log does not show", "18.7")


@rules.add("victory.rolls", on=Bounty, sections="18.7 4.0", verdict="irregular", rests_on=("map",))
def rolls_once_a_target(referee: Referee, bounty: Bounty) -> str | None:
    """Each special target that was bombed or is occupied gives two dice of points, and the side with more
    points wins.
    """
    points = referee[Points]
    earned = sum(site.kind != FACTORY for site in points.prizes(FREE_WORLD))
    return (
        f"the roll does not count: {plural(earned, 'special target')} scored"
        if len(points.bounties) >= earned
        else None
    )


@rules.add("victory.resign", on=Resignation, verdict="irregular")
def resigns_for_itself(referee: Referee, resignation: Resignation) -> str | None:
    """A player resigns only for their own side."""
    own = resignation.event.actor in ("", resignation.side)
    return None if own else "a player resigned for the other side, which has no effect"
