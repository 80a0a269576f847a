import click

from hexreferee.commands._completion import game_names


@click.command("check")
@click.argument("game", shell_complete=game_names)
def command(game: str) -> None:
    """Report every fault in a game's data.

    GAME is a bundled game's name or a folder. Exits 1 if there are faults.

    Example: hexreferee check my-game
    """
    from gamecore.loader import check_game
    from gamecore.phrases import noun_for

    faults = check_game(game)
    for fault in faults:
        click.echo(fault)
    click.echo(f"{game}: {len(faults) or 'no'} {noun_for(len(faults), 'fault')}")
    raise SystemExit(1 if faults else 0)
