"""Choices made before play, intervention levels and the UN veto (14.0, 15.0, 16.2.1 to 16.2.3)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Event, Move, PhaseChange, Roll, ValueChange
from enforcement.findings import Verdict
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.repeats import is_overruled
from enforcement.rulesets.next_war_korea.terms import ALLIED, FULL_INTERVENTION, NON_ALLIED
from enforcement.rulesets.next_war_korea.theatre import SeriesPlay, Theatre
from gamecore.hexgrid import HexSet, members
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

NATIONS = {"prc": NON_ALLIED, "ru": NON_ALLIED, "jp": ALLIED, "cw": ALLIED}
PROVOKED_ON = 2
LOST_WITH_BUSAN = 2
"""Allied aircraft."""

rules = Rules()


class Choice(Action):
    """A change to an intervention level, the season or the optional rules."""

    name: str
    value: int | str


class Opening(Action):
    """The choices as they stand when play begins."""


class Provocation(Action):
    roll: int


class NoProvocationRoll(Action):
    pass


class Fallout(Action):
    """The Allied losses as the first strike phase ends, after a nuclear strike."""


def level_needed(unit: Counter) -> int:
    if "air" in unit.words or "naval" in unit.words:
        return 2
    light = unit.type == "marine" or "paratroops" in unit.words
    return 3 if light and unit.faction != "jp" else FULL_INTERVENTION


class Veto(Action):
    pass


class Politics(Procedure):
    reads = (ValueChange, Move, Roll, Declaration)
    watches = (Choice, Provocation, SeriesPlay)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        self.provoked: int | None = None
        """The turn on which China was."""
        self.unprovoked_level = FULL_INTERVENTION
        """China's level until then, if the log shows the roll."""
        self.japan_struck = False
        self._rolled = 0
        self._crossed = 0
        """The first turn on which the log shows a US unit north of the DMZ."""
        self._choice: Event | None = None
        self.chosen = {nation: self.state.variables[nation] for nation in NATIONS}
        """The levels, without any slip that was retyped at once."""
        self._series_roll = 0
        """The turn of the latest."""
        self._present: set[str] = set()
        self._absent = [it for it in self.game.counters.values() if it.faction in NATIONS]
        """The forces of the nations that have had none in play."""
        self._note_nations_in_play()
        if self.theatre.section == "16.1.7" and self.state.start.has_past and self.level("prc"):
            self.provoked = 1  # The soonest that it can have been.

    def begin_phase(self) -> None:
        if self.state.phase.id == "weather":
            self._note_nations_in_play()

    def _note_nations_in_play(self) -> None:
        boxes, places = self.game.spec.boxes, self.state.places
        self._present.update(
            it.faction
            for it in self._absent
            if (place := places.get(it)) and (isinstance(place, int) or boxes[place].kind != "waiting")
        )
        self._absent = [it for it in self._absent if it.faction not in self._present]

    def level(self, nation: str) -> int:
        """A nation with forces in play has intervened, even if its track was not set."""
        shown = int(self.state.variables[nation])
        return (
            FULL_INTERVENTION if self.is_roused(nation) or (not shown and nation in self._present) else shown
        )

    def is_roused(self, nation: str) -> bool:
        return bool(self.provoked) if nation == "prc" else nation == "jp" and self.japan_is_roused()

    def may_be_roused(self, nation: str) -> bool:
        """Whether that could have come before the log, or by a roll that does not say what it is for."""
        rolled = self._series_roll == self.state.turn
        if nation == "prc":
            rolled = rolled and self.americans_in(self.theatre.sites.home[NON_ALLIED])
        return nation in ("prc", "jp") and (rolled or self.state.start.has_past)

    def chosen_later(self, name: str) -> bool:
        """Whether a nation's level or an option is yet to be recorded, as it may be until play begins."""
        for event in self.referee.upcoming() if self.theatre.before_play() else ():
            if isinstance(event, ValueChange) and event.name == name:
                return True
            if isinstance(event, Move) and f"option-{name}" in event.units:
                return True
            if isinstance(event, PhaseChange) and self.game.moments[event.moment].turn > 1:
                break
        return False

    def is_recorded(self) -> bool:
        """Whether the players seem to keep their choices on the tracks."""
        return any(self.state.variables[track] for track in (*NATIONS, "vp-allied", "vp-non-allied"))

    def patron_level(self) -> int:
        """That of China or Russia. All In always has one of them."""
        if self.theatre.scenario == "all-in":
            return FULL_INTERVENTION
        return max(self.level("prc"), self.level("ru"))

    def japan_is_roused(self) -> bool:
        return self.japan_struck or self.theatre.uses("nuclear-strike")

    def can_be_provoked(self) -> bool:
        possible = self.theatre.advanced or self.theatre.section == "16.1.7"
        return possible and self.level("prc") < FULL_INTERVENTION

    def americans_in(self, hexes: HexSet) -> bool:
        held = members(hexes & self.state.occupied[ALLIED])
        return any(unit.faction == "us" for hex in held for unit in self.state.stacks[hex])

    def read(self, event: ValueChange | Move | Roll | Declaration) -> Sequence[Action] | None:
        if isinstance(event, Move):
            marker = self.game.counters[event.units[0]]
            if marker.type == "option":
                return [Choice(event=event, units=(marker,), side=event.actor, name="option", value="")]
        elif isinstance(event, ValueChange):
            if event.name in NATIONS or event.name == "season":
                side = NATIONS.get(event.name, NON_ALLIED)
                return [Choice(event=event, side=side, name=event.name, value=event.value)]
        elif isinstance(event, Roll):
            if event.dice == "provocation":
                return [Provocation(event=event, side=event.actor, roll=sum(event.values))]
        elif event.command == "veto":
            return () if is_overruled(self.referee, event) else [Veto(event=event, side=event.choice)]
        return None

    def apply(self, action: Choice | Provocation | SeriesPlay) -> None:
        if isinstance(action, SeriesPlay):
            if isinstance(action.event, Roll):
                self._series_roll = self.state.turn
            return
        if isinstance(action, Choice):
            self._choice = action.event
            self.chosen[action.name] = action.value
            if action.value == FULL_INTERVENTION and self.may_be_roused(action.name):
                self.japan_struck |= action.name == "jp"
                self.provoked = self.provoked or (self.state.turn if action.name == "prc" else None)
            return
        self._rolled = self.state.turn
        intruding = self.state.start.has_past or self.americans_in(self.theatre.sites.home[NON_ALLIED])
        intruding |= self._crossed == self.state.turn
        if action.roll <= PROVOKED_ON and intruding and self.can_be_provoked():
            self.unprovoked_level = self.level("prc")
            self.provoked = self.state.turn

    def review(self, ended: bool) -> Iterable[Action]:
        state = self.state
        if ended and state.phase.id == "pre-game" and self._choice:
            yield Opening(event=self._choice)
        opening = ended and (state.turn, state.phase.id) == (1, "air-naval")
        if opening and self.theatre.advanced and self.theatre.uses("nuclear-strike"):
            yield Fallout(event=self.referee.event, side=ALLIED)
        unrolled = ended and state.phase.id == "reinforcement" and self._rolled != state.turn
        first = self._crossed == state.turn and not state.start.has_past
        if unrolled and self.can_be_provoked() and (first or self._is_intruding()):
            yield NoProvocationRoll(event=self.referee.event, side=ALLIED)

    def _is_intruding(self) -> bool:
        north = self.theatre.sites.home[NON_ALLIED] & ~self.theatre.sites.of["dmz"]
        return self.americans_in(north)

    def end_phase(self) -> None:
        if not self._crossed and self._is_intruding():
            self._crossed = self.state.turn


@rules.add("politics.choice", on=Choice, sections="16.2.1.1 4.1 15.0")
def is_chosen_before_play(referee: Referee, choice: Choice) -> Fault | None:
    """The season, options and intervention levels are fixed before play, unless China or Japan is roused."""
    politics, state = referee[Politics], referee.state
    if referee[Theatre].before_play():
        return None
    # On turn 1 the players may only have been slow to record what they had agreed.
    verdict: Verdict = "irregular" if state.turn == 1 else "illegal"
    if choice.name not in NATIONS:
        what, section = ("season", "4.1") if choice.name == "season" else ("optional rules", "15.0")
        return Fault(f"the {what} must be chosen before play begins", verdict, (section,))
    if politics.is_roused(choice.name) or choice.value == politics.chosen[choice.name]:
        return None
    message = f"{referee.game.spec.tracks[choice.name].name} was set to {choice.value} after play began"
    if politics.may_be_roused(choice.name):
        return Fault(f"{message}, and the log does not show the cause", "unverifiable", ("16.2.1.1",))
    return Fault(message, verdict, ("16.2.1.1",))


@rules.add("politics.patron", on=Opening, sections="16.2.1.1")
def has_one_patron(referee: Referee, opening: Opening) -> str | None:
    """The non-Allied player brings in China or Russia, not both."""
    both = referee.state.variables["prc"] and referee.state.variables["ru"]
    return "both China and Russia intervene, and only one may" if both else None


@rules.add("politics.leak", on=Opening, sections="15.5.1")
def has_one_leak(referee: Referee, opening: Opening) -> str | None:
    """OPLAN 5029 gives surprise another column or another phase, not both."""
    both = referee[Theatre].uses("leak-shift") and referee[Theatre].uses("leak-segment")
    return "both forms of OPLAN 5029 are in force, and the side must choose one" if both else None


@rules.add("politics.nuclear", on=Fallout, sections="15.9", verdict="irregular")
def loses_aircraft_with_busan(referee: Referee, fallout: Fallout) -> str | None:
    """A nuclear strike eliminates two of the aircraft based in the ROK."""
    state = referee.state
    lost = sum(it.side == ALLIED and not state.steps(it) for it in referee[Theatre].of_type["aircraft"])
    message = f"the nuclear strike eliminates {LOST_WITH_BUSAN} Allied aircraft, and the losses hold {lost}"
    return message if lost < LOST_WITH_BUSAN else None


@rules.add("politics.provocation", on=NoProvocationRoll, sections="16.2.3.1", verdict="unverifiable")
def rolls_for_china(referee: Referee, missing: NoProvocationRoll) -> str:
    """While a US ground unit is north of the DMZ, a roll of 2 or less each turn brings China in."""
    return "a US ground unit has been north of the DMZ, and the log shows no roll this turn for China"


@rules.add("politics.veto", on=Veto, sections="14.0 15.9")
def may_veto(referee: Referee, veto: Veto) -> Fault | None:
    """A non-Allied veto needs China or Russia, and after a nuclear strike there is no resolution to veto."""
    if referee[Theatre].uses("nuclear-strike"):
        return Fault("there is no UN resolution after a nuclear strike", sections=("15.9",))
    if veto.side == NON_ALLIED and not referee[Politics].patron_level():
        return Fault("neither China nor Russia has intervened, so the side has no veto", sections=("14.0",))
    return None
