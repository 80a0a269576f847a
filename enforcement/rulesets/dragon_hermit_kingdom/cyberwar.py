"""Cyberwar markers (14.0)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from enforcement.events import Declaration, Event, Move, PhaseChange
from enforcement.rules import Action, Rules
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import CHINESE, COMMUNIST, CYBERWAR, FOE
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

UNCOMMITTED = "a second use of China's cyberwar marker"

rules = Rules()


class Commitment(Action):
    pass


class Discard(Action):
    """A marker goes to the dead pile, or from hex to hex."""


class Ahead(NamedTuple):
    """What the rest of the log does with China's marker."""

    forgotten: dict[int, list[Counter]]
    """By each turn that ends with its discard though it was never committed."""
    commitments: set[tuple[int, str]]
    """The turn and player turn of each."""


class Cyberwar(Part):
    reads = (Declaration,)
    watches = (Commitment, Discard)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.uses: dict[Counter, list[tuple[int, str]]] = {}
        """The turn and player turn of each use since the marker was new."""

    def begin_phase(self) -> None:
        self._discards: list[Counter] | None = None
        self._begin_roll()

    def _begin_roll(self) -> None:
        self.committed: dict[str, Counter] = {}
        self.unexplained: set[str] = set()
        """Sides that have just discarded a marker which they never committed."""

    def read(self, event: Declaration) -> Sequence[Action] | None:
        markers = [self.game.counters[id] for id in event.units] if event.command == CYBERWAR else []
        return [Commitment(event=event, units=(it,), side=it.side) for it in markers] or None

    def drag(self, event: Move, unit: Counter, start: Place, end: Place) -> Action | None:
        """Putting a marker on the map commits it too."""
        if unit.type != CYBERWAR or isinstance(end, str):
            return None
        return (Commitment if isinstance(start, str) else Discard)(event=event, units=(unit,), side=unit.side)

    def loss(self, event: Event, unit: Counter) -> Action | None:
        return Discard(event=event, units=(unit,), side=unit.side) if unit.type == CYBERWAR else None

    def apply(self, action: Commitment | Discard) -> None:
        marker = action.units[0]
        if isinstance(action, Commitment):
            self.committed.setdefault(marker.side, marker)
        elif self._is_unused(marker):
            self.unexplained.add(marker.side)

    def _is_unused(self, marker: Counter) -> bool:
        return marker.type == CYBERWAR and not self.bar(marker) and marker not in self.committed.values()

    def bar(self, marker: Counter) -> str:
        """Why a marker's earlier uses forbid another now."""
        uses = self.uses.get(marker, [])
        if marker.faction == CHINESE and len(uses) == 1 and uses[0][0] == self.state.turn:
            return "it has been used in this player turn" if uses[0][1] == self.state.phase.side else ""
        return "it is spent, and has not been rebuilt" if uses else ""

    def edges(self, side: str, *unshown: str) -> list[int]:
        """What cyberwar may add for a side to the roll that is being made, the likeliest first."""
        unsure = self.unexplained.union(self._discarding(), unshown)
        ours, theirs = (
            (1,) if it in self.committed else (0, 1) if it in unsure else (0,) for it in (side, FOE[side])
        )
        return list(dict.fromkeys(a - b for a in ours for b in theirs))

    def spare_edges(self, side: str) -> list[int]:
        """What else it may add, if China's marker is committed only in this turn's other player turn."""
        turn, now = self.state.turn, self.state.phase.side
        if now not in FOE or not self.referee.following() or (turn, now) in self._ahead.commitments:
            return []
        elsewhere = (turn, FOE[now]) in self._ahead.commitments
        markers = (it for it in self.roster(COMMUNIST, CYBERWAR) if it.faction == CHINESE)
        if any(
            (elsewhere or it in self.uses) and self.state.steps(it) and self._is_unused(it) for it in markers
        ):
            shown = self.edges(side)
            return [it for it in self.edges(side, COMMUNIST) if it not in shown]
        return []

    def _discarding(self) -> Iterable[str]:
        """Sides that discard a marker later in the phase, perhaps for having forgotten to commit it."""
        if self._discards is None:
            self._discards, shown = [], set[str]()
            for event in self.referee.rest_of_phase():
                if isinstance(event, Move) and self.state.is_grave(event.to):
                    counters = (self.game.counters[id] for id in event.units if id not in shown)
                    self._discards += [it for it in counters if it.type == CYBERWAR]
                elif isinstance(event, (Declaration, Move)):
                    shown.update(event.units)
        markers = (*self._discards, *self._ahead.forgotten.get(self.state.turn, ()))
        return (it.side for it in markers if self.state.steps(it) and self._is_unused(it))

    @cached_property
    def _ahead(self) -> Ahead:
        found, moment = Ahead({}, set()), self.state.moment
        markers = {it.id: it for it in self.roster(COMMUNIST, CYBERWAR) if it.faction == CHINESE}
        shown = {it.id for it in (*self.uses, *self.committed.values())}
        for event in self.referee.upcoming():
            if isinstance(event, PhaseChange):
                moment = event.moment
            elif isinstance(event, (Declaration, Move)) and event.units and (id := event.units[0]) in markers:
                turn, phase = self.game.moments[moment]
                if isinstance(event, Declaration) or isinstance(event.to, int):
                    shown.add(id)
                    found.commitments.add((turn, phase.side))
                elif self.state.is_grave(event.to) and id in shown:
                    shown.remove(id)
                elif self.state.is_grave(event.to):
                    found.forgotten.setdefault(turn - ("administer" in phase.does), []).append(markers[id])
        return found

    def spend(self, side: str) -> list[int]:
        """Uses up the committed markers, and returns their `edges`."""
        edges = self.edges(side)
        for marker in self.committed.values():
            self.uses.setdefault(marker, []).append((self.state.turn, self.state.phase.side))
        self._begin_roll()
        return edges

    def restore(self, marker: Counter) -> None:
        self.uses.pop(marker, None)


@rules.add("cyberwar.available", on=Commitment, sections="14.0 11.0")
def commits_one_fresh_marker(referee: Referee, commitment: Commitment) -> str | None:
    """A side commits one marker to a roll. It is then spent, but China's lasts for both player turns of a
    turn.
    """
    cyberwar, marker, state = referee[Cyberwar], commitment.units[0], referee.state
    if cyberwar.committed.get(marker.side, marker) is not marker:
        return f"{cyberwar.committed[marker.side].name} is already committed to this roll"
    in_hand = state.steps(marker) or marker.side in cyberwar.unexplained
    return cyberwar.bar(marker) if in_hand else "it is in the dead pile"
