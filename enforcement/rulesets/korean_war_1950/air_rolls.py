"""The dice of air missions, and what a hit or a failed on-station roll does."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from typing import ClassVar

from enforcement.events import Declaration, Event, Move, Roll, StatusChange, StepChange, ValueChange
from enforcement.mechanics.dice import SurplusRoll
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.air_forces import (
    AVAILABLE,
    COVER,
    DAMAGED,
    INTERDICTION,
    STRATEGIC,
)
from enforcement.rulesets.korean_war_1950.air_missions import (
    ACTIVITIES,
    CHINA_BOMBED,
    INTERCEPTION,
    REPAIR,
    UNFLOWN,
    Flight,
    Missions,
    Sortie,
)
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import LOSSES, PLACE, Change, duty
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, MISSIONS, UN, Reader, Reading
from enforcement.rulesets.korean_war_1950.tracks import VP
from enforcement.rulesets.korean_war_1950.war import DESTROYED
from gamecore.model import Counter, Place

MISHAP = 6

SEVERAL = "several aircraft were waiting for a roll, and the log does not say whose this is"
UNROLLED = "the log has no roll for an air mission"

STAYS_ON = {UN: 4, COMMUNIST: 2}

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


class Shot(Action):
    counted: ClassVar[bool] = True

    flight: Flight
    roll: int


class Repair(Shot):
    counted: ClassVar[bool] = False


class StationCheck(Action):
    flight: Flight
    roll: int


class Unrolled(Action):
    for_station: bool


def _is_of_the_same_missions(event: Event) -> bool:
    return event.dice in ("d6", "station") if isinstance(event, Roll) else not isinstance(event, Declaration)


class AirRolls(Step):
    handles = frozenset({"notice"})
    watches = (Shot, StationCheck, SurplusRoll)

    @cached_property
    def missions(self) -> Missions:
        return self.referee[Missions]

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        """A strike with no aim may have been at an airfield in China."""
        is_aimless = any(it.kind == STRATEGIC and not it.target for it in self.missions.flown)
        if counter.id == CHINA_BOMBED and is_aimless:
            return self.ledger.hold(
                event, Change(counter, PLACE, end), "the log does not show a strike's target"
            )
        return None

    def pressed(self, event: Roll | ValueChange | Declaration) -> Reading:
        if not isinstance(event, Roll):
            return None
        waiting = [it for it in self.missions.shots if it.sortie.die == event.dice]
        is_check = event.dice == "station" or (event.dice == "d6" and not waiting and self._is_check())
        waiting = self.missions.checks if is_check else waiting
        if not waiting:
            return None
        flight = waiting[0]
        rivals = [it for it in waiting if is_check or it.sortie.kind == flight.sortie.kind]
        return [
            (StationCheck if is_check else Repair if flight.sortie.kind == REPAIR else Shot)(
                event=event,
                units=flight.units,
                side=flight.side,
                flight=flight,
                roll=event.values[0],
                fouled=flight.fouled,
                doubt=self._lack(event) or flight.doubt or SEVERAL * (len(rivals) > 1),
            )
        ]

    def _lack(self, roll: Roll) -> str:
        """Says so if the dice and results from this one on show a mission or a die that the log lacks."""
        missions = self.missions
        run = [roll, *takewhile(_is_of_the_same_missions, self.referee.rest_of_phase())]
        rolls = [it for it in run if isinstance(it, Roll)]
        checks = sum(it.dice == "station" for it in rolls)
        reduced = {it.unit for it in run if isinstance(it, StepChange) and it.losses}
        is_stranger = not reduced <= {it.aircraft.id for it in missions.flown}
        if missions.checks and (checks > len(missions.checks) or is_stranger):
            return UNFLOWN
        if any(it.sortie.quarry for it in missions.shots):
            return UNROLLED * (len(rolls) - checks < len(missions.shots) and checks == len(missions.checks))
        moved = {id: it.to for it in run if isinstance(it, Move) for id in it.units}
        is_surplus = len(rolls) > len(missions.shots) + len(missions.checks)
        for sortie in (it.sortie for it in missions.checks if it.sortie.kind != INTERCEPTION):
            id, side = sortie.aircraft.id, sortie.aircraft.side
            is_down = moved.get(id) == f"{side}-{DAMAGED}" and all(it.values[0] != MISHAP for it in rolls)
            if (
                (id in reduced or is_down or is_surplus)
                and not sortie.interceptors
                and missions.air.inside(FOE[side], COVER)
            ):
                return UNFLOWN
        return ""

    def _is_check(self) -> bool:
        """Whether a plain D6 is the on-station roll: no other follows, and no battle is waiting for it."""
        if not self.missions.checks:
            return False
        dice = []
        for event in self.referee.rest_of_phase():
            if isinstance(event, Declaration) and event.command == "fly":
                break
            dice += [event.dice] if isinstance(event, Roll) else []
        battle = self.referee[Combat].battle
        is_free = not battle or bool(battle.rolled) or any(it.startswith("attack") for it in dice[:1])
        return is_free and "station" not in dice

    def _note_surplus(self, roll: SurplusRoll) -> None:
        """A die that no declared mission calls for may be that of an undeclared one."""
        reader, air = self.referee[Reader], self.missions.air
        if roll.dice == "station" and any(air.inside(side, *MISSIONS) for side in FOE):
            reader.lose_thread(UNFLOWN)
        elif any(activity in self.state.phase.does for activity in ACTIVITIES.values()):
            reader.lapse, self.missions.aimed = UNFLOWN, None

    def _give_up_waiting(self) -> None:
        """Missions that come to their on-station rolls with no die of their own were rolled for elsewhere."""
        deeds = (it for it in self.referee.rest_of_phase() if isinstance(it, (Roll, Declaration)))
        deed = next((it for it in deeds if getattr(it, "dice", "") != "station"), None)
        if getattr(deed, "dice", "") != "d6":
            for flight in self.missions.shots:
                self.referee.report(self._unrolled(flight, for_station=False))
            self.missions.shots = []
            self.referee[Reader].lose_thread(UNROLLED)

    def apply(self, action: Shot | StationCheck | SurplusRoll) -> None:
        if isinstance(action, SurplusRoll):
            self._note_surplus(action)
            return
        if action.doubt in (UNFLOWN, UNROLLED):
            self.referee[Reader].lose_thread(action.doubt)
        if isinstance(action, StationCheck) and self.missions.shots:
            self._give_up_waiting()
        queue = self.missions.shots if isinstance(action, Shot) else self.missions.checks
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
        run = takewhile(_is_of_the_same_missions, self.referee.rest_of_phase())
        if others and not any(isinstance(it, Roll) for it in run):
            self.referee[Reader].lapse = UNROLLED
        if action.roll > STAYS_ON[action.side] and isinstance(action, StationCheck):
            box = DAMAGED if action.roll == MISHAP else AVAILABLE
            self.ledger.allow(
                action, *(Change(it.units[0], PLACE, f"{it.side}-{box}") for it in [*others, action])
            )

    def _send(self, cause: Action, rule: str, why: str, aircraft: Counter, box: str) -> None:
        place = f"{aircraft.side}-{box}"
        why = f"{why}, but it was not put in {self.game.place_name(place)}"
        self.ledger.require(cause, rule, why, Change(aircraft, PLACE, place))
        if box == DAMAGED:
            self.missions.checks = [it for it in self.missions.checks if it.sortie.aircraft is not aircraft]

    def _resolve(self, shot: Shot, sortie: Sortie) -> None:
        aircraft = sortie.aircraft
        if shot.roll == MISHAP and sortie.kind in (INTERDICTION, STRATEGIC):
            self._send(shot, HIT, "it rolled a 6", aircraft, DAMAGED)
        if sortie.kind == STRATEGIC and self.missions.is_in_china(sortie.target):
            self.war.put(shot, HIT, "an airfield in China has been struck", CHINA_BOMBED)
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

    def _bomb(self, shot: Shot, sortie: Sortie) -> None:
        foe, airfield = FOE[shot.side], sortie.target
        if not airfield or airfield.type != "airfield":
            damage, why = -2 if shot.roll == 1 else -1, f"the strike by {sortie.aircraft.name}"
            # An airfield that is marked next was the target, though it was never aimed at.
            results = takewhile(lambda it: not isinstance(it, Roll), self.referee.rest_of_phase())
            optional = any(isinstance(it, StatusChange) and it.status == "damaged" for it in results)
            # A second hit on an airfield may leave no sign.
            optional |= any(
                it.side == foe and self.ledger.has(it, "damaged") for it in self.missions.air.airfields
            )
            self.tracks.enter(shot, f"{foe}-infrastructure", damage, why, "M8", optional=optional)
            return
        self.ledger.require(
            shot, HIT, "it was hit, but not marked Damaged", Change(airfield, "damaged", True)
        )
        grounded = (Change(it, PLACE, DESTROYED) for it in self.missions.air.inside(foe, AVAILABLE, DAMAGED))
        self.ledger.require(
            shot, HIT, "it hit the airfield, but no grounded aircraft was destroyed", *grounded
        )

    def _shoot_down(self, shot: Shot, sortie: Sortie, victim: Counter) -> None:
        why = f"{sortie.aircraft.name} hit it with a {shot.roll}"
        self.ledger.require(shot, HIT, f"{why}, but it was not reduced", Change(victim, LOSSES, 1))
        self._send(shot, HIT, why, victim, DAMAGED)
        if quarry := sortie.quarry:
            self.missions.shots = [
                it for it in self.missions.shots if quarry not in (it.sortie, it.sortie.quarry)
            ]
            if quarry.party:
                quarry.party.aircraft.pop(victim, None)
        if isinstance(sortie.place, int) and self.field.regions["mig-alley"] >> sortie.place & 1:
            points = self.war.score(shot, shot.side, 1, "an air victory in MiG Alley")
            # When the track shows them, that is no payment for a battle's losses, nor the refund of one.
            for battle in self.referee[Combat].open_battles:
                battle.arrears[VP] += points
                if battle.loser.side == shot.side:
                    battle.paid[VP] = battle.paid.get(VP, 0) + points

    def review(self, ended: bool) -> Iterable[Action]:
        missions = self.missions
        checks = [] if missions.are_checks_coming() else missions.checks
        unchecked = [it for it in checks if missions.air.box(it.sortie.aircraft) not in (AVAILABLE, DAMAGED)]
        for flight in (
            [*missions.shots, *(it for it in unchecked if it not in missions.shots)] if ended else ()
        ):
            if not flight.fouled:
                yield self._unrolled(flight, for_station=flight not in missions.shots)

    def _unrolled(self, flight: Flight, *, for_station: bool) -> Unrolled:
        return Unrolled(event=flight.event, units=flight.units, side=flight.side, for_station=for_station)
