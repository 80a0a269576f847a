"""Writes an event's standings as a page, a spreadsheet and JSON."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import msgspec

from enforcement.dice.report import CAUTION
from enforcement.reports.formats import as_csv
from enforcement.tournament.standings import Counts, Standings
from enforcement.wording import plural
from gamecore.errors import InputError
from gamecore.files import write_together
from gamecore.pages import check_page_path, templates

PAGE, TABLE, DATA, GAMES = "index.html", "index.csv", "index.json", "games"
_COUNTS = Counts.__struct_fields__
_COLUMNS = (
    *("game", "title", "player", "side", "result", *_COUNTS),
    *("actions", "rules_checked", "files", "report", "problem"),
)


def earlier_reports(out: Path) -> set[str]:
    """Those that the last run wrote. Refuses a folder in which the index would replace something else."""
    check_page_path(out / PAGE)
    try:
        earlier = msgspec.json.decode((out / DATA).read_bytes(), type=Standings)
    except (FileNotFoundError, msgspec.DecodeError):
        if taken := next((name for name in (DATA, TABLE) if (out / name).exists()), None):
            raise InputError(out / taken, "it exists and is not hexreferee's; choose another --out") from None
        return set()
    return {f"{GAMES}/{PurePosixPath(report).name}" for game in earlier.games for report in game.reports}


def write_index(standings: Standings, out: Path) -> None:
    style = templates("enforcement.reports.page").get_template("report.css").render()
    page = templates("enforcement.tournament").get_template(PAGE)
    html = page.render(it=standings, style=style, counts=_COUNTS, caution=CAUTION, summary=summary(standings))
    table = as_csv(_COLUMNS, _rows(standings))
    # The last is put in place first, and it is what marks the other two as ours.
    write_together(out, {PAGE: html.encode(), TABLE: table, DATA: msgspec.json.encode(standings)})


def summary(standings: Standings) -> str:
    games = standings.games
    parts = (
        (sum(bool(game.illegal) for game in games), "with something illegal"),
        (sum(not (game.rules_checked or game.problem) for game in games), "with no rule checked"),
        (sum(bool(game.problem) for game in games), "not fully audited"),
    )
    some = ", ".join(f"{count} {what}" for count, what in parts if count) or "nothing illegal"
    unread = f"; {plural(len(standings.unreadable), 'file')} not read" * bool(standings.unreadable)
    return f"{plural(len(games), 'game').capitalize()}: {some}{unread}"


def _rows(standings: Standings) -> Iterator[list[object]]:
    """A row for each side of each game, and one for the findings that are no side's."""
    for game in standings.games:
        rest = [getattr(game, it) - sum(getattr(seat, it) for seat in game.seats) for it in _COUNTS]
        rows = [
            [it.player, it.side, it.result, *(getattr(it, count) for count in _COUNTS)] for it in game.seats
        ]
        checked, report = "yes" if game.rules_checked else "no", "".join(game.reports[:1])
        for row in rows + [["", "", "", *rest]] * (any(rest) or not rows):
            yield [game.name, game.title, *row, game.actions, checked, len(game.files), report, game.problem]
    for bad in standings.unreadable:
        yield [{"game": bad.file, "problem": bad.problem}.get(column, "") for column in _COLUMNS]
