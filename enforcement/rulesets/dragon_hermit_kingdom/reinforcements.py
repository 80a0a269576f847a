"""Where and when reinforcements and rebuilt units arrive (10.0, 10.2, 18.1, 18.3)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.movement_rules import route_if, stuck
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import AIR, ASM, COMMUNIST, GUAM, NEXT_TURN, SHIP
from enforcement.rulesets.dragon_hermit_kingdom.territory import Territory
from gamecore.hexgrid import HexSet
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Delivery(Action):
    """An aircraft, or a missile aboard a ship, comes into play. `places` are its box and where it is put."""

    counted = True


class Postponement(Action):
    """A reinforcement goes from one box to another, or back to its own."""


class Reinforcements(Part):
    watches = (Delivery, Postponement)

    def begin_phase(self) -> None:
        self.delivered: dict[Counter, str] = {}
        """The box of each aircraft or missile that was placed in this phase."""

    def edge(self, unit: Counter, box: Place | None = None) -> str:
        """The map edge by which a unit in a box sails in, if it does."""
        box = box or self.state.origin_of(unit)
        if not isinstance(box, str) or box == NEXT_TURN:
            return ""
        return next((edge for edge in ("east", "south") if f"from-{edge}" in unit.tags), "")

    def entries(self, unit: Counter, box: str) -> tuple[HexSet, str]:
        """The hexes in which a unit may arrive, and those in words."""
        chart, side = self.chart, unit.side
        if edge := self.edge(unit, box):
            return self.game.board.regions[f"{edge}-edge"] & chart.sea, f"at sea by the {edge} edge"
        if box != NEXT_TURN:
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
        does = self.state.phase.does
        adjusting = unit in self.delivered and not {"strike", "move", "attack"}.intersection(does)
        box = (
            self.delivered[unit]
            if adjusting or (unit in self.delivered and end == self.delivered[unit])
            else start
        )
        if not isinstance(box, str) or box == GUAM or unit.kind != "unit":
            return None
        if isinstance(end, str) and end != GUAM:
            return Postponement(event=event, units=(unit,), places=(box, end), side=unit.side)
        if AIR in unit.tags or (unit.type == ASM and self.edge(unit, box)):
            activity = "move" if box == NEXT_TURN or self.edge(unit, box) else ""
            return Delivery(event=event, units=(unit,), places=(box, end), side=unit.side, activity=activity)
        return None

    def apply(self, action: Delivery | Postponement) -> None:
        unit = action.units[0]
        if self.delivered.pop(unit, None) and not action.fouled:
            self.referee.withdraw(unit, Delivery)
        if isinstance(action, Delivery):
            self.delivered[unit] = str(action.places[0])


@rules.add("arrival.aircraft", on=Delivery, sections="10.0 10.2 18.1 18.3", rests_on=("map",))
def arrives_on_a_base(referee: Referee, delivery: Delivery) -> str | None:
    """An aircraft arrives when it is due, on an uncaptured airbase; those of the US fleets come with their
    ships.
    """
    unit, (box, end), reinforcements = delivery.units[0], delivery.places, referee[Reinforcements]
    if (due := referee[Movement].arrivals.get(unit.id, 0)) > referee.state.turn:
        return f"it does not arrive until turn {due}"
    if isinstance(end, str):
        return None if "guam-based" in unit.tags else "only the US bombers are based on Guam"
    hexes, what = reinforcements.entries(unit, str(box))
    chart = reinforcements.chart
    if reinforcements.edge(unit, box):
        return None if (chart.sea | chart.coast) >> end & 1 else "it arrives aboard a ship"
    flying_in = (
        box != NEXT_TURN and "strike" in referee.state.phase.does and not chart.home[unit.side] >> end & 1
    )
    return None if hexes >> end & 1 or flying_in else f"it must arrive {what}"


@rules.add("arrival.place", on=March, sections="10.0 10.2 18.1", rests_on=("map",))
def arrives_in_its_place(referee: Referee, march: March) -> str | None:
    """Land units arrive in an uncaptured city, the US fleets and marines by their map edge, and may then
    move.
    """
    box, due = march.places[0], referee[Movement].arrivals.get(march.unit.id, 0)
    if not isinstance(box, str) or not stuck(march) or len(march.legs) > 1 or due > referee.state.turn:
        return None
    if route_if(referee, march, ignoring=["zoc", "enemies"]):
        return None
    where = referee[Reinforcements].entries(march.unit, box)[1]
    return f"it must arrive {where}, and no such hex is within its move"


@rules.add("arrival.box", on=Postponement, sections="10.0", verdict="irregular")
def waits_in_a_turn_box(referee: Referee, action: Postponement) -> Fault | None:
    """A delayed reinforcement keeps its place of arrival, so it stays out of the box for rebuilt units."""
    moved = (action.places[0] == NEXT_TURN) != (action.places[1] == NEXT_TURN)
    return Fault("it changed boxes, and will be judged by the one that it leaves from") if moved else None
