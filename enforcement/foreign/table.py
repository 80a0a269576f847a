"""Keeps a foreign module's table in the game's terms, through the binding."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from gamecore.foreign.binding import PHASE, TURN, Binding, TrackSpace
from gamecore.foreign.pieces import Look, PieceRow, name_key, shown_pictures
from gamecore.foreign.places import DEAD
from gamecore.model import Game, Place
from gamecore.vassal.logfile import Step
from gamecore.vassal.pieces import Piece, conceals
from gamecore.vassal.table import Table

LONGEST_REACH = 100
"""How many pixels a marker may stand from a space of its track, unless the spaces are closer."""


class Standing(NamedTuple):
    place: Place | None = None
    losses: int = 0


class _Held(NamedTuple):
    piece: Piece
    counter: str
    row: PieceRow


class BoundTable:
    """Follows one log after another. A second copy of a piece becomes a further counter of `game`."""

    def __init__(self, game: Game, binding: Binding) -> None:
        self.game, self.binding = replace(game, counters=dict(game.counters)), binding
        self.standings: dict[str, Standing] = {}
        self.strangers: dict[str, None] = {}
        """The names of pieces that the binding lacks and that have stood on a hex."""
        self.recognised = 0
        self.masked: set[str] = set()
        self._copies: dict[str, list[str]] = defaultdict(list)
        self._last_held: dict[str, str] = {}
        self._tracks: dict[str, list[TrackSpace]] = defaultdict(list)
        for space in binding.spaces:
            self._tracks[name_key(space.piece)].append(space)
        self._clear()

    def _clear(self) -> None:
        self.table = Table()
        self._held: dict[str, _Held] = {}
        self._taken: set[str] = set()
        self._markers: dict[str, dict[str, str]] = {}

    def begin(self, snapshot: Step) -> dict[str, Standing]:
        """Sets the table up anew. Returns what differs from the end of the log before."""
        self._clear()
        self.table.apply(snapshot)
        # Pieces that are known from an earlier log, or by id, choose among identical counters first.
        pinned = {row.id for row in self.binding.pieces.rows}.union(self._last_held)
        changes = self._update(sorted(self.table.pieces, key=lambda id: id not in pinned))
        for counter, standing in self.standings.items():
            if counter not in self._taken and standing.place not in (None, self._grave(counter)):
                changes[counter] = self.standings[counter] = standing._replace(place=None)
        return changes

    def follow(self, step: Step) -> dict[str, Standing]:
        """Applies a step, and returns the standings that it changes."""
        ids = self.table.concerned(step)
        self.table.apply(step)
        return self._update(sorted(ids | self.table.concerned(step))) if ids else {}

    def _update(self, ids: Iterable[str]) -> dict[str, Standing]:
        present: list[Piece] = []
        now: dict[str, Standing] = {}
        for id in ids:
            piece, held = self.table.pieces.get(id), self._held.get(id)
            if piece and piece.place[0] is not None:
                present.append(piece)
            else:
                self._markers.pop(id, None)
            if held and (held.piece is not piece or piece.place[0] is None):
                del self._held[id]
                self._taken.discard(held.counter)
                now[held.counter] = self.standings[held.counter]._replace(place=self._grave(held.counter))
        for piece in present:
            traits = piece.traits()
            look, place = Look.of(traits), self.binding.places.at(piece.place)
            if self._tracks and (spaces := self._tracks.get(name_key(look.name))):
                self._markers[piece.id] = self._marker_says(piece, spaces)
            if held := self._held.get(piece.id) or self._hold(piece, look, place):
                masked = any(conceals(trait.kind, trait.state) for trait in traits)
                (self.masked.add if masked else self.masked.discard)(held.counter)
                losses = min(
                    held.row.losses(traits, self.table.properties), self.game.counters[held.counter].steps - 1
                )
                now[held.counter] = Standing(self._grave(held.counter) if place == DEAD else place, losses)
        changes = {id: standing for id, standing in now.items() if standing != self.standings.get(id)}
        self.standings |= changes
        return changes

    def _grave(self, counter: str) -> str | None:
        return self.game.box_for(self.game.counters[counter], "dead")

    def _hold(self, piece: Piece, look: Look, place: Place | None) -> _Held | None:
        if not (rows := self.binding.pieces.find(look)):
            if isinstance(place, int):
                self.strangers[look.name] = None
            return None
        self.recognised += 1
        rows = [row for row in rows if row.counter and not self.game.counters[row.counter].unlimited]
        if not rows:
            return None
        choices = [
            (row.counter, row) for row in sorted(rows, key=lambda row: (row.id != piece.id, bool(row.id)))
        ]
        first, row = choices[0]
        choices += ((copy, row) for copy in self._copies[first])
        free = [choice for choice in choices if choice[0] not in self._taken]
        former = [choice for choice in free if choice[0] == self._last_held.get(piece.id)]
        counter, row = (former or free or [(self._copy(first), row)])[0]
        self._taken.add(counter)
        self._last_held[piece.id] = counter
        held = self._held[piece.id] = _Held(piece, counter, row)
        return held

    def _copy(self, original: str) -> str:
        copies, counter = self._copies[original], self.game.counters[original]
        copies.append(id := f"{original}+{len(copies) + 1}")
        self.game.counters[id] = replace(counter, id=id, tags=(*counter.tags, original))
        return id

    def _marker_says(self, piece: Piece, spaces: list[TrackSpace]) -> dict[str, str]:
        map_id, *point = piece.place
        map_name = self.binding.places.map_name(map_id or "")
        shown = {"", *shown_pictures(piece.traits(), self.table.properties)}
        spaces = [space for space in spaces if space.map == map_name and space.face in shown]
        if not spaces:
            return {}
        nearest = min(spaces, key=lambda space: (math.dist(point, (space.x, space.y)), not space.face))
        gaps = (math.dist((nearest.x, nearest.y), (space.x, space.y)) for space in spaces)
        reach = min(LONGEST_REACH, *filter(None, gaps), math.inf)
        return nearest.says if math.dist(point, (nearest.x, nearest.y)) <= reach else {}

    def says(self) -> dict[str, str]:
        """The turn, the phase and the variables, as far as the table shows them."""
        spec, game, said = self.binding.spec, self.game.spec, dict[str, str]()
        if spec.tracker and (state := self.table.turns.get(spec.tracker.id)):
            turn, phase = spec.tracker.time(state)
            said = {TURN: str(turn), PHASE: phase}
        for name, holder in spec.properties.items():
            value = self.table.properties.get(holder, "").strip().lower()
            if name == PHASE:
                said[name] = next(
                    (it.id for it in game.sequence.phases if value in (it.id, it.name.lower())), ""
                )
            elif name == TURN or value in game.variables[name].values:
                said[name] = value
        for says in self._markers.values():
            said |= says
        return said
