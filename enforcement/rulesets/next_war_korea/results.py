"""What players must do after a battle. Whatever a series rule might allow is a problem of the part SERIES."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from enforcement.mechanics.battle import Attack, Battle, Reading
from enforcement.mechanics.results import Problem, Results, owed
from enforcement.mechanics.retreats import Retreat, Retreats
from enforcement.rulesets.next_war_korea.special_rules import FifthDivision
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from gamecore.hexgrid import Hex, HexSet
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

SERIES, OUTPOST = "series", "outpost"
LONGEST_RETREAT = 2


class ShortRetreats(Retreats):
    def _barriers(self, battle: Battle, side: str) -> set[HexSet]:
        return {0}

    def is_open(self, retreat: Retreat, start: Hex, end: Hex) -> bool:
        """Enemy units and unbridged rivers bar the way. What zones of control do is not known."""
        side, ground = retreat.units[0].side, self.state.ground
        foes = [unit for unit in retreat.battle.stacks.get(end, ()) if unit.side != side]
        if any(map(retreat.battle.survives, foes)) or not within(ground.land, end):
            return False
        crossed = self.game.board.hexsides.get((start, end), ())
        return (start, end) in self.referee[Theatre].sites.roads or not {"river", "water"}.intersection(
            crossed
        )


class SeriesResults(Results):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        self.excuses: dict[int, tuple[Callable[[], list[Reading]], str]] = {}
        """By the step of a battle's roll, its lenient readings and any reason why not even those hold."""
        self._ways: dict[tuple[Battle, int], set[Hex]] = {}

    def problems(self, battle: Battle) -> tuple[Reading, list[Problem]]:
        reading, problems = self._best(battle, battle.readings)
        if not _weight(problems)[0]:
            return reading, problems
        lenient, why = self.excuses.get(battle.action.event.step, (list, ""))
        if not why and (others := lenient()) and not _weight(self._best(battle, others)[1])[0]:
            why = "support that was not declared, or a reading of the series rules, would explain it"
        return reading, [_excused(it, why) if why and it.part != OUTPOST else it for it in problems]

    def _best(self, battle: Battle, readings: Sequence[Reading]) -> tuple[Reading, list[Problem]]:
        judged = []
        for reading in readings:
            problems = [*self.attackers(battle, reading), *self.defenders(battle, reading)]
            if not problems:
                return reading, problems
            judged.append((reading, problems))
        return min(judged, key=lambda it: _weight(it[1]))

    def _losses(
        self, battle: Battle, units: Sequence[Counter], due: int, spared: int = 0
    ) -> Iterator[Problem]:
        lost = sum(battle.lost.get(unit, 0) for unit in units)
        for problem in self.losses(battle, units, [owed(battle, units, due)]):
            doubtful = problem.units is units and lost >= due - spared
            yield _excused(problem, "the series rules can change losses") if doubtful else problem

    def attackers(self, battle: Battle, reading: Reading) -> Iterator[Problem]:
        result, target = reading.result, battle.action.places[0]
        overkill = int(result.defender_loses) > sum(battle.steps[unit] for unit in battle.defenders)
        yield from self._losses(battle, battle.attackers, int(result.attacker_loses), overkill)
        held = any(battle.survives(unit) and unit not in battle.ends for unit in battle.defenders)
        moved = [unit for unit in battle.attackers if unit in battle.ends]
        if stray := [unit for unit in moved if held or battle.ends[unit] != target]:
            end = self.game.place_name(battle.ends[stray[0]])
            if held:
                yield Problem(
                    "advance", stray, f"it went to {end}, but the defenders still hold their hex", True
                )
            else:
                yield Problem(
                    SERIES, stray, f"it advanced to {end}, and how far it may go is in the series rules"
                )

    def defenders(self, battle: Battle, reading: Reading) -> Iterator[Problem]:
        units, result = battle.defenders, reading.result
        survivors = list(filter(battle.survives, units))
        hit = any(battle.lost.get(unit) for unit in units)
        if outposts := [
            unit for unit in survivors if unit.type == "outpost" and (hit or unit in battle.ends)
        ]:
            yield Problem(OUTPOST, outposts, "an outpost takes the first loss, and never retreats", True)
            return
        lost = sum(battle.lost.get(unit, 0) for unit in units)
        extra = result.defender_retreats and lost > owed(battle, units, result.defender_loses)
        trapped = [unit for unit in units if extra and not self.ways_back(battle, unit)]
        if not (trapped and set(survivors).isdisjoint(trapped)):
            yield from self._losses(battle, units, int(result.defender_loses))
        if bystanders := self.moved_bystanders(battle):
            yield Problem(SERIES, bystanders, "it moved after a battle in which it took no part")
        yield from self._retreat(battle, survivors, bool(result.defender_retreats))

    def ways_back(self, battle: Battle, unit: Counter) -> set[Hex]:
        if unit is self.referee[FifthDivision].unit and self.theatre.scenario == "seoul-train":
            return set()
        key = battle, sum(map(battle.survives, battle.attackers))
        if key not in self._ways:
            paths = self.referee[Retreats].paths(battle, [unit], LONGEST_RETREAT)
            self._ways[key] = {path[-1] for path in paths[1:]}
        return self._ways[key]

    def _retreat(self, battle: Battle, units: list[Counter], ordered: bool) -> Iterator[Problem]:
        assert isinstance(battle.action, Attack)
        sites, target = self.theatre.sites, battle.action.target
        moved, stayed = ([unit for unit in units if (unit in battle.ends) == left] for left in (True, False))
        if moved and not ordered:
            yield Problem("retreat", moved, "it retreated, but the result allows no retreat")
        elif stayed and ordered:
            problem = Problem("retreat", stayed, "it must retreat, or be eliminated if it cannot", True)
            dug_in = within(sites.built_up | sites.of["dmz"] | sites.mountain, target)
            yield _excused(problem, "the series rules may let it hold such a hex") if dug_in else problem
        elif wrong := [unit for unit in moved if battle.ends[unit] not in self.ways_back(battle, unit)]:
            problem = Problem(
                "retreat", wrong, f"no retreat is open to {self.game.place_name(battle.ends[wrong[0]])}"
            )
            roundabout = self.could_go_round(battle, wrong[0], battle.ends[wrong[0]])
            yield _excused(problem, "the series rules may allow a longer way") if roundabout else problem

    def could_go_round(self, battle: Battle, unit: Counter, end: Place) -> bool:
        """Whether a retreat that took no short way may have taken a longer one."""
        ways, grid = self.ways_back(battle, unit), self.game.grid
        if not isinstance(end, int):
            return bool(ways)
        retreats, retreat = self.referee[Retreats], Retreat(battle, [unit], 0)
        return any(grid.touch(hex, end) and retreats.is_open(retreat, hex, end) for hex in ways)


def _excused(problem: Problem, why: str) -> Problem:
    return (
        problem
        if problem.part == SERIES
        else problem._replace(part=SERIES, message=f"{problem.message}; but {why}")
    )


def _weight(problems: Sequence[Problem]) -> tuple[int, int]:
    """How many are fouls, and how many in all."""
    return sum(problem.part not in (SERIES, "bystander") for problem in problems), len(problems)
