"""The WMD and SCUD sites (3.3)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from enforcement.events import Event, Move
from enforcement.ground import ground_of
from enforcement.mechanics.battle import Toll
from enforcement.mechanics.control import Control
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.movement_rules import ordinary
from enforcement.mechanics.setup import UNFINISHED
from enforcement.rules import Action, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.markers import SWEPT_ALONG, MarkerMove
from enforcement.rulesets.drive_on_pyongyang.terms import (
    ANY_HEXSIDE,
    COALITION,
    NORTH,
    is_airmobile,
    theatre_of,
    within,
)
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Counter, Game

if TYPE_CHECKING:
    from enforcement.referee import Referee

KINDS = ("scud", "wmd")
SCUD_REACH = 3

rules = Rules()


class ScudPlacement(Action):
    """Where a SCUD site stands as set-up ends."""


class SiteChange(Action):
    """A site that has left its hex, which is the first of `places`."""


class Sites(Procedure):
    watches = (March, Toll, MarkerMove)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.markers = [counter for counter in self.game.counters.values() if counter.type in KINDS]
        self.marches: list[March] = []
        self.overrun: HexSet = self.state.occupied[COALITION]
        """Hexes that the Coalition began in, has struck, or may have entered after a battle."""
        self.visited: HexSet = 0
        """Hexes where a Coalition unit has stopped."""
        self.hunted: HexSet = 0
        """Hexes of special forces missions that the log has no roll for."""
        self.drags: dict[Counter, Event] = {}
        self.stations: dict[Counter, Hex] = {}
        """Where each site was set up. One that has strayed may be put back."""
        self.end_phase()

    def _is_free(self, marker: Counter) -> bool:
        return marker.type == "scud" and self.state.phase.id in ("sites", "coalition-setup", "north-setup")

    def end_phase(self) -> None:
        self.homes = {marker: hex for marker in self.markers if (hex := self.state.hex_of(marker))}
        self.stations = self.homes | {it: hex for it, hex in self.stations.items() if not self._is_free(it)}

    def apply(self, action: March | Toll | MarkerMove) -> None:
        event = action.event
        if not isinstance(event, Move):
            return
        for id in event.units:
            if (counter := self.game.counters[id]).type in KINDS:
                self.drags[counter] = event
        if action.side == COALITION and isinstance(event.to, int) and not isinstance(action, MarkerMove):
            self.visited |= 1 << event.to
            if isinstance(action, March):
                self.marches += [action, *self._without_a_slip(action)]
            elif isinstance(start := action.places[0], int):
                self.overrun |= hex_set([*self.game.grid.between(start, event.to), event.to])

    def _without_a_slip(self, march: March) -> Iterable[March]:
        """The move as it was meant, if its last drag only put right a drop beside the hex."""
        if len(march.legs) > 1 and not march.resumed:
            *earlier, missed, mended = march.legs
            start, end = mended.start, mended.end
            if isinstance(start, int) and isinstance(end, int) and self.game.grid.touch(start, end):
                legs = (*earlier, missed._replace(end=end))
                yield replace(march, legs=legs, places=(*march.places[:-2], end))

    def may_be_destroyed(self, hex: Hex) -> bool:
        return within(self.overrun, hex) or any(self._enters(march, hex) for march in reversed(self.marches))

    def _enters(self, march: March, hex: Hex) -> bool:
        """By regular movement. A unit that flies enters only where it lands."""
        if is_airmobile(march.unit) or (march.route and not march.route.cost):
            return hex in march.places[1:]
        slow = replace(march, paces=ordinary(march))
        if hex not in march.places[1:] and not self.referee[Control].passed(slow, 1 << hex):
            return False
        return not march.route or bool(
            self.referee[Movement].route(march.unit, march.legs, slow.paces, march.supplied)
        )

    def checks(self) -> tuple[int, int]:
        """The fewest and most MePP checks that the surviving sites cost (4.8, 4.9)."""
        standing = [(marker.type, hex) for marker in self.markers if (hex := self.state.hex_of(marker))]
        safe = {kind for kind, hex in standing if not within(self.visited | self.overrun | self.hunted, hex)}
        return 0 if self.state.start.has_past else len(safe), len(dict(standing))

    def review(self, ended: bool) -> Iterable[Action]:
        state = self.state
        for marker in self.markers:
            place, home = state.places.get(marker), self.homes.get(marker)
            event = self.drags.get(marker, self.referee.event)
            if self._is_free(marker):
                if ended and state.phase.id == "north-setup" and state.origin_of(marker):
                    yield ScudPlacement(
                        event=event, units=(marker,), places=(place,) if place else (), side=NORTH
                    )
            elif home and place not in (home, self.stations[marker]):
                places = (home, place) if isinstance(place, int) else (home,)
                unseen = state.start.has_past and not places[1:]
                doubt = UNFINISHED if not ended else "that may have been before the log" if unseen else ""
                if places[1:] and self.referee.units_in(self.drags.get(marker, Event())):
                    doubt = SWEPT_ALONG
                elif not places[1:] and within(self.hunted, home):
                    doubt = "a special forces mission there may have been rolled elsewhere"
                yield SiteChange(event=event, units=(marker,), places=places, side=event.actor, doubt=doubt)


def scud_hexes(game: Game) -> HexSet:
    theatre = theatre_of(game)
    near = ground_of(game).flood(theatre.front & theatre.north, theatre.everywhere, ANY_HEXSIDE, SCUD_REACH)
    return near & theatre.north & game.board.of_terrain("hill")


@rules.add("sites.scud", on=ScudPlacement, sections="3.3", rests_on=("map",))
def stands_near_the_line(referee: Referee, placement: ScudPlacement) -> str | None:
    """Each SCUD site has a North Korean hill of its own, within three hexes of the Cease Fire Line."""
    game, state, marker = referee.game, referee.state, placement.units[0]
    if not within(scud_hexes(game), hex := state.hex_of(marker)):
        return f"it must be on a North Korean hill within {SCUD_REACH} hexes of the Cease Fire Line"
    sharing = [
        other for other in referee[Sites].markers if other.type == "scud" and state.hex_of(other) == hex
    ]
    return "the hex already has a SCUD site" if sharing[0] is not marker else None


@rules.add("sites.destroyed", on=SiteChange, sections="3.3 17.4", rests_on=("map",))
def is_overrun(referee: Referee, change: SiteChange) -> str | None:
    """A site never moves, and is removed only after a Coalition unit enters its hex, other than by road
    mode.
    """
    hex = change.places[0]
    if isinstance(hex, int) and referee[Sites].may_be_destroyed(hex):
        return None
    if change.places[1:]:
        return "a site never moves"
    return (
        "it was removed, but no Coalition unit could have entered its hex, except by road mode or overflight"
    )
