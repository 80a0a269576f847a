from pathlib import Path

import click

from hexreferee.commands._options import PATH, extensions_option, format_option


@click.command("replay")
@click.argument("log", type=PATH)
@click.option(
    "--module",
    type=PATH,
    help="The .vmod, or its unpacked folder. It gives hexes and phases their names.",
)
@extensions_option
@format_option
def command(log: Path, module: Path | None, extensions: tuple[Path, ...], form: str) -> None:
    """Show the table at the end of any VASSAL log or save, without judging it.

    Example: hexreferee replay turn-3.vlog --module game.vmod
    """
    from enforcement.replay import replay
    from gamecore.errors import printable

    if extensions and not module:
        raise click.UsageError("--extension needs --module")
    result = replay(log, module, extensions or None)
    click.echo(result.as_json() if form == "json" else result.as_text())
    for warning in result.warnings:
        click.echo(f"Warning: {printable(warning)}", err=True)
