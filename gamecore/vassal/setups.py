"""The predefined set-ups of a module."""

from collections.abc import Iterator
from typing import NamedTuple

from gamecore.vassal.container import SavedGame
from gamecore.vassal.definitions import component_path
from gamecore.vassal.grid import flag
from gamecore.vassal.logfile import read_steps
from gamecore.vassal.modulefile import ModuleFile
from gamecore.vassal.table import Table


class PredefinedSetup(NamedTuple):
    name: str
    title: str
    """The name after those of the menus around it."""
    file: str


def predefined_setups(module: ModuleFile) -> Iterator[PredefinedSetup]:
    """Those that load a file, whether or not the module holds it."""
    for element in module.root.iter("VASSAL.build.module.PredefinedSetup"):
        if (file := element.get("file")) and flag(element, "useFile", "true") and not flag(element, "isMenu"):
            yield PredefinedSetup(element.get("name", ""), " > ".join(component_path(element)), file)


def starting_table(saved: SavedGame) -> Table:
    """A set-up may be a log, whose steps are not applied."""
    table = Table()
    for step in read_steps(saved):
        if not step.number:
            table.apply(step)
    return table
