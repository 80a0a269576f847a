"""Steers a simulated game towards the fouls that random play gives no occasion for."""

from collections.abc import Iterable
from functools import cached_property, partial

from enforcement.events import Move
from enforcement.mechanics.movement import Movement
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rulesets.ebb_and_flow.interlude import Interlude
from enforcement.rulesets.ebb_and_flow.player import EbbAndFlowPlayer
from enforcement.rulesets.ebb_and_flow.supply import BEACHHEAD, MOST_DIVISIONS
from enforcement.rulesets.ebb_and_flow.terms import COMMUNIST, HOLDING_BOX, INTERLUDE, ROK, UN, is_division
from gamecore.hexgrid import Hex, HexSet, hex_set, members
from gamecore.model import Counter

LAST_CHANCE = {
    "setup.zoc": "setup",
    "setup.north": "setup",
    "move.pinned": "communist-first",
    "sequence.first-turn": "communist-second",
    "interlude.return": "un-regroup",
    "interlude.area": "communist-regroup",
    "sector.setup": "communist-regroup",
    "setup.place": "communist-regroup",
}
"""The phase after which a rule can no longer be broken."""
NEEDS_CONTACT = ("move.pinned", "sequence.first-turn")
"""These need a Communist unit that starts next to the enemy, which a free set-up never has."""
POCKET_PORT, POCKET_RADIUS = "Yangyang", 3


class Schemer(EbbAndFlowPlayer):
    def seeks(self, *rules: str) -> bool:
        return self.table.foul in rules and not self.table.foul_step

    def is_hopeless(self) -> bool:
        if self.seeks(*NEEDS_CONTACT) and self.state.phase.id == "setup":
            return True
        phase = LAST_CHANCE.get(self.table.foul)
        last = next((at for at, it in enumerate(self.game.moments) if it.phase.id == phase), None)
        return last is not None and self.state.moment > last

    def activities(self, side: str) -> list[str]:
        if self.seeks("sequence.first-turn") and self.state.phase.id == "communist-first":
            return ["attack"]
        return super().activities(side)

    def avoids(self, unit: Counter) -> HexSet:
        """To play on, the Communists first lose the check after turn 3."""
        idle = self.seeks("victory.play-on") and unit.side == COMMUNIST
        return super().avoids(unit) | (self.game.board.regions["south"] if idle else 0)

    def play_on(self) -> None:
        if self.state.turn != INTERLUDE:
            super().play_on()
            return
        self.table.actor = UN
        self.table.plant(partial(self.deploy, self.shuffled(self.state.units(UN))[:1]))

    def do_attack(self, side: str) -> None:
        if self.seeks("sequence.first-turn"):
            self._attack_with(self.state.units(side))
        elif self.seeks("interlude.return"):
            self._attack_with(self._cut_off(side))
        if not self._is_besieging():
            super().do_attack(side)

    def _attack_with(self, units: Iterable[Counter]) -> None:
        for unit in list(units):
            targets = self.game.grid.neighbours(self.state.hex_of(unit) or 0)
            any(self.fights.attack([unit], [hex], regardless=True) for hex in targets)

    def _cut_off(self, side: str) -> list[Counter]:
        return [unit for unit in self.state.units(side) if self.referee[Supply].status(unit) is Supplied.NO]

    def do_move(self, side: str) -> None:
        if side == UN and self.seeks("interlude.return"):
            self._drop_behind_the_line()
        if side == UN and self._is_besieging():
            self._move_in_the_pocket()
        super().do_move(side)

    def _drop_behind_the_line(self) -> None:
        """Where the paratroops will die out of supply."""
        state = self.state
        hexes = self.game.board.of_terrain("clear") & state.enemy_zoc(UN)
        hexes &= ~state.enemies(UN) & ~self.referee[Supply].supplied_hexes(UN)
        for unit, place in list(state.places.items()) if hexes else ():
            if unit.type == "airborne" and place == HOLDING_BOX:
                self.table.offer(Move((unit.id,), self.random.choice(list(members(hexes)))))

    def do_regroup(self, side: str) -> None:
        super().do_regroup(side)
        cut_off = self.referee[Interlude].cut_off
        lost = [
            unit for unit in cut_off if cut_off[unit] and unit.side == side and not self.state.steps(unit)
        ]
        if lost and self.seeks("interlude.return"):
            # The referee judges this only when both sides have regrouped, too late for `plant`.
            self.deploy(lost[:1])
            self.table.foul_step = len(self.table.events)

    def do_invade(self, side: str) -> None:
        if self.seeks("invasion.ashore") and (ports := self.ports()):
            self.table.plant(partial(self.table.push, Move((BEACHHEAD,), self.random.choice(ports))))
        else:
            super().do_invade(side)

    # To overload the beachhead, the ROK divisions regroup round a port and the Communists wall them in.

    def _is_besieging(self) -> bool:
        return self.seeks("supply.beachhead") and self.state.turn >= INTERLUDE

    @cached_property
    def _rings(self) -> list[HexSet]:
        """The port, the pocket round it, and the wall round that."""
        port = next(hex for hex, name in self.game.board.names.items() if name == POCKET_PORT)
        away = {hex: self.game.grid.distance(port, hex) for hex in members(self.state.ground.land)}
        spans = ((0,), range(1, POCKET_RADIUS + 1), (POCKET_RADIUS + 2,))
        return [hex_set(hex for hex in away if away[hex] in span) for span in spans]

    def _pocket(self) -> HexSet:
        return self._rings[1] & ~self.game.board.regions["coastal"]

    def ports(self) -> list[Hex]:
        return list(members(self._rings[0])) if self._is_besieging() else super().ports()

    def goals(self, unit: Counter) -> HexSet:
        if not self._is_besieging():
            return super().goals(unit)
        if unit.side == COMMUNIST:
            return self._rings[2] & ~self.state.occupied[COMMUNIST]
        return self._pocket() if is_division(unit, ROK) else self.game.board.regions["seoul"]

    def setup_area(self, unit: Counter) -> HexSet:
        area = super().setup_area(unit)
        if not self._is_besieging() or unit.side == COMMUNIST:
            return area
        pocket = area & self._pocket() & ~self.state.occupied[UN]
        return (pocket or area) if is_division(unit, ROK) else area & ~sum(self._rings)

    def movers(self, side: str) -> list[Counter]:
        """Those that have reached the pocket or a place in the wall stay there."""
        units, state = super().movers(side), self.state
        if not self._is_besieging():
            return units
        if side == UN:
            return [
                it
                for it in units
                if is_division(it, ROK) and not self._pocket() >> (state.hex_of(it) or 0) & 1
            ]
        wall = {state.stacks[hex][0] for hex in members(self._rings[2] & state.occupied[side])}
        return [unit for unit in units if unit not in wall]

    def _move_in_the_pocket(self) -> None:
        """Each division goes as far as it can, which only supply allows."""
        status = self.referee[Supply].status
        fed = [unit for unit in self.state.units(UN) if status(unit) is Supplied.PERHAPS]
        for unit in fed if len(fed) > MOST_DIVISIONS else ():
            costs = self.referee[Movement].destinations(unit)
            hexes = [hex for hex in costs if self._pocket() >> hex & 1]
            drags = [Move((unit.id,), hex) for hex in sorted(hexes, key=costs.__getitem__, reverse=True)]
            any(self.table.cheat(drag) or self.table.offer(drag) for drag in drags)
