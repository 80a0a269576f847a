"""A game for VirtualTabletop.io: <game>.vtt, with a variant for each scenario."""

from exporter.vtt.package import build

__all__ = ["build"]
