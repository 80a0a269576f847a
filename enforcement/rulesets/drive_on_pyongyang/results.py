"""The seven combat results (11.12), with their retreats (11.20) and advances (11.21)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from enforcement.mechanics.battle import Battle, Reading
from enforcement.mechanics.results import Problem, Results
from enforcement.rulesets.drive_on_pyongyang.attacks import Battles
from enforcement.rulesets.drive_on_pyongyang.movement import Marches
from enforcement.rulesets.drive_on_pyongyang.retreats import Way, Withdrawals
from enforcement.rulesets.drive_on_pyongyang.terms import LONGEST_PURSUIT, is_airmobile, is_netcentric, within
from enforcement.wording import hexes, listed, plural
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place


class Fate(NamedTuple):
    """What a result does to one force."""

    units: Sequence[Counter]
    hit: Sequence[Counter]
    """Each loses a step."""
    shared: bool
    """One unit of the owner's choice loses a step."""
    retreating: Sequence[Counter]
    length: int


class Outcomes(Results):
    def begin_phase(self) -> None:
        self._judged: dict[object, tuple[Reading, list[Problem]]] = {}

    def problems(self, battle: Battle) -> tuple[Reading, list[Problem]]:
        battles = self.referee[Battles]
        excuses = {
            "the Netcentric table, which was not declared": battles.undeclared.get(battle, []),
            "support that was committed after the roll": battles.belated.get(battle, []),
        }
        counts = map(len, (battle.readings, *excuses.values()))
        key = battle, *counts, *battle.lost.items(), None, *battle.ends.items()
        if key not in self._judged:
            reading, problems = super().problems(battle)
            for excuse, others in excuses.items() if problems else ():
                if others and not super().problems(replace(battle, readings=others))[1]:
                    problems = [
                        problems[0]._replace(part="bystander", message=f"the outcome fits only {excuse}")
                    ]
                    break
            self._judged[key] = reading, problems
        return self._judged[key]

    def attackers_fate(self, battle: Battle, reading: Reading) -> Fate:
        result, units, target = reading.result, battle.attackers, battle.action.places[0]
        engaged = self.game.grid.neighbours(target) if isinstance(target, int) else []
        retreating = [
            unit
            for unit in units
            if result.attacker_retreats
            and battle.starts[unit] in engaged
            and (reading.cell != "AC" or is_netcentric(unit))
        ]
        return Fate(units, (), bool(result.attacker_loses), retreating, result.attacker_retreats)

    def defenders_fate(self, battle: Battle, reading: Reading) -> Fate:
        result, units = reading.result, battle.defenders
        length = result.defender_retreats
        slow = [
            it
            for it in units
            if reading.cell == "DN" and it.value("movement", it.steps - battle.steps[it]) < length
        ]
        hit = units if result.defender_loses == "all" else slow
        return Fate(units, hit, result.defender_loses == 1, units if length else (), length)

    def attackers(self, battle: Battle, reading: Reading) -> Iterator[Problem]:
        fate = self.attackers_fate(battle, reading)
        yield from self._suffer(battle, fate)
        for unit in fate.units:
            end = battle.ends.get(unit)
            if (
                end
                and unit not in fate.retreating
                and end not in (allowed := self.advances(battle, reading, unit))
            ):
                bound = f"may advance only into {listed(sorted(map(self.game.place_name, allowed)), 'or')}"
                bar = "airmobile units never advance" if is_airmobile(unit) else "no advance was open to it"
                together = [
                    other
                    for other in fate.units
                    if battle.ends.get(other) == end and other not in fate.retreating
                ]
                stray = [other for other in together if end not in self.advances(battle, reading, other)]
                yield Problem(
                    "advance",
                    stray,
                    f"it went to {self.game.place_name(end)}, but {bound if allowed else bar}",
                )
                return

    def defenders(self, battle: Battle, reading: Reading) -> Iterator[Problem]:
        fate = self.defenders_fate(battle, reading)
        yield from self._suffer(battle, fate)
        if not fate.length and (moved := [unit for unit in fate.units if unit in battle.ends]):
            yield Problem("retreat", moved, "it left its hex, but this result allows no retreat")
        if moved := self.moved_bystanders(battle):
            yield Problem("retreat", moved, "it took no part, and may not move")

    def _suffer(self, battle: Battle, fate: Fate) -> Iterator[Problem]:
        """The first thing wrong, with the shared loss given to whichever unit makes most sense of it."""
        if not fate.units:
            return
        takers = sorted(fate.units, key=lambda unit: -battle.lost.get(unit, 0)) if fate.shared else [None]
        takers = [unit for unit in takers if unit and battle.lost.get(unit)] or takers[:1]
        problems = []
        for taker in takers:
            owed = {unit: int(unit in fate.hit or unit is taker) for unit in fate.units}
            if not (
                problem := self._retreat_problem(battle, fate, owed) or self._loss_problem(battle, fate, owed)
            ):
                yield from self.losses(
                    battle, fate.units, [sum(battle.lost.get(unit, 0) for unit in fate.units)]
                )
                return
            problems.append(problem)
        yield problems[0]

    def ways(self, battle: Battle, fate: Fate, units: Sequence[Counter]) -> set[Way]:
        """For units that keep together: at any point among the retreats of the others."""
        others = [it for it in battle.ends.items() if it[0].side == units[0].side and it[0] not in units]
        # A friend that dies in the battle may still have been in the way.
        fallen = {it: battle.starts[it] for it in fate.units if not battle.survives(it) and it not in units}
        orders = [order | gone for order in _beginnings(others) for gone in ({}, fallen)]
        ways = self.referee[Withdrawals].ways
        return {way for moved in orders for way in ways(battle, units, fate.length, moved)}

    def _retreat_problem(self, battle: Battle, fate: Fate, owed: dict[Counter, int]) -> Problem | None:
        """Adds the steps that blocked retreats cost to `owed`."""
        stacks: dict[object, list[Counter]] = {}
        for unit in fate.retreating:
            if owed[unit] < battle.steps[unit]:
                stacks.setdefault(battle.starts[unit], []).append(unit)
        for stack in stacks.values():
            if not any(unit in battle.ends or battle.lost.get(unit, 0) > owed[unit] for unit in stack):
                return self._refusal(battle, fate, stack, owed)
            ways = self.ways(battle, fate, stack)
            together = {end for end, blocked in ways if not blocked}
            ends = {battle.ends.get(unit) for unit in stack if battle.survives(unit)}
            # A unit that lost more may have been blocked by a friend that had yet to retreat.
            if ends and ends <= together and all(battle.lost.get(it, 0) <= owed[it] for it in stack):
                if len(ends) > 1:
                    return Problem(
                        "retreat",
                        stack,
                        f"the stack split up between {hexes(self.game, sorted(together & ends))}",
                        True,
                    )
            elif lost_way := [unit for unit in stack if not self._found_a_way(battle, fate, unit, owed)]:
                return self._refusal(battle, fate, lost_way, owed)
        return None

    def _found_a_way(self, battle: Battle, fate: Fate, unit: Counter, owed: dict[Counter, int]) -> bool:
        ways, end = self.ways(battle, fate, [unit]), battle.ends.get(unit, battle.starts[unit])
        blockings = {way.blocked for way in ways if way.end == end or not battle.survives(unit)}
        if blockings == {True} or (True in blockings and battle.lost.get(unit, 0) > owed[unit]):
            owed[unit] += 1
        return bool(blockings)

    def _refusal(
        self, battle: Battle, fate: Fate, units: Sequence[Counter], owed: Mapping[Counter, int]
    ) -> Problem:
        ways = sorted(self.ways(battle, fate, units[:1]), key=lambda way: (way.blocked, way.end))
        ends = sorted({self.game.place_name(end) for end, blocked in ways if blocked == ways[0].blocked})
        where = f"{'such as ' * (len(ends) > 4)}to {listed(ends[:4], 'or')}"
        if not ways[0].blocked:
            return Problem("retreat", units, f"it must retreat {plural(fate.length, 'hex')}, {where}", True)
        stays = ways[0].end == battle.starts[units[0]]
        rest = "stays" if stays else f"goes as far as it can, {where},"
        return Problem("retreat", units, f"its retreat is blocked, so it {rest} and loses a step", True)

    def _loss_problem(self, battle: Battle, fate: Fate, owed: Mapping[Counter, int]) -> Problem | None:
        due = {unit: min(steps, battle.steps[unit]) for unit, steps in owed.items()}
        wrong = [unit for unit in fate.units if battle.lost.get(unit, 0) != due[unit]]
        if not wrong:
            return None
        unit, lost = wrong[0], battle.lost.get(wrong[0], 0)
        in_all = None if fate.hit else next(self.losses(battle, fate.units, [sum(due.values())]), None)
        message = f"{unit.name} lost {plural(lost, 'step')}, but owes {due[unit] or 'none'}"
        return in_all or Problem(
            "losses", wrong, message, any(battle.lost.get(it, 0) < due[it] for it in wrong)
        )

    def advances(self, battle: Battle, reading: Reading, unit: Counter) -> set[Hex]:
        """Where an attacker may end up."""
        target, grid = battle.action.places[0], self.game.grid
        assert isinstance(target, int)
        if (
            is_airmobile(unit)
            or not is_cleared(battle)
            or not self.referee[Marches].going(unit).entry(target)
        ):
            return set()
        if reading.cell != "DN" or not is_netcentric(unit):
            return {target}
        trails = (
            self.referee[Withdrawals].trail(battle, foe, reading.result.defender_retreats)
            for foe in battle.defenders
        )
        held = {*battle.ends.values()} - {battle.ends.get(it) for it in battle.attackers}
        return {target} | {
            hex
            for trail in trails
            for hex in trail
            if grid.distance(target, hex) < LONGEST_PURSUIT
            and hex not in held
            and not any(other.side != unit.side for other in battle.stacks.get(hex, ()))
            and not within(self.referee[Marches].going(unit).closed, hex)
        }


def _beginnings(ends: list[tuple[Counter, Place]]) -> Iterator[dict[Counter, Place]]:
    return (dict(ends[:count]) for count in range(len(ends) + 1))


def is_cleared(battle: Battle) -> bool:
    return not any(battle.survives(unit) and unit not in battle.ends for unit in battle.defenders)
