"""Cut a script's source to the lines that its findings need, since reports are sent on."""

import ast
import warnings
from collections.abc import Iterable
from contextlib import suppress

from pinprobe.checks import failures
from pinprobe.checks.cells import Judged, judge_result
from pinprobe.checks.script.record import Source
from pinprobe.model.record import Result
from pinprobe.support.privacy import scrub_code

LONGEST_STATEMENT = 12


def cut_sources(result: Result, judged: Judged | None = None) -> None:
    """Blank every other line, in the result and in its cell. Each line keeps its number."""
    if not (sources := result.subject.of(Source)):
        return
    judged = judged or judge_result(result)
    places = {(finding.file, finding.line) for finding in judged.findings}
    for listing in judged.cell.listings:
        marks = listing.marks.items()
        places |= {(listing.file, line) for line, mark in marks if mark in ("differs", "fails")}
    texts = {}
    for source in sources:
        file = failures.shown_file(result, source.file)
        lines = [line for name, line in places if name == file and line]
        source.text = texts[file] = _excerpt(source.text, lines)
    for listing in judged.cell.listings:
        listing.text = texts.get(listing.file, "")


def _excerpt(source: str, numbers: Iterable[int]) -> str:
    """Return the statements at these lines, without their secrets."""
    kept = {line for number in numbers for line in _statement(source, number)}
    lines = scrub_code(source).split("\n") if kept else []
    return "\n".join(text if n in kept else "" for n, text in enumerate(lines, 1)).rstrip("\n")


def _statement(source: str, number: int) -> range:
    """Return the lines of the simple statement that holds this one, if it is short."""
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.stmt) and not hasattr(node, "body"):
                lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
                if number in lines and len(lines) <= LONGEST_STATEMENT:
                    return lines
    return range(number, number + 1)
