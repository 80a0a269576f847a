"""A game in progress as VASSAL holds it, and the snapshot with which a save or a log begins."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from statistics import median_low

from gamecore.binding import protocol
from gamecore.binding.pieces import MOST_GPID, Pieces, PieceState, Pixel
from gamecore.binding.protocol import BOARD, MAP, TRACKER
from gamecore.binding.text import plain, token
from gamecore.hexgrid import Hex
from gamecore.model import Place, Scenario
from gamecore.vassal.commands import Add, BoardPlace, SetBoards, SetProperty, SetTurn
from gamecore.vassal.container import write_saved_game
from gamecore.vassal.logfile import write_steps
from gamecore.vassal.sequence import encode

BOARDS = SetBoards(MAP, (BoardPlace(BOARD),))
NOWHERE = (1, 1)

Pile = tuple[Pixel, bool]
"""A point, and whether the pile holds units; markers have a pile of their own below."""


class Save:
    def __init__(self, pieces: Pieces, scenario: str, moment: int, values: Mapping[str, int | str]) -> None:
        self.pieces, self.game, self.layout = pieces, pieces.game, pieces.layout
        self.moment = moment
        self.properties = {
            protocol.GAME_ID: self.game.id,
            protocol.FINGERPRINT: self.game.fingerprint,
            protocol.SCENARIO: scenario,
            protocol.LAYOUT: self.layout.describe(),
            protocol.INTENT: "",
            **{protocol.VALUE + name: token(value) for name, value in values.items()},
        }
        self.states: dict[str, PieceState] = {}
        self.places: dict[str, Place | None] = {}
        self.piles: dict[Pile, list[str]] = defaultdict(list)
        """The counters of each, bottom first."""
        self.cups = {id for id, box in self.game.spec.boxes.items() if box.kind == "cup"}
        self._ids = map(str, count(MOST_GPID))
        self._filled: dict[str, int] = defaultdict(int)

    @classmethod
    def of_scenario(cls, pieces: Pieces, scenario: Scenario | None) -> "Save":
        game = pieces.game
        moment = scenario and game.moment(scenario.spec.turn, scenario.spec.phase)
        save = cls(pieces, scenario.id if scenario else "", moment or 0, game.start_variables(scenario))
        for at in scenario.placements if scenario else ():
            save.set_up(at.counter, at.place, PieceState(losses=at.losses))
        return save

    def set_up(self, id: str, place: Place, state: PieceState) -> None:
        """Counters fill a box from its first slot."""
        self.states[id] = state
        if isinstance(place, str) and place not in self.cups:
            self.put(id, place, self.layout.slot(place, self._filled[place]))
            self._filled[place] += 1
        else:
            self.put(id, place, self.pixel(id, place))

    def pixel(self, id: str, place: Place | None) -> Pixel:
        if isinstance(place, str):
            return self.pieces.home(self.game.counters[id], place)
        return NOWHERE if place is None else self.layout.centre(place)

    def pile(self, id: str) -> Pile:
        units = self.game.counters[id].kind != "marker" or self.places[id] in self.cups
        return self.states[id].at or NOWHERE, units

    def put(self, id: str, place: Place | None, at: Pixel) -> None:
        """Puts a counter on top of whatever is there."""
        if id in self.places:
            self.piles[self.pile(id)].remove(id)
        self.places[id] = place
        self.states[id] = self.states[id]._replace(at=at, masked=place in self.cups)
        self.piles[self.pile(id)].append(id)

    def add_piece(self, id: str) -> str:
        piece = self.pieces[id]
        return Add(piece.gpid, piece.type, piece.state(self.states[id])).text()

    def add_stack(self, pile: Pile) -> str:
        (x, y), units = pile
        members = ";".join(self.pieces[id].gpid for id in self.piles[pile])
        return f"+/{next(self._ids)}/stack/{MAP};{x};{y};{members};@@{int(units)}"

    def _add_deck(self, cup: str, pile: Pile) -> str:
        size, name = str(self.game.spec.art.counter_size), plain(self.game.place_name(cup))
        settings = "deck", "true", "0,0,0", size, size, "Always", "Always", "false", "false", "false"
        deck = encode((*settings, "", "", "", name, "", "", "", "true", "false"), ";")
        (x, y), members = pile[0], ",".join(self.pieces[id].gpid for id in self.piles[pile])
        return Add(next(self._ids), deck, f"{MAP};{x};{y};true{members and ';'}{members}").text()

    def snapshot(self, players: Iterable[str] = ()) -> list[str]:
        decks = {(self.layout.slot(cup, 0), True): cup for cup in sorted(self.cups)}
        x, y = self._action()
        properties = self.properties | {protocol.VIEW_X: str(x), protocol.VIEW_Y: str(y)}
        return [
            *map(self.add_piece, self.states),
            *(self.add_stack(pile) for pile, ids in self.piles.items() if ids and pile not in decks),
            *(self._add_deck(cup, pile) for pile, cup in decks.items()),
            *players,
            *(SetProperty(name, None, value).text() for name, value in properties.items()),
            SetTurn(TRACKER, protocol.tracker_state(self.game, self.moment)).text(),
            BOARDS.text(),
            "SETUP_STACK\t",
        ]

    def _action(self) -> Pixel:
        """The middle of the counters on the map."""
        points = [self.layout.centre(place) for place in self.places.values() if isinstance(place, Hex)]
        xs, ys = zip(*points or [self.layout.frame.centre], strict=True)
        return median_low(xs), median_low(ys)

    def write(self, snapshot: Iterable[str], steps: Iterable[Iterable[str]] = ()) -> bytes:
        return write_saved_game(write_steps(snapshot, steps), protocol.metadata(self.game))
