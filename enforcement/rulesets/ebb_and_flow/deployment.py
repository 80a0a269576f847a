"""The Communist free set-up (3.4), and the placing of units on turn 4."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from enforcement.events import Move, Roll
from enforcement.mechanics.movement import Movement
from enforcement.mechanics.setup import Deployment, Placing, Setup
from enforcement.mechanics.supply import Supplied
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.ebb_and_flow.front import behind_the_line
from enforcement.rulesets.ebb_and_flow.terms import COMMUNIST, INTERLUDE, UN
from gamecore.hexgrid import Hex
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Deployments(Setup):
    """Both sides regroup at once on turn 4, so its two phases are judged together at the end."""

    def begin_phase(self) -> None:
        if self.state.phase.id != "communist-regroup" or not hasattr(self, "placed"):
            super().begin_phase()
        self._set_up: dict[Counter, Hex] = {}
        """Where each unit stood that has been dragged again since the last one left its box."""

    def apply(self, action: Placing) -> None:
        super().apply(action)
        if isinstance(start := self.referee.before[action.units[0]][0], int):
            self._set_up.setdefault(action.units[0], start)
        else:
            self._set_up.clear()

    def is_placing(self) -> bool:
        return super().is_placing() or "regroup" in self.state.phase.does

    def activity(self, unit: Counter) -> str:
        """The Communists give nothing away by regrouping early, but the UN may not wait to see them."""
        return "setup" if self.state.turn != INTERLUDE else "regroup" if unit.side == UN else ""

    def due(self) -> Iterable[Counter]:
        return self.state.units(COMMUNIST) if self.state.turn == INTERLUDE else super().due()

    def review(self, ended: bool) -> Iterable[Action]:
        if not self.is_placing() or (ended and self.state.phase.id == "un-regroup"):
            return
        overran = ended and self._ran_into_play()
        for deployment in super().review(ended):
            unit = deployment.units[0]
            if unit.side == COMMUNIST and unit in self.placed and (overran or self._may_have_moved(unit)):
                deployment.doubt = "the drag may be a move, made before the tracker was clicked"
            yield deployment

    def _may_have_moved(self, unit: Counter) -> bool:
        """Whether a unit's last drags would be a legal move on turn 1, and it makes no other."""
        state, start, end = self.state, self._set_up.get(unit), self.state.hex_of(unit)
        if not start or not end or start == end or state.turn == INTERLUDE:
            return False
        if not (behind_the_line(state, COMMUNIST) & ~state.enemy_zoc(COMMUNIST)) >> start & 1:
            return False
        movement, supplied = self.referee[Movement], Supplied.LINE
        leg = movement.leg(unit, start, end)._replace(full=0)
        drags = (it for it in self.referee.rest_of_phase() if isinstance(it, Move))
        return bool(movement.route(unit, [leg], movement.paces(unit, supplied), supplied)) and not any(
            unit.id in it.units for it in drags
        )

    def _ran_into_play(self) -> bool:
        """Whether a battle comes with no click before it or, on turn 1, with no move."""
        if isinstance(self.referee.event, Roll):
            return True
        plays = (it for it in self.referee.upcoming() if isinstance(it, (Move, Roll)))
        return (
            self.state.turn != INTERLUDE
            and isinstance(first := next(plays, None), Roll)
            and first.dice == "combat"
        )


@rules.add("setup.zoc", on=Deployment, sections="3.4")
def sets_up_clear_of_zones(referee: Referee, deployment: Deployment) -> Fault | None:
    """No Communist unit sets up in a UN zone of control."""
    state, hex = referee.state, referee.state.hex_of(deployment.units[0])
    if deployment.side != COMMUNIST or not hex or not state.enemy_zoc(COMMUNIST) >> hex & 1:
        return None
    if state.turn == INTERLUDE and state.option("interlude-lenient"):
        return Fault(
            "it regroups in a UN zone of control, which the set-up rule would not allow", "irregular"
        )
    return Fault("the hex is in a UN zone of control")


@rules.add("setup.north", on=Deployment, sections="3.4", rests_on=("map",))
def sets_up_in_the_north(referee: Referee, deployment: Deployment) -> str | None:
    """Communist units set up north of the line of UN units and their zones of control."""
    state, hex = referee.state, referee.state.hex_of(deployment.units[0])
    if state.turn == INTERLUDE or deployment.side != COMMUNIST or not hex:
        return None
    barred = state.ground.land & ~state.enemies(COMMUNIST) & ~behind_the_line(state, COMMUNIST)
    return "the hex is not north of the UN line" if barred >> hex & 1 else None
