import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from typing import get_args

import pytest
from PIL import Image
from support.sampler import write_sampler

from exporter.art import Art
from exporter.art.chart_text import chart_pages
from gamecore.artspec import Icon, Line, Mark, Symbol
from gamecore.errors import InputError
from gamecore.faults import FaultyGame
from gamecore.loader import load_game


def opened(picture):
    image = Image.open(BytesIO(picture.data))
    assert image.size == (picture.width, picture.height)
    return image


def is_blue(pixel):
    return pixel[2] > pixel[0] + 15


@pytest.fixture(scope="module")
def korea():
    return Art(load_game("ebb-and-flow"))


@pytest.fixture
def sampler(tmp_path):
    return write_sampler(tmp_path)


@pytest.mark.parametrize("grid", ["", 'shifted = "odd"', 'orientation = "pointy"'])
def test_water_is_drawn_where_the_layout_puts_it(tmp_path, grid):
    art = Art(write_sampler(tmp_path, grid))
    image = opened(art.map())
    assert image.size == (art.layout.width, art.layout.height)
    for hex, terrain in art.game.board.terrain.items():
        if terrain in ("sea", "clear", "mountain"):
            assert is_blue(image.getpixel(art.layout.centre(hex))) == (terrain == "sea")


def test_every_river_hexside_shows_water(korea):
    image, board = opened(korea.map()), korea.game.board
    rivers = [
        pair for pair, ids in board.hexsides.items() if "river" in ids and not board.names.keys() & pair
    ]
    assert len(rivers) > 200
    for a, b in rivers:
        x, y = ((p + q) // 2 for p, q in zip(korea.layout.centre(a), korea.layout.centre(b), strict=True))
        assert any(is_blue(image.getpixel((x + i, y + j))) for i in range(-5, 6) for j in range(-5, 6))
    assert len(korea.map().data) < 4 * 2**20


def test_terrain_wins_over_a_coastline_that_hides_it(tmp_path, sampler):
    (tmp_path / "geography.json").write_text('{"land": [[[-2, -2], [3, -2], [3, 9], [-2, 9]]]}')
    art = Art(sampler)
    image = opened(art.map())
    assert is_blue(image.getpixel(art.layout.centre(sampler.place("0101"))))
    assert not is_blue(image.getpixel(art.layout.centre(sampler.place("1008"))))


@pytest.mark.parametrize("text", ["{", '{"land": [[[0, 0]]]}', '{"labels": [{"text": "A", "at": [1e9, 0]}]}'])
def test_bad_geography_is_refused(tmp_path, sampler, text):
    (tmp_path / "geography.json").write_text(text)
    with pytest.raises(InputError, match=r"geography\.json"):
        Art(sampler).map()


def test_every_style_has_a_look_of_its_own():
    from exporter.art.styles import Look
    from exporter.art.swatches import swatch

    groups = {"hexside": Line, "feature": Icon, "region": Mark}
    for group, shapes in groups.items():
        looks = [
            Look(group, "x", "X", shape, "#803030") for shape in get_args(shapes) if shape not in ("", "none")
        ]
        assert len({swatch(look).tobytes() for look in looks}) == len(looks)


@pytest.mark.parametrize("mark", ["edge", "outline", "tint", "dot"])
def test_a_marked_region_shows_on_the_map(tmp_path, mark):
    def map_area(mark):
        art = Art(write_sampler(tmp_path, art=f'hex_size = 32\nregions.victory.mark = "{mark}"'))
        x, y = art.layout.centre(art.game.place("0606"))
        return opened(art.map()).crop((x - 20, y - 20, x + 20, y + 20)).tobytes()

    assert map_area(mark) != map_area("none")


def test_every_face_and_symbol_differs(korea):
    counters = korea.game.counters.values()
    faces = [korea.face(counter, losses) for counter in counters for losses in range(counter.steps)]
    unit = korea.game.counters["us-2"]
    faces += [korea.face(replace(unit, type=symbol, label="x")) for symbol in get_args(Symbol)]
    assert len({face.data for face in faces}) == len(faces)
    assert opened(korea.face(unit, size=150)).size == (150, 150)


def test_faces_show_values_and_mark_stand_ins(tmp_path, sampler):
    face, counters = Art(sampler).styles.face, sampler.counters
    assert [face(counters["tank"], losses).values for losses in (0, 1)] == ["6-4-8", "3-2-8"]
    assert face(counters["foot"], 0).values == "12°-10-4"
    assert [face(counters[id], 0).symbol for id in counters] == [
        "armor",
        "infantry",
        "aircraft",
        "?POL",
        "text",
    ]
    game = write_sampler(tmp_path, art='[counters.armor]\nvalues = "({attack})"\ncorner = "{movement}"')
    tank = Art(game).styles.face(game.counters["tank"], 1)
    assert (tank.values, tank.corner) == ("(3)", "8")


def test_a_back_gives_nothing_away(tmp_path):
    game = write_sampler(tmp_path, art='counters.jets.colour = "#123456"')
    art, jets, foot = Art(game), game.counters["jets"], game.counters["foot"]
    assert art.back(jets) == art.back(foot) != art.back(game.counters["tank"])


def test_badges_do_not_overlap(korea):
    areas = [opened(korea.badge("Out of supply", slot=slot)).getbbox() for slot in range(4)]
    pixels = [(x, y) for a in areas for x in range(a[0], a[2]) for y in range(a[1], a[3])]
    assert len(set(pixels)) == len(pixels)


def test_charts_give_the_data_and_its_origins(korea, sampler):
    pages = {page.id: page for page in chart_pages(korea.game, korea.styles)}
    assert [chart.id for chart in korea.charts()] == list(pages)
    terrain = {row[0]: row[1:4] for row in pages["terrain"].blocks[0].rows}
    assert terrain["Mountain"] == ["3", "4", "2 left"]
    assert terrain["River"] == ["+1", "+1", "1 left"]
    assert terrain["Sea"][0] == "Prohibited†"
    assert pages["combat"].blocks[0].rows[0][-1] == "0/5"
    made_up = chart_pages(sampler, Art(sampler).styles)[0]
    assert made_up.blocks[0].rows[0][1] == "1°"
    assert made_up.notes[-1].startswith("° Stand-in")


def test_check_reports_every_fault_of_art(tmp_path):
    art = """terrain.wods.colour = "green"
counters.nobody.values = "{atack}"
charts.terrain = "gone.png"
map.image = "../map.png"
"""
    with pytest.raises(FaultyGame) as caught:
        write_sampler(tmp_path, art=art)
    for part in (
        "'woods'?",
        "not a colour",
        "'nobody'",
        "'attack'?",
        "gone.png",
        "../map.png",
        "size is missing",
    ):
        assert part in str(caught.value)
    assert all(fault.file.endswith("art.toml") for fault in caught.value.faults)


DRAW = """
import hashlib, pathlib, sys
from exporter.art import Art
from gamecore.loader import load_game
game = load_game(sys.argv[1])
with Art(game, pathlib.Path(sys.argv[2])) as art:
    pictures = [art.map(), art.icon("dice"), *map(art.face, game.counters.values())]
    pictures += [chart.picture for chart in art.charts()]
digest = hashlib.sha256(b"".join(picture.data for picture in pictures)).hexdigest()
print(digest, "PIL" in sys.modules, "shapely" in sys.modules)
"""


def test_the_cache_redraws_only_what_changed(tmp_path, sampler):
    def draw(cache="cache"):
        command = [sys.executable, "-c", DRAW, tmp_path, tmp_path / cache]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()

    first, *loaded = draw()
    assert loaded == ["True", "True"]
    assert draw() == [first, "False", "False"]
    counters = tmp_path / "counters.csv"
    counters.write_bytes(counters.read_bytes().replace(b"6 3", b"7 3"))
    second, *loaded = draw()
    assert second != first
    assert loaded == ["True", "False"]
    file = tmp_path / "cache" / "sampler.art"
    file.write_bytes(file.read_bytes()[:-9] + b"scribbled")
    assert draw() == [second, "True", "True"]


def test_a_changed_hex_redraws_the_map(tmp_path, sampler):
    with Art(sampler, tmp_path) as art:
        before = art.map()
    sampler.board.terrain[sampler.place("1008")] = "woods"
    assert Art(sampler, tmp_path).map() != before
