"""The sequence of play (5.1), whose many short phases players pass in a few clicks."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Event, Move, PhaseChange, Roll
from enforcement.mechanics.movement import Movement
from enforcement.mechanics.sequence import Overdue
from enforcement.rules import Action, Rules
from enforcement.rulesets.dragon_hermit_kingdom.chart import chart_of
from enforcement.rulesets.dragon_hermit_kingdom.cyberwar import Commitment
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debts
from enforcement.rulesets.dragon_hermit_kingdom.flights import Flight
from enforcement.rulesets.dragon_hermit_kingdom.naval_combat import NavalCombat
from enforcement.rulesets.dragon_hermit_kingdom.part import Clock
from enforcement.rulesets.dragon_hermit_kingdom.setup import area
from enforcement.rulesets.dragon_hermit_kingdom.submarines import Submarines
from enforcement.rulesets.dragon_hermit_kingdom.support import Offer
from enforcement.rulesets.dragon_hermit_kingdom.terms import AIR, COMMUNIST, FOE, MISSILE
from enforcement.rulesets.dragon_hermit_kingdom.territory import by_sea
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

SHORT_LEAP = 2

rules = Rules()


class Premature(Action):
    """The tracker left a phase in which the opponent had yet to act."""


class Phases(Clock):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self._held_until: int | None = None
        """The last step that belongs to a phase which the tracker has left."""

    def follow(self, event: PhaseChange) -> None:
        if self._held_until is None and event.moment > self.tracker == self.state.moment:
            self._held_until = max(self._unfinished(event), default=None)
            if self._held_until is not None:
                self.referee.report(Premature(event=event, side=event.actor))
        if self._held_until is not None and event.step < self._held_until:
            self.tracker = event.moment
        else:
            self._held_until = None
            super().follow(event)

    def _unfinished(self, click: PhaseChange) -> Iterator[int]:
        does = self.state.phase.does
        if "setup" in does:
            return self._placements()
        return self._fallen_commandos() if "administer" in does else self._reactions(click)

    def _fallen_commandos(self) -> Iterator[int]:
        """The steps that eliminate commandos as their rolls demand, so that these capture nothing."""
        for event in self.referee.upcoming():
            if not (isinstance(event, PhaseChange) or self.state.is_loss(event)):
                return
            ours = any(unit.side == COMMUNIST for unit in self.referee.units_in(event))
            if ours and isinstance(event, Move) and self.referee[Debts].demands(event):
                yield event.step

    def _unplaced(self) -> list[Counter]:
        boxes, schedule = self.game.spec.boxes, chart_of(self.game).schedule
        boxed = (
            unit
            for unit, at in self.state.places.items()
            if isinstance(at, str) and boxes[at].kind == "waiting"
        )
        return [unit for unit in boxed if unit.kind == "unit" and unit.id not in schedule]

    def _placements(self) -> Iterator[int]:
        """The steps at which a side that has not finished its set-up goes on with it."""
        sides, begun = {unit.side for unit in self._unplaced()}, False
        for event in self.referee.upcoming():
            units = self.referee.units_in(event)
            if isinstance(event, Roll) or (begun and isinstance(event, PhaseChange)):
                return
            if units:
                begun = begun or not any(map(self.state.hex_of, units))
                if not begun or any(unit.side not in sides for unit in units):
                    return
                yield event.step

    def _reactions(self, click: PhaseChange) -> Iterator[int]:
        """The steps of the submarine, missile and naval combat rolls that answer this phase's voyages."""
        state, side, moment = self.state, self.state.phase.side, click.moment
        voyages = [march for march in self.referee[Movement].marches.values() if by_sea(march)]
        dice = {"submarine", *(FOE if self.referee[NavalCombat].meetings else ())}
        has_rolled = False
        for event in self.referee.upcoming() if voyages else ():
            units = self.referee.units_in(event)
            if isinstance(event, PhaseChange):
                moment = event.moment
                dice.discard("strike")
            elif isinstance(event, Roll):
                if event.dice not in dice:
                    return
                has_rolled = True
                yield event.step
            elif not state.lifted.issuperset(units):
                return
            elif isinstance(event, Move) and units and not state.is_grave(event.to):
                phase, at_ship = self.phase_at(moment), any(event.to == it.places[-1] for it in voyages)
                if units[0].side == side:
                    sails_on = any(it.unit in units for it in voyages) and not has_rolled
                    if "sail" in phase.does or (sails_on and not self.referee[Submarines].is_recall(event)):
                        return
                elif MISSILE in units[0].tags and at_ship and phase.side == side:
                    dice.add("strike")
                else:
                    return

    def catch_up(self, action: Action) -> Action | None:
        """Also leaves a phase that was held open, or that ends with no new activity to tell by."""
        event = action.event
        if self._held_until is not None:
            if event.step <= self._held_until:
                return None
            self._held_until, found = None, Action(event=event)
            self.pending = (event,)
            self._advance(self.tracker)
            self.pending = ()
        elif self._opens_play(event) or self._opens_a_battle(action):
            found = Overdue(event=event, side=action.side, shown=self.state.phase)
            self._advance(self.state.moment + 1)
        else:
            return super().catch_up(action)
        actions = self.referee.read(event)
        return (super().catch_up(actions[0]) if actions else None) or found

    def _opens_play(self, event: Event) -> bool:
        """Whether, with every unit placed, one declares or leaves its area, and a roll follows."""
        if "setup" not in self.state.phase.does:
            return False
        units, chart = self.referee.units_in(event), chart_of(self.game)
        leaves = isinstance(event, Move) and any(
            isinstance(event.to, int) and not area(chart, unit)[0] >> event.to & 1 for unit in units
        )
        return (
            (leaves or isinstance(event, Declaration))
            and not self._unplaced()
            and any(isinstance(it, Roll) for it in self.referee.rest_of_phase())
        )

    def _opens_a_battle(self, action: Action) -> bool:
        """Whether support that is given in a Movement Phase leads straight to a combat roll."""
        state, side = self.state, self.state.phase.side
        if "move" not in state.phase.does or not isinstance(action, (Flight, Commitment, Offer)):
            return False
        if isinstance(action, Flight) and not (
            isinstance(end := action.places[-1], int) and state.enemies(side) >> end & 1
        ):
            return False
        for event in self.referee.rest_of_phase():
            if isinstance(event, Roll) and event.dice not in (*FOE, "interception"):
                attack = Action(event=action.event, side=side, activity="attack")
                return event.dice == "combat" and self.chance_for(attack) is not None
            if isinstance(event, Move) and not all(AIR in it.tags for it in self.referee.units_in(event)):
                break
        return False

    def _phase_goes_on(self, action: Action) -> bool:
        """The Supply Phase ends a player turn, and mostly passes with nothing done."""
        opening = "supply" in self.state.phase.does and action.activity in ("administer", "strike")
        return not opening and super()._phase_goes_on(action)

    def chance_for(self, action: Action) -> int | None:
        """An action shows that play is several phases on only if the tracker next goes that far."""
        moment = super().chance_for(action)
        if moment is None or self._battles_go_on(action):
            return None
        if moment - self.state.moment <= SHORT_LEAP:
            return moment
        later = dropwhile(lambda event: not isinstance(event, PhaseChange), self.referee.upcoming())
        clicks = takewhile(lambda event: isinstance(event, PhaseChange), later)
        reached = max((click.moment for click in clicks if isinstance(click, PhaseChange)), default=moment)
        return moment if reached >= moment else None

    def _battles_go_on(self, action: Action) -> bool:
        phase = self.state.phase
        if "attack" not in phase.does or action.side != phase.side:
            return False
        later = (it for it in self.referee.rest_of_phase() if isinstance(it, Declaration))
        attack = next((it for it in later if it.command == "attacker"), None)
        return bool(attack and any(unit.side == phase.side for unit in self.referee.units_in(attack)))

    def shows_movement(self, unit: Counter, action: Action) -> bool:
        """After a battle, aircraft go home and ships have their second move."""
        after_battle = action.activity == "attack" and unit in self.state.lifted
        return super().shows_movement(unit, action) and not after_battle


@rules.add("sequence.early", on=Premature, sections="5.1", verdict="irregular")
def waits_for_the_opponent(referee: Referee, action: Premature) -> str:
    """A set-up, a commando's loss or an answer to a move by sea just after its phase is judged in it."""
    return "the tracker was moved on before both sides had finished the phase"
