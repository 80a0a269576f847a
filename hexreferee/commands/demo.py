from pathlib import Path

import click

from hexreferee.commands._options import FOLDER


@click.command("demo")
@click.option("--out", type=FOLDER, default="build", show_default=True)
def command(out: Path) -> None:
    """Build the Ebb & Flow module, and audit a turn that was played on it in VASSAL with planted fouls.

    Example: hexreferee demo --out my-demo
    """
    from hexreferee.demo import run_demo

    click.echo(run_demo(out))
