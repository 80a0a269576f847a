"""Commando missions (17.0 to 17.5)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Event, Move, Roll, StepChange
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debt, Debts, Default, Way
from enforcement.rulesets.dragon_hermit_kingdom.helicopters import Helicopters
from enforcement.rulesets.dragon_hermit_kingdom.part import Clock, Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    AIR,
    COMMUNIST,
    FOE,
    FREE_WORLD,
    LAND,
    SAM,
    SPECIAL_FORCES,
    US,
    plus,
)
from enforcement.rulesets.dragon_hermit_kingdom.territory import Territory
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

AIRBASE, SABOTAGE, BARRACKS, OCCUPY = "raid airbase", "sabotage SAM", "raid barracks", "occupy position"
NEEDS = {AIRBASE: "Free World airbase or city", SABOTAGE: "Free World SAM", BARRACKS: "enemy land unit"}
ANY_GAIN = ((-1, 0), (1, 1))

rules = Rules()


@dataclass
class Mission:
    base: Place
    latest: Event
    kind: str = ""
    minor: bool = False
    well_placed: bool = False
    """It was so at an earlier roll, which may have been its own and have removed it or its target."""


class Preparation(Action):
    """A mission is declared, or its unit is placed or gives up a step."""


class Raid(Action):
    """The roll for a mission."""

    counted = True

    mission: Mission
    helicopters: int


class RaidLosses(Default):
    pass


class Unrolled(Action):
    pass


class Commandos(Part):
    reads = (Declaration, Roll)
    watches = (Preparation, Raid)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.veterans: set[Counter] = set()
        self.lost: set[Counter] = set()
        self.points = {side: [int(self.state.variables[f"{side}-vp"])] * 2 for side in FOE}
        """The least and the most that each side has gained."""

    def begin_phase(self) -> None:
        self.missions: dict[Counter, Mission] = {}
        self.group: dict[Counter, tuple[Mission, Hex]] = {}
        """Missions prepared together, whose rolls have begun."""
        self._helicopters = 0
        self._awaited: dict[Counter, Place] = {}
        """The hex of each mission that has been rolled for, in case its drag is still to come."""

    def _is_commando(self, unit: Counter) -> bool:
        able = unit.side == COMMUNIST and unit.type == SPECIAL_FORCES
        return able and self.referee[Clock].allows(COMMUNIST, "administer")

    def _destination(self, unit: Counter, mission: Mission) -> Place:
        """Where the unit is or, if the die has come before the drag, where it is about to be put."""
        place = self.state.origin_of(unit) or mission.base
        later = self.referee.rest_of_phase() if place == mission.base else ()
        drag = next((it for it in later if isinstance(it, Move) and unit.id in it.units), None)
        return drag.to if drag and isinstance(drag.to, int) else place

    def read(self, event: Declaration | Roll) -> Sequence[Action] | None:
        if isinstance(event, Declaration):
            units = self.referee.units_in(event) if event.command == "commando" else []
            return [
                Preparation(event=event, units=(it,), side=it.side, activity="administer") for it in units
            ] or None
        if event.dice != "mission" or not self.missions:
            return None
        # The latest to set out, since an earlier one may have been rolled for elsewhere.
        latest = [*self.missions.items()][::-1]
        unit, mission = next((it for it in latest if self._destination(*it) != it[1].base), latest[0])
        return [
            Raid(
                event=event,
                units=(unit,),
                places=(mission.base, self._destination(unit, mission)),
                side=unit.side,
                doubt=self.doubt(),
                mission=mission,
                helicopters=len(self.referee[Helicopters].spent) - self._helicopters,
            )
        ]

    def drag(self, event: Move, unit: Counter, start: Place, end: Place) -> Action | None:
        """With no mission declared or rolled for, the players have rather gone on to movement."""
        if self._awaited.get(unit) == end:
            return Action(event=event, units=(unit,), side=unit.side)
        rolls = (it for it in self.referee.rest_of_phase() if isinstance(it, Roll))
        if unit in self.missions or (self._is_commando(unit) and any(it.dice == "mission" for it in rolls)):
            return Preparation(event=event, units=(unit,), side=unit.side)
        return None

    def loss(self, event: Event, unit: Counter) -> Action | None:
        shedding = isinstance(event, StepChange) and self._is_commando(unit)
        ready = unit in self.missions or unit not in self.veterans
        return Preparation(event=event, units=(unit,), side=unit.side) if shedding and ready else None

    def gain(self, event: Event, unit: Counter) -> Action | None:
        undone = unit in self.missions and self.missions[unit].minor
        return Preparation(event=event, units=(unit,), side=unit.side) if undone else None

    def apply(self, action: Preparation | Raid) -> None:
        unit, event = action.units[0], action.event
        if isinstance(action, Raid):
            self._resolve(action)
        elif base := self.referee.before[unit][0]:
            mission = self.missions.setdefault(unit, Mission(base, event))
            mission.latest = event
            if isinstance(event, Declaration):
                mission.kind = event.choice
            elif isinstance(event, StepChange):
                mission.minor = bool(event.losses)

    def victims(self, kind: str, hex: Hex) -> list[Counter]:
        if kind == AIRBASE:
            return [
                unit for unit in self.within(self.game.grid.everywhere, FREE_WORLD, AIR) if unit.faction != US
            ]
        word = {SABOTAGE: SAM, BARRACKS: LAND}.get(kind)
        return self.within(self.chart.around(1 << hex), FREE_WORLD, word) if word else []

    def threatens(self, unit: Counter) -> bool:
        """A mission that set out after the latest roll."""
        return any(
            unit in self.victims(kind, hex)
            for raider, mission in self.missions.items()
            if raider not in self.group and (hex := self.state.hex_of(raider)) and hex != mission.base
            for kind in ([mission.kind] if mission.kind else NEEDS)
        )

    def has_target(self, kind: str, hex: Hex) -> bool:
        if kind != AIRBASE:
            return kind not in NEEDS or bool(self.victims(kind, hex))
        bases = self.chart.around(1 << hex) & ~(1 << hex) & (self.chart.cities | self.chart.airbases)
        return bool(self.referee[Territory].held(FREE_WORLD, bases))

    def misplacement(self, kind: str, hex: Place) -> str | None:
        if not isinstance(hex, int) or not (self.chart.land & ~self.state.enemies(COMMUNIST)) >> hex & 1:
            return "it must be put in a land hex with no enemy land unit"
        return None if self.has_target(kind, hex) else f"no {NEEDS[kind]} is next to it"

    def modifiers(self, mission: Mission, hex: Hex, helicopter: bool) -> dict[str, int]:
        guards = self.within(self.chart.around(1 << hex), FREE_WORLD, SPECIAL_FORCES)
        return {
            f"a {'minor' if mission.minor else 'major'} insertion": -1 if mission.minor else 1,
            "a helicopter": -helicopter,
            "enemy special forces": any(unit not in self.state.lifted for unit in guards),
            "a SAM": max(map(plus, self.sams(hex, FREE_WORLD)), default=0),
        }

    def _resolve(self, raid: Raid) -> None:
        """The rolls for missions that were prepared together may come in any order."""
        assert isinstance(raid.event, Roll)
        unit, roll = raid.units[0], raid.event.values[0]
        ends = {it: self._destination(it, mission) for it, mission in self.missions.items()}
        self._awaited[unit] = ends[unit]
        placed = {it: (self.missions[it], end if isinstance(end, int) else 0) for it, end in ends.items()}
        group = placed | self.group
        for it, end in ends.items():
            self.missions[it].well_placed |= not self.misplacement(self.missions[it].kind, end)
        flown = len(self.referee[Helicopters].spent) > self._helicopters
        ways: list[Way] = []
        gains, results = [], []
        for raider, (mission, hex) in group.items():
            for helicopter in dict.fromkeys([flown, flown and len(group) == 1]):
                modifiers = self.modifiers(mission, hex, helicopter)
                cell = self.look_up(
                    "mission", roll + sum(modifiers.values()), 2 if mission.kind == OCCUPY else 1
                )
                ways += self._ways(raider, mission, hex, cell)
                gains.append((1, 0) if cell == "success" else (-1, int(mission.kind == SABOTAGE)))
                sums = "".join(f", {value:+} for {cause}" for cause, value in modifiers.items() if value)
                results.append((f"the mission roll was {roll}{sums}: {cell}", cell))
        named = all(mission.kind for mission, _ in group.values())
        self._score(gains if named else ANY_GAIN)
        if len(group) == 1 and named and results[0][1] == "lost for good":
            self.lost.add(unit)
        victims = [it for _, hex in group.values() for kind in NEEDS for it in self.victims(kind, hex)]
        result = results[0][0] if named else "the log does not show which mission it was"
        self.referee[Debts].owe(Debt(RaidLosses, raid, result, ways if named else None, [*group, *victims]))
        del self.missions[unit]
        self.veterans.add(unit)
        self.group = group if self.missions else {}
        self._helicopters = self._helicopters if self.missions else len(self.referee[Helicopters].spent)

    def _score(self, gains: Sequence[tuple[int, int]]) -> None:
        """`gains` has both sides' points for each result that a mission may have had."""
        for side, points in zip(FOE, zip(*gains, strict=True), strict=True):
            self.points[side] = [self.points[side][0] + min(points), self.points[side][1] + max(points)]

    def _ways(self, unit: Counter, mission: Mission, hex: Hex, cell: str) -> list[Way]:
        if cell == "success":
            return [{victim: 1} for victim in self.victims(mission.kind, hex)] or [{}]
        return [{} if cell == "failure" else {unit: 1 if cell == "reduced" else self.state.steps(unit)}]

    def review(self, ended: bool) -> Iterable[Action]:
        for unit, mission in self.missions.items() if ended else ():
            if mission.minor or self.state.places.get(unit) != mission.base:
                yield Unrolled(event=mission.latest, units=(unit,), side=unit.side)

    def end_phase(self) -> None:
        for _ in self.review(True) if self.missions else ():
            self._score(ANY_GAIN)


@rules.add("commando.unit", on=Raid, sections="17.0 17.2", rests_on=("map",))
def sets_out_once(referee: Referee, raid: Raid) -> str | Fault | None:
    """A Communist special forces unit makes one mission a game, from a city or airbase, with at most one
    helicopter.
    """
    commandos, unit, base = referee[Commandos], raid.units[0], raid.mission.base
    if unit.side != COMMUNIST or unit.type != SPECIAL_FORCES:
        return "only Communist special forces make commando missions"
    if unit in commandos.veterans:
        return "it has made its one mission of the game"
    if not isinstance(base, int) or not (commandos.chart.cities | commandos.chart.airbases) >> base & 1:
        return "a mission starts from a city or an airbase"
    if raid.helicopters > len(commandos.missions | commandos.group):
        return Fault("only one helicopter may be given up for a mission", sections=("17.2",))
    return None


@rules.add("commando.place", on=Raid, sections="17.5", rests_on=("map",))
def is_placed_by_its_target(referee: Referee, raid: Raid) -> str | None:
    """The unit is put in a land hex free of the enemy, next to what it raids."""
    mission = raid.mission
    return None if mission.well_placed else referee[Commandos].misplacement(mission.kind, raid.places[-1])


@rules.add("commando.result", on=RaidLosses, sections="17.5 17.1 17.2 17.3 17.4", rests_on=("counters",))
def follows_the_roll(referee: Referee, losses: RaidLosses) -> Fault:
    """The roll, modified for the insertion, a helicopter, enemy special forces and a SAM, decides who loses
    what.
    """
    return losses.fault


@rules.add("commando.unrolled", on=Unrolled, sections="17.5", verdict="unverifiable")
def is_rolled_for(referee: Referee, unrolled: Unrolled) -> str:
    """Each unit that is committed to a mission rolls for it."""
    return "it set out on a commando mission, and the log has no roll for it"
