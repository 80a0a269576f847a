"""Turns the steps of one log into events, and leaves out those that were undone.

What happened to the pieces and the tracker is the truth. Intents add only what a player declared.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from enforcement.chains.checks import DAMAGED_STEP
from enforcement.events import (
    Correction,
    Declaration,
    Event,
    Masking,
    Move,
    PhaseChange,
    Position,
    Remark,
    Restacking,
    Resumption,
    Roll,
    StatusChange,
    StepChange,
    Transcript,
    ValueChange,
)
from enforcement.readers.log_identity import ADVICE, Identity
from enforcement.readers.vassal_table import (
    LOSSES,
    MOMENT,
    NOW,
    PLACE,
    STATUS,
    VALUE,
    Fact,
    Happenings,
    Table,
    default,
)
from enforcement.wording import plural
from gamecore.binding import protocol
from gamecore.binding.pieces import DECLARED_ROLES, ROLES
from gamecore.errors import InputError
from gamecore.model import Game, Place
from gamecore.vassal.commands import MalformedCommand, whole_number
from gamecore.vassal.logfile import Step
from gamecore.vassal.undo import Undo, UndoTracker

_UNSEEN = {protocol.DECLARE: "something was declared", protocol.ROLL: "a die was rolled"}
"""These leave the table as it was, and show only in the latest intent."""


class EventReader:
    def __init__(self, table: Table, snapshot: Step, identity: Identity) -> None:
        self.table, self.game, self.file, self.step = table, table.game, snapshot.file, 0
        self.undos = UndoTracker()
        self.covers: list[Masking | Restacking] = []
        self._events: list[tuple[int, Event]] = []
        """Each with the step on which it depends, which is 0 for what no undo takes back."""
        self._history: dict[Fact, list[tuple[int, Any]]] = defaultdict(list)
        """The values that the events give each fact, in the same form."""
        self._touched: dict[int, dict[Fact, Any]] = {}
        self._draws: dict[int, tuple[str, ...]] = {}
        self._cups = {id for id, box in self.game.spec.boxes.items() if box.kind == "cup"}
        self._cover(table.set_up(snapshot.leaves).covers)
        if NOW not in table.facts:
            raise MalformedCommand("the turn tracker is missing")
        self._inherited = table.intent
        self.position = self._position(identity.scenario, table.intent.verb)
        table.facts |= {(VALUE, name, ""): value for name, value in self.position.variables.items()}
        self._start = dict(table.facts)
        # A game that extends the log's has another id too, but it shares the scenario or some counters.
        if identity.game != self.game.id and not (
            identity.scenario in self.game.scenarios or self.position.places
        ):
            cause = f"the log is of {identity.game!r}, which has no counter of {self.game.id!r}"
            raise InputError(self.file, f"{cause}; {ADVICE}")
        if identity.fingerprint != self.game.fingerprint:
            self.remark(
                "log.other-data",
                f"The log was played with other game data ({identity.game} {identity.fingerprint}) than it "
                f"is judged by ({self.game.id} {self.game.fingerprint}).",
            )
        for command, role in DECLARED_ROLES.items():
            units = tuple(unit for unit, held in table.roles.items() if held % ROLES == role)
            if role and units and command in self.game.commands:
                self._events.append((0, Declaration(command, units, file=self.file)))

    def _position(self, scenario_id: str, last_verb: str) -> Position:
        table, scenario = self.table, self.game.scenarios.get(scenario_id)
        position = Position(
            scenario=scenario.id if scenario else "",
            moment=table.facts[NOW],
            variables=self.game.start_variables(scenario),
        )
        for (kind, name, status), value in table.facts.items():
            if kind == PLACE and value is not None:
                position.places[name] = value
            elif kind == LOSSES and value:
                position.losses[name] = value
            elif kind == STATUS and value:
                position.statuses[name] = position.statuses.get(name, frozenset()) | {status}
            elif kind == VALUE:
                position.variables[name] = value
        fresh = scenario and Position.of_scenario(self.game, scenario)
        if fresh:
            fresh.places = {id: at for id, at in fresh.places.items() if not self.game.counters[id].unlimited}
        marked = bool(table.moved) or any(table.roles.values())
        position.has_past = position != fresh or marked or bool(last_verb)
        position.mid_phase = marked or (position.has_past and last_verb != protocol.NEXT)
        position.moved = frozenset(table.moved)
        return position

    def remark(self, rule: str, message: str, units: tuple[str, ...] = ()) -> None:
        self._events.append((0, Remark(rule, message, units, step=self.step, file=self.file)))

    def _cover(self, covers: Iterable[Masking | Restacking]) -> None:
        for cover in covers:
            cover.step, cover.file = self.step, self.file
            self.covers.append(cover)

    def follow(self, step: Step, undo: Undo | None) -> None:
        number = self.step = step.number
        if step.dropped:
            self.remark("log.dropped-step", DAMAGED_STEP)
            return
        happened = self.table.follow(step.leaves)
        if happened.covers:
            self._cover(happened.covers)
        if undo:
            self._check_undo(undo, happened)
            return
        if happened.unlogged:
            self._adopt(happened.unlogged, happened.before, "The table changed with no step in the log")
        for oddity in happened.oddities:
            self.remark("log.desync", f"In this step {oddity}.")
        events = self._declared(happened) if happened.intents else []
        if happened.before:
            self._touched[number] = happened.before
            self._add_changes(happened, events)
        for event in events:
            event.step, event.file, event.actor = number, self.file, happened.actor
            self._events.append((number, event))

    def _declared(self, happened: Happenings) -> list[Event]:
        declared: dict[tuple[str, str], list[str]] = {}
        events: list[Event] = []
        for intent in happened.intents:
            if intent.verb == protocol.DECLARE and intent.name in self.game.commands:
                if not intent.unit or intent.unit in self.game.counters:
                    declared.setdefault((intent.name, intent.choice), []).append(intent.unit)
            elif intent.verb == protocol.ROLL:
                if roll := self._roll(intent.name, dict(happened.dice).get(intent.name, "")):
                    events.append(roll)
                else:
                    self.remark(
                        "log.desync", "A roll is logged without a fitting die result, and is ignored."
                    )
        for (command, choice), units in declared.items():
            events.append(Declaration(command, tuple(filter(None, units)), choice))
        return events

    def _roll(self, id: str, result: str) -> Roll | None:
        if (dice := self.game.spec.dice.get(id)) is None:
            return None
        values = tuple(whole_number(value, dice.lowest - 1) for value in result.split(","))
        fits = len(values) == dice.count and all(0 <= value - dice.lowest < dice.faces for value in values)
        return Roll(id, values) if fits else None

    def _add_changes(self, happened: Happenings, events: list[Event]) -> None:
        moves: dict[Place | None, list[str]] = {}
        now = self.table.facts[NOW]
        lapsed = protocol.lapsing(self.game, now) if happened.before.get(NOW, now) != now else ()
        for fact, old in happened.before.items():
            new = self.table.facts[fact]
            if new == old:
                continue
            self._history[fact].append((self.step, new))
            kind, name, status = fact
            if kind == PLACE:
                moves.setdefault(new, []).append(name)
                if old in self._cups:
                    self._draws[self.step] = (*self._draws.get(self.step, ()), name)
            elif kind == LOSSES:
                events.append(StepChange(name, new))
            elif status in lapsed and not new:
                continue
            elif kind == STATUS:
                events.append(StatusChange(name, status, new))
            elif kind != VALUE or not any(self._decides(event, name, new) for event in events):
                events.append(_change(fact, new))
        for place, units in moves.items():
            events.append(Move(tuple(units), place))

    def _decides(self, event: Event, name: str, value: int | str) -> bool:
        if not isinstance(event, Roll):
            return False
        dice = self.game.spec.dice[event.dice]
        return dice.sets == name and dice.results[sum(event.values) - dice.count * dice.lowest] == value

    def _check_undo(self, undo: Undo, happened: Happenings) -> None:
        facts = {**self._touched.get(undo.original or 0, {}), **happened.unlogged, **happened.before}
        actual = {fact: self.table.facts[fact] for fact in facts}
        if wrong := {fact: value for fact, value in actual.items() if value != self._implied(fact)}:
            self._adopt(wrong, {}, "An undo did not put the table back as it was")

    def _implied(self, fact: Fact) -> Any:
        """The value that the standing events give a fact."""
        for step, value in reversed(self._history[fact]):
            if step not in self.undos.undone:
                return value
        return self._start.get(fact, default(fact))

    def _adopt(self, facts: dict[Fact, Any], before: dict[Fact, Any], cause: str) -> None:
        """`before` holds the values to use for whatever the present step has changed since."""
        game = self.game
        units = tuple(dict.fromkeys(name for kind, name, _ in facts if kind in (PLACE, LOSSES, STATUS)))
        others = (
            protocol.value_name(game, name) if kind == VALUE else "the phase"
            for kind, name, _ in facts
            if kind in (VALUE, MOMENT)
        )
        names = ", ".join([*(game.counters[unit].name for unit in units), *others])
        self.remark("log.desync", f"{cause}: {names}.", units)
        table = self.table.facts | before
        events: list[Event] = [
            Correction(unit, table.get((PLACE, unit, "")), table.get((LOSSES, unit, ""), 0))
            for unit in dict.fromkeys(name for kind, name, _ in facts if kind in (PLACE, LOSSES))
        ]
        for fact, value in facts.items():
            self._history[fact].append((0, value))
            if fact[0] not in (PLACE, LOSSES):
                events.append(_change(fact, value))
        for event in events:
            event.step, event.file = self.step, self.file
            self._events.append((0, event))

    def bridge_from(self, earlier: "EventReader") -> list[Event]:
        """What leads from the end of an earlier log to this one's start, if they differ."""
        end, start, game = earlier.table.facts, self._start, self.game
        pairs = ((fact, end.get(fact, default(fact)), start.get(fact, default(fact))) for fact in start | end)
        changed = [(fact, old, new) for fact, old, new in pairs if old != new]
        unseen = self._inherited != earlier.table.intent and _UNSEEN.get(self._inherited.verb)
        changes = [_in_words(game, *it) for it in sorted(changed, key=lambda it: it[0] != NOW)]
        if not (changes := changes or ([unseen] if unseen else [])):
            return []
        units = tuple(
            dict.fromkeys(name for (kind, name, _), *_ in changed if kind in (PLACE, LOSSES, STATUS))
        )
        events: list[Event] = [
            *(_change(fact, new) for fact, _, new in changed if fact[0] not in (PLACE, LOSSES)),
            *(Correction(id, start.get((PLACE, id, "")), start.get((LOSSES, id, ""), 0)) for id in units),
        ]
        events.append(Resumption(self.position, len(events), earlier.file, changes, units))
        for event in events:
            event.file = self.file
        return events

    def transcript(self) -> Transcript:
        return Transcript(self.game, self.position, self.standing(), [*self.covers], [self.file])

    def standing(self) -> list[Event]:
        undone, events = self.undos.undone, []
        for it in self.covers if undone else ():
            if isinstance(it, Masking) and not it.on and it.step in undone and it.step not in self._draws:
                message = f"{self.game.counters[it.unit].name} was turned face up, and hidden again by Undo."
                remark = Remark("log.undone-reveal", message, (it.unit,), step=it.step, file=self.file)
                self._events.append((0, remark))
        if undone:
            self._events.sort(key=lambda it: it[1].step)
        for step, event in self._events:
            if step not in undone:
                events.append(event)
            elif regret := self._regretted(event):
                regret.step, regret.file, regret.actor = step, self.file, event.actor
                events.append(regret)
        return events

    def _regretted(self, event: Event) -> Remark | None:
        """An undo takes back no knowledge of how a die fell or what was drawn."""
        if isinstance(event, Roll):
            name = protocol.dice_name(event.dice, self.game.spec.dice[event.dice])
            return Remark("log.undone-roll", f"{name} of {', '.join(map(str, event.values))} was undone.")
        if isinstance(event, Move) and (drawn := self._draws.pop(event.step, ())):
            names = ", ".join(self.game.counters[unit].name for unit in drawn)
            return Remark("log.undone-draw", f"The draw of {names} was undone.", drawn)
        return None


def _in_words(game: Game, fact: Fact, old: Any, new: Any) -> str:
    kind, name, status = fact
    if kind == MOMENT:
        return "the tracker went from “{}” to “{}”".format(
            *(protocol.moment_name(game, game.moments[it]) for it in (old, new))
        )
    if kind == VALUE:
        return f"{protocol.value_name(game, name)} went from {old} to {new}"
    counter = game.counters[name]
    if kind == PLACE:
        start, end = (game.place_name(it) if it else "off the map" for it in (old, new))
        return f"{counter.name} moved from {start} to {end}"
    if kind == LOSSES:
        return f"{counter.name} {'lost' if new > old else 'regained'} {plural(abs(new - old), 'step')}"
    return (
        f"{counter.name} {'gained' if new else 'lost'} the mark “{game.spec.statuses[status].name or status}”"
    )


def _change(fact: Fact, value: Any) -> Event:
    kind, name, status = fact
    if kind == STATUS:
        return StatusChange(name, status, value)
    return PhaseChange(value) if kind == MOMENT else ValueChange(name, value)
