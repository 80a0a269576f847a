"""The tracker, dice, variables, tracks and commands.

Each visible button fires hidden ones in turn, so that an intent and its effect land in one step of the log.
"""

from collections.abc import Sequence
from itertools import count

from exporter.vassal.images import Images
from exporter.vassal.map_window import AFTER_BATTLE, AFTER_PHASE
from exporter.vassal.xml import Element, add
from gamecore.binding import protocol
from gamecore.binding.pieces import Pieces
from gamecore.binding.protocol import NOW, Intent
from gamecore.binding.text import as_format, in_format, literal, plain, token
from gamecore.binding.traits import named_key
from gamecore.schema import Command, Dice, Track, Variable
from gamecore.vassal.sequence import encode

_ANY_PHASE = "Turn tracker..."
_CARRIED = (
    *(protocol.GAME_ID, protocol.FINGERPRINT, protocol.SCENARIO, protocol.LAYOUT),
    *(protocol.VIEW_X, protocol.VIEW_Y),
)


class Toolbar:
    def __init__(self, root: Element, pieces: Pieces, images: Images) -> None:
        self.root, self.game, self.menus, self.images = root, pieces.game, pieces.menus, images
        self._keys = (named_key(f"toolbar.{number}") for number in count())
        self._gathered: dict[str, list[str]] = {}
        """The buttons of each menu that dice, tracks and commands name."""
        self._properties = add(root, "properties.GlobalProperties")
        for name in _CARRIED:
            self._property(name, "")
        self._intent = self._property(protocol.INTENT, "")
        self._blank = self._change(self._intent, "P", protocol.BLANK)
        spec = self.game.spec
        self._values = {
            id: self._property(protocol.VALUE + id, token(value), spec.tracks.get(id))
            for id, value in self.game.start_variables(None).items()
        }

    def add_all(self) -> None:
        spec = self.game.spec
        back = self._add_tracker()
        for id, dice in spec.dice.items():
            self._add_dice(id, dice)
        # Labels change in width, so they follow the buttons that players press most.
        self._menu(f"${NOW}$", "Go to another phase", [back, _ANY_PHASE], self.images.icon("flag"))
        for id, variable in spec.variables.items():
            self._add_variable(id, variable)
        for id, track in spec.tracks.items():
            self._add_track(id, track)
        for id, command in self.game.commands.items():
            if command.on == "toolbar":
                self._add_command(id, command)
        for name, buttons in self._gathered.items():
            if name:
                self._menu(as_format(name), name, [*self._add_summary(name), *buttons])

    def _property(self, name: str, value: str, track: Track | None = None) -> Element:
        limits = {"min": track.low, "max": track.high} if track else {}
        return add(
            self._properties,
            "properties.GlobalProperty",
            name=name,
            initialValue=value,
            isNumeric=bool(track),
            wrap=False,
            **limits,
        )

    def _change(self, property: Element, how: str, value: str, report: str = "") -> str:
        """Adds a hidden button, and returns its key. `how` is P to set, I to add or R to ask."""
        key = next(self._keys)
        add(
            property,
            "properties.ChangePropertyButton",
            text="",
            icon="",
            hotkey=key,
            propChanger=encode((how, value), ","),
            reportFormat=report,
        )
        return key

    def _button(
        self, text: str, intent: Intent, effects: Sequence[str], report: str = "", **settings: object
    ) -> str:
        """Returns the text by which a menu finds the button."""
        keys = [*effects, self._blank, self._change(self._intent, "P", intent.text())]
        defaults: dict[str, object] = {"icon": "", "tooltip": plain(text), "doLoop": False}
        add(
            self.root,
            "DoActionButton",
            name=plain(text),
            text=as_format(text),
            doReport=bool(report),
            reportFormat=report,
            doSound=False,
            doHotkey=True,
            hotkeys=encode(keys, ","),
            **defaults | settings,
        )
        return plain(text)

    def _menu(self, label: str, tooltip: str, buttons: Sequence[str], icon: str = "") -> None:
        """A label that is blank before a game starts needs an icon, or the menu stays hidden."""
        items = encode(buttons, ",")
        add(self.root, "ToolbarMenu", text=label, icon=icon, tooltip=plain(tooltip), menuItems=items)

    def _add_tracker(self) -> str:
        """Returns the text of the button that goes back."""
        names = [protocol.moment_name(self.game, moment) for moment in self.game.moments]
        forward, backward = named_key("next"), named_key("back")
        tracker = add(
            self.root,
            "turn.TurnTracker",
            name="Turn",
            buttonText=_ANY_PHASE,
            icon="",
            tooltip="Right-click to go to any phase",
            nexthotkey=forward,
            prevhotkey=backward,
            turnFormat="$level1$",
            reportFormat=protocol.TURN_REPORT.format("$newTurn$"),
            lengthStyle="Maximum",
        )
        add(
            tracker,
            "turn.ListTurnLevel",
            name="Phase",
            property=NOW,
            list=encode(names, ","),
            turnFormat="$value$",
            configList=False,
            configFirst=False,
        )
        for key in AFTER_PHASE, self._change(self._intent, "P", Intent(protocol.TRACKED).text()):
            add(tracker, "turn.TurnGlobalHotkey", name="New phase", hotkey=key, match="", reportFormat="")

        def button(text: str, verb: str, key: str, icon: str, end: str) -> str:
            # The list would go round; a loop of no turns stops it at its end.
            times = f'{{GetString("{NOW}")=={literal(end)}?0:1}}'
            loop = {"doLoop": True, "loopType": "counted", "loopCount": times}
            return self._button(text, Intent(verb), [key], "", icon=self.images.icon(icon), **loop)

        button("Next phase", protocol.NEXT, forward, "next", names[-1])
        return button("Previous phase", protocol.BACK, backward, "undo", names[0])

    def _add_dice(self, id: str, dice: Dice) -> None:
        name, key, text = protocol.DICE + id, next(self._keys), protocol.dice_name(id, dice)
        effects, report = [key], f"{in_format(text)}: $result$"
        report += " (total $numericalTotal$)" if dice.count > 1 else ""
        if dice.sets:
            totals = enumerate(dice.results, dice.count * dice.lowest)
            results = {total: token(result) for total, result in totals}
            new = _choose(f'GetProperty("{name}_total")', results)
            effects.append(self._change(self._values[dice.sets], "P", f"{{{new}}}"))
            shown = _choose("numericalTotal", dict(enumerate(map(plain, dice.results), min(results))))
            report = f'{{{literal(plain(text) + ": ")}+result+", "+{shown}}}'
        if (combat := self.game.spec.rules.combat) and combat.dice == id:
            effects.append(AFTER_BATTLE)
        add(
            self.root,
            "DiceButton",
            name=name,
            text="",
            icon="",
            hotkey=key,
            nDice=dice.count,
            nSides=dice.faces,
            plus=dice.lowest - 1,
            reportTotal=False,
            prompt=False,
            reportFormat=report,
        )
        button = self._button(text, Intent(protocol.ROLL, id), effects, icon=self.images.icon("dice"))
        self._gathered.setdefault(dice.menu, []).append(button)

    def _add_variable(self, id: str, variable: Variable) -> None:
        name, buttons = variable.name or id, []
        for value in variable.values:
            report = in_format(protocol.VALUE_REPORT.format(name, value))
            change = self._change(self._values[id], "P", token(value), report)
            buttons.append(self._button(f"Set {name} to {value}", Intent(protocol.SET, id), [change]))
        shown = _choose(
            f'GetString("{protocol.VALUE}{id}")', {f'"{token(it)}"': plain(it) for it in variable.values}
        )
        self._menu(f"{{{literal(plain(name) + ': ')}+{shown}}}", f"Set {name}", buttons)

    def _add_track(self, id: str, track: Track) -> None:
        name, buttons = track.name or id, []
        report = protocol.VALUE_REPORT.format(in_format(name), "$newValue$")
        for text, how, value in (
            (f"{name} +1", "I", "1"),
            (f"{name} -1", "I", "-1"),
            (f"Set {name}...", "R", plain(name)),
        ):
            change = self._change(self._values[id], how, value, report)
            buttons.append(self._button(text, Intent(protocol.SET, id), [change]))
        # A menu finds its entries by their text, so one inside another cannot show its value.
        self._menu(as_format(name) if track.menu else self._reading(id), f"Set {name}", buttons)
        self._gathered.setdefault(track.menu, []).append(plain(name))

    def _reading(self, track: str) -> str:
        return f"{in_format(protocol.value_name(self.game, track))}: ${protocol.VALUE}{track}$"

    def _add_summary(self, menu: str) -> list[str]:
        """The button that reports the menu's tracks in the chat, if it has any."""
        readings = [self._reading(id) for id, track in self.game.spec.tracks.items() if track.menu == menu]
        if not readings:
            return []
        text, report = f"Show {menu}", "; ".join(readings)
        settings = {"name": plain(text), "text": as_format(text), "tooltip": plain(text), "icon": ""}
        add(self.root, "DoActionButton", doReport=True, reportFormat=report, **settings)
        return [plain(text)]

    def _add_command(self, id: str, command: Command) -> None:
        name, buttons = command.name or id, []
        for choice in command.choices or [""]:
            text = protocol.declaration_name(self.game, id, choice)
            hotkey = "" if choice else self.menus.command_keys[id]
            intent = Intent(protocol.DECLARE, id, choice=choice)
            buttons.append(self._button(text, intent, [], f"{in_format(text)} ($PlayerName$)", hotkey=hotkey))
        menu = command.menu or (name if command.choices else "")
        self._gathered.setdefault(menu, []).extend(buttons)


def _choose(subject: str, texts: dict[int, str] | dict[str, str]) -> str:
    """An expression for the text that goes with the subject's value. It is a sum, so it does not nest."""
    return "(" + "+".join(f'({subject}=={value}?{literal(text)}:"")' for value, text in texts.items()) + ")"
