"""An audit as plain text."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import get_args

from enforcement.findings import Audit, Verdict
from enforcement.wording import listed, plural
from gamecore.errors import printable


def as_text(audit: Audit) -> str:
    return "\n".join(map(printable, _lines(audit)))


def _lines(audit: Audit) -> Iterator[str]:
    for it in audit.findings:
        where = f"{PurePath(it.file).name}, step {it.step}; turn {it.turn or '?'}, {it.phase}"
        yield f"{it.verdict.upper()}  {where}  [{it.rule}]"
        yield f"  {it.message}"
        if it.rests_on:
            yield f"  This rests on {listed(it.rests_on)}."
        yield ""
    if outcome := audit.outcome:
        result = "A draw" if outcome.winner == "draw" else f"Won by {outcome.winner}"
        yield f"{result} on turn {outcome.turn}: {outcome.reason}" + f" ({outcome.section})" * bool(
            outcome.section
        )
    counts = ", ".join(f"{audit.count(verdict)} {verdict}" for verdict in get_args(Verdict))
    yield f"{plural(audit.actions, 'action').capitalize()} judged: {counts}."
    if audit.incomplete:
        yield f"THE AUDIT IS INCOMPLETE: {audit.incomplete}"
