"""Plays the optional rules of Drive on Pyongyang (15 to 17) for `simulate`."""

from functools import partial

from enforcement.events import Declaration, Event, Move
from enforcement.mechanics.combat import Combat
from enforcement.rulesets.drive_on_pyongyang.arrivals import RED_GUARD, UPRISINGS, WAVES, Arrivals
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.deployment import NATO, NEVER_DRAWN_DOWN
from enforcement.rulesets.drive_on_pyongyang.events import HANDICAPS, Events
from enforcement.rulesets.drive_on_pyongyang.fighter import PyongyangFighter
from enforcement.rulesets.drive_on_pyongyang.lifts import TRANSPORTABLE, Lifts
from enforcement.rulesets.drive_on_pyongyang.nuclear import Nuclear
from enforcement.rulesets.drive_on_pyongyang.special_forces import SpecialForces
from enforcement.rulesets.drive_on_pyongyang.terms import (
    COALITION,
    IN_PLAY,
    NORTH,
    OPTIONAL,
    ROK,
    US,
    halved_up,
    theatre_of,
    total,
    within,
)
from enforcement.simulator.player import Player
from gamecore.hexgrid import Hex, HexSet, members
from gamecore.model import Counter

GONE = "out-of-play"
NEEDED_EVENTS = {"sequence.skipped": "pre-emptive", "events.red-guard": UPRISINGS[NORTH]}
"""The chit without which a rule cannot be broken."""


class OptionsPlayer(Player):
    fighter = PyongyangFighter

    @property
    def events(self) -> Events:
        return self.referee[Events]

    def waiting(self, box: str) -> list[Counter]:
        return [counter for counter, place in self.state.places.items() if place == box]

    def throw(self, dice: str) -> int:
        self.table.push(roll := self.fights.roll(dice))
        return total(roll)

    def any_hex(self, hexes: HexSet) -> Hex | None:
        return self.random.choice(list(members(hexes))) if hexes else None

    def attempt(self, event: Event) -> bool:
        """Plays an event if it is legal, or is the wanted foul."""
        return self.table.offer(event) or self.table.cheat(event)

    def plant(self, rule: str, *events: Event) -> bool:
        """Plays the events if they are the wanted foul."""
        return self.table.wants(rule) and self.table.plant(partial(self.table.push, *events))

    def presume(self, event: Event) -> None:
        """Plants a foul that the referee finds only in a later phase."""
        self.table.push(event)
        self.table.foul_step = event.step

    def step_aside(self, rule: str, unit: Counter) -> None:
        """Tries to break a rule by moving a unit one hex."""
        for hex in self.game.grid.neighbours(self.state.hex_of(unit) or 0) if self.table.wants(rule) else ():
            self.table.cheat(Move((unit.id,), hex))

    def setup_area(self, unit: Counter) -> HexSet:
        if unit.type == "guerrilla":
            return self.referee[Arrivals].entries(unit)
        area = super().setup_area(unit)
        return area & theatre_of(self.game).south if unit.side == COALITION else area

    def do_prepare(self, side: str) -> None:
        if self.events.uses("special-forces"):
            self.throw("north-sf")
            self.throw("coalition-sf")
        if not self.events.uses("events"):
            return
        number = halved_up(self.throw("events"))
        for drawer in (NORTH, COALITION):
            self.table.actor = drawer
            chits = self.shuffled(self.waiting(f"{drawer}-cup"))
            chits.sort(key=lambda chit: chit.id != NEEDED_EVENTS.get(self.table.foul))
            self.table.push(*(Move((chit.id,), IN_PLAY) for chit in chits[:number]))
        self._carry_out_events()
        self.plant("events.number", Move((chits[-1].id,), IN_PLAY))

    def _carry_out_events(self) -> None:
        units, active, spare = (
            self.shuffled(self.state.units(COALITION)),
            self.events.active,
            self.waiting(OPTIONAL),
        )
        divisions = [unit for unit in units if unit.size == "division"]
        leaving = [
            it for it in units if active("nato-fizzles") and it.faction in NATO and self.throw("nato") > 3
        ]
        leaving += [it for it in divisions if it.faction == US and it.id not in NEVER_DRAWN_DOWN][
            : 2 * active("drawdown")
        ]
        mobile = [
            it
            for it in divisions
            if active("re-equip") and it.faction == ROK and it.type in ("armor", "mechanized")
        ]
        self.table.push(*(Move((unit.id,), GONE) for unit in leaving + mobile))
        self.deploy([unit for unit in spare if unit.type == "combined-arms"][: 2 * len(mobile)])
        for guerrillas in (
            unit for unit in spare if unit.type == "guerrilla" and active(UPRISINGS[unit.side])
        ):
            self.deploy([guerrillas])
        for event, dice, count in WAVES.values():
            for _ in range(count) if active(event) else ():
                self.throw(dice)

    def do_strike(self, side: str) -> None:
        self.plant("events.draw", Move((self.waiting("north-cup")[0].id,), IN_PLAY))
        for handicap in HANDICAPS:
            self.table.offer(self.fights.roll(handicap))
        usable = self.events.uses("nuclear-weapons") and not self.referee[Cities].collapsed
        if not (usable or self.table.wants("nuclear.strike")) or self.random.random() < 0.5:
            return
        aim = self.any_hex(self.state.occupied[COALITION]) if self.random.random() < 0.7 else None
        self._aim("nuclear-strike", aim)
        if self.attempt(self.fights.roll("detonation")):
            self._follow_up()

    def _aim(self, id: str, hex: Hex | None) -> None:
        marker = self.game.counters[id]
        if self.state.hex_of(marker) != hex:
            self.table.push(Move((id,), hex or f"{marker.side}-markers", actor=marker.side))

    def _follow_up(self) -> None:
        nuclear = self.referee[Nuclear]
        while self.referee.outcome is None:
            if blast := nuclear.short_of_rolls():
                self._blast(blast.hex)
            elif nuclear.awaited == "reply":
                self._reply()
                return
            elif nuclear.awaited:
                self.throw(nuclear.awaited)
            else:
                return

    def _reply(self) -> None:
        cities = theatre_of(self.game).cities
        reckless = self.table.wants("nuclear.response") and not self.referee[Nuclear].hit_a_city()
        hex = self.any_hex(self.state.occupied[NORTH] & (cities if reckless else ~cities))
        self._aim("nuclear-response", hex)
        if hex and self.table.wants("nuclear.losses"):
            self.presume(self.fights.roll("blast"))
        elif hex:
            self._blast(hex)

    def _blast(self, hex: Hex | None) -> None:
        self.attempt(roll := self.fights.roll("blast"))
        units = self.state.stacks.get(hex or 0, ())
        self.fights.lose(units, min(halved_up(total(roll)), sum(map(self.state.steps, units))))

    def reinforce(self, side: str) -> None:
        arrivals = self.referee[Arrivals]
        for unit in arrivals.guerrillas:
            if not self.state.steps(unit) and unit not in arrivals.returns:
                self.throw("guerrillas")
        for unit in [*self.waiting(OPTIONAL), *arrivals.returns] if self.events.drawn else ():
            if unit.side == side and (
                hex := self.any_hex(self.referee[Arrivals].entries(unit) & ~self.state.full_for(unit))
            ):
                if self.table.wants("arrival.place"):
                    self.table.cheat(Move((unit.id,), self.any_hex(theatre_of(self.game).south)))
                elif self.attempt(Move((unit.id,), hex)):
                    self.step_aside("arrival.still", unit)

    def lift(self, unit: Counter) -> bool:
        """Sometimes sends a unit by sea or air."""
        bases, theatre = self.referee[Lifts].bases(), theatre_of(self.game)
        if unit.type not in ("marine", *TRANSPORTABLE) or not within(bases, self.state.hex_of(unit)):
            return False
        hex = self.any_hex(
            self.random.choice([bases, theatre.coast & theatre.north]) & ~self.state.full_for(unit)
        )
        return bool(hex and hex != self.state.hex_of(unit) and self.attempt(Move((unit.id,), hex)))

    def do_attack(self, side: str) -> None:
        markers = [it for it in self.waiting(f"{side}-markers") if it.type == "sf-strike"]
        if self.events.uses("special-forces") and self.state.phase.id != "echelon" and markers:
            self._raid(markers[: 4 if self.table.wants("sf.mission") else self.random.randint(1, 3)], side)
        super().do_attack(side)

    def _raid(self, markers: list[Counter], side: str) -> None:
        kind = "sabotage" if side == NORTH else self.random.choice(["airstrike", "hunt"])
        if not (hex := self.any_hex(self.referee[SpecialForces].targets(kind))):
            return
        ids, battles = tuple([marker.id for marker in markers]), len(self.referee[Combat].history)
        self.table.push(Move(ids, hex), *[Declaration("mission", ids[:1], kind)] * (side == COALITION))
        done = self.attempt(self.fights.roll("mission"))
        if len(self.referee[Combat].history) > battles:
            self.fights.resolve()
        self.table.push(Move(ids, GONE if done and side == NORTH else f"{side}-markers"))
        for _ in ids if done and side == COALITION else ():
            self.throw("sf-return")

    def tidy_up(self) -> None:
        self._aim("nuclear-strike", None)
        self._aim("nuclear-response", None)
        if self.referee[Cities].fallen and self.state.hex_of(self.game.counters[RED_GUARD]):
            if self.table.wants("events.red-guard"):
                self.table.foul_step = len(self.table.events) + 1  # The click that ends the turn.
            else:
                self.table.push(Move((RED_GUARD,), GONE, actor=NORTH))
