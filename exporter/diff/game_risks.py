"""What an update does to games in progress on a module that hexreferee built, and to their audit."""

from collections.abc import Iterator
from math import prod

from exporter.diff.changes import Risk
from gamecore.binding.protocol import LAYOUT, side_names
from gamecore.errors import InputError
from gamecore.layout import Layout
from gamecore.model import Game
from gamecore.phrases import some
from gamecore.vassal.container import SavedGame
from gamecore.vassal.modulefile import ModuleFile
from gamecore.vassal.setups import predefined_setups, starting_table


def built_layout(module: ModuleFile, game: Game) -> Layout:
    """As its set-ups describe it, since another release of hexreferee may lay the same data out otherwise."""
    for setup in predefined_setups(module):
        table = starting_table(SavedGame(module.read(setup.file), f"{module.name}, {setup.file}"))
        try:
            return Layout.parse(game, table.properties.get(LAYOUT, ""))
        except ValueError as error:
            raise InputError(module.name, str(error), setup.file) from None
    return Layout(game)


def game_risks(before: Layout, after: Layout) -> Iterator[Risk]:
    old, new = before.game, after.game
    hexes = ((old.grid.names[hex], before.centre(hex)) for hex in old.board.terrain)
    if moved := [
        name for name, at in hexes if (hex := new.grid.find(name)) is None or after.centre(hex) != at
    ]:
        yield Risk("grid", True, f"Hexes have moved or gone, and counters will not follow: {some(moved)}.")
    if moved := [old.place_name(id) for id in before.boxes if not _box_stays(id, before, after)]:
        yield Risk("boxes", True, f"Boxes have moved or gone, and counters will not follow: {some(moved)}.")
    # A game that is over is not in progress, so turns may be added at the end.
    played = [[(turn, phase.id) for turn, phase in game.moments] for game in (old, new)]
    if played[0][:-1] != played[1][: len(played[0]) - 1]:
        yield Risk(
            "tracker", True, "The sequence of play has changed, so the tracker will show another phase."
        )
    if old.fingerprint != new.fingerprint or side_names(old) != side_names(new):
        yield Risk(
            "audit",
            False,
            "Data that the referee uses has changed. Keep the old module, and audit games that were begun "
            "with it by giving it as --module.",
        )


def _box_stays(box: str, before: Layout, after: Layout) -> bool:
    """Counters must lie in the new box, and the audit reads new moves by the layout of the old one."""
    return box in after.boxes and all(
        other.boxes[box].holds(*one.slot(box, slot))
        for one, other in ((before, after), (after, before))
        for slot in range(prod(one.slots(box)))
    )
