"""Reads the box as ZunTzu's source does: counters are numbered through the sheets in the scenario's order."""

import zipfile
from io import BytesIO

import pytest
from lxml import etree
from PIL import Image, ImageChops

EDGES = ("left", "top", "right", "bottom")


class Box:
    def __init__(self, out, scenario):
        self.root = zipfile.Path(out / "awkward.ztb")
        self.box = etree.fromstring((self.root / "game-box.xml").read_bytes())
        self.scenario = etree.fromstring((self.root / f"{scenario}.zts").read_bytes())
        boards = {it.get("name"): it for it in self.box}
        self.sections = [
            section
            for layout in self.scenario
            for section in boards[layout.get("board")]
            for _ in range(int(section.get("supply")))
        ]

    def shown(self, counter):
        section, side = self.sections[int(counter.get("id"))], counter.get("side").lower()
        sheet = Image.open(BytesIO((self.root / section.getparent().get(f"{side}-image-file")).read_bytes()))
        return sheet.crop([int(section.get(f"{side}-{edge}")) for edge in EDGES])

    def stack(self, point):
        """Bottom first. A pixel at 150 dpi is four units."""
        (found,) = self.scenario.xpath(f"layout[@board='Map']/*[@x={point[0] * 4} and @y={point[1] * 4}]")
        return [self.shown(counter) for counter in found.iter("counter")]


def alike(shown, picture):
    middle = (12, 12, 138, 138)
    face = Image.open(BytesIO(picture.data)).convert("RGB")
    return not ImageChops.difference(shown.crop(middle), face.crop(middle)).getbbox()


@pytest.mark.parametrize(
    ("scenario", "hex", "faces"),
    [
        ("start", "0498", [("b1", 0), ("b2", 0)]),
        ("start", "0401", [("r.1", 0), ("r2", 0)]),
        ("start", "0202", [("smoke", 0)]),
        ("late", "0604", [("b1", 2)]),
        ("late", "0197", [("spare", 1)]),
    ],
)
def test_a_scenario_shows_the_right_faces_on_a_hex(out, game, art, scenario, hex, faces):
    stack = Box(out, scenario).stack(art.layout.centre(game.place(hex)))
    for shown, (id, losses) in zip(stack, faces, strict=True):
        assert alike(shown, art.face(game.counters[id], losses, 150))


def test_nothing_in_a_cup_can_be_told_apart(out, art):
    cup = art.layout.slot("cup", 0)
    backs = [shown.tobytes() for scenario in ("start", "late") for shown in Box(out, scenario).stack(cup)]
    assert len(backs) == 3 and len(set(backs)) == 1


def test_backs_mirror_fronts(out):
    box = Box(out, "start")
    for section in box.sections:
        width = Image.open(
            BytesIO((box.root / section.getparent().get("back-image-file")).read_bytes())
        ).width
        assert int(section.get("back-right")) == width - int(section.get("front-left"))
        assert section.get("back-top") == section.get("front-top")


def test_the_box_holds_what_it_names(out):
    box = Box(out, "late")
    named = [
        it for node in box.box.iter() for key, it in node.items() if key.endswith(("-file", "-scenario"))
    ]
    assert len(named) > 8 and all((box.root / name).is_file() for name in named)
    assert [hand.get("type") for hand in box.box.iter("dice-hand")] == ["D10", "D4"]
    assert box.scenario.get("game-box") == box.box.get("name")
