"""An audit as plain text."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from enforcement.chains.checks import short
from enforcement.findings import Audit, Finding, Verdict
from enforcement.wording import MOST_NAMES, listed, plural
from gamecore.errors import printable


def as_text(audit: Audit) -> str:
    return "\n".join(map(printable, _lines(audit)))


def result_of(audit: Audit) -> str:
    if not (outcome := audit.outcome):
        return ""
    names = listed(it.name for it in audit.players if it.side == outcome.winner)
    winner = f"{names} ({outcome.winner})" if names.lower() not in ("", outcome.winner) else names
    result = "A draw" if outcome.winner == "draw" else f"Won by {winner or outcome.winner}"
    return f"{result} on turn {outcome.turn}: {outcome.reason}" + f" ({outcome.section})" * bool(
        outcome.section
    )


def _lines(audit: Audit) -> Iterator[str]:
    uses = Counter(short(it.file) for it in audit.files)
    names = {it.file: it.file for it in audit.files if uses[short(it.file)] > 1}
    if audit.notices:
        yield from (*audit.notices, "")
    if len(audit.files) > 1:
        yield "Files, in the order of play"
        for it in audit.files:
            yield f"  {names.get(it.file) or short(it.file)} ({plural(it.steps, 'step')}). {it.note}"
        yield ""
    for finding in audit.findings:
        yield from _finding(finding, names.get(finding.file) or short(finding.file))
    if (dice := audit.dice).throws:
        counts = Counter(throw.status for throw in dice.throws)
        stand, others = counts.pop("stands", 0), (f"{count} {status}" for status, count in counts.items())
        yield f"Dice: {', '.join([plural(stand, 'roll'), *others])}"
        for tally in dice.tallies:
            yield f"  {tally.sentence}"
            yield "    " + "  ".join(
                f"{face}: {count}" for face, count in enumerate(tally.counts, tally.lowest)
            )
        yield from (f"  {it.sentence}" for it in dice.luck)
        yield from (f"  {dice.caution}", "") if dice.caution else ("",)
    yield from (audit.cannot_show, "")
    yield from filter(None, [result_of(audit)])
    judged = (
        f"{plural(audit.actions, 'action').capitalize()} judged" if audit.rules_checked else "No rule checked"
    )
    allowed = sum(not finding.counts for finding in audit.findings)
    verdicts = ", ".join(f"{audit.count(verdict)} {verdict}" for verdict in get_args(Verdict))
    yield f"{judged}: {verdicts}" + f"; {allowed} more allowed by ruling" * bool(allowed) + "."
    if audit.incomplete:
        yield f"THE AUDIT IS INCOMPLETE: {audit.incomplete}"


def _finding(it: Finding, file: str) -> Iterator[str]:
    when = f"; turn {it.turn or '?'}, {it.phase}" if it.phase else f"; turn {it.turn}" if it.turn else ""
    yield f"{it.verdict.upper()}  {file}, step {it.step}{when}  [{it.rule}]"
    yield f"  {it.message}"
    if isinstance(changes := it.details.get("changes"), list):
        yield from (f"    {change}" for change in changes[MOST_NAMES:])
    if it.rests_on:
        yield f"  This rests on {listed(it.rests_on)}."
    if ruling := it.ruling:
        yield f"  RULED {ruling.decision.upper()}{f' by {ruling.by}' * bool(ruling.by)}: {ruling.reason}"
    yield from (f"  Id: {it.id}", "") if it.id else ("",)
