"""Where everything lies on a game's one board, in pixels: a heading, the map, and the boxes below it."""

from __future__ import annotations

import math
import re
from collections import Counter as Tally
from typing import NamedTuple

from gamecore.hexgrid import LINE_SPACING, Hex, Point
from gamecore.model import Game, Place

MARGIN = 24
GAP = 14
BOX_TITLE = 38
BOX_PADDING = 8
KEY_ENTRY = (290, 62)
TITLE_ENTRIES = (3, 2)
"""The columns and rows of the key that the title takes up."""
LEAST_WIDTH = 1260
MOST_ROWS = 5
MOST_SLOTS = 60
"""A box with more counters than this stacks them."""

_N = r"-?[0-9]{1,6}"
_DESCRIPTION = re.compile(rf"{_N}( {_N}){{6}}( [a-z0-9_-]+(,{_N}){{4}})*")


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


class Layout:
    """`dx`, `dy`, `x0`, `y0`, `sideways` and `stagger` are the settings of VASSAL's hex grid.

    So `dy` separates the centres within a straight line of hexes and `dx` separates the lines, and
    (`x0`, `y0`) is the centre of the north-west hex, with x and y swapped if the grid is sideways.
    """

    def __init__(self, game: Game) -> None:
        self.game, self.grid = game, game.grid
        self.sideways = not self.grid.flat
        self.stagger = self.grid.is_shifted(0)
        self.pitch = game.spec.art.counter_size + 7
        """From one slot of a box to the next."""
        self.heading = Rect(0, 0, 0, 0)
        """Holds the title and the terrain key; empty over a publisher's map."""
        self.frame = self._fit_image() if game.spec.art.map.image else self._fit_drawing()
        """The map itself."""
        self.boxes = self._pack_boxes(self.frame.bottom + MARGIN)
        self.boxes |= {id: self._cover(block) for id, block in game.spec.art.boxes.items()}
        self.height = max(rect.bottom for rect in (self.frame, *self.boxes.values())) + MARGIN

    def _turned(self, x: float, y: float) -> Point:
        return (y, x) if self.sideways else (x, y)

    def _fit_drawing(self) -> Rect:
        spec = self.game.spec
        self.dy = spec.art.hex_size + spec.art.hex_size % 2
        self.dx = round(self.dy * LINE_SPACING)
        lines, length = self._turned(spec.grid.columns, spec.grid.rows)
        rim = self.dy * 0.85
        size = self._turned((lines - 1) * self.dx + 2 * rim, (length - 0.5) * self.dy + 2 * rim)
        width, height = map(round, size)
        self.width = max(width + 2 * MARGIN, LEAST_WIDTH)
        inner = self.width - 2 * MARGIN
        regions = min(len(spec.regions), len(spec.art.regions) + 3)
        entries = len(spec.terrain) + len(spec.hexsides) + len(spec.features) + regions
        key_rows = math.ceil((entries + math.prod(TITLE_ENTRIES)) / (inner // KEY_ENTRY[0]))
        self.heading = Rect(MARGIN, MARGIN, inner, max(2, key_rows) * KEY_ENTRY[1] + GAP)
        frame = Rect((self.width - width) // 2, self.heading.bottom + GAP, width, height)
        across, down = self._turned(frame.x + rim, frame.y + rim)
        self.x0, self.y0 = round(across), round(down) + self.stagger * self.dy // 2
        return frame

    def _fit_image(self) -> Rect:
        """The picture is stretched a little, if need be, so that its hexes lie on whole pixels."""
        image = self.game.spec.art.map
        across, down = self._turned(image.dx, image.dy)
        self.dx, self.dy = round(across * image.scale), 2 * round(down * image.scale / 2)
        wider, taller = self._turned(self.dx / across, self.dy / down)
        self.x0, self.y0 = map(round, self._turned(image.x0 * wider, image.y0 * taller))
        frame = Rect(0, 0, round(image.width * wider), round(image.height * taller))
        self.width = max(frame.width, LEAST_WIDTH)
        return frame

    def _capacities(self) -> dict[str, int]:
        game = self.game
        placed: Tally[Place] = Tally()
        for scenario in game.scenarios.values():
            placed |= Tally(at.place for at in scenario.placements if isinstance(at.place, str))
        units = Tally(counter.side for counter in game.counters.values() if counter.kind == "unit")
        capacities = {}
        for id, box in game.spec.boxes.items():
            owned = units[box.side] if box.side else units.total()
            expected = {"dead": owned, "holding": min(owned // 2, 16), "removed": min(owned // 4, 12)}
            wanted = 1 if box.kind == "cup" else max(placed[id], expected.get(box.kind, 0), 1)
            capacities[id] = min(wanted, MOST_SLOTS)
        return {id: slots for id, slots in capacities.items() if id not in game.spec.art.boxes}

    def _cover(self, block: str) -> Rect:
        """Blocks that touch leave an even gap, whatever the stagger."""
        cells = (self.grid.cells[self.grid.find(name) or 0] for name in block.split(".."))
        columns, rows = zip(*cells, strict=True)
        (x, y), (wide, tall) = self._turned(self.x0, self.y0), self._turned(self.dx, self.dy)
        left, top = x + (min(columns) - 0.5) * wide, y + (min(rows) - 0.5) * tall
        width, height = (max(columns) - min(columns) + 1) * wide, (max(rows) - min(rows) + 1) * tall
        return Rect(round(left), round(top), round(width) - BOX_PADDING, round(height) - BOX_PADDING)

    def _pack_boxes(self, top: int) -> dict[str, Rect]:
        """Shelves of boxes, as low as will fit, each spread over the board's width."""
        capacities, room = self._capacities(), self.width - 2 * MARGIN + GAP
        for rows in range(1, MOST_ROWS + 1):
            widths = {
                id: min(room, max(240, math.ceil(slots / rows) * self.pitch + 2 * BOX_PADDING) + GAP)
                for id, slots in capacities.items()
            }
            if sum(widths.values()) <= room:
                break
        shelves: list[list[str]] = []
        for id, width in widths.items():
            if not shelves or sum(widths[other] for other in shelves[-1]) + width > room:
                shelves.append([])
            shelves[-1].append(id)
        boxes, height = {}, BOX_TITLE + rows * self.pitch + 2 * BOX_PADDING
        for shelf in shelves:
            left, spare = MARGIN, (room - sum(widths[id] for id in shelf)) // len(shelf)
            for id in shelf:
                boxes[id] = Rect(left, top, widths[id] + spare - GAP, height)
                left += widths[id] + spare
            top += height + GAP
        return boxes

    def centre(self, hex: Hex) -> tuple[int, int]:
        line, along = self.grid.axial[hex]
        across, down = self.x0 + line * self.dx, self.y0 + along * self.dy + line * (self.dy // 2)
        return (down, across) if self.sideways else (across, down)

    def pixel(self, point: Point) -> Point:
        """Where a point in the units of `Grid.centre` lies on the board."""
        across, down = self._turned(*point)
        return self._turned(self.x0 + across / LINE_SPACING * self.dx, self.y0 + down * self.dy)

    def hex_at(self, x: float, y: float) -> Hex | None:
        """The hex of the map that holds a pixel."""
        across, down = self._turned(x, y)
        point = self._turned((across - self.x0) / self.dx * LINE_SPACING, (down - self.y0) / self.dy)
        hex = self.grid.nearest(*point)
        return hex if hex in self.game.board.terrain else None

    def place_at(self, x: float, y: float) -> Place | None:
        for id, rect in self.boxes.items():
            if y >= rect.y and rect.holds(x, y):  # Most boxes lie below the map.
                return id
        return self.hex_at(x, y)

    def slots(self, box: str) -> tuple[int, int]:
        """How many columns and rows of counters a box shows."""
        rect, rim = self.boxes[box], 2 * BOX_PADDING
        return max(1, (rect.width - rim) // self.pitch), max(1, (rect.height - BOX_TITLE - rim) // self.pitch)

    def slot(self, box: str, n: int) -> tuple[int, int]:
        """The centre of a box's nth counter, counting from 0. A full box starts again at its first slot."""
        rect, (columns, rows) = self.boxes[box], self.slots(box)
        row, column = divmod(n % (columns * rows), columns)
        return (
            rect.x + (rect.width - (columns - 1) * self.pitch) // 2 + column * self.pitch,
            rect.y + BOX_TITLE + BOX_PADDING + self.pitch // 2 + row * self.pitch,
        )

    def describe(self) -> str:
        """All that is needed to read positions, in digits, ids, spaces and commas."""
        numbers = self.width, self.height, self.x0, self.y0, self.dx, self.dy, self.pitch
        boxes = (",".join(map(str, (id, *rect))) for id, rect in self.boxes.items())
        return " ".join([*map(str, numbers), *boxes])

    @classmethod
    def parse(cls, game: Game, text: str) -> Layout:
        """The layout that `describe` described, whatever the art is now. Raises ValueError."""
        words = text.split(" ")
        if not _DESCRIPTION.fullmatch(text) or min(map(int, words[4:7])) < 1:
            raise ValueError("the description of the board is damaged")
        layout = cls(game)
        layout.width, layout.height, layout.x0, layout.y0, layout.dx, layout.dy, layout.pitch = map(
            int, words[:7]
        )
        boxes = (word.split(",") for word in words[7:])
        layout.boxes = {id: Rect(*map(int, numbers)) for id, *numbers in boxes if id in game.spec.boxes}
        return layout
