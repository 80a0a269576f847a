"""Declarations that a player cancels, or makes again, at once."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.events import Declaration, Roll

if TYPE_CHECKING:
    from enforcement.referee import Referee


def is_overruled(referee: Referee, declaration: Declaration) -> bool:
    """Whether the next event cancels it, or repeats it with too few rolls to go round."""
    after, command = referee.following(), declaration.command
    if not isinstance(after, Declaration) or after.units != declaration.units:
        return False
    if after.command != command or command == "mission":
        return after.command in (command, "withdraw")
    made, rolls = 1, 0
    for event in referee.rest_of_phase():
        if isinstance(event, Declaration) and event.command != "aim":
            if rolls or (event.command, event.units) != (command, declaration.units):
                break
            made += 1
        rolls += isinstance(event, Roll)
    # SCUDs come in salvos, which may be rolled for elsewhere.
    return rolls < made and (rolls > 0 or command != "scud")
