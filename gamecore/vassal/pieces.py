"""A piece on the table. Its position is kept current; its traits are decoded only when asked for."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from gamecore.vassal.commands import MalformedCommand, whole_number
from gamecore.vassal.formats import fill
from gamecore.vassal.sequence import decode, decode_chain, encode_chain

Place = tuple[str | None, int, int]
"""Map, x and y. The map is None for what is on no map."""

_MAX_NAME_LENGTH = 1000


class Trait(NamedTuple):
    type: str
    state: str
    """That of a mask or a restriction can hold a password."""

    @property
    def kind(self) -> str:
        return self.type.partition(";")[0]

    def field(self, index: int, default: str = "") -> str:
        """A field of the type. Field 0 is the kind."""
        fields = decode(self.type, ";")
        return fields[index] if index < len(fields) else default

    def __repr__(self) -> str:
        return f"<Trait {self.kind}>"


class Layer(NamedTuple):
    name: str
    level: int
    """From 1; negative while the layer is inactive."""
    level_name: str


def read_place(state: str) -> Place:
    """Where the state of a basic piece, a stack or a deck puts it."""
    fields = decode(state, ";") if "\\" in state or "'" in state else state.split(";", 3)
    try:
        return None if fields[0] == "null" else fields[0], int(fields[1]), int(fields[2])
    except (IndexError, ValueError):
        if fields[0] == "null":
            return None, 0, 0
        raise MalformedCommand("a piece's state gives no position") from None


class Piece:
    def __init__(self, piece_id: str, piece_type: str, state: str) -> None:
        self.id = piece_id
        self.types = decode_chain(piece_type)
        if state.count("\t") < len(self.types) - 1:
            raise MalformedCommand("a new piece has fewer states than traits")
        self._outer, self._basic = self._split(state)
        self.place = read_place(self._basic)

    def change(self, new: str, old: str | None) -> Place | None:
        """Takes on each trait's new state where it differs from the old one.

        Returns the place that the new state gives, if the basic piece's state is among those.
        """
        new_outer, new_basic = self._split(new)
        old_outer, old_basic = (self._outer, "") if old is None else self._split(old)
        if old_outer == self._outer:
            self._outer = new_outer
        elif old_outer != new_outer:
            self._outer = self._merge(new_outer, old_outer)
        if new_basic == old_basic:
            return None
        self._basic = new_basic
        return read_place(new_basic)

    def _split(self, state: str) -> tuple[str, str]:
        """A chain that holds the outer traits' states, and the basic piece's state."""
        if state.count("\t") >= len(self.types) or state.endswith("'"):
            # With tabs or quotes inside states, only decoding finds the last one.
            return state, decode_chain(state, len(self.types))[-1]
        cut = state.rfind("\t") + 1
        return state[:cut], state[cut:]

    def _merge(self, new: str, old: str) -> str:
        chains = (self._outer, old, new)
        plain = "'" not in self._outer + old + new and self._outer.count("\t") < len(self.types)
        now, before, after = (chain.split("\t") for chain in chains)
        plain = plain and len(now) == len(before) == len(after)
        if not plain:
            now, before, after = (decode_chain(chain, len(self.types)) for chain in chains)
        merged = [kept if was == to else to for kept, was, to in zip(now, before, after, strict=False)]
        return "\t".join(merged) if plain else encode_chain(merged)

    def traits(self) -> list[Trait]:
        """Outermost first, and the basic piece last."""
        states = decode_chain(self._outer, len(self.types))[:-1]
        states += [""] * (len(self.types) - 1 - len(states))
        return list(map(Trait, self.types, [*states, self._basic]))

    def states(self, positions: Iterable[int]) -> list[str]:
        """Those of some outer traits, without decoding the rest if that can be helped."""
        parts = self._outer.split("\t")
        if len(parts) == len(self.types) and "'" not in self._outer:
            return [parts[at].rstrip("\\") for at in positions]
        traits = self.traits()
        return [traits[at].state for at in positions]

    @cached_property
    def stacks(self) -> bool:
        """Whether the piece joins others at its position."""
        return not any(kind.startswith("immob;") and "L" not in kind.split(";")[1] for kind in self.types)

    def properties(self) -> dict[str, str]:
        """Its markers, dynamic properties and BasicName. An outer trait hides an inner one."""
        return trait_properties(self.traits())

    def layers(self, global_properties: Mapping[str, str] | None = None) -> list[Layer]:
        """Outermost first."""
        traits = self.traits()
        known = {**(global_properties or {}), **trait_properties(traits)}
        return [read_layer(trait, known) for trait in traits if trait.kind in ("emb", "emb2")]

    def name(self, global_properties: Mapping[str, str] | None = None) -> str:
        """The name that an onlooker sees: with level names and labels, or only a mask's name."""
        traits = self.traits()
        known = {**(global_properties or {}), **trait_properties(traits)}
        name = known["BasicName"]
        for trait in reversed(traits):
            kind = trait.kind
            if kind in ("emb", "emb2") and (level_name := read_layer(trait, known).level_name):
                before, *after = decode(level_name, "+")
                name = before if not after else before + name if before else name + after[0]
            elif kind == "label" and (trait.state or trait.field(18) == "true"):
                values = {**known, "pieceName": name, "PieceName": name}
                values["label"] = fill(trait.state, known)[:_MAX_NAME_LENGTH]
                name = fill(trait.field(12, "$pieceName$ ($label$)"), values)[:_MAX_NAME_LENGTH]
            elif kind == "obs" and decode(trait.state, ";")[0] not in ("null", ""):
                name = trait.field(5, "?")
        return name


def conceals(kind: str, state: str) -> bool:
    """Whether a trait masks its piece or makes it invisible."""
    return kind in ("obs", "hide") and state.partition(";")[0] not in ("null", "")


def trait_properties(traits: Sequence[Trait]) -> dict[str, str]:
    found = {"BasicName": traits[-1].field(4)}
    for trait in reversed(traits):
        kind = trait.kind
        if kind == "mark":
            found.update(zip(decode(trait.type[5:], ","), decode(trait.state, ","), strict=False))
        elif kind == "PROP":
            found[trait.field(1)] = trait.state
        elif kind == "basicName" and trait.field(1):
            found["BasicName"] = trait.field(1)
    return found


def read_layer(trait: Trait, properties: Mapping[str, str]) -> Layer:
    fields = decode(trait.type, ";")
    level = whole_number(decode(trait.state, ";")[0], -1)
    if trait.kind == "emb":
        name, count = "", len(fields[9:])
        level_names = [[*decode(field, ","), ""][1] for field in fields[9:]]
    else:
        fields += [""] * (25 - len(fields))
        name, count, level_names = fields[19], len(decode(fields[16], ",")), decode(fields[17], ",")
        followed = properties.get(fields[23].strip("{$}")) if fields[22] == "true" else None
        if followed is not None:
            first = whole_number(fields[24], 1)
            shown = max(1, whole_number(followed, first) - first + 1)
            level = shown if level > 0 else -shown
    level = max(-count, min(level, count))
    return Layer(name, level, level_names[level - 1] if 0 < level <= len(level_names) else "")
