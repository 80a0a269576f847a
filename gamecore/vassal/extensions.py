"""A module together with its extensions, read as one: their components grafted on, their files added."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from lxml.etree import _Element

from gamecore.errors import InputError
from gamecore.vassal.container import MAX_UNPACKED_BYTES, Source
from gamecore.vassal.modulefile import ModuleFile, children
from gamecore.vassal.sequence import decode

_NAME_ATTRIBUTES = ("entryName", "mapName", "name", "chartName", "title")


def component_name(element: _Element) -> str:
    """What the module editor calls a component. Empty if it has no name."""
    return next((name for attribute in _NAME_ATTRIBUTES if (name := element.get(attribute))), "")


def find_component(root: _Element, path: str) -> _Element | None:
    """Follows a path such as an extension's target. Like the engine, it settles for a renamed component."""
    return _descend(root, [decode(step, ":") for step in decode(path, "/")] if path else [])


def _descend(parent: _Element, steps: Sequence[list[str]]) -> _Element | None:
    if not steps:
        return parent
    tag, name = [*steps[0], ""][:2]
    alike = [child for child in parent if child.tag == tag]
    exact = [child for child in alike if component_name(child) == name]
    found = (_descend(child, steps[1:]) for child in exact[:1] or alike)
    return next((element for element in found if element is not None), None)


def extensions_beside(module: Source) -> list[Path]:
    """The active extensions where VASSAL keeps them: in `game_ext` beside `game.vmod`."""
    if isinstance(module, bytes):
        return []
    path = Path(module).absolute()
    folder = path.parent / f"{path.name if path.is_dir() else path.stem}_ext"
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [file for file in files if file.is_file() and not file.name.startswith(".")]


class ExtendedModule(ModuleFile):
    """Without `extensions`, those beside the module are taken. Use it in a `with` block.

    Given an extension in place of the module, it reads that alone.
    """

    def __init__(self, source: Source, extensions: Sequence[Source] | None = None, name: str = "") -> None:
        super().__init__(source, name)
        self.extensions: list[ModuleFile] = []
        self.warnings: list[str] = []
        """Extensions, and parts of them, that could not be used."""
        self._holders: dict[str, ModuleFile] = {}
        with ExitStack() as opened:
            opened.callback(super().__exit__)
            for extension in extensions_beside(source) if extensions is None else extensions:
                try:
                    self._extend(opened.enter_context(ModuleFile(extension)))
                except InputError as error:
                    if extensions is not None:
                        raise
                    self.warnings.append(f"A file among the extensions is left out: {error}")
            self._opened = opened.pop_all()
        self.entries = dict.fromkeys([*self.entries, *self._holders]).keys()

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def _extend(self, extension: ModuleFile) -> None:
        if not extension.is_extension:
            raise InputError(extension.name, "this is a module, not an extension")
        meant, name = extension.root.get("module", ""), self.root.get("name", "")
        if meant != name and extension.root.get("anyModule") != "true":
            raise InputError(extension.name, f"this extends {meant}, not {name}")
        self.extensions.append(extension)
        for entry in extension.entries - self.entries:
            self._holders.setdefault(entry, extension)
        lost = 0
        for addition in children(extension.root, "ExtensionElement"):
            if (target := find_component(self.root, addition.get("target", ""))) is None:
                lost += 1
                continue
            target.extend(addition[:1])
        if lost:
            self.warnings.append(f"{extension.name}: {lost} additions are to parts that the module lacks.")

    def holder(self, entry: str) -> ModuleFile:
        """The module or the extension that a file comes from."""
        return self._holders.get(entry, self)

    @contextmanager
    def open(self, entry: str, limit: int = MAX_UNPACKED_BYTES) -> Iterator[IO[bytes]]:
        with ModuleFile.open(self.holder(entry), entry, limit) as file:
            yield file
