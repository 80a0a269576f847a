from pathlib import Path

import click

from hexreferee.commands._completion import game_names
from hexreferee.commands._options import PATH


@click.command("new")
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--extends",
    metavar="GAME",
    help="Start from this game, to correct it or add house rules.",
    shell_complete=game_names,
)
def command(folder: Path, extends: str | None) -> None:
    """Write a small working game, to be changed into your own.

    DIR must be new or empty.

    Example: hexreferee new my-game
    """
    from exporter.starter import new_game

    new_game(folder, extends)
    click.echo(f"Wrote {folder}. Start with its game.toml, and run `hexreferee check` after each change.")
