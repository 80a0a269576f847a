"""Gathers the rules of a game: the common mechanics that its data sets, and its plugin's."""

import re
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from enforcement.mechanics import (
    amends,
    combat_rules,
    dice,
    movement_rules,
    sequence,
    setup,
    stacking,
    stray,
    victory,
)
from enforcement.mechanics.combat import Combat
from enforcement.mechanics.control import Control
from enforcement.mechanics.movement import Movement
from enforcement.mechanics.odds import Odds
from enforcement.mechanics.results import Results
from enforcement.mechanics.retreats import Retreats
from enforcement.mechanics.supply import Supply
from enforcement.rules import Procedure, Rule, Ruleset
from gamecore.errors import InputError
from gamecore.model import Game, Section

ENTRY_POINTS = "hexreferee.rulesets"


class Rulebook(Struct, frozen=True):
    procedures: list[type[Procedure]]
    rules: list[Rule]


class Coverage(Struct):
    """How a numbered section of the printed rules is dealt with."""

    section: str
    status: str
    summary: str
    rules: list[str]


def rulebook_of(game: Game) -> Rulebook:
    plugin = find_ruleset(game.spec.ruleset) if game.spec.ruleset else Ruleset()
    settings = game.spec.rules
    common: list[tuple[object, list[type[Procedure]], list[Rule]]] = [
        (True, [sequence.Sequence, Supply, Control, setup.Setup], setup.rules),
        (settings.stacking, [stacking.Overstacks], []),
        (settings.combat, [Odds, Retreats, Results, Combat], combat_rules.rules),
        (settings.movement, [Movement], movement_rules.rules),
        (settings.stacking, [], stacking.rules),
        (True, [dice.Dice, victory.Victory, stray.Strays], dice.rules + victory.rules + stray.rules),
        (True, [], amends.rules),
    ]
    standard = [kind for wanted, kinds, _ in common if wanted for kind in kinds]
    heirs = {kind: heir for kind in standard for heir in plugin.procedures if issubclass(heir, kind)}
    rules = [
        *sequence.rules,
        *plugin.rules,
        *(rule for wanted, _, rules in common if wanted for rule in rules),
    ]
    return Rulebook(
        [stray.Slips]
        + [kind for kind in plugin.procedures if kind not in heirs.values()]
        + [heirs.get(kind, kind) for kind in standard],
        [
            replace(
                rule,
                sections=tuple(settings.cite[rule.id].split()) if rule.id in settings.cite else rule.sections,
                rests_on=rule.rests_on + plugin.rests_on.get(rule.id, ()),
            )
            for rule in rules
            if rule.id not in plugin.waives or rule in plugin.rules
        ],
    )


@cache
def find_ruleset(name: str) -> Ruleset:
    from importlib.metadata import entry_points

    plugin = f"ruleset plugin {name!r}"
    for entry in entry_points(group=ENTRY_POINTS, name=name):
        try:
            ruleset = entry.load()
        except Exception as error:
            raise InputError(plugin, f"it failed to load: {type(error).__name__}: {error}") from error
        if not isinstance(ruleset, Ruleset):
            raise InputError(plugin, f"its entry point, {entry.value}, is not a Ruleset")
        return ruleset
    raise InputError(plugin, "it is not installed; install the package that came with the game")


def coverage(game: Game) -> list[Coverage]:
    """A row for each line of sections.csv, and for any other section that a rule cites."""
    citing: dict[str, list[Rule]] = {}
    for rule in rulebook_of(game).rules:
        serving = (section.section for section in game.sections if rule.id in section.rules)
        for section in (*rule.sections, *serving):
            citing.setdefault(section, []).append(rule)
    listed = {section.section: section for section in game.sections}
    rows = []
    for number in (*listed, *sorted(citing.keys() - listed.keys(), key=_in_book_order)):
        rules = citing.get(number, [])
        _, status, summary, _ = listed.get(number) or Section(number, "", "")
        summary = summary or " ".join(rule.summary for rule in rules)
        status = status or ("enforced" if rules else "missing")
        rows.append(Coverage(number, status, summary, list(dict.fromkeys(rule.id for rule in rules))))
    return rows


def _in_book_order(section: str) -> str:
    """2.1 comes before 10.1."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), section)
