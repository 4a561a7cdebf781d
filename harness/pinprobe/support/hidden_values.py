"""Keep secrets in a private folder, so that a file under `--out` holds only a mark for each."""

import os
import re
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from pinprobe.support import credentials, privacy
from pinprobe.support.errors import BadInput

MARK = re.compile(r"\[hidden:([0-9a-f]{16})\]")


def folder() -> Path:
    """Return the private folder. It isn't in the cache, since CI systems upload that."""
    return user_state_path("pinprobe") / "hidden"


def conceal(value: str) -> str:
    """Store a value where only this user can read it, and return its mark."""
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    data = os.fsencode(value)
    path = next((p for p in sorted(folder().glob("?" * 16)) if p.read_bytes() == data), None)
    if path is None:
        path = folder() / secrets.token_hex(8)
        path.touch(mode=0o600)
        path.write_bytes(data)
    return f"[hidden:{path.name}]"


def conceal_variables(variables: Mapping[str, str]) -> dict[str, str]:
    """Return the variables with a mark for each value that isn't plainly a switch."""
    return {
        name: value if privacy.is_switch(name, value) else conceal(value)
        for name, value in variables.items()
    }


def conceal_arguments(arguments: Sequence[str]) -> list[str]:
    """Return a command line with a mark for each value that holds a secret."""
    found = credentials.in_arguments(arguments)

    def concealed(word: str) -> str:
        option, _, value = word.partition("=")
        if value in found and word not in found:
            return f"{option}={conceal(value)}"
        holds = any(len(secret) >= privacy.SHORTEST_SECRET and secret in word for secret in found)
        return conceal(word) if word in found or holds or privacy.hide(word) != word else word

    return list(map(concealed, arguments))


def conceal_addresses(text: str) -> str:
    """Return the text with a mark for each URL that has a password or a query."""
    return re.sub(
        r"\b[\w+]+://[^\s\"\\]+",
        lambda url: url[0] if privacy.redact(url[0]) == url[0] else conceal(url[0]),
        text,
    )


def reveal(data: Any, variable: str | None = None) -> Any:
    """Return parsed TOML or JSON with each mark replaced by its value."""
    if isinstance(data, dict):
        return {
            key: {name: reveal(item, name) for name, item in value.items()}
            if key == "env" and isinstance(value, dict)
            else reveal(value)
            for key, value in data.items()
        }
    if isinstance(data, list):
        return list(map(reveal, data))
    return MARK.sub(lambda mark: _value(mark, variable), data) if isinstance(data, str) else data


def _value(mark: re.Match[str], variable: str | None) -> str:
    path = folder() / mark[1]
    if path.is_file():
        return os.fsdecode(path.read_bytes())
    if variable and variable in os.environ:
        return os.environ[variable]
    advice = f"Set {variable} in your shell" if variable else "Write the value in its place"
    raise BadInput(
        f"{mark[0]} stands for a value that `pinprobe compare` kept out of this file, and "
        f"{folder()} doesn't hold it. {advice}, or run `pinprobe compare` again."
    )
