"""Compares any two modules by their components, pieces and files."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from lxml.etree import _Element

from exporter.diff.changes import Change, Thing, compare
from gamecore.vassal.definitions import Definition, Definitions
from gamecore.vassal.extensions import component_name
from gamecore.vassal.image_uses import trait_images
from gamecore.vassal.modulefile import LITTER, ModuleFile, class_name
from gamecore.vassal.pieces import Trait, trait_properties
from gamecore.vassal.setups import predefined_setups

Things = dict[str, Thing]

_NOT_COMPARED = ("buildFile", "buildFile.xml", "moduledata", "extensiondata")
_BOOKKEEPING = ("nextPieceSlotId",)
_TRAIT_NAMES = {
    "emb": "Layer",
    "emb2": "Layer",
    "footprint": "Movement Trail",
    "globalkey": "Global Key Command",
    "hide": "Invisible",
    "hideCmd": "Restrict Commands",
    "immob": "Does Not Stack",
    "label": "Text Label",
    "macro": "Trigger Action",
    "markmoved": "Mark When Moved",
    "obs": "Mask",
    "piece": "Basic Piece",
    "placemark": "Place Marker",
    "PROP": "Dynamic Property",
    "replace": "Replace With Other",
    "report": "Report Action",
    "return": "Return to Deck",
    "rotate": "Can Rotate",
    "sendto": "Send to Location",
    "setprop": "Set Global Property",
}


class Contents:
    """A module, with its parts under keys that find them again in another version."""

    def __init__(self, module: ModuleFile) -> None:
        self.module, self.definitions = module, Definitions(module)

    @cached_property
    def components(self) -> dict[str, _Element]:
        """All but pieces and prototypes, by the kinds and names of those around them."""
        definitions = {it.element for it in (*self.definitions.pieces, *self.definitions.all_prototypes)}
        found = {"Module": self.module.root}

        def add(parent: _Element, path: str) -> None:
            seen: Counter[str] = Counter()
            for child in parent:
                if child not in definitions:
                    name = component_name(child) if len(child) or child.attrib else (child.text or "")[:40]
                    key = _numbered(f"{path}{class_name(child)} {name}".strip(), seen)
                    found[key] = child
                    add(child, f"{key} > ")

        add(self.module.root, "")
        return found

    @cached_property
    def pieces(self) -> dict[str, Definition]:
        """By name, with a number for the second and later of one name."""
        seen: Counter[str] = Counter()
        return {_numbered(it.name or "a nameless piece", seen): it for it in self.definitions.pieces}


def _numbered(name: str, seen: Counter[str]) -> str:
    seen[name] += 1
    return name if seen[name] == 1 else f"{name} #{seen[name]}"


def pair_pieces(old: Contents, new: Contents) -> dict[str, str]:
    """The new key of each old piece that is still there: by name and GPID, else by name, else by GPID."""
    pairs: dict[str, str] = {}
    tests: tuple[Callable[[Definition], object], ...] = (
        lambda it: it.gpid and (it.name, it.gpid),
        lambda it: (it.name, it.path, it.traits),
        lambda it: (it.name, it.path),
        lambda it: it.name,
        lambda it: it.gpid,
    )
    for identity in tests:
        taken, free = set(pairs.values()), dict[object, list[str]]()
        for key, piece in reversed(new.pieces.items()):
            if key not in taken and (mark := identity(piece)):
                free.setdefault(mark, []).append(key)
        for key, piece in old.pieces.items():
            if key not in pairs and (alike := free.get(identity(piece))):
                pairs[key] = alike.pop()
    return pairs


def module_changes(old: Contents, new: Contents) -> Iterator[Change]:
    pairs = pair_pieces(old, new)
    before = {pairs.get(key, f"\0{key}"): _piece(it) for key, it in old.pieces.items()}
    yield from compare("Counters", before, {key: _piece(it) for key, it in new.pieces.items()})
    yield from compare("Prototypes", _prototypes(old), _prototypes(new))
    yield from compare("Maps and components", _components(old), _components(new))
    for topic, setups in ("Set-ups", True), ("Files", False):
        changes = compare(topic, _files(old.module, setups), _files(new.module, setups))
        yield from (Change(topic, it.kind, it.name) for it in changes)


def _piece(piece: Definition) -> Thing:
    facts = {"name": piece.name, "GPID": piece.gpid, "place": " > ".join(piece.path)}
    return Thing(" > ".join((*piece.path[-1:], piece.name)), facts | _trait_facts(piece.traits))


def _trait_facts(traits: tuple[Trait, ...]) -> dict[str, str]:
    if not traits:
        return {}
    facts = {f"value {name}": value for name, value in trait_properties(traits).items()}
    facts["basic name"] = facts.pop("value BasicName")
    facts["pictures"] = ", ".join(it.image for trait in reversed(traits) for it in trait_images(trait))
    facts["prototypes"] = ", ".join(it.field(1) for it in traits if it.kind == "prototype")
    seen: Counter[str] = Counter()
    for trait in traits[:-1]:
        if trait.kind not in ("mark", "prototype"):
            name = _numbered(f"trait {_TRAIT_NAMES.get(trait.kind, trait.kind)}", seen)
            facts[name] = _opaque(f"{trait.type} {trait.state}".encode())
    return facts


def _opaque(content: bytes) -> str:
    """Too long to be shown, as the text would mean nothing to a publisher."""
    return hashlib.sha256(content).hexdigest()


def _prototypes(contents: Contents) -> Things:
    return {
        name: Thing(name, _trait_facts(it.traits)) for name, it in contents.definitions.prototypes.items()
    }


def _components(contents: Contents) -> Things:
    return {
        key: Thing(
            key,
            {name: value for name, value in element.items() if name not in _BOOKKEEPING}
            | {"content": (element.text or "").strip()},
        )
        for key, element in contents.components.items()
    }


def _files(module: ModuleFile, setups: bool) -> Things:
    titles = {it.file: it.title for it in predefined_setups(module)}
    return {
        entry: Thing(titles.get(entry, entry), {"content": _opaque(module.read(entry))})
        for entry in module.entries
        if (entry in titles) == setups
        and not (entry.startswith("images/") or entry.endswith("/"))
        and not (entry in _NOT_COMPARED or LITTER.search(entry))
    }
