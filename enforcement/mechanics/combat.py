"""Combat: follows each battle from its declarations to the end of the phase, when its results are judged."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import ClassVar

from enforcement.events import Declaration, Move, PhaseChange, Roll, StepChange
from enforcement.mechanics.battle import Aftermath, Attack, Battle, Reading, Toll, Unclear
from enforcement.mechanics.control import Control
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.odds import Odds
from enforcement.mechanics.results import Problem, Results
from enforcement.mechanics.setup import UNFINISHED
from enforcement.mechanics.tolls import Tolls
from enforcement.rules import Action
from gamecore.hexgrid import hex_set
from gamecore.model import COMBAT_COMMANDS


class Declaring(Action):
    """Harmless until the die is rolled."""


class Unrolled(Action):
    """A target was declared, and the phase ended with no roll."""


class Combat(Tolls):
    """A ruleset overrides `attack` to mark remote attackers and follow-ups, or to change the activity."""

    reads = (Declaration, Roll, Move, StepChange)
    watches: ClassVar[tuple[type[Action], ...]] = (Declaring, Attack, Unclear, SurplusRoll, Toll)

    def read(self, event: Declaration | Roll | Move | StepChange) -> Sequence[Action] | None:
        if isinstance(event, Declaration):
            return [Declaring(event=event)] if event.command in COMBAT_COMMANDS else None
        if isinstance(event, Roll):
            return [self._rolled(event)] if event.dice == self.rules.dice else None
        just_fought = self.history and self.referee.actions == self._latest_at
        fighting = self.battles or self.declared or self.state.mid_phase or just_fought
        if isinstance(event, Move) and (
            event.to is None
            or not (fighting or self.state.is_grave(event.to) or self._retreats_unlogged(event))
        ):
            return None
        units = tuple(self.referee.units_in(event))
        return self._toll(event, units) if units else None

    def apply(self, action: Declaring | Attack | Unclear | SurplusRoll | Toll) -> None:
        event = action.event
        if isinstance(action, Toll):
            self._add(action)
        elif isinstance(event, Declaration):
            for unit in self.referee.units_in(event):
                self.declared.pop(unit, None)
                if event.command != "withdraw":
                    self.declared[unit] = event
        elif isinstance(action, SurplusRoll):
            last = self.battles[-1] if action.dice == self.rules.dice and self.battles else None
            if last and isinstance(last.action, Attack) and isinstance(event, Roll):
                last.readings += self.referee[Odds].readings(last.action, sum(event.values))
        elif isinstance(action, (Attack, Unclear)):
            self._begin(action)

    def _begin(self, action: Attack | Unclear) -> None:
        state, battle = self.state, Battle(action, dict(self.state.stacks))
        for unit in (*battle.attackers, *battle.defenders):
            battle.starts[unit], battle.steps[unit] = state.places[unit], state.steps(unit)
        if isinstance(action, Attack) and not action.fouled:
            battle.readings = self.referee[Odds].readings(action)
        battle.declared, self.declared = frozenset(self.declared), {}
        self.battles.append(battle)
        self.history.append(battle)
        self._latest_at = self.referee.actions + 1

    def _add(self, toll: Toll) -> None:
        state, event = self.state, toll.event
        battle = toll.battle or self.battles[-1]
        battle.late |= toll.late
        for unit in toll.units:
            start, steps = self.referee.before[unit]
            if unit not in battle.starts and start:
                battle.starts[unit], battle.steps[unit] = start, steps
                attack = battle.action
                beside = isinstance(attack, Attack) and start in self.game.grid.neighbours(attack.target)
                if (
                    beside
                    and unit.side == attack.side
                    and not any(unit in it.attackers for it in self.battles)
                ):
                    battle.doubt = f"{unit.name} seems to have attacked too, without being declared"
            battle.lost[unit] = battle.steps.get(unit, steps) - state.steps(unit)
            battle.events[unit, "move" if state.steps(unit) == steps else "loss"] = event
            place = state.places.get(unit)
            battle.ends.pop(unit, None)
            if place and state.steps(unit) and place != battle.starts.get(unit):
                battle.ends[unit] = place
            if isinstance(event, Move) and isinstance(place, int) and isinstance(start, int):
                # A hex that it is dragged straight on from may have been a slip.
                certain = 0 if self.referee.is_dragged_on(unit) else 1 << place
                passed = hex_set([*self.game.grid.between(start, place), place])
                self.referee[Control].enter(unit.side, certain, passed & ~certain)

    def review(self, ended: bool) -> Iterable[Action]:
        for battle in self.battles:
            if battle.readings:
                yield from self._review(battle, ended)
        targets = self._roles("target")
        if targets and ended and isinstance(self.referee.event, PhaseChange):
            yield Unrolled(event=self.declared[targets[-1]], units=tuple(targets), side=self.state.phase.side)

    def _review(self, battle: Battle, ended: bool) -> Iterable[Action]:
        reading, problems = self.referee[Results].problems(battle)
        if problems and ended and self._stays_open(battle):
            return
        battle.readings.sort(key=lambda it: it is not reading)
        if battle.doubt:
            yield self._unclear(battle.action.event, battle.doubt, battle.attackers)
            return
        if len(problems) > 1 and isinstance(battle.action, Attack):
            problems = self._as_one(battle, battle.action, reading, problems)
        excuse = self._excuse(battle) if problems else ""
        for aftermath in self._aftermaths(battle, problems, ended):
            aftermath.doubt = aftermath.doubt or excuse
            yield aftermath

    def _stays_open(self, battle: Battle) -> bool:
        """What seems a late retreat may be a move, if something undeclared explains the battle."""
        if battle.action.event.step in self.referee.suspected and (
            self._fits(battle) or self._excuse(battle)
        ):
            return False
        return self.is_overdue(battle)

    def _aftermaths(self, battle: Battle, problems: Iterable[Problem], ended: bool) -> Iterable[Aftermath]:
        for part, units, message, unfinished in problems:
            kinds = ("move",) if part in ("retreat", "advance") else ("loss", "move")
            events = [
                battle.events[unit, kind] for unit in units for kind in kinds if (unit, kind) in battle.events
            ]
            yield Aftermath(
                event=max(events, key=lambda it: it.step, default=battle.action.event),
                units=tuple(units),
                places=battle.action.places,
                side=units[0].side,
                doubt=UNFINISHED if unfinished and not ended else "",
                part=part,
                problem=message,
                battle=battle,
            )

    def _fits(self, battle: Battle) -> bool:
        """Whether nothing that was done after a battle would be illegal, had it been like this."""
        problems = self.referee[Results].problems(battle)[1] if battle.readings else ()
        objections = self.referee.objections_to(self._aftermaths(battle, problems, True))
        return all(it.fault.verdict != "illegal" for it in objections)

    def _as_one(
        self, battle: Battle, attack: Attack, reading: Reading, problems: list[Problem]
    ) -> list[Problem]:
        """To read the wrong column is one foul, however many parts of the result it spoils."""
        for other in self.referee[Odds].other_columns(attack, reading):
            if not self.referee[Results].problems(replace(battle, readings=[other]))[1]:
                units = [*dict.fromkeys(unit for problem in problems for unit in problem.units)]
                played = f"all was done as for the result {other.cell} in column {other.column}"
                message = "; ".join([*(problem.message for problem in problems), played])
                return [Problem(problems[0].part, units, message, all(it.unfinished for it in problems))]
        return problems

    def _excuse(self, battle: Battle) -> str:
        """What was never declared, but would explain all that was done."""
        for what, attack, readings, starts, steps in battle.variants:
            starts, steps = battle.starts | starts, battle.steps | steps
            if self._fits(replace(battle, action=attack, readings=readings, starts=starts, steps=steps)):
                return f"{what}, which was not declared, would explain it"
        return ""

    def end_phase(self) -> None:
        owing = (it for it in self.battles if it.readings and self.referee[Results].problems(it)[1])
        overdue = [battle for battle in owing if self._stays_open(battle)]
        for battle in self.battles:
            battle.closed = True
        self.battles = overdue
        if isinstance(self.referee.event, PhaseChange):
            self.declared = {}
