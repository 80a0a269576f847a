"""A game as the rest of the program sees it. `gamecore.loader` makes one from a folder."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from gamecore.amounts import Number, amount_for, number
from gamecore.fingerprint import fingerprint
from gamecore.hexgrid import Grid, Hex, HexSet
from gamecore.origin import Origin
from gamecore.schema import Amounts, Command, GameSpec, Phase, ScenarioSpec, Setting

if TYPE_CHECKING:
    from gamecore.folder import Layers

Place = Hex | str
"""A hex, or the id of a box."""

GAME_OVER = Phase(id="game-over", name="Game over")
"""Follows the last phase of the last turn."""

COMBAT_COMMANDS = {
    "attacker": Command(name="Declare attacker", key="A"),
    "target": Command(name="Declare target", key="T"),
    "withdraw": Command(name="Cancel declaration", key="W"),
}


@dataclass(frozen=True, eq=False, slots=True)
class Counter:
    id: str
    name: str
    kind: str = "unit"
    """ "unit", "marker" or "chit"."""
    faction: str = ""
    side: str = ""
    type: str = ""
    size: str = ""
    label: str = ""
    steps: int = 1
    tags: tuple[str, ...] = ()
    unlimited: bool = False
    """Players take as many copies as they like; the referee ignores them."""
    art: tuple[str, ...] = ()
    """The publisher's own picture for each face."""
    values: dict[str, tuple[Number | str, ...]] = field(default_factory=dict)
    """Each value on each face, full strength first."""
    origins: dict[str, Origin] = field(default_factory=dict)
    """By column of counters.csv."""
    words: frozenset[str] = field(init=False, repr=False)
    """What selectors match."""

    def __post_init__(self) -> None:
        words = ("all", self.id, self.kind, self.faction, self.side, self.type, self.size, *self.tags)
        object.__setattr__(self, "words", frozenset(words))

    def value(self, name: str, losses: int = 0) -> Number:
        """A numeric value after so many lost steps; 0 if the counter has none."""
        faces = self.values.get(name)
        face = faces[losses] if faces else 0
        return 0 if isinstance(face, str) else face

    def amount(self, amounts: Amounts, losses: int = 0, conditions: Iterable[str] = ()) -> Number | None:
        """A setting as it applies to this counter, or None if no selector matches."""
        amount = amount_for(amounts, self.words.union(conditions))
        if isinstance(amount, str) and amount[:1].isalpha():
            return self.value(amount, losses)
        return None if amount is None else number(amount)


@dataclass
class Board:
    """What is on the map. A hex of the grid with no terrain is not part of it."""

    grid: Grid
    terrain: dict[Hex, str] = field(default_factory=dict)
    names: dict[Hex, str] = field(default_factory=dict)
    features: dict[Hex, tuple[str, ...]] = field(default_factory=dict)
    hexsides: dict[tuple[Hex, Hex], tuple[str, ...]] = field(default_factory=dict)
    """Holds each hexside both ways round."""
    regions: dict[str, HexSet] = field(default_factory=dict)
    origins: dict[Hex, dict[str, Origin]] = field(default_factory=dict)
    """By column of hexes.csv."""
    hexside_origins: dict[tuple[Hex, Hex, str], Origin] = field(default_factory=dict)
    """By lower hex, higher hex and feature."""

    def of_terrain(self, *kinds: str) -> HexSet:
        return sum(1 << hex for hex, kind in self.terrain.items() if kind in kinds)


class Table(Struct, frozen=True):
    columns: tuple[str, ...]
    rows: dict[str, tuple[str, ...]]
    origins: dict[str, tuple[Origin, ...]]
    """Shaped like `rows`."""


class Placement(NamedTuple):
    counter: str
    place: Place
    losses: int
    arrives: int
    """The turn from which it may enter play; 0 for the start."""
    origin: Origin


class Scenario(Struct, frozen=True):
    id: str
    spec: ScenarioSpec
    placements: tuple[Placement, ...]


class Section(NamedTuple):
    """A numbered section of the rulebook."""

    section: str
    status: str
    """ "no-rule", "not-in-log", or empty where a rule should cover it."""
    summary: str
    rules: tuple[str, ...] = ()
    """Ids of rules that apply it without citing it, as the check of losses applies each shift."""


class Moment(NamedTuple):
    turn: int
    phase: Phase


@dataclass(eq=False)
class Game:
    spec: GameSpec
    board: Board
    counters: dict[str, Counter]
    tables: dict[str, Table]
    scenarios: dict[str, Scenario]
    sections: list[Section]
    layers: Layers
    """The folders that it was read from."""

    @property
    def id(self) -> str:
        return self.spec.id

    @property
    def grid(self) -> Grid:
        return self.board.grid

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that a verdict depends on, and not with art or wording."""
        return fingerprint(self)

    @cached_property
    def moments(self) -> list[Moment]:
        """Every phase of every turn in order, then GAME_OVER."""
        sequence = self.spec.sequence
        phases = [(phase, turn_numbers(phase.turns)) for phase in sequence.phases]
        return [
            *(
                Moment(turn, phase)
                for turn in range(1, sequence.turns + 1)
                for phase, turns in phases
                if not turns or any(turn in span for span in turns)
            ),
            Moment(sequence.turns, GAME_OVER),
        ]

    def moment(self, turn: int, phase: str = "") -> int | None:
        """The index in `moments` of a phase, or of a turn's first."""
        found = (
            at for at, now in enumerate(self.moments) if now.turn == turn and phase in ("", now.phase.id)
        )
        return next(found, None)

    @cached_property
    def commands(self) -> dict[str, Command]:
        return (COMBAT_COMMANDS if self.spec.rules.combat else {}) | self.spec.commands

    def start_variables(self, scenario: Scenario | None) -> dict[str, int | str]:
        """The value of every variable and track when a scenario begins."""
        return {
            **{id: variable.values[0] for id, variable in self.spec.variables.items()},
            **{id: track.start for id, track in self.spec.tracks.items()},
            **(scenario.spec.variables if scenario else {}),
        }

    def options(self, scenario: Scenario | None) -> dict[str, Setting]:
        defaults = {id: option.value for id, option in self.spec.options.items()}
        return defaults | (scenario.spec.options if scenario else {})

    def place(self, name: str) -> Place | None:
        """The hex with this number or the box with this id."""
        if name.lower() in self.spec.boxes:
            return name.lower()
        hex = self.grid.find(name)
        return hex if hex in self.board.terrain else None

    def place_id(self, place: Place) -> str:
        """The inverse of `place`."""
        return place if isinstance(place, str) else self.grid.names[place]

    def place_name(self, place: Place) -> str:
        return self.spec.boxes[place].name or place if isinstance(place, str) else self.grid.names[place]

    def box_for(self, counter: Counter, kind: str) -> str | None:
        """The first box of a kind, such as "dead", that takes this counter."""
        boxes = self.spec.boxes.items()
        return next((id for id, box in boxes if box.kind == kind and box.side in ("", counter.side)), None)


def turn_numbers(text: str) -> list[range]:
    """Raises ValueError for anything unlike "1-3 5"."""
    spans = (part.partition("-") for part in text.replace(",", " ").split())
    return [range(int(first), int(last or first) + 1) for first, _, last in spans]
