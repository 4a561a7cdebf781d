"""How the HTML page arranges a report: what is beside what, and what has which address."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from pinprobe.checks.registry import CHECKS
from pinprobe.environments.install import lock_lines
from pinprobe.model.base import KINDS
from pinprobe.model.report import Cell, Finding, Report, Row, Speed, Table
from pinprobe.report import words
from pinprobe.report.answers import Answer, uses_metal
from pinprobe.report.render import compare, tables

TONES = {"ok": "good", "inconclusive": "unsure", "measured": "unsure", "links": "read"}
TONES |= {kind: "bad" if n <= KINDS.index("leaks") else "poor" for n, kind in enumerate(KINDS)}
TONES |= {words.plain(verdict): tone for verdict, tone in TONES.items()}
TONES |= {"agrees": "good", "differs": "bad", "fails": "bad"}
TONES |= {"safe": "good", "unsafe": "bad", "unknown": "unsure"}


@dataclass(frozen=True)
class ReleaseGrid:
    title: str
    columns: list[str]
    rows: dict[str, list[list[Answer]]]
    """By TensorFlow release and column, the rows that have those two releases."""


def tone(verdict: str) -> str:
    return TONES.get(verdict.partition(" (")[0], "quiet")


def address(answer: Answer, *parts: object) -> str:
    """Made of names, so that a link still holds after the matrix has changed."""
    row = answer.row
    machine = row.machine.id if row.machine and answer.name != row.id else None
    names = (str(part) for part in ("pair", row.id, machine, *parts) if part)
    return "/".join(re.sub(r"[^\w.-]", _escaped, name, flags=re.ASCII) for name in names)


def _escaped(found: re.Match[str]) -> str:
    return f"~{ord(found[0]):x}~"


def cell_address(answer: Answer, cell: Cell) -> str:
    return address(answer, cell.check, cell.workload or "all")


def finding_address(answer: Answer, finding: Finding) -> str:
    def place(f: Finding) -> tuple[object, ...]:
        return f.kind, f.check if f.workload else None, f.workload, f.line or f.phase

    alike = [f for f in answer.row.findings if place(f) == place(finding)]
    return address(answer, *place(finding), [f is finding for f in alike].index(True))


def evidence_of(answer: Answer, finding: Finding) -> Cell | None:
    place = finding.check, finding.workload
    return next((cell for cell in answer.row.cells if (cell.check, cell.workload) == place), None)


def results(row: Row) -> list[str]:
    """What the filter finds it by: every kind of finding, and not only the worst."""
    return sorted({row.verdict, *row.kinds})


def result_counts(report: Report) -> dict[str, int]:
    counts = Counter(result for row in report.pairs for result in results(row))
    return {result: counts[result] for result in tables.RANKING if counts[result]}


def keywords(answer: Answer) -> str:
    row = answer.row
    found = [answer.name, row.title, row.device, row.platform, words.machine_of(row.platform)]
    found += [*map(words.named, results(row)), *row.requirements, *row.env]
    found += [cell.workload for cell in row.cells]
    found += [finding.summary for finding in row.findings]
    found += ["gpu metal"] * uses_metal(row)
    return " ".join(dict.fromkeys(" ".join(filter(None, found)).lower().split()))


def release_grids(report: Report, shown: list[Answer]) -> list[ReleaseGrid]:
    """Those that have a result in them."""
    placed = defaultdict(list)
    for answer in shown:
        placed[answer.row.plugin_name, answer.row.tensorflow, answer.row.plugin].append(answer)
    grids = []
    for table in tables.release_grids(report):
        plugin, versions = table.title.split()[-1], table.columns[1:]
        rows = {line[0]: [placed[plugin, line[0], v] for v in versions] for line in table.rows}
        if any(row.plugin_name == plugin and row.verdict != "not-run" for row in report.pairs):
            grids.append(ReleaseGrid(table.title, table.columns, rows))
    return grids


def question(check: str) -> str:
    return CHECKS[check].question if check in CHECKS else ""


def speeds(row: Row, cell: Cell) -> list[Speed]:
    timed = cell.check in CHECKS and CHECKS[cell.check].timed
    return [speed for speed in row.speed if timed and speed.workload == cell.workload]


def requirements(row: Row) -> str:
    return "\n".join(lock_lines(row.requirements, row.lock))


def upgrade_blocks(row: Row, present: Row) -> Iterator[tuple[bool, list[str]]]:
    """Runs of sentences and runs of code, and which of the two each is."""
    for code, same in groupby(compare.details(row, present), lambda line: line.startswith("  ")):
        yield code, [line.removeprefix("  ") for line in same]


def lock_differences(row: Row, baseline: Row) -> Table:
    rows = [
        [name, row.lock.get(name, "absent"), baseline.lock.get(name, "absent")]
        for name in sorted(row.lock.keys() | baseline.lock.keys())
        if row.lock.get(name) != baseline.lock.get(name)
    ]
    if row.python != baseline.python:
        rows.insert(0, ["Python", row.python or "", baseline.python or ""])
    return Table(title="", columns=["package", row.id, baseline.id], rows=rows)
