"""VASSAL's message formats, such as `$column$-$row$`."""

import re
from collections.abc import Mapping

_FIELD = re.compile(r"\\\$|\$([^$]+)\$")


def fill(template: str, values: Mapping[str, str]) -> str:
    r"""Puts in the values. Any other field stays as written, and no expression is evaluated.

    >>> fill(r"US\$ $sum$ $other$", {"sum": "5"})
    'US$ 5 $other$'
    """
    return _FIELD.sub(lambda field: values.get(field[1], field[0]) if field[1] else "$", template)


def can_fill(template: str, *names: str) -> bool:
    """Whether these names are all that the template needs."""
    is_expression = template.strip().startswith("{") and template.strip().endswith("}")
    return not is_expression and set(_FIELD.findall(template)) <= {"", *names}
