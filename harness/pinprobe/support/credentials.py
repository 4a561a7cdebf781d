"""Find credentials in text, in Python source and in a command line. Nothing is sent anywhere."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

SECRET_NAME = re.compile(
    r"SECRET|PASSW|CREDENTIAL|WEBHOOK|(TOKEN|KEY|AUTH|PASS|PWD|_PAT|_PIN)\d*(_|$)", re.IGNORECASE
)
"""Names under which a value may be a secret. In source, `sort_key` and `pad_token` match too."""
SURE_NAME = re.compile(
    r"(?i)secret|passw|passphrase|credential|authoriz|authenticat|login|(^|_)(pass|pwd|pw|auth)$"
    r"|(api|access|auth|private|license|hf|hub|bearer|bot|refresh|session)_?(key|token)|^token$"
)
"""Names in source under which even a plain word is a secret."""
SWITCH = re.compile(r"[-+]?\d{1,6}(\.\d+)?(e[-+]?\d+)?|true|false|yes|no|on|off|", re.IGNORECASE)
FLAGS = ("0", "1", "true", "false")
MORE_PATTERNS = (
    r"\b(?:hf|api_org)_[A-Za-z0-9]{20,}",
    r"\b(?:sk-|glpat-|github_pat_|wandb_v1_|pypi-Ag|AIza|dapi)(?=[\w-]*\d)[\w-]{20,}",
    r"\b(?i:bearer)\s+(?P<secret>(?![a-z]+\b(?![.~+/=-]\w))[\w.~+/=-]{8,})",
    r"\b(?i:authorization)\W{1,6}(?i:basic|token)\s+(?P<secret>[\w.~+/=-]{8,})",
    r"(?i:passw(?:or)?d|secret|token|api[_-]?key)[\"']?\s?[=:]\s?b?[\"']?"
    r"(?P<secret>(?=[\w+/-]*\d)(?=[\d_+/-]*[A-Za-z])[\w+/-]{12,}=*)(?![\w(\[])",
    r"://[^/\s:@]*:(?!\d+/)(?P<secret>[^\s@\"']{1,200})@",
    r"://(?P<secret>[^/\s:@]*:[^/\s@\"']{1,5})@",
    r"[?&](?i:[\w-]*(?:sig|signature|token|key|credential))=(?P<secret>[^\s&\"']{8,})",
)
"""Forms that are common in training scripts, and that the library has no pattern for."""
RANDOM = re.compile(r"[A-Za-z0-9]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@cache
def _patterns() -> list[re.Pattern[str]]:
    """Return the patterns of detect-secrets and ours. Its online checks are never called."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    # Its pattern for an address would hide the scheme too, so ours stands in for that one.
    every = get_mapping_from_secret_type_to_class().values()
    detectors = [each for each in every if each.__name__ != "BasicAuthDetector"]
    known = [pattern for each in detectors for pattern in getattr(each, "denylist", ())]
    return [*map(re.compile, MORE_PATTERNS), *known]


def in_text(text: str) -> set[str]:
    """Return what has the form of a known service's key, or of a password in its usual place."""
    matches = (match for pattern in _patterns() for match in pattern.finditer(text))
    return {(m.groupdict().get("secret") or m[0]).strip(" \t\n\"'=:") for m in matches} - {""}


def in_source(source: str) -> set[str]:
    """Return the strings that are secrets by their form, or by the name that they are given to."""
    found = in_text(source)
    texts = re.findall(r"#.*", source)
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        for node in ast.walk(ast.parse(source)):
            texts += _strings(node) if isinstance(node, ast.Constant) else []
            for name, value in _named_values(node):
                found |= {text for text in _strings(value) if _is_secret(name, text)}
    return found | {word for text in texts for word in _random_words(text)}


def in_arguments(arguments: Sequence[str]) -> set[str]:
    """Return the values on a command line that are secrets by their option or by their form."""
    found = set()
    for before, word in pairwise(["", *arguments]):
        if named := re.fullmatch(r"([-+\w.]+)=(.+)", word, re.DOTALL):
            before, word = named.groups()
        elif not before.startswith("-") or "=" in before:
            before = ""
        name = re.sub(r"\W", "_", before.lstrip("-"))
        tokenizers = re.fullmatch(r"<.*>|\[.*\]", word) and "token" in name
        if word.startswith("--") or word.lower() in FLAGS or tokenizers or _exists(word):
            continue
        unnamed = len(name) < 2 and not SWITCH.fullmatch(word) and not word.startswith("-")
        if (
            (SURE_NAME.search(name) or (SECRET_NAME.search(name) and not SWITCH.fullmatch(word)))
            or (unnamed and (name in ("p", "t") or not is_plain(word)))
            or _random_words(word)
        ):
            found.add(word)
        found |= in_text(word)
    return found


def is_plain(value: str) -> bool:
    """Whether a value reads as a name, a version or a path: words that may end in a number."""
    parts = re.split(r"[\s._/~=,+-]", value)
    words = all(re.fullmatch(r"[^\W\d]*\d{0,8}[a-z]?", part) for part in parts)
    return words and not _random_words(value)


def _random_words(text: str) -> list[str]:
    """Return the long words whose letters and digits alternate more than those of a name do."""

    def is_random(word: str) -> bool:
        pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", word)
        numbers = sum(piece.isdigit() for piece in pieces)
        return len(word) >= 32 or numbers >= 3 or 20 <= len(word) < 3.3 * len(pieces)

    return [word for word in RANDOM.findall(text) if is_random(word)]


def _exists(path: str) -> bool:
    with suppress(OSError, ValueError):
        return Path(path).exists()
    return False


def _is_secret(name: str, text: str) -> bool:
    name = name.replace("-", "_")
    if SURE_NAME.search(name):
        return not text.startswith(("<", "[", "/", "~", "."))  # A tokenizer's token, or a path.
    return bool(SECRET_NAME.search(name)) and text[:1].isalnum() and not is_plain(text)


def _strings(node: ast.expr) -> list[str]:
    """Return the literal strings that an expression may evaluate to, or that it joins."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.Constant(value=bytes(data)):
            return [data.decode(errors="replace")]
        case ast.Tuple(elts=parts) | ast.BoolOp(values=parts):
            return [text for part in parts for text in _strings(part)]
        case ast.BinOp(left=left, right=right) | ast.IfExp(body=left, orelse=right):
            return [*_strings(left), *_strings(right)]
    return []


def _name(node: ast.expr | None) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Constant(value=str(name)):
            return name
        case ast.Subscript(slice=key):
            return _name(key)
    return ""


def _named_values(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Yield each value that this node assigns, passes or compares, with the name that it gets."""
    match node:
        case ast.Assign(targets=targets, value=value):
            yield from ((_name(target), value) for target in targets)
        case ast.AnnAssign(target=key, value=ast.expr() as value):
            yield _name(key), value
        case ast.Dict(keys=keys, values=values):
            yield from zip(map(_name, keys), values, strict=True)
        case ast.arguments(args=names, defaults=defaults):
            yield from zip([name.arg for name in names[::-1]], defaults[::-1], strict=False)
        case ast.Call(func=function, args=args, keywords=keywords):
            # The first argument names the rest in getenv("TOKEN", ...) and add_argument("--key").
            first = "".join(_strings(args[0])).lstrip("-") if args else ""
            first = first if re.fullmatch(r"[\w-]+", first) else ""
            for keyword in keywords:
                yield first if keyword.arg == "default" else keyword.arg or "", keyword.value
            if _name(function) in ("get", "getenv", "setdefault", "putenv", "DEFINE_string"):
                yield from ((first, value) for value in args[1:2])
            elif re.search(r"(?i)login$|auth$|authenticate$|set_\w*(token|key)$", _name(function)):
                yield from (("login", value) for value in args)
                yield from (("login", each.value) for each in keywords if each.arg == "key")
