"""The referee for foreign logs: it judges movement and stacking, and accuses only where nothing excuses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from enforcement.events import Event, Move, StepChange, ValueChange
from enforcement.foreign.drags import Drags, Unjudged, rules
from enforcement.foreign.events import ForeignPosition, Notice, Reading, Throw
from enforcement.foreign.excuses import Excuses
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.stacking import Stack
from enforcement.referee import Objection, Referee
from enforcement.rules import Action
from gamecore.model import Game
from gamecore.schema import Phase, Setting

UNKNOWN_PHASE = Phase(id="unknown", name="Phase not shown", does=["move", "attack"])


class ForeignReferee(Referee):
    def __init__(
        self, game: Game, position: ForeignPosition, options: Mapping[str, Setting] | None = None
    ) -> None:
        self.reading = position.reading
        self.map_is_complete, self.unbound = position.map_is_complete, position.unbound
        self._read: Sequence[Action] = ()
        # Unless the game says otherwise, a unit may pass through a full hex.
        lenient = {} if "stacking-while-moving" in game.spec.options else {"stacking-while-moving": False}
        super().__init__(game, position, {**lenient, **(options or {})})
        self.rules = [*rules, *self.rules]
        self.drags = Drags(self)
        for name in game.spec.variables:
            self._set(name, str(position.variables.get(name, "")))
        self._show_time()
        self.drags.may_have_fought = True

    def play(self, events: Sequence[Event]) -> None:
        self.drags.dice_are_logged = any(isinstance(event, Throw) for event in events)
        super().play(events)

    def push(self, event: Event) -> None:
        if isinstance(event, Reading):
            self.event = event
            self.begin(event)
        elif isinstance(event, ValueChange):
            self._set(event.name, str(event.value))
        elif isinstance(event, Throw):
            self.drags.note_roll()
        else:
            self.event = event
            if isinstance(event, Move):
                self.drags.check_clock(event)
            self._read = self._interpret(event)
            super().push(event)
            self.drags.remember(self._read)

    def finish(self) -> None:
        super().finish()
        self.outcome = None

    def read(self, event: Event) -> Sequence[Action]:
        return self._read

    def usual_reading(self, event: Event, moment: int | None = None) -> Sequence[Action]:
        """What the game's procedures make of an event, now or at another moment."""
        state = self.state
        now = state.moment, state.turn, state.phase
        if moment is not None:
            state.moment, (state.turn, state.phase) = moment, self.game.moments[moment]
        actions = super().read(event)
        state.moment, state.turn, state.phase = now
        return actions

    def _interpret(self, event: Event) -> Sequence[Action]:
        if isinstance(event, Notice):
            return [Unjudged(event=event, why=event.message)]
        actions = [*self.drags.read(event)] if isinstance(event, (Move, StepChange)) else []
        for action in actions:
            action.activity = ""  # The sequence of play is judged by `Drags`.
        return sorted(actions, key=lambda action: not action.counted)

    def begin(self, reading: Reading) -> None:
        """Phases that share a choice give a unit one move between them."""
        before, phase = self.reading, self.game.moments[reading.moment].phase
        shared = (
            reading.phase and reading.turn == before.turn and phase.choice == self.state.phase.choice != ""
        )
        marches = self[Movement].marches if shared and reading.follows and Movement in self else None
        if not reading.follows:
            self.reading = Reading(before.moment)
        self.enter(reading.moment)
        self.reading = reading
        self._show_time()
        self.drags.begin(shared=marches is not None)
        if marches is not None:
            self[Movement].marches = marches

    def _show_time(self) -> None:
        self.state.turn = self.reading.turn
        if not self.reading.phase:
            self.state.phase = UNKNOWN_PHASE

    def _set(self, name: str, value: str) -> None:
        """An empty value leaves every one possible."""
        values = self.game.spec.variables[name].values
        self.state.set_variable(name, value or values[0], or_else=() if value else tuple(values))

    def objections_to(self, actions: Iterable[Action]) -> list[Objection]:
        """What procedures make of missing rolls, set-ups and victory would rest on what such logs lack."""
        judged = [it for it in actions if isinstance(it, Stack) or any(it is read for read in self._read)]
        return list(self._tempered(super().objections_to(judged)))

    def _tempered(self, objections: list[Objection]) -> Iterator[Objection]:
        for objection in objections:
            rule, action, fault = objection
            if rule.id == "move.resumed" and (not self.reading.phase or self.drags.could_be_fighting):
                continue
            # In old logs an undo looks just like a take-back, and neither gains anything without a roll.
            if rule.id == "move.take-back" and not self.drags.has_seen_a_roll(action.units[0]):
                continue
            if fault.verdict == "illegal" and (excuse := self._excuse(objection)):
                fault = fault._replace(message=f"{fault.message}; but {excuse}", verdict="unverifiable")
            yield objection._replace(fault=fault)

    def _excuse(self, objection: Objection) -> str:
        action = objection.action
        if isinstance(action, March):
            return Excuses(self.drags).find(action, objection.rule)
        if isinstance(action, Stack):
            return "" if self.reading.moves else "the log does not show when the phase ended"
        return "" if objection.rule in rules else "the log does not show what was meant"
