"""Where units are set up and arrive (2.2.1, 2.6.1, 7.0 to 7.3, 16.0 to 16.2)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.findings import Verdict
from enforcement.mechanics.control import Control
from enforcement.rules import Fault, Rules
from enforcement.rulesets.next_war_korea.arrivals import CUPS, Arrival, Arrivals
from enforcement.rulesets.next_war_korea.installations import DESTROYED, Installations
from enforcement.rulesets.next_war_korea.terms import (
    ALLIED,
    AT_SEA,
    ENEMY,
    is_motorized_regiment,
    on_foot,
    text,
)
from enforcement.rulesets.next_war_korea.theatre import Theatre, within
from gamecore.amounts import shown
from gamecore.hexgrid import HexSet, members
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

PORT_LIMIT, BUSAN_LIMIT = 2, 6
NEAR_DAEGU = 2
KOREAS = ("dprk", "rok")

rules = Rules()


def _setting_up(referee: Referee) -> bool:
    return referee[Theatre].before_play()


def _lost(referee: Referee, arrival: Arrival) -> bool:
    return referee.state.is_grave(arrival.places[0])


def held_by_enemy(referee: Referee, side: str, place: Place) -> bool:
    """Whether the log leaves no doubt of it. To arrive on top of the enemy takes no hex from him."""
    if not isinstance(place, int):
        return False
    first_there = referee.state.stacks.get(place, ())[:1]
    return any(it.side != side for it in first_there) or bool(
        referee[Control].certain(ENEMY[side], 1 << place)
    )


def _is_garrison(arrival: Arrival) -> bool:
    """A Korean unit, or the US forces that are in Korea from the start."""
    return arrival.unit.faction in KOREAS or (
        arrival.unit.faction == "us" and not text(arrival.unit, "packet")
    )


@rules.add("arrival.storm", on=Arrival, sections="7.3")
def keeps_out_of_storms(referee: Referee, arrival: Arrival) -> str | None:
    """In a storm nothing arrives in Korea, except at Hamhung."""
    place = arrival.places[0]
    in_korea = isinstance(place, int) or place == "busan"
    return (
        "nothing arrives in Korea in a storm"
        if in_korea and referee[Arrivals].in_a_storm() and not _setting_up(referee)
        else None
    )


@rules.add("arrival.nuclear", on=Arrival, sections="15.9")
def avoids_the_ruins(referee: Referee, arrival: Arrival) -> str | None:
    """After a nuclear strike nothing arrives in Busan."""
    ruined = arrival.places[0] == "busan" and referee[Theatre].uses("nuclear-strike")
    return "Busan has been destroyed" if ruined else None


@rules.add("setup.outpost", on=Arrival, sections="2.2.1", rests_on=("map",))
def guards_the_border(referee: Referee, arrival: Arrival) -> str | None:
    """A combat outpost goes in a friendly DMZ hex on the border, one to a hex."""
    theatre, place = referee[Theatre], arrival.places[0]
    sites = theatre.sites
    if arrival.unit.type != "outpost":
        return None
    if not within(sites.of["dmz"] & sites.of["border"] & sites.home[arrival.side], place):
        return "an outpost goes in a friendly DMZ hex on the border"
    first = next(unit for unit in theatre.friends(place, arrival.side) if unit.type == "outpost")
    return None if first is arrival.unit else "the hex already has an outpost"


def setup_area(referee: Referee, unit: Counter) -> tuple[HexSet, str]:
    """Where a garrison unit with no hex of its own sets up."""
    theatre, game = referee[Theatre], referee.game
    sites, home = theatre.sites, theatre.sites.home[unit.side]
    if unit.type == "outpost":
        return home & sites.of["dmz"] & sites.of["border"], "on the border"
    if unit.type == "helicopter":
        return home & sites.runways, "at a friendly airbase or airfield"
    if "naval" in unit.words:
        return home & sites.of["port"], "in a friendly port"
    if unit.faction == "us" and theatre.scenario != "extended-buildup":
        near = game.board.regions["daegu"]
        for _ in range(NEAR_DAEGU):
            near |= sum(
                1 << it for it in {other for hex in members(near) for other in game.grid.neighbours(hex)}
            )
        return near & home, f"within {NEAR_DAEGU} hexes of Daegu"
    return home & theatre.area, "in its own country, inside the play area"


@rules.add("setup.area", on=Arrival, sections="16.0 16.1 16.2", rests_on=("map",))
def sets_up_in_its_area(referee: Referee, arrival: Arrival) -> Fault | None:
    """A unit sets up in its own hex or, if it has none, where the scenario says."""
    unit, place, game = arrival.unit, arrival.places[0], referee.game
    sections = (referee[Theatre].section,)
    if not _setting_up(referee) or "air" in unit.words or _lost(referee, arrival):
        return None
    if arrival.source not in referee[Arrivals].waiting_boxes:
        if unit.type == "helicopter" and referee[Arrivals].rushed:
            return None
        return Fault(f"the scenario sets it up in {game.place_name(arrival.source)}", sections=sections)
    anywhere = unit.kind != "unit" or (
        unit.faction == "us" and referee[Theatre].scenario == "extended-buildup"
    )
    if not _is_garrison(arrival) or (place == "busan" and unit.side == ALLIED and anywhere):
        return None
    area, where = setup_area(referee, unit)
    if within(area, place) or (
        place == "hamhung" and unit.faction == "dprk" and not referee[Arrivals].rushed
    ):
        return None
    return Fault(f"it must set up {where}", sections=sections)


@rules.add("arrival.hex", on=Arrival, sections="7.1.2 7.1.2.1 7.1.3.1 7.1.3.2", rests_on=("counters",))
def musters_at_home(referee: Referee, arrival: Arrival) -> str | Fault | None:
    """A Korean reserve or reinforcement goes in its own hex, or next to it if that is crowded."""
    unit, place, game, theatre = arrival.unit, arrival.places[0], referee.game, referee[Theatre]
    home = game.place(text(unit, "home"))
    if unit.faction not in KOREAS or not home or _setting_up(referee) or _lost(referee, arrival):
        return None
    sections = ("7.1.2",) if unit.side == ALLIED else ("7.1.3.2",) if arrival.source in CUPS else ("7.1.3.1",)
    beside = isinstance(home, int) and isinstance(place, int) and game.grid.touch(home, place)
    name = game.place_name(home)
    if held_by_enemy(referee, unit.side, home):
        if unit.type == "hq" or "reserve" not in unit.words:
            return None
        if beside and within(theatre.sites.built_up, home):
            return Fault(
                f"it may muster beside {name} only while that is being cleared", "unverifiable", sections
            )
        return Fault(f"the enemy controls {name}, so it is eliminated", sections=sections)
    if place == home or (beside and theatre.friends(home, unit.side)):
        return None
    if unit.side != ALLIED and place == "hamhung" and referee[Arrivals].in_a_storm():
        return None
    sure = not isinstance(home, int) or referee[Control].certain(unit.side, 1 << home)
    return Fault(f"it must arrive in {name}", None if sure else "unverifiable", sections)


def _entry_points(referee: Referee, unit: Counter) -> tuple[HexSet, list[Place], str, str]:
    """The hexes and other places open to a foreign reinforcement, their name and the section."""
    theatre, game = referee[Theatre], referee.game
    sites, allied = theatre.sites, unit.side == ALLIED
    boxes: list[Place] = ["japan", "busan"] if allied else ["hamhung"]
    working = sites.of["port"] | ~theatre.marked("damage")  # At Wonsan a marker could be the port's.
    flies = unit.type == "helicopter" or (
        on_foot(unit) and "usmc" not in unit.words and unit.type != "marine"
    )
    boxes = [box for box in boxes if not flies or theatre.has_runway(box)]
    if unit.faction == "jp" and (theatre.advanced or not _setting_up(referee)) and unit.type != "helicopter":
        return 0, ["japan"], "in the Japan box", "7.1.5"
    if "naval" in unit.words:
        return sites.of["port"], [*boxes, *AT_SEA], "in a port, in Japan or at sea", "7.1.4.4"
    if unit.type == "helicopter":
        hexes, where, section = sites.runways & working, "at a working airbase or airfield", "7.1.4.3"
    elif on_foot(unit):
        hexes, where, section = sites.of["airbase"] & working, "at a working airbase", "7.1.4.2"
        hexes |= 0 if allied else game.board.regions["north-roads"]
    else:
        hexes, where, section = sites.of["port"], "in a port", "7.1.4.1"
        hexes |= sites.of["airbase"] & working if is_motorized_regiment(unit) else 0
        boxes += [] if allied else filter(None, [game.place("N2000")])
    if "usmc" in unit.words or unit.type == "marine":
        return hexes | sites.of["port"], [*boxes, *AT_SEA], f"{where}, in a port or at sea", "7.1.4.4"
    return hexes, boxes, where, section


@rules.add(
    "arrival.place",
    on=Arrival,
    sections="7.1.4 7.1.4.1 7.1.4.1.2 7.1.4.2 7.1.4.3 7.1.4.4 7.1.5",
    rests_on=("components",),
)
def lands_where_it_can(referee: Referee, arrival: Arrival) -> Fault | None:
    """Foreign vehicles land in ports, infantry at airbases and helicopters at airfields."""
    unit, place, theatre, game = arrival.unit, arrival.places[0], referee[Theatre], referee.game
    in_korea_already = _is_garrison(arrival) and (unit.type != "helicopter" or _setting_up(referee))
    from_a_box = arrival.source in referee[Arrivals].waiting_boxes
    if in_korea_already or "air" in unit.words or not from_a_box or _lost(referee, arrival):
        return None
    hexes, others, where, section = _entry_points(referee, unit)
    if place in others:
        return None
    if not within(hexes, place):
        edge = game.board.regions["south-roads" if unit.side == ALLIED else "north-roads"]
        if section == "7.1.4.1" and within(edge, place):
            return Fault("it may enter by road only if no port is open to it", "unverifiable", ("7.1.4.1.2",))
        return Fault(f"it must arrive {where}", sections=(section,))
    if held_by_enemy(referee, unit.side, place):
        return Fault("the enemy controls the hex", sections=("7.1.4",))
    if section != "7.1.4.4" and within(theatre.enemy_zones(unit.side), place):
        return Fault("the hex is in an enemy zone of control", sections=(section,), rests_on=("zones",))
    return None


def _by_sea(referee: Referee, arrival: Arrival) -> bool:
    unit, place = arrival.unit, arrival.places[0]
    port = place == "busan" or within(referee[Theatre].sites.of["port"], place)
    foreign = unit.kind == "unit" and not _is_garrison(arrival)
    return port and foreign and not on_foot(unit) and not _setting_up(referee)


@rules.add("arrival.port", on=Arrival, sections="7.1.4.1.1 Strike-Effects", rests_on=("counters",))
def fits_the_port(referee: Referee, arrival: Arrival) -> str | Fault | None:
    """A port lands 2 stacking points of reinforcements a turn, and Busan 6, less any damage by strikes."""
    if not _by_sea(referee, arrival):
        return None
    place, entered = arrival.places[0], list(referee[Arrivals].entered)
    so_far = entered[: entered.index(arrival.unit) + 1]
    shipped = (it for it in so_far if it.faction not in KOREAS and not on_foot(it))
    landed = referee[Theatre].points(it for it in shipped if referee.state.places.get(it) == place)
    limit = BUSAN_LIMIT if place == "busan" else PORT_LIMIT
    message = f"that makes {shown(landed)} stacking points landed there, and the limit is"
    if landed > limit:
        return Fault(f"{message} {limit}", sections=("7.1.4.1.1",))
    damage = referee[Installations].port_damage(place)
    limit = 0 if damage == DESTROYED else limit - damage
    # A Strike marker may only be waiting to be lifted, which the series rules govern.
    verdict: Verdict | None = None if damage == DESTROYED else "irregular"
    return Fault(f"{message} {limit} while the port is damaged", verdict) if landed > limit else None


@rules.add("arrival.busan", on=Arrival, sections="2.6.1", rests_on=("packets",))
def prefers_busan(referee: Referee, arrival: Arrival) -> str | None:
    """A US Army unit that comes by sea to any port but Busan lands a turn late."""
    elsewhere = "us-army" in arrival.unit.words and arrival.places[0] != "busan" and _by_sea(referee, arrival)
    if elsewhere and referee[Arrivals].due(arrival.unit) == referee[Theatre].reinforcing_turn():
        return "it is due this turn, so only Busan can take it now"
    return None
