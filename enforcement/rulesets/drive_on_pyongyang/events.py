"""Which optional rules are in use, and the strategic events (16.0)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from enforcement.events import Roll
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.movement import Movement
from enforcement.mechanics.setup import UNFINISHED
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.markers import MarkerMove
from enforcement.rulesets.drive_on_pyongyang.terms import IN_PLAY, halved_up, total
from enforcement.wording import plural, side_name

if TYPE_CHECKING:
    from enforcement.referee import Referee

OPPOSITES = {"pre-emptive": "rolling-start", "rolling-start": "pre-emptive"}
HANDICAPS = ("emp", "meltdown")
"""Events that last until a roll of their own lifts them."""
ONCE_ONLY = ("events", "north-sf", "coalition-sf")
TALLIED = (*ONCE_ONLY, "nato", "mobilization", "allies")

rules = Rules()


class Tally(Action):
    """A roll that is kept for a later rule to consult."""

    dice: str


class Draw(Action):
    """The events that one side has drawn."""


class Events(Procedure):
    reads = (Roll,)
    watches = (Tally, MarkerMove)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.rolls: dict[str, list[int]] = {dice: [] for dice in TALLIED}
        self.lifted: set[str] = set()
        self.tried: set[tuple[str, int]] = set()
        """Each handicap, with each turn on which its die was rolled."""
        self.draws: dict[str, Action] = {}
        """Each side's latest."""
        self._chits = [counter for counter in self.game.counters.values() if counter.kind == "chit"]
        self._find_drawn()

    def _find_drawn(self) -> None:
        places, boxes = self.state.places, self.game.spec.boxes
        self.drawn = {
            chit.id
            for chit in self._chits
            if (place := self.state.origin_of(chit))
            and not (isinstance(place, str) and boxes[place].kind in ("cup", "removed"))
        }
        self.agreed = {it.id for it in places if it.type == "optional-rule" and places[it] == IN_PLAY}

    def uses(self, option: str) -> bool:
        """Whether an optional rule is switched on, or its marker is in the box of rules in play."""
        return bool(self.state.option(option, False)) or f"use-{option}" in self.agreed

    def lacks(self, option: str) -> str | None:
        """Says so if an optional rule is not in use."""
        name = self.game.spec.options[option].name
        return None if self.uses(option) else f"the optional rule “{name}” is not in play"

    def active(self, event: str) -> bool:
        return event in self.drawn and OPPOSITES.get(event) not in self.drawn

    def opens(self, event: str) -> bool:
        """Whether an event of the first turn is in force."""
        return self.state.turn == 1 and self.active(event)

    def hinders(self, handicap: str) -> bool | None:
        """None if a roll that the log lacks may have lifted it."""
        state = self.state
        if not self.active(handicap) or handicap in self.lifted:
            return False
        return True if all((handicap, turn) in self.tried for turn in range(2, state.turn + 1)) else None

    def read(self, event: Roll) -> Sequence[Action] | None:
        dice, turn = event.dice, self.state.turn
        if dice in HANDICAPS:
            turn += self.state.phase.id == "closing"
            wanted = turn > 1 and self.hinders(dice) is not False and (dice, turn) not in self.tried
        elif dice in TALLIED:
            wanted = dice not in ONCE_ONLY or not self.rolls[dice]
        else:
            return None
        return [(Tally if wanted else SurplusRoll)(event=event, side=event.actor, dice=dice)]

    def apply(self, action: Tally | MarkerMove) -> None:
        if isinstance(action, MarkerMove):
            if action.units[0].kind == "chit" or action.units[0].type == "optional-rule":
                self._find_drawn()
            if action.units[0].kind == "chit" and not action.fouled:
                self.draws[action.side] = action
        elif action.dice in HANDICAPS:
            self.tried.add((action.dice, self.state.turn + (self.state.phase.id == "closing")))
            if total(action.event) >= 4:
                self.lifted.add(action.dice)
        else:
            self.rolls[action.dice].append(total(action.event))

    def review(self, ended: bool) -> Iterable[Action]:
        if (
            self.state.phase.id == "events"
            and not self.state.mid_phase
            and (self.draws or self.rolls["events"])
        ):
            for side in self.game.spec.sides:
                yield Draw(
                    event=self.draws[side].event if side in self.draws else self.referee.event,
                    units=tuple(
                        [chit for chit in self._chits if chit.side == side and chit.id in self.drawn]
                    ),
                    side=side,
                    doubt="" if ended else UNFINISHED,
                )


def has_begun(referee: Referee) -> bool:
    """Whether set-up is over."""
    return referee.state.moment > (referee.game.moment(1, "events") or 0)


def _has_played(referee: Referee) -> bool:
    later = referee.state.moment > (referee.game.moment(1, "coalition-first") or 0)
    return bool(later or referee[Movement].marches or referee[Combat].history)


@rules.add("optional.agreed", on=MarkerMove, sections="15.0", verdict="irregular")
def is_agreed_first(referee: Referee, move: MarkerMove) -> str | None:
    """Optional rules are chosen before play; a later change needs both players' consent."""
    late = move.units[0].type == "optional-rule" and _has_played(referee)
    return "the optional rules were changed during play" if late else None


@rules.add("events.draw", on=MarkerMove, sections="16.0")
def is_drawn_before_play(referee: Referee, move: MarkerMove) -> str | Fault | None:
    """Events are drawn only under their optional rule, and before play begins."""
    chit, events = move.units[0], referee[Events]
    if chit.kind != "chit" or chit.id in events.drawn:
        return None
    if lack := events.lacks("events"):
        return lack
    if _has_played(referee):
        return "it was drawn after play began"
    unchecked = "it was drawn after the events phase, so the number of events and the forces are not checked"
    return Fault(unchecked, "unverifiable") if has_begun(referee) else None


@rules.add("events.number", on=Draw, sections="16.0")
def draws_by_the_die(referee: Referee, draw: Draw) -> str | Fault | None:
    """Each side draws as many events as half of one roll, rounded up."""
    rolls, drew = referee[Events].rolls["events"], len(draw.units)
    fact = f"the {side_name(referee.game, draw.side)} side drew {plural(drew, 'event')}"
    if not rolls:
        return Fault(f"{fact}, and the log has no roll for the number", "unverifiable") if drew else None
    return f"{fact}, but a roll of {rolls[0]} gives {due}" if drew != (due := halved_up(rolls[0])) else None
