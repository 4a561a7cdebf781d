"""How the HTML page arranges a report: what is beside what, and what links to where."""

from collections import defaultdict
from dataclasses import dataclass

from pinprobe.checks.registry import CHECKS
from pinprobe.model.base import KINDS
from pinprobe.model.report import Cell, Finding, Report, Row, Speed, Table
from pinprobe.report.render import tables

TONES = {"ok": "good", "inconclusive": "unsure", "measured": "unsure"}
TONES |= {kind: "bad" if n <= KINDS.index("leaks") else "poor" for n, kind in enumerate(KINDS)}


@dataclass(frozen=True)
class Entry:
    """A row, as the page knows it."""

    anchor: str
    name: str
    row: Row
    baseline: Row | None

    @property
    def keywords(self) -> str:
        row = self.row
        words = [self.name, row.verdict, *sorted(row.kinds), row.device, row.platform]
        return " ".join(filter(None, [*words, row.plugin_name, *row.requirements])).lower()


@dataclass(frozen=True)
class ReleaseGrid:
    title: str
    columns: list[str]
    rows: dict[str, list[list[Entry]]]
    """By TensorFlow release and column, the rows that have those two releases."""


def tone(verdict: str) -> str:
    return TONES.get(verdict.partition(" ")[0], "quiet")


def entries(report: Report) -> list[Entry]:
    by_id = defaultdict(list)
    for row in report.pairs:
        by_id[row.id].append(row)

    def baseline(row: Row) -> Row | None:
        locked = [other for other in by_id[row.baseline or ""] if other.lock and other.id != row.id]
        return max(locked, key=lambda other: other.machine == row.machine, default=None)

    # An id may hold any character, so anchors are numbered.
    return [
        Entry(f"pair-{number}", name, row, baseline(row))
        for number, (name, row) in enumerate(
            zip(tables.names(report), report.pairs, strict=True), 1
        )
    ]


def release_grids(report: Report, shown: list[Entry]) -> list[ReleaseGrid]:
    placed = defaultdict(list)
    for entry in shown:
        placed[entry.row.plugin_name, entry.row.tensorflow, entry.row.plugin].append(entry)
    grids = []
    for table in tables.release_grids(report):
        plugin, versions = table.title.split()[-1], table.columns[1:]
        rows = {line[0]: [placed[plugin, line[0], v] for v in versions] for line in table.rows}
        grids.append(ReleaseGrid(table.title, table.columns, rows))
    return grids


def checks(row: Row) -> dict[str, list[Cell]]:
    grouped: dict[str, list[Cell]] = {}
    for cell in row.cells:
        grouped.setdefault(cell.check, []).append(cell)
    return grouped


def speeds(row: Row, cell: Cell) -> list[Speed]:
    return [s for s in row.speed if CHECKS[cell.check].timed and s.workload == cell.workload]


def speed_table(row: Row, timed: list[Speed]) -> Table:
    return tables.speeds(row.model_copy(update={"speed": timed}))


def place(finding: Finding) -> str:
    return " on ".join(filter(None, [finding.check, finding.workload]))


def lock_differences(row: Row, baseline: Row) -> Table:
    rows = [
        [name, row.lock.get(name, "absent"), baseline.lock.get(name, "absent")]
        for name in sorted(row.lock.keys() | baseline.lock.keys())
        if row.lock.get(name) != baseline.lock.get(name)
    ]
    if row.python != baseline.python:
        rows.insert(0, ["Python", row.python or "", baseline.python or ""])
    return Table(title="", columns=["package", row.id, baseline.id], rows=rows)
