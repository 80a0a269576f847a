"""What `lint` reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from gamecore.errors import printable
from gamecore.phrases import counted, some

Severity = Literal["error", "warning"]

MOST_OF_A_CHECK = 20

CHECKS: dict[str, Severity] = {
    "damaged-entry": "error",
    "name-encoding": "error",
    "missing-image": "error",
    "undecodable-image": "error",
    "svg-size": "error",
    "huge-image": "error",
    "unreadable-piece": "error",
    "duplicate-gpid": "error",
    "missing-prototype": "error",
    "circular-prototype": "error",
    "missing-setup": "error",
    "broken-setup": "error",
    "stale-setup": "warning",
    "missing-gpid": "warning",
    "duplicate-prototype": "warning",
    "large-image": "warning",
    "image-colours": "warning",
    "svg-relative-size": "warning",
    "unused-image": "warning",
    "extension": "warning",
    "duplicate-entry": "warning",
    "litter": "warning",
}
"""In the order of the report. An error is something that players will meet."""


@dataclass(frozen=True)
class Fault:
    check: str
    severity: Severity
    subject: str
    """A file of the module, a piece, a prototype or a set-up."""
    message: str
    places: tuple[str, ...]
    """Where in the module editor the subject is used."""

    def __str__(self) -> str:
        places = f" In: {some(self.places, '; ')}" if self.places else ""
        return printable(f"{self.severity} [{self.check}] {self.subject}: {self.message}.{places}")


def fault(check: str, subject: str, message: str, places: Iterable[str] = ()) -> Fault:
    return Fault(check, CHECKS[check], subject, message, tuple(dict.fromkeys(places)))


@dataclass(frozen=True)
class Lint:
    module: str
    findings: list[Fault]
    notes: list[str]
    """The version of each set-up, and what could not be checked."""

    @property
    def errors(self) -> list[Fault]:
        return [it for it in self.findings if it.severity == "error"]

    def as_text(self, everything: bool = False) -> str:
        lines = [printable(f"note: {note}") for note in self.notes]
        for check, group in groupby(self.findings, lambda it: it.check):
            found = list(group)
            shown = found if everything else found[:MOST_OF_A_CHECK]
            lines += map(str, shown)
            if left := len(found) - len(shown):
                lines.append(f"... and {left:,} more of [{check}]; --all lists them")
        errors = len(self.errors)
        total = f"{counted(errors, 'error')}, {counted(len(self.findings) - errors, 'warning')}"
        return "\n".join([*lines, printable(f"{self.module}: {total if self.findings else 'no faults'}")])
