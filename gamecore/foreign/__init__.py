"""Binds a module that hexreferee did not build to a game: its pieces to counters, its pixels to places."""

from gamecore.model import Game

BINDING_FILE = "binding.toml"
PIECES_FILE = "binding/pieces.csv"
PLACES_FILE = "binding/places.csv"
TRACKS_FILE = "binding/tracks.csv"
UNKNOWN_TERRAIN = "unknown"


def is_bound(game: Game) -> bool:
    return any(folder.has(BINDING_FILE) for folder in game.layers)
