"""Cruise missiles and SCUDs (13.0)."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from enforcement.events import Declaration
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.politics import Politics
from enforcement.rulesets.next_war_korea.repeats import is_overruled
from enforcement.rulesets.next_war_korea.terms import FULL_INTERVENTION, NON_ALLIED, accrued, row
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from enforcement.rulesets.next_war_korea.turns import BEHIND, Turns
from gamecore.model import Counter

if TYPE_CHECKING:
    from enforcement.referee import Referee

SCUDS = "dprk"
PRE_GAME_SCUDS = 10

rules = Rules()


class Launch(Action):
    nation: str
    """Whose points it uses; SCUDS for a SCUD."""
    at_japan: bool
    overruled: bool
    """It was cancelled or declared again, so it uses nothing up."""


class Shot(NamedTuple):
    turn: int
    moment: int
    nation: str
    launchers: tuple[Counter, ...]


class Missiles(Procedure):
    reads = (Declaration,)
    watches = (Launch,)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.shots: list[Shot] = []
        self.fired: Tally[str] = Tally()
        """By nation."""

    def read(self, event: Declaration) -> Sequence[Action] | None:
        def launch(nation: str, *units: Counter) -> Launch:
            side = units[0].side if units else NON_ALLIED
            overruled = is_overruled(self.referee, event)
            return Launch(
                event=event,
                units=units,
                side=side,
                activity="" if overruled else "strike",
                nation=nation,
                at_japan=event.choice == "japan",
                overruled=overruled,
            )

        if event.command == "cruise":
            return [launch(unit.faction, unit) for unit in map(self.game.counters.__getitem__, event.units)]
        nation = {"scud": SCUDS, "china-cruise": "prc"}.get(event.command)
        return [launch(nation)] if nation else None

    def apply(self, action: Launch) -> None:
        if action.fouled:
            return
        self.referee[Politics].japan_struck |= action.at_japan and action.side == NON_ALLIED
        if not action.overruled:
            self.shots.append(Shot(self.state.turn, self.state.moment, action.nation, action.units))
            self.fired[action.nation] += 1

    def stock(self, nation: str) -> int:
        """All the points that a nation has had by now."""
        theatre, politics = self.referee[Theatre], self.referee[Politics]
        cells = row(self.game, "missiles", theatre.scenario)
        if nation == "us":
            return (
                theatre.allotted("cruise-allied")
                + theatre.delivered("Cruise missiles", after_setup=True) * theatre.advanced
            )
        patrons = [it for it in ("prc", "ru") if nation in (it, SCUDS) and politics.level(it) >= 3]
        resupply = sum(accrued(cells.get(f"{it} resupply", ""), self.state.turn) for it in patrons)
        if nation == SCUDS:
            return theatre.allotted("scuds") + resupply
        return (
            int(cells.get(f"{nation} cruise", 0)) + resupply
            if politics.level(nation) == FULL_INTERVENTION
            else 0
        )


@rules.add("missile.launcher", on=Launch, sections="13.1")
def has_a_launcher(referee: Referee, launch: Launch) -> str | Fault | None:
    """A warship or China fires a cruise missile once a strike phase, and a bomber or US AMPH once a turn."""
    state, unit = referee.state, next(iter(launch.units), None)
    if launch.overruled or (launch.nation == SCUDS and not unit):
        return None
    if launch.nation not in ("us", "prc", "ru"):
        return "its nation has no cruise missiles"
    earlier = [
        it for it in referee[Missiles].shots if it.launchers == launch.units and it.nation == launch.nation
    ]
    if not unit or "warship" in unit.words:
        message, fired = (
            "it has already fired in this phase",
            sum(it.moment == state.moment for it in earlier),
        )
        if fired == 1 and referee[Turns].skips_another(launch.side, "strike"):
            return Fault(f"{message}; but {BEHIND}", "unverifiable")
        return message if fired else None
    afloat = (
        unit.faction == "us" and "amph" in unit.words and within(~state.ground.land, state.places.get(unit))
    )
    if not afloat and "cruise" not in unit.words:
        return "it cannot fire cruise missiles, or not from there"
    return "it has already fired this turn" if any(it.turn == state.turn for it in earlier) else None


@rules.add("missile.points", on=Launch, sections="13.1 13.2 13.2.1 13.3.1 13.3.2")
def has_a_missile(referee: Referee, launch: Launch) -> Fault | None:
    """Each missile uses one of its nation's points, and at most 10 SCUDs are fired before play."""
    if launch.overruled:
        return None
    missiles, theatre = referee[Missiles], referee[Theatre]
    fired, scud = missiles.fired[launch.nation], launch.nation == SCUDS
    if scud and theatre.before_play() and fired >= PRE_GAME_SCUDS:
        return Fault(f"only {PRE_GAME_SCUDS} SCUDs may be fired before play", sections=(theatre.section,))
    stock = missiles.stock(launch.nation)
    message = f"the nation has had {stock} {'SCUD' if scud else 'cruise missile'} points, and has none left"
    basis = ("packets",) * (launch.nation == "us")
    return Fault(message, sections=("13.2" if scud else "13.1",), rests_on=basis) if fired >= stock else None
