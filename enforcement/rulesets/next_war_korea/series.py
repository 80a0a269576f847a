"""Play under series rules that no source gives. It is noted once a phase, and never called illegal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from enforcement.events import Event, Move, Roll
from enforcement.mechanics.movement import March
from enforcement.rules import Action, Procedure, Rules
from enforcement.rulesets.next_war_korea.terms import ENEMY, NON_ALLIED, SERIES_DICE
from enforcement.rulesets.next_war_korea.theatre import SeriesPlay, Theatre, within
from enforcement.rulesets.next_war_korea.transport import Transport
from enforcement.rulesets.next_war_korea.tunnels import Tunnels
from gamecore.amounts import shown
from gamecore.hexgrid import Hex, members
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

STACKING_LIMIT, TUNNEL_LIMIT = 4, 6
TUNNEL_MOUTHS = 2
ROLLS = "rolls on the series tables"

rules = Rules()


class Crowd(Action):
    """A side's units in a hex that was entered in this phase."""


class Series(Procedure):
    reads = (Roll, Move)
    watches = (SeriesPlay, March, Transport)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]

    def begin_phase(self) -> None:
        self._departures: set[tuple[Counter, Place]] = set()
        """Each unit that was carried, and from where."""
        self._seen: set[str] = set()
        self._entered: dict[Hex, tuple[Event, str]] = {}

    def read(self, event: Roll | Move) -> Sequence[Action] | None:
        what = self._kind_of_move(event) if isinstance(event, Move) else ROLLS * (event.dice in SERIES_DICE)
        if not what:
            return None
        units = tuple([self.game.counters[id] for id in event.units]) if isinstance(event, Move) else ()
        return [
            SeriesPlay(event=event, units=units, side=event.actor, what=what, repeated=what in self._seen)
        ]

    def _kind_of_move(self, event: Move) -> str:
        counters, theatre = self.game.counters, self.theatre
        unit, end = counters[event.units[0]], event.to
        if "naval" in unit.words and all("naval" in counters[id].words for id in event.units):
            return "naval moves"
        if (unit, end) in self._departures:
            return "aborted transports"
        if (
            self.state.mid_phase
            and self.state.phase.id == "reinforcement"
            and unit.kind == "unit"
            and isinstance(end, int)
        ):
            return "drags of units that may have arrived before the log"
        cleared = self.state.phase.id == "reorganization" or ROLLS in self._seen
        if cleared and unit.kind == "unit" and isinstance(end, int) and (start := self.state.hex_of(unit)):
            contested = theatre.sites.built_up & theatre.sites.home[ENEMY[unit.side]]
            contested = theatre.sites.built_up if self.state.phase.id == "reorganization" else contested
            if within(contested, start) and self.game.grid.touch(start, end):
                return "withdrawals from hexes that were not cleared"
        return ""

    def apply(self, action: Action) -> None:
        if isinstance(action, SeriesPlay):
            self._seen.add(action.what)
        elif not action.fouled:
            if isinstance(action, Transport):
                self._departures.add((action.unit, action.places[0]))
            if isinstance(hex := action.places[-1], int):
                self._entered[hex] = action.event, action.side

    def limit(self, hex: Hex, side: str) -> int:
        opening = side == NON_ALLIED and self.state.phase.id in ("initiative-move", "exploitation-move")
        return TUNNEL_LIMIT if opening and self._has_a_tunnel(hex) else STACKING_LIMIT

    def _has_a_tunnel(self, hex: Hex) -> bool:
        """Each serves two hexes, which are those that were entered first."""
        theatre, tunnels = self.theatre, self.referee[Tunnels]
        earlier = takewhile(lambda it: it != hex, self._entered)
        crowded = [it for it in earlier if theatre.points(theatre.friends(it, NON_ALLIED)) > STACKING_LIMIT]
        serving = {
            it: {at for at in members(tunnels.hexes()) if tunnels.serves(it, at)} for it in (*crowded, hex)
        }
        return any(sum(serving[it] == {at} for it in crowded) < TUNNEL_MOUTHS for at in serving[hex])

    def review(self, ended: bool) -> Iterable[Action]:
        for hex, (event, side) in self._entered.items():
            if len(self.state.stacks.get(hex, ())) > 1:
                yield Crowd(
                    event=event,
                    units=tuple(self.theatre.friends(hex, side)),
                    places=(hex,),
                    side=side,
                )


@rules.add(
    "series.play", on=SeriesPlay, sections="Series-Naval Series-Air Series-Other", verdict="unverifiable"
)
def is_left_to_the_players(referee: Referee, play: SeriesPlay) -> str | None:
    """Naval moves, rolls on the series tables and the moves that those force are accepted as played."""
    return None if play.repeated else f"this phase's {play.what} are accepted as played"


@rules.add(
    "series.stacking",
    on=Crowd,
    sections="Series-Stacking 2.7",
    verdict="unverifiable",
    rests_on=("stacking",),
)
def keeps_within_the_limit(referee: Referee, crowd: Crowd) -> str | None:
    """A stack of more than 4 points, or 6 in two hexes beside a tunnel, is noted."""
    points, hex = referee[Theatre].points(crowd.units), crowd.places[0]
    if (
        points <= STACKING_LIMIT
        or not isinstance(hex, int)
        or points <= (limit := referee[Series].limit(hex, crowd.side))
    ):
        return None
    return (
        f"the hex holds {shown(points)} stacking points, and the series rules' limit is taken to be {limit}"
    )
