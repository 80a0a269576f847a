"""Chemical weapons (6.2, 15.8)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.mechanics.combat import Combat
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.terms import ALLIED, NON_ALLIED
from enforcement.rulesets.next_war_korea.theatre import Theatre
from gamecore.hexgrid import HexSet, hex_set
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

MOST_IN_A_PHASE = {NON_ALLIED: 3, ALLIED: 2}
SITES_A_POINT = 2

rules = Rules()


class Gassing(Action):
    """A chemical marker put on a hex."""


class Chemicals(Procedure):
    reads = (Move,)
    watches = (Gassing,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        self.uses: dict[tuple[int, Counter], int] = {}
        """The turn of each use, by phase and marker."""
        self._placed = dict.fromkeys(self.theatre.of_type["chemical"], self.state.turn)
        self._targets = {marker: self.state.hex_of(marker) for marker in self._placed}
        self._lost: HexSet = 0
        """The hexes that were Allied-held or destroyed as any turn began."""

    def begin_phase(self) -> None:
        if self.state.phase.id == "weather" and self.theatre.advanced:
            occupied = self.state.occupied
            self._lost |= occupied[ALLIED] & ~occupied[NON_ALLIED] | self.theatre.marked(
                "damage", "destroyed"
            )

    def hexes(self) -> HexSet:
        """Markers that players forgot to lift in an earlier turn do not count."""
        fresh = [marker for marker, turn in self._placed.items() if turn == self.state.turn]
        return hex_set(filter(None, map(self.state.hex_of, fresh)))

    def read(self, event: Move) -> Sequence[Action] | None:
        marker = self.game.counters[event.units[0]]
        if marker.type != "chemical" or self.referee.units_in(event):
            return None
        if event.to == self._targets[marker] and self.referee[Combat].fought():
            return ()  # It was dragged away with a retreating stack.
        places, activity = ((event.to,), "attack") if isinstance(event.to, int) else ((), "")
        return [Gassing(event=event, units=(marker,), places=places, side=marker.side, activity=activity)]

    def apply(self, action: Gassing) -> None:
        state, marker = self.state, action.units[0]
        if action.places:
            self.uses[state.moment, marker] = self._placed[marker] = state.turn
            self._targets[marker] = state.hex_of(marker)
            if not action.fouled:
                self.referee.withdraw(marker, Gassing)
        elif not self.referee[Combat].fought():
            self.uses.pop((state.moment, marker), None)

    def other_uses(self, marker: Counter) -> list[int]:
        """The phase of each of its side's uses, besides this marker's in the present phase."""
        now = self.state.moment, marker
        return [use[0] for use in self.uses if use[1].side == marker.side and use != now]

    def points(self, side: str) -> int:
        """Those allotted, less any lost with chemical sites."""
        theatre = self.theatre
        gone = self._lost | theatre.marked("damage", "destroyed")
        lost = (theatre.sites.of["chemical-site"] & gone).bit_count()
        lost += "destroyed" in self.state.statuses[self.game.counters["hamhung-chemical-site"]]
        return theatre.allotted(f"chemical-{side}") - lost // SITES_A_POINT * (side == NON_ALLIED)


@rules.add("chemical.use", on=Gassing, sections="6.2 15.8", rests_on=("counters",))
def is_delivered_by_an_hq(referee: Referee, gassing: Gassing) -> str | Fault | None:
    """A DPRK HQ in range places the marker; a ROK HQ only under 15.8, from the turn after the DPRK has."""
    state, theatre, marker = referee.state, referee[Theatre], gassing.units[0]
    if not (gassing.places and isinstance(hex := gassing.places[0], int)):
        return None
    if gassing.side == ALLIED:
        if not theatre.uses("rok-chemicals"):
            return "the optional rule for an Allied response is not in force"
        uses = referee[Chemicals].uses.items()
        first = min((turn for (_, it), turn in uses if it.side == NON_ALLIED), default=state.turn)
        if first >= state.turn and not state.start.has_past:
            return "the DPRK used no chemical weapons on an earlier turn"
    for hq in theatre.of_type["hq"]:
        at = state.hex_of(hq)
        if at and hq.faction == marker.faction and referee.game.grid.distance(at, hex) <= hq.value("range"):
            return None
    return Fault(
        f"no {marker.faction.upper()} HQ has the hex in range", sections=("6.2",), rests_on=("components",)
    )


@rules.add("chemical.limit", on=Gassing, sections="6.2.2")
def is_marked_first(referee: Referee, gassing: Gassing) -> str | None:
    """Markers go down before a phase's first battle: at most three for the DPRK and two for the ROK."""
    if not gassing.places:
        return None
    if referee[Combat].fought():
        return "a battle of this phase has already been fought"
    most, earlier = MOST_IN_A_PHASE[gassing.side], referee[Chemicals].other_uses(gassing.units[0])
    return (
        f"the side has already placed {most} in this phase"
        if earlier.count(referee.state.moment) >= most
        else None
    )


@rules.add("chemical.points", on=Gassing, sections="6.2.1 6.2.3", rests_on=("clearing",))
def has_a_point(referee: Referee, gassing: Gassing) -> str | None:
    """Each marker uses a point, and the DPRK loses one for every two chemical sites taken or destroyed."""
    chemicals = referee[Chemicals]
    points = chemicals.points(gassing.side)
    spent = gassing.places and len(chemicals.other_uses(gassing.units[0])) >= points
    return f"the side has used all of its {points} chemical weapons points" if spent else None
