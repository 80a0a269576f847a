"""Makes one honest slip at a time in legal simulated games: `python -m tools.slips GAME --seeds 20`.

No slip may give an illegal finding. Each line of output names a trial that did, and `--show SEED SLIP TRY`
prints the play around it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache
from itertools import product, takewhile
from random import Random
from typing import NamedTuple

import click

from enforcement.audit import judge
from enforcement.events import Declaration, Event, Move, PhaseChange, Roll, StepChange, Transcript
from enforcement.findings import Audit
from enforcement.readers.vassal_log import read_logs
from enforcement.simulator import simulate
from enforcement.state import State
from enforcement.writers.record import write_record
from enforcement.writers.vassal_log import emailed
from gamecore.loader import load_game
from gamecore.model import Counter as Unit
from gamecore.model import Game
from gamecore.vassal.container import SavedGame

AFTERWARDS = 250
"""The events that are kept after a slip."""
MOST_EARLY = 4
"""The events by which a click comes too soon."""
LONGEST_LOST_LOG = 80


class Edit(NamedTuple):
    """Events that take the place of some others."""

    start: int
    end: int
    events: Sequence[Event] = ()
    is_cut: bool = False
    """The events were played, but are in no log."""


class Slipper:
    """Each slip is made at an event, or gives None if it cannot be made there."""

    def __init__(self, legal: Transcript, random: Random) -> None:
        self.legal, self.events, self.game, self.random = legal, legal.events, legal.game, random

    def no_declaration(self, at: int) -> Edit | None:
        return Edit(at, at + 1) if isinstance(self.events[at], Declaration) else None

    def undeclared_unit(self, at: int) -> Edit | None:
        event = self.events[at]
        if not isinstance(event, Declaration) or len(event.units) < 2:
            return None
        fewer = copy(event)
        fewer.units = tuple(self.random.sample(event.units, len(event.units) - 1))
        return Edit(at, at + 1, [fewer])

    def late_declaration(self, at: int) -> Edit | None:
        """The last one before a die is made just after it, and before the result is carried out."""
        kinds = [*map(type, self.events[at : at + 3])]
        if kinds not in ([Declaration, Roll, Move], [Declaration, Roll, StepChange]):
            return None
        return Edit(at, at + 2, [self.events[at + 1], self.events[at]])

    def declared_twice(self, at: int) -> Edit | None:
        return Edit(at, at, [self.events[at]]) if isinstance(self.events[at], Declaration) else None

    def no_roll(self, at: int) -> Edit | None:
        return Edit(at, at + 1) if isinstance(self.events[at], Roll) else None

    def no_click(self, at: int) -> Edit | None:
        """It is made up for with the next one."""
        return self._delayed(at, len(self._phase_after(at)))

    def late_click(self, at: int) -> Edit | None:
        return self._delayed(at, self.random.randint(0, len(self._phase_after(at))))

    def early_click(self, at: int) -> Edit | None:
        start = max(0, at - self.random.randint(1, MOST_EARLY))
        if [isinstance(it, PhaseChange) for it in self.events[start : at + 1]].count(True) != 1:
            return None
        click = self.events[at]
        return (
            Edit(start, at + 1, [click, *self.events[start:at]]) if isinstance(click, PhaseChange) else None
        )

    def extra_click(self, at: int) -> Edit | None:
        """The click that ends a phase is made with the one that begins it."""
        end = at + 1 + len(phase := self._phase_after(at))
        return Edit(at + 1, end + 1, [self.events[end], *phase]) if phase and end < len(self.events) else None

    def swapped_results(self, at: int) -> Edit | None:
        roll, before = self.events[at], reversed(self.events[:at])
        lead_up = takewhile(lambda it: not isinstance(it, (Move, StepChange, PhaseChange)), before)
        fighting = {id for it in lead_up if isinstance(it, Declaration) for id in it.units}
        results = [*takewhile(lambda it: fighting.intersection(_changed(it)), self.events[at + 1 : at + 20])]
        if not isinstance(roll, Roll) or len(results) < 2:
            return None
        first = self.random.randrange(len(results) - 1)
        one, other = results[first : first + 2]
        if set(_changed(one)).intersection(_changed(other)):
            return None
        return Edit(at + 1 + first, at + 3 + first, [other, one])

    def wrong_hex(self, at: int) -> Edit | None:
        """A counter is dropped beside its hex, and dragged on to it."""
        event = self.events[at]
        if not isinstance(event, Move) or not isinstance(event.to, int):
            return None
        return Edit(at, at, [Move(event.units, self._beside(event.to), actor=event.actor)])

    def late_correction(self, at: int) -> Edit | None:
        """As `wrong_hex`, but another counter is dragged before it is put right."""
        pair, slip = self.events[at : at + 2], self.wrong_hex(at)
        if not slip or [*map(type, pair)] != [Move, Move] or set(_changed(pair[0])) & set(_changed(pair[1])):
            return None
        return Edit(at, at + 2, [*slip.events, *reversed(pair)])

    def wrong_box(self, at: int) -> Edit | None:
        """A counter is dropped in another box, or on the bare table, on the way to its own."""
        event = self.events[at]
        if not isinstance(event, Move) or not isinstance(event.to, str):
            return None
        others = [id for id, box in self.game.spec.boxes.items() if id != event.to and box.kind != "cup"]
        return Edit(at, at, [Move(event.units, self.random.choice([*others, None]), actor=event.actor)])

    def nudge(self, at: int) -> Edit | None:
        """Any unit is dragged to the next hex, and back."""
        state, unit = self._any_unit(at)
        if not unit or not (hex := state.hex_of(unit)):
            return None
        drags = [Move((unit.id,), to, actor=self.events[at].actor) for to in (self._beside(hex), hex)]
        return Edit(at, at, drags)

    def flip(self, at: int) -> Edit | None:
        """Any unit is turned over, and back."""
        state, unit = self._any_unit(at)
        if not unit or unit.steps < 2:
            return None
        losses = state.losses[unit]
        wrong = self.random.choice([it for it in (losses - 1, losses + 1) if 0 <= it < unit.steps])
        return Edit(at, at, [StepChange(unit.id, it, actor=self.events[at].actor) for it in (wrong, losses)])

    def late_start(self, at: int) -> Edit | None:
        return Edit(0, at, is_cut=True)

    def lost_log(self, at: int) -> Edit | None:
        end = at + self.random.randint(1, LONGEST_LOST_LOG)
        return Edit(at, end, is_cut=True) if at and end < len(self.events) else None

    def _phase_after(self, at: int) -> list[Event]:
        later = self.events[at + 1 :] if isinstance(self.events[at], PhaseChange) else []
        return [*takewhile(lambda it: not isinstance(it, PhaseChange), later)]

    def _delayed(self, at: int, by: int) -> Edit | None:
        return Edit(at, at + 1 + by, [*self.events[at + 1 : at + 1 + by], self.events[at]]) if by else None

    def _beside(self, hex: int) -> int:
        return self.random.choice(
            [it for it in self.game.grid.neighbours(hex) if it in self.game.board.terrain]
        )

    def _any_unit(self, at: int) -> tuple[State, Unit | None]:
        """As often as not, one that is about to be handled."""
        state = State(self.game, self.legal.position, {})
        for event in self.events[:at]:
            state.adopt(event)
        units = [unit for stack in state.stacks.values() for unit in stack]
        near = [unit for unit in units if any(unit.id in _changed(it) for it in self.events[at : at + 3])]
        units = near if near and self.random.random() < 0.5 else units
        return state, self.random.choice(units) if units else None


def _changed(event: Event) -> tuple[str, ...]:
    return event.units if isinstance(event, Move) else (event.unit,) if isinstance(event, StepChange) else ()


SLIPS: dict[str, Callable[[Slipper, int], Edit | None]] = {
    name.replace("_", "-"): slip for name, slip in vars(Slipper).items() if not name.startswith("_")
}


class Trial(NamedTuple):
    played: Transcript
    edit: Edit
    audit: Audit

    def mistakes(self) -> list[tuple[int, str, str]]:
        """Step of `played`, rule and message."""
        if self.audit.incomplete:
            return [(self.edit.start, "incomplete", self.audit.incomplete)]
        return [
            (it.step + self.edit.end * (it.file == "after"), it.rule, it.message)
            for it in self.audit.findings
            if it.verdict == "illegal"
        ]


@cache
def _legal_game(game: Game, seed: int, scenario: str) -> Transcript:
    return simulate(game, seed, scenario=scenario or [*game.scenarios][seed % len(game.scenarios)]).transcript


def trial(
    game: Game, seed: int, slip: str, number: int, scenario: str = "", *, everywhere: bool = False
) -> Trial | None:
    """None if the game gives no occasion for the slip. By default the seeds take the scenarios in turn."""
    legal, random = _legal_game(game, seed, scenario), Random(f"{seed} {slip} {number}")
    slipper, events = Slipper(legal, random), legal.events
    places = [number] if everywhere else random.sample(range(len(events)), len(events))
    edits = (SLIPS[slip](slipper, at) for at in places)
    if not (edit := next(filter(None, edits), None)):
        return None
    middle = events[edit.start : edit.end] if edit.is_cut else edit.events
    kept = [*events[: edit.start], *middle, *events[edit.end : edit.end + AFTERWARDS]]
    played = Transcript(game, legal.position, [*map(copy, kept)])
    for step, event in enumerate(played.events, 1):
        event.step = step
    if not edit.is_cut:
        return Trial(played, edit, judge(played))
    logs = [*map(SavedGame, emailed(played, [edit.start, edit.end])[::2], ("before", "after"))]
    return Trial(played, edit, judge(read_logs(logs if edit.start else logs[1:], game)))


def _excerpt(found: Trial, around: int) -> Iterator[str]:
    """The record's lines near the slip and near each mistake."""
    edit, mistakes = found.edit, found.mistakes()
    yield f"# After step {edit.start}, {len(edit.events)} events take the place of {edit.end - edit.start}."
    marks = [edit.end if edit.is_cut else edit.start, *(step for step, *_ in mistakes[:2])]
    shown = False
    for line in write_record(found.played).splitlines():
        if step := line.partition("# step ")[2]:
            shown = any(abs(int(step) - mark) <= around for mark in marks)
        if shown and line:
            yield line
    yield from (
        f"# {it.file} step {it.step}: {it.verdict} {it.rule}: {it.message}" for it in found.audit.findings
    )


@click.command(help=__doc__)
@click.argument("name", metavar="GAME")
@click.option("--seeds", default=20, show_default=True, help="Games.")
@click.option("--first", default=0, help="The first seed.")
@click.option("--tries", default=3, show_default=True, help="Of each slip in each game.")
@click.option("--everywhere", is_flag=True, help="Try each slip at every step. TRY is then the step.")
@click.option("--scenario", default="", help="By default the seeds take them in turn.")
@click.option("--slip", "slips", multiple=True, type=click.Choice(list(SLIPS)), help="By default all.")
@click.option("--show", type=(int, str, int), multiple=True, metavar="SEED SLIP TRY")
@click.option("--around", default=8, show_default=True, help="The steps to show.")
def main(
    name: str,
    seeds: int,
    first: int,
    tries: int,
    everywhere: bool,
    scenario: str,
    slips: Sequence[str],
    show: Sequence[tuple[int, str, int]],
    around: int,
) -> None:
    game, made, failed = load_game(name), Counter[str](), Counter[str]()
    for case in show:
        found = trial(game, *case, scenario, everywhere=everywhere)
        click.echo("\n".join(_excerpt(found, around)) if found else "The game has no occasion for that slip.")
    for seed in range(first, first + seeds) if not show else ():
        numbers = range(len(_legal_game(game, seed, scenario).events) if everywhere else tries)
        for slip, number in product(slips or SLIPS, numbers):
            if found := trial(game, seed, slip, number, scenario, everywhere=everywhere):
                made[slip] += 1
                failed[slip] += bool(mistakes := found.mistakes())
                for _, rule, message in mistakes[:1]:
                    click.echo(f"{seed} {slip} {number}: {len(mistakes)} illegal, first [{rule}] {message}")
    for slip, count in made.items():
        click.echo(f"{failed[slip]:5} of {count} accused: {slip}")
    raise SystemExit(1 if failed.total() else 0)


if __name__ == "__main__":
    main()
