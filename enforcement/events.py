"""What happened at the table, in terms that do not depend on the tool that recorded it.

Readers turn a VASSAL log or a typed record into a Transcript. Undone actions are already left out.
"""

from msgspec import Struct, field

from gamecore.model import Game, Place, Scenario
from gamecore.schema import Setting


class Event(Struct, kw_only=True, gc=False):
    step: int = 0
    """The step of the log, or the line of the record."""
    file: str = ""
    actor: str = ""
    """The side of the player who did it, where that is known."""


class Move(Event):
    """Counters put down in one place together. To eliminate a unit is to move it to a dead pile."""

    units: tuple[str, ...]
    to: Place | None
    """None for anywhere that is neither a hex nor a box."""


class StepChange(Event):
    """A unit turned to another face."""

    unit: str
    losses: int
    """The steps that it now lacks."""


class StatusChange(Event):
    unit: str
    status: str
    on: bool


class PhaseChange(Event):
    moment: int
    """An index into `Game.moments`."""


class Declaration(Event):
    """One of `Game.commands`, given for some counters or from the toolbar."""

    command: str
    units: tuple[str, ...] = ()
    choice: str = ""


class Roll(Event):
    dice: str
    values: tuple[int, ...]


class ValueChange(Event):
    """A variable or track set by a player. What a roll sets is no separate event."""

    name: str
    value: int | str


class Correction(Event):
    """The table is not as the earlier events left it. It is adopted without being judged."""

    unit: str
    place: Place | None
    losses: int


class Remark(Event):
    """Something irregular about the log itself."""

    rule: str
    """Such as "log.undone-roll"."""
    message: str
    units: tuple[str, ...] = ()


class Masking(Event):
    """A counter turned face down or up."""

    unit: str
    on: bool


class Restacking(Event):
    """A stack put in another order, bottom first."""

    units: tuple[str, ...]


class Position(Struct, kw_only=True):
    """The table when a transcript begins."""

    scenario: str = ""
    moment: int = 0
    places: dict[str, Place] = field(default_factory=dict)
    losses: dict[str, int] = field(default_factory=dict)
    statuses: dict[str, frozenset[str]] = field(default_factory=dict)
    variables: dict[str, int | str] = field(default_factory=dict)
    options: dict[str, Setting] = field(default_factory=dict)
    has_past: bool = False
    """Play came before it that the transcript does not show."""
    mid_phase: bool = False
    """Some of that play may have been in the present phase."""
    moved: frozenset[str] = frozenset()
    """The counters marked as having moved in this phase."""

    @classmethod
    def of_scenario(cls, game: Game, scenario: Scenario) -> "Position":
        return cls(
            scenario=scenario.id,
            moment=game.moment(scenario.spec.turn, scenario.spec.phase) or 0,
            places={placement.counter: placement.place for placement in scenario.placements},
            losses={
                placement.counter: placement.losses for placement in scenario.placements if placement.losses
            },
            variables=game.start_variables(scenario),
        )


class Resumption(Event):
    """A log that does not begin as the one before it ended. Judging starts afresh from its position."""

    position: Position
    bridged: int
    """So many events before this one only bring the table to that position, and are not judged."""
    earlier: str
    changes: list[str]
    units: tuple[str, ...]


class Transcript(Struct):
    game: Game
    position: Position
    events: list[Event]
    covers: list[Masking | Restacking] = field(default_factory=list)
    """What changes only who can see a counter, in order. No rule depends on it."""
    files: list[str] = field(default_factory=list)
    """The VASSAL logs that it was read from, in order."""
