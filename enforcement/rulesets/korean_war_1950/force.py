"""What one HQ has activated, and how far its units have got."""

from __future__ import annotations

from enum import IntEnum

from msgspec import Struct, field

from enforcement.mechanics.paths import Barriers
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place


class Stage(IntEnum):
    MOVEMENT = 0
    RESERVE = 1
    COMBAT = 2


class Stop(Struct, frozen=True):
    """A waypoint, with the least that each kind of movement can have cost so far; None rules a kind out."""

    place: Place
    initial: int | None
    bonus: int | None = None
    exploitation: int | None = None


class Force(Struct, eq=False):
    """What one HQ has activated."""

    side: str
    hq: Counter | None
    barriers: Barriers
    """As it was activated."""
    is_reserve: bool = False
    trails: dict[Counter, list[Stop]] = field(default_factory=dict)
    members: dict[Counter, Place | None] = field(default_factory=dict)
    """With where each stood."""
    rallied: set[Counter] = field(default_factory=set)
    extra: int = 0
    """Activations used on Bug Out markers."""
    attackers: set[Counter] = field(default_factory=set)
    met: set[Counter] = field(default_factory=set)
    """Those that have been in a meeting engagement."""
    breakthroughs: dict[Counter, tuple[Hex, int]] = field(default_factory=dict)
    """The hex that each winner of the latest battle may advance into, and its exploitation points."""
    onlookers: dict[Counter, tuple[Hex, int]] = field(default_factory=dict)
    """The same for the units beside it, while its losses allow that they gave support without saying so."""
    fighters: dict[Counter, Place | None] = field(default_factory=dict)
    """Where the units of both sides stood in the latest battle."""
    road_attacks: int = 0
    """Its battles that have used the road rule."""
    stage: Stage = Stage.MOVEMENT
    has_fought: bool = False
    is_closed: bool = False
    """Its HQ has moved or been refreshed. Nobody joins it then, but its units may finish what they do."""

    def has_moved(self, unit: Counter | None) -> bool:
        return unit is not None and len(self.trails.get(unit, ())) > 1
