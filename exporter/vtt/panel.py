"""The right of the room: the turn, values, dice, charts, markers and spare counters."""

from collections.abc import Iterator
from math import ceil, sqrt
from typing import NamedTuple

from exporter.art import Picture
from exporter.kit import Setup
from exporter.vtt.board import FIXED, ROOM_HEIGHT, ROOM_WIDTH, Board, Widget
from gamecore.model import GAME_OVER, Counter, Moment

ID = "panel"
RIM, GAP, CAPTION, LINE = 14, 10, 20, 34
COLUMN = 180
"""The width of a value with its two buttons."""
CARD = {"background-color": "#f3eddc", "color": "#26231f", "border-radius": "4px"}
CENTRED = {"display": "flex", "align-items": "center", "justify-content": "center", "text-align": "center"}


class Item(NamedTuple):
    """Widgets that stay together, placed from their own corner. Width 0 starts a new line."""

    width: float
    height: float
    widgets: list[Widget]


BREAK = Item(0, 0, [])


class Panel:
    def __init__(self, board: Board, setup: Setup) -> None:
        self.board, self.setup, self.kit, self.game = board, setup, board.kit, board.kit.game
        self.left, self.width = board.width + RIM, ROOM_WIDTH - board.width - 2 * RIM

    def widgets(self) -> Iterator[Widget]:
        """The controls shrink until they leave room for the spare counters."""
        pitch, spares = self.board.size + 2, self.setup.spares
        tray = min(ROOM_HEIGHT / 2, ceil(len(spares) / (self.width // pitch)) * pitch)
        items = [*self._values(), BREAK, *self._dice(), BREAK, *self._charts(), BREAK, *self._markers()]
        items += [BREAK, Item(COLUMN, CAPTION - GAP, [_caption("spares", "Spare counters", COLUMN)])] * bool(
            spares
        )
        scale = 1.0
        while True:
            widgets, height = _flow(items, self.width / scale)
            if height * scale <= ROOM_HEIGHT - 2 * RIM - tray:
                break
            scale *= 0.95
        yield {
            "id": ID,
            "x": self.left,
            "y": RIM,
            "width": 0,
            "height": 0,
            "scale": scale,
            "layer": -3,
            **FIXED,
        }
        yield from widgets
        yield from (self._original(marker) for marker in self.kit.unlimited)
        yield from self._tray(RIM + height * scale)

    def _tray(self, top: float) -> Iterator[Widget]:
        """If there are too many for the room, they overlap."""
        spares, size = self.setup.spares, self.board.size
        wide, tall = self.width - size, ROOM_HEIGHT - top - size
        pitch = min(size + 2, sqrt(wide * tall / max(1, len(spares))))
        for n, counter in enumerate(spares):
            row, column = divmod(n, int(wide // pitch) + 1)
            yield self.board.counter(counter, (round(self.left + column * pitch), round(top + row * pitch)))

    def _values(self) -> Iterator[Item]:
        game, scenario = self.game, self.setup.scenario
        yield Item(2 * COLUMN, CAPTION, [_caption("title", self.setup.name, 2 * COLUMN, size=20)])
        yield BREAK
        now = game.moment(scenario.spec.turn, scenario.spec.phase)
        moments = [self._moment(moment) for moment in game.moments]
        yield _dial("moment", "Turn and phase", moments, now or 0, 2 * COLUMN + GAP)
        values = game.start_variables(scenario)
        for id, variable in game.spec.variables.items():
            names, start = [it.capitalize() for it in variable.values], variable.values.index(str(values[id]))
            yield _dial(f"value-{id}", variable.name or id, names, start, COLUMN)
        for id, track in game.spec.tracks.items():
            change = {"func": "SET", "collection": [f"value-{id}"], "property": "text"}
            down, up = (
                [change | {"relation": sign, "value": 1}, change | {"relation": limit, "value": end}]
                for sign, limit, end in (("-", "max", track.low), ("+", "min", track.high))
            )
            css = {**CARD, "font-size": "16px", "line-height": f"{LINE}px"}
            shown = {"type": "label", "editable": True, "text": values[id], "css": css}
            yield _stepper(f"value-{id}", track.name or id, shown, down, up, COLUMN)

    def _moment(self, moment: Moment) -> str:
        name = "".join(f" ({it})" for it in self.game.spec.sequence.turn_names[moment.turn - 1 : moment.turn])
        phase = moment.phase.name or moment.phase.id
        return phase if moment.phase is GAME_OVER else f"Turn {moment.turn}{name}\n{phase}"

    def _dice(self) -> Iterator[Item]:
        """Rolls that need the same dice share them."""
        alike: dict[tuple[int, int, int], list[str]] = {}
        for id, dice in self.game.spec.dice.items():
            alike.setdefault((dice.count, dice.faces, dice.lowest), []).append(id)
        for id, *others in alike.values():
            dice = self.game.spec.dice[id]
            title = f"{dice.count}d{dice.faces}" if others else dice.name or id
            faces = list(range(dice.lowest, dice.lowest + dice.faces))
            ids, across = [f"die-{id}-{n}" for n in range(dice.count)], min(dice.count, 7)
            roll = [{"func": "CLICK", "collection": ids, "mode": "ignoreClickRoutine"}]
            look = {"type": "dice", "width": 44, "height": 44, "pipSymbols": faces == [1, 2, 3, 4, 5, 6]}
            widgets: list[Widget] = [
                {
                    "id": die,
                    "x": n % across * 50,
                    "y": CAPTION + n // across * 50,
                    "faces": faces,
                    "clickRoutine": roll,
                }
                | look
                for n, die in enumerate(ids)
            ]
            width = max(85, 50 * across)
            yield Item(width, widgets[-1]["y"] + 44, [_caption(f"dice-{id}", title, width), *widgets])

    def _charts(self) -> Iterator[Item]:
        for n, chart in enumerate(self.kit.charts):
            width, height = _fitted(chart.picture, COLUMN, 110)
            larger = min(_fitted(chart.picture, 1100, 890)[0], 1.3 * chart.picture.width)
            image = self.board.assets.url(chart.picture)
            look = {"image": image, "width": width, "height": height, "enlarge": round(larger / width, 2)}
            picture = {"id": f"chart-{n}", "y": CAPTION, **look, **FIXED}
            yield Item(COLUMN, CAPTION + height, [_caption(f"chart-{n}", chart.title, COLUMN), picture])

    def _markers(self) -> Iterator[Item]:
        """A click puts a copy on the marker that was clicked, from where it is dragged."""
        if not self.kit.unlimited:
            return
        yield Item(
            2 * COLUMN, CAPTION - GAP, [_caption("markers", "Markers: click to take a copy", 2 * COLUMN)]
        )
        yield BREAK
        side = max(44, self.board.size)
        for marker in self.kit.unlimited:
            take = [
                f"var x = ${{mouseCoords.0}} - {self.board.size // 2}",
                f"var y = ${{mouseCoords.1}} - {self.board.size // 2}",
                {
                    "func": "CLONE",
                    "source": [f"original-{marker.id}"],
                    "properties": {"x": "${x}", "y": "${y}", "display": True},
                },
            ]
            look = {"image": self.board.face(marker), "width": side, "height": side, "movable": False}
            yield Item(side, side, [{"id": f"supply-{marker.id}", "clickRoutine": take, **look}])
        bin = {
            "id": "discard",
            "type": "holder",
            "width": side,
            "height": side,
            "dropTarget": {"isCopy": True},
            "css": {"background": "none", "border": "1px dashed #c9c0a6"},
            "enterRoutine": [{"func": "DELETE", "collection": "child"}],
        }
        label: Widget = _caption("discard", "Discard", side, size=11) | {"y": side / 2 - 7}
        label["css"]["text-align"] = "center"
        yield Item(side, side, [bin, label])

    def _original(self, marker: Counter) -> Widget:
        return self.board.counter(marker, (0, 0)) | {"id": f"original-{marker.id}", "display": False}


def _fitted(picture: Picture, width: float, height: float) -> tuple[int, int]:
    scale = min(width / picture.width, height / picture.height)
    return max(1, round(picture.width * scale)), max(1, round(picture.height * scale))


def _caption(id: str, text: str, width: float, size: int = 14) -> Widget:
    clipped = {"white-space": "nowrap", "overflow": "hidden", "text-overflow": "ellipsis"}
    css = {"color": "#f3eddc", "font-size": f"{size}px", **clipped}
    return {"id": f"caption-{id}", "text": text, "width": width, "height": size + 5, "css": css, **FIXED}


def _dial(id: str, title: str, names: list[str], start: int, width: float) -> Item:
    flip = {"func": "FLIP", "collection": [id]}
    shown = {"faces": [{"text": name} for name in names], "activeFace": start, **FIXED}
    return _stepper(id, title, shown, [flip | {"faceCycle": "backward"}], [flip], width)


def _stepper(id: str, title: str, shown: Widget, down: object, up: object, width: float) -> Item:
    line = {"y": CAPTION, "height": LINE}
    css = {**CARD, **CENTRED, "font-size": "14px", "line-height": "16px", "overflow": "hidden"}
    button = {"type": "button", "width": LINE, "borderRadius": 4, "css": {"font-size": "20px"}, **line}
    widgets = [
        _caption(id, title, width),
        {"id": f"down-{id}", "text": "\u2212", "clickRoutine": down, **button},
        {"id": id, "x": LINE + 3, "width": width - 2 * LINE - 6, "css": css, **line, **shown},
        {"id": f"up-{id}", "x": width - LINE, "text": "+", "clickRoutine": up, **button},
    ]
    return Item(width, CAPTION + LINE, widgets)


def _flow(items: list[Item], width: float) -> tuple[list[Widget], float]:
    """Sets the items in lines, like words. Returns their widgets and the height taken."""
    placed: list[Widget] = []
    x = top = bottom = 0.0
    for item in items:
        if x and (not item.width or x + item.width > width):
            x, top = 0, bottom
        if item.width:
            placed += (
                it | {"parent": ID, "x": x + it.get("x", 0), "y": top + it.get("y", 0)} for it in item.widgets
            )
            x, bottom = x + item.width + GAP, max(bottom, top + item.height + GAP)
    return placed, bottom
