"""Foreign intervention and aid (M2)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Event, Move, Roll, ValueChange
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.air_forces import AVAILABLE, DAMAGED, AirForces
from enforcement.rulesets.korean_war_1950.charts import figure
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import LOSSES, PLACE, Change, duty
from enforcement.rulesets.korean_war_1950.navy import WEST
from enforcement.rulesets.korean_war_1950.reading import COMMUNIST, FOE, UN, Reader, Reading, is_troops
from enforcement.rulesets.korean_war_1950.tracks import VP
from enforcement.rulesets.korean_war_1950.war import DESTROYED, IN_EFFECT
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

CHINA, SOVIETS, ROC, ATOMIC = "peng", "soviets", "nationalists", "atomic"
"""Each is known by its marker."""
NAMES = {
    CHINA: "Chinese intervention",
    SOVIETS: "Soviet intervention",
    ROC: "RoC intervention",
    ATOMIC: "atomic release",
}
ALLIES = {COMMUNIST: (CHINA, SOVIETS), UN: (ROC, ATOMIC)}
SEQUELS = {CHINA: SOVIETS, SOVIETS: ATOMIC}
INFRASTRUCTURE = {CHINA: 8, SOVIETS: 4}
INTERVENE = "intervene"
AID_TRACKS = ("infrastructure", "replacements", "tanks", "artillery")

rules = Rules()

ENTRY = duty(
    rules,
    "intervention.result",
    "M2 Intervention 14.0",
    "An intervention that is rolled takes effect at once.",
)


class Attempt(Action):
    power: str
    roll: int


class MissedAttempt(Action):
    power: str


class Appeal(Action):
    pass


class Interventions(Step):
    handles = frozenset({"notice"})
    watches = (Attempt, MissedAttempt, Appeal)

    def begin_phase(self) -> None:
        self.asked: list[str] = []
        self.rolls: list[str] = []
        self.sequels: list[str] = []
        """Those that an intervention in this phase has made possible. They may wait for the next month."""
        self.is_in_turn = True
        """Whether the rolls are known to have been made in the order of the table."""
        if INTERVENE in self.state.phase.does and self.opening:
            self.rolls = [*filter(self._is_due, NAMES)]

    def _is_due(self, power: str) -> bool:
        return self.is_called_for(power) and self.needs(power) > 0

    def is_called_for(self, power: str) -> bool:
        war = self.war
        conditions = {
            CHINA: war.points(UN) >= 1,
            SOVIETS: war.holds(CHINA),
            ROC: war.points(COMMUNIST) >= 10,
            ATOMIC: war.points(COMMUNIST) >= 15 or war.holds(SOVIETS),
        }
        return conditions[power] and not war.holds(power)

    def needs(self, power: str) -> int:
        """The highest natural roll that succeeds."""
        war, un = self.war, self.war.points(UN)
        if power == CHINA:
            north = bool(self.field.troops(UN) & self.field.north_korea)
            fleet = self.state.places.get(self.game.counters["fleet"]) == WEST
            return (un >= 10) + (un >= 14) + north + war.holds("china-bombed") + fleet + 2 * war.holds(ROC)
        if power == SOVIETS:
            return (un >= 15) + war.holds(ATOMIC)
        return 1 if power == ROC else (-un >= 15) + war.holds(SOVIETS)

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        power = counter.id
        if end != IN_EFFECT or power not in NAMES:
            return None
        if self.state.phase.id == "m1" and self._is_due(power):
            return [Action(event=event, units=(counter,), activity=INTERVENE)]  # The tracker may be behind.
        return [MissedAttempt(event=event, power=power)] if power in self.rolls else None

    def pressed(self, event: Roll | ValueChange | Declaration) -> Reading:
        if isinstance(event, Declaration):
            return [self._appeal(event, event.choice)]
        if isinstance(event, ValueChange):
            side = INTERVENE in self.state.phase.does and self._unasked(event)
            return [self._appeal(event, side), *(self.tracks.pressed(event) or ())] if side else None
        if not (isinstance(event, Roll) and event.dice == "d6" and INTERVENE in self.state.phase.does):
            return None
        hopeless = any(self.is_called_for(it) and not self.needs(it) for it in NAMES)
        if not (rolls := self.rolls + self.sequels):
            return self._roll_for_aid(event) or (() if hopeless else None)
        unsure = len(rolls) > 1 or hopeless or not self.is_in_turn
        doubt = "the log does not say which intervention the roll is for" * unsure
        return [Attempt(event=event, power=rolls[0], roll=event.values[0], doubt=doubt)]

    def _appeal(self, event: Event, side: str) -> Appeal:
        return Appeal(event=event, side=side, activity=INTERVENE)

    def _roll_for_aid(self, roll: Roll) -> Reading:
        """The die that a request allows may come before the track that stands for the request."""
        changes = (it for it in self.referee.rest_of_phase() if isinstance(it, ValueChange))
        for side in filter(None, map(self._unasked, changes)):
            for power in self._invited(side, self.column(side) or ""):
                return [self._appeal(roll, side), Attempt(event=roll, power=power, roll=roll.values[0])]
        return None

    def _invited(self, side: str, column: str) -> list[str]:
        """The powers that a request for aid allows a roll for."""
        powers = ALLIES[side][: figure(self.game, "aid", "intervention rolls", column)]
        return [it for it in powers if not self.war.holds(it) and self.needs(it) > 0]

    def _unasked(self, event: ValueChange) -> str:
        """A track that is set just as foreign aid would set it stands for the request. Gives its side."""
        side, _, row = event.name.partition("-")
        if row not in AID_TRACKS or side in self.asked or not (column := self.column(side)):
            return ""
        later = (it for it in self.referee.rest_of_phase() if isinstance(it, Declaration))
        gift, (_, most) = figure(self.game, "aid", row, column), self.tracks.bounds(event.name)
        is_gift = most < int(event.value) == min(most + gift, self.game.spec.tracks[event.name].high)
        return side * (is_gift and not any(it.choice == side for it in later))

    def apply(self, action: Attempt | MissedAttempt | Appeal) -> None:
        if isinstance(action, MissedAttempt):
            self._enter(action, action.power, f"{NAMES[action.power]} has come")
            return
        if isinstance(action, Appeal):
            self._grant(action)
            return
        del (self.rolls or self.sequels)[:1]
        self.is_in_turn = not action.doubt
        if action.doubt:
            self.referee[Reader].doubt = action.doubt
        if action.roll <= (needs := self.needs(action.power)):
            self._enter(
                action,
                action.power,
                f"the roll for {NAMES[action.power]} was {action.roll}, with {needs} needed",
            )

    def _enter(self, cause: Action, power: str, why: str) -> None:
        self.war.put(cause, ENTRY, why, power)
        self.rolls = [it for it in self.rolls if it != power]
        sequel = SEQUELS.get(power)
        if sequel and sequel not in self.rolls and not self.war.holds(sequel) and self.needs(sequel) > 0:
            self.sequels.append(sequel)
        if gain := INFRASTRUCTURE.get(power):
            self.tracks.enter(cause, "communist-infrastructure", gain, NAMES[power], "M2", "supply-income")
        if power == CHINA:
            self.war.launch_surprise(cause, COMMUNIST)
        elif power == ATOMIC and not self.war.holds(CHINA):
            self._enter(cause, CHINA, "atomic release brings China in")

    def column(self, side: str) -> str | None:
        points = self.war.points(FOE[side])
        spans = {column: column.split("-") for column in self.game.tables["aid"].columns}
        return next(
            (column for column, (low, high) in spans.items() if int(low) <= points <= int(high)), None
        )

    def _grant(self, appeal: Appeal) -> None:
        side, ledger, game = appeal.side, self.ledger, self.game
        column = self.column(side) or game.tables["aid"].columns[0]
        self.asked.append(side)

        def gift(row: str) -> int:
            return figure(game, "aid", row, column)

        self.tracks.enter(
            appeal, VP, gift("VP to opponent") * (-1 if side == UN else 1), "foreign aid", "Aid"
        )
        for row in AID_TRACKS:
            self.tracks.enter(appeal, f"{side}-{row}", gift(row), "foreign aid", "Aid")
        units = [unit for unit in self.state.places if unit.side == side and is_troops(unit)]
        grounded = self.referee[AirForces].inside(side, AVAILABLE, DAMAGED)
        choices = {
            "quality markers": [
                Change(it, "poor", False) if ledger.had(it, "poor") else Change(it, "elite", True)
                for it in units
            ],
            "units restored": [
                Change(it, PLACE, f"{side}-replacements") for it in units if ledger.lay(it) == DESTROYED
            ],
            "aircraft restored": [Change(it, LOSSES, 0) for it in grounded],
        }
        for row, options in choices.items():
            for _ in range(gift(row)):
                ledger.allow(appeal, *options)
        self.rolls += self._invited(side, column)
        self.sequels = []

    def review(self, ended: bool) -> Iterable[Action]:
        return [MissedAttempt(event=self.referee.event, power=it) for it in self.rolls[:1]] if ended else ()


@rules.add("intervention.roll", on=MissedAttempt, sections="M2 Intervention", verdict="unverifiable")
def intervention_is_rolled_for(referee: Referee, action: MissedAttempt) -> str:
    """An intervention is rolled for every month in which its condition holds."""
    return f"the log has no roll for {NAMES[action.power]}, which is mandatory"


@rules.add("aid.request", on=Appeal, sections="Aid M2")
def aid_is_for_the_side_behind(referee: Referee, appeal: Appeal) -> str | None:
    """A side may ask for aid once a month, while its opponent has VP."""
    interventions = referee[Interventions]
    if appeal.side in interventions.asked:
        return "the side has already asked for aid this month"
    return (
        None if interventions.column(appeal.side) else "aid is given only while the opponent has 1 to 20 VP"
    )
