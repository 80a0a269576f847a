"""Makes counters of a module's pieces: their faces, values and, where the module says, their sides."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from lxml.etree import _Element

from exporter.importer.draft import Draft, Ids, one_line, slug
from gamecore.foreign import PIECES_FILE
from gamecore.foreign.binding import PIECE_COLUMNS
from gamecore.foreign.pieces import LAYERS, NO_NAME, Look, PieceRow, picture_key
from gamecore.loader import MOST_STEPS
from gamecore.vassal.commands import whole_number
from gamecore.vassal.definitions import Definition, Definitions, Expansion, read_traits
from gamecore.vassal.image_uses import trait_images
from gamecore.vassal.pieces import Trait, trait_properties
from gamecore.vassal.sequence import decode

_STEP_WORDS = re.compile(r"step|reduc|loss|flip|strength|deplet|cadre", re.IGNORECASE)
_MARKER_WORDS = re.compile(r"\b(markers?|mkr|chits?|cards?)\b", re.IGNORECASE)


@dataclass(eq=False)
class Unit:
    """A piece of the module, on its way to being a counter."""

    look: Look
    name: str
    faces: tuple[str, ...]
    properties: dict[str, str]
    groups: tuple[str, ...] = ()
    """Its palette tabs, outermost first, and its prototypes."""
    hints: tuple[str, ...] = ()
    """Texts that may name its side, the most telling first."""
    is_layered: bool = False
    id: str = ""
    piece_id: str = ""
    copies: list["Unit"] = field(default_factory=list)
    element: _Element | None = None
    """Where the build file defines it."""

    @property
    def row(self) -> PieceRow:
        return PieceRow(
            self.look.name, self.look.gpid, tuple(map(picture_key, self.faces)), self.piece_id, self.id
        )

    @property
    def is_marker(self) -> bool:
        return any(_MARKER_WORDS.search(text) for text in (self.name, *self.groups))

    def side(self, sides: dict[str, str]) -> str:
        """`sides` holds names by id. Empty unless some hint fits exactly one of them."""
        for hint in self.hints:
            words = slug(hint).split("-")
            if len(fitting := {id for id, name in sides.items() if names_side(words, name)}) == 1:
                return fitting.pop()
        return ""


def names_side(words: Sequence[str], side: str) -> bool:
    """
    >>> names_side(["unit", "allied"], "Allies"), names_side(["redoubt"], "Red")
    (True, False)
    """

    def alike(a: str, b: str) -> bool:
        stem = max(4, len(a) - 2, len(b) - 2)
        return a[:stem] == b[:stem]

    wanted = [word for word in slug(side).split("-") if word not in ("", "player", "side", "the")]
    return bool(wanted) and all(any(alike(word, it) for it in words) for word in wanted)


def unit_of(expansion: Expansion, name: str = "", path: Sequence[str] = ()) -> Unit:
    traits, groups = expansion.traits, (*path, *expansion.prototypes)
    look, properties = Look.of(traits), trait_properties(traits)
    del properties["BasicName"]
    own = [not source for source in expansion.sources]
    layers = [
        (trait, is_own) for trait, is_own in zip(traits, own, strict=True) if trait.type.startswith(LAYERS)
    ]
    faces = _faces(traits[-1].field(3).strip(), layers)
    shown = {it.image for trait, _ in layers for it in trait_images(trait) if it.level == _level(trait)}
    labelled = any(trait.state.strip() for trait in traits if trait.type.startswith("label;"))
    owners = [trait.field(1) for trait in traits if trait.type.startswith("restrict;")]
    name = one_line(name) or one_line(look.name)
    if name == NO_NAME:
        name = one_line(f"{''.join(path[-1:])} piece {faces[0].rpartition('.')[0] or faces[0]}")
    hints = (*properties.values(), *owners, *groups, name)
    return Unit(look, name, faces, properties, groups, hints, labelled or bool(shown - {faces[0]}))


def _level(layer: Trait) -> int:
    return whole_number(decode(layer.state, ";")[0], -1)


def _faces(front: str, layers: list[tuple[Trait, bool]]) -> tuple[str, ...]:
    """The pictures of the layer that seems to show losses: one named so, or else the piece's only own one."""
    named = [(not own, at) for at, (layer, own) in enumerate(layers) if _STEP_WORDS.search(_wording(layer))]
    own_layers = [at for at, (_, own) in enumerate(layers) if own]
    if named or len(own_layers) == 1:
        layer = layers[min(named)[1] if named else own_layers[0]][0]
        pictures = {it.level: it.image for it in trait_images(layer)}
        faces = [pictures.get(level, "") for level in range(1, max(pictures, default=0) + 1)]
        faces = [faces[0] or front, *faces[1:]] if faces and _level(layer) > 0 else [front, *faces]
        if len(faces) <= MOST_STEPS and (named or len(faces) == 2):
            return tuple(faces)
    shown = (it.image for layer, _ in reversed(layers) for it in trait_images(layer))
    return (front or next(shown, ""),)


def _wording(layer: Trait) -> str:
    """Its menu entries, name and level names."""
    fields = decode(layer.type, ";")
    return " ".join(fields[:9] if fields[0] == "emb" else [*fields[:16], *fields[17:20]])


def read_units(draft: Draft, definitions: Definitions) -> list[Unit]:
    """With the pieces that are defined only inside a Replace or Place Marker trait."""
    units = []
    waiting, seen = deque(definitions.pieces), set[str]()
    while waiting:
        definition = waiting.popleft()
        if not definition.traits:
            line = definition.element.sourceline
            draft.leave_out("Pieces that cannot be read", definition.name or f"line {line} of the build file")
            continue
        expansion = definitions.expand(definition)
        for name in expansion.missing:
            draft.leave_out("Prototypes that pieces use but the module lacks", name)
        for name in expansion.loops:
            draft.leave_out("Prototypes that include themselves", name)
        unit = unit_of(expansion, definition.name, definition.path)
        unit.look, unit.element = (
            unit.look._replace(gpid=definition.gpid or unit.look.gpid),
            definition.element,
        )
        units.append(unit)
        for trait in expansion.traits:
            if trait.type.startswith(("replace;", "placemark;")) and trait.type not in seen:
                seen.add(trait.type)
                if traits := read_traits(trait.field(3)):
                    waiting.append(
                        Definition(traits[-1].field(4), trait.field(10), draft.module.root, traits)
                    )
    return units


def copy_of(unit: Unit, ids: Ids) -> Unit:
    copy = replace(unit, id=ids.new(unit.id), piece_id="", copies=[], element=None)
    unit.copies.append(copy)
    return copy


def write_piece_binding(draft: Draft, units: Iterable[Unit]) -> None:
    rows = (
        row._asdict() | {"faces": "|".join(row.faces), "id": row.id and f"#{row.id}"}
        for row in (unit.row for unit in units)
    )
    draft.add_table(PIECES_FILE, PIECE_COLUMNS, rows)


def art_of(draft: Draft, unit: Unit) -> str:
    """The `art` cell: the pictures of its faces, up to the first that is missing."""
    pictures = [face and draft.picture(face) for face in unit.faces]
    if unit.is_layered:
        draft.leave_out("Labels and further layers drawn over a piece's picture", unit.name)
    return "|".join(pictures[: [*pictures, ""].index("")])
