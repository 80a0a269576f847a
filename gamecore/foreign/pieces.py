"""Recognises a module's pieces, though a log may come from another version of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from gamecore.vassal.image_uses import trait_images
from gamecore.vassal.pieces import Trait, read_layer, trait_properties
from gamecore.vassal.sequence import decode

NO_NAME = "(no name)"
LAYERS = ("emb;", "emb2;")
_FOLLOWS = 22


class PieceRow(NamedTuple):
    """A row of binding/pieces.csv."""

    piece: str
    gpid: str
    faces: tuple[str, ...]
    """The picture shown after each number of lost steps."""
    id: str
    """Tells identical pieces of a set-up apart."""
    counter: str
    """Empty for a piece that the referee is to ignore."""

    def losses(self, traits: Sequence[Trait], properties: Mapping[str, str]) -> int:
        if len(self.faces) < 2:
            return 0
        shown = shown_pictures(traits, properties)
        return max((self.faces.index(face) for face in shown.intersection(self.faces) if face), default=0)


class Look(NamedTuple):
    """What a piece keeps however it is moved or turned."""

    name: str
    gpid: str
    pictures: frozenset[str]

    @classmethod
    def of(cls, traits: Sequence[Trait]) -> "Look":
        basic = traits[-1]
        name, pictures = _drawn(
            basic.type, *[trait.type for trait in traits if trait.type.startswith(LAYERS)]
        )
        return cls(name, "".join(decode(basic.state, ";")[3:4]), pictures)


@lru_cache(maxsize=2**14)
def _drawn(*types: str) -> tuple[str, frozenset[str]]:
    traits = [Trait(trait_type, "") for trait_type in types]
    pictures = frozenset(picture_key(it.image) for trait in traits for it in trait_images(trait))
    return traits[0].field(4).strip() or NO_NAME, pictures


def name_key(name: str) -> str:
    """Ignores case, spacing, and the apostrophe that keeps a name from being a formula."""
    return " ".join(name.casefold().split()).lstrip("'")


def picture_key(name: str) -> str:
    return name.replace("|", "_").strip().lstrip("'")


def shown_pictures(traits: Sequence[Trait], properties: Mapping[str, str]) -> set[str]:
    """`properties` are the global ones."""
    shown = {picture_key(traits[-1].field(3))}
    for trait in traits:
        if trait.type.startswith(LAYERS):
            if (picture := _stored_picture(trait)) is None:
                picture = _picture(trait, {**properties, **trait_properties(traits)})
            shown.add(picture)
    return shown


@lru_cache(maxsize=2**14)
def _stored_picture(layer: Trait) -> str | None:
    """None for a layer that follows a property."""
    return None if layer.field(_FOLLOWS) == "true" else _picture(layer, {})


def _picture(layer: Trait, properties: Mapping[str, str]) -> str:
    level = read_layer(layer, properties).level
    return next((picture_key(it.image) for it in trait_images(layer) if it.level == level), "")


class PieceIndex:
    def __init__(self, rows: Iterable[PieceRow]) -> None:
        self.rows = list(rows)
        self._named: dict[str, set[int]] = defaultdict(set)
        self._pictured: dict[str, set[int]] = defaultdict(set)
        self._numbered: dict[str, set[int]] = defaultdict(set)
        for at, row in enumerate(self.rows):
            self._named[name_key(row.piece)].add(at)
            self._pictured[_front(row)].add(at)
            self._numbered[row.gpid].add(at)
        self._pictured.pop("", None)
        self._numbered.pop("", None)
        self._found: dict[Look, list[PieceRow]] = {}

    def find(self, look: Look) -> list[PieceRow]:
        """The rows for a piece: several if it has copies, and none if it is unknown or ambiguous."""
        if look not in self._found:
            self._found[look] = self._match(look)
        return self._found[look]

    def _match(self, look: Look) -> list[PieceRow]:
        named = self._named.get(name_key(look.name), set())
        numbered = self._numbered.get(look.gpid, set())
        pictured = [self._pictured[picture] for picture in look.pictures if picture in self._pictured]

        def alike(rows: set[int]) -> set[int]:
            return set().union(*(rows & others for others in pictured))

        # A GPID alone proves nothing, as designers renumber them.
        found = alike(named & numbered) or alike(named) or named & numbered or alike(numbered)
        found = found or min(pictured, key=len, default=named)
        for candidates in (found, named):
            rows = [self.rows[at] for at in sorted(candidates)]
            if len({(name_key(row.piece), _front(row)) for row in rows}) == 1:
                return rows
        return []


def _front(row: PieceRow) -> str:
    return next(filter(None, row.faces), "")
