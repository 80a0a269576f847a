"""Plays the game for `simulate`. A method that takes `foul` breaks that rule, if it knows how."""
