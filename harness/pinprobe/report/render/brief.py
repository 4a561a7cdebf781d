"""The few sentences on a pair that the terminal and `report.md` both give."""

from collections.abc import Iterator, Sequence

from pinprobe.model.report import Row
from pinprobe.report.answers import Answer
from pinprobe.report.causes import Cause
from pinprobe.report.words import named, plain, sentence

MOST_CAUSES = 6


def heading(answer: Answer) -> str:
    return f"{answer.name} ({answer.row.title}): {named(answer.row.verdict)}"


def causes(found: Sequence[Cause]) -> Iterator[str]:
    """The worst causes by their first findings, and the first of every script."""
    scripts = {c.findings[0].workload: c for c in reversed(found) if c.findings[0].line}
    shown = [c for n, c in enumerate(found) if n < MOST_CAUSES or c in scripts.values()]
    told = ""
    for cause in shown:
        first, *rest = cause.findings
        whose, told = cause.whose if cause.whose != told else "", cause.whose
        title = sentence(plain(first.kind)) if first.line else cause.title  # Its line comes next.
        kind = "" if title.lower().startswith(first.kind) else f" ({first.kind})"
        yield f"{title}{kind}: {first.summary} {whose}".strip()
        for other in (f for f in rest if f.workload != first.workload):
            yield f"Also on {other.workload}: {other.summary}"
    if more := sum(len(cause.findings) for cause in found if cause not in shown):
        yield f"{more} more findings are in report.html."


def remarks(row: Row) -> Iterator[str]:
    if row.diagnosis:
        yield row.diagnosis.summary
    yield from dict.fromkeys(line for cell in row.cells for line in cell.advice)
    yield from row.notes
    yield from (f"Not fully checked: {gap}" for gap in row.gaps)


def sentences(answer: Answer) -> list[str]:
    return [*(causes(answer.causes) if answer.causes else [answer.lead]), *remarks(answer.row)]
