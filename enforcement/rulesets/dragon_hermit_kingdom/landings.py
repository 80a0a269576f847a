"""Embarking and landing (9.3).

A unit lands as its Afloat mark comes off or, with no mark, as the phase ends on a coast.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from enforcement.events import StatusChange
from enforcement.mechanics.battle import Attack, Unclear
from enforcement.mechanics.movement import March, Movement, Unmarch
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.dragon_hermit_kingdom.part import Part
from enforcement.rulesets.dragon_hermit_kingdom.terms import AMPHIBIOUS, FOE, LAND, is_amphibious
from enforcement.rulesets.dragon_hermit_kingdom.territory import by_sea
from enforcement.wording import names
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

AFLOAT = "afloat"

rules = Rules()


class Embarkation(Action):
    pass


class Landing(Action):
    pass


class Landings(Part):
    reads = (StatusChange,)
    watches = (March, Unmarch, Embarkation, Landing, Attack, Unclear)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.sailed: set[Counter] = set()
        """Afloat, and no longer where it embarked."""
        self.landed: dict[Counter, int] = {}
        """The turn of each unit's landing."""
        self.presumed: set[Counter] = set()
        """Taken to have landed for want of a mark, and idle since."""
        for unit in filter(is_amphibious, [*self.state.places]):
            hex = self.state.hex_of(unit)
            if hex and (self.chart.sea >> hex & 1 or AFLOAT in self.state.statuses[unit]):
                self.state.lift(unit)
                self.sailed.add(unit)

    def begin_phase(self) -> None:
        self._put_out: set[Counter] = set()
        """Those that a drag alone has taken to sea."""

    def read(self, event: StatusChange) -> Sequence[Action] | None:
        unit = self.game.counters[event.unit]
        hex = self.state.hex_of(unit)
        if (
            event.status != AFLOAT
            or not hex
            or event.on == (unit in self.state.lifted)
            or self.chart.sea >> hex & 1
        ):
            return None
        return [
            (Embarkation if event.on else Landing)(event=event, units=(unit,), places=(hex,), side=unit.side)
        ]

    def apply(self, action: Action) -> None:
        if isinstance(action, (Attack, Unclear)):
            for unit in self.could_be_ashore(action.units):
                self._land(unit)
                if isinstance(action, Unclear):
                    self.presumed.add(unit)
            return
        unit = action.units[0]
        if LAND not in unit.tags:
            return
        if isinstance(action, March) and self.forgetful(action):
            self._land(unit)
            self.landed[unit] = self.state.turn - 1
        if isinstance(action, Landing):
            self._land(unit)
        elif isinstance(action, Unmarch) and unit in self._put_out:
            self.sailed.discard(unit)
            self._land(unit)
        elif isinstance(action, Embarkation) or (isinstance(action, March) and by_sea(action)):
            if isinstance(action, March) and unit not in self.state.lifted:
                self._put_out.add(unit)
            self.state.lift(unit)
            self.landed.pop(unit, None)
            march = action if isinstance(action, March) else self.referee[Movement].marches.get(unit)
            if march or unit in self.presumed:
                self.sailed.add(unit)
        if not isinstance(action, Unmarch):
            self.presumed.discard(unit)

    def forgetful(self, action: Action) -> list[Counter]:
        """The units afloat that fight or march from a hex where they could have landed."""
        if isinstance(action, March):
            return [action.unit] * (
                action.unit in self.state.lifted and LAND in action.unit.tags and not by_sea(action)
            )
        return self.could_be_ashore(action.units)

    def could_be_ashore(self, units: Sequence[Counter]) -> list[Counter]:
        return [it for it in units if LAND in it.tags and it in self.state.lifted and not self.bar(it)]

    def _land(self, unit: Counter) -> None:
        self.state.lift(unit, False)
        if unit in self.sailed:
            self.sailed.remove(unit)
            self.landed[unit] = self.state.turn

    def bar(self, unit: Counter) -> str:
        """Why a unit afloat cannot land where it is."""
        hex = self.state.hex_of(unit) or 0
        if self.state.enemies(unit.side) >> hex & 1:
            return f"the hex is held by {names(self.state.stacks[hex])}"
        return "it cannot stand there" if (self.chart.closed[unit.side] | self.chart.sea) >> hex & 1 else ""

    def seems_to_land(self, unit: Counter) -> bool:
        """Whether a unit afloat has just sailed to an open coast, and bears no mark."""
        unmarked = AFLOAT not in self.state.statuses[unit]
        return unmarked and unit in self.referee[Movement].marches and not self.bar(unit)

    def end_phase(self) -> None:
        for unit in [
            it
            for side in FOE
            for kind in AMPHIBIOUS
            for it in self.roster(side, kind)
            if it in self.state.lifted
        ]:
            if not self.state.hex_of(unit):
                self.sailed.discard(unit)
                self.state.lift(unit, False)
            elif self.seems_to_land(unit):
                self._land(unit)
                self.presumed.add(unit)
        self.landed = {unit: turn for unit, turn in self.landed.items() if self.state.steps(unit)}


def _sails_again(referee: Referee, unit: Counter) -> Fault | None:
    landings = referee[Landings]
    if unit not in landings.landed:
        return None
    if unit in landings.presumed:
        return Fault(
            "it had stopped on a coast without the Afloat mark, so it may have landed for good",
            "unverifiable",
        )
    return Fault(f"it landed on turn {landings.landed[unit]}, and cannot go to sea again")


@rules.add("landing.final", on=March, sections="9.3 2.8")
def stays_ashore(referee: Referee, march: March) -> Fault | None:
    """A unit that lands moves no more that turn, and never goes to sea again."""
    landed = referee[Landings].landed.get(march.unit)
    if landed is None or march.already_fouled:
        return None
    if by_sea(march):
        return _sails_again(referee, march.unit)
    return Fault("it landed in this turn, which ended its movement") if landed == referee.state.turn else None


@rules.add("landing.embark", on=Embarkation, sections="9.3 18.6", rests_on=("map",))
def embarks_on_a_coast(referee: Referee, embarkation: Embarkation) -> str | Fault | None:
    """A marine or special forces unit embarks in a coastal hex, in its own player turn."""
    unit, hex, landings = embarkation.units[0], embarkation.places[0], referee[Landings]
    if unit in landings.presumed:
        return None
    if not is_amphibious(unit) or not landings.chart.coast >> int(hex) & 1:
        return "only marines and special forces in a coastal hex can embark"
    return (
        "it cannot embark in the enemy's turn" if _enemy_turn(referee, unit) else _sails_again(referee, unit)
    )


@rules.add("landing.place", on=Landing, sections="9.3")
def lands_unopposed(referee: Referee, landing: Landing) -> str | None:
    """A unit lands in its own player turn, and never on an enemy land unit."""
    unit = landing.units[0]
    return "it cannot land in the enemy's turn" if _enemy_turn(referee, unit) else referee[Landings].bar(unit)


@rules.add("landing.unmarked", on=March, sections="9.3 9.2", verdict="unverifiable")
def is_marked_off_an_enemy_coast(referee: Referee, march: March) -> str | None:
    """A unit that leaves the shore for an enemy-held coastal hex is taken to be afloat there."""
    state, unit, end = referee.state, march.unit, march.places[-1]
    embarking = by_sea(march) and LAND in unit.tags and unit not in state.lifted and march.route
    if not embarking or not isinstance(end, int) or not state.enemies(unit.side) >> end & 1:
        return None
    marked = any(isinstance(it, StatusChange) and it.unit == unit.id for it in referee.rest_of_phase())
    return None if marked else "it entered an enemy hex with no Afloat mark, which only a move by sea allows"


@rules.add("landing.unmarked", on=(March, Attack), sections="9.3", verdict="unverifiable")
def is_marked_ashore(referee: Referee, action: Action) -> str | None:
    """A unit that marches or attacks from a coast with its Afloat mark still on is taken to have landed."""
    units = referee[Landings].forgetful(action)
    return f"the log shows no landing by {names(units)}, which is taken to be ashore" if units else None


def _enemy_turn(referee: Referee, unit: Counter) -> bool:
    return referee.state.phase.side == FOE[unit.side]
