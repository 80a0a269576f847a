"""Measures the map editor's proposals on a game that has a picture of its map and known terrain.

python -m tools.measure_proposals GAME --examples 5
"""

import random
from collections import Counter, defaultdict

import click

from exporter.editor.picture import read_map
from exporter.editor.proposals import propose
from gamecore.foreign import UNKNOWN_TERRAIN
from gamecore.loader import load_game
from gamecore.model import Game


def measure(game: Game, examples: int, trials: int) -> dict[str, Counter[tuple[bool, bool]]]:
    """For each terrain, how many proposals were (right, doubtful). At most half its hexes are examples."""
    truth, image = game.board.terrain, read_map(game)
    groups = defaultdict(list)
    for hex in sorted(truth):
        if truth[hex] != UNKNOWN_TERRAIN:
            groups[truth[hex]].append(hex)
    tallies: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for seed in range(trials):
        pick = random.Random(seed).sample
        shown = {hex: id for id, it in groups.items() for hex in pick(it, min(examples, -(-len(it) // 2)))}
        others = [hex for group in groups.values() for hex in group if hex not in shown]
        for hex, proposal in propose(image, game.spec.art.map, game.grid, shown, others).items():
            tallies[truth[hex]][proposal.terrain == truth[hex], proposal.doubtful] += 1
    return tallies


@click.command()
@click.argument("game")
@click.option("--examples", default=5, show_default=True, help="Of each terrain, chosen at random.")
@click.option("--trials", default=20, show_default=True)
def main(game: str, examples: int, trials: int) -> None:
    tallies = measure(load_game(game), examples, trials)
    click.echo(f"{'terrain':<14}{'hexes':>7}{'right':>8}{'doubtful':>10}{'wrong and unmarked':>20}")
    for id, tally in [*tallies.items(), ("all", sum(tallies.values(), Counter[tuple[bool, bool]]()))]:
        total = tally.total()
        right, doubtful = tally[True, True] + tally[True, False], tally[True, True] + tally[False, True]
        shares = f"{right / total:>8.1%}{doubtful / total:>10.1%}{tally[False, False] / total:>20.1%}"
        click.echo(f"{id:<14}{total // trials:>7}{shares}")


if __name__ == "__main__":
    main()
