"""Turns logs and records into findings."""
