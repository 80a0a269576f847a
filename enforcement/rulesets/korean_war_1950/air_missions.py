"""Aircraft in action: strikes, air battles, interdiction, support and interception."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Roll, ValueChange
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.korean_war_1950.air_forces import (
    AVAILABLE,
    COVER,
    DAMAGED,
    INTERDICTION,
    STRATEGIC,
    SUPPORT,
    AirForces,
)
from enforcement.rulesets.korean_war_1950.battle import Party
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.communications import Exposure, Lines
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import LOSSES, PLACE, Change, duty
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, UN, Reading
from enforcement.rulesets.korean_war_1950.support import AIR, Backing
from enforcement.rulesets.korean_war_1950.war import DESTROYED, War
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

INTERCEPTION, DOGFIGHT, REPAIR = "interception", "air battle", "repair"
RATINGS = {
    INTERCEPTION: "air",
    DOGFIGHT: "air",
    INTERDICTION: "tactical",
    SUPPORT: "tactical",
    STRATEGIC: "strategic",
}
ACTIVITIES = {STRATEGIC: "strike", DOGFIGHT: "fight in the air", REPAIR: "repair aircraft"}
STAYS_ON = {UN: 4, COMMUNIST: 2}
REPAIRS_ON = {UN: 4, COMMUNIST: 2}
MISHAP = 6
SEVERAL = "several aircraft were waiting for a roll, and the log does not say whose this is"

rules = Rules()

HIT = duty(
    rules,
    "air.result",
    "Air M8 M9 8.2 8.3",
    "A hit has the effect that the air combat table gives.",
    "counters",
)
STATION = duty(
    rules,
    "air.station",
    "Air Support 8.2 8.3",
    "An aircraft that fails its on-station roll goes to Available, or on a 6 to Damaged.",
)


@dataclass(eq=False)
class Sortie:
    aircraft: Counter
    kind: str
    """A box, INTERCEPTION, DOGFIGHT or REPAIR; empty for an aircraft that has no mission."""
    rating: int
    place: Place | None = None
    """Over which it flies."""
    target: Counter | None = None
    quarry: Sortie | None = None
    exposure: Exposure | None = None
    party: Party | None = None
    interceptors: list[Counter] = field(default_factory=list)

    @property
    def die(self) -> str:
        return "d10" if self.kind == DOGFIGHT else "d6"


class Aim(Action):
    pass


class Flight(Action):
    sortie: Sortie


class Shot(Action):
    flight: Flight
    roll: int


class StationCheck(Action):
    flight: Flight
    roll: int


class Unrolled(Action):
    for_station: bool


class Missions(Step):
    handles = frozenset({"air", "airfield", "troops", "hq"})
    watches = (Aim, Flight, Shot, StationCheck)

    @cached_property
    def air(self) -> AirForces:
        return self.referee[AirForces]

    def begin_phase(self) -> None:
        self.aimed: Counter | None = None
        self.shots: list[Flight] = []
        self.checks: list[Flight] = []
        self.flown: list[Sortie] = []
        self.cover: dict[Counter, int] = {}
        """The rating of each aircraft in Top Cover as the Top Cover Phase began."""
        if self.state.phase.id == "m9":
            self.cover = {
                it: self.air.rating(it, "air") for side in FOE for it in self.air.inside(side, COVER)
            }

    def declared(self, event: Declaration, counter: Counter) -> Reading:
        units, side = (counter,), counter.side
        if event.command == "aim":
            return [Aim(event=event, units=units)]
        if event.command not in ("fly", "repair"):
            return None
        kind = (
            REPAIR
            if event.command == "repair"
            else DOGFIGHT
            if counter in self.cover
            else self.air.box(counter)
        )
        if kind == COVER:
            kind = (
                DOGFIGHT
                if self.aimed and "air" in self.aimed.tags and not self._quarry(side)
                else INTERCEPTION
            )
        kind = kind if kind in (*RATINGS, REPAIR) else ""
        rating = self.air.rating(counter, RATINGS[kind]) if kind in RATINGS else REPAIRS_ON[side]
        sortie = Sortie(counter, kind, self.cover.get(counter, rating), target=self.aimed)
        flight = Flight(event=event, units=units, side=side, activity=ACTIVITIES.get(kind, ""), sortie=sortie)
        if kind == INTERCEPTION and (quarry := self._quarry(side)):
            sortie.quarry, sortie.target, sortie.place = quarry, quarry.aircraft, quarry.place
        elif kind == INTERDICTION:
            self._aim_interdiction(flight)
        elif kind == SUPPORT:
            combat = self.referee[Combat]
            battle, doubt = combat.next_battle()
            if not battle:
                return [flight, *(combat.undeclared(event) or ())]
            sortie.party, sortie.place, doubt = battle.party(side), battle.hex, doubt or battle.doubt
            backing = Backing(
                event=event,
                units=units,
                places=(battle.hex,),
                side=side,
                battle=battle,
                kind=AIR,
                rating=rating,
                doubt=doubt,
            )
            return [flight, backing]
        return [flight]

    def _quarry(self, side: str) -> Sortie | None:
        """The enemy mission that can still be intercepted: the one aimed at, or else the latest."""
        open_missions = [
            sortie
            for sortie in self.flown
            if sortie.aircraft.side != side
            and (any(it.sortie is sortie for it in self.shots) or (sortie.party and not sortie.party.roll))
            and sortie.kind in (INTERDICTION, SUPPORT)
        ]
        return next(
            (it for it in open_missions if it.aircraft is self.aimed),
            open_missions[-1] if open_missions else None,
        )

    def _aim_interdiction(self, flight: Flight) -> None:
        exposed = [it for it in self.referee[Lines].exposed if it.action.side != flight.side]
        aimed = [it for it in exposed if self.aimed in it.action.units]
        if exposed:
            exposure = (aimed or exposed)[-1]
            action = exposure.action
            flight.sortie.exposure, flight.sortie.place = (
                exposure,
                action.places[0] if action.places else None,
            )
            if not aimed and sum(it.action.event.step == action.event.step for it in exposed) > 1:
                flight.doubt = "the log does not say which unit is interdicted"

    def pressed(self, event: Roll | ValueChange | Declaration) -> Reading:
        if not isinstance(event, Roll):
            return None
        waiting = (
            self.checks
            if event.dice == "station"
            else [it for it in self.shots if it.sortie.die == event.dice]
        )
        if not waiting:
            return None
        flight = waiting[0]
        rivals = [it for it in waiting if event.dice == "station" or it.sortie.kind == flight.sortie.kind]
        return [
            (StationCheck if event.dice == "station" else Shot)(
                event=event,
                units=flight.units,
                side=flight.side,
                flight=flight,
                roll=event.values[0],
                fouled=flight.fouled,
                doubt=flight.doubt or SEVERAL * (len(rivals) > 1),
            )
        ]

    def apply(self, action: Aim | Flight | Shot | StationCheck) -> None:
        if isinstance(action, Aim):
            self.aimed = action.units[0]
        elif isinstance(action, Flight):
            self._launch(action)
        else:
            queue = self.shots if isinstance(action, Shot) else self.checks
            queue[:] = [it for it in queue if it is not action.flight]
            if action.doubt == SEVERAL:
                self._allow_mix_up(action, queue)
            if isinstance(action, Shot):
                self._resolve(action, action.flight.sortie)
            elif action.roll > STAYS_ON[action.side]:
                box = DAMAGED if action.roll == MISHAP else AVAILABLE
                self._send(action, STATION, f"its on-station roll was {action.roll}", action.units[0], box)

    def _allow_mix_up(self, action: Shot | StationCheck, others: list[Flight]) -> None:
        for flight in others:
            flight.doubt = SEVERAL
        if action.roll > STAYS_ON[action.side] and isinstance(action, StationCheck):
            box = DAMAGED if action.roll == MISHAP else AVAILABLE
            self.ledger.allow(
                action, *(Change(it.units[0], PLACE, f"{it.side}-{box}") for it in [*others, action])
            )

    def _launch(self, flight: Flight) -> None:
        sortie, self.aimed = flight.sortie, None
        self.flown.append(sortie)
        if sortie.quarry:
            sortie.quarry.interceptors.append(sortie.aircraft)
            self.shots.insert(sum(it.sortie.kind == INTERCEPTION for it in self.shots), flight)
        elif sortie.kind not in (SUPPORT, ""):
            self.shots.append(flight)
        if sortie.kind in (INTERCEPTION, INTERDICTION, SUPPORT):
            self.checks.append(flight)

    def _send(self, cause: Action, rule: str, why: str, aircraft: Counter, box: str) -> None:
        place = f"{aircraft.side}-{box}"
        why = f"{why}, but it was not put in {self.game.place_name(place)}"
        self.ledger.require(cause, rule, why, Change(aircraft, PLACE, place))
        if box == DAMAGED:
            self.checks = [it for it in self.checks if it.sortie.aircraft is not aircraft]

    def _resolve(self, shot: Shot, sortie: Sortie) -> None:
        aircraft = sortie.aircraft
        if shot.roll == MISHAP and sortie.kind in (INTERDICTION, STRATEGIC):
            self._send(shot, HIT, "it rolled a 6", aircraft, DAMAGED)
        if sortie.kind == STRATEGIC and self.is_in_china(sortie.target):
            self.war.put(shot, HIT, "an airfield in China has been struck", "china-bombed")
        if shot.roll > sortie.rating:
            return
        if sortie.kind == REPAIR:
            self.ledger.allow(shot, Change(aircraft, PLACE, f"{aircraft.side}-{AVAILABLE}"))
        elif sortie.exposure:
            sortie.exposure.stop(shot)
        elif sortie.kind == STRATEGIC:
            self._bomb(shot, sortie)
        elif sortie.target and "air" in sortie.target.tags:
            self._shoot_down(shot, sortie, sortie.target)

    def is_in_china(self, airfield: Counter | None) -> bool:
        return bool(airfield and self.field.regions["china"] >> (self.state.hex_of(airfield) or 0) & 1)

    def _bomb(self, shot: Shot, sortie: Sortie) -> None:
        foe, airfield = FOE[shot.side], sortie.target
        if not airfield or airfield.type != "airfield":
            damage = -2 if shot.roll == 1 else -1
            self.tracks.enter(
                shot, f"{foe}-infrastructure", damage, f"the strike by {sortie.aircraft.name}", "M8"
            )
            return
        self.ledger.require(
            shot, HIT, "it was hit, but not marked Damaged", Change(airfield, "damaged", True)
        )
        grounded = (Change(it, PLACE, DESTROYED) for it in self.air.inside(foe, AVAILABLE, DAMAGED))
        self.ledger.require(
            shot, HIT, "it hit the airfield, but no grounded aircraft was destroyed", *grounded
        )

    def _shoot_down(self, shot: Shot, sortie: Sortie, victim: Counter) -> None:
        why = f"{sortie.aircraft.name} hit it with a {shot.roll}"
        self.ledger.require(shot, HIT, f"{why}, but it was not reduced", Change(victim, LOSSES, 1))
        self._send(shot, HIT, why, victim, DAMAGED)
        if quarry := sortie.quarry:
            self.shots = [it for it in self.shots if quarry not in (it.sortie, it.sortie.quarry)]
            if quarry.party:
                quarry.party.aircraft.pop(victim, None)
        if isinstance(sortie.place, int) and self.field.regions["mig-alley"] >> sortie.place & 1:
            self.war.score(shot, shot.side, 1, "an air victory in MiG Alley")

    def review(self, ended: bool) -> Iterable[Action]:
        unchecked = [it for it in self.checks if self.air.box(it.sortie.aircraft) not in (AVAILABLE, DAMAGED)]
        for flight in [*self.shots, *(it for it in unchecked if it not in self.shots)] if ended else ():
            if not flight.fouled:
                for_station = flight not in self.shots
                yield Unrolled(
                    event=flight.event,
                    units=flight.units,
                    side=flight.side,
                    doubt=flight.doubt,
                    for_station=for_station,
                )


@rules.add("air.mission", on=Flight, sections="Air M8 M9 M5 Weather")
def flies_its_own_mission(referee: Referee, flight: Flight) -> str | Fault | None:
    """An aircraft flies the mission of its box, never in snow, with one strike, shot or repair a month."""
    missions, sortie = referee[Missions], flight.sortie
    again = any(it.aircraft is sortie.aircraft for it in missions.flown)
    if sortie.kind == REPAIR:
        damaged = missions.air.box(sortie.aircraft) == DAMAGED
        return (
            None
            if damaged and not again
            else Fault("a damaged aircraft has one repair roll", rests_on=("aircraft-repair",))
        )
    if not sortie.kind:
        return "it is not committed to a mission"
    if referee[War].weather == "snow":
        return "no aircraft flies in snow"
    if sortie.kind in (DOGFIGHT, STRATEGIC) and again:
        return Fault("it has flown in this phase", rests_on=("air-battles",))
    if (
        sortie.kind == DOGFIGHT
        and sortie.target
        and (sortie.target not in missions.cover or sortie.target.side == flight.side)
    ):
        return Fault("its target is not in the enemy's Top Cover", rests_on=("air-battles",))
    return (
        Fault("the log does not show its target", "unverifiable")
        if sortie.kind == DOGFIGHT and not sortie.target
        else None
    )


@rules.add("air.china", on=Flight, sections="14.0 M8")
def china_needs_macarthur(referee: Referee, flight: Flight) -> str | None:
    """Airfields in China are bombed only while MacArthur commands."""
    banned = flight.sortie.kind == STRATEGIC and referee[Missions].is_in_china(flight.sortie.target)
    return (
        "only MacArthur may bomb airfields in China"
        if banned and not referee[War].holds("macarthur")
        else None
    )


@rules.add("air.interdiction", on=Flight, sections="8.1 Interdiction")
def interdicts_one_action_once(referee: Referee, flight: Flight) -> str | None:
    """One aircraft may interdict each enemy strategic move, refresh, replacement or call for support."""
    exposure = flight.sortie.exposure
    if flight.sortie.kind != INTERDICTION:
        return None
    if not exposure:
        return "the enemy has done nothing in this phase that can be interdicted"
    tried = any(it.exposure is exposure for it in referee[Missions].flown)
    return "that action has already had its one interdiction" if tried else None


@rules.add("air.interception", on=Flight, sections="8.2 8.3")
def intercepts_a_mission_once(referee: Referee, flight: Flight) -> str | None:
    """Each aircraft in Top Cover may intercept an enemy interdiction or ground support mission once."""
    sortie = flight.sortie
    if sortie.kind != INTERCEPTION:
        return None
    if not sortie.quarry:
        return "there is no enemy mission to intercept"
    return (
        "it has already intercepted that mission" if sortie.aircraft in sortie.quarry.interceptors else None
    )


@rules.add("air.roll", on=Unrolled, sections="Air 8.2 8.3")
def every_mission_is_rolled_for(referee: Referee, action: Unrolled) -> str | Fault:
    """Every aircraft that supports, interdicts or intercepts rolls to stay on station."""
    if action.for_station:
        return "it stayed on its mission with no on-station roll"
    return Fault("the log has no roll for its mission", "unverifiable")
