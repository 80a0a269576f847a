"""Bookkeeping: the changes to counters that the rules call for, set against those that players make.

Players set a marker before or after its cause, as they please, so both are matched when the phase ends.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from enforcement.events import Event, Move, PhaseChange, StatusChange, StepChange, ValueChange
from enforcement.rules import Action, Fault, Rule, Rules
from enforcement.rulesets.korean_war_1950.reading import FOE, MISSIONS, Part, Reader, Reading, is_hq, is_land
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

PLACE, LOSSES, DRAWN = "@place", "@losses", "@drawn"
BENEFITS = frozenset({"elite", "great-leader", "position", "trench", "upgraded"})
MOST_LATE_EVENTS = 80
HANDED_OVER = "the log ends before that side has had a chance to act"

rules = Rules()


class Change(NamedTuple):
    counter: Counter
    what: str
    """A status, PLACE, LOSSES or DRAWN."""
    value: Place | bool


class Due(Struct, eq=False):
    """Any one of `options` settles it. With no rule it is allowed, not required."""

    options: tuple[Change, ...]
    cause: Action
    rule: str = ""
    why: str = ""
    lasts: bool = False
    """It holds even if the phase ends without it, so that one forgotten marker is one foul."""


class Settlement(Action):
    due: Due
    change: Change


class Unpaid(Action):
    due: Due


class Unexplained(Action):
    """A change that nothing has called for yet."""

    change: Change
    was: Place | bool


class Leftover(Action):
    change: Change
    was: Place | bool


def duty(rules: Rules, id: str, sections: str, summary: str, *rests_on: str) -> str:
    """Adds a rule that is broken by leaving its dues unpaid, and returns its id."""

    def check(referee: Referee, unpaid: Unpaid) -> str | None:
        return unpaid.due.why if unpaid.due.rule == id else None

    rules.append(Rule(id, summary, Unpaid, check, tuple(sections.split()), "illegal", rests_on))
    return id


def late_bookkeeping(referee: Referee) -> Iterator[Event]:
    """The coming events up to the next move or roll, since players often tidy up after Next phase."""
    for event in islice(referee.upcoming(), MOST_LATE_EVENTS):
        if isinstance(event, Move):
            if is_land(referee.game.counters[event.units[0]]) and not referee.state.is_grave(event.to):
                return
        elif not isinstance(event, (PhaseChange, StatusChange, StepChange, ValueChange)):
            return
        yield event


def excuse(referee: Referee, side: str) -> str:
    """A doubt, if the side's opponent is ending the phase and does no more in the log than tidy up."""
    ending, foe = referee.event, FOE.get(side)
    if not isinstance(ending, PhaseChange) or ending.moment <= referee.state.moment or ending.actor != foe:
        return ""
    tidying = (PhaseChange, StatusChange, ValueChange)
    return HANDED_OVER * all(isinstance(it, tidying) and it.actor != side for it in referee.upcoming())


class Ledger(Part):
    handles = frozenset({"all"})
    watches = (Settlement, Unexplained)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.dues: list[Due] = []
        self.early: dict[tuple[Counter, str], Unexplained] = {}
        self._shelved: list[Unexplained] = []
        self.unsure: dict[Counter, str] = {}
        """Units made Spent in this phase for a doubtful cause, which may really have been activations."""
        self._pending: dict[tuple[Counter, str], Due] = {}
        self._by_change: dict[Change, list[Due]] = defaultdict(list)
        self.cups = {id for id, box in self.game.spec.boxes.items() if box.kind == "cup"}

    def has(self, unit: Counter, status: str) -> bool:
        """Whether the unit has a status, or will once its marker is seen to."""
        if self._pending and (due := self._pending.get((unit, status))):
            return bool(due.options[0].value)
        return status in self.state.statuses[unit]

    def had(self, unit: Counter, status: str) -> bool:
        """Like `has`, but disregards a marker that was set ahead of its cause."""
        early = self.early and self.early.get((unit, status))
        return bool(early.was) if early else self.has(unit, status)

    def place(self, counter: Counter) -> Place | None:
        due = self._pending and self._pending.get((counter, PLACE))
        return due.options[0].value if due else self.state.places.get(counter)

    def lay(self, counter: Counter) -> Place | bool:
        """Where it is, disregarding a drag that was made ahead of its cause."""
        early = self.early.get((counter, PLACE))
        return early.was if early else self.shown(counter, PLACE)

    def is_reduced(self, aircraft: Counter) -> bool:
        return bool(self.state.losses[aircraft]) or (aircraft, LOSSES) in self._pending

    def shown(self, counter: Counter, what: str) -> Place | bool:
        state = self.state
        if what == PLACE:
            return state.origin_of(counter) or ""
        if what == DRAWN:
            return state.places.get(counter) not in self.cups
        return state.losses[counter] if what == LOSSES else what in state.statuses[counter]

    def require(self, cause: Action, rule: str, why: str, *options: Change) -> Due:
        """What follows from a foul is allowed but not required, so that the foul is found once."""
        return self._post(Due(options, cause, "" if cause.fouled else rule, why))

    def allow(self, cause: Action, *options: Change) -> Due:
        return self._post(Due(options, cause))

    def _post(self, due: Due) -> Due:
        for change in due.options if self.early else ():
            if (early := self.early.get(change[:2])) and early.change == change:
                del self.early[change[:2]]
                return due
        if len(due.options) == 1:
            counter, what, value = due.options[0]
            if due.rule and (earlier := self._pending.get((counter, what))):
                self.cancel(earlier)
            if self.shown(counter, what) == value:
                return due
            if due.rule and not due.cause.doubt:
                self._pending[counter, what] = due
        if due.options:
            self.dues.append(due)
        for change in due.options:
            self._by_change[change].append(due)
        return due

    def cancel(self, due: Due) -> None:
        if due in self.dues:
            self.dues.remove(due)
            for change in due.options:
                self._by_change[change].remove(due)
            if self._pending.get(due.options[0][:2]) is due:
                del self._pending[due.options[0][:2]]

    def question(self, due: Due, why: str) -> None:
        """It may not be due after all."""
        due.cause = replace(due.cause, doubt=due.cause.doubt or why)
        if due.options and self._pending.get(due.options[0][:2]) is due:
            del self._pending[due.options[0][:2]]

    def change_of(self, counter: Counter, start: Place, end: Place) -> Change:
        return Change(counter, DRAWN, True) if start in self.cups else Change(counter, PLACE, end)

    def _settle(self, event: Event, change: Change) -> Reading:
        if not (dues := self._by_change.get(change)):
            return None
        due = dues[0] if len(dues) == 1 else min(dues, key=lambda it: (not it.rule, bool(it.cause.doubt)))
        return [Settlement(event=event, units=(change.counter,), due=due, change=change)]

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        return self._settle(event, self.change_of(counter, start, end)) if self.dues else None

    def marked(self, event: StatusChange, counter: Counter) -> Reading:
        if not self.dues and not self.early:
            return None
        change = Change(counter, event.status, event.on)
        if (counter, event.status) in self.early:
            return self.hold(event, change)
        return self._settle(event, change)

    def turned(self, event: StepChange, counter: Counter) -> Reading:
        return self._settle(event, Change(counter, LOSSES, event.losses))

    def hold(self, event: Event, change: Change, doubt: str = "") -> Reading:
        """Keeps a change until its cause appears or the phase ends."""
        counter, was = change.counter, self.shown(change.counter, change.what)
        doubt = doubt or self.referee[Reader].arrears
        return [
            Unexplained(event=event, units=(counter,), side=counter.side, change=change, was=was, doubt=doubt)
        ]

    def apply(self, action: Settlement | Unexplained) -> None:
        key = action.change[:2]
        earlier = self.early.pop(key, None)
        if isinstance(action, Settlement):
            self.cancel(action.due)
            if action.change.what == "spent" and (doubt := action.due.cause.doubt):
                self.unsure[action.change.counter] = doubt
                if is_hq(action.change.counter):
                    self.referee[Reader].lose_thread(doubt)
        elif not earlier or earlier.was != action.change.value:
            action.was = earlier.was if earlier else action.was
            self.early[key] = action

    def shelve(self) -> None:
        """Changes whose causes the log may lack are not kept for the causes of a new activation."""
        lapse = self.referee[Reader].lapse
        for key in [key for key, early in self.early.items() if early.doubt or lapse]:
            self._shelved.append(self.early.pop(key))

    def _late(self) -> set[Change]:
        counters, changes = self.game.counters, set[Change]()
        for event in late_bookkeeping(self.referee):
            if isinstance(event, StatusChange):
                changes.add(Change(counters[event.unit], event.status, event.on))
            elif isinstance(event, StepChange):
                changes.add(Change(counters[event.unit], LOSSES, event.losses))
            elif isinstance(event, Move) and event.to:
                for id in event.units:
                    changes.add(self.change_of(counters[id], self.shown(counters[id], PLACE), event.to))
        return changes

    def is_moot(self, due: Due) -> bool:
        """Whether the table shows it anyway, or its unit has since been eliminated."""
        counter, what, value = due.options[0]
        if len(due.options) == 1 and self.shown(counter, what) == value:
            return True
        places = (self.state.places.get(change.counter) for change in due.options)
        return what != PLACE and all(map(self.state.is_grave, places))

    def review(self, ended: bool) -> Iterable[Action]:
        if not ended or not (self.dues or self.early or self._shelved):
            return
        reader = self.referee[Reader]
        late, doubt = self._late(), reader.doubt or reader.lapse
        for due in self.dues:
            if due.rule and late.isdisjoint(due.options) and not self.is_moot(due):
                cause = due.cause
                units = (due.options[0].counter,) if len(due.options) == 1 else cause.units
                side = units[0].side if units else cause.side
                unsure = cause.doubt or excuse(self.referee, side)
                yield Unpaid(event=cause.event, units=units, side=side, due=due, doubt=unsure)
        for early in (*self._shelved, *self.early.values()):
            yield Leftover(
                event=early.event,
                units=early.units,
                side=early.side,
                change=early.change,
                was=early.was,
                doubt=early.doubt or doubt,
            )

    def end_phase(self) -> None:
        late = self._late() if self.dues else set()
        for due in list(self.dues):
            # A flip that is merely allowed, or doubtful, would be taken from its own activation.
            idle = due.options[0].what == "spent" and (not due.rule or due.cause.doubt or self.is_moot(due))
            if due.lasts and not self.is_moot(due):
                due.rule *= not late.isdisjoint(due.options)
            elif idle or late.isdisjoint(due.options):
                self.cancel(due)
        self.early.clear()
        self.unsure.clear()
        self._shelved.clear()


class Remainder(Part):
    """Comes last, and holds whatever no other part has read."""

    handles = frozenset({"all"})

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        ledger = self.referee[Ledger]
        if end in ledger.cups and (counter, DRAWN) in ledger.early:
            return ()
        return ledger.hold(event, ledger.change_of(counter, start, end))

    def marked(self, event: StatusChange, counter: Counter) -> Reading:
        return self.referee[Ledger].hold(event, Change(counter, event.status, event.on))

    def turned(self, event: StepChange, counter: Counter) -> Reading:
        return self.referee[Ledger].hold(event, Change(counter, LOSSES, event.losses))


@rules.add("markers.cause", on=Leftover, sections="Markers")
def has_a_cause(referee: Referee, leftover: Leftover) -> str | Fault | None:
    """A marker, draw or transfer needs a cause. One that only harms its owner is merely noted."""
    game, (counter, what, value), was = referee.game, leftover.change, leftover.was
    if what == PLACE:
        text = f"it was put in {game.place_name(value)}"
        grounded = str(value).endswith("available") and (isinstance(was, int) or was.endswith(MISSIONS))
        harmless = counter.kind == "unit" and (grounded or str(value).endswith(("damaged", "destroyed")))
    elif what == DRAWN:
        text, harmless = "it was drawn", False
    elif what == LOSSES:
        text, harmless = ("it was reduced", True) if value else ("it was restored to full strength", False)
    else:
        text = f"{game.spec.statuses[what].name} was switched {'on' if value else 'off'}"
        harmless = value != (what in BENEFITS)
    if harmless:
        return None if leftover.doubt else Fault(f"{text}, and the log shows no cause", "unverifiable")
    return f"{text}, which nothing in this phase allows"
