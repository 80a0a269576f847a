"""What the rules' own reading of a chain shows of the players' conduct."""

from collections.abc import Iterator, Sequence

from enforcement.chains.checks import Note, gap_message
from enforcement.events import Move, PhaseChange, Resumption, Roll, Transcript
from enforcement.findings import Finding
from enforcement.wording import names, side_name


def gaps(transcript: Transcript) -> Iterator[Note]:
    for it in transcript.events:
        if type(it) is Resumption:
            message = gap_message(it.earlier, it.changes)
            yield Note("log.gap", it.file, 0, message, details={"changes": it.changes}, units=it.units)


def meddling(transcript: Transcript, findings: Sequence[Finding]) -> Iterator[Note]:
    """Notes, once a phase, a player who drags enemy units where no battle calls for it.

    A foul made so in the player's own phase is put down to that player, not to the units' owner.
    """
    game, moment = transcript.game, transcript.position.moment
    fouls: dict[tuple[str, int], list[Finding]] = {}
    for finding in findings:
        if finding.verdict == "illegal":
            fouls.setdefault((finding.file, finding.step), []).append(finding)
    rolled, noted = transcript.position.mid_phase, False
    for it in transcript.events:
        if type(it) is Move and it.actor and isinstance(it.to, int):
            counters = map(game.counters.__getitem__, it.units)
            theirs = [unit for unit in counters if unit.side not in ("", it.actor) and unit.kind == "unit"]
            if not theirs:
                continue
            made = [foul for foul in fouls.get((it.file, it.step), ()) if theirs[0].id in foul.units]
            for foul in made if game.moments[moment].phase.side == it.actor else ():
                foul.side = it.actor
            if not noted and (not rolled or any(foul.rule == "sequence.phase" for foul in made)):
                noted = True
                message = f"The {side_name(game, it.actor)} player moved the opponent's {names(theirs)}."
                units = tuple([unit.id for unit in theirs])
                yield Note("log.opponent-unit", it.file, it.step, message, side=it.actor, units=units)
        elif type(it) is Roll:
            rolled = True
        elif isinstance(it, PhaseChange):
            moment, rolled, noted = it.moment, False, False
        elif type(it) is Resumption:
            rolled = it.position.mid_phase
