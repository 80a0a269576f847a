from random import Random

import pytest
from support import records

from enforcement.ground import ground_of
from enforcement.mechanics.paths import Barriers, search
from enforcement.rulesets.korean_war_1950.ways import all_ways, has_way
from gamecore.hexgrid import hex_set, members

STRIP = "game korean-war-1950\nmap clear 0101..1403\nterrain hills 0402 0701..0702\nplay\n"


@pytest.mark.parametrize("text", [STRIP, "game korean-war-1950\nplay\n"], ids=["strip", "korea"])
def test_the_quick_searches_agree_with_the_common_one(text):
    game, random = records.transcript_of(text).game, Random(1)
    ground, reached = ground_of(game), []
    costs, land = ground.costs(frozenset({"all"})), list(members(ground.land))
    for _ in range(200):
        start, budget = random.choice(land), random.choice([0, 3, 6, 10, 10, 20, 20, 300])
        near = [hex for hex in land if game.grid.distance(start, hex) <= 6]
        goal, closed, zoc = random.choice(near), *(hex_set(random.choices(near, k=k)) for k in (4, 15))
        barriers = Barriers(closed, zoc, False, True, ground.scale)
        starts = {random.choice(near): random.randrange(8), start: 0}
        every = search(costs, starts, barriers, budget, goal, haste=0).cost
        assert all_ways(costs, starts, barriers, budget, goal) == every
        reached.append(goal in search(costs, {start: 0}, barriers, budget, goal).cost)
        assert has_way(costs, start, barriers, budget, goal) == reached[-1]
    assert 40 < sum(reached) < 160
