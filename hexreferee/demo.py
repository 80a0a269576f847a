"""The demo: one module and one audit."""

from pathlib import Path

from enforcement.audit import audit
from enforcement.reports.text import as_text
from exporter.build import build
from gamecore.files import write_new
from gamecore.folder import BUNDLED

GAME = "ebb-and-flow"
LOG = BUNDLED / GAME / "examples" / "fouls.vlog"


def run_demo(out: Path) -> str:
    """Writes the module and the log to a folder, and returns what to show."""
    (module,) = build(GAME, out)
    log = out / f"{GAME}-{LOG.name}"
    write_new(log, LOG.read_bytes())
    return f"{as_text(audit(log, module=module))}\n\nModule: {module}\nLog:    {log}"
