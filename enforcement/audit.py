"""Audits one game: a chain of logs, or a record."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path

from enforcement.chains.dossier import Dossier, read_dossier
from enforcement.chains.entries import Entry, find_entries
from enforcement.chains.findings import all_findings
from enforcement.dice.report import dice_report
from enforcement.events import Transcript
from enforcement.findings import Audit, Player
from enforcement.judging import Judgement, judge_with_battles
from enforcement.judging import referee_for as referee_for
from enforcement.policy import Policy, load_policy
from enforcement.secrecy import withhold
from enforcement.wording import listed, plural
from gamecore.binding.protocol import side_names
from gamecore.errors import InputError
from gamecore.loader import load_game
from gamecore.model import Game
from gamecore.schema import Setting

FilePath = str | PathLike[str]
GameSource = FilePath | Game

NO_RULES = (
    "No rule was checked: hexreferee has no rules for {}. "
    "Only the order of the logs, undos and dice were looked at."
)


def audit(
    log: FilePath | Sequence[FilePath],
    game: GameSource | None = None,
    module: FilePath | None = None,
    options: Mapping[str, Setting] | None = None,
    *,
    policy: FilePath | Policy | None = None,
    reveal: bool = False,
) -> Audit:
    """Audits a record, or the logs of one game as files, folders or ZIP archives in any order.

    The rules are those of `game`, of `module`, or of the bundled game that the logs name. `options` override
    the policy's. With `reveal`, hidden counters are named even though the game is not over.
    """
    return examine(log, game, module, options, policy=policy, reveal=reveal)[0]


def examine(
    log: FilePath | Sequence[FilePath],
    game: GameSource | None = None,
    module: FilePath | None = None,
    options: Mapping[str, Setting] | None = None,
    *,
    policy: FilePath | Policy | None = None,
    reveal: bool = False,
) -> tuple[Audit, Transcript | None]:
    """The audit, and the whole game as one transcript if there are rules for it."""
    paths = [Path(log)] if isinstance(log, (str, PathLike)) else [Path(path) for path in log]
    terms = load_policy(policy)
    result, transcript = examine_entries(
        find_entries(paths), find_game(game, module), terms, options, reveal=reveal
    )
    if idle := sorted(terms.rulings.keys() - {finding.id for finding in result.findings}):
        result.notices.append(f"The policy's rulings on {listed(idle)} match no finding of this game.")
    return result, transcript


def examine_entries(
    entries: Sequence[Entry],
    game: Game | None,
    policy: Policy,
    options: Mapping[str, Setting] | None = None,
    *,
    reveal: bool = False,
) -> tuple[Audit, Transcript | None]:
    dossier = read_dossier(entries, game, policy.dice, reveal=reveal)
    if transcript := dossier.transcript:
        policy.check_options(transcript.game)
        result, battles = judge_with_battles(transcript, {**policy.options, **(options or {})})
    else:
        title = dossier.module or "Unnamed module"
        result, battles = Judgement(
            Audit(game=title, title=title, rules_checked=False, actions=0, findings=[]), []
        )
    result.findings = all_findings(dossier, result.findings, every_undo=policy.undo != "allowed")
    result.shows_hidden = reveal or result.finished or not dossier.line
    withheld = transcript is not None and not result.shows_hidden and withhold(result.findings, transcript)
    for finding in result.findings:
        policy.apply(finding)
    gaps = {finding.file for finding in result.findings if finding.rule == "log.gap"}
    result.files = dossier.files
    for file in (it for it in dossier.files if it.file in gaps):
        file.link, file.note = "gap", file.note.replace("Follows", "After a gap, follows", 1)
    sides = {name: id for id, name in side_names(transcript.game).items()} if transcript else {}
    held = dict.fromkeys(seat for minutes in dossier.line for seat in minutes.held)
    result.players = [Player(name=name, side=sides.get(side, side)) for name, side in held]
    result.dice = dice_report(dossier.line, dossier.abandoned, transcript, battles)
    result.notices = list(_notices(dossier, policy, withheld))
    result.incomplete = result.incomplete or "; ".join(map(str, dossier.errors))
    return result, transcript


def _notices(dossier: Dossier, policy: Policy, withheld: bool) -> Iterator[str]:
    if not dossier.transcript:
        yield NO_RULES.format(f"the module {dossier.module}" if dossier.module else "this module")
    if policy.event:
        yield f"Judged under the policy of {policy.event}."
    if policy.options and dossier.transcript:
        yield f"Rule options: {', '.join(f'{id} = {str(it).lower()}' for id, it in policy.options.items())}."
    if forks := sum(file.link == "fork" for file in dossier.files):
        yield f"The game did not go on from {plural(forks, 'file')}, in which no move was judged."
    if withheld:
        yield "The game is not over, so hidden counters are not named. A director can add --reveal."


def find_game(game: GameSource | None, module: FilePath | None) -> Game | None:
    """None for a module that hexreferee did not build."""
    if game is not None:
        return game if isinstance(game, Game) else load_game(game)
    if module is None:
        return None
    from gamecore.binding.embedded import NoGameData, game_in_module

    try:
        return game_in_module(module)
    except NoGameData:
        return None


def read(path: Path, game: Game | None = None) -> Transcript:
    """A record, or a game's logs as one."""
    if transcript := read_dossier(find_entries([path]), game, (), reveal=True).transcript:
        return transcript
    raise InputError(
        path, "hexreferee has no rules for its module; 'hexreferee replay' shows its final table"
    )


def judge(transcript: Transcript, options: Mapping[str, Setting] | None = None) -> Audit:
    """Only by the rules: with no ids, policy or dice, and with nothing withheld."""
    return judge_with_battles(transcript, options).audit
