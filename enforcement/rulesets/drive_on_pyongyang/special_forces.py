"""Special forces strike markers (17)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Roll
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.dice import SurplusRoll
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.assault import Assault
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import Events
from enforcement.rulesets.drive_on_pyongyang.markers import MarkerMove
from enforcement.rulesets.drive_on_pyongyang.sites import Sites
from enforcement.rulesets.drive_on_pyongyang.tables import look_up
from enforcement.rulesets.drive_on_pyongyang.terms import COALITION, NORTH, theatre_of, total, within
from enforcement.wording import plural
from gamecore.hexgrid import Hex, HexSet, hex_set
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

BASE = {NORTH: 6, COALITION: 3}
"""Added to a roll, it gives a side's markers."""
MOST_IN_A_HEX = 3
TARGETS = {"airstrike": "North Korean units", "hunt": "a WMD or SCUD site", "sabotage": "a South Korean city"}

rules = Rules()


class Briefing(Action):
    """The choice of a mission, or a roll for a marker's return."""


class Mission(Action):
    """`units` are its markers."""

    kind: str
    succeeds: bool


class SpecialForces(Procedure):
    reads = (Declaration, Roll)
    watches = (MarkerMove, Briefing, Mission)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.waiting: dict[Counter, Hex] = {}
        """Markers whose mission has not been rolled, in the order of placement."""
        self.spent = 0
        """North Korean markers."""
        self.away: list[int] = []
        """The turn on which each Coalition marker returns, once that has been rolled."""
        self.unrolled: list[int] = []
        """The turn on which each of the others was used."""
        self.sabotaged: HexSet = 0

    def begin_phase(self) -> None:
        self.struck: HexSet = 0
        self.chosen: tuple[Counter, str] | None = None

    def targets(self, kind: str) -> HexSet:
        theatre = theatre_of(self.game)
        if kind == "hunt":
            return hex_set(filter(None, map(self.state.hex_of, self.referee[Sites].markers)))
        return self.state.occupied[NORTH] if kind == "airstrike" else theatre.south & theatre.cities

    def in_use(self, side: str) -> int:
        turn = self.state.turn
        return (
            self.spent if side == NORTH else sum(due > turn for due in self.away) + self.unrolled.count(turn)
        )

    def read(self, event: Declaration | Roll) -> Sequence[Action] | None:
        if isinstance(event, Declaration):
            return [Briefing(event=event)] if event.command == "mission" else None
        if event.dice == "mission" and self.waiting:
            return self._mission(event)
        if event.dice == "sf-return" and self.unrolled:
            return [Briefing(event=event)]
        return [SurplusRoll(event=event, dice=event.dice)] if event.dice in ("mission", "sf-return") else None

    def _mission(self, roll: Roll) -> list[Action]:
        first, kind = (
            self.chosen if self.chosen and self.chosen[0] in self.waiting else (next(iter(self.waiting)), "")
        )
        hex, side = self.waiting[first], first.side
        markers = tuple([marker for marker, at in self.waiting.items() if at == hex and marker.side == side])
        kind = "sabotage" if side == NORTH else kind or self._likely_kind(hex)
        cell = look_up(self.game, "special-forces", total(roll), len(markers) - 1, ("success", "-"))
        mission = Mission(
            event=roll,
            units=markers,
            places=(hex,),
            side=side,
            activity="attack",
            kind=kind,
            succeeds=cell != "-",
        )
        victims = tuple([unit for unit in self.state.stacks.get(hex, ()) if unit.side != side])
        if not (kind == "airstrike" and mission.succeeds and victims):
            return [mission]
        held = self.referee[Cities].held
        strike = Assault(
            event=roll,
            places=(hex,),
            side=side,
            targets=(hex,),
            opponents=victims,
            fronts=(),
            roll=total(roll),
            cities=held,
        )
        return [mission, strike]

    def _likely_kind(self, hex: Hex) -> str:
        """With both units and a site in the hex, it is an airstrike only if a DN is carried out."""
        if not within(self.targets("airstrike"), hex):
            return "hunt"
        if not within(self.targets("hunt"), hex):
            return "airstrike"
        soon, victims = [*self.referee[Combat].soon()], set(self.state.stacks[hex])
        results = (it for it, _ in zip(soon, self.referee.rest_of_phase(), strict=False))
        hit = (
            it
            for it in results
            if not isinstance(it, Declaration) and victims.intersection(self.referee.units_in(it))
        )
        rolled = any(isinstance(it, Roll) and it.dice == "dn" for it in soon)
        return "airstrike" if rolled or next(hit, None) else "hunt"

    def apply(self, action: MarkerMove | Briefing | Mission) -> None:
        event = action.event
        if isinstance(action, Mission):
            self._complete(action)
        elif isinstance(event, Declaration):
            self.chosen = self.game.counters[event.units[0]], event.choice
        elif isinstance(event, Roll):
            self.away.append(self.unrolled.pop() + total(event))
        elif (marker := action.units[0]).type == "sf-strike":
            self.waiting.pop(marker, None)
            if hex := self.state.hex_of(marker):
                self.waiting[marker] = hex
                self.referee[Sites].hunted |= (marker.side == COALITION) << hex

    def _complete(self, mission: Mission) -> None:
        bit, self.chosen = 1 << self.waiting[mission.units[0]], None
        self.struck |= bit
        self.referee[Sites].hunted &= ~bit
        for marker in mission.units:
            del self.waiting[marker]
        if mission.side == NORTH:
            self.spent += len(mission.units)
            self.sabotaged |= bit * mission.succeeds
        else:
            self.unrolled += [self.state.turn] * len(mission.units)
            self.referee[Sites].overrun |= bit * (mission.succeeds and mission.kind == "hunt")


@rules.add("sf.mission", on=Mission, sections="17.3 17.4 17.8")
def has_a_target(referee: Referee, mission: Mission) -> str | None:
    """Before a phase's battles, up to three markers in a hex try one mission against a target of its kind."""
    forces, hex = referee[SpecialForces], mission.places[0]
    if lack := referee[Events].lacks("special-forces"):
        return lack
    if any(battle.attackers for battle in referee[Combat].fought()):
        return "missions come before the phase's battles"
    if len(mission.units) > MOST_IN_A_HEX:
        return f"at most {MOST_IN_A_HEX} markers go in a hex"
    if within(forces.struck, hex):
        return "the hex has had its mission in this phase"
    return (
        None
        if within(forces.targets(mission.kind), hex)
        else f"this mission needs {TARGETS[mission.kind]} in the hex"
    )


@rules.add("sf.markers", on=Mission, sections="17.1 17.2 17.6 17.7")
def has_the_markers(referee: Referee, mission: Mission) -> str | Fault | None:
    """The North has a roll plus six markers for the game; the Coalition has a roll plus three, and each
    returns a roll of turns later.
    """
    rolls, base = referee[Events].rolls[f"{mission.side}-sf"], BASE[mission.side]
    used = referee[SpecialForces].in_use(mission.side)
    most = base + (rolls[0] if rolls else 6)
    if used + len(mission.units) > most:
        return f"the side has {plural(max(0, most - used), 'marker')} available"
    if not rolls and used + len(mission.units) > base + 1:
        return Fault("the log has no roll for the number of markers", "unverifiable")
    return None
