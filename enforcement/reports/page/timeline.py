"""The table after each step, as pictures in places. What a player could not see never enters it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import PurePath

from enforcement import events
from enforcement.events import Event, Transcript
from enforcement.secrecy import Veil
from enforcement.wording import listed, plural
from gamecore.binding.protocol import declaration_name, dice_name, lapsing, moment_name, value_name
from gamecore.layout import Layout
from gamecore.model import Counter, Place
from gamecore.scenery import Scenery

Frame = tuple[int, int, int, str, list[tuple[str, list[int]]], list[str]]
"""File, step, moment, caption, the new pictures of each place that changed, and the places of a drag."""


class Timeline:
    def __init__(self, transcript: Transcript, scenery: Scenery, *, reveal: bool) -> None:
        self.game, position = transcript.game, transcript.position
        self.scenery, self._veil = scenery, None if reveal else Veil(transcript)
        self.pictures: dict[tuple[str, str], int] = {}
        """The number of each address and name."""
        self.files: dict[str, int] = {}
        self.moment = position.moment
        self._losses = dict(position.losses)
        self._marks = defaultdict(frozenset, position.statuses)
        self._places: dict[str, Place | None] = dict(position.places)
        self._piles: dict[Place, list[Counter]] = defaultdict(list)
        for id, place in position.places.items():
            self._piles[place].append(self.game.counters[id])
        self.frames: list[Frame] = [
            (0, 0, self.moment, "The position at the start", self._show(self._piles), [])
        ]
        for (file, step), happened in groupby(transcript.events, lambda event: (event.file, event.step)):
            self._add(self.files.setdefault(file, len(self.files)), step, happened)

    def _add(self, file: int, step: int, happened: Iterable[Event]) -> None:
        touched: list[Place | None] = []
        captions, drag = [], list[Place | None]()
        for event in happened:
            if isinstance(event, events.Move):
                drag = [self._places.get(event.units[0]), event.to]
            if self._veil:
                masked = set(self._veil.masked)
                self._veil.follow(event)
                touched += map(self._places.get, masked ^ self._veil.masked)
            captions.append(self._caption(event))
            touched += self._follow(event)
        changes = self._show(dict.fromkeys(filter(None, touched)))
        ends = [self.game.place_id(place) for place in drag if place]
        self.frames.append((file, step, self.moment, "; ".join(filter(None, captions)), changes, ends))

    def _follow(self, event: Event) -> Iterator[Place | None]:
        """Yields the places that look different."""
        if isinstance(event, events.PhaseChange):
            self.moment = event.moment
            lapsed = lapsing(self.game, event.moment)
            for id in [id for id, marks in self._marks.items() if marks & lapsed] if lapsed else ():
                self._marks[id] -= lapsed
                yield self._places.get(id)
        if isinstance(event, (events.StepChange, events.Correction)):
            self._losses[event.unit] = event.losses
            yield self._places.get(event.unit)
        if isinstance(event, events.StatusChange):
            others = self._marks[event.unit] - {event.status}
            self._marks[event.unit] = others | {event.status} if event.on else others
            yield self._places.get(event.unit)
        if isinstance(event, (events.Move, events.Correction)):
            ids, to = (
                (event.units, event.to) if isinstance(event, events.Move) else ((event.unit,), event.place)
            )
            for counter in map(self.game.counters.__getitem__, ids):
                if start := self._places.get(counter.id):
                    self._piles[start].remove(counter)
                    yield start
                self._places[counter.id] = to
                if to:
                    self._piles[to].append(counter)
            yield to

    def _is_hidden(self, counter: Counter) -> bool:
        return self._veil is not None and self._veil.hides(counter.id)

    def _show(self, places: Iterable[Place]) -> list[tuple[str, list[int]]]:
        """Hidden counters go at the bottom, so that their order tells nothing."""
        piles = ((place, sorted(self._piles[place], key=self._is_hidden, reverse=True)) for place in places)
        return [(self.game.place_id(place), list(map(self._picture, pile))) for place, pile in piles]

    def _picture(self, counter: Counter) -> int:
        if self._is_hidden(counter):
            picture = self.scenery.back(counter), ""
        else:
            statuses = self.game.spec.statuses
            marks = "".join(f"\n{statuses[id].name or id}" for id in sorted(self._marks.get(counter.id, ())))
            picture = self.scenery.face(counter, self._losses.get(counter.id, 0)), counter.name + marks
        return self.pictures.setdefault(picture, len(self.pictures))

    def _names(self, ids: Iterable[str]) -> str:
        counters = [self.game.counters[id] for id in ids]
        seen = [counter.name for counter in counters if not self._is_hidden(counter)]
        unseen = len(counters) - len(seen)
        return listed([*seen, *([plural(unseen, "hidden counter")] if unseen else [])])

    def _caption(self, event: Event) -> str:
        game = self.game
        match event:
            case events.Move(units, to):
                return f"{self._names(units)} to {game.place_name(to) if to else 'the margin'}"
            case events.StepChange(unit, losses):
                change = losses - self._losses.get(unit, 0)
                verb = "loses" if change > 0 else "regains"
                return f"{self._names([unit])} {verb} {plural(abs(change), 'step')}"
            case events.StatusChange(unit, status, on):
                name = game.spec.statuses[status].name or status
                return f"{self._names([unit])}: {name} {'on' if on else 'off'}"
            case events.Declaration(command, units, choice):
                return ": ".join(filter(None, (declaration_name(game, command, choice), self._names(units))))
            case events.Roll(dice, values):
                return f"{dice_name(dice, game.spec.dice[dice])}: {', '.join(map(str, values))}"
            case events.ValueChange(name, value):
                return f"{value_name(game, name)} set to {value}"
            case events.PhaseChange():
                return "The phase begins"
        return ""

    def addresses(self) -> list[str]:
        return list(dict.fromkeys(address for address, _ in self.pictures))

    def for_the_page(self) -> dict[str, object]:
        game, layout = self.game, Layout(self.game)
        addresses = {address: at for at, address in enumerate(self.addresses())}
        corners = game.grid.corners(first := next(iter(game.grid.names)))
        x, y = layout.centre(first)
        return {
            "size": (layout.width, layout.height),
            "counter": game.spec.art.counter_size,
            "outline": [(round(px - x), round(py - y)) for px, py in map(layout.pixel, corners)],
            "hexes": {name: layout.centre(hex) for hex, name in game.grid.names.items()},
            "boxes": {
                id: [layout.slot(id, n) for n in range(math.prod(layout.slots(id)))] for id in layout.boxes
            },
            "moments": [(moment.turn, moment_name(game, moment)) for moment in game.moments],
            "pictures": [(addresses[address], name) for address, name in self.pictures],
            "files": [PurePath(file).name for file in self.files],
            "frames": self.frames,
        }
