"""A room on a real VirtualTabletop.io server, played with the mouse.

HEXREFEREE_VTT_SERVER is the address of a server that you run on this computer, such as http://127.0.0.1:8272.
"""

import os
import secrets
import time
from urllib.parse import urlsplit

import pytest


@pytest.fixture(scope="module")
def vtt_server():
    address = os.environ.get("HEXREFEREE_VTT_SERVER", "").rstrip("/")
    if not address:
        pytest.skip("HEXREFEREE_VTT_SERVER is not set")
    assert urlsplit(address).hostname in ("127.0.0.1", "localhost", "::1"), "use a server of your own"
    return address


class Room:
    def __init__(self, chromium, server, sharpness=1):
        self.server, self.id, self.faults = server, secrets.token_hex(6), []
        viewport = {"width": 1650, "height": 1000}
        self.context = chromium.new_context(viewport=viewport, device_scale_factor=sharpness)
        self.context.set_default_timeout(30_000)
        self.context.route(lambda url: not url.startswith(server), self._refuse)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("response", lambda it: it.status < 400 or self.faults.append(f"{it.status} {it.url}"))
        self.page.on("console", self._note_problem)
        self.page.goto(f"{server}/{self.id}")

    def _refuse(self, route):
        self.faults.append(f"asked for {route.request.url}")
        route.abort()

    def _note_problem(self, message):
        """The client logs a routine's problems as a list."""
        if message.type == "error" or message.text.startswith("["):
            self.faults.append(message.text)

    def upload(self, package):
        page = self.page
        page.wait_for_selector("#statesOverlay", state="visible")
        page.click("#addState")
        with page.expect_file_chooser() as chooser:
            page.click("#stateAddOverlay button[icon=upload]")
        chooser.value.set_files(package)
        page.click("#statesList .roomState:not(.uploading)")

    def play(self, variant):
        self.page.locator("#stateDetailsOverlay .variantsList button[icon=play_arrow]").nth(variant).click()
        self.page.wait_for_selector("#w_map-0", state="visible")
        self.page.wait_for_load_state("networkidle")

    def state(self):
        """As the server holds it."""
        return self.context.request.get(f"{self.server}/state/{self.id}").json()

    def until(self, condition):
        deadline = time.monotonic() + 10
        while not condition(state := self.state()):
            assert time.monotonic() < deadline, "the server never reached the expected state"
            self.page.wait_for_timeout(50)
        return state

    def element(self, id):
        escaped = "".join(it if it.isalnum() or it == "-" else f"_x{ord(it):04x}_" for it in id)
        return self.page.locator(f"#w_{escaped}")

    def centre(self, id):
        """On the screen, once the widget has come to rest."""
        self.element(id).element_handle().wait_for_element_state("stable")
        box = self.element(id).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def on_board(self, layout, point):
        """Where a pixel of the board's picture is on the screen."""
        box = self.element("map-0").bounding_box()
        return box["x"] + point[0] * box["width"] / layout.width, box["y"] + point[1] * box[
            "height"
        ] / layout.height

    def click(self, id):
        self.page.mouse.click(*self.centre(id))

    def drag(self, id, to):
        mouse = self.page.mouse
        mouse.move(*self.centre(id))
        mouse.down()
        mouse.move(*to, steps=4)
        self.page.wait_for_timeout(260)  # Anything quicker may count as a click.
        mouse.move(*to)  # The client looks for a holder under where the counter was last drawn.
        mouse.up()
        self.until(lambda state: not state.get(id, {}).get("dragging"))
