"""Game folders for tests to change."""

from exporter.starter import new_game
from gamecore.loader import check_game


def change(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content, old
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode())


def extension(base, folder, settings="", **sheets):
    """`sheets` gives the text of CSV files by their stems. The id stays, as the fingerprint covers it."""
    new_game(folder, base)
    change(folder / "game.toml", f'id = "{folder.name}"\n', "")
    append(folder / "game.toml", settings)
    for stem, text in sheets.items():
        path = folder / f"{stem.replace('__', '/')}.csv"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
    return folder


def faults(folder):
    """Each as "file:line: message", without the folder."""
    return [
        str(fault).replace(str(folder), "").replace("\\", "/").lstrip("/") for fault in check_game(folder)
    ]


def files(folder):
    return {it.relative_to(folder).as_posix(): it.read_bytes() for it in folder.rglob("*") if it.is_file()}
