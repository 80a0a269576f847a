"""Steps and units brought back (3.1.2, 7.4, and each scenario's points)."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Move, StepChange
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.stray import Slips
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.politics import Politics
from enforcement.rulesets.next_war_korea.terms import accrued, row, text
from enforcement.rulesets.next_war_korea.theatre import Theatre
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

REPLACEABLE = {
    "us": ("A-10", "F-15C", "F-16", "F/A-18", "F-35", "AH-64"),
    "prc": ("J-7", "J-8", "J-10", "J-11", "Q-5", "H-6", "Zhi-10"),
    "ru": ("MiG-29", "Su-24", "Su-25", "Tu-22", "Mi-24"),
    "dprk": (),
}
"""How the names of the aircraft types begin."""
OTHER_ALLIES_REPLACE = ("F-2A", "F-15J", "F-35", "Typhoon")
LAST_FIGHTING = ("basic-reaction-move", "basic-reaction-combat")
PHASES = (*LAST_FIGHTING, "reorganization", "reinforcement", "weather")
"""Those in which a replacement is seen, though the tracker be behind or ahead."""

rules = Rules()


class Replacement(Action):
    rebuilt: bool
    cost: int | None
    """None if the chart gives no price in replacement points."""


class Refund(Action):
    """A replacement of this turn's end is undone."""


class Replacements(Procedure):
    reads = (Move, StepChange)
    watches = (Replacement, Refund)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.spent: Tally[str] = Tally()
        self._ever_rebuilt: set[Counter] = set()
        self._reserves = [
            it for it in self.game.counters.values() if it.faction == "rok" and "reserve" in it.words
        ]
        self._given: dict[Counter, Replacement] = {}

    def begin_phase(self) -> None:
        """A click may come between rebuilding a unit and turning it to its proper face."""
        if self.state.phase.id not in PHASES:
            self._given = {}

    def read(self, event: Move | StepChange) -> Sequence[Action] | None:
        state, phase = self.state, self.state.phase.id
        if phase not in PHASES or self.referee[Slips].read(event):
            return None
        if isinstance(event, StepChange):
            return None if phase in LAST_FIGHTING else self._read_flip(event)
        units = [self.game.counters[id] for id in event.units]
        rebuilt = [unit for unit in units if unit in self._given and self._given[unit].rebuilt]
        if rebuilt and state.is_grave(event.to):
            return [Refund(event=event, units=(unit,)) for unit in rebuilt]
        if event.to is None or state.is_grave(event.to):
            return None
        dead = [unit for unit in units if state.is_grave(state.origin_of(unit))]
        if phase in LAST_FIGHTING:
            # The tracker may have been forgotten, but a unit that fought is being put right.
            fought = {unit for battle in self.referee[Combat].battles for unit in battle.starts}
            dead = [unit for unit in dead if unit not in fought and not state.mid_phase]
        return [self._replacement(event, unit, rebuilt=True) for unit in dead] or (() if rebuilt else None)

    def _read_flip(self, event: StepChange) -> Sequence[Action] | None:
        unit = self.game.counters[event.unit]
        given = self._given.get(unit)
        if (given and given.rebuilt) or not self.state.steps(unit):
            return ()
        if event.losses >= self.state.losses[unit]:
            return [Refund(event=event, units=(unit,))] if given else None
        return [self._replacement(event, unit, rebuilt=False)]

    def _replacement(self, event: Move | StepChange, unit: Counter, *, rebuilt: bool) -> Replacement:
        price = row(self.game, "replacement-costs", unit.type).get("Rebuild" if rebuilt else "Step")
        return Replacement(
            event=event,
            units=(unit,),
            side=unit.side,
            activity="reinforce" if self.state.phase.id in LAST_FIGHTING else "",
            rebuilt=rebuilt,
            cost=int(price) if price else None,
        )

    def apply(self, action: Replacement | Refund) -> None:
        unit = action.units[0]
        if isinstance(action, Replacement):
            self._given[unit] = action
            self._ever_rebuilt.update([unit] * action.rebuilt)
            self.spent[unit.faction] += 0 if action.fouled else action.cost or 0
        elif (given := self._given.pop(unit)).fouled:
            self.referee.withdraw(unit, Replacement)
        else:
            self.spent[unit.faction] -= given.cost or 0

    def received(self, faction: str) -> int:
        """The most points that a nation can have had by now, if it saved them all."""
        theatre, state = self.referee[Theatre], self.state
        cells = row(self.game, "replacements", theatre.scenario)
        partial = theatre.advanced and faction in ("prc", "ru") and self.referee[Politics].level(faction) == 3
        points = accrued(cells.get(f"{faction} 3" if partial else faction, ""), theatre.reinforcing_turn())
        # A ROK reserve whose hex had fallen gives a point (7.1.2).
        reserves = (unit for unit in (self._reserves if faction == "rok" else ()) if unit in state.places)
        if theatre.uses("nuclear-strike"):  # Not one that was lost with Busan (15.9).
            reserves = (unit for unit in reserves if text(unit, "home") != "busan")
        return points + sum(not state.steps(unit) or unit in self._ever_rebuilt for unit in reserves)


@rules.add("replacement.sniper", on=Replacement, sections="3.1.2")
def leaves_snipers_out(referee: Referee, replacement: Replacement) -> str | None:
    """An eliminated Sniper brigade never returns."""
    return "a Sniper brigade cannot be rebuilt" if "sniper" in replacement.units[0].words else None


@rules.add("replacement.aircraft", on=Replacement, sections="7.4 7.2.1")
def replaces_listed_aircraft(referee: Referee, replacement: Replacement) -> str | Fault | None:
    """Only each nation's listed aircraft and helicopters take replacements."""
    unit = replacement.units[0]
    if not (model := text(unit, "model")):
        return None
    if "weasel" not in unit.words and model.startswith(REPLACEABLE.get(unit.faction, OTHER_ALLIES_REPLACE)):
        return None
    if unit.faction == "jp" and "air" in unit.words:
        return Fault("only a scheduled reinforcement of its type can restore it", "unverifiable")
    return f"its nation cannot replace the {model}"


@rules.add("replacement.points", on=Replacement, sections="16.1 16.2", rests_on=("replacements",))
def is_paid_for(referee: Referee, replacement: Replacement) -> Fault | None:
    """A nation spends no more replacement points than its scenario has given it."""
    replacements, faction = referee[Replacements], replacement.units[0].faction
    sections = (referee[Theatre].section,)
    if replacement.cost is None:
        return Fault("what this replacement costs is in the series rules", "unverifiable", sections)
    left = replacements.received(faction) - replacements.spent[faction]
    message = f"it costs {replacement.cost} in replacement points, and its nation has at most {left} left"
    return Fault(message, sections=sections) if replacement.cost > left else None
