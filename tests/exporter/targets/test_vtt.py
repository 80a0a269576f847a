import json
import zipfile
import zlib
from io import BytesIO

import numpy
import pytest
from PIL import Image
from support.browser import chromium  # noqa: F401
from support.virtualtabletop import Room, vtt_server  # noqa: F401

import hexreferee


def variant(package, n):
    return json.loads(zipfile.Path(package, f"{n}.json").read_bytes())


def test_each_scenario_is_a_variant_with_every_counter_and_its_faces(out, game, art):
    start, late = (variant(out / "awkward.vtt", n) for n in range(2))
    assert start["_meta"]["info"]["variant"] == "Start <b>$1$</b>"
    assert "<b>" not in start["_meta"]["info"]["helpText"].lower()
    assert "Coast by Ann &lt;i&gt;" in start["_meta"]["info"]["attribution"]
    for state in (start, late):
        assert {f"counter-{it.id}" for it in game.counters.values() if not it.unlimited} <= set(state)
    faces = [
        zipfile.Path(out / "awkward.vtt", it["image"][1:]).read_bytes() for it in late["counter-b1"]["faces"]
    ]
    assert faces == [art.face(game.counters["b1"], losses, 150).data for losses in range(3)]
    assert late["counter-b1"]["activeFace"] == 2
    assert late["moment"]["faces"][late["moment"]["activeFace"]]["text"] == "Turn 2 ($Now$)\n전투"


def test_a_heavy_map_is_cut_into_assets_that_a_server_accepts(game, tmp_path):
    (tmp_path / "game.toml").write_text(f"format = 1\nextends = '{game.layers[-1].root}'\n")
    (tmp_path / "art.toml").write_text(
        '[map]\nimage = "map.bmp"\nwidth = 3000\nheight = 2600\nx0 = 99\ny0 = 99\n'
    )
    noise = numpy.random.default_rng(1).integers(0, 2, (2600, 3000, 3), numpy.uint8) * 255
    Image.fromarray(noise).save(tmp_path / "map.bmp")
    (package,) = hexreferee.build(tmp_path, tmp_path / "out", "vtt")
    tiles = [it for id, it in variant(package, 0).items() if id.startswith("map-")]
    assert len(tiles) == 4
    for tile in tiles:
        data = zipfile.Path(package, tile["image"][1:]).read_bytes()
        crc, length = map(int, tile["image"].removeprefix("/assets/").split("_"))
        assert (
            -(2**31) <= crc < 2**31 and crc % 2**32 == zlib.crc32(data) and length == len(data) < 10 * 2**20
        )
        assert Image.open(BytesIO(data)).size == (tile["width"], tile["height"])
    west, east = ((it["x"] + it["width"] / 2, it["width"] * it["scale"] / 2) for it in tiles[:2])
    assert west[0] - west[1] == pytest.approx(0, abs=1e-6) and sum(west) == pytest.approx(east[0] - east[1])


@pytest.fixture(scope="module")
def room(vtt_server, chromium, out):  # noqa: F811
    """The tests share it, and each handles different counters."""
    room = Room(chromium, vtt_server)
    room.upload(out / "awkward.vtt")
    room.play(0)
    yield room
    room.context.close()
    assert not room.faults


def hex_centre(room, art, name):
    return room.on_board(art.layout, art.layout.centre(art.game.place(name)))


def test_a_dragged_counter_snaps_to_a_hex_or_a_slot(room, art):
    targets = [hex_centre(room, art, name) for name in ("0697", "0504", "0100")]
    for x, y in [*targets, room.on_board(art.layout, art.layout.slot("dead", 1))]:
        room.drag("counter-spare", (x + 17, y - 14))
        assert room.centre("counter-spare") == pytest.approx((x, y), abs=1)


def test_clicks_turn_a_counter_through_its_steps(room):
    for face in (0, 1):
        room.click("counter-b3")
        room.until(lambda state, face=face: state["counter-b3"].get("activeFace", 0) == face)


def test_stacks_fan_out_as_counters_join_and_leave(room, art):
    room.drag("counter-r2", hex_centre(room, art, "0498"))
    room.until(lambda state: [state[f"counter-{id}"]["level"] for id in ("b1", "b2", "r2")] == [0, 1, 2])
    assert room.centre("counter-r2")[0] > room.centre("counter-b2")[0] > room.centre("counter-b1")[0]
    room.drag("counter-r2", hex_centre(room, art, "0604"))
    room.until(lambda state: state["counter-r2"]["level"] == 0)


def test_a_cup_hides_its_chits_gives_one_and_takes_it_back(room):
    chits = ["counter-chit-a", "counter-chit-b"]
    assert not any(room.element(chit).is_visible() for chit in chits)
    room.click("cup-cup")
    state = room.until(lambda state: sum(not state[chit].get("parent") for chit in chits) == 1)
    (drawn,) = (chit for chit in chits if room.element(chit).is_visible())
    assert not state[drawn].get("parent")
    room.drag(drawn, room.centre("cup-cup"))
    room.until(lambda state: state[drawn].get("parent") == "cup-cup")
    assert not room.element(drawn).is_visible()


def test_a_marker_is_copied_placed_and_discarded(room, art):
    before = set(room.state())
    room.click("supply-smoke")
    (copy,) = set(room.until(lambda state: set(state) > before)) - before
    room.drag(copy, (hex_centre(room, art, "0601")[0] + 20, hex_centre(room, art, "0601")[1]))
    assert room.centre(copy) == pytest.approx(hex_centre(room, art, "0601"), abs=1)
    room.drag(copy, room.centre("discard"))
    room.until(lambda state: set(state) == before)


def test_the_panel_rolls_dice_and_keeps_values_within_their_limits(room):
    room.click("die-sky-2-0")
    room.until(lambda state: [state[f"die-sky-2-{n}"].get("rollCount") for n in (0, 1)] == [1, 1])
    for button in ["up-value-vp"] * 9 + ["down-value-vp", "up-moment", "down-value-sky-state"]:
        room.click(button)
    state = room.until(lambda state: state["value-sky-state"].get("activeFace") == 2)
    assert state["value-vp"]["text"] == 8 and room.element("moment").inner_text().endswith("전투")
    room.element("value-vp").locator("textarea").fill("")
    room.page.keyboard.type("3")
    room.click("up-value-vp")
    room.until(lambda state: state["value-vp"].get("text") == 4)
