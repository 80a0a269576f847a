"""Plays each phase of the sequence of play."""

from enforcement.events import Declaration, Move, PhaseChange, StatusChange, ValueChange
from enforcement.rulesets.korean_war_1950.activation import ACTIVATE
from enforcement.rulesets.korean_war_1950.air_forces import (
    AVAILABLE,
    COVER,
    DAMAGED,
    INTERDICTION,
    STRATEGIC,
    SUPPORT,
    AirForces,
)
from enforcement.rulesets.korean_war_1950.communications import Lines
from enforcement.rulesets.korean_war_1950.field import INVASION_BOXES
from enforcement.rulesets.korean_war_1950.intervention import Interventions
from enforcement.rulesets.korean_war_1950.navy import EAST, JAPAN, TRANSPORT, WEST, Navy
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, UN, Reader, is_hq, is_land, is_troops
from enforcement.rulesets.korean_war_1950.reinforcements import DISPLACED, INTERVENTIONS, too_early
from enforcement.rulesets.korean_war_1950.simulation.general import TRIES, General
from enforcement.rulesets.korean_war_1950.strategic import MOST_HEXES, Strategic
from enforcement.rulesets.korean_war_1950.weather import WEATHER, Weather
from gamecore.hexgrid import members
from gamecore.model import Counter

EMBARKATION_TURN = 10
LANDING_FORCE = 4
INVASION_FOULS = ("invasion.size", "invasion.effect", "invasion.bombardment")


class KoreanWarPlayer(General):
    def play_phase(self) -> None:
        phase = self.state.phase
        self.settle()
        for side in [phase.side] if phase.side else (UN, COMMUNIST):
            self.table.actor = side
            for activity in phase.does:
                getattr(self, f"do_{activity.replace(' ', '_')}")(side)
                self.tempt()
        self.settle()
        self.tally()
        self.misbehave()
        self.confirm_omission()

    def is_hopeless(self) -> bool:
        state, foul = self.state, self.table.foul
        last_turn = state.scenario and state.scenario.spec.last_turn
        if foul == "movement.jump":
            return bool(last_turn and self.war.arrivals.get(self.game.counters["us-187"], 0) > last_turn)
        return foul == "surprise.spent" and not state.option("surprise")

    def misbehave(self) -> None:
        """Plants the fouls that need no occasion."""
        table, fleet = self.table, self.game.counters["fleet"]
        if ACTIVATE not in self.state.phase.does:
            return
        is_followed = not (self.referee[Reader].doubt or self.referee[Reader].lapse)
        if table.wants("sequence.phase") and self.state.phase.side == COMMUNIST:
            self.plant(Move((fleet.id,), WEST if self.state.places[fleet] == EAST else EAST, actor=UN))
        elif table.wants("tracks.level") and is_followed:
            self.plant(ValueChange("un-infrastructure", self.tracks.bounds("un-infrastructure")[1] + 1))
        elif table.wants("markers.cause") and is_followed:
            for unit in self.shuffled(filter(is_troops, self.state.units(UN)))[:1]:
                if not self.state.statuses[unit] & {"great-leader", "poor-leader"}:
                    self.plant(StatusChange(unit.id, "great-leader", True))

    def play_on(self) -> None:
        """Plants the foul of moving after the game has ended."""
        while self.state.moment + 1 < len(self.game.moments):
            self.settle()
            self.tally()
            self.table.push(PhaseChange(self.state.moment + 1))
            self.settle()
            for unit in self.shuffled(self.state.units(UN)) if self.state.phase.id == "w11" else ():
                if any(
                    self.drag(unit, hex) for hex in self.field.routes.get(self.state.hex_of(unit) or 0, ())
                ):
                    self.table.foul_step = len(self.table.events)
                    return
            if self.state.phase.id == "w11":
                return

    @property
    def air(self) -> AirForces:
        return self.referee[AirForces]

    def do_weather(self, side: str) -> None:
        if side == UN:
            roll, weather = self.roll("d6"), self.referee[Weather].rolled
            if weather != self.war.weather and not self.omits("weather.roll", roll):
                self.table.push(ValueChange(WEATHER, weather))

    def do_intervene(self, side: str) -> None:
        while self.referee[Interventions].rolls:
            self.roll("d6")
            self.settle()
        if side == COMMUNIST:
            for asker in FOE:
                if (
                    self.war.points(asker) > -15
                    and self.chance(0.6)
                    and self.do(Declaration("aid", (), asker, actor=asker))
                ):
                    self.do_intervene(UN)

    def do_spend_supply(self, side: str) -> None:
        for hq in filter(self.is_afield, self.field.hqs[side]):
            self.mark(hq, "spent", False)
        for airfield in self.air.airfields:
            if airfield.side == side:
                self.mark(airfield, "damaged", False)
        for unit in self.shuffled(filter(is_troops, self.state.units(side)))[:1]:
            if not self.state.statuses[unit] & {"position", "trench"}:
                self.mark(unit, self.random.choice(("position", "trench")))

    def _waiting(self, side: str) -> list[Counter]:
        boxes = [f"{side}-reinforcements", *INTERVENTIONS]
        waiting = ((it, box) for box in boxes for it in self.inside(box, side))
        return [it for it, box in waiting if not too_early(self.referee, it, box)]

    def do_recover_aircraft(self, side: str) -> None:
        for aircraft in self._waiting(side):
            if "air" in aircraft.tags:
                self.drag(aircraft, f"{side}-{AVAILABLE}")

    def do_repair_aircraft(self, side: str) -> None:
        for aircraft in self.air.inside(side, DAMAGED):
            if self.declare("repair", aircraft):
                self.fly()

    def do_commit_aircraft(self, side: str) -> None:
        for aircraft in self.air.inside(side, DAMAGED):
            self.drag(aircraft, f"{side}-{COVER}")
        for aircraft in self.shuffled(self.air.inside(side, AVAILABLE)):
            skills = {COVER: "air", SUPPORT: "tactical", INTERDICTION: "tactical", STRATEGIC: "strategic"}
            box = max(skills, key=lambda box: aircraft.value(skills[box]) + 2 * self.random.random())
            self.drag(aircraft, f"{side}-{box}")

    def do_strike(self, side: str) -> None:
        airfields = [it for it in self.air.airfields if it.side != side and self.state.hex_of(it)]
        for aircraft in self.air.inside(side, STRATEGIC):
            if self.chance(0.5):
                self.declare("aim", self.random.choice(airfields))
            if self.declare("fly", aircraft):
                self.fly()

    def do_fight_in_the_air(self, side: str) -> None:
        for aircraft in self.air.inside(side, COVER):
            for target in self.shuffled(self.air.inside(FOE[side], COVER))[:1]:
                if self.declare("aim", target) and self.declare("fly", aircraft):
                    self.fly()

    def do_move_the_fleet(self, side: str) -> None:
        fleet = self.game.counters["fleet"]
        if self.chance(0.25):
            self.drag(fleet, WEST if self.state.places[fleet] == EAST else EAST)

    def do_invade(self, side: str) -> None:
        navy, aboard = self.referee[Navy], self.inside(TRANSPORT)
        boxes = [box for box in INVASION_BOXES if navy.is_offshore(self.field.port(box))]
        if navy.beach or not (boxes and any(map(is_hq, aboard))):
            return
        box = self.random.choice(boxes)
        for unit in aboard:
            self.drag(unit, box)
        for unit in self.shuffled(filter(is_troops, self.state.units(COMMUNIST))):
            if self.declare("aim", unit):
                self.roll("d10")

    def do_evacuate(self, side: str) -> None:
        for unit in self.shuffled(self.state.units(UN)):
            if self.ledger.has(unit, "ooc"):
                self.drag(unit, JAPAN)

    def do_reinforce(self, side: str) -> None:
        self.tally()
        rebuilt = self.inside(f"{side}-replacements", "troops")[:2]
        abroad = [it for box in (DISPLACED, JAPAN, TRANSPORT) for it in self.inside(box, side)]
        is_hasty = self.table.wants(*INVASION_FOULS) and not self.referee[Navy].beach
        embarking = side == UN and (is_hasty or self.state.turn == EMBARKATION_TURN)
        for unit in filter(is_land, [*abroad, *self._waiting(side), *rebuilt]):
            aboard = self.inside(TRANSPORT)
            room = not any(map(is_hq, aboard)) if is_hq(unit) else len(aboard) < LANDING_FORCE
            if not (embarking and room and self.drag(unit, TRANSPORT)):
                self.land(unit)
        late = [
            it
            for it in self.inside("un-reinforcements")
            if is_land(it) and not too_early(self.referee, it, "un-reinforcements")
        ]
        if side == COMMUNIST and self.table.wants("sequence.un-first"):
            for event in (
                Move((it.id,), JAPAN, actor=UN) for it in [*late, *self.inside("un-replacements", "troops")]
            ):
                if self.table.wants() and self.table.is_the_foul(self.referee.objections(event)):
                    self.plant(event)

    def land(self, unit: Counter) -> None:
        field, side = self.field, unit.side
        if self.state.places[unit] == DISPLACED:
            sites = field.troops(side)
        else:
            sites = field.regions[f"{side}-sources"] & ~field.held[FOE[side]] or field.regions["ports"]
        front, distance = list(members(self.goals(unit))), self.game.grid.distance
        hexes = sorted(members(sites), key=lambda hex: min((distance(hex, it) for it in front), default=0))
        any(self.drag(unit, hex) for hex in hexes)

    def do_trace_lines(self, side: str) -> None:
        for unit in self.shuffled(self.state.units(side)):
            self.mark(unit, "ooc", False)

    def do_refresh(self, side: str) -> None:
        for unit in self.shuffled(it for it in self.state.places if it.side == side and is_troops(it)):
            if self.state.steps(unit) and self.mark(unit, "spent", False) and self.chance(0.2):
                self.harass(side)

    def do_move_strategically(self, side: str) -> None:
        strategic, lines = self.referee[Strategic], self.referee[Lines]
        for unit in self.shuffled(self.state.units(side)):
            hex = self.state.hex_of(unit)
            if hex and not self.ledger.has(unit, "spent") and self.gap(unit) > 9 and not lines.lack(unit):
                found = strategic.distances(hex, strategic.closed(side) | self.field.zone(side))
                ends = self.ranked(unit, (it for it, far in found.items() if 0 < far <= MOST_HEXES))
                if any(self.drag(unit, end) for end in ends[:TRIES]):
                    self.harass(side)
                    self.settle()

    def do_disband(self, side: str) -> None:
        for unit in self.shuffled(self.state.units(side)):
            if self.state.statuses[unit] >= {"ooc", "spent"} and self.chance(0.2):
                self.drag(unit, f"{side}-replacements")

    def do_use_objectives(self, side: str) -> None:
        field, cup = self.field, f"{side}-objectives"
        for chit, place in list(self.state.places.items()):
            on_the_map = chit.type == "objective" and isinstance(place, int)
            if on_the_map and (field.troops_in(place, side) or self.table.wants("objective.lift")):
                self.drag(chit, f"{chit.side}-objectives")
        front, distance = list(members(field.troops(side))), self.game.grid.distance
        towns = members(field.towns & ~field.regions["china"] & ~self.goals(self.field.hqs[side][0]))
        near = sorted(towns, key=lambda hex: min((distance(hex, it) for it in front), default=0))
        for chit in self.inside(cup)[:1]:
            any(self.drag(chit, hex) for hex in near)
