"""The ids in the game's data that its rules name."""

from gamecore.model import Counter

COMMUNIST, UN = "communist", "un"
CHINESE, NORTH_KOREAN, US, ROK = "chinese", "north-korean", "us", "rok"
HOLDING_BOX = "holding-box"
INTERLUDE = 4


def is_division(unit: Counter, faction: str) -> bool:
    return unit.faction == faction and unit.size == "division"


def is_commonwealth(unit: Counter) -> bool:
    return "commonwealth" in unit.tags
