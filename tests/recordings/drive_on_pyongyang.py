"""Plays the Drive on Pyongyang fixture logs in real VASSAL.

Run `PYTHONPATH=tests python -m recordings.drive_on_pyongyang`. The Cease Fire Line halves every Coalition
attack of turn 1.
"""

from pathlib import Path

from support.vassal import Play

LOGS = Path(__file__).parents[1] / "fixtures" / "logs" / "drive-on-pyongyang"
MARINES = ["marine-1", "marine-2", "marine-3", "stryker-1"]


def break_through(play):
    # 13 halved, and 3 for the helicopters, against 3 is 3:1. They envelop, so it is 5:1, where a 3 is DN.
    play.declare("netcentric")
    play.attack(["us-4", "us-3ac", "us-75", "us-6c"], "nk-13", 3)
    play.roll("dn", 2)
    play.move("nk-13", "2214")
    play.move("us-4", "2114")


def storm_the_hill(play):
    # 26 halved against 3 is 4:1, and 3:1 on a hill, where a 5 is DE.
    play.attack(["rok-5c", "rok-26", "rok-6c", "rok-30"], "nk-21", 5)
    play.eliminate("nk-21")
    play.move("rok-26", "2317")


def stall(play):
    # 8 halved against 3 on a hill is 1:2, where a 4 is AS. The failure costs 2.
    play.attack("rok-2c", "nk-1", 4)
    play.roll("mepp", 3)


def exploit(play):
    play.move("us-4", "2113")
    play.eliminate("scud-3")
    play.send("reserve", "us-mef")
    for brigade in MARINES:
        play.move(brigade, "1213")
    play.move("us-82", "1917")  # Beyond its 6 MP, so by road mode.


def counter_attack(play):
    # 2 doubled against 5 is 1:2, where a 6 is MX. The step costs 1 and the check 2.
    play.move("support-i", "2318")
    play.attack("nk-22", "rok-26", 6)
    play.eliminate("nk-22", "support-i")
    play.lose_step("rok-26")
    play.roll("mepp", 4)


def close_the_turn(play, points):
    play.switch_side("coalition")
    play.next_phase(until="closing")
    play.roll("mepp", 1)
    play.roll("mepp", 6)
    play.set("mepps", points)
    play.next_phase(until="coalition-first")
    play.move("mn-1", "1820")


def clean(play):
    break_through(play)
    storm_the_hill(play)
    stall(play)
    play.next_phase()
    exploit(play)
    play.next_phase()
    play.switch_side("north")
    play.move("nk-815", "2213")
    play.next_phase()
    counter_attack(play)
    play.next_phase()
    play.move("nk-105", "2012")
    play.declare("support", "us-101")
    play.attack(["nk-820", "nk-105"], "us-4", 4)  # 1:2, AS.
    close_the_turn(play, 190)  # 2 and 3 above, 1 and 3 for the sites, and 1 for time.


def fouls(play):
    break_through(play)
    play.move("us-75", "2114")  # Foul: only units with the arrow pursue.
    storm_the_hill(play)
    stall(play)
    play.next_phase()
    exploit(play)
    play.move("us-6c", "1616")  # Foul: it has attacked.
    play.move("us-10", "2424")  # Foul: ROK units are there.
    play.move("us-jsoc", "2219")  # Foul: too far, except by road mode, which may not end beside the enemy.
    play.eliminate("wmd-1")  # Foul: nobody has been near it.
    play.next_phase()
    play.switch_side("north")
    play.move("nk-24", "2207")  # Foul: three hexes on 2 MP.
    play.next_phase()
    counter_attack(play)
    play.next_phase()
    play.move("nk-815", "2212")  # Foul: only armor is in echelon.
    close_the_turn(play, 194)  # Foul: the sites are not paid for.


def optional(play):
    play.roll("events", 1)
    play.draw("north-cup", "targeting", "in-play")
    play.draw("coalition-cup", "more-allies", "in-play")
    for roll in (1, 4, 6):
        play.roll("allies", roll)
    play.roll("north-sf", 2)
    play.roll("coalition-sf", 2)
    play.next_phase()
    play.move("jp-htxb", "1528")  # Foul: a ROK brigade holds the port.
    play.move("us-82", "2708")  # An airborne move.
    play.next_phase()
    play.move("coalition-sf-1", "2510")
    play.declare("mission", "coalition-sf-1", choice="hunt")
    play.roll("mission", 5)
    play.eliminate("wmd-15")
    play.roll("sf-return", 2)
    # 12 halved, and 6 for the guns, against 6 is 2:1. The heavy strike makes it 3:1, where a 2 is DR.
    play.roll("naval", 6)
    play.declare("heavy-strike")
    play.attack(["rok-8c", "rok-2m"], "nk-5", 2)
    play.move(["nk-5", "nk-6"], "2624")
    play.next_phase(until="closing")
    play.roll("mepp", 1)
    play.roll("mepp", 1)
    play.set("mepps", 197)
    play.next_phase()
    play.move("nuclear-strike", "1714")
    play.roll("detonation", 3)  # A hit, with better targeting.
    play.roll("blast", 4)
    play.lose_step("us-1a")  # Foul: a 4 costs two steps.
    play.roll("response", 2)
    play.move("nuclear-response", "1814")
    play.roll("blast", 1)
    play.eliminate("nk-11")
    play.next_phase(until="coalition-second")


def record(script, log):
    with Play("drive-on-pyongyang") as play:
        log.unlink(missing_ok=True)
        play.start(*(("advanced", None) if script is optional else ("one-ready", "coalition")), log)
        script(play)
        play.end_log()


if __name__ == "__main__":
    for script in (clean, fouls, optional):
        record(script, LOGS / f"{script.__name__}.vlog")
