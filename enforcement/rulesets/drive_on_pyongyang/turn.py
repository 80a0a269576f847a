"""The order of play (5.3 to 5.5), who has acted this turn, and the echelon phase (13)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from enforcement.mechanics.battle import Attack
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.sequence import Sequence as SequenceOfPlay
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import Events, Tally
from enforcement.rulesets.drive_on_pyongyang.reconstitution import Reconstitution
from enforcement.rulesets.drive_on_pyongyang.terms import COALITION, NORTH, PLA, has_moved
from enforcement.wording import names
from gamecore.model import Counter
from gamecore.schema import Phase

if TYPE_CHECKING:
    from enforcement.referee import Referee

SKIPPED_BY = {COALITION: "pre-emptive", NORTH: "rolling-start"}

rules = Rules()


class Phases(SequenceOfPlay):
    def phase_at(self, moment: int) -> Phase:
        """Players may forget to click through the phases of a side that sits the turn out."""
        turn, phase = self.game.moments[moment]
        if moment <= self.state.moment or turn != self.state.turn or not phase.choice:
            return phase
        resting = phase.side == COALITION and self.referee[Reconstitution].kind
        skipped = self.referee[Events].opens(SKIPPED_BY[phase.side])
        return replace(phase, optional=True) if resting or skipped else phase


class Turn(Procedure):
    watches = (March, Attack, Tally)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.moved: dict[Counter, March] = {}
        self.attacked: set[Counter] = set()
        """Both hold only earlier phases of this turn, and no fouls."""

    def begin_phase(self) -> None:
        if self.state.phase.id == "opening":
            self.moved, self.attacked = {}, set()
        self.out_of_order = False
        """The PLA has been found to act after the rest of the Coalition."""
        self._order_the_north()

    def _order_the_north(self) -> None:
        """Its two phases offer no choice, unless the log leaves their order open."""
        first = self.game.moment(self.state.turn, "north-first") if self.state.phase.side == NORTH else None
        if first is None or self.state.mid_phase:
            return
        taken = self.referee[SequenceOfPlay].taken
        upsets = self.referee[Cities].collapsed, self.referee[Events].hinders("meltdown")
        if any(upsets):
            taken.update({first: "attack", first + 1: "move"})
        elif None not in upsets:
            taken.update({first: "move", first + 1: "attack"})

    def follows_its_allies(self, action: March | Attack) -> bool:
        if not action.units or action.units[0].faction != PLA:
            return False
        moves = (march for march in self.referee[Movement].marches.values() if has_moved(march))
        earlier = moves if isinstance(action, March) else (it.action for it in self.referee[Combat].fought())
        return any(
            it.side == COALITION and not it.fouled and it.units and it.units[0].faction != PLA
            for it in earlier
        )

    def apply(self, action: March | Attack | Tally) -> None:
        if isinstance(action, Tally):
            self._order_the_north()
        elif action.fouled and self.follows_its_allies(action):
            self.out_of_order = True

    def end_phase(self) -> None:
        marches = self.referee[Movement].marches.items()
        self.moved.update((unit, march) for unit, march in marches if has_moved(march) and not march.fouled)
        battles = (battle for battle in self.referee[Combat].fought() if not battle.action.fouled)
        self.attacked.update(unit for battle in battles for unit in battle.attackers)


def _is_fresh(action: Action) -> bool:
    """Whether it is a battle, or a move that has not been reported."""
    return isinstance(action, Attack) or (
        isinstance(action, March) and bool(action.legs) and not action.already_fouled
    )


@rules.add("sequence.skipped", on=Action, sections="16.1 16.2")
def sits_out_turn_one(referee: Referee, action: Action) -> str | None:
    """A Pre-Emptive Attack skips the Coalition's first turn, and a Rolling Start the North's, unless
    both are drawn.
    """
    event = SKIPPED_BY.get(action.side, "")
    if referee.state.turn == 1 and referee[Events].active(event) and _is_fresh(action):
        return f"the event “{referee.game.counters[event].name}” skips this side's first turn"
    return None


@rules.add("pla.first", on=Action, sections="5.5")
def pla_goes_first(referee: Referee, action: Action) -> str | None:
    """In each phase the PLA acts before the rest of the Coalition."""
    if isinstance(action, (March, Attack)) and action.side == COALITION and _is_fresh(action):
        turn = referee[Turn]
        if not turn.out_of_order and turn.follows_its_allies(action):
            return "other Coalition units have already acted in this phase, and the PLA must go first"
    return None


@rules.add("echelon.eligible", on=Action, sections="13.1 13.2 13.4")
def is_in_echelon(referee: Referee, action: Action) -> str | Fault | None:
    """Until Pyongyang falls, armor that has neither moved nor attacked this turn may move and then
    attack in the echelon phase.
    """
    if referee.state.phase.id != "echelon" or action.side != NORTH or not _is_fresh(action):
        return None
    turn, events = referee[Turn], referee[Events]
    if referee[Cities].fallen:
        return "Pyongyang has fallen, so there is no echelon phase"
    if meltdown := events.hinders("meltdown"):
        return "the North Korean Meltdown bars the echelon phase"
    types = ("armor", "mechanized") if events.active("doctrine") else ("armor",)
    if others := [unit for unit in action.units if unit.type not in types]:
        return f"only {' and '.join(types)} units act in the echelon phase, not {others[0].type} units"
    spent = turn.attacked.union(
        turn.moved, *(battle.attackers for battle in referee[Combat].fought() if isinstance(action, March))
    )
    if used := [unit for unit in action.units if unit in spent]:
        return f"{names(used)} already moved or attacked this turn"
    unrolled = "the log lacks a Meltdown roll, so the echelon phase may be barred"
    return Fault(unrolled, "unverifiable", ("16.2",)) if meltdown is None else None
