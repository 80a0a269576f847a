"""Where and when reinforcements and rebuilt units arrive (10.0, 10.2, 18.1, 18.3)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.movement_rules import route_if, stuck
from enforcement.rules import Action, Rules
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import AIR, ASM, COMMUNIST, FOE, GUAM, NEXT_TURN, SHIP
from enforcement.rulesets.dragon_hermit_kingdom.territory import Territory
from gamecore.hexgrid import HexSet
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Delivery(Action):
    """An aircraft, or a missile aboard a ship, comes into play. `places` are its box and where it is put."""

    counted = True

    aboard: bool
    """It comes with a ship that arrives in this phase."""


class Postponement(Action):
    """A reinforcement goes from one box to another, or back to its own."""


class Reinforcements(Part):
    watches = (Delivery, Postponement)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.rebuilt: dict[Counter, bool] = {}
        """Where the log shows it, whether a unit left the dead pile or was only delayed."""

    def is_rebuilt(self, unit: Counter, box: Place) -> bool:
        """Either kind may wait in any turn box (5.1), so the box is only the last resort."""
        return self.rebuilt.get(unit, unit.id not in self.chart.schedule or box == NEXT_TURN)

    def is_returning(self, unit: Counter) -> bool:
        """Whether a unit has been rebuilt, and waits to arrive."""
        box = self.state.places.get(unit)
        return box in self.chart.turn_boxes and self.is_rebuilt(unit, str(box))

    def box_doubt(self, unit: Counter, box: Place) -> str:
        moved = box not in (NEXT_TURN, self.chart.schedule.get(unit.id, box))
        unknown = moved and self.state.start.has_past and unit not in self.rebuilt
        return "the log does not show whether it was delayed or rebuilt" if unknown else ""

    def begin_phase(self) -> None:
        self.delivered: dict[Counter, str] = {}
        """The box of each aircraft or missile that was placed in this phase."""

    def edge(self, unit: Counter, box: Place | None = None) -> str:
        """The map edge by which a unit in a box sails in, if it does."""
        box = box or self.state.origin_of(unit)
        if not isinstance(box, str) or self.is_rebuilt(unit, box):
            return ""
        return next((edge for edge in ("east", "south") if f"from-{edge}" in unit.tags), "")

    def entries(self, unit: Counter, box: str) -> tuple[HexSet, str]:
        """The hexes in which a unit may arrive, and those in words."""
        chart, side = self.chart, unit.side
        if edge := self.edge(unit, box):
            return self.game.board.regions[f"{edge}-edge"] & chart.sea, f"at sea by the {edge} edge"
        if not self.is_rebuilt(unit, box):
            country, name = (
                (chart.north, "North Korea") if side == COMMUNIST else (chart.south, "South Korea")
            )
            hexes, what = country & chart.airbases, f"on an uncaptured airbase of {name}"
            if AIR not in unit.tags:
                hexes, what = (
                    chart.mainland_south & chart.cities,
                    f"in an uncaptured city of {name}, not Cheju-do",
                )
        else:
            hexes, what = chart.cities, "in a friendly city"
            if AIR in unit.tags:
                hexes, what = chart.home[side] & chart.airbases, "on a friendly airbase of its own side's"
            elif unit.type == SHIP:
                hexes, what = chart.home[side] & chart.ports, "in a friendly port of its own side's"
            hexes, what = hexes & ~self.state.enemy_zoc(side), f"{what}, outside enemy zones of control"
        return self.referee[Territory].held(side, hexes, paths=False), what

    def drag(self, event: Move, unit: Counter, start: Place, end: Place) -> Action | None:
        box = self.delivered[unit] if unit in self.delivered and self._adjusts(unit, end) else start
        if not isinstance(box, str) or box == GUAM or unit.kind != "unit":
            return None
        if isinstance(end, str) and end != GUAM:
            return Postponement(event=event, units=(unit,), places=(box, end), side=unit.side)
        aboard = self._has_a_ship(event, unit)
        if not (AIR in unit.tags or aboard or (unit.type == ASM and self.edge(unit, box))):
            return None
        return Delivery(
            event=event,
            units=(unit,),
            places=(box, end),
            side=unit.side,
            activity="move" if self.is_rebuilt(unit, box) or self.edge(unit, box) else "",
            doubt=self.box_doubt(unit, box),
            aboard=aboard,
        )

    def _adjusts(self, unit: Counter, end: Place) -> bool:
        """Whether a second drag replaces the placement, rather than being a flight."""
        box = self.delivered[unit]
        if end == box or {"strike", "move", "attack"}.isdisjoint(self.state.phase.does):
            return True
        misplaced = self.referee.has_fouled(unit) and self.due(unit) <= self.state.turn
        return misplaced and isinstance(end, int) and bool(self.entries(unit, box)[0] >> end & 1)

    def due(self, unit: Counter) -> int:
        return self.referee[Movement].arrivals.get(unit.id, 0)

    def _has_a_ship(self, event: Move, unit: Counter) -> bool:
        """Whether a missile or carrier aircraft is dragged with, or onto, a ship that is arriving."""
        if unit.type != ASM and "carrier-based" not in unit.tags:
            return False
        marches = self.referee[Movement].marches
        return any(
            isinstance(marches[ship].places[0] if ship in marches else self.state.origin_of(ship), str)
            and (ship.id in event.units or self.state.places.get(ship) == event.to)
            and self.due(unit) <= max(self.due(ship), self.state.turn)
            for ship in self.roster(unit.side, SHIP)
            if ship.faction == unit.faction
        )

    def apply(self, action: Delivery | Postponement) -> None:
        unit = action.units[0]
        if self.delivered.pop(unit, None) and not action.fouled:
            self.referee.withdraw(unit, Delivery)
        if isinstance(action, Delivery):
            self.delivered[unit] = str(action.places[0])
        elif self.chart.schedule.get(unit.id) == action.places[0]:
            self.rebuilt.setdefault(unit, False)


@rules.add("arrival.aircraft", on=Delivery, sections="10.0 10.2 18.1 18.3", rests_on=("map",))
def arrives_on_a_base(referee: Referee, delivery: Delivery) -> str | None:
    """An aircraft arrives when it is due, on an uncaptured airbase; those of the US fleets come with their
    ships.
    """
    unit, (box, end), reinforcements = delivery.units[0], delivery.places, referee[Reinforcements]
    if delivery.aboard:
        return None  # The ship's arrival is judged.
    if (due := reinforcements.due(unit)) > referee.state.turn:
        return f"it does not arrive until turn {due}"
    if isinstance(end, str):
        return None if "guam-based" in unit.tags else "only the US bombers are based on Guam"
    hexes, what = reinforcements.entries(unit, str(box))
    chart = reinforcements.chart
    if reinforcements.edge(unit, box):
        return None if (chart.sea | chart.coast) >> end & 1 else "it arrives aboard a ship"
    state = referee.state
    troops = state.enemies(unit.side) | state.occupied[unit.side]
    missions = (
        ~chart.home[unit.side]
        | state.enemies(unit.side)
        | reinforcements.hexes_of(reinforcements.fleet(FOE[unit.side]))
        if "strike" in state.phase.does
        else troops * ("attack" in state.phase.does)
    )
    flying_in = missions >> end & 1 and not reinforcements.is_rebuilt(unit, box)
    return None if hexes >> end & 1 or flying_in else f"it must arrive {what}"


@rules.add("arrival.place", on=March, sections="10.0 10.2 18.1", rests_on=("map",))
def arrives_in_its_place(referee: Referee, march: March) -> str | None:
    """Land units arrive in an uncaptured city, the US fleets and marines by their map edge, and may then
    move.
    """
    box, due = march.places[0], referee[Reinforcements].due(march.unit)
    if not isinstance(box, str) or not stuck(march) or len(march.legs) > 1 or due > referee.state.turn:
        return None
    if route_if(referee, march, ignoring=["zoc", "enemies"]):
        return None
    where = referee[Reinforcements].entries(march.unit, box)[1]
    return f"it must arrive {where}, and no such hex is within its move"
