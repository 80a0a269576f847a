"""Strengths and shifts (8.3, 11.5 to 11.19, 11.22, 11.23 and the optional modifiers)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import TYPE_CHECKING

from msgspec.structs import replace

from enforcement.mechanics.battle import Attack, Reading, Shift
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.odds import Odds
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rulesets.drive_on_pyongyang.assault import Assault
from enforcement.rulesets.drive_on_pyongyang.attacks import already_attacked
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import Events
from enforcement.rulesets.drive_on_pyongyang.terms import (
    COALITION,
    FACES,
    NORTH,
    ROK,
    US,
    is_airmobile,
    theatre_of,
    within,
)
from gamecore.amounts import Number
from gamecore.model import Counter
from gamecore.schema import Result

if TYPE_CHECKING:
    from enforcement.referee import Referee

FLAK_REACH = 2


class Ratios(Odds):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = theatre_of(self.game)

    def readings(self, attack: Attack, roll: int | None = None) -> list[Reading]:
        if not attack.units:
            return [Reading(0, 0, (), "", attack.roll, "DN", result) for result in self.results(attack, "DN")]
        assert isinstance(attack, Assault)
        readings = super().readings(attack, roll)
        unseen_strikes = self.state.start.has_past and self.referee[Events].uses("nuclear-weapons")
        if unseen_strikes and within(self.theatre.cities, attack.target):
            readings += super().readings(replace(attack, ruined=True), roll)
        if self.referee[Cities].fallen is None and self.referee[Events].active("paradise"):
            readings += super().readings(replace(attack, capital_fallen=True), roll)
        return _capitalised(readings)

    def other_columns(self, attack: Attack, reading: Reading) -> list[Reading]:
        return _capitalised(super().other_columns(attack, reading))

    def explain(self, reading: Reading) -> str:
        sums = super().explain(reading) if reading.column else "an airstrike, result DN"
        return f"{sums}, second roll {reading.result.defender_retreats}" if reading.cell == "DN" else sums

    def table_for(self, attack: Attack) -> str:
        return "netcentric" if isinstance(attack, Assault) and attack.netcentric else self.rules.table

    def results(self, attack: Attack, cell: str) -> Iterable[Result]:
        if cell.upper() == "DN":
            return [Result(defender_retreats=face) for face in FACES]
        if cell.upper() == "DR" and attack.side == NORTH and within(self.theatre.red_row, attack.target):
            return [Result()]
        return super().results(attack, cell)

    def attack(self, attack: Attack) -> list[Number]:
        return self._totals(attack, attack.units, "attack")

    def defence(self, attack: Attack) -> list[Number]:
        assert isinstance(attack, Assault)
        shaken = already_attacked(self.referee, attack)
        fresh = [unit for unit in attack.opponents if unit not in shaken]
        helpers = [unit for unit in attack.supporters if unit not in fresh]
        settled = [unit for unit in fresh if not self.may_have_retreated(unit)]
        forces = [fresh, settled] if settled and settled != fresh else [fresh]
        return [total for force in forces for total in self._totals(attack, [*force, *helpers], "defence")]

    def may_have_retreated(self, unit: Counter) -> bool:
        """Or in a battle that cannot be checked."""
        unchecked = (it for it in self.referee[Combat].battles if not (it.readings or it.closed))
        return any(unit in it.ends for it in unchecked) or super().may_have_retreated(unit)

    def _totals(self, attack: Attack, units: Sequence[Counter], what: str) -> list[Number]:
        """Units that are halved alike are summed and divided once. There is a total for each reading of
        supply.
        """
        assert isinstance(attack, Assault)
        state, supply = self.state, self.referee[Supply]
        statuses = {unit: supply.status(unit) for unit in units}
        unsure = list({state.hex_of(unit) for unit in units if statuses[unit] is Supplied.PERHAPS})
        doubled = {hex for _, hex in attack.corps_support}
        most = 3 if state.option("halvings-add-up") else 1
        totals: list[Number] = []
        for cut in product((False, True), repeat=len(unsure)):
            groups: dict[tuple[int, bool], Number] = defaultdict(int)
            for unit, status in statuses.items():
                hex = state.hex_of(unit)
                starved = status is Supplied.NO or (status is Supplied.PERHAPS and cut[unsure.index(hex)])
                halvings = starved + (self._obstacles(attack, unit) if what == "attack" else 0)
                groups[min(halvings, most), hex in doubled] += unit.value(what, state.losses[unit])
            strength = sum(
                factors // 2**halvings * (1 + twice) for (halvings, twice), factors in groups.items()
            )
            strength = max(strength, int(any(groups.values())) * (1 + any(twice for _, twice in groups)))
            guns = attack.naval_roll if units and units[0].side == COALITION else 0
            totals.append(strength + min(guns, strength))
        return list(dict.fromkeys(totals))

    def _obstacles(self, attack: Attack, unit: Counter) -> int:
        """The times that a river and the Cease Fire Line halve an attacker."""
        theatre, hex, target = self.theatre, self.state.hex_of(unit) or 0, attack.target
        if is_airmobile(unit):
            return all(map(is_airmobile, attack.units)) and within(theatre.south, hex) != within(
                theatre.south, target
            )
        return (theatre.has(hex, target, "river") and unit.type != "marine") + theatre.has(
            hex, target, "cease-fire"
        )

    def shifts(self, attack: Attack, conditions: frozenset[str]) -> Iterable[Shift]:
        assert isinstance(attack, Assault)
        terrain = "hill" if attack.ruined else self.game.board.terrain.get(attack.target, "clear")
        climbers = terrain == "mountain" and any(unit.type == "special-forces" for unit in attack.units)
        yield Shift(terrain, self.game.spec.terrain[terrain].shift + climbers)
        if terrain != "city" and self._envelops(attack):
            yield Shift("envelopment", 2)
        if attack.heavy_strike:
            yield Shift("heavy strike", 1 if attack.side == COALITION else -1)
        events = self.referee[Events]
        if events.opens("rolling-start" if attack.side == COALITION else "pre-emptive"):
            yield Shift("surprise", 1)
        if attack.side == COALITION:
            flak = self.state.hex_of(self.game.counters["nk-pac"]) if events.uses("anti-aircraft") else None
            if flak and self.game.grid.distance(flak, attack.target) <= FLAK_REACH:
                yield Shift("anti-aircraft command", -1)
            if terrain == "city" and within(self.theatre.north, attack.target):
                yield Shift("Red Guard", -(events.active("paradise") and not attack.capital_fallen))
                yield Shift(
                    "uprising", events.active("uprising") and any(it.faction == ROK for it in attack.units)
                )

    def _envelops(self, attack: Attack) -> bool:
        flying = [unit for unit in attack.units if is_airmobile(unit)]
        if len(flying) < len(attack.units) and any(unit.faction == US for unit in flying):
            return True
        sides = {self.game.grid.offsets.index(front - attack.target) for front in attack.fronts}
        return len(sides) > 3 or any(
            sides >= {at, (at + 3) % 6} or sides >= {at, at + 2, at + 4} for at in range(3)
        )


def _capitalised(readings: Iterable[Reading]) -> list[Reading]:
    return [it._replace(cell=it.cell.upper()) for it in readings]
