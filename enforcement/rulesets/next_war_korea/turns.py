"""Whose phase it is. That depends on the scenario and on who has the initiative."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING

from msgspec.structs import replace

from enforcement.events import Declaration, Event, Move, PhaseChange, Roll, ValueChange
from enforcement.mechanics import sequence
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.next_war_korea.terms import ALLIED, ENEMY, NON_ALLIED
from enforcement.rulesets.next_war_korea.theatre import Theatre
from enforcement.wording import side_name
from gamecore.model import turn_numbers
from gamecore.schema import Phase

if TYPE_CHECKING:
    from enforcement.referee import Referee

CONTESTED = "contested"
BASIC = ("basic-move", "basic-combat", "basic-reaction-move", "basic-reaction-combat")
WITH_PRE_GAME_MOVES = ("tactical-surprise", "extended-buildup")
BEHIND = "play may have gone on to a later phase, which the tracker then skips"

rules = Rules()


class Initiative(Action):
    """`side` is said to have the initiative; nobody on a contested turn."""


class Turns(sequence.Sequence):
    reads = (ValueChange,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        theatre = referee[Theatre]
        self.ordained = {
            turn: holder
            for heading, holder in (("Initiative", theatre.first_side), ("Contested", CONTESTED))
            for span in turn_numbers(theatre.terms.get(heading, ""))
            for turn in span
        }
        """The turns that the scenario gives to a side, or makes CONTESTED."""
        self.claimed: dict[int, str] = {}
        """The initiative that the players set on each turn."""
        self.leaders: dict[int, str] = {}
        """Where that does not settle it, the side that was seen to lead."""
        self._phases: dict[int, Phase] = {}
        """By moment, while `claimed` and `leaders` stay as they are."""

    def begin_phase(self) -> None:
        super().begin_phase()
        self.state.phase = self.phase_at(self.state.moment)

    def phase_at(self, moment: int) -> Phase:
        if moment not in self._phases:
            self._phases[moment] = self._find_phase(moment)
        return self._phases[moment]

    def _find_phase(self, moment: int) -> Phase:
        theatre = self.referee[Theatre]
        turn, phase = self.game.moments[moment]
        if "setup" in phase.does:
            # The side that attacks sets up second, except at Incheon.
            first = NON_ALLIED if theatre.section == "16.1.7" else ALLIED
            return replace(phase, side=first if phase.id == "first-setup" else ENEMY[first])
        if phase.id == "pre-game":
            return phase if theatre.scenario in WITH_PRE_GAME_MOVES else replace(phase, does=["strike"])
        if phase.does not in (["move"], ["attack"]):
            return phase
        holder = self.ordained.get(turn) or self.claimed.get(turn, "")
        if holder == CONTESTED and phase.id not in BASIC:
            return replace(
                phase, name=f"{phase.name} (not played on a contested turn)", does=[], optional=True
            )
        leader = holder if holder in ENEMY else self.leaders.get(turn, "")
        return replace(phase, side=ENEMY.get(leader, "") if "reaction" in phase.id else leader)

    def chance_for(self, action: Action) -> int | None:
        if self._is_put_back(action.event):
            return None
        if (moment := super().chance_for(action)) is None or self._tracker_stays_before(moment):
            return None
        # A click that is read as too early cannot also bring the end of the turn nearer than it shows.
        overshoots = self.state.moment < self.clicked_ahead < moment
        return None if overshoots and action.activity == "reinforce" else moment

    def _tracker_stays_before(self, moment: int) -> bool:
        """Whether later clicks stop short of a phase, and the play after them suits the one that they show.

        So many phases are alike that any stray action would fit some later one.
        """
        shown, is_played = None, False
        for event in self.referee.upcoming():
            if isinstance(event, PhaseChange):
                if (shown := event.moment) >= moment:
                    break
            elif shown is not None:
                if (suits := self._suits(event, shown)) is not None:
                    return suits
                is_played = True
        return is_played

    def _suits(self, event: Event, moment: int) -> bool | None:
        """None if the event could come in any phase."""
        does = self.phase_at(moment).does
        if isinstance(event, Roll):
            return "weather" in does if event.dice == "weather" else None
        if not isinstance(event, (Move, Declaration)) or not (units := self.referee.units_in(event)):
            return None
        if isinstance(event, Declaration):
            return self.allows(units[0].side, "attack", moment) if event.command == "attacker" else None
        if self.state.is_grave(event.to):
            return None
        arrives = "reinforce" in does and not self.state.hex_of(units[0])
        return arrives or self.allows(units[0].side, "move", moment)

    def skips_another(self, side: str, activity: str) -> bool:
        """Whether the next clicks pass straight over another such phase of this turn."""
        ahead = dropwhile(lambda it: not isinstance(it, PhaseChange), self.referee.upcoming())
        clicks = takewhile(lambda it: isinstance(it, PhaseChange), ahead)
        end = max((it.moment for it in clicks if isinstance(it, PhaseChange)), default=0)
        passed = (
            at for at in range(self.state.moment + 1, end) if self.game.moments[at].turn == self.state.turn
        )
        return any(self.allows(side, activity, at) for at in passed)

    def _is_put_back(self, event: Event) -> bool:
        """Whether the next drag undoes this one, which is then no sign of a later phase."""
        back = self.referee.following()
        if not isinstance(event, Move) or not isinstance(back, Move) or back.units != event.units:
            return False
        return back.to == self.state.origin_of(self.game.counters[event.units[0]])

    def turns_meant(self) -> tuple[int, ...]:
        """Those that a change of initiative could be for. Players may settle the next as this one ends."""
        turn, phase = self.state.turn, self.state.phase.id
        if phase == "reinforcement":
            return (turn + 1,)
        return (turn, turn + 1) if phase in (*BASIC[2:], "reorganization") else (turn,)

    def read(self, event: ValueChange) -> Sequence[Action] | None:
        if event.name != "initiative":
            return None
        holder = str(event.value).removesuffix("-initiative")
        return [Initiative(event=event, side=holder if holder in ENEMY else "")]

    def apply(self, action: Action) -> None:
        super().apply(action)
        state, phase = self.state, self.state.phase
        if isinstance(action, Initiative):
            if len(turns := self.turns_meant()) == 1:
                self.claimed[turns[0]] = action.side or CONTESTED
        elif (
            phase.side
            or action.fouled
            or action.doubt
            or phase.does != [action.activity]
            or not action.counted
        ):
            return
        elif action.activity in sequence.MAIN_ACTIVITIES:
            self.leaders[state.turn] = ENEMY[action.side] if "reaction" in phase.id else action.side
        self._phases.clear()
        state.phase = self.phase_at(state.moment)


@rules.add("scenario.initiative", on=Initiative, sections="16.1 16.2")
def follows_the_scenario(referee: Referee, initiative: Initiative) -> Fault | None:
    """On the turns that a scenario fixes, the initiative is as it says."""
    ordained, turns = referee[Turns].ordained, referee[Turns].turns_meant()
    if any(ordained.get(turn) in (None, initiative.side or CONTESTED) for turn in turns):
        return None
    if referee.state.phase.id in BASIC and ordained.get(turns[0] + 1) in (None, initiative.side or CONTESTED):
        return None  # The turn's last phases may have been empty, and not yet clicked through.
    turn, holder = turns[0], ordained[turns[0]]
    fixed = (
        "is contested" if holder == CONTESTED else f"belongs to the {side_name(referee.game, holder)} side"
    )
    return Fault(f"turn {turn} {fixed}", sections=(referee[Theatre].section,))
