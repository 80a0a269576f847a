"""Takes pictures out under their own names, and puts them back into a copy of a module."""

import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from exporter.archive.collection import Collection, Item, Location, picture_name
from exporter.archive.pictures import EXTENSIONS, PICTURE_EXTENSIONS, examine, png
from exporter.art.supplied import decode, is_svg
from gamecore.errors import InputError
from gamecore.faults import suggestion
from gamecore.files import WINDOWS_DEVICES, atomic_file, write_atomically
from gamecore.parallel import with_progress
from gamecore.vassal.extensions import ExtendedModule
from gamecore.vassal.image_uses import image_uses, unused_images
from gamecore.vassal.modulefile import ModuleFile

_NOT_ON_WINDOWS = re.compile(rf'[<>:"\\|?*]|^\.+$|^(?={WINDOWS_DEVICES}(\.|$))', re.IGNORECASE)


@dataclass
class Swapped:
    names: list[str] = field(default_factory=list)
    """Of the pictures written."""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def extract_art(source: Location, out: Location) -> Swapped:
    """Copies the current pictures into a folder, byte for byte. No file there is replaced."""
    with Collection([source]) as collection:
        done = Swapped(notes=collection.notes, problems=collection.problems)
        by_game = len({item.record.game for item in collection.items}) > 1
        for item, kind in collection.each(_format, "Extracting"):
            name = _file_name(item.record.title if by_game else item.record.name)
            name += EXTENSIONS[kind][0] * (not name.lower().endswith(PICTURE_EXTENSIONS))
            path, content = Path(out, name), item.read()
            if not path.exists():
                write_atomically(path, content)
            elif path.read_bytes() != content:
                done.problems.append(f"{path}: it exists and differs, so it is left as it is")
                continue
            done.names.append(name)
    return done


def _format(file: str, content: bytes) -> str:
    return examine(file, content).format


def _file_name(name: str) -> str:
    """A relative path that every system takes."""
    return "/".join(_NOT_ON_WINDOWS.sub("_", part) for part in name.split("/") if part) or "_"


def replace_art(
    module: Location,
    sources: Iterable[Location],
    out: Location,
    *,
    name: str = "",
    fit: bool = False,
    drop: Iterable[str] = (),
    overwrite: bool = False,
) -> Swapped:
    """Writes a copy of the module in which pictures from `sources` take the place of their namesakes.

    A single picture can be given the `name` that it replaces. `fit` scales each to the old one's size.
    `drop` names unused pictures to leave out.
    """
    out, done = Path(out), Swapped()
    if out.exists() and out.samefile(module):
        raise InputError(out, "this is the module itself; --out must name a copy")
    if out.exists() and not overwrite:
        raise InputError(out, "it exists already; name another --out, or use --overwrite")
    with ModuleFile(module) as original, Collection(sources) as collection:
        entries = _Entries(original)
        if name and len(collection.items) != 1:
            raise InputError(name, "--as needs exactly one picture")
        chosen: dict[Item, str] = {}
        takers: dict[str, Item] = {}
        for item in collection.items:
            if not (entry := entries.need(name) if name else entries.find(item.record.name)):
                done.notes.append(f"{item.label}: passed over, as the module has no picture of that name")
            elif takers.setdefault(entry, item) is not item:
                raise InputError(item.label, f"it would replace {entry}, and so would {takers[entry].label}")
            else:
                chosen[item] = entry
        dropped = _unused(module, {entries.need(name) for name in drop})
        if not chosen and not dropped:
            cause = "no picture given has the name of one in the module; rename it, or use --as"
            raise InputError(module, cause)

        def old(item: Item) -> tuple[str, bytes, tuple[int, int] | None, bool]:
            return chosen[item], original.read(chosen[item]), original.image_size(f"/{chosen[item]}"), fit

        contents: dict[str, bytes] = {}
        for item, (content, notes) in collection.each(_prepare, "Preparing", list(chosen), old):
            if content:
                contents[chosen[item]] = content
            done.notes += (f"{item.label}: {note}" for note in notes)
        if collection.problems:
            raise InputError(out, "\n  ".join(["nothing was written, because of:", *collection.problems]))
        _write_copy(original, contents, dropped, out)
        done.notes += (f"{entry}: its name is now stored as UTF-8" for entry in original.legacy_names)
    done.names = [picture_name(entry) for entry in contents]
    return done


class _Entries:
    """Finds a module's picture by its name or, failing that, ignoring the letter case and the extension."""

    def __init__(self, module: ModuleFile) -> None:
        self.module = module.name
        self.exact = {
            picture_name(entry): entry
            for entry in module.entries
            if entry.lower().endswith(PICTURE_EXTENSIONS) or re.fullmatch("images/.*[^/]", entry)
        }
        self.loose: dict[str, list[str]] = defaultdict(list)
        for name, entry in self.exact.items():
            self.loose[self._stem(name)].append(entry)

    @staticmethod
    def _stem(name: str) -> str:
        name = _file_name(name).lower()
        return name.removesuffix(PurePosixPath(name).suffix) if name.endswith(PICTURE_EXTENSIONS) else name

    def find(self, name: str) -> str | None:
        name = picture_name(name)
        found = [self.exact[name]] if name in self.exact else self.loose.get(self._stem(name), [])
        if len(found) > 1:
            raise InputError(self.module, f"{name} could mean {' or '.join(found)}; give its exact name")
        return found[0] if found else None

    def need(self, name: str) -> str:
        if not (entry := self.find(name)):
            fix = suggestion(name, self.exact) if self.exact else "it has none at all"
            raise InputError(self.module, f"the module has no picture {name!r}; {fix}")
        return entry


def _unused(module: Location, entries: set[str]) -> set[str]:
    if entries:
        with ExtendedModule(module) as extended:
            if used := entries.difference(unused_images(extended, image_uses(extended))):
                raise InputError(module, "it is in use, so it cannot be dropped", min(used))
    return entries


def _prepare(
    file: str, content: bytes, entry: str, old: bytes, old_size: tuple[int, int] | None, fit: bool
) -> tuple[bytes | None, list[str]]:
    """The entry's new content, if it differs. VASSAL tells SVG by the name, and other formats by content."""
    if content == old:
        return None, []
    facts, notes = examine(file, content), []
    wants_svg, size = entry.lower().endswith(".svg"), (facts.width, facts.height)
    if wants_svg and not is_svg(content):
        raise InputError(file, f"only an SVG picture can replace {entry}")
    if old_size and old_size != size:
        if fit and not wants_svg:
            return png(decode(file, content, *old_size)), []
        sizes = f"it is {size[0]} x {size[1]}, and the old one was {old_size[0]} x {old_size[1]}"
        notes.append(sizes + "; --fit scales it" * (not wants_svg))
    if facts.plays and is_svg(content) == wants_svg:
        return content, notes
    return png(decode(file, content)), [*notes, "it is put in as a plain PNG, which VASSAL shows reliably"]


def _write_copy(module: ModuleFile, contents: dict[str, bytes], dropped: set[str], out: Path) -> None:
    """Every entry keeps its place, date and attributes."""
    kept = [entry for entry in module.entries if entry not in dropped]
    with atomic_file(out) as file, zipfile.ZipFile(file, "w") as copy:
        for entry in with_progress(kept, "Writing", len(kept)):
            info = zipfile.ZipInfo(entry)
            info.compress_type = zipfile.ZIP_DEFLATED
            if old := module.packed.get(entry):
                for name in ("date_time", "compress_type", "comment", "create_system", "external_attr"):
                    setattr(info, name, getattr(old, name))
            if entry in contents:
                copy.writestr(info, contents[entry])
            else:
                with module.open(entry) as source, copy.open(info, "w") as target:
                    shutil.copyfileobj(source, target)
