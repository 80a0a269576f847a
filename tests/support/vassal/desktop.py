"""Real clicks and keys on the engine's buttons, menus and dialogs, each confirmed as received."""

import html
import re

from support.vassal.process import VassalError

LEFT, RIGHT = 1, 3


def caption(text):
    """A widget's text without markup, or the padded hotkey that piece menus append."""
    if text.lower().startswith("<html"):
        text = html.unescape(re.sub(r"<[^>]*>", "", text))
    return re.split(r"\s{2,}", text.strip())[0]


class Desktop:
    def __init__(self, engine):
        self.engine = engine

    def widgets(self, area, kind=None):
        return [w for w in self.engine.ask("widgets") if w["area"] == area and kind in (None, w["kind"])]

    def dialog(self):
        """The words of any open dialogs, or an empty string."""
        return " | ".join(w["text"] for w in self.widgets("dialog") if w["text"])

    def refuse_dialog(self):
        if words := self.dialog():
            raise VassalError(f"unexpected dialog: {words}")

    def move(self, x, y):
        # The detour makes a motion event even on the spot, and keeps two clicks from being a double click.
        self.engine.send("mousemove", x + 6, y, "mousemove", x, y)

    def point(self, *aim):
        """Moves the pointer to the target of a probe request, following it if the window shifts."""
        self.move(*self.engine.ask(*aim)["at"])

        def arrived():
            target = self.engine.ask(*aim)
            if target["reached"]:
                return target["at"]
            return self.move(*target["at"])

        return self.engine.wait(f"the pointer to reach {aim}", arrived)

    def send_counted(self, counter, *words):
        before = self.engine.ask("mouse")[counter]
        self.engine.send(*words)
        self.engine.wait(f"the engine to get {words}", lambda: self.engine.ask("mouse")[counter] > before)

    def click(self, *aim, button=LEFT, shift=False):
        self.point(*aim)
        click = ("mousedown", button, "mouseup", button)
        self.send_counted("releases", *(("keydown", "shift", *click, "keyup", "shift") if shift else click))

    def find_button(self, area, label):
        """The button with this text or, failing that, whose tooltip starts so."""
        buttons = self.engine.wait(f"buttons in the {area}", lambda: self.widgets(area, "button"))
        found = [b for b in buttons if label in (caption(b["text"]), b["text"])]
        found = found or [b for b in buttons if b["tooltip"].startswith(label)]
        if usable := [b for b in found if b["enabled"]]:
            return usable[0]
        self.engine.ask("closeMenus")
        offered = [caption(b["text"]) or b["tooltip"] for b in buttons if b["enabled"]]
        raise VassalError(f"{label!r} is {'disabled' if found else 'missing'}; on offer: {offered}")

    def press(self, area, label):
        self.click("aimAtWidget", self.find_button(area, label)["id"])

    def follow_menu(self, labels):
        for depth, label in enumerate(labels):
            self.press(f"menu{depth}", label)

    def type_into(self, area, text):
        """Replaces the text of the area's first field."""

        def field():
            return self.widgets(area, "field")[0]

        self.click("aimAtWidget", field()["id"])
        self.engine.wait("the keyboard focus", lambda: field()["focused"])
        if old := field()["text"]:
            self.engine.send("key", "End", *["BackSpace"] * len(old))
        self.engine.send("type", "--", text)
        self.engine.wait(f"{text!r} to be typed", lambda: field()["text"] == text)

    def answer(self, reply):
        """Presses the dialog's button of that name, or else picks or types the reply and confirms it."""
        widgets = self.engine.wait("a dialog", lambda: self.widgets("dialog"))
        buttons = {caption(w["text"]): w for w in widgets if w["kind"] == "button"}
        if reply not in buttons:
            if choice := next((w for w in widgets if reply in w["choices"]), None):
                self.engine.ask("choose", choice["id"], choice["choices"].index(reply))
            elif any(w["kind"] == "field" for w in widgets):
                self.type_into("dialog", reply)
            else:
                choices = [choice for w in widgets for choice in w["choices"]]
                raise VassalError(f"{reply!r} is not among {choices} in the dialog: {self.dialog()}")
            enabled = {caption(w["text"]) for w in self.widgets("dialog", "button") if w["enabled"]}
            reply = next((name for name in ("OK", "Ok", "Finish", "Next >", "Yes") if name in enabled), "OK")
        self.press("dialog", reply)
