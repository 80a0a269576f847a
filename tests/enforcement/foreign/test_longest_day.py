"""Logs that two people played in 2007, judged by the counter values and terrain chart that came with them."""

import csv

from support.foreign import change_rows, change_text, read_rows

from enforcement.audit import judge
from enforcement.events import Move
from enforcement.foreign.reader import read_foreign_logs
from exporter.importer import import_game
from gamecore.loader import load_game

SIDES = {"GE": "germans", "LW": "germans", "KM": "germans", "US": "allies", "UK": "allies"}
NATION, MOVEMENT, BACK_MOVEMENT, TYPE, TRANSPORT, PICTURE = 0, 6, 11, 15, 16, 20


def declare(source, game):
    """Roads are not entered, so every hex costs what the best road does."""
    with (source / "faces.csv").open(encoding="latin-1", newline="") as file:
        faces = {int(row[PICTURE]): row for row in list(csv.reader(file))[1:]}
    fronts = {row["counter"]: faces[int(row["faces"][:4])] for row in read_rows(game / "binding/pieces.csv")}

    def counter(row):
        face = fronts[row["id"]]
        side = SIDES.get(face[NATION], "")
        points = [it for it in (face[MOVEMENT], face[BACK_MOVEMENT]) if it.isdigit()]
        walks = face[TRANSPORT] in ("", "fix", "cmt") and face[TYPE] not in ("pz", "ac", "sup")
        return {
            "kind": "unit" if side and face[MOVEMENT].isdigit() else "marker",
            "faction": side,
            "tags": "foot" if walks else "wheels",
            "steps": max(1, len(points)),
            "movement": " ".join(points),
        }

    change_rows(game / "counters.csv", counter)
    change_text(game / "game.toml", "cost = 1", 'cost = { foot = "1/2", wheels = "1/4" }')
    change_text(game / "game.toml", "# [rules.movement]", '[rules.movement]\norigin = "printed counters"')


def test_only_a_planted_foul_is_illegal(public_files, tmp_path):
    source, game = public_files / "longest-day", tmp_path / "game"
    import_game(source, game)
    declare(source, game)
    transcript = read_foreign_logs(sorted((source / "logs").iterdir()), load_game(game))
    # A battalion on foot, with 4 MP, crosses the map.
    last = transcript.events[-1]
    unit = next(id for id, counter in transcript.game.counters.items() if counter.name == "III/265/265")
    transcript.events.append(Move((unit,), transcript.game.place("3070"), file=last.file, step=last.step + 1))
    result = judge(transcript)
    assert result.actions > 1500
    assert [(it.units, it.step) for it in result.findings if it.verdict == "illegal"] == [
        ((unit,), last.step + 1)
    ]
