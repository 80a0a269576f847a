"""The simulated players' bookkeeping, and their one lapse when a foul is wanted."""

from functools import cached_property

from enforcement.events import Declaration, Event, Move, Roll, StatusChange, StepChange, ValueChange
from enforcement.rulesets.korean_war_1950.field import Field
from enforcement.rulesets.korean_war_1950.ledger import DRAWN, LOSSES, PLACE, Change, Due, Ledger
from enforcement.rulesets.korean_war_1950.reading import is_land
from enforcement.rulesets.korean_war_1950.tracks import VP, Tracks
from enforcement.rulesets.korean_war_1950.war import War
from enforcement.simulator.player import Player
from gamecore.model import Counter, Place

TEMPTATIONS = 60
SELDOM_STRAY = ("sequence.phase", "attack.meeting", "sequence.un-first")
"""Most random events break these by accident, in ways that later play would excuse."""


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

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def inside(self, place: Place, *words: str) -> list[Counter]:
        places = self.state.places.items()
        return self.shuffled(it for it, at in places if at == place and it.words.issuperset(words))

    def do(self, event: Event) -> bool:
        """Plays an event if it is legal, or if it is the wanted foul."""
        return self.table.offer(event) or self.sin(event)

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

    def carry_out(self, change: Change) -> None:
        counter, what, value = change
        if what in (PLACE, DRAWN):
            event: Event = Move((counter.id,), value if what == PLACE else "drawn")
        elif what == LOSSES:
            event = StepChange(counter.id, int(value))
        else:
            event = StatusChange(counter.id, what, bool(value))
        event.actor = counter.side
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
                continue
            if due.rule or (due.cause.fouled and options[0].what != DRAWN) or self._is_welcome(options[0]):
                self.carry_out(self.random.choice(options))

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

    def sin(self, event: Event) -> bool:
        """Plays an event if it is the wanted foul and nothing else."""
        table = self.table
        if table.foul in SELDOM_STRAY or not table.wants() or not table.is_the_foul(self.referee.objections(event)):
            return False
        self.plant(event)
        return True

    def plant(self, event: Event) -> None:
        self.table.push(event)
        self.table.foul_step = event.step

    def tempt(self) -> None:
        """Tries random events for the wanted foul."""
        if self.table.wants() and any(self.sin(self.reckless_event()) for _ in range(TEMPTATIONS)):
            self.settle()

    def reckless_event(self) -> Event:
        random, spec = self.random, self.game.spec
        counter = random.choice([it for it in self.state.places if it.kind == "unit"])
        if self.chance(0.7):
            counter = random.choice(self.shuffled(it for stack in self.state.stacks.values() for it in stack))
        if self.chance(0.1):
            return Move((counter.id,), random.choice([id for id in spec.boxes if id not in self.ledger.cups]))
        if not is_land(counter):
            return Declaration(random.choice(("fly", "repair")), (counter.id,)) if "air" in counter.tags else Event()
        if self.chance(0.5):
            return self.reckless_drag(counter)
        if counter.type == "hq" or self.chance(0.5):
            status = "spent" if counter.type == "hq" or self.chance(0.6) else random.choice(("ooc", "trench"))
            return StatusChange(counter.id, status, status not in self.state.statuses[counter])
        command = random.choice(("support", "call", "defend"))
        return Declaration(command, (counter.id,), random.choice(spec.commands[command].choices or [""]))
