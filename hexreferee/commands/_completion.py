"""What the shell offers after Tab."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def game_names(context: click.Context, parameter: click.Parameter, typed: str) -> "list[CompletionItem]":
    """The bundled games that begin so, or else the user's own files and folders."""
    from click.shell_completion import CompletionItem

    from gamecore.folder import bundled_games

    bundled = [CompletionItem(name) for name in bundled_games() if name.startswith(typed)]
    return bundled or [CompletionItem(typed, type="file")]
