"""Plays the fixture logs in real VASSAL: `PYTHONPATH=tests python -m recordings.dragon_hermit_kingdom`.

Both are turn 1 of the quick start. One has the fouls marked here.
"""

from pathlib import Path

from support.vassal import Play

LOGS = Path(__file__).parents[1] / "fixtures" / "logs" / "dragon-hermit-kingdom"
CLEAN, FOULS = LOGS / "clean.vlog", LOGS / "fouls.vlog"


def strike(play, striker, hex, target, die):
    play.move(striker, hex)
    play.declare("target", target)
    play.roll("strike", die)


def go_home(play, aircraft, base):
    play.move(aircraft, base)
    play.toggle("flown", aircraft)


def communist_strikes(play, fouls):
    strike(play, "nk-strike-1", "1017", "rok-mech-8", 1)  # 1, +1 for the city, +1 for a SAM: a hit on 3.
    play.lose_step("rok-mech-8")
    go_home(play, "nk-strike-1", "0616")
    play.declare("attacker", "nk-kangdong")
    play.declare("target", "rok-mech-capital")
    play.roll("strike", 4)
    if fouls:
        play.lose_step("rok-mech-capital")  # Foul: the guns needed a 3.
    strike(play, "prc-ssm-1", "0919", "rok-mech-26", 2)  # 2, +1 for a SAM: a hit on 3.
    play.lose_step("rok-mech-26")
    play.eliminate("prc-ssm-1")
    play.move("nk-strike-3", "1118")
    play.move("rok-strike-1", "1118")  # No roll is needed against North Korean aircraft.
    play.roll("communist", 3)  # 3 + 2 - 1 for a SAM.
    play.roll("free-world", 3)  # 3 + 4.
    play.eliminate("nk-strike-3")
    go_home(play, "rok-strike-1", "0920")
    if fouls:
        strike(play, "nk-fighter-1", "0919", "rok-mech-26", 6)  # Foul: fighters cannot strike.
        go_home(play, "nk-fighter-1", "0615")


def communist_moves(play, fouls):
    play.move(["nk-navy-1", "nk-asm-1"], "1115")
    play.roll("submarine", 3, 3)
    play.move("prc-78", "0415")
    play.toggle("afloat", "prc-marine")
    play.move("prc-marine", "0521")
    play.declare("assault", "prc-airborne")
    play.move("prc-airborne", "1220")
    play.eliminate("prc-helo-1")
    play.roll("mission", 5)  # Less 2 for THAAD: a safe landing.
    play.move("nk-vii", "0917")
    if fouls:
        play.move("prc-79", "0817")  # Foul: six hexes and three rivers on 5 MP.
        play.move("nk-xi", "0917")  # Foul: a fifth unit.


def communist_turn(play, fouls):
    play.declare("commando", "nk-sf-1", choice="occupy position")
    play.move("nk-sf-1", "1022")
    play.roll("mission", 3)  # +1 for a major insertion: a success.
    play.next_phase()
    communist_strikes(play, fouls)
    play.next_phase()
    communist_moves(play, fouls)
    play.next_phase()
    # 78 against 10 is 600%; the city shifts 2L, cyberwar 1R and the tunnels cancel the river. A 2 at 500% is
    # DR.
    play.declare("cyberwar", "prc-cyber")
    play.attack(["nk-v", "nk-425", "nk-806", "nk-i", "nk-108"], "rok-mech-8", 2)
    play.move(["rok-mech-8", "rok-sf-7"], "1118")
    play.move("nk-425", "1017")
    if fouls:
        play.move("nk-i", "1017")  # Foul: infantry does not advance after a retreat.
    play.next_phase()
    play.move("prc-marine", "0921")
    play.toggle("afloat", "prc-marine")
    play.next_phase()
    play.send("next-turn", "nk-strike-3", "prc-ssm-1", "prc-helo-1")
    play.next_phase(until="free-world-strike")


def free_world_turn(play, fouls):
    play.move("us-bomber-1", "0617")
    play.declare("bomb", "us-bomber-1", choice="factory")
    play.roll("strike", 3)  # +1 for the city: a hit on 5.
    play.place("factory-hit", "0617")
    go_home(play, "us-bomber-1", "guam")
    play.move("us-strike-1", "0616")
    play.roll("interception", 6, 5)  # Less 4, against the five hexes from 0215.
    play.move("prc-fighter-1", "0616")
    play.roll("free-world", 5)
    play.roll("communist", 2)
    play.eliminate("prc-fighter-1")
    play.declare("bomb", "us-strike-1", choice="special target")
    play.roll("strike", 5)
    go_home(play, "us-strike-1", "1019")
    play.next_phase()
    play.move("us-2", "0920")
    play.move(["rok-navy-1", "rok-asm-1"], "1124")
    if fouls:
        play.move("rok-ii", "1421")  # Foul: it is due on turn 2.
    play.next_phase()
    play.move("rok-helo-1", "0921")
    play.attack(["us-2"], "prc-marine", 3)  # 16 against 4 is 400%, and 500% with the helicopter: DE.
    play.eliminate("prc-marine")
    play.move("us-2", "0921")
    go_home(play, "rok-helo-1", "1119")
    play.next_phase(until="free-world-replace")
    if fouls:
        play.regain_step("rok-mech-26")  # Foul: it is in an enemy zone of control.
    play.next_phase(until="administration")


def record(log, fouls, screenshot=None):
    with Play("dragon-hermit-kingdom") as play:
        log.parent.mkdir(exist_ok=True)
        log.unlink(missing_ok=True)
        play.start("quick", "free-world", log)
        play.set("sub-advantage", "on")
        play.switch_side("communist")
        communist_turn(play, fouls)
        if screenshot:
            play.screenshot(screenshot, around="0918", zoom=0.8)
        play.switch_side("free-world")
        free_world_turn(play, fouls)
        play.end_log()


if __name__ == "__main__":
    record(CLEAN, fouls=False)
    record(FOULS, fouls=True)
