"""Drags of markers, for the procedures that watch them."""

from collections.abc import Sequence

from enforcement.events import Move
from enforcement.rules import Action, Procedure

SWEPT_ALONG = "it was dragged together with units, perhaps by accident"


class MarkerMove(Action):
    """One marker or chit, dragged without any unit."""


class Markers(Procedure):
    reads = (Move,)

    def read(self, event: Move) -> Sequence[Action] | None:
        counters = [self.game.counters[id] for id in event.units]
        if any(counter.kind == "unit" for counter in counters):
            return None
        places = () if event.to is None else (event.to,)
        return [
            MarkerMove(
                event=event,
                units=(marker,),
                places=places,
                side=marker.side,
                activity="deploy" if marker.type == "scud" and not self.state.hex_of(marker) else "",
            )
            for marker in counters
        ]
