"""Options that `build` and `release` share."""

from collections.abc import Callable

import click

from exporter.options import PAPERS, Options

_TARGET_OPTIONS = (
    click.option(
        "--target",
        "targets",
        multiple=True,
        default=["vassal"],
        show_default=True,
        help="vassal, vtt (VirtualTabletop.io), tts (Tabletop Simulator), zuntzu or print. Can be repeated.",
    ),
    click.option(
        "--base-url",
        default="",
        metavar="URL",
        help="For tts: where you will host the images. Without it, the saves work only on this computer.",
    ),
    click.option(
        "--paper",
        type=click.Choice(list(PAPERS), case_sensitive=False),
        default=Options.paper,
        show_default=True,
        help="For print: the size of the pages.",
    ),
    click.option(
        "--counter-mm",
        type=float,
        default=Options.counter_mm,
        show_default=True,
        help="For print: the side of a counter in millimetres. The map is scaled to match.",
    ),
)


def target_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_TARGET_OPTIONS):
        command = option(command)
    return command
