"""The fouls that the simulator has to steer towards. `python -m tools.sweep ebb-and-flow` plants them all."""

import pytest
from support.records import game_named

from enforcement.simulator import NoOccasion, simulate
from tools.sweep import mistake


@pytest.mark.parametrize(
    "foul", ["sequence.first-turn", "victory.play-on", "interlude.return", "invasion.ashore"]
)
def test_a_rare_foul_is_planted_and_found_once(foul):
    assert mistake(game_named("ebb-and-flow"), 0, foul) == ""


def test_a_free_set_up_pins_no_unit():
    with pytest.raises(NoOccasion):
        simulate(game_named("ebb-and-flow"), 0, "move.pinned", "free")
