"""The arithmetic of a battle (2.2, 2.7, 5.1, 6.1, 6.2, the scenarios' surprise and the series charts).

The sources leave some choices and roundings open, so a battle has a range of columns and of modifiers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from enforcement.mechanics.battle import Attack, Reading, Shift
from enforcement.mechanics.odds import Odds
from enforcement.rulesets.next_war_korea.chemicals import Chemicals
from enforcement.rulesets.next_war_korea.special_rules import FifthDivision
from enforcement.rulesets.next_war_korea.support import Supports
from enforcement.rulesets.next_war_korea.terms import ENEMY, NON_ALLIED, is_armored, on_foot, text
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from enforcement.rulesets.next_war_korea.tunnels import Tunnels
from gamecore.amounts import Number
from gamecore.combat_table import result
from gamecore.model import Counter
from gamecore.schema import Result

if TYPE_CHECKING:
    from enforcement.referee import Referee

HALF = Fraction(1, 2)
OPEN_GROUND = ("flat", "rough")
HEAVY_GOING = ("highlands", "highland-woods", "marsh", "mountain")
EXPLOITATION = -2
FLANKING_FACTORS = 7
STARVED_TURN = 4

Span = tuple[int, int]
"""The least and the most."""


class Reckoning(NamedTuple):
    """A battle before support and the die."""

    strength: Number
    defence: Number
    shifts: tuple[Shift, ...]
    lefts: int
    """The shifts against the attacker, at their worst."""
    usual: int
    """The likeliest column."""
    columns: Span
    modifier: Span


class Columns(Odds):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        self._latest: tuple[Attack, Reckoning] | None = None
        self.table = self.game.tables[self.rules.table]
        self.rows = {int(key): cells for key, cells in self.table.rows.items()}
        self.results_of = {
            cell: result(cell, self.rules) or Result() for row in self.rows.values() for cell in row
        }
        self.modifiers = {case: int(value) for case, (value,) in self.game.tables["modifiers"].rows.items()}

    def readings(self, attack: Attack, roll: int | None = None) -> list[Reading]:
        """One for each result that is possible, the likeliest first."""
        if attack.remote:
            return []
        self._latest = attack, self._reckon(attack)
        support = self.referee[Supports].modifier(attack, False)
        return self._readings(self._latest[1], attack.roll if roll is None else roll, support)

    def lenient_readings(self, attack: Attack) -> Callable[[], list[Reading]]:
        """Gives those that undeclared support or an unseen capture would allow as well. Few battles ask."""
        it = self._latest[1] if self._latest and self._latest[0] is attack else self._reckon(attack)
        last = len(self.table.columns) - 1
        # Odds past the table's end may be cut back before the shifts, and a fort may have fallen before.
        least, most = min(it.columns[0], max(0, last + it.lefts)), it.columns[1]
        low, high = self.referee[Supports].modifier(attack, True)
        if self._is_fortified(attack) and (self.state.turn > 1 or self.state.start.has_past):
            most = min(most - self.game.spec.features["dmz"].shift, last)
            low -= self.modifiers["own DMZ"]
        return partial(self._readings, it._replace(columns=(least, most)), attack.roll, (low, high))

    def _reckon(self, attack: Attack) -> Reckoning:
        strengths, defence = self.attack(attack), self.defence(attack)[0]
        shifts = tuple([shift for shift in self.shifts(attack, frozenset()) if shift.columns])
        fixed, (worst, best) = sum(shift.columns for shift in shifts), self._efficiency(attack)
        lows, highs = zip(*self._modifiers(attack, strengths[0], defence), strict=True)
        table = self.rules.table
        least = most = self.column(table, strengths[0], defence, fixed + best)
        if (strengths[1], worst) != (strengths[0], best):
            least = self.column(table, strengths[1], defence, fixed + worst)
        return Reckoning(
            strength=strengths[0],
            defence=defence,
            shifts=shifts + (Shift("efficiency", best),) * bool(best),
            lefts=sum(min(0, shift.columns) for shift in shifts) + min(0, worst),
            usual=most,
            columns=(least, most),
            modifier=(sum(lows), sum(highs)),
        )

    def _readings(self, it: Reckoning, roll: int, support: Span) -> list[Reading]:
        low, high = (roll + it.modifier[end] + support[end] for end in (0, 1))
        first, last = min(self.rows), max(self.rows)
        rows = [(total, self.rows[min(max(total, first), last)]) for total in range(low, high + 1)]
        found: dict[str, Reading] = {}
        for at in sorted(range(it.columns[0], it.columns[1] + 1), key=lambda at: abs(at - it.usual)):
            for total, cells in rows:
                if (cell := cells[at]) not in found:
                    column, outcome = self.table.columns[at], self.results_of[cell]
                    found[cell] = Reading(it.strength, it.defence, it.shifts, column, total, cell, outcome)
        return list(found.values())

    def _is_fortified(self, attack: Attack) -> bool:
        """Whether the defenders stand in their own side of the DMZ."""
        sites = self.theatre.sites
        return within(sites.of["dmz"] & sites.home[ENEMY[attack.side]], attack.target)

    def _is_across_water(self, unit: Counter, attack: Attack) -> bool:
        sides = self.game.board.hexsides.get((self.state.hex_of(unit) or 0, attack.target), ())
        return "river" in sides or "water" in sides

    def attack(self, attack: Attack) -> list[Number]:
        """With each unit rounded up, and with the doubtful bonuses left out and the total rounded down."""
        theatre, terrain = self.theatre, self.theatre.terrain(attack.target)
        exposed = (
            terrain in OPEN_GROUND
            and not self._is_fortified(attack)
            and not any(map(is_armored, attack.opponents))
        )
        starved = self.state.turn >= STARVED_TURN and not theatre.advanced and theatre.uses("last-gasp")
        high: Number = 0
        low: Number = 0
        for unit in attack.units:
            value = theatre.value(unit, "attack")
            value = math.ceil(value * HALF) if starved and unit.faction == "dprk" else value
            across = self._is_across_water(unit, attack)
            bonus: Number = 1
            if unit.type in ("armor", "mechanized", "armored-cavalry"):
                bonus = (
                    (2 if unit.type == "armor" else 1 + HALF)
                    if exposed
                    else HALF
                    if terrain in HEAVY_GOING
                    else 1
                )
            sheltered = across or within(theatre.sites.built_up, attack.target)
            plain = 1 if not is_armored(unit) or (bonus > 1 and sheltered) else bonus
            value *= HALF if across else 1
            high += math.ceil(value * max(bonus, plain))
            low += value * min(bonus, plain)
        fifth = self.referee[FifthDivision].unit in attack.opponents and theatre.scenario == "uijeong-blues"
        return [total + FLANKING_FACTORS * fifth for total in (high, math.floor(low))]

    def defence(self, attack: Attack) -> list[Number]:
        urban = within(self.theatre.sites.urban, attack.target)
        values = ((self.theatre.value(unit, "defence"), unit) for unit in attack.opponents)
        return [sum(value * (2 if urban and on_foot(unit) else 1) for value, unit in values)]

    def shifts(self, attack: Attack, conditions: frozenset[str]) -> Iterable[Shift]:
        spec, theatre, state = self.game.spec, self.theatre, self.state
        terrain = spec.terrain[theatre.terrain(attack.target)]
        yield Shift(terrain.name.lower(), terrain.shift)
        if within(theatre.sites.of["city"], attack.target):
            yield Shift("city", spec.features["city"].shift)
        if self._is_fortified(attack):
            yield Shift("fortification", spec.features["dmz"].shift)
        if state.phase.id == "exploitation-combat":
            yield Shift("exploitation", EXPLOITATION)
        yield Shift("surprise", self._surprise(attack))

    def _surprise(self, attack: Attack) -> int:
        """OPLAN 5029 adds a column, or carries the surprise into one more combat phase (15.5.1)."""
        theatre, state = self.theatre, self.state
        if attack.side != theatre.first_side:
            return 0
        short = theatre.scenario == "extended-buildup"
        lasts = state.turn == 1 and not (short and state.phase.id.startswith("basic"))
        leaked = attack.side == NON_ALLIED
        if leaked and theatre.uses("leak-segment"):
            lasts |= (state.turn, state.phase.id) == (
                (1, "basic-combat") if short else (2, "initiative-combat")
            )
        columns = int(theatre.terms.get("Surprise", 0))
        return columns + (leaked and theatre.uses("leak-shift")) if lasts and columns else 0

    def _efficiency(self, attack: Attack) -> Span:
        """The shift for the least and the most favourable choice of leading units."""
        theatre, gassed = self.theatre, self.referee[Chemicals].hexes()

        def ratings(units: Iterable[Counter]) -> list[int]:
            found = []
            for unit in units:
                hex = self.state.hex_of(unit)
                rating = int(theatre.efficiency(unit))
                if gassed and within(gassed, hex):
                    rating -= 2 if all(it.faction == "us" for it in theatre.friends(hex, unit.side)) else 3
                found.append(max(1, rating))
            return found

        attackers, defenders = ratings(attack.units), ratings(attack.opponents)
        return min(attackers) - max(defenders), max(attackers) - min(defenders)

    def _modifiers(self, attack: Attack, strength: Number, defence: Number) -> Iterator[Span]:
        sites, target, value = self.theatre.sites, attack.target, self.modifiers

        def times(case: str, least: int, most: int) -> Span:
            each = value[case]
            return (each * least, each * most) if each >= 0 else (each * most, each * least)

        places = (sites.of["town"], sites.of["airfield"], sites.installations)
        cover = sum(within(hexes, target) for hexes in places)
        yield times("town, airfield or installation", min(cover, 1), cover)
        fortified = self._is_fortified(attack)
        yield times("own DMZ", fortified, fortified)
        tunnels = self.referee[Tunnels]
        dug = attack.side == NON_ALLIED and within(tunnels.hexes(), target)
        under = dug and any(tunnels.serves(front, target) for front in attack.fronts)
        yield times("tunnel", under, under)
        if self.theatre.terrain(target) not in ("flat", "flat-woods"):
            for case, units in (
                ("light infantry attacks", attack.units),
                ("light infantry defends", attack.opponents),
            ):
                light = sum("light" in unit.words for unit in units)
                yield times(case, min(light, 1), light)
        nations = {unit.faction for unit in attack.units}
        if attack.side == NON_ALLIED and len(nations) > 1:
            yield times("mixed non-Allied nations", 1, 1)
        else:
            flanked = (
                self.theatre.scenario == "uijeong-blues"
                and self.referee[FifthDivision].unit in attack.opponents
            )
            corps = {(unit.faction, text(unit, "formation")) for unit in attack.units}
            yield times("mixed formations", flanked, flanked or len(corps) > 1)
        yield times("Japanese attack", "jp" in nations, "jp" in nations)
        yield times("odds remainder", 0, bool(defence and strength % defence))
        sides = len(attack.fronts)
        yield times("5 or 6 hexsides", 1, 1) if sides > 4 else times("3 or 4 hexsides", sides > 2, sides > 2)
