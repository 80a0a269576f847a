"""What players commit to a battle: corps support, helicopters, guns and air (11.25, 12.6, 15.9, 15.10)."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from enforcement.events import Declaration, Event, Move, Roll
from enforcement.mechanics.battle import Attack, Toll, Unclear
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.dice import SurplusRoll
from enforcement.rules import Action, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.assault import Assault
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import Events
from enforcement.rulesets.drive_on_pyongyang.markers import MarkerMove
from enforcement.rulesets.drive_on_pyongyang.terms import (
    COALITION,
    NORTH,
    theatre_of,
    total,
    within,
)
from enforcement.rulesets.drive_on_pyongyang.turn import Turn
from gamecore.hexgrid import Hex
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

RANGE = 10
MOST_SUPPORTERS = 2

rules = Rules()


class Commitment(Action):
    """Harmless until the combat die is rolled."""


class Commitments(Procedure):
    reads = (Declaration, Roll)
    watches = (Commitment, MarkerMove, Attack, Unclear, Toll)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self._supports = [it for it in self.game.counters.values() if it.type == "corps-support"]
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

    def corps_support(self, hexes: Collection[Hex | None]) -> tuple[tuple[Counter, Hex], ...]:
        """The markers in these hexes, without those that lie there from an earlier battle."""
        lying = {it: hex for it in self._supports if it not in self.spent and (hex := self.state.hex_of(it))}
        return tuple([(marker, hex) for marker, hex in (lying | self.markers).items() if hex in hexes])

    def added_to(self, attack: Assault) -> Assault:
        """The attack with all that has been committed since the last combat roll."""
        northern = {attack.target} if attack.side == COALITION else set(map(self.state.hex_of, attack.units))
        return replace(
            attack,
            netcentric=attack.netcentric or "netcentric" in self.declared,
            heavy_strike=attack.heavy_strike or "heavy-strike" in self.declared,
            naval_roll=attack.naval_roll or self.naval_roll,
            supporters=tuple(dict.fromkeys((*attack.supporters, *self.supporters))),
            corps_support=attack.corps_support or self.corps_support(northern),
        )

    def apply(self, action: Commitment | MarkerMove | Attack | Unclear | Toll) -> None:
        if isinstance(action, (Commitment, MarkerMove)):
            self.commit(action.event)
        elif isinstance(action, Toll):
            # A table named between a roll and its losses was meant for that roll.
            self.declared -= set() if self.referee[Combat].declared else {"netcentric"}
        else:
            if isinstance(action, Assault):
                self.spend(action)
            self.clear()

    def spend(self, attack: Assault) -> None:
        self.spent.update(marker for marker, _ in attack.corps_support)
        uses = {"heavy-strike": attack.heavy_strike, self.coast(attack.target): attack.naval_roll}
        self.used.update((self.state.turn, what) for what, used in uses.items() if used and not attack.fouled)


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
