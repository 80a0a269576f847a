"""Who may attack, and on which table (11.1 to 11.5, 11.24, 12.5)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from enforcement.mechanics.battle import Attack, Battle, Reading, Toll, Unclear
from enforcement.mechanics.combat import Combat, Declaring
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.odds import Odds
from enforcement.rules import Fault, Rules
from enforcement.rulesets.drive_on_pyongyang.assault import Assault
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import Events
from enforcement.rulesets.drive_on_pyongyang.nuclear import Nuclear
from enforcement.rulesets.drive_on_pyongyang.support import RANGE, Commitments, in_range
from enforcement.rulesets.drive_on_pyongyang.terms import (
    COALITION,
    NORTH,
    PLA,
    is_airmobile,
    is_netcentric,
    theatre_of,
    within,
)
from enforcement.rulesets.drive_on_pyongyang.turn import Turn
from enforcement.wording import names
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee


rules = Rules()


class Battles(Combat):
    def begin_phase(self) -> None:
        super().begin_phase()
        self.undeclared: dict[Battle, list[Reading]] = {}
        """What the Netcentric table gives, where it was open to the attacker and not called for."""

    def apply(self, action: Declaring | Attack | Unclear | SurplusRoll | Toll) -> None:
        super().apply(action)
        if isinstance(action, Assault) and not action.fouled and not action.netcentric:
            other = replace(action, netcentric=True)
            if not has_the_arrow(self.referee, other):
                self.undeclared[self.battles[-1]] = self.referee[Odds].readings(other)

    def attack(self, attack: Attack) -> Attack:
        pending, theatre, state = self.referee[Commitments], theatre_of(self.game), self.state
        northern = {attack.target} if attack.side == COALITION else set(map(state.hex_of, attack.units))
        attack.remote = frozenset(
            unit
            for unit in attack.units
            if is_airmobile(unit)
            or (unit.type == "marine" and theatre.is_water(state.hex_of(unit) or 0, attack.target))
        )
        return Assault(
            **asdict(attack),
            cities=self.referee[Cities].held,
            netcentric="netcentric" in pending.declared,
            heavy_strike="heavy-strike" in pending.declared,
            naval_roll=pending.naval_roll,
            supporters=tuple(pending.supporters),
            corps_support=pending.corps_support(northern),
            ruined=within(self.referee[Nuclear].ruins, attack.target),
        )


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
