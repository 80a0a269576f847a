"""The manual's links lead somewhere, and its limits are the code's."""

import re
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import unquote

import pytest

from gamecore.schema import MOST_LINES

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
LIMITS = {
    "Columns of hexes, and rows": "gamecore.schema:MOST_LINES",
    "Turns": "gamecore.schema:MOST_TURNS",
    "Steps of a counter": "gamecore.loader:MOST_STEPS",
    "Games that extend one another": "gamecore.folder:MOST_LAYERS",
    "A sheet, TOML file, policy or record": "gamecore.folder:MOST_TEXT_BYTES",
    "A workbook": "gamecore.workbooks:MOST_UNPACKED_BYTES",
    "Cells that a workbook spans": "gamecore.workbooks:MOST_CELLS",
    "Any other file of a game": "gamecore.folder:MOST_FILE_BYTES",
    "The game data inside a module": "gamecore.binding.embedded:_MOST_BYTES",
    "Pixels in a picture, a scan or a board": "exporter.art.supplied:MOST_PIXELS",
    "Pixels along a side of the board": "exporter.art.board:LONGEST_SIDE",
    "A picture's file, in an archive or a module": "gamecore.vassal.container:MAX_UNPACKED_BYTES",
    "A picture sent to the map editor": "exporter.editor.server:MOST_BYTES",
    "A picture in a package for VirtualTabletop.io": "exporter.vtt.assets:MOST_BYTES",
    "A log or save": "gamecore.vassal.container:MAX_UNPACKED_BYTES",
    "One step, or one group of commands in its snapshot": "gamecore.vassal.logfile:MAX_GROUP_CHARACTERS",
    "Commands inside one another": "gamecore.vassal.logfile:MAX_NESTING",
    "Levels of groups and references in an SVG": "exporter.art.svg:MOST_NESTING",
    "Logs in one game": "enforcement.chains.dossier:MOST_LOGS",
    "A ZIP file of logs": "enforcement.chains.entries:MAX_ARCHIVE_BYTES",
    "Files in it": "enforcement.chains.entries:MOST_FILES",
    "Each of those files": "enforcement.chains.entries:MAX_MEMBER_BYTES",
    "ZIP files inside one another": "enforcement.chains.entries:MAX_ARCHIVE_DEPTH",
    "The build file": "gamecore.vassal.modulefile:MAX_BUILD_FILE_BYTES",
    "The description of a module or log (`moduledata`)": "gamecore.vassal.container:MAX_METADATA_BYTES",
    "Traits of a piece": "gamecore.vassal.definitions:MAX_TRAITS_OF_A_PIECE",
    "Traits of all pieces": "gamecore.vassal.definitions:MAX_TRAITS_OF_A_MODULE",
    "Prototypes inside one another": "gamecore.vassal.definitions:MAX_PROTOTYPE_DEPTH",
    "A module to lint": "exporter.lint.packing:MOST_UNPACKED_BYTES",
    "The pictures of a module to import": "exporter.importer.draft:MOST_PICTURE_BYTES",
    "Boards on one map": "gamecore.vassal.locations:MAX_BOARDS_ON_A_MAP",
    "Phases in a turn to import": "exporter.importer.clock:MOST_PHASES",
}


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_relative_link_resolves(page):
    broken = []
    for link in re.findall(r"\]\((?![a-z]+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_limits_are_the_codes():
    rows = re.findall(r"^\| (.*) \| ([\d,]+) ?(MiB|GiB|) \|$", prose(ROOT / "docs" / "limits.md"), re.M)
    units = {"": 1, "MiB": 2**20, "GiB": 2**30}
    stated = {what: int(number.replace(",", "")) * units[unit] for what, number, unit in rows}
    actual = {what: resolve_name(name) for what, name in LIMITS.items()}
    assert stated == actual | {"Hexes across a map to import": MOST_LINES - 2}
