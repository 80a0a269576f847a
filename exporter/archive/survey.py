"""Lists duplicate art, unused pictures and missing backs. It only reads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from exporter.archive.collection import Collection, Item, Location
from exporter.archive.faces import pair_backs
from exporter.archive.likeness import candidates, first_original, take_print

_MOST_PLACES = 5


@dataclass
class Listed:
    game: str
    name: str
    found_in: str
    width: int
    height: int
    sha256: str
    uses: list[str]


@dataclass
class Survey:
    pictures: int
    identical: list[list[Listed]]
    """Groups with the same bytes."""
    look_alike: list[list[Listed]]
    """Groups that show the same thing in different files; the best copy is first."""
    unused: list[Listed]
    missing_backs: list[Listed]
    notes: list[str]
    problems: list[str]

    @property
    def found(self) -> bool:
        return bool(self.identical or self.look_alike or self.unused or self.missing_backs or self.problems)


def survey_art(sources: Iterable[Location]) -> Survey:
    with Collection(sources) as collection:
        prints = dict(collection.each(take_print, "Reading"))
        same: dict[str, list[Item]] = defaultdict(list)
        for item, taken in prints.items():
            same[taken.sha256].append(item)
        distinct = [items[0] for items in same.values()]
        likely = {
            distinct[copy]: [distinct[at] for at in originals]
            for copy, originals in sorted(candidates([prints[item] for item in distinct]).items())
        }
        checks = collection.each(
            first_original, "Comparing", list(likely), lambda item: ([it.read() for it in likely[item]],)
        )
        originals = {item: likely[item][at] for item, at in checks if at is not None}
    families: dict[Item, list[Item]] = {}
    for copy, best in originals.items():
        while best in originals:
            best = originals[best]
        families.setdefault(best, [*same[prints[best].sha256]]).extend(same[prints[copy].sha256])

    def listed(items: Iterable[Item]) -> list[Listed]:
        return [
            Listed(
                *it.record.key,
                it.record.found_in,
                *prints[it].size,
                prints[it].sha256,
                [f"{use.module}: {use.place}" for use in it.uses if use.place],
            )
            for it in items
        ]

    backs = pair_backs([item.record for item in collection.items])
    return Survey(
        len(prints),
        [listed(items) for items in same.values() if len(items) > 1],
        [listed(items) for items in families.values()],
        listed(it for it in prints if it.uses and not any(use.place for use in it.uses)),
        listed(it for it in prints if it.record.face == "front" and it.record.key not in backs),
        collection.notes,
        collection.problems,
    )


def survey_lines(found: Survey, every_use: bool = False) -> Iterator[str]:
    def lines(pictures: list[Listed]) -> Iterator[str]:
        for it in pictures:
            yield f"  {it.name} ({it.width} x {it.height}, from {it.found_in})"
            shown = it.uses if every_use else it.uses[:_MOST_PLACES]
            yield from (f"      used in {use}" for use in shown)
            if len(shown) < len(it.uses):
                yield f"      and {len(it.uses) - len(shown)} more places; --every-use lists them"

    for heading, groups in (
        ("Identical:", found.identical),
        ("Look alike:", found.look_alike),
        ("Not used by their module:", [found.unused]),
        ("Fronts with no back:", [found.missing_backs]),
    ):
        for group in filter(None, groups):
            yield from (heading, *lines(group), "")
    repeats = sum(len(group) - 1 for group in found.identical)
    yield (
        f"Pictures: {found.pictures}. Identical repeats: {repeats}. "
        f"Look-alike groups: {len(found.look_alike)}. "
        f"Unused: {len(found.unused)}. Missing backs: {len(found.missing_backs)}."
    )
