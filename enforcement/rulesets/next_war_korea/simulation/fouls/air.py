"""Fouls with aircraft and missiles."""

from enforcement.events import Declaration, ValueChange
from enforcement.rulesets.next_war_korea.air import rating
from enforcement.rulesets.next_war_korea.air_points import AirTracks
from enforcement.rulesets.next_war_korea.arrivals import Arrivals
from enforcement.rulesets.next_war_korea.close_support import CloseSupport
from enforcement.rulesets.next_war_korea.missiles import SCUDS
from enforcement.rulesets.next_war_korea.simulation.fouls.plots import (
    ADVANCED,
    BATTLE,
    LONG,
    STANDARD,
    Plots,
    Plotter,
)
from enforcement.rulesets.next_war_korea.simulation.staff import drag, order
from enforcement.rulesets.next_war_korea.terms import ALLIED, NON_ALLIED, text
from gamecore.hexgrid import members

plots = Plots()


@plots.add("air.points", "after strike", scenarios=STANDARD)
def take_too_many_points(it: Plotter) -> None:
    if it.phase == "air-naval":
        it.cheat([ValueChange(f"air-{it.side}", it.referee[AirTracks].most_points(it.side) + 1)])


@plots.add("air.awacs", "after strike", scenarios=ADVANCED)
def claim_the_awacs_advantage(it: Plotter) -> None:
    it.cheat([ValueChange("awacs", -1)] * (it.side == NON_ALLIED))


@plots.add("air.defences", "after strike", scenarios=ADVANCED, last_turn=1)
def raise_the_defences(it: Plotter) -> None:
    if (it.phase, it.side) == ("pre-game", ALLIED):
        it.plant(ValueChange("sam-allied", it.track("sam-allied") + 1))


@plots.add("air.base", "after reorganize", scenarios=ADVANCED)
def base_on_a_carrier(it: Plotter) -> None:
    it.cheat(drag(aircraft, "carrier-air") for aircraft in it.in_play(it.side, "usaf"))


@plots.add("air.rebase", "after attack", scenarios=ADVANCED)
def rebase_in_mid_turn(it: Plotter) -> None:
    it.cheat(drag(aircraft, "japan-air") for aircraft in it.in_box("rok-air", it.side, "usaf"))


@plots.add("air.helicopter", "after reinforce", "move", scenarios=LONG, last_turn=6)
def land_in_a_field(it: Plotter) -> None:
    """It first arrives in Japan."""
    if it.phase == "reinforcement":
        for helicopter in [unit for unit in it.referee[Arrivals].entered if unit.type == "helicopter"]:
            it.muster.bring(helicopter, ["japan"])
        return
    fields = it.some(members(it.theatre.sites.home[ALLIED] & it.state.occupied[ALLIED]), 3)
    it.cheat(drag(unit, hex) for unit in it.in_box("japan", it.side, "helicopter") for hex in fields)


@plots.add("air.range", "after reorganize", "strike", scenarios=ADVANCED)
def fly_too_far(it: Plotter) -> None:
    """It first rebases to Guam."""
    mediums = [unit for unit in it.in_play(it.side, "usaf") if text(unit, "reach") == "M"]
    if it.phase == "reorganization":
        it.move(mediums[:1], "guam-air")
    else:
        it.cheat(order("mission", [aircraft], "escort") for aircraft in mediums)


@plots.add("air.coordination", "strike", scenarios=ADVANCED, choices={"jp": 2, "cw": 2, "ru": 2})
def fly_with_strangers(it: Plotter) -> None:
    leaders = {aircraft.faction: aircraft for aircraft in it.air.ready(it.side, "strike")}
    if it.phase != "pre-game" and (mixed := [unit for nation, unit in leaders.items() if nation != "us"]):
        it.cheat([order("mission", mixed, "strike")])


@plots.add("air.close-support", BATTLE, scenarios=ADVANCED, choices={"option-own-support": 1})
def support_other_troops(it: Plotter) -> None:
    it.cheat(order("mission", [unit], "close-support") for unit in it.air.ready(ALLIED, "us", "strike")[:1])


def _drop_in_the_south(it: Plotter) -> None:
    rear = it.state.ground.spread(it.state.occupied[ALLIED] & it.game.board.regions["deep-south"], "attack")
    for unit in it.lift.passengers(NON_ALLIED, "paradrop"):
        it.smuggle(unit, "paradrop", it.pick(members(rear & ~it.state.occupied[ALLIED])), or_carry=True)


@plots.add("air.half-rating", "move", BATTLE, scenarios=ADVANCED)
def round_a_half_up(it: Plotter) -> None:
    """For paratroops far in the south, where no other support could explain the modifier."""
    if not it.attack:
        _drop_in_the_south(it)
        return
    halves = [unit for unit in it.air.ready(NON_ALLIED) if rating(unit, "support") % 1]
    modifier = -1 if it.attack.side == NON_ALLIED else 1
    # A log does not show a track that is set to the value that it has.
    if halves and it.track("support") != modifier and not it.referee[CloseSupport].others_in_reach(it.attack):
        it.air.fly(halves[:1], "close-support")
        it.set("support", modifier)
        it.blame_the_next_step()


@plots.add("air.weasel", "strike", scenarios=ADVANCED)
def strike_with_a_cobra(it: Plotter) -> None:
    it.cheat(order("weasel", [cobra]) for cobra in it.on_map(it.side, "usmc", "helicopter"))


@plots.add("air.first-turn", "strike", scenarios=("tactical-surprise",), last_turn=1)
def fly_from_japan_at_once(it: Plotter) -> None:
    if it.phase != "pre-game":
        it.cheat(order("mission", [aircraft], "escort") for aircraft in it.in_box("japan-air", it.side))


@plots.add("missile.launcher", "after strike", scenarios=ADVANCED)
def fire_twice(it: Plotter) -> None:
    if it.phase != "pre-game":
        it.cheat(order("cruise", [ship], "korea") for ship in it.in_play(it.side, "us", "warship"))


@plots.add("missile.points", "strike", scenarios=ADVANCED)
def fire_more_than_there_are(it: Plotter) -> None:
    shots = it.air.points_left(SCUDS) + 1 if it.side == NON_ALLIED else 0
    it.overdo(Declaration("scud", (), "korea") for _ in range(shots))
