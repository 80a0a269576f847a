"""Packages the ready art of bench_build.py with pywargame 0.8.0, for comparison: `python THIS GAME OUT`.

It runs under an interpreter that has pywargame, and imports nothing of hexreferee's. The module has less than
ours: no charts, help, tracker, boxes or game data, and the pictures are copied unread.
"""

import csv
import sys
import tomllib
from pathlib import Path

from pywargame import vassal

folder, out = map(Path, sys.argv[1:])
art = tomllib.loads((folder / "art.toml").read_text("utf-8"))["map"]


def rows(name):
    return list(csv.DictReader((folder / name).read_text("utf-8").splitlines()))


def centre(hex):
    column, row = int(hex[:2]) - 1, int(hex[2:]) - 1
    return art["x0"] + column * art["dx"], art["y0"] + row * art["dy"] + column % 2 * art["dy"] // 2


out.parent.mkdir(exist_ok=True)
with vassal.VMod(str(out), "w") as module:
    build = vassal.BuildFile()
    game = build.addGame(name="ready-art", version="1.0")
    game.addBasicCommandEncoder()
    picker = game.addMap(mapName="Main").addBoardPicker()
    board = picker.addBoard(name="Board", image="map.jpg", width=art["width"], height=art["height"])
    zone = board.addZonedGrid().addZone(
        name="Map", path=f"0,0;{art['width']},0;{art['width']},{art['height']}"
    )
    zone.addHexGrid(**{name: art[name] for name in ("x0", "y0", "dx", "dy")}).addNumbering()
    module.addFile("images/map.jpg", (folder / art["image"]).read_bytes())
    eliminate = vassal.key("E")
    shared = [
        vassal.ReportTrait(eliminate),
        vassal.SendtoTrait("Main", "Board", "Eliminate", eliminate),
        vassal.TrailTrait(),
        vassal.MovedTrait(),
        vassal.BasicTrait(),
    ]
    game.addPrototypes().addPrototype(name="Unit", traits=shared)
    shelf = game.addPieceWindow(name="Counters").addList(entryName="Counters")
    names = {}
    for gpid, row in enumerate(rows("counters.csv"), 1):
        image, names[row["id"]] = f"{row['id']}.png", row["name"]
        module.addFile(f"images/{image}", (folder / row["art"]).read_bytes())
        traits = [
            vassal.PrototypeTrait("Unit"),
            vassal.MarkTrait("UnitId", row["id"]),
            vassal.BasicTrait(row["name"], image, gpid),
        ]
        shelf.addPieceSlot(entryName=row["name"], gpid=gpid, traits=traits)
    places = {names[row["counter"]]: centre(row["place"]) for row in rows("scenarios/start.csv")}
    save = vassal.VSav(build, module)
    save.addSaveFile().addNoGrid("Main", places)
    save.run(savename="start.vsav")
    game.addPredefinedSetup(name="Start", file="start.vsav", useFile=True)
    module.addFile("buildFile.xml", build.encode())
    module.addFile("moduledata", save.createModuleData().encode())
