"""Write values as TOML."""

import json
from collections.abc import Mapping


def toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def keys(table: Mapping[str, object]) -> str:
    """Those that have a value, one to a line."""
    return "".join(f"{key} = {toml(value)}\n" for key, value in table.items() if value)


def pair_table(table: Mapping[str, object]) -> str:
    return "[[pair]]\n" + keys(table)
