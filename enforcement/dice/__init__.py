"""Finds rolls in logs, and says how they fell."""
