"""What an audit reports."""

from typing import Literal

from msgspec import Struct, field

Verdict = Literal["illegal", "unverifiable", "irregular"]

BEYOND_ANY_LOG = (
    "No log can show that a player reloaded the game to roll again and sent only the attempt that suited, "
    "or edited the file with care: a log has no signature, and its coding proves nothing. A clean audit "
    "is therefore no proof of honest dice. Where that matters, play live or use an outside dice server."
)


class Ruling(Struct, kw_only=True, forbid_unknown_fields=True):
    decision: Literal["allowed", "upheld"] = "allowed"
    """A finding that is allowed no longer counts."""
    reason: str
    by: str = ""


class Finding(Struct, kw_only=True):
    id: str = ""
    """Eight letters and digits that stay the same as more logs arrive, whatever the files are called."""
    rule: str
    section: str
    verdict: Verdict
    file: str
    step: int
    turn: int
    """0 if it is not known."""
    phase: str
    side: str
    units: tuple[str, ...]
    hexes: tuple[str, ...]
    message: str
    rests_on: tuple[str, ...] = ()
    """The values behind it that are not the publisher's printed ones."""
    details: dict[str, object] = field(default_factory=dict)
    """What a picture of it needs, such as "path", "zoc" or "odds"."""
    ruling: Ruling | None = None

    @property
    def counts(self) -> bool:
        return self.ruling is None or self.ruling.decision == "upheld"


class Outcome(Struct, kw_only=True):
    winner: str
    """A side, "draw", or empty if the log does not say enough."""
    reason: str
    section: str = ""
    turn: int = 0


class ChainFile(Struct, kw_only=True):
    """One of the files given, and its place in the game."""

    file: str
    link: Literal["first", "follows", "gap", "repeat", "fork", "save", "unreadable"]
    """Only the first three are judged."""
    steps: int = 0
    judged: int = 0
    """Its first so many steps. Any after them are repeated in the next file, or were given up."""
    note: str = ""
    """The link in words."""


class Player(Struct, kw_only=True):
    name: str
    side: str


class Throw(Struct, kw_only=True):
    """One press of a dice button, or a typed line that looks like one."""

    file: str
    step: int
    player: str
    purpose: str
    values: tuple[int, ...]
    status: Literal["stands", "undone", "abandoned", "typed"] = "stands"
    """An abandoned roll is in a file that the game did not go on from."""


class Tally(Struct, kw_only=True):
    """How one player's dice of one kind fell."""

    player: str
    die: str
    """Such as "d6"."""
    lowest: int
    counts: list[int]
    """Of each face, from the lowest."""
    dice: int
    mean: float
    expected: float
    p: float | None
    """The chance that fair dice look at least this odd. None if there are too few to say."""
    sentence: str


class Luck(Struct, kw_only=True):
    """What a side's combat rolls gained it, against the average of the columns that it rolled on."""

    side: str
    battles: int
    gained: float
    expected: float
    p: float | None
    sentence: str


class DiceReport(Struct, kw_only=True):
    throws: list[Throw] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)
    luck: list[Luck] = field(default_factory=list)
    caution: str = ""
    """How to read the figures."""


class Audit(Struct, kw_only=True):
    game: str
    """Its id, or without rules the module's name."""
    title: str = ""
    rules_checked: bool = True
    notices: list[str] = field(default_factory=list)
    """What a reader must know first, such as that no rule was checked."""
    actions: int
    """The moves and battles judged."""
    findings: list[Finding]
    outcome: Outcome | None = None
    finished: bool = False
    shows_hidden: bool = False
    """Whether masked pieces, covered units and the contents of cups may be shown."""
    files: list[ChainFile] = field(default_factory=list)
    """In the order of play."""
    players: list[Player] = field(default_factory=list)
    dice: DiceReport = field(default_factory=DiceReport)
    cannot_show: str = BEYOND_ANY_LOG
    incomplete: str = ""
    """Why the audit stopped early, if it did."""

    def count(self, verdict: Verdict) -> int:
        """Leaves out what a ruling allows."""
        return sum(finding.verdict == verdict and finding.counts for finding in self.findings)

    @property
    def exit_status(self) -> int:
        return 2 if self.incomplete else 1 if self.count("illegal") else 0
