"""Decides how each thing looks, from art.toml or else from its id. Draws nothing."""

import re
from collections import Counter as Tally
from functools import cached_property
from itertools import cycle
from typing import NamedTuple, get_args

from gamecore.amounts import shown
from gamecore.artspec import FIELD, CounterStyle, Symbol
from gamecore.model import Counter, Game
from gamecore.origin import Origin
from gamecore.schema import Named

STAND_IN = "°"
DERIVED = "†"
INK = "#26231f"
PAPER = "#f3eddc"
WATER = "#3f87b5"
NEUTRAL = "#6f6a5e"
TRACK_MARKER = "track-marker"
"""The tag of the markers that a build adds for the sheet of tracks."""

# Each default lists the words of an id that choose it, and its colour. The first match wins.
PATTERNS = {
    "sea": ("sea ocean lake water reservoir", "#a9cfe2"),
    "city": ("city urban capital metropolis", "#e3d0ae"),
    "town": ("town village suburb", "#e9e4c3"),
    "mountain": ("mountain alpine peak", "#b08d62"),
    "woods": ("wood forest jungle orchard", "#a9c084"),
    "marsh": ("marsh swamp bog wetland mud tidal", "#c0d6b8"),
    "paddy": ("paddy paddies rice farm field", "#d3e2b2"),
    "hills": ("hill highland upland ridge", "#d3b987"),
    "rough": ("rough broken rugged", "#c3c58c"),
    "sand": ("sand desert beach dune", "#f0deaa"),
    "clear": ("clear open plain flat", "#e9e4c3"),
}
LINES = {
    "railway": ("rail railway railroad", "#33302b"),
    "highway": ("highway expressway motorway primary", "#c2452f"),
    "trail": ("trail track path", "#7a5a36"),
    "road": ("road bridge", "#8a6238"),
    "water": ("sea lake estuary water ocean", "#1f5686"),
    "major-river": ("major", WATER),
    "river": ("river stream canal creek", WATER),
    "ridge": ("ridge cliff escarpment slope mountain", "#6b4a2b"),
    "border": ("border boundary dmz frontier", "#a3282b"),
}
ICONS = {
    "airbase": ("air airbase airfield airport", "#3a3f4a"),
    "port": ("port harbor harbour naval beach", "#1f5686"),
    "fort": ("fort fortification fortress fortified bunker", "#5a3a2a"),
    "star": ("capital objective victory vp", "#b3261e"),
    "factory": ("factory industry installation nuclear plant", "#4a4038"),
    "city": ("city urban", INK),
    "town": ("town village", INK),
    "peak": ("peak pass summit", "#5a3a2a"),
}
SYMBOLS = {
    "armored-cavalry": "acr",
    "air-defence": "ada aa sam flak air-defense anti-aircraft",
    "special-forces": "sf sof special commando ranger guerrilla partisan",
    "airmobile": "air-assault",
    "mechanized": "mech mechanised",
    "motorized": "motorised",
    "armor": "armour armored armoured tank",
    "cavalry": "recon",
    "rocket": "mlrs",
    "airborne": "parachute paratroop",
    "hq": "headquarters",
    "missile": "scud ssm",
    "supply": "depot logistics msu",
    "aircraft": "air fighter strike airpower",
    "ship": "naval navy fleet surface amphibious sag",
    "submarine": "sub",
    "helicopter": "helo aviation",
    "fort": "fortification entrenchment",
    "blast": "nuclear interdiction destroyed",
}
SIZES = {
    "squad": "•",
    "section": "••",
    "platoon": "•••",
    "company": "I",
    "battery": "I",
    "battalion": "II",
    "regiment": "III",
    "brigade": "X",
    "division": "XX",
    "corps": "XXX",
    "army": "XXXX",
}
SIDE_COLOURS = (
    ("#4f7fb5", "#a9c8e4", "#8a9a5b", "#d9d2b0", "#3d5a80", "#79b0a5"),
    ("#b8362d", "#d9925a", "#7d3b35", "#e0b84f", "#a8607a", "#c9a58b"),
    ("#5f8f55", "#b2cf9a", "#3d6140"),
    ("#8c8c88", "#c8c8c2", "#55555a"),
)
SPARE_COLOURS = ("#cdb9d6", "#d9b0a0", "#a8c8c0", "#c9c9c0", "#e3cf7a", "#9fb0cf")


class Look(NamedTuple):
    """How one terrain, hexside, feature or region is drawn on the map."""

    group: str
    id: str
    name: str
    shape: str
    colour: str


class Face(NamedTuple):
    """All that one side of a counter shows."""

    colour: str
    ink: str
    box: str = ""
    symbol: str = "text"
    size: str = ""
    abbreviation: str = ""
    label: str = ""
    values: str = ""
    corner: str = ""
    steps: int = 1
    losses: int = 0
    unsure_steps: bool = False
    unsure: bool = False
    """Whether the counter itself is a stand-in."""


def rgb(colour: str) -> tuple[int, int, int]:
    digits = colour[1:] if len(colour) > 4 else "".join(digit * 2 for digit in colour[1:])
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue


def mix(colour: str, other: str, share: float) -> str:
    """`share` is how much of `other` there is."""
    blend = (round(a + (b - a) * share) for a, b in zip(rgb(colour), rgb(other), strict=True))
    return f"#{bytes(blend).hex()}"


def ink_on(colour: str) -> str:
    red, green, blue = rgb(colour)
    return "#15130f" if 0.3 * red + 0.59 * green + 0.11 * blue > 130 else "#ffffff"


def initials(name: str) -> str:
    words = re.findall(r"\w+", name)
    return ("".join(word[0] for word in words) if len(words) > 1 else name)[:3].upper()


def origin_mark(origin: Origin) -> str:
    return {"stand-in": STAND_IN, "derived": DERIVED}.get(origin.kind, "")


def _name(entry: Named, id: str) -> str:
    return entry.name or re.sub("[-_]", " ", id).capitalize()


def _mentions(id: str, words: str) -> bool:
    padded = f"-{re.sub('[ _]', '-', id.lower())}-"
    return any(f"-{word}-" in padded or f"-{word}s-" in padded for word in words.split())


def _guess(id: str, defaults: dict[str, tuple[str, str]]) -> str:
    return next((shape for shape, (words, _) in defaults.items() if _mentions(id, words)), "")


def _symbol(counter: Counter) -> str:
    symbols = [symbol for symbol in get_args(Symbol) if symbol]
    if counter.type in symbols:
        return counter.type
    general_last = dict.fromkeys([*SYMBOLS, *reversed(symbols)])
    found = (name for name in general_last if _mentions(counter.type, f"{name} {SYMBOLS.get(name, '')}"))
    return next(found, "" if counter.kind == "unit" else "text")


class Styles:
    def __init__(self, game: Game) -> None:
        self.game, self.spec, self.art = game, game.spec, game.spec.art
        self.water = [id for id, terrain in self.spec.terrain.items() if terrain.water]

    @cached_property
    def terrain(self) -> dict[str, Look]:
        looks: dict[str, Look] = {}
        spare, uses = cycle(SPARE_COLOURS), Tally[str]()
        for id, terrain in self.spec.terrain.items():
            style = self.art.terrain.get(id)
            pattern = (style and style.pattern) or ("sea" if terrain.water else _guess(id, PATTERNS))
            colour = PATTERNS[pattern][1] if pattern else next(spare)
            if uses[pattern]:
                colour = mix(colour, "#4a5a3a", 1 - 0.8 ** uses[pattern])
            uses[pattern] += bool(pattern)
            colour = (style and style.colour) or colour
            looks[id] = Look("terrain", id, _name(terrain, id), pattern or "clear", colour)
        return looks

    @cached_property
    def hexsides(self) -> dict[str, Look]:
        looks = {}
        for id, hexside in self.spec.hexsides.items():
            style = self.art.hexsides.get(id)
            fitting = dict(list(LINES.items())[:4] if hexside.route else list(LINES.items())[4:])
            line = (style and style.line) or _guess(id, fitting) or ("road" if hexside.route else "border")
            group = "route" if hexside.route else "hexside"
            looks[id] = Look(group, id, _name(hexside, id), line, (style and style.colour) or LINES[line][1])
        return looks

    @cached_property
    def features(self) -> dict[str, Look]:
        looks = {}
        for id, feature in self.spec.features.items():
            style = self.art.features.get(id)
            icon = (style and style.icon) or _guess(id, ICONS) or "letter"
            colour = (style and style.colour) or ICONS.get(icon, ("", NEUTRAL))[1]
            looks[id] = Look("feature", id, _name(feature, id), icon, colour)
        return looks

    @cached_property
    def regions(self) -> dict[str, Look]:
        """Those that are marked on the map."""
        rules, usual = self.spec.rules, {}
        for gate in rules.movement.gates.values() if rules.movement else ():
            usual[gate.region] = "edge", NEUTRAL
        for side, region in rules.supply.sources.items() if rules.supply else ():
            usual[region] = "edge", self.sides.get(side, NEUTRAL)
        looks = {}
        for id, entry in self.spec.regions.items():
            mark, colour = usual.get(id, ("none", "#b3261e"))
            if _mentions(id, "victory objective vp"):
                mark = "star"
            elif _mentions(id, "coast coastal"):
                mark, colour = "anchor", ICONS["port"][1]
            if style := self.art.regions.get(id):
                mark, colour = style.mark or ("outline" if mark == "none" else mark), style.colour or colour
            if mark != "none":
                looks[id] = Look("region", id, _name(entry, id), mark, colour)
        return looks

    @cached_property
    def key(self) -> list[Look]:
        groups = self.terrain, self.hexsides, self.features, self.regions
        return [look for group in groups for look in group.values()]

    @cached_property
    def map_note(self) -> str:
        board = self.game.board
        origins = [columns["terrain"] for columns in board.origins.values() if "terrain" in columns]
        kinds = {origin.kind for origin in (*origins, *board.hexside_origins.values())} - {"printed"}
        how = {"derived": "derived from other sources", "stand-in": "made up as a stand-in"}
        if not kinds:
            return ""
        parts = " or ".join(how[kind] for kind in sorted(kinds))
        return f"A reconstructed map: terrain is {parts}, and may differ from the printed one."

    @cached_property
    def sides(self) -> dict[str, str]:
        """Each side's colour: that of its commonest unit."""
        colours = {}
        for side, palette in zip(self.spec.sides, cycle(SIDE_COLOURS)):
            units = (
                unit for unit in self.game.counters.values() if unit.side == side and unit.kind == "unit"
            )
            commonest = Tally(self._style(unit).colour for unit in units).most_common(1)
            colours[side] = commonest[0][0] if commonest else palette[0]
        return colours

    @cached_property
    def _faction_colours(self) -> dict[str, str]:
        colours: dict[str, str] = {}
        for side, palette in zip(self.spec.sides, cycle(SIDE_COLOURS)):
            factions = [id for id, faction in self.spec.factions.items() if faction.side == side]
            colours |= {side: palette[0]} | dict(zip(factions, cycle(palette)))
        return colours

    def _style(self, counter: Counter, words: frozenset[str] | None = None) -> CounterStyle:
        plain = "#f0c040" if TRACK_MARKER in counter.tags else "#e4dcc3"
        style = CounterStyle(colour=self._faction_colours.get(counter.faction or counter.side, plain))
        words = words or counter.words
        for selector, entry in self.art.counters.items():
            if words.issuperset(selector.split()):
                for name in entry.__struct_fields__:
                    value = getattr(entry, name)
                    if value or (value == "" and name in ("abbreviation", "values", "corner")):
                        setattr(style, name, value)
        return style

    def _abbreviation(self, counter: Counter, style: CounterStyle) -> str:
        faction = self.spec.factions.get(counter.faction)
        usual = initials(faction.name or counter.faction) if faction else ""
        return usual if style.abbreviation is None else style.abbreviation

    def face(self, counter: Counter, losses: int) -> Face:
        style = self._style(counter)
        unsure = {column for column, origin in counter.origins.items() if origin.kind == "stand-in"}

        def value(id: str) -> str:
            printed = faces[losses] if (faces := counter.values.get(id)) else ""
            text = printed if isinstance(printed, str) else shown(printed)
            return text + STAND_IN * (id in unsure and text != "")

        def line(form: str) -> str:
            filled = any(map(value, FIELD.findall(form))) or not FIELD.search(form)
            return FIELD.sub(lambda match: value(match[1]), form).strip(" -") if filled else ""

        present = [f"{{{id}}}" for id in self.spec.values if value(id)]
        corner = " ".join(present[3:]) if style.values is None else ""
        symbol = style.symbol or _symbol(counter)
        is_unit, abbreviation = counter.kind == "unit", self._abbreviation(counter, style)
        return Face(
            colour=style.colour,
            ink=style.ink or ink_on(style.colour),
            box=style.box,
            symbol=symbol or f"?{initials(counter.type)}",
            size=SIZES.get(counter.size, initials(counter.size)),
            abbreviation=line(abbreviation) if is_unit or FIELD.search(abbreviation) else "",
            label=counter.label or ("" if is_unit and symbol != "text" else counter.name),
            values=line("-".join(present[:3]) if style.values is None else style.values),
            corner=line(corner if style.corner is None else style.corner),
            steps=counter.steps,
            losses=losses,
            unsure_steps="steps" in unsure,
            unsure=is_unit and bool(unsure & {"name", "type", "size"}),
        )

    def back(self, counter: Counter) -> Face:
        style = self._style(counter, frozenset(("all", counter.kind, counter.side, counter.faction)))
        label = self._abbreviation(counter, style) or "?"
        return Face(style.colour, style.ink or ink_on(style.colour), symbol="back", label=label)
