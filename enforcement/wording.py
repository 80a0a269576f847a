"""Puts units, places and origins into the words of a finding."""

from collections.abc import Iterable, Sequence

from enforcement.rules import Action, Basis
from gamecore.model import Counter, Game, Place
from gamecore.origin import Origin, parse_origin, weakest
from gamecore.phrases import noun_for

MOST_NAMES = 6


def listed(words: Iterable[str], last: str = "and") -> str:
    """
    >>> listed(["1", "2", "3"])
    '1, 2 and 3'
    """
    *first, final = [*words] or [""]
    return f"{', '.join(first)} {last} {final}" if first else final


def names(units: Sequence[Counter]) -> str:
    return some_of([unit.name for unit in units])


def some_of(words: Sequence[str], separator: str = "") -> str:
    """The first few, and how many more."""
    some = [*words[:MOST_NAMES], *([f"{len(words) - MOST_NAMES} more"] if len(words) > MOST_NAMES else [])]
    return separator.join(some) if separator else listed(some)


def plural(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun_for(count, noun)}"


def hexes(game: Game, places: Iterable[Place]) -> str:
    return ", ".join(map(game.place_name, places))


def side_name(game: Game, side: str) -> str:
    return game.spec.sides[side].name or side


def subject(game: Game, units: Sequence[Counter], action: Action) -> str:
    """Such as "ROK 6th Division, 2915 to 2912"."""
    places = [game.place_name(place) for place in action.places]
    where = f"{places[0]} to {places[-1]}" if len(places) > 1 else "".join(places)
    return ", ".join(filter(None, (names(units), where)))


def _made_up_effects(game: Game) -> list[Origin]:
    """The stand-ins among the costs and shifts, since a path or battle may rest on any of them."""
    spec = game.spec
    effects = (
        parse_origin(entry.origins.get(effect, entry.origin))
        for group in (spec.terrain, spec.features, spec.hexsides)
        for entry in group.values()
        for effect in ("cost", "shift")
        if getattr(entry, effect)
    )
    return [origin for origin in effects if origin.kind == "stand-in"]


def caveats(game: Game, bases: Sequence[Basis], units: Sequence[Counter], action: Action) -> tuple[str, ...]:
    """Names the values behind a finding that are derived or stand-ins."""
    origins = {}
    if "map" in bases:
        on_map = [place for place in action.places if isinstance(place, int)]
        cells = [game.board.origins.get(hex, {}) for hex in on_map]
        origins["the map"] = [it[name] for it in cells for name in ("terrain", "features") if name in it]
        origins["the terrain chart"] = _made_up_effects(game)
    if "counters" in bases:
        for unit in (*units, *getattr(action, "opponents", ())):
            origins[unit.name] = [
                unit.origins[name] for name in ("steps", *unit.values) if name in unit.origins
            ]
    if "table" in bases and (combat := game.spec.rules.combat):
        tables = [game.tables[id] for id in (combat.table, *combat.other_tables)]
        origins["the combat table"] = [cell for it in tables for row in it.origins.values() for cell in row]
    kinds = {thing: weakest(found).kind for thing, found in origins.items() if found}
    supplied = [(game.spec.supplied[id], id) for id in bases if id in game.spec.supplied]
    return (
        *(f"the {parse_origin(rule.origin).kind} rule “{rule.name or id}”" for rule, id in supplied),
        *(
            f"{kind} values for {listed(things)}"
            for kind in ("stand-in", "derived")
            if (things := [thing for thing in kinds if kinds[thing] == kind])
        ),
    )
