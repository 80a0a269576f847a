from pathlib import Path

import pytest
from support.vassal import Vassal, VassalError, needs_vassal

MODULE = Path(__file__).parents[2] / "fixtures" / "engine-logs" / "hextest.vmod"


@needs_vassal
def test_drags_undoes_and_replays(tmp_path):
    with Vassal(MODULE) as vassal:

        def places(*units):
            return [vassal.piece(unit)["location"] for unit in units]

        vassal.start("Scenario 1", side="Blue")
        vassal.begin_log(tmp_path / "turn.vlog")
        vassal.drag("B1", "0302")
        assert places("B1") == ["0302"]
        vassal.undo()
        assert places("B1") == ["0202"]

        vassal.drag("B4", "0405")  # from the bottom of a stack of three
        vassal.drag("B5", "0506", stack=True)
        assert places("B4", "B5", "B6") == ["0405", "0506", "0506"]
        with pytest.raises(VassalError, match="'Surrender' is missing"):
            vassal.command("B1", "Surrender")

        vassal.load(vassal.end_log())
        assert places("B4") == ["0305"]
        assert vassal.step_to_end() == 4
        assert places("B1", "B4", "B5", "B6") == ["0202", "0405", "0506", "0506"]
