"""A game to print and cut out: <game>-<paper>.pdf."""

from exporter.printing.booklet import build

__all__ = ["build"]
