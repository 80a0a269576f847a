"""What the charts say, worked out from the game's data. Draws nothing."""

import re
from itertools import compress
from typing import NamedTuple

from exporter.art.styles import DERIVED, STAND_IN, Look, Styles, origin_mark
from gamecore.amounts import PROHIBITED, amount_for
from gamecore.combat_table import result
from gamecore.model import Game, Placement
from gamecore.origin import parse_origin
from gamecore.schema import Amount, Amounts, Feature, Hexside, Sourced, Terrain

GOOD, BAD = "#dce8c8", "#f2d5c8"


class Block(NamedTuple):
    """One table. Its first column names the rows."""

    headings: list[str]
    rows: list[list[str]]
    looks: tuple[Look, ...] = ()
    """A swatch for each row."""
    tints: tuple[tuple[str, ...], ...] = ()
    """A colour for each cell after the first column."""


class Page(NamedTuple):
    id: str
    title: str
    blocks: list[Block]
    notes: list[str]


def _mark(entry: Sourced, setting: str = "") -> str:
    return origin_mark(parse_origin(entry.origins.get(setting, entry.origin)))


def _page(id: str, title: str, blocks: list[Block], *notes: str) -> Page:
    blocks = [block for block in blocks if block.rows]
    text = "".join(cell for block in blocks for row in (block.headings, *block.rows) for cell in row)
    keys = {
        DERIVED: "Derived: not printed in the rulebook.",
        STAND_IN: "Stand-in: made up so that the game can be played.",
    }
    return Page(
        id,
        title,
        blocks,
        [*filter(None, notes), *(f"{mark} {key}" for mark, key in keys.items() if mark in text)],
    )


def chart_pages(game: Game, styles: Styles) -> list[Page]:
    writer = _Writer(game, styles)
    pages = [writer.terrain(), *map(writer.table, game.tables), writer.sequence(), writer.movement()]
    pages.append(writer.arrivals())
    return [page for page in pages if page.blocks]


class _Writer:
    def __init__(self, game: Game, styles: Styles) -> None:
        self.game, self.spec, self.styles = game, game.spec, styles

    def who(self, selector: str) -> str:
        named = {**self.spec.sides, **self.spec.factions}
        text = ", ".join((word in named and named[word].name) or word for word in selector.split())
        return text[:1].upper() + text[1:]

    def terrain(self) -> Page:
        spec, styles = self.spec, self.styles
        entries: list[tuple[Look, Terrain | Hexside | Feature]] = [
            *((styles.terrain[id], entry) for id, entry in spec.terrain.items()),
            *((styles.hexsides[id], entry) for id, entry in spec.hexsides.items()),
            *((styles.features[id], entry) for id, entry in spec.features.items()),
        ]
        selectors = [key for _, entry in entries if isinstance(entry.cost, dict) for key in entry.cost]
        selectors = list(dict.fromkeys(selectors)) or ["all"]
        rows = []
        for look, entry in entries:
            blocks = entry.blocks if isinstance(entry, Hexside) else []
            added = look.group in ("hexside", "feature")
            costs: Amounts = PROHIBITED if "movement" in blocks else entry.cost
            shift = f"{abs(entry.shift)} {'left' if entry.shift < 0 else 'right'}" if entry.shift else "None"
            closed = ["zoc", "supply"] if look.id in styles.water and not added else blocks
            effects = [name.replace("zoc", "ZOC") for name in closed if name != "movement"]
            rows.append(
                [
                    look.name,
                    *(
                        _cost(amount_for(costs, self.implied(selector)), added) + _mark(entry, "cost")
                        for selector in selectors
                    ),
                    shift + _mark(entry, "shift"),
                    f"Blocks {', '.join(effects)}{_mark(entry, 'blocks')}" if effects else "",
                ]
            )
        movers = ["Movement cost" if key == "all" else f"{self.who(key)} cost" for key in selectors]
        headings = ["Terrain", *movers, "Combat shift", "Other effects"]
        shifts = any(entry.shift for _, entry in entries)
        wanted = [True, *(True for _ in movers), shifts, any(row[-1] for row in rows)]
        headings, *rows = (list(compress(row, wanted)) for row in (headings, *rows))
        block = Block(headings, rows, tuple(look for look, _ in entries))
        note = "A shift to the left favours the defender." if shifts else ""
        return _page("terrain", "Terrain Effects", [block], note)

    def implied(self, selector: str) -> frozenset[str]:
        """A selector's words, with the side of any faction among them."""
        words, factions = selector.split(), self.spec.factions
        return frozenset([*words, *(factions[word].side for word in words if word in factions)])

    def table(self, id: str) -> Page:
        table, spec, combat = self.game.tables[id], self.spec.tables[id], self.spec.rules.combat
        rows = [
            [
                roll,
                *(
                    cell + origin_mark(origin) * bool(cell)
                    for cell, origin in zip(cells, table.origins[roll], strict=True)
                ),
            ]
            for roll, cells in table.rows.items()
        ]

        def tint(cell: str) -> str:
            fights = combat and id in (combat.table, *combat.other_tables)
            outcome = result(cell, combat) if combat and fights and cell else None
            if not outcome:
                return ""
            attacker, defender = (
                (99 if loses == "all" else loses) + retreats
                for loses, retreats in (
                    (outcome.attacker_loses, outcome.attacker_retreats),
                    (outcome.defender_loses, outcome.defender_retreats),
                )
            )
            return "" if attacker == defender else GOOD if defender > attacker else BAD

        tints = tuple(tuple(map(tint, cells)) for cells in table.rows.values())
        block = Block([spec.rows.capitalize(), *table.columns], rows, tints=tints)
        reserved = id in ("terrain", "sequence", "movement", "arrivals")
        return _page(f"{id}-table" if reserved else id, spec.name or id, [block], spec.note)

    def sequence(self) -> Page:
        sequence = self.spec.sequence
        phases = [
            [
                (phase.name or phase.id) + _mark(sequence, "phases"),
                self.who(phase.side) or "Both",
                re.sub(r"[ ,]+", ", ", phase.turns) or "All",
            ]
            for phase in sequence.phases
        ]
        names = [
            (str(n), name + _mark(sequence, "turn_names")) for n, name in enumerate(sequence.turn_names, 1)
        ]
        columns = min(4, -(-len(names) // 4))
        depth = -(-len(names) // columns) if names else 0
        turns = [[cell for turn in names[row::depth] for cell in turn] for row in range(depth)]
        turns = [[*row, "", ""][: 2 * columns] for row in turns]
        blocks = [Block(["Phase", "Player", "Turns"], phases), Block(["Turn", "Name"] * columns, turns)]
        return _page("sequence", "Sequence of Play", blocks)

    def movement(self) -> Page:
        rules, blocks = self.spec.rules, []
        if movement := rules.movement:
            rows = self.amounts(movement.allowance, _mark(movement, "allowance"))
            modes = [
                [
                    (mode.name or id).capitalize(),
                    "; ".join(map(self.who, mode.who)),
                    f"x {mode.multiplier}{_mark(mode, 'multiplier')}",
                ]
                for id, mode in movement.modes.items()
            ]
            blocks += [
                Block(["Units", "Movement points"], rows),
                Block(["Mode", "Open to", "Allowance"], modes),
            ]
        if stacking := rules.stacking:
            limits = [
                [
                    " + ".join(share.name or "; ".join(map(self.who, share.who)) for share in form),
                    " + ".join(str(share.limit) for share in form) + _mark(stacking, "forms"),
                ]
                for form in stacking.forms
            ] or self.amounts(stacking.limit, _mark(stacking, "limit"))
            blocks.append(Block(["Units", "Stacking limit"], limits))
            if stacking.size != 1:
                blocks.append(
                    Block(["Unit", "Counts as"], self.amounts(stacking.size, _mark(stacking, "size")))
                )
        for dice in self.spec.dice.values():
            totals = enumerate(dice.results, dice.count * dice.lowest)
            rolls: dict[str, list[str]] = {}
            for total, value in totals:
                rolls.setdefault(value, []).append(str(total))
            rows = [
                [value.capitalize(), ", ".join(faces) + _mark(dice, "results")]
                for value, faces in rolls.items()
            ]
            blocks.append(Block([dice.name or dice.sets, "Roll"], rows))
        return _page("movement", "Movement and Stacking", blocks)

    def arrivals(self) -> Page:
        """Only for a game whose scenarios agree on when each counter arrives."""
        schedule: dict[str, Placement] = {}
        for at in (at for scenario in self.game.scenarios.values() for at in scenario.placements):
            if schedule.setdefault(at.counter, at).arrives != at.arrives:
                return _page("arrivals", "", [])
        names: dict[tuple[int, str], list[str]] = {}
        for at in schedule.values():
            counter = self.game.counters[at.counter]
            names.setdefault((at.arrives, counter.side), []).append(counter.name + origin_mark(at.origin))
        sides, turns = list(self.spec.sides), sorted({turn for turn, _ in names} - {0})
        rows = [[str(turn), *(", ".join(names.get((turn, side), "-")) for side in sides)] for turn in turns]
        return _page("arrivals", "Arrivals", [Block(["Turn", *map(self.who, sides)], rows)])

    def amounts(self, amounts: Amounts, mark: str) -> list[list[str]]:
        choices = amounts if isinstance(amounts, dict) else {"all": amounts}
        return [
            [self.who(selector), "On the counter" if amount in self.spec.values else f"{amount}{mark}"]
            for selector, amount in choices.items()
        ]


def _cost(amount: Amount | None, added: bool) -> str:
    if amount == PROHIBITED:
        return "Prohibited"
    return "-" if amount is None or (added and not amount) else f"{'+' * added}{amount}"
