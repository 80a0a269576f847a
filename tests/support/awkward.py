"""A small game with every kind of component, and some play in it."""

import shutil
from pathlib import Path

from msgspec.structs import replace

from enforcement.events import (
    Declaration,
    Move,
    PhaseChange,
    Position,
    Roll,
    StatusChange,
    StepChange,
    Transcript,
    ValueChange,
)

FOLDER = Path(__file__).parents[1] / "fixtures" / "games" / "awkward"


def edited_copy(folder, file, old, new):
    shutil.copytree(FOLDER, folder, dirs_exist_ok=True, copy_function=_copy_once)
    text = (folder / file).read_text("utf-8")
    assert old in text
    (folder / file).write_text(text.replace(old, new), "utf-8")
    return folder


def _copy_once(source, target):
    return Path(target).exists() or shutil.copyfile(source, target)


def start(game):
    """The scenario as a log shows it, which is without its unlimited marker."""
    position = Position.of_scenario(game, game.scenarios["start"])
    del position.places["smoke"]
    return position


def bare(events):
    return [replace(event, step=0, file="") for event in events]


def every_kind_of_event(game):
    at, blue, red = game.place, {"actor": "blue"}, {"actor": "red"}
    events = [
        Move(("b1", "b2"), at("0400"), **blue),
        Move(("b3",), at("0400"), **blue),
        Move(("fort",), at("0400"), **blue),
        Move(("chit-a",), at("0101"), **red),
        Move(("spare",), at("0503"), **red),
        PhaseChange(1, **blue),
        Declaration("attacker", ("b1", "b2"), **blue),
        Declaration("withdraw", ("b2",), **blue),
        Declaration("target", ("r2",), **blue),
        Roll("combat", (0,), **blue),
        StepChange("b1", 2, **blue),
        StepChange("b3", 0, **blue),
        Move(("r2",), "dead", **red),
        StatusChange("r.1", "cut-off", True, **red),
        StatusChange("b1", "spent", True),
        StatusChange("b1", "spent", False),
        Declaration("fire", ("b1",), "far|away", **blue),
        Declaration("bid", (), "$2$", **red),
        Declaration("pass"),
        Roll("sky-2", (1, 2), **red),
        ValueChange("vp", -3, **blue),
        ValueChange("sky-state", "007"),
        Move(("chit-b",), at("0102")),
        Move(("chit-a",), "cup"),
        Move(("b2",), None, **blue),
        PhaseChange(4, **red),
        PhaseChange(3, **red),
    ]
    return Transcript(game, start(game), events)
