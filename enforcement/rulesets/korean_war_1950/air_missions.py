"""Declaring air missions: strikes, air battles, interdiction, support and interception."""

from __future__ import annotations

from functools import cached_property
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from msgspec import Struct, field

from enforcement.events import Declaration, Move, PhaseChange, Roll, StatusChange
from enforcement.rules import Action
from enforcement.rulesets.korean_war_1950.air_forces import (
    COVER,
    INTERDICTION,
    STRATEGIC,
    SUPPORT,
    AirForces,
)
from enforcement.rulesets.korean_war_1950.battle import Party
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.communications import Exposure, Lines
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import late_bookkeeping
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, UN, Reader, Reading, is_land
from enforcement.rulesets.korean_war_1950.support import AIR, Backing, Support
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
UNFLOWN = "a mission may have been flown that the log does not declare"
UNCALLED = "it may be interdicting support that was not declared"
CHINA_BOMBED = "china-bombed"
REPAIRS_ON = {UN: 4, COMMUNIST: 2}


class Sortie(Struct, eq=False):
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


class Missions(Step):
    handles = frozenset({"air", "airfield", "troops", "hq"})
    hears = ("aim", "fly", "repair")
    watches = (Aim, Flight)

    @cached_property
    def air(self) -> AirForces:
        return self.referee[AirForces]

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.aimed: Counter | None = None
        self.checks: list[Flight] = []
        """Those that have yet to roll to stay on station."""

    def are_checks_coming(self) -> bool:
        """Whether the next thing done, though the phase is ending, is an on-station roll."""
        if not self.checks:
            return False
        deed = next(islice(self.referee.upcoming(), len([*late_bookkeeping(self.referee)]), None), None)
        return isinstance(deed, Roll) and deed.dice == "station"

    def begin_phase(self) -> None:
        if self.aimed and getattr(self.referee.following(), "command", "") != "fly":
            self.aimed = None
        self.shots: list[Flight] = []
        self.checks = self.checks if self.are_checks_coming() else []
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
        if counter in self.state.places and not self.air.home(counter):
            flight.doubt = "the log does not show which box it came from"
        if kind == INTERCEPTION and (quarry := self._quarry(side)):
            sortie.quarry, sortie.target, sortie.place = quarry, quarry.aircraft, quarry.place
        elif kind == INTERCEPTION and self._may_be_flying(FOE[side]):
            flight.doubt = UNFLOWN
        elif kind == STRATEGIC and self.aimed and self._strikes_elsewhere(side, self.aimed):
            flight.doubt = "it may have had another target, which the log does not show"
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

    def is_in_china(self, airfield: Counter | None) -> bool:
        return bool(airfield and self.field.regions["china"] >> (self.state.hex_of(airfield) or 0) & 1)

    def _strikes_elsewhere(self, side: str, target: Counter) -> bool:
        """Whether the table shows that the latest Aim, which cannot be taken back, was thought better of."""
        results = [*takewhile(lambda it: not isinstance(it, Declaration), self.referee.rest_of_phase())]
        hit = {it.unit for it in results if isinstance(it, StatusChange) and it.status == "damaged" and it.on}
        if target.side == side or hit:
            return target.id not in hit
        is_barred = self.is_in_china(target) and not self.war.holds("macarthur")
        moves = (it for it in self.referee.rest_of_phase() if isinstance(it, Move))
        is_shown = self.war.holds(CHINA_BOMBED) or any(CHINA_BOMBED in it.units for it in moves)
        return is_barred and bool(results) and not is_shown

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

    def _may_be_flying(self, side: str) -> bool:
        """Whether a side has both the aircraft and the occasion for a mission that can be intercepted."""
        battle, exposed = self.referee[Combat].next_battle()[0], self.referee[Lines].exposed
        if battle and (battle.doubt or not battle.party(side).roll) and self.air.inside(side, SUPPORT):
            return True
        return any(it.action.side != side for it in exposed) and bool(self.air.inside(side, INTERDICTION))

    def _aim_interdiction(self, flight: Flight) -> None:
        exposed = [it for it in self.referee[Lines].exposed if it.action.side != flight.side]
        aimed = [it for it in exposed if self.aimed in it.action.units]
        if aimed or (exposed and not (self.aimed and is_land(self.aimed))):
            exposure = (aimed or exposed)[-1]
            action = exposure.action
            flight.sortie.exposure, flight.sortie.place = (
                exposure,
                action.places[0] if action.places else None,
            )
            if not aimed and sum(it.action.event.step == action.event.step for it in exposed) > 1:
                flight.doubt = "the log does not say which unit is interdicted"
            elif not aimed and self._may_stop_another(exposure):
                flight.doubt = UNCALLED
                if not isinstance(action, Backing):
                    flight.sortie.exposure = None  # It came before the battle.

    def _may_stop_another(self, exposure: Exposure) -> bool:
        """Whether the latest action is an unlikely target, while its side has support yet to call for."""
        battle, action = self.referee[Combat].battle, exposure.action
        if not battle or battle.has_dice:
            return False
        if not isinstance(action, Backing):
            return True
        if action.battle is battle and not any(it.exposure is exposure for it in self.flown):
            return False
        return bool(self.referee[Support].uncalled(battle, battle.party(action.side)))

    def _is_left_unrolled(self) -> bool:
        ends = (it for it in self.referee.upcoming() if isinstance(it, (Roll, PhaseChange)))
        return isinstance(next(ends, None), PhaseChange)

    def apply(self, flight: Aim | Flight) -> None:
        if isinstance(flight, Aim):
            self.aimed = flight.units[0]
            return
        sortie, self.aimed = flight.sortie, None
        self.flown.append(sortie)
        if flight.doubt in (UNFLOWN, UNCALLED):
            self.referee[Reader].lose_thread(flight.doubt)
        if sortie.quarry:
            sortie.quarry.interceptors.append(sortie.aircraft)
            self.shots.insert(sum(it.sortie.kind == INTERCEPTION for it in self.shots), flight)
        elif sortie.kind not in (SUPPORT, ""):
            self.shots.append(flight)
        if sortie.kind in ACTIVITIES and (len(self.shots) > 1 or self._is_left_unrolled()):
            self.referee[Reader].lapse = "the log does not show which aircraft rolled what"
        if sortie.kind in (INTERCEPTION, INTERDICTION, SUPPORT):
            self.checks.append(flight)
