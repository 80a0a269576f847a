"""The victory points for units eliminated and sites destroyed."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import TYPE_CHECKING

from enforcement.rules import Procedure
from enforcement.rulesets.next_war_korea.arrivals import Arrivals
from enforcement.rulesets.next_war_korea.replacements import Replacement
from enforcement.rulesets.next_war_korea.terms import ENEMY, text
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from enforcement.rulesets.next_war_korea.worth import worth_of
from gamecore.amounts import Number
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee


class Casualties(Procedure):
    """Compares the table with that at the end of the last phase, since any rule may have caused a loss."""

    watches = (Replacement,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre, self.worth = referee[Theatre], worth_of(self.game)
        self._graves = {box for box in self.game.spec.boxes if self.state.is_grave(box)}
        self._gone = self.at_start = self._out_of_play()
        self._scored: dict[str, Number] = dict.fromkeys(ENEMY, 0)
        """The most for the losses of earlier phases."""
        self._markers = [it for it in self.theatre.of_type["damage"] if "destroyed" in it.words]
        self._ruins = self._marked_destroyed()
        self._razed: Tally[str] = Tally()

    def _out_of_play(self) -> set[Counter]:
        """Players may also delete a counter, or leave it beside the map."""
        places = self.state.places
        dead = set(compress(places, map(self._graves.__contains__, places.values())))
        return dead | {counter for counter in self.state.set_aside if counter not in places}

    def _marked_destroyed(self) -> set[tuple[Counter, Place | None]]:
        state, of_type = self.state, self.theatre.of_type
        waiting = self.referee[Arrivals].waiting_boxes
        placed = [(it, at) for it in self._markers if (at := state.places.get(it)) and at not in waiting]
        off_map = [(it, None) for it in of_type["installation"] if "destroyed" in state.statuses[it]]
        return {*placed, *off_map}

    def apply(self, action: Replacement) -> None:
        if action.rebuilt and action.units[0] not in self._gone:
            self._score(action.units)

    def _score(self, lost: Iterable[Counter]) -> None:
        for counter in lost:
            if counter.side in ENEMY:
                self._scored[ENEMY[counter.side]] += self.worth.of_loss(counter).most

    def end_phase(self) -> None:
        gone = self._out_of_play()
        self._score(gone - self._gone)
        self._gone = gone
        if (ruins := self._marked_destroyed()) != self._ruins:
            for side, points in self._fresh_ruins():
                self._razed[side] += points
            self._ruins = ruins

    def _fresh_ruins(self) -> Iterator[tuple[str, int]]:
        sites, features = self.theatre.sites, self.game.board.features
        for marker, place in self._marked_destroyed() - self._ruins:
            for side, foe in ENEMY.items():
                if marker.side == foe:
                    yield side, self.worth.of_sites(side, marker.words)
                elif isinstance(place, int) and within(sites.runways | sites.installations, place):
                    yield side, self.worth.of_sites(side, features[place]) * within(sites.home[foe], place)
                elif place:
                    yield side, self.worth.of_best_site(side)

    def for_sites(self, side: str) -> int:
        """The most for those marked as destroyed."""
        return self._razed[side] + sum(points for it, points in self._fresh_ruins() if it == side)

    def most_for(self, side: str, counters: Iterable[Counter]) -> Number:
        return sum(self.worth.of_loss(it).most for it in counters if it.side == ENEMY[side])

    def most(self, side: str) -> Number:
        """A unit that is rebuilt may be lost again."""
        return self._scored[side] + self.most_for(side, self._out_of_play() - self._gone)

    def least(self, side: str) -> Number:
        """One that is back in play may have been removed by mistake. Busan's ruin may not score (15.9)."""
        ruined = self.theatre.uses("nuclear-strike")
        return sum(
            self.worth.of_loss(it).least
            for it in self._out_of_play() - self.at_start - self.referee[Arrivals].discarded
            if it.side == ENEMY[side]
            and it in self.state.places
            and not (
                ruined and it.faction in ("rok", "us") and ("air" in it.words or text(it, "home") == "busan")
            )
        )
