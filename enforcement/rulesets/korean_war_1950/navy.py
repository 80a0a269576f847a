"""The fleet, the amphibious invasion and evacuation (W1 to W3)."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Declaration, Move, Roll, ValueChange
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.korean_war_1950.field import INVASION_BOXES, Field, Shift, Step
from enforcement.rulesets.korean_war_1950.ledger import PLACE, Change, duty
from enforcement.rulesets.korean_war_1950.reading import UN, Reading, is_hq, is_land, is_troops
from enforcement.wording import plural
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

WEST, EAST = "yellow-sea", "sea-of-japan"
JAPAN, TRANSPORT = "japan", "sea-transport"
BOMBARDMENT_RANGE = 2

rules = Rules()

LANDING = duty(
    rules,
    "invasion.effect",
    "4.2 W2",
    "The invasion box is marked, and a bombarded unit that is hit is eliminated.",
)


class Sailing(Action):
    counted: ClassVar[bool] = True


class Embarkation(Shift, kw_only=True):
    """Into an invasion box."""

    wave: list[Counter]
    """Those that have gone there, with this one."""


class Aiming(Action):
    """A unit named for the invasion's bombardment."""


class Salvo(Action):
    counted: ClassVar[bool] = True

    roll: int


class Evacuation(Shift, kw_only=True):
    pass


class Navy(Step):
    handles = frozenset({"fleet", "troops", "hq"})
    hears = ("aim",)
    watches = (Embarkation, Aiming, Salvo)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.wave: list[Counter] = []
        self.launched = 0
        """The turn of the invasion, if the log shows it."""
        self.shelled: list[Counter] = []

    def begin_phase(self) -> None:
        self.targets: list[Aiming] = []

    @property
    def beach(self) -> str:
        """The invasion box that has been used, if any."""
        place = self.ledger.place(self.game.counters["invasion"])
        return str(place) if place in INVASION_BOXES else ""

    def is_offshore(self, hex: Hex) -> bool:
        """Whether the fleet is on that hex's side of Korea."""
        station = WEST if self.field.regions["west"] >> hex & 1 else EAST
        return self.state.places.get(self.game.counters["fleet"]) == station

    def guns_reach(self, hex: Hex) -> bool:
        coast = self.field.regions["coastal"]
        return self.is_offshore(hex) and (bool(coast >> hex & 1) or self.field.is_near(hex, coast))

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        units, places, side = (counter,), (start, end), counter.side
        if not is_land(counter):
            return [Sailing(event=event, units=units, places=places, side=side, activity="move the fleet")]
        if end in INVASION_BOXES and isinstance(start, str):
            joining = (self.game.counters[id] for id in event.units[: event.units.index(counter.id) + 1])
            wave = list(dict.fromkeys([*self.wave, *joining]))
            return [
                Embarkation(event=event, units=units, places=places, side=side, activity="invade", wave=wave)
            ]
        if end in (JAPAN, TRANSPORT) and (isinstance(start, int) or start in INVASION_BOXES):
            return [Evacuation(event=event, units=units, places=places, side=side, activity="evacuate")]
        return None

    def declared(self, event: Declaration, counter: Counter) -> Reading:
        if is_troops(counter) and self.state.phase.id == "w2":
            return [Aiming(event=event, units=(counter,), side=UN)]
        return None

    def pressed(self, event: Roll | ValueChange | Declaration) -> Reading:
        if not (isinstance(event, Roll) and event.dice == "d10" and self.targets):
            return None
        target = self.targets[0]
        return [Salvo(event=event, units=target.units, roll=event.values[0], fouled=target.fouled)]

    def apply(self, action: Embarkation | Aiming | Salvo) -> None:
        unit = action.units[0]
        if isinstance(action, Aiming):
            self.targets.append(action)
            self.shelled.append(unit)
        elif isinstance(action, Salvo):
            del self.targets[0]
            if action.roll <= (level := self.tracks.shown("bombardment")):
                why = f"the bombardment rolled {action.roll} at level {level}, but it was not eliminated"
                self.ledger.require(action, LANDING, why, Change(unit, PLACE, f"{unit.side}-replacements"))
        else:
            self.wave = action.wave
            if not self.launched and (not self.beach or self.is_unconfirmed):
                self.launched = self.state.turn
                self.war.put(action, LANDING, "the invasion has begun", "invasion", str(action.places[-1]))
                self.war.launch_surprise(action, UN)

    @property
    def is_unconfirmed(self) -> bool:
        """Whether the Invasion marker has been placed ahead of the units."""
        return (self.game.counters["invasion"], PLACE) in self.ledger.early


@rules.add("fleet.station", on=Sailing, sections="W1 Fleet")
def fleet_keeps_to_its_stations(referee: Referee, sailing: Sailing) -> str | None:
    """The 7th Fleet moves only between the two sea stations, in its phase."""
    return None if sailing.places[-1] in (WEST, EAST) else "the fleet stays in a sea station"


@rules.add("invasion.once", on=Embarkation, sections="W2 4.2")
def invades_once(referee: Referee, action: Embarkation) -> str | None:
    """The UN invades once a game, from Sea Transport to one box in the fleet's sea."""
    navy, (start, box) = referee[Navy], action.places
    if navy.beach and not navy.is_unconfirmed and (navy.launched != referee.state.turn or box != navy.beach):
        return f"the one invasion of the game has been made, at {referee.game.place_name(navy.beach)}"
    if start != TRANSPORT or action.side != UN:
        return "an invasion sets out from the UN's Sea Transport box"
    return None if navy.is_offshore(navy.field.port(str(box))) else "the 7th Fleet is in the other sea"


@rules.add("invasion.size", on=Embarkation, sections="4.2")
def invasion_fits(referee: Referee, action: Embarkation) -> str | Fault | None:
    """An invasion takes one HQ, and a unit for each amphibious point."""
    if is_hq(action.units[0]):
        return "only one HQ may invade" if sum(map(is_hq, action.wave)) > 1 else None
    count, points = sum(map(is_troops, action.wave)), referee[Navy].tracks.most("amphibious")
    message = f"this is unit {count} of the invasion, and the UN has {plural(points, 'amphibious point')}"
    return Fault(message, rests_on=("levels",)) if count > points else None


@rules.add("invasion.bombardment", on=Aiming, sections="4.2")
def shells_the_beach(referee: Referee, action: Aiming) -> str | None:
    """An invasion bombards each Communist unit within two hexes of its port once."""
    navy, unit = referee[Navy], action.units[0]
    hex = referee.state.hex_of(unit)
    if navy.launched != referee.state.turn:
        return "there is no invasion this turn to bombard for"
    if unit in navy.shelled:
        return "it has been bombarded already"
    near = (
        hex
        and navy.beach
        and referee.game.grid.distance(hex, navy.field.port(navy.beach)) <= BOMBARDMENT_RANGE
    )
    return None if near else "it is more than two hexes from the invasion's port"


@rules.add("evacuation.port", on=Evacuation, sections="W3", rests_on=("evacuation",))
def leaves_from_a_port(referee: Referee, action: Evacuation) -> str | None:
    """Only the UN evacuates, from a port to Japan."""
    start, end = action.places
    if end != JAPAN:
        return "evacuated forces go to Japan"
    return (
        None
        if isinstance(start, str) or referee[Field].regions["ports"] >> start & 1
        else "it is not in a port"
    )
