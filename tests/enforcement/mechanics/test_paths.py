"""Checks verdicts on moves against a search of every path, which shares no code with the referee."""

from random import Random

import pytest
from support.records import transcript_of

from enforcement.events import Move
from enforcement.ground import ground_of
from enforcement.mechanics.paths import HASTE, UNLIMITED, Barriers, search
from enforcement.referee import Referee
from gamecore.hexgrid import hex_set, members

COLUMNS, ROWS = 6, 5
HEXES = [(column, row) for column in range(1, COLUMNS + 1) for row in range(1, ROWS + 1)]
UN_COSTS = {"clear": 1, "rough": 3, "mountain": 4, "sea": None}


def around(hex):
    """Even columns sit half a hex south."""
    column, row = hex
    beside = (row, row + 1) if column % 2 == 0 else (row - 1, row)
    near = [(column, row - 1), (column, row + 1), *((column + side, it) for side in (-1, 1) for it in beside)]
    return [it for it in near if it in HEXES]


def name(hex):
    return f"{hex[0]:02}{hex[1]:02}"


def every_end(path, points, terrain, rivers, closed, zones):
    if len(path) > 1:
        yield path[-1]
        if path[-1] in zones:
            return
    for hex in around(path[-1]):
        cost = UN_COSTS[terrain[hex]]
        if hex in path or hex in closed or cost is None or (hex in zones and path[-1] in zones):
            continue
        cost += {hex, path[-1]} in rivers
        if cost <= points:
            yield from every_end([*path, hex], points - cost, terrain, rivers, closed, zones)


@pytest.mark.parametrize("seed", range(40))
def test_a_drag_is_legal_exactly_when_some_path_is(seed):
    random = Random(seed)
    start, full, *enemies = random.sample(HEXES, 2 + seed % 3)
    terrain = {hex: random.choices(list(UN_COSTS), [6, 3, 1, 1])[0] for hex in HEXES}
    terrain |= dict.fromkeys([start, full, *enemies], "clear")
    rivers = [{hex, random.choice(around(hex))} for hex in random.sample(HEXES, 12)]
    lines = [
        "game ebb-and-flow",
        *(f"map {kind} {name(hex)}" for hex, kind in terrain.items()),
        *dict.fromkeys(f"hexside river {'/'.join(sorted(map(name, pair)))}" for pair in rivers),
        f"region coastal 0101..{name(HEXES[-1])}",
        "turn 2\nphase un-first\nset weather overcast",
        f"unit us-2 {name(start)}\nunit us-3 {name(full)}\nunit us-7 {name(full)}",
        *(f"unit {id} {name(hex)}" for id, hex in zip(("c-29", "c-31"), enemies, strict=False)),
        "play",
    ]
    transcript = transcript_of("\n".join(lines))
    referee = Referee(transcript.game, transcript.position)
    drags = {hex: Move(("us-2",), transcript.game.place(name(hex))) for hex in HEXES if hex != start}
    zones = {hex for enemy in enemies for hex in around(enemy)}
    expected = set(every_end([start], 8, terrain, rivers, {full, *enemies}, zones))
    assert {hex for hex, drag in drags.items() if not referee.objections(drag)} == expected


def least_costs(costs, starts, barriers):
    """Where zones only cost more. Every step is tried until none helps."""
    best, is_better = dict(starts), True
    while is_better:
        is_better = False
        for hex, spent in list(best.items()):
            for next_hex, step in costs[hex]:
                cost = spent + step + barriers.enter_cost * (barriers.zoc >> next_hex & 1)
                if not barriers.closed >> next_hex & 1 and cost < best.get(next_hex, UNLIMITED):
                    best[next_hex], is_better = cost, True
    return best


@pytest.mark.parametrize("size", ["1403", "0312", "0808"])
def test_every_haste_agrees_with_trying_every_step(size):
    game = transcript_of(f"game korean-war-1950\nmap clear 0101..{size}\nterrain hills 0202 0301\nplay").game
    ground, random, reached = ground_of(game), Random(1), 0
    costs, land = ground.costs(frozenset({"all"})), list(members(ground.land))
    for _ in range(100):
        goal, closed, zoc = random.choice(land), *(hex_set(random.choices(land, k=k)) for k in (4, 15))
        barriers, budget = Barriers(closed, zoc, False, True, 2), random.choice([8, 10, 20, 254, 255, 300])
        starts = {random.choice(land): random.randrange(8), random.choice(land): 0}
        least = {hex: cost for hex, cost in least_costs(costs, starts, barriers).items() if cost <= budget}
        assert search(costs, starts, barriers, budget).cost == least
        assert search(costs, starts, barriers, budget, goal).cost.get(goal) == least.get(goal)
        assert (goal in search(costs, starts, barriers, budget, goal, haste=HASTE).cost) == (goal in least)
        on_the_way = search(costs, starts, barriers, budget, goal, haste=0).cost
        for hex, cost in least.items():
            if cost + costs.least * game.grid.distance(hex, goal) <= budget:
                assert on_the_way[hex] == cost
        reached += goal in least
    assert 30 < reached < 95
