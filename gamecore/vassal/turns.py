"""The text of a turn tracker. A log holds only numbers; the names of phases are in the module."""

from collections.abc import Sequence

from lxml.etree import _Element

from gamecore.vassal.commands import whole_number
from gamecore.vassal.formats import can_fill, fill
from gamecore.vassal.modulefile import children, class_name
from gamecore.vassal.sequence import decode

_LEVELS = ("CounterTurnLevel", "ListTurnLevel")
_LEVEL_FIELDS = [f"level{depth}" for depth in range(1, 16)]


def trackers(root: _Element) -> dict[str, _Element]:
    """By the ids that logs give them."""
    found = root.iter("VASSAL.build.module.turn.TurnTracker")
    return {f"TurnTracker{index}": element for index, element in enumerate(found)}


def levels_of(parent: _Element) -> list[_Element]:
    return children(parent, *_LEVELS)


def list_items(level: _Element) -> list[str] | None:
    """None for a level that counts."""
    return decode(level.get("list", ""), ",") if class_name(level) == "ListTurnLevel" else None


def read_state(state: str) -> list[tuple[int, str]]:
    """From the outermost level inwards: which of the levels at that depth is active, and its number."""
    active, *states = decode(state, "|")
    path: list[tuple[int, str]] = []
    while 0 <= (index := whole_number(active)) < len(states) and len(path) < len(_LEVEL_FIELDS):
        fields = decode(states[index], ";")
        path.append((index, fields[0]))
        active, states = "".join(fields[1:2]), fields[4:]
    return path


def reading_of(path: Sequence[tuple[int, str]]) -> str:
    """
    >>> reading_of([(0, "3"), (1, "2")])
    '3 1:2'
    """
    return " ".join(f"{index}:{value}" if index else value for index, value in path)


def turn_text(root: _Element, tracker_id: str, state: str) -> str | None:
    """What the tracker shows, or None if the module lacks it. A format that needs the engine is ignored."""
    level = tracker = trackers(root).get(tracker_id)
    if level is None or tracker is None:
        return None
    texts = []
    for index, value in read_state(state):
        if index >= len(levels := levels_of(level)):
            break
        level = levels[index]
        if (items := list_items(level)) is not None:
            value = dict(enumerate(items)).get(whole_number(value), "")
        template = level.get("turnFormat", "$value$")
        texts.append(fill(template, {"value": value}) if can_fill(template, "value") else value)
    template = tracker.get("turnFormat", "$level1$ $level2$ $level3$ $level4$")
    if not can_fill(template, *_LEVEL_FIELDS):
        return " ".join(texts)
    return fill(template, dict(zip(_LEVEL_FIELDS, texts + [""] * len(_LEVEL_FIELDS), strict=False))).strip()
