"""What a foreign log has in place of declarations and a trusted tracker."""

from enforcement.events import Event, PhaseChange, Position


class Reading(PhaseChange):
    """What is known of the time from here on. `moment` is only the nearest guess."""

    turn: int = 0
    """0 if it is not known."""
    phase: str = ""
    """Empty if it is not known."""
    moves: int = 0
    """How often a unit may move until the next reading; 0 if that is not known."""
    shown: bool = False
    """The table shows the phase, which is not merely counted from the files."""
    follows: bool = True
    """No play is missing before it."""


class Throw(Event):
    """Dice were rolled, for a purpose that the log does not give."""


class Notice(Event):
    """Something that the audit cannot cover."""

    message: str


class ForeignPosition(Position, kw_only=True):
    """Its `variables` are only those that the table shows."""

    reading: Reading
    map_is_complete: bool = False
    unbound: str = ""
    """The name of a counter that no piece stands for, if there is any."""
