"""The first part of a record: the game, any map and units of the record's own, and the starting position."""

from copy import copy
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from enforcement.events import Position
from enforcement.readers.record_line import Line
from gamecore.amounts import number
from gamecore.errors import InputError
from gamecore.faults import suggestion
from gamecore.folder import bundled_games
from gamecore.hexgrid import Hex, hex_set
from gamecore.loader import MOST_STEPS, load_game
from gamecore.model import Board, Counter, Game
from gamecore.origin import Origin

FORMAT = 1
TYPED = Origin("derived", "the record")
_WORDS = ("kind", "type", "size", "name")
_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


class PositionReader:
    """A method named do_x reads a line that begins with x."""

    def __init__(self, file: str, game: Game | None) -> None:
        self.file, self._given = file, game
        self._game: Game | None = None
        self.position = Position()
        self.turn, self.phase = 0, ""
        self._own_map = self._changed = False

    def follow(self, line: Line) -> None:
        if line.verb not in ("game", "format", "title"):
            line.game = self._game_for(line)
        line.dispatch(self, "statement")
        line.end()

    def finish(self, line: Line) -> tuple[Game, Position]:
        game, position = self._game_for(line), self.position
        if self.turn or self.phase:
            turn = self.turn or game.moments[position.moment].turn
            if (moment := game.moment(turn, self.phase)) is None:
                raise line.error(f"turn {turn} has no phase {self.phase!r}")
            position.moment = moment
        return game, position

    def _game_for(self, line: Line) -> Game:
        if not (game := self._game or self._given):
            raise line.error(
                "this is neither a VASSAL log nor a record, which begins like 'game ebb-and-flow'"
            )
        self._game = game
        return game

    def _change(self, line: Line) -> Game:
        """A copy of the game for the record to alter."""
        if not self._changed:
            board = Board(**{name: copy(part) for name, part in vars(line.game.board).items()})
            self._game = line.game = replace(line.game, board=board, counters=dict(line.game.counters))
            self._changed = True
        return line.game

    def do_format(self, line: Line) -> None:
        if line.number_in("format", 1, 10**6) > FORMAT:
            raise line.error("the record has a later format; upgrade hexreferee to read it")

    def do_title(self, line: Line) -> None:
        line.words.clear()

    def do_game(self, line: Line) -> None:
        name = line.take("game")
        if self._game:
            raise line.error("the game is named once, before the position")
        try:
            self._game = self._given or load_game(
                name if name.lower() in bundled_games() else Path(self.file).parent / name
            )
        except InputError as error:
            cause = f"cannot use the game {name!r}, and no --game or --module was given: {error.cause}"
            raise line.error(cause) from None

    def do_scenario(self, line: Line) -> None:
        if self.position != Position():
            raise line.error("the scenario comes before the lines that change its position")
        scenarios = line.game.scenarios
        self.position = Position.of_scenario(line.game, scenarios[line.one_of("scenario", scenarios)])

    def do_turn(self, line: Line) -> None:
        self.turn = line.number_in("turn", 1, line.game.spec.sequence.turns)

    def do_phase(self, line: Line) -> None:
        self.phase = line.one_of("phase", {moment.phase.id for moment in line.game.moments})

    def do_set(self, line: Line) -> None:
        self.position.variables.update([line.value()])

    def do_option(self, line: Line) -> None:
        options = line.game.spec.options
        id = line.one_of("option", options)
        if isinstance(options[id].value, bool):
            self.position.options[id] = _SWITCH[line.one_of("setting", _SWITCH)]
        elif isinstance(options[id].value, int):
            self.position.options[id] = line.number_in("setting", -(10**6), 10**6)
        else:
            self.position.options[id] = line.take("setting")

    def do_continued(self, line: Line) -> None:
        """Play came before the record, perhaps in this same phase."""
        self.position.has_past, self.position.mid_phase = True, line.accept("mid-phase")

    def do_moved(self, line: Line) -> None:
        self.position.moved |= frozenset(line.counters())

    def _hexes(self, line: Line) -> list[Hex]:
        grid, hexes = line.game.grid, list[Hex]()
        while line.words or not hexes:
            block = line.take("hex")
            first, last = grid.find(block.partition("..")[0]), grid.find(block.rpartition("..")[2])
            if not (first and last):
                raise line.error(f"{block!r} is not a hex of this game's grid, or a block such as 0101..0808")
            hexes += grid.span(first, last)
        return hexes

    def do_map(self, line: Line) -> None:
        """The first such line clears the game's map away."""
        game = self._change(line)
        if not self._own_map:
            game.board, self._own_map = Board(game.grid, regions=dict.fromkeys(game.spec.regions, 0)), True
        self.do_terrain(line)

    def do_terrain(self, line: Line) -> None:
        board, terrain = self._change(line).board, line.one_of("terrain", line.game.spec.terrain)
        for hex in self._hexes(line):
            board.terrain[hex], board.origins[hex] = terrain, {"terrain": TYPED}

    def do_feature(self, line: Line) -> None:
        board, feature = self._change(line).board, line.one_of("feature", line.game.spec.features)
        board.features.update({hex: (*board.features.get(hex, ()), feature) for hex in self._hexes(line)})

    def do_region(self, line: Line) -> None:
        board, region = self._change(line).board, line.one_of("region", line.game.spec.regions)
        board.regions[region] |= hex_set(self._hexes(line))

    def do_hexside(self, line: Line) -> None:
        game, feature = self._change(line), line.one_of("hexside feature", line.game.spec.hexsides)
        for pair in [line.take("pair of hexes"), *reversed(line.words)]:
            chain = [game.grid.find(name) or 0 for name in pair.split("/")]
            if len(chain) < 2 or not all(chain) or not all(map(game.grid.touch, chain, chain[1:])):
                raise line.error(f"{pair!r} is not two hexes that touch, such as 0303/0304")
            for a, b in pairwise(chain):
                game.board.hexsides[a, b] = game.board.hexsides[b, a] = (
                    *game.board.hexsides.get((a, b), ()),
                    feature,
                )
        line.words.clear()

    def do_unit(self, line: Line) -> None:
        """Such as "unit us-2 0304 lost=2", or a new one: "unit tiger 0304 like=us-2 combat=5/3"."""
        id, position = line.take("unit").lower(), self.position
        place = line.place_or_nowhere()
        settings = {
            key.lower(): value for key, _, value in (word.partition("=") for word in reversed(line.words))
        }
        line.words.clear()
        lost, statuses = settings.pop("lost", "0"), settings.pop("marked", "")
        counter = (
            self._own_counter(line, id, settings)
            if settings
            else line.game.counters[line.one_of("counter", line.game.counters, id)]
        )
        position.places.pop(id, None)
        if place is not None:
            position.places[id] = place
        position.losses[id] = line.number_in("number of lost steps", 0, counter.steps - 1, lost)
        known = line.game.spec.statuses
        position.statuses[id] = frozenset(
            line.one_of("status", known, it) for it in statuses.split("/") if it
        )

    def _own_counter(self, line: Line, id: str, settings: dict[str, str]) -> Counter:
        game, spec = self._change(line), line.game.spec
        for key in settings:
            line.one_of(
                "setting", ("lost", "marked", "like", "faction", "steps", "tags", *_WORDS, *spec.values), key
            )
        like = (
            game.counters[line.one_of("counter", game.counters, settings["like"])]
            if "like" in settings
            else None
        )
        base = replace(like, id=id, name=id) if like else game.counters.get(id, Counter(id, id))
        sides = {side: side for side in spec.sides} | {id: it.side for id, it in spec.factions.items()}
        if not (faction := settings.get("faction", base.faction)):
            raise line.error(
                f"a new unit needs faction= or like=; otherwise, {suggestion(id, game.counters)}"
            )
        faction = line.one_of("faction", sides, faction)
        values = dict(base.values)
        for name in settings.keys() & spec.values.keys():
            try:
                values[name] = tuple(
                    [
                        it if spec.values[name].type == "text" else number(it)
                        for it in settings[name].split("/")
                    ]
                )
            except ValueError as error:
                raise line.error(f"{name}: {error}") from None
        faces = max((len(values[name]) for name in settings.keys() & values.keys()), default=1)
        steps = line.number_in(
            "number of steps", 1, MOST_STEPS, settings.get("steps", str(faces if faces > 1 else base.steps))
        )
        game.counters[id] = replace(
            base,
            faction=faction,
            side=sides[faction],
            steps=steps,
            tags=tuple(settings["tags"].split("/")) if "tags" in settings else base.tags,
            values={name: (*faces, *faces[-1:] * steps)[:steps] for name, faces in values.items()},
            origins=base.origins | dict.fromkeys(settings, TYPED),
            kind=line.one_of("kind", ("unit", "marker", "chit"), settings.get("kind", base.kind)),
            type=settings.get("type", base.type).lower(),
            size=settings.get("size", base.size).lower(),
            name=settings.get("name", base.name).replace("_", " "),
        )
        return game.counters[id]
