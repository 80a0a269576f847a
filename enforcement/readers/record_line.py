"""One line of a record, read word by word."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from gamecore.errors import InputError
from gamecore.faults import suggestion
from gamecore.model import Counter, Game, Place

NOWHERE = "nowhere"
_WORD = re.compile(r'(#.*)|["“”]((?:[^"“”]|"")*)["“”]|((?:[^\s,;:#]|:(?=\S))+)')


class Line:
    game: Game

    def __init__(self, file: str, number: int, words: list[str]) -> None:
        self.file, self.number, self.verb = file, number, words[0].lower()
        self.words = words[:0:-1]
        """Those not yet read, last first."""

    def error(self, cause: str) -> InputError:
        return InputError(self.file, cause, f"line {self.number}")

    def dispatch(self, reader: object, what: str) -> Any:
        if method := getattr(reader, f"do_{self.verb.replace('-', '_')}", None):
            return method(self)
        verbs = [name[3:].replace("_", "-") for name in dir(reader) if name.startswith("do_")]
        raise self.error(f"unknown {what} {self.verb[:40]!r}; {suggestion(self.verb[:40], verbs)}")

    def take(self, what: str) -> str:
        if not self.words:
            raise self.error(f"the {what} is missing")
        return self.words.pop()

    def accept(self, word: str) -> bool:
        return bool(self.words and self.words[-1].lower() == word and self.words.pop())

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.error(f"the word {word!r} is missing")

    def end(self) -> None:
        if self.words:
            raise self.error(f"{self.words[-1]!r} is one word too many")

    def one_of(self, what: str, known: Collection[str], word: str | None = None) -> str:
        word = self.take(what) if word is None else word
        if word in known:
            return word
        if found := next((it for it in known if it.lower() == word.lower()), None):
            return found
        raise self.error(f"unknown {what} {word!r}; {suggestion(word, known)}")

    def number_in(self, what: str, low: int, high: int, word: str | None = None) -> int:
        word = self.take(what) if word is None else word
        if re.fullmatch(r"-?[0-9]{1,9}", word) and low <= int(word) <= high:
            return int(word)
        raise self.error(f"the {what} is {word!r}; use a whole number from {low} to {high}")

    def counter(self) -> Counter:
        return self.game.counters[self.one_of("counter", self.game.counters)]

    def counters(self, until: str = "") -> tuple[str, ...]:
        ids = [self.counter().id]
        while self.words and self.words[-1].lower() != until:
            if not self.accept("and"):
                ids.append(self.counter().id)
        return tuple(dict.fromkeys(ids))

    def place(self) -> Place:
        """Any hex of the grid, so that a record can show a move off the edge of its own map."""
        word = self.take("hex or box")
        if any(map(str.isdigit, word)) and (hex := self.game.grid.find(word)):
            return hex
        if not word[:1].isalpha():
            raise self.error(f"hex {word!r} is off the map")
        return self.one_of("hex or box", self.game.spec.boxes, word)

    def place_or_nowhere(self) -> Place | None:
        return None if self.accept(NOWHERE) else self.place()

    def value(self) -> tuple[str, int | str]:
        """A variable or a track, and a value of it."""
        variables, tracks = self.game.spec.variables, self.game.spec.tracks
        name = self.one_of("variable or track", [*variables, *tracks])
        if name in variables:
            return name, self.one_of(name, variables[name].values)
        return name, self.number_in(name, tracks[name].low, tracks[name].high)


def lines_of(text: str, file: str) -> Iterator[Line]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        found = (match for match in _WORD.finditer(line) if match[1] is None)
        if words := [match[3] or match[2].replace('""', '"') for match in found]:
            yield Line(file, number, words)


def quoted(word: str) -> str:
    """A word as a record must spell it."""
    if re.fullmatch(r"[\w.+/-]+", word):
        return word
    return '"' + re.sub(r'["“”]', '""', " ".join(word.split())) + '"'
