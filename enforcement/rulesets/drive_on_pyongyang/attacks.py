"""Who may attack, and on which table (11.1 to 11.5, 11.24, 12.5)."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from enforcement.events import Declaration, Event, Move, PhaseChange, Roll, StepChange, ValueChange
from enforcement.mechanics.battle import Attack, Battle, Reading, Toll, Unclear
from enforcement.mechanics.combat import Combat, Declaring
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.odds import Odds
from enforcement.mechanics.sequence import Sequence
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.drive_on_pyongyang.assault import Assault
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import Events
from enforcement.rulesets.drive_on_pyongyang.markers import MarkerMove
from enforcement.rulesets.drive_on_pyongyang.nuclear import Nuclear
from enforcement.rulesets.drive_on_pyongyang.special_forces import SpecialForces
from enforcement.rulesets.drive_on_pyongyang.support import (
    MOST_SUPPORTERS,
    RANGE,
    Commitment,
    Commitments,
    in_range,
)
from enforcement.rulesets.drive_on_pyongyang.terms import (
    COALITION,
    FACES,
    LONGEST_PURSUIT,
    NORTH,
    PLA,
    is_airmobile,
    is_netcentric,
    theatre_of,
    total,
    within,
)
from enforcement.rulesets.drive_on_pyongyang.turn import Turn
from enforcement.wording import names
from gamecore.hexgrid import Hex, members
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee


rules = Rules()


class Battles(Combat):
    watches = (*Combat.watches, Commitment, MarkerMove)

    def begin_phase(self) -> None:
        super().begin_phase()
        self.undeclared: dict[Battle, list[Reading]] = {}
        """What the Netcentric table gives, where it was open to the attacker and not called for."""
        self.belated: dict[Battle, list[Reading]] = {}
        """What a battle gives with support that came between its roll and its results."""
        self._amended: Assault | None = None
        self._spare_die = 0
        """A DN roll that has just been made, for no battle in the log."""

    def apply(self, action: Action) -> None:
        pending, event = self.referee[Commitments], action.event
        if not isinstance(action, (Declaring, Attack, Unclear, SurplusRoll, Toll)):
            self._amend()
            return
        self._spare_die = total(event) if isinstance(action, SurplusRoll) and action.dice == "dn" else 0
        inherited = isinstance(action, Assault) and any(not it.step for it in self.declared.values())
        if isinstance(action, Unclear) and self.declared and not self._may_be_called_off(action):
            self._choose_combat()
        super().apply(action)
        if (
            inherited
            and self.state.start.has_past
            and not self.history[1:]
            and self._may_be_supported(action)
        ):
            self.battles[-1].doubt = "it was declared before the log, which may lack its support"
        if isinstance(action, Toll) and self._amended:
            pending.spend(self._amended)
            pending.clear()
        elif isinstance(event, Declaration) and event.command == "withdraw" and not self.declared:
            pending.declared.discard("netcentric")
        elif isinstance(action, Assault) and not action.fouled and not action.netcentric:
            other = replace(action, netcentric=True)
            if not has_the_arrow(self.referee, other):
                self.undeclared[self.battles[-1]] = self.referee[Odds].readings(other)
        self._amended = None

    def _choose_combat(self) -> None:
        """A battle that cannot be checked still shows what the phase is for, so its retreats are no moves."""
        sequence, phase = self.referee[Sequence], self.state.phase
        if phase.choice and sequence.allows(phase.side, "attack"):
            sequence.taken.setdefault(self.state.moment, "attack")

    def _may_be_called_off(self, battle: Unclear) -> bool:
        """Whether all that shows a battle is an attacker's drag, which could as well be a move."""
        dragged = isinstance(event := battle.event, Move) and isinstance(event.to, int)
        return dragged and battle.units[0].side == battle.side

    def _is_unrolled(self, event: Move | StepChange, unit: Counter) -> bool:
        """An AC costs no step, so it shows only as declared attackers that go one hex."""
        if unit not in self.declared:
            return False
        crashes = is_netcentric(unit) and self._goes_one_hex(event, unit) and self._roles("target")
        if crashes and self.referee[Sequence].allows(unit.side, "attack"):
            return not self._is_rolled_next()
        return super()._is_unrolled(event, unit)

    def _goes_one_hex(self, event: Move | StepChange, unit: Counter) -> bool:
        start = self.state.hex_of(unit) or 0
        is_step = isinstance(event, Move) and event.to in self.game.grid.neighbours(start)
        return is_step and not self.referee.is_dragged_on(unit)

    def _falls_back(self, battle: Battle, event: Move, unit: Counter) -> bool:
        """A unit that has attacked moves no more in the phase, though others may."""
        if isinstance(battle.action, Unclear) and unit not in battle.ends and self._goes_one_hex(event, unit):
            around = self.game.grid.neighbours(self.state.hex_of(unit) or 0)
            foes = (it for it in battle.declared if it.side != unit.side)
            if (
                unit in battle.declared
                or unit in battle.starts
                or any(self.state.hex_of(it) in around for it in foes)
            ):
                return True
        return super()._falls_back(battle, event, unit)

    def _may_be_supported(self, attack: Action) -> bool:
        """By something that leaves no trace on the map."""
        flying = attack.side == NORTH and any(map(is_airmobile, self.state.units(COALITION)))
        return flying or any(map(self.referee[Events].uses, ("heavy-strike", "naval-gunfire")))

    def _amend(self) -> None:
        for battle in self.fought()[-1:]:
            if isinstance(attack := battle.action, Assault) and not (battle.events or self.declared):
                amended = self.referee[Commitments].added_to(attack)
                if amended != attack and battle.attackers and not has_the_arrow(self.referee, amended):
                    self._amended, self.belated[battle] = amended, self.referee[Odds].readings(amended)

    def attack(self, attack: Attack) -> Attack:
        attack.remote = frozenset(unit for unit in attack.units if self._reaches(unit, attack.target))
        cities, ruined = self.referee[Cities], within(self.referee[Nuclear].ruins, attack.target)
        return self.referee[Commitments].added_to(
            Assault(**asdict(attack), cities=cities.held, ruined=ruined, capital_fallen=bool(cities.fallen))
        )

    def could_join(self, unit: Counter, target: Hex) -> bool:
        flies = is_airmobile(unit) and unit not in self.referee[Turn].moved
        return in_range(self.referee, unit, target) if flies else super().could_join(unit, target)

    def bloodless_retreat(self, unit: Counter) -> int:
        """After a DR, a DN whose die is in the log, or an AC. No side that may still move is asked."""
        if unit.side != self.state.phase.side:
            return max(1, self._spare_die) if unit.side == NORTH else 1
        return self.referee[Sequence].taken.get(self.state.moment) == "attack" and is_netcentric(unit)

    def with_support(self, attack: Attack) -> Iterator[tuple[str, Attack]]:
        assert isinstance(attack, Assault)
        flying = filter(is_airmobile, self.state.units(COALITION) if attack.side == NORTH else ())
        idle = [unit for unit in flying if unit not in attack.supporters]
        for extra in (it for size in range(MOST_SUPPORTERS) for it in combinations(idle, size + 1)):
            yield f"support by {names(extra)}", replace(attack, supporters=(*attack.supporters, *extra))
        if not attack.heavy_strike:
            yield "the heavy strike", replace(attack, heavy_strike=True)
        for roll in () if attack.naval_roll else FACES:
            yield f"naval gunfire of {roll}", replace(attack, naval_roll=roll)

    def _reaches(self, unit: Counter, target: Hex) -> bool:
        """Whether it attacks from the air or across water."""
        hex = self.state.hex_of(unit) or 0
        return is_airmobile(unit) or (unit.type == "marine" and theatre_of(self.game).is_water(hex, target))

    def _only_target(self, attackers: list[Counter]) -> tuple[Hex, ...]:
        """Units that have a longer reach say nothing about it."""
        enemies = list(members(self.state.enemies(attackers[0].side)))
        telling = [unit for unit in attackers if not any(self._reaches(unit, hex) for hex in enemies)]
        return super()._only_target(telling) if telling else ()

    def _in_contact(self, unit: Counter) -> bool:
        """Or within reach of the attacker's helicopters."""
        hex, exposed = self.state.hex_of(unit), unit.side == NORTH and self.state.phase.side == COALITION
        flying = filter(is_airmobile, self.state.units(COALITION) if exposed else ())
        return super()._in_contact(unit) or any(hex and in_range(self.referee, it, hex) for it in flying)

    def _gives_ground(self, event: Move) -> bool:
        """Or leaves the hex of an airstrike that was rolled elsewhere."""
        if (waiting := self.referee[SpecialForces].waiting) and self.state.phase.side == COALITION:
            unit = self.game.counters[event.units[0]]
            if unit.side == NORTH and unit.kind == "unit" and self.state.hex_of(unit) in waiting.values():
                return True
        return super()._gives_ground(event)

    def _is_march(self, event: Move, unit: Counter) -> bool:
        """A northern unit that has attacked moves no more as the turn ends, so it is advancing late."""
        last = self.history[-1]
        ending = unit.side == NORTH and self.state.phase.id in ("echelon", "closing")
        advancing = ending and last.closed and unit in last.attackers
        if advancing or self._steps_back(last, event, unit) or self._runs_ahead(last, event, unit):
            return False
        return super()._is_march(event, unit)

    def _has_a_phase_to_move(self, event: Move, unit: Counter) -> bool:
        if unit.side == COALITION and self.state.phase.side == NORTH and self._turn_is_closed_next():
            return False
        return super()._has_a_phase_to_move(event, unit)

    def _turn_is_closed_next(self) -> bool:
        """Whether clicks and then the MePPs follow, so that the Coalition's next turn has not begun."""
        after = next((it for it in self.referee.upcoming() if not isinstance(it, PhaseChange)), None)
        rolls = isinstance(after, Roll) and after.dice == "mepp"
        counts = rolls or (isinstance(after, ValueChange) and after.name == "mepps")
        return counts and isinstance(self.referee.following(), PhaseChange)

    def _runs_ahead(self, last: Battle, event: Move, unit: Counter) -> bool:
        """Whether an attacker pursues defenders whose retreat is dragged just afterwards."""
        if last.closed or unit not in last.attackers or not isinstance(end := event.to, int):
            return False
        later = map(self.referee.units_in, self.referee.rest_of_phase())
        others = next((units for units in later if not units or units[0] not in last.attackers), [])
        retreating = any(it in last.defenders and it not in last.ends for it in others)
        return retreating and self.game.grid.distance(int(last.action.places[0]), end) < LONGEST_PURSUIT

    def _steps_back(self, last: Battle, event: Move, unit: Counter) -> bool:
        """Whether an attacker may be retreating because of a unit, or a table, that was not declared."""
        start, crashed = last.starts.get(unit), {it.id for it in last.attackers if is_netcentric(it)}
        if not isinstance(start, int) or event.to not in self.game.grid.neighbours(start):
            return False
        if last.doubt and unit in last.attackers and unit not in last.ends and not last.closed:
            return True
        if unit.side == NORTH:
            readings = (reading for variant in last.variants for reading in variant.readings)
            beaten = bool(last.doubt) or any(it.result.attacker_retreats for it in readings)
            return beaten and unit in last.attackers and not last.closed
        return any(it.cell == "AC" for it in self.undeclared.get(last, ())) and all(
            isinstance(it, Move) and crashed.issuperset(it.units)
            for it in (event, *self.referee.rest_of_phase())
        )

    def _is_owed_retreat(self, battle: Battle, unit: Counter, event: Event) -> bool:
        """Attackers retreat too, and a DN may still await its die."""
        start = battle.starts.get(unit)
        if not (isinstance(event, Move) and isinstance(start, int) and isinstance(event.to, int)):
            return False
        if unit in battle.attackers:
            lengths = {it.result.attacker_retreats for it in battle.readings if unit not in battle.ends}
        else:
            lengths = {it.result.defender_retreats for it in battle.readings if it.cell == "DN"}
        if self.game.grid.distance(start, event.to) in lengths - {0} and self.owes(battle, unit.side):
            return True
        return super()._is_owed_retreat(battle, unit, event)


@rules.add("combat.once", on=Assault, sections="11.3")
def fights_once(referee: Referee, attack: Assault) -> str | None:
    """A unit attacks once a phase, and is attacked once a phase."""
    if again := [
        unit for unit in attack.units if any(unit in it.attackers for it in earlier_battles(referee))
    ]:
        return f"{names(again)} already attacked in this phase"
    shaken = already_attacked(referee, attack) if attack.units else []
    if shaken and (len(shaken) == len(attack.opponents) or not referee.state.option("retreated-add-nothing")):
        return f"{names(shaken)} had already been attacked in this phase"
    return None


def earlier_battles(referee: Referee) -> list[Battle]:
    return [battle for battle in referee[Combat].fought() if battle.attackers and not battle.action.fouled]


def already_attacked(referee: Referee, attack: Attack) -> list[Counter]:
    battles = [battle for battle in earlier_battles(referee) if battle.action.event is not attack.event]
    return [unit for unit in attack.opponents if any(unit in battle.defenders for battle in battles)]


@rules.add("pla.attack", on=Assault, sections="5.5 3.7")
def pla_fights_apart(referee: Referee, attack: Assault) -> str | None:
    """The PLA attacks neither with other nations nor into South Korea."""
    chinese = sum(unit.faction == PLA for unit in attack.units)
    if 0 < chinese < len(attack.units):
        return "the PLA never attacks together with other nations"
    return (
        "the PLA never attacks into South Korea"
        if chinese and within(theatre_of(referee.game).south, attack.target)
        else None
    )


@rules.add("combat.netcentric", on=Assault, sections="11.5 2.9 14.6 16.1", rests_on=("counters",))
def has_the_arrow(referee: Referee, attack: Assault) -> str | Fault | None:
    """The Netcentric table needs a Coalition attacker with the arrow, and no EMP in force."""
    if not attack.netcentric:
        return None
    if attack.side == NORTH or not any(map(is_netcentric, attack.units)):
        return "no attacker may use the Netcentric table"
    jammed = referee[Events].hinders("emp")
    if jammed is None:
        return Fault(
            "the log lacks an EMP roll, so the Netcentric table may be barred", "unverifiable", ("16.1",)
        )
    return Fault("the EMP Strike bars the Netcentric table", sections=("16.1",)) if jammed else None


@rules.add("combat.artillery", on=Assault, sections="11.24")
def artillery_has_company(referee: Referee, attack: Assault) -> str | None:
    """An artillery corps attacks only while stacked with another unit, and only together with one."""
    state = referee.state
    for unit in attack.units:
        if unit.type == "artillery" and unit.size == "corps":
            if len(state.stacks.get(state.hex_of(unit) or 0, ())) < 2:
                return f"{unit.name} is not stacked with another unit"
            if len(attack.units) < 2:
                return "artillery does not attack alone"
    return None


@rules.add("airmobile.attack", on=Assault, sections="12.5 12.1 12.2")
def strikes_within_range(referee: Referee, attack: Assault) -> Fault | None:
    """An airmobile unit that has not moved this turn attacks up to ten hexes away."""
    for unit in filter(is_airmobile, attack.units):
        if unit in referee[Turn].moved:
            return Fault(f"{unit.name} has moved this turn, so it may not attack", sections=("12.2",))
        if not in_range(referee, unit, attack.target):
            return Fault(f"{unit.name} is more than {RANGE} hexes from the target", sections=("12.5",))
    return None
