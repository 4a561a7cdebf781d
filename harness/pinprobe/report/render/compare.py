"""`pinprobe compare`'s answer, in plain words."""

import shlex
from collections.abc import Iterator
from itertools import groupby

from pinprobe.model.report import Finding, Report, Row
from pinprobe.support.units import listing

MOST_FINDINGS, MOST_GAPS = 3, 3


def first_answers(report: Report) -> Iterator[str]:
    for row in report.pairs[1:]:
        if row.upgrade and row.upgrade.finding:
            yield f"First answer for {row.id}: {row.upgrade.summary} {_told(row.upgrade.finding)}"
        elif row.upgrade and row.upgrade.code in ("checks-to-come", "same-results"):
            yield f"First answer for {row.id}: the same results as today. More checks follow."
        elif row.upgrade:
            yield f"First answer for {row.id}: {row.upgrade.summary}"


def lines(report: Report) -> Iterator[str]:
    present = report.pairs[0]
    for row in report.pairs[1:]:
        yield f"{row.id}: {row.upgrade.summary if row.upgrade else f'{row.verdict}. {row.why}'}"
        yield from (f"  {line}" for line in details(row, present))
        if row.findings and row.packages:
            command = ["pinprobe", "diagnose", *(report.options or []), row.id]
            yield f"  For the cause: {shlex.join(command)}"
        yield ""
    if len(report.pairs) == 1:
        yield "There is nothing newer to upgrade to. To try other pins or a back end, give --to."
    yield f"Today: {' '.join(present.requirements)} on Python {present.python} ({present.verdict})."
    told = [*map(_told, present.findings[:MOST_FINDINGS]), *report.notes, *report.problems]
    yield from (f"  {line}" for line in [*told, *present.notes])
    if len(report.recommendation.ranking) > 1 and len(report.pairs) > 2:
        yield f"{report.recommendation.summary} {report.recommendation.reason}"


def details(row: Row, present: Row) -> Iterator[str]:
    """An indented line is code, or belongs to the line above."""
    upgrade = row.upgrade
    if upgrade is None:
        return
    findings = [
        *filter(None, [upgrade.finding]),
        *(f for f in row.findings if f != upgrade.finding),
    ]
    yield from map(_told, findings[:MOST_FINDINGS])
    if row.diagnosis:
        for cure in row.diagnosis.cures:
            yield f"A cure, proved by running {row.diagnosis.check}: {cure.summary}"
            yield from (f"  {line}" for line in cure.lines)
        if row.diagnosis.tried and not row.diagnosis.cures:
            yield f"No quick cure was found. Tried: {' '.join(row.diagnosis.tried)}"
    yield from [f"Speed: {upgrade.speed}"] * bool(upgrade.speed)
    yield from [f"Memory: {upgrade.memory}"] * bool(upgrade.memory)
    yield from (f"Not fully checked: {gap}" for gap in row.gaps[:MOST_GAPS])
    yield from [f"{len(row.gaps) - MOST_GAPS} more gaps are in the report."] * (
        len(row.gaps) > MOST_GAPS
    )
    yield from (note for note in row.notes if note not in present.notes)
    yield from _moves(row)
    if row.lock and not row.moved:
        yield "Its packages are the same as today's."
    elif row.lock:
        yield from _changes(row)


def _told(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}" if finding.line else ""
    return f"{place}: {finding.summary}" if place not in finding.summary else finding.summary


def _moves(row: Row) -> Iterator[str]:
    forced = [move for move in row.moved if move.cause == "forced" or "no release" in move.why]
    yield from ["These have to move too:"] * bool(forced)
    for move in forced:
        yield f"  {move.name} {move.before} -> {move.after or 'left out'}: {move.why}"
    for cause, title in (("added", "New"), ("removed", "No longer needed")):
        if names := [move.name for move in row.moved if move.cause == cause and move not in forced]:
            yield f"{title}: {listing(names)}."


def _changes(row: Row) -> Iterator[str]:
    for file, edits in groupby(row.edits, key=lambda edit: edit.file):
        yield f"To make the change, edit {file}:"
        for edit in edits:
            yield from [f"  - {edit.before}"] * bool(edit.before)
            yield from [f"  + {edit.after}"] * bool(edit.after)
    if row.edits:
        yield from filter(None, [row.after_editing])
        yield from [f"Set KERAS_BACKEND={row.backend}."] * (row.backend != "tensorflow")
        return
    yield "To make the change:"
    replaced = [move.name for move in row.moved if move.cause == "pinned" and not move.after]
    yield from [f"  {shlex.join(['pip', 'uninstall', *replaced])}"] * bool(replaced)
    yield f"  {row.install}"
