"""Strikes by aircraft, missiles and artillery (13.1, 16.3, 16.4, 18.2, 18.4)."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from enforcement.events import Declaration, Roll
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.movement import Movement
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.air_combat import AirCombat
from enforcement.rulesets.dragon_hermit_kingdom.chart import Site
from enforcement.rulesets.dragon_hermit_kingdom.cyberwar import Cyberwar
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debt, Debts, Default, Way
from enforcement.rulesets.dragon_hermit_kingdom.flights import Flights
from enforcement.rulesets.dragon_hermit_kingdom.missiles import Missiles
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    AIR,
    ARTILLERY,
    ASM,
    FOE,
    GUNS_FALL_SILENT,
    LAND,
    MISSILE,
    MOST_AIRCRAFT,
    SHIP,
    can_strike,
    plus,
)
from enforcement.rulesets.dragon_hermit_kingdom.territory import Territory, by_sea
from enforcement.wording import names
from gamecore.hexgrid import Hex, HexSet, members
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

ALWAYS_MISSES = 6
MOST_MISSILES = 2

rules = Rules()


class Shot(NamedTuple):
    """One thing that a roll may have been for. With no unit or site, the target is a city."""

    striker: Counter
    hex: Hex
    unit: Counter | None = None
    site: Site | None = None


class Aiming(Action):
    """A striker is declared against a factory or a special target."""

    choice: str


class Strike(Action):
    """A strike roll. `units` is the striker."""

    counted = True

    shots: list[Shot]
    """The striker's own."""
    others: list[Shot]
    """Those of its companions, since the log does not show whose roll is whose."""
    opponents: tuple[Counter, ...]
    """The declared targets."""
    site: str
    reacting: bool


class Blind(Action):
    """A roll for a strike that cannot be checked."""

    why: str


class WrongDie(Action):
    """Strike roll pressed for a battle, or Combat roll for a strike."""


class Damage(Default):
    pass


class Strikes(Part):
    reads = (Declaration, Roll)
    watches = (Aiming, Strike, Blind)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.hits: dict[Site, bool] = {}
        """The sites that may have been hit, and whether that is certain."""
        self.salvos: Tally[tuple[int, str, Hex]] = Tally()
        """Missiles fired, by turn, side and hex."""

    def begin_phase(self) -> None:
        self.raids: Tally[Hex] = Tally()
        self.guns: set[Counter] = set()
        self._aims: dict[Counter, str] = {}
        self._companions: list[Shot] = []
        """The shots of a group whose rolls have begun."""
        self._edges: list[int] = []
        """What cyberwar gave that group's earlier dice."""

    def read(self, event: Declaration | Roll) -> Sequence[Action] | None:
        if isinstance(event, Declaration):
            units = tuple(self.referee.units_in(event)) if event.command == "bomb" else ()
            return [Aiming(event=event, units=units, choice=event.choice)] if units else None
        phase = self.state.phase
        if event.dice == "combat" and "strike" in phase.does and not self._is_battle():
            if isinstance(next(self.referee.rest_of_phase(), None), Roll):
                return [WrongDie(event=event, side=phase.side)]
            return [Blind(event=event, side=phase.side, why="the combat die was rolled in a Strike Phase")]
        if event.dice != "strike":
            return None
        if "attack" in phase.does and self._is_battle():
            return [WrongDie(event=event, side=phase.side)]
        if not (strikers := self._strikers()):
            return [
                Blind(event=event, side=phase.side, why="a strike was rolled, but the log shows no striker")
            ]
        striker = strikers[-1]
        targets = self._targets(striker.side)
        reacting = MISSILE in striker.tags and phase.side != striker.side and "sail" in phase.does
        shots = self._shots(striker, targets)
        others = [shot for other in strikers[:-1] for shot in self._shots(other, targets)]
        if others or self._companions or self._are_stale(targets, striker):
            shots = shots or self._shots(striker, [])
        return [
            Strike(
                event=event,
                units=(striker,),
                places=tuple([shot.hex for shot in shots[:1]] or filter(None, [self._position(striker)])),
                side=striker.side,
                activity="" if reacting else "strike",
                doubt=self.doubt(),
                shots=shots,
                others=others + self._companions,
                opponents=tuple(targets),
                site=self._aims.get(striker, ""),
                reacting=reacting,
            )
        ]

    def _named(self) -> list[Counter]:
        return [unit for unit, role in self.referee[Combat].declared.items() if role.command == "attacker"]

    def _is_battle(self) -> bool:
        return any(LAND in unit.tags and unit.type != ARTILLERY for unit in self._named())

    def _are_stale(self, targets: list[Counter], striker: Counter) -> bool:
        """Whether the targets were declared for an earlier flight, which came to no roll."""
        sorties, declared = self.referee[Flights].sorties, self.referee[Combat].declared
        last = max((declared[unit].step for unit in targets), default=None)
        if last is None or striker not in sorties or last > sorties[striker].latest.event.step:
            return False
        return any(fight.hex in map(self.state.hex_of, targets) for fight in self.referee[AirCombat].fought)

    def _strikers(self) -> list[Counter]:
        """Those declared, or else those out on a mission; the likeliest last."""
        flights, phase = self.referee[Flights], self.state.phase
        launches = self.referee[Missiles].launches
        declared = [
            unit
            for unit in dict.fromkeys([*self._named(), *self._aims])
            if self.state.steps(unit) or unit in launches
        ]
        if ready := [unit for unit in declared if not flights.is_spent(unit)]:
            return ready
        aloft = flights.aloft(phase.side) if phase.side else []
        fresh = [
            unit
            for unit in aloft
            if can_strike(unit) and not flights.is_spent(unit) and "sail" not in phase.does
        ]
        steps = {unit: flights.sorties[unit].latest.event.step for unit in fresh}
        steps |= {unit: launch.event.step for unit, launch in launches.items()}
        if declared and not steps:
            return declared
        idle = [unit for unit in aloft if flights.sorties[unit].homing or not flights.sorties[unit].engaged]
        strikers, aimed = (
            sorted(steps, key=steps.__getitem__) or idle[-1:],
            self.hexes_of(self._targets(phase.side)),
        )
        if not aimed or any(self.reach(unit) & aimed for unit in strikers):
            return strikers
        expended = (it for it in self.roster(phase.side, MISSILE) if self.reach(it) & aimed)
        if missiles := [it for it in expended if it not in self.guns and self.loses_soon([it])]:
            return missiles
        guns = [
            it for it in self.roster(phase.side, ARTILLERY) if it not in self.guns and self.reach(it) & aimed
        ]
        sure = len(guns) == 1 and self.state.turn < GUNS_FALL_SILENT and "strike" in phase.does
        return guns if sure else [] if guns else strikers

    def _targets(self, side: str) -> list[Counter]:
        named = (unit for unit, role in self.referee[Combat].declared.items() if role.command == "target")
        return [unit for unit in named if unit.side != side and self.state.hex_of(unit)]

    def _position(self, striker: Counter) -> Hex | None:
        launch = self.referee[Missiles].launches.get(striker)
        return int(launch.places[-1]) if launch else self.state.hex_of(striker)

    def reach(self, striker: Counter) -> HexSet:
        """A missile that has been dragged is over its target; anything else strikes from where it is."""
        hex = self._position(striker)
        distance = 0 if striker in self.referee[Missiles].launches else int(striker.value("range"))
        return self.chart.around(1 << hex, distance) if hex else 0

    def _shots(self, striker: Counter, targets: list[Counter]) -> list[Shot]:
        reach, foe, kind = self.reach(striker), FOE[striker.side], self._aims.get(striker)
        if AIR in striker.tags and striker not in self.referee[Flights].sorties:
            reach = self.game.grid.everywhere  # It was declared on its base, and has no range limit.
        units = [] if kind else [*self.within(reach, foe, LAND), *self.within(reach, foe, SHIP)]
        shots = [
            Shot(striker, int(self.state.places[it]), it) for it in units if it in targets or not targets
        ]
        if kind or not targets:
            intact = (
                it
                for it in self.chart.sites
                if it.owner == foe and reach >> it.hex & 1 and not self.hits.get(it)
            )
            sites = sorted((it for it in intact if kind in (None, it.kind)), key=lambda it: -it.value)
            over = [site for site in sites if site.hex == self._position(striker)] if kind else []
            shots += [Shot(striker, site.hex, site=site) for site in over[:1] or sites]
        if not shots and not kind and not targets:
            shots = [
                Shot(striker, hex)
                for hex in members(self.referee[Territory].held(foe, reach & self.chart.cities))
            ]
        return shots

    def modifiers(self, shot: Shot) -> dict[str, int]:
        striker, hex, foe = shot.striker, shot.hex, FOE[shot.striker.side]
        by_air = AIR in striker.tags
        target = [shot.unit] if shot.unit and shot.unit.type == SHIP else []
        ships = target if by_air else self.within(self.chart.around(1 << hex), foe, SHIP)
        in_city = self.chart.cities >> hex & 1 and (by_air or self.state.option("missile-city-modifier"))
        return {
            "a SAM": 0 if striker.type == ARTILLERY else max(map(plus, self.sams(hex, foe)), default=0),
            "a ship": max(map(plus, ships), default=0),
            "the city": int(bool(in_city)),
        }

    def outcome(self, shot: Shot, roll: int, edge: int) -> tuple[bool, str]:
        """Whether it hits, and why."""
        modifiers = self.modifiers(shot) | {"cyberwar": -edge}
        need = shot.striker.value("strike") or plus(shot.striker)
        hit = roll != ALWAYS_MISSES and roll + sum(modifiers.values()) <= need
        sums = "".join(f", {value:+} for {cause}" for cause, value in modifiers.items() if value)
        return (
            hit,
            f"{shot.striker.name} rolled {roll}{sums}, needing {need} or less: a {'hit' if hit else 'miss'}",
        )

    def apply(self, action: Aiming | Strike | Blind) -> None:
        if isinstance(action, Aiming):
            self._aims |= dict.fromkeys(action.units, action.choice)
        elif isinstance(action, Strike):
            self._resolve(action)
            self._use(action)
        else:
            anyone = [
                unit for side in FOE for word in (LAND, SHIP, MISSILE) for unit in self.roster(side, word)
            ]
            self.referee[Debts].owe(Debt(Damage, action, action.why, None, anyone))
            self.referee[Combat].declared.clear()
            self.referee[Cyberwar].spend(action.side or next(iter(FOE)))
            self.hits = dict.fromkeys(self.chart.sites, False) | self.hits

    def _resolve(self, strike: Strike) -> None:
        assert isinstance(strike.event, Roll)
        debts, shared = self.referee[Debts], self._edges if self._companions else []
        self._edges = edges = [*dict.fromkeys([*self.referee[Cyberwar].spend(strike.side), *shared])]
        shots = [
            shot for shot in (*strike.shots, *strike.others) if not shot.unit or self.state.steps(shot.unit)
        ]
        outcomes = [
            (shot, *self.outcome(shot, strike.event.values[0], edge)) for shot in shots for edge in edges
        ]
        ways: list[Way] = []
        for shot, hit, _ in outcomes:
            ways += (
                debts.reduction(shot.unit, from_the_air=AIR in shot.striker.tags)
                if hit and shot.unit
                else [{}]
            )
            if hit and shot.site:
                certain = all(also_hit and other.site == shot.site for other, also_hit, _ in outcomes)
                self.hits[shot.site] = self.hits.get(shot.site) or (certain and not strike.fouled)
        hexes = sum({1 << hex for hex in (*(shot.hex for shot in shots), *map(int, strike.places))})
        near = [
            unit
            for word in (LAND, SHIP, ASM, "carrier-based")
            for unit in self.within(hexes, FOE[strike.side], word)
        ]
        result = outcomes[0][2] if strike.shots else ""
        debts.owe(Debt(Damage, strike, result, ways if strike.shots else None, [*near, *strike.opponents]))

    def _use(self, strike: Strike) -> None:
        striker, declared = strike.units[0], self.referee[Combat].declared
        hexes = {shot.hex for shot in strike.shots}
        hex = hexes.pop() if len(hexes) == 1 and not strike.fouled else 0
        if AIR in striker.tags:
            self.referee[Flights].engage(striker, strike, done=True)
            self.raids[hex] += 1
        else:
            self.salvos[self.state.turn, strike.side, hex] += 1
            if MISSILE in striker.tags:
                self.referee[Missiles].fire(striker, strike)
            self.guns.add(striker)
        declared.pop(striker, None)
        self._aims.pop(striker, None)
        waiting = {shot.striker for shot in strike.others} - {striker}
        waiting = waiting and waiting.intersection(self._strikers())
        waiting = {unit for unit in waiting if not self.referee[Flights].is_spent(unit)}
        self._companions = [*dict.fromkeys([*strike.shots, *strike.others])] if waiting else []
        for unit in strike.opponents:
            declared.pop(unit, None)


@rules.add("dice.wrong", on=WrongDie, sections="11.0 13.1", verdict="irregular")
def rolls_the_right_die(referee: Referee, action: WrongDie) -> str:
    """A battle is rolled for with the combat die, and a strike with the strike die."""
    return "the wrong die was rolled, and it is not counted"


@rules.add("strike.able", on=Strike, sections="13.1 13.0 13.4 16.5")
def strikes_once(referee: Referee, strike: Strike) -> str | Fault | None:
    """Bombers, strike aircraft and missiles strike, once a turn; fighters and helicopters never do."""
    unit = strike.units[0]
    if AIR in unit.tags:
        if not can_strike(unit):
            return "it has no strike value"
        return "it has already flown or been aborted this turn" if referee[Flights].is_spent(unit) else None
    if MISSILE in unit.tags:
        return (
            Fault("it has already been fired", sections=("16.5",))
            if unit in referee[Missiles].fired
            else None
        )
    return None if unit.type == ARTILLERY else "it has no strike value"


@rules.add("strike.artillery", on=Strike, sections="18.4")
def fires_until_turn_four(referee: Referee, strike: Strike) -> str | None:
    """Each North Korean artillery unit strikes once in a Strike Phase, until turn 4."""
    if strike.units[0].type != ARTILLERY:
        return None
    if referee.state.turn >= GUNS_FALL_SILENT:
        return f"artillery cannot strike from turn {GUNS_FALL_SILENT}"
    return "it has already fired in this phase" if strike.units[0] in referee[Strikes].guns else None


@rules.add("missile.launch", on=Strike, sections="16.0 16.2 16.3", rests_on=("counters",))
def is_fired_within_range(referee: Referee, strike: Strike) -> str | Fault | None:
    """A missile flies no further than its range, and an anti-ship missile is fired only from a ship."""
    unit, missiles = strike.units[0], referee[Missiles]
    if MISSILE not in unit.tags:
        return None
    launch = missiles.launches.get(unit)
    if (armed := launch.armed if launch else missiles.is_armed(unit)) is None:
        return Fault(
            "it was not with its ship, so the log does not show where it was fired from", "unverifiable"
        )
    if not armed:
        return Fault(
            "it is not aboard a ship" if referee.state.hex_of(unit) else "it is not on the map",
            sections=("16.2",),
        )
    distance = referee.game.grid.distance(*map(int, launch.places)) if launch else 0
    return (
        f"it flew {distance} hexes, and its range is {unit.value('range')}"
        if distance > unit.value("range")
        else None
    )


@rules.add("strike.target", on=Strike, sections="13.1 16.3 16.4 18.2 2.6", rests_on=("map", "counters"))
def has_a_target(referee: Referee, strike: Strike) -> str | Fault | None:
    """A strike is made on an enemy land unit, ship, city or undamaged site, in the hex or within stand-off
    range.
    """
    if strike.shots or any(shot.striker in strike.units for shot in strike.others):
        return None  # A companion may just have destroyed its target.
    if strike.reacting:
        return Fault("no ship was halted there, so the log does not show what it struck", "unverifiable")
    if strike.site:
        return f"no undamaged enemy {strike.site} is within its reach"
    return (
        f"it cannot strike {names(strike.opponents)} from there"
        if strike.opponents
        else "it has nothing to strike there"
    )


@rules.add("missile.reaction", on=Strike, sections="16.3 9.3")
def reacts_to_ships(referee: Referee, strike: Strike) -> str | None:
    """In the enemy's Movement Phase a missile strikes only units that are moving by sea."""
    marches = referee[Movement].marches
    moving = (shot.unit in marches and by_sea(marches[shot.unit]) for shot in strike.shots)
    return "its target is not moving by sea" if strike.reacting and strike.shots and not any(moving) else None


@rules.add("strike.limit", on=Strike, sections="5.1 13.0 16.3")
def is_one_of_two(referee: Referee, strike: Strike) -> str | None:
    """A hex is struck by at most two aircraft in a phase, and two of a side's missiles or guns in a turn."""
    strikes, hexes = referee[Strikes], {shot.hex for shot in strike.shots}
    if AIR in strike.units[0].tags:
        full = hexes and all(strikes.raids[hex] >= MOST_AIRCRAFT for hex in hexes)
        return "two aircraft had already struck the hex in this phase" if full else None
    full = hexes and all(
        strikes.salvos[referee.state.turn, strike.side, hex] >= MOST_MISSILES for hex in hexes
    )
    return "two missiles or guns had already struck the hex in this turn" if full else None


@rules.add("strike.result", on=Damage, sections="13.1 16.3 16.4 16.6", rests_on=("map", "counters"))
def takes_the_hit(referee: Referee, damage: Damage) -> Fault:
    """A modified roll no higher than the strike value takes a step or sinks a ship with its cargo; a 6 always
    misses.
    """
    return damage.fault
