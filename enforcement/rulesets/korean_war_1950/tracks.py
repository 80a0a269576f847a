"""The tracks: what the rules add and take in a phase, set against what the toolbar shows at its end."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct

from enforcement.events import Declaration, Event, PhaseChange, Roll, ValueChange
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.korean_war_1950.ledger import MOST_LATE_EVENTS, excuse, late_bookkeeping
from enforcement.rulesets.korean_war_1950.reading import EARLIER, Part, Reader, Reading
from enforcement.wording import listed

if TYPE_CHECKING:
    from enforcement.referee import Referee

VP = "vp"
PAYDAYS = ("m3", "m7", "w4")
"""The phases that open with changes to the tracks."""

rules = Rules()


class Entry(Struct):
    track: str
    amount: int
    optional: bool
    why: str
    section: str
    cause: Action
    rests_on: tuple[str, ...]


class Adjustment(Action):
    track: str


class Tally(Action):
    """A track that ends the phase outside what its entries allow."""

    track: str
    least: int
    most: int
    entries: list[Entry]


class Tracks(Part):
    watches = (Adjustment,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.base = {track: self.shown(track) for track in self.game.spec.tracks}
        self.credit = dict.fromkeys(self.base, 0)
        """Gains that the owner has not yet taken."""
        self.entries: dict[str, dict[Hashable, Entry]] = {}
        self._bounds: dict[str, tuple[int, int]] = {}
        self.changed: dict[str, Event] = {}
        self.adrift: set[str] = set()
        """Those changed in this phase for what may have come before the log."""
        self.doubt = ""

    def shown(self, track: str) -> int:
        return int(self.state.variables[track])

    def enter(
        self,
        cause: Action,
        track: str,
        amount: int,
        why: str,
        section: str,
        *rests_on: str,
        optional: bool = False,
        key: Hashable = None,
    ) -> None:
        """Replaces any entry with the same key. Nobody has to take a gain, except in victory points."""
        optional = optional or cause.fouled or bool(cause.doubt) or (amount > 0 and track != VP)
        entries = self.entries.setdefault(track, {})
        entries[key or object()] = Entry(track, amount, optional, why, section, cause, rests_on)
        self._bounds.pop(track, None)

    def strike(self, track: str, key: Hashable) -> None:
        """Takes out any entry with this key."""
        if self.entries.get(track, {}).pop(key, None):
            self._bounds.pop(track, None)

    def bounds(self, track: str) -> tuple[int, int]:
        """What runs off the end of a track may be lost at once, or set against what follows."""
        if track not in self._bounds:
            self._bounds[track] = self._add_up(track)
        return self._bounds[track]

    def _add_up(self, track: str) -> tuple[int, int]:
        spec, base, credit = self.game.spec.tracks[track], self.base[track], self.credit[track]
        if not credit and track not in self.entries:
            return base, base
        least = floor = base
        most = ceiling = base + credit
        for entry in self.entries.get(track, {}).values():
            fall = 0 if entry.optional and entry.amount > 0 else entry.amount
            rise = 0 if entry.optional and entry.amount < 0 else entry.amount
            least, most, floor, ceiling = least + fall, most + rise, floor + fall, ceiling + rise
            if floor > spec.high:
                floor = spec.high
            if ceiling < spec.low and track == VP:
                ceiling = spec.low
        least, most = min(least, floor), max(most, ceiling)
        if spec.low <= least <= most <= spec.high:
            return least, most
        return min(max(least, spec.low), spec.high), min(max(most, spec.low), spec.high)

    def level(self, track: str) -> int:
        """What the track should show now, or the nearest to what it does show."""
        shown, (least, most) = self.shown(track), self.bounds(track)
        return shown if least <= shown <= most or track in self.adrift else min(max(shown, least), most)

    def most(self, track: str) -> int:
        """With any gains that its owner has not yet put on it."""
        return max(self.bounds(track)[1], self.level(track))

    def lowest(self, track: str) -> int:
        """The least that a track shows from now until the players have tidied up after the phase."""
        events = [*self.referee.rest_of_phase()]
        events += islice(self.referee.upcoming(), len(events), len(events) + MOST_LATE_EVENTS)
        values = (int(it.value) for it in events if isinstance(it, ValueChange) and it.name == track)
        return min([self.shown(track), *values])

    def lack(self, track: str, cost: int) -> str | None:
        """Says so if the owner cannot pay."""
        most = self.most(track)
        return (
            f"it costs {cost}, and {self.game.spec.tracks[track].name} stands at {most}"
            if cost > most
            else None
        )

    def pressed(self, event: Roll | ValueChange | Declaration) -> Reading:
        if isinstance(event, ValueChange) and event.name in self.base:
            return [Adjustment(event=event, track=event.name, doubt=self.referee[Reader].arrears)]
        return None

    def apply(self, action: Adjustment) -> None:
        self.changed[action.track] = action.event
        self.doubt = self.doubt or action.doubt
        least, most = self.bounds(action.track)
        if action.doubt == EARLIER and not least <= self.shown(action.track) <= most:
            self.adrift.add(action.track)
        else:
            self.adrift.discard(action.track)

    def _unsure(self) -> str:
        reader = self.referee[Reader]
        return self.doubt or reader.lapse or reader.doubt

    def _is_ahead(self, track: str) -> bool:
        """Whether the track may have been set for a phase that the tracker has yet to reach."""
        state, click = self.state, self.referee.event
        if track in self.entries or not state.phase.optional:
            return False
        if not isinstance(click, PhaseChange):
            return True  # Play has run on with no click.
        goes_on = click.moment > state.moment + 1 or isinstance(self.referee.following(), PhaseChange)
        return goes_on or self.game.moments[state.moment + 1].phase.id in PAYDAYS

    def _comes_later(self, track: str) -> bool:
        """Whether the track comes right just after the phase. A doubtful count is not carried over."""
        least, most = self.bounds(track)
        if least <= self.shown(track) <= most or self._unsure():
            return False
        return self._is_ahead(track) or any(
            isinstance(event, ValueChange) and event.name == track and event.value in range(least, most + 1)
            for event in late_bookkeeping(self.referee)
        )

    def review(self, ended: bool) -> Iterable[Tally]:
        for track in {**self.entries, **self.changed} if ended else ():
            least, most = self.bounds(track)
            if not least <= self.shown(track) <= most and not self._comes_later(track):
                entries = [entry for entry in self.entries.get(track, {}).values() if entry.amount]
                side = track.partition("-")[0]
                yield Tally(
                    event=self.changed.get(track)
                    or (entries[-1].cause.event if entries else self.referee.event),
                    side=side if side in self.game.spec.sides else "",
                    track=track,
                    least=least,
                    most=most,
                    entries=entries,
                    doubt=self._unsure() or EARLIER * self.state.mid_phase or excuse(self.referee, side),
                )

    def end_phase(self) -> None:
        for track in {**self.entries, **self.changed}:
            if not self._comes_later(track):
                (least, most), shown = self.bounds(track), self.shown(track)
                gains = sum(max(0, entry.amount) for entry in self.entries.pop(track, {}).values())
                owed = self.credit[track] + gains + max(0, least - shown)
                self.base[track], self.credit[track] = (
                    shown,
                    0 if track == VP else max(0, min(owed, most - shown)),
                )
                self.changed.pop(track, None)
                del self._bounds[track]
        self.adrift.clear()
        self.doubt = ""


@rules.add("tracks.level", on=Tally, sections="Supply VP W4 M3 M7 A8 Aid")
def tracks_add_up(referee: Referee, tally: Tally) -> Fault:
    """When a phase ends, each track shows what its gains and costs add up to."""
    tracks = referee[Tracks]
    shown, name = tracks.shown(tally.track), referee.game.spec.tracks[tally.track].name
    causes = listed(f"{entry.amount:+} for {entry.why}" for entry in tally.entries) or "nothing to change it"
    right = tally.least if shown < tally.least else tally.most
    return Fault(
        f"{name} shows {shown}, not {right}: it stood at {tracks.base[tally.track]}, with {causes}",
        "unverifiable" if shown < tally.least and tally.track != VP else None,
        tuple(dict.fromkeys(entry.section for entry in tally.entries))
        or ("VP" if tally.track == VP else "Supply",),
        rests_on=tuple(basis for entry in tally.entries for basis in entry.rests_on),
    )
