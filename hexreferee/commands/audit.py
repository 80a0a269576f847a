from pathlib import Path

import click


@click.command("audit")
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--game", help="A game's name or folder. A bundled game is found from the log itself.")
@click.option(
    "--module", type=click.Path(path_type=Path), help="The .vmod that was played on, which holds its game."
)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
def command(logs: tuple[Path, ...], game: str | None, module: Path | None, form: str) -> None:
    """Judge a VASSAL log or a typed record, and cite the rule for each foul.

    Exits 1 if anything is illegal, and 2 if the audit could not be completed.

    Example: hexreferee audit turn-3.vlog
    """
    import msgspec

    from enforcement.audit import audit
    from enforcement.reports.text import as_text

    result = audit(logs, game, module)
    click.echo(msgspec.json.encode(result) if form == "json" else as_text(result))
    raise SystemExit(result.exit_status)
