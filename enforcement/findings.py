"""What an audit reports."""

from typing import Literal

from msgspec import Struct, field

Verdict = Literal["illegal", "unverifiable", "irregular"]


class Finding(Struct, kw_only=True):
    rule: str
    section: str
    verdict: Verdict
    file: str
    step: int
    turn: int
    phase: str
    side: str
    units: tuple[str, ...]
    hexes: tuple[str, ...]
    message: str
    rests_on: tuple[str, ...] = ()
    """The values behind it that are not the publisher's printed ones."""
    details: dict[str, object] = field(default_factory=dict)
    """What a picture of it needs, such as "path", "zoc" or "odds"."""


class Outcome(Struct, kw_only=True):
    winner: str
    """A side, "draw", or empty if the log does not say enough."""
    reason: str
    section: str = ""
    turn: int = 0


class Audit(Struct, kw_only=True):
    game: str
    actions: int
    """The moves and battles judged."""
    findings: list[Finding]
    outcome: Outcome | None = None
    incomplete: str = ""
    """Why the audit stopped early, if it did."""

    def count(self, verdict: Verdict) -> int:
        return sum(finding.verdict == verdict for finding in self.findings)

    @property
    def exit_status(self) -> int:
        return 2 if self.incomplete else 1 if self.count("illegal") else 0
