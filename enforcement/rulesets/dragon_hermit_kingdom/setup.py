"""Free set-up (18.1, 18.3)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.mechanics.setup import Deployment, Setup
from enforcement.rules import Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.chart import SPECIAL_TARGET, Chart
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debts
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    AIR,
    ASM,
    CHINESE,
    COMMUNIST,
    HELICOPTER,
    NORTH_KOREAN,
    SAM,
    SHIP,
    SPECIAL_FORCES,
)
from gamecore.hexgrid import HexSet, hex_set
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


def area(chart: Chart, unit: Counter) -> tuple[HexSet, str]:
    """Where a unit may set up, and that in words."""
    if "guam-based" in unit.tags:
        return 0, "Guam"
    if unit.faction == CHINESE:
        country, name = chart.china, "China"
    elif unit.faction == NORTH_KOREAN:
        country, name = chart.north, "North Korea"
    elif unit.type in (SHIP, ASM) or (AIR in unit.tags and unit.type != HELICOPTER):
        country, name = chart.south, "South Korea"
    else:
        country, name = chart.mainland_south, "South Korea, not Cheju-do"
    if AIR in unit.tags:
        return country & chart.airbases, f"an airbase of {name}"
    if unit.type in (SHIP, ASM):
        return country & chart.ports, f"a port of {name}"
    if unit.faction == CHINESE and unit.type == SPECIAL_FORCES:
        targets = hex_set(site.hex for site in chart.sites if site.kind == SPECIAL_TARGET)
        return country & chart.ports & targets, "a Chinese port that is a special target"
    return country, name


def _fault(unit: Counter, message: str) -> Fault:
    return Fault(message, sections=("18.3" if unit.side == COMMUNIST else "18.1",))


@rules.add("setup.area", on=Deployment, sections="18.1 18.3 3.0", rests_on=("map",))
def sets_up_at_home(referee: Referee, deployment: Deployment) -> Fault | None:
    """Each unit sets up in its own country: aircraft on airbases, and ships with their missiles in ports."""
    unit, part = deployment.units[0], referee[Debts]
    if not (hex := referee.state.hex_of(unit)):
        return None
    hexes, name = area(part.chart, unit)
    if not hexes >> hex & 1:
        return _fault(unit, f"it must set up in {name}")
    if unit.type == ASM and not part.is_aboard(unit):
        ships = (it for it in part.roster(unit.side, SHIP) if it.faction == unit.faction)
        return (
            None
            if any(_misplaced(referee, ship) for ship in ships)
            else _fault(unit, "it must set up aboard a ship")
        )
    return None


def _misplaced(referee: Referee, ship: Counter) -> bool:
    hex = referee.state.hex_of(ship)
    return bool(hex and not area(referee[Debts].chart, ship)[0] >> hex & 1)


@rules.add("setup.apart", on=Deployment, sections="18.1 18.3")
def sets_up_apart(referee: Referee, deployment: Deployment) -> Fault | None:
    """SAMs, Chinese ships with their missiles, and Chinese special forces set up one to a hex."""
    unit = deployment.units[0]
    hex = referee.state.hex_of(unit)
    if not hex or not (
        unit.type == SAM or (unit.faction == CHINESE and unit.type in (SHIP, ASM, SPECIAL_FORCES))
    ):
        return None
    part, placed = referee[Debts], [*referee[Setup].placed]
    if unit.type == ASM and part.compatriots(unit, hex, SHIP)[1:]:
        return None
    alike = part.at(hex, unit.side, SAM) if unit.type == SAM else part.compatriots(unit, hex, unit.type)
    first = min(alike, key=lambda it: placed.index(it) if it in placed else -1)
    return None if first is unit else _fault(unit, f"it may not set up in the same hex as {first.name}")
