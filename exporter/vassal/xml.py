"""Elements of a build file, which are named after the engine's classes."""

from lxml import etree
from lxml.etree import _Element as Element

__all__ = ["Element", "add", "setting"]


def setting(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def add(parent: Element, component: str, /, **settings: object) -> Element:
    """`component` is a class under VASSAL.build.module, or one that starts with "widget."."""
    package = "VASSAL.build." if component.startswith("widget.") else "VASSAL.build.module."
    return etree.SubElement(parent, package + component, {key: setting(it) for key, it in settings.items()})
