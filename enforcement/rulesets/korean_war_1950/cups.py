"""Draws from the Cup of SNAFU and the objective cups that a battle calls for (13.0)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import DRAWN, PLACE, Change, Due, Settlement, duty
from enforcement.rulesets.korean_war_1950.reading import Reading, is_troops
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

SNAFU_CUP = "snafu-cup"
REPLACED = {"great-leader": "poor-leader", "poor-leader": "great-leader"}

rules = Rules()

DRAW = duty(
    rules,
    "snafu.draw",
    "13.0 Events Losses",
    "A SNAFU is drawn for a long retreat or a random event.",
    "chits",
)
PLACEMENT = duty(
    rules,
    "snafu.place",
    "13.0",
    "A SNAFU goes on a unit of its colour, without that marker if possible; two shortages make an Out.",
)
OBJECTIVE = duty(
    rules, "event.objective", "Events", "An objective from a random event is put in the combat hex.", "chits"
)


class Recycling(Action):
    """A SNAFU put back in its cup."""


class Recycled(Action):
    """The same, as the phase ends."""


class Cups(Step):
    handles = frozenset({"snafu"})
    watches = (Settlement, Recycling)

    def begin_phase(self) -> None:
        self.sites: dict[Due, Hex] = {}
        self.returned: dict[tuple[str, str], Recycling] = {}
        """The latest of each side and kind."""

    def spare(self, chit: Counter) -> int:
        """How many more chits of this kind are out of the cup than its side's units have markers."""
        state, markers = self.state, {chit.type, chit.type.replace("-short", "-out")}
        marked = sum(not markers.isdisjoint(state.statuses[unit]) for unit in state.units(chit.side))
        kin = (it for it in state.places if it.type == chit.type and it.side == chit.side)
        return sum(state.places[it] != SNAFU_CUP for it in kin) - marked

    def _draws(self, cup: str) -> list[Change]:
        """Any chit in the cup, or one that has just been drawn ahead of its cause."""
        early = [it.change for it in self.ledger.early.values() if it.change.what == DRAWN]
        kind = "snafu" if cup == SNAFU_CUP else "objective"
        inside = (chit for chit, place in self.state.places.items() if place == cup)
        return [it for it in early if kind in it.counter.words] or [
            Change(chit, DRAWN, True) for chit in inside
        ]

    def owe_snafu(self, cause: Action, why: str, *, required: bool = True) -> None:
        options = self._draws(SNAFU_CUP)
        self.ledger.require(cause, DRAW * required, f"{why}, but none was drawn", *options)
        if options and self.state.places.get(options[0].counter) != SNAFU_CUP:
            self._owe_marker(cause, options[0].counter)

    def owe_objective(self, cause: Action, side: str, hex: Hex) -> None:
        why = "the random event is an objective, but none was drawn"
        self.sites[self.ledger.require(cause, OBJECTIVE, why, *self._draws(f"{side}-objectives"))] = hex

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        """Where a drawn SNAFU lies does not matter: the marker on the unit does."""
        early = (counter, DRAWN) in self.ledger.early
        if start == SNAFU_CUP or (early and end == SNAFU_CUP):
            return None
        return [Recycling(event=event, units=(counter,), side=counter.side)] if end == SNAFU_CUP else ()

    def review(self, ended: bool) -> Iterable[Action]:
        returns = self.returned.values() if ended else ()
        return [Recycled(event=it.event, units=it.units, side=it.side) for it in returns]

    def apply(self, action: Settlement | Recycling) -> None:
        if isinstance(action, Recycling):
            self.returned[action.side, action.units[0].type] = action
            return
        chit, what, _ = action.change
        action.doubt = action.doubt or action.due.cause.doubt
        if what == DRAWN and "snafu" in chit.tags:
            self._owe_marker(action, chit)
        elif action.due in self.sites:
            hex = self.sites.pop(action.due)
            why = f"it belongs in the combat hex, {self.game.place_name(hex)}"
            self.ledger.require(action, OBJECTIVE, why, Change(chit, PLACE, hex))
        elif (
            action.due.rule == PLACEMENT
            and (old := REPLACED.get(what, what.replace("-out", "-short"))) != what
        ):
            self.ledger.allow(action, Change(chit, old, False))

    def _owe_marker(self, cause: Action, chit: Counter) -> None:
        had, marker, worse = self.ledger.had, chit.type, chit.type.replace("-short", "-out")
        units = [unit for unit in self.state.units(chit.side) if is_troops(unit) and not had(unit, worse)]
        options = [Change(unit, marker, True) for unit in units if not had(unit, marker)]
        options = options or [Change(unit, worse, True) for unit in units]
        self.ledger.require(
            cause, PLACEMENT, "it was drawn, but its marker was put on no eligible unit", *options
        )


@rules.add("snafu.return", on=Recycled, sections="13.0", verdict="irregular")
def snafu_stays_out_while_in_use(referee: Referee, action: Recycled) -> str | None:
    """A SNAFU stays out of the cup while its marker is on a unit."""
    in_use = referee[Cups].spare(action.units[0]) < 0
    return "it went back in the cup while its marker is still on a unit" if in_use else None
