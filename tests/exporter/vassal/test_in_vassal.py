"""Plays built modules in real VASSAL, with the mouse. The engine must report no error."""

import pytest
from PIL import Image, ImageChops
from support import awkward
from support.awkward import bare
from support.vassal import Play, Vassal, needs_vassal

from enforcement.events import Declaration, Move, PhaseChange, Roll, StatusChange, StepChange, ValueChange
from enforcement.readers.vassal_log import read_log
from enforcement.writers.vassal_log import write_log
from exporter.build import build
from gamecore.binding.protocol import side_names
from gamecore.layout import Layout
from gamecore.loader import load_game

pytestmark = needs_vassal

GAME = load_game(awkward.FOLDER)
BLUE, RED = side_names(GAME).values()
SCENARIO = "Start <b>$1$</b>"
PHASES = "Go to another phase"
at = GAME.place


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with Vassal(*build(GAME, tmp_path_factory.mktemp("module"))) as engine:
        yield engine


@pytest.fixture
def v(engine, tmp_path):
    engine.start(SCENARIO, side=BLUE)
    engine.begin_log(tmp_path / "played.vlog")
    yield engine
    if engine.status()["logging"]:
        engine.chat("done")
        engine.end_log()
    assert engine.errors() == []


def played(v):
    return bare(read_log(v.end_log(), GAME).events)


def by_blue(*events):
    for event in events:
        event.actor = "blue"
    return list(events)


def chat(v):
    return [line.replace("\u200b", "") for line in v.table()["chat"]]


def shown(v, piece, name):
    return str(v.piece(piece, name)["properties"][name])


def test_every_command_of_a_counter(v):
    v.drag("b1", "0400", stack=True)
    v.drag("b3", "0399")
    v.drag("fort", "0398")
    v.drag("Smoke", "0203")
    v.command("Smoke", "Flip")
    v.command("Smoke", "Delete")
    v.command("b1", "Fire: $UnitId$", "Fire: $UnitId$: far|away")
    v.command("b1", "Dig in\\\u200b")
    for label in "Spent on/off", "Spent on/off", "Lose a step", "Lose a step", "Regain a step":
        v.command("b1", label)
    v.command("b1", "Restore to full strength")
    v.command(["b1", "b2"], "Lose a step")
    v.command("b3", "Lose a step")
    v.command("b1", "Send to $Evt$ {reserve}; a/b\\\u200b")
    v.command("r2", "Eliminate")
    v.command("r.1", "Eliminate for good")
    assert "* Eliminate for good: 제1사단 in 0401 → Gone" in chat(v)
    assert "* Lose a step: {2+2} in 0400 → Dead" in chat(v)
    assert '* !1st "Ox" <b>Bde</b>; a/b, $Now$ \\, {2+2}: 0498 → 0400' in chat(v)
    assert played(v) == by_blue(
        Move(("b1", "b2"), at("0400")),
        Move(("b3",), at("0399")),
        Move(("fort",), at("0398")),
        Declaration("fire", ("b1",), "far|away"),
        Declaration("dig", ("b1",)),
        StatusChange("b1", "spent", True),
        StatusChange("b1", "spent", False),
        *(StepChange("b1", losses) for losses in (1, 2, 1, 0, 1)),
        Move(("b2",), "dead"),
        Move(("b3",), "dead"),
        Move(("b1",), "reserve"),
        Move(("r2",), "dead"),
        Move(("r.1",), "gone"),
    )


def test_badges_follow_a_battle_and_clear_with_the_phase(v):
    v.drag("b1", "0400", stack=True)
    v.command(["b1", "b2"], "Declare attacker")
    v.command("b2", "Cancel declaration")
    v.command("r2", "Declare target")
    badges = [[shown(v, unit, "Badge_Image") for unit in ("b1", "b2", "r2")]]
    for button in "Combat roll", "Next phase":
        assert shown(v, "b1", "Moved") == "true"
        v.click(button)
        badges.append([shown(v, unit, "Badge_Image") for unit in ("b1", "b2", "r2")])
    assert shown(v, "b1", "Moved") == "false"
    assert badges == [
        ["badge-attacker.png", "", "badge-target.png"],
        ["badge-has-attacked.png", "", "badge-was-attacked.png"],
        ["", "", ""],
    ]
    die = int(next(line for line in reversed(chat(v)) if line.startswith("* Combat roll: "))[-1])
    assert played(v)[1:] == by_blue(
        Declaration("attacker", ("b1", "b2")),
        Declaration("withdraw", ("b2",)),
        Declaration("target", ("r2",)),
        Roll("combat", (die,)),
        PhaseChange(1),
    )


def test_every_button(v):
    assert not v.click(PHASES, "Previous phase")
    v.click("\u200b{Pass}")
    v.click("\u200b{Pass}")
    v.click("Bid", "Bid: 1")
    v.click("Set {VP $}", "\u200b{VP $} +1")
    v.click("Set {VP $}", "\u200b{VP $} -1")
    v.click("Set {VP $}", "Set {VP $}...", answers=["7"])
    v.click("Set Sky", 'Set Sky "$Now$" to mud-2')
    v.click("\u200b!<b>Sky")
    assert [v.click("Next phase") for _ in range(5)] == [True] * 4 + [False]
    v.click(PHASES, "Previous phase")
    for button in "Zoom in", "Zoom out", "Overview", "Overview", "Hide or show", "Hide or show":
        assert not v.click(button)
    labels = [button["text"].replace("\u200b", "") for button in v.buttons()]
    events = played(v)
    roll = events.pop(7)
    assert events == by_blue(
        Declaration("pass"),
        Declaration("pass"),
        Declaration("bid", (), "1"),
        *(ValueChange("vp", value) for value in (3, 2, 7)),
        ValueChange("sky-state", "mud-2"),
        *map(PhaseChange, (1, 2, 3, 4, 3)),
    )
    sky = "mud-2" if sum(roll.values) == 3 else "007"
    assert {"Turn 2 ($Now$): 전투", "{VP $}: 7", f'Sky "$Now$": {sky}'} <= set(labels)


def test_a_menu_gathers_tracks_and_reports_them(v):
    for _ in range(2):
        v.click("Stores", "Fuel, $", "Fuel, $ +1")
    v.click("Stores", "Show Stores")
    assert chat(v)[-1] == "* Fuel, $: 5"
    assert not any("Fuel" in button["text"] for button in v.buttons())
    assert played(v) == by_blue(ValueChange("fuel", 4), ValueChange("fuel", 5))


def test_the_same_roll_or_declaration_twice_running_is_logged_twice(v):
    for _ in range(2):
        v.engine.ask("loadDice", "Dice_combat", 4)
        v.click("Combat roll")
    for _ in range(2):
        v.command("b1", "Dig in\\\u200b")
    assert played(v) == by_blue(*[Roll("combat", (4,))] * 2, *[Declaration("dig", ("b1",))] * 2)


def test_a_status_lapses_as_its_phase_begins(v):
    def flown():
        return [shown(v, unit, "Status_flown_Active") for unit in ("b1", "b2")]

    v.command("b1", "Flown on/off")
    v.command("b1", "Spent on/off")
    v.click("Next phase")
    assert flown() == ["true", "false"]
    v.click("Next phase")
    assert flown() == ["false", "false"]
    v.undo()
    assert flown() == ["true", "false"]
    v.click("Next phase")
    assert shown(v, "b1", "Status_spent_Active") == "true"
    assert played(v)[2:] == by_blue(PhaseChange(1), PhaseChange(2))


def test_only_its_owner_hides_and_sees_a_concealed_counter(v):
    def named():
        return v.piece("r2")["name"]

    assert "Hide or reveal" not in v.commands("r2")
    v.switch_side(RED)
    v.command("r2", "Hide or reveal")
    v.drag("r2", "0402")
    assert named() == "Second(a hidden counter)"
    v.switch_side(BLUE)
    assert "Hide or reveal" not in v.commands("r2")
    v.command("r2", "Declare target")
    assert named() == "a hidden counter"
    assert chat(v)[-1] == "* Declare target: a hidden counter in 0402"
    v.click("Next phase")
    assert shown(v, "r2", "Moved") == "false"
    v.switch_side(RED)
    v.command("r2", "Hide or reveal")
    assert named() == "Second"
    assert played(v) == [
        Move(("r2",), at("0402"), actor="red"),
        *by_blue(Declaration("target", ("r2",)), PhaseChange(1)),
    ]


def test_the_trackers_own_controls_change_the_phase(v):
    v.drag("b1", "0400")
    v.click(PHASES, "Turn tracker...")
    v.click("Next Turn")
    assert shown(v, "b1", "Moved") == "false"
    v.click(PHASES, "Turn tracker...")
    assert played(v)[1:] == [PhaseChange(1)]


def test_undo_redo_draws_and_sides(v):
    v.drag("b1", "0400")
    v.drag("b2", "0499")
    v.undo()
    v.click("Combat roll")
    v.undo()
    v.undo()
    assert v.piece("b2")["location"] == "0499"
    v.drag("Chit $cup$", "0101")
    v.undo()
    v.switch_side(RED)
    v.drag("Chit $cup$", "0101")
    (chit,) = (piece["unit"] for piece in v.table()["pieces"] if piece["location"] == "0101")
    v.command(chit, "Return to Chit $cup$")
    v.switch_side("Solitaire")
    v.drag("r2", "0402")
    first, second, roll, draw, *rest = played(v)
    assert [first, second] == by_blue(Move(("b1",), at("0400")), Move(("b2",), at("0499")))
    assert (roll.rule, draw.rule) == ("log.undone-roll", "log.undone-draw")
    assert rest == [
        Move((chit,), at("0101"), actor="red"),
        Move((chit,), "cup", actor="red"),
        Move(("r2",), at("0402")),
    ]


def test_a_save_holds_the_phase_so_far(v, tmp_path):
    v.drag("b1", "0400")
    v.command("b1", "Declare attacker")
    during = read_log(v.save(tmp_path / "during.vsav"), GAME)
    v.click("Next phase")
    after = read_log(v.save(tmp_path / "after.vsav"), GAME).position
    assert not read_log(v.end_log(), GAME).position.has_past
    assert (during.position.mid_phase, during.position.moved) == (True, {"b1"})
    assert bare(during.events)[0] == Declaration("attacker", ("b1",))
    assert (after.has_past, after.mid_phase, after.moment, after.places["b1"]) == (True, False, 1, at("0400"))


def test_the_viewer_opens_an_enemy_stack_only_under_attack(v, tmp_path):
    def viewer_width(piece):
        v.engine.ask("deselect")
        v.desktop.move(1400, 900)
        v.engine.wait("the viewer to close", lambda: not v.engine.ask("detailsShown", "Main"))
        without = Image.open(v.screenshot(tmp_path / "without.png"))
        v.hover(piece)
        left, _, right, _ = ImageChops.difference(
            without, Image.open(v.screenshot(tmp_path / "with.png"))
        ).getbbox()
        return round((right - left) / GAME.spec.art.counter_size)

    assert (viewer_width("b2"), viewer_width("r2")) == (2, 1)
    v.command("r2", "Declare target")
    assert viewer_width("r2") == 2


def test_the_engine_names_every_hex_as_the_game_does(v):
    layout = Layout(GAME)
    for hex, name in GAME.grid.names.items():
        assert v.engine.ask("locationName", "Main", *layout.centre(hex)) == name


def test_the_engine_steps_through_a_written_log(engine, tmp_path):
    transcript = awkward.every_kind_of_event(GAME)
    (tmp_path / "written.vlog").write_bytes(write_log(transcript))
    engine.load(tmp_path / "written.vlog")
    assert engine.step_to_end() == len(transcript.events)
    position = read_log(engine.save(tmp_path / "end.vsav"), GAME).position
    assert {unit: GAME.place_id(place) for unit, place in position.places.items()} == {
        "b1": "0400",
        "b3": "0400",
        "fort": "0400",
        "r.1": "0401",
        "r2": "dead",
        "spare": "0503",
        "chit-a": "cup",
        "chit-b": "0102",
    }
    assert (position.moment, position.losses, position.statuses) == (3, {"b1": 2}, {"r.1": {"cut-off"}})
    assert position.variables == {"sky-state": "007", "vp": -3, "fuel": 3}
    assert engine.piece("b1")["stack"] == engine.piece("b3")["stack"] != engine.piece("fort")["stack"]
    assert engine.piece("chit-a")["stack"] == engine.piece("Chit $cup$")["id"]
    assert engine.errors() == []


def test_ebb_and_flow_opens_with_every_window(tmp_path):
    game = load_game("ebb-and-flow")
    with Vassal(*build(game, tmp_path)) as v:
        for scenario in game.scenarios.values():
            v.start(scenario.spec.name, side="UN")
            table = v.table()
            assert {piece["unit"]: piece["location"] for piece in table["pieces"]} == {
                placement.counter: game.place_name(placement.place) for placement in scenario.placements
            }
        assert table["turn"]["text"] == "Turn 1 (22-25 Apr): Communist set-up"
        for window in "Markers", "Charts", "How to play":
            v.click(window)


def test_ebb_and_flow_by_keyboard_and_with_its_special_actions(tmp_path):
    with Play("ebb-and-flow") as play:
        play.start("historical", log=tmp_path / "played.vlog")
        v, game = play.vassal, play.game
        for keys, unit in [("a", "c-118"), ("w", "c-118"), ("t", "rok-6"), ("l", "rok-6"), ("l", "c-118")]:
            v.shortcut(f"ctrl+{keys}", unit)
        for keys, unit in [("l", "c-29"), ("g", "c-29"), ("e", "c-29"), ("h", "us-1m")]:
            v.shortcut(f"ctrl+{keys}", unit)
        v.lasso("2811", "3016")
        v.shortcut("ctrl+f")
        play.move("boundary", "3003")
        play.move("us-187", "1510")
        play.move("us-1m", "2701")
        play.move("beachhead", "2701")
        play.send("out-of-play", "c-113")
        play.move("c-29", "2111", "communist-exit")
        play.roll("weather", 3)
        assert "Weather: clear" in [button["text"] for button in v.buttons()]
        play.declare("resign", choice="un")
        events = bare(read_log(play.end_log()).events)
    restored = [events.pop(9), events.pop(9)]
    assert sorted(restored, key=repr) == [StepChange("c-118", 0), StepChange("rok-6", 0)]
    moves = [("boundary", "3003"), ("us-187", "1510"), ("us-1m", "2701"), ("beachhead", "2701")]
    moves += [("c-113", "out-of-play"), ("c-29", "2111"), ("c-29", "communist-exit")]
    assert events == [
        Declaration("attacker", ("c-118",)),
        Declaration("withdraw", ("c-118",)),
        Declaration("target", ("rok-6",)),
        *(StepChange(unit, 1) for unit in ("rok-6", "c-118", "c-29")),
        StepChange("c-29", 0),
        Move(("c-29",), "communist-dead"),
        Move(("us-1m",), "holding-box"),
        *(Move((unit,), game.place(place)) for unit, place in moves),
        Roll("weather", (3,)),
        Declaration("resign", (), "un"),
    ]
