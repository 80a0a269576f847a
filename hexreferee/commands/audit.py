from pathlib import Path

import click

from hexreferee.commands._options import FILE, PATH, game_option, module_option, policy_option

_FORMS = {"": "text", ".txt": "text", ".json": "json", ".csv": "csv", ".html": "html", ".htm": "html"}


@click.command("audit")
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, type=PATH)
@game_option
@module_option
@policy_option
@click.option("--reveal", is_flag=True, help="Show hidden counters though the game is not over.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "csv", "html"], case_sensitive=False),
    help="By default text, or what the name of --output ends in.",
)
@click.option("--output", type=FILE, help="Write the report to this file.")
def command(
    logs: tuple[Path, ...],
    game: str | None,
    module: Path | None,
    policy: Path | None,
    reveal: bool,
    form: str | None,
    output: Path | None,
) -> None:
    """Judge one game, and cite the rule for each foul.

    Give its VASSAL logs as files, folders or ZIP archives, in any order, or give a typed record. Logs of a
    module with no rules here still get the checks of their order, undos and dice.

    Exits 1 if anything is illegal, and 2 if the audit could not be completed.

    Example: hexreferee audit smith-v-jones.zip --output report.html
    """
    from enforcement.audit import examine
    from enforcement.reports.formats import encoded, write_audit

    if not (form := form or _FORMS.get(output.suffix.lower() if output else "")):
        raise click.UsageError("--output must end in .html, .txt, .csv or .json, unless --format is given")
    audit, transcript = examine(logs, game, module, policy=policy, reveal=reveal)
    if form == "html":
        from hexreferee.reporting import report_page, write_report

        if output:
            write_report(audit, transcript, output)
        else:
            click.echo(report_page(audit, transcript))
    elif output:
        write_audit(audit, form, output)
    else:
        click.echo(encoded(audit, form), nl=False)
    if output:
        click.echo(f"Wrote {output}", err=True)
    raise SystemExit(audit.exit_status)
