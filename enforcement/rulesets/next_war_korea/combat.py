"""Who may attack, and the findings on a battle that the common rules do not word."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from enforcement.events import Event, Move
from enforcement.mechanics.battle import Aftermath, Attack, Battle, Toll, Unclear
from enforcement.mechanics.combat import Combat, Declaring
from enforcement.mechanics.dice import SurplusRoll
from enforcement.rules import Fault, Rules
from enforcement.rulesets.next_war_korea.odds import Columns
from enforcement.rulesets.next_war_korea.results import OUTPOST, SERIES, SeriesResults
from enforcement.rulesets.next_war_korea.terms import ELITE, SEA_BOXES, is_armored
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from enforcement.rulesets.next_war_korea.turns import Turns
from enforcement.wording import names
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Battles(Combat):
    def attack(self, attack: Attack) -> Attack:
        """Units may assault a shore from the sea, a hex that they landed in, or a line's end (5.6.2.1)."""
        regions, places = self.game.board.regions, self.state.places
        lines = [box for box in ("busan", "hamhung") if within(regions[f"{box}-roads"], attack.target)]
        sea = ~self.state.ground.land
        attack.remote = frozenset(
            it
            for it in attack.units
            if places[it] in (*SEA_BOXES, *lines, attack.target) or within(sea, places[it])
        )
        return attack

    def _is_march(self, event: Move, unit: Counter) -> bool:
        """A defender's drag is a retreat if any reading of the battle orders one."""
        battle = self.history[-1]
        if not battle.readings and unit in battle.starts and unit not in battle.ends:
            return False  # Its result is not known, so any first drag may be part of it.
        if unit in battle.attackers and self._is_dragged_on_to_advance(battle, unit):
            return False
        if unit in battle.defenders:
            lenient, open_ended = self.referee[SeriesResults].excuses.get(
                battle.action.event.step, (list, "")
            )
            if open_ended or any(it.result.defender_retreats for it in battle.readings):
                return False
            if self._may_react_next(battle, unit) and self._is_better_held(battle, event):
                return True
            if any(it.result.defender_retreats for it in lenient()):
                return False
        return super()._is_march(event, unit)

    def _may_react_next(self, battle: Battle, unit: Counter) -> bool:
        """Whether the attacks are over, and the next click would let a defender move."""
        turns, moment = self.referee[Turns], self.state.moment + 1
        if not turns.allows(unit.side, "move", moment) or battle.closed:
            return False
        if turns.phase_at(moment).id == "elite-reaction" and self.referee[Theatre].efficiency(unit) < ELITE:
            return False
        return all(it.side == unit.side for it in self._attack_later())

    def _is_better_held(self, battle: Battle, event: Move) -> bool:
        """Whether a battle is in order as it stands, and would not be if the coming drags were retreats."""
        ends = dict(battle.ends)
        for later in (event, *self.referee.rest_of_phase()):
            fleeing = [it for it in self.referee.units_in(later) if it in battle.defenders]
            if fleeing and self.state.is_loss(later):
                return False
            if isinstance(later, Move) and later.to:
                ends = dict.fromkeys(fleeing, later.to) | ends
        return self._fits(battle) and not self._fits(replace(battle, ends=ends))

    def _is_dragged_on_to_advance(self, battle: Battle, unit: Counter) -> bool:
        onward = self.referee.following()
        if not isinstance(onward, Move) or unit.id not in onward.units:
            return False
        return onward.to in battle.action.places and not within(self.state.enemies(unit.side), onward.to)

    def _is_owed_retreat(self, battle: Battle, unit: Counter, event: Event) -> bool:
        """The table does not say how far a retreat goes, so any that is open will do."""
        if not isinstance(event, Move) or unit not in battle.defenders or unit in battle.ends:
            return False
        if not isinstance(event.to, int) or not any(it.result.defender_retreats for it in battle.readings):
            return False
        results = self.referee[SeriesResults]
        return event.to in results.ways_back(battle, unit) or results.could_go_round(battle, unit, event.to)

    def apply(self, action: Declaring | Attack | Unclear | SurplusRoll | Toll) -> None:
        super().apply(action)
        if isinstance(action, Attack) and self.battles[-1].readings:
            units, why = (*action.units, *action.opponents), ""
            if self.referee[Theatre].advanced:
                why = "HQs and artillery change an advanced battle in ways that are not checked"
            elif any("unsupplied" in self.state.statuses[unit] for unit in units):
                why = "the effect of supply is in the series rules"
            lenient = self.referee[Columns].lenient_readings(action)
            self.referee[SeriesResults].excuses[action.event.step] = lenient, why


@rules.add("combat.mountain", on=Attack, sections="Series-Terrain", rests_on=("charts", "map"))
def keeps_armor_to_the_road(referee: Referee, attack: Attack) -> str | None:
    """Armor and mechanized units attack a mountain hex only along a road."""
    sites, state = referee[Theatre].sites, referee.state
    if not within(sites.mountain, attack.target):
        return None
    heavy = (unit for unit in attack.units if is_armored(unit) and state.hex_of(unit) in attack.fronts)
    stuck = [unit for unit in heavy if (state.hex_of(unit), attack.target) not in sites.roads]
    return f"{names(stuck)} cannot attack a mountain hex except along a road" if stuck else None


@rules.add("series.assault", on=Attack, sections="Series-Naval 2.8 5.6.2.1", verdict="unverifiable")
def is_fought_on_the_map(referee: Referee, attack: Attack) -> str | None:
    """An attack from the sea, from a landing or from an off-map line is not worked out."""
    return (
        "it does not attack from a land hex next to its target, so its results are accepted as played"
        if attack.remote
        else None
    )


@rules.add("combat.outpost", on=Aftermath, sections="2.2.1")
def loses_the_outpost_first(referee: Referee, aftermath: Aftermath) -> str | None:
    """A combat outpost takes the first loss, and never retreats."""
    return aftermath.problem if aftermath.part == OUTPOST else None


@rules.add(
    "series.combat",
    on=Aftermath,
    sections="Series-Combat",
    verdict="unverifiable",
    rests_on=("combat", "table"),
)
def may_follow_the_series_rules(referee: Referee, aftermath: Aftermath) -> Fault | None:
    """Results that differ from the table in a way that the series rules might allow are only noted."""
    if aftermath.part != SERIES:
        return None
    return Fault(
        f"{aftermath.problem}; the battle was {referee[Columns].explain(aftermath.battle.readings[0])}"
    )
