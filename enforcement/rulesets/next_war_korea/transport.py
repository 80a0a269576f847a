"""Moves by air, sea, parachute and helicopter (3.7, 3.8, 5.2 to 5.6)."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Declaration, Move, Roll
from enforcement.mechanics.combat import Declaring
from enforcement.mechanics.control import Control
from enforcement.mechanics.movement import March, Movement
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.politics import Politics
from enforcement.rulesets.next_war_korea.terms import (
    ALLIED,
    ENEMY,
    FULL_INTERVENTION,
    LAND_BOXES,
    SEA_BOXES,
    is_motorized_regiment,
    on_foot,
)
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from gamecore.amounts import Number, shown
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

OWN_HELICOPTERS = "its own helicopters"
FOREIGN_AIRMOBILE_POINTS = {"prc": 6, "ru": 5}
"""All that the schedules ever give."""
FOREIGN_DROPS, MOTORIZED_DROPS = 3, 2

rules = Rules()


class Boarding(Action):
    """Harmless until the unit is dragged."""


class Transport(Action):
    """`places` are where from and where to."""

    counted: ClassVar[bool] = True

    mode: str
    """A choice of the Transport menu, OWN_HELICOPTERS, or empty if the log does not say."""

    @property
    def unit(self) -> Counter:
        return self.units[0]


class Transports(Procedure):
    reads = (Declaration, Move)
    watches = (Boarding, Declaring, Transport)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        self.drops: list[tuple[int, Counter]] = []
        """With their turns."""
        self.boarding: dict[Counter, str] = {}

    def begin_phase(self) -> None:
        """With the click forgotten, it is the drag after the declaration that shows the new phase."""
        if not isinstance(self.referee.event, Move):
            self.boarding = {}
        self.carried: list[Transport] = []

    def read(self, event: Declaration | Move) -> Sequence[Action] | None:
        if isinstance(event, Declaration):
            return [Boarding(event=event)] if event.command == "transport" else None
        state, end, transports = self.state, event.to, []
        for id in event.units:
            unit = self.game.counters[id]
            if (start := state.origin_of(unit)) is None or end is None or start == end:
                continue
            mode = self.boarding.get(unit, "")
            if not mode and "heliborne" in unit.words and "move" in state.phase.does:
                mode = OWN_HELICOPTERS
            troops = unit.kind == "unit"
            if troops and not mode and (self._is_afloat(start, unit.side) or self._is_afloat(end, unit.side)):
                mode = "amphibious"
            overseas = troops and "japan" in (start, end)
            if (mode or overseas) and not (state.is_grave(start) or state.is_grave(end)):
                activity = "" if mode == "amphibious" else "move"
                transports.append(
                    Transport(
                        event=event,
                        units=(unit,),
                        places=(start, end),
                        side=unit.side,
                        activity=activity,
                        mode=mode,
                    )
                )
        return transports or None

    def _is_afloat(self, place: Place, side: str) -> bool:
        """Whether a place is a sea box, or a sea hex with one of the side's ships."""
        if isinstance(place, str) or self.state.ground.land >> place & 1:
            return place in SEA_BOXES
        return any(
            it.side == side and self.state.places.get(it) == place for it in self.theatre.of_type["ship"]
        )

    def apply(self, action: Boarding | Declaring | Transport) -> None:
        if isinstance(event := action.event, Declaration):
            # Any other declaration, such as Cancel, has no choice and so clears the means.
            self.boarding.update((self.game.counters[id], event.choice) for id in event.units)
        elif isinstance(action, Transport):
            self.boarding.pop(action.unit, None)
            if isinstance(end := action.places[-1], int) and action.unit.kind == "unit":
                self.referee[Control].enter(action.side, 1 << end)
            if not action.fouled:
                self.carried.append(action)
                self.drops += [(self.state.turn, action.unit)] * (action.mode == "paradrop")

    def weight(self, unit: Counter, mode: str) -> Number:
        """A helicopter is 1 point at sea (5.4), and a motorized Russian regiment 2 in the air (3.8)."""
        if unit.kind != "unit":
            return 1
        return 2 if mode != "sea" and is_motorized_regiment(unit) else self.theatre.points([unit])

    def sharing(self, transport: Transport, factions: Iterable[str] = ()) -> list[Counter]:
        """This unit and those of its side, or of these nations, that went the same way in this phase."""
        same = (it.unit for it in self.carried if (it.mode, it.side) == (transport.mode, transport.side))
        return [*(unit for unit in same if not factions or unit.faction in factions), transport.unit]

    def turned_back(self) -> set[Counter]:
        """The units carried in this phase that are again where they set out."""
        return {it.unit for it in self.carried if self.state.places.get(it.unit) == it.places[0]}

    def could_have_marched(self, transport: Transport) -> bool:
        """The means is given to a whole stack as easily as to one unit, and the rest may then go on foot."""
        event, unit, (start, end) = transport.event, transport.unit, transport.places
        if not isinstance(event, Move) or unit.kind != "unit":
            return False
        march = self.referee[Movement].march(event, unit, start, end)
        return isinstance(march, March) and not self.referee.objections_to([march])

    def is_put_right(self, transport: Transport) -> bool:
        """Whether the unit's next drag, before any roll, is one hex on to where it could have landed."""
        unit, (start, end) = transport.unit, transport.places
        unrolled = takewhile(lambda it: not isinstance(it, Roll), self.referee.rest_of_phase())
        to = next((it.to for it in unrolled if isinstance(it, Move) and unit.id in it.units), None)
        if not (isinstance(end, int) and isinstance(to, int) and self.game.grid.touch(end, to)):
            return False
        return not self.obstacle(unit, transport.mode, start, to)

    def marchers(self, transport: Transport) -> set[Counter]:
        """Of this unit and those that went the same way in this phase, any that needed no lift."""
        same = (it for it in (*self.carried, transport) if it.mode == transport.mode)
        return {it.unit for it in same if self.could_have_marched(it)}

    def capacity(self, unit: Counter, mode: str) -> int:
        """Stacking points a phase."""
        theatre, allied = self.theatre, unit.side == ALLIED
        backed = self.referee[Politics].patron_level() == FULL_INTERVENTION
        if mode == "air":
            return 5 if allied else 4 if backed else 1
        if mode == "sea":
            return 3 + theatre.delivered("Sea transport") if allied else 2 + 3 * backed
        if allied:
            return theatre.allotted("airmobile-allied") + theatre.delivered("Airmobile")
        return FOREIGN_AIRMOBILE_POINTS.get(unit.faction) or theatre.allotted("airmobile-non-allied")

    def obstacle(self, unit: Counter, mode: str, start: Place, end: Place) -> Fault | None:
        """Why a unit cannot go this way between two places."""
        theatre, sites = self.theatre, self.theatre.sites
        by_air = on_foot(unit) or is_motorized_regiment(unit)
        if mode == "paradrop" and "paratroops" not in unit.words:
            return Fault("it is not an airborne unit", sections=("3.7",))
        if mode in ("air", "airmobile") and not (by_air or "paratroops" in unit.words):
            return Fault(
                "only units that move on foot go by air", sections=("3.8.1",), rests_on=("transport",)
            )
        if mode != "air" and theatre.strikes(unit) > 1:
            return Fault("under Strike 2 it cannot go that way", sections=("Strike-Effects",))
        for place in {"air": (start, end), "paradrop": (start,)}.get(mode, ()):
            if not theatre.has_runway(place):
                return Fault(f"{self.game.place_name(place)} has no working runway", rests_on=("transport",))
        if mode == "sea":
            dry = (it for it in (start, end) if isinstance(it, int) and not self._is_coastal(it))
            inland = next(dry, None)
            return (
                Fault(f"{self.game.place_name(inland)} is not on the coast", rests_on=("transport",))
                if inland
                else None
            )
        if mode in ("paradrop", "airmobile") and isinstance(end, int):
            barred = ~self.state.ground.land | (
                sites.high if mode == "paradrop" else sites.high & ~sites.on_road
            )
            barred |= sites.built_up & sites.home[ENEMY[unit.side]] & ~self.state.occupied[unit.side]
            if within(barred, end):
                return Fault(
                    "it cannot land in that terrain", sections=("Series-Terrain",), rests_on=("charts",)
                )
        return None

    def _is_coastal(self, hex: int) -> bool:
        sites, land = self.theatre.sites, self.state.ground.land
        wet = sites.of["port"] | sites.of["water"] | self.game.board.regions["south-roads"]
        edge = self.game.grid.cells[hex][1] == self.game.spec.grid.rows - 1
        return edge or within(wet, hex) or not all(within(land, it) for it in self.game.grid.neighbours(hex))

    def plausible(self, unit: Counter, start: Place, end: Place) -> str:
        """A way in which a unit could have been carried, had its owner declared it."""
        sites = self.theatre.sites
        ports = all(place in LAND_BOXES or within(sites.of["port"], place) for place in (start, end))
        load = self.weight(unit, "airmobile")
        lifted = ("light" in unit.words or load <= 1) and load <= self.capacity(unit, "airmobile")
        modes = ["air", "paradrop", *["sea"] * ports, *["airmobile"] * lifted]
        if isinstance(start, str) and start not in LAND_BOXES:
            return ""
        light_enough = self.weight(unit, "air") <= self.capacity(unit, "air")
        open_modes = (mode for mode in modes if not self.obstacle(unit, mode, start, end))
        return next((mode for mode in open_modes if mode != "air" or light_enough), "")


def _unless_marched(fault: Fault) -> Fault:
    message = f"{fault.message}, unless the means was picked by mistake for a move on the ground"
    return fault._replace(message=message, verdict="unverifiable")


@rules.add("transport.box", on=Transport, sections="5.6.1 5.6.3 15.9")
def enters_its_own_box(referee: Referee, transport: Transport) -> str | None:
    """Only the Allies enter Busan and Japan, and only their enemies Hamhung."""
    end = transport.places[-1]
    if end == "busan" and referee[Theatre].uses("nuclear-strike"):
        return "Busan has been destroyed"
    foreign = isinstance(end, str) and referee.game.spec.boxes[end].side not in ("", transport.side)
    return "the box belongs to the enemy" if foreign else None


@rules.add("transport.way", on=Transport, sections="5.2 3.7 3.8.1", rests_on=("map",))
def suits_the_unit(referee: Referee, transport: Transport) -> Fault | None:
    """A unit goes by a means that can carry it, between places that serve that means."""
    start, end = transport.places
    if transport.unit.type == "outpost":
        return Fault("an outpost stays where it was placed", sections=("2.2.1",))
    if transport.mode in ("air", "sea") and within(referee.state.enemies(transport.side), end):
        return Fault("the hex holds an enemy unit", rests_on=("transport",))
    transports = referee[Transports]
    if not (fault := transports.obstacle(transport.unit, transport.mode, start, end)):
        return None
    if transports.is_put_right(transport):
        return Fault(f"{fault.message}, unless it was only dropped beside its hex", "unverifiable")
    return _unless_marched(fault) if transports.could_have_marched(transport) else fault


@rules.add("transport.limit", on=Transport, sections="5.2 5.4 5.5 3.8.1 3.8.2 7.1.6", rests_on=("counters",))
def fits_the_lift(referee: Referee, transport: Transport) -> Fault | None:
    """Only so many stacking points a phase go by air, by sea, or by a nation's airmobile points."""
    transports, mode, unit = referee[Transports], transport.mode, transport.unit
    section = {"air": "5.2", "sea": "5.4", "airmobile": "5.5"}.get(mode)
    if not section:
        return None
    own_points = mode == "airmobile" and unit.side != ALLIED
    loads = {
        it: transports.weight(it, mode) for it in transports.sharing(transport, [unit.faction] * own_points)
    }
    load = sum(loads.values())
    if load <= (limit := transports.capacity(unit, mode)):
        return None
    message = f"that makes {shown(load)} stacking points by {mode} this phase, and the limit is {limit}"
    if load - sum(loads[it] for it in transports.turned_back() & loads.keys() - {unit}) <= limit:
        return Fault(f"{message}, unless a move that came back was called off", "unverifiable", (section,))
    delivered = ("packets",) * (unit.side == ALLIED and mode != "air")
    fault = Fault(message, sections=(section,), rests_on=("transport",) * (mode == "airmobile") + delivered)
    marched = sum(loads[it] for it in transports.marchers(transport) & loads.keys())
    return _unless_marched(fault) if load - marched <= limit else fault


@rules.add("transport.paradrop", on=Transport, sections="5.3 3.8.3")
def drops_no_more(referee: Referee, transport: Transport) -> Fault | None:
    """A phase's drops are 1 DPRK point or 3 foreign units; with a motorized one, 2 regiments a turn."""
    if transport.mode != "paradrop" or transport.side == ALLIED:
        return None
    if not (fault := _too_many_drops(referee, transport, ())):
        return None
    marchers = referee[Transports].marchers(transport)
    return fault if _too_many_drops(referee, transport, marchers) else _unless_marched(fault)


def _too_many_drops(referee: Referee, transport: Transport, besides: Container[Counter]) -> Fault | None:
    transports, unit = referee[Transports], transport.unit
    dropped = [it for it in transports.sharing(transport, [unit.faction]) if it not in besides]
    if unit.faction == "dprk":
        over = referee[Theatre].points(dropped) > 1
        return Fault("the DPRK drops only 1 stacking point a phase", sections=("5.3",)) if over else None
    this_turn = [it for turn, it in transports.drops if turn == referee.state.turn and it.faction == "ru"]
    regiments = [it for it in (*this_turn, unit) if it.faction == "ru" and it.type != "hq"]
    regiments = [it for it in regiments if it not in besides]
    if unit in regiments and len(regiments) > MOTORIZED_DROPS and any(map(is_motorized_regiment, regiments)):
        return Fault(f"with a motorized regiment, only {MOTORIZED_DROPS} drop in a turn", sections=("3.8.3",))
    over = len(dropped) > FOREIGN_DROPS
    return Fault(f"its nation drops only {FOREIGN_DROPS} units a phase", sections=("5.3",)) if over else None


@rules.add("series.transport", on=Transport, sections="Series-Naval 2.8 5.6.3.1", verdict="unverifiable")
def is_known(referee: Referee, transport: Transport) -> str | None:
    """Amphibious moves, undeclared crossings and long flights follow series rules that are not checked."""
    start, end = transport.places
    if transport.mode == OWN_HELICOPTERS and isinstance(start, int) and isinstance(end, int):
        far = referee.game.grid.distance(start, end) > transport.unit.value("movement")
        return "it flew beyond its range, which only the series rules could allow" if far else None
    if transport.mode == "amphibious":
        return "amphibious movement follows the series rules"
    return None if transport.mode else "the log does not say whether it went by air or by sea"
