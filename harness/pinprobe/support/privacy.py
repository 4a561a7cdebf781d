"""Keep credentials and the user's home folder out of all that is stored or shown."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from urllib.parse import quote

from pinprobe.support.paths import cache_dir

SECRET_NAME = re.compile(
    r"SECRET|PASSW|CREDENTIAL|WEBHOOK|(TOKEN|KEY|AUTH|PASS|PWD|_PAT|_PIN)\d*(_|$)", re.IGNORECASE
)
SWITCH = re.compile(r"[-+]?\d{1,6}(\.\d+)?(e[-+]?\d+)?|true|false|yes|no|on|off|", re.IGNORECASE)
SETTING_NAME = re.compile(
    r"(TF(?!_VAR)|KERAS|XLA|JAX|MLX|PYTORCH|TORCH|CUDA|CUDNN|TPU|NVIDIA|ROC[MR]|HIP|ONEAPI"
    r"|OMP|KMP|MKL|ONEDNN|DNNL|OPENBLAS|MALLOC)_|(DY)?LD_\w*LIBRARY_PATH$"
)
"""Variables that the frameworks and their toolkits read."""
TOLD_SECRET = re.compile(
    r"(?i)\b(\w*(?:pass(?:word|wd)?|token|secret|api[_ -]?key)\w*"
    r"\s*(?:[=:]|\bis\b)\s*|bearer\s+)\S+"
)
HIDDEN = "[hidden]"
SHORTEST_SECRET = 6
"""A shorter value is hidden where it is listed, but is too like a word to be sought in logs."""
_known: set[str] = set()


def is_switch(name: str, value: str) -> bool:
    """Whether a variable's value is plainly no secret."""
    plain = SWITCH.fullmatch(value) or SETTING_NAME.match(name)
    return bool(plain) and (not SECRET_NAME.search(name) or value in ("0", "1"))


def remember(variables: Mapping[str, str]) -> None:
    """Hide a pair's own variables from now on, wherever they appear."""
    _known.update(_spellings(v for name, v in variables.items() if not is_switch(name, v)))


def scrub(text: str) -> str:
    shells = _spellings(value for name, value in os.environ.items() if _is_secret(name))
    for secret in sorted(_known | shells, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    text = redact(text).replace(str(cache_dir()), "<cache>")
    text = re.sub(r"/tmp/pinprobe-\w+/", "<scratch>/", text)
    return text.replace(str(Path(__file__).parents[1]), "<pinprobe>").replace(
        f"{Path.home()}/", "~/"
    )


def scrub_prose(text: str) -> str:
    """For what a user wrote, such as "the password is ..."."""
    return TOLD_SECRET.sub(rf"\1{HIDDEN}", scrub(text))


def scrub_code(text: str) -> str:
    """For a user's source, where a secret is a string that is given to a name of that kind."""
    given = re.compile(r"""(\w+)(["']?\]?\s*[=:,]\s*[bf]?)(["'])[^"'\s]{8,}\3""")
    return given.sub(
        lambda m: f"{m[1]}{m[2]}{m[3]}{HIDDEN}{m[3]}" if SECRET_NAME.search(m[1]) else m[0],
        scrub(text),
    )


def redact(text: str) -> str:
    """Remove the user, the password and the query (a signed link's token) from each URL."""
    # Scanning from "://" keeps this linear on a long log.
    text = re.sub(r"://(?:[^/\s:@]*:\S{0,200}|[^/\s]*)@", "://", text)
    return re.sub(r"://[^\s'\"`<>)]+", lambda url: url[0].partition("?")[0], text)


def public(variables: Mapping[str, str]) -> dict[str, str]:
    return {
        name: scrub(value) if is_switch(name, value) else HIDDEN
        for name, value in sorted(variables.items())
    }


@cache
def _is_secret(name: str) -> bool:
    return bool(SECRET_NAME.search(name)) and name not in ("PWD", "OLDPWD", "SSH_AUTH_SOCK")


def _spellings(values: Iterable[str]) -> set[str]:
    """As a program may print them."""
    return {
        spelling
        for value in values
        if len(value) >= SHORTEST_SECRET
        for spelling in (
            *(value, repr(value)[1:-1], repr(value + "'\"")[1:-4], repr(os.fsencode(value))[2:-1]),
            *(json.dumps(value)[1:-1], quote(value, safe="", errors="replace")),
        )
    }
