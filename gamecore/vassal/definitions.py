"""The pieces and prototypes that a module defines, and pieces with their prototypes expanded."""

from typing import NamedTuple

from lxml.etree import _Element

from gamecore.errors import InputError
from gamecore.vassal.commands import Add, MalformedCommand, parse
from gamecore.vassal.extensions import component_name
from gamecore.vassal.formats import fill
from gamecore.vassal.modulefile import ModuleFile, class_name
from gamecore.vassal.pieces import Trait
from gamecore.vassal.sequence import decode, decode_chain

MAX_TRAITS_OF_A_PIECE = 20_000
MAX_TRAITS_OF_A_MODULE = 20_000_000
MAX_PROTOTYPE_DEPTH = 100


class Definition(NamedTuple):
    """A palette slot, a card, a piece of an at-start stack, or a prototype."""

    name: str
    gpid: str
    """Empty for a prototype and in old modules."""
    element: _Element
    traits: tuple[Trait, ...]
    """As written: outermost first, and the basic piece last. Empty if the text is no piece."""

    @property
    def path(self) -> tuple[str, ...]:
        return component_path(self.element)[:-1]


class Expansion(NamedTuple):
    traits: tuple[Trait, ...]
    """Outermost first, and the basic piece last."""
    sources: tuple[str, ...]
    """For each trait, the prototype that holds it. Empty for the piece's own."""
    prototypes: tuple[str, ...]
    """Every prototype that it uses, directly or not."""
    missing: tuple[str, ...]
    """Prototypes that it names and the module lacks."""
    loops: tuple[str, ...]
    """Prototypes that come to include themselves."""


def component_path(element: _Element) -> tuple[str, ...]:
    """The names of a component and of those around it, outermost first. The nameless are left out."""
    line = [element, *element.iterancestors()][-2::-1]
    names: list[str] = []
    for part in line:
        if class_name(part) == "ExtensionElement":
            names += ("".join(decode(step, ":")[1:2]) for step in decode(part.get("target", ""), "/"))
        else:
            names.append(component_name(part))
    return (*filter(None, names[:-1]), *names[-1:])


def read_traits(text: str) -> tuple[Trait, ...]:
    """The traits in a `+/null/type/state` text, or none if it is not one."""
    try:
        command = parse(text.lstrip()) if text.lstrip().startswith("+/") else None
    except MalformedCommand:
        return ()
    if not isinstance(command, Add):
        return ()
    types = decode_chain(command.type)
    if types[-1].startswith("prototype;"):
        return ()
    *outer, basic = decode_chain(command.state, len(types))
    return tuple(map(Trait, types, [*outer, *[""] * (len(types) - 1 - len(outer)), basic]))


class Definitions:
    def __init__(self, module: ModuleFile) -> None:
        self._file = module.name
        self.pieces: list[Definition] = []
        """In the order of the build file."""
        self.all_prototypes: list[Definition] = []
        for element in module.root.iter():
            kind = class_name(element)
            if kind == "PrototypeDefinition":
                traits = read_traits(element.text or "")
                self.all_prototypes.append(Definition(element.get("name", ""), "", element, traits))
            elif kind in ("PieceSlot", "CardSlot") or (element.text or "").startswith("+/"):
                traits = read_traits(element.text or "")
                name = element.get("entryName") or (traits[-1].field(4) if traits else "")
                self.pieces.append(Definition(name, element.get("gpid", ""), element, traits))
        self.prototypes = {prototype.name: prototype for prototype in self.all_prototypes}
        """By name. Of two with one name, the later counts."""
        self._expanded: dict[str, Expansion] = {}
        self._traits_made = 0

    def expand(self, definition: Definition) -> Expansion:
        """The piece as the engine makes it. A missing or looping prototype adds nothing."""
        return self._expand(definition.traits, "", ())

    def _expand(self, written: tuple[Trait, ...], source: str, within: tuple[str, ...]) -> Expansion:
        traits: list[Trait] = []
        sources: list[str] = []
        used: dict[str, None] = {}
        missing: dict[str, None] = {}
        loops: dict[str, None] = {}
        for trait in written:
            if not trait.type.startswith("prototype;"):
                traits.append(trait)
                sources.append(source)
            elif (name := trait.field(1)) not in self.prototypes:
                missing[name] = None
            elif name in within:
                loops[name] = None
            else:
                inner = self._prototype(trait, name, within)
                traits += inner.traits
                sources += inner.sources
                used |= dict.fromkeys((name, *inner.prototypes))
                missing |= dict.fromkeys(inner.missing)
                loops |= dict.fromkeys(inner.loops)
                if len(traits) > MAX_TRAITS_OF_A_PIECE:
                    cause = f"a piece that uses it has more than {MAX_TRAITS_OF_A_PIECE:,} traits"
                    raise InputError(self._file, cause, f"prototype {name}")
        self._traits_made += len(written) + len(traits)
        if self._traits_made > MAX_TRAITS_OF_A_MODULE:
            raise InputError(
                self._file, f"its pieces have more than {MAX_TRAITS_OF_A_MODULE:,} traits in all"
            )
        return Expansion(tuple(traits), tuple(sources), tuple(used), tuple(missing), tuple(loops))

    def _prototype(self, use: Trait, name: str, within: tuple[str, ...]) -> Expansion:
        if use.type not in self._expanded:
            if len(within) >= MAX_PROTOTYPE_DEPTH:
                cause = f"prototypes are nested more than {MAX_PROTOTYPE_DEPTH} deep"
                raise InputError(self._file, cause, f"prototype {name}")
            prototype = self.prototypes[name]
            traits = prototype.traits
            if settings := use.field(2):
                pairs = (decode(setting, "=") for setting in decode(settings, ","))
                values = {pair[0]: pair[1] for pair in pairs if len(pair) > 1}
                traits = read_traits(fill(prototype.element.text or "", values))
            self._expanded[use.type] = self._expand(traits[:-1], name, (*within, name))
        return self._expanded[use.type]
