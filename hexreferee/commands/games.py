import click


@click.command("games")
def command() -> None:
    """List the bundled games.

    Example: hexreferee games
    """
    from gamecore.folder import bundled_games, find_layers

    for game in bundled_games():
        settings = find_layers(game)[-1].settings
        click.echo(f"{game:<23}{settings['name']}: {settings['description']}")
