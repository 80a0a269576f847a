"""A game's pictures, drawn from its data or supplied by its publisher. Every target shares them.

The modules that draw are imported only when a picture is not in the cache.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, NamedTuple

from exporter.art.cache import Cache, Picture
from exporter.art.chart_text import Page, chart_pages
from exporter.art.fonts import Font
from exporter.art.plain_png import plain_png_size
from exporter.art.styles import Styles
from gamecore.game_pictures import read_picture
from gamecore.layout import Layout, Rect
from gamecore.model import Counter, Game

if TYPE_CHECKING:
    from PIL import Image

__all__ = ["Art", "Chart", "Picture"]

LARGEST_CHART = 2400
GEOGRAPHY_FILE = "geography.json"


class Chart(NamedTuple):
    id: str
    title: str
    picture: Picture


class Art:
    """With a cache folder, use it in a `with` block or call `save` when done."""

    def __init__(self, game: Game, cache: Path | None = None) -> None:
        self.game = game
        self.styles = Styles(game)
        self.font = self._own_font()
        self._cache = Cache(cache and cache / f"{game.id}.art", self.font)
        self._map: Callable[[], Picture] | None = None
        self._faces: dict[tuple[int, int, int, bool], tuple[Picture, Counter]] = {}
        """By the identity of each counter, which is kept so that no other takes it."""
        self._digests: dict[bytes, bytes] = {}
        self._decoded: tuple[Picture, Image.Image] | None = None

    def __enter__(self) -> Art:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.save()

    def save(self) -> None:
        self._cache.save()

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.game)

    def map(self) -> Picture:
        """The whole board, as large as `layout` says."""
        return self._map() if self._map else self._cache.get(*self._map_job())

    def begin_map(self) -> None:
        """Lets the slowest picture be drawn while a target does other work."""
        self._map = self._map or self._cache.begin(*self._map_job(), imports="exporter.art.board")

    def _map_job(self) -> tuple[Callable[[], Picture], str, object, bytes]:
        spec, board = self.game.spec, self.game.board
        file, content = self._read(spec.art.map.image or GEOGRAPHY_FILE, optional=not spec.art.map.image)
        layout, styles = self.layout, self.styles

        def draw() -> Picture:
            from exporter.art.board import draw_board

            return draw_board(layout, styles, file, content)

        inputs = (
            (layout.describe(), spec.grid, spec.art.map, spec.boxes, styles.sides),
            (spec.name, spec.description, spec.credit, styles.map_note, styles.key, styles.water),
            (board.terrain, board.names, board.features, board.hexsides),
            [(id, hex(hexes)) for id, hexes in board.regions.items()],
        )
        return draw, "map", inputs, content

    def face(self, counter: Counter, losses: int = 0, size: int = 0, flat: bool = False) -> Picture:
        """A counter after so many lost steps; `size` pixels wide, if not the game's own size.

        A `flat` one is square and opaque and has no rim, for card that has edges of its own.
        """
        size = size or self.game.spec.art.counter_size
        if (key := (id(counter), losses, size, flat)) not in self._faces:
            self._faces[key] = self._face(counter, losses, size, flat), counter
        return self._faces[key][0]

    def _face(self, counter: Counter, losses: int, size: int, flat: bool) -> Picture:
        if losses < len(counter.art):
            picture = self._supplied(counter.art[losses], size)
            return self._rework("squared", picture) if flat else picture
        return self._counter("draw_face", self.styles.face(counter, losses), size, flat)

    def back(self, counter: Counter, size: int = 0, flat: bool = False) -> Picture:
        """What a hidden counter or an undrawn chit shows: the same for all of a faction."""
        size = size or self.game.spec.art.counter_size
        return self._counter("draw_face", self.styles.back(counter), size, flat)

    def badge(self, text: str, colour: str = "#333333", slot: int = 0) -> Picture:
        """A tab on a clear, counter-sized picture. Slots 0 to 3 do not overlap, nor do 4 to 12."""
        return self._counter("draw_badge", text, colour, slot, self.game.spec.art.counter_size)

    def veil(self, text: str, colour: str) -> Picture:
        """A shade over the upper half of a clear, counter-sized picture."""
        return self._counter("draw_veil", text, colour, self.game.spec.art.counter_size)

    def icon(self, name: str, size: int = 24) -> Picture:
        """A toolbar icon; a name that has no drawing gives its initials."""

        def draw() -> Picture:
            from exporter.art.icons import toolbar_icon

            return toolbar_icon(name, size)

        return self._cache.get(draw, "icon", name, size)

    def charts(self) -> list[Chart]:
        supplied, charts = dict(self.game.spec.art.charts), []
        for page in chart_pages(self.game, self.styles):
            own = supplied.pop(page.id, "")
            picture = self._supplied(own) if own else self.chart(page)
            charts.append(Chart(page.id, page.title, picture))
        extras = enumerate(supplied.items(), 1)
        return charts + [Chart(f"extra-{n}", title, self._supplied(name)) for n, (title, name) in extras]

    def chart(self, page: Page) -> Picture:
        def draw() -> Picture:
            from exporter.art.charts import draw_chart

            return draw_chart(page)

        return self._cache.get(draw, "chart", page)

    def part(self, picture: Picture, area: Rect | None = None, size: int = 0, extension: str = "") -> Picture:
        """An area of a picture, made opaque, and stretched to a square if it has a `size`."""
        area = area or Rect(0, 0, picture.width, picture.height)
        return self._rework("part", picture, area, size, extension or picture.extension)

    def sheet(self, extent: tuple[int, int], colour: str, faces: Mapping[Rect, Picture]) -> list[Picture]:
        """Counters laid out on a ground, and the mask that cuts them out."""

        @lru_cache
        def both() -> tuple[Picture, Picture]:
            from exporter.art import parts

            return parts.sheet(extent, colour, faces)

        inputs = extent, colour, [*faces], *(face.data for face in faces.values())
        return [
            self._cache.get(lambda: both()[0], "sheet", *inputs),
            self._cache.get(lambda: both()[1], "mask", *inputs),
        ]

    def custom(self, draw: Callable[..., Picture], *inputs: object) -> Picture:
        """Caches what a function of this package draws from inputs whose `repr` tells them apart."""
        return self._cache.get(lambda: draw(*inputs), draw.__name__, inputs)

    def _rework(self, change: str, picture: Picture, *inputs: object) -> Picture:
        """A map is hashed and decoded once, however many parts are cut from it."""

        def draw() -> Picture:
            from exporter.art import parts

            if not self._decoded or self._decoded[0] != picture:
                self._decoded = picture, parts.pixels(picture)
            changed: Picture = getattr(parts, change)(self._decoded[1], *inputs)
            return changed

        if picture.data not in self._digests:
            self._digests[picture.data] = hashlib.sha256(picture.data).digest()
        return self._cache.get(draw, change, self._digests[picture.data], inputs)

    def _counter(self, drawing: str, *inputs: object) -> Picture:
        def draw() -> Picture:
            from exporter.art import counters

            picture: Picture = getattr(counters, drawing)(*inputs)
            return picture

        return self._cache.get(draw, drawing, inputs)

    def _supplied(self, name: str, width: int = 0) -> Picture:
        file, content = self._read(name)
        if (size := plain_png_size(content)) and (size[0] == width if width else max(size) <= LARGEST_CHART):
            return Picture(content, *size, "png")

        def draw() -> Picture:
            from exporter.art.pen import encode
            from exporter.art.supplied import decode

            image = decode(file, content, width)
            if width:
                return encode(image)
            image.thumbnail((LARGEST_CHART, LARGEST_CHART))
            return encode(image, "jpg" if content.startswith(b"\xff\xd8") else "png")

        return self._cache.get(draw, "supplied", width, content)

    def _own_font(self) -> Font | None:
        """The data inside a module has only the font's name."""
        file, content = self._read(name) if (name := self.game.spec.art.font) else ("", b"")
        return Font(file, hashlib.sha256(content).hexdigest()) if content else None

    def _read(self, name: str, optional: bool = False) -> tuple[str, bytes]:
        """A file's full name and content."""
        if optional and not any(folder.has(name) for folder in self.game.layers):
            return "", b""
        return read_picture(self.game.layers, name)
