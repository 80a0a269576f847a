"""Strikes by aircraft, missiles and artillery (13.1, 16.3, 16.4, 18.2, 18.4)."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Event, Move, Roll, StatusChange
from enforcement.mechanics.combat import Combat
from enforcement.rules import Action
from enforcement.rulesets.dragon_hermit_kingdom.cyberwar import Cyberwar
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debt, Debts, Default, Way
from enforcement.rulesets.dragon_hermit_kingdom.flights import Flight, Flights
from enforcement.rulesets.dragon_hermit_kingdom.missiles import Missiles
from enforcement.rulesets.dragon_hermit_kingdom.shots import Shot, Shots
from enforcement.rulesets.dragon_hermit_kingdom.terms import (
    AIR,
    ARTILLERY,
    ASM,
    FOE,
    LAND,
    MISSILE,
    SHIP,
)
from gamecore.hexgrid import Hex
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee


UNROLLED = "a strike was declared, but the log has no roll for it"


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
    """A strike that cannot be checked. `units` are any strikers that were declared."""

    why: str


class WrongDie(Action):
    """Strike roll pressed for a battle, or Combat roll for a strike."""


class Damage(Default):
    pass


class Strikes(Shots):
    reads = (Declaration, Roll)
    watches = (Aiming, Strike, Blind, Flight)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.salvos: Tally[tuple[int, str, Hex]] = Tally()
        """Missiles fired, by turn, side and hex."""

    def begin_phase(self) -> None:
        super().begin_phase()
        self.raids: Tally[Hex] = Tally()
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

    def loss(self, event: Event, unit: Counter) -> Action | None:
        """A declared target may take its loss after a roll that was made elsewhere."""
        role = self.referee[Combat].declared.get(unit)
        if not role or role.command != "target" or self._is_battle():
            return None
        strikers = self._strikers()[-1:] if "strike" in self.state.phase.does else []
        return Blind(event=event, units=(*strikers,), side=FOE[unit.side], why=UNROLLED) if strikers else None

    def threatens(self, unit: Counter) -> bool:
        """A striker in reach of it that is taken away, or marked as fired, before the next strike roll."""
        hex, flights, foe = self.hexes_of([unit]), self.referee[Flights], FOE[unit.side]
        fresh = {
            it.id: it
            for it in (*self._strikers(), *self.roster(foe, ARTILLERY))
            if it.side == foe and it not in self.guns and not flights.is_spent(it) and self.reach(it) & hex
        }
        for later in self.referee.rest_of_phase():
            if isinstance(later, Roll) and later.dice == "strike":
                break
            if isinstance(later, StatusChange) and later.status == "fired" and later.unit in fresh:
                return True
            if isinstance(later, Move) and any(
                id in fresh and LAND not in fresh[id].tags for id in later.units
            ):
                return True
        return False

    def _goes_home_unrolled(self, flight: Flight) -> bool:
        """Whether the only aircraft that is declared lands again, with no roll made or about to be."""
        unit, declared = flight.units[0], {*self._named(), *self._aims}
        if declared != {unit} or not (sortie := self.referee[Flights].sorties.get(unit)):
            return False
        later = (it for it in self.referee.rest_of_phase() if isinstance(it, (Roll, Declaration)))
        coming = next(later, None)
        rolls = isinstance(coming, Roll) and coming.dice == "strike"
        out = flight.places[0] != sortie.base and "strike" in self.state.phase.does
        return out and sortie.landed and not rolls and not self.referee[Flights].is_spent(unit)

    def apply(self, action: Aiming | Strike | Blind | Flight) -> None:
        if isinstance(action, Flight):
            if self._goes_home_unrolled(action):
                self.apply(Blind(event=action.event, units=action.units, side=action.side, why=UNROLLED))
        elif isinstance(action, Aiming):
            self._aims |= dict.fromkeys(action.units, action.choice)
        elif isinstance(action, Strike):
            self._resolve(action)
            self._use(action)
        else:
            anyone = [
                unit
                for side in FOE
                for word in (LAND, SHIP, MISSILE, "carrier-based")
                for unit in self.roster(side, word)
            ]
            self.referee[Debts].owe(Debt(Damage, action, action.why, None, anyone))
            self.referee[Combat].declared.clear()
            self._aims = {}
            for unit in (it for it in action.units if AIR in it.tags):
                self.referee[Flights].engage(unit, action, done=True)
            self.referee[Cyberwar].spend(action.side or next(iter(FOE)))
            self.hits = dict.fromkeys(self.chart.sites, False) | self.hits

    def _resolve(self, strike: Strike) -> None:
        assert isinstance(strike.event, Roll)
        debts, shared = self.referee[Debts], self._edges if self._companions else []
        spare = self.referee[Cyberwar].spare_edges(strike.side)
        self._edges = edges = [*dict.fromkeys([*self.referee[Cyberwar].spend(strike.side), *shared])]
        shots = [
            shot for shot in (*strike.shots, *strike.others) if not shot.unit or self.state.steps(shot.unit)
        ]
        roll = strike.event.values[0]
        outcomes = [(shot, *self.outcome(shot, roll, edge)) for shot in shots for edge in (*edges, *spare)]
        ways = [way for shot, hit, _ in outcomes for way in self._damage(shot, hit)]
        for shot, hit, _ in outcomes:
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
        debt = Debt(Damage, strike, result, ways if strike.shots else None, [*near, *strike.opponents])
        if spare:
            hits = ((shot, self.outcome(shot, roll, edge)[0]) for shot in shots for edge in edges)
            debt.shown = [way for shot, hit in hits for way in self._damage(shot, hit)]
        debts.owe(debt)

    def _damage(self, shot: Shot, hit: bool) -> list[Way]:
        if not hit or not shot.unit:
            return [{}]
        return self.referee[Debts].reduction(shot.unit, from_the_air=AIR in shot.striker.tags)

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
