"""What an opponent cannot see: masked counters, the contents of cups, and units under the top of a stack."""

from collections import defaultdict, deque

from enforcement.events import Correction, Event, Masking, Move, Restacking, Transcript
from gamecore.model import Place


class Veil:
    """Give `follow` each event of the transcript in turn, and ask `hides` at any point."""

    def __init__(self, transcript: Transcript) -> None:
        self._game = game = transcript.game
        self._cups = {id for id, box in game.spec.boxes.items() if box.kind == "cup"}
        self._covers: dict[str, deque[Masking | Restacking]] = defaultdict(deque)
        for cover in transcript.covers:
            self._covers[cover.file].append(cover)
        self._file = next(iter(self._covers), "")
        self._places: dict[str, Place | None] = {}
        self._stacks: dict[Place | None, list[str]] = defaultdict(list)
        self.masked: set[str] = set()
        for id, place in transcript.position.places.items():
            self._put(id, place)
        first = transcript.events[0].file if transcript.events else self._file
        self._uncover(first, 0)

    def follow(self, event: Event) -> None:
        if event.file != self._file:
            self._uncover(self._file, None)
        self._uncover(event.file, event.step - 1)
        if isinstance(event, Move):
            for id in event.units:
                self._put(id, event.to)
        elif isinstance(event, Correction):
            self._put(event.unit, event.place)
        self._uncover(event.file, event.step)

    def finish(self) -> None:
        """Takes in what came after the last event."""
        for file in self._covers:
            self._uncover(file, None)

    def hides(self, id: str) -> bool:
        return id in self.masked or self._places.get(id) in self._cups or self.covers(id)

    def covers(self, id: str) -> bool:
        """Whether the unit lies under another, in a game in which stacks may not be inspected."""
        place = self._places.get(id)
        stack = self._stacks[place]
        return self._game.spec.hidden_stacks and isinstance(place, int) and id in stack[:-1]

    def hidden(self) -> set[str]:
        return set(filter(self.hides, self._places))

    def _put(self, id: str, place: Place | None) -> None:
        if self._game.counters[id].kind == "unit":
            if id in self._places:
                self._stacks[self._places[id]].remove(id)
            self._stacks[place].append(id)
        self._places[id] = place

    def _uncover(self, file: str, step: int | None) -> None:
        """Takes in the covers of a file up to a step, or all of them."""
        self._file, waiting = file, self._covers.get(file)
        while waiting and (step is None or waiting[0].step <= step):
            cover = waiting.popleft()
            if isinstance(cover, Masking):
                (self.masked.add if cover.on else self.masked.discard)(cover.unit)
            else:
                for id in cover.units:
                    self._put(id, self._places.get(id))
