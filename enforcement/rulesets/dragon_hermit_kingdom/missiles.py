"""Missiles on land, aboard ships and in flight (16.0 to 16.2, 16.5)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from enforcement.events import Event, Move
from enforcement.mechanics.movement import March, Movement
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.flights import LeftBehind
from enforcement.rulesets.dragon_hermit_kingdom.part import Clock, Part
from enforcement.rulesets.dragon_hermit_kingdom.reinforcements import Delivery
from enforcement.rulesets.dragon_hermit_kingdom.terms import ASM, FOE, MISSILE, SHIP
from enforcement.rulesets.dragon_hermit_kingdom.territory import Territory
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Launch(Action):
    """A missile dragged to its target. `places` are where it stood and that hex."""

    armed: bool | None
    """As `Missiles.is_armed` said where it stood."""


class Carriage(Action):
    """An anti-ship missile dragged along with a ship."""


class Stowage(Action):
    """Where a missile that was carried in this phase is as the phase ends."""


class Expenditure(Action):
    pass


class Unfired(Action):
    """A missile that is still out as the phase ends, with or without a roll."""

    fired: bool


class Missiles(Part):
    watches = (Launch, Carriage, Delivery, March, Expenditure)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.fired: dict[Counter, Action] = {}
        """Those that have struck and are still on the map."""
        self.ashore: set[Counter] = set()
        """Anti-ship missiles that have moved by land, and so need a port to be loaded."""
        self._adrift: set[Counter] = set()
        """Those that their ships have sailed without."""

    def begin_phase(self) -> None:
        self.launches: dict[Counter, Launch] = {}
        """Those not yet rolled for, the latest last."""
        self.carried: dict[Counter, Action] = {}
        self._earlier = set(self.fired)

    def is_armed(self, unit: Counter) -> bool | None:
        """Whether a missile could be fired from where it is; None if its ship has sailed on without it."""
        hex = self.state.hex_of(unit)
        if unit.type != ASM or not hex:
            return bool(hex)
        if unit in self.ashore and not self.referee[Territory].held(unit.side, self.chart.ports & 1 << hex):
            return False
        left = self.chart.sea >> hex & 1 or unit in self._adrift or self._ship_was_in(unit, hex)
        return self.is_aboard(unit) or (None if left else False)

    def _ship_was_in(self, unit: Counter, hex: Hex) -> bool:
        marches = self.referee[Movement].marches.items()
        return any(
            ship.type == SHIP and ship.faction == unit.faction and hex in it.places for ship, it in marches
        )

    def drag(self, event: Move, unit: Counter, start: Place, end: Place) -> Action | None:
        if MISSILE not in unit.tags or isinstance(start, str) or isinstance(end, str):
            return None
        phase, earlier = self.state.phase, self.launches.get(unit)
        late = self._is_late_launch(event, unit, end)
        if unit.type == ASM and not earlier and not late and self._goes_with_a_ship(event, unit, end):
            return Carriage(event=event, units=(unit,), places=(start, end), side=unit.side)
        if phase.side == unit.side and "move" in phase.does and not late:
            return None
        reacting = phase.side != unit.side and "sail" in phase.does
        return Launch(
            event=event,
            units=(unit,),
            places=(earlier.places[0] if earlier else start, end),
            side=unit.side,
            activity="" if reacting else "strike",
            armed=earlier.armed if earlier else self.is_armed(unit),
        )

    def _is_late_launch(self, event: Move, unit: Counter, end: Hex) -> bool:
        """Whether it goes to the enemy, and a strike is rolled, just after the Strike Phase was passed."""
        if "move" not in self.state.phase.does or not self.referee[Clock].allows(unit.side, "strike"):
            return False
        foe = FOE[unit.side]
        hostile = self.state.occupied[foe] | self.chart.home[foe] | self.hexes_of(self.fleet(foe))
        alone = all(MISSILE in it.tags for it in self.referee.units_in(event))
        return alone and bool(hostile >> end & 1) and self.next_die() == "strike"

    def _goes_with_a_ship(self, event: Move, unit: Counter, end: Hex) -> bool:
        """The missile may be dragged with its ship, after it or ahead of it."""
        ships = [ship for ship in self.roster(unit.side, SHIP) if ship.faction == unit.faction]
        with_one = any(ship.id in event.units or self.state.places.get(ship) == end for ship in ships)
        later = (it for it in self.referee.rest_of_phase() if isinstance(it, Move) and it.to == end)
        followed = (ship.id in it.units for it in later for ship in ships)
        phase = self.state.phase
        if phase.side == unit.side and "strike" in phase.does:
            return with_one and self.is_armed(unit) is None
        if phase.side != unit.side or "sail" not in phase.does:
            return not self.fleet_at(end, FOE[unit.side]) and (with_one or any(followed))
        if self.chart.sea >> end & 1 or "move" not in phase.does:
            return True
        return self.is_armed(unit) is not False and (with_one or any(followed))

    def loss(self, event: Event, unit: Counter) -> Action | None:
        gone = unit in self.launches or unit in self.fired
        return Expenditure(event=event, units=(unit,), side=unit.side) if gone else None

    def gain(self, event: Event, unit: Counter) -> Action | None:
        """A launch that was never rolled for may be taken back, even from the dead pile."""
        launch = self.launches.get(unit)
        back = launch and isinstance(event, Move) and event.to == launch.places[0]
        return (
            Launch(event=event, units=(unit,), places=launch.places[:1] * 2, armed=True)
            if launch and back
            else None
        )

    def apply(self, action: Action) -> None:
        unit = action.units[0]
        if MISSILE not in unit.tags:
            return
        if isinstance(action, Launch):
            self.launches.pop(unit, None)
            if action.places[0] != action.places[-1]:
                self.launches[unit] = action
        elif isinstance(action, Expenditure):
            self.fired.pop(unit, None)
        elif isinstance(action, March):
            self.ashore.add(unit)
        else:
            self.ashore.discard(unit)
            self.carried.pop(unit, None)
            self.carried[unit] = action

    def fire(self, unit: Counter, strike: Action) -> None:
        self.launches.pop(unit, None)
        if self.state.steps(unit):
            self.fired[unit] = strike

    def _unshipped(self) -> list[Counter]:
        at_sea = (unit for side in FOE for unit in self.within(self.chart.sea, side, ASM))
        return [
            unit
            for unit in at_sea
            if not self.is_aboard(unit) and unit not in self.fired and unit not in self.launches
        ]

    def review(self, ended: bool) -> Iterable[Action]:
        if not ended:
            return
        for unit, action in (self.launches | self.fired).items():
            gone = unit in self.fired and (not self.state.steps(unit) or self.loses_soon([unit]))
            if unit not in self._earlier and not action.fouled and not gone:
                yield Unfired(event=action.event, units=(unit,), side=unit.side, fired=unit in self.fired)
        for unit, action in self.carried.items():
            if (
                (hex := self.state.hex_of(unit))
                and not action.fouled
                and unit not in self.fired
                and unit not in self.launches
            ):
                yield Stowage(
                    event=action.event, units=(unit,), places=(hex,), side=unit.side, doubt=self.doubt()
                )
        for unit in self._unshipped():
            if unit not in self.carried and unit not in self._adrift and not self.loses_soon([unit]):
                yield LeftBehind(
                    event=self.referee.event, units=(unit,), places=(self.state.places[unit],), side=unit.side
                )

    def end_phase(self) -> None:
        self.fired = {unit: strike for unit, strike in self.fired.items() if self.state.steps(unit)}
        moving = self.roster(self.state.phase.side, ASM) if self.referee[Movement].marches else ()
        shipped = (unit for unit in (*moving, *self._adrift) if unit not in self.ashore)
        self._adrift = {unit for unit in shipped if self.is_armed(unit) is None}.union(self._unshipped())


@rules.add("missile.loading", on=Carriage, sections="16.2 10.2")
def is_loaded_in_port(referee: Referee, carriage: Carriage) -> str | None:
    """An anti-ship missile goes aboard a ship of its own nation, in a friendly port."""
    missiles, unit = referee[Missiles], carriage.units[0]
    loose = missiles.is_armed(unit) is False and unit not in missiles.carried and not referee.state.mid_phase
    sailing = referee.state.phase.side == unit.side
    return (
        "it was not aboard a ship, and can be loaded only in a friendly port" if loose and sailing else None
    )


@rules.add("missile.aboard", on=Stowage, sections="16.2 18.2")
def stays_with_its_ship(referee: Referee, stowage: Stowage) -> str | None:
    """A missile that goes by sea ends with a ship of its own nation, one to a ship."""
    missiles, unit, hex = referee[Missiles], stowage.units[0], stowage.places[0]
    ships = missiles.compatriots(unit, hex, SHIP)
    here = [
        it
        for it in missiles.compatriots(unit, hex, ASM)
        if it not in missiles.ashore and it not in missiles.fired
    ]
    if not ships:
        sunk = any(
            not referee.state.steps(ship) or hex in it.places
            for ship, it in referee[Movement].marches.items()
        )
        return None if sunk else "no ship of its nation is there to carry it"
    at_sea = missiles.chart.sea >> int(hex) & 1 and [it for it in missiles.carried if it in here][-1] is unit
    return (
        "a ship carries only one missile"
        if at_sea and len(ships) < len(here) and set(here) <= {*missiles.carried}
        else None
    )


@rules.add("missile.expended", on=Unfired, sections="16.5 5.1")
def is_used_once(referee: Referee, action: Unfired) -> str | Fault:
    """A missile is eliminated once it has struck."""
    if action.fired:
        return "it struck, and was not eliminated"
    return Fault("it was launched, and the log has no strike roll for it", "unverifiable")
