"""Simulated land battles, air assaults and commando missions."""

from collections.abc import Iterable, Sequence
from functools import partial

from enforcement.events import Declaration, Move
from enforcement.mechanics.battle import Attack
from enforcement.mechanics.results import owed
from enforcement.rulesets.dragon_hermit_kingdom.combat import Outcomes
from enforcement.rulesets.dragon_hermit_kingdom.commandos import BARRACKS, NEEDS, OCCUPY, Commandos
from enforcement.rulesets.dragon_hermit_kingdom.movement import Marches
from enforcement.rulesets.dragon_hermit_kingdom.simulation.air_force import AirForce
from enforcement.rulesets.dragon_hermit_kingdom.simulation.staff import Staff
from enforcement.rulesets.dragon_hermit_kingdom.stacking import ASHORE, Stacks
from enforcement.rulesets.dragon_hermit_kingdom.terms import COMMUNIST, FOE, HELICOPTER, SHIP, SPECIAL_FORCES
from enforcement.simulator.fighting import Fighter
from gamecore.hexgrid import Hex, members
from gamecore.model import Counter


class Infantry(Fighter):
    def attack(self, force: Sequence[Counter], targets: Sequence[Hex], *, regardless: bool = False) -> bool:
        air = AirForce(self.table)
        if not force or not self.table.state.enemies(force[0].side) >> targets[0] & 1:
            return False
        declarations = self._declarations(force, targets)
        attack, objections = self._consider(declarations, self.roll("combat"))
        if objections or not isinstance(attack, Attack) or not self.is_worth_it(attack):
            return False
        air.act(partial(self._supported, declarations, attack), "support.air", "support.naval")
        return True

    def _supported(self, declarations: list[Declaration], attack: Attack, foul: str) -> None:
        air, hex = AirForce(self.table), attack.target
        if foul == "support.air" or air.chance(0.6):
            air.support(attack.side, hex, foul if foul == "support.air" else "")
        for side in FOE:
            ships = air.on_map(side, SHIP) if foul == "support.naval" else air.debts.at(hex, side, SHIP)
            for ship in ships[:1]:
                air.declare("support", ship)
                air.mark(ship, "fired")
            air.jam(side)
        self.table.push(*declarations, self.roll("combat"))
        air.go_home()
        if not foul:
            self.resolve()

    def fight(self, side: str) -> None:
        staff = Staff(self.table)
        if self.table.wants("combat.afloat") and (
            ships := staff.debts.within(staff.chart.sea, FOE[side], SHIP)
        ):
            self.table.plant(
                partial(self.table.push, Declaration("target", (ships[0].id,)), self.roll("combat"))
            )
        super().fight(side)

    def is_worth_it(self, attack: Attack) -> bool:
        return super().is_worth_it(attack) or self.random.random() < 0.3

    def carry_out(self, *, freely: bool) -> None:
        battle = self.battle
        result = battle.readings[0].result
        for units, loses, retreats in (
            (battle.attackers, result.attacker_loses, result.attacker_retreats),
            (battle.defenders, result.defender_loses, result.defender_retreats),
        ):
            self.lose(units, owed(battle, units, loses))
            self.fall_back(units, retreats)
        for hex in self.table.referee[Outcomes].advance_hexes(battle, battle.readings[0]) if freely else ():
            for unit in self.alive(battle.attackers):
                if (result.defender_loses or "armored" in unit.tags) and self._has_room(hex, unit):
                    self.table.offer(Move((unit.id,), hex))

    def _has_room(self, hex: Hex, unit: Counter) -> bool:
        stacks = self.table.referee[Stacks]
        open_to_it = not stacks.chart.closed[unit.side] >> hex & 1
        return open_to_it and stacks.has_room(stacks.crowd(hex, unit.side, ASHORE)[0])

    def fall_back(self, units: Sequence[Counter], length: int) -> None:
        for unit in self.alive(units) if length else ():
            ends = [
                hex
                for hex in self.table.referee[Outcomes].ways_out(self.battle, unit)
                if self._has_room(hex, unit)
            ]
            self.table.push(
                Move(
                    (unit.id,),
                    self.random.choice(ends) if ends else self.game.box_for(unit, "dead"),
                    actor=unit.side,
                )
            )


class Raiders(Staff):
    def helicopter(self, side: str) -> Counter | None:
        return self.pick(unit for unit in AirForce(self.table).ready(side) if unit.type == HELICOPTER)

    def landing_grounds(self, side: str) -> Iterable[Hex]:
        return (
            hex
            for hex in members(self.chart.home[FOE[side]] & ~self.chart.closed[side])
            if hex not in self.state.stacks
        )

    def assaults(self, side: str) -> None:
        for unit in self.on_map(side, "airborne"):
            if self.chance(0.25):
                self.act(partial(self.drop, unit), "assault.drop", "assault.helicopter", "assault.result")

    def drop(self, unit: Counter, foul: str) -> None:
        held = members(self.state.enemies(unit.side) & ~self.chart.closed[unit.side])
        helicopter, hex = (
            self.helicopter(unit.side),
            self.pick(held if foul == "assault.drop" else self.landing_grounds(unit.side)),
        )
        if not helicopter or not hex or self.referee[Marches].is_sailing(unit):
            return
        self.declare("assault", unit)
        self.move([unit], hex)
        if foul != "assault.helicopter":
            self.lose(helicopter)
        self.roll("mission", *[1] * (foul == "assault.result"))
        if foul != "assault.result":
            self.pay()

    def missions(self) -> None:
        bases = self.chart.cities | self.chart.airbases
        for unit in self.on_map(COMMUNIST, SPECIAL_FORCES):
            ready = unit not in self.referee[Commandos].veterans and bases >> int(self.state.places[unit]) & 1
            if self.chance(0.3) and (ready or self.table.wants("commando.unit")):
                self.act(
                    partial(self.mission, unit, bool(ready)),
                    "commando.unit",
                    "commando.place",
                    "commando.result",
                )

    def mission(self, unit: Counter, ready: bool, foul: str) -> None:
        kind = BARRACKS if foul else self.random.choice([OCCUPY, *NEEDS])
        commandos = self.referee[Commandos]
        fitting = (
            hex
            for hex in self.landing_grounds(unit.side)
            if commandos.has_target(kind, hex) != (foul == "commando.place")
        )
        if ready == (foul == "commando.unit") or not (hex := self.pick(fitting)):
            return
        self.declare("commando", unit, kind)
        self.move([unit], hex)
        if self.state.steps(unit) > 1 and self.chance(0.5):
            self.lose(unit, 1)
        if helicopter := self.chance(0.3) and self.helicopter(unit.side):
            self.lose(helicopter)
        self.roll("mission")
        if foul != "commando.result":
            self.pay()
