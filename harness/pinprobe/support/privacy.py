"""Keep credentials and the user's home folder out of all that is stored or shown."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from pinprobe.support.paths import cache_dir

SECRET_NAME = re.compile(r"SECRET|PASSW|CREDENTIAL|(TOKEN|KEY|AUTH|_PAT)(_|$)", re.IGNORECASE)
HIDDEN = "[hidden]"
SHORTEST_SECRET = 6

_known: set[str] = set()


def remember(variables: Mapping[str, str]) -> None:
    """Add the secrets among a pair's own variables to those of the shell."""
    _known.update(_secrets(variables))


def scrub(text: str) -> str:
    for secret in sorted(_known | _secrets(os.environ), key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    text = redact(text).replace(str(cache_dir()), "<cache>")
    return text.replace(str(Path(__file__).parents[1]), "<pinprobe>").replace(
        f"{Path.home()}/", "~/"
    )


def redact(text: str) -> str:
    """Remove the user, the password and the query (a signed link's token) from each URL."""
    # Scanning from "://" keeps this linear on a long log.
    text = re.sub(r"://[^/\s]*@", "://", text)
    return re.sub(r"://[^\s'\"`<>)]+", lambda url: url[0].partition("?")[0], text)


def public(variables: Mapping[str, str]) -> dict[str, str]:
    return {
        name: HIDDEN if SECRET_NAME.search(name) else scrub(value)
        for name, value in sorted(variables.items())
    }


def _secrets(variables: Mapping[str, str]) -> set[str]:
    return {
        value
        for name, value in variables.items()
        if len(value) >= SHORTEST_SECRET and SECRET_NAME.search(name)
    }
