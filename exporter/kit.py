"""What a game's box holds and how it is laid out, for the tabletops that know nothing of its rules."""

from collections import Counter as Tally
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from math import ceil
from statistics import median_low
from typing import NamedTuple

from exporter.art import Art, Chart, Picture
from exporter.art.styles import TRACK_MARKER
from exporter.art.tracks import Track, TrackSheet, draw_tracks, tracks
from gamecore.layout import Rect
from gamecore.model import Counter, Game, Placement, Scenario
from gamecore.schema import Dice

Pixel = tuple[int, int]

SHARPNESS = 2
"""Counters have this many pixels to one of the board's."""
REAL_DICE = (4, 6, 8, 10, 12, 20)


class Piece(NamedTuple):
    counter: Counter
    losses: int
    arrives: int


class Setup(NamedTuple):
    id: str
    name: str
    scenario: Scenario
    stacks: dict[Pixel, list[Piece]]
    """By the point of the board, bottom first."""
    cups: dict[str, list[Piece]]
    spares: list[Counter]
    """Those that the scenario leaves in the box, other than unlimited markers."""
    tracks: list[Track]


class Throw(NamedTuple):
    """How to make a roll with dice that exist."""

    name: str
    dice: int
    sides: int
    advice: str

    def __str__(self) -> str:
        return f"{self.name}: {self.dice}d{self.sides}{self.advice and '; '}{self.advice}"


class Kit:
    def __init__(self, game: Game, art: Art) -> None:
        self.game, self.art, self.layout = game, art, art.layout
        self.name = game.spec.name or game.id
        self.cups = [id for id, box in game.spec.boxes.items() if box.kind == "cup"]
        self.face_size = SHARPNESS * game.spec.art.counter_size
        self.setups = [self._set_up(scenario) for scenario in game.scenarios.values()]
        statuses = [
            _marker(f"status:{id}", it.name or id, unlimited=True) for id, it in game.spec.statuses.items()
        ]
        self.unlimited = [*(it for it in game.counters.values() if it.unlimited), *statuses]
        self.track_markers = [
            _marker(f"track:{n}", it.title, TRACK_MARKER) for n, it in enumerate(self.setups[0].tracks)
        ]
        self.track_sheet = TrackSheet(self.setups[0].tracks, self.layout.pitch)
        self.throws = [throw(dice.name or id, dice) for id, dice in game.spec.dice.items()]
        self.hands = list(dict.fromkeys((it.dice, it.sides) for it in self.throws))
        """How many dice of how many sides; rolls that need the same share them."""

    def _set_up(self, scenario: Scenario) -> Setup:
        game, placements = self.game, scenario.placements
        stacks: dict[Pixel, list[Piece]] = {}
        cups: dict[str, list[Piece]] = {id: [] for id in self.cups}
        for at, point in zip(placements, self._points(placements), strict=True):
            pile = cups[str(at.place)] if at.place in cups else stacks.setdefault(point, [])
            pile.append(Piece(game.counters[at.counter], at.losses, at.arrives))
        for stack in stacks.values():
            stack.sort(key=lambda piece: piece.counter.kind != "marker")
        placed = {at.counter for at in placements}
        spares = [it for it in game.counters.values() if it.id not in placed and not it.unlimited]
        name = scenario.spec.name or scenario.id
        return Setup(scenario.id, name, scenario, stacks, cups, spares, tracks(game, scenario))

    def _points(self, placements: tuple[Placement, ...]) -> Iterator[Pixel]:
        filled: Tally[str] = Tally()
        for at in placements:
            if isinstance(at.place, str):
                yield self.layout.slot(at.place, filled[at.place])
                filled[at.place] += 1
            else:
                yield self.layout.centre(at.place)

    @cached_property
    def map(self) -> Picture:
        return self.art.map()

    @cached_property
    def charts(self) -> list[Chart]:
        return self.art.charts()

    def tracks_picture(self) -> Picture:
        return self.art.custom(draw_tracks, self.track_sheet)

    def cover(self, size: int) -> Picture:
        return self.art.part(self.map, self.cover_area(), size, "png")

    def cover_area(self) -> Rect:
        """A square of the map, around the middle of the first scenario's counters."""
        frame, places = self.layout.frame, (at.place for at in self.setups[0].scenario.placements)
        points = [self.layout.centre(place) for place in places if not isinstance(place, str)]
        side = min(frame.width, frame.height, 10 * self.layout.dy)
        x, y = (median_low(axis) - side // 2 for axis in zip(*points or [frame.centre], strict=True))
        x, y = max(frame.x, min(x, frame.right - side)), max(frame.y, min(y, frame.bottom - side))
        return Rect(x, y, side, side)


def tiles(picture: Picture, longest: int) -> list[Rect]:
    """As few equal parts as will do."""

    def spans(length: int) -> list[tuple[int, int]]:
        step = ceil(length / ceil(length / longest))
        return [(start, min(step, length - start)) for start in range(0, length, step)]

    areas = product(spans(picture.height), spans(picture.width))
    return [Rect(x, y, wide, tall) for (y, tall), (x, wide) in areas]


def throw(name: str, dice: Dice) -> Throw:
    """Every result stays equally likely.

    >>> print(throw("Combat", Dice(faces=10, lowest=0)))
    Combat: 1d10; read 10 as 0
    """
    sides = next((sides for sides in REAL_DICE if sides >= dice.faces), 100)
    advice = ["read each pair as tens and units, from 1 to 100"] * (sides == 100)
    advice += [f"roll again on more than {dice.faces}"] * (sides > dice.faces)
    if dice.lowest == 0:
        advice.append(f"read {dice.faces} as 0")
    elif dice.lowest != 1:
        advice.append(f"count each die {dice.lowest - 1:+}")
    count, sides = (2 * dice.count, 10) if sides == 100 else (dice.count, sides)
    return Throw(name, count, sides, "; ".join(advice))


def _marker(id: str, name: str, *tags: str, unlimited: bool = False) -> Counter:
    return Counter(id, name, "marker", type="text", tags=tags, unlimited=unlimited)
