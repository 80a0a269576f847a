from pathlib import Path

import click


@click.command("record")
@click.argument("log", type=click.Path(path_type=Path))
@click.option("--game", help="A game's name or folder. A bundled game is found from the log itself.")
@click.option(
    "--module", type=click.Path(path_type=Path), help="The .vmod that was played on, which holds its game."
)
def command(log: Path, game: str | None, module: Path | None) -> None:
    """Print a VASSAL log as a record: plain text, one action a line, with no passwords.

    Example: hexreferee record turn-3.vlog > turn-3.txt
    """
    from enforcement.audit import find_game, read
    from enforcement.writers.record import write_record

    click.echo(write_record(read(log, find_game(game, module))), nl=False)
