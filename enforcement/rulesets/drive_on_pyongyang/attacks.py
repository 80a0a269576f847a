"""Who may attack, and what may be committed to a battle (11.1 to 11.5, 11.24, 11.25, 12, 15.9, 15.10)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from enforcement.events import Declaration, Event, Move, Roll
from enforcement.mechanics.battle import Attack, Battle, Reading, Toll, Unclear
from enforcement.mechanics.combat import Combat, Declaring
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.odds import Odds
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.assault import Assault
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import Events
from enforcement.rulesets.drive_on_pyongyang.markers import MarkerMove
from enforcement.rulesets.drive_on_pyongyang.terms import (
    COALITION,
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
from gamecore.hexgrid import Hex
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

RANGE = 10
MOST_SUPPORTERS = 2

rules = Rules()


class Commitment(Action):
    """Harmless until the combat die is rolled."""


class SecondDie(Action):
    """The roll that follows a DN."""

    battle: Battle


class NoSecondDie(Action):
    pass


class Commitments(Procedure):
    reads = (Declaration, Roll)
    watches = (Commitment, MarkerMove, Attack, Unclear)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.spent: set[Counter] = set()
        """Corps support markers."""
        self.used: set[tuple[int, str]] = set()
        """The heavy strike and each coast's guns, with the turn."""
        self.clear()

    def clear(self) -> None:
        self.declared: set[str] = set()
        self.naval_roll = 0
        self.supporters: dict[Counter, None] = {}
        self.markers: dict[Counter, Hex] = {}

    def begin_phase(self) -> None:
        """Support may come before the first declaration, and so before a forgotten tracker catches up."""
        if not self.referee[Combat].declared:
            self.clear()

    def coast(self, hex: Hex) -> str:
        return "west" if within(self.game.board.regions["west"], hex) else "east"

    def read(self, event: Declaration | Roll) -> Sequence[Action] | None:
        if isinstance(event, Declaration):
            return (
                [Commitment(event=event)]
                if event.command in ("netcentric", "heavy-strike", "support")
                else None
            )
        if event.dice != "naval":
            return None
        return [SurplusRoll(event=event, dice=event.dice) if self.naval_roll else Commitment(event=event)]

    def commit(self, event: Event) -> None:
        self.naval_roll += total(event)
        if isinstance(event, Declaration):
            self.declared.add(event.command)
            self.supporters.update(dict.fromkeys(self.referee.units_in(event)))
        elif isinstance(event, Move):
            for marker in (self.game.counters[id] for id in event.units):
                self.markers.pop(marker, None)
                if marker.type == "corps-support" and isinstance(event.to, int):
                    self.markers[marker] = event.to

    def apply(self, action: Commitment | MarkerMove | Attack | Unclear) -> None:
        if isinstance(action, (Commitment, MarkerMove)):
            self.commit(action.event)
        else:
            waiting = self.markers
            if isinstance(action, Assault):
                waiting = dict(waiting.items() - set(action.corps_support))
                self.spent.update(marker for marker, _ in action.corps_support)
                uses = {"heavy-strike": action.heavy_strike, self.coast(action.target): action.naval_roll}
                self.used.update(
                    (self.state.turn, what) for what, used in uses.items() if used and not action.fouled
                )
            self.clear()
            self.markers = waiting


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
            corps_support=tuple([entry for entry in pending.markers.items() if entry[1] in northern]),
        )


class SecondDice(Procedure):
    """Until it is rolled, a DN has a reading for each face of the die."""

    reads = (Roll,)
    watches = (SecondDie,)

    def begin_phase(self) -> None:
        self.rolled: list[Battle] = []

    def _waiting(self) -> list[Battle]:
        return [
            battle
            for battle in self.referee[Combat].fought()
            if battle not in self.rolled
            and battle.readings
            and all(it.cell == "DN" for it in battle.readings)
        ]

    def read(self, event: Roll) -> Sequence[Action] | None:
        if event.dice != "dn":
            return None
        latest = self.referee[Combat].battles[-1:]
        battle = next(
            (it for it in [*latest, *self._waiting()] if it not in self.rolled and self._may_be_dn(it)), None
        )
        return [
            SecondDie(event=event, battle=battle) if battle else SurplusRoll(event=event, dice=event.dice)
        ]

    def apply(self, action: SecondDie) -> None:
        battle, roll = action.battle, total(action.event)
        self.rolled.append(battle)
        for readings in (battle.readings, self.referee[Battles].undeclared.get(battle, [])):
            readings[:] = [it for it in readings if it.cell != "DN" or it.result.defender_retreats == roll]

    def review(self, ended: bool) -> Iterable[Action]:
        for battle in self._waiting() if ended else ():
            yield NoSecondDie(
                event=battle.action.event, units=battle.defenders, places=battle.action.places, side=NORTH
            )

    def _may_be_dn(self, battle: Battle) -> bool:
        readings = (*battle.readings, *self.referee[Battles].undeclared.get(battle, ()))
        return not readings or any(it.cell == "DN" for it in readings)


def in_range(referee: Referee, unit: Counter, target: Hex) -> bool:
    """Helicopters fly round the Red Row when it is out of play (12.5)."""
    start, grid, theatre = referee.state.hex_of(unit), referee.game.grid, theatre_of(referee.game)
    if not start or grid.distance(start, target) > RANGE:
        return False
    airspace, reached = (
        theatre.everywhere & ~(0 if referee.state.option("china-joins") else theatre.red_row),
        1 << start,
    )
    for _ in range(RANGE):
        for around in [reached << offset if offset > 0 else reached >> -offset for offset in grid.offsets]:
            reached |= around & airspace
    return within(reached, target)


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


@rules.add("combat.corps-support", on=Assault, sections="11.25")
def corps_support_is_at_hand(referee: Referee, attack: Assault) -> str | None:
    """Until Pyongyang is lost, each marker doubles one hex once, with one to a battle and none for the
    surrounded.
    """
    if not attack.corps_support:
        return None
    state, theatre, marker = referee.state, theatre_of(referee.game), attack.corps_support[0][0]
    if attack.corps_support[1:]:
        return "only one corps support marker may be committed to a battle"
    if marker in referee[Commitments].spent:
        return f"{marker.name} has been used before"
    if referee[Cities].collapsed:
        return "a turn has begun with Pyongyang in Coalition hands, so corps support is gone"
    sealed = state.occupied[COALITION] | theatre.sea
    hexes = attack.fronts if attack.side == NORTH else (attack.target,)
    sides = (
        (hex, other)
        for hex in hexes
        for other in referee.game.grid.neighbours(hex)
        if other in referee.game.board.terrain
    )
    if all(within(sealed, other) or theatre.is_water(hex, other) for hex, other in sides):
        return "corps support cannot reach surrounded units"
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


@rules.add("airmobile.support", on=Assault, sections="12.6")
def supports_when_free(referee: Referee, attack: Assault) -> str | None:
    """One or two US airmobile units that rested this turn, with no enemy beside them, help a defence
    within ten hexes.
    """
    state, turn = referee.state, referee[Turn]
    if attack.supporters and attack.side != NORTH:
        return "airmobile support is given only to defenders"
    if len(attack.supporters) > MOST_SUPPORTERS:
        return f"at most {MOST_SUPPORTERS} airmobile units support a battle"
    for unit in attack.supporters:
        if not {"us", "airmobile"} <= unit.words:
            return f"{unit.name} is not a US airmobile unit"
        if unit in turn.moved or unit in turn.attacked:
            return f"{unit.name} moved or attacked this turn, so it gives no support"
        if not in_range(referee, unit, attack.target):
            return f"{unit.name} is more than {RANGE} hexes away, so it gives no support"
        if any(
            within(state.occupied[NORTH], hex)
            for hex in referee.game.grid.neighbours(state.hex_of(unit) or 0)
        ):
            return f"{unit.name} is next to the enemy, so it gives no support"
    return None


@rules.add("combat.naval", on=Assault, sections="15.9", rests_on=("map",))
def guns_reach_the_coast(referee: Referee, attack: Assault) -> str | None:
    """Naval guns help in a battle for a coastal hex, once a turn on each coast."""
    if not attack.naval_roll:
        return None
    pending = referee[Commitments]
    if (referee.state.turn, coast := pending.coast(attack.target)) in pending.used:
        return f"the guns of the {coast} coast have already fired this turn"
    inland = not within(theatre_of(referee.game).coast, attack.target)
    return referee[Events].lacks("naval-gunfire") or (
        "naval guns reach only coastal hexes" if inland else None
    )


@rules.add("combat.heavy-strike", on=Assault, sections="15.10 16.2")
def heavy_strike_is_at_hand(referee: Referee, attack: Assault) -> str | None:
    """The heavy strike shifts one battle a turn, except on the first turn of a Rolling Start."""
    events = referee[Events]
    if not attack.heavy_strike:
        return None
    if (referee.state.turn, "heavy-strike") in referee[Commitments].used:
        return "the heavy strike has already been used this turn"
    return events.lacks("heavy-strike") or (
        "a Rolling Start has no heavy strike on turn 1" if events.opens("rolling-start") else None
    )


@rules.add("combat.second-die", on=NoSecondDie, sections="11.12", verdict="unverifiable")
def has_its_second_die(referee: Referee, missing: NoSecondDie) -> str:
    """A DN takes a second roll."""
    return "the result was DN, and the log has no second roll; whatever any roll would allow is accepted"
