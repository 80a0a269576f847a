"""Makes a Game from its folder.

>>> game = load_game("ebb-and-flow")
>>> game.board.names[game.place("1822")]
'Inchon'
"""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from os import PathLike

from gamecore.amounts import Number, number
from gamecore.artspec import forward_slashes
from gamecore.combat_table import typed_headings
from gamecore.errors import InputError
from gamecore.faults import DataFault, Faults, FaultyGame, Spot
from gamecore.folder import Layers, find_layers
from gamecore.foreign import is_bound
from gamecore.game_pictures import picture_fault
from gamecore.hexgrid import Grid, Hex, hex_set
from gamecore.model import Board, Counter, Game, Placement, Scenario, Section, Table
from gamecore.origin import STAND_IN
from gamecore.schema import FORMAT
from gamecore.settings import Settings
from gamecore.settings_checks import check_settings
from gamecore.sheet_checks import check_stacks, check_tables
from gamecore.sheets import Row, Sheet
from gamecore.stacking import Stacking

MOST_STEPS = 50
_ID = re.compile(r"[a-z0-9][a-z0-9_.-]*")
_COUNTER_COLUMNS = ("name", "kind", "faction", "type", "size", "label", "steps", "tags", "unlimited", "art")
_DATE = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[./][0-9]{1,2}[./][0-9]{4}"
    r"|0[1-9][./][0-9]{2}[./][0-9]{2}|[0-9]{2}[./]0[1-9][./][0-9]{2}"
    r"|[0-9]{1,2}(-|\. )(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_DASHES = str.maketrans("\u2013\u2014\u2212", "---")
_YES, _NO = ("yes", "y", "true", "x", "1"), ("no", "n", "false", "0", "")


def load_game(game: str | PathLike[str] | Layers) -> Game:
    """`game` is a bundled game's name or a folder. Raises FaultyGame with every fault in its data."""
    layers = game if isinstance(game, Layers) else find_layers(game)
    loaded, faults = read_game(layers)
    if faults:
        raise FaultyGame(str(layers[-1].root), faults)
    return loaded


def read_game(layers: Layers) -> tuple[Game, list[DataFault]]:
    """As much of a game as can be read, and its faults. With any, it is not fit to build or judge by."""
    loader = _Loader(layers)
    return loader.game(), sorted(set(loader.faults))


def check_game(game: str | PathLike[str]) -> list[DataFault]:
    """Every fault in a game's data, in the order of files and lines."""
    return game_or_faults(game)[1]


def game_or_faults(game: str | PathLike[str]) -> tuple[Game | None, list[DataFault]]:
    try:
        if is_bound(loaded := load_game(game)):
            from gamecore.foreign.binding import load_binding

            load_binding(loaded)
    except FaultyGame as error:
        return None, error.faults
    except InputError as error:
        if line := re.match(r"line (\d+)", error.place):
            return None, [DataFault(error.file, int(line[1]), error.cause)]
        raise
    return loaded, []


@lru_cache(maxsize=256)
def _word(text: str) -> str:
    """As a selector names it."""
    return "-".join(unicodedata.normalize("NFKC", text).lower().split())


class _Loader:
    def __init__(self, layers: Layers) -> None:
        for folder in layers:
            if isinstance(version := folder.settings.get("format"), int) and version > FORMAT:
                raise InputError(
                    folder.root.name, f"the game has format {version}; upgrade hexreferee to read it"
                )
        self.layers = layers
        self.faults = Faults()
        self.settings = Settings(layers, self.faults)
        self.spec = self.settings.spec
        self.grid = Grid(self.spec.grid)
        self._sides = {id: id for id in self.spec.sides} | {
            id: it.side for id, it in self.spec.factions.items()
        }
        """By faction."""
        self._setups: dict[str, Sheet] = {}
        """Scenarios share files."""
        self.unread: set[str] = set()
        """The key columns of sheets that could not be read. Mentions of their rows are no further faults."""

    def game(self) -> Game:
        game = Game(self.spec, self.board(), self.counters(), {}, {}, self.sections(), self.layers)
        sound = check_settings(game, self.settings)
        table_rows = {id: self.table(game, id) for id in self.spec.tables}
        check_tables(game, self.settings, table_rows)
        stacking = Stacking(game) if sound else None
        for id in self.spec.scenarios:
            spots = self.scenario(game, id)
            if stacking:
                check_stacks(game, stacking, game.scenarios[id], spots, self.faults)
        return game

    def hex(self, spot: Spot, name: str) -> Hex | None:
        if (hex := self.grid.find(name)) is None:
            names = list(self.grid.hexes)
            self.faults.add(spot, f"hex {name!r} is off the map, which runs from {names[0]} to {names[-1]}")
        return hex

    def known(self, row: Row, column: str, what: str, declared: Collection[str]) -> tuple[str, ...]:
        """The words of a cell that the game declares. Others are reported."""
        words = row.words(column)
        for word in words:
            if word not in declared:
                self.faults.unknown(row.spot, what, word, declared)
        return tuple([word for word in words if word in declared])

    def whole(self, row: Row, column: str, low: int, high: int) -> int:
        if not (text := row[column]):
            return low
        if (match := re.fullmatch(r"([0-9]{1,9})([.,]0*)?", text)) and low <= int(match[1]) <= high:
            return int(match[1])
        self.faults.add(row.spot, f"{column} is {text!r}; use a whole number from {low} to {high}")
        return low

    def unspoilt(self, spot: Spot, cells: Collection[str]) -> None:
        """Whether a date was 1/2 or 2/1 depends on the country, so it is not turned back."""
        if _CONTROL.search("".join(cells)):
            self.faults.add(spot, "a cell holds a control character; type it again")
        for cell in filter(_DATE.fullmatch, cells):
            fix = "format the cells as text, and type it again"
            self.faults.add(spot, f"a spreadsheet has turned a cell into the date {cell}; {fix}")

    def required(self, sheet: Sheet, columns: str) -> None:
        if not sheet.found:
            self.faults.add(Spot(sheet.file), f"the file is missing; it needs the columns {columns}")
        if sheet.unreadable or not sheet.found:
            self.unread.update(sheet.keys)

    def board(self) -> Board:
        spec, board = self.spec, Board(self.grid, regions=dict.fromkeys(self.spec.regions, 0))
        sheet = Sheet(
            self.layers,
            "hexes.csv",
            self.faults,
            keys=("hex",),
            columns=("terrain", "name", "features", "regions"),
            identify=lambda row: self.hex(row.spot, row["hex"]),
        )
        self.required(sheet, "hex, terrain, origin")
        for hex, row in sheet.rows.items():
            assert isinstance(hex, Hex)
            terrain = board.terrain[hex] = row["terrain"].lower()
            if terrain not in spec.terrain:
                self.faults.unknown(row.spot, "terrain", row["terrain"], spec.terrain)
            board.origins[hex] = row.origins
            if "name" in row.cells:
                board.names[hex] = row["name"]
                self.unspoilt(row.spot, [row["name"]])
            if "features" in row.cells:
                board.features[hex] = self.known(row, "features", "feature", spec.features)
            if "regions" in row.cells:
                for id in self.known(row, "regions", "region", spec.regions):
                    board.regions[id] |= 1 << hex
        for id, region in spec.regions.items():
            for block in region.hexes.replace(",", " ").split():
                ends = block.split("..")
                first, last = self.grid.find(ends[0]), self.grid.find(ends[-1])
                if first and last:
                    board.regions[id] |= hex_set(
                        hex for hex in self.grid.span(first, last) if hex in board.terrain
                    )
                else:
                    self.hex(self.settings.spot("regions", id, "hexes"), ends[-1] if first else ends[0])
        self.hexsides(board)
        return board

    def hexsides(self, board: Board) -> None:
        def identify(row: Row) -> tuple[Hex, Hex, str] | None:
            a, b = self.hex(row.spot, row["hex"]), self.hex(row.spot, row["neighbour"])
            if (feature := row["feature"].lower()) not in self.spec.hexsides:
                self.faults.unknown(row.spot, "hexside feature", row["feature"], self.spec.hexsides)
            if a and b and not self.grid.touch(a, b):
                around = ", ".join(sorted(self.grid.names[hex] for hex in self.grid.neighbours(a)))
                pair = f"{row['hex']} and {row['neighbour']}"
                self.faults.add(row.spot, f"hexes {pair} do not touch; {row['hex']} touches {around}")
            elif a and b and feature in self.spec.hexsides:
                return min(a, b), max(a, b), feature
            return None

        keys = ("hex", "neighbour", "feature")
        sheet = Sheet(self.layers, "hexsides.csv", self.faults, keys=keys, columns=(), identify=identify)
        for key, row in sheet.rows.items():
            assert isinstance(key, tuple)
            a, b, feature = key
            board.hexsides[a, b] = board.hexsides[b, a] = (*board.hexsides.get((a, b), ()), feature)
            board.hexside_origins[key] = row.origins["feature"]

    def counters(self) -> dict[str, Counter]:
        sheet = Sheet(
            self.layers,
            "counters.csv",
            self.faults,
            keys=("id",),
            columns=(*_COUNTER_COLUMNS, *self.spec.values),
            unsourced=("art", "label", "unlimited"),
        )
        self.required(sheet, "id, faction, origin")
        return {counter.id: counter for counter in map(self.counter, sheet.rows.values())}

    def counter(self, row: Row) -> Counter:
        id, kind, faction = row["id"].lower(), row["kind"].lower() or "unit", row["faction"].lower()
        sides = self._sides
        if not _ID.fullmatch(id):
            self.faults.add(row.spot, f"the id {row['id']!r} may hold only letters, digits, '-', '_' and '.'")
        if kind not in (kinds := ("unit", "marker", "chit")):
            self.faults.unknown(row.spot, "kind", kind, kinds)
        if faction not in sides and (faction or kind == "unit"):
            self.faults.unknown(row.spot, "faction", row["faction"], sides)
        if row["unlimited"].lower() not in _YES + _NO:
            self.faults.add(row.spot, f"unlimited is {row['unlimited']!r}; write yes or no")
        art = tuple(forward_slashes(name.strip()) for name in row["art"].split("|") if name.strip())
        for name in art:
            if fault := picture_fault(self.layers, name):
                self.faults.add(row.spot, fault)
        self.unspoilt(row.spot, row.cells.values())
        steps = self.whole(row, "steps", 1, MOST_STEPS)
        return Counter(
            id=id,
            name=row["name"] or row["id"],
            kind=kind,
            faction=faction,
            side=sides.get(faction, ""),
            type=_word(row["type"]),
            size=_word(row["size"]),
            label=row["label"],
            steps=steps,
            tags=tuple(row.words("tags")),
            unlimited=row["unlimited"].lower() in _YES,
            art=art,
            values={name: self.faces(row, name, steps) for name in self.spec.values if name in row.cells},
            origins=row.origins,
        )

    def faces(self, row: Row, name: str, steps: int) -> tuple[Number | str, ...]:
        faces: list[Number | str] = [0]
        try:
            if self.spec.values[name].type == "text":
                faces = [face.strip() for face in row[name].split("|")]
            else:
                faces = [number(face) for face in row[name].split()]
        except ValueError as error:
            self.faults.add(row.spot, f"{name}: {error}; put spaces between the values of its steps")
        else:
            if len(faces) == 1 and not isinstance(faces[0], str) and "/" in row[name]:
                self.lone_fraction(row, name, faces[0], steps)
        if len(faces) not in (1, steps):
            counts = f"{name} has {len(faces)} values but the counter has {steps} steps"
            self.faults.add(row.spot, f"{counts}; give one value, or one for each step")
        return tuple(faces if len(faces) == steps else faces[:1] * steps)

    def lone_fraction(self, row: Row, name: str, value: Number, steps: int) -> None:
        """People write 4/2 for a counter's front and back."""
        text = row[name]
        if isinstance(value, int) or (steps > 1 and not text.startswith("1/")):
            meanings = f"{name}: {text} could be two steps or a fraction"
            fix = f"write {text.replace('/', ' ')}, or else {' '.join([str(value)] * steps)}"
            self.faults.add(row.spot, f"{meanings}; {fix}")

    def table(self, game: Game, id: str) -> Sheet:
        spec = self.spec.tables[id]
        key, name = spec.rows.lower(), f"tables/{id}.csv"
        combat = self.spec.rules.combat
        method = combat.method if combat and id in (combat.table, *combat.other_tables) else ""
        codes = {code.lower(): code for code in combat.results} if combat and method else {}

        def identify(row: Row) -> str:
            """Also undoes what typing and spreadsheets do to rolls and results."""
            row.cells[key] = re.sub(r"(?<=[0-9])\.0+$", "", row[key]) if method else row[key]
            for column, cell in row.cells.items() if method else ():
                row.cells[column] = codes.get(cell.lower(), cell.translate(_DASHES))
            return row[key].lower()

        sheet = Sheet(
            self.layers,
            name,
            self.faults,
            keys=(key,),
            columns=None,
            identify=identify,
            default_origin=spec.origin,
            restore=lambda headings: typed_headings(headings, method),
        )
        if not sheet.found:
            self.faults.add(self.settings.spot("tables", id), f"the table has no file; add {name}")
        elif not sheet.rows:
            self.faults.add(sheet.top, "the table has no rows; add them below the headings")
        rows, columns = sheet.rows.values(), sheet.headings
        self.unspoilt(sheet.top, columns.values())
        for row in rows:
            self.unspoilt(row.spot, row.cells.values())
            for column in columns.keys() - row.cells.keys():
                hole = f"the table has a hole at {key} {row[key]}, column {columns[column]}"
                self.faults.add(row.spot, f"{hole}; fill it in, with '-' for no result")
        game.tables[id] = Table(
            tuple(columns.values()),
            {row[key]: tuple(row[column] for column in columns) for row in rows},
            {row[key]: tuple(row.origins.get(column, STAND_IN) for column in columns) for row in rows},
        )
        return sheet

    def scenario(self, game: Game, id: str) -> dict[str, Spot]:
        """Adds the scenario to the game, and returns the line that places each counter."""
        spec, spots, placements = self.spec.scenarios[id], dict[str, Spot](), []
        for name in spec.setup:
            columns = ("place", "losses", "arrives")
            sheet = self._setups[name] = self._setups.get(name) or Sheet(
                self.layers, f"scenarios/{name}", self.faults, keys=("counter",), columns=columns
            )
            if not sheet.found:
                self.faults.add(self.settings.spot("scenarios", id, "setup"), f"scenarios/{name} is missing")
            for row in sheet.rows.values():
                counter, place = game.counters.get(row["counter"].lower()), game.place(row["place"])
                if place is None:
                    self.misplaced(row)
                if counter is None:
                    if "id" not in self.unread:
                        self.faults.unknown(row.spot, "counter", row["counter"], game.counters)
                elif (first := spots.setdefault(counter.id, row.spot)) != row.spot:
                    self.faults.add(
                        row.spot, f"{counter.id} is already set up in {first.file}; delete one row"
                    )
                elif place is not None:
                    losses = self.whole(row, "losses", 0, counter.steps - 1)
                    arrives = self.whole(row, "arrives", 0, self.spec.sequence.turns)
                    placements.append(Placement(counter.id, place, losses, arrives, row.origins["place"]))
        game.scenarios[id] = Scenario(id, spec, tuple(placements))
        return spots

    def misplaced(self, row: Row) -> None:
        if not any(map(str.isdigit, row["place"])):
            self.faults.unknown(row.spot, "box", row["place"], self.spec.boxes)
        elif self.hex(row.spot, row["place"]) and "hex" not in self.unread:
            self.faults.add(row.spot, f"hex {row['place']} is off the map: hexes.csv has no row for it")

    def sections(self) -> list[Section]:
        columns = ("section", "status", "summary", "rules")
        sheet = Sheet(
            self.layers, "sections.csv", self.faults, keys=columns[:1], columns=columns, unsourced=columns
        )
        for row in sheet.rows.values():
            self.unspoilt(row.spot, [row["section"]])
        return [
            Section(
                row["section"],
                "".join(self.known(row, "status", "status", statuses)),
                row["summary"],
                tuple(row.words("rules")),
            )
            for statuses in [("no-rule", "not-in-log")]
            for row in sheet.rows.values()
        ]
