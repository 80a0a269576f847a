"""Derives a game's map from real geography, following a recipe."""
