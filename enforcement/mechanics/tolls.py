"""Finds the battle to which a loss, retreat or advance belongs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from enforcement.events import Declaration, Event, Move, Roll, StepChange
from enforcement.mechanics.arrears import Arrears
from enforcement.mechanics.attacks import Attacks
from enforcement.mechanics.battle import Attack, Battle, Toll, Unclear
from enforcement.mechanics.movement import LONGEST_RETREAT, March, Movement
from enforcement.mechanics.results import Results
from enforcement.mechanics.retreats import Retreats
from enforcement.mechanics.sequence import Sequence as SequenceOfPlay
from enforcement.rules import Action
from gamecore.model import Counter


class Tolls(Attacks, Arrears[Battle]):
    """The part of `Combat` that reads what follows the roll."""

    def _toll(self, event: Move | StepChange, units: tuple[Counter, ...]) -> Sequence[Action] | None:
        state, unit = self.state, units[0]
        start = state.origin_of(unit)
        losing, unrolled = state.is_loss(event), self._is_unrolled(event, unit)
        if unrolled:
            battle = None
        elif losing:
            battle = self._battle_for_loss(unit)
        elif isinstance(event, StepChange) or state.is_grave(start):
            battle = self._battle_corrected(unit)
        else:
            battle = next(filter(None, (self._battle_for_move(event, each) for each in units)), None)
            onlooker = battle and unit.side != battle.action.side and unit not in battle.starts
            if battle and battle.readings and onlooker and self._leaves_unlogged_battle(event, unit):
                battle = None
        if start is None or (losing and not state.steps(unit)):
            return None
        places = (start, event.to) if isinstance(event, Move) and event.to else (start,)
        opening: list[Action] = []
        if not battle:
            if unrolled or (unit in self.declared and (losing or self.declared[unit].command == "target")):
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
            elif isinstance(event, Move) and self._retreats_unlogged(event):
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

    def _is_unrolled(self, event: Move | StepChange, unit: Counter) -> bool:
        """Whether a unit answers a battle that was declared, and that the log has no roll for."""
        if unit not in self.declared or not (self._roles("attacker") and self._roles("target")):
            return False
        if "attack" not in self.state.phase.does or any(
            unit in it.starts and self.owes(it, unit.side) for it in self.battles
        ):
            return False
        marching = isinstance(event, Move) and self.referee[SequenceOfPlay].allows(unit.side, "move")
        return not self._is_rolled_next() and (self.state.is_loss(event) or not marching)

    def _is_rolled_next(self) -> bool:
        """Whether a combat die comes before another attacker is declared."""
        later = (
            it
            for it in self.referee.rest_of_phase()
            if (isinstance(it, Roll) and it.dice == self.rules.dice)
            or (isinstance(it, Declaration) and it.command == "attacker")
        )
        return isinstance(next(later, None), Roll)

    def _answers_earlier_battle(self, event: Move | StepChange, unit: Counter) -> bool:
        """Whether a log that begins mid-phase opens with a drag by the side that would be defending."""
        phase = self.state.phase
        opens = self.state.mid_phase and isinstance(event, Move) and not self.referee.actions
        return (
            opens and "attack" in phase.does and phase.side not in ("", unit.side) and self._in_contact(unit)
        )

    def _retreats_unlogged(self, event: Move) -> bool:
        unit = self.game.counters[event.units[0]]
        return self._gives_ground(event) or self._leaves_unlogged_battle(event, unit)

    def bloodless_retreat(self, unit: Counter) -> int:
        """For rulesets: how far a result may send a unit back, and cost neither side a step."""
        return 0

    def _leaves_unlogged_battle(self, event: Move, unit: Counter) -> bool:
        """Whether a drag that can be no move may be all that shows of an attack by units otherwise idle."""
        state, grid, sequence = self.state, self.game.grid, self.referee[SequenceOfPlay]
        side = state.phase.side
        if "attack" not in state.phase.does or not (longest := self.bloodless_retreat(unit)):
            return False
        hex, end = state.hex_of(unit), event.to
        if not hex or not isinstance(end, int) or not 0 < grid.distance(hex, end) <= longest:
            return False
        if not sequence.allows(side, "attack") or any(unit in it.starts for it in self.fought()):
            return False
        if self._has_a_phase_to_move(event, unit):
            return False
        busy = self._attack_later().union(*(battle.attackers for battle in self.fought()))
        if unit.side == side:
            return unit not in busy and self._in_contact(unit)
        return any(it not in busy and self.could_join(it, hex) for it in state.units(side))

    def _gives_ground(self, event: Move) -> bool:
        """Whether a unit leaves a hex while the enemy may attack, and the enemy steps straight into it."""
        state, side, unit = self.state, self.state.phase.side, self.game.counters[event.units[0]]
        if side in ("", unit.side) or not (hex := state.hex_of(unit)):
            return False
        for later in self.referee.rest_of_phase():
            if not isinstance(later, Move):
                break
            if foes := [it for it in self.referee.units_in(later) if it.side == side]:
                if state.hex_of(foes[0]) not in self.game.grid.neighbours(hex):
                    break
                if later.to == hex:
                    return self.referee[SequenceOfPlay].allows(side, "attack")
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
        if last and not last.closed and (unchecked or self.owes(last, unit.side) or self._joined(last, unit)):
            return last
        return None

    def _joined(self, battle: Battle, unit: Counter) -> bool:
        """In a second reading, whether a unit may have attacked without being declared."""
        attack = battle.action
        if self.declared or not isinstance(attack, Attack) or attack.event.step not in self.referee.suspected:
            return False
        near = self.could_join(unit, attack.target)
        return near and unit.side == attack.side and not any(unit in it.attackers for it in self.battles)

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
            if involved and self._falls_back(last, event, unit):
                return last
        else:
            displaced = unit.side != last.action.side and near and nearby and self._retreats(last)
            may_have_fought = self._goes_with_attackers(last, unit) or self._joined(last, unit)
            if may_have_fought and self._falls_back(last, event, unit):
                return last
            involved = unit in last.starts or displaced
            if (displaced and self.owes(last, unit.side)) or self._may_be_owed(last, event):
                return last
        return last if involved and not self._is_march(event, unit) else None

    def _may_be_owed(self, battle: Battle, event: Move) -> bool:
        """Whether the defenders' drag would complete another of the results that the log leaves open."""
        units = [
            it for it in self.referee.units_in(event) if it in battle.defenders and it not in battle.ends
        ]
        if len(battle.readings) < 2 or not units or event.to is None:
            return False
        retreated = replace(battle, ends=battle.ends | dict.fromkeys(units, event.to))
        return not self.referee[Results].problems(retreated)[1]

    def _falls_back(self, battle: Battle, event: Move, unit: Counter) -> bool:
        """Whether a unit that may have fought leaves its hex, in a phase that allows it no move."""
        start, end, touch = self.state.hex_of(unit) or 0, event.to, self.game.grid.touch
        is_step = isinstance(end, int) and touch(start, end)
        foes = (it for it in battle.declared if it.side == battle.action.side != unit.side)
        faced = any(
            foe in battle.stacks.get(hex, ()) for foe in foes for hex in self.game.grid.neighbours(start)
        )
        fought = unit in battle.declared or faced or (is_step and self._in_contact(unit))
        may_move = self.referee[SequenceOfPlay].allows(unit.side, "move")
        return fought and unit not in battle.ends and not may_move

    def _goes_with_attackers(self, battle: Battle, unit: Counter) -> bool:
        """Whether a unit that was not declared is near the target, and the attackers may have to retreat."""
        gone = any(battle.ends.get(it) not in (None, *battle.action.places) for it in battle.attackers)
        beaten = battle.doubt or gone or any(it.result.attacker_retreats for it in battle.readings)
        if not isinstance(battle.action, Attack) or not beaten or unit.side != battle.action.side:
            return False
        return self.could_join(unit, battle.action.target) and not any(
            unit in it.attackers for it in self.battles
        )

    def _advances_late(self, event: Move, unit: Counter) -> bool:
        """Whether the first thing after a click on the tracker is an advance, and could not be a move."""
        battle = self.history[-1] if self.history and self.referee.actions == self._latest_at else None
        if not (battle and battle.readings and unit in battle.attackers and unit not in battle.ends):
            return False
        if event.to not in self.referee[Results].advance_hexes(battle, battle.readings[0]):
            return False
        marches = self.referee[Movement].read(event) if Movement in self.referee else None
        routed = any(isinstance(march, March) and self._goes_all_the_way(march) for march in marches or ())
        return not (routed and self._is_march(event, unit))

    def _goes_all_the_way(self, march: March) -> bool:
        """Whether a drag and the unit's later ones in the phase make a legal move."""
        movement, unit, legs = self.referee[Movement], march.unit, [*march.legs]
        for later in self.referee.rest_of_phase() if march.route else ():
            if isinstance(later, Move) and unit.id in later.units and isinstance(later.to, int):
                legs.append(movement.leg(unit, legs[-1].end, later.to))
        return bool(march.route and movement.route(unit, legs, march.paces, march.supplied))

    def _is_owed_retreat(self, battle: Battle, unit: Counter, event: Event) -> bool:
        """Whether an event takes a defender that has yet to answer the result along a path of retreat."""
        if not isinstance(event, Move) or unit not in battle.defenders or not self.owes(battle, unit.side):
            return False
        reading = battle.readings[0]
        longest = reading.result.defender_retreats or self.referee[Results].tradable(battle, reading)
        return any(event.to in path[1:] for path in self.referee[Retreats].paths(battle, [unit], longest))

    def _retreats(self, battle: Battle) -> bool:
        """Whether the defenders have retreated, or are about to."""
        return any(unit in battle.ends for unit in battle.defenders) or any(
            unit in battle.defenders for move in self._next_moves() for unit in self.referee.units_in(move)
        )

    def _next_moves(self) -> list[Move]:
        return [it for it in islice(self.referee.rest_of_phase(), LONGEST_RETREAT) if isinstance(it, Move)]

    def _is_march(self, event: Move, unit: Counter) -> bool:
        """Whether a drag is better read as movement than as a result of the latest battle."""
        return self._has_a_phase_to_move(event, unit)

    def _has_a_phase_to_move(self, event: Move, unit: Counter) -> bool:
        """Perhaps one that the tracker has not reached."""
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
                if not gone and end != left and unit in battle.starts and not battle.closed:
                    gone = next((it.to for it in self._next_moves() if foe.id in it.units), None)
                behind = isinstance(gone, int) and grid.distance(left, end) <= grid.distance(left, gone)
                if (end == left or behind) and (unit in battle.starts or not battle.survives(foe) or gone):
                    return True
        return False

    def is_too_late(self, roll: Roll) -> bool:
        return roll.dice == self.rules.dice

    def pays(self, due: Battle, event: Event) -> bool:
        return any(
            (unit in due.starts and self.state.is_loss(event) and self.owes(due, unit.side))
            or self._is_owed_retreat(due, unit, event)
            for unit in self.referee.units_in(event)
        )
