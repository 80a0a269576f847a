"""Plays each phase of a simulated game."""

from collections.abc import Iterable
from functools import partial

from enforcement.events import Declaration, Event, Move, StatusChange, StepChange, ValueChange
from enforcement.mechanics.supply import Supplied
from enforcement.rulesets.dragon_hermit_kingdom.assault import AirAssaults
from enforcement.rulesets.dragon_hermit_kingdom.chart import FACTORY
from enforcement.rulesets.dragon_hermit_kingdom.movement import Marches
from enforcement.rulesets.dragon_hermit_kingdom.overruns import Spared
from enforcement.rulesets.dragon_hermit_kingdom.reinforcements import Reinforcements
from enforcement.rulesets.dragon_hermit_kingdom.replacements import POINTS, Replacements
from enforcement.rulesets.dragon_hermit_kingdom.setup import area
from enforcement.rulesets.dragon_hermit_kingdom.simulation.air_force import AirForce
from enforcement.rulesets.dragon_hermit_kingdom.simulation.army import Infantry, Raiders
from enforcement.rulesets.dragon_hermit_kingdom.simulation.navy import Navy
from enforcement.rulesets.dragon_hermit_kingdom.stacking import Crowd
from enforcement.rulesets.dragon_hermit_kingdom.submarines import ADVANTAGE
from enforcement.rulesets.dragon_hermit_kingdom.supply import Lines
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    AIR,
    ASM,
    CHINESE,
    COMMUNIST,
    CYBERWAR,
    FOE,
    FREE_WORLD,
    GUAM,
    LAND,
    NEXT_TURN,
    SAM,
    SHIP,
    SPECIAL_FORCES,
)
from enforcement.rulesets.dragon_hermit_kingdom.victory import Points
from enforcement.simulator.player import Player
from enforcement.simulator.table import Table
from gamecore.hexgrid import HexSet, members
from gamecore.model import Counter


class DragonPlayer(Player):
    fighter = Infantry

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.air, self.navy, self.raiders = AirForce(table), Navy(table), Raiders(table)

    def play_phase(self) -> None:
        phase = self.state.phase
        self.table.actor = phase.side
        if "strike" in phase.does:
            self.air.strike_phase(phase.side)
            self.air.rescue()
        elif "victory" in phase.does:
            for site in self.referee[Points].prizes(FREE_WORLD):
                if site.kind != FACTORY:
                    self.air.roll("victory")
        super().play_phase()
        self.air.discard_cyberwar()
        # Only a resignation ends this game while there is still something to play.
        if "strike" in phase.does and self.table.wants("victory.play-on"):
            self.table.push(Declaration("resign", choice=phase.side, actor=phase.side))

    def goals(self, unit: Counter) -> HexSet:
        return self.state.enemies(unit.side) & ~self.air.chart.closed[unit.side]

    def avoids(self, unit: Counter) -> HexSet:
        air = self.air
        crowded = (
            hex
            for hex in members(air.debts.hexes_of(air.on_map(unit.side, SAM)))
            if self.state.stacks.get(hex, ())[2:]
        )
        return air.chart.closed[unit.side] | sum(1 << hex for hex in crowded)

    def deploy(self, units: Iterable[Counter]) -> None:
        air = self.air
        for unit in sorted(self.shuffled(units), key=lambda unit: unit.type != SAM):
            hexes = area(air.chart, unit)[0]
            if unit.type in (SAM, SHIP) or (unit.faction == CHINESE and unit.type == SPECIAL_FORCES):
                hexes &= ~air.debts.hexes_of(air.on_map(unit.side, unit.type))
            if unit.type == SHIP:
                self.air.move(self.navy.party(unit)[:2], air.pick(members(hexes)))
            elif AIR in unit.tags:
                air.move([unit], air.free_base(unit, hexes))
            elif unit.type != ASM:
                front = air.chart.around(air.chart.home[FOE[unit.side]], 2 if unit.faction != CHINESE else 7)
                air.move(
                    [unit],
                    air.pick(self.ranked(unit, members(hexes & front)) or self.ranked(unit, members(hexes))),
                )

    def misbehave(self) -> None:
        sams = self.air.on_map(FREE_WORLD, SAM)
        if "setup" in self.state.phase.does and self.table.wants("setup.apart"):
            self.table.plant(partial(self.air.move, sams[:1], self.state.places[sams[-1]]))
        super().misbehave()

    def do_administer(self, side: str) -> None:
        if side == COMMUNIST:
            self.raiders.missions()
        elif self.air.chance(0.3):
            self.table.offer(
                ValueChange(ADVANTAGE, "on" if self.state.variables[ADVANTAGE] == "off" else "off")
            )

    def movers(self, side: str) -> list[Counter]:
        marches = self.referee[Marches]
        walkers = (
            unit for unit in super().movers(side) if AIR not in unit.tags and not marches.is_sailing(unit)
        )
        idle = (
            unit for unit in walkers if unit.type != "marine" and not self.referee[Reinforcements].edge(unit)
        )
        return [unit for unit in idle if LAND in unit.tags or not self.state.hex_of(unit)]

    def march(self, unit: Counter) -> None:
        """Too long a drag could pass for an air assault or a voyage, so such units move alone and once."""
        if unit in self.referee[AirAssaults].dropped:
            return
        stack = self.state.stacks.get(self.state.hex_of(unit) or 0, ())
        if not any("airborne" in it.words or it.type == SPECIAL_FORCES for it in (unit, *stack)):
            super().march(unit)
        elif hexes := self.ranked(unit, self.referee[Marches].destinations(unit)):
            self.table.offer(Move((unit.id,), hexes[0]))

    def do_move(self, side: str) -> None:
        air = self.air
        for unit in air.debts.roster(side, AIR):
            box = self.state.places.get(unit)
            if not isinstance(box, str) or box == GUAM or not self.state.steps(unit):
                continue
            if base := air.free_base(unit, self.referee[Reinforcements].entries(unit, box)[0]):
                self.table.offer(Move((unit.id,), base))
        air.act(partial(air.transfer, side), "air.transfer")
        self.raiders.assaults(side)
        super().do_move(side)

    def do_sail(self, side: str) -> None:
        self.navy.sail(side)

    def do_replace(self, side: str) -> None:
        self.air.act(partial(self._rebuild, side), "replacement.points")

    def _rebuild(self, side: str, foul: str) -> None:
        for unit in self.shuffled(unit for unit in self.state.places if unit.side == side):
            dead, spent = not self.state.steps(unit), self.referee[Replacements].spent(side)
            cost = unit.steps - self.state.losses[unit] if dead else 1
            if spent + cost > POINTS[side] + bool(foul):
                continue
            if dead:
                self.table.offer(Move((unit.id,), CYBERWAR if unit.type == CYBERWAR else NEXT_TURN))
            elif self.state.losses[unit] and self.state.hex_of(unit):
                self.table.offer(StepChange(unit.id, 0))

    def do_supply(self, side: str) -> None:
        self.air.act(partial(self._supply, side), "supply.air", "supply.attrition")

    def _supply(self, side: str, foul: str) -> None:
        air, lines = self.air, self.referee[Lines]
        for unit, state in [*lines.found.items()]:
            if (helicopter := self.raiders.helicopter(side)) and (foul == "supply.air" or air.chance(0.2)):
                air.declare("airlift", unit)
                if foul != "supply.air":
                    air.lose(helicopter)
            elif lines.marks.get(unit) is state is Supplied.NO and not foul:
                air.lose(unit, 1)
        for unit in air.on_map(side, LAND):
            air.mark(unit, "unsupplied", lines.found.get(unit) is Supplied.NO and unit not in lines.airlifts)

    def unstack(self) -> None:
        """Takes the losses that the end of the phase calls for: units overrun, and units too many."""
        table = self.table
        if table.wants("move.overrun", "stacking.limit") and table.plant(lambda: None):
            return
        while trouble := next(
            (it.action for it in table.troubles() if isinstance(it.action, (Spared, Crowd))), None
        ):
            self.air.lose(trouble.units[-1])
            self.air.rescue()

    def reckless_event(self) -> Event:
        unit, draw = self.random.choice([*self.state.places]), self.random.random()
        if unit.type == CYBERWAR:
            return Declaration(CYBERWAR, (unit.id,))
        if draw < 0.1 and unit.type == SPECIAL_FORCES:
            return StatusChange(unit.id, "afloat", "afloat" not in self.state.statuses[unit])
        if draw < 0.1 and self.state.steps(unit):
            return Move((unit.id,), self.game.box_for(unit, "dead"))
        return super().reckless_event()
