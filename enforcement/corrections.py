"""Finds the changes in a log that a player made and then put right."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from enforcement.events import Event, Move, PhaseChange, Roll, StatusChange, StepChange, ValueChange
from enforcement.state import State

LATEST_CORRECTION = 3
"""The events after a drag in which another to the next hex may put it right."""


class Overruling(NamedTuple):
    at: int
    """The index of the later event."""
    is_back: bool
    """It puts back what was there."""
    was_a_miss: bool
    """The first was a drag that ended beside the hex, or outside the box. Further off, it is a waypoint."""


def corrections(state: State, events: Sequence[Event]) -> dict[int, Overruling]:
    """By the index of each event that a later one overrules, in order."""
    game, start, found = state.game, state.start, dict[int, Overruling]()
    values: dict[tuple[str, ...], object] = {
        **{("place", id): place for id, place in start.places.items()},
        **{("losses", id): start.losses.get(id, 0) for id in game.counters},
        **{("value", name): value for name, value in start.variables.items()},
    }
    cups = {id for id, box in game.spec.boxes.items() if box.kind == "cup"}
    latest: dict[frozenset[tuple[str, ...]], tuple[int, set[object]]] = {}
    for at, event in enumerate(events):
        if isinstance(event, (Roll, PhaseChange)):
            latest.clear()
        if not (change := _change(event)):
            continue
        subjects, value = change
        earlier, was = latest.get(subjects, (at, set()))
        # A record's line with several hexes is a path that was meant, and a draw from a cup has been seen.
        if events[earlier].step != event.step and not (value in cups and not cups.isdisjoint(was)):
            is_miss = _is_a_miss(state, events[earlier], event, at - earlier)
            if was == {value} or is_miss or (at == earlier + 1 and _goes_on(state, event)):
                found[earlier] = Overruling(at, was == {value}, is_miss)
        old: set[object] = {not value} if isinstance(event, StatusChange) else set(map(values.get, subjects))
        latest[subjects] = at, old
        values.update(dict.fromkeys(subjects, value))
    return dict(sorted(found.items()))


def _is_a_miss(state: State, first: Event, second: Event, apart: int) -> bool:
    if not (isinstance(first, Move) and isinstance(second, Move)):
        return False
    if isinstance(first.to, int) and isinstance(second.to, int):
        return apart <= LATEST_CORRECTION and state.game.grid.touch(first.to, second.to)
    return apart == 1 and isinstance(second.to, str) and not isinstance(first.to, int)


def _goes_on(state: State, event: Event) -> bool:
    return isinstance(event, ValueChange) or (isinstance(event, Move) and not state.is_grave(event.to))


def _change(event: Event) -> tuple[frozenset[tuple[str, ...]], object] | None:
    """What an event sets, and to what."""
    match event:
        case Move(units, to):
            return frozenset(("place", id) for id in units), to
        case StepChange(unit, losses):
            return frozenset([("losses", unit)]), losses
        case StatusChange(unit, status, on):
            return frozenset([("status", unit, status)]), on
        case ValueChange(name, value):
            return frozenset([("value", name)]), value
    return None
