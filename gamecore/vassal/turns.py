"""The text of a turn tracker. A log holds only numbers; the names of phases are in the module."""

from lxml.etree import _Element

from gamecore.vassal.commands import whole_number
from gamecore.vassal.formats import can_fill, fill
from gamecore.vassal.modulefile import children, class_name
from gamecore.vassal.sequence import decode

_LEVELS = ("CounterTurnLevel", "ListTurnLevel")
_LEVEL_FIELDS = [f"level{depth}" for depth in range(1, 16)]


def turn_text(root: _Element, tracker_id: str, state: str) -> str | None:
    """What the tracker shows, or None if the module lacks it. A format that needs the engine is ignored."""
    trackers = root.iter("VASSAL.build.module.turn.TurnTracker")
    tracker = {f"TurnTracker{index}": element for index, element in enumerate(trackers)}.get(tracker_id)
    if tracker is None:
        return None
    active, *states = decode(state, "|")
    texts = []
    levels = children(tracker, *_LEVELS)
    while 0 <= (index := whole_number(active)) < min(len(levels), len(states)):
        level = levels[index]
        fields = decode(states[index], ";")
        value, active, states = fields[0], "".join(fields[1:2]), fields[4:]
        if class_name(level) == "ListTurnLevel":
            value = dict(enumerate(decode(level.get("list", ""), ","))).get(whole_number(value), "")
        template = level.get("turnFormat", "$value$")
        texts.append(fill(template, {"value": value}) if can_fill(template, "value") else value)
        levels = children(level, *_LEVELS)
    template = tracker.get("turnFormat", "$level1$ $level2$ $level3$ $level4$")
    if not can_fill(template, *_LEVEL_FIELDS):
        return " ".join(texts)
    return fill(template, dict(zip(_LEVEL_FIELDS, texts + [""] * len(_LEVEL_FIELDS), strict=False))).strip()
