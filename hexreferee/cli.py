"""The command line: finds the commands, and turns errors into messages and exit statuses."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from gamecore.errors import InputError


class UnusableInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Imports a command's module only when it is asked for."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Runs as the program. In the C locale Python cannot name a Hangul file, except in its UTF-8 mode."""
        if sys.getfilesystemencoding() == "ascii" and not args:
            os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "hexreferee", *sys.argv[1:]])
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in Path(__file__).with_name("commands").glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"hexreferee.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            raise UnusableInput("interrupted") from None
        except InputError as error:
            raise UnusableInput(str(error)) from error
        except OSError as error:
            cause = error.strerror or str(error)
            raise UnusableInput(f"{error.filename}: {cause}" if error.filename else cause) from error
        except Exception as error:
            if os.environ.get("HEXREFEREE_DEBUG"):
                raise
            # The error's own text is withheld: it could quote a log, and logs hold passwords.
            raise UnusableInput(
                f"hexreferee failed with an internal {type(error).__name__}. Please report it; "
                "setting HEXREFEREE_DEBUG=1 shows where it happened."
            ) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hexreferee")
def main() -> None:
    """Build wargame modules from plain text, and referee the logs played on them.

    Start with: hexreferee demo

    Exit status: 0 nothing illegal, 1 something illegal or found, 2 the input could not be used.
    """
    # An audit keeps most of what it makes, so frequent collections would only cost time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
