"""Compares replay with the running engine where the recorded logs have no case."""

import random
import zipfile
from pathlib import Path

import pytest
from lxml import etree
from support.vassal import Vassal, needs_vassal

from enforcement.replay import replay
from gamecore.vassal.commands import Add, Change
from gamecore.vassal.container import SavedGame, write_archive, write_saved_game
from gamecore.vassal.logfile import read_steps, write_steps

pytestmark = needs_vassal

LOGS = Path(__file__).parents[1] / "fixtures" / "engine-logs"
START = SavedGame(LOGS / "01-single-drag.vlog")
BOARD = "VASSAL.build.module.map.boardPicker.Board"
GRIDS = """
<B name="Board" image="map.png" reversible="true"><G.ZonedGrid>
  <G.SquareGrid dx="37.5" dy="41" x0="60" y0="70">
    <N.SquareGridNumbering hType="A" first="V" sep="." hDescend="true"/>
  </G.SquareGrid>
  <N.Zone name="Towns" path="0,0;400,30;250,300;10,200" locationFormat="$gridLocation$"><G.RegionGrid>
    <G.Region name="Seoul" originx="50" originy="50"/><G.Region name="Pusan" originx="301" originy="120"/>
  </G.RegionGrid></N.Zone>
  <N.Zone name="East" path="500,0;800,100;700,500;600,200" useParentGrid="true"
    locationFormat="$name$ $gridLocation$"/>
  <N.Zone name="Inset" path="50,350;400,350;400,590;50,590" locationFormat="$gridLocation$">
    <G.HexGrid dx="26" dy="30" x0="60" y0="360"><N.HexGridNumbering vDescend="true"/></G.HexGrid>
  </N.Zone>
</G.ZonedGrid></B>
"""


def assert_same_table(module, log, snapshot, steps):
    log.write_bytes(write_saved_game(write_steps(snapshot, steps), START.metadata()))
    with Vassal(module, player="Alice", password="alice-pw") as vassal:
        vassal.load(log)
        vassal.step_to_end()
        theirs = vassal.table()["pieces"]
    assert {piece.id: piece[1:6] for piece in replay(log, module).pieces} == {
        piece["id"]: tuple(piece[key] for key in ("name", "map", "x", "y", "location")) for piece in theirs
    }


@pytest.fixture
def snapshot():
    return next(read_steps(START))


def test_commands_on_stacked_pieces(snapshot, tmp_path):
    states = {command.id: command.state for command in snapshot.commands() if isinstance(command, Add)}

    def change(piece, old, new):
        return Change(piece, states[piece].replace(old, new), states[piece]).text()

    leaves = [
        change("1001", "Main;112;140", "Main;164;110"),
        change("1010", "Main;476;350", "Dead;50;50"),
        change("2006", "Main;528;440", "Main;112;260"),
        "-/2001",
        "M/1004/Main/372/110/null/Main/164/290/null/pw",
        "M/2003/Main/424/140/null/Main/372/110/null/pw",
        "M/1008/null/0/0/null/Main/424/260/null/pw",
    ]
    assert_same_table(
        LOGS / "hextest.vmod", tmp_path / "a.vlog", snapshot.leaves, [[leaf] for leaf in leaves]
    )


def test_squares_regions_and_zones_on_several_boards(tmp_path):
    with zipfile.ZipFile(LOGS / "hextest.vmod") as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    root = etree.fromstring(entries["buildFile.xml"])
    board = etree.fromstring(GRIDS)
    packages = {"G": BOARD.replace("Board", "board"), "N": BOARD.replace("Board", "board.mapgrid")}
    for element in board.iterdescendants():
        element.tag = packages[element.tag[0]] + element.tag[1:]
    board.tag = BOARD
    old = next(root.iter(BOARD))
    old.getparent().replace(old, board)
    module = tmp_path / "grids.vmod"
    module.write_bytes(write_archive({**entries, "buildFile.xml": etree.tostring(root)}))
    chance = random.Random(1)
    points = [(chance.randrange(1750), chance.randrange(1250)) for _ in range(600)]
    pieces = [f"+/{index}/piece;;;;P/Main;{x};{y};1" for index, (x, y) in enumerate(points)]
    boards = "MainBoardPicker\tBoard\t0\t0\tBoard/rev\t1\t0\tBoard\t1\t1"
    snapshot = [*pieces, boards, "SETUP_STACK\t", "DeadBoardPicker\tDeadBoard\t0\t0"]
    assert_same_table(module, tmp_path / "a.vlog", snapshot, [["CHAT* hello"]])
