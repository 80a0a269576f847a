"""Joins an audit to its game's art."""

from pathlib import Path

from enforcement.events import Transcript
from enforcement.findings import Audit
from enforcement.reports.page import as_html
from exporter.scenery import scenery_of
from gamecore.files import write_atomically
from gamecore.pages import check_page_path


def report_page(audit: Audit, transcript: Transcript | None) -> str:
    return as_html(audit, transcript, scenery_of(transcript.game) if transcript else None)


def write_report(audit: Audit, transcript: Transcript | None, path: Path) -> None:
    """Replaces only an earlier report."""
    check_page_path(path)
    write_atomically(path, report_page(audit, transcript).encode())
