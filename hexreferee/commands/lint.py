from pathlib import Path

import click

from hexreferee.commands._options import PATH, extensions_option, format_option


@click.command("lint")
@click.argument("module", type=PATH)
@extensions_option
@click.option("--all", "everything", is_flag=True, help="List more than the first 20 faults of each kind.")
@format_option
def command(module: Path, extensions: tuple[Path, ...], everything: bool, form: str) -> None:
    """Find faults in any VASSAL module.

    MODULE is a .vmod, an extension or an unpacked folder. Exits 1 if there are faults.

    Example: hexreferee lint build/ebb-and-flow.vmod
    """
    import msgspec

    from exporter.lint import lint

    result = lint(module, extensions or None)
    click.echo(
        msgspec.json.format(msgspec.json.encode(result)) if form == "json" else result.as_text(everything)
    )
    raise SystemExit(1 if result.findings else 0)
