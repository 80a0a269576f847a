"""What users made with format version 1 still opens whole, and gets the same verdicts."""

import pytest
from support.frozen import FROZEN
from support.games import files

import hexreferee
from gamecore.binding.embedded import game_in_module
from gamecore.catalogue import read_catalogue

GAME, MODULE, LOGS, ARCHIVE = (FROZEN / name for name in ("game", "module.vmod", "logs", "archive"))


@pytest.mark.parametrize("load", [lambda: hexreferee.load_game(GAME), lambda: game_in_module(MODULE)])
def test_the_game_opens_whole_from_its_folder_and_its_module(load):
    game = load()
    assert game.fingerprint == "b050a07cd8b5db95"
    assert (game.spec.name, len(game.counters), len(game.moments)) == ("The Bridge at Millbrook", 10, 17)
    guards = game.counters["red-guards"]
    assert (guards.steps, guards.values["attack"], len(guards.art)) == (2, (6, 3), 2)


@pytest.mark.parametrize("rules", [{"game": GAME}, {"module": MODULE}])
def test_the_logs_get_the_same_findings_under_the_ids_that_rulings_name(rules):
    result = hexreferee.audit(LOGS, **rules)
    assert [(it.id, it.verdict, it.rule, it.section, it.step, it.units) for it in result.findings] == [
        ("2a962c2e", "illegal", "move.terrain", "3.2", 2, ("red-tanks",)),
        ("67e0780d", "illegal", "combat.losses", "7.4", 10, ("blue-1",)),
        ("51703dfd", "illegal", "move.terrain", "3.2", 2, ("blue-militia",)),
    ]
    assert [(it.link, it.steps) for it in result.files] == [("first", 11), ("follows", 4)]
    assert (result.actions, result.incomplete) == (6, "")


def test_the_last_log_ends_where_vassal_showed_the_counters():
    table = hexreferee.replay(LOGS / "blue.vlog", MODULE)
    assert sorted(piece.location for piece in table.pieces) == [
        *("0303", "0306", "0402", "0404", "0504", "0604", "0704", "0806", "1208", "Reinforcements")
    ]
    assert (table.unknown_commands, table.warnings) == (0, [])


def test_the_record_gets_the_same_findings():
    findings = hexreferee.audit(FROZEN / "record.txt").findings
    assert [(it.id, it.verdict, it.rule, it.step) for it in findings] == [
        ("d58b29d7", "illegal", "move.terrain", 6),
        ("819c819f", "illegal", "combat.losses", 9),
    ]


def test_the_archive_is_sound_and_gives_its_current_pictures(tmp_path):
    assert hexreferee.verify_archive(ARCHIVE) == []
    records = read_catalogue(ARCHIVE)
    assert [(it.name, it.version, it.face, it.licence) for it in records] == [
        ("guards-back.png", 1, "back", "MIT"),
        ("guards-front.png", 1, "front", "MIT"),
        ("guards-front.png", 2, "front", "MIT"),
    ]
    hexreferee.extract_art(ARCHIVE, tmp_path)
    assert files(tmp_path) == {it.name: (ARCHIVE / it.file).read_bytes() for it in records}


def test_a_game_in_progress_survives_a_new_build():
    assert not hexreferee.lint(MODULE).errors
    assert not hexreferee.diff(MODULE, GAME).risks
