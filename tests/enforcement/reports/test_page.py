import json
import re
from dataclasses import replace

import pytest
from recordings.ebb_and_flow import FOULS
from support.browser import chromium, open_page  # noqa: F401
from support.records import game_named, transcript_of
from support.vassal.play import PASSWORD

from enforcement.audit import examine, judge
from enforcement.findings import Audit, Ruling
from enforcement.reports.page import as_html
from exporter.scenery import scenery_of
from gamecore.errors import InputError
from hexreferee.reporting import write_report

# ruff: noqa: F811


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(*examine([FOULS], game_named("ebb-and-flow"), reveal=True), path)
    return path


def pile(page, place):
    """The names in a hex, from the top."""
    counters = page.locator(f'[data-place="{place}"] i')
    return counters.last.get_attribute("title").split("\n") if counters.count() else []


def choose(page, rule):
    page.locator(f'.finding[data-rule="{rule}"]').click()


def test_a_move_shows_its_position_path_costs_and_zones(open_page, report):
    page = open_page(report)
    assert page.locator(".headline").inner_text() == "9 fouls in 20 actions"
    choose(page, "zoc.movement")
    assert (pile(page, "3015"), pile(page, "2913")) == (["Chinese 118th Division"], [])
    assert pile(page, "2922") == ["ROK 2nd Division"]  # It moves later.
    assert page.locator(".overlay text").all_text_contents() == ["1", "1", "3"]
    assert page.locator(".overlay .zoc").count() > 30
    page.keyboard.press("ArrowLeft")
    assert (pile(page, "3015"), pile(page, "2913")) == ([], ["Chinese 118th Division"])


def test_a_battle_shows_the_position_at_the_roll_and_its_arithmetic(open_page, report):
    page = open_page(report)
    choose(page, "combat.losses")
    assert pile(page, "2116") == ["Commonwealth 29th Brigade"]
    assert page.locator("[aria-current] .sums b").all_inner_texts() == [
        "12",
        "4",
        "1L",
        "1L",
        "1R",
        "+4",
        "2",
        "1/2",
    ]
    arrows = {
        kind: page.locator(f".overlay polyline.{kind}").count() for kind in ("attack", "retreat", "advance")
    }
    assert arrows == {"attack": 2, "retreat": 1, "advance": 1}


def test_filters_keys_and_links(open_page, report):
    page = open_page(report)
    page.select_option("#side", "un")
    assert page.locator("#count").inner_text() == "2 of 9 shown"
    page.locator("h1").click()
    page.keyboard.press("j")
    page.keyboard.press("j")
    assert page.locator("[aria-current]").get_attribute("data-rule") == "replacement.step"
    page.reload()
    assert page.locator("[aria-current]").get_attribute("data-rule") == "replacement.step"
    page.keyboard.press("[")
    page.keyboard.press("[")
    assert page.locator("#phase :checked").inner_text().endswith("UN combat or move")
    page.fill("#search", "no such words")
    assert page.locator(".finding:visible").count() == 0


def test_the_map_pans_and_zooms(open_page, report):
    page = open_page(report)
    counter = page.locator('[data-place="2514"] i')
    before = counter.bounding_box()
    page.mouse.move(900, 400)
    page.mouse.down()
    page.mouse.move(840, 430)
    page.mouse.up()
    moved = counter.bounding_box()
    assert (moved["x"] - before["x"], moved["y"] - before["y"]) == pytest.approx((-60, 30), abs=1)
    page.get_by_label("Zoom in").click()
    assert counter.bounding_box()["width"] == pytest.approx(before["width"] * 1.3, abs=1)


def test_it_fits_a_phone_and_prints_every_finding(open_page, report):
    page = open_page(report)
    page.set_viewport_size({"width": 360, "height": 740})
    choose(page, "move.allowance")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert 0 < page.locator("#view").bounding_box()["y"] < 500
    page.emulate_media(media="print")
    assert (page.locator(".finding:visible").count(), page.locator("button:visible").count()) == (9, 0)


def test_an_unfinished_game_keeps_its_covered_units_out_of_the_file():
    html = as_html(*(pair := examine([FOULS], game_named("ebb-and-flow"))), scenery_of(pair[1].game))
    table = json.loads(re.search(r'id="data".*?>(.*?)</script>', html)[1])["table"]
    names = {
        place: [table["pictures"][at][1] for at in pictures] for place, pictures in table["frames"][0][4]
    }
    assert sorted(map(bool, names["3811"])) == [False, False, True]
    assert (
        sum(f"North Korean {number} Division" in html for number in ("5th", "24th")) == 1
    )  # Both are in 0506.
    assert PASSWORD not in html


def test_names_and_rulings_stay_text(open_page, tmp_path):
    nasty = '</script><img src=x onerror="alert(1)">{{7*7}} 한글'
    transcript = transcript_of(
        "game ebb-and-flow\nscenario historical\nunit c-29 2111 steps=4\nplay\nmove c-29 to 4022"
    )
    transcript.game.counters["c-29"] = replace(transcript.game.counters["c-29"], name=nasty)
    audit = judge(transcript)
    audit.findings[0].ruling, audit.title = Ruling(reason=nasty), nasty
    (tmp_path / "page.html").write_text(
        as_html(audit, transcript, scenery_of(game_named("ebb-and-flow"))), encoding="utf-8"
    )
    page = open_page(tmp_path / "page.html")
    assert page.locator("h1").inner_text() == nasty
    assert page.locator(".ruling").inner_text() == f"Ruled allowed: {nasty}"
    assert page.locator("#caption").inner_text() == f"{nasty} to 4022"
    assert page.locator(".headline").inner_text() == "Nothing illegal in 1 action"


def test_without_rules_the_page_says_so_first_and_has_no_map(open_page, tmp_path):
    write_report(
        Audit(game="Some module", rules_checked=False, actions=0, findings=[]), None, tmp_path / "page.html"
    )
    page = open_page(tmp_path / "page.html")
    assert page.locator("main > :first-child").inner_text() == "No rule was checked"
    assert page.locator("#view").count() == 0


def test_another_file_is_not_replaced(tmp_path):
    (tmp_path / "notes.html").write_text("<p>Mine")
    with pytest.raises(InputError, match="not a page of hexreferee's"):
        write_report(Audit(game="Some module", actions=0, findings=[]), None, tmp_path / "notes.html")
