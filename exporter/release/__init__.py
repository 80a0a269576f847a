"""Makes the files of a release: packages that passed lint, a preview, a description and checksums."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Unpack

from exporter.art import Art
from exporter.build import make_files
from exporter.diff import diff
from exporter.kit import Kit
from exporter.lint import Lint, lint
from exporter.options import Choices, Options
from exporter.release.description import description
from exporter.release.preview import preview
from gamecore.errors import InputError
from gamecore.files import write_together
from gamecore.loader import load_game
from gamecore.model import Game
from gamecore.vassal.container import write_archive

PREVIEW, DESCRIPTION, CHECKSUMS = "preview.jpg", "description.md", "SHA256SUMS"


class Release(NamedTuple):
    files: list[Path]
    """Empty if lint found errors."""
    lint: Lint


def release(
    game: Game | str | PathLike[str],
    out: str | PathLike[str] = "release",
    targets: Iterable[str] | str = "vassal",
    *,
    previous: str | PathLike[str] | None = None,
    tag: str = "",
    force: bool = False,
    **choices: Unpack[Choices],
) -> Release:
    """Writes the folder `out`/<id>-<version>. The VASSAL module is always among the packages.

    With the `previous` module or folder, the description lists the changes. A `tag` must name the version.
    """
    game = game if isinstance(game, Game) else load_game(game)
    targets = dict.fromkeys(["vassal", *([targets] if isinstance(targets, str) else targets)])
    options, version = Options(**choices), game.spec.version
    if tag and version not in (tag, tag.removeprefix("v")):
        raise InputError("--tag", f"{tag!r} is not the version in game.toml, which is {version!r}")
    if "tts" in targets and not options.base_url:
        raise InputError("--target tts", "give --base-url, or the saves will work only on this computer")
    stem = f"{game.id}-{re.sub(r'[^A-Za-z0-9._-]+', '-', version)}".rstrip(".-")
    art = Art(game)
    files = _packages(make_files(game, art, targets, options), game.id, stem)
    module = f"{stem}.vmod"
    checked = lint(files[module], name=module)
    if checked.errors:
        return Release([], checked)
    changes = None
    if previous:
        with TemporaryDirectory() as scratch:
            Path(scratch, module).write_bytes(files[module])
            changes = diff(previous, Path(scratch, module))
    files |= {PREVIEW: preview(Kit(game, art)), DESCRIPTION: description(game, [*files], changes).encode()}
    sums = (f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in files.items())
    files[CHECKSUMS] = "".join(sums).encode()
    return Release(_write(Path(out, stem), files, force), checked)


def _packages(files: Mapping[str, bytes], id: str, stem: str) -> dict[str, bytes]:
    """Each is one file with the version in its name, so a folder is zipped."""
    packages, folders = {}, dict[str, dict[str, bytes]]()
    for name, content in files.items():
        if "/" in name:
            folders.setdefault(name.partition("/")[0], {})[name] = content
        else:
            packages[name] = content
    packages |= {f"{folder}.zip": write_archive(entries) for folder, entries in folders.items()}
    return {name.replace(id, stem, 1): content for name, content in packages.items()}


def _write(folder: Path, files: Mapping[str, bytes], force: bool) -> list[Path]:
    """Players must be able to trust that a version never changes, and the description may be edited."""
    for name, content in files.items():
        if not force and (folder / name).is_file() and (folder / name).read_bytes() != content:
            advice = "raise the version in game.toml, or add --force to replace the release"
            raise InputError(folder / name, f"it exists with other content; {advice}")
    return write_together(folder, files)
