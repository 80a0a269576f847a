"""Reads the saves by the game's conventions: a tile is 2 units square, and a half turn puts north at +z."""

import hashlib
import json
from pathlib import Path

import pytest
from PIL import Image

import hexreferee


def save(out, scenario):
    return json.loads((out / "awkward-tts" / f"{scenario}.json").read_bytes())


def everything(objects):
    for it in objects:
        yield it
        yield from everything([*it.get("States", {}).values(), *it.get("ContainedObjects", [])])


def named(state, name, key="Nickname"):
    return [it for it in state["ObjectStates"] if it[key] == name]


def image(tile):
    return Path(tile["CustomImage"]["ImageURL"].removeprefix("file:///"))


def on_map(state, layout, x, z):
    """The pixel of the board under a point of the table."""
    places = [it["Transform"] for it in named(state, "Map")]
    west, east = (
        min(it["posX"] - it["scaleX"] for it in places),
        max(it["posX"] + it["scaleX"] for it in places),
    )
    south, north = (
        min(it["posZ"] - it["scaleZ"] for it in places),
        max(it["posZ"] + it["scaleZ"] for it in places),
    )
    assert (east - west) / (north - south) == pytest.approx(layout.width / layout.height, rel=1e-3)
    return round((x - west) / (east - west) * layout.width), round(
        (north - z) / (north - south) * layout.height
    )


def test_counters_stand_on_their_hexes_in_their_states(out, game, art):
    state = save(out, "late")
    (b1,) = named(state, "b1", "GMNotes")
    at = on_map(state, art.layout, b1["Transform"]["posX"], b1["Transform"]["posZ"])
    assert at == art.layout.centre(game.place("0604"))
    faces = [image(it).read_bytes() for it in (b1["States"]["1"], b1["States"]["2"], b1)]
    assert faces == [art.face(game.counters["b1"], losses, 150, flat=True).data for losses in range(3)]
    assert "Arrives on turn 2" in named(state, "b3", "GMNotes")[0]["Description"]


def test_a_stack_rises_from_the_map_without_overlap(out):
    state = save(out, "start")
    stack = [*named(state, "Map"), *named(state, "b1", "GMNotes"), *named(state, "b2", "GMNotes")]
    board, lower, upper = (it["Transform"]["posY"] for it in stack)
    assert board + 0.1 < lower < lower + 0.1 < upper


def test_every_hex_has_a_snap_point(out, game, art):
    state = save(out, "start")
    points = {
        on_map(state, art.layout, it["Position"]["x"], it["Position"]["z"]) for it in state["SnapPoints"]
    }
    assert points >= set(map(art.layout.centre, game.board.terrain))


def test_each_counter_is_on_the_table_or_in_a_bag(out, game):
    state = save(out, "start")
    objects = list(everything(state["ObjectStates"]))
    assert {it["GMNotes"] for it in objects} >= set(game.counters)
    assert len({it["GUID"] for it in objects}) == len(objects)
    (cup,) = named(state, "Chit $cup$")
    assert [it["GMNotes"] for it in cup["ContainedObjects"]] == ["chit-a", "chit-b"]
    assert "Smoke" in [it["Nickname"] for it in named(state, "Infinite_Bag", "Name")]
    assert [it["Description"] for it in named(state, "Die_10", "Name")] == ["Combat: 1d10; read 10 as 0"]


def test_images_are_square_local_files_named_by_their_content(out):
    for tile in (it for it in everything(save(out, "start")["ObjectStates"]) if "CustomImage" in it):
        file = image(tile)
        assert file.is_absolute() and hashlib.sha256(file.read_bytes()).hexdigest().startswith(file.stem)
        with Image.open(file) as picture:
            assert picture.width == picture.height


def test_text_is_never_formatting(out):
    state = save(out, "late")
    assert "Late (b)" in state["SaveName"] and "[" not in state["TabStates"]["0"]["body"]
    assert [tab["title"] for tab in state["TabStates"].values()][-1] == "LGPL-3.0.txt"


def test_a_large_map_is_hosted_in_tiles_that_meet(game, tmp_path):
    (tmp_path / "game.toml").write_text(f"format = 1\nid = 'awkward'\nextends = '{game.layers[-1].root}'\n")
    (tmp_path / "art.toml").write_text(
        '[map]\nimage = "map.png"\nwidth = 4101\nheight = 700\nx0 = 99\ny0 = 99\n'
    )
    Image.new("RGB", (4101, 700), "tan").save(tmp_path / "map.png")
    hexreferee.build(tmp_path, tmp_path / "out", "tts", base_url="https://example.org/art/")
    state = save(tmp_path / "out", "start")
    assert "file:" not in json.dumps(state["ObjectStates"])
    west, east = named(state, "Map")
    for tile in (west, east):
        name = tile["CustomImage"]["ImageURL"].removeprefix("https://example.org/art/")
        with Image.open(tmp_path / "out" / "awkward-tts" / "images" / name) as picture:
            assert max(picture.size) <= 4096
    west, east = west["Transform"], east["Transform"]
    assert west["posX"] + west["scaleX"] == pytest.approx(east["posX"] - east["scaleX"], abs=1e-3)
