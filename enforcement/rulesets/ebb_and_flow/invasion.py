"""The amphibious invasion (5.5).

Players drag the Beachhead marker and the divisions to the port, in either order. If it is defended, they
declare and roll a battle before or after the drags.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Event, Move
from enforcement.mechanics.battle import Attack
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.sequence import Sequence as SequenceOfPlay
from enforcement.mechanics.victory import Victory
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.ebb_and_flow.supply import BEACHHEAD, BeachheadSupply, marker_hex
from enforcement.rulesets.ebb_and_flow.terms import COMMUNIST, HOLDING_BOX, UN, US, is_division, who
from gamecore.hexgrid import Hex, members
from gamecore.model import Counter, Place
from gamecore.schema import Result

if TYPE_CHECKING:
    from enforcement.referee import Referee

MOST_DIVISIONS = 2

rules = Rules()


class Landing(Action):
    """A drag of invaders, the marker or both."""

    counted: ClassVar[bool] = True


class Recall(Action):
    """Invaders put back where they came from, before any battle."""


class Ashore(Action):
    """The invasion as its phase ends."""


class Invasion(Procedure):
    reads = (Move,)
    watches = (Landing, Recall, Attack)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        board = self.game.board
        self.ports = set(members(board.of_terrain("town", "city") & board.regions["coastal"]))
        self.used = marker_hex(self.state) is not None and not self.state.mid_phase
        self.landed_on: dict[Counter, int] = {}
        """The turn of each invader's landing."""

    def begin_phase(self) -> None:
        self.force: dict[Counter, Place] = {}
        """This phase's invaders, and where they came from."""
        self.latest: Action | None = None
        self.site: Hex | None = None
        self.fought = self.fouled = False

    def embarks(self, place: Place | None) -> bool:
        inchon = self.game.board.regions["inchon"]
        return place == HOLDING_BOX or (isinstance(place, int) and bool(inchon >> place & 1))

    def read(self, event: Move) -> Sequence[Action] | None:
        if not (self.site or event.to in self.ports or BEACHHEAD in event.units):
            return None
        end, units = event.to, self.referee.units_in(event)
        if units and end and not self.fought and all(self.force.get(unit) == end for unit in units):
            return [Recall(event=event, units=tuple(units), side=UN)]
        if not isinstance(end, int) or any(unit.side != UN for unit in units):
            return None
        marker = BEACHHEAD in event.units and marker_hex(self.state) != end and not self.used
        inland = marker and units and end not in self.ports
        if inland and (units[0].type == "airborne" or self._can_march(event, units[0], end)):
            return None  # The marker was picked up with a stack.
        if not marker and not (units and self._lands(event, units[0], end)):
            return None
        activity = "" if self.fouled else "invade"
        return [Landing(event=event, units=tuple(units), places=(end,), side=UN, activity=activity)]

    def _lands(self, event: Move, unit: Counter, end: Hex) -> bool:
        """Whether a drag without the marker is part of an invasion, and not a march."""
        start = self.state.origin_of(unit)
        if unit in self.force:
            return end == self.site or (end in self.ports and not self.fought)
        if start is None or (self.site != end and end not in self.ports):
            return False
        drags = (event, *self.referee.rest_of_phase())
        marked = self.site == end or any(_marks(drag, end) for drag in drags)
        in_phase = self.referee[SequenceOfPlay].allows(UN, "invade")
        if not marked and not (in_phase and self.embarks(start)):
            return False
        return not self._can_march(event, unit, end) or (marked and self.embarks(start) and not self.used)

    def _can_march(self, event: Move, unit: Counter, end: Hex) -> bool:
        start = self.state.origin_of(unit)
        march = self.referee[Movement].march(event, unit, start, end) if start else None
        return isinstance(march, March) and march.route is not None

    def assault(self, attack: Attack) -> Attack:
        """Takes an attack from the sea for what it is."""
        at_sea = attack.side == UN and not attack.fronts and attack.target in self.ports
        ready = any(unit in self.force or self.embarks(self.state.places.get(unit)) for unit in attack.units)
        if at_sea and ready:
            attack.activity, attack.remote = "" if self.fouled else "invade", frozenset(attack.units)
        return attack

    def origin(self, unit: Counter) -> Place | None:
        return self.force.get(unit) or self.state.origin_of(unit)

    def apply(self, action: Landing | Recall | Attack) -> None:
        if isinstance(action, Recall):
            for unit in action.units:
                del self.force[unit], self.landed_on[unit]
                self.referee.withdraw(unit, Landing)
            self.fouled &= bool(self.force)
            self._set_beachhead()
        if not invades(action):
            return
        for unit in action.units:
            if (
                start := self.referee.before[unit][0]
                if isinstance(action, Landing)
                else self.state.places[unit]
            ):
                self.force.setdefault(unit, start)
            self.landed_on[unit] = self.state.turn
        site = action.places[0]
        assert isinstance(site, int)
        self.site, self.latest = site, action
        self.fought |= isinstance(action, Attack)
        self.fouled |= action.fouled
        self._set_beachhead()

    def _set_beachhead(self) -> None:
        if not self.used:
            self.referee[BeachheadSupply].beachhead = self.site if self.force else None

    def review(self, ended: bool) -> Iterable[Action]:
        if (
            self.latest
            and self.site
            and ended
            and not self.fouled
            and (self.force or not self._divisions_follow())
        ):
            yield Ashore(event=self.latest.event, units=tuple(self.force), places=(self.site,), side=UN)

    def _divisions_follow(self) -> bool:
        """Whether the tracker was clicked between dragging the marker and dragging the divisions."""
        drag = next((event for event in self.referee.upcoming() if isinstance(event, Move)), None)
        return drag is not None and drag.to == self.site

    def end_phase(self) -> None:
        if self.site and self.force:
            self.used = True
            defended = self.state.enemies(UN) >> self.site & 1
            lost = not any(map(self.state.steps, self.force))
            if self.fought and not self.fouled and (lost or (defended and self._repelled())):
                self.referee[Victory].declare(
                    COMMUNIST, f"the invasion at {self.game.place_name(self.site)} failed", "4.1"
                )

    def _repelled(self) -> bool:
        """Whether defenders remain by every reading, and not only because a loss is yet to be taken."""
        battles = [it for it in self.referee[Combat].history if invades(it.action)]
        return all(
            not clears(battle.defenders, battle.steps, it.result)
            for battle in battles[-1:]
            for it in battle.readings
        )


def invades(action: Action) -> bool:
    return isinstance(action, Landing) or (isinstance(action, Attack) and bool(action.remote))


def clears(defenders: Sequence[Counter], steps: Mapping[Counter, int], result: Result) -> bool:
    return result.defender_loses == "all" or result.defender_loses >= sum(steps[unit] for unit in defenders)


def _marks(event: Event, hex: Hex) -> bool:
    return isinstance(event, Move) and BEACHHEAD in event.units and event.to == hex


@rules.add("invasion.landing", on=Action, sections="5.5", rests_on=("map",))
def lands_properly(referee: Referee, action: Action) -> str | None:
    """Once a game, one or two US divisions sail from Inchon or the holding box to a coastal town or city."""
    if not invades(action) or (invasion := referee[Invasion]).fouled:
        return None
    site, game = action.places[0], referee.game
    assert isinstance(site, int)
    if invasion.used:
        return "the one invasion of the game has already been made"
    if site not in invasion.ports:
        return f"{game.place_name(site)} is not a coastal town or city"
    newcomers = [unit for unit in action.units if unit not in invasion.force]
    if invasion.force and invasion.site != site and (newcomers or invasion.fought):
        return "the invasion has already gone to another hex"
    if unfit := [unit for unit in action.units if not is_division(unit, US)]:
        return f"{who(unfit, action)} may not invade, as only US divisions do"
    if inland := [unit for unit in action.units if not invasion.embarks(invasion.origin(unit))]:
        return f"{who(inland, action)} did not start in Inchon or the holding box"
    return (
        "no more than two divisions invade"
        if len({*invasion.force, *action.units}) > MOST_DIVISIONS
        else None
    )


@rules.add("invasion.ashore", on=Ashore, sections="5.5")
def is_completed(referee: Referee, ashore: Ashore) -> str | Fault | None:
    """The Beachhead marker lands with the divisions, and they fight for a defended hex."""
    state, invasion = referee.state, referee[Invasion]
    defended = state.enemies(UN) >> (invasion.site or 0) & 1
    if not ashore.units:
        return "the Beachhead marker was placed with no invading division" if marker_hex(state) else None
    if defended and not invasion.fought:
        return "the hex is defended, but no battle was fought for it"
    if not invasion.fought and len(set(map(state.hex_of, ashore.units))) > 1:
        return "the divisions landed in different hexes"
    if not defended and marker_hex(state) != invasion.site and any(map(state.steps, ashore.units)):
        return Fault("the Beachhead marker was not put in the hex; the audit counts it as there", "irregular")
    return None


@rules.add("invasion.rest", on=Action, sections="5.5")
def invaders_rest(referee: Referee, action: Action) -> str | None:
    """Invaders neither move nor attack again in that turn."""
    landed_on = referee[Invasion].landed_on
    if not landed_on or action.activity not in ("move", "attack"):
        return None
    tired = [unit for unit in action.units if landed_on.get(unit) == referee.state.turn]
    return f"{who(tired, action)} landed this turn, and may not {action.activity}" if tired else None
