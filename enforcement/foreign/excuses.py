"""The innocent readings that a foreign log leaves open for a move that breaks a rule."""

from itertools import pairwise

from enforcement.foreign.drags import Drags
from enforcement.mechanics.movement import March, Movement
from enforcement.mechanics.movement_rules import route_if
from enforcement.mechanics.sequence import MAIN_ACTIVITIES
from enforcement.mechanics.supply import Supplied
from enforcement.rules import Rule
from gamecore.foreign import BINDING_FILE, PIECES_FILE
from gamecore.schema import Phase


class Excuses:
    def __init__(self, drags: Drags) -> None:
        self.drags, self.referee, self.state, self.game = drags, drags.referee, drags.state, drags.game

    def find(self, march: March, rule: Rule) -> str:
        """Empty if there is none."""
        unit, reading = march.unit, self.referee.reading
        column = self.drags.allowance_column(unit)
        if self.drags.near_a_fight(unit, march.places[-1]):
            return "it was next to the enemy, so this may be a retreat or an advance"
        if unit in self.drags.placed:
            return "it had just been put on the map, and may still have been finding its place"
        if not reading.phase and (phase := self._other_phase(march)):
            return f"the log does not show whether this is the phase “{phase.name or phase.id}”"
        if column and not march.route and unit.origins[column].kind == "stand-in":
            return f"its {column} is a stand-in"
        if not self.referee.map_is_complete and self._map_could_excuse(march, rule):
            return f"the map is not marked complete in {BINDING_FILE}"
        unbound = self.referee.unbound if march.supplied is not Supplied.LINE and not march.route else ""
        if unbound and route_if(self.referee, march, supplied=Supplied.LINE):
            return f"{PIECES_FILE} has no piece for {unbound}, on which supply could depend"
        if len(march.legs) > 1 and not march.route:
            return self._excuse_for_waypoints(march)
        return ""

    def _other_phase(self, march: March) -> Phase | None:
        """A phase of this turn, or of any if that is not known, in which the drag need not be a move."""
        ordinary = {*MAIN_ACTIVITIES, *self.game.spec.dice}
        for moment, (turn, phase) in enumerate(self.game.moments):
            if self.state.turn in (0, turn) and phase.side in ("", march.side) and set(phase.does) - ordinary:
                actions = self.referee.usual_reading(march.event, moment)
                if not any(isinstance(it, March) and it.units == march.units for it in actions):
                    return phase
        return None

    def _map_could_excuse(self, march: March, rule: Rule) -> bool:
        """Whether the move would do at the cheapest cost a hex, with supply and nothing in the way."""
        end, hexes = march.places[-1], [place for place in march.places if isinstance(place, int)]
        if march.route:
            return "map" in rule.rests_on
        if isinstance(end, int) and march.legs[-1].enemies >> end & 1:
            return False
        length = sum(self.game.grid.distance(a, b) for a, b in pairwise(hexes))
        paces = self.referee[Movement].paces(march.unit, Supplied.LINE)
        return any(length * pace.costs.least <= pace.budget for pace in (*march.paces, *paces))

    def _excuse_for_waypoints(self, march: March) -> str:
        unit, movement = march.unit, self.referee[Movement]
        if not movement.route(unit, march.legs[-1:], movement.paces(unit, Supplied.LINE), Supplied.LINE):
            return ""
        if not self.referee.reading.moves:
            return "the log does not show where one move ends and the next begins"
        if self.drags.enemy_has_moved(unit) and not self.referee.reading.phase:
            return "the other side has moved since, so a new turn may have begun"
        direct = [movement.leg(unit, march.places[0], march.places[-1])]
        if movement.route(unit, direct, march.paces, march.supplied):
            return "it could have gone there directly, and the player may have been trying out paths"
        return ""
