"""Lines of communication, and the phases that mark and refresh units (W5, W6, W9, W10)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from enforcement.events import Declaration, Move, PhaseChange, StatusChange
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.field import CADRE_RANGE, INVASION_BOXES, Step
from enforcement.rulesets.korean_war_1950.ledger import Change, duty, late_bookkeeping
from enforcement.rulesets.korean_war_1950.reading import FOE, UN, Reading, is_hq, is_troops
from gamecore.hexgrid import HexSet
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

OFF_ROAD_HEXES = 3
BASES = ("map", "communications")

rules = Rules()

CUT_OFF = duty(
    rules, "communications.mark", "W5 W9 LOC Sources Control", "A unit with no LOC is marked OOC.", *BASES
)
INTERDICTED = duty(
    rules, "interdiction.effect", "Interdiction 8.1", "An interdicted move or refresh is taken back."
)


class Exposure(NamedTuple):
    """Something just done that needed an LOC."""

    action: Action
    stop: Callable[[Action], None]
    """Undoes it, given the roll that interdicts it."""


class _Reach(NamedTuple):
    sources: HexSet
    barred: HexSet
    roads: HexSet
    hexes: HexSet


class Reconnection(Action):
    pass


class Refresh(Action):
    pass


class Lines(Step):
    handles = frozenset({"troops"})
    watches = (Refresh,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.exposed: list[Exposure] = []
        self._reach: dict[str, _Reach] = {}

    def begin_phase(self) -> None:
        # A move or refresh can still be interdicted if its owner has only pressed Next phase since.
        deeds = (it for it in self.referee.upcoming() if not isinstance(it, PhaseChange))
        deed = next(deeds, None) if self.exposed else None
        is_answered = isinstance(deed, Declaration) and deed.command in ("aim", "fly")
        self.exposed = [
            it for it in self.exposed if is_answered and isinstance(it.action.event, (Move, StatusChange))
        ]
        self.interdicted: set[Counter] = set()
        phase = self.state.phase
        if "trace lines" in phase.does and (cause := self.opening):
            reach, places = self.reach(phase.side), self.state.places
            for unit in filter(is_troops, self.state.units(phase.side)):
                if not reach >> int(places[unit]) & 1 and not self.traces(unit):
                    why = "it has no line of communication, but was not marked OOC"
                    self.ledger.require(cause, CUT_OFF, why, Change(unit, "ooc", True))

    def sources(self, side: str) -> HexSet:
        box = self.ledger.place(self.game.counters["invasion"])
        beachhead = self.field.regions[str(box)] if side == UN and box in INVASION_BOXES else 0
        return self.field.regions[f"{side}-sources"] | beachhead

    def reach(self, side: str) -> HexSet:
        """The hexes from which a line may lead straight to a source. Only certain enemy control blocks it."""
        field, foe = self.field, FOE[side]
        barred = (
            self.state.occupied[foe] | field.held[foe] | field.barriers(side).zoc | field.off_limits[side]
        )
        sources, ground = self.sources(side), field.ground
        known = self._reach.get(side)
        # What lies beyond the reach cannot change it.
        if not known or known.sources != sources or (known.barred ^ barred) & (known.hexes | sources):
            open_roads = (field.network | sources) & ~barred
            # While nothing on them is newly barred, the roads that were reached still are.
            kept = known.roads if known and known.sources == sources and not known.roads & barred else 0
            roads = ground.flood(sources | kept, open_roads, "supply")
            near = ground.flood(roads, ground.land & ~barred, "supply", OFF_ROAD_HEXES - 1)
            known = self._reach[side] = _Reach(sources, barred, roads, near | ground.spread(near, "supply"))
        return known.hexes

    def traces(self, unit: Counter) -> bool:
        """Whether a line can be traced now: directly or, for a unit, through an HQ or its Cadre."""
        places, side = self.state.places, unit.side
        place = places.get(unit)
        if not isinstance(place, int) or unit.type == "airborne" or self.reach(side) >> place & 1:
            return True
        if is_hq(unit):
            return False
        barriers, cadre = self.field.barriers(side), self.field.cadre_of(unit)
        foe = FOE[side]
        barriers = barriers._replace(closed=barriers.closed | self.field.held[foe] | self.state.occupied[foe])
        links = [(hq, self.war.hq_range(side)) for hq in self.field.hqs[side]]
        links += [(cadre, CADRE_RANGE)] if cadre and cadre is not unit else []
        return any(
            self.field.within(places.get(link), place, points, barriers) and self.traces(link)
            for link, points in links
        )

    def lack(self, unit: Counter) -> str | None:
        """Says so if the unit or HQ has no LOC for an action."""
        if unit in self.interdicted:
            return "it has been interdicted in this phase"
        if is_hq(unit):
            return None if self.traces(unit) else "it has no line of communication"
        return "it is marked OOC" if self.ledger.has(unit, "ooc") and unit.type != "airborne" else None

    def expose_refresh(self, refresh: Action, refund: Callable[[Action], None] = lambda roll: None) -> None:
        unit, interdicted = refresh.units[0], self.interdicted

        def stop(roll: Action) -> None:
            if not roll.doubt:
                interdicted.add(unit)
            why = "its refresh was interdicted, but it was left Fresh"
            self.ledger.require(roll, INTERDICTED, why, Change(unit, "spent", True))
            refund(roll)

        self.exposed.append(Exposure(refresh, stop))

    def marked(self, event: StatusChange, counter: Counter) -> Reading:
        place = self.state.places.get(counter)
        if self.state.is_grave(place):
            return ()
        places, side = (place,) if place else (), counter.side
        if event.status == "ooc":
            kind = Action if event.on else Reconnection
            is_refreshing = "refresh" in self.state.phase.does and side == self.state.phase.side
            activity = "" if is_refreshing else "trace lines"
            return [kind(event=event, units=(counter,), places=places, side=side, activity=activity)]
        if event.status == "spent" and not event.on:
            return [Refresh(event=event, units=(counter,), places=places, side=side, activity="refresh")]
        return None

    def apply(self, action: Refresh) -> None:
        self.expose_refresh(action)


@rules.add("communications.unmark", on=Reconnection, sections="LOC W5 W9", rests_on=BASES)
def unmarked_only_with_a_line(referee: Referee, action: Reconnection) -> str | None:
    """An OOC marker comes off only when the unit can trace an LOC."""
    return None if referee[Lines].traces(action.units[0]) else "it still has no line of communication"


@rules.add("refresh.line", on=Refresh, sections="W6 W10")
def refreshed_only_with_a_line(referee: Referee, refresh: Refresh) -> str | None:
    """A unit that is OOC or interdicted does not refresh."""
    lines, unit = referee[Lines], refresh.units[0]
    lack = lines.lack(unit)
    if lack and unit not in lines.interdicted:
        clicks = (it for it in late_bookkeeping(referee) if isinstance(it, StatusChange))
        if any((it.unit, it.status, it.on) == (unit.id, "ooc", False) for it in clicks):
            return None
    return lack and f"it may not refresh: {lack}"
