"""The bundled data against the rulebook, an owner's own values, simulated fouls and logs from real VASSAL."""

import csv
import shutil
from collections import Counter

import pytest
from recordings import dragon_hermit_kingdom as recording
from support.records import game_named
from support.vassal import needs_vassal
from support.vassal.play import PASSWORD

from enforcement.audit import judge
from enforcement.events import Roll
from enforcement.readers.record import parse_record
from enforcement.rulesets.dragon_hermit_kingdom.chart import SPECIAL_TARGET, chart_of
from enforcement.simulator import simulate
from gamecore.folder import BUNDLED
from gamecore.loader import load_game
from hexreferee import audit
from tools.sweep import mistake

GAME = "dragon-hermit-kingdom"
FOULS = [
    ("strike.result", "13.1", "rok-mech-capital"),
    ("strike.able", "13.1", "nk-fighter-1"),
    ("move.allowance", "9.0", "prc-79"),
    ("stacking.limit", "6.0", "nk-xi"),
    ("combat.advance", "11.2", "nk-i"),
    ("move.arrival", "10.0", "rok-ii"),
    ("replacement.eligible", "10.1", "rok-mech-26"),
]


@pytest.fixture
def game():
    return game_named(GAME)


def test_the_cited_hexes_are_in_place(game):
    chart, hex = chart_of(game), game.place
    assert game.board.names[hex("0919")] == "Incheon"
    assert all((chart.china & chart.coast) >> hex(it) & 1 for it in ("0024", "0023", "9924", "9925"))
    assert (chart.china & ~chart.coast) >> hex("9823") & 1
    border = {a for (a, _), kinds in game.board.hexsides.items() if "border" in kinds}
    assert {hex("1016"), hex("0918")} <= border
    targets = {site.hex for site in chart.sites if site.kind == SPECIAL_TARGET}
    assert sum((chart.china & chart.ports) >> it & 1 for it in targets) >= 4


def test_the_order_of_battle_has_the_printed_counts(game):
    start, later = Counter(), Counter()
    for placement in game.scenarios["free"].placements:
        unit = game.counters[placement.counter]
        if placement.arrives:
            later[placement.arrives, unit.side] += 1
        else:
            start[
                unit.faction, "land" if "land" in unit.tags else "air" if "air" in unit.tags else unit.type
            ] += 1
    assert [start["north-korean", kind] for kind in ("land", "air", "flotilla", "asm")] == [21, 15, 1, 1]
    assert [start["chinese", kind] for kind in ("land", "air", "ssm", "asbm", "flotilla")] == [9, 13, 3, 7, 2]
    assert [start[nation, kind] for nation in ("rok", "us") for kind in ("land", "air")] == [12, 9, 1, 8]
    assert [later[turn, "communist"] for turn in range(2, 9)] == [4, 3, 3, 1, 1, 1, 0]
    assert [later[turn, "free-world"] for turn in range(2, 9)] == [19, 4, 3, 10, 4, 4, 1]


def test_the_quick_start_is_a_legal_free_set_up(game):
    on_map = (it for it in game.scenarios["quick"].placements if isinstance(it.place, int))
    moves = "".join(f"place {it.counter} to {game.place_id(it.place)}\n" for it in on_map)
    result = judge(parse_record(f"scenario free\nplay\n{moves}next\n", game=game))
    assert (result.findings, result.actions) == ([], 106)


def fill(path, key, **cells):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    next(row for row in rows if key == next(iter(row.values()))).update(cells)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED / "owners" / GAME, tmp_path / "mine")


def findings(game, position, *actions):
    return judge(parse_record("\n".join([position, "play", *actions, "next"]), game=game)).findings


def test_the_owners_folder_changes_nothing_until_it_is_filled_in(game, folder):
    owned = load_game(folder)
    assert (owned.tables, owned.board.origins) == (game.tables, game.board.origins)
    assert [(it.values, it.origins) for it in owned.counters.values()] == [
        (it.values, it.origins) for it in game.counters.values()
    ]
    listed = (folder / "counters.csv").read_text(encoding="utf-8")
    assert [it.id for it in game.counters.values() if it.kind == "unit" and f"\n{it.id}," not in listed] == []


def test_verdicts_follow_the_owners_table_and_counters(game, folder):
    # The stand-ins give 18 against 16, where a 5 is Ex. The owner's 40 against 10 gives DE.
    for die in "123456":
        fill(
            folder / "tables" / "combat.csv",
            die,
            **{f"{n}00%": "DE" if n == 4 else "AR" for n in range(1, 7)},
        )
    fill(folder / "counters.csv", "nk-ii", combat="40 20")
    fill(folder / "counters.csv", "rok-ii", combat="10 5")
    owned = load_game(folder)
    position, attack = (
        "phase communist-combat\nunit nk-ii 1019\nunit rok-ii 1020",
        "attack 1020 with nk-ii roll 5",
    )
    exchange, rout = (attack, "lose nk-ii", "lose rok-ii"), (attack, "eliminate rok-ii")
    assert findings(game, position, *exchange) == findings(owned, position, *rout) == []
    bundled, own = findings(game, position, *rout)[0], findings(owned, position, *exchange)[0]
    assert (bundled.verdict, own.verdict) == ("illegal", "illegal")
    assert "40 against 10: column 400%, roll 5, result DE" in own.message
    for stand_in in ("the combat table", "II Corps"):
        assert stand_in in bundled.rests_on[0]
        assert stand_in not in own.rests_on[0]


def test_verdicts_follow_the_owners_map_and_terrain_chart(game, folder):
    position, march = "phase communist-move\nunit prc-78 0008", "move prc-78 to 0011"
    settings = (folder / "game.toml").read_text(encoding="utf-8")
    head, chart = settings.split("[terrain]")
    chart = "\n".join(line.removeprefix("# ") if " = {" in line else line for line in chart.split("\n"))
    (folder / "game.toml").write_text(
        f"{head}[terrain]{chart}".replace("cost = 2,", "cost = 4,"), encoding="utf-8"
    )
    fill(folder / "hexes.csv", "0011", terrain="rough")
    assert findings(game, position, march) == []
    (found,) = findings(load_game(folder), position, march)
    assert "costs 6 MP" in found.message
    assert "terrain chart" not in "".join(found.rests_on)


def test_a_simulated_game_uses_every_die(game):
    events = simulate(game, 2).transcript.events
    assert {event.dice for event in events if isinstance(event, Roll)} == set(game.spec.dice)


@pytest.mark.parametrize("foul", ["strike.result", "air.interception", "victory.play-on"])
def test_a_planted_foul_is_found_once_at_its_step(game, foul):
    assert mistake(game, 1, foul) == ""


def found(log):
    return [(it.verdict, it.rule, it.section, it.units[-1]) for it in audit(log).findings]


def test_logs_from_vassal_show_each_foul_once_and_nothing_else(run):
    assert found(recording.CLEAN) == []
    assert found(recording.FOULS) == [("illegal", *foul) for foul in FOULS]
    result = run("audit", recording.FOULS)
    assert result.exit_code == 1
    assert PASSWORD not in result.output


@needs_vassal
def test_the_fouls_played_afresh_get_the_same_findings(tmp_path):
    recording.record(tmp_path / "fouls.vlog", fouls=True)
    assert found(tmp_path / "fouls.vlog") == found(recording.FOULS)
