"""Airfields and installations, on the map and off it, and the damage that they show (2.4, 5.6.1, 11.8)."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from enforcement.mechanics.control import Control
from enforcement.mechanics.movement import March
from enforcement.rules import Action, Procedure, Rules
from enforcement.rulesets.next_war_korea.arrivals import Arrival
from enforcement.rulesets.next_war_korea.terms import ALLIED, ENEMY, HOLDING_BOXES, NON_ALLIED, text
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from enforcement.rulesets.next_war_korea.transport import Transport
from gamecore.hexgrid import Hex, members
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

KINDS = ("airbase", "airfield", "port", "chemical-site", "nuclear-site")
STRIKE_1, STRIKE_2, DESTROYED = 1, 2, 3
STATUS_LEVELS = {"strike-1": STRIKE_1, "strike-2": STRIKE_2, "destroyed": DESTROYED}
MARKER_TYPES = ("light-damage", "damage")

Site = Hex | Counter
"""A hex, whose damage is a marker, or an off-map installation, whose damage is a status."""

rules = Rules()


def marker_level(marker: Counter) -> int:
    return DESTROYED if "destroyed" in marker.words else STRIKE_2 if marker.type == "damage" else STRIKE_1


def place_of(site: Site) -> Place:
    return site if isinstance(site, int) else text(site, "home")


class Installations(Procedure):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        self._levels = {it: marker_level(it) for type in MARKER_TYPES for it in self.theatre.of_type[type]}

    def kinds(self, site: Site) -> list[str]:
        if isinstance(site, int):
            features = self.game.board.features.get(site, ())
            return [kind for kind in KINDS if kind in features]
        return [kind for kind in KINDS if kind in site.words]

    def country(self, site: Site) -> str:
        """The side in whose Korea it lies."""
        if isinstance(site, int):
            return ALLIED if within(self.theatre.sites.home[ALLIED], site) else NON_ALLIED
        return site.side

    def may_be_captured(self, site: Site) -> bool:
        invader = ENEMY[self.country(site)]
        return isinstance(site, int) and bool(self.referee[Control].possible(invader, 1 << site))

    def runways(self, side: str) -> list[Site]:
        """The airbases and airfields in a side's Korea (11.4.1)."""
        sites = self.theatre.sites
        off_map = (it for it in self.theatre.of_type["installation"] if it.side == side)
        return [
            *members(sites.runways & sites.home[side]),
            *(it for it in off_map if "airbase" in it.words or "airfield" in it.words),
        ]

    def markers(self) -> dict[Place, list[int]]:
        """The level of each damage marker, by place."""
        found: dict[Place, list[int]] = defaultdict(list)
        for marker, level in self._levels.items():
            if place := self.state.places.get(marker):
                found[place].append(level)
        return found

    def _status(self, site: Counter) -> int:
        return max((STATUS_LEVELS.get(it, 0) for it in self.state.statuses[site]), default=0)

    def most_damage(self) -> dict[Site, int]:
        """By the worst reading: a marker in a box could be meant for any installation there."""
        markers = self.markers()
        damage: dict[Site, int] = {hex: max(it) for hex, it in markers.items() if isinstance(hex, int)}
        for site in self.theatre.of_type["installation"]:
            damage[site] = max([self._status(site), *markers.get(place_of(site), ())])
        return damage

    def least_damage(self, side: str) -> dict[Site, int]:
        """For each of a side's runways. At Wonsan the worst marker could be the port's."""
        markers, damage = self.markers(), dict[Site, int]()
        for site in self.runways(side):
            if not isinstance(site, int):
                damage[site] = self._status(site)
            elif site in markers:
                levels = sorted([0, *markers[site]], reverse=True)
                damage[site] = levels[within(self.theatre.sites.of["port"], site)]
            else:
                damage[site] = 0
        return damage

    def port_damage(self, place: Place) -> int:
        """The least. At Wonsan the worst marker could be the airbase's."""
        if isinstance(place, str):
            return self._status(self.game.counters[f"{place}-port"])
        levels = sorted([0, 0, *self.markers().get(place, ())], reverse=True)
        return levels[within(self.theatre.sites.runways, place)]


@rules.add("holding.entry", on=(March, Transport, Arrival), sections="11.8.2")
def stays_out_of_holding_boxes(referee: Referee, action: Action) -> str | None:
    """Only aircraft, missiles and special forces enter a holding box."""
    barred = action.places[-1] in HOLDING_BOXES and "air" not in action.units[0].words
    return "only aircraft, missiles and special forces enter a holding box" if barred else None
