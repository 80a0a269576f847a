"""Binds a module to a game whose rules exist already, leaving out that game's guessed data."""

import re
from collections import defaultdict
from collections.abc import Iterable

from exporter.importer.board import HexMap
from exporter.importer.clock import Clock
from exporter.importer.counters import Unit, art_of, names_side
from exporter.importer.draft import Draft, slug, toml_table
from exporter.importer.new_game import is_number
from gamecore.amounts import PROHIBITED, number
from gamecore.errors import InputError
from gamecore.foreign import PIECES_FILE, UNKNOWN_TERRAIN
from gamecore.model import Counter, Game
from gamecore.sheets import CLEARED

_ORDINAL = re.compile(r"(?<=[0-9])(st|nd|rd|th)\b")


def _words(*texts: str) -> set[str]:
    return {word for text in texts for word in re.findall(r"[a-z]+|[0-9]+", _ORDINAL.sub("", text.lower()))}


def replaced_files(base: Game) -> list[str]:
    setups = (f"scenarios/{name}" for scenario in base.scenarios.values() for name in scenario.spec.setup)
    return ["hexes.csv", "hexsides.csv", *dict.fromkeys(setups)]


def write_map(draft: Draft, base: Game, hex_map: HexMap) -> None:
    """Only the rulebook's own hex numbers stay: those of regions and set-ups."""
    grid = hex_map.grid
    for id, region in base.spec.regions.items():
        for name in re.split(r"[\s,]+|\.\.", region.hexes):
            if name and grid.find(name) not in hex_map.hexes:
                cause = (
                    f"its map has no hex {name}, which the rules of {base.id} name for {region.name or id}"
                )
                raise InputError(draft.module.name, f"{cause}; is this the same game, and the right --board?")
        if not region.hexes:
            draft.next_steps.append(f"Mark the hexes of the region {id} ({region.name or id}) on the map.")
    costs = (
        it.cost.values() if isinstance(it.cost, dict) else [it.cost] for it in base.spec.terrain.values()
    )
    least = min((number(cost) for group in costs for cost in group if cost != PROHIBITED), default=1)
    unknown = {"name": "Not entered yet", "cost": str(least), "origin": "stand-in"}
    draft.settings.append(toml_table("[terrain]", {UNKNOWN_TERRAIN: unknown}))
    draft.add_table("hexsides.csv", ("hex", "neighbour", "feature", "origin"), [])
    for name in replaced_files(base)[2:]:
        draft.add_table(name, ("counter", "place", "origin"), [])
    draft.leave_out("Set-ups", "each log is judged from its own starting position")


def match_counters(base: Game, units: Iterable[Unit]) -> dict[Unit, Counter]:
    """Pairs a piece and a counter that fit each other better than either fits any other."""
    by_number: dict[frozenset[str], list[Counter]] = defaultdict(list)
    own_words: dict[Counter, set[str]] = {}
    for counter in base.counters.values():
        by_number[frozenset(filter(str.isdigit, _words(counter.name)))].append(counter)
        own_words[counter] = _words(counter.id, counter.name, counter.faction)
    factions = {id: _words(id, it.name) for id, it in base.spec.factions.items()}
    suitors: dict[Counter, list[tuple[float, Unit]]] = defaultdict(list)
    for unit in units:
        name = _words(unit.name)
        words = name | _words(*unit.groups, *unit.properties.values())
        named = {id for id, needed in factions.items() if needed <= words}
        scores: dict[float, list[Counter]] = defaultdict(list)
        for counter in by_number[numbers := frozenset(filter(str.isdigit, name))]:
            shared = own_words[counter] & (name - ({counter.size, counter.type} - {counter.id}))
            clear = name <= own_words[counter] or numbers or _words(counter.name) <= words
            if (
                shared
                and clear
                and (not named or counter.faction in named or counter.faction not in factions)
            ):
                scores[len(own_words[counter] & words) + (_words(counter.name) == name)].append(counter)
        if scores and len(best := scores[max(scores)]) == 1:
            suitors[best[0]].append((max(scores), unit))
    pairs: dict[Unit, Counter] = {}
    for counter, rivals in suitors.items():
        top = max(score for score, _ in rivals)
        winners = [unit for score, unit in rivals if score == top]
        if len({(unit.look.name, unit.faces) for unit in winners}) == 1:
            pairs |= dict.fromkeys(winners, counter)
    return pairs


def write_counters(draft: Draft, base: Game, units: list[Unit]) -> None:
    """Gives each unit the id of its counter. A value that is not printed comes from the module, or goes."""
    pairs, rows = match_counters(base, units), dict[str, dict[str, object]]()
    for counter in base.counters.values():
        if guessed := [name for name in counter.values if counter.origins[name].kind != "printed"]:
            rows[counter.id] = {"id": counter.id, "origin": draft.origin} | dict.fromkeys(guessed, CLEARED)
    for unit in units:
        if (found := pairs.get(unit)) is None:
            if not unit.is_marker:
                draft.leave_out(
                    f"Pieces that match no counter, and are ignored until {PIECES_FILE} names one", unit.name
                )
            continue
        unit.id = found.id
        row = rows.setdefault(found.id, {"id": found.id, "origin": draft.origin})
        steps = found.steps
        if not any(
            found.origins[name].kind == "printed"
            for name in ("steps", *found.values)
            if name in found.origins
        ):
            steps = row["steps"] = len(unit.faces)
        properties = {slug(name): value.split() for name, value in unit.properties.items()}
        for id, value in base.spec.values.items():
            faces = properties.get(id) or properties.get(slug(value.name), [])
            if len(faces) in (1, steps) and all(map(is_number, faces)):
                row[id] = " ".join(faces)
        row["art"] = art_of(draft, unit)
    for counter in base.counters.values():
        if counter.kind == "unit" and counter not in pairs.values():
            draft.leave_out(f"Counters of {base.id} that no piece matches", counter.name)
    draft.add_table("counters.csv", ("id", "steps", *base.spec.values, "art", "origin"), rows.values())
    draft.carried.append(f"{len(pairs):,} of {len(units):,} pieces, matched to counters by name")
    draft.next_steps.append(
        f"Check the counter beside each piece in {PIECES_FILE}, and fill in those that are empty."
    )


def match_seats(base: Game, seats: Iterable[str]) -> dict[str, str]:
    found = {}
    for seat in seats:
        words = slug(seat).split("-")
        initials = "".join(word[:1] for word in words)
        sides = [
            id for id, it in base.spec.sides.items() if id == initials or names_side(words, it.name or id)
        ]
        found[seat] = sides[0] if len(sides) == 1 else ""
    return found


def match_phases(draft: Draft, base: Game, clock: Clock) -> None:
    """Only a phase of the same name will do: a wrong one would accuse players."""
    known = {slug(name): phase.id for phase in base.spec.sequence.phases for name in (phase.id, phase.name)}
    if clock.tracker:
        clock.tracker.phases = {
            reading: known.get(slug(name), "") for reading, name in clock.phase_names.items()
        }
        if not all(clock.tracker.phases.values()):
            draft.next_steps.append("Under [tracker.phases] in binding.toml, give each reading its phase.")


def moves_a_turn(base: Game) -> int:
    """The most phases in which one side may move; those that share a choice count once."""
    phases = [phase for phase in base.spec.sequence.phases if "move" in phase.does]
    return max(
        len({it.choice or it.id for it in phases if it.side in ("", side)}) for side in base.spec.sides
    )
