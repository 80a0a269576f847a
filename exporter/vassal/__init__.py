"""The VASSAL target: a .vmod made of stock components. `gamecore.binding` defines its pieces and saves."""

from exporter.vassal.module import build

__all__ = ["build"]
