"""Who may have what support in a battle (C2)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Declaration
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.korean_war_1950.battle import Battle, InBattle, Party
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.communications import Exposure, Lines
from enforcement.rulesets.korean_war_1950.field import Field, Step
from enforcement.rulesets.korean_war_1950.ledger import Ledger
from enforcement.rulesets.korean_war_1950.modifiers import ROAD_TANKS, STORES, Modifiers
from enforcement.rulesets.korean_war_1950.navy import Navy
from enforcement.rulesets.korean_war_1950.reading import UN, Reading
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

ADJACENT, AIR = "adjacent", "air"
BARRING = {
    **dict.fromkeys((ADJACENT, AIR), ("routed", "bug-out")),
    "naval": ("routed", "bug-out", "ooc"),
    **{kind: ("routed", "bug-out", "ooc", "disrupted", f"{it}-out") for kind, it in STORES.items()},
}
"""The markers that deny each kind of support."""

rules = Rules()


class Backing(InBattle):
    kind: str
    """ADJACENT, AIR, or a choice of the Call command."""
    rating: int = 0
    """An aircraft's."""

    @property
    def party(self) -> Party:
        return self.battle.party(self.side)

    @property
    def receivers(self) -> list[Counter]:
        """The unit that is supported, or each that it could be."""
        return [self.units[0]] if self.kind not in (ADJACENT, AIR) else self.party.leads


class Support(Step):
    handles = frozenset({"troops"})
    hears = ("support", "call")
    watches = (Backing,)

    def declared(self, event: Declaration, counter: Counter) -> Reading:
        combat = self.referee[Combat]
        battle, doubt = combat.next_battle(counter, leading=event.command == "call")
        if not battle:
            return combat.undeclared(event)
        kind, doubt = event.choice or ADJACENT, doubt or battle.doubt
        return [
            Backing(
                event=event,
                units=(counter,),
                places=(battle.hex,),
                side=counter.side,
                battle=battle,
                kind=kind,
                doubt=doubt,
            )
        ]

    def uncalled(self, battle: Battle, party: Party) -> list[str]:
        """The kinds of support that a side has points for, and has not called for in any way."""
        used, points = " ".join(party.calls + party.interdicted), self.referee[Modifiers].points
        kinds = [it for it in ("artillery", "tanks") if it not in used and points(battle, party, it)]
        if party.side == UN and "naval" not in used and points(battle, party, "naval"):
            kinds += ["naval"] * self.referee[Navy].guns_reach(battle.hex)
        return kinds

    def unclaimed(self, battle: Battle, party: Party) -> set[int]:
        """What a side could add to its roll with support that it has not declared."""
        modifiers, kinds, totals = self.referee[Modifiers], self.uncalled(battle, party), {0}
        adjacent = self._unhelped(battle, party)
        if not kinds and not adjacent:
            return set()
        # An interdiction may have stopped a call that was not declared, and so spared another.
        groups = [
            [(it, modifiers.call(battle, party, it)) for it in (kind, ROAD_TANKS)[: 1 + (kind == "tanks")]]
            for kind in (kinds and kinds + party.interdicted)
        ]
        for group in (*groups, [(ADJACENT, gain) for gain in adjacent]):
            gains = [
                gain
                for kind, gain in group
                if gain and not all(_bar(self.referee, it, kind) for it in party.leads)
            ]
            totals.update([total + gain for gain in gains for total in totals])
        return totals - {0}

    def _unhelped(self, battle: Battle, party: Party) -> list[int]:
        """What the neighbours that declared no support could add."""
        modifiers, idlers = self.referee[Modifiers], battle.idlers(party)
        if not idlers and len(party.leads) == 1:
            return []
        idle, given = sum(_gives_support(self.referee, unit) for unit in idlers), modifiers.helpers(party)
        worth = [modifiers.adjacent(battle, party, given + n) for n in range(idle + len(party.leads))]
        gains = [it - worth[0] for it in worth[1:]]
        river = idle and party is battle.attack and modifiers.river(battle, party.units)
        if river and not modifiers.river(battle, party.units + idlers):
            gains += [gain + river for gain in gains]  # One on the defender's bank does away with the river.
        return gains

    def apply(self, action: Backing) -> None:
        party, unit, kind = action.party, action.units[0], action.kind
        if action.fouled:
            action.battle.spoiled = True
        if kind == AIR:
            party.aircraft[unit] = action.rating
        elif kind == ADJACENT:
            if unit in party.leads and len(party.leads) > 1:
                party.leads.remove(unit)
            if unit not in party.units:
                party.supporters.append(unit)
        elif kind not in party.calls:
            party.leads = [unit] if unit in party.leads else party.leads
            if "tanks" in kind:
                party.calls = [call for call in party.calls if "tanks" not in call]
            party.calls.append(kind)
            if kind in STORES:
                track = f"{party.side}-{kind.removeprefix('road-')}"
                party.levels[track] = self.tracks.level(track)

            def stop(roll: Action) -> None:
                party.calls = [call for call in party.calls if call != kind]
                party.interdicted.append(kind)

            self.referee[Lines].exposed.append(Exposure(action, stop))


def _gives_support(referee: Referee, unit: Counter) -> bool:
    return "task-force" not in unit.tags and not referee[Ledger].had(unit, "routed")


def _bar(referee: Referee, unit: Counter, kind: str) -> str | None:
    """Why a unit cannot receive a kind of support."""
    ledger, statuses = referee[Ledger], referee.game.spec.statuses
    if "task-force" in unit.tags:
        return f"{unit.name} never has support"
    for status in BARRING[kind]:
        if ledger.has(unit, status):
            return f"{unit.name} is marked {statuses[status].name}, so it may not have that support"
    if kind != "naval" and not referee[Field].near_cadre(unit):
        return f"{unit.name} is more than 6 MP from its Cadre, so it may not have that support"
    return None


@rules.add("support.unit", on=Backing, sections="Support C2 11.1")
def supporter_is_able(referee: Referee, action: Backing) -> str | Fault | None:
    """Support is declared before the dice, by adjacent units that are neither Routed nor task forces."""
    unit, party = action.units[0], action.party
    if party.roll:
        return "support is declared before the side rolls"
    if action.kind != ADJACENT:
        leads = (
            action.kind == AIR
            or unit in party.leads
            or (not action.battle.begun and referee.state.places.get(unit) == action.battle.hex)
        )
        return None if leads else "only the attacking or defending unit calls for support"
    if not referee[Combat].takes_part(unit, action.battle):
        return Fault("it is not adjacent to the battle", rests_on=("adjacent-units",))
    if "task-force" in unit.tags:
        return "a task force gives no support"
    return "a Routed unit gives no support" if referee[Ledger].has(unit, "routed") else None


@rules.add("support.receiver", on=Backing, sections="Support C2 Markers 11.1 Cadres")
def receiver_is_able(referee: Referee, action: Backing) -> str | Fault | None:
    """Support needs an LOC and a US unit's Cadre within 6 MP; markers and being a task force can bar it."""
    others = [unit for unit in action.receivers if action.kind != ADJACENT or unit is not action.units[0]]
    bars = [_bar(referee, unit, action.kind) for unit in others]
    if bars and all(bars):
        return bars[0]
    if action.kind in (ADJACENT, AIR) and others and all(referee[Ledger].has(it, "ooc") for it in others):
        message = "the aid's support and marker tables disagree on whether an OOC unit may have that support"
        return Fault(message, "unverifiable")
    return None


@rules.add("support.ground", on=Backing, sections="TEC Support A8", rests_on=("map",))
def tanks_can_get_there(referee: Referee, action: Backing) -> str | None:
    """Tanks keep out of hills, mountains, rivers and works; the road rule needs an attack along a road."""
    if "tanks" not in action.kind or referee[Modifiers].cost(action.battle, action.party, action.kind):
        return None
    if action.kind == ROAD_TANKS:
        return "the road rule needs an attack along a road or railway, with no river, position or trench"
    return "tanks cannot be used in that terrain, across a river, or against a position or trench"


@rules.add("support.naval", on=Backing, sections="Support Fleet", rests_on=("map", "naval-guns"))
def guns_are_in_range(referee: Referee, action: Backing) -> str | None:
    """The UN has naval support within two hexes of the fleet's coast."""
    reaches = action.side == UN and referee[Navy].guns_reach(action.battle.hex)
    return (
        "the 7th Fleet's guns do not support that side in that hex"
        if action.kind == "naval" and not reaches
        else None
    )
