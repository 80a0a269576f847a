"""Turn 1 (3.4, 5.2), mixed stacks (6.3) and the airdrop (9.9). The rest of section 9 is set in game.toml."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Move
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.control import Control
from enforcement.mechanics.movement import March, Movement, Unmarch
from enforcement.mechanics.movement_rules import cost_of, explain, points, route_if, stuck
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.ebb_and_flow.terms import COMMUNIST, HOLDING_BOX, ROK, UN, US, who
from gamecore.amounts import Number
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Marches(Movement):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.out_of_order = False
        """The Communists have been found to move after fighting on turn 1."""

    def penalty(self, unit: Counter) -> Number:
        stack = self.start_stacks.get(self.state.hex_of(unit) or 0, ())
        if len(stack) < 2 or unit not in stack:
            return 0
        latecomers = self.state.start.moved if self.state.mid_phase else ()
        return int({US, ROK} <= {other.faction for other in stack if other.id not in latecomers})

    def fought_first(self, march: March) -> bool:
        return (
            self.state.turn == 1
            and march.side == COMMUNIST
            and any(
                battle.action.side == COMMUNIST and battle.readings for battle in self.referee[Combat].history
            )
        )

    def apply(self, action: March | Unmarch) -> None:
        super().apply(action)
        self.out_of_order |= isinstance(action, March) and self.fought_first(action)


class Airdrop(Action):
    counted: ClassVar[bool] = True

    shifted: bool
    """It replaces the drop just made."""


class Airdrops(Procedure):
    """A drag of the airborne regiment from the holding box is a drop if it cannot be a march."""

    reads = (Move,)
    watches = (Action,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.dropped_on: dict[Counter, int] = {}

    def begin_phase(self) -> None:
        self.latest: Action | None = None
        """This phase's latest move."""

    def read(self, event: Move) -> Sequence[Action] | None:
        units, end = self.referee.units_in(event), event.to
        if len(units) != 1 or units[0].type != "airborne" or not isinstance(end, int):
            return None
        unit, shifted = units[0], isinstance(self.latest, Airdrop)
        if not shifted:
            if self.state.origin_of(unit) != HOLDING_BOX:
                return None
            march = self.referee[Movement].march(event, unit, HOLDING_BOX, end)
            if not isinstance(march, March) or march.route or len(march.legs) != 1:
                return None
        return [
            Airdrop(
                event=event,
                units=(unit,),
                places=(HOLDING_BOX, end),
                side=UN,
                activity="move",
                shifted=shifted,
            )
        ]

    def apply(self, action: Action) -> None:
        if isinstance(action, Airdrop):
            if action.shifted and not action.fouled:
                self.referee.withdraw(action.units[0], Airdrop)
            self.dropped_on[action.units[0]] = self.state.turn
            self.referee[Control].enter(UN, 1 << (self.state.hex_of(action.units[0]) or 0))
        if action.activity == "move":
            self.latest = action


@rules.add("sequence.first-turn", on=March, sections="5.2")
def moves_before_fighting(referee: Referee, march: March) -> str | None:
    """On turn 1 the Communists move before they fight."""
    marches = referee[Marches]
    return (
        "on turn 1 the Communists may not move after fighting"
        if not marches.out_of_order and marches.fought_first(march)
        else None
    )


@rules.add("move.pinned", on=March, sections="3.4")
def starts_pinned(referee: Referee, march: March) -> str | None:
    """The division that the historical set-up puts in a UN zone of control does not move on turn 1."""
    state, start = referee.state, march.places[0]
    if (
        state.turn != 1
        or march.side != COMMUNIST
        or not state.scenario
        or march.already_fouled
        or not march.legs
    ):
        return None
    pinned = isinstance(start, int) and march.legs[0].zoc >> start & 1
    if pinned and any((it.counter, it.place) == (march.unit.id, start) for it in state.scenario.placements):
        return "it sets up in a UN zone of control, so it may not move on turn 1"
    return None


@rules.add("move.mixed-stack", on=March, sections="6.3", rests_on=("map",))
def slows_in_a_mixed_stack(referee: Referee, march: March) -> Fault | None:
    """US and ROK units that begin the phase in one hex each have one movement point less."""
    if not stuck(march) or march.side != UN:
        return None
    route = route_if(referee, march, paces=referee[Movement].paces(march.unit, march.supplied, 0))
    if not route:
        return None
    budget = max(pace.budget for pace in march.paces if pace.mode == route.pace.mode)
    has = f"it has {points(referee, budget)}, since it began in a stack of US and ROK units"
    return explain(referee, march, route, f"{cost_of(referee, march, route)}; {has}")


@rules.add("airdrop.drop", on=Airdrop, sections="9.9", rests_on=("map",))
def drops_properly(referee: Referee, drop: Airdrop) -> str | Fault | None:
    """Once a game, as the first move of a phase, the 187th may drop from the holding box on a clear hex."""
    airdrops, end = referee[Airdrops], drop.places[-1]
    assert isinstance(end, int)
    faults = (
        (drop.units[0] in airdrops.dropped_on and not drop.shifted, "it has already made its one airdrop"),
        (airdrops.latest and not drop.shifted, "an airdrop must be the first move of the phase"),
        (referee.game.board.terrain.get(end) != "clear", "an airdrop needs a clear hex"),
        (referee.state.enemies(UN) >> end & 1, "it may not drop onto an enemy unit"),
    )
    if cause := next((cause for broken, cause in faults if broken), None):
        return f"it cannot march there, and {cause}"
    return Fault("its drop was taken back and made in another hex", "irregular") if drop.shifted else None


@rules.add("airdrop.rest", on=Action, sections="9.9")
def paratroops_rest(referee: Referee, action: Action) -> str | None:
    """The 187th neither moves nor attacks in the turn of its drop."""
    dropped_on = referee[Airdrops].dropped_on
    if not dropped_on or action.activity not in ("move", "attack") or isinstance(action, Airdrop):
        return None
    tired = [unit for unit in action.units if dropped_on.get(unit) == referee.state.turn]
    return f"{who(tired, action)} dropped this turn, and may not {action.activity}" if tired else None
