"""Tell what changed between two runs."""

from collections.abc import Iterator

from pinprobe.model.changes import Change, Changes, PairChanges
from pinprobe.report.document.blocks import Block, Section, Tabular, Text
from pinprobe.support.units import listing

TIMES = "Times are not compared: those of different runs say nothing about a pair."
MISSING = {"check": "not covered", "finding": "not found", "package": "absent", "variable": "unset"}


def blocks(changes: Changes) -> Iterator[Block]:
    both = [pair for pair in changes.changed if pair.before and pair.after]
    for pair in both:
        rows = [_line(change) for change in pair.changes]
        yield Section(_title(pair), [Tabular(["what", "before", "after"], rows)])
    groups = {
        "Only in the first": [pair.id for pair in changes.changed if not pair.after],
        "Only in the second": [pair.id for pair in changes.changed if not pair.before],
        "Unchanged": changes.unchanged,
    }
    lines = [] if changes.changed else ["Nothing changed."]
    lines += [f"{label}: {listing(names, 50)}." for label, names in groups.items() if names]
    yield from map(Text, [*lines, TIMES])


def _title(pair: PairChanges) -> str:
    if pair.before == pair.after:
        return f"{pair.id}: still {pair.after}"
    return f"{pair.id}: {pair.before} -> {pair.after}"


def _line(change: Change) -> list[str]:
    missing = MISSING.get(change.topic, "unknown")
    name = f"{change.topic}: {change.name}" if change.topic in MISSING else change.name
    return [name, *(missing if text is None else text for text in (change.before, change.after))]
