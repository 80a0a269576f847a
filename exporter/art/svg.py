"""Checks a publisher's SVG drawing, and turns it into pixels."""

import base64
import re
import threading
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

import resvg_py
from lxml import etree

from exporter.art.typesetting import ITALIC, UPRIGHT
from gamecore.errors import InputError
from gamecore.parallel import meanwhile

MOST_NESTING = 200
_STACK_BYTES = 32 * 2**20
"""resvg takes about 32 KiB a level, so Windows' usual stack would overflow at 60 levels."""
_STACK_SETTING = threading.Lock()
_FAMILY = "Roboto Condensed"
_UNITS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_EMBEDDED = re.compile(r"data:image/(?:png|jpe?g);base64,(.*)", re.DOTALL)
_REFERENCE = re.compile(r"""url\(\s*["']?#([^"')\s]+)""")

Element = etree._Element


class Drawing:
    def __init__(self, file: str, content: bytes) -> None:
        self._file = file
        try:
            self._root = etree.fromstring(
                content, etree.XMLParser(resolve_entities="internal", huge_tree=True)
            )
        except etree.XMLSyntaxError as error:
            raise InputError(file, f"not valid SVG: {error.msg}") from None
        self._by_id = {id: element for element in self._root.iter("*") if (id := element.get("id"))}
        self._heights: dict[Element, int] = {}
        self._height(self._root, 1)

    def _height(self, element: Element, depth: int) -> int:
        """The levels that drawing an element takes, with all that it holds and refers to."""
        if element not in self._heights and depth <= MOST_NESTING:
            self._heights[element] = 0  # resvg ignores a reference that leads back.
            heights = [self._height(part, depth + 1) for part in self._parts(element)]
            self._heights[element] = 1 + max(heights, default=0)
        if depth + self._heights.get(element, 1) - 1 > MOST_NESTING:
            cause = f"the SVG's groups and references nest deeper than the limit of {MOST_NESTING} levels"
            raise InputError(self._file, cause, f"line {element.sourceline}")
        return self._heights[element]

    def _parts(self, element: Element) -> Iterator[Element]:
        yield from element.iterchildren("*")
        for name, value in element.items():
            ids = [value[1:]] if name.endswith("href") else _REFERENCE.findall(value)
            yield from (self._by_id[id] for id in ids if id in self._by_id)

    def embedded(self) -> Iterator[bytes]:
        """The pictures inside it. It may link to no other file."""
        for element in self._root.iter("{*}image", "{*}feImage", "{*}use"):
            is_use, place = etree.QName(element).localname == "use", f"line {element.sourceline}"
            for name, link in element.items():
                if not name.endswith("href") or (is_use and link.startswith("#")):
                    continue
                if not (embedded := _EMBEDDED.fullmatch(link)):
                    cause = "the SVG links to another file; embed that as a PNG or JPEG"
                    raise InputError(self._file, cause, place)
                try:
                    yield base64.b64decode(unquote(embedded[1]))
                except ValueError:
                    raise InputError(self._file, "an embedded picture is damaged", place) from None

    def size(self) -> tuple[float, float]:
        """The stated size, or the viewBox's where that is missing or a percentage."""
        number = r"([0-9]{0,9}\.?[0-9]+)"
        *sides, view = (self._root.get(name, "") for name in ("width", "height", "viewBox"))
        wide, tall = (re.fullmatch(rf"\s*{number}\s*(px|pt|pc|mm|cm|in|)\s*", text) for text in sides)
        size = 0.0, 0.0
        if wide and tall:
            size = float(wide[1]) * _UNITS[wide[2]], float(tall[1]) * _UNITS[tall[2]]
        elif box := re.fullmatch(rf"\s*[^\s,]+[\s,]+[^\s,]+[\s,]+{number}[\s,]+{number}\s*", view):
            size = float(box[1]), float(box[2])
        if min(size) <= 0:
            raise InputError(
                self._file, "the SVG has no size; give it a viewBox, or a width and height in pixels"
            )
        return size

    def png(self, width: int, height: int) -> bytes:
        root = self._root
        root.set("viewBox", root.get("viewBox") or "0 0 {} {}".format(*self.size()))
        root.attrib.update({"width": str(width), "height": str(height)})
        draw = partial(
            resvg_py.svg_to_bytes,
            etree.tostring(root, encoding="unicode"),
            dpi=96,
            skip_system_fonts=True,
            font_files=[str(UPRIGHT), str(ITALIC)],
            font_family=_FAMILY,
            serif_family=_FAMILY,
            sans_serif_family=_FAMILY,
            monospace_family=_FAMILY,
        )
        with _STACK_SETTING:
            usual = threading.stack_size(_STACK_BYTES)
            drawn = meanwhile(draw)
            threading.stack_size(usual)
        try:
            return drawn()
        except ValueError as error:
            raise InputError(self._file, f"not valid SVG: {error}") from None
