"""Counters as pieces of card, which have only two sides."""

from collections import Counter as Tally
from typing import NamedTuple

from exporter.art import Art, Picture
from exporter.kit import Kit
from gamecore.amounts import matches
from gamecore.model import Counter

SPARE_COPIES = 10
"""Of an unlimited marker, beyond those that a scenario sets up."""
_BLANK = Counter("blank", "", "chit")


class Card(NamedTuple):
    counter: Counter
    losses: int
    """On its front. The back shows one more; failing that, a marker again or a unit's faction."""
    copies: int = 1
    hidden: bool = False
    """Its back tells nothing at all, so that it can be drawn from a stack."""

    def side(self, art: Art, back: bool, size: int, flat: bool = False) -> Picture:
        is_last = self.losses + 1 == self.counter.steps
        is_open = self.counter.kind == "marker" and not matches(art.game.spec.concealed, self.counter.words)
        if back and (self.hidden or (is_last and not is_open)):
            return art.back(_BLANK if self.hidden else self.counter, size, flat)
        return art.face(self.counter, self.losses + (back and not is_last), size, flat)


def cards(kit: Kit) -> list[Card]:
    """A counter with more than two steps has several. They come side by side, with markers last."""
    placed: Tally[str] = Tally()
    for scenario in kit.game.scenarios.values():
        placed |= Tally(at.counter for at in scenario.placements)
    sides = [*kit.game.spec.sides, ""]
    limited = [counter for counter in kit.game.counters.values() if not counter.unlimited]
    limited.sort(key=lambda counter: (counter.kind != "unit", sides.index(counter.side)))
    return [
        Card(counter, losses, placed[counter.id] + SPARE_COPIES if counter.unlimited else 1)
        for counter in (*limited, *kit.track_markers, *kit.unlimited)
        for losses in range(0, counter.steps, 2)
    ]
