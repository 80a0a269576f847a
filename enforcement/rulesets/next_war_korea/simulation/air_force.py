"""Air points, missions, bases and missiles."""

import math
from collections.abc import Sequence
from itertools import groupby, takewhile

from enforcement.events import Declaration, Event, PhaseChange
from enforcement.rulesets.next_war_korea.air import AREAS_FROM_KOREA, RANGES, REFUGES, AirWar
from enforcement.rulesets.next_war_korea.air_points import AirTracks
from enforcement.rulesets.next_war_korea.missiles import SCUDS, Missiles
from enforcement.rulesets.next_war_korea.readiness import GROUNDED, Readiness
from enforcement.rulesets.next_war_korea.runways import HOME_BASES, Runways
from enforcement.rulesets.next_war_korea.simulation.demolition import Demolition
from enforcement.rulesets.next_war_korea.simulation.muster import bases_of
from enforcement.rulesets.next_war_korea.simulation.quartermaster import Quartermaster
from enforcement.rulesets.next_war_korea.simulation.staff import Staff, drag, order
from enforcement.rulesets.next_war_korea.supply import AIRCRAFT_STARVE
from enforcement.rulesets.next_war_korea.terms import ALLIED, ENEMY, FULL_INTERVENTION, NON_ALLIED, text
from gamecore.hexgrid import members
from gamecore.model import Counter, Place

HIT, ABORTED = 1, 3
"""The highest rolls that do so. The module lacks the series tables, so the players make do with these."""
SALVO, LARGEST_FLIGHT = 3, 2
STRIKES = ("strike-1", "strike-2")


def reaches_korea(aircraft: Counter, base: object) -> bool:
    return RANGES.index(text(aircraft, "reach")) >= AREAS_FROM_KOREA.get(str(base), 1)


class AirForce(Staff):
    def take_air_points(self, side: str) -> None:
        points, table = self.theatre.air_points(side, self.state.turn), self.game.tables["air-points"]
        if points is None:
            column = sum(int(first) <= self.state.turn for first in table.columns) - 1
            points = int(table.rows[str(self.roll())][column].split("/")[side == ALLIED])
        self.set(f"air-{side}", min(points, self.referee[AirTracks].most_points(side)))

    def ready(self, side: str, *words: str) -> list[Counter]:
        """The aircraft that can fly over Korea now, in random order."""
        places, air = self.state.places, self.referee[Readiness]
        closed = "japan-air" * (self.state.turn == 1 and self.theatre.scenario == "tactical-surprise")
        based = (it for it in self.in_play(side, "air", *words) if places[it] != closed)
        able = self.some(it for it in based if air.is_ready(it) and reaches_korea(it, places[it]))
        sorties = {base: self._sorties_left(side, base) for base in {places[it] for it in able}}
        return [it for it in able if sorties[places[it]] >= LARGEST_FLIGHT]

    def _sorties_left(self, side: str, base: Place) -> int:
        """The players fly at most half of a base's aircraft in a turn, and fewer from damaged runways."""
        runways = self.referee[Runways]
        based = [it for it in self.referee[AirWar].aircraft if self.state.places.get(it) == base]
        most = len(based) // 2
        if base == HOME_BASES[side]:
            most = 0 if runways.is_grounded(side) else min(most, len(based) - runways.struck(side))
            most = min(most, runways.capacity(side)) if self.theatre.uses("runways") else most
        elif not runways.is_grounded(side):
            return len(based) + 1
        return most - sum(runways.bases.get(it) == base for it in self._flown_this_turn())

    def _flown_this_turn(self) -> set[Counter]:
        def is_this_turns(event: Event) -> bool:
            return (
                not isinstance(event, PhaseChange) or self.game.moments[event.moment].phase.id != "air-naval"
            )

        events = takewhile(is_this_turns, reversed(self.table.events))
        missions = (
            it for it in events if isinstance(it, Declaration) and it.command in ("mission", "weasel")
        )
        return {self.game.counters[id] for mission in missions for id in mission.units}

    def flight(self, aircraft: Sequence[Counter]) -> list[Counter]:
        """The first, perhaps with a wingman of its nation and base."""
        places = self.state.places
        mates = [
            it for it in aircraft if (it.faction, places[it]) == (aircraft[0].faction, places[aircraft[0]])
        ]
        return mates[: self.random.randint(1, LARGEST_FLIGHT)]

    def fly(self, aircraft: Sequence[Counter], mission: str) -> None:
        if aircraft:
            self.table.push(order("mission", aircraft, mission))
        for unit in aircraft:
            self.mark(unit, "flown")

    def ground_the_surprised(self) -> None:
        share = GROUNDED.get(self.theatre.scenario, 0)
        caught = self.in_play(ALLIED, "air", *["rok"] * (self.theatre.scenario == "tactical-surprise"))
        for _, group in groupby(sorted(caught, key=_model), _model):
            for aircraft in self.some(alike := list(group), math.ceil(len(alike) * share)):
                self.mark(aircraft, "flown")

    def contest_the_sky(self) -> None:
        if self.referee[Readiness].busan_is_cut_off():
            strikers = self.in_play(ALLIED, "us", "air", "strike")
            for aircraft in self.some(self.in_box("rok-air", "us", "strike"))[len(strikers) // 2 :]:
                self.mark(aircraft, "flown")
        fighters = {side: self.flight(self._fighters(side)) for side in ENEMY}
        for flight in fighters.values():
            self.fly(flight, "air-superiority")
        for flight in fighters.values() if all(fighters.values()) else ():
            self._survives(flight[0])

    def _fighters(self, side: str) -> list[Counter]:
        return [it for it in self.ready(side) if not text(it, "ratings").startswith("(")]

    def _survives(self, aircraft: Counter) -> bool:
        roll = self.roll()
        if roll <= HIT:
            self.hit(aircraft)
        elif roll <= ABORTED:
            self.mark(aircraft, "aborted")
        return roll > ABORTED

    def strike(self, side: str) -> None:
        """A raid, with its escort, interception and suppression of the air defences."""
        if self.theatre.is_weather("storm"):
            return
        weasels = self.ready(side, "weasel")
        weasels += self.on_map(side, "usmc", "helicopter") * self.theatre.uses("ah-1z-weasel")
        for weasel in self.some(weasels, self.chance(0.4)):
            self.table.push(order("weasel", [weasel]))
            self.mark(weasel, "flown")
            self.spend(f"sam-{ENEMY[side]}", self.roll() <= ABORTED)
        if not (
            raiders := self.flight([it for it in self.ready(side, "strike") if "weasel" not in it.words])
        ):
            return
        self.fly(raiders, "strike")
        interceptors = self._fighters(ENEMY[side])[: self.chance(0.4)]
        self.fly(self._fighters(side)[: len(interceptors)], "escort")
        self.fly(interceptors, "intercept")
        if not interceptors or self._survives(raiders[0]):
            self._bomb(side)

    def raid(self, side: str) -> None:
        demolition = Demolition(self.table)
        if self.chance(0.5) and (site := self.pick(demolition.targets(ENEMY[side]))):
            demolition.attack(site, "raid")

    def _bomb(self, side: str) -> None:
        """An installation, or a unit at the front."""
        demolition, hex = Demolition(self.table), self.pick(members(self.front(side)))
        if self.chance(0.4) and (site := self.pick(demolition.targets(ENEMY[side]))):
            demolition.attack(site, "strike")
        elif self.roll() <= ABORTED and hex:
            unit = self.state.stacks[hex][0]
            worse = self.theatre.strikes(unit) > 0
            self.mark(unit, STRIKES[0], not worse)
            self.mark(unit, STRIKES[1], worse)

    def points_left(self, nation: str) -> int:
        missiles = self.referee[Missiles]
        return missiles.stock(nation) - missiles.fired[nation]

    def fire_scuds(self) -> None:
        for _ in range(min(self.points_left(SCUDS), self.random.randint(0, SALVO))):
            target = "japan" if not self.table.foul and self.chance(0.03) else "korea"
            self.table.push(Declaration("scud", (), target))
            self.set("scuds", self.points_left(SCUDS))
            if target == "japan":
                self.set("jp", FULL_INTERVENTION)
            else:
                self._bomb(NON_ALLIED)

    def fire_cruise_missiles(self, side: str) -> None:
        launchers = [*self.in_play(side, "warship"), *self.ready(side, "cruise")]
        shots = [(it.faction, order("cruise", [it], "korea")) for it in launchers]
        shots += [("prc", Declaration("china-cruise", (), "korea"))] * (side == NON_ALLIED)
        for nation, shot in self.some(shots, SALVO):
            if nation in ("us", "prc", "ru") and self.points_left(nation) > 0:
                self.table.push(shot)
                self.set(f"cruise-{side}", self.points_left(nation))
                for launcher in (it for it in launchers if it.id in shot.units and "air" in it.words):
                    self.mark(launcher, "flown")
                self._bomb(side)

    def detect(self, side: str) -> None:
        for hq in self.some(self.on_map(ENEMY[side], "hq"), self.random.randint(0, SALVO)):
            self.table.push(Declaration("detect", (hq.id,)))

    def move_helicopters(self, side: str) -> None:
        sites = self.theatre.sites
        fields = sites.runways & sites.home[side] & self.theatre.area & ~self.state.enemies(side)
        for helicopter in self.in_play(side, "helicopter"):
            if not self.state.hex_of(helicopter) and (hex := self.pick(members(fields))):
                self.table.offer(drag(helicopter, hex))

    def recover(self, side: str) -> None:
        starving = Quartermaster(self.table).is_short_from(AIRCRAFT_STARVE)
        for counter in (it for it in self.in_play(side) if it.type != "installation"):
            for status in ("aborted", *STRIKES, *["flown"] * (not starving or not _is_northern(counter))):
                self.mark(counter, status, False)
        if self.referee[Runways].is_grounded(side):
            self._evacuate(side)
            return
        for aircraft in self.some(self.in_play(side, "air"), SALVO):
            base = self.random.choice(bases_of(aircraft))
            if aircraft.faction in ("us", "cw", "prc", "ru") and reaches_korea(aircraft, base):
                self.move([aircraft], base)

    def _evacuate(self, side: str) -> None:
        refuges = self.referee[Runways].refuges(side)
        for aircraft in self.in_box(HOME_BASES[side], "air"):
            others = [base for base in bases_of(aircraft) if base != HOME_BASES[side]]
            if bases := (refuges if aircraft.faction in REFUGES else others):
                self.move([aircraft], bases[0])
            else:
                self.mark(aircraft, "aborted")


def _is_northern(counter: Counter) -> bool:
    return counter.words >= {"dprk", "air"}


def _model(aircraft: Counter) -> str:
    return text(aircraft, "model")
