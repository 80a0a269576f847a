"""Set-up (3), with the choices that 4.7, 14.7, 15.16 and the events give."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from enforcement.events import Event, Move
from enforcement.mechanics.setup import Deployment, Placing, Setup
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.drive_on_pyongyang.arrivals import UPRISINGS, Arrivals
from enforcement.rulesets.drive_on_pyongyang.events import Events, has_begun
from enforcement.rulesets.drive_on_pyongyang.movement import Marches
from enforcement.rulesets.drive_on_pyongyang.reorganization import make_up
from enforcement.rulesets.drive_on_pyongyang.terms import (
    COALITION,
    NATO_DIVISIONS,
    OPTIONAL,
    PLA,
    RESERVE,
    ROK,
    US,
    theatre_of,
    within,
)
from enforcement.wording import names, plural
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

NATO = ("uk", "french", "multinational")
SEVENTH_CORPS, ITS_DIVISIONS = "rok-7c", ("rok-cap", "rok-20")
NEVER_DRAWN_DOWN = ("us-2", "us-mef")

rules = Rules()


class Muster(Action):
    """One part of the forces, as play begins."""

    part: str
    present: list[Counter]
    standard: list[Counter]
    """Those of the part that the scenario gives."""

    @property
    def absent(self) -> list[Counter]:
        return [unit for unit in self.standard if unit not in self.present]

    @property
    def extra(self) -> list[Counter]:
        return [unit for unit in self.present if unit not in self.standard]


def _part(unit: Counter) -> str:
    if unit.type == "guerrilla" or "mobilized" in unit.tags or "allied" in unit.tags:
        return "others"
    return "nato" if unit.faction in NATO else unit.faction if unit.faction in (US, ROK) else "others"


class Deployments(Setup):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.latest: dict[str, Event] = {}
        """The last drag of each part of the forces."""

    def is_placing(self) -> bool:
        return not has_begun(self.referee)

    def activity(self, unit: Counter) -> str:
        return "prepare" if self.state.phase.id == "events" else "setup"

    def read(self, event: Move) -> Sequence[Action] | None:
        """Once both sides have set up, dragging a unit about is movement."""
        units = self.referee.units_in(event) if self.state.phase.id == "events" else ()
        settled = any(
            unit.faction == PLA or (self.state.hex_of(unit) and unit not in self.placed) for unit in units
        )
        return None if settled and isinstance(event.to, int) else super().read(event)

    def apply(self, action: Placing) -> None:
        super().apply(action)
        self.latest[_part(action.units[0])] = action.event

    def due(self) -> Iterable[Counter]:
        return ()

    def review(self, ended: bool) -> Iterable[Action]:
        state = self.state
        yield from (it for it in super().review(ended) if state.hex_of(it.units[0]))
        if not (ended and state.phase.id == "events" and state.scenario):
            return
        counters = self.game.counters
        standard = [
            counters[it.counter]
            for it in state.scenario.placements
            if it.place not in (RESERVE, OPTIONAL, "china")
        ]
        on_map = [unit for stack in state.stacks.values() for unit in stack]
        for part in (US, ROK, "nato", "others"):
            yield Muster(
                event=self.latest.get(part, self.referee.event),
                present=[unit for unit in on_map if _part(unit) == part],
                side="" if part == "others" else COALITION,
                part=part,
                standard=[unit for unit in standard if unit.kind == "unit" and _part(unit) == part],
            )


@rules.add("setup.area", on=Deployment, sections="3.4 3.7 12.3 16.1 16.2", rests_on=("map",))
def stands_at_home(referee: Referee, deployment: Deployment) -> str | None:
    """Units that events add stand in their own country, guerrillas in North Korea, and no helicopter on
    a mountain.
    """
    unit, hex = deployment.units[0], deployment.places[0]
    if within(referee[Marches].no_landing(unit), hex):
        return "an airmobile unit cannot stand on a mountain or at sea"
    if unit.type == "guerrilla":
        return (
            None
            if within(referee[Arrivals].entries(unit), hex)
            else "it must set up in North Korea, clear of the enemy"
        )
    late = referee.state.phase.id == "events" and unit.side == COALITION
    return (
        "it must set up in South Korea" if late and not within(theatre_of(referee.game).south, hex) else None
    )


def _mismatch(absent: Sequence[Counter], extra: Sequence[Counter]) -> str | None:
    faults = [f"{names(absent)} must be set up"] * bool(absent) + [
        f"{names(extra)} may not be set up"
    ] * bool(extra)
    return "; ".join(faults) or None


@rules.add("setup.forces", on=Muster, sections="3.1 3.5 3.7 3.8 3.10")
def fields_the_standard_units(referee: Referee, muster: Muster) -> str | None:
    """Every standard unit is set up, and no other unless a rule or an event brings it; the PLA waits
    off the map.
    """
    if muster.part != "others":
        return None
    events = referee[Events]
    extra = [
        unit
        for unit in muster.extra
        if not (unit.type == "guerrilla" and events.active(UPRISINGS[unit.side]))
    ]
    return _mismatch(muster.absent, extra)


@rules.add("setup.us", on=Muster, sections="14.7 3.4 16.1")
def fields_the_us_army(referee: Referee, muster: Muster) -> str | None:
    """Each US division is set up whole or as its brigades, less two if there is a drawdown."""
    if muster.part != US:
        return None
    cut = 2 * referee[Events].active("drawdown")
    liable = [unit for unit in muster.absent if unit.size == "division" and unit.id not in NEVER_DRAWN_DOWN]
    if any(
        make_up(referee.game, muster.extra, set(muster.absent) - set(gone))
        for gone in combinations(liable, cut)
    ):
        return None
    if cut:
        return "the drawdown removes just two US divisions, other than the 2nd and the MEF"
    if muster.absent and muster.extra:
        return f"{names(muster.extra)} are not the components of {names(muster.absent)}"
    return _mismatch(muster.absent, muster.extra)


@rules.add("setup.rok", on=Muster, sections="15.16 3.4 16.2")
def fields_the_rok_army(referee: Referee, muster: Muster) -> str | None:
    """The 7th Corps may be set up as its two divisions, and re-equipping turns each mobile division
    into two brigades.
    """
    if muster.part != ROK:
        return None
    events, counters, wanted = referee[Events], referee.game.counters, muster.standard
    if events.uses("rok-7th-corps") and counters[SEVENTH_CORPS] in muster.absent:
        wanted = [
            *(unit for unit in wanted if unit.id != SEVENTH_CORPS),
            *(counters[id] for id in ITS_DIVISIONS),
        ]
    present = muster.present
    if events.active("re-equip"):
        kept = [
            unit for unit in wanted if not (unit.size == "division" and unit.type in ("armor", "mechanized"))
        ]
        present = [unit for unit in present if unit.type != "combined-arms"]
        if (brigades := len(muster.present) - len(present)) != (due := 2 * (len(wanted) - len(kept))):
            return f"re-equipping gives the ROK {due} combined arms brigades, and it has {brigades or 'none'}"
        wanted = kept
    return _mismatch(
        [unit for unit in wanted if unit not in present], [unit for unit in present if unit not in wanted]
    )


@rules.add("setup.nato", on=Muster, sections="4.7 3.4 16.1")
def fields_the_allies(referee: Referee, muster: Muster) -> str | Fault | None:
    """The UK 1st and French 6th are optional; if NATO fizzles, each allied unit needs a roll of 1 to 3."""
    if muster.part != "nato":
        return None
    events = referee[Events]
    if not events.active("nato-fizzles"):
        return _mismatch([unit for unit in muster.absent if unit.id not in NATO_DIVISIONS], muster.extra)
    rolls, fielded = events.rolls["nato"], len(muster.present)
    willing = sum(roll <= 3 for roll in rolls)
    liable = fielded + sum(it.id not in NATO_DIVISIONS or it in referee[Setup].placed for it in muster.absent)
    if len(rolls) < fielded or willing < fielded <= willing + liable - len(rolls):
        return Fault(
            f"NATO fizzles, and the log has {plural(len(rolls), 'roll')} for {liable} units", "unverifiable"
        )
    return (
        f"NATO fizzles: {plural(fielded, 'unit')} set up, but the rolls allow {willing}"
        if fielded > willing
        else None
    )
