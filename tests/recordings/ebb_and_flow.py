"""Plays the Ebb & Flow fixture logs in real VASSAL: `PYTHONPATH=tests python -m recordings.ebb_and_flow`.

Turn 1 is overcast: the Communists have 6 MP (12 in column) and a 1R shift, and the UN has 8 MP.
"""

from pathlib import Path

from support.vassal import Play

from gamecore.folder import BUNDLED

LOGS = Path(__file__).parents[1] / "fixtures" / "logs" / "ebb-and-flow"
CLEAN, SLIPS = LOGS / "clean.vlog", LOGS / "slips.vlog"
FOULS = BUNDLED / "ebb-and-flow" / "examples" / "fouls.vlog"
IMJIN = ["c-190", "c-191", "c-192"]


def close_up(play):
    play.move(IMJIN, "2016")
    play.move("c-189", "2115")
    play.move("c-187", "2114", "2214")
    play.move("c-179", "2313")
    play.move(["c-59", "c-79"], "2413")
    play.move("c-181", "1511")  # Seven clear and town hexes, in column.
    play.move("nk-1", "4013")


def cross_the_imjin(play):
    # 16 against 4 is +10; rough 1L, river 1L and overcast 1R make it +5, where a 2 gives 1/2.
    play.attack([*IMJIN, "c-189"], "cw-29", 2)


def overrun_the_philippines(play):
    # 8 against 1 is +5, and +10 when overcast, where a 3 gives 1/2.
    play.attack(["c-187", "c-179"], "philippine", 3)
    play.lose_step("c-187", "c-179")
    play.eliminate("philippine")


def counter_attack(play):
    # 10 against 8 is +2, and +1 into rough, where a 1 gives 1/1.
    play.attack(["us-25", "turkish"], "c-59", 1)
    play.lose_step("us-25", "c-59")


def end_the_turn(play):
    play.next_phase(until="weather")
    play.roll("weather", 5)
    play.next_phase()


def clean(play):
    close_up(play)
    play.next_phase()
    cross_the_imjin(play)
    play.lose_step("c-190", "c-191", "cw-29")
    play.move("cw-29", "2216")  # Due south is in the zone of 2016.
    play.move("c-189", "2116")
    overrun_the_philippines(play)
    play.move("c-179", "2314")
    play.next_phase(until="un-first")
    play.switch_side("un")
    play.move(["us-1cav", "greek", "thai"], "2218")
    play.move("rok-2", "3021", "3020")
    play.move("us-187", "2321")
    play.move("cw-27", "2816")
    play.next_phase()
    counter_attack(play)
    play.next_phase()
    play.regain_step("us-25")
    end_the_turn(play)


def fouls(play):
    play.move("c-115", "3212")  # Foul: it may not move on turn 1.
    play.move("c-45", "1915")  # Foul: North Koreans are there.
    play.move("c-194", "1916")  # Foul: a fourth division.
    play.move("c-118", "3015")  # Foul: every way passes a UN zone of control.
    play.move("nk-17", "1917")
    close_up(play)
    play.next_phase()
    play.attack(["nk-17", "c-192"], "rok-1", 4)  # Foul: both nations in one attack.
    play.lose_step("nk-17", "c-192", "rok-1")
    # 12 against 4 is +5; rough 1L, river 1L and overcast 1R make it +4, where a 2 gives 1/2.
    play.attack(["c-190", "c-191", "c-189"], "cw-29", 2)
    play.lose_step("c-190")  # Foul: the human wave costs a second step.
    play.lose_step("cw-29")
    play.move("cw-29", "2216")
    play.move("c-189", "2116")
    overrun_the_philippines(play)
    play.move("c-179", "2213")  # Foul: not the hex that was attacked.
    play.next_phase(until="un-first")
    play.switch_side("un")
    play.move(["us-1cav", "greek", "thai"], "2218")
    play.move("rok-2", "3417")  # Foul: seven hexes, the last rough, on 8 MP.
    play.move("cw-27", "2816")
    play.next_phase()
    counter_attack(play)
    play.next_phase()
    play.regain_step("cw-29")  # Foul: only divisions take replacements.
    end_the_turn(play)


def slips(play):
    play.move("c-118", "3015")  # Illegal, but undone.
    play.undo()
    close_up(play)
    play.move("c-58", "2813", "2814", "2713", "2714")  # Out and back again, which is a take-back.
    play.next_phase()
    play.roll("combat", 2)  # Nobody was declared.
    play.lose_step("c-190", "c-191", "cw-29")
    play.move("cw-29", "2216")
    play.move("c-189", "2116")
    overrun_the_philippines(play)
    play.move("c-179", "2314")
    play.next_phase(until="un-first")
    play.switch_side("un")
    play.move("rok-2", "3417")  # Foul, to show that the audit has recovered.
    play.next_phase()
    play.attack(["us-25", "turkish"], "c-59", 6)
    play.undo()
    play.roll("combat", 1)
    play.lose_step("us-25", "c-59")
    end_the_turn(play)


def record(script, log):
    with Play("ebb-and-flow") as play:
        log.unlink(missing_ok=True)
        play.start("historical", "communist", log)
        script(play)
        play.end_log()


if __name__ == "__main__":
    for script, log in ((clean, CLEAN), (fouls, FOULS), (slips, SLIPS)):
        record(script, log)
