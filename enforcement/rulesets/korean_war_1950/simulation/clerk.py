"""The simulated players' bookkeeping, and their one lapse when a foul is wanted."""

from collections.abc import Callable
from functools import cached_property
from itertools import takewhile

from enforcement.events import (
    Declaration,
    Event,
    Move,
    PhaseChange,
    Roll,
    StatusChange,
    StepChange,
    ValueChange,
)
from enforcement.rulesets.korean_war_1950.activation import Activation
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.field import Field
from enforcement.rulesets.korean_war_1950.ledger import (
    DRAWN,
    LOSSES,
    MOST_LATE_EVENTS,
    PLACE,
    Change,
    Due,
    Ledger,
    Unexplained,
)
from enforcement.rulesets.korean_war_1950.reading import FOE, is_hq
from enforcement.rulesets.korean_war_1950.tracks import VP, Tracks
from enforcement.rulesets.korean_war_1950.war import War
from enforcement.simulator.player import Player
from gamecore.model import Counter, Place

TEMPTATIONS = 4
SELDOM_STRAY = ("sequence.phase", "attack.meeting", "sequence.un-first")
"""Most random events break these by accident, in ways that later play would excuse."""


def _named(event: Event) -> tuple[str, ...]:
    return (event.unit,) if isinstance(event, StatusChange) else getattr(event, "units", ())


class Clerk(Player):
    """Never rewinds the table, so it may keep the referee's objects."""

    @cached_property
    def ledger(self) -> Ledger:
        return self.referee[Ledger]

    @cached_property
    def tracks(self) -> Tracks:
        return self.referee[Tracks]

    @cached_property
    def field(self) -> Field:
        return self.referee[Field]

    @cached_property
    def war(self) -> War:
        return self.referee[War]

    @cached_property
    def neglected(self) -> set[Due]:
        return set()

    @cached_property
    def confirmed(self) -> set[int]:
        return set()

    @cached_property
    def withheld(self) -> set[Change]:
        """What the foul leaves undone. Doing it soon after the phase would make the foul good."""
        return set()

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def inside(self, place: Place, *words: str) -> list[Counter]:
        places = self.state.places.items()
        return self.shuffled(it for it, at in places if at == place and it.words.issuperset(words))

    def do(self, event: Event) -> bool:
        """Plays an event if it is legal, or if it is the wanted foul."""
        if self._mends_the_foul(event) or any(isinstance(it, Unexplained) for it in self.referee.read(event)):
            return False
        return self.table.offer(event) or self.sin(event)

    def _mends_the_foul(self, event: Event) -> bool:
        """Whether an event would turn the foul into a slip that was put right."""
        table, ids = self.table, set(_named(event))
        if not table.foul_step or isinstance(event, Declaration):
            return False
        since = table.events[table.foul_step :]
        clicks = (at for at, it in enumerate(since) if isinstance(it, PhaseChange))
        if len(since) > next(clicks, len(since)) + MOST_LATE_EVENTS:
            return False
        foul = table.events[table.foul_step - 1]
        is_reversible = type(event) is type(foul) and not any(isinstance(it, Roll) for it in since)
        is_withheld = not self.withheld.isdisjoint(self._changes(event))
        return is_withheld or (is_reversible and not ids.isdisjoint(_named(foul)))

    def _changes(self, event: Event) -> list[Change]:
        counters, places = map(self.game.counters.__getitem__, _named(event)), self.state.places
        if isinstance(event, Move):
            return [self.ledger.change_of(it, places[it], event.to or "") for it in counters]
        return (
            [Change(it, event.status, event.on) for it in counters] if isinstance(event, StatusChange) else []
        )

    def drag(self, counter: Counter, place: Place) -> bool:
        return self.do(Move((counter.id,), place, actor=counter.side))

    def mark(self, counter: Counter, status: str, on: bool = True) -> bool:
        differs = (status in self.state.statuses[counter]) != on
        return differs and self.do(StatusChange(counter.id, status, on, actor=counter.side))

    def declare(self, command: str, counter: Counter, choice: str = "") -> bool:
        return self.do(Declaration(command, (counter.id,), choice, actor=counter.side))

    def roll(self, dice: str) -> Roll:
        self.table.push(roll := self.fights.roll(dice))
        return roll

    def carry_out(self, change: Change, *, must: bool) -> None:
        counter, what, value = change
        if what in (PLACE, DRAWN):
            event: Event = Move((counter.id,), value if what == PLACE else "drawn")
        elif what == LOSSES:
            event = StepChange(counter.id, int(value))
        else:
            event = StatusChange(counter.id, what, bool(value))
        event.actor = counter.side
        if must or not self._mends_the_foul(event):
            self.table.push(event)

    def settle(self) -> None:
        """Does all that the rules require, and most of what they allow."""
        ledger = self.ledger
        while due := next((it for it in ledger.dues if it not in self.neglected), None):
            self.neglected.add(due)
            options = [it for it in due.options if ledger.shown(it.counter, it.what) != it.value]
            if not options or ledger.is_moot(due):
                continue
            if due.rule and not due.cause.doubt and self.omits(due.rule, due.cause.event):
                self.withheld.update(options)
                continue
            if due.rule or (due.cause.fouled and options[0].what != DRAWN) or self._is_welcome(options[0]):
                self.carry_out(self.random.choice(options), must=bool(due.rule))

    def _is_welcome(self, change: Change) -> bool:
        return change.what in ("elite", PLACE, LOSSES) or change.value is False

    def tally(self) -> None:
        """Brings the tracks up to date."""
        for track in list(self.tracks.entries):
            least, most = self.tracks.bounds(track)
            if self.tracks.shown(track) != (right := most if track != VP else self.tracks.level(track)):
                self.table.push(ValueChange(track, max(least, right)))

    def omits(self, rule: str, cause: Event) -> bool:
        """Whether to leave undone what this rule requires, as the game's foul."""
        if wanted := self.table.wants(rule) and bool(cause.step):
            self.table.foul_step = cause.step
        return wanted

    def confirm_omission(self) -> None:
        """Later play can make an omission good. Then the foul is still to be planted."""
        table, step = self.table, self.table.foul_step
        if step and step not in self.confirmed:
            steps = [it.step for it in self.referee.findings if it.verdict == "illegal"]
            steps += [
                it.action.event.step for it in self.referee.outstanding() if it.fault.verdict == "illegal"
            ]
            table.foul_step = steps[0] if steps else None
            if not steps:
                self.withheld.clear()
            self.confirmed.update(steps)

    def sin(self, event: Event) -> bool:
        """Plays an event if it is the wanted foul and nothing else."""
        table = self.table
        if (
            table.foul in SELDOM_STRAY
            or not table.wants()
            or not table.is_loggable(event)
            or self._undoes_a_click(event)
            or self._strands_an_hq(event)
            or self._abandons_an_attack(event)
            or not table.is_the_foul(self.referee.objections(event))
        ):
            return False
        self.plant(event)
        return True

    def _undoes_a_click(self, event: Event) -> bool:
        """The audit would take the two for a slip."""
        clicks = takewhile(lambda it: isinstance(it, StatusChange), reversed(self.table.events))
        return isinstance(event, StatusChange) and any(event.unit in _named(it) for it in clicks)

    def _strands_an_hq(self, event: Event) -> bool:
        """Leaving it among the enemy would be a second foul."""
        if not isinstance(event, Move) or not is_hq(hq := self.game.counters[event.units[0]]):
            return False
        return bool(self.field.troops_in(event.to, FOE[hq.side]))

    def _abandons_an_attack(self, event: Event) -> bool:
        """Beginning another activation would be a second foul."""
        is_waiting = any(not it.rolled for it in self.referee[Combat].declared_battles)
        return is_waiting and any(
            type(it) is Activation and not it.force.is_reserve for it in self.referee.read(event)
        )

    def plant(self, event: Event) -> None:
        self.table.push(event)
        self.table.foul_step = event.step

    def tempt(self) -> None:
        """Tries random events of the kind that could be the wanted foul."""
        whim = self.whims.get(self.table.foul) if self.table.wants() else None
        for _ in range(TEMPTATIONS if whim else 0):
            assert whim
            if self.sin(whim()):
                self.settle()
                return

    @cached_property
    def whims(self) -> dict[str, Callable[[], Event]]:
        """For the rules that ordinary play does not run into."""
        breaks = {
            self._drag_about: "movement.cost movement.hq movement.segment movement.jump strategic.route "
            "losses.winner",
            self._drag_the_cut_off: "strategic.line",
            self._drag_to_a_box: "fleet.station elimination.cause evacuation.port reinforcements.turn "
            "reinforcements.place invasion.once displacement.distance task-force.creation air.delivery",
            self._flip: "activation.range activation.fresh activation.hq reserve.timing activation.refresh",
            self._command: "support.unit support.ground support.naval combat.defender",
            self._scramble: "air.mission air.interdiction air.interception",
        }
        return {rule: whim for whim, rules in breaks.items() for rule in rules.split()}

    def _anyone(self, word: str) -> Counter:
        return self.random.choice([it for it in self.state.places if word in it.words])

    def _on_the_map(self) -> Counter:
        return self.random.choice([unit for stack in self.state.stacks.values() for unit in stack])

    def _drag_about(self) -> Event:
        return self.reckless_drag(self._on_the_map())

    def _drag_the_cut_off(self) -> Event:
        cut_off = (it for it in self.state.units(self.table.actor) if self.ledger.has(it, "ooc"))
        return self.reckless_drag(next(cut_off, None) or self._on_the_map())

    def _drag_to_a_box(self) -> Event:
        boxes = [id for id in self.game.spec.boxes if id not in self.ledger.cups]
        return Move((self._anyone("fleet" if self.chance(0.1) else "unit").id,), self.random.choice(boxes))

    def _flip(self) -> Event:
        unit = self._on_the_map()
        return StatusChange(unit.id, "spent", "spent" not in self.state.statuses[unit])

    def _command(self) -> Event:
        command = self.random.choice(("support", "call", "defend"))
        choice = self.random.choice(self.game.commands[command].choices or [""])
        return Declaration(command, (self._anyone("troops").id,), choice)

    def _scramble(self) -> Event:
        return Declaration("fly", (self._anyone("air").id,))
