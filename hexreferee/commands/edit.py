from contextlib import suppress
from pathlib import Path

import click

from hexreferee.commands._completion import game_names
from hexreferee.commands._options import PATH


@click.command("edit")
@click.argument("game", shell_complete=game_names)
@click.option(
    "--into",
    metavar="DIR",
    type=PATH,
    help="Leave GAME as it is, and keep the changes in this folder. For a bundled game: my-GAME by default.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Any free one, by default.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(game: str, into: Path | None, port: int, no_browser: bool) -> None:
    """Open a game's map in the browser, to align its grid and paint terrain, hexsides and roads.

    GAME is a folder or a bundled game's name. Each change is saved at once. Press Ctrl+C here to stop.

    Example: hexreferee edit my-game
    """
    import threading
    import webbrowser

    from exporter.editor import open_editor

    with open_editor(game, into, port) as server, suppress(KeyboardInterrupt):
        click.echo(server.address)
        click.echo(f"Changes are saved in {server.workspace.folder}. Press Ctrl+C to stop.", err=True)
        if not no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
        server.serve_forever()
