"""The ids in the game's data that its rules name, and the words of its findings."""

from collections.abc import Sequence

from enforcement.rules import Action
from enforcement.wording import names
from gamecore.model import Counter

COMMUNIST, UN = "communist", "un"
CHINESE, NORTH_KOREAN, US, ROK = "chinese", "north-korean", "us", "rok"
HOLDING_BOX = "holding-box"
INTERLUDE = 4


def is_division(unit: Counter, faction: str) -> bool:
    return unit.faction == faction and unit.size == "division"


def is_commonwealth(unit: Counter) -> bool:
    return "commonwealth" in unit.tags


def who(units: Sequence[Counter], action: Action) -> str:
    """A pronoun if the finding names just these units already."""
    return names(units) if len(units) < len(action.units) else "they" if units[1:] else "it"
