"""Support for a battle, and what HQs may do (3.1.1, 3.3.1, 3.4, 8.1, 10.0)."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Roll, StatusChange, ValueChange
from enforcement.mechanics.battle import Attack, Unclear
from enforcement.mechanics.combat import Combat
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.politics import NATIONS, Politics
from enforcement.rulesets.next_war_korea.repeats import is_overruled
from enforcement.rulesets.next_war_korea.terms import ALLIED, ENEMY, SEA_BOXES, row, text
from enforcement.rulesets.next_war_korea.theatre import Theatre
from enforcement.wording import names
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

DETECTION_ATTEMPTS = 3
ARTILLERY_CORPS = ("620", "Kgd")

rules = Rules()


class Tallying(Action):
    """The Support track was set."""


class Supporting(Action):
    """A unit is declared in support of the coming battle."""


class Detection(Action):
    """`side` tries to detect an HQ."""


class SniperMark(Action):
    """A Sniper brigade's No Helo mark is put on or taken off."""

    on: bool


class Supports(Procedure):
    reads = (ValueChange, Declaration, StatusChange)
    watches = (Tallying, Supporting, Detection, SniperMark, Attack, Unclear)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        self.attempts: Tally[tuple[int, str]] = Tally()
        self.supported: set[tuple[int, Counter]] = set()
        self._air_points: dict[tuple[int, str], int] = {}
        craft = [it for type in ("helicopter", "ship", "carrier") for it in self.theatre.of_type[type]]
        self._craft = {side: [it for it in craft if it.side == side] for side in ENEMY}
        self._tallied = self._fresh = False
        self.shot_down: dict[Counter, int] = {}
        """The moment at which each Sniper brigade was marked No Helo while in supply."""

    def begin_phase(self) -> None:
        self._fresh = False
        for side in ENEMY:
            key, shown = (self.state.turn, side), int(self.state.variables[f"air-{side}"])
            self._air_points[key] = max(shown, self._air_points.get(key, 0))

    def read(self, event: ValueChange | Declaration | StatusChange) -> Sequence[Action] | None:
        if isinstance(event, StatusChange):
            if event.status != "no-helo":
                return None
            unit = self.game.counters[event.unit]
            return [SniperMark(event=event, units=(unit,), side=unit.side, on=event.on)]
        if isinstance(event, ValueChange):
            return [Tallying(event=event)] if event.name == "support" else None
        if event.command not in ("support", "detect"):
            return None
        units = map(self.game.counters.__getitem__, () if is_overruled(self.referee, event) else event.units)
        if event.command == "support":
            return [Supporting(event=event, units=(unit,), side=unit.side) for unit in units]
        return [Detection(event=event, units=(unit,), side=ENEMY[unit.side]) for unit in units if unit.side]

    def apply(self, action: Action) -> None:
        if isinstance(action, Tallying):
            # With no battle declared, it may have been cleared, or set late for the one just rolled.
            combat = self.referee[Combat]
            late = any(not battle.events for battle in combat.fought()[-1:])
            self._fresh = bool(combat.declared or (self.state.variables["support"] and not late))
        elif isinstance(action, Supporting):
            self.supported.add((self.state.turn, action.units[0]))
        elif isinstance(action, SniperMark):
            if action.on and "unsupplied" not in self.state.statuses[action.units[0]]:
                self.shot_down[action.units[0]] = self.state.moment
            else:
                self.shot_down.pop(action.units[0], None)
        elif isinstance(action, Detection):
            self.attempts[self.state.turn, action.side] += 1
        else:
            self._tallied, self._fresh = self._fresh, False

    def is_tallied(self, attack: Attack) -> bool:
        """Whether the track was set for this battle, which may be the one just rolled."""
        return self._tallied if attack.event is self.referee.event else self._fresh

    def modifier(self, attack: Attack, lenient: bool) -> tuple[int, int]:
        """The least and the most. A track that was not set may still show an earlier battle's."""
        shown = int(self.state.variables["support"])
        if self.is_tallied(attack):
            return shown, shown
        low, high = (-self._at_hand(attack.side), self._at_hand(ENEMY[attack.side])) if lenient else (0, 0)
        return min(low, shown), max(high, shown)

    def _at_hand(self, side: str) -> int:
        """The most support that a side could have given."""
        state, theatre = self.state, self.theatre
        most = int(row(self.game, "modifiers", "most support")["modifier"])
        fixed = theatre.air_points(side, state.turn)
        points = most if fixed is None else max(fixed, self._air_points[state.turn, side])
        for counter in self._craft[side]:
            if points >= most:
                break
            if isinstance(place := state.places.get(counter), int) or place in SEA_BOXES:
                points += int(text(counter, "ratings")[0])
        snipers = len(
            [it for it in theatre.of_type["special-forces"] if it.side == side and state.hex_of(it)]
        )
        return min(points, most) + snipers

    def _declarations(self) -> dict[Counter, Declaration]:
        """For the coming battle. Some of them may follow the support."""
        declared = dict(self.referee[Combat].declared)
        for event in self.referee.rest_of_phase():
            if isinstance(event, Roll) and event.dice == "combat":
                break
            if isinstance(event, Declaration) and event.command in ("attacker", "target"):
                declared |= dict.fromkeys(self.referee.units_in(event), event)
        return declared

    def engaged(self, side: str) -> list[Counter]:
        """The side's units in the battle that is being declared."""
        declared = self._declarations()
        hexes = {self.state.hex_of(unit) for unit, it in declared.items() if it.command == "target"}
        defenders = (unit for hex in hexes for unit in self.theatre.friends(hex, side))
        return [*(unit for unit in declared if unit.side == side), *defenders]

    def could_attack_too(self, side: str) -> list[Counter]:
        """The side's units beside the coming battle's target that have not attacked in this phase."""
        foes = (
            unit for unit, it in self._declarations().items() if it.command == "target" and unit.side != side
        )
        targets = filter(None, map(self.state.hex_of, foes))
        around = [hex for target in targets for hex in self.game.grid.neighbours(target)]
        spent = {unit for battle in self.referee[Combat].fought() for unit in battle.attackers}
        beside = (unit for hex in around for unit in self.theatre.friends(hex, side))
        return [unit for unit in beside if unit not in spent and unit.type != "hq"]


def commands(referee: Referee, hq: Counter, unit: Counter) -> bool:
    """Whether a unit is subordinate to an HQ."""
    name, formation = text(hq, "formation"), text(unit, "formation")
    if "supreme" in hq.words:
        return unit.faction == "dprk" if hq.faction == "dprk" else unit.side == hq.side
    if hq.faction != unit.faction:
        return False
    if hq.faction == "us":
        return hq.id == "us-i-hq" or ("usmc" in hq.words) == ("usmc" in unit.words)
    if hq.faction == "rok" and hq.size == "army":
        corps = (it for it in referee[Theatre].of_type["hq"] if it.faction == "rok" and it.size == "corps")
        if any(text(it, "formation") == formation and text(it, "army") in ("", name) for it in corps):
            return True
    return formation in ("", name)


def unless_undeclared(message: str, idle: Sequence[Counter], sections: tuple[str, ...] = ()) -> Fault:
    """Support for the wrong troops is a foul, unless these attacked too."""
    if not idle:
        return Fault(message, sections=sections)
    return Fault(
        f"{message}; but {names(idle)}, which was not declared, would explain it", "unverifiable", sections
    )


@rules.add("support.sniper", on=Supporting, sections="3.1.1")
def still_has_helicopters(referee: Referee, supporting: Supporting) -> str | None:
    """A Sniper brigade gives no helicopter support once it has lost them, or while out of supply."""
    unit = supporting.units[0]
    grounded = "sniper" in unit.words and referee.state.statuses[unit] & {"no-helo", "unsupplied"}
    return "it has no helicopters now" if grounded else None


@rules.add("support.sniper", on=SniperMark, sections="3.1.1")
def never_regains_them(referee: Referee, mark: SniperMark) -> Fault | None:
    """Helicopters that were shot down do not come back."""
    now = referee.state.moment
    if mark.on or referee[Supports].shot_down.get(mark.units[0], now) == now:
        return None
    message = "it gets its helicopters back only if it was out of supply, which no mark showed"
    return Fault(message, "unverifiable" if referee[Theatre].advanced else "irregular")


@rules.add("support.hq", on=Supporting, sections="8.1 8.2 3.2 3.3.1 3.4", rests_on=("combat",))
def supports_its_own(referee: Referee, supporting: Supporting) -> Fault | None:
    """An HQ supports a battle that has one of its subordinates in it; a MEU HQ only once a turn."""
    supports, hq = referee[Supports], supporting.units[0]
    if hq.type != "hq" or text(hq, "formation") in ARTILLERY_CORPS:
        return None
    if "meu" in hq.words and (referee.state.turn, hq) in supports.supported:
        return Fault("a MEU HQ gives support only once a turn", sections=("3.2",))
    if not (engaged := supports.engaged(hq.side)):
        return Fault(
            "the battle was not declared first, so the log does not show whom it supports", "unverifiable"
        )
    if any(commands(referee, hq, unit) for unit in engaged):
        return None
    idle = [unit for unit in supports.could_attack_too(hq.side) if commands(referee, hq, unit)]
    return unless_undeclared("no unit in the battle is subordinate to it", idle[:1], ("8.1",))


@rules.add("support.detection", on=Detection, sections="10.0 16.2.2.2")
def has_attempts_left(referee: Referee, detection: Detection) -> str | None:
    """A side makes three detection attempts a turn, and one more for the US and each other friend."""
    friends = sum(side == detection.side and referee[Politics].level(it) > 0 for it, side in NATIONS.items())
    most = DETECTION_ATTEMPTS + friends + (detection.side == ALLIED)
    spent = referee[Supports].attempts[referee.state.turn, detection.side] >= most
    return f"the side has made its {most} detection attempts this turn" if spent else None
