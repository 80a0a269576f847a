"""The settings of a build. Each target reads those that concern it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict
from urllib.parse import urlsplit

from gamecore.errors import InputError

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
"""In millimetres."""
SMALLEST_COUNTER, LARGEST_COUNTER = 10, 30


class Choices(TypedDict, total=False):
    base_url: str
    paper: str
    counter_mm: float


@dataclass(frozen=True, kw_only=True)
class Options:
    out: Path = Path("build")
    base_url: str = ""
    """Where Tabletop Simulator's images will be hosted; empty for local files."""
    paper: str = "a4"
    counter_mm: float = 12.7
    """The side of a printed counter. The map is printed to match."""

    def __post_init__(self) -> None:
        if self.paper not in PAPERS:
            raise InputError("--paper", f"{self.paper!r} is not one of {', '.join(PAPERS)}")
        if not SMALLEST_COUNTER <= self.counter_mm <= LARGEST_COUNTER:
            raise InputError("--counter-mm", f"it must be from {SMALLEST_COUNTER} to {LARGEST_COUNTER}")
        if self.base_url and not _is_web_folder(self.base_url):
            raise InputError(
                "--base-url",
                "give a folder's public address, such as https://example.org/images/, "
                "with no space, password, ? or #",
            )


def _is_web_folder(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    plain = url.isprintable() and not set(url) & set(" ?#") and "@" not in parts.netloc
    return plain and parts.scheme in ("http", "https") and bool(parts.hostname)
