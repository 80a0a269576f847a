"""Web pages that are one file and work offline. Users' text is escaped."""

from base64 import b64encode
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from gamecore.errors import InputError

_MARK = b'<meta name="generator" content="hexreferee'


@cache
def templates(package: str) -> Environment:
    """Those in a package's folder `templates`."""
    loader = PackageLoader(package)
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def check_page_path(out: Path) -> None:
    """Only a page of ours is replaced."""
    if out.exists():
        with out.open("rb") as file:
            if _MARK not in file.read(500):
                raise InputError(out, "it exists and is not a page of hexreferee's; choose another name")


def data_address(content: bytes, extension: str) -> str:
    """An address that holds a picture."""
    return f"data:image/{extension.replace('jpg', 'jpeg')};base64,{b64encode(content).decode()}"
