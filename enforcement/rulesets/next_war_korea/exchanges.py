"""Counters that replace others: Marine task forces and HQs, and Russian regiments (3.2, 3.3, 3.8)."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from enforcement.events import Move
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.terms import text
from enforcement.wording import names
from gamecore.model import Counter, Game, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

SPARES = "spares"
MOTORIZED = "-mot"
MOVED_TOO = "what it replaces stood elsewhere, and the log does not show how it came here"
TASK_FORCES = {
    "usmc-i-tf": (Tally({"marine": 2, "armor": 1, "armored-cavalry": 1}), "2 infantry, an armored and a LAR"),
    "usmc-iii-tf": (Tally({"marine": 3, "armored-cavalry": 1}), "3 infantry and a LAR"),
}

rules = Rules()


class Swap(Action):
    """A unit dragged into or out of the spare counters. `places` are where from and where to."""


class Exchange(Action):
    """What came of a unit's swaps, as the phase ends."""

    entered: bool
    """Otherwise it left play."""


def twin(game: Game, unit: Counter) -> Counter | None:
    """A Russian regiment's other counter."""
    id = unit.id.removesuffix(MOTORIZED) if unit.id.endswith(MOTORIZED) else unit.id + MOTORIZED
    return game.counters.get(id)


class Exchanges(Procedure):
    reads = (Move,)
    watches = (Swap,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.swaps: dict[Counter, Swap] = {}

    def begin_phase(self) -> None:
        """With the click forgotten, it is the second half of a switch that shows the new phase."""
        event = self.referee.event
        arriving = self.referee.units_in(event) if isinstance(event, Move) else ()
        self.swaps = {unit: it for unit, it in self.swaps.items() if twin(self.game, unit) in arriving}

    def read(self, event: Move) -> Sequence[Action] | None:
        swaps = []
        for unit in self.referee.units_in(event):
            start = self.state.origin_of(unit)
            if SPARES in (start, event.to) and start and event.to and start != event.to:
                other = twin(self.game, unit)
                if start == SPARES and other and self.is_waiting(other):
                    return None
                activity = "move" if other and start == SPARES else ""
                swaps.append(
                    Swap(
                        event=event,
                        units=(unit,),
                        places=(start, event.to),
                        side=unit.side,
                        activity=activity,
                    )
                )
        return swaps or None

    def is_waiting(self, unit: Counter) -> bool:
        """Whether it is a reinforcement, or was until this phase."""
        place = self.swaps[unit].places[0] if unit in self.swaps else self.state.places.get(unit)
        return str(place).endswith("reinforcements")

    def apply(self, action: Swap) -> None:
        if not self.swaps.pop(action.units[0], None) and not action.fouled:
            self.swaps[action.units[0]] = action

    def left(self, place: Place) -> list[Counter]:
        """The units that went from there to the spare counters in this phase."""
        return [unit for unit, swap in self.swaps.items() if swap.places == (place, SPARES)]

    def origins(self) -> list[Place]:
        return [swap.places[0] for swap in self.swaps.values() if swap.places[1] == SPARES]

    def review(self, ended: bool) -> Iterable[Action]:
        for swap in self.swaps.values():
            entered = swap.places[0] == SPARES
            yield Exchange(
                event=swap.event,
                units=swap.units,
                places=swap.places[entered:][:1],
                side=swap.side,
                entered=entered,
                doubt="" if ended and not self.state.mid_phase else "the log does not show the whole phase",
            )


@rules.add("marines.task-force", on=Exchange, sections="3.3.2 3.3.3")
def forms_from_its_battalions(referee: Referee, exchange: Exchange) -> str | Fault | None:
    """A task force replaces the right battalions of its own MEF in one hex, and is never broken down."""
    unit = exchange.units[0]
    if not exchange.entered or "usmc" not in unit.words or unit.type == "hq":
        return None
    if unit.id not in TASK_FORCES:
        return "a task force cannot be broken down into its battalions"
    needed, wording = TASK_FORCES[unit.id]
    exchanges, force = referee[Exchanges], text(unit, "formation")

    def forms_in(place: Place) -> bool:
        return needed <= Tally(it.type for it in exchanges.left(place) if text(it, "formation") == force)

    if forms_in(exchange.places[0]):
        return None
    if any(map(forms_in, exchanges.origins())):
        return Fault(MOVED_TOO, "unverifiable")
    left = exchanges.left(exchange.places[0])
    return f"it needs {wording} battalion of {force} from that hex, and replaced {names(left) or 'nothing'}"


@rules.add("marines.hq", on=Exchange, sections="3.2")
def gives_way_to_the_mef(referee: Referee, exchange: Exchange) -> str | None:
    """A MEU HQ leaves only once the I MEF HQ is on the map, and comes back only among Marines."""
    state, unit = referee.state, exchange.units[0]
    if "meu" not in unit.words:
        return None
    if not exchange.entered:
        return (
            None if state.hex_of(referee.game.counters["usmc-i-mef-hq"]) else "the I MEF HQ is not on the map"
        )
    marines = (it for it, place in state.places.items() if place == state.places.get(unit) and it is not unit)
    return None if any("usmc" in it.words for it in marines) else "it returns only to a hex with Marines"


@rules.add("russia.configuration", on=Exchange, sections="3.8 3.8.4")
def has_one_counter(referee: Referee, exchange: Exchange) -> str | Fault | None:
    """A Russian regiment has one counter in play, and switches where it stands, in its own movement phase."""
    other = twin(referee.game, exchange.units[0])
    if not other or not exchange.entered or other in referee[Exchanges].left(exchange.places[0]):
        return None
    if other in referee[Exchanges].swaps:
        return Fault(MOVED_TOO, "unverifiable")
    return f"{other.name} did not leave that hex for the spare counters"
