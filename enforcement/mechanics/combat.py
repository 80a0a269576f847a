"""Combat: ties the losses, retreats and advances that follow a roll to its battle."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import ClassVar

from enforcement.events import Declaration, Event, Move, PhaseChange, Roll, StepChange
from enforcement.mechanics.attacks import Attacks
from enforcement.mechanics.battle import Aftermath, Attack, Battle, Toll, Unclear
from enforcement.mechanics.control import Control
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.movement import LONGEST_RETREAT, March, Movement
from enforcement.mechanics.odds import Odds
from enforcement.mechanics.results import Results
from enforcement.mechanics.retreats import Retreats
from enforcement.mechanics.sequence import Sequence as SequenceOfPlay
from enforcement.mechanics.setup import UNFINISHED
from enforcement.rules import Action
from gamecore.hexgrid import hex_set
from gamecore.model import COMBAT_COMMANDS, Counter

LOOKAHEAD = 200
"""The events searched for a loss that a player takes late."""


class Declaring(Action):
    """Harmless until the die is rolled."""


class Unrolled(Action):
    """A target was declared, and the phase ended with no roll."""


class Combat(Attacks):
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
            event.to is None or not (fighting or self.state.is_grave(event.to) or self._gives_ground(event))
        ):
            return None
        units = tuple(self.referee.units_in(event))
        return self._toll(event, units) if units else None

    def _toll(self, event: Move | StepChange, units: tuple[Counter, ...]) -> Sequence[Action] | None:
        state, unit = self.state, units[0]
        start = state.origin_of(unit)
        if isinstance(event, StepChange):
            losing = event.losses > state.losses[unit]
            battle = self._battle_for_loss(unit) if losing else self._battle_corrected(unit)
        elif losing := state.is_grave(event.to):
            battle = self._battle_for_loss(unit)
        elif state.is_grave(start):
            battle = self._battle_corrected(unit)
        else:
            battle = next(filter(None, (self._battle_for_move(event, each) for each in units)), None)
        if start is None or (losing and not state.steps(unit)):
            return None
        places = (start, event.to) if isinstance(event, Move) and event.to else (start,)
        opening: list[Action] = []
        if not battle:
            if unit in self.declared and (losing or self.declared[unit].command == "target"):
                opening.append(
                    self._unclear(event, "a battle was declared, but the log has no roll for it", units)
                )
            elif losing and self._in_contact(unit) and state.phase.side:
                opening.append(
                    self._unclear(event, "it took a loss, but the log shows no battle for it", units)
                )
            elif self._answers_earlier_battle(event, unit):
                opening.append(
                    self._unclear(event, "it seems to retreat from a battle before the log", units)
                )
            elif isinstance(event, Move) and self._gives_ground(event):
                opening.append(
                    self._unclear(event, "it seems to retreat, but the log shows no battle for it", units)
                )
            else:
                return None
        late = battle is not None and not battle.late and (battle.closed or battle is not self.battles[-1])
        return [
            *opening,
            Toll(event=event, units=units, places=places, side=unit.side, battle=battle, late=late),
        ]

    def _answers_earlier_battle(self, event: Move | StepChange, unit: Counter) -> bool:
        """Whether a log that begins mid-phase opens with a drag by the side that would be defending."""
        phase = self.state.phase
        opens = self.state.mid_phase and isinstance(event, Move) and not self.referee.actions
        return (
            opens and "attack" in phase.does and phase.side not in ("", unit.side) and self._in_contact(unit)
        )

    def _gives_ground(self, event: Move) -> bool:
        """Whether a unit leaves a hex while the enemy may attack, and the enemy steps straight into it."""
        state, side, unit = self.state, self.state.phase.side, self.game.counters[event.units[0]]
        if side in ("", unit.side) or not (hex := state.hex_of(unit)):
            return False
        for later in self.referee.rest_of_phase():
            if not isinstance(later, Move):
                break
            if foes := [it for it in self.referee.units_in(later) if it.side == side]:
                beside = state.hex_of(foes[0]) in self.game.grid.neighbours(hex)
                return beside and later.to == hex and self.referee[SequenceOfPlay].allows(side, "attack")
        return False

    def _in_contact(self, unit: Counter) -> bool:
        hex = self.state.hex_of(unit)
        return bool(hex and self.state.ground.spread(1 << hex, "attack") & self.state.enemies(unit.side))

    def _battle_for_loss(self, unit: Counter) -> Battle | None:
        last = self.battles[-1] if self.battles else None
        if last and not last.closed and not self.declared and isinstance(last.action, Unclear):
            return last
        for battle in reversed(self.battles):
            if unit in battle.starts and (battle is last or self.owes(battle, unit.side)):
                return None if unit in self.declared and not self.owes(battle, unit.side) else battle
        unchecked = last and not last.readings and unit not in self.declared
        return last if last and not last.closed and (unchecked or self.owes(last, unit.side)) else None

    def owes(self, battle: Battle, side: str) -> bool:
        """Whether a side has yet to take all of a battle's result."""
        problems = self.referee[Results].problems(battle)[1] if battle.readings else ()
        return any(it.unfinished and it.part != "advance" and it.units[0].side == side for it in problems)

    def _battle_corrected(self, unit: Counter) -> Battle | None:
        """The battle in which a step was taken by mistake, if giving it back is no replacement."""
        battle = next((it for it in reversed(self.battles) if it.lost.get(unit)), None)
        if not battle or not battle.readings:
            return battle
        problems = self.referee[Results].problems(battle)[1]
        wrong = any(unit in it.units and not it.unfinished for it in problems)
        following = next(self.referee.rest_of_phase(), None)
        moving_on = following and any(other in battle.starts for other in self.referee.units_in(following))
        regaining = (
            isinstance(following, StepChange)
            and following.losses < self.state.losses[self.game.counters[following.unit]]
        )
        return battle if wrong or (moving_on and not regaining) or not self.state.steps(unit) else None

    def _battle_for_move(self, event: Move, unit: Counter) -> Battle | None:
        battles, start, end = self.fought(), self.state.hex_of(unit), event.to
        for battle in self.battles:
            if battle.closed and self._is_owed_retreat(battle, unit, event):
                return battle
        for battle in reversed(battles):
            if unit in battle.starts and isinstance(battle.action, Attack):
                if self._follows_up(battle, unit, event) or self.owes(battle, unit.side):
                    return battle
                break
        if not battles or not start:
            return self.history[-1] if self._advances_late(event, unit) else None
        last, grid = battles[-1], self.game.grid
        if self._follows_up(last, unit, event):
            return last
        near = isinstance(end, int) and grid.distance(start, end) <= LONGEST_RETREAT
        touched = [hex for hex in last.starts.values() if isinstance(hex, int)]
        nearby = any(grid.distance(start, hex) <= LONGEST_RETREAT for hex in touched)
        if isinstance(last.action, Unclear):
            involved = near and (nearby or self._in_contact(unit))
        else:
            displaced = unit.side != last.action.side and near and nearby and self._retreats(last)
            involved = unit in last.starts or displaced
            if displaced and self.owes(last, unit.side):
                return last
        return last if involved and not self._is_march(event, unit) else None

    def _advances_late(self, event: Move, unit: Counter) -> bool:
        """Whether the first thing after a click on the tracker is an advance, and could not be a move."""
        battle = self.history[-1] if self.history and self.referee.actions == self._latest_at else None
        if not (battle and battle.readings and unit in battle.attackers and unit not in battle.ends):
            return False
        if event.to not in self.referee[Results].advance_hexes(battle, battle.readings[0]):
            return False
        marches = self.referee[Movement].read(event) if Movement in self.referee else None
        routed = any(isinstance(march, March) and march.route for march in marches or ())
        return not (routed and self._is_march(event, unit))

    def _is_owed_retreat(self, battle: Battle, unit: Counter, event: Event) -> bool:
        """Whether an event takes a defender that has yet to answer the result along a path of retreat."""
        if not isinstance(event, Move) or unit not in battle.defenders or not self.owes(battle, unit.side):
            return False
        reading = battle.readings[0]
        longest = reading.result.defender_retreats or self.referee[Results].tradable(battle, reading)
        return any(event.to in path[1:] for path in self.referee[Retreats].paths(battle, [unit], longest))

    def _retreats(self, battle: Battle) -> bool:
        """Whether the defenders have retreated, or are about to."""
        moves = (it for it in islice(self.referee.rest_of_phase(), LONGEST_RETREAT) if isinstance(it, Move))
        return any(unit in battle.ends for unit in battle.defenders) or any(
            unit in battle.defenders for move in moves for unit in self.referee.units_in(move)
        )

    def _is_march(self, event: Move, unit: Counter) -> bool:
        """Whether a drag is better read as movement, perhaps in a phase that the tracker has not reached."""
        sequence = self.referee[SequenceOfPlay]
        march = Action(event=event, units=(unit,), side=unit.side, activity="move")
        return sequence.allows(unit.side, "move") or sequence.chance_for(march) is not None

    def _follows_up(self, battle: Battle, unit: Counter, event: Move) -> bool:
        """Whether a drag looks like an advance into a hex that the enemy has left, or is about to."""
        grid, start, end = self.game.grid, battle.starts.get(unit) or self.state.hex_of(unit), event.to
        if not isinstance(start, int) or not isinstance(end, int):
            return False
        if (
            isinstance(battle.action, Unclear)
            and grid.touch(start, end)
            and self.state.enemies(unit.side) >> end & 1
        ):
            return True
        for foe, left in battle.starts.items():
            if (
                foe.side != unit.side
                and isinstance(left, int)
                and grid.touch(start, left)
                and unit.side == battle.action.side
            ):
                gone = battle.ends.get(foe)
                behind = isinstance(gone, int) and grid.distance(left, end) <= grid.distance(left, gone)
                if (end == left or behind) and (unit in battle.starts or not battle.survives(foe) or gone):
                    return True
        return False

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
        self.declared = {}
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
                self.referee[Control].enter(
                    unit.side, 1 << place, hex_set(self.game.grid.between(start, place))
                )

    def is_overdue(self, battle: Battle) -> bool:
        """Whether a side that owes losses or a retreat pays in a later phase, as in play by email."""
        for event in islice(self.referee.upcoming(), LOOKAHEAD):
            if isinstance(event, Roll) and event.dice == self.rules.dice:
                break
            for unit in self.referee.units_in(event):
                flipped = isinstance(event, StepChange) and event.losses > self.state.losses[unit]
                losing = flipped or (isinstance(event, Move) and self.state.is_grave(event.to))
                if losing and unit in battle.starts and self.owes(battle, unit.side):
                    return True
                if self._is_owed_retreat(battle, unit, event):
                    return True
        return False

    def review(self, ended: bool) -> Iterable[Action]:
        for battle in self.battles:
            if battle.readings:
                yield from self._review(battle, ended)
        targets = self._roles("target")
        if targets and ended and isinstance(self.referee.event, PhaseChange):
            yield Unrolled(event=self.declared[targets[-1]], units=tuple(targets), side=self.state.phase.side)

    def _review(self, battle: Battle, ended: bool) -> Iterable[Action]:
        reading, problems = self.referee[Results].problems(battle)
        if problems and ended and self.is_overdue(battle):
            return
        battle.readings.sort(key=lambda it: it is not reading)
        if battle.doubt:
            yield self._unclear(battle.action.event, battle.doubt, battle.attackers)
            return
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

    def end_phase(self) -> None:
        owing = (it for it in self.battles if it.readings and self.referee[Results].problems(it)[1])
        overdue = [battle for battle in owing if self.is_overdue(battle)]
        for battle in self.battles:
            battle.closed = True
        self.battles = overdue
        if isinstance(self.referee.event, PhaseChange):
            self.declared = {}
