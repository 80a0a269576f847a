"""An attack with all that the players committed to it."""

from enforcement.mechanics.battle import Attack
from gamecore.hexgrid import Hex, HexSet
from gamecore.model import Counter


class Assault(Attack, kw_only=True):
    """One with no attackers is an airstrike called in by special forces (17.4)."""

    cities: dict[str, HexSet]
    """Those that each side may have controlled."""
    ruined: bool = False
    """The target is a city that a nuclear strike has levelled."""
    capital_fallen: bool = False
    """The Red Guard has left the cities (16.1)."""
    netcentric: bool = False
    heavy_strike: bool = False
    naval_roll: int = 0
    supporters: tuple[Counter, ...] = ()
    """Airmobile units that help the defence."""
    corps_support: tuple[tuple[Counter, Hex], ...] = ()
