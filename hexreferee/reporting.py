"""Joins an audit to its game's art."""

from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING

from enforcement.audit import FilePath
from enforcement.events import Transcript
from enforcement.findings import Audit
from enforcement.policy import Policy, load_policy
from enforcement.reports.page import as_html
from exporter.scenery import scenery_of
from gamecore.files import write_atomically
from gamecore.pages import check_page_path

if TYPE_CHECKING:
    from enforcement.tournament.standings import Standings


def report_page(audit: Audit, transcript: Transcript | None) -> str:
    return as_html(audit, transcript, scenery_of(transcript.game) if transcript else None)


def write_report(audit: Audit, transcript: Transcript | None, path: Path) -> None:
    """Replaces only an earlier report."""
    check_page_path(path)
    write_atomically(path, report_page(audit, transcript).encode())


def tournament(
    folder: FilePath,
    out: FilePath,
    *,
    game: FilePath | None = None,
    module: FilePath | None = None,
    policy: FilePath | Policy | None = None,
    reveal: bool = False,
    pages: bool = True,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> "Standings":
    """Audits every game under `folder`, and writes an index and each game's reports to `out`.

    The work goes to `executor`, which stays open, or else to `jobs` processes. A script that calls this
    needs `if __name__ == "__main__":`.
    """
    from enforcement.tournament import Terms, run_tournament

    source = game if game is None or isinstance(game, str) else Path(game)
    terms = Terms(
        source, Path(module) if module else None, load_policy(policy), reveal, write_report if pages else None
    )
    return run_tournament(Path(folder), Path(out), terms, jobs, executor)
