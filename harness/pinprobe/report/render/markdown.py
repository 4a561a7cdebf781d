"""`report.md`, for a pull request's comment or a job's summary."""

from collections.abc import Iterator

from pinprobe.model.report import Report, Row, Table
from pinprobe.report.render import tables
from pinprobe.support.text import code_block, markdown

MOST_FINDINGS = 10


def render(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def table(shown: Table) -> str:
    lines = [shown.columns, ["---"] * len(shown.columns), *shown.rows]
    return "\n".join("| " + " | ".join(map(markdown, line)) + " |" for line in lines)


def _blocks(report: Report) -> Iterator[str]:
    advice = report.recommendation
    yield "# TensorFlow compatibility"
    yield f"**{markdown(advice.summary)}**"
    if advice.reason:
        yield markdown(advice.reason)
    if advice.command:
        yield code_block(advice.command, "sh")
        yield f"Every package, as it was probed, is in `{advice.requirements_file}`."
    yield from _bullets([*advice.caveats[:MOST_FINDINGS], *report.notes, *report.problems])
    yield table(tables.overview(report))
    for extra in [*tables.release_grids(report), *tables.sweeps(report)]:
        yield f"## {markdown(extra.title)}"
        yield table(extra)
    for name, row in zip(tables.names(report), report.pairs, strict=True):
        yield f"## {markdown(name)}: {row.verdict}"
        yield from _pair(row)


def _pair(row: Row) -> Iterator[str]:
    findings = tables.findings(row, MOST_FINDINGS)
    advice = dict.fromkeys(line for cell in row.cells for line in cell.advice)
    yield from _bullets([*findings, *filter(None, [row.reason]), *row.notes, *advice])
    if row.diagnosis:
        yield markdown(row.diagnosis.summary)
        for cure in row.diagnosis.cures:
            yield f"Cure: {markdown(cure.summary)}"
            yield code_block("\n".join(cure.lines))
    if row.findings and row.packages:
        yield code_block(tables.diagnose_command(row), "sh")
    if row.packages:
        yield "<details><summary>What was checked</summary>"
        yield markdown(_setup(row))
        yield table(_cells(row))
        if row.speed:
            yield table(tables.speeds(row))
        yield "</details>"


def _setup(row: Row) -> str:
    machine = f"{row.machine.os}, {row.machine.processor}" if row.machine else ""
    variables = "".join(f" {name}={value}" for name, value in row.env.items())
    pins = " ".join([*row.requirements, *row.caps])
    return f"Python {row.python} with {pins}{variables}; {machine}."


def _cells(row: Row) -> Table:
    rows = [
        [
            cell.check,
            cell.workload or tables.NOTHING,
            cell.verdict,
            f"{cell.date:%Y-%m-%d}" if cell.date else tables.NOTHING,
            " ".join([cell.summary, *cell.gaps, *cell.notes]),
        ]
        for cell in row.cells
    ]
    return Table(title="", columns=["check", "workload", "verdict", "date", "summary"], rows=rows)


def _bullets(lines: list[str]) -> Iterator[str]:
    if lines:
        yield "\n".join(f"- {markdown(line.strip())}" for line in lines)
