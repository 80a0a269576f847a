"""Each kind of bad archive or picture, through every command that reads one."""

import shlex
import struct
import zipfile
import zlib
from itertools import pairwise
from pathlib import Path

import pytest
from support.art_modules import old_module
from support.foreign import png
from support.frozen import PASSWORD
from support.games import change, files

from gamecore.vassal.container import write_archive

READ_MODULES = [
    "lint bad.vmod",
    "diff bad.vmod module.vmod",
    "import bad.vmod out",
    "replay logs/red.vlog --module bad.vmod",
    "art add out bad.vmod",
    "art duplicates bad.vmod",
    "art diff bad.vmod module.vmod",
    "art gallery bad.vmod",
    "art extract bad.vmod --out pictures",
    "art replace bad.vmod one.png --as 29.png --out out.vmod",
]
READ_ITS_GAME = [
    "audit logs --module bad.vmod",
    "record logs/red.vlog --module bad.vmod",
    "tournament logs --module bad.vmod",
]
READ_LOGS = [
    "replay bad/bad.vlog --module module.vmod",
    "record bad/bad.vlog --game game",
    "audit bad/bad.vlog",
    "audit bad --game game",
    "tournament bad --game game --jobs 1",
]
SECRET = "what-another-file-holds"


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_entity(path, definition):
    """The first XML entry refers to an entity in its content."""
    content = entries(path)
    name = "buildFile.xml" if "buildFile.xml" in content else "moduledata"
    content[name] = f'<!DOCTYPE data [{definition}]><data name="x"><name>&z;</name></data>'.encode()
    return write_archive(content)


def outside_entity(path):
    Path("secret").write_text(SECRET)
    return with_entity(path, f'<!ENTITY z SYSTEM "{Path("secret").resolve().as_uri()}">')


def swelling_entity(path):
    names = "abcdefghijz"
    chain = (f'<!ENTITY {new} "{f"&{old};" * 10}">' for old, new in pairwise(names))
    return with_entity(path, '<!ENTITY a "ha">' + "".join(chain))


def in_directory(offset, form, value):
    """Changes a field of every entry in the ZIP directory."""

    def damage(path):
        content, at = bytearray(path.read_bytes()), 0
        while (at := content.find(b"PK\1\2", at + 1)) > 0:
            struct.pack_into(form, content, at + offset, value)
        return content

    return damage


DAMAGE = {
    "empty": lambda path: b"",
    "cut": lambda path: path.read_bytes()[: path.stat().st_size * 6 // 10],
    "no start": lambda path: path.read_bytes()[40:],
    "a web page": lambda path: b"<html>404 Not Found</html>",
    "another archive": lambda path: write_archive({"letter.txt": b"Dear Jo"}),
    "local headers": lambda path: path.read_bytes().replace(b"PK\3\4\x14", b"PK\0\0\0"),
    "checksums": in_directory(16, "<I", 1),
    "encrypted": in_directory(8, "<H", 1),
    "later version": in_directory(6, "<H", 99),
    "another method": in_directory(10, "<H", 14),
    "too large": in_directory(24, "<I", 2**32 - 2),
    "outside entity": outside_entity,
    "swelling entity": swelling_entity,
}


def refusal(run, command, name):
    """Listings of art go on past a bad file, and then exit 1."""
    result = run(*shlex.split(command))
    assert isinstance(result.exception, SystemExit), (command, result.exception, result.output)
    assert name in result.output, (command, result.output)
    assert not any(word in result.output for word in (PASSWORD, SECRET, "internal")), command
    assert result.exit_code == 2 or command.startswith(("art", "lint")), (command, result.output)
    return result.output


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_bad_module_is_named(run, desk, kind):
    Path("bad.vmod").write_bytes(DAMAGE[kind](old_module(Path("old.vmod"))))
    Path("one.png").write_bytes(png())
    for command in READ_MODULES:
        # That command copies the XML unread.
        if not ("entity" in kind and command.startswith("art replace")):
            refusal(run, command, "bad.vmod")
    assert not Path("out.vmod").exists()


@pytest.mark.parametrize("kind", [it for it in DAMAGE if "entity" not in it and it != "another archive"])
def test_no_log_is_judged_by_a_damaged_module(run, desk, kind):
    built = {name: content for name, content in entries("module.vmod").items() if "images/" not in name}
    Path("old.vmod").write_bytes(
        write_archive(dict(sorted(built.items(), key=lambda it: "game.toml" not in it[0])))
    )
    Path("bad.vmod").write_bytes(DAMAGE[kind](Path("old.vmod")))
    for command in READ_ITS_GAME:
        refusal(run, command, "bad.vmod")


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_bad_log_is_named_and_never_clean(run, desk, kind):
    Path("bad").mkdir()
    Path("bad/bad.vlog").write_bytes(DAMAGE[kind](Path("logs/red.vlog")))
    for command in READ_LOGS:
        if "entity" in kind and not command.startswith("replay"):
            # A log's XML only names its module, and an audit can do without that.
            assert SECRET not in run(*shlex.split(command)).output
        else:
            refusal(run, command, "bad.vlog")


def declaring(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + png()[24:29]
    return png()[:12] + header + struct.pack(">I", zlib.crc32(header)) + png()[33:]


SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{0}">{1}</svg>'
PICTURES = {
    "oversized": declaring(32_000, 20_000),
    "just oversized": declaring(13_000, 12_000),
    "cut": png((300, 300))[:-200],
    "oversized drawing": SVG.format("100000mm", "").encode(),
    "cut drawing": SVG.format(50, "<g>").encode(),
    "deep drawing": SVG.format(50, "<g>" * 5000 + "</g>" * 5000).encode(),
    "fairly deep drawing": SVG.format(50, '<g opacity="0.9">' * 900 + "</g>" * 900).encode(),
    "long chain of references": SVG.format(
        50, "".join(f'<clipPath id="c{n}" clip-path="url(#c{n - 1})"/>' for n in range(900))
    ).encode(),
    "entity": b'<!DOCTYPE svg [<!ENTITY z SYSTEM "secret">]>' + SVG.format(50, "<text>&z;</text>").encode(),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_a_bad_picture_is_named(run, desk, kind):
    Path("secret").write_text(SECRET)
    Path("game/bad.png").write_bytes(PICTURES[kind])
    change(Path("game/counters.csv"), "archive:guards-front.png", "bad.png")
    old_module(Path("old.vmod"))
    for command in (
        "art slice game/bad.png --out out",
        "art add archive game/bad.png",
        "art duplicates game/bad.png",
        "art gallery game/bad.png",
        "art replace old.vmod game/bad.png --as 29.png --out out.vmod",
        *["build game --out out"] * (kind in ("oversized", "entity")),
    ):
        refusal(run, command, "bad.png")


def test_no_entry_climbs_out_of_its_folder(run, desk):
    ways = ("../../../", "..\\..\\..\\", f"{desk.parent.as_posix()}/", "C:/", "a/../../../../")
    log = Path("logs/red.vlog").read_bytes()
    module = entries("module.vmod")
    for home in ("", "images/", "hexreferee/0/", "hexreferee/0/scenarios/", "hexreferee/licences/"):
        module |= {f"{home}{way}loose.{end}": png() for way in ways for end in ("png", "csv")}
    Path("bad.vmod").write_bytes(write_archive(module))
    Path("post").mkdir()
    Path("post/logs.zip").write_bytes(write_archive({f"{way}loose.vlog": log for way in ways}))
    before = files(desk.parent)
    for command in (
        "import bad.vmod a/b/c/d/imported",
        "art extract bad.vmod --out a/b/c/d/pictures",
        "art add a/b/c/d/archive bad.vmod",
        "tournament post --module bad.vmod --jobs 1 --no-pages --out a/b/c/d/reports",
    ):
        result = run(*shlex.split(command))
        assert result.exit_code < 2 and isinstance(result.exception, SystemExit | None), result.output
        after, home = files(desk.parent), f"{desk.name}/{next(it for it in command.split() if '/' in it)}/"
        assert before.items() < after.items()
        assert all(name.startswith(home) for name in after.keys() - before.keys()), command
        before = after
