"""Activating HQs and units, for the phasing side and for the reserve (A1 to A3, A5, A10)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from enforcement.events import Event, Move, PhaseChange, Roll, StatusChange
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.communications import Lines
from enforcement.rulesets.korean_war_1950.field import CADRE_RANGE, Step
from enforcement.rulesets.korean_war_1950.force import Force, Stage
from enforcement.rulesets.korean_war_1950.ledger import Change, duty
from enforcement.rulesets.korean_war_1950.reading import MID_PHASE, Reader, Reading, is_hq, is_troops
from enforcement.rulesets.korean_war_1950.supply import HQ_REFRESH, Supplies
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

ACTIVATE = "activate"
SHAKEN = ("disrupted", "routed", "bug-out")
SHORTAGES = ("fuel-short", "ammo-short", "fuel-out", "ammo-out")
CURABLE = SHAKEN + SHORTAGES

rules = Rules()

SPEND = duty(
    rules,
    "activation.spent",
    "A2 A4 A5 Forces",
    "Units that are activated, or support a meeting engagement, are made Spent.",
)
MORALE = duty(rules, "markers.low-morale", "Markers", "Low Morale replaces a Routed or Bug Out marker.")


class Activation(Action):
    force: Force


class Adoption(Action):
    """An HQ made Spent after its units have begun."""

    force: Force


class Enlistment(Action):
    """A unit activated, or an activation used to remove its marker."""

    force: Force
    cures: str = ""


class Discharge(Action):
    """A unit that was made Spent by mistake, and turned back before it did anything."""

    force: Force


class Rest(Action):
    """The HQ of a force, refreshed."""

    force: Force
    is_late: bool = False


class Activations(Step):
    handles = frozenset({"troops", "hq"})
    watches = (Activation, Adoption, Enlistment, Discharge, Rest)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.current: Force | None = None
        self.reserve: Force | None = None

    def begin_phase(self) -> None:
        self.is_open = ACTIVATE in self.state.phase.does
        self._replace(None)

    def _replace(self, force: Force | None) -> None:
        self.previous = {it.hq: it for it in (self.current, self.reserve) if it}
        """The forces that have just ended, by their HQs."""
        self.current, self.reserve = force, None

    def force_of(self, side: str) -> Force | None:
        return self.current if side == self.state.phase.side else self.reserve

    def coming_flips(self) -> Iterator[Counter]:
        """The counters that are made Spent straight after this event."""
        for event in self.referee.upcoming():
            if not isinstance(event, StatusChange):
                return
            if event.status == "spent" and event.on:
                yield self.game.counters[event.unit]

    def enlist(self, event: Event, unit: Counter, cures: str = "") -> tuple[Force, list[Action]]:
        """The force that a unit acts in, and what it takes to put it there."""
        side, actions, place = unit.side, list[Action](), self.state.places.get(unit)
        if not (force := self.force_of(side)) or self._has_another_hq(unit, force):
            force = self._headless(side)
            actions.append(Activation(event=event, units=(unit,), side=side, force=force))
        if is_troops(unit) and (cures or unit not in force.members):
            places = (place,) if place else ()
            actions.append(
                Enlistment(
                    event=event,
                    units=(unit,),
                    places=places,
                    side=side,
                    force=force,
                    cures=cures,
                    doubt=self.ledger.unsure.get(unit, ""),
                )
            )
        return force, actions

    def _headless(self, side: str) -> Force:
        return Force(side, None, self.field.barriers(side), is_reserve=side != self.state.phase.side)

    def could_activate(self, unit: Counter, force: Force) -> bool:
        """Whether some Fresh HQ has the unit in range."""
        fresh = (hq for hq in self.field.hqs[unit.side] if not self.ledger.had(hq, "spent"))
        return any(self.commands(hq, self.state.places.get(unit), force) for hq in fresh)

    def _has_another_hq(self, unit: Counter, force: Force) -> bool:
        """Whether a unit that is too late for this force can be the first of an HQ left Fresh by mistake."""
        if (unit in force.members and unit not in force.rallied) or force.is_reserve or not is_troops(unit):
            return False
        is_late = force.is_closed or force.stage is Stage.COMBAT
        if not is_late and not ((force.trails or force.attackers) and self._is_new_batch(unit, force)):
            return False
        return not self.ledger.had(unit, "spent") and self.could_activate(unit, self._headless(unit.side))

    def _is_new_batch(self, unit: Counter, force: Force) -> bool:
        """Whether a force cannot take a unit that is made Spent with others, or after the HQ has moved."""
        batch = dict.fromkeys([unit, *filter(is_troops, self.coming_flips())])
        if not force.hq or unit in force.members or (len(batch) < 2 and not force.has_moved(force.hq)):
            return False
        return (force.has_fought or force.stage > Stage.MOVEMENT) or not self._can_lead(
            force.hq, force, batch
        )

    def _can_lead(self, hq: Counter, force: Force, joining: Iterable[Counter]) -> bool:
        """Whether an HQ has the range and the activations for a force and these units."""
        roster = {unit: self.state.places.get(unit) for unit in joining} | force.members
        led = [place for unit, place in roster.items() if not self.follows_cadre(unit, roster, force)]
        return len(led) + force.extra <= self.war.activations(hq.side) and all(
            self.commands(hq, place, force) for place in led
        )

    def _is_belated(self, hq: Counter, force: Force) -> bool:
        """Whether an HQ can be the one that a force began without."""
        if force.hq or self.referee[Reader].doubt or self.referee[Lines].lack(hq):
            return False
        if force.is_reserve and (not self.is_mustering or self.field.in_zone(hq, self.state.places.get(hq))):
            return False
        flips = {it for it in self.coming_flips() if is_troops(it) and it.side == hq.side}
        joining = flips - force.members.keys()
        is_late = (joining or self.cures_next(hq)) and (force.has_fought or force.stage > Stage.MOVEMENT)
        return not is_late and flips.isdisjoint(force.rallied) and self._can_lead(hq, force, joining)

    def marked(self, event: StatusChange, counter: Counter) -> Reading:
        side, place = counter.side, self.state.places.get(counter)
        force, units = self.force_of(side), (counter,)
        if is_hq(counter) and event.on:
            return self._activate(event, counter)
        if force and counter is force.hq and self.is_open:
            return self._rest(event, force)
        if counter in self.previous and not (self.current and self.is_over(self.current)):
            return self._rest(event, self.previous[counter], is_late=True)
        if not self.is_open or self.state.is_grave(place):
            return None
        if event.status == "spent" and force and is_troops(counter):
            if not event.on:
                unused = counter in force.members and not force.has_moved(counter) and not force.has_fought
                slip = unused and counter not in force.attackers
                return [Discharge(event=event, units=units, force=force)] if slip else None
            if force.is_reserve and (force.is_closed or not self.is_mustering):
                return None
            is_ahead = self.is_over(force) and any(
                is_hq(it) and it.side == side for it in self.coming_flips()
            )
            return None if is_ahead else self.enlist(event, counter)[1]
        if event.on or not (force or self._may_begin(counter, event.status)):
            return None
        if event.status in SHAKEN:
            return self.enlist(event, counter, event.status)[1]
        if event.status in SHORTAGES:
            item = "remove shortage" if event.status.endswith("short") else "remove out"
            return [self.referee[Supplies].purchase(event, counter, item), *self.enlist(event, counter)[1]]
        return None

    def _may_begin(self, unit: Counter, status: str) -> bool:
        """Whether a marker's removal can be the first sign of an HQ that was left Fresh by mistake."""
        if status not in CURABLE or self.referee[Reader].doubt:
            return False
        force = self._headless(unit.side)
        is_timely = not force.is_reserve or (self.current and self.is_mustering)
        return bool(is_timely) and self.could_activate(unit, force)

    def _rest(self, event: StatusChange, force: Force, *, is_late: bool = False) -> Reading:
        assert force.hq
        purchase = self.referee[Supplies].purchase(event, force.hq, HQ_REFRESH)
        purchase.fouled = force.has_moved(force.hq)
        if not force.members and not force.extra:
            purchase.doubt = "the HQ did nothing"
        elif not self.is_open:
            purchase.doubt = "it may have been paid for in the phase before"
        units, places = purchase.units, purchase.places
        return [
            Rest(event=event, units=units, places=places, side=force.side, force=force, is_late=is_late),
            purchase,
        ]

    def is_over(self, force: Force) -> bool:
        """Whether a force has acted, so that further units are more likely the next HQ's."""
        return bool(force.trails or force.attackers) or force.stage > Stage.MOVEMENT or force.is_closed

    @property
    def is_mustering(self) -> bool:
        return not (self.current and self.current.stage > Stage.RESERVE)

    def cures_next(self, hq: Counter) -> bool:
        """Whether the next event takes a marker off a friend, as only an active HQ can."""
        following = self.referee.following()
        if not isinstance(following, StatusChange) or following.on:
            return False
        return following.status in CURABLE and self.game.counters[following.unit].side == hq.side

    def _is_ahead_of_the_tracker(self, hq: Counter) -> bool:
        """Whether an HQ made Spent in another phase begins an activation, and not a strategic move."""
        following = self.referee.following()
        if isinstance(following, PhaseChange):
            phase = self.game.moments[following.moment].phase
            return ACTIVATE in phase.does and phase.side == hq.side
        if self.cures_next(hq):
            return True
        moves = (event for event in self.referee.upcoming() if isinstance(event, Move))
        return any(self.coming_flips()) and hq.id not in getattr(next(moves, None), "units", ())

    def _activate(self, event: StatusChange, hq: Counter) -> Reading:
        state, side, place = self.state, hq.side, self.state.places.get(hq)
        if not self.is_open and not self._is_ahead_of_the_tracker(hq):
            return None
        is_reserve = self.is_open and side != state.phase.side
        if is_reserve and self.field.is_overrun(hq):
            displaced_next = hq.id in getattr(self.referee.following(), "units", ())
            if displaced_next or self.field.troops_in(place, state.phase.side):
                return None
        if (begun := self.reserve if is_reserve else self.current) and self._is_belated(hq, begun):
            return [Adoption(event=event, units=(hq,), side=side, force=begun)]
        in_turn = is_reserve and ((self.current and not self.reserve) or self.referee[Reader].doubt)
        force = Force(side, hq, self.field.barriers(side), is_reserve)
        places, activity = (place,) if place else (), "" if in_turn else ACTIVATE
        return [
            Activation(event=event, units=(hq,), places=places, side=side, activity=activity, force=force)
        ]

    def apply(self, action: Activation | Adoption | Enlistment | Discharge | Rest) -> None:
        force, unit = action.force, action.units[0]
        if isinstance(action, Activation):
            if not force.is_reserve:
                self._replace(force)
                if force.hq and action.doubt != MID_PHASE:
                    self.referee[Reader].doubt = ""
                self._admit_forerunners(action)
                if force.hq:
                    self.ledger.shelve()
            else:
                self.reserve = force
                if self.current and not action.fouled:
                    self.current.stage = max(self.current.stage, Stage.RESERVE)
        elif isinstance(action, Adoption):
            force.hq = unit
        elif isinstance(action, Rest):
            force.is_closed = True
        elif isinstance(action, Discharge):
            del force.members[unit]
            self.referee.withdraw(unit, Enlistment)
        else:
            self._admit(action, force, unit)

    def release(self, unit: Counter, force: Force) -> None:
        """Lets go of a unit that no HQ activated, and that was dragged back without being made Spent."""
        flips = [due for due in self.ledger.dues if due.rule == SPEND and due.options[0].counter is unit]
        if flips and not force.hq and unit not in force.attackers:
            self.ledger.cancel(flips[0])
            force.members.pop(unit, None)

    def _admit_forerunners(self, activation: Activation) -> None:
        """Units made Spent with no HQ, or just before it, as when one keystroke turns a whole selection."""
        side, force = activation.side, activation.force
        if not self.ledger.early or self.force_of(side) is not force or (activation.doubt and not force.hq):
            return
        flips = [it for (_, what), it in self.ledger.early.items() if what == "spent" and it.change.value]
        recent = (it for it in flips if it.event.step >= activation.event.step - len(flips))
        for flip in sorted(recent, key=lambda it: "cadre" not in it.units[0].tags):
            unit = flip.units[0]
            if unit.side == side and is_troops(unit) and (force.hq or unit is not activation.units[0]):
                for enlistment in self.enlist(flip.event, unit)[1]:
                    assert isinstance(enlistment, Enlistment)
                    self.referee.report(enlistment)
                    self._admit(enlistment, force, unit)

    def _admit(self, action: Enlistment, force: Force, unit: Counter) -> None:
        if action.cures in ("routed", "bug-out"):
            why = "its marker was removed, but it was not given Low Morale"
            self.ledger.require(action, MORALE, why, Change(unit, "low-morale", True))
        if action.cures == "bug-out":
            force.extra += 1
            return
        force.members.setdefault(unit, action.places[0] if action.places else None)
        if action.cures:
            force.rallied.add(unit)
        else:
            self.ledger.require(
                action, SPEND, "it was activated, but left Fresh", Change(unit, "spent", True)
            )

    def roster(self, enlistment: Enlistment) -> dict[Counter, Place | None]:
        """The force's members, this unit, any dragged along before it, and its Cadre if about to join."""
        event, unit, counters = enlistment.event, enlistment.units[0], self.game.counters
        ids = getattr(event, "units", (unit.id,))
        joining = (
            [counters[id] for id in ids[: ids.index(unit.id) + 1]] if enlistment.cures != "bug-out" else []
        )
        if (cadre := self.field.cadre_of(unit)) and cadre in self.coming_flips():
            joining.append(cadre)
        return {it: self.state.places.get(it) for it in joining if is_troops(it)} | enlistment.force.members

    def with_cadres(self, roster: dict[Counter, Place | None]) -> dict[Counter, Place | None]:
        """Adds the Cadres that are made Spent out of order."""
        cadres = (it for it in filter(None, map(self.field.cadre_of, roster)) if it not in roster)
        return {it: self.state.places.get(it) for it in filter(self._joins, cadres)} | roster

    def _joins(self, unit: Counter) -> bool:
        """Whether a unit is made Spent ahead of its HQ, in this run of flips, or before a roll or HQ."""
        early = self.ledger.early.get((unit, "spent"))
        if (early and early.change.value) or unit in self.coming_flips():
            return True
        for event in self.referee.rest_of_phase():
            if isinstance(event, Roll):
                break
            if isinstance(event, StatusChange) and event.status == "spent":
                counter = self.game.counters[event.unit]
                if counter is unit or is_hq(counter):
                    return counter is unit and event.on
        return False

    def follows_cadre(self, unit: Counter, roster: dict[Counter, Place | None], force: Force) -> bool:
        cadre = self.field.cadre_of(unit)
        if not cadre or cadre is unit or cadre not in roster or unit not in roster:
            return False
        return self.field.within(roster[cadre], roster[unit], CADRE_RANGE, force.barriers)

    def post_of(self, hq: Counter, force: Force) -> Place | None:
        """Where an HQ stood before any move of its own."""
        return force.trails[hq][0].place if hq in force.trails else self.state.places.get(hq)

    def commands(self, hq: Counter, place: Place | None, force: Force) -> bool:
        return self.field.within(self.post_of(hq, force), place, self.war.hq_range(hq.side), force.barriers)
