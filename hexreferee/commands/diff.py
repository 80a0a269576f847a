import click

from hexreferee.commands._completion import game_names
from hexreferee.commands._options import format_option


@click.command("diff")
@click.argument("old", shell_complete=game_names)
@click.argument("new", shell_complete=game_names)
@click.option("--all", "everything", is_flag=True, help="List more than the first 30 changes of each topic.")
@format_option
def command(old: str, new: str, everything: bool, form: str) -> None:
    """Show what changed between two versions, and whether games in progress survive.

    OLD and NEW are each a module, a game folder or a bundled game's name. Exits 1 if they differ.

    Example: hexreferee diff my-game-1.0.vmod my-game
    """
    import msgspec

    from exporter.diff import diff

    result = diff(old, new)
    click.echo(
        msgspec.json.format(msgspec.json.encode(result)) if form == "json" else result.as_text(everything)
    )
    raise SystemExit(1 if result.changes or result.risks else 0)
