"""VASSAL lets a player do anything with any counter at any time. None of it may stop an audit."""

from copy import copy
from functools import cache
from random import Random

import pytest
from support.records import game_named

from enforcement import events as kinds
from enforcement.audit import judge
from enforcement.simulator import simulate
from gamecore.folder import bundled_games

STEPS, ONE_IN = 400, 8


@cache
def legal_game(name, seed):
    game = game_named(name)
    return simulate(game, seed, scenario=[*game.scenarios][seed % len(game.scenarios)]).transcript


def nonsense(game, near, moment, random):
    """Mostly with the counters and places of the events nearby."""
    ids = [id for it in near for id in getattr(it, "units", ())]
    ids = ids if ids and random.random() < 0.7 else [*game.counters]
    units = tuple(dict.fromkeys(random.choices(ids, k=random.choice([1, 1, 1, 2]))))
    counter, spec = game.counters[units[0]], game.spec
    places = [it.to for it in near if isinstance(it, kinds.Move)] or [None]
    place = random.choice(random.choice([places, places, [*game.board.terrain], [*spec.boxes], [None]]))
    dice, (command, given) = random.choice([*spec.dice]), random.choice([*game.commands.items()])
    faces = range(spec.dice[dice].lowest, spec.dice[dice].lowest + spec.dice[dice].faces)
    settings = {id: it.values for id, it in spec.variables.items()}
    settings |= {id: range(it.low, it.high + 1) for id, it in spec.tracks.items()}
    name = random.choice([*settings])
    flips = [kinds.StepChange(counter.id, it) for it in range(counter.steps) if counter.steps > 1]
    marks = [kinds.StatusChange(counter.id, id, on) for id in spec.statuses for on in (True, False)]
    return random.choice(
        [
            *[kinds.Move(units, place)] * 4,
            *(random.choice(it) for it in (flips, marks) if it),
            kinds.Declaration(command, units * (given.on == "counter"), random.choice(given.choices or [""])),
            kinds.Roll(dice, tuple(random.choices(faces, k=spec.dice[dice].count))),
            kinds.ValueChange(name, random.choice(settings[name])),
            kinds.PhaseChange(min(max(0, moment + random.randint(-2, 3)), len(game.moments) - 1)),
        ]
    )


def muddled(legal, random):
    """A stretch of a legal game has nonsense put in and events left out."""
    start, moment = random.randrange(len(legal.events)), legal.position.moment
    events = []
    for at, event in enumerate(legal.events[: start + STEPS]):
        if at >= start and not random.randrange(ONE_IN):
            events.append(nonsense(legal.game, legal.events[max(0, at - 4) : at + 4], moment, random))
        if at < start or random.randrange(4 * ONE_IN):
            events.append(copy(event))
        moment = getattr(event, "moment", moment)
    for step, event in enumerate(events, 1):
        event.step = step
    return kinds.Transcript(legal.game, legal.position, events)


@pytest.mark.parametrize("name", bundled_games())
def test_an_audit_gets_to_the_end(name):
    for seed in range(3):
        assert not judge(muddled(legal_game(name, 1), Random(seed))).incomplete
