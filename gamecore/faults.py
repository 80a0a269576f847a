"""Faults in game data, collected so that one run reports them all."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct

from gamecore.errors import InputError
from gamecore.phrases import counted


class Spot(Struct, frozen=True, gc=False):
    file: str
    line: int = 0


class DataFault(NamedTuple):
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.line else f"{self.file}: {self.message}"


class FaultyGame(InputError):
    """A game that cannot be used until its faults are mended."""

    def __init__(self, game: str, faults: list[DataFault]) -> None:
        count = counted(len(faults), "fault")
        super().__init__(game, "\n  ".join([f"the game data has {count}:", *map(str, faults)]))
        self.args = game, faults
        self.faults = faults


class Faults(list[DataFault]):
    MOST_SUGGESTIONS = 200

    def add(self, spot: Spot, message: str) -> None:
        self.append(DataFault(spot.file, spot.line, message))

    def unknown(self, spot: Spot, what: str, name: str, known: Collection[str]) -> None:
        fix = suggestion(name, known) if len(self) < self.MOST_SUGGESTIONS else "check its spelling"
        self.add(spot, f"unknown {what} {name!r}; {fix}" if name else f"the {what} is missing; {fix}")


def suggestion(name: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(name.lower(), known, n=1):
        return f"did you mean {close[0]!r}?"
    if not known:
        return "the game declares none"
    return f"use one of: {', '.join(sorted(known)[:12])}{', ...' * (len(known) > 12)}"
