"""Faults of the ZIP archive."""

from collections import Counter
from collections.abc import Iterator

from exporter.lint.findings import Fault, fault
from gamecore.errors import InputError
from gamecore.vassal.extensions import ExtendedModule
from gamecore.vassal.modulefile import LITTER, ModuleFile

MOST_UNPACKED_BYTES = 8 * 2**30


def label(module: ExtendedModule, entry: str, holder: ModuleFile | None = None) -> str:
    """An extension's file is named with its extension."""
    holder = holder or module.holder(entry)
    return entry if holder is module else f"{holder.name}, {entry}"


def packing_faults(module: ExtendedModule) -> Iterator[Fault]:
    for file in (module, *module.extensions):
        if sum(info.file_size for info in file.packed.values()) > MOST_UNPACKED_BYTES:
            raise InputError(
                file.name, f"it unpacks to more than the limit of {MOST_UNPACKED_BYTES >> 30} GiB"
            )
        for entry, page in file.legacy_names.items():
            cause = f"the name is stored as {page}, so VASSAL cannot open the file; zip it with UTF-8 names"
            yield fault("name-encoding", label(module, entry, file), cause)
        for entry, count in Counter(info.filename for info in file.directory if not info.is_dir()).items():
            if count > 1:
                cause = f"the archive holds {count} files of this name, and only one is used"
                yield fault("duplicate-entry", label(module, entry, file), cause)
    for entry in module.entries:
        if entry.endswith("/"):
            continue
        if LITTER.search(entry):
            yield fault("litter", label(module, entry), "a file manager left this behind; delete it")
        elif not entry.startswith("images/"):  # Pictures are read later.
            try:
                module.read(entry)
            except InputError as error:
                yield fault("damaged-entry", label(module, entry), error.cause)
