"""What changed between two modules or games, and whether games in progress survive it."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from exporter.archive.compare import compare_art
from exporter.art import Art
from exporter.diff.changes import Change, Difference, Risk, Survival
from exporter.diff.game_risks import built_layout, game_risks
from exporter.diff.games import game_changes
from exporter.diff.module_risks import module_risks
from exporter.diff.modules import Contents, module_changes
from exporter.options import Options
from exporter.vassal import build
from gamecore.binding.embedded import game_in_module, holds_game
from gamecore.folder import GAME_FILE
from gamecore.loader import load_game
from gamecore.model import Game
from gamecore.vassal.extensions import ExtendedModule
from gamecore.vassal.modulefile import ModuleFile, is_unpacked_module

__all__ = ["Change", "Difference", "Risk", "diff"]

Version = Game | str | PathLike[str]

_DATA_SHOWS_BETTER = ("grid", "numbering", "zones", "board-size", "tracker")


def diff(before: Version, after: Version) -> Difference:
    """Each is a module, a game folder or a bundled game's name. A game is built in a temporary folder."""
    with TemporaryDirectory() as scratch:
        old_path, old_game = _open(before, Path(scratch, "old.vmod"))
        new_path, new_game = _open(after, Path(scratch, "new.vmod"))
        with ExtendedModule(old_path) as old_module, ExtendedModule(new_path) as new_module:
            old, new = Contents(old_module), Contents(new_module)
            changes, risks = list[Change](), list(module_risks(old, new))
            if old_game and new_game:
                changes += game_changes(old_game, new_game)
                risks = [risk for risk in risks if risk.id not in _DATA_SHOWS_BETTER]
                risks += game_risks(built_layout(old_module, old_game), built_layout(new_module, new_game))
            # With the same data, two of our modules differ if one was edited or built by another release.
            changes = changes or list(module_changes(old, new))
        changes += _art_changes(old_path, new_path)
    risks.sort(key=lambda risk: not risk.fatal)
    survival: Survival = "yes" if not risks else "no" if risks[0].fatal else "with-care"
    return Difference(changes, survival, risks)


def _open(version: Version, draft: Path) -> tuple[Path, Game | None]:
    if not isinstance(version, Game):
        path = Path(version)
        is_file = path.name != GAME_FILE and (path.is_file() or path.suffix.lower() in (".vmod", ".vmdx"))
        if is_file or is_unpacked_module(path):
            with ModuleFile(path) as module:
                return path, game_in_module(path) if is_file and holds_game(module.entries) else None
        version = load_game(version)
    with Art(version, draft.parent) as art:
        (content,) = build(version, art, Options()).values()
    draft.write_bytes(content)
    return draft, version


def _art_changes(old: Path, new: Path) -> Iterator[Change]:
    comparison = compare_art(old, new)
    for it in comparison.changes:
        if it.kind != "saved again":
            yield Change("Art", it.kind, it.name, tuple(it.details))
    for problem in comparison.problems:
        yield Change("Art", "unreadable", problem)
