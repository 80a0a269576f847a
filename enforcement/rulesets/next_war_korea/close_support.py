"""Aircraft and helicopters over a battle (11.6, 11.7, 15.7)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Roll
from enforcement.mechanics.battle import Attack, Unclear
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.air import Mission, rating
from enforcement.rulesets.next_war_korea.support import Supporting, Supports, unless_undeclared
from enforcement.rulesets.next_war_korea.terms import NON_ALLIED, SEA_BOXES, text
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from enforcement.wording import names
from gamecore.amounts import shown
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class AirSupport(Action):
    """The non-Allied aircraft declared for a battle, which had no other declared support on their side."""

    attack: Attack
    claimed: int
    """The modifier that the Support track gives them."""


class CloseSupport(Procedure):
    watches = (Mission, Supporting, Attack, Unclear)

    def begin_phase(self) -> None:
        self._declared: dict[Counter, None] = {}

    def apply(self, action: Mission | Supporting | Attack | Unclear) -> None:
        if isinstance(action, (Mission, Supporting)):
            if action.side == NON_ALLIED and (
                isinstance(action, Supporting) or action.kind == "close-support"
            ):
                self._declared.update(dict.fromkeys(action.units))
            return
        units, self._declared = tuple(self._declared), {}
        only_aircraft = units and all("air" in unit.words for unit in units)
        if only_aircraft and isinstance(action, Attack) and self.referee[Supports].is_tallied(action):
            claimed = int(self.state.variables["support"]) * (-1 if action.side == NON_ALLIED else 1)
            self.referee.report(
                AirSupport(event=action.event, units=units, side=NON_ALLIED, attack=action, claimed=claimed)
            )

    def others_in_reach(self, attack: Attack) -> bool:
        """Whether non-Allied support could have been given, and declared late or never."""
        state, theatre = self.state, self.referee[Theatre]
        if any("sniper" in unit.words for unit in (*attack.units, *attack.opponents)):
            return True
        for event in self.referee.rest_of_phase():
            if isinstance(event, Roll) or (isinstance(event, Declaration) and event.command == "attacker"):
                break
            if isinstance(event, Declaration) and event.choice == "close-support":
                return True
        for type in ("hq", "artillery", "rocket", "helicopter", "ship", "carrier"):
            for unit in (it for it in theatre.of_type[type] if it.side == NON_ALLIED):
                reach = int(text(unit, "ratings").partition("-")[2] or 0) or unit.value("range") or 1
                hex = state.hex_of(unit)
                near = hex and self.game.grid.distance(hex, attack.target) <= reach
                if near or state.places.get(unit) in SEA_BOXES:
                    return True
        return False


@rules.add("air.half-rating", on=AirSupport, sections="11.7", rests_on=("counters",))
def pairs_its_half_ratings(referee: Referee, support: AirSupport) -> str | Fault | None:
    """It takes two aircraft rated one half to give a modifier."""
    ratings = [rating(unit, "support") for unit in support.units]
    total = sum(ratings)
    if all(it % 1 == 0 for it in ratings) or support.claimed <= total:
        return None
    message = (
        f"support ratings of {shown(total)} give a modifier of {math.floor(total)}, not {support.claimed}"
    )
    if referee.state.mid_phase or referee[CloseSupport].others_in_reach(support.attack):
        return Fault(f"{message}, unless other support was not declared", "unverifiable")
    return message


@rules.add("air.close-support", on=Mission, sections="11.6 15.7 15.7.1")
def supports_its_own_troops(referee: Referee, mission: Mission) -> Fault | None:
    """Japan, and every nation under option 15.7, flies close support only for its own troops."""
    theatre = referee[Theatre]
    if mission.kind != "close-support":
        return None
    if theatre.uses("prc-support") and sum(unit.faction == "prc" for unit in mission.units) > 1:
        return Fault("only one PRC aircraft may support a battle", sections=("15.7.1",))
    nations = {unit.faction for unit in referee[Supports].engaged(mission.side)}
    bound = (unit for unit in mission.units if unit.faction == "jp" or theatre.uses("own-support"))
    if not (strangers := [unit for unit in bound if unit.faction not in nations]):
        return None
    sections = ("11.6" if strangers[0].faction == "jp" else "15.7",)
    if not nations:
        return Fault(
            "the battle was not declared first, so the log does not show whom it supports",
            "unverifiable",
            sections,
        )
    message = f"no troops of the nation of {names(strangers)} are in the battle"
    return unless_undeclared(message, _countrymen(referee, strangers), sections)


def _countrymen(referee: Referee, craft: Sequence[Counter]) -> list[Counter]:
    """One unit of each of their nations that could attack too; none unless every nation has one."""
    idle = {unit.faction: unit for unit in referee[Supports].could_attack_too(craft[0].side)}
    nations = dict.fromkeys(it.faction for it in craft)
    return [idle[it] for it in nations] if nations.keys() <= idle.keys() else []


@rules.add("air.close-support", on=Supporting, sections="15.7")
def hovers_over_its_own_troops(referee: Referee, supporting: Supporting) -> Fault | None:
    """Under option 15.7 a helicopter supports only troops of its own nation."""
    unit = supporting.units[0]
    if unit.type != "helicopter" or not referee[Theatre].uses("own-support"):
        return None
    nations = {it.faction for it in referee[Supports].engaged(unit.side)}
    if not nations or unit.faction in nations:
        return None
    return unless_undeclared("no troops of its nation are in the battle", _countrymen(referee, [unit]))


@rules.add("air.helicopter", on=Supporting, sections="Strike-Effects", rests_on=("map",))
def has_a_runway_to_fly_from(referee: Referee, supporting: Supporting) -> Fault | None:
    """A helicopter whose airbase or airfield is out of action may only rebase."""
    theatre, unit = referee[Theatre], supporting.units[0]
    hex = referee.state.hex_of(unit)
    if unit.type != "helicopter" or not hex or not within(theatre.sites.runways, hex):
        return None
    # The marker may only be waiting to be lifted, which the series rules govern.
    return None if theatre.has_runway(hex) else Fault("its base is out of action", "irregular")
