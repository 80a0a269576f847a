"""North Korean nuclear strikes and the Coalition's response (15.1 to 15.8)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Event, Move, Roll, StepChange
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.dice import SurplusRoll
from enforcement.mechanics.setup import UNFINISHED
from enforcement.mechanics.victory import Victory
from enforcement.rules import Action, Procedure, Rules
from enforcement.rulesets.drive_on_pyongyang.cities import Cities
from enforcement.rulesets.drive_on_pyongyang.events import Events
from enforcement.rulesets.drive_on_pyongyang.markers import MarkerMove
from enforcement.rulesets.drive_on_pyongyang.tables import look_up
from enforcement.rulesets.drive_on_pyongyang.terms import (
    COALITION,
    NORTH,
    halved_up,
    theatre_of,
    total,
    within,
)
from enforcement.wording import plural
from gamecore.hexgrid import Hex, HexSet
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

ON, OFF, FAILED = "on target", "off target", "failed"
FOLLOW_UPS = ("missile-shield", "scatter", "blast", "response")
STRATEGIC_RESPONSE = 6

rules = Rules()


class Strike(Action):
    """The detonation roll. `places` is empty for a city abroad."""

    strategic: bool


class Step(Action):
    """A declaration, roll or loss that belongs to a strike."""


class Response(Step):
    """The blast roll of the Coalition's reply."""


class Damage(Action):
    """What was wrong with the losses in a struck hex."""

    problem: str


class Gap(Action):
    what: str


@dataclass
class Blast:
    hex: Hex | None
    """None for a city abroad."""
    steps: dict[Counter, int]
    """Those that it can harm."""
    dice: int
    event: Event
    rolls: list[int] = field(default_factory=list)
    lost: dict[Counter, int] = field(default_factory=dict)


class Nuclear(Procedure):
    reads = (Roll, Declaration, Move, StepChange)
    watches = (Strike, Step, MarkerMove)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = theatre_of(self.game)
        self.ruins: HexSet = 0
        """Cities that now count as hills."""
        self.fallout: HexSet = 0
        """This turn's struck hexes."""
        self.cost = (0, 0)
        """The fewest and most MePPs that strikes have cost, besides step losses."""
        self.last_turn = 0
        self.strategic = False
        self.strike: Strike | None = None
        """Until its effects have been judged."""
        self.awaited = ""
        self.blasts: list[Blast] = []
        self._hit = FAILED
        self._dragged: set[str] = set()

    def begin_phase(self) -> None:
        if self.state.phase.id == "opening":
            self.fallout = 0

    def aim(self, marker: str) -> Hex | None:
        """Where a marker has been put since the last strike."""
        return self.state.hex_of(self.game.counters[marker]) if marker in self._dragged else None

    def read(self, event: Roll | Declaration | Move | StepChange) -> Sequence[Action] | None:
        if isinstance(event, Declaration):
            return [Step(event=event)] if event.command == "strategic" else None
        if isinstance(event, Roll):
            return [self._rolled(event)] if event.dice in ("detonation", *FOLLOW_UPS) else None
        if not self.strike or (isinstance(event, Move) and not self.state.is_grave(event.to)):
            return None
        units = tuple(self.referee.units_in(event))
        struck = any(unit in blast.steps for blast in self.blasts for unit in units)
        early = self.state.phase.id == "opening"
        fighting = self.referee[Combat].fought()
        return (
            [Step(event=event, units=units)]
            if (struck and not fighting) or (early and self.awaited and units)
            else None
        )

    def _rolled(self, roll: Roll) -> Action:
        if roll.dice == "detonation":
            return self._strike(roll)
        if roll.dice == "blast" and self.short_of_rolls() and not self._is_the_reply():
            return Step(event=roll)
        if roll.dice == "blast" and self.awaited == "reply":
            hex = self.aim("nuclear-response")
            return Response(event=roll, places=(hex,) if hex else (), side=COALITION)
        if self.awaited == "missile-shield" and roll.dice in FOLLOW_UPS:
            return Step(event=roll)
        return Step(event=roll) if roll.dice == self.awaited else SurplusRoll(event=roll, dice=roll.dice)

    def _is_the_reply(self) -> bool:
        """Whether a blast roll is the last, and the response is due: the strike's was then made elsewhere."""
        later = (it.dice for it in self.referee.upcoming() if isinstance(it, Roll))
        under_way = self.aim("nuclear-response") or any(blast.lost for blast in self.blasts)
        return self.awaited == "reply" and bool(under_way) and next(later, "") != "blast"

    def _strike(self, roll: Roll) -> Strike:
        hex = self.state.hex_of(self.game.counters["nuclear-strike"])
        troops = within(self.state.occupied[COALITION], hex) and not self.strategic
        southern_city = within(self.theatre.south & self.theatre.cities, hex)
        if not (troops or southern_city) and (self.strategic or not self.aim("nuclear-strike")):
            hex = None
        return Strike(
            event=roll,
            places=(hex,) if hex else (),
            # With no side, it takes a forgotten tracker on from the Coalition's last phase.
            side="" if self.state.phase.id == "closing" else NORTH,
            activity="strike",
            strategic=not hex or (southern_city and not troops),
        )

    def short_of_rolls(self) -> Blast | None:
        return next((blast for blast in self.blasts if len(blast.rolls) < blast.dice), None)

    def apply(self, action: Strike | Step | MarkerMove) -> None:
        event, roll = action.event, total(action.event)
        if isinstance(action, MarkerMove):
            self._dragged.add(action.units[0].id)
        elif isinstance(action, Strike):
            self._dragged.clear()
            self._launch(action)
        elif isinstance(event, Declaration):
            self.strategic = True
        elif isinstance(action, Response):
            if hex := self.aim("nuclear-response"):
                self._burst(hex, event).rolls.append(roll)
                self.awaited = ""
        elif isinstance(event, Roll):
            self._follow_up(event, roll)
        else:
            for unit in action.units:
                if blast := next((it for it in reversed(self.blasts) if unit in it.steps), None):
                    blast.event, blast.lost[unit] = event, blast.steps[unit] - self.state.steps(unit)

    def _launch(self, strike: Strike) -> None:
        events, roll = self.referee[Events], total(strike.event)
        self._close()
        self.strike, self.last_turn, self.strategic = strike, self.state.turn, False
        improved = roll == 3 and events.active("targeting")
        self._hit = ON if improved else look_up(self.game, "detonation", roll, 0, (ON, OFF, FAILED))
        if self._hit != FAILED:
            self.awaited = "missile-shield"
            if not events.active("missile-defence"):
                self._arrive(strike.event)

    def _follow_up(self, event: Roll, roll: int) -> None:
        assert self.strike
        if self.awaited == "missile-shield":
            self.awaited = ""
            if event.dice != "missile-shield" or roll <= 3:
                self._arrive(event)
        if (
            event.dice == "scatter"
            and self.awaited == "scatter"
            and isinstance(aim := self.strike.places[0], int)
        ):
            self._burst(aim + self.game.grid.offsets[roll - 1], event)
            self.awaited = "response"
        elif event.dice == "blast" and (blast := self.short_of_rolls()):
            blast.rolls.append(roll)
            blast.event = event
        elif event.dice == "response":
            self.awaited = "" if roll == STRATEGIC_RESPONSE else "reply"
            if roll == STRATEGIC_RESPONSE:
                self.referee[Victory].declare(COALITION, "the US answered with its strategic arsenal", "15.7")

    def _arrive(self, event: Event) -> None:
        assert self.strike
        hex = next((place for place in self.strike.places if isinstance(place, int)), None)
        self.awaited = "response"
        if not hex:
            self.blasts.append(Blast(None, {}, 2 if self._hit == ON else 1, event))
        elif self.strike.strategic or self._hit == ON:
            self._burst(hex, event, harms=not self.strike.strategic)
        else:
            self.awaited = "scatter"

    def _burst(self, hex: Hex, event: Event, *, harms: bool = True) -> Blast:
        steps = {unit: self.state.steps(unit) for unit in self.state.stacks.get(hex, ()) if harms}
        self.blasts.append(Blast(hex, steps, int(bool(steps)), event))
        self.ruins |= self.theatre.cities & 1 << hex
        self.fallout |= harms << hex
        return self.blasts[-1]

    def hit_a_city(self) -> bool:
        """Whether the North's strike fell on a city of South Korea or abroad."""
        return any(
            not it.hex or within(self.theatre.cities & self.theatre.south, it.hex) for it in self.blasts[:1]
        )

    def review(self, ended: bool) -> Iterable[Action]:
        """The Coalition may carry a strike out in its own first phase, as in play by email."""
        if not self.strike or (ended and self.state.phase.id == "opening"):
            return
        if self.awaited or self.short_of_rolls():
            what = {"": "blast", "reply": "response's blast"}.get(self.awaited, self.awaited).replace(
                "-shield", " defence"
            )
            yield Gap(event=self.strike.event, places=self.strike.places, side=NORTH, what=what)
        for blast in self.blasts:
            if blast.hex and blast.rolls and blast.steps:
                due = min(halved_up(blast.rolls[0]), sum(blast.steps.values()))
                if (lost := sum(blast.lost.values())) != due:
                    yield Damage(
                        event=blast.event,
                        units=tuple(blast.steps),
                        places=(blast.hex,),
                        side=next(iter(blast.steps)).side,
                        doubt=UNFINISHED if lost < due and not ended else "",
                        problem=f"{plural(lost, 'step')} lost, but a roll of {blast.rolls[0]} costs {due}",
                    )

    def end_phase(self) -> None:
        if self.state.phase.id != "opening":
            self._close()

    def _close(self) -> None:
        fewest, most = self.cost
        if self.hit_a_city():
            blast = self.blasts[0]
            paid, missing = (1, 0) if blast.hex else (sum(blast.rolls), blast.dice - len(blast.rolls))
            self.cost = fewest + paid + missing, most + paid + 6 * missing
        elif self.awaited in ("missile-shield", "scatter"):
            self.cost = fewest, most + 12
        self.strike, self.blasts, self.awaited = None, [], ""


@rules.add("nuclear.strike", on=Strike, sections="15.1 15.4 15.6 15.8")
def may_be_launched(referee: Referee, strike: Strike) -> str | None:
    """From turn 2 until a turn begins with Pyongyang lost, the North may open a turn with one strike."""
    state, theatre = referee.state, theatre_of(referee.game)
    if lack := referee[Events].lacks("nuclear-weapons"):
        return lack
    if referee[Nuclear].last_turn == state.turn:
        return "the North has already attempted a strike this turn"
    if referee[Cities].collapsed:
        return "a turn has begun with Pyongyang in Coalition hands, so the North has no nuclear weapons"
    open_to = state.occupied[COALITION] | theatre.cities
    missed = strike.places and not within(open_to, strike.places[0])
    return "a strike is aimed at Coalition units or at a city" if missed else None


@rules.add("nuclear.response", on=Response, sections="15.7")
def spares_cities(referee: Referee, response: Response) -> str | None:
    """The Coalition's reply falls on a North Korean city only if the North has hit a city."""
    theatre = theatre_of(referee.game)
    city = any(within(theatre.north & theatre.cities, place) for place in response.places)
    return (
        "the North's strike hit no city, so the reply may not"
        if city and not referee[Nuclear].hit_a_city()
        else None
    )


@rules.add("nuclear.losses", on=Damage, sections="15.2 15.3")
def takes_the_blast(referee: Referee, damage: Damage) -> str:
    """The units in the struck hex lose half a roll in steps, rounded up."""
    return damage.problem


@rules.add("nuclear.rolls", on=Gap, sections="15.2 15.3 15.6 15.7", verdict="unverifiable")
def is_rolled_out(referee: Referee, gap: Gap) -> str:
    """A hit is checked only as far as the log has its rolls."""
    return f"the strike hit, but the log has no {gap.what} roll"
