"""The sides, counters and sequence of a game that is made from a module alone."""

import re
from collections import Counter as Tally

from exporter.importer.clock import Clock
from exporter.importer.counters import Unit, art_of, names_side
from exporter.importer.draft import Draft, Ids, one_line, slug, toml_table
from gamecore.amounts import number
from gamecore.foreign import UNKNOWN_TERRAIN
from gamecore.phrases import counted

MOST_VALUES = 30
MOVEMENT = "movement"
_COLUMNS = ("id", "name", "kind", "faction", "type", "size", "steps", "tags")
_TAKEN_COLUMNS = (*_COLUMNS, "label", "unlimited", "art", "origin", "notes", "remove", "prohibited")
_MOVEMENT_NAMES = re.compile(r"(movement|move)-?(allowance|factor|points)?|m[afp]")
_ACTIVITIES = {"move": r"\bmov", "attack": r"combat|attack|assault|battle", "setup": r"set-?\s?up|deploy"}
_RULES = """\
# The module holds no rules. Take the # from the lines of each rule that you want checked, and put in the
# rulebook's numbers and sections. A rule that stays behind its # accuses nobody. Enter the terrain chart
# before the movement rule: until the map is complete, a move is measured by the chart's cheapest cost.

# [rules.movement]
# allowance = "movement"
# origin = "printed 5.1"

# [rules.zoc]
# origin = "printed 6.1"

# [rules.stacking]
# limit = 3
# origin = "printed 7.1"
"""


def write_sides(draft: Draft, seats: list[str]) -> dict[str, str]:
    """Returns each side's name by its id."""
    ids = Ids("side", ["all", "unit", "marker", "chit"])
    sides = {ids.new(seat): seat for seat in seats or ["First", "Second"]}
    if not seats:
        draft.next_steps.append("The module names no sides: rename the two in game.toml.")
    draft.settings.append(toml_table("[sides]", {id: {"name": one_line(name)} for id, name in sides.items()}))
    unknown = {"name": "Not entered yet", "cost": 1, "origin": "stand-in"}
    draft.settings.append(toml_table("[terrain]", {UNKNOWN_TERRAIN: unknown}))
    return sides


def is_number(text: str) -> bool:
    try:
        number(text)
    except ValueError:
        return False
    return True


def write_counters(draft: Draft, units: list[Unit], sides: dict[str, str]) -> None:
    columns = _value_columns(draft, units)
    numeric = {name: all(is_number(it.properties.get(name) or "0") for it in units) for name in columns}
    values: dict[str, object] = {MOVEMENT: {"name": "Movement allowance"}}
    for name, id in columns.items():
        values[id] = {"name": one_line(name)} | ({} if numeric[name] else {"type": "text"})
    draft.settings.append(toml_table("[values]", values))
    shared = set.intersection(*(set(unit.groups) for unit in units)) if units else set()
    tags = {group: slug(group) for unit in units for group in unit.groups if group not in shared}
    reserved = {"", "unit", "marker", "chit", *sides}
    rows = []
    for unit in units:
        side = unit.side(sides)
        if not side and not unit.is_marker:
            draft.leave_out(
                "The sides of pieces, which are markers until counters.csv gives them one", unit.name
            )
        rows.append(
            {
                "id": unit.id,
                "name": unit.name,
                "kind": "unit" if side and not unit.is_marker else "marker",
                "faction": side,
                "steps": len(unit.faces),
                "tags": " ".join(
                    dict.fromkeys(tags[it] for it in unit.groups if tags.get(it, "") not in reserved)
                ),
                **{
                    id: one_line(unit.properties.get(name, "")).replace("|", "/")
                    for name, id in columns.items()
                },
                "art": art_of(draft, unit),
                "origin": draft.origin,
            }
        )
    draft.add_table("counters.csv", (*_COLUMNS, *values, "art", "origin"), rows)
    count = sum(row["kind"] == "unit" for row in rows)
    draft.carried.append(f"{counted(count, 'unit')} and {counted(len(rows) - count, 'marker')}")


def _value_columns(draft: Draft, units: list[Unit]) -> dict[str, str]:
    """The column for each of the commonest properties."""
    counts = Tally(name for unit in units for name, value in unit.properties.items() if value.strip())
    ids, columns = Ids("value", [MOVEMENT, *_TAKEN_COLUMNS]), dict[str, str]()
    for name, _ in counts.most_common():
        if len(columns) == MOST_VALUES:
            draft.leave_out(f"Properties of pieces beyond the commonest {MOST_VALUES}", name)
            continue
        moves = _MOVEMENT_NAMES.fullmatch(slug(name)) and MOVEMENT not in columns.values()
        moves = moves and all(is_number(unit.properties.get(name) or "0") for unit in units)
        columns[name] = MOVEMENT if moves else ids.new(name)
    return columns


def write_sequence(draft: Draft, clock: Clock, sides: dict[str, str]) -> None:
    names = {"turn_names": clock.turn_names} if clock.turn_names else {}
    origin = draft.origin if clock.tracker else "stand-in"
    draft.settings.append(toml_table("[sequence]", {"turns": clock.turns, **names, "origin": origin}))
    ids = Ids("phase")
    for reading, name in clock.phase_names.items():
        assert clock.tracker
        id = clock.tracker.phases[reading] = ids.new(name)
        owners = [side for side in sides if names_side(slug(name).split("-"), sides[side])]
        does = [activity for activity, words in _ACTIVITIES.items() if re.search(words, name, re.IGNORECASE)]
        phase = {"id": id, "name": name, "side": owners[0] if len(owners) == 1 else "", "does": does}
        draft.settings.append(toml_table("[[sequence.phases]]", phase))
    if clock.phase_names:
        draft.next_steps.append(
            "Check each phase's `side` and `does` in game.toml: they are guessed from its name."
        )
    else:
        draft.settings.append(
            toml_table("[[sequence.phases]]", {"id": "play", "name": "Play", "does": ["move", "attack"]})
        )


def write_rules(draft: Draft) -> None:
    draft.settings.append(_RULES)
    draft.next_steps += (
        "In counters.csv, check each counter's kind and faction, and fill in its movement.",
        "At the end of game.toml, switch on the rules that you want checked.",
    )
