"""Combat (section 10): the shifts, momentum attacks and human waves that game.toml cannot state."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from enforcement.events import Event, StepChange
from enforcement.mechanics.battle import Attack, Battle, Reading, Shift
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.odds import Odds, totals
from enforcement.rules import Rules
from enforcement.rulesets.ebb_and_flow.invasion import Invasion, clears
from enforcement.rulesets.ebb_and_flow.terms import (
    CHINESE,
    COMMUNIST,
    NORTH_KOREAN,
    ROK,
    UN,
    US,
    is_commonwealth,
    is_division,
    who,
)
from enforcement.wording import names
from gamecore.amounts import Number
from gamecore.hexgrid import Hex
from gamecore.model import Counter
from gamecore.schema import Result

if TYPE_CHECKING:
    from enforcement.referee import Referee

CONCENTRIC = {UN: 2, COMMUNIST: 1}

rules = Rules()


def has_momentum(battle: Battle) -> bool:
    return any(is_division(unit, US) or is_commonwealth(unit) for unit in battle.ends)


class Battles(Combat):
    def attack(self, attack: Attack) -> Attack:
        attack.follow_up = attack.side == UN and any(map(self.advanced_in, attack.units))
        return self.referee[Invasion].assault(attack)

    def pays(self, due: Battle, event: Event) -> bool:
        """Communists take no replacements, so a step that one regains soon after was lost by mistake."""
        if isinstance(event, StepChange) and not self.state.is_loss(event):
            unit = self.game.counters[event.unit]
            return unit.side == COMMUNIST and bool(due.lost.get(unit))
        return super().pays(due, event)

    def _battle_for_loss(self, unit: Counter) -> Battle | None:
        """A further loss after an advance may come from a momentum attack that the log does not show."""
        battle = super()._battle_for_loss(unit)
        if battle and unit in battle.ends and battle.readings and battle.action.side == unit.side == UN:
            first = isinstance(battle.action, Attack) and not battle.action.follow_up
            if first and has_momentum(battle) and self._in_contact(unit) and not self.owes(battle, UN):
                return None
        return battle

    def advanced_in(self, unit: Counter) -> Battle | None:
        own = (battle for battle in reversed(self.fought()) if battle.action.side == unit.side)
        return next((battle for battle in own if unit in battle.ends), None)


class Differentials(Odds):
    def defence(self, attack: Attack) -> list[Number]:
        """A unit that has retreated adds nothing (10.18). One that was swept along may or may not."""
        battles = self.referee[Combat].fought()

        def strengths(unit: Counter) -> tuple[Number, ...]:
            moved_in = [battle for battle in battles if unit in battle.ends]
            if any(unit in battle.defenders for battle in moved_in):
                return (0,)
            return (
                *self.strength(unit, "defence"),
                *([0] if moved_in or self.may_have_retreated(unit) else []),
            )

        return totals(map(strengths, attack.opponents))

    def shifts(self, attack: Attack, conditions: frozenset[str]) -> Iterable[Shift]:
        yield from super().shifts(attack, conditions)
        board, compass = self.game.board, self.game.grid.directions
        northern = {attack.target + compass[point] for point in ("NW", "N", "NE")}
        if (
            board.regions["seoul"] >> attack.target & 1
            and attack.fronts
            and northern.issuperset(attack.fronts)
        ):
            yield Shift("Line Golden", -1)
        if self._is_concentric(attack.target, attack.fronts):
            yield Shift("concentric", CONCENTRIC[attack.side])
        if {US, ROK} <= {unit.faction for unit in attack.units}:
            yield Shift("US with ROK", -1)
        by_target = self.state.option("naval-guns-by-target") or attack.side == COMMUNIST or not attack.fronts
        if any(
            board.regions["coastal"] >> hex & 1 for hex in ((attack.target,) if by_target else attack.fronts)
        ):
            yield Shift("naval guns", 1 if attack.side == UN else -1)

    def _is_concentric(self, target: Hex, fronts: tuple[Hex, ...]) -> bool:
        """From opposite hexes, or from every other hex. Any four hexes include an opposite pair."""
        points = {self.game.grid.offsets.index(front - target) for front in fronts}
        return any((point + 3) % 6 in points for point in points) or points in ({0, 2, 4}, {1, 3, 5})

    def results(self, attack: Attack, cell: str) -> Iterable[Result]:
        for result in super().results(attack, cell):
            wave = attack.side == COMMUNIST and result.attacker_loses != "all"
            yield replace(result, attacker_loses=int(result.attacker_loses) + 1) if wave else result
            steps = {unit: self.state.steps(unit) for unit in attack.opponents}
            if attack.remote and not clears(attack.opponents, steps, result):
                # A failed landing ends the game, so players may or may not remove the invaders.
                yield replace(result, attacker_loses="all")

    def explain(self, reading: Reading) -> str:
        printed, loses = reading.cell.partition("/")[0], reading.result.attacker_loses
        wave = ", plus 1 for the human wave of 10.21" if loses not in ("all", int(printed)) else ""
        return super().explain(reading) + wave


@rules.add("combat.nations", on=Attack, sections="10.15")
def attacks_as_one_nation(referee: Referee, attack: Attack) -> str | None:
    """Chinese and North Korean units never attack together."""
    mixed = {CHINESE, NORTH_KOREAN} <= {unit.faction for unit in attack.units}
    return "Chinese and North Korean units may not join in one attack" if mixed else None


@rules.add("combat.momentum", on=Attack, sections="10.20")
def keeps_its_momentum(referee: Referee, attack: Attack) -> str | None:
    """UN units that just advanced, with a US division or Commonwealth brigade, may attack once more."""
    if not attack.follow_up:
        return None
    battles = referee[Battles]
    last = battles.fought()[-1]
    if late := [unit for unit in attack.units if battles.advanced_in(unit) not in (None, last)]:
        return (
            f"{who(late, attack)} already attacked, and a momentum attack must come before any other battle"
        )
    if others := [unit for unit in attack.units if unit not in last.ends]:
        return f"a momentum attack is made only by the units that advanced, and {names(others)} did not"
    if isinstance(last.action, Attack) and last.action.follow_up:
        return "one momentum attack may not follow another"
    if not has_momentum(last):
        return "a second attack is a momentum attack, which needs a US division or a Commonwealth brigade"
    return None
