"""Plays a module that hexreferee built, in the game's own terms, with real drags and menus."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from support.vassal.driver import Vassal
from support.vassal.process import VassalError

from exporter.build import build
from gamecore.binding import protocol
from gamecore.binding.menus import LOSE, REGAIN, RESTORE, SEND, STATUS, grave
from gamecore.binding.pieces import Pieces
from gamecore.binding.text import plain
from gamecore.layout import Layout
from gamecore.loader import load_game
from gamecore.model import Game

PASSWORD = "hush-password"
"""Every player's password holds this, so a test can check that no output does."""


class Play:
    """`with Play("ebb-and-flow") as play:` builds the module, into `folder` if one is given.

    Counters, sides, boxes, commands, dice and phases go by their ids, and hexes by their numbers. Each action
    is one step of the log, unless it says otherwise. `vassal` is the driver underneath.
    """

    def __init__(self, game, folder=None):
        self.game = game if isinstance(game, Game) else load_game(game)
        self._pieces = Pieces(self.game, Layout(self.game))
        self._sides = protocol.side_names(self.game)
        self._folder = folder
        self._player = None

    def __enter__(self):
        with ExitStack() as self._cleanup:
            scratch = Path(self._cleanup.enter_context(TemporaryDirectory()))
            (self.module,) = build(self.game, self._folder or scratch)
            self._seat = self._cleanup.enter_context(ExitStack())
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *failure):
        return self._cleanup.__exit__(*failure)

    # Games and files

    def _sit(self, side):
        """Each side's player has a VASSAL, a name and a password of their own."""
        name = self._sides[side] if side else protocol.SOLITAIRE
        if name != self._player:
            self._seat.close()
            player = Vassal(self.module, f"{side or 'solitaire'} player", f"{PASSWORD}-{side}")
            self.vassal, self._player = self._seat.enter_context(player), name
        return name

    def start(self, scenario, side=None, log=None):
        """With no side, plays solitaire."""
        name = self._sit(side)
        self.vassal.start(plain(self.game.scenarios[scenario].spec.name or scenario), side=name)
        if log:
            self.begin_log(log)

    def load(self, path, side=None, log=None):
        """Opens a save, or steps through a log, as a player does with the opponent's file."""
        name = self._sit(side)
        self.vassal.load(path, side=name)
        self.vassal.step_to_end()
        if log:
            self.begin_log(log)

    def hand_over(self, side, log):
        """Ends the log. The other player steps through it and begins the next."""
        self.load(self.end_log(), side, log)

    def switch_side(self, side):
        """Hot seat: the same player takes another side, within one log."""
        self.vassal.switch_side(self._sides[side] if side else protocol.SOLITAIRE)

    def begin_log(self, path):
        self.vassal.begin_log(path)

    def end_log(self):
        return self.vassal.end_log()

    # Counters

    def _pixel(self, id, name):
        if (place := self.game.place(name)) is None:
            raise VassalError(f"{name} is neither a hex nor a box")
        if isinstance(place, str):
            return self._pieces.home(self.game.counters[id], place)
        return self._pieces.layout.centre(place)

    def move(self, units, *path):
        """Drags a counter, or a list from one stack, to each place in turn: a step for each."""
        for name in path:
            self.vassal.drag(units, self._pixel(units if isinstance(units, str) else units[0], name))

    def place(self, counter, to):
        """Takes a counter that some scenario leaves out, or an unlimited marker, from the palette."""
        self.vassal.take("Markers", plain(self.game.counters[counter].name), self._pixel(counter, to))

    def draw(self, cup, counter, to):
        """Drags from a cup, which yields this counter."""
        self.vassal.engine.ask("drawNext", counter)
        self.vassal.drag(plain(self.game.place_name(cup)), self._pixel(counter, to))

    def _choose(self, units, action):
        for unit in units:
            menu = self._pieces.menus.of(self.game.counters[unit])
            if (entry := (menu.declarations | menu.edits).get(action)) is None:
                raise VassalError(f"the menu of {unit} lacks {action}")
            self.vassal.command(unit, *filter(None, (entry.submenu, entry.text)))

    def declare(self, command, *units, choice=""):
        """From each unit's menu, a step for each; with no units, from the toolbar."""
        if units:
            self._choose(units, (command, choice))
        else:
            spec = self.game.commands[command]
            menu = [plain(spec.menu or spec.name or command)] if choice or spec.menu else []
            self._press(*menu, plain(protocol.declaration_name(self.game, command, choice)))

    def lose_step(self, *units):
        """Flips each unit, or eliminates it from its last step. Name a unit twice for two steps."""
        self._choose(units, (LOSE, ""))

    def regain_step(self, *units):
        self._choose(units, (REGAIN, ""))

    def restore(self, *units):
        self._choose(units, (RESTORE, ""))

    def toggle(self, status, *units):
        self._choose(units, (STATUS, status))

    def send(self, box, *units):
        self._choose(units, (SEND, box))

    def eliminate(self, *units):
        for unit in units:
            self.send(grave(self.game, self.game.counters[unit]), unit)

    # The toolbar

    def _press(self, *labels, answers=()):
        if not self.vassal.click(*labels, answers=answers):
            raise VassalError(f"{labels} changed nothing")

    def roll(self, dice, *values):
        """The dice show these values, or with none fall as they may."""
        spec = self.game.spec.dice[dice]
        if values:
            faces = ",".join(str(value - spec.lowest) for value in values)
            self.vassal.engine.ask("loadDice", protocol.DICE + dice, faces)
        self._press(*filter(None, [plain(spec.menu)]), plain(protocol.dice_name(dice, spec)))

    def attack(self, attackers, target, *values):
        """Declares each attacker and the target, and rolls the combat dice."""
        self.declare("attacker", *([attackers] if isinstance(attackers, str) else attackers))
        self.declare("target", target)
        self.roll(self.game.spec.rules.combat.dice, *values)

    def set(self, id, value):
        """A variable or a track."""
        name = protocol.value_name(self.game, id)
        if track := self.game.spec.tracks.get(id):
            menus = (track.menu, name) if track.menu else (f"Set {name}",)
            self._press(*map(plain, (*menus, f"Set {name}...")), answers=[value])
        else:
            self._press(plain(f"Set {name}"), plain(f"Set {name} to {value}"))

    def next_phase(self, until=None):
        """Presses Next phase once, or until that phase begins: a step for each."""
        self._press("Next phase")
        while until and self.moment().phase.id != until:
            self._press("Next phase")

    def previous_phase(self):
        self._press("Go to another phase", "Previous phase")

    def undo(self):
        self.vassal.undo()

    # Looking

    def moment(self):
        """The turn and phase that the tracker shows."""
        return self.game.moments[protocol.read_tracker(self.game, self.vassal.table()["turn"]["state"])]

    def where(self, unit):
        """The hex number or box name that VASSAL gives."""
        return self.vassal.piece(unit)["location"]

    def screenshot(self, path, around=None, zoom=None):
        if zoom:
            self.vassal.zoom(zoom)
        if around:
            self.vassal.show(self._pixel(next(iter(self.game.counters)), around))
        return self.vassal.screenshot(path)
