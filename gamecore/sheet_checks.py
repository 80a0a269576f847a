"""Checks combat tables and set-ups against the game's rules."""

import re
from collections import defaultdict

from gamecore.amounts import PROHIBITED, amount_for
from gamecore.combat_table import result, threshold
from gamecore.faults import Faults, Spot
from gamecore.model import Counter, Game, Scenario, Table
from gamecore.schema import CombatRules
from gamecore.settings import Settings
from gamecore.sheets import Sheet
from gamecore.stacking import Stacking


def check_tables(game: Game, settings: Settings, sheets: dict[str, Sheet]) -> None:
    if combat := game.spec.rules.combat:
        for id in (combat.table, *combat.other_tables):
            if id in sheets and sheets[id].rows:
                _check_combat_table(game, combat, sheets[id], game.tables[id], settings.faults)


def _check_combat_table(game: Game, combat: CombatRules, sheet: Sheet, table: Table, faults: Faults) -> None:
    top = sheet.top
    try:
        thresholds = [threshold(heading, combat.method) for heading in table.columns]
        if not thresholds or thresholds != sorted(set(thresholds)):
            faults.add(top, "the columns are out of order; they must rise from left to right")
    except ValueError as error:
        faults.add(top, f"a column heading of this {combat.method} table is wrong: {error}")
    if dice := game.spec.dice.get(combat.dice):
        rolls = {roll.lstrip("+") for roll in table.rows}
        for total in range(dice.count * dice.lowest, dice.count * (dice.lowest + dice.faces - 1) + 1):
            if str(total) not in rolls:
                faults.add(top, f"the table has a hole: no row for a roll of {total}; add it")
    for row, (roll, cells) in zip(sheet.rows.values(), table.rows.items(), strict=True):
        if not re.fullmatch(r"[-+]?[0-9]{1,4}", roll):
            faults.add(row.spot, f"{roll!r} is not a roll; give each total a row of its own")
        for cell in cells:
            if cell and result(cell, combat) is None:
                faults.unknown(row.spot, "result", cell, [*combat.results, "1/2", "-"])


def check_stacks(
    game: Game, stacking: Stacking, scenario: Scenario, spots: dict[str, Spot], faults: Faults
) -> None:
    stacks: dict[int, list[Counter]] = defaultdict(list)
    for placement in scenario.placements:
        unit, hex = game.counters[placement.counter], placement.place
        if unit.kind != "unit" or isinstance(hex, str):
            continue
        name, terrain = game.grid.names[hex], game.board.terrain[hex]
        if (
            terrain in game.spec.terrain
            and amount_for(game.spec.terrain[terrain].cost, unit.words) == PROHIBITED
        ):
            faults.add(
                spots[unit.id], f"{unit.id} is set up in {name}, which is {terrain}; choose another hex"
            )
        if placement.arrives:
            continue
        stacks[hex].append(unit)
        if problem := stacking.problem(stacks[hex]):
            faults.add(spots[unit.id], f"{name} is overstacked: it holds {problem}; move {unit.id} elsewhere")
            stacks[hex].pop()
