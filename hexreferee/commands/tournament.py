from pathlib import Path

import click

from hexreferee.commands._completion import game_names
from hexreferee.commands._options import EXISTING, FOLDER, module_option, policy_option


@click.command("tournament")
@click.argument("folder", metavar="DIR", type=EXISTING)
@click.option("--out", type=FOLDER, default="build/tournament", show_default=True)
@click.option(
    "--game",
    help="The name or folder of the game played, unless it is a bundled one.",
    shell_complete=game_names,
)
@module_option
@policy_option
@click.option("--reveal", is_flag=True, help="Show hidden counters in games that are not over.")
@click.option("--pages/--no-pages", default=True, help="Whether each game gets a web page with its map.")
@click.option(
    "--jobs", type=click.IntRange(min=1), help="How many games to audit at once. By default, one a core."
)
@click.option("--scheduler", metavar="ADDRESS", help="Hand the work to the Dask scheduler at this address.")
def command(
    folder: Path,
    out: Path,
    game: str | None,
    module: Path | None,
    policy: Path | None,
    reveal: bool,
    pages: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Sort the logs under a folder into games, audit each, and write an index of games and players.

    Exits 1 if anything is illegal, and 2 if a file or a game could not be audited; the rest still are.

    Example: hexreferee tournament entries --policy policy.toml --out reports
    """
    from contextlib import nullcontext

    from enforcement.tournament import dask_executor
    from enforcement.tournament.index import PAGE, summary
    from gamecore.errors import printable
    from hexreferee.reporting import tournament

    with dask_executor(scheduler) if scheduler else nullcontext((None, None)) as (executor, threads):
        standings = tournament(
            folder,
            out,
            game=game,
            module=module,
            policy=policy,
            reveal=reveal,
            pages=pages,
            jobs=jobs or threads,
            executor=executor,
        )
    problems = [f"{it.file}: {it.problem}" for it in standings.unreadable]
    problems += (f"Game {it.name}: {it.problem}" for it in standings.games if it.problem)
    for line in (*standings.notices, *problems):
        click.echo(printable(line), err=True)
    click.echo(f"{summary(standings)}.\nOpen {out / PAGE}")
    raise SystemExit(standings.exit_status)
