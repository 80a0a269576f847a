"""Plays a module in real VASSAL 3.7, on a private display and with throw-away preferences.

Whatever a log records is done with the real mouse and keyboard. The probe only changes the view (scrolling,
zoom, spreading a stack, clearing the selection), picks entries in a list, stands in for the file dialog,
and on request fixes the next roll or draw.

Network: only the Player starts, so the Module Manager's update check and server status never run. Its notice
to the Module Manager on each save is disarmed, and so is the bug dialog, which checks the version and can
upload a report. What remains is what a script or module asks for: online play, internet dice and web links.
"""

import re
import zipfile
from pathlib import Path

from PIL import ImageGrab
from support.vassal.desktop import LEFT, RIGHT, Desktop, caption
from support.vassal.process import MAIN_WINDOW, Engine, VassalError


class Vassal:
    """`with Vassal(module) as v:` starts the engine; leaving the block fails if it reported errors.

    A piece is named by its UnitId marker, its id or its name. A place is a location name or (x, y) in map
    pixels. `answers` are the replies to the dialogs that an action opens; any other dialog is an error.
    """

    def __init__(self, module, player="Alice", password="pw", *, timeout=120, allow_errors=False):
        self._launch = (module, player, password, timeout)
        self._allow_errors = allow_errors

    def __enter__(self):
        self.engine = Engine(*self._launch)
        self.desktop = Desktop(self.engine)
        try:
            self._wait("the module to open", self.status)
            self.engine.ask("placeMainWindow", *MAIN_WINDOW)
        except BaseException:
            self.engine.close()
            raise
        return self

    def __exit__(self, kind, failure, traceback):
        try:
            if failure:
                failure.add_note(f"VASSAL's error log: {self._logged_errors()}")
            elif not self._allow_errors and (errors := self.errors()):
                raise VassalError("\n".join(errors))
        finally:
            self.engine.close()

    def _wait(self, what, condition):
        return self.engine.wait(what, lambda: condition() or self.desktop.refuse_dialog())

    def _finish(self, answers):
        for reply in answers:
            self.desktop.answer(str(reply))
        self.desktop.refuse_dialog()

    # Games and files

    def menu(self, *labels, answers=()):
        """Follows the main window's menus: `menu("File", "Close Game", answers=["No"])`."""
        self._open_menu(*labels)
        self._finish(answers)

    def _open_menu(self, title, *labels):
        self.desktop.press("menubar", title)
        self.desktop.follow_menu(labels)

    def start(self, *setup, side=None):
        """Starts a predefined set-up by its path in the File menu. With no side, joins as an observer."""
        self._close_game()
        self._open_menu("File", *setup)
        self._join(side)

    def load(self, path, side=None):
        """Opens a .vsav or .vlog. A side that the file holds for this password is resumed unasked."""
        self._close_game()
        self.engine.ask("chooseFile", Path(path).resolve(strict=True))
        self._open_menu("File", "Load Game or Log...")
        self._join(side)

    def _close_game(self):
        if self.status()["logging"]:
            raise VassalError("end the logfile first")
        if self.status()["playing"]:
            self._open_menu("File", "Close Game")
            self._finish(["No"] if "Save Game?" in self.desktop.dialog() else [])

    def _join(self, side):
        def joined():
            widgets = self.desktop.widgets("dialog")
            if any("<observer>" in widget["choices"] for widget in widgets):
                self.desktop.answer(side or "<observer>")
                self.engine.wait("the side dialog to close", lambda: self.status()["playing"])
            elif widgets:
                self.desktop.refuse_dialog()
            return self.status()["playing"]

        self.engine.wait("the game to start", joined)
        self.desktop.refuse_dialog()
        self.engine.ask("placeMainWindow", *MAIN_WINDOW)
        self._confirm_side(side)

    def _confirm_side(self, side):
        if side and (taken := self.status()["side"]) != side:
            raise VassalError(f"the player's side is {taken}, not {side}")

    def switch_side(self, side):
        """Changes sides with the Retire button."""
        self.desktop.press("window", "Switch sides")
        self._finish([side])
        self._confirm_side(side)

    def begin_log(self, path):
        self._log = self._write_file(path, ".vlog", "Begin Logfile...")
        self._wait("logging to begin", lambda: self.status()["logging"])

    def end_log(self):
        if not self.status()["actions"]:
            raise VassalError("VASSAL writes no logfile that has no steps")
        self.menu("File", "End Logfile")
        self._wait("logging to end", lambda: not self.status()["logging"] and zipfile.is_zipfile(self._log))
        return self._log

    def save(self, path):
        path = self._write_file(path, ".vsav", "Save Game As...")
        self._wait("the saved game", lambda: zipfile.is_zipfile(path))
        return path

    def _write_file(self, path, suffix, menu_item):
        path = Path(path).resolve()
        if path.suffix != suffix:
            raise VassalError(f"{path.name} must end in {suffix}")
        path.unlink(missing_ok=True)
        self.engine.ask("chooseFile", path)
        self.menu("File", menu_item)
        return path

    # Play

    def _pixel(self, place, map_name):
        return self.engine.ask("locate", map_name, place) if isinstance(place, str) else place

    def _aim_at(self, pieces, stack):
        """Selects the pieces if there are several, and gives the request that aims at the last."""
        self.engine.ask("deselect")
        if isinstance(pieces, str):
            return "aimAtPiece", pieces, stack
        for piece in pieces:
            self.desktop.click("aimAtPiece", piece, stack, shift=True)
            if not self.piece(piece)["selected"]:
                raise VassalError(f"{piece} cannot be selected")
        return "aimAtPiece", pieces[-1], stack

    def drag(self, pieces, to, *, stack=False, map_name=None, answers=(), check=True):
        """Drags one piece (out of its stack), a list from one stack, a deck's top piece, or a whole `stack`.

        With `check`, fails unless they end up there.
        """
        held = [self.piece(piece) for piece in ([pieces] if isinstance(pieces, str) else pieces)]
        map_name = map_name or held[-1]["map"]
        target = (map_name, *self._pixel(to, map_name))
        before = self.status()["actions"]
        self._carry(self._aim_at(pieces, stack), target)
        self._finish(answers)
        self.engine.ask("closeStacks")
        if not check:
            return
        if self.status()["actions"] == before:
            raise VassalError(f"dragging {pieces} to {to} changed nothing")
        expected = (map_name, self.engine.ask("locationName", *target))
        for piece in (self.piece(piece["id"]) for piece in held if not piece["is_deck"]):
            if (landed := (piece["map"], piece["location"])) != expected:
                raise VassalError(f"{piece['name']} landed at {landed}, not {expected}")

    def take(self, palette, name, to, map_name=""):
        """Drags a new piece from the palette that this toolbar button opens, and closes that again."""
        before = self.status()["actions"]
        self.click(palette)
        self._wait(f"the palette to show {name}", lambda: self.engine.ask("aimAtSlot", name))
        self._carry(("aimAtSlot", name), (map_name, *self._pixel(to, map_name)))
        self.click(palette)
        if self.status()["actions"] == before:
            raise VassalError(f"dragging {name} to {to} changed nothing")

    def _carry(self, aim, target):
        engine = self.engine
        x, y = self.desktop.point(*aim)
        drops = engine.ask("mouse")["drops"]
        self.desktop.send_counted("presses", "mousedown", LEFT)

        def lifted():
            self.desktop.move(x + 20, y + 20)
            return engine.ask("mouse")["dragged_over"]

        def over_target():
            at = engine.ask("aimDrop", *target)["at"]
            if engine.ask("mouse")["dragged_over"] == at:
                return True
            return self.desktop.move(*at)

        try:
            engine.wait(f"{aim[1]} to lift", lifted)
            engine.wait(f"the drag to reach {target}", over_target)
        finally:
            engine.send("mouseup", LEFT)
        engine.wait("the drop", lambda: engine.ask("mouse")["drops"] > drops or self.desktop.dialog())

    def command(self, pieces, *labels, stack=False, answers=(), check=True):
        """Right-clicks a piece, or a list of selected pieces, and follows the menu.

        With `check`, fails if the engine recorded nothing.
        """
        selection = [pieces] if stack and isinstance(pieces, str) else pieces
        self.desktop.click(*self._aim_at(selection, stack), button=RIGHT)
        before = self.status()["actions"]
        self.desktop.follow_menu(labels)
        self._finish(answers)
        self.engine.ask("closeStacks")
        if check and self.status()["actions"] == before:
            raise VassalError(f"{labels} on {pieces} changed nothing")

    def lasso(self, corner, opposite, map_name=""):
        """Selects pieces by dragging a box between two empty places, which must both fit in the window."""
        self.engine.ask("deselect")
        self.desktop.point("aimAtPoint", map_name, *self._pixel(corner, map_name))
        self.desktop.send_counted("presses", "mousedown", LEFT)
        self.desktop.move(*self.engine.ask("aimAtPoint", map_name, *self._pixel(opposite, map_name))["at"])
        self.desktop.send_counted("releases", "mouseup", LEFT)

    def shortcut(self, keys, piece=None):
        """Presses keys such as "ctrl+a", after clicking a piece or with the selection as it is."""
        if piece:
            self.desktop.click(*self._aim_at(piece, False))
        before = self.status()["actions"]
        self.engine.send("key", keys)
        self._wait(f"{keys} to act", lambda: self.status()["actions"] > before)
        self.engine.ask("closeStacks")

    def commands(self, piece):
        """The enabled entries at the top of a piece's right-click menu."""
        self.desktop.click(*self._aim_at(piece, False), button=RIGHT)
        entries = self._wait("the piece's menu", lambda: self.desktop.widgets("menu0", "button"))
        self.engine.ask("closeMenus")
        return [caption(entry["text"]) for entry in entries if entry["enabled"]]

    def click(self, button, *labels, answers=()):
        """Clicks a toolbar button by its text or tooltip, then any entries of the menu that it opens.

        Tells whether the engine recorded something; a button that opens a window does not.
        """
        before = self.status()["actions"]
        self.desktop.press("window", button)
        self.desktop.follow_menu(labels)
        self._finish(answers)
        return self.status()["actions"] > before

    def undo(self):
        if not self.click("Undo last move"):
            raise VassalError("undo changed nothing")

    def chat(self, text):
        before = self.status()["actions"]
        self.desktop.type_into("chat", text)
        self.engine.send("key", "Return")
        self._wait("the chat line", lambda: self.status()["actions"] > before)

    def step(self):
        left = self.status()["steps_left"]
        self.click(next(b["tooltip"] for b in self.buttons() if b["tooltip"].lower().startswith("step forw")))
        self._wait("the step", lambda: self.status()["steps_left"] < left)

    def step_to_end(self):
        """Replays the rest of the loaded log, and gives the number of steps."""
        steps = self.status()["steps_left"]
        for _ in range(steps):
            self.step()
        return steps

    # Looking

    def zoom(self, factor, map_name=""):
        self.engine.ask("zoom", map_name, factor)

    def show(self, place, map_name=""):
        """Scrolls a place into view."""
        self.engine.ask("aimAtPoint", map_name, *self._pixel(place, map_name))

    def hover(self, piece):
        """Rests the pointer on a piece's stack until the map's mouse-over viewer, if it has one, opens."""
        self.desktop.point("aimAtPiece", piece, True)
        map_name = self.piece(piece)["map"]
        self._wait("the mouse-over viewer", lambda: self.engine.ask("detailsShown", map_name) is not False)

    def screenshot(self, path, *, whole_screen=False):
        """Saves a PNG of the main window, or of all windows, once the picture is still."""
        area = None if whole_screen else (0, 0, *MAIN_WINDOW)
        picture = None

        def still():
            nonlocal picture
            painted = self.engine.ask("painted")
            previous, picture = picture, ImageGrab.grab(area, xdisplay=self.engine.display)
            return painted and picture == previous

        self.engine.wait("the picture to settle", still)
        picture.save(path)
        return Path(path)

    def buttons(self):
        return self.desktop.widgets("window", "button")

    def status(self):
        """playing, side, logging, actions (recorded so far) and steps_left (in the loaded log)."""
        return self.engine.ask("status")

    def piece(self, piece, *properties):
        """id, unit, name, map, x, y, location, stack, is_deck, selected and the properties asked for."""
        return self.engine.ask("piece", piece, "\n".join(properties))

    def table(self, *properties):
        """engine, side, turn, globals, pieces and chat, as JSON-ready data."""
        return self.engine.ask("table", "\n".join(properties))

    def _logged_errors(self):
        entries = re.split(r"\n(?=\d{4}-\d\d-\d\d )", self.engine.error_log())
        return [entry[:1500] for entry in entries if re.match(r".*?\] (WARN|ERROR) ", entry)]

    def errors(self):
        """Warnings and errors in the engine's log (bad-data reports among them), and any open dialog."""
        dialog = self.desktop.dialog()
        return self._logged_errors() + ([f"unexpected dialog: {dialog}"] if dialog else [])
