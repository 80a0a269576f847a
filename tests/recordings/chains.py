"""Plays a game of Ebb & Flow by email in real VASSAL: `PYTHONPATH=tests python -m recordings.chains`.

first, second, third and fourth are the clean game of `recordings.ebb_and_flow`, cut in mid-battle twice.
Each of the others is another way in which a player might have gone on from one of them.
"""

from pathlib import Path

from recordings import ebb_and_flow as game
from support.vassal import Play

LOGS = Path(__file__).parents[1] / "fixtures" / "logs" / "chains"
NAMES = "first", "second", "third", "fourth", "reroll", "gap", "appended", "meddling"
FIRST, SECOND, THIRD, FOURTH, REROLL, GAP, APPENDED, MEDDLING = (LOGS / f"{name}.vlog" for name in NAMES)
SAVE = LOGS / "after-third.vsav"


def retreat(play):
    play.lose_step("cw-29")
    play.move("cw-29", "2216")


def un_moves(play):
    play.move(["us-1cav", "greek", "thai"], "2218")
    play.move("rok-2", "3021", "3020")
    play.move("us-187", "2321")
    play.move("cw-27", "2816")
    play.next_phase()


def record(play):
    play.start("historical", "communist", FIRST)
    game.close_up(play)
    play.next_phase()
    game.cross_the_imjin(play)
    play.lose_step("c-190", "c-191")

    play.hand_over("un", SECOND)
    retreat(play)
    play.end_log()

    # The log is begun before stepping through the opponent's, so it holds those steps too.
    play.vassal.load(FIRST, side="UN")
    play.begin_log(APPENDED)
    play.vassal.step_to_end()
    retreat(play)
    play.end_log()

    play.load(SECOND, "communist", REROLL)
    play.move("c-189", "2116")
    play.attack(["c-187", "c-179"], "philippine", 6)
    play.end_log()

    play.load(SECOND, "communist", THIRD)
    play.move("c-189", "2116")
    game.overrun_the_philippines(play)
    play.move("c-179", "2314")
    play.next_phase(until="un-first")
    play.end_log()
    play.vassal.save(SAVE)

    play.load(THIRD, "un", FOURTH)
    un_moves(play)
    game.counter_attack(play)
    play.next_phase()
    play.regain_step("us-25")
    game.end_the_turn(play)
    play.end_log()

    play.load(THIRD, "un")
    play.move("rok-2", "3021")
    play.regain_step("cw-29")
    play.begin_log(GAP)
    play.move("cw-27", "2816")
    play.end_log()

    play.load(THIRD, "un", MEDDLING)
    play.move("cw-27", "2816")
    play.move("c-181", "1510")
    play.vassal.chat("* Combat roll: 6")
    play.vassal.chat("<b>=SUM(A1)</b>")
    play.roll("combat", 1)
    play.undo()
    play.end_log()


if __name__ == "__main__":
    LOGS.mkdir(exist_ok=True)
    for old in LOGS.iterdir():
        old.unlink()
    with Play("ebb-and-flow") as playing:
        record(playing)
