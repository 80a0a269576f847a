"""The drags that follow a battle: retreats, eliminations and a late advance (C7, C8)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.mechanics.paths import Barriers
from enforcement.rules import Rules
from enforcement.rulesets.korean_war_1950.activation import Activations
from enforcement.rulesets.korean_war_1950.battle import FORGOTTEN, Battle
from enforcement.rulesets.korean_war_1950.combat import NO_EVENT, Combat
from enforcement.rulesets.korean_war_1950.cups import Cups
from enforcement.rulesets.korean_war_1950.field import Shift
from enforcement.rulesets.korean_war_1950.ledger import Change, Due, duty
from enforcement.rulesets.korean_war_1950.losses import UNSEEN, Aftermath
from enforcement.rulesets.korean_war_1950.movement import Movement
from enforcement.rulesets.korean_war_1950.payments import Payments
from enforcement.rulesets.korean_war_1950.reading import Reader, Reading
from enforcement.rulesets.korean_war_1950.strategic import bug_out, may_bug_out
from enforcement.rulesets.korean_war_1950.tracks import VP
from gamecore.hexgrid import Hex, HexSet
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

LONGEST_RETREAT = 3
MISREAD = "the players took the wrong side for the winner of a battle"
CORRECTED = "the drag may only correct its retreat"

SHOCKS = {2: "disrupted", 3: "routed"}


rules = Rules()

SHOCK = duty(
    rules,
    "retreat.markers",
    "Losses Markers",
    "A retreat makes a unit Spent; two hexes disrupt it and three rout it.",
)


class Loss(Shift, kw_only=True):
    """A drag by which a unit absorbs a battle's losses."""

    battle: Battle

    @property
    def is_undeclared(self) -> bool:
        """Whether the log does not put the unit in the battle."""
        return self.units[0] not in self.battle.loser.units and self.places[0] != self.battle.hex


class Retreat(Loss, kw_only=True):
    hexes: int | None
    """In all; None if no path is open."""
    through_zone: bool
    is_needless: bool
    """An attacker's after a tie, which is read as a retreat only if the defender may have scored more."""


class Casualty(Loss, kw_only=True):
    pass


class Misreading(Shift, kw_only=True):
    """The winner retreats, so the players have evidently taken the other side for the winner."""

    battle: Battle


class Retreats(Aftermath):
    handles = frozenset({"troops"})
    watches = (Retreat, Casualty, Misreading)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.shocks: dict[Counter, Due] = {}
        self.snafus: dict[Counter, Due] = {}

    def distance(self, start: Hex, end: Hex, closed: HexSet) -> tuple[int | None, HexSet]:
        """In hexes, with those nearer than the end."""
        ground, reached = self.field.ground, 1 << start
        for hexes in range(1, 2 * LONGEST_RETREAT + 1):
            nearer, reached = reached, reached | ground.spread(reached, "movement") & ~closed
            if reached >> end & 1:
                return hexes, nearer
        return None, 0

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        battles = self.referee[Combat].open_battles
        if not battles:
            return None
        for battle in sorted(battles, key=lambda it: (counter not in it.loser.leads, not it.shortfall)):
            is_open = battle is self.losses.battle or self._is_catching_up(battle, counter)
            if is_open and (reading := self._gives_way(battle, event, counter, start, end)):
                return reading
        if not self.referee[Activations].is_open and any(
            end == it.hex
            and it.winner is it.attack
            and counter in it.force.breakthroughs
            and not self.field.troops_in(end, it.loser.side)
            for it in battles
        ):
            return [Shift(event=event, units=(counter,), places=(start, end), side=counter.side)]
        return None

    def _is_catching_up(self, battle: Battle, unit: Counter) -> bool:
        """Whether a unit's drag belongs to a battle that play has left behind."""
        force = self.referee[Activations].force_of(unit.side)
        if force and force is not battle.force and unit in force.members:
            return False
        present = self.losses.battle
        if battle.doubt and present and unit in present.party(unit.side).units:
            return False
        is_there = self.state.places.get(unit) == battle.ends.get(unit, battle.starts.get(unit, battle.hex))
        return bool(battle.shortfall) and unit in battle.loser.units and is_there

    def _gives_way(self, battle: Battle, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        side = counter.side
        if self.state.is_grave(start):
            return None
        if side != battle.loser.side:
            return self._misread(battle, event, counter, start, end)
        shares = counter not in battle.loser.units and self._takes_a_share(battle, counter, start, end)
        if counter not in battle.loser.units and start != battle.hex and not shares:
            return None
        units, places, doubt = (counter,), (start, end), battle.doubt or FORGOTTEN * shares
        if battle is not self.losses.battle:
            doubt = doubt or self.losses.other_result(battle)
        if self.state.is_grave(end):
            if counter not in battle.loser.units and not shares:
                return None
            return [Casualty(event=event, units=units, places=places, side=side, battle=battle, doubt=doubt)]
        if isinstance(end, str):
            return None
        is_settled = max(it.losses for it in battle.results) <= self.losses.absorbed(
            battle
        ) or self.losses.is_wiped_out(battle)
        # A track that merely stands low can settle the losses, and then the attacker may still be retreating.
        is_beaten = counter in battle.attack.leads and battle.results[0].losses and not battle.spoiled
        may_retreat = counter in battle.retreats or is_beaten
        is_needless = is_settled and side == battle.attack.side and not may_retreat
        if is_needless:
            if not (why := self._may_have_lost(battle, event, counter, start, end)):
                return None
            doubt = doubt or why
        before, barriers = battle.retreats.get(counter, 0), self.barriers(battle, side)
        hexes, passed, through_zone = None, 0, False
        if isinstance(start, int):
            apart = self.game.grid.distance
            if self.field.troops_in(end, battle.winner.side):
                barriers = barriers._replace(closed=barriers.closed | 1 << end)
            if before and is_settled and apart(end, battle.hex) <= apart(start, battle.hex):
                doubt = doubt or CORRECTED
            hexes, passed = self.distance(start, end, barriers.closed | barriers.zoc)
            shortest, anywhere = (
                self.distance(start, end, barriers.closed) if may_bug_out(counter) else (hexes, 0)
            )
            if shortest and before + (hexes or LONGEST_RETREAT + 1) > LONGEST_RETREAT and shortest != hexes:
                hexes, passed, through_zone = shortest, anywhere, True
            elif shortest != hexes:
                doubt = doubt or "it may have retreated by a shorter way, through an enemy zone of control"
        return [
            Retreat(
                event=event,
                units=units,
                places=places,
                side=side,
                battle=battle,
                hexes=hexes and before + hexes,
                through_zone=through_zone,
                is_needless=is_needless,
                passed=passed,
                doubt=doubt,
            )
        ]

    def _takes_a_share(self, battle: Battle, unit: Counter, start: Place, end: Place) -> bool:
        """Whether a neighbour takes a share of the losses. After a meeting, it may simply be moving."""
        if battle is not self.losses.battle or start == battle.hex or unit not in battle.idlers(battle.loser):
            return False
        is_owing = self.losses.absorbed(battle) - battle.credit.get(unit.side, 0) < battle.results[0].losses
        return is_owing if self.state.is_grave(end) else bool(battle.shortfall) and not battle.is_meeting

    def _is_no_move(self, event: Move, unit: Counter, start: Place, end: Place) -> bool:
        """Whether no kind of movement or advance allows a drag."""
        actions = self.referee[Movement].moved(event, unit, start, end)
        return not actions or any(it.fault.verdict == "illegal" for it in self.referee.objections_to(actions))

    def _may_have_lost(self, battle: Battle, event: Move, unit: Counter, start: Place, end: Place) -> str:
        """Says so if an attacker that falls back from a tie may have lost by something that the log lacks."""
        if battle.spoiled or battle.results[0].losses or end == battle.hex:
            return ""
        why = self.losses.may_owe(battle, battle.attack, 1) or battle.doubt
        return why and why * (unit in battle.attack.leads or self._is_no_move(event, unit, start, end))

    def barriers(self, battle: Battle, side: str) -> Barriers:
        """Attackers that have advanced ahead of the retreat still count as standing where they fought."""
        if side != battle.defence.side:
            return self.field.barriers(side)
        places, starts = self.state.places, battle.starts
        gone = (it for it in battle.attack.units if it in starts and places.get(it) != starts[it])
        return self.field.barriers_if(side, {it: starts[it] for it in gone if self.state.hex_of(it)})

    def _misread(self, battle: Battle, event: Move, unit: Counter, start: Place, end: Place) -> Reading:
        """A winning unit that falls back or is eliminated while the loser has given up nothing."""
        if unit not in battle.winner.units or self.losses.has_given_up(battle) or self.referee[Reader].doubt:
            return None
        is_lost = self.state.is_grave(end)
        if battle.spoiled or start != battle.starts.get(unit) or end == battle.hex:
            return None
        if doubt := battle.doubt or self.losses.may_have_won(battle) or NO_EVENT * battle.awaits_event:
            gives_way = is_lost or self._is_no_move(event, unit, start, end)
        else:
            gives_way = unit in battle.winner.leads and (is_lost or self._falls_back(battle, end))
        places = start, end
        misreading = Misreading(
            event=event, units=(unit,), places=places, side=unit.side, battle=battle, doubt=doubt
        )
        return [misreading] if gives_way else None

    def _falls_back(self, battle: Battle, end: Place) -> bool:
        """Whether the drag of the winning unit can be no advance."""
        if battle.winner is battle.defence:
            return True
        is_away = isinstance(end, int) and self.game.grid.distance(end, battle.hex) > 1
        return is_away and not self.referee[Movement].is_being_vacated(battle.hex, battle.defence.side)

    def apply(self, action: Retreat | Casualty | Misreading) -> None:
        battle = action.battle
        battle.settling, battle.spoiled = True, battle.spoiled or action.fouled
        if action.doubt:
            self.referee[Movement].blur(action)
        if isinstance(action, Misreading):
            battle.spoiled = True
            if action.doubt:
                self.referee[Combat].question(battle, action.doubt)
            self.referee[Reader].lose_thread(MISREAD)
            self.losses.account(battle)
            return
        if action.is_undeclared:
            battle.loser.supporters.append(action.units[0])
        if action.doubt in UNSEEN:
            self.referee[Combat].question(battle, action.doubt)
        battle.is_late |= battle is not self.losses.battle
        if isinstance(action, Retreat):
            self._retreat(battle, action)
        self.losses.account(battle)
        self.referee[Payments].pass_on(battle)

    def _retreat(self, battle: Battle, action: Retreat) -> None:
        ledger, unit = self.ledger, action.units[0]
        before, hexes = battle.retreats.get(unit, 0), min(action.hexes or 1, LONGEST_RETREAT)
        is_first_shock = max(battle.retreats.values(), default=0) < 2
        battle.retreats[unit], battle.ends[unit] = hexes, action.places[-1]
        ledger.require(action, SHOCK, "it retreated, but was left Fresh", Change(unit, "spent", True))
        for other in () if action.doubt else self.referee[Combat].declared_battles:
            other.fresh.discard(unit)
        if action.doubt or action.fouled:
            for status in SHOCKS.values():
                ledger.allow(action, Change(unit, status, True))
        if action.doubt == CORRECTED and before in SHOCKS:
            ledger.question(self.shocks[unit], CORRECTED)
            ledger.question(self.snafus[unit], CORRECTED)
        if hexes in SHOCKS:
            if before == 2:
                ledger.cancel(self.shocks[unit])
                ledger.allow(action, Change(unit, SHOCKS[2], False))
            why = f"it retreated {hexes} hexes, but was not marked {SHOCKS[hexes].capitalize()}"
            self.shocks[unit] = ledger.require(action, SHOCK, why, Change(unit, SHOCKS[hexes], True))
            self.field.maybe_routed.add(unit)
            if before < 2:
                self.snafus[unit] = self.referee[Cups].owe_snafu(
                    action, "a retreat of two hexes or more brings a SNAFU", required=is_first_shock
                )
            for kind in "artillery", "tanks":
                used = action.through_zone and any(kind in call for call in battle.loser.calls)
                track, why = f"{unit.side}-{kind}", f"the retreat of {unit.name}"
                self.tracks.enter(
                    action, track, 1 - hexes, why, "Losses", optional=not used, key=(battle, unit)
                )
        if action.through_zone and not ledger.had(unit, "bug-out"):
            battle.arrears[VP] += 1
            bug_out(self, action)
