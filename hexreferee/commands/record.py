from pathlib import Path

import click

from hexreferee.commands._completion import game_names


@click.command("record")
@click.argument("log", type=click.Path(path_type=Path))
@click.option(
    "--game",
    help="A game's name or folder. A bundled game is found from the log itself.",
    shell_complete=game_names,
)
@click.option(
    "--module", type=click.Path(path_type=Path), help="The .vmod that was played on, which holds its game."
)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Write it to this file.")
@click.option("--force", is_flag=True, help="Replace the file if it holds something else.")
def command(log: Path, game: str | None, module: Path | None, output: Path | None, force: bool) -> None:
    """Print a VASSAL log as a record: plain text, one action a line, with no passwords.

    Example: hexreferee record turn-3.vlog --output turn-3.txt
    """
    from enforcement.audit import find_game, read
    from enforcement.writers.record import write_record
    from gamecore.files import write_new

    text = write_record(read(log, find_game(game, module)))
    if output:
        write_new(output, text.encode(), force=force)
        click.echo(f"Wrote {output}", err=True)
    else:
        click.echo(text, nl=False)
