"""Land combat (11.0 to 11.2, 18.4)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from enforcement.events import Declaration, Move, Roll, StepChange
from enforcement.mechanics.battle import Attack, Battle, Reading, Shift
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.odds import Odds, totals
from enforcement.mechanics.results import Problem, Results
from enforcement.mechanics.supply import Supplied, Supply
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.air_combat import AirCombat
from enforcement.rulesets.dragon_hermit_kingdom.assault import AirAssaults
from enforcement.rulesets.dragon_hermit_kingdom.chart import chart_of
from enforcement.rulesets.dragon_hermit_kingdom.cyberwar import UNCOMMITTED, Cyberwar
from enforcement.rulesets.dragon_hermit_kingdom.landings import Landings
from enforcement.rulesets.dragon_hermit_kingdom.stacking import Stacks
from enforcement.rulesets.dragon_hermit_kingdom.support import Support, SupportedAttack
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    AIR,
    ARTILLERY,
    CHINESE,
    FOE,
    GUNS_FALL_SILENT,
    LAND,
    NORTH_KOREAN,
    SPECIAL_FORCES,
)
from enforcement.wording import hexes, names
from gamecore.amounts import Number, number
from gamecore.hexgrid import Hex, hex_set
from gamecore.model import Counter
from gamecore.schema import Feature, Terrain

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Misdirected(Action):
    """A combat roll against units that hold no ground."""


class Battles(Combat):
    """Strikes use the same declarations, so those of anything but land units are left out here."""

    def read(self, event: Declaration | Roll | Move | StepChange) -> Sequence[Action] | None:
        if not isinstance(event, Roll) or event.dice != self.rules.dice:
            return super().read(event)
        declared, lifted = self.declared, self.state.lifted
        targets = [
            unit for unit, it in declared.items() if it.command == "target" and self.state.hex_of(unit)
        ]
        if (
            targets
            and all(unit in lifted and AIR not in unit.tags for unit in targets)
            and self.state.stacks.keys().isdisjoint(map(self.state.hex_of, targets))
        ):
            if ashore := self.referee[Landings].could_be_ashore(targets):
                return [self._unclear(event, "it was attacked while still marked Afloat", ashore)]
            return [Misdirected(event=event, units=(*targets,), side=FOE[targets[0].side], activity="attack")]
        aimed_at = {*map(self.state.hex_of, targets)}
        if len(aimed_at) > 1 and any(fight.hex in aimed_at for fight in self.referee[AirCombat].fought):
            return [self._unclear(event, "an attack that air combat may have called off is still declared")]
        self._helpers = [
            unit for unit, it in declared.items() if it.command == "attacker" and LAND not in unit.tags
        ]
        idle = {
            *self._helpers,
            *(
                unit
                for unit in targets
                if not self.state.enemies(FOE[unit.side]) >> int(self.state.places[unit]) & 1
            ),
        }
        self.declared = {unit: it for unit, it in declared.items() if unit not in idle}
        try:
            return super().read(event)
        finally:
            self.declared = declared

    def apply(self, action: Any) -> None:
        super().apply(action)
        if isinstance(action, Attack) and self.state.mid_phase and len(self.history) == 1:
            self.battles[-1].doubt = "support may have been given to this battle before the log began"

    def attack(self, attack: Attack) -> Attack:
        return self.referee[Support].supported(attack, self._helpers)

    def bloodless_retreat(self, unit: Counter) -> int:
        """After an AR or a DR."""
        return 1

    def with_support(self, attack: Attack) -> Iterator[tuple[str, Attack]]:
        assert isinstance(attack, SupportedAttack)
        if edges := self.referee[Cyberwar].spare_edges(attack.side):
            yield UNCOMMITTED, replace(attack, edges=edges)


class Percentages(Odds):
    def readings(self, attack: Attack, roll: int | None = None) -> list[Reading]:
        """The defender's shifts come first, and no shift leaves the table."""
        assert isinstance(attack, SupportedAttack)
        table, roll = self.game.tables[self.rules.table], roll or attack.roll
        row = next(cells for key, cells in table.rows.items() if int(key) == roll)
        terrain, readings = [*self.shifts(attack, frozenset())], []
        for strength, resistance, ours, theirs, edge in product(
            self.attack(attack),
            self.defence(attack),
            attack.help[attack.side],
            attack.help[FOE[attack.side]],
            attack.edges,
        ):
            strength, resistance = strength + ours.factors, resistance + theirs.factors
            shifts = [
                it for it in (*terrain, *theirs.shifts, *ours.shifts, Shift("cyberwar", edge)) if it.columns
            ]
            at = self.column(self.rules.table, strength, resistance, sum(min(it.columns, 0) for it in shifts))
            at = min(at + sum(max(it.columns, 0) for it in shifts), len(row) - 1)
            readings += [
                Reading(strength, resistance, tuple(shifts), table.columns[at], roll, row[at], result)
                for result in self.results(attack, row[at])
            ]
        return readings

    def strength(self, unit: Counter, what: str) -> tuple[Number, ...]:
        """Halves are kept until the odds are rounded."""
        full, supply = unit.value("combat", self.state.losses[unit]), self.referee[Supply]
        half, status = full * number(getattr(supply.rules, what)), supply.status(unit)
        return (half,) if status is Supplied.NO else (full, half) if status is Supplied.PERHAPS else (full,)

    def defence(self, attack: Attack) -> list[Number]:
        """A unit that has retreated into the hex adds nothing; after an unclear battle it only may have."""
        battles = () if self.state.option("retreated-units-defend") else self.referee[Combat].fought()
        beaten = {unit for battle in battles for unit in battle.defenders}
        moved = {unit for battle in battles for unit in battle.ends}
        if not self.state.option("retreated-units-defend"):
            moved.update(filter(self.may_have_retreated, attack.opponents))
        fresh = (unit for unit in attack.opponents if unit not in beaten)
        return totals((*self.strength(unit, "defence"), *[0] * (unit in moved)) for unit in fresh)

    def shifts(self, attack: Attack, conditions: frozenset[str]) -> Iterable[Shift]:
        """The best terrain counts alone. A river counts if any attacker crosses it, except by the border
        tunnels.
        """
        spec, board, target = self.game.spec, self.game.board, attack.target
        grounds: list[Terrain | Feature] = [
            spec.terrain[board.terrain[target]],
            *(spec.features[id] for id in board.features.get(target, ())),
        ]
        if chart_of(self.game).ports >> target & 1:
            grounds.append(spec.features["city"])
        best = min(grounds, key=lambda ground: ground.shift)
        yield Shift(best.name.lower(), best.shift)
        crossings = (board.hexsides.get((front, target), ()) for front in attack.fronts)
        tunnels = all(unit.faction == NORTH_KOREAN for unit in attack.units)
        if any("river" in kinds and not (tunnels and "border" in kinds) for kinds in crossings):
            yield Shift("river", spec.hexsides["river"].shift)


class Outcomes(Results):
    def attackers(self, battle: Battle, reading: Reading) -> Iterator[Problem]:
        yield from (problems := [*super().attackers(battle, reading)])
        slow = [unit for unit in battle.attackers if unit in battle.ends and "armored" not in unit.tags]
        if slow and reading.result.defender_retreats and not problems:
            yield Problem("advance", slow, "only armored and mechanized units advance after a retreat")

    def advance_hexes(self, battle: Battle, reading: Reading) -> set[Hex]:
        result = reading.result
        assert isinstance(battle.action, Attack)
        return {battle.action.target} if result.defender_retreats or result.defender_loses == "all" else set()

    def ways_out(self, battle: Battle, unit: Counter) -> list[Hex]:
        """The hexes open to a retreat, room aside. Special forces ignore zones of control."""
        state, start = self.state, int(battle.starts[unit])
        foes = [(hex, it) for hex, stack in battle.stacks.items() for it in stack if it.side != unit.side]
        barred = hex_set(hex for hex, _ in foes)
        if unit.type != SPECIAL_FORCES:
            barred |= state.ground.spread(hex_set(hex for hex, it in foes if it in state.exerts_zoc), "zoc")
        return [hex for hex, _ in state.ground.costs(unit.words)[start] if not barred >> hex & 1]

    def forced(
        self, battle: Battle, units: Sequence[Counter], loses: int | str, length: int
    ) -> Iterator[Problem]:
        """Each unit goes one hex, or is eliminated if none is open and has room."""
        ways = {unit: self.ways_out(battle, unit) for unit in units}
        if wrong := [
            unit for unit in units if battle.survives(unit) and battle.ends.get(unit) not in ways[unit]
        ]:
            way = (
                f"such as to {hexes(self.game, ways[wrong[0]][:1])}"
                if ways[wrong[0]]
                else "and with no way open it is eliminated"
            )
            yield Problem(
                "retreat",
                wrong,
                f"it must retreat one hex, clear of enemy units and zones of control, {way}",
                True,
            )
            return
        closed = chart_of(self.game).closed[units[0].side]
        for unit in units:
            open = [
                hex for hex in ways[unit] if not closed >> hex & 1 and self._has_room(battle, hex, unit.side)
            ]
            if battle.lost.get(unit) and (open or battle.survives(unit)):
                escape = f"it could retreat to {hexes(self.game, open[:1])}" if open else "it retreated"
                yield Problem("losses", [unit], f"{escape}, and the result costs it no step")

    def _has_room(self, battle: Battle, hex: Hex, side: str) -> bool:
        assert isinstance(battle.action, SupportedAttack)
        others = (unit for unit, at in (battle.ends | battle.action.sams).items() if at == hex)
        return self.referee[Stacks].has_room(
            it for it in (*battle.stacks.get(hex, ()), *others) if it.side == side
        )


@rules.add("combat.afloat", on=Misdirected, sections="9.3 16.1 11.0")
def attacks_land_units(referee: Referee, action: Misdirected) -> str:
    """Land combat is made only on land units ashore."""
    return "it cannot be attacked in land combat"


@rules.add("combat.eligible", on=Attack, sections="11.0 9.3 15.1 18.4")
def may_attack(referee: Referee, attack: Attack) -> Fault | None:
    """No unit attacks while afloat or in the turn of its air assault, and artillery not from turn 5."""
    state, landed = referee.state, referee[Landings].landed
    for unit in attack.units:
        if unit in state.lifted and (referee[Landings].bar(unit) or not state.option("attack-on-landing")):
            return Fault(f"{unit.name} is afloat", sections=("9.3",))
        if landed.get(unit) == state.turn and not state.option("attack-on-landing"):
            return Fault(f"{unit.name} landed in this turn", sections=("9.3",))
        if unit in referee[AirAssaults].dropped:
            return Fault(f"{unit.name} made an air assault in this turn", sections=("15.1",))
        if unit.type == ARTILLERY and state.turn >= GUNS_FALL_SILENT:
            return Fault(f"{unit.name} cannot attack from turn {GUNS_FALL_SILENT}", sections=("18.4",))
    return None


@rules.add("combat.disunity", on=Attack, sections="18.4 6.0")
def attacks_as_one_nation(referee: Referee, attack: Attack) -> str | None:
    """Chinese and North Korean land units never attack together."""
    chinese = [unit for unit in attack.units if unit.faction == CHINESE]
    mixed = chinese and any(unit.faction == NORTH_KOREAN for unit in attack.units)
    return f"{names(chinese)} attacked together with North Korean units" if mixed else None
