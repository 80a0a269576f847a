"""Turns logs and records into transcripts."""
