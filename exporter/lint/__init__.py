"""Finds faults in any VASSAL module. It only reads."""

from collections.abc import Sequence

from exporter.lint.findings import CHECKS, Fault, Lint, fault
from exporter.lint.packing import packing_faults
from exporter.lint.pictures import picture_faults
from exporter.lint.pieces import piece_faults
from exporter.lint.setups import Setups
from gamecore.vassal.container import Source
from gamecore.vassal.definitions import Definitions
from gamecore.vassal.extensions import ExtendedModule

__all__ = ["Fault", "Lint", "lint"]


def lint(module: Source, extensions: Sequence[Source] | None = None, name: str = "") -> Lint:
    """Checks a .vmod, an extension or an unpacked folder, by default with the extensions beside it."""
    with ExtendedModule(module, extensions, name) as opened:
        definitions = Definitions(opened)
        setups = Setups(opened, definitions)
        found = [
            *packing_faults(opened),
            *picture_faults(opened, definitions, setups.images),
            *piece_faults(opened, definitions),
            *setups.faults,
            *(fault("extension", opened.name, warning.rstrip(".")) for warning in opened.warnings),
        ]
        notes = setups.notes
        if opened.is_extension:
            notes.append(
                "Its module may hold the pictures, prototypes and pieces that this extension lacks, and use "
                "its pictures. To check those, lint the module with --extension."
            )
    order = list(CHECKS)
    return Lint(opened.name, sorted(dict.fromkeys(found), key=lambda it: order.index(it.check)), notes)
