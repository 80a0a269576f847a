"""The turn 4 interlude (5.3): units recover, and each side regroups behind the front."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Move, StepChange
from enforcement.mechanics.battle import Attack
from enforcement.mechanics.control import Control
from enforcement.mechanics.dice import Dice
from enforcement.mechanics.setup import Deployment
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.ebb_and_flow.front import HOME_EDGES, behind_the_line
from enforcement.rulesets.ebb_and_flow.terms import COMMUNIST, HOLDING_BOX, INTERLUDE, UN
from gamecore.hexgrid import HexSet
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Interlude(Procedure):
    reads = (StepChange,)
    watches = (Action,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.cut_off: dict[Counter, bool] = {}
        """Whether each unit was out of supply in its latest battle, if it has not moved since."""
        self.places: dict[Counter, Place] = {}
        """As turn 3 ended, like the next two."""
        self.rear: dict[str, HexSet] = {}
        self.history = 0

    def begin_phase(self) -> None:
        if self.state.turn == INTERLUDE and not self.rear:
            self.places = dict(self.state.places)
            self.rear = {side: behind_the_line(self.state, side) for side in HOME_EDGES}
            self.history = len(self.referee[Control].history)

    def read(self, event: StepChange) -> Sequence[Action] | None:
        """Units are restored freely, and a side that leaves one reduced harms only itself."""
        state, unit = self.state, self.game.counters[event.unit]
        if state.turn == INTERLUDE:
            return ()
        next_up = state.turn == INTERLUDE - 1 and state.phase.id == "weather" and not self.referee[Dice].due
        if next_up and event.losses < state.losses[unit]:
            return [Action(event=event, side=UN, activity="regroup")]
        return None

    def apply(self, action: Action) -> None:
        if self.state.turn >= INTERLUDE:
            return
        if isinstance(action, Attack):
            for unit in (*action.units, *action.opponents):
                self.cut_off[unit] = self.referee[Supply].status(unit) is Supplied.NO
        elif isinstance(action.event, Move) and not self.state.is_grave(action.event.to):
            for unit in action.units:
                self.cut_off.pop(unit, None)


@rules.add("interlude.return", on=Deployment, sections="5.3", rests_on=("map",))
def cut_off_units_stay_out(referee: Referee, deployment: Deployment) -> Fault | None:
    """A unit that was eliminated out of supply never returns."""
    interlude, state, unit = referee[Interlude], referee.state, deployment.units[0]
    grave = interlude.places.get(unit)
    if state.turn != INTERLUDE or not state.is_grave(grave) or not state.steps(unit):
        return None
    if interlude.cut_off.get(unit):
        return Fault("it was eliminated while out of supply, so it is out of the game")
    if grave == referee.game.box_for(unit, "removed") and unit not in interlude.cut_off:
        return Fault("it had been put out of play, and the log does not show its supply then", "unverifiable")
    return None


@rules.add("interlude.area", on=Deployment, sections="5.3", rests_on=("map",))
def regroups_behind_the_front(referee: Referee, deployment: Deployment) -> Fault | None:
    """Each side regroups on the map, on its own side of the front as turn 3 ended."""
    interlude, state, unit = referee[Interlude], referee.state, deployment.units[0]
    place, side = state.places.get(unit), unit.side
    if state.turn != INTERLUDE or place == interlude.places.get(unit):
        return None
    if place == HOLDING_BOX:
        return Fault("units regroup on the map, not in the holding box")
    if not isinstance(place, int) or not state.ground.land >> place & 1:
        return None
    enemy_rear = interlude.rear[UN if side == COMMUNIST else COMMUNIST]
    own, theirs = interlude.rear[side] >> place & 1, enemy_rear >> place & 1
    if (own and not theirs) or referee[Control].possible(side, 1 << place, interlude.history):
        return None
    if own and enemy_rear & referee.game.board.regions[HOME_EDGES[side]]:
        return Fault(
            "the enemy controlled the hex, but the front has a gap and is not clear there", "unverifiable"
        )
    return Fault("the hex was on the enemy's side of the front when turn 3 ended")
