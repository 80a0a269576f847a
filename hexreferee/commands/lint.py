from pathlib import Path

import click


@click.command("lint")
@click.argument("module", type=click.Path(path_type=Path))
@click.option(
    "--extension",
    "extensions",
    multiple=True,
    type=click.Path(path_type=Path),
    help="An extension to check with it. Can be repeated. By default, those in its _ext folder are.",
)
@click.option("--all", "everything", is_flag=True, help="List more than the first 20 faults of each kind.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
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
