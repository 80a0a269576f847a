r"""VASSAL's sequence encoding: tokens joined by a one-character delimiter, nested to any depth.

>>> encode(["a;b", "c"], ";")
'a\\;b;c'
>>> decode('a\\;b;c', ";")
['a;b', 'c']
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache


def encode(tokens: Iterable[str], delimiter: str) -> str:
    """Joins tokens as the engine does. One that ends in a backslash merges with the next when read."""
    tokens = list(tokens)
    plain = delimiter.join(tokens)
    if "\\" not in plain and "'" not in plain and plain.count(delimiter) < len(tokens):
        return plain
    return delimiter.join([_escape(token, delimiter) for token in tokens])


def decode(text: str, delimiter: str) -> list[str]:
    escaped = "\\" + delimiter
    if escaped in text:
        tokens = [token.replace(escaped, delimiter) for token in separator(delimiter).split(text)]
    else:
        tokens = text.split(delimiter)
    return [_unquote(token) for token in tokens] if "'" in text else tokens


@cache
def separator(delimiter: str) -> re.Pattern[str]:
    """Matches each delimiter that does not follow a backslash."""
    literal = re.escape(delimiter)
    # Starting with the literal lets the regex engine skip ahead to it.
    return re.compile(rf"{literal}(?<!\\{literal})")


def encode_chain(traits: Sequence[str]) -> str:
    """A piece's type or state from those of its traits, outermost first and the basic piece last."""
    joined = "\t" + "\t".join(traits)
    if joined.count("\t") == len(traits) and "\t\\" not in joined and "\t'" not in joined:
        # With nothing to quote, each separator gets a backslash for each level above it.
        return _chain_format(len(traits)) % tuple(traits)
    text = traits[-1]
    for trait in reversed(traits[:-1]):
        text = encode((trait, text), "\t")
    return text


@cache
def _chain_format(length: int) -> str:
    return "".join(["%s" + "\\" * depth + "\t" for depth in range(length - 1)]) + "%s"


def decode_chain(text: str, length: int | None = None) -> list[str]:
    """Undoes `encode_chain`, in one pass. Given the `length`, the last trait may itself hold tabs."""
    *parts, last = text.split("\t")
    traits: list[str] = []
    unfinished: list[str] = []
    for index, part in enumerate(parts):
        depth = len(traits)
        bare = part.rstrip("\\")
        escapes = len(part) - len(bare)
        if depth + 1 == length or (not unfinished and part.startswith("'")):
            rest = "\t".join([*parts[index:], last]).replace("\\" * depth + "\t", "\t")
            return traits + _decode_pairs(_unquote(rest) if depth else rest, length and length - depth)
        if escapes > depth:
            unfinished.append(part[: -depth - 1])
        elif unfinished:
            traits.append("\t".join([*unfinished, bare]))
            unfinished = []
        else:
            traits.append(bare)
    if unfinished:
        return [*traits, "\t".join([*unfinished, last])]
    return [*traits, _unquote(last) if traits else last]


def _decode_pairs(text: str, length: int | None) -> list[str]:
    """Level by level, as the engine does it. Only quoted chains need this."""
    traits: list[str] = []
    while len(traits) + 1 != length and len(pair := decode(text, "\t")) > 1:
        traits.append(pair[0])
        text = pair[1]
    return [*traits, text]


def _escape(token: str, delimiter: str) -> str:
    # Looking is much quicker than replacing nothing.
    escaped = token.replace(delimiter, "\\" + delimiter) if delimiter in token else token
    if token and (token[0] == "\\" or token[0] == token[-1] == "'"):
        return f"'{escaped}'"
    return escaped


def _unquote(token: str) -> str:
    return token[1:-1] if len(token) > 1 and token[0] == token[-1] == "'" else token
