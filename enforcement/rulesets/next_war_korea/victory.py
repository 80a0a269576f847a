"""Who has won (16.1 and 16.2)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from enforcement.events import PhaseChange
from enforcement.mechanics.control import Control
from enforcement.mechanics.movement import March
from enforcement.mechanics.victory import Victory
from enforcement.rules import Action
from enforcement.rulesets.next_war_korea.points import Points
from enforcement.rulesets.next_war_korea.terms import ALLIED, ENEMY, NON_ALLIED, row
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from enforcement.wording import some_of
from gamecore.hexgrid import Hex, HexSet, hex_set, members

if TYPE_CHECKING:
    from enforcement.referee import Referee

PLACES = {
    "Uijeongbu": "N3118",
    "Dongducheon": "N3116",
    "Chuncheon": "N3820",
    "Gangneung": "N4822",
    "Yang-gu": "N4117",
    "Incheon": "N2522",
}
MAJOR = 2
"""Levels run from -MAJOR, a major Allied victory, to MAJOR."""
LEVELS = ("drawn", "minor", "major")
LEAST_POINTS = {2: 6, 1: 4, 0: 2, -1: 0}
"""The scenario points of each level in Militarized Zone."""
ROK_DESTROYED = 3


class Holdings(NamedTuple):
    non_allied: HexSet
    allied: HexSet


class Victories(Victory):
    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = theatre = referee[Theatre]
        self.hexes = {name: 1 << self.game.grid.hexes[hex] for name, hex in PLACES.items()}
        self._visited = dict(self.state.occupied)
        self._closed = False
        if self.state.scenario and not self.state.start.has_past:
            overrun = {NON_ALLIED: self.state.ground.land, ALLIED: 0}
            referee[Control].at_start = (
                overrun if theatre.scenario == "incheon-again" else dict(theatre.sites.home)
            )
        at_start, home = referee[Control].at_start, theatre.sites.home
        self._cleared = {
            side: at_start[side] & ~at_start[foe]
            | self.state.occupied[side] & (home[side] if self.state.start.has_past else -1)
            for side, foe in ENEMY.items()
        }
        """The hexes that each side began a turn in, or with, and that its enemy has not been in since."""

    def apply(self, action: Action) -> None:
        super().apply(action)
        if action.side in ENEMY:
            held = self.state.occupied[action.side]
            self._visited[action.side] |= held
            self._cleared[ENEMY[action.side]] &= ~held

    def begin_phase(self) -> None:
        super().begin_phase()
        self._judge()
        if self.state.phase.id == "weather":
            for side, foe in ENEMY.items():
                self._cleared[side] |= self.state.occupied[side] & ~self.state.occupied[foe]

    def _judge(self) -> None:
        theatre, regions = self.theatre, self.game.board.regions
        over = self.is_over()
        if self._closed or not self.state.scenario or not (over or self.state.phase.id == "weather"):
            return
        self._closed = over
        if theatre.section == "16.1.7":
            self._judge_pyongyang(regions["pyongyang"], over)
        elif over and (levels := row(self.game, "victory-levels", theatre.scenario)):
            self._count_points(levels)
        elif over:
            self._judge_ground()

    def _declare(self, winner: str, reason: str) -> None:
        last = self.game.moments[self.state.moment - 1].turn
        self.declare(winner, reason, self.theatre.section, turn=last)

    def _may_hold(self, side: str, hexes: HexSet) -> HexSet:
        """A hex that has to be cleared may not have been, and is not while its defenders are in it."""
        control, uncleared = self.referee[Control], self.theatre.sites.built_up & ~self._cleared[ENEMY[side]]
        held = control.possible(side, hexes)
        held |= hexes & uncleared & (control.at_start[side] | self._visited[side])
        shared = hexes & self.state.occupied[ALLIED] & self.state.occupied[NON_ALLIED]
        return held & ~shared | shared & control.at_start[side]

    def _judge_pyongyang(self, city: HexSet, over: bool) -> None:
        held = self._may_hold(ALLIED, city) == city
        # Control waits for a clearing roll of the series rules, so players who go on have not won yet.
        if held and not self._may_hold(NON_ALLIED, city) and (over or not self._play_goes_on()):
            self._declare(ALLIED, "the Allies control Pyongyang, taking it as cleared")
        elif over and held:
            self.leave_open("the log does not show who controls Pyongyang", self.theatre.section)
        elif over:
            self._declare(NON_ALLIED, "the Allies do not control Pyongyang")

    def _play_goes_on(self) -> bool:
        return not all(isinstance(event, PhaseChange) for event in self.referee.upcoming())

    def _count_points(self, levels: Mapping[str, str]) -> None:
        leads = {name.lower(): int(least) for name, least in levels.items() if name != "Automatic"}
        ours, theirs = (self.referee[Points].checked(side) for side in (NON_ALLIED, ALLIED))
        worst, best = (
            sum(abs(lead) >= least for least in leads.values()) * _sign(lead)
            for lead in (ours[0] - theirs[1], ours[1] - theirs[0])
        )
        score = f"{_between(*ours)} non-Allied VP against {_between(*theirs)} Allied"
        if _sign(worst) == _sign(best):
            self._announce(worst, best, ["drawn", *leads], f", at {score}")
        else:
            self.leave_open(
                f"a track lies outside what the log explains, which is {score}", self.theatre.section
            )

    def _announce(self, worst: int, best: int, names: Sequence[str], details: str = "") -> None:
        """The levels are for the non-Allied side, and agree on who has won."""
        level = " to ".join(names[it] for it in sorted({abs(worst), abs(best)}))
        result = f"{'an' if level[0] in 'aeiou' else 'a'} {level} {'victory' if best else 'game'}"
        self._declare(NON_ALLIED if best > 0 else ALLIED if best else "draw", result + details)

    def _judge_ground(self) -> None:
        hexes = self.game.board.regions["seoul"] | sum(self.hexes.values()) | self._invaded()
        ours, theirs = (self._may_hold(side, hexes) for side in (NON_ALLIED, ALLIED))

        def level_with(won: HexSet) -> int:
            """If those of the disputed hexes are the non-Allied side's."""
            return self.level(Holdings(ours & ~theirs | won, theirs & ~won))

        disputed = ours & theirs
        worst, best = level_with(0), level_with(disputed)
        if _sign(worst) == _sign(best):
            captured = self._captured(Holdings(ours, theirs))
            unchanged = self.level(Holdings(ours ^ captured, theirs ^ captured)) == worst == best
            basis = (
                "" if unchanged or not captured else f", taking {self._names(members(captured))} as cleared"
            )
            self._announce(worst, best, LEVELS, basis)
            return
        telling = [
            hex
            for hex in members(disputed)
            if level_with(1 << hex) != worst or level_with(disputed ^ 1 << hex) != best
        ]
        places, ends = self._names(telling or members(disputed)), (_result(worst), _result(best))
        question = f"the log does not show who controls {places}, so the result is from {' to '.join(ends)}"
        self.leave_open(question, self.theatre.section)

    def _invaded(self) -> HexSet:
        """The hexes that an invader was put down in or found a way through, or any before the log."""
        if self.state.start.has_past:
            return self.state.ground.land & self.theatre.area
        entered, home = dict(self._visited), self.theatre.sites.home
        for march in self.referee[Control].history:
            if isinstance(march, March) and march.route:
                entered[march.side] |= hex_set(march.route.path)
        return entered[NON_ALLIED] & home[ALLIED] | entered[ALLIED] & home[NON_ALLIED]

    def _captured(self, held: Holdings) -> HexSet:
        """The hexes that have to be cleared, and that count as taken from their first owner."""
        first = self.referee[Control].at_start
        taken = (
            held.non_allied & ~held.allied & first[ALLIED]
            | held.allied & ~held.non_allied & first[NON_ALLIED]
        )
        return taken & self.theatre.sites.built_up

    def _names(self, hexes: Iterable[Hex]) -> str:
        return some_of([self.game.place_name(hex) for hex in hexes])

    def level(self, held: Holdings) -> int:
        state, sites, scenario = self.state, self.theatre.sites, self.theatre.scenario
        taken = {name for name, hex in self.hexes.items() if held.non_allied & hex}
        kept = {name for name, hex in self.hexes.items() if held.allied & hex}
        seoul = (held.non_allied & self.game.board.regions["seoul"]).bit_count()
        invaded = held.allied & sites.home[NON_ALLIED]
        destroyed = not any(unit.faction == "rok" and unit.type != "outpost" for unit in state.units(ALLIED))
        ends = {"Chuncheon", "Gangneung"}
        if scenario == "incheon-again":
            port = self.hexes["Incheon"]
            around = port | hex_set(self.game.grid.neighbours(port.bit_length() - 1))
            allied = MAJOR if "Incheon" in kept else not state.occupied[NON_ALLIED] & around
            ashore = any(within(state.ground.land, state.hex_of(unit)) for unit in state.units(ALLIED))
            return _higher("Incheon" in taken if ashore else MAJOR, allied)
        if scenario == "militarized-zone":
            points = seoul + len(taken & {"Uijeongbu", *ends}) + ROK_DESTROYED * destroyed
            points -= (invaded & ~sites.of["dmz"]).bit_count()
            return next((level for level, least in LEAST_POINTS.items() if points >= least), -MAJOR)
        if scenario == "seoul-train":
            inland = held.non_allied & sites.home[ALLIED] & ~sites.of["dmz"]
            level = min(seoul - 1, MAJOR) if inland else -MAJOR
        elif scenario == "uijeong-blues":
            level = _higher(
                MAJOR if seoul else "Uijeongbu" in taken,
                MAJOR if "Dongducheon" in kept else "Uijeongbu" in kept,
            )
        else:
            level = _higher(len(taken & ends), MAJOR if kept >= ends else "Yang-gu" in kept)
        return max(-MAJOR, min(MAJOR, level + destroyed - bool(invaded)))


def _result(level: int) -> str:
    return f"a {LEVELS[abs(level)]} {'non-Allied' if level > 0 else 'Allied'} victory" if level else "a draw"


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _between(least: int, most: int) -> str:
    return f"{least} to {most}" if least < most else str(least)


def _higher(non_allied: int, allied: int) -> int:
    """Of two sides' levels the higher counts, and equal ones draw."""
    return int(non_allied) if non_allied > allied else -allied if allied > non_allied else 0
