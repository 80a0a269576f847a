"""The command line: finds the commands, and turns errors into messages and exit statuses."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import click

from gamecore.errors import InputError


class UnusableInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Imports a command's module only when it is asked for."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["help"] or "/?" in args:
            args = [*(word for word in args[args[0] == "help" :] if word != "/?"), "--help"]
        with _errors_as_messages():
            return super().parse_args(ctx, [*map(_without_stray_quote, args)])

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in Path(__file__).with_name("commands").glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"hexreferee.commands.{cmd_name}").command
        # Or else click cuts the summary short.
        command.short_help = (command.help or "").partition("\n\n")[0]
        return command

    def invoke(self, ctx: click.Context) -> object:
        with _errors_as_messages():
            return super().invoke(ctx)


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    try:
        yield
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
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise UnusableInput("interrupted") from None
        if os.environ.get("HEXREFEREE_DEBUG"):
            raise
        # The error's own text is withheld: it could quote a log, and logs hold passwords.
        raise UnusableInput(
            f"hexreferee failed with an internal {type(error).__name__}. Please report it; "
            "setting HEXREFEREE_DEBUG=1 shows where it happened."
        ) from error


def _without_stray_quote(word: str) -> str:
    r"""Windows hands a program "my game\" as `my game"`, and Tab completion ends a folder so."""
    return word[:-1] if 0 < word.find('"') == len(word) - 1 and Path(word[:-1]).is_dir() else word


def _spelling(word: str) -> str:
    """Letter case does not matter in commands and options, and --out and --output are one."""
    return "out" if word.lower() == "output" else word.lower()


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "token_normalize_func": _spelling}
)
@click.version_option(package_name="hexreferee")
def main() -> None:
    """Build wargame modules from plain text, and referee the logs played on them.

    Start with: hexreferee demo

    Exit status: 0 nothing illegal, 1 something illegal or found, 2 the input could not be used.
    """
    # An audit keeps most of what it makes, so frequent collections would only cost time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def run_program() -> None:
    # In the C locale Python cannot name a Hangul file, except in its UTF-8 mode.
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "hexreferee", *sys.argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    main(prog_name="hexreferee")
