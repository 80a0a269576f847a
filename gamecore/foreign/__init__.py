"""Binds a module that hexreferee did not build to a game: its pieces to counters, its pixels to places."""

BINDING_FILE = "binding.toml"
PIECES_FILE = "binding/pieces.csv"
PLACES_FILE = "binding/places.csv"
TRACKS_FILE = "binding/tracks.csv"
UNKNOWN_TERRAIN = "unknown"
