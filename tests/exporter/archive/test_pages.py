import base64
import io

from PIL import Image
from support.art_modules import old_module, saved, write_files, write_module
from support.browser import chromium, open_page  # noqa: F401
from support.scans import counter

from exporter.archive.compare import compare_art
from exporter.archive.store import add_art

MARKUP = '<b id="x">Müller</b> & </script>'


def widths(cards):
    return cards.locator("img").evaluate_all(
        "all => Promise.all(all.map(it => (it.loading = 'eager', it.decode().then(() => it.naturalWidth))))"
    )


def test_the_gallery_pairs_credits_and_searches(run, tmp_path, open_page):  # noqa: F811
    loose = write_files(tmp_path / "in", {"7-front.png": counter(7, 90), "7-back.png": counter(8, 80)})
    add_art(tmp_path / "archive", [loose], game="Scans", artist=MARKUP, licence="CC0")
    add_art(tmp_path / "archive", [old_module(tmp_path / "old.vmod")])
    assert run("art", "gallery", tmp_path / "archive", "--out", tmp_path / "g.html").exit_code == 0
    page = open_page(tmp_path / "g.html")
    cards = page.locator("article:visible")
    assert cards.count() == 6

    page.get_by_label("Search").fill("cc0 MULLER")
    assert widths(cards) == [90, 80]
    assert MARKUP in cards.text_content() and page.get_by_role("status").inner_text() == "1 of 6"
    page.get_by_label("Search").fill("no back")
    assert cards.locator("h2").all_text_contents() == ["35th Division"]
    page.get_by_label("Search").fill("")
    page.get_by_label("Show only").select_option("Old module")
    assert cards.count() == 5


def test_the_diff_of_two_modules_shows_each_kind_of_change(run, tmp_path, open_page):  # noqa: F811
    dotted = counter(1)
    dotted.putpixel((5, 6), (0, 0, 0))
    old = {
        "a": counter(1),
        "b": counter(2),
        "c": counter(3),
        "d": counter(4),
        "e": counter(5),
        "f": counter(6),
    }
    new = {"a": dotted, "b": counter(2, 90), "c": saved(counter(3), "TIFF"), "d": counter(4)}
    new |= {"e2": counter(5), "g": counter(7)}
    modules = write_module(tmp_path / "1.vmod", old), write_module(tmp_path / "2.vmod", new, name="Renamed")
    result = run("art", "diff", *modules, "--out", tmp_path / "d.html")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[:-1] == [
        "changed: a (1 of 5,625 pixels)",
        "changed: b (75 x 75 to 90 x 90)",
        "added: g",
        "removed: f",
        "renamed: e2 (was e)",
        "saved again: c",
    ]
    page = open_page(tmp_path / "d.html")
    page.get_by_label("Show only").select_option("changed")
    assert widths(page.locator("article:visible")) == [75, 75, 75, 75, 90, 90]
    address = page.get_by_alt_text("Difference").first.get_attribute("src")
    marked = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    coloured = [(x, y) for x in range(75) for y in range(75) if len(set(marked.getpixel((x, y)))) > 1]
    assert coloured == [(5, 6)]
    assert run("art", "diff", modules[0], modules[0], "--out", tmp_path / "d.html").exit_code == 0


def test_archives_are_compared_with_their_credits_and_their_past(tmp_path):
    loose = write_files(tmp_path / "in", {"a.png": counter(1), "b.png": counter(2)})
    add_art(tmp_path / "one", [loose])
    add_art(tmp_path / "two", [loose], artist="Someone")
    assert [str(it) for it in compare_art(tmp_path / "one", tmp_path / "two").changes] == [
        f"described anew: {name} (artist: none to Someone)" for name in ("a.png", "b.png")
    ]
    add_art(tmp_path / "one", [write_files(loose, {"b.png": counter(3)})])
    assert [(it.kind, it.name) for it in compare_art(tmp_path / "one").changes] == [("changed", "b.png")]


def test_a_thin_strip_has_a_preview(run, tmp_path):
    write_files(tmp_path, {"strip.png": Image.new("RGB", (2000, 1))})
    assert run("art", "gallery", tmp_path / "strip.png", "--out", tmp_path / "g.html").exit_code == 0


def test_a_page_replaces_only_a_page_of_ours(run, tmp_path):
    write_files(tmp_path, {"a.png": counter(1), "mine.html": b"<p>Mine"})
    assert run("art", "gallery", tmp_path / "a.png", "--out", tmp_path / "mine.html").exit_code == 2
    assert (tmp_path / "mine.html").read_bytes() == b"<p>Mine"
