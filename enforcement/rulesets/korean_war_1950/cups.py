"""Draws from the Cup of SNAFU and the objective cups that a battle calls for (13.0)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from enforcement.events import Move
from enforcement.rules import Action, Rules
from enforcement.rulesets.korean_war_1950.activation import ACTIVATE
from enforcement.rulesets.korean_war_1950.field import Step
from enforcement.rulesets.korean_war_1950.ledger import (
    DRAWN,
    PLACE,
    Change,
    Due,
    Settlement,
    Unexplained,
    duty,
)
from enforcement.rulesets.korean_war_1950.reading import FOE, Reader, Reading, is_troops
from gamecore.hexgrid import Hex
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

SNAFU_CUP = "snafu-cup"
SUCCESSORS = {
    "great-leader": "poor-leader",
    "poor-leader": "great-leader",
    "fuel-short": "fuel-out",
    "ammo-short": "ammo-out",
}
"""The marker that replaces each."""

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
    "A SNAFU goes on a unit of its colour, without that marker if possible; two shortages make an Out. "
    "If no unit can take it, it goes back in the cup.",
)
OBJECTIVE = duty(
    rules, "event.objective", "Events", "An objective from a random event is put in the combat hex.", "chits"
)


class Recycling(Action):
    """A SNAFU put back in its cup."""


class Recycled(Action):
    """The same, as the phase ends."""


class Hoard(Action):
    """SNAFUs that are missing from the cup as another is drawn."""


class Cups(Step):
    handles = frozenset({"snafu"})
    watches = (Settlement, Unexplained, Recycling)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.kinds: dict[tuple[str, str], list[Counter]] = {}
        """The SNAFUs by side and type."""
        for chit in self.game.counters.values():
            if "snafu" in chit.tags:
                self.kinds.setdefault((chit.side, chit.type), []).append(chit)
        counters = self.game.counters.values()
        self.chits = {kind: [it for it in counters if kind in it.words] for kind in ("snafu", "objective")}
        self.troops = {side: [it for it in counters if it.side == side and is_troops(it)] for side in FOE}
        self.missed: set[Counter] = set()
        """Those that have been reported as left out."""

    def begin_phase(self) -> None:
        self.sites: dict[Due, Hex] = {}
        self.returned: dict[tuple[str, str], Recycling] = {}
        """The latest of each side and kind."""
        self.idle: list[list[Counter]] = []
        """The chits of each kind of which, as the phase began, more were out than can be in use."""
        if ACTIVATE in self.state.phase.does and not self.state.mid_phase:
            outs = (self._out(chits[0]) for chits in self.kinds.values())
            self.idle = [out for out in outs if out and len(out) > self._markers(out[0], 2)]

    def _out(self, chit: Counter) -> list[Counter]:
        places = self.state.places
        return [it for it in self.kinds[chit.side, chit.type] if places.get(it, SNAFU_CUP) != SNAFU_CUP]

    def _markers(self, chit: Counter, per_out: int) -> int:
        """Of its kind, on units in play. The aid does not say whether an Out holds one chit or two."""
        state, kinds = self.state, {chit.type, chit.type.replace("-short", "-out")}
        marked = [unit for unit in self.troops[chit.side] if not kinds.isdisjoint(state.statuses[unit])]
        return sum(
            [1 if chit.type in state.statuses[unit] else per_out for unit in marked if state.steps(unit)]
        )

    def spare(self, chit: Counter) -> int:
        """How many more chits of this kind are out of the cup than its side's units have markers."""
        return len(self._out(chit)) - self._markers(chit, 1)

    def _draws(self, cup: str) -> list[Change]:
        """Any chit in the cup, or one that has just been drawn ahead of its cause."""
        early = [it.change for it in self.ledger.early.values() if it.change.what == DRAWN]
        kind = "snafu" if cup == SNAFU_CUP else "objective"
        inside = (chit for chit in self.chits[kind] if self.state.places.get(chit) == cup)
        return [it for it in early if kind in it.counter.words] or [
            Change(chit, DRAWN, True) for chit in inside
        ]

    def owe_snafu(self, cause: Action, why: str, *, required: bool = True) -> Due:
        options, reader = self._draws(SNAFU_CUP), self.referee[Reader]
        due = self.ledger.require(cause, DRAW * required, f"{why}, but none was drawn", *options)
        if options and self.state.places.get(options[0].counter) != SNAFU_CUP:
            # The chit may have been drawn for something that the log does not show.
            doubt = cause.doubt or reader.lapse or reader.arrears
            self._owe_marker(replace(cause, doubt=doubt), options[0].counter)
        return due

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

    def _miss(self, draw: Action) -> None:
        """A chit that is left out matters when it could have been drawn."""
        for out in self.idle:
            if len(out) > self._markers(out[0], 2) and not self.missed.issuperset(out):
                self.missed.update(out)
                self.referee.report(Hoard(event=draw.event, units=(out[0],), side=out[0].side))
        self.idle = []

    def apply(self, action: Settlement | Unexplained | Recycling) -> None:
        if isinstance(action, Recycling):
            chit = action.units[0]
            self.returned[action.side, chit.type] = action
            self.missed.discard(chit)
            self.idle = [rest for out in self.idle if (rest := [it for it in out if it is not chit])]
            return
        chit, what, _ = action.change
        if what == DRAWN and "snafu" in chit.tags:
            self._miss(action)
        if isinstance(action, Unexplained):
            return
        action.doubt = action.doubt or action.due.cause.doubt
        if what == DRAWN and "snafu" in chit.tags:
            self._owe_marker(action, chit)
        elif action.due in self.sites:
            hex = self.sites.pop(action.due)
            why = f"it belongs in the combat hex, {self.game.place_name(hex)}"
            self.ledger.require(action, OBJECTIVE, why, Change(chit, PLACE, hex))
        elif action.due.rule == PLACEMENT:
            self.ledger.allow(
                action, *(Change(chit, old, False) for old, new in SUCCESSORS.items() if new == what)
            )

    def _owe_marker(self, cause: Action, chit: Counter) -> None:
        had, marker, worse = self.ledger.had, chit.type, chit.type.replace("-short", "-out")
        units = [unit for unit in self.state.units(chit.side) if is_troops(unit) and not had(unit, worse)]
        options = [Change(unit, marker, True) for unit in units if not had(unit, marker)]
        options = options or [Change(unit, worse, True) for unit in units]
        if options:
            self.ledger.require(
                cause, PLACEMENT, "it was drawn, but its marker was put on no eligible unit", *options
            )
        else:
            why = "no unit can take its marker, but it was not returned to the cup"
            self.ledger.require(cause, PLACEMENT, why, Change(chit, PLACE, SNAFU_CUP))


@rules.add("snafu.return", on=Recycled, sections="13.0", verdict="irregular")
def snafu_stays_out_while_in_use(referee: Referee, action: Recycled) -> str | None:
    """A SNAFU stays out of the cup while its marker is on a unit."""
    in_use = referee[Cups].spare(action.units[0]) < 0
    return "it went back in the cup while its marker is still on a unit" if in_use else None


@rules.add("snafu.idle", on=Hoard, sections="13.0", verdict="irregular")
def snafu_goes_back_after_use(referee: Referee, action: Hoard) -> str:
    """A SNAFU whose marker has been removed is back in the cup before a later phase draws from it."""
    return "it was out of the cup for this draw, though no unit had its marker"
