"""Audits every game of an event, in parallel."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PurePath
from threading import get_ident
from typing import NamedTuple
from uuid import UUID, uuid4

from enforcement.audit import examine_entries, find_game
from enforcement.chains.entries import Entry, find_entries
from enforcement.events import Transcript
from enforcement.findings import Audit
from enforcement.policy import Policy
from enforcement.readers.log_identity import identify
from enforcement.reports.formats import write_audit
from enforcement.tournament.grouping import Sketch, group, sketch
from enforcement.tournament.index import GAMES, earlier_reports, write_index
from enforcement.tournament.standings import BadFile, GameRow, Standings, game_row, player_rows
from enforcement.wording import listed
from gamecore.errors import InputError
from gamecore.folder import bundled_games
from gamecore.model import Game
from gamecore.parallel import core_count, map_parallel, process_pool

ReportWriter = Callable[[Audit, Transcript | None, Path], None]
_LONGEST_NAME = 60
_WORKERS_PAY_FROM = 20
"""So many files. With fewer, processes are started only if the work proves long."""


class Terms(NamedTuple):
    """How each game is to be audited."""

    game: str | Path | None
    module: Path | None
    policy: Policy
    reveal: bool
    write_report: ReportWriter | None


class _Job(NamedTuple):
    name: str
    entries: list[Entry]
    game_id: str
    terms: Terms
    out: Path
    run: UUID


def run_tournament(
    folder: Path, out: Path, terms: Terms, jobs: int | None = None, executor: Executor | None = None
) -> Standings:
    """Writes an index, and each game's reports. Workers must see both folders at the same paths."""
    folder, out = folder.resolve(), out.resolve()
    stale = earlier_reports(out)
    if rules := find_game(terms.game, terms.module):
        terms.policy.check_options(rules)
    game = (
        terms.game
        if terms.game is None or str(terms.game).lower() in bundled_games()
        else Path(terms.game).resolve()
    )
    terms = terms._replace(game=game, module=terms.module and terms.module.resolve())
    base = folder if folder.is_dir() else folder.parent
    entries = [it._replace(label=it.path.relative_to(base).as_posix()) for it in find_entries([folder])]
    jobs = jobs or core_count()
    if executor is None and jobs > 1 and len(entries) >= _WORKERS_PAY_FROM:
        with process_pool(jobs) as pool:
            standings = _standings(entries, folder, out, terms, jobs, pool)
    else:
        standings = _standings(entries, folder, out, terms, jobs, executor)
    write_index(standings, out)
    # An old page might show what this run withholds.
    for report in stale.difference(*(game.reports for game in standings.games)):
        (out / report).unlink(missing_ok=True)
    return standings


def _standings(
    entries: Sequence[Entry], folder: Path, out: Path, terms: Terms, jobs: int, executor: Executor | None
) -> Standings:
    policy, run = terms.policy, uuid4()
    sketches = list(map_parallel(_sketch, entries, "Reading logs", jobs=jobs, executor=executor))
    games = group([it for it in sketches if isinstance(it, Sketch)])
    work = [
        _Job(name, [it.entry for it in logs], logs[0].game, terms, out, run)
        for name, logs in zip(_names(games), games, strict=True)
    ]
    rows, ruled = [], set[str]()
    for row, ids in map_parallel(_audit, work, "Auditing games", jobs=jobs, executor=executor):
        rows.append(row)
        ruled |= ids
    idle = sorted(policy.rulings.keys() - ruled)
    return Standings(
        event=policy.event or folder.stem,
        notices=[f"The policy's rulings on {listed(idle)} match no finding."] * bool(idle),
        games=rows,
        players=player_rows(rows),
        unreadable=[it for it in sketches if isinstance(it, BadFile)],
    )


@contextmanager
def dask_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on a Dask scheduler, and how many jobs its workers run at once."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(address, "Dask is not installed; run: pip install 'hexreferee[dask]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(address, "no Dask scheduler answers at this address") from None
    with client, client.get_executor(pure=False) as executor:
        yield executor, max(1, sum(client.nthreads().values()))


def _names(games: Sequence[Sequence[Sketch]]) -> Iterator[str]:
    """From the folder that a game has to itself, or else from its first file."""
    folders = [{PurePath(it.entry.name).parent for it in logs} for logs in games]
    uses, taken = Counter(folder for some in folders for folder in some), set[str]()
    for logs, (folder, *others) in zip(games, folders, strict=True):
        path = folder if folder.name and uses[folder] == 1 and not others else PurePath(logs[0].entry.name)
        words = re.findall(r"\w+", str(path).removesuffix(path.suffix).lower())
        name = stem = "-".join(words)[-_LONGEST_NAME:].lstrip("-") or "game"
        copy = 1
        while name in taken:
            name = f"{stem}-{(copy := copy + 1)}"
        taken.add(name)
        yield name


def _sketch(entry: Entry) -> Sketch | BadFile:
    try:
        return sketch(entry)
    except Exception as error:
        return BadFile(entry.name, _problem(error).removeprefix(entry.name).lstrip(":, "))


def _audit(job: _Job) -> tuple[GameRow, set[str]]:
    """The game's row, and the ids of its findings that have a ruling."""
    terms = job.terms
    row, ruled = GameRow(name=job.name, files=[it.name for it in job.entries]), set[str]()
    try:
        audit, transcript = examine_entries(job.entries, _rules(job), terms.policy, reveal=terms.reveal)
        row, ruled = game_row(job.name, audit), terms.policy.rulings.keys() & {it.id for it in audit.findings}
        write_audit(audit, "json", job.out / (data := f"{GAMES}/{job.name}.json"))
        row.reports = [data]
        if terms.write_report:
            terms.write_report(audit, transcript, job.out / (page := f"{GAMES}/{job.name}.html"))
            row.reports = [page, data]
    except Exception as error:
        row.problem = _problem(error)
    return row, ruled


def _rules(job: _Job) -> Game | None:
    """None leaves it to the log."""
    owner = job.run, get_ident()
    given = _loaded(job.terms.game, job.terms.module, owner)
    if given and job.game_id in ("", given.id):
        return given
    bundled = _loaded(job.game_id, None, owner) if job.game_id in bundled_games() else None
    return (
        bundled if bundled and bundled.fingerprint == identify(job.entries[0].saved()).fingerprint else None
    )


@lru_cache(maxsize=8)
def _loaded(game: str | Path | None, module: Path | None, owner: object) -> Game | None:
    """Loading a game and drawing its map take longer than an audit, so each thread keeps them for a run."""
    return find_game(game, module)


def _problem(error: Exception) -> str:
    """The text of an unforeseen error is withheld, since it could quote a password."""
    if isinstance(error, (InputError, OSError)):
        return str(error)
    return f"hexreferee failed with an internal {type(error).__name__}"
