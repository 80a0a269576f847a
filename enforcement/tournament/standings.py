"""The results of an event, by game and by player."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field

from enforcement.dice.report import UNKNOWN_PLAYER, tally_of
from enforcement.findings import BEYOND_ANY_LOG, Audit, Tally
from enforcement.reports.text import result_of


class Counts(Struct, kw_only=True):
    """Findings that a ruling allows are counted apart."""

    illegal: int = 0
    unverifiable: int = 0
    irregular: int = 0
    allowed: int = 0


class Seat(Counts, kw_only=True):
    """One side of one game."""

    player: str
    side: str
    result: Literal["won", "lost", "drew", ""] = ""


class GameRow(Counts, kw_only=True):
    name: str
    """Its reports are games/NAME.html and games/NAME.json."""
    files: list[str]
    title: str = ""
    rules_checked: bool = False
    actions: int = 0
    result: str = ""
    seats: list[Seat] = field(default_factory=list)
    tallies: list[Tally] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)
    problem: str = ""


class PlayerRow(Counts, kw_only=True):
    player: str
    games: int
    won: int
    drew: int
    lost: int
    dice: list[Tally]
    """Over all of the player's games."""


class BadFile(Struct):
    file: str
    problem: str


class Standings(Struct, kw_only=True):
    event: str
    notices: list[str]
    games: list[GameRow]
    players: list[PlayerRow]
    unreadable: list[BadFile]
    cannot_show: str = BEYOND_ANY_LOG

    @property
    def exit_status(self) -> int:
        if self.unreadable or any(game.problem for game in self.games):
            return 2
        return int(any(game.illegal for game in self.games))


def game_row(name: str, audit: Audit) -> GameRow:
    names = defaultdict(list)
    for player in audit.players:
        names[player.side].append(player.name)
    seats = [Seat(player=" and ".join(held), side=side) for side, held in names.items()]
    # Some modules have no sides, but their dice name the players.
    rollers = dict.fromkeys(it.player for it in audit.dice.tallies if it.player != UNKNOWN_PLAYER)
    seats = seats or [Seat(player=name, side="") for name in rollers if not audit.rules_checked]
    winner = audit.outcome.winner if audit.outcome else ""
    for seat in seats if winner == "draw" or winner in names else ():
        seat.result = "drew" if winner == "draw" else "won" if winner == seat.side else "lost"
    row = GameRow(
        name=name,
        files=[it.file for it in audit.files],
        title=audit.title,
        rules_checked=audit.rules_checked,
        actions=audit.actions,
        result=result_of(audit),
        seats=seats,
        tallies=audit.dice.tallies,
        problem=audit.incomplete,
    )
    for finding in audit.findings:
        column = finding.verdict if finding.counts else "allowed"
        for counts in (row, *(seat for seat in seats if seat.side == finding.side != "")):
            setattr(counts, column, getattr(counts, column) + 1)
    return row


def player_rows(games: Sequence[GameRow]) -> list[PlayerRow]:
    seats, played, tallies = defaultdict(list), defaultdict(set), defaultdict(list)
    for game in games:
        for seat in game.seats:
            seats[seat.player].append(seat)
            played[seat.player].add(game.name)
        for tally in game.tallies:
            tallies[tally.player].append(tally)
    rows = []
    for player in sorted(seats, key=str.casefold):
        results = Counter(seat.result for seat in seats[player])
        row = PlayerRow(
            player=player,
            games=len(played[player]),
            won=results["won"],
            drew=results["drew"],
            lost=results["lost"],
            dice=_pooled(player, tallies[player]),
        )
        for column in Counts.__struct_fields__:
            setattr(row, column, sum(getattr(seat, column) for seat in seats[player]))
        rows.append(row)
    return rows


def _pooled(player: str, tallies: Sequence[Tally]) -> list[Tally]:
    dice = defaultdict(list)
    for tally in tallies:
        dice[tally.die, tally.lowest].append(tally.counts)
    return [tally_of(player, *die, list(map(sum, zip(*counts, strict=True)))) for die, counts in dice.items()]
