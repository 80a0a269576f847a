"""The demo: one module, one audit and its report."""

from pathlib import Path

from enforcement.audit import examine
from enforcement.reports.text import as_text
from exporter.build import build
from gamecore.errors import InputError
from gamecore.files import write_new
from gamecore.folder import BUNDLED
from hexreferee.reporting import write_report

GAME = "ebb-and-flow"
LOG = BUNDLED / GAME / "examples" / "fouls.vlog"


def run_demo(out: Path) -> str:
    """Writes the module, the log and the report to a folder, and returns what to show."""
    (module,) = build(GAME, out)
    log, page = out / f"{GAME}-fouls.vlog", out / f"{GAME}-report.html"
    try:
        write_new(log, LOG.read_bytes())
    except InputError:
        raise InputError(log, "it exists and is not the demo's log; move it, or use another --out") from None
    audit, transcript = examine([log], module=module, reveal=True)
    write_report(audit, transcript, page)
    return f"{as_text(audit)}\n\nModule: {module}\nLog:    {log}\nReport: {page}"
