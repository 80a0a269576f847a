"""Whether and when units arrive (7.1, 7.5, 15.2 to 15.4, 15.13, 15.17, 16.2.2)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.findings import Verdict
from enforcement.rules import Fault, Rules
from enforcement.rulesets.next_war_korea.arrivals import CUPS, NEVER, Arrival, Arrivals, Entering
from enforcement.rulesets.next_war_korea.exchanges import SPARES, twin
from enforcement.rulesets.next_war_korea.politics import NATIONS, Politics, level_needed
from enforcement.rulesets.next_war_korea.terms import (
    ALLIED,
    FULL_INTERVENTION,
    text,
)
from enforcement.rulesets.next_war_korea.theatre import Theatre

if TYPE_CHECKING:
    from enforcement.referee import Referee

OPTIONAL_AIRCRAFT = {
    "F-35C": ("f-35c", "15.2"),
    "F-35A": ("rok-f-35", "15.3"),
    "AH-64": ("rok-ah-64", "15.4"),
    "J-15": ("prc-carriers", "15.13"),
}
"""Each one's option and section."""
REPLACED = {"F-35C": ("usn", "F/A-18"), "F-35A": ("rok", "F-4D"), "AH-64": ("rok", "AH-1")}
"""The service, and the type that gives way."""
FIGHTERS_A_WING = 3

rules = Rules()


@rules.add("setup.late", on=Entering, sections="16.0", verdict="irregular")
def is_set_up_in_time(referee: Referee, entering: Entering) -> str | None:
    """Set-up that goes on after the click, before anything is played, is noted once."""
    arrivals = referee[Arrivals]
    is_late = not arrivals.entered and arrivals.is_set_up_late(entering.units[0], entering.source)
    return (
        "the tracker had left the set-up, so finishing it needs the opponent's consent" if is_late else None
    )


@rules.add("arrival.coalition", on=Arrival, sections="15.17 7.5", rests_on=("coalition",))
def needs_the_broad_coalition(referee: Referee, arrival: Arrival) -> str | None:
    """The French and the further Commonwealth units come only under option 15.17."""
    if "coalition" not in arrival.unit.words:
        return None
    chosen = referee[Theatre].uses("coalition") or referee[Politics].chosen_later("coalition")
    return None if chosen else "the optional rule for a broad coalition is not in force"


@rules.add("arrival.option", on=Arrival, sections="15.2 15.3 15.4 15.13")
def needs_its_option(referee: Referee, arrival: Arrival) -> Fault | None:
    """An optional aircraft comes in only under its optional rule."""
    if "optional" not in arrival.unit.words:
        return None
    if (model := text(arrival.unit, "model")) not in OPTIONAL_AIRCRAFT:
        return Fault("no rule of the booklet brings this optional unit in", "unverifiable", ("18.1.7",))
    option, section = OPTIONAL_AIRCRAFT[model]
    unchosen = Fault("its optional rule is not in force", sections=(section,))
    return None if referee[Theatre].uses(option) or referee[Politics].chosen_later(option) else unchosen


@rules.add("arrival.replaces", on=Arrival, sections="15.2 15.3 15.4")
def takes_anothers_place(referee: Referee, arrival: Arrival) -> Fault | None:
    """The ROK's F-35s and AH-64s replace its F-4Ds and AH-1s, and an F-35C one F/A-18 of a carrier wing."""
    arrivals, unit, model = referee[Arrivals], arrival.unit, text(arrival.unit, "model")
    if "optional" not in unit.words or model not in REPLACED:
        return None
    service, old = REPLACED[model]
    fleet = [it for it in referee[Theatre].of_type[unit.type] if service in it.words]
    olds = [it for it in fleet if text(it, "model").startswith(old) and it in arrivals.planned]
    news = [it for it in fleet if text(it, "model") == model]
    kept, sections = sum(not arrivals.is_waiting(it) for it in olds), (OPTIONAL_AIRCRAFT[model][1],)
    earlier = arrivals.rank(unit, news)
    if service == "rok":
        over = kept and not earlier
    else:
        places = sum(arrivals.scheduled(it) <= referee[Theatre].reinforcing_turn() for it in olds)
        if earlier >= places // FIGHTERS_A_WING:
            return Fault(
                "each carrier wing may have one F-35C, and no wing is left for it", sections=sections
            )
        over = kept + earlier >= places
    return (
        Fault(f"the {old} units that it replaces are still in play", "irregular", sections) if over else None
    )


@rules.add("arrival.level", on=Arrival, sections="16.2.2 16.2.2.1 16.2.2.3 16.2.2.4 16.2.2.5 16.2.4 7.1.5")
def waits_for_intervention(referee: Referee, arrival: Arrival) -> Fault | None:
    """Ships and aircraft need intervention level 2, marines and paratroops 3, and other forces 4."""
    unit, theatre, politics = arrival.unit, referee[Theatre], referee[Politics]
    verdict: Verdict = "illegal" if politics.is_recorded() else "unverifiable"
    regular = (
        unit.faction == "dprk" and str(arrival.source).endswith("reinforcements") and "pmtu" not in unit.words
    )
    if regular and theatre.advanced and not politics.level("prc"):
        return Fault("DPRK regulars do not arrive while China is at level 0", verdict, (theatre.section,))
    if unit.faction not in NATIONS:
        return None
    if not theatre.advanced and unit.side == ALLIED and (unit.faction == "cw" or politics.provoked):
        return None
    level, needed = politics.level(unit.faction), level_needed(unit)
    if level >= needed or (level and not theatre.advanced and unit.faction != "jp"):
        return None
    if politics.chosen_later(unit.faction):
        return None
    section = "7.1.5" if unit.faction == "jp" and unit.kind == "unit" else f"16.2.2.{needed + 1}"
    return Fault(f"it needs intervention level {needed}, and its nation is at {level}", verdict, (section,))


@rules.add("arrival.turn", on=Arrival, sections="7.1.1 7.1.2.1 7.1.3.1 7.5 3.5 15.14", rests_on=("counters",))
def waits_for_its_turn(referee: Referee, arrival: Arrival) -> Fault | None:
    """A reinforcement comes no sooner than its schedule says. Aircraft of a type are interchangeable."""
    arrivals, unit, theatre = referee[Arrivals], arrival.unit, referee[Theatre]
    if arrival.source in CUPS or "optional" in unit.words or not isinstance(arrival.source, str):
        return None
    if arrival.source == SPARES and not twin(referee.game, unit):
        return None
    due = arrivals.due(unit)
    if due <= theatre.reinforcing_turn():
        return None
    message = (
        "the scenario does not bring it in" if due >= NEVER else f"it is not due until the end of turn {due}"
    )
    if (
        unit.faction == "jp"
        and referee.state.start.has_past
        and referee[Politics].level("jp") == FULL_INTERVENTION
    ):
        return Fault(f"{message}, unless a missile hit Japan before the log", "unverifiable", ("13.3.2",))
    basis = ("packets",) * bool(text(unit, "packet")) + ("coalition",) * ("coalition" in unit.words)
    return Fault(message, sections=(theatre.section, "7.1.1"), rests_on=basis)


@rules.add("arrival.draw", on=Arrival, sections="7.1.2 7.1.3.2")
def draws_no_more(referee: Referee, arrival: Arrival) -> Fault | None:
    """No more reserves are drawn from a cup than the schedule has released."""
    arrivals, cup = referee[Arrivals], arrival.source
    if not isinstance(cup, str) or cup not in CUPS:
        return None
    drawn = arrivals.rank(arrival.unit, (unit for unit, it in arrivals.planned.items() if it.place == cup))
    if drawn < (allowed := arrivals.draws(cup)):
        return None
    message = f"it is draw {drawn + 1} from the {referee.game.place_name(cup)}, and {allowed} are due by now"
    return Fault(
        message, sections=(referee[Theatre].section, "7.1.2" if arrival.side == ALLIED else "7.1.3.2")
    )
