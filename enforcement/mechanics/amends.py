"""What is noted of the slips that a second reading of the log forgives. See `enforcement.rereading`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from enforcement.rules import Action, Rules

if TYPE_CHECKING:
    from enforcement.referee import Referee

rules = Rules()


class Redrag(Action):
    """A drag that puts an earlier one right."""

    is_back: bool


class Reversal(Action):
    """A counter that was turned over or marked is put back as it was."""


class Afterthought(Action):
    """A declaration for a die that has just been rolled."""


class Belated(Action):
    """The first thing done after a click that came too soon."""


@rules.add("move.take-back", on=Redrag, verdict="irregular")
def stays_where_it_is_put(referee: Referee, redrag: Redrag) -> str:
    """A drag that is put right is judged as if it had not been made."""
    if redrag.is_back:
        return "it was dragged away and put back, so that drag was taken back"
    return "it was put down in one place and then in another, so the first drag was taken back"


@rules.add("unit.take-back", on=Reversal, verdict="irregular")
def stays_as_it_is_turned(referee: Referee, reversal: Reversal) -> str:
    """A counter that is turned over or marked, and put back as it was, has not changed."""
    return "a change to the counter was taken back"


@rules.add("dice.late-declaration", on=Afterthought, verdict="irregular")
def declares_before_the_roll(referee: Referee, afterthought: Afterthought) -> str:
    """What is declared once the die has been seen needs the opponent's consent."""
    return "this was declared just after the die was rolled, so counting it needs the opponent's consent"


@rules.add("sequence.belated", on=Belated, verdict="irregular")
def finishes_before_the_click(referee: Referee, belated: Belated) -> str:
    """Going on with a phase just after ending it needs the opponent's consent."""
    phase = referee.state.phase
    return f"the tracker had left “{phase.name or phase.id}”, so finishing it needs the opponent's consent"
