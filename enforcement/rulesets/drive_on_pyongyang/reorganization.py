"""US divisions that break down into brigades, and build up again (14)."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from enforcement.events import Event, Move
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.setup import UNFINISHED, Setup
from enforcement.rules import Action, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.tables import components
from enforcement.rulesets.drive_on_pyongyang.terms import COALITION, RESERVE, US, has_moved
from enforcement.wording import listed, names
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Game

if TYPE_CHECKING:
    from enforcement.referee import Referee

FROM_A_REDUCED_DIVISION = 3

rules = Rules()


class Exchange(Action):
    """A US unit dragged between the map and the reorganization box."""


class Conversion(Action):
    """A phase's exchanges in one hex."""

    out: list[Counter]
    into: list[Counter]


def is_component(unit: Counter) -> bool:
    return "breakdown" in unit.tags or "mobilized" in unit.tags


def make_up(
    game: Game, brigades: Collection[Counter], whole: Collection[Counter], reduced: Collection[Counter] = ()
) -> bool:
    """Whether these brigades are just the components of these divisions."""
    divisions = [*whole, *reduced]
    if not all(unit.size == "division" and components(game, unit.type) for unit in divisions):
        return False
    spare = Tally(unit.type for unit in brigades)
    for division in whole:
        spare.subtract(components(game, division.type))
    return min(spare.values(), default=0) >= 0 and spare.total() == FROM_A_REDUCED_DIVISION * len(reduced)


class Reorganization(Procedure):
    reads = (Move,)
    watches = (Exchange,)

    def begin_phase(self) -> None:
        self.left: dict[Counter, Hex] = {}
        self.came: dict[Counter, Hex] = {}
        self.reduced: set[Counter] = set()
        self.latest: dict[Hex, Event] = {}

    def read(self, event: Move) -> Sequence[Action] | None:
        state, units = self.state, self.referee.units_in(event)
        if (
            not units
            or units[0].faction != US
            or state.is_grave(event.to)
            or self.referee[Setup].is_placing()
        ):
            return None
        start = state.origin_of(units[0])
        misplaced = units[0] in self.came and start not in self.left.values()
        if RESERVE not in (start, event.to) and not misplaced:
            return None
        places = tuple([place for place in (start, event.to) if isinstance(place, int)])
        return (
            [Exchange(event=event, units=tuple(units), places=places, side=COALITION, activity="move")]
            if places
            else ()
        )

    def apply(self, exchange: Exchange) -> None:
        for unit in exchange.units:
            (start, steps), end = self.referee.before[unit], self.state.hex_of(unit)
            if self.came.pop(unit, None) is None and isinstance(start, int):
                self.left[unit] = start
                self.reduced.update([unit] * (steps < unit.steps))
            if end and self.left.get(unit) == end:
                del self.left[unit]
            elif end:
                self.came[unit] = end
        self.latest.update((hex, exchange.event) for hex in exchange.places if isinstance(hex, int))

    def review(self, ended: bool) -> Iterable[Action]:
        for hex, event in self.latest.items():
            out, into = (
                [unit for unit, at in moved.items() if at == hex] for moved in (self.left, self.came)
            )
            # A player may get rid of the division in some other way than by the box.
            began = self.referee[Movement].start_stacks.get(hex, ()) if not out else ()
            out += [unit for unit in began if not self.state.hex_of(unit)]
            if (out or into) and not any(self.referee.has_fouled(unit) for unit in out):
                doubt = UNFINISHED if not ended else "the log lacks part of this phase" * self.state.mid_phase
                units = tuple(out or into)
                yield Conversion(
                    event=event, units=units, places=(hex,), side=COALITION, doubt=doubt, out=out, into=into
                )


@rules.add("reorganize.still", on=Action, sections="14.3")
def stands_still(referee: Referee, action: Action) -> str | None:
    """Units do not move in the phase in which they reorganize."""
    if isinstance(action, March):
        fresh = action.unit in referee[Reorganization].came and action.legs and not action.already_fouled
        return "it was formed in this phase, so it may not move" if fresh else None
    if isinstance(action, Exchange):
        marches, came = referee[Movement].marches, referee[Reorganization].came
        moved = [unit for unit in action.units if has_moved(marches.get(unit)) and unit not in came]
        return f"{names(moved)} moved in this phase, so it may not reorganize" if moved else None
    return None


@rules.add("reorganize.components", on=Conversion, sections="14.0 14.1 14.2 14.4 14.5")
def matches_the_table(referee: Referee, conversion: Conversion) -> str | None:
    """In one hex, a US division and its listed brigades replace each other; a reduced division yields
    any three.
    """
    game, reduced = referee.game, referee[Reorganization].reduced
    gone, formed = (
        [unit for unit in units if not is_component(unit)] for units in (conversion.out, conversion.into)
    )
    merged, split = (
        [unit for unit in units if is_component(unit)] for units in (conversion.out, conversion.into)
    )
    if make_up(game, split, set(gone) - reduced, set(gone) & reduced) and make_up(game, merged, formed):
        return None
    needs = [
        f"{unit.name} equals "
        + (
            "any three brigades while reduced"
            if unit in reduced
            else listed(f"{count} {type}" for type, count in components(game, unit.type).items())
        )
        if unit.size == "division" and components(game, unit.type)
        else f"{unit.name} does not break down"
        for unit in (*gone, *formed)
    ]
    swap = f"{names(conversion.into) or 'nothing'} replaced {names(conversion.out) or 'nothing'}"
    return "; ".join([swap, *needs])
