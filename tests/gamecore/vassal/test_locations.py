import io
import json
from pathlib import Path

import pytest
from PIL import Image

from gamecore.errors import InputError
from gamecore.vassal.commands import BoardPlace
from gamecore.vassal.container import write_archive
from gamecore.vassal.grid import Unsupported
from gamecore.vassal.locations import Locations
from gamecore.vassal.modulefile import ModuleFile

TRUTH = json.loads((Path(__file__).parents[2] / "fixtures" / "grid-truth.json").read_bytes())
SQUARES = (
    '<SquareGrid dx="10" dy="10" x0="5" y0="5">'
    '<SquareGridNumbering hType="A" hOff="0" vLeading="0" {}/></SquareGrid>'
)


def board(grid, name="A", size='width="100" height="50"'):
    return f'<Board name="{name}" {size}>{grid}</Board>'


def namer(boards, places=(), edge=(0, 0), files=None):
    edges = f'edgeWidth="{edge[0]}" edgeHeight="{edge[1]}"'
    xml = f'<M><Map mapName="Main" {edges}><BoardPicker>{boards}</BoardPicker></Map></M>'
    module = ModuleFile(write_archive({"buildFile": xml.encode(), **(files or {})}))
    locations = Locations(module, {"Map0": places})
    return lambda x, y: locations.name("Main", x, y)


def test_hex_names_match_the_engine():
    assert len(TRUTH["cases"]) > 100
    for case in TRUTH["cases"]:
        grid = case["grid"]
        settings = " ".join(f'{key}="{value}"' for key, value in grid.items())
        xml = f"<HexGrid {settings}><HexGridNumbering {settings}/></HexGrid>"
        size = f'width="{grid["W"]}" height="{grid["H"]}"'
        name = namer(board(xml, size=size), [BoardPlace("A", reversed=grid["rev"])], grid["o"])
        for x, y, expected, *snapped in case["points"]:
            assert name(x, y) == expected
            assert name(*snapped[:2]) == snapped[2]


def test_squares():
    assert namer(board(SQUARES.format("")))(25, 15) == "C2"
    assert namer(board(SQUARES.format('vDescend="true" locationFormat="$row$/$column$"')))(25, 15) == "5/C"


def test_the_nearest_region_names_a_point():
    regions = (
        '<Region name="Seoul" originx="10" originy="10"/><Region name="Pusan" originx="90" originy="40"/>'
    )
    name = namer(board(f"<RegionGrid>{regions}</RegionGrid>"))
    assert [name(30, 30), name(60, 30), name(100, 30)] == ["Seoul", "Pusan", "offboard"]


def test_the_first_zone_wins_and_the_rest_is_background():
    zones = (
        '<Zone name="Box" path="0,0;20,0;0,20"/>'
        '<Zone name="West" path="0,0;40,0;40,50;0,50" useParentGrid="true"'
        ' locationFormat="$name$ $gridLocation$"/>'
    )
    name = namer(board(f"<ZonedGrid>{SQUARES.format('')}{zones}</ZonedGrid>"))
    assert [name(0, 0), name(15, 15), name(40, 15)] == ["Box", "West B2", "E2"]


def test_boards_lie_side_by_side_and_may_be_turned():
    boards = board(SQUARES.format("")) + board(SQUARES.format('sep="-"'), "B") + board("", "C")
    name = namer(boards, [BoardPlace("A"), BoardPlace("B", 1, 0, True), BoardPlace("C", 0, 1)], (7, 3))
    assert [name(12, 8), name(112, 8), name(12, 58), name(6, 8)] == ["A1", "J-5", "offboard", "offboard"]


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "svg"])
def test_a_board_is_as_large_as_its_picture(kind):
    picture = io.BytesIO(b'<svg width="30px" height="20"/>')
    if kind != "svg":
        Image.new("RGB", (30, 20)).save(picture, kind)
    files = {f"images/a.{kind}": picture.getvalue()}
    name = namer(board(SQUARES.format(""), size=f'image="a.{kind}"'), files=files)
    assert [name(29, 19), name(30, 19), name(29, 20)] == ["C2", "offboard", "offboard"]


@pytest.mark.parametrize(
    ("boards", "reason"),
    [
        (board("<HexGrid><ObliqueHexGridNumbering/></HexGrid>"), "ObliqueHexGridNumbering, is not supported"),
        (board(SQUARES.format('locationFormat="{row+1}"')), "needs the engine"),
        (board('<HexGrid dy="0"><HexGridNumbering/></HexGrid>'), "less than a pixel"),
        (board('<HexGrid x0="nan"><HexGridNumbering/></HexGrid>'), "not a usable number"),
        (board("", size='image="lost.png"'), "lost.png"),
        (board("") + board("", "B"), "which boards"),
    ],
    ids=range(6),
)
def test_no_name_is_guessed(boards, reason):
    with pytest.raises(Unsupported, match=reason):
        namer(boards)(5, 5)


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"buildFile.xml": b'<!DOCTYPE a [<!ENTITY b "c">]><a name="&b;"/>'}, "document type"),
        ({"buildFile.xml": b"<a>\n<b></a>"}, "buildFile.xml line 2"),
        ({"savedGame": b""}, "not a VASSAL module"),
    ],
)
def test_a_bad_module_is_refused(entries, cause):
    with pytest.raises(InputError, match=cause):
        _ = ModuleFile(write_archive(entries)).root
