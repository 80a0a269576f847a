"""What binding.toml may hold. docs/importing.md describes each setting."""

from typing import Annotated, Literal

from msgspec import Meta, field

from gamecore.schema import Count, Spec
from gamecore.vassal.commands import whole_number
from gamecore.vassal.turns import read_state, reading_of

Pixel = Annotated[float, Meta(ge=-1e9, le=1e9)]
Spacing = Annotated[float, Meta(ge=1, le=1e9)]


class MapBinding(Spec, kw_only=True):
    """Where the game's hexes lie on one of the module's maps, in its pixels."""

    name: str = ""
    boards: list[str] = field(default_factory=list)
    hex: str = ""
    x: Pixel = 0
    y: Pixel = 0
    """With x, the centre of that hex."""
    dx: Spacing = 1
    dy: Spacing = 1
    complete: bool = False
    """Every terrain, road, hexside and region of the printed map has been entered."""


class TrackerBinding(Spec, kw_only=True):
    id: str = "TurnTracker0"
    first_turn: int = 1
    """What its outermost level holds in turn 1."""
    step: int = 1
    phases: dict[str, str] = field(default_factory=dict)
    """The phase for each reading of its inner levels."""

    def time(self, state: str) -> tuple[int, str]:
        """The turn, and the phase if it is bound."""
        path = read_state(state)
        value = whole_number(path[0][1], self.first_turn) if path else self.first_turn
        return (value - self.first_turn) // self.step + 1, self.phases.get(reading_of(path[1:]), "")


class ClockBinding(Spec, kw_only=True):
    each_file: Literal["any", "turn", "phase"] = "any"
    first_turn: Count = 0
    first_phase: str = ""
    """With first_turn, when the first file begins, if the files are to be counted."""
    moves_a_turn: Count = 0
    """How often a unit may move in a turn; 0 if that is not known."""


class BindingSpec(Spec, kw_only=True):
    module: str = ""
    maps: list[str] = field(default_factory=list)
    """In the module's order, by which old logs name them."""
    map: MapBinding = field(default_factory=MapBinding)
    seats: dict[str, str] = field(default_factory=dict)
    """The game's side for each of the module's."""
    clock: ClockBinding = field(default_factory=ClockBinding)
    tracker: TrackerBinding | None = None
    properties: dict[str, str] = field(default_factory=dict)
    """The global property that holds the turn, the phase or a variable."""
