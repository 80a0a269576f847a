"""The ids in the game's data that its rules name, and the kinds of unit (2.2 to 2.6)."""

from collections.abc import Iterable

from gamecore.model import Counter

COMMUNIST, FREE_WORLD = "communist", "free-world"
FOE = {COMMUNIST: FREE_WORLD, FREE_WORLD: COMMUNIST}
CHINESE, NORTH_KOREAN, ROK, US = "chinese", "north-korean", "rok", "us"
GUAM, NEXT_TURN = "guam", "next-turn"
LAND, AIR, MISSILE = "land", "air", "missile"
"""Tags. The rest are types."""
SHIP, SAM, ASM, HELICOPTER, ARTILLERY = "flotilla", "sam", "asm", "helicopter", "artillery"
SPECIAL_FORCES, CYBERWAR = "special-forces", "cyberwar"
AMPHIBIOUS = ("marine", SPECIAL_FORCES)
MOST_AIRCRAFT = 2
"""Of one side, on a base or over a target."""
GUNS_FALL_SILENT = 5


def is_amphibious(unit: Counter) -> bool:
    return unit.type in AMPHIBIOUS


def can_strike(unit: Counter) -> bool:
    """Whether an aircraft has the strike symbol."""
    return unit.type in ("strike", "bomber")


def can_support(unit: Counter) -> bool:
    return can_strike(unit) or unit.type == HELICOPTER


def can_intercept(unit: Counter) -> bool:
    return unit.type in ("strike", "fighter")


def planes(aircraft: Iterable[Counter]) -> list[Counter]:
    return [unit for unit in aircraft if unit.type != HELICOPTER]


def plus(unit: Counter) -> int:
    return abs(int(unit.value("plus")))


def minus(unit: Counter) -> int:
    return abs(int(unit.value("minus")))
