"""Chromium for tests of pages. Import both fixtures: `from support.browser import chromium, open_page`."""

import os
import shutil

import pytest

_OFFLINE = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@pytest.fixture(scope="module")
def chromium():
    program = os.environ.get("HEXREFEREE_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("chromium is not on PATH, and HEXREFEREE_CHROMIUM is not set")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    """`open_page(path)` gives a Playwright page. A script error, dialog or network request fails the test."""
    context = chromium.new_context(offline=True, viewport={"width": 1280, "height": 900})
    context.set_default_timeout(15_000)
    faults = []

    def note_request(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(f"asked for {request.url}")

    def note_dialog(dialog):
        faults.append(f"opened a dialog: {dialog.message}")
        dialog.dismiss()

    def open_file(path):
        page = context.new_page()
        page.on("request", note_request)
        page.on("requestfailed", lambda request: faults.append(f"could not load {request.url}"))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", note_dialog)
        page.goto(path.resolve().as_uri())
        return page

    yield open_file
    context.close()
    assert not faults
