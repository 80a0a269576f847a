"""Submarine attacks (9.4, 18.2)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from enforcement.events import Event, Move, Roll, ValueChange
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.movement import Movement
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.cyberwar import Cyberwar
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debt, Debts, Default, Way
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import ASM, COMMUNIST, FOE, FREE_WORLD
from enforcement.rulesets.dragon_hermit_kingdom.territory import by_sea
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

ADVANTAGE = "sub-advantage"

rules = Rules()


class Ambush(Action):
    """`units` are those that it may have been aimed at, and `places` their hexes, the latest to be entered
    last.
    """

    counted = True

    roll: int
    repeated: bool


class Sinking(Default):
    pass


class Return(Action):
    pass


class NoReturn(Action):
    pass


class Posture(Action):
    """The submarine advantage marker is placed or removed."""


@dataclass
class Recall:
    ambush: Ambush
    homes: dict[Counter, Place]
    binding: bool


class Submarines(Part):
    reads = (Roll, ValueChange)
    watches = (Ambush, Return)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.recalls: list[Recall] = []

    def begin_phase(self) -> None:
        self.attacked: list[Hex] = []
        self._boxes: set[Place] = set()

    def read(self, event: Roll | ValueChange) -> Sequence[Action] | None:
        phase = self.state.phase
        if isinstance(event, ValueChange):
            activity = "" if "setup" in phase.does else "administer"
            return (
                [Posture(event=event, side=FREE_WORLD, activity=activity)]
                if event.name == ADVANTAGE
                else None
            )
        if event.dice != "submarine":
            return None
        marches = sorted(self.referee[Movement].marches.values(), key=lambda it: it.event.step)
        stops = {hex: it.side for it in marches if by_sea(it) and (hex := self.state.hex_of(it.unit))}
        named = [
            self.state.hex_of(unit)
            for unit, it in self.referee[Combat].declared.items()
            if it.command == "target"
        ]
        hexes = [hex for hex in stops if hex in named or not named]
        fresh = [hex for hex in hexes if hex not in self.attacked]
        moved = [it.unit for it in marches if by_sea(it)]
        side = next(iter(stops.values()), phase.side)
        units = [
            it
            for it in dict.fromkeys([*moved, *self.fleet(side)])
            if self.state.hex_of(it) in (fresh or hexes)
        ]
        return [
            Ambush(
                event=event,
                units=tuple(units),
                places=tuple(fresh or hexes[-1:]),
                side=FOE.get(side, ""),
                doubt=self.doubt(),
                roll=sum(event.values),
                repeated=not fresh,
            )
        ]

    def modifier(self, attacker: str) -> int:
        if self.state.variables[ADVANTAGE] == "on":
            return -(attacker == COMMUNIST)
        return int(attacker == FREE_WORLD)

    def drag(self, event: Move, unit: Counter, start: Place, end: Place) -> Action | None:
        if end in self._boxes and (unit.type == ASM or "carrier-based" in unit.tags):
            return Action(event=event, units=(unit,), side=unit.side)  # It goes back with its ship.
        recalled = any(recall.homes.get(unit) == end for recall in self.recalls)
        return Return(event=event, units=(unit,), places=(start, end), side=unit.side) if recalled else None

    def threatens(self, unit: Counter) -> bool:
        """A move by sea has ended in its hex, and the log has no attack there."""
        hex, marches = self.state.hex_of(unit), self.referee[Movement].marches.values()
        arrived = any(by_sea(it) and it.side == unit.side and it.places[-1] == hex for it in marches)
        return arrived and hex not in self.attacked and unit in self.fleet(unit.side)

    def apply(self, action: Ambush | Return) -> None:
        if isinstance(action, Return):
            unit = action.units[0]
            self.recalls.remove(next(it for it in self.recalls if it.homes.get(unit) == action.places[-1]))
            return
        debts, marches = self.referee[Debts], self.referee[Movement].marches
        self.referee[Combat].declared.clear()
        if not action.places:
            return
        self.attacked.append(int(action.places[-1]))
        cyberwar, roll = self.referee[Cyberwar], action.roll + self.modifier(action.side)
        spare, edges = cyberwar.spare_edges(action.side), cyberwar.spend(action.side)
        shown, cells = (
            {self.look_up("submarine", roll + edge) for edge in it} for it in (edges, edges + spare)
        )
        result = f"the submarine roll came to {roll + edges[0]}"
        debt = debts.owe(Debt(Sinking, action, result, self._ways(action, cells), action.units))
        debt.shown = self._ways(action, shown) if spare else None
        if "back" in cells:
            homes = {unit: marches[unit].places[0] for unit in action.units if unit in marches}
            self._boxes.update(home for home in homes.values() if isinstance(home, str))
            idle = any(homes.get(unit) in (None, self.state.places[unit]) for unit in action.units)
            self.recalls.append(Recall(action, homes, cells == {"back"} and not idle and not action.fouled))

    def _ways(self, ambush: Ambush, cells: set[str]) -> list[Way]:
        sunk = self.referee[Debts].elimination(ambush.units) if "sunk" in cells else []
        return sunk if cells == {"sunk"} else [*sunk, {}]

    def review(self, ended: bool) -> Iterable[Action]:
        for recall in self.recalls:
            ambush = recall.ambush
            if recall.binding and not self.is_overdue(recall) and all(map(self.state.steps, recall.homes)):
                side, doubt = FOE[ambush.side], self.doubt(ended)
                yield NoReturn(
                    event=ambush.event, units=ambush.units, places=ambush.places[-1:], side=side, doubt=doubt
                )

    def pays(self, due: Recall, event: Event) -> bool:
        units = self.referee.units_in(event)
        return isinstance(event, Move) and any(due.homes.get(unit) == event.to for unit in units)

    def is_recall(self, event: Event) -> bool:
        return any(self.pays(recall, event) for recall in self.recalls)

    def end_phase(self) -> None:
        self.recalls = list(filter(self.is_overdue, self.recalls))


@rules.add("submarine.target", on=Ambush, sections="9.4")
def attacks_once_a_hex(referee: Referee, ambush: Ambush) -> str | Fault | None:
    """A submarine attack is made where a move by sea has just ended, once in a hex."""
    if not ambush.places:
        return Fault(
            "a submarine attack was rolled where no move by sea had ended in this phase", "irregular"
        )
    return "submarines had already attacked that hex in this phase" if ambush.repeated else None


@rules.add("submarine.result", on=Sinking, sections="9.4 18.2")
def sinks_one(referee: Referee, sinking: Sinking) -> Fault:
    """A submarine roll of 11 or more eliminates one unit at sea in the hex."""
    return sinking.fault


@rules.add("submarine.result", on=NoReturn, sections="9.4")
def turns_one_back(referee: Referee, action: NoReturn) -> str:
    """A submarine roll of 9 or 10 sends one unit back to where its move began."""
    return "the submarine attack sends one unit back to where its move began, and none went"


@rules.add("submarine.advantage", on=Posture, sections="18.2", verdict="irregular")
def is_the_free_worlds(referee: Referee, posture: Posture) -> str | None:
    """The Free World places or removes the submarine advantage marker, in the Administrative Segment."""
    if posture.event.actor == COMMUNIST:
        return "the Communist player changed the marker, which needs the opponent's consent"
    return None
