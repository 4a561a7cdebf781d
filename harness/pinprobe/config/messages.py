"""Say what is wrong with a matrix in the user's terms: the place, the cause and the fix."""

import difflib
import re
import tomllib
from collections.abc import Iterable

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pinprobe.config import schema
from pinprobe.model.job import Limits, Sweep
from pinprobe.support.units import listing

TABLES: dict[object, type[BaseModel]] = {
    "pair": schema.PairTable,
    "grid": schema.GridTable,
    "convergence": Sweep,
    "limits": Limits,
    "workloads": schema.WorkloadTable,
}
MOST_ERRORS = 5


def choose_from(word: str, known: Iterable[str]) -> str:
    known = list(known)
    nearest = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {listing(known, 12)}."


def broken_toml(error: tomllib.TOMLDecodeError, text: str) -> str:
    found = re.search(r"at line (\d+)", str(error))
    lines = text.split("\n")
    number = int(found[1]) if found else len(lines)
    line = lines[number - 1]
    if re.search("[\u201c\u201d\u2018\u2019]", line):
        fix = 'Replace the curly quotes with straight ones (").'
    elif re.search("[\u00a0\u200b\ufeff\u3000]", line):
        fix = "The line holds a no-break or invisible space; type it again."
    elif line.startswith("```"):
        fix = "Remove the Markdown fences around it."
    elif "\r" in line.rstrip("\r"):
        fix = "Its lines end in a carriage return alone; save it with LF or CRLF."
    elif "\\" in line:
        fix = "Write paths with forward slashes."
    elif re.search(r"[=,\[]\s*(\d+\.\d+\.|[A-Za-z])", line):
        fix = 'Put text and versions in quotes, as in tensorflow = "2.16.2".'
    else:
        fix = "Check the quotes and brackets there, and that each pair starts with [[pair]]."
    return f"line {number} is not valid TOML: {error}. {fix}"


def invalid(error: ValidationError) -> str:
    # A misspelt key is also a missing one, and the spelling is what to fix.
    errors = sorted(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
    return "\n  ".join(_explain(e) for e in errors[:MOST_ERRORS])


def _explain(error: ErrorDetails) -> str:
    path = [part for part in error["loc"] if not re.search(r"[\[(]|Table$|^str$", str(part))]
    key = next((str(part) for part in reversed(path) if isinstance(part, str)), "")
    table = _table(path)
    match error["type"]:
        case "extra_forbidden":
            known = (TABLES[path[0]] if table else schema.MatrixFile).model_fields
            if table and key in schema.MatrixFile.model_fields:
                return f"{table}unknown key {key!r}. Move it above the first table."
            return f"{table}unknown key {key!r}. {choose_from(key, known)}"
        case "missing":
            return f"{table}the key {key!r} is missing. Add it."
        case "literal_error":
            allowed = re.findall(r"'([^']+)'", error.get("ctx", {})["expected"])
            value = str(error["input"])
            return f"{table}{key!r} can't be {value!r}. {choose_from(value, allowed)}"
        case "list_type" if key in ("pair", "grid"):
            return f"write [[{key}]], with double brackets, above each {key}."
        case "too_short":
            return f"{table}{key!r} is empty. List at least one, or leave the key out."
        case "string_pattern_mismatch":
            return f"{table}{key!r} in 'env' isn't a variable's name. Use letters, digits and _."
    return f"{table}{key!r}: {error['msg'].removeprefix('Value error, ')}."


def _table(path: list[int | str]) -> str:
    if len(path) > 2 and path[0] in ("pair", "grid", "workloads"):
        return f"[[{path[0]}]] number {int(path[1]) + 1}: "
    return f"[{path[0]}]: " if len(path) > 1 and path[0] in ("limits", "convergence") else ""
