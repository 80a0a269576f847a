"""The editor, used with the mouse."""

import json
import math
import os

import pytest
from support.browser import chromium  # noqa: F401
from support.games import append, change, files

from exporter.art import Art
from gamecore.hexgrid import members
from gamecore.loader import load_game


class Editor:
    def __init__(self, page, folder):
        self.page, self.folder, self.grid = page, folder, load_game(folder).grid
        self.settle()

    def settle(self):
        self.page.get_by_text("Saved", exact=True).wait_for()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def on_screen(self, x, y, width, height):
        """A point of an area that is shown whole and in the middle."""
        box = self.page.locator("#map").bounding_box()
        zoom = 0.96 * min(box["width"] / width, box["height"] / height)
        return (
            box["x"] + box["width"] / 2 + (x - width / 2) * zoom,
            box["y"] + box["height"] / 2 + (y - height / 2) * zoom,
        )

    def at(self, point):
        """A point of the grid, on a map with no picture."""
        width, height = (
            max(axis) + 1.9 for axis in zip(*map(self.grid.centre, self.grid.names), strict=True)
        )
        return self.on_screen(point[0] + 1.1, point[1] + 1.1, width, height)

    def centres(self, names):
        return [self.at(self.grid.centre(self.grid.find(name))) for name in names.split()]

    def drag(self, points):
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point)
        self.page.mouse.up()

    def saved(self):
        self.settle()
        return load_game(self.folder)


@pytest.fixture
def edit(chromium, serve):  # noqa: F811
    context = chromium.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(20_000)
    faults = []

    def start(folder):
        page, address = context.new_page(), serve(folder).address
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda it: it.url.startswith((address, "data:")) or faults.append(it.url))
        page.goto(address)
        return Editor(page, folder)

    yield start
    context.close()
    assert not faults


def test_painting_undoing_and_redoing(game, edit):
    append(game / "game.toml", '[features.fort]\nname = "<b>Fort</b>"\norigin = "stand-in"\n')
    before, editor = load_game(game), edit(game)
    page, grid, at = editor.page, editor.grid, before.place
    editor.press("Hills")
    editor.drag(editor.centres("0701 0703"))
    editor.press("Road")
    editor.drag(editor.centres("0904 0906 1006"))
    page.keyboard.down("Shift")
    editor.drag(editor.centres("0105 0205"))
    page.keyboard.up("Shift")
    editor.press("River")
    editor.drag(_along(editor, at("0202")))
    for brush in ("<b>Fort</b>", "Red supply"):
        editor.press(brush)
        editor.drag(editor.centres("0201"))
    editor.press("Name a hex")
    page.fill("#name", "Zoë's, Inn")
    editor.drag(editor.centres("0201"))
    editor.press("Off the map")
    editor.drag(editor.centres("1208"))

    board = (painted := editor.saved()).board
    changed = {grid.names[hex]: it for hex, it in board.terrain.items() - before.board.terrain.items()}
    assert changed == {"0701": "hills", "0702": "hills", "0703": "hills"}
    assert str(board.origins[at("0702")]["terrain"]) == "printed map"
    sides = board.hexside_origins.keys() ^ before.board.hexside_origins.keys()
    assert sorted(f"{feature} {grid.names[a]} {grid.names[b]}" for a, b, feature in sides) == [
        *("river 0201 0202", "river 0202 0302", "river 0202 0303"),
        *("road 0105 0205", "road 0904 0905", "road 0905 0906", "road 0906 1006"),
    ]
    assert (board.features, board.names[at("0201")]) == ({at("0201"): ("fort",)}, "Zoë's, Inn")
    assert at("0201") in members(board.regions["west-edge"])
    assert painted.place("1208") is None

    for _ in range(8):
        page.keyboard.press("Control+z")
    assert editor.saved().fingerprint == before.fingerprint
    assert editor.saved().board.names == before.board.names
    assert page.locator("#undo").is_disabled()
    for _ in range(8):
        editor.press("Redo")
    assert editor.saved().fingerprint == painted.fingerprint


def _along(editor, hex):
    """From the middle of its north side, round to the middle of its south-east side."""
    a, b, c, d, *_ = map(editor.at, editor.grid.corners(hex))
    return [((a[0] + b[0]) / 2, a[1]), b, c, ((c[0] + d[0]) / 2, (c[1] + d[1]) / 2)]


def test_from_a_picture_to_a_painted_map(game, edit, tmp_path):
    truth = load_game(game)
    art, grid = Art(truth), truth.grid
    picture = art.map()
    (scan := tmp_path / "scan.jpg").write_bytes(picture.data)
    rows = (f"{name},clear,stand-in" for name in grid.hexes)
    (game / "hexes.csv").write_text("\n".join(["hex,terrain,origin", *rows]))
    editor = edit(game)
    page = editor.page

    def on_picture(point):
        return editor.on_screen(*point, picture.width, picture.height)

    page.get_by_text("Picture and grid").click()
    page.set_input_files("#file", scan)
    page.locator("#pinning").wait_for()
    for name in ("0101", "1208"):
        fit, (x, y) = editor.saved().spec.art.map, grid.centre(hex := grid.find(name))
        pin = fit.x0 + x / math.sqrt(0.75) * fit.dx, fit.y0 + y * fit.dy
        editor.drag([on_picture(pin), on_picture(art.layout.centre(hex))])
    fit, layout = editor.saved().spec.art.map, art.layout
    assert (fit.x0, fit.y0) == pytest.approx((layout.x0, layout.y0), abs=2)
    assert (fit.dx, fit.dy) == pytest.approx((layout.dx, layout.dy), abs=0.4)
    assert (game / fit.image).read_bytes() == picture.data

    editor.press("Propose")
    assert "at least two terrains" in page.get_by_role("alert").inner_text()
    examples = {"Clear": "0202 0604 0705 1104", "Woods": "0302 0806", "Hills": "1002 0307", "Lake": "1208"}
    for brush, names in examples.items():
        editor.press(brush)
        for name in names.split():
            editor.drag([on_picture(layout.centre(grid.find(name)))])
    editor.settle()
    unaccepted = files(game)
    editor.press("Propose")
    page.get_by_text("Proposed for 87 hexes").wait_for()
    assert files(game) == unaccepted
    editor.press("Accept")
    board = editor.saved().board
    doubtful = {hex for hex in board.terrain if board.origins[hex]["terrain"].kind == "stand-in"}
    wrong = {hex for hex, terrain in board.terrain.items() if terrain != truth.board.terrain[hex]}
    # No town was among the examples.
    assert truth.board.names.keys() <= wrong <= doubtful
    assert len(doubtful) < 20

    editor.press("Off the map")
    editor.drag([on_picture(layout.centre(grid.find("1208")))])
    editor.press("Propose")
    editor.press("Accept")
    board = editor.saved().board
    assert (
        grid.find("1108")
        in grid.names.keys() - board.terrain.keys()
        <= set(members(truth.board.of_terrain("lake")))
    )
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    editor.settle()

    page.reload()
    editor.press(f"Next of {len(doubtful)} doubtful hexes (N)")
    assert page.inner_text("#hover").startswith(min(grid.names[hex] for hex in doubtful))


def test_a_change_that_cannot_be_saved_waits(game, edit, monkeypatch):
    def locked(path, content):
        raise PermissionError(13, os.strerror(13), str(path))

    editor = edit(game)
    editor.press("Lake")
    with monkeypatch.context() as patch:
        patch.setattr("exporter.editor.workspace.write_atomically", locked)
        editor.drag(editor.centres("0101"))
        editor.page.get_by_text("close it if another program has it open").wait_for()
    change(game / "hexes.csv", "Millbrook", "Milford")
    editor.drag(editor.centres("0303"))
    editor.settle()
    assert all(text in (game / "hexes.csv").read_bytes() for text in (b"0101,lake", b"0303,lake", b"Milford"))
    assert "red-1 is set up in 0303, which is lake" in editor.page.text_content("#faults")


def test_another_page_cannot_drive_it_even_with_the_address(game, serve, chromium):  # noqa: F811
    address, before = serve(game).address, files(game)
    painting = {"hexes": [{"hex": "0101", "column": "terrain", "text": "lake", "origin": "stand-in"}]}
    with chromium.new_page() as page:
        # A second editor stands for the other site, without the policy that would stop its requests.
        other = serve(game).address
        page.route(other, lambda route: route.fulfill(body="<p>Another page", content_type="text/html"))
        page.goto(other)
        read = page.evaluate(
            """async ([address, body]) => {
                await fetch(address + "changes", { method: "POST", mode: "no-cors", body }).catch(() => {});
                return fetch(address + "map").then(reply => reply.text(), () => "refused");
            }""",
            [address, json.dumps(painting)],
        )
    assert (read, files(game)) == ("refused", before)
