"""Finds what tells the time in a module: a turn tracker, or a marker on a track."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from lxml.etree import _Element

from exporter.importer.counters import Unit
from exporter.importer.draft import Draft, one_line, toml_table
from exporter.importer.surfaces import Surface, Window
from gamecore.foreign import TRACKS_FILE
from gamecore.foreign.binding import TRACK_COLUMNS
from gamecore.foreign.schema import TrackerBinding
from gamecore.schema import MOST_TURNS
from gamecore.vassal.commands import whole_number
from gamecore.vassal.grid import Unsupported, flag, number
from gamecore.vassal.modulefile import children
from gamecore.vassal.turns import levels_of, list_items, reading_of, trackers

OPEN_ENDED_TURNS = 100
MOST_PHASES = 200
_TURN_MARKER = re.compile(r"turn(?![a-z])", re.IGNORECASE)
_TURN_SPACE = re.compile(r"(?:game\W*)?(?:turn|gt)\W*([0-9]{1,3})", re.IGNORECASE)


@dataclass
class Clock:
    turns: int = OPEN_ENDED_TURNS
    turn_names: list[str] = field(default_factory=list)
    tracker: TrackerBinding | None = None
    phase_names: dict[str, str] = field(default_factory=dict)
    """What the tracker shows for each reading of its inner levels."""


def read_tracker(draft: Draft) -> Clock:
    usable = [(id, tracker) for id, tracker in trackers(draft.module.root).items() if levels_of(tracker)]
    for _, tracker in usable[1:]:
        draft.leave_out("Further turn trackers", tracker.get("name", ""))
    if not usable:
        return Clock()
    id, tracker = usable[0]
    if len(levels := levels_of(tracker)) > 1:
        draft.leave_out("Turn trackers with several outermost levels", tracker.get("name", ""))
        return Clock()
    items, values = list_items(levels[0]), _values(levels[0])
    binding = TrackerBinding(id=id, first_turn=values.start, step=values.step)
    phases = dict(islice(_inner(levels[0], [], []), MOST_PHASES + 1))
    if len(phases) > MOST_PHASES:
        draft.leave_out("Phases of the turn tracker", f"a turn has more than {MOST_PHASES}")
        phases = {}
    names = [one_line(item) for item in items or ()][:MOST_TURNS]
    return Clock(max(1, min(len(values), MOST_TURNS)), names, binding, phases)


def _values(level: _Element) -> range:
    if (items := list_items(level)) is not None:
        return range(len(items))
    start, step = whole_number(level.get("start", ""), 1), whole_number(level.get("incr", ""), 1) or 1
    last = whole_number(level.get("loopLimit", ""), -1)
    count = (last - start) // step + 1 if flag(level, "loop") else 0
    return range(start, start + step * (min(count, MOST_TURNS) if count > 0 else OPEN_ENDED_TURNS), step)


def _inner(parent: _Element, path: list[tuple[int, str]], names: list[str]) -> Iterator[tuple[str, str]]:
    if path and not levels_of(parent):
        yield reading_of(path), one_line(" ".join(names))
    for index, level in enumerate(levels_of(parent)):
        items = list_items(level)
        for value in _values(level):
            name = f"{level.get('name', '')} {value}" if items is None else items[value]
            yield from _inner(level, [*path, (index, str(value))], [*names, name])


def write_tracks(draft: Draft, windows: list[Window], units: list[Unit], turns: int) -> bool:
    """Binds a turn marker to the zones or regions that are named for turns. Returns whether there are any."""
    markers = {unit.look.name for unit in units if _TURN_MARKER.search(unit.look.name)}
    rows = [
        {"piece": marker, "map": window.name, "x": round(x), "y": round(y), "turn": int(match[1])}
        for marker in (markers if len(markers) == 1 else ())
        for window in windows
        for surface in window.surfaces
        for name, (x, y) in _named_points(surface)
        if (match := _TURN_SPACE.fullmatch(name.strip())) and 1 <= int(match[1]) <= turns
    ]
    draft.add_table(TRACKS_FILE, TRACK_COLUMNS, rows)
    if rows:
        draft.carried.append(f"{len(rows):,} spaces of the turn track")
    return bool(rows)


def _named_points(surface: Surface) -> Iterator[tuple[str, tuple[float, float]]]:
    outline = surface.outline
    if surface.zone is not None:
        yield surface.name, ((outline.left + outline.right) / 2, (outline.top + outline.bottom) / 2)
    for region in [] if surface.grid is None else children(surface.grid, "Region"):
        try:
            point = surface.board.to_map(number(region, "originx", 0), number(region, "originy", 0))
        except Unsupported:
            continue
        yield region.get("name", ""), point


def write_clock(draft: Draft, clock: Clock, moves_a_turn: int) -> None:
    advice = {
        "each_file": 'or "turn" or "phase", if no log holds more than one',
        "moves_a_turn": "how often a unit may move in one turn; 0 if that is not known",
    }
    draft.binding.append(toml_table("[clock]", {"each_file": "any", "moves_a_turn": moves_a_turn}, advice))
    if tracker := clock.tracker:
        settings = {"id": tracker.id, "first_turn": tracker.first_turn, "step": tracker.step}
        draft.binding.append(toml_table("[tracker]", settings, {"first_turn": "what it holds in turn 1"}))
        draft.carried.append(f"the turn tracker, with {len(clock.phase_names) or 'no'} phases")
        if tracker.phases:
            draft.binding.append(toml_table("[tracker.phases]", tracker.phases, clock.phase_names))
