"""Faults in the definitions of pieces and prototypes."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from exporter.lint.findings import Fault, fault
from gamecore.phrases import counted
from gamecore.vassal.definitions import Definition, Definitions, read_traits
from gamecore.vassal.modulefile import ModuleFile, class_name

_MAKERS = ("placemark", "replace")
_MADE_PIECE, _MADE_GPID = 3, 10


def piece_faults(module: ModuleFile, definitions: Definitions) -> Iterator[Fault]:
    for it in (*definitions.pieces, *definitions.all_prototypes):
        if not it.traits and (it.element.text or "").strip():
            cause = f"its definition, at line {it.element.sourceline} of the build file, is not a piece"
            yield fault("unreadable-piece", _place(it), cause)
    yield from _gpid_faults(definitions)
    yield from _prototype_faults(module, definitions)


def gpid_owners(definitions: Definitions) -> dict[str, list[str]]:
    """A trait that places a piece has a GPID too. An extension's prefix is part of its GPIDs."""
    owners = defaultdict(list)
    for it in (*definitions.pieces, *definitions.all_prototypes):
        if it.gpid:
            owners[it.gpid].append(_place(it))
        for trait in it.traits:
            if trait.kind in _MAKERS and trait.field(_MADE_GPID):
                owners[trait.field(_MADE_GPID)].append(f"a trait of {_place(it)}")
    return owners


def _place(definition: Definition) -> str:
    if class_name(definition.element) == "PrototypeDefinition":
        return f"prototype {definition.name}"
    return " > ".join((*definition.path, definition.name or "a nameless piece"))


def _gpid_faults(definitions: Definitions) -> Iterator[Fault]:
    for gpid, places in gpid_owners(definitions).items():
        if len(places) > 1:
            cause = (
                f"{len(places)} pieces share it, so Refresh Counters can turn one into another, and the "
                "editor will renumber all but the first"
            )
            yield fault("duplicate-gpid", f"GPID {gpid}", cause, places)
    if lacking := [_place(it) for it in definitions.pieces if it.traits and not it.gpid]:
        cause = "with no GPID, Refresh Counters cannot find a piece; save the module in VASSAL's editor"
        yield fault("missing-gpid", counted(len(lacking), "piece"), cause, lacking)


def _prototype_faults(module: ModuleFile, definitions: Definitions) -> Iterator[Fault]:
    for name, count in Counter(it.name for it in definitions.all_prototypes).items():
        if count > 1:
            yield fault("duplicate-prototype", name, f"{count} prototypes have this name; the last counts")
    users = defaultdict(list)
    for it in (*definitions.pieces, *definitions.prototypes.values()):
        for name in _prototypes_named(it):
            # A name with $ in it is filled in by whatever uses the prototype.
            if name not in definitions.prototypes and name and "$" not in name and not module.is_extension:
                users[name].append(_place(it))
    for name, places in users.items():
        yield fault(
            "missing-prototype", name, "no prototype has this name, so its traits are left out", places
        )
    loops = (name for it in definitions.prototypes.values() for name in definitions.expand(it).loops)
    for name in dict.fromkeys(loops):
        yield fault("circular-prototype", name, "the prototype includes itself, directly or through others")


def _prototypes_named(definition: Definition) -> Iterator[str]:
    for trait in definition.traits:
        made = read_traits(trait.field(_MADE_PIECE)) if trait.kind in _MAKERS else (trait,)
        yield from (it.field(1) for it in made if it.kind == "prototype")
