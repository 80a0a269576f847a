"""Turns a game into art and packages for tabletops."""
