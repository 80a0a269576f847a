"""Set-up, reinforcements and reserves. Players may shuffle them, so only where they leave them is judged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar

from enforcement.events import Move, Roll
from enforcement.mechanics.setup import UNFINISHED
from enforcement.rules import Action, Procedure
from enforcement.rulesets.next_war_korea.exchanges import SPARES, twin
from enforcement.rulesets.next_war_korea.politics import Politics, level_needed
from enforcement.rulesets.next_war_korea.terms import row, schedule, text
from enforcement.rulesets.next_war_korea.theatre import TURN_OPENING, Theatre
from enforcement.rulesets.next_war_korea.turns import BASIC, Turns
from gamecore.model import Counter, Place, Placement

if TYPE_CHECKING:
    from enforcement.referee import Referee

CUPS = {
    "pmtu-reserves": "pmtu",
    "red-guards": "red-guard",
    "mobile-reserves": "mobile-reserve",
    "home-reserves": "home-reserve",
}
RANDOM_PACKETS = tuple("JKLMNOPQRSTUV")
NEVER = 99


class Entering(Action):
    """A drag that brings a counter into play, or adjusts where it came in."""

    counted: ClassVar[bool] = True

    source: Place


class Arrival(Action):
    """Where such a counter stands as the phase ends."""

    source: Place

    @property
    def unit(self) -> Counter:
        return self.units[0]


def is_force(counter: Counter) -> bool:
    """A ground unit, aircraft, helicopter or ship."""
    return counter.kind == "unit" or "ratings" in counter.values


def _kind(craft: Counter) -> object:
    return craft.type, craft.faction, craft.tags, text(craft, "model")


class Arrivals(Procedure):
    reads = (Move,)
    watches = (Entering,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre = referee[Theatre]
        placements = self.state.scenario.placements if self.state.scenario else ()
        self.planned: dict[Counter, Placement] = {self.game.counters[it.counter]: it for it in placements}
        self._alike: dict[object, list[Counter]] = defaultdict(list)
        for counter in self.game.counters.values():
            if "ratings" in counter.values and counter in self.planned:
                self._alike[_kind(counter)].append(counter)
        self.rushed = "Area" in self.theatre.terms or self.theatre.scenario == "they-did-what-short"
        """Whether reinforcements march on during a movement phase, as in the short scenarios."""
        self.waiting_boxes = {
            id for id, box in self.game.spec.boxes.items() if box.kind in ("waiting", "cup")
        }
        self.discarded: set[Counter] = set()
        """Those put among the losses without having come, such as a packet that went to Taiwan."""
        self._stormed = False

    def begin_phase(self) -> None:
        self.entered: dict[Counter, Entering] = {}
        if self.state.phase.id == "weather" and not self.state.mid_phase:
            self._stormed = self.theatre.is_weather("storm")

    def in_a_storm(self) -> bool:
        """Whether the turn that they belong to certainly had one."""
        return self._stormed if self.state.phase.id in TURN_OPENING else self.theatre.is_weather("storm")

    def is_waiting(self, counter: Counter) -> bool:
        return self.state.places.get(counter, SPARES) in self.waiting_boxes

    def read(self, event: Move) -> Sequence[Action] | None:
        state, actions = self.state, []
        setting_up = "setup" in state.phase.does
        for id in event.units:
            counter = self.game.counters[id]
            earlier = self.entered.get(counter)
            source = earlier.source if earlier else state.origin_of(counter)
            if setting_up and counter in self.planned and self.planned[counter].place in self.waiting_boxes:
                source = self.planned[counter].place
            waiting = source in self.waiting_boxes
            if source is None or not (waiting or setting_up) or not is_force(counter):
                continue
            if counter.kind == "unit" and not waiting and self._play_has_begun(counter.side):
                return [Action(event=event, units=(counter,), side=counter.side, activity="move")]
            if counter.kind == "unit" and self._marches_on() and not str(source).endswith("setup"):
                continue
            activity = "" if earlier else self._activity(counter, source, event.to)
            places = () if event.to is None else (event.to,)
            actions.append(
                Entering(
                    event=event,
                    units=(counter,),
                    places=places,
                    side=counter.side,
                    activity=activity,
                    source=source,
                    doubt="it may have moved since its set-up"
                    * bool(earlier and state.phase.id == "pre-game"),
                )
            )
        return actions or None

    def _play_has_begun(self, side: str) -> bool:
        """Whether the tracker was left at the set-up, going by a battle or by the phases that it skips."""
        battles = (it for it in self.referee.rest_of_phase() if isinstance(it, Roll) and it.dice == "combat")
        return self.referee[Turns].skips_another(side, "move") or any(battles)

    def _marches_on(self) -> bool:
        """Whether a reinforcement's drag is movement, perhaps in a phase that is yet to be clicked."""
        phase = self.state.phase
        return self.rushed and ("move" in phase.does or ("attack" in phase.does and phase.id != BASIC[-1]))

    def _activity(self, counter: Counter, source: Place, to: Place | None) -> str:
        roused = counter.faction == "jp" and (
            self.referee[Politics].japan_is_roused() or self.state.start.has_past
        )
        if roused or to is None or to in self.waiting_boxes or self.state.is_grave(to):
            return ""
        if "setup" in self.state.phase.does:
            return "" if "air" in counter.words else "setup"
        if self.is_set_up_late(counter, source):
            return ""
        if self.state.turn > 1 and self.state.phase.id in TURN_OPENING:
            return ""
        return "reinforce" if not str(source).endswith("setup") or self.state.turn > 1 else "setup"

    def is_set_up_late(self, counter: Counter, source: Place) -> bool:
        """Whether set-up goes on after the click that ends it, with nothing yet played."""
        unplayed = self.state.phase.id == "pre-game" and self.referee[Turns].latest[1] in ("", "setup")
        return unplayed and (str(source).endswith("setup") or (source == SPARES and "air" in counter.words))

    def apply(self, action: Entering) -> None:
        unit = action.units[0]
        earlier = self.entered.get(unit)
        action.fouled |= bool(earlier and earlier.fouled)
        self.entered[unit] = action
        unused = not self.state.steps(unit) and action.source not in CUPS
        (self.discarded.add if unused else self.discarded.discard)(unit)

    def review(self, ended: bool) -> Iterable[Arrival]:
        for counter, it in self.entered.items():
            place = self.state.places.get(counter)
            if place and place != it.source and not it.fouled and not self.is_waiting(counter):
                doubt = it.doubt if ended else UNFINISHED
                yield Arrival(
                    event=it.event,
                    units=it.units,
                    places=(place,),
                    side=it.side,
                    source=it.source,
                    doubt=doubt,
                )

    def scheduled(self, counter: Counter) -> int:
        """The turn on which the scenario brings a counter in."""
        other = twin(self.game, counter)
        plan = self.planned.get(other if other and counter.id.endswith("-mot") else counter)
        if not plan:
            return NEVER
        politics = self.referee[Politics]
        provoked = politics.provoked
        unchosen = not self.theatre.advanced or level_needed(counter) > politics.unprovoked_level
        if provoked and counter.faction == "prc" and unchosen:
            return provoked + plan.arrives - 1
        if provoked and counter.faction in ("jp", "cw") and not self.theatre.advanced:
            return min(plan.arrives, provoked + 1)
        return plan.arrives

    def peers(self, counter: Counter) -> list[Counter]:
        """The counters that may stand in for one another, being drawn at random or alike (3.5, 15.14)."""
        if "ratings" in counter.values:
            return self._alike[_kind(counter)]
        if self.theatre.uses("random-bcts"):
            drawn = [
                it for it in self.planned if "us-army" in it.words and text(it, "packet") in RANDOM_PACKETS
            ]
            if counter in drawn:
                return [
                    it for it in drawn if it.kind == "unit" and (it.type == "hq") == (counter.type == "hq")
                ]
        return [counter]

    def comes_with_its_division(self, counter: Counter) -> bool:
        """Whether it is an HQ or helicopter that follows a brigade drawn at random (15.14)."""
        attached = "us-army" in counter.words and counter.type in ("hq", "helicopter")
        return attached and text(counter, "packet") in RANDOM_PACKETS and self.theatre.uses("random-bcts")

    def rank(self, counter: Counter, group: Iterable[Counter]) -> int:
        """How many of a group were in play before this one came."""
        if counter not in self.entered:
            return 0
        order = [*self.entered]
        since = {*order[order.index(counter) :]}
        return sum([it not in since and not self.is_waiting(it) for it in group])

    def due(self, counter: Counter) -> int:
        """The first turn on which it may come, given those of its kind that already have."""
        peers = self.peers(counter)
        if counter.faction == "jp" and self.referee[Politics].japan_is_roused():
            return 0
        if counter.type == "hq" and counter.faction == "rok":
            corps = (
                it
                for it in self.planned
                if it.faction == "rok" and text(it, "formation") == text(counter, "formation")
            )
            if any(it is not counter and not self.is_waiting(it) for it in corps):
                return 0
        if self.comes_with_its_division(counter):
            return min(self.scheduled(it) for it in self.planned if text(it, "packet") == RANDOM_PACKETS[0])
        turns = sorted(map(self.scheduled, peers)) or [NEVER]
        return turns[min(self.rank(counter, peers), len(turns) - 1)]

    def draws(self, cup: str) -> int:
        """How many units may have come out of a cup by now."""
        turns = schedule(row(self.game, "arrivals", self.theatre.scenario).get(CUPS[cup], ""))
        now = self.theatre.reinforcing_turn()
        return sum(NEVER if count == "all" else int(count) for turn, count in turns.items() if turn <= now)
