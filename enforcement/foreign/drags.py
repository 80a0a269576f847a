"""Works out what a drag in a foreign log can be: a move, part of one, a slip, a retreat or a placement."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from msgspec.structs import astuple

from enforcement.events import Event, Move, StepChange
from enforcement.foreign.events import Reading
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.sequence import MOVES_THAT_SHOW_A_NEW_TURN
from enforcement.mechanics.setup import Setup
from enforcement.mechanics.stray import Stray, Strays
from enforcement.rules import Action, Rules
from enforcement.wording import side_name
from gamecore.amounts import amount_for
from gamecore.combat_table import result
from gamecore.model import Counter, Game, Place

if TYPE_CHECKING:
    from enforcement.foreign.referee import ForeignReferee
    from enforcement.referee import Referee

LONGEST_RETREAT = 4
"""A longer drag is not taken for a retreat or an advance, unless the combat table allows one."""
LONGEST_RUN_OF_FLIPS = 100

rules = Rules()


class Unjudged(Action):
    why: str


class OutOfTurn(Action):
    pass


class StaleClock(Action):
    pass


class Handled(Action):
    """A move made by the player of another side."""


def _longest_retreat(game: Game) -> int:
    combat = game.spec.rules.combat
    cells = [cell for row in game.tables[combat.table].rows.values() for cell in row] if combat else []
    results = filter(None, (result(cell, combat) for cell in cells if combat))
    return max(
        [LONGEST_RETREAT, *(count for it in results for count in astuple(it) if isinstance(count, int))]
    )


class Drags:
    def __init__(self, referee: ForeignReferee) -> None:
        self.referee, self.state, self.game = referee, referee.state, referee.game
        self.dice_are_logged = False
        self._longest_retreat = _longest_retreat(self.game)
        self._noted: set[str] = set()
        self._turned_from: dict[Counter, int] = {}
        self._stale: list[Action] = []
        self._marches: Tally[str] = Tally()
        """How many drags each side has made."""
        self.begin(shared=False)

    def begin(self, *, shared: bool) -> None:
        self.may_have_fought = False
        self._fronts = {side: self.state.enemies(side) for side in self.game.spec.sides}
        """For each side, the hexes that have held an enemy."""
        self._fighters: set[Counter] = set()
        """The units whose latest drag may have been a retreat or an advance."""
        self._fresh: set[Counter] = set()
        """The units last dragged since the latest roll."""
        self.placed: set[Counter] = set()
        self._lifted_from: dict[Counter, Place] = {}
        if not shared:
            self._moves: Tally[Counter] = Tally()
            self._enemy_drags: dict[Counter, int] = {}
            """As of each unit's latest drag."""

    @property
    def could_be_fighting(self) -> bool:
        fought = self.may_have_fought or not self.dice_are_logged or not self.referee.reading.phase
        return fought and "attack" in self.state.phase.does

    def note_roll(self) -> None:
        self.may_have_fought = True
        self._fresh.clear()

    def has_seen_a_roll(self, unit: Counter) -> bool:
        """Since its previous drag."""
        return unit not in self._fresh

    def check_clock(self, event: Move) -> None:
        """Stops trusting the phase when another side has plainly begun its turn."""
        referee, state, phase = self.referee, self.state, self.state.phase
        movers = [
            unit for unit in referee.units_in(event) if state.hex_of(unit) and isinstance(event.to, int)
        ]
        if not movers or phase.side in ("", movers[0].side) or self.near_a_fight(movers[0], event.to):
            return
        side, run = movers[0].side, set(movers)
        for later in referee.rest_of_phase():
            units = referee.units_in(later) if isinstance(later, Move) and isinstance(later.to, int) else []
            if len(run) >= MOVES_THAT_SHOW_A_NEW_TURN:
                break
            if units and units[0].side != side:
                return
            run.update(units)
        self._stale = [StaleClock(event=event, side=side)]
        referee.reading = Reading(state.moment)
        referee.begin(Reading(state.moment, state.turn))

    def read(self, event: Move | StepChange) -> Iterator[Action]:
        """Nothing that happens wholly off the map counts."""
        referee, state = self.referee, self.state
        yield from self._stale
        self._stale = []
        if isinstance(event, StepChange):
            yield from self._flip(event)
            return
        if state.is_grave(event.to):
            if any(map(state.hex_of, referee.units_in(event))):
                yield from referee[Strays].read(event)
            return
        if referee[Setup].is_placing():
            yield from self._once(event, (), "free placement is not judged in logs of this module")
            return
        usual: Sequence[Action] | None = None if self.game.spec.ruleset else ()
        for unit in referee.units_in(event):
            start, end = self._lifted_from.pop(unit, None) or state.places.get(unit), event.to
            if start is None or end is None or not self._is_a_way(unit, start, end):
                if isinstance(end, int) and (start or state.set_aside.get(unit)) != end:
                    self.placed.add(unit)
                    yield Stray(
                        event=event,
                        units=(unit,),
                        places=(end,),
                        side=unit.side,
                        what="it was put on the map",
                    )
            elif why := self._why_unjudged(unit):
                yield from self._once(event, (unit,), why)
            elif start != end:
                usual = referee.usual_reading(event) if usual is None else usual
                special = [
                    it for it in usual if unit in it.units and it.counted and not isinstance(it, March)
                ]
                yield from (
                    [it for it in special if it.units[0] is unit]
                    if special
                    else self._drag(event, unit, start, end)
                )

    def _flip(self, event: StepChange) -> Iterator[Action]:
        """Players turn a counter over and back to read it, so only the last of a run of flips counts."""
        unit = self.game.counters[event.unit]
        before = self._turned_from.setdefault(unit, self.state.losses[unit])
        for later in islice(self.referee.upcoming(), LONGEST_RUN_OF_FLIPS):
            if not isinstance(later, StepChange):
                break
            if later.unit == unit.id:
                return
        del self._turned_from[unit]
        if event.losses != before and unit.kind == "unit" and (hex := self.state.hex_of(unit)):
            what = "it lost a step" if event.losses > before else "it regained a step"
            yield Stray(event=event, units=(unit,), places=(hex,), side=unit.side, what=what)

    def _once(self, event: Event, units: tuple[Counter, ...], why: str) -> Iterator[Action]:
        if why not in self._noted:
            self._noted.add(why)
            yield Unjudged(event=event, units=units, why=why)

    def _is_a_way(self, unit: Counter, start: Place, end: Place) -> bool:
        """Whether a drag is within the map, or through a gate."""
        boxes = [place for place in (start, end) if isinstance(place, str)]
        if len(boxes) != 1 or Movement not in self.referee:
            return not boxes
        return self.referee[Movement].gate(unit, boxes[0], entering=boxes[0] == start) is not None

    def allowance_column(self, unit: Counter) -> str:
        amount = amount_for(self.referee[Movement].rules.allowance, unit.words | self.state.conditions[0])
        return amount if isinstance(amount, str) and amount in self.game.spec.values else ""

    def _why_unjudged(self, unit: Counter) -> str:
        if Movement not in self.referee:
            return "game.toml has no [rules.movement], so no move is judged"
        if (column := self.allowance_column(unit)) and column not in unit.values:
            return (
                f"counters.csv gives it no {column}, so its moves are not judged, nor those of any such unit"
            )
        return ""

    def _drag(self, event: Move, unit: Counter, start: Place, end: Place) -> Iterator[Action]:
        phase, movement = self.state.phase, self.referee[Movement]
        facts: dict[str, Any] = {"event": event, "units": (unit,), "places": (start, end), "side": unit.side}
        if fighting := self.near_a_fight(unit, end):
            self._fighters.add(unit)
        else:
            self._fighters.discard(unit)
        if "move" not in phase.does or phase.side not in ("", unit.side):
            if phase.does == ["move"] and self.referee.reading.shown and event.actor in ("", unit.side):
                yield OutOfTurn(**facts)
            else:
                yield Stray(**facts, what="it retreated or advanced" if fighting else "it moved")
            return
        if not self.referee.reading.moves and self.enemy_has_moved(unit):
            movement.marches.pop(unit, None)
        march = movement.march(event, unit, start, end)
        if isinstance(march, March) and (march.taken_back or not march.route):
            if unit in movement.marches and self._moves[unit] + 1 < self.referee.reading.moves:
                del movement.marches[unit]
                self._moves[unit] += 1
                march = movement.march(event, unit, start, end)
            if isinstance(march, March) and not march.route and self._is_a_slip(march):
                self._lifted_from[unit] = start
                return
        yield march
        if event.actor not in ("", unit.side) and not fighting:
            yield Handled(**facts)

    def enemy_has_moved(self, unit: Counter) -> bool:
        drags = self._marches.total() - self._marches[unit.side]
        return self._enemy_drags.get(unit, drags) != drags

    def _is_a_slip(self, march: March) -> bool:
        """Whether the unit is at once dragged on, to somewhere that it could have gone instead."""
        unit, movement, last = march.unit, self.referee[Movement], None
        for later in self.referee.rest_of_phase():
            if isinstance(later, Move) and (units := self.referee.units_in(later)):
                if unit not in units:
                    break
                last = later
        if last is None or not isinstance(last.to, int):
            return last is not None
        start = march.legs[-1].start
        legs = [*march.legs[:-1], movement.leg(unit, start, last.to)]
        return last.to == start or movement.route(unit, legs, march.paces, march.supplied) is not None

    def near_a_fight(self, unit: Counter, end: Place | None) -> bool:
        grid, start = self.game.grid, self.state.hex_of(unit)
        if (
            not (self.could_be_fighting and start and isinstance(end, int))
            or grid.distance(start, end) > self._longest_retreat
        ):
            return False
        front = self._fronts[unit.side]
        # A retreat may go on hex by hex, and may push aside those in its way.
        if not self._fighters.isdisjoint(self.state.stacks[start]):
            return True
        return any(front >> hex & 1 for hex in (start, *grid.neighbours(start)))

    def remember(self, actions: Sequence[Action]) -> None:
        """Called once the table shows the event."""
        for action in actions:
            if isinstance(action, March):
                self._marches[action.side] += 1
                self._fresh.add(action.unit)
                self._enemy_drags[action.unit] = self._marches.total() - self._marches[action.side]
                if not action.fouled and (not action.route or action.unit in self._fighters):
                    # Whatever it was, the unit's next drag is judged from here.
                    self.referee[Movement].marches.pop(action.unit, None)
        if actions:
            self._fronts = {side: front | self.state.enemies(side) for side, front in self._fronts.items()}


@rules.add("log.unjudged", on=Unjudged, verdict="unverifiable")
def is_covered(referee: Referee, action: Unjudged) -> str:
    """What the game's data and its binding leave out is noted once."""
    return action.why


@rules.add("sequence.phase", on=OutOfTurn)
def moves_in_its_phase(referee: Referee, action: OutOfTurn) -> str:
    """A side does not move in the middle of the other's movement phase."""
    phase, side = referee.state.phase, side_name(referee.game, action.side)
    return f"the {side} side may not move in the phase “{phase.name or phase.id}”"


@rules.add("sequence.tracker", on=StaleClock, verdict="irregular")
def clock_keeps_up(referee: Referee, action: StaleClock) -> str:
    """When another side takes over in a phase that is not its own, the phase is no longer trusted."""
    return "play has moved on to another side, but the phase has not been changed"


@rules.add("move.owner", on=Handled, verdict="irregular")
def is_moved_by_its_owner(referee: Referee, action: Handled) -> str:
    """A unit is moved by its own side's player, unless they agree otherwise."""
    return (
        f"the {side_name(referee.game, action.event.actor)} player moved it, which needs its owner's consent"
    )
