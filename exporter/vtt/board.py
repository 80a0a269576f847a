"""The board and what lies on it, scaled to fit the left of the room."""

from collections.abc import Iterator
from typing import Any

from exporter.kit import Kit, Setup, tiles
from exporter.vtt.assets import MOST_BYTES, Assets
from gamecore.amounts import matches
from gamecore.hexgrid import Point
from gamecore.layout import Rect
from gamecore.model import Counter

Widget = dict[str, Any]

ROOM_WIDTH, ROOM_HEIGHT = 1600, 1000
WIDEST_BOARD, LARGEST_COUNTER, ENLARGED_COUNTER = 1200, 60, 170
TILE = 2048
"""Even noise makes a picture of this side small enough."""
FIXED = {"movable": False, "clickable": False}
PROTOTYPE = "every-counter"

FAN_OUT = [
    "var left = ${PROPERTY x} - 1",
    "var right = ${PROPERTY x} + 1",
    "var top = ${PROPERTY y} - 1",
    "var bottom = ${PROPERTY y} + 1",
    {"func": "SELECT", "property": "isCounter", "value": True},
    *(
        {"func": "SELECT", "source": "DEFAULT", "property": name, "relation": relation, "value": value}
        for name, relation, value in (
            ("x", ">", "${left}"),
            ("x", "<", "${right}"),
            ("y", ">", "${top}"),
            ("y", "<", "${bottom}"),
            ("display", "==", True),
            ("parent", "==", None),
        )
    ),
    {"func": "SELECT", "source": "DEFAULT", "property": "dragging", "value": None, "sortBy": "z"},
    "var level = 0",
    {
        "func": "FOREACH",
        "loopRoutine": [
            {"func": "SET", "property": "level", "value": "${level}"},
            "var level = ${level} + 1",
        ],
    },
]
"""Numbers the counters of the stack that one has left or joined, from the bottom."""


class Board:
    def __init__(self, kit: Kit, assets: Assets) -> None:
        self.kit, self.assets, self.layout = kit, assets, kit.layout
        pixels = kit.game.spec.art.counter_size
        self.scale = min(
            WIDEST_BOARD / self.layout.width, ROOM_HEIGHT / self.layout.height, LARGEST_COUNTER / pixels
        )
        self.size = max(4, round(pixels * self.scale))
        """Of a counter."""
        self.width = round(self.layout.width * self.scale)

    def corner(self, centre: Point) -> Point:
        """Of a counter whose centre is on this pixel of the board."""
        x, y = (round(at * self.scale - self.size / 2, 4) for at in centre)
        return x, y

    def widgets(self, setup: Setup) -> Iterator[Widget]:
        room = {"width": ROOM_WIDTH, "height": ROOM_HEIGHT, "css": {"background": "#2e3230"}}
        yield {"id": "table", "layer": -5, **room, **FIXED}
        yield from self._map()
        yield self._prototype()
        for point, stack in setup.stacks.items():
            for level, (counter, losses, _) in enumerate(stack):
                widget = self.counter(counter, self.corner(point), losses) | {"level": level}
                yield widget | (
                    {"id": f"copy-{counter.id}-{point[0]}-{point[1]}-{level}"} if counter.unlimited else {}
                )
        for cup, pieces in setup.cups.items():
            yield self._cup(cup)
            yield from (
                self.counter(it.counter, (0, 0), it.losses) | {"parent": f"cup-{cup}"} for it in pieces
            )

    def _map(self) -> Iterator[Widget]:
        """Each tile keeps its size in pixels and is scaled about its centre, so that none is rounded."""
        board = self.kit.map
        whole = len(board.data) < MOST_BYTES
        for n, area in enumerate([Rect(0, 0, board.width, board.height)] if whole else tiles(board, TILE)):
            yield {
                "id": f"map-{n}",
                "image": self.assets.url(board if whole else self.kit.art.part(board, area)),
                "x": area.x * self.scale - area.width * (1 - self.scale) / 2,
                "y": area.y * self.scale - area.height * (1 - self.scale) / 2,
                "width": area.width,
                "height": area.height,
                "scale": self.scale,
                "layer": -4,
                **FIXED,
            }

    def _prototype(self) -> Widget:
        lift = f"calc(min(${{PROPERTY level}}, 3) * {self.size * 0.13:.2f}px)"
        return {
            "id": PROTOTYPE,
            "display": False,
            "enlarge": round(ENLARGED_COUNTER / self.size, 2),
            "grid": list(self._lattices()),
            "css": {"translate": f"{lift} calc(-1 * {lift})"},
            "draggingChangeRoutine": FAN_OUT,
        }

    def _lattices(self) -> Iterator[Widget]:
        """Two for the hexes, whose lines are staggered, and one for the slots of each box."""
        layout, grid = self.layout, self.layout.grid
        steps = (layout.dy, 2 * layout.dx) if layout.sideways else (2 * layout.dx, layout.dy)
        for hex in {grid.axial[hex][0] % 2: hex for hex in grid.names}.values():
            yield self._lattice(layout.frame, layout.centre(hex), steps)
        for id, area in layout.boxes.items():
            (left, top), (right, bottom) = layout.slot(id, 0), layout.slot(id, -1)
            rim = layout.pitch // 2 - 1
            slots = area._replace(
                x=left - rim, y=top - rim, width=right - left + 2 * rim, height=bottom - top + 2 * rim
            )
            yield self._lattice(slots, (left, top), (layout.pitch, layout.pitch))

    def _lattice(self, area: Rect, point: Point, steps: Point) -> Widget:
        values = (
            *(step * self.scale for step in steps),
            *self.corner(point),
            *self.corner((area.x, area.y)),
            *self.corner((area.right, area.bottom)),
        )
        return dict(
            zip(("x", "y", "offsetX", "offsetY", "minX", "minY", "maxX", "maxY"), values, strict=True)
        )

    def face(self, counter: Counter, losses: int = 0) -> str:
        return self.assets.url(self.kit.art.face(counter, losses, self.kit.face_size))

    def counter(self, counter: Counter, corner: Point, losses: int = 0) -> Widget:
        """One that its owner may conceal has its back as a last face."""
        kit, faces = self.kit, [self.face(counter, lost) for lost in range(counter.steps)]
        if matches(kit.game.spec.concealed, counter.words):
            faces.append(self.assets.url(kit.art.back(counter, kit.face_size)))
        return {
            "id": f"counter-{counter.id}",
            "name": counter.name,
            "x": corner[0],
            "y": corner[1],
            "width": self.size,
            "height": self.size,
            "faces": [{"image": face} for face in faces],
            "activeFace": losses,
            "isCounter": True,
            "isCopy": counter.unlimited,
            "level": 0,
            "inheritFrom": {PROTOTYPE: ["enlarge", "grid", "css", "draggingChangeRoutine"]},
        }

    def _cup(self, cup: str) -> Widget:
        """Hides what is dropped on it. A click draws one counter at random, and lays it alongside."""
        id, (left, top) = f"cup-{cup}", self.layout.slot(cup, 0)
        reach = self.layout.pitch * (1 if self.layout.slots(cup)[0] > 1 else 0.6)
        (x, y), (beside, _) = self.corner((left, top)), self.corner((left + reach, top))
        icon = self.assets.url(self.kit.art.icon("cup", 144))
        look = {"background": f"url({icon}) center / contain no-repeat", "border": "none"}
        return {
            "id": id,
            "type": "holder",
            "x": x,
            "y": y,
            "width": self.size,
            "height": self.size,
            "dropTarget": {"isCounter": True},
            "css": {"inline": look, " > .widget": {"display": "none"}},
            "clickRoutine": [
                {"func": "SHUFFLE", "holder": id},
                {"func": "MOVEXY", "from": id, "x": beside, "y": y, "snapToGrid": False},
            ],
        }
