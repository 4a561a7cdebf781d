"""Tell the files that pinprobe wrote from anyone else's, and replace only the former.

Each text file ends with a comment that holds a digest of the rest, so an edited file is the user's.
The mark is in the file itself because CI systems drop hidden files from an artifact.
"""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pinprobe.model.job import digest
from pinprobe.support.errors import BadInput
from pinprobe.support.files import write_whole

REQUIREMENTS = "recommended-requirements.txt"
REPORTS = ("report.json", "report.md", "report.html", "junit.xml", REQUIREMENTS)
DIAGNOSIS = ("diagnosis.json", "bug-report.md", "reproducer.py", "reproducer.npz")
FOLDERS = ("runs", "timings", "diagnoses")
DEFAULT, SPARE = "reports", "pinprobe"
SEAL = "Written by pinprobe, which replaces this file unless you edit it."
SEALED = re.compile(rf"(?:<!--|#) {re.escape(SEAL)} \((\w+)\)(?: -->)?")
COMMENTS = dict.fromkeys((".md", ".html", ".xml"), "<!-- {} -->") | {".json": ""}
UNSEALED = {
    "report.md": r"# TensorFlow compatibility\n\n\*\*(Install|No pair)"
    r"|# What to install\n.*\npinprobe made this report",
    "report.html": r"<!doctype html>.{,500}<title>"
    r"(TensorFlow compatibility|pinprobe: what to install), \d{4}-",
    "junit.xml": r'<\?xml [^>]*>\s*<testsuites name="pinprobe"',
    "bug-report.md": r"# [^\n]*\n\n## What happens\n.*\n## System\n",
    "reproducer.py": r'"""[^"]*Exits\s+with\s+0\s',
}
"""How the files of the releases that wrote no digest begin."""
KEYS = {
    "report.json": {"schema_version", "recommended", "pairs", "recommendation"},
    "diagnosis.json": {"pair", "summary", "cures"},
    "remedy.json": {"dates", "fix", "tried"},
    "boundary.json": {"package", "good", "bad", "summary"},
}
"""JSON has no comments, so these are known by their keys."""


def default_folder(beside: Path, names: Iterable[str] = REPORTS) -> Path:
    """Return `reports/`, or `reports/pinprobe/` where the former holds someone else's file."""
    usual = beside / DEFAULT
    spare = usual / SPARE
    settled = is_ours(spare / "report.json") and not is_ours(usual / "report.json")
    return spare if settled or clashes(usual, names) else usual


def require_ours(folder: Path, names: Iterable[str] = REPORTS) -> None:
    """Raise BadInput if writing these names in the folder would replace someone else's file."""
    if found := clashes(folder, names):
        raise _refusal(found[0])


def clashes(folder: Path, names: Iterable[str] = REPORTS) -> list[Path]:
    """Return what stands in the folder under one of our names, and isn't ours."""
    paths = [folder / name for name in names if not is_ours(folder / name)]
    paths += [folder / name for name in FOLDERS if not (folder / name).is_dir()]
    return [path for path in paths if os.path.lexists(path)]


def write(path: Path, text: str) -> None:
    """Write a file with its digest. Raise BadInput if someone else's file has its name."""
    if os.path.lexists(path) and not is_ours(path):
        raise _refusal(path)
    if comment := COMMENTS.get(path.suffix, "# {}"):
        text = text.rstrip("\n") + "\n\n" + comment.format(f"{SEAL} ({_digest(text)})") + "\n"
    write_whole(path, text)


def remove(path: Path) -> None:
    """Remove a file, if pinprobe wrote it."""
    if is_ours(path):
        path.unlink()


def is_ours(path: Path) -> bool:
    """Whether some release of pinprobe wrote this file, and nobody has edited it."""
    if path.is_symlink() or not path.is_file():
        return False
    if path.suffix == ".npz":
        return is_ours(path.with_suffix(".py"))
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        text = path.read_text("utf-8")
        if path.suffix == ".json":
            return KEYS[path.name] <= set(json.loads(text))
        if seals := [*SEALED.finditer(text)]:
            start, end = seals[-1].span()
            return seals[-1][1] == _digest(text[:start] + text[end:])
        return _is_earlier_releases(path, text)
    return False


def _is_earlier_releases(path: Path, text: str) -> bool:
    if path.name == "matrix.toml":
        first, _, body = text.split("\n", 2)
        return first.startswith("# Written by `pinprobe compare`") and digest(body) in first
    if path.name == REQUIREMENTS:  # It is the lock of the pair that the report recommends.
        report = json.loads(path.with_name("report.json").read_bytes())
        locks = (row["lock"] for row in report["pairs"] if row["id"] == report["recommended"])
        return any(len(lock) == text.count("\n") and _lists(text, lock) for lock in locks)
    return bool(re.match(UNSEALED[path.name], text, re.DOTALL))


def _lists(text: str, lock: dict[str, str]) -> bool:
    """Whether each pinned line is one of the lock's. The other lines name wheels."""
    pins = [line.split("==") for line in text.splitlines() if "==" in line]
    return bool(pins) and all(lock.get(name.partition("[")[0]) == pin for name, pin in pins)


def _digest(text: str) -> str:
    """Return a digest that ignores white space, which git and editors change by themselves."""
    return digest("".join(text.encode(errors="replace").decode().split()))


def _refusal(path: Path) -> BadInput:
    return BadInput(
        f"{path} is your own, or has been edited, and pinprobe would replace it. Move it, or "
        "choose another folder with --out."
    )
