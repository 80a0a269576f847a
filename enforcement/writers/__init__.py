"""Turns transcripts into logs and records."""
