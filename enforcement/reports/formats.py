"""An audit as the bytes of a text, JSON or CSV file."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from enforcement.findings import BEYOND_ANY_LOG, Audit, Finding
from enforcement.reports.text import as_text
from gamecore.errors import InputError, printable
from gamecore.files import write_atomically

COLUMNS = (
    *("id", "verdict", "rule", "section", "file", "step", "turn", "phase", "side", "units", "hexes"),
    *("message", "rests_on", "ruling", "reason"),
)
_SIGNS = (BEYOND_ANY_LOG[:60].encode(), ",".join(COLUMNS).encode())


def encoded(audit: Audit, form: str) -> bytes:
    if form == "csv":
        return as_csv(COLUMNS, [*_notices(audit), *map(cells, audit.findings)])
    return (msgspec.json.encode(audit) if form == "json" else as_text(audit).encode(errors="replace")) + b"\n"


def as_csv(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    """No cell begins as a formula does."""
    from gamecore.catalogue import as_table

    return as_table(list(headings), ([printable(str(cell)).strip() for cell in row] for row in rows))


def cells(finding: Finding) -> list[str]:
    ruling = finding.ruling
    values = (getattr(finding, column) for column in COLUMNS[:-2])
    texts = ["; ".join(value) if isinstance(value, tuple) else str(value) for value in values]
    return [*texts, *((ruling.decision, ruling.reason) if ruling else ("", ""))]


def _notices(audit: Audit) -> Iterable[list[str]]:
    """An empty table must not pass for a clean game."""
    warnings = [] if audit.rules_checked else audit.notices[:1]
    for message in warnings + [f"The audit is incomplete: {audit.incomplete}"] * bool(audit.incomplete):
        yield [{"verdict": "notice", "message": message}.get(column, "") for column in COLUMNS]


def write_audit(audit: Audit, form: str, path: Path) -> None:
    """Replaces only an earlier report."""
    if path.is_file() and (old := path.read_bytes()) and not any(sign in old for sign in _SIGNS):
        raise InputError(path, "it exists and is not a report of hexreferee's; choose another name")
    write_atomically(path, encoded(audit, form))
