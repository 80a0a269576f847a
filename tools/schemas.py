"""Writes the JSON Schemas for text editors. After changing a setting, run: python -m tools.schemas"""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import msgspec

from gamecore import artspec, schema
from gamecore.files import write_atomically
from gamecore.folder import JSON_SCHEMAS
from gamecore.foreign import schema as binding

FILES: dict[str, type[msgspec.Struct]] = {
    "game": schema.GameSpec,
    "art": artspec.ArtSpec,
    "binding": binding.BindingSpec,
}


def schema_text(name: str) -> str:
    """In draft 7, which is what TOML editors understand."""
    _, definitions = msgspec.json.schema_components([FILES[name]], ref_template="#/definitions/{name}")
    for kind, setting, text in _docstrings():
        if setting in definitions.get(kind, {}).get("properties", {}):
            definitions[kind]["properties"][setting]["description"] = text
    whole = definitions.pop(FILES[name].__name__) | {"title": f"hexreferee {name}.toml"}
    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}
    return json.dumps(_for_toml(draft | whole | {"definitions": definitions}), indent=1) + "\n"


def _docstrings() -> Iterator[tuple[str, str, str]]:
    """Each class and setting with the text below it, which Python itself does not keep."""
    for module in (schema, artspec, binding):
        for kind in ast.parse(inspect.getsource(module)).body:
            for pair in pairwise(kind.body) if isinstance(kind, ast.ClassDef) else ():
                match pair:
                    case ast.AnnAssign(ast.Name(setting)), ast.Expr(ast.Constant(str(text))):
                        assert isinstance(kind, ast.ClassDef)
                        yield kind.name, setting, text


def _for_toml(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, list):
        return [_for_toml(item) for item in value if item != {"type": "null"}]
    if isinstance(value, dict):
        kept = {key: _for_toml(item) for key, item in value.items() if item is not None}
        return kept.pop("anyOf")[0] | kept if len(kept.get("anyOf", ())) == 1 else kept
    return value


if __name__ == "__main__":
    for name in FILES:
        write_atomically(JSON_SCHEMAS / f"{name}.schema.json", schema_text(name).encode())
