"""One battle, from its declaration to its losses."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import lru_cache

from msgspec import Struct, field

from enforcement.rules import Action
from enforcement.rulesets.korean_war_1950.force import Force
from enforcement.rulesets.korean_war_1950.ledger import Due
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place

MEETING, DELIBERATE = "meeting", "deliberate"
FORGOTTEN = "support that was not declared would account for it"


def printed(chit: Counter, value: str) -> str:
    return str(chit.values[value][0])


@lru_cache(maxsize=256)
def die_of(chit: Counter) -> tuple[int, int]:
    """The faces of the attacker's die, and its modifier."""
    faces, modifier = re.findall(r"[-+]?\d+", printed(chit, "roll") + "+0")[:2]
    return int(faces), int(modifier)


class Party(Struct, eq=False):
    """One side of a battle."""

    side: str
    leads: list[Counter]
    """The attacking or defending unit; every unit of a stack whose defender has not been named."""
    supporters: list[Counter] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    interdicted: list[str] = field(default_factory=list)
    """The calls that were stopped."""
    aircraft: dict[Counter, int] = field(default_factory=dict)
    """With their ratings."""
    levels: dict[str, int] = field(default_factory=dict)
    """Of the artillery and tanks that it called for."""
    unclaimed: Collection[int] = ()
    """What it could have added to its roll with support that it did not declare."""
    unsupported: bool = False
    roll: int = 0
    faces: int = 0

    @property
    def units(self) -> list[Counter]:
        if not self.supporters:
            return self.leads[:]
        return self.leads + [unit for unit in self.supporters if unit not in self.leads]


class Score(Struct):
    roll: int
    terms: list[tuple[str, int]]
    total: int

    def __str__(self) -> str:
        parts = ", ".join([f"die {self.roll}", *(f"{name} {amount:+}" for name, amount in self.terms)])
        return f"{self.total} ({parts})"


class Result(Struct):
    margin: int
    """The attacker's total less the defender's."""
    losses: int
    attack: Score
    defence: Score

    def __str__(self) -> str:
        capped = f", and the spread is at most {self.losses}" * (abs(self.margin) > self.losses)
        return f"attack {self.attack} against defence {self.defence}{capped}"


class Battle(Struct, eq=False):
    declaration: Action
    force: Force
    chit: Counter
    origin: Place
    hex: Hex
    attack: Party
    defence: Party
    fresh: set[Counter]
    """The defenders that were Fresh when it was declared."""
    doubt: str = ""
    begun: bool = False
    has_defender: bool = False
    """The defending unit has been named."""
    bystanders: list[Counter] = field(default_factory=list)
    """The units that were near enough to give support when the dice were rolled."""
    onlookers: dict[Counter, tuple[Hex, int]] = field(default_factory=dict)
    """The active ones that could have advanced, had they declared it; as in `Force`."""
    credit: dict[str, int] = field(default_factory=dict)
    """By side, the VP that were due to it and not yet on the track when the dice were rolled."""
    leaders: int = 0
    """When the dice were rolled."""
    rerolls: int = 0
    rolled: Action | None = None
    """The roll that completed the dice."""
    dues: list[Due] = field(default_factory=list)
    """Of the dice. A re-roll takes them back."""
    consequences: list[Due] = field(default_factory=list)
    """Of winning and losing."""
    awaits_event: bool = False
    had_event: bool = False
    results: list[Result] = field(default_factory=list)
    """Without and with the markers placed during the battle, since the aid does not say which counts."""
    settling: bool = False
    """Its losses or advance have begun, or its chit has been returned."""
    pinned: set[Counter] = field(default_factory=set)
    """Those whose markers forbade a retreat when the dice were rolled."""
    starts: dict[Counter, Place | None] = field(default_factory=dict)
    """Where each unit in it stood when the dice were rolled."""
    retreats: dict[Counter, int] = field(default_factory=dict)
    """In hexes."""
    ends: dict[Counter, Place] = field(default_factory=dict)
    """Of the retreats."""
    paid: dict[str, int] = field(default_factory=dict)
    """By track."""
    booked: dict[str, int] = field(default_factory=dict)
    """What each track has been charged for it in the phases that are over."""
    shortfall: int = 0
    """The losses still to be absorbed."""
    is_late: bool = False
    """A unit retreated or was eliminated after play had gone on."""
    had_gap: bool = False
    """Its losses were carried over from a phase in which VP may have changed hands unseen."""
    arrears: dict[str, int] = field(default_factory=dict)
    """What is due from each track besides any payment for losses."""
    debtor: str = ""
    """The side that had lost when those were noted."""
    mourned: set[Counter] = field(default_factory=set)
    """The lost Cadres whose VP has been entered."""
    macarthur: bool = False
    """Whether he was in command when the dice were rolled."""
    spoiled: bool = False
    """A foul in it has been reported, which may explain what follows."""

    @property
    def is_meeting(self) -> bool:
        return self.chit.type == MEETING

    @property
    def has_dice(self) -> bool:
        return bool(self.attack.roll or self.defence.roll)

    @property
    def parties(self) -> tuple[Party, Party]:
        return self.attack, self.defence

    def party(self, side: str) -> Party:
        return self.attack if side == self.attack.side else self.defence

    def foe(self, party: Party) -> Party:
        return self.defence if party is self.attack else self.attack

    @property
    def has_reroll(self) -> bool:
        """Whether the leaders allow more re-rolls than the log shows."""
        return self.rerolls < self.leaders

    def idlers(self, party: Party) -> list[Counter]:
        """The bystanders of a side that the log does not put in the battle."""
        fighting = party.units
        return [unit for unit in self.bystanders if unit.side == party.side and unit not in fighting]

    @property
    def loser(self) -> Party:
        return self.defence if self.results[0].margin > 0 else self.attack

    @property
    def winner(self) -> Party:
        return self.foe(self.loser)


class InBattle(Action):
    """Something that belongs to the resolution of a battle, and so begins it."""

    battle: Battle
