from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from hexreferee.commands._options import EXISTING, FILE, FOLDER, PATH, format_option

COUNT = click.IntRange(1, 200)


def _finish(
    lines: Iterable[object], notes: Sequence[str], problems: Sequence[str], found: bool = False
) -> None:
    for kind, messages in (("Note", notes), ("Problem", problems)):
        for message in messages:
            click.echo(f"{kind}: {message}", err=True)
    click.echo("\n".join(map(str, lines)))
    if problems or found:
        raise SystemExit(1)


@click.group("art")
def command() -> None:
    """Slice scans, archive counter art, and put it back into modules.

    A SOURCE is a picture, a folder, a module, an extension or an archive.
    Exit status 1 means that something was found, or that a picture could not be read.

    Example: hexreferee art add archive scans old.vmod
    """


@command.command("slice")
@click.argument("scan", type=FILE)
@click.option("--out", type=FOLDER, required=True, help="The folder for the counters.")
@click.option("--back", type=FILE, help="A scan of the other side, turned over left to right.")
@click.option("--rows", type=COUNT, help="With --columns, for a sheet whose counters are not found.")
@click.option("--columns", type=COUNT, help="Counters in a row.")
@click.option("--overwrite", is_flag=True, help="Replace earlier cuts of this scan.")
def slice_(
    scan: Path, out: Path, back: Path | None, rows: int | None, columns: int | None, overwrite: bool
) -> None:
    """Cut a scanned sheet into one PNG a counter.

    Example: hexreferee art slice front.jpg --back back.jpg --out counters
    """
    from exporter.archive.slicing.cutting import slice_scan

    if bool(rows) != bool(columns):
        raise click.UsageError("give both --rows and --columns, or neither")
    done = slice_scan(scan, out, back, (rows, columns) if rows and columns else None, overwrite=overwrite)
    summary = f"Fronts: {len(done.fronts)}. Backs: {len(done.backs)}. Check the cuts in:"
    _finish([summary, *(f"  {proof}" for proof in done.proofs)], done.notes, ())


@command.command("add")
@click.argument("archive", type=PATH)
@click.argument("sources", metavar="SOURCE...", type=EXISTING, nargs=-1, required=True)
@click.option("--game", default="", help="By default a module's own name, and none for loose pictures.")
@click.option("--artist", default="", help="Who made the art.")
@click.option("--source", default="", help="Where it came from, such as an edition or an address.")
@click.option("--licence", "--license", default="", help="The terms on which it may be used.")
def add(archive: Path, sources: tuple[Path, ...], game: str, artist: str, source: str, licence: str) -> None:
    """Add pictures to an archive, or start one.

    Example: hexreferee art add archive counters --game "Ebb & Flow" --licence CC-BY-4.0
    """
    from exporter.archive import store

    done = store.add_art(archive, sources, game=game, artist=artist, source=source, licence=licence)
    versions = [f"version {it.version}: {it.title}" for it in done.new if it.version > 1]
    summary = (
        f"New: {len(done.new) - len(versions)}. New versions: {len(versions)}. Already there: {done.known}."
    )
    _finish([*versions, summary], done.notes, done.problems)


@command.command("verify")
@click.argument("archive", type=FOLDER)
def verify(archive: Path) -> None:
    """Find changed, missing and stray files in an archive.

    Example: hexreferee art verify archive
    """
    from exporter.archive import store

    faults = [f"{kind}: {file}" for kind, file in store.verify_archive(archive)]
    _finish(faults or ["Every master is as it was added."], (), (), bool(faults))


@command.command("export")
@click.argument("archive", type=FOLDER)
@click.option("--out", type=FOLDER, required=True, help="The new folder for the bag.")
def export(archive: Path, out: Path) -> None:
    """Copy an archive into a BagIt bag, as libraries take them.

    Example: hexreferee art export archive --out bag
    """
    from exporter.archive.store import export_bag

    click.echo(f"Files in the bag {out}: {export_bag(archive, out)}.")


@command.command("duplicates")
@click.argument("sources", metavar="SOURCE...", type=EXISTING, nargs=-1, required=True)
@click.option("--every-use", is_flag=True, help="List all the places that use a picture, not the first five.")
@format_option
def duplicates(sources: tuple[Path, ...], every_use: bool, form: str) -> None:
    """List duplicates, unused pictures and missing backs. Deletes nothing.

    Example: hexreferee art duplicates old.vmod
    """
    import msgspec

    from exporter.archive.survey import survey_art, survey_lines

    found = survey_art(sources)
    lines = survey_lines(found, every_use) if form == "text" else [msgspec.json.encode(found).decode()]
    _finish(lines, found.notes, found.problems, found.found)


@command.command("diff")
@click.argument("before", metavar="A", type=EXISTING)
@click.argument("after", metavar="[B]", type=EXISTING, required=False)
@click.option("--out", type=FILE, default="art-diff.html", show_default=True, help="The page to write.")
def diff(before: Path, after: Path | None, out: Path) -> None:
    """Compare the art of two archives, modules or folders on a page.

    Given one archive, compares each picture with its previous version.

    Example: hexreferee art diff old.vmod new.vmod
    """
    from exporter.archive.compare import compare_art

    found = compare_art(before, after, out)
    _finish([*found.changes, f"{found.summary()} See {out}"], (), found.problems, bool(found.changes))


@command.command("gallery")
@click.argument("sources", metavar="SOURCE...", type=EXISTING, nargs=-1, required=True)
@click.option("--out", type=FILE, default="gallery.html", show_default=True, help="The page to write.")
@click.option("--title", default="", help="By default the game's name.")
def gallery(sources: tuple[Path, ...], out: Path, title: str) -> None:
    """Write a searchable page of fronts, backs and credits.

    Example: hexreferee art gallery archive
    """
    from exporter.archive.gallery import write_gallery

    done = write_gallery(sources, out, title)
    _finish([f"Cards: {done.cards}. See {out}"], done.notes, done.problems)


@command.command("extract")
@click.argument("source", type=EXISTING)
@click.option("--out", type=FOLDER, required=True, help="The folder for the pictures.")
def extract(source: Path, out: Path) -> None:
    """Copy pictures out under their own names, to be edited.

    Example: hexreferee art extract old.vmod --out pictures
    """
    from exporter.archive import swap

    done = swap.extract_art(source, out)
    _finish([f"Pictures in {out}: {len(done.names)}."], done.notes, done.problems)


@command.command("replace")
@click.argument("module", type=EXISTING)
@click.argument("sources", metavar="[SOURCE]...", type=EXISTING, nargs=-1)
@click.option("--out", type=FILE, required=True, help="The copy to write.")
@click.option("--as", "name", default="", metavar="NAME", help="The picture that a single one replaces.")
@click.option("--fit", is_flag=True, help="Scale each picture to the size of the one that it replaces.")
@click.option("--drop", multiple=True, metavar="NAME", help="Leave out an unused picture. Can be repeated.")
@click.option("--overwrite", is_flag=True, help="Replace an earlier copy.")
def replace(
    module: Path,
    sources: tuple[Path, ...],
    out: Path,
    name: str,
    fit: bool,
    drop: tuple[str, ...],
    overwrite: bool,
) -> None:
    """Copy a module, with new pictures in place of those of the same name.

    Example: hexreferee art replace old.vmod pictures --out new.vmod
    """
    from exporter.archive.swap import replace_art

    done = replace_art(module, sources, out, name=name, fit=fit, drop=drop, overwrite=overwrite)
    summary = f"Replaced in {out}: {len(done.names)}." + f" Dropped: {len(set(drop))}." * bool(drop)
    _finish([*(f"replaced: {it}" for it in done.names), summary], done.notes, ())
