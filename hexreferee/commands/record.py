from pathlib import Path

import click

from hexreferee.commands._options import FILE, PATH, force_option, game_option


@click.command("record")
@click.argument("log", type=PATH)
@game_option
@click.option("--module", type=PATH, help="The .vmod that was played on, which holds its game.")
@click.option("--output", type=FILE, help="Write it to this file.")
@force_option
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
