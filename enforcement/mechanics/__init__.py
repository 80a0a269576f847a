"""The mechanics that hex games share, each set by a game's data."""
