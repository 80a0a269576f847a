"""Recognises a module's pieces, though a log may come from another version of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gamecore.vassal.image_uses import trait_images
from gamecore.vassal.pieces import Piece, Trait
from gamecore.vassal.sequence import decode

NO_NAME = "(no name)"
LAYERS = ("emb;", "emb2;")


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

    def losses(self, piece: Piece, properties: Mapping[str, str]) -> int:
        if len(self.faces) < 2:
            return 0
        shown = {picture_key(picture) for picture in shown_pictures(piece, properties)}
        return max((self.faces.index(face) for face in shown.intersection(self.faces) if face), default=0)


class Look(NamedTuple):
    """What a piece keeps however it is moved or turned."""

    name: str
    gpid: str
    pictures: frozenset[str]

    @classmethod
    def of(cls, traits: Sequence[Trait]) -> "Look":
        basic = traits[-1]
        drawn = [basic, *(trait for trait in traits if trait.type.startswith(LAYERS))]
        pictures = frozenset(picture_key(it.image) for trait in drawn for it in trait_images(trait))
        return cls(basic.field(4).strip() or NO_NAME, "".join(decode(basic.state, ";")[3:4]), pictures)


def name_key(name: str) -> str:
    """Ignores case, spacing, and the apostrophe that keeps a name from being a formula."""
    return " ".join(name.casefold().split()).lstrip("'")


def picture_key(name: str) -> str:
    return name.replace("|", "_").strip().lstrip("'")


def shown_pictures(piece: Piece, properties: Mapping[str, str]) -> list[str]:
    traits = piece.traits()
    layers = zip((it for it in traits if it.type.startswith(LAYERS)), piece.layers(properties), strict=True)
    levels = (it.image for trait, layer in layers for it in trait_images(trait) if it.level == layer.level)
    return [traits[-1].field(3), *levels]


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
