"""The arithmetic of a battle: support, terrain, the winner and the spread (C2, C3, C5, C6)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import product, repeat

from enforcement.rulesets.korean_war_1950.battle import (
    DELIBERATE,
    Battle,
    Party,
    Result,
    Score,
    die_of,
    printed,
)
from enforcement.rulesets.korean_war_1950.charts import figure
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.supply import WORKS
from gamecore.model import Counter, Game

SPREAD, LEAST_SPREAD = 5, 3
ROAD_TANKS = "road-tanks"
STORES = {"artillery": "ammo", "tanks": "fuel", ROAD_TANKS: "fuel"}


@lru_cache(maxsize=256)
def _planning(game: Game, chit: Counter, kind: str, is_attacker: bool) -> int:
    if is_attacker:
        return figure(game, "planning", printed(chit, "planning"), kind)
    return figure(game, "attacks", chit.type, f"defender {'naval ' * (kind == 'naval')}planning")


class Modifiers(Step):
    def anyone(self, party: Party, status: str) -> bool:
        return any(map(self.ledger.has, party.leads + party.supporters, repeat(status)))

    def surely(self, party: Party, status: str) -> bool:
        """Like `anyone`, whichever unit of an unnamed stack is the defender."""
        return self.leads_have(party, status) or any(
            self.ledger.has(unit, status) for unit in party.supporters
        )

    def leads_have(self, party: Party, status: str) -> bool:
        """Whether the fighting unit has a status, whichever unit that is."""
        return all(map(self.ledger.has, party.leads, repeat(status)))

    def hexsides(self, place: int | str | None, battle: Battle) -> tuple[str, ...]:
        return self.game.board.hexsides.get((place, battle.hex), ()) if isinstance(place, int) else ()

    def works(self, battle: Battle) -> str:
        """The best of any position and trench in the combat hex."""
        holders, best = self.field.troops_in(battle.hex, battle.defence.side), ""
        for works, unit in product(WORKS, holders):
            best = works if self.ledger.has(unit, works) else best
        return best

    def cost(self, battle: Battle, party: Party, kind: str) -> int:
        """Support points for each +1; 0 where that support cannot be had."""
        row, column = self.game.board.terrain[battle.hex], "tank cost" if "tanks" in kind else "fire cost"
        if party is battle.defence:
            return 0 if kind == ROAD_TANKS else figure(self.game, "terrain", row, column)
        works, crossed = self.works(battle), self.hexsides(battle.origin, battle)
        if "tanks" in kind and (works or "river" in crossed):
            return 0
        if kind == ROAD_TANKS:
            return int(any(self.game.spec.hexsides[id].route for id in crossed))
        return figure(self.game, "terrain", works or row, column)

    def points(self, battle: Battle, party: Party, kind: str) -> int:
        """The level less the planning."""
        kind = kind.removeprefix("road-")
        planning = _planning(self.game, battle.chit, kind, party is battle.attack)
        track = "bombardment" if kind == "naval" else f"{party.side}-{kind}"
        level = self.tracks.level(track)
        if kind == "tanks" and party is battle.attack and battle.force.road_attacks:
            # The road rule's level is lost after the battles (A8), unless the players have taken it already.
            level = max(level, min(level + battle.force.road_attacks, self.tracks.shown(track)))
        return max(0, level - planning)

    def helpers(self, party: Party) -> int:
        return sum("task-force" not in unit.tags for unit in party.supporters)

    def adjacent(self, battle: Battle, party: Party, count: int) -> int:
        """What so many supporting units add."""
        if party is battle.defence:
            return 2 * count
        total = count * (count + 1) // 2 if self.state.option("escalating-support") else count
        return total * (2 if battle.chit.type == DELIBERATE else 1)

    def call(self, battle: Battle, party: Party, kind: str) -> int:
        """What artillery, tanks or naval guns add."""
        if not (points := self.points(battle, party, kind)) or not (cost := self.cost(battle, party, kind)):
            return 0
        stores = STORES.get(kind)
        if stores and self.leads_have(party, f"{stores}-out"):
            return 0
        return points // (cost * (2 if stores and self.leads_have(party, f"{stores}-short") else 1))

    def _support(self, battle: Battle, party: Party) -> Iterator[tuple[str, int]]:
        if party.supporters:
            yield "adjacent units", self.adjacent(battle, party, self.helpers(party))
        for kind in party.calls:
            yield kind.replace("-", " "), self.call(battle, party, kind)
        if party.aircraft:
            points = min(sum(party.aircraft.values()), self.points(battle, party, "air"))
            yield "air", points // self.cost(battle, party, "air")

    def river(self, battle: Battle, attackers: list[Counter]) -> int:
        """What it adds to the defence, if they all cross it."""
        crosses = all("river" in self.hexsides(self.state.places.get(unit), battle) for unit in attackers)
        return figure(self.game, "terrain", "river", "defence") if crosses else 0

    def _ground(self, battle: Battle) -> Iterator[tuple[str, int]]:
        river = bool(self.river(battle, battle.attack.units))
        for row in filter(None, (self.game.board.terrain[battle.hex], "river" * river, self.works(battle))):
            yield row, figure(self.game, "terrain", row, "defence")

    def _score(self, battle: Battle, party: Party) -> Score:
        own = [("chit", die_of(battle.chit)[1])] if party is battle.attack else self._ground(battle)
        terms = [it for it in (*own, *(() if party.unsupported else self._support(battle, party))) if it[1]]
        return Score(party.roll, terms, party.roll + sum([amount for _, amount in terms]))

    def result(self, battle: Battle) -> Result:
        attack, defence = self._score(battle, battle.attack), self._score(battle, battle.defence)
        margin = attack.total - defence.total
        winner, loser = battle.parties if margin > 0 else reversed(battle.parties)
        cap = SPREAD
        if abs(margin) > LEAST_SPREAD:
            cap += self.surely(winner, "elite") - self.anyone(winner, "poor")
            cap += self.surely(loser, "poor") - self.anyone(loser, "elite")
        return Result(margin, min(abs(margin), cap), attack, defence)
