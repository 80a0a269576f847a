"""Makes a game folder from an existing VASSAL module. None of the module's code is run."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from exporter.importer.draft import MOST_EXAMPLES, Draft, one_line
from exporter.importer.foreign import import_foreign
from gamecore.files import check_empty
from gamecore.folder import reference_to
from gamecore.loader import check_game, load_game
from gamecore.vassal.extensions import ExtendedModule

REPORT_FILE = "import-report.txt"
_OWN_ENTRY = "hexreferee/0/game.toml"


class Imported(NamedTuple):
    folder: Path
    carried: list[str]
    left_out: list[str]
    """Each kind of thing, with how many there are and a few examples."""
    next_steps: list[str]

    def as_text(self) -> str:
        parts = {"Carried over": self.carried, "Not carried over": self.left_out, "Next": self.next_steps}
        return "\n\n".join(
            "\n".join([f"{title}:", *(f"  - {one_line(line)}" for line in lines)])
            for title, lines in parts.items()
            if lines
        )


def import_game(
    module: str | PathLike[str],
    folder: str | PathLike[str],
    *,
    rules: str | PathLike[str] | None = None,
    boards: Sequence[str] = (),
    extensions: Sequence[str | PathLike[str]] | None = None,
) -> Imported:
    """Writes a game into `folder`, which must be new or empty.

    `rules` is a bundled game or a folder whose rules the module is to be judged by. `boards` chooses among
    its boards. Without `extensions`, those that VASSAL keeps beside the module are taken.
    """
    target = Path(folder)
    check_empty(target)
    with ExtendedModule(module, extensions) as source:
        draft = Draft(source)
        for warning in source.warnings:
            draft.leave_out("Extensions", warning)
        if _OWN_ENTRY in source.entries and not (rules or boards):
            from exporter.importer.own import import_own

            import_own(draft, Path(module))
            for extension in source.extensions:
                draft.leave_out("Extensions", Path(extension.name).name)
        else:
            draft.carried += (f"the extension {Path(extension.name).name}" for extension in source.extensions)
            base, reference = (load_game(rules), reference_to(rules, target)) if rules else (None, "")
            import_foreign(draft, boards, base, reference)
            whole = Imported(target, draft.carried, draft.left_out(None), draft.next_steps)
            draft.files[REPORT_FILE] = f"{whole.as_text()}\n".encode()
        draft.write(target)
    faults = [f"Mend {fault}" for fault in check_game(target)]
    return Imported(target, draft.carried, draft.left_out(), faults[:MOST_EXAMPLES] + draft.next_steps)
