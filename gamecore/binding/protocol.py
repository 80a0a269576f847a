"""What a module's logs say besides where pieces are: global properties, intents and the tracker's state."""

from typing import NamedTuple

from gamecore.binding.text import from_token, plain, token
from gamecore.model import GAME_OVER, Game, Moment
from gamecore.schema import Dice, Phase
from gamecore.vassal.commands import MalformedCommand, whole_number
from gamecore.vassal.container import Metadata

VASSAL_VERSION = "3.7.26"
MAP = "Main"
BOARD = "Board"
TRACKER = "TurnTracker0"
SOLITAIRE = "Solitaire"
NOW = "Now"
"""The property that holds the name of the present moment."""

GAME_ID = "GameId"
FINGERPRINT = "GameData"
SCENARIO = "Scenario"
LAYOUT = "Layout"
VIEW_X, VIEW_Y = "ViewX", "ViewY"
INTENT = "Evt"
VALUE = "Value_"
"""Followed by the id of a variable or a track."""
DICE = "Dice_"
"""Followed by an id, it names a dice button, which logs its own properties."""
RESULT = "_result"

DECLARE, ROLL, EDIT, SET = "declare", "roll", "edit", "set"
NEXT, BACK = "next", "back"
TRACKED = "turn"
"""The tracker moved. The toolbar's buttons follow this with NEXT or BACK."""
BLANK = "-"
"""Precedes each intent from the toolbar, where a property is logged only if its value differs."""

MOVE_REPORT = "{pieces}: {start} \u2192 {end}"
TURN_REPORT = "=== {} ==="
VALUE_REPORT = "{} set to {}"
COMMAND_REPORT = "{command}: {piece} in {place}"


class Intent(NamedTuple):
    """What a player meant, logged in the same step as its effect.

    >>> Intent.parse("declare|attacker|us-2||UN")
    Intent(verb='declare', name='attacker', unit='us-2', choice='', side='UN')
    """

    verb: str
    name: str = ""
    unit: str = ""
    choice: str = ""
    side: str = "$PlayerSide$"
    """As in the roster."""

    def text(self) -> str:
        return f"{self.verb}|{self.name}|{self.unit}|{token(self.choice)}|{self.side}"

    @classmethod
    def parse(cls, text: str) -> "Intent":
        verb, name, unit, choice, side, *_ = *text.split("|", 4), "", "", "", ""
        return cls(verb, name, unit, choice and from_token(choice), side)


def metadata(game: Game) -> Metadata:
    spec = game.spec
    return Metadata(plain(spec.name or spec.id), plain(spec.version), VASSAL_VERSION, plain(spec.description))


def side_names(game: Game) -> dict[str, str]:
    """Each side's entry in the roster. VASSAL would expand a $ on its way into an intent."""
    return {id: plain(side.name or id).replace("$", "\uff04") for id, side in game.spec.sides.items()}


def moment_name(game: Game, moment: Moment) -> str:
    if moment.phase is GAME_OVER:
        return GAME_OVER.name
    name = "".join(f" ({name})" for name in game.spec.sequence.turn_names[moment.turn - 1 : moment.turn])
    return plain(f"Turn {moment.turn}{name}") + phase_ending(moment.phase)


def phase_ending(phase: Phase) -> str:
    """How the names of a phase's moments end."""
    return plain(f": {phase.name or phase.id}")


def lapsing(game: Game, moment: int) -> set[str]:
    """The statuses that the tracker switches off as it reaches this moment."""
    return {id for id, status in game.spec.statuses.items() if status.until == game.moments[moment].phase.id}


def tracker_state(game: Game, moment: int) -> str:
    """The tracker is one list of all the game's moments."""
    return f"0|{moment};0;0;" + ",".join(["true"] * len(game.moments))


def read_tracker(game: Game, state: str) -> int:
    moment = whole_number(state.partition("|")[2].partition(";")[0], -1)
    if not 0 <= moment < len(game.moments):
        raise MalformedCommand("the turn tracker shows a phase that the game does not have")
    return moment


def read_value(game: Game, name: str, text: str) -> int | str | None:
    """The value of a variable or track from its property, or None if the game has no such value."""
    if variable := game.spec.variables.get(name):
        return value if (value := from_token(text)) in variable.values else None
    track = game.spec.tracks.get(name)
    if track and (number := whole_number(text, track.low - 1)) in range(track.low, track.high + 1):
        return number
    return None


def value_name(game: Game, name: str) -> str:
    return (game.spec.variables.get(name) or game.spec.tracks[name]).name or name


def dice_name(id: str, dice: Dice) -> str:
    return f"{dice.name or id} roll"


def declaration_name(game: Game, command: str, choice: str) -> str:
    """A choice that is a side's id shows as that side's name."""
    name, side = game.commands[command].name or command, game.spec.sides.get(choice)
    return f"{name}: {(side and side.name) or choice}" if choice else name
