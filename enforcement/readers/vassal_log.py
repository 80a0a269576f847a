"""Reads logs of a module that hexreferee built. The module itself is not needed."""

from collections.abc import Sequence
from contextlib import closing

from enforcement.chains.checks import NO_STEPS
from enforcement.chains.minutes import Minutes
from enforcement.events import Declaration, Masking, Transcript
from enforcement.readers.log_identity import bundled_game, identity_of, opened, properties_of
from enforcement.readers.vassal_events import EventReader
from enforcement.readers.vassal_table import Table
from gamecore.binding import protocol
from gamecore.layout import Layout
from gamecore.model import Game
from gamecore.vassal.commands import MalformedCommand
from gamecore.vassal.container import SavedGame, Source
from gamecore.vassal.logfile import read_steps


def read_log(
    source: Source | SavedGame, game: Game | None = None, minutes: Minutes | None = None
) -> Transcript:
    """Without a game, takes the bundled one that the log was played with. Fills `minutes` on the way."""
    return _read(opened(source), game, minutes).transcript()


def read_logs(logs: Sequence[SavedGame], game: Game | None = None) -> Transcript:
    """`logs` are of one game, in the order of play."""
    earlier = _read(logs[0], game, None)
    whole = earlier.transcript()
    for log in logs[1:]:
        reader = _read(log, whole.game, None)
        events = reader.standing()
        if bridge := reader.bridge_from(earlier):
            whole.events += bridge + events
        else:
            # What the starting position declares was declared in the log before.
            whole.events += (it for it in events if it.step or not isinstance(it, Declaration))
        once_masked = dict.fromkeys(it.unit for it in earlier.covers if isinstance(it, Masking))
        whole.covers += (*(Masking(id, False, file=log.name) for id in once_masked), *reader.covers)
        whole.files.append(log.name)
        earlier = reader
    return whole


def _read(saved: SavedGame, game: Game | None, minutes: Minutes | None) -> EventReader:
    with closing(read_steps(saved)) as steps:
        step = next(steps)
        properties = properties_of(step)
        identity = identity_of(saved, properties)
        game = game or bundled_game(saved, identity)
        try:
            layout = Layout.parse(game, properties.get(protocol.LAYOUT, ""))
        except ValueError as error:
            raise step.error(str(error)) from None
        try:
            reader = EventReader(Table(game, layout), step, identity)
            if minutes:
                minutes.follow(step, None)
            for step in steps:
                undo = reader.undos.follow(step)
                reader.follow(step, undo)
                if minutes:
                    minutes.follow(step, undo)
        except MalformedCommand as error:
            raise step.error(str(error)) from None
    if not step.number:
        reader.remark("log.no-steps", NO_STEPS)
    if minutes:
        minutes.close()
    return reader
