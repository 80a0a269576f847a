"""The boundary between the Chinese and North Korean sectors (5.8)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.mechanics.battle import Attack
from enforcement.mechanics.setup import Deployment, Setup
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.ebb_and_flow.terms import CHINESE, COMMUNIST, INTERLUDE, NORTH_KOREAN, who
from gamecore.hexgrid import Hex
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

BOUNDARY = "boundary"
MOST_GUESTS = 6
"""North Korean divisions that may serve in the Chinese sector."""

rules = Rules()


class Adjustment(Action):
    """The boundary marker, moved to another column."""


class Redrawing(Action):
    """The same while the armies regroup, when it is free."""

    was: int | None


class Sectors(Procedure):
    reads = (Move,)
    watches = (Attack, Adjustment, Redrawing)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self._settled = self._marked()
        """A marker that is swept along with a stack does not change this."""

    def begin_phase(self) -> None:
        self.guests: set[Counter] = set()
        self.redrawing: Redrawing | None = None

    def end_phase(self) -> None:
        self._settled = self.column()

    def read(self, event: Move) -> Sequence[Action] | None:
        if BOUNDARY not in event.units or self.referee.units_in(event) or not isinstance(event.to, int):
            return None
        if self.game.grid.cells[event.to][0] == self.column():
            return ()
        if self.state.turn == INTERLUDE:
            return [Redrawing(event=event, was=self.column())]
        return [Adjustment(event=event, places=(event.to,), side=COMMUNIST, activity="boundary")]

    def column(self) -> int | None:
        """The first column of the North Korean sector, if the marker has been placed."""
        return self._marked() if "boundary" in self.state.phase.does else self._settled

    def _marked(self) -> int | None:
        hex = self.state.origin_of(self.game.counters[BOUNDARY])
        return self.game.grid.cells[hex][0] if isinstance(hex, int) else None

    def is_foreign(self, unit: Counter, hex: Hex | None, column: int | None = None) -> bool:
        """Whether a hex is in the other army's sector. Pyongyang and Wonsan count as either's."""
        regions, column = self.game.board.regions, self.column() if column is None else column
        if column is None or not hex or (regions["pyongyang"] | regions["wonsan"]) >> hex & 1:
            return False
        west = self.game.grid.cells[hex][0] < column
        return unit.faction == (NORTH_KOREAN if west else CHINESE)

    def abroad(self, attack: Attack) -> list[Counter]:
        return [
            unit
            for unit in attack.units
            if self.is_foreign(unit, attack.target) or self.is_foreign(unit, self.state.hex_of(unit))
        ]

    def apply(self, action: Attack | Adjustment | Redrawing) -> None:
        if isinstance(action, Redrawing):
            self.redrawing = action
        elif isinstance(action, Adjustment):
            self._settled = self._marked()
        elif not action.fouled:
            self.guests.update(self.abroad(action))


@rules.add("sector.attack", on=Attack, sections="5.8")
def attacks_in_its_sector(referee: Referee, attack: Attack) -> str | None:
    """Each Communist army attacks within its own sector, but six North Koreans may serve in the Chinese."""
    sectors = referee[Sectors]
    abroad = sectors.abroad(attack) if attack.side == COMMUNIST else []
    if chinese := [unit for unit in abroad if unit.faction == CHINESE]:
        return f"{who(chinese, attack)} may not attack from or into the North Korean sector"
    if abroad and (count := len(sectors.guests.union(abroad))) > MOST_GUESTS:
        return f"this makes {count} North Korean divisions attacking in the Chinese sector; six is the most"
    return None


@rules.add("sector.setup", on=Deployment, sections="5.8")
def sets_up_in_its_sector(referee: Referee, deployment: Deployment) -> str | Fault | None:
    """Communist units set up in their own army's sector, but six North Koreans may do so in the Chinese."""
    state, sectors, unit = referee.state, referee[Sectors], deployment.units[0]
    if not sectors.is_foreign(unit, state.hex_of(unit)):
        return None
    placed, late = referee[Setup].placed, sectors.redrawing
    is_last = late and all(it.step < late.event.step for it in placed.values())
    if late and is_last and not sectors.is_foreign(unit, state.hex_of(unit), late.was):
        message = "the boundary was moved past it, perhaps for turn 5 before the tracker was clicked"
        return Fault(message, "unverifiable")
    if unit.faction == CHINESE:
        return "the hex is in the North Korean sector"
    if state.turn == INTERLUDE and not state.option("interlude-lenient"):
        return "the hex is in the Chinese sector"
    guests = [
        it
        for it in state.units(COMMUNIST)
        if it.faction == NORTH_KOREAN and sectors.is_foreign(it, state.hex_of(it))
    ]
    guests.sort(key=lambda guest: placed[guest].step if guest in placed else 0)
    return (
        "six North Korean divisions are already in the Chinese sector"
        if unit in guests[MOST_GUESTS:]
        else None
    )
