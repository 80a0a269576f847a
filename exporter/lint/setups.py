"""Predefined set-ups that are missing, broken or older than their module."""

from exporter.lint.findings import Fault, fault
from exporter.lint.pieces import gpid_owners
from gamecore.errors import InputError
from gamecore.phrases import counted, some
from gamecore.vassal.container import Metadata, SavedGame
from gamecore.vassal.definitions import Definitions
from gamecore.vassal.image_uses import is_missing, trait_images
from gamecore.vassal.locations import Locations, boards_of
from gamecore.vassal.modulefile import ModuleFile
from gamecore.vassal.sequence import decode
from gamecore.vassal.setups import PredefinedSetup, predefined_setups, starting_table
from gamecore.vassal.table import Table

_REFRESH = "run Refresh Predefined Setups in VASSAL's editor"


class Setups:
    def __init__(self, module: ModuleFile, definitions: Definitions) -> None:
        self._module, self._gpids = module, gpid_owners(definitions)
        self._locations = Locations(module, {})
        self.faults: list[Fault] = []
        self.notes: list[str] = []
        self.images: set[str] = set()
        """Those that the pieces of any set-up name."""
        for setup in predefined_setups(module):
            self._check(setup)

    def _add(self, check: str, setup: PredefinedSetup, cause: str) -> None:
        self.faults.append(fault(check, f"set-up {setup.title}", cause))

    def _check(self, setup: PredefinedSetup) -> None:
        if setup.file not in self._module.entries:
            if not self._module.is_extension:
                self._add("missing-setup", setup, f"the module does not hold its file, {setup.file}")
            return
        try:
            saved = SavedGame(self._module.read(setup.file), setup.file)
            metadata, table = saved.metadata(), starting_table(saved)
        except InputError as error:
            self._add("broken-setup", setup, str(error))
            return
        self._check_version(setup, metadata)
        if not self._module.is_extension:
            self._check_maps(setup, table)
            self._check_pieces(setup, table)

    def _check_version(self, setup: PredefinedSetup, saved: Metadata | None) -> None:
        root, extension = self._module.root, self._module.is_extension
        name = root.get("module" if extension else "name", "")
        version = root.get("moduleVersion" if extension else "version", "")
        if saved is None:
            self._add("stale-setup", setup, f"it does not say which version saved it; {_REFRESH}")
        elif saved.name != name:
            self._add("stale-setup", setup, f"it was saved with another module, {saved.name}; {_REFRESH}")
        elif saved.version != version:
            self._add(
                "stale-setup", setup, f"it was saved with version {saved.version}, not {version}; {_REFRESH}"
            )
        else:
            self.notes.append(f"The set-up {setup.title} was saved with this version, {version}.")

    def _check_maps(self, setup: PredefinedSetup, table: Table) -> None:
        name_of = self._locations.map_name
        boards = {it.get("mapName"): {b.get("name") for b in boards_of(it)} for it in self._locations.maps}
        used = (name_of(piece.place[0]) for piece in table.pieces.values() if piece.place[0])
        if lost := dict.fromkeys(name for name in used if name not in boards):
            self._add("broken-setup", setup, f"it has pieces on maps that the module lacks: {some(lost)}")
        for map, places in table.boards.items():
            # A map with no boards of its own has code that fetches them.
            known = boards.get(name_of(map))
            if known and (gone := [place.name for place in places if place.name not in known]):
                self._add("broken-setup", setup, f"it uses boards that {name_of(map)} lacks: {some(gone)}")

    def _check_pieces(self, setup: PredefinedSetup, table: Table) -> None:
        images: dict[str, None] = {}
        orphans = []
        for piece in table.pieces.values():
            traits = piece.traits()
            images |= dict.fromkeys(it.image for trait in traits for it in trait_images(trait))
            gpid = "".join(decode(traits[-1].state, ";")[3:4])
            if gpid not in ("", "null") and gpid not in self._gpids:
                orphans.append(traits[-1].field(4) or f"GPID {gpid}")
        self.images.update(images)
        if lost := [image for image in images if is_missing(self._module, image)]:
            self._add("broken-setup", setup, f"its pieces show pictures that the module lacks: {some(lost)}")
        if orphans:
            cause = f"the module no longer defines {counted(len(orphans), 'piece')} of it, so no refresh"
            self._add("stale-setup", setup, f"{cause} can update them: {some(orphans)}")
