import shutil

import pytest
from PIL import Image
from support import awkward

import hexreferee
from exporter.art import Art


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    """The awkward game, with credits, a second scenario, and an oblong counter of the publisher's own."""
    folder = shutil.copytree(awkward.FOLDER, tmp_path_factory.mktemp("targets") / "game")
    (folder / "CREDITS.md").write_text(
        "# Thanks\n\nCoast by [Ann <i>](https://example.org), under LGPL-3.0.\n"
    )
    (folder / "scenarios" / "late.csv").write_text(
        "counter,place,losses,arrives,origin\n"
        "b1,0604,2,,stand-in\nb3,reserve,,2,stand-in\nr2,cup,,,stand-in\nspare,0197,1,,stand-in\n"
    )
    with (folder / "game.toml").open("a") as file:
        file.write('[scenarios.late]\nname = "Late [b]\\u0007"\nsetup = ["late.csv"]\norigin = "stand-in"\n')
        file.write('turn = 2\nphase = "fight"\nvariables = { vp = -5, sky-state = "007" }\n')
    header, *rows = (folder / "counters.csv").read_text("utf-8").splitlines()
    rows = [f"{header},art", *(f"{row},{'tall.png' * row.startswith('fort,')}" for row in rows)]
    (folder / "counters.csv").write_text("\n".join(rows), "utf-8")
    Image.new("RGBA", (40, 80), "#00c000").save(folder / "tall.png")
    return hexreferee.load_game(folder)


@pytest.fixture(scope="session")
def art(game):
    return Art(game)


@pytest.fixture(scope="session")
def out(game, tmp_path_factory):
    """The game, built for every target."""
    folder = tmp_path_factory.mktemp("out") / "my games"
    hexreferee.build(game, folder, ["vtt", "tts", "zuntzu", "print"])
    return folder
