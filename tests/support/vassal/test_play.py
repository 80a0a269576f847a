from support import awkward
from support.awkward import bare
from support.vassal import Play, needs_vassal
from support.vassal.play import PASSWORD

from enforcement.events import Declaration, Move, PhaseChange, Roll, StatusChange, StepChange, ValueChange
from enforcement.readers.vassal_log import read_log
from gamecore.vassal.container import SavedGame


@needs_vassal
def test_two_players_play_by_post(tmp_path):
    first, second = tmp_path / "1.vlog", tmp_path / "2.vlog"
    with Play(awkward.FOLDER) as play:
        play.start("start", "blue", first)
        play.move(["b1", "b2"], "0400", "reserve")
        play.declare("fire", "b3", choice="far|away")
        play.attack("b3", "r2", 7)
        play.lose_step("r2")
        play.toggle("spent", "b3")
        play.set("vp", 4)
        play.next_phase()
        play.hand_over("red", second)
        play.place("spare", "0503")
        play.place("smoke", "0203")
        play.draw("cup", "chit-b", "0101")
        play.roll("sky-2", 2, 1)
        play.set("sky-state", "007")
        play.declare("bid", choice="1")
        play.eliminate("r2")
        play.previous_phase()
        play.end_log()
    at = play.game.place
    logs = {"blue": read_log(first, play.game), "red": read_log(second, play.game)}
    for side, log in logs.items():
        assert {event.actor for event in log.events} <= {side, ""}
        for event in log.events:
            event.actor = ""
    assert bare(logs["blue"].events) == [
        Move(("b1", "b2"), at("0400")),
        Move(("b1", "b2"), "reserve"),
        Declaration("fire", ("b3",), "far|away"),
        Declaration("attacker", ("b3",)),
        Declaration("target", ("r2",)),
        Roll("combat", (7,)),
        StepChange("r2", 1),
        StatusChange("b3", "spent", True),
        ValueChange("vp", 4),
        PhaseChange(1),
    ]
    assert bare(logs["red"].events) == [
        Move(("spare",), at("0503")),
        Move(("chit-b",), at("0101")),
        Roll("sky-2", (2, 1)),
        ValueChange("sky-state", "007"),
        Declaration("bid", (), "1"),
        Move(("r2",), "dead"),
        PhaseChange(0),
    ]
    assert PASSWORD in "".join(SavedGame(second).text())
    assert PASSWORD not in repr(logs["red"].events)
