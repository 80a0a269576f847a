"""Plays the fixture log in real VASSAL: `PYTHONPATH=tests python -m recordings.korean_war_1950`.

It runs from the invasion to the first month's air missions. ROK units have no zones on turn 1. The Communists
begin with 14 supply points, tanks at 6 and artillery at 5.
"""

from pathlib import Path

from support.vassal import Play

LOG = Path(__file__).parents[1] / "fixtures" / "logs" / "korean-war-1950" / "fouls.vlog"


def attack(play, unit, chit, hex):
    play.declare("attack", unit)
    play.draw(f"{chit.partition('-')[0]}-cup", chit, hex)


def communist_turn(play):
    play.move("nk-10", "1733")  # Strategic movement, by rail.
    play.toggle("spent", "nk-10")
    play.next_phase()

    play.toggle("spent", "nk-i", "nk-4", "nk-6", "nk-1", "nk-105")
    play.toggle("spent", "nk-13")  # Foul: a fifth unit.
    play.move("nk-4", "2236")
    attack(play, "nk-4", "hasty-4", "2237")
    attack(play, "nk-6", "deliberate-1", "1937")
    play.move("nk-1", "2036")

    # 6 + 2 (artillery) = 8 against 5 + 1 (town) = 6: two losses.
    play.declare("fight", "hasty-4")
    play.declare("call", "nk-4", choice="artillery")
    play.roll("attack-d10", 6)
    play.roll("defence-d6", 5)
    play.move("rok-7", "2238", "2338")
    play.toggle("spent", "rok-7")
    play.toggle("disrupted", "rok-7")
    play.draw("snafu-cup", "un-ammo-short-1", "drawn")
    play.toggle("ammo-short", "rok-7")
    play.move("nk-4", "2237", "2238")
    play.send("hasty-cup", "hasty-4")

    # Foul: 4 + 2 (chit) = 6 against 2 + 1 (town) = 3 is three losses, and the UN absorbs one.
    play.declare("fight", "deliberate-1")
    play.roll("attack-d6", 4)
    play.roll("defence-d6", 2)
    play.set("un-replacements", 1)
    play.send("deliberate-cup", "deliberate-1")
    play.toggle("spent", "nk-i")
    play.set("communist-supply", 13)

    play.toggle("spent", "nk-ii", "nk-12")
    play.move("nk-12", "3340")  # Foul: far beyond 5 MP and the bonus.
    play.next_phase()
    play.toggle("ooc", "nk-12")
    play.next_phase()
    play.toggle("spent", "nk-4", "nk-6", "nk-1", "nk-105", "nk-13", "nk-10")


def un_turn(play):
    play.next_phase()
    play.move("rok-3", "2447", "2344")
    play.toggle("spent", "rok-3")
    play.next_phase()
    play.toggle("spent", "rok-army", "rok-cap")
    attack(play, "rok-cap", "meeting-2", "2238")
    play.roll("attack-d10", 5)  # Foul: the chit says D6.
    play.roll("defence-d6", 4)
    play.set("communist-replacements", 3)
    play.send("meeting-cup", "meeting-2")
    play.move("rok-army", "2241")


def new_month(play):
    play.next_phase(until="r2")
    play.draw("communist-objectives", "communist-objective-5", "2239")
    play.next_phase()
    play.roll("d6", 4)
    play.set("weather", "rain")
    play.next_phase(until="m3")
    play.toggle("spent", "rok-army")  # Foul: the UN takes its 22 points, and pays nothing for this.
    play.set("un-supply", 26)
    play.set("communist-supply", 31)
    play.next_phase()
    play.move("b-29-1", "un-available")
    play.next_phase(until="m6")
    play.move("b-29-1", "un-strategic")
    play.next_phase(until="m8")
    play.declare("fly", "b-29-1")
    play.roll("d6", 3)  # 5, less 1 for long range and 1 for rain.
    play.set("communist-infrastructure", 17)
    play.next_phase()


def script(play, log=LOG):
    play.start("invasion", "communist", log=log)
    communist_turn(play)
    play.switch_side("un")
    un_turn(play)
    new_month(play)


if __name__ == "__main__":
    LOG.parent.mkdir(exist_ok=True)
    LOG.unlink(missing_ok=True)
    with Play("korean-war-1950") as vassal:
        script(vassal)
        vassal.end_log()
