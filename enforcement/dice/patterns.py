"""The forms in which modules report a roll in the chat.

>>> read_roll("*** Dice = 2,6 *** <Ray>", BUILT_IN)
Reported(purpose='Dice', values=(2, 6), player='Ray', faces=0, lowest=1)
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

_FIELDS = {
    "{values}": r"(?P<values>\d{1,4}(?:, ?\d{1,4}){0,99})(?!\d)",
    "{purpose}": r"(?P<purpose>[^*]{0,60}?)",
    "{player}": r"(?P<player>.{0,60}?)",
}
_TOKENS = re.compile(r"\{\w+\}|\*+|\s+|.")
_LONGEST_LINE = 400


class Pattern(Struct, frozen=True, forbid_unknown_fields=True):
    line: Annotated[str, Meta(max_length=200)]
    """How the line begins, with {values}, and perhaps {purpose} and {player}, for what varies."""
    faces: Annotated[int, Meta(ge=0, le=100)] = 0
    """0 if the line does not say which die it is."""
    lowest: int = 1

    def __post_init__(self) -> None:
        fields = re.findall(r"\{\w+\}", self.line)
        if "{values}" not in fields or len(fields) != len(_FIELDS.keys() & fields):
            raise ValueError("the line needs {values}, and may have {purpose} and {player}, each once")


STOCK = Pattern("*** {purpose} = {values} *** <{player}>")
VASL = Pattern("*** ({purpose}) {values} *** <{player}>", faces=6)
BUILT_IN = (STOCK, VASL)
IMITATED = (
    Pattern("* {purpose} = {values} *"),
    Pattern("* ({purpose}) {values} *"),
    Pattern("roll: {values}"),
)
"""What a typed line needs in order to pass for a roll. The last is the form of our own modules."""


class Reported(NamedTuple):
    purpose: str
    values: tuple[int, ...]
    player: str
    faces: int = 0
    lowest: int = 1


def read_roll(line: str, patterns: Iterable[Pattern], *, anywhere: bool = False) -> Reported | None:
    line = line[:_LONGEST_LINE].replace("&lt;", "<").replace("&gt;", ">")
    for pattern in patterns:
        expression = _compiled(pattern.line)
        if found := expression.search(line) if anywhere else expression.match(line):
            parts, values = found.groupdict(), tuple(map(int, found["values"].split(",")))
            purpose, player = (parts.get(name, "").strip() for name in ("purpose", "player"))
            return Reported(purpose or "Roll", values, player, pattern.faces, pattern.lowest)
    return None


@cache
def _compiled(line: str) -> re.Pattern[str]:
    """Any run of spaces or of stars matches any other."""
    tokens = _TOKENS.findall(line.strip())
    parts = (
        r"\*++" if it[0] == "*" else r"\s*+" if it.isspace() else _FIELDS.get(it) or re.escape(it)
        for it in tokens
    )
    return re.compile(r"\s*+" + "".join(parts) + r"\s*$" * (tokens[-1] in ("{purpose}", "{player}")))
