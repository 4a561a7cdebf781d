"""Make one patch of a candidate's changes to the dependency files and to the code."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pinprobe.model.dependencies import Edit
from pinprobe.support.privacy import redact, scrub_code

CONTEXT = 3


def edited(folder: Path, edits: Sequence[Edit]) -> dict[str, str]:
    """Return the text of each dependency file after its edits, by its absolute path.

    A file that isn't UTF-8 is left out, since git takes it for a binary one.
    """
    found = {}
    for file in dict.fromkeys(edit.file for edit in edits):
        path = (folder / file).resolve()
        try:
            lines = _lines(path.read_bytes().decode())
        except UnicodeError:
            continue
        own = [edit for edit in edits if edit.file == file]
        newline = "\r\n" if lines[0].endswith("\r\n") else "\n"
        # From the bottom, so that the numbers of the lines above hold.
        for edit in sorted(own, key=lambda edit: (-(edit.line or edit.like or 0), bool(edit.line))):
            if edit.line:
                _replace(lines, edit, newline)
            else:
                _add(lines, edit, path.suffix, newline)
        found[str(path)] = "".join(lines)
    return found


def _replace(lines: list[str], edit: Edit, newline: str) -> None:
    assert edit.line and edit.before
    start = end = edit.line - 1
    while lines[end].rstrip().endswith("\\") and end + 1 < len(lines):  # The old release's hashes.
        end += 1
    line, before, after = lines[start], edit.before, edit.after
    if end > start:
        line = before + newline
    elif before not in line:  # A table of Poetry's, whose name and version are written apart.
        name, _, version = before.partition(" = ")
        new_name, _, new_version = (after or "").partition(" = ")
        line = re.sub(rf"[\"']{re.escape(version[1:-1])}[\"']", new_version, line, count=1)
        before, after = name, new_name or None
    if after is not None:
        lines[start : end + 1] = [line.replace(before, _quoted(after, line, before), 1)]
        return
    rest = re.sub(rf"([\"']){re.escape(before)}\1,? *", "", line)
    lines[start : end + 1] = [rest] if rest != line and rest.partition("#")[0].strip() else []


def _quoted(text: str, line: str, beside: str) -> str:
    """Keep a marker's quotes from ending the string that the requirement is written in."""
    return text.replace('"', "'") if f'"{beside}"' in line else text


def _add(lines: list[str], edit: Edit, suffix: str, newline: str) -> None:
    """Add a requirement after the line `like`, in that line's form."""
    assert edit.like and edit.after
    at = edit.like - 1
    while lines[at].rstrip().endswith("\\") and at + 1 < len(lines):
        at += 1
    line = lines[at] = lines[at] if lines[at].endswith("\n") else lines[at] + newline
    strings = [*re.finditer(r"\"[^\"]*\"|'[^']*'", line.partition(" #")[0])]
    if suffix not in (".toml", ".py", ".yml", ".yaml") or not strings or " = " in edit.after:
        indent = re.match(r"\s*(- +)?", lines[edit.like - 1])
        lines.insert(at + 1, f"{indent[0] if indent else ''}{edit.after}{newline}")
        return
    start, end = strings[-1].span()
    if line[:start].strip() == "-":
        lines.insert(at + 1, f'{line[:start]}"{edit.after}"{newline}')
        return
    space = " " if line[:start].strip() else newline + line[:start]
    lines[at : at + 1] = _lines(f'{line[:end]},{space}"{edit.after}"{line[end:]}')


def unified(texts: Mapping[str, str], folder: Path) -> str:
    """Return the patch that gives these files their new texts, to apply in `folder`."""
    parts = []
    for path, text in sorted(texts.items()):
        old, name = Path(path).read_bytes().decode(), os.path.relpath(path, folder)
        if hunks := "".join(_hunks(old, text)):
            # The tab ends a name that has a space in it.
            parts += [f"--- a/{name}\t\n+++ b/{name}\t\n", hunks]
    return "".join(parts)


def _hunks(before: str, after: str) -> Iterator[str]:
    old, new = _lines(before), _lines(after)
    shown = _lines(redact(scrub_code(before)))
    secret = {n for n, (a, b) in enumerate(zip(old, shown, strict=False)) if a.split() != b.split()}
    for group in difflib.SequenceMatcher(None, old, new, False).get_grouped_opcodes(CONTEXT):
        # The lines around a change stop short of a secret, but git needs one line after it.
        if (first := group[0])[0] == "equal":
            cut = max((n + 1 - first[1] for n in secret if first[1] <= n < first[2]), default=0)
            group[0] = ("equal", first[1] + cut, first[2], first[3] + cut, first[4])
        if (last := group[-1])[0] == "equal":
            kept = min((n for n in secret if last[1] <= n < last[2]), default=last[2]) - last[1]
            group[-1] = ("equal", last[1], last[1] + max(kept, 1), last[3], last[3] + max(kept, 1))
        (_, start, _, begin, _), (_, _, end, _, stop) = group[0], group[-1]
        yield f"@@ -{start + 1},{end - start} +{begin + 1},{stop - begin} @@\n"
        for tag, a, b, c, d in group:
            lines = [(" " if tag == "equal" else "-") + line for line in old[a:b]]
            lines += [f"+{line}" for line in new[c:d] if tag != "equal"]
            for line in lines:
                yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)
