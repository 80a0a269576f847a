"""Reads a game's TOML files: merges an extension into its base, and finds the line of each setting."""

import re
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Any, Generic, TypeVar, get_args, get_origin

import msgspec

from gamecore.faults import Faults, Spot
from gamecore.folder import GAME_FILE, Folder, Layers
from gamecore.schema import WORDING, GameSpec

ART_FILE = "art.toml"
Keys = tuple[str | int, ...]
S = TypeVar("S", bound=msgspec.Struct)

_UNUSABLE = object()
_HEADER = re.compile(r"\s*(\[\[?)([^\]=]+)\]")
_ASSIGNMENT = re.compile(r"""\s*((?:[\w.-]|"[^"]*"|'[^']*')+)\s*=""")
_KEY = re.compile(r"""([\w-]+)|"([^"]*)"|'([^']*)'""")


class TomlSettings(Generic[S]):
    """One file's settings, merged across the layers. One that cannot be used is reported and left out."""

    def __init__(self, layers: Layers, faults: Faults, file: str, kind: type[S]) -> None:
        self.layers = layers
        self.file = file
        self.faults = faults
        self._lines: dict[tuple[Folder, str], dict[Keys, int]] = {}
        merged: dict[str, Any] = {}
        for table in self._tables():
            merged = self._merge(merged, table, ())
        try:
            self.spec = msgspec.convert(merged, kind)
        except msgspec.ValidationError:
            self.spec = msgspec.convert(self._salvage(merged, kind, ()), kind)

    def _tables(self) -> list[dict[str, Any]]:
        return [folder.toml(self.file) for folder in self.layers.holding(self.file)]

    def spot(self, *keys: str | int) -> Spot:
        """The last line that sets these keys or, failing that, as many of them as any line does."""
        files = [(ART_FILE, keys[1:])] if keys[:1] == ("art",) else []
        for name, wanted in [*files, (self.file, keys)]:
            for length in range(len(wanted), 0, -1):
                for folder in reversed(self.layers):
                    if folder.has(name) and (line := self._lines_of(folder, name).get(wanted[:length])):
                        return Spot(folder.label(name), line)
        return Spot(self.layers[-1].label(self.file), 1)

    def _lines_of(self, folder: Folder, name: str) -> dict[Keys, int]:
        if (folder, name) not in self._lines:
            self._lines[folder, name] = dict(reversed(list(_key_lines(folder.text(name)))))
        return self._lines[folder, name]

    def _merge(self, base: dict[str, Any], change: dict[str, Any], keys: Keys) -> dict[str, Any]:
        merged = dict(base)
        for key, value in change.items():
            old = base.get(key)
            both_tables = isinstance(value, dict) and isinstance(old, dict)
            merged[key] = self._merge(base[key], value, (*keys, key)) if both_tables else value
        changed = [key for key in change if key not in WORDING and not _is_sourced(merged[key])]
        if "origin" in base and changed and isinstance(stated := change.get("origins", {}), dict):
            # The base's origin vouches only for the settings that are left alone.
            origins = {key: stated.get(key, change.get("origin", "")) for key in changed}
            if isinstance(kept := merged.get("origins", {}), dict):
                merged["origin"], merged["origins"] = base["origin"], kept | origins
        return merged

    def _salvage(self, value: Any, wanted: Any, keys: Keys) -> Any:
        """Reports everything in `value` that is not of the wanted type, and returns the rest."""
        try:
            msgspec.convert(value, wanted)
        except msgspec.ValidationError as error:
            problem = str(error).partition(" - at ")[0]
        else:
            return value
        if get_origin(wanted) is UnionType and get_args(wanted)[1:] == (NoneType,):
            wanted = get_args(wanted)[0]
        if isinstance(value, list) and get_origin(wanted) is list:
            items = (self._salvage(item, get_args(wanted)[0], (*keys, at)) for at, item in enumerate(value))
            return [item for item in items if item is not _UNUSABLE]
        if isinstance(value, dict) and get_origin(wanted) is dict:
            types = dict.fromkeys(value, get_args(wanted)[1])
        elif isinstance(value, dict) and isinstance(wanted, type) and issubclass(wanted, msgspec.Struct):
            types = {field.encode_name: field.type for field in msgspec.structs.fields(wanted)}
        else:
            allowed = get_args(wanted) if problem.startswith("Invalid enum") else ()
            fix = f"use one of: {', '.join(map(str, allowed))}" if allowed else _in_plain_words(problem)
            self.faults.add(self.spot(*keys), f"{'.'.join(map(str, keys))} cannot be {value!r}; {fix}")
            return _UNUSABLE
        for key in value.keys() - types.keys():
            self.faults.unknown(self.spot(*keys, key), "setting", key, types)
        kept = {
            key: self._salvage(item, types[key], (*keys, key)) for key, item in value.items() if key in types
        }
        return {key: item for key, item in kept.items() if item is not _UNUSABLE}


class Settings(TomlSettings[GameSpec]):
    """game.toml, with art.toml under "art"."""

    def __init__(self, layers: Layers, faults: Faults) -> None:
        super().__init__(layers, faults, GAME_FILE, GameSpec)

    def _tables(self) -> list[dict[str, Any]]:
        art = [{"art": folder.toml(ART_FILE)} for folder in self.layers.holding(ART_FILE)]
        return [*(folder.settings for folder in self.layers), *art]


def _is_sourced(value: object) -> bool:
    """Whether a table, or each table in it, states an origin of its own."""
    return (
        isinstance(value, dict)
        and bool(value)
        and ("origin" in value or all(map(_is_sourced, value.values())))
    )


def _in_plain_words(problem: str) -> str:
    words = {
        "int": "a whole number",
        "float": "a decimal",
        "str": "text in quotes",
        "bool": "true or false",
        "array": "a [list]",
        "object": "a table",
    }
    expected = problem.partition(", got")[0].replace("`", "").replace(" | null", "").replace("|", "or")
    return re.sub(r"\w+", lambda word: words.get(word[0], word[0]), expected[:1].lower() + expected[1:])


def _key_lines(text: str) -> Iterator[tuple[Keys, int]]:
    table: Keys = ()
    assigned: Keys = ()
    repeats: dict[Keys, int] = {}
    for line, content in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(content):
            keys = table = _keys(header[2])
            if header[1] == "[[":
                repeats[table] = repeats.get(table, -1) + 1
                keys = table = (*table, repeats[table])
        elif assignment := _ASSIGNMENT.match(content):
            keys = assigned = table + _keys(assignment[1])
        elif content.lstrip().startswith("{"):
            repeats[assigned] = repeats.get(assigned, -1) + 1
            keys = (*assigned, repeats[assigned])
        else:
            continue
        yield from ((keys[:length], line) for length in range(1, len(keys) + 1))


def _keys(dotted: str) -> Keys:
    return tuple("".join(parts) for parts in _KEY.findall(dotted))
