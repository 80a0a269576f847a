"""The counter archive. Ten times the pictures may take twelve times as long, and a large scan 1 GiB."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PIL import ImageCms

from benchmarks.measure import HEXREFEREE, Job
from exporter.archive.store import add_art
from tests.support.scans import counter, scanned, sheet

ART = (*HEXREFEREE, "art")
A3 = (11.69, 16.54)
BLOCKS = [(left, 0.8 + 1.5 * row, 2, 10) for left in (0.6, 6.0) for row in range(10)]


def _clear(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def write_counters(folder: Path, count: int) -> Path:
    """Most differ from another in one digit. One in twenty is a smaller JPEG of the one before."""
    folder.mkdir()
    for number in range(count):
        if number % 20 == 19:
            counter(number - 1).resize((60, 60)).save(folder / f"{number}.jpg", quality=85)
        else:
            counter(number).save(folder / f"{number}.png")
    return folder


def jobs(scratch: Path) -> Iterator[Job]:
    out = scratch / "out"
    job = partial(Job, prepare=partial(_clear, out), repeats=2)
    for count in (1000, 10_000):
        pictures, archive = write_counters(scratch / str(count), count), scratch / f"archive-{count}"
        add_art(archive, [pictures])
        yield job(f"art add, {count:,} pictures", (*ART, "add", out, pictures))
        yield job(f"art verify, {count:,} pictures", (*ART, "verify", archive))
        yield job(f"art duplicates, {count:,} pictures", (*ART, "duplicates", archive))
        yield job(f"art gallery, {count:,} pictures", (*ART, "gallery", archive, "--out", out / "page.html"))

    front, back = scratch / "front.jpg", scratch / "back.tif"
    front.write_bytes(scanned(sheet(BLOCKS, A3, 600)[0], 1.3, dpi=600))
    yield job("art slice, A3 at 600 dpi", (*ART, "slice", front, "--out", out))
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    sheet(BLOCKS, A3, 600, back=True)[0].save(back, dpi=(600, 600), icc_profile=profile)
    yield job("art slice, with a raw TIFF of the back", (*ART, "slice", front, "--back", back, "--out", out))
