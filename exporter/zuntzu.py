"""A game box for ZunTzu: <game>.ztb."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import count
from math import ceil

from lxml import etree

from exporter.art import Art, Picture
from exporter.art.chart_text import Page
from exporter.art.parts import pixels
from exporter.kit import SHARPNESS, Kit, Piece, Pixel, Setup
from exporter.notes import as_text, briefing, credit_files, credit_notes, dice_notes, supplied_rules
from exporter.options import Options
from exporter.punchboard import Card, cards
from gamecore.layout import Rect
from gamecore.model import Game
from gamecore.vassal.container import write_archive

Element = etree._Element

BOARD_DPI, UNITS_PER_INCH = 150, 600
COLUMNS, ROWS = 20, 12
SHEET_COLOUR = "#2e3230"
DICE_COLOURS = ("b8362d", "2f6a9e", "3f8a4a", "6a3d9a", "8c510a")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def build(game: Game, art: Art, options: Options) -> dict[str, bytes]:
    box = _Box(Kit(game, art))
    return {f"{game.id}.ztb": write_archive(box.files() | credit_files(game))}


class _Box:
    def __init__(self, kit: Kit) -> None:
        self.kit, self.art, spec = kit, kit.art, kit.game.spec
        self.entries: dict[str, bytes] = {}
        self.views: dict[str, tuple[int, int]] = {}
        """The size of each tab, in ZunTzu's units."""
        self.root = etree.Element("game-box")
        _set(self.root, name=kit.name, description=spec.description, copyright=spec.credit)
        _set(self.root, startup_scenario=f"{kit.setups[0].id}.zts")
        self.cards = self._cards()
        for n, (dice, sides) in enumerate(kit.hands):
            hand = _add(self.root, "dice-hand", type=f"D{sides}")
            _add(hand, "dice", count=dice, color=DICE_COLOURS[n % len(DICE_COLOURS)], pips="ffffff")
        self.map, self.tracks = self._add_map("Map", kit.map), self._add_map("Tracks", kit.tracks_picture())
        self.charts = [self._add_map(chart.title, chart.picture) for chart in kit.charts]
        self.briefings = {setup.id: self._add_map("Briefing", self._notes(setup)) for setup in kit.setups}
        starts = range(0, len(self.cards), COLUMNS * ROWS)
        self.sheets = [self._add_sheet(self.cards[start : start + COLUMNS * ROWS]) for start in starts]

    def _cards(self) -> list[Card]:
        """A cup is a face-down stack. What it holds has a blank back, on a card of its own if need be."""
        cupped = {it.counter.id for setup in self.kit.setups for cup in setup.cups.values() for it in cup}
        found = []
        for card in cards(self.kit):
            drawn = card.counter.id in cupped or card.counter.kind == "chit"
            if drawn and not card.losses:
                found.append(card._replace(hidden=True))
            if not drawn or card.counter.steps > 1:
                found.append(card)
        return found

    def _notes(self, setup: Setup) -> Picture:
        notes = briefing(self.kit, setup), *dice_notes(self.kit), *supplied_rules(self.kit.game)
        return self.art.chart(Page("briefing", setup.name, [], as_text(notes).split("\n\n")[1:]))

    def _tab(self, title: str, size: tuple[int, int], dpi: int) -> str:
        """Scenarios find a tab by its name, so no two share one."""
        title = _NOT_IN_XML.sub(" ", title)
        name = next(it for n in count(1) if (it := title + f" {n}" * (n > 1)) not in self.views)
        self.views[name] = size[0] * UNITS_PER_INCH // dpi, size[1] * UNITS_PER_INCH // dpi
        return name

    def _file(self, picture: Picture) -> str:
        name = f"image-{len(self.entries) + 1}.{picture.extension}"
        self.entries[name] = picture.data
        return name

    def _add_map(self, title: str, picture: Picture) -> str:
        name = self._tab(title, (picture.width, picture.height), BOARD_DPI)
        # ZunTzu drops transparency, which would turn a publisher's clear ground black.
        file = self._file(picture if picture.extension == "jpg" else self.art.part(picture))
        _add(self.root, "map", name=name, image_file=file, resolution=f"{BOARD_DPI} dpi")
        return name

    def _add_sheet(self, cards: list[Card]) -> str:
        size, dpi = self.kit.face_size, BOARD_DPI * SHARPNESS
        gap = size // 10
        extent = COLUMNS * (size + gap) + gap, ceil(len(cards) / COLUMNS) * (size + gap) + gap
        name = self._tab("Counters", extent, dpi)
        sheet = _add(self.root, "counter-sheet", name=name)
        sections = [_add(sheet, "counter-section", type="TwoSided", supply=card.copies) for card in cards]
        for side in ("front", "back"):
            faces = {}
            for n, (card, section) in enumerate(zip(cards, sections, strict=True)):
                row, column = divmod(n, COLUMNS)
                column = column if side == "front" else COLUMNS - 1 - column
                left, top = gap + column * (size + gap), gap + row * (size + gap)
                faces[Rect(left, top, size, size)] = card.side(self.art, side == "back", size)
                edges = {"left": left, "top": top, "right": left + size, "bottom": top + size}
                _set(section, **{f"{side}_{edge}": at for edge, at in edges.items()})
            image, mask = map(self._file, self.art.sheet(extent, SHEET_COLOUR, faces))
            settings = {"image_file": image, "mask_file": mask, "resolution": f"{dpi} dpi"}
            _set(sheet, **{f"{side}_{key}": it for key, it in settings.items()})
        return name

    def files(self) -> dict[str, bytes]:
        icon = BytesIO()
        pixels(self.kit.cover(48)).save(icon, "BMP")
        scenarios = {f"{setup.id}.zts": _document(self._scenario(setup)) for setup in self.kit.setups}
        return {
            "game-box.xml": _document(self.root),
            **scenarios,
            "icon.bmp": icon.getvalue(),
            **self.entries,
        }

    def _scenario(self, setup: Setup) -> Element:
        kit, root = self.kit, etree.Element("game")
        _set(root, game_box=kit.name, scenario_name=setup.name)
        _set(root, scenario_description=setup.scenario.spec.description)
        _set(root, scenario_copyright=as_text(credit_notes(kit.game)[:1]))
        layouts = {
            name: _add(root, "layout", board=name, left=0, top=0, right=width, bottom=height)
            for name in (self.map, self.tracks, *self.sheets, *self.charts, self.briefings[setup.id])
            for width, height in [self.views[name]]
        }
        _set(layouts[self.map], visible="true")
        _set(layouts[self.briefings[setup.id]], tab="Briefing")
        stock = _Stock(self.cards)
        for point, pieces in setup.stacks.items():
            _place(layouts[self.map], point, [stock.take(piece) for piece in pieces])
        for cup, pieces in setup.cups.items():
            _place(layouts[self.map], kit.layout.slot(cup, 0), [stock.take(it, True) for it in pieces])
        for marker, track, cells in zip(
            kit.track_markers, setup.tracks, kit.track_sheet.centres, strict=True
        ):
            _place(layouts[self.tracks], cells[track.start], [stock.take(Piece(marker, 0, 0))])
        return root


class _Stock:
    """ZunTzu numbers counters from 0, through the sheets in a scenario's order, each copy in turn."""

    def __init__(self, cards: list[Card]) -> None:
        self.ids: dict[tuple[str, int, bool], Iterator[int]] = {}
        first = 0
        for card in cards:
            self.ids[card.counter.id, card.losses, card.hidden] = iter(range(first, first + card.copies))
            first += card.copies

    def take(self, piece: Piece, in_cup: bool = False) -> tuple[int, bool]:
        """A counter's number, and whether it lies on its face."""
        id, turned = piece.counter.id, piece.losses % 2
        shown = None if in_cup else self.ids.get((id, piece.losses - turned, False))
        return next(shown or self.ids[id, 0, True]), in_cup or bool(turned)


def _place(layout: Element, point: Pixel, counters: list[tuple[int, bool]]) -> None:
    x, y = (at * UNITS_PER_INCH // BOARD_DPI for at in point)
    parent = _add(layout, "stack", x=x, y=y) if len(counters) > 1 else layout
    for id, turned in counters:
        counter = _add(parent, "counter", id=id, side="Back" if turned else "Front")
        if parent is layout:
            _set(counter, x=x, y=y)


def _set(element: Element, **attributes: object) -> None:
    for key, value in attributes.items():
        element.set(key.replace("_", "-"), _NOT_IN_XML.sub(" ", str(value)))


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    element = etree.SubElement(parent, tag)
    _set(element, **attributes)
    return element


def _document(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
