"""A module's set-ups: its predefined saves, and the stacks and decks with which a new game starts."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from exporter.importer.counters import Unit, copy_of, unit_of
from exporter.importer.draft import Draft, Ids, one_line, toml_table
from exporter.importer.surfaces import Window
from gamecore.errors import InputError
from gamecore.foreign.pieces import Look, PieceIndex
from gamecore.foreign.places import DEAD, Places
from gamecore.foreign.schema import BindingSpec
from gamecore.hexgrid import Grid, Hex
from gamecore.model import Place
from gamecore.phrases import counted
from gamecore.vassal.container import SavedGame
from gamecore.vassal.definitions import Expansion
from gamecore.vassal.grid import Unsupported, flag
from gamecore.vassal.locations import start_point
from gamecore.vassal.logfile import read_steps
from gamecore.vassal.modulefile import class_name
from gamecore.vassal.setups import predefined_setups
from gamecore.vassal.table import Table


class Placed(NamedTuple):
    unit: Unit
    place: Place
    losses: int = 0


class Setup(NamedTuple):
    name: str
    placed: list[Placed]
    tracker_states: dict[str, str]


class SetupReader:
    """Adds to `units` any piece that only a set-up has, and gives a unit as many copies as one uses."""

    def __init__(self, draft: Draft, units: list[Unit], ids: Ids, spec: BindingSpec, places: Places) -> None:
        self.draft, self.units, self.ids, self.spec, self.places = draft, units, ids, spec, places
        self._index = PieceIndex(unit.row for unit in units)
        self._by_id = {unit.id: unit for unit in units}
        self._strangers: dict[Look, Unit] = {}

    def new_game(self, windows: list[Window], grid: Grid, hexes: Container[Hex]) -> Setup:
        by_element = {window.element: window for window in windows}
        placed = []
        for unit in self.units:
            pile = None if unit.element is None else unit.element.getparent()
            if pile is None or class_name(pile) not in ("SetupStack", "DrawPile"):
                continue
            window = next((by_element[it] for it in pile.iterancestors() if it in by_element), None)
            owner = pile.get("owningBoard")
            if not window or (owner and all(board.place.name != owner for board in window.boards)):
                continue
            try:
                place = self.places.at((window.name, *start_point(window.element, window.boards, pile)))
            except Unsupported:
                place = None
            if flag(pile, "useGridLocation") and window.name == self.spec.map.name:
                named = grid.find(pile.get("location", ""))
                place = named if named in hexes else place
            if place:
                placed.append(Placed(unit, place))
            else:
                self._lost(unit, "New game")
        return Setup("New game", placed, {})

    def _lost(self, unit: Unit, setup: str) -> None:
        self.draft.leave_out("Pieces set up on tracks or in margins", f"{unit.name} in {setup}")

    def saves(self) -> Iterator[Setup]:
        module = self.draft.module
        for name, _, file in predefined_setups(module):
            table = Table()
            try:
                for step in read_steps(SavedGame(module.read(file), file)):
                    table.apply(step)
            except InputError as error:
                self.draft.leave_out("Set-ups that cannot be read", f"{name} ({error.cause})")
                continue
            if boards := self.places.other_boards(table.boards):
                self.draft.leave_out("Set-ups on other boards", f"{name} ({', '.join(boards)})")
            else:
                yield Setup(name, list(self._placed(name, table)), table.turns)

    def _placed(self, setup: str, table: Table) -> Iterator[Placed]:
        used: dict[Unit, int] = {}
        for piece in table.pieces.values():
            if piece.place[0] is None:
                continue
            traits = piece.traits()
            look = Look.of(traits)
            if rows := self._index.find(look):
                twins = [self._by_id[row.counter] for row in rows]
            else:
                if look not in self._strangers:
                    stranger = self._strangers[look] = unit_of(
                        Expansion(tuple(traits), ("",) * len(traits), (), (), ())
                    )
                    stranger.id = self.ids.new(stranger.name)
                    self.units.append(stranger)
                twins = [self._strangers[look]]
            first = twins[0]
            if not (place := self.places.at(piece.place)):
                self._lost(first, setup)
                continue
            count = used[first] = used.get(first, -1) + 1
            if count == len(twins) + len(first.copies):
                copy_of(first, self.ids)
            unit = twins[count] if count < len(twins) else first.copies[count - len(twins)]
            if count and not unit.piece_id and piece.id.isalnum():
                unit.piece_id = piece.id
            yield Placed(unit, place, unit.row.losses(traits, table.properties))


def write_setups(
    draft: Draft, setups: list[Setup], grid: Grid, dead_box: str, times: list[dict[str, object]]
) -> None:
    """`times` holds the turn and phase settings of each."""
    ids = Ids("setup")
    for (name, placed, _), time in zip(setups, times, strict=True):
        id = ids.new(name)
        rows = (
            {
                "counter": unit.id,
                "place": grid.names[place]
                if isinstance(place, int)
                else dead_box
                if place == DEAD
                else place,
                "losses": losses or "",
                "origin": draft.origin,
            }
            for unit, place, losses in placed
        )
        draft.add_table(f"scenarios/{id}.csv", ("counter", "place", "losses", "origin"), rows)
        settings = {"name": one_line(name), "setup": [f"{id}.csv"], **time, "origin": draft.origin}
        draft.settings.append(toml_table(f"[scenarios.{id}]", settings))
        draft.carried.append(f"the set-up {one_line(name)}, with {counted(len(placed), 'counter')}")
