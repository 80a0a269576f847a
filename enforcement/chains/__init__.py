"""A game as a chain of logs, in any module."""
