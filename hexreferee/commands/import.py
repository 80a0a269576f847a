from pathlib import Path

import click

from hexreferee.commands._completion import game_names


@click.command("import")
@click.argument("module", type=click.Path(path_type=Path))
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--rules",
    metavar="GAME",
    help="Judge the module by the rules of this bundled game or folder.",
    shell_complete=game_names,
)
@click.option(
    "--board",
    "boards",
    metavar="NAME",
    multiple=True,
    help="The board that is played on. Repeat it for boards that lie side by side, from west to east.",
)
@click.option(
    "--extension",
    "extensions",
    multiple=True,
    type=click.Path(path_type=Path),
    help="An extension of the module. Can be repeated. By default, those in its _ext folder are used.",
)
def command(
    module: Path, folder: Path, rules: str | None, boards: tuple[str, ...], extensions: tuple[Path, ...]
) -> None:
    """Make a game folder from a VASSAL module, so that its logs can be audited.

    MODULE is a .vmod, an old .mod or an unpacked folder. DIR must be new or empty.

    Example: hexreferee import normandy.vmod normandy
    """
    from exporter.importer import import_game

    imported = import_game(module, folder, rules=rules, boards=boards, extensions=extensions or None)
    click.echo(f"Wrote {imported.folder}\n\n{imported.as_text()}")
