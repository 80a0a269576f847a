from pathlib import Path
from typing import Unpack

import click

from exporter.options import PAPERS, Choices, Options


@click.command("build")
@click.argument("games", metavar="[GAME]...", nargs=-1)
@click.option(
    "--target",
    "targets",
    multiple=True,
    default=["vassal"],
    show_default=True,
    help="vassal, vtt (VirtualTabletop.io), tts (Tabletop Simulator), zuntzu or print. Can be repeated.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="build",
    show_default=True,
    help="The folder to write to.",
)
@click.option(
    "--base-url",
    default="",
    metavar="URL",
    help="For tts: where you will host the images, for online play. By default it uses the local files.",
)
@click.option(
    "--paper",
    type=click.Choice(list(PAPERS), case_sensitive=False),
    default=Options.paper,
    show_default=True,
    help="For print: the size of the pages.",
)
@click.option(
    "--counter-mm",
    type=float,
    default=Options.counter_mm,
    show_default=True,
    help="For print: the side of a counter in millimetres. The map is scaled to match.",
)
def command(games: tuple[str, ...], targets: tuple[str, ...], out: Path, **choices: Unpack[Choices]) -> None:
    """Build modules, and print their paths.

    GAME is a bundled game's name or a folder. With none, builds every bundled game.

    Example: hexreferee build ebb-and-flow --target vassal --target print --paper letter
    """
    from exporter.build import build_all
    from gamecore.folder import bundled_games

    for path in build_all(games or bundled_games(), out, targets, **choices):
        click.echo(path)
