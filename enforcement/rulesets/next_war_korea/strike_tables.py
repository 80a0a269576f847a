"""The first edition's tables for strikes and raids, with the booklet's changes (11.8, 12.0, 15.5.2)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from enforcement.rules import Procedure
from enforcement.rulesets.next_war_korea.installations import DESTROYED, Installations, Site, place_of
from enforcement.rulesets.next_war_korea.terms import ALLIED, HOLDING_BOXES, NON_ALLIED, row
from enforcement.rulesets.next_war_korea.theatre import Theatre

if TYPE_CHECKING:
    from enforcement.referee import Referee

RESULTS = {"1": 1, "2": 2, "X": DESTROYED}


class Weapon(NamedTuple):
    column: str
    """A heading of the table "strike-columns"."""
    pilot: int = 0


MISSILES = (Weapon("SCUD"), Weapon("Cruise"))
ANY_WEAPON = (*MISSILES, Weapon("6", -2))
BEST_GROUND_FIRE = Weapon("4")
"""HQs and helicopters strike with no declaration."""


class StrikeTables(Procedure):
    """A result is the most damage that a roll does to anything at a site. One with nothing has no limit."""

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre, self.installations = referee[Theatre], referee[Installations]
        self._rolls = {table: sorted(map(int, self.game.tables[table].rows)) for table in ("strike", "raid")}

    def strike(self, site: Site, roll: int, weapons: Iterable[Weapon]) -> int:
        results = (
            self._look_up("strike", terrain, weapon.column, roll + weapon.pilot)
            for weapon in weapons
            for kind in self.installations.kinds(site)
            for terrain in (["hardened"] if self.is_hardened(site, kind, weapon) else self._terrains(site))
        )
        return max(results, default=DESTROYED)

    def raid(self, site: Site, roll: int) -> int:
        occupied = place_of(site) in HOLDING_BOXES
        results = (
            self._look_up(
                "raid",
                terrain,
                "Raid on airfield" if kind == "airfield" else "Raid on installation",
                roll + occupied - self._has_stolen_plans(site, kind),
            )
            for kind in self.installations.kinds(site)
            for terrain in self._terrains(site)
        )
        return max(results, default=DESTROYED)

    def targets(self, roll: int) -> bool:
        return bool(self._cell("raid", "Targeting", roll))

    def is_hardened(self, site: Site, kind: str, weapon: Weapon) -> bool:
        if kind == "port":
            return weapon in MISSILES
        return kind.endswith("-site") and self.installations.country(site) == NON_ALLIED

    def _terrains(self, site: Site) -> list[str]:
        """The booklet gives none for Busan and Hamhung, so these are the best for a strike and for a raid."""
        if isinstance(site, int):
            return [self.theatre.terrain(site)]
        return ["rough"] if place_of(site) in HOLDING_BOXES else ["flat", "urban"]

    def _has_stolen_plans(self, site: Site, kind: str) -> bool:
        allied_runway = kind in ("airbase", "airfield") and self.installations.country(site) == ALLIED
        return allied_runway and self.state.turn == 1 and self.theatre.uses("oplan-3600")

    def _look_up(self, table: str, terrain: str, heading: str, roll: int) -> int:
        column = row(self.game, "strike-columns", terrain).get(heading)
        return RESULTS.get(self._cell(table, column, roll), 0) if column else 0

    def _cell(self, table: str, column: str, roll: int) -> str:
        rolls = self._rolls[table]
        return row(self.game, table, str(min(max(roll, rolls[0]), rolls[-1]))).get(column, "")
