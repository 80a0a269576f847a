"""A game's sections and their rules, as plain text."""

from collections import Counter

from enforcement.rulebook import Coverage
from gamecore.errors import printable


def as_text(rows: list[Coverage]) -> str:
    width = max((len(row.section) for row in rows), default=0)
    lines = [
        f"{row.section:{width}}  {row.status:10}  {row.summary}"
        + f" [{', '.join(row.rules)}]" * bool(row.rules)
        for row in rows
    ]
    counts = ", ".join(f"{count} {status}" for status, count in Counter(row.status for row in rows).items())
    return "\n".join(map(printable, [*lines, "", f"{len(rows)} sections: {counts}"]))
