from pathlib import Path

import click

from hexreferee.commands._completion import game_names
from hexreferee.commands._options import PATH, extensions_option


@click.command("import")
@click.argument("module", type=PATH)
@click.argument("folder", metavar="DIR", type=PATH)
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
@extensions_option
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
