from pathlib import Path

import click


@click.command("build")
@click.argument("games", metavar="[GAME]...", nargs=-1)
@click.option(
    "--target",
    "targets",
    multiple=True,
    default=["vassal"],
    show_default=True,
    help="The tabletop to build for. Can be repeated.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="build",
    show_default=True,
    help="The folder to write to.",
)
def command(games: tuple[str, ...], targets: tuple[str, ...], out: Path) -> None:
    """Build modules, and print their paths.

    GAME is a bundled game's name or a folder. With none, builds every bundled game.

    Example: hexreferee build ebb-and-flow --out modules
    """
    from exporter.build import build_all
    from gamecore.folder import bundled_games

    for path in build_all(games or bundled_games(), out, targets):
        click.echo(path)
