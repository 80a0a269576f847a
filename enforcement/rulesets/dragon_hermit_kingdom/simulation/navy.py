"""Simulated sea movement, submarine attacks, naval combat and landings."""

from functools import partial

from enforcement.events import Move
from enforcement.rulesets.dragon_hermit_kingdom.landings import AFLOAT, Landings
from enforcement.rulesets.dragon_hermit_kingdom.missiles import Missiles
from enforcement.rulesets.dragon_hermit_kingdom.movement import Marches
from enforcement.rulesets.dragon_hermit_kingdom.naval_combat import NavalCombat
from enforcement.rulesets.dragon_hermit_kingdom.simulation.air_force import AirForce
from enforcement.rulesets.dragon_hermit_kingdom.simulation.staff import Staff
from enforcement.rulesets.dragon_hermit_kingdom.submarines import Submarines
from enforcement.rulesets.dragon_hermit_kingdom.terms import ASM, FOE, LAND, MISSILE, SHIP
from gamecore.hexgrid import Hex, members
from gamecore.model import Counter

RULES = (
    *("naval.combat", "naval.losses", "naval.withdrawal", "submarine.target", "submarine.result"),
    *("missile.aboard", "missile.reaction", "landing.place", "landing.final"),
)


class Navy(Staff):
    def sail(self, side: str) -> None:
        marches = self.referee[Marches]
        for unit in (
            *marches.roster(side, SHIP),
            *marches.roster(side, "marine"),
            *marches.roster(side, "from-east"),
        ):
            if unit.type == SHIP or LAND in unit.tags:
                self.act(partial(self.voyage, unit), *RULES)

    def party(self, unit: Counter) -> list[Counter]:
        """A unit with whatever it carries."""
        place = self.state.places[unit]
        cargo = (
            self.debts.compatriots(unit, place, word)[:1]
            for word in (ASM, "carrier-based")
            if unit.type == SHIP
        )
        return [unit, *(it for kind in cargo for it in kind if it not in self.referee[Missiles].ashore)]

    def voyage(self, unit: Counter, foul: str) -> None:
        marches, hex = self.referee[Marches], self.state.hex_of(unit)
        if not self.state.steps(unit) or unit in marches.marches or unit in self.referee[NavalCombat].fleeing:
            return
        if hex and not marches.is_sailing(unit):
            if unit in self.referee[Landings].landed or not self.chart.coast >> hex & 1:
                return
            self.mark(unit, AFLOAT)
        if not marches.is_sailing(unit) or not (end := self.course(unit)):
            return
        party = self.party(unit)
        if unit.type == SHIP and self.table.wants("naval.withdrawal"):
            kinds = (SHIP, ASM, "carrier-based")
            party = [it for kind in kinds for it in marches.compatriots(unit, self.state.places[unit], kind)]
        if (
            not party
            or not self._suits(foul, unit, end)
            or not self.table.offer(Move(tuple([it.id for it in party]), end))
        ):
            return
        if foul == "missile.aboard":
            self.move([it for it in party if it.type == ASM], self.pick(members(self.chart.sea)))
        if self.debts.fleet_at(end, FOE[unit.side]):
            self.battle(end, foul)
        else:
            self.harass(unit, end, foul)
        if LAND in unit.tags and self.state.hex_of(unit) == end:
            self.land(unit, end, foul)
        AirForce(self.table).rescue()

    def _suits(self, foul: str, unit: Counter, end: Hex) -> bool:
        """Whether a voyage could give occasion for the foul."""
        if foul.startswith("landing"):
            return LAND in unit.tags and bool(self.chart.home[FOE[unit.side]] >> end & 1)
        return not foul.startswith("naval") or bool(self.debts.fleet_at(end, FOE[unit.side]))

    def course(self, unit: Counter) -> Hex | None:
        """Ships make for the enemy's, and marines for an open coast."""
        marches, foe, distance = self.referee[Marches], FOE[unit.side], self.game.grid.distance
        reach, enemy = [*marches.destinations(unit)], marches.hexes_of(marches.fleet(foe))
        shore = self.chart.coast & self.chart.home[foe]
        beaches = shore & (
            self.state.enemies(unit.side)
            if self.table.wants("landing.place")
            else ~self.state.enemies(unit.side)
        )
        goals = [*members(enemy if unit.type == SHIP and enemy else beaches)]
        goals = [hex for hex in goals if hex in reach] or goals
        if not reach or not goals:
            return None
        start = self.state.hex_of(unit) or reach[0]
        goal = min(goals, key=partial(distance, start))
        if unit.type == SHIP and enemy >> goal & 1 and not self.referee.objections(Move((unit.id,), goal)):
            return goal
        roomy = [hex for hex in reach if len(marches.fleet_at(hex, unit.side)) < 2]
        return min(roomy, key=lambda hex: distance(hex, goal) + self.random.random(), default=None)

    def battle(self, hex: Hex, foul: str) -> None:
        while foul != "naval.combat" and all(self.debts.fleet_at(hex, side) for side in FOE):
            self.fight(NavalCombat, foul)
            if foul == "naval.losses":
                return
            naval = self.referee[NavalCombat]
            for unit in [it for it in naval.fleeing if self.state.hex_of(it) == hex]:
                empty = [
                    it
                    for it in sorted(naval.refuges(hex))
                    if not any(naval.fleet_at(it, side) for side in FOE)
                ]
                self.move(
                    self.party(unit),
                    self.pick(self.game.grid.neighbours(hex) if foul == "naval.withdrawal" else empty),
                )

    def harass(self, unit: Counter, hex: Hex, foul: str) -> None:
        foe = FOE[unit.side]
        missile = self.pick(filter(self.referee[Missiles].is_armed, self.on_map(foe, MISSILE)))
        if missile and (foul == "missile.reaction" or self.chance(0.15)):
            AirForce(self.table).launch(missile, self.on_map(unit.side, LAND) if foul else [unit], "")
        elif hex not in self.referee[Submarines].attacked and (
            foul.startswith("submarine") or self.chance(0.4)
        ):
            for _ in range(1 + (foul == "submarine.target")):
                self.declare("target", unit)
                self.roll(
                    "submarine", *{"submarine.result": (6, 6), "submarine.target": (1, 1)}.get(foul, ())
                )
            if not foul:
                self.pay()
                for recall in self.referee[Submarines].recalls[-1:]:
                    self.move(self.party(unit), recall.homes.get(unit, hex))

    def land(self, unit: Counter, hex: Hex, foul: str) -> None:
        self.mark(unit, AFLOAT)
        hostile = self.chart.home[FOE[unit.side]] >> hex & 1
        waiting = self.referee[Landings].bar(unit) or self.table.wants("landing.place")
        if hostile and (foul == "landing.place" or not waiting):
            self.mark(unit, AFLOAT, False)
            if foul == "landing.final":
                self.move([unit], self.pick(members(self.chart.around(1 << hex) & self.chart.sea)))
