"""Where a game value comes from."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

KINDS = ("printed", "derived", "stand-in")
"""From the most trustworthy to the least."""

_FORM = re.compile(r"(printed|derived|stand[- ]?in)\b[\s:]*(.*)", re.IGNORECASE | re.DOTALL)


class Origin(NamedTuple):
    kind: str
    source: str = ""

    def __str__(self) -> str:
        return (
            f"{self.kind}{' ' if self.kind == 'printed' else ': '}{self.source}" if self.source else self.kind
        )


STAND_IN = Origin("stand-in")


@lru_cache(maxsize=1024)
def parse_origin(text: str) -> Origin:
    """Raises ValueError with advice.

    >>> parse_origin("Printed 5.7")
    Origin(kind='printed', source='5.7')
    """
    match = _FORM.fullmatch(text.strip())
    if not match:
        problem = f"{text!r} is not an origin" if text else "the origin is missing"
        raise ValueError(f"{problem}; write 'printed 5.7', 'derived: its source' or 'stand-in'")
    kind, source = match[1].lower(), match[2]
    if kind not in KINDS[:2]:
        return Origin("stand-in", source)
    if not source:
        example = "printed 5.7" if kind == "printed" else "derived: official history"
        raise ValueError(f"a {kind} value must name its source, as in {example!r}")
    return Origin(kind, source)


def weakest(origins: Iterable[Origin]) -> Origin:
    return max(origins, key=lambda origin: KINDS.index(origin.kind), default=STAND_IN)
