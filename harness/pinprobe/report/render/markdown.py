"""`report.md`, for a pull request's comment or a job's summary."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from pinprobe.model.report import Report, Row, Table
from pinprobe.report import words
from pinprobe.report.answers import Answer, NextStep, answers, is_elsewhere, platforms
from pinprobe.report.render import brief, compare, tables
from pinprobe.support.text import code_block, markdown

MOST_CAVEATS = 10


def render(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def table(shown: Table) -> str:
    lines = [shown.columns, ["---"] * len(shown.columns), *shown.rows]
    return "\n".join("| " + " | ".join(map(markdown, line)) + " |" for line in lines)


def _blocks(report: Report) -> Iterator[str]:
    shown = answers(report)
    here = [answer for answer in shown if not is_elsewhere(answer.row)]
    yield "# What to install"
    yield from _recommendation(report)
    for answer in here:
        if answer.row.upgrade and answer.baseline:
            yield f"## Can I move to {markdown(answer.name)}?"
            yield f"**{markdown(answer.row.upgrade.summary)}**"
            yield from _upgrade(compare.details(answer.row, answer.baseline))
    grids = tables.release_grids(report.model_copy(update={"pairs": [a.row for a in here]}))
    for made in [tables.overview(here), *grids, *tables.sweeps(here), *tables.across_pairs(report)]:
        yield from [f"## {markdown(made.title)}", table(made)] if made.rows else []
    yield from [words.RANGES] * bool(report.speed_tables)
    for answer in sorted(here, key=lambda answer: tables.RANKING.index(answer.row.verdict)):
        yield from _pair(answer)
    if away := [answer for answer in shown if is_elsewhere(answer.row)]:
        yield "## Not run, since they are for another platform"
        yield from _bullets(f"{a.name} ({a.row.title}). {_links(a.row)}" for a in away)
    yield f"---\n\n{words.ABOUT} {words.GETTING}"


def _recommendation(report: Report) -> Iterator[str]:
    advice = report.recommendation
    yield f"**{markdown(advice.summary)}**"
    if advice.reason:
        yield from _step(NextStep(advice.reason, advice.command))
    if advice.command:
        yield f"The exact version of every package is in `{advice.requirements_file}`."
    more = len(advice.caveats) - MOST_CAVEATS
    rest = [f"{more} more caveats are in report.html."] * (more > 0)
    yield from _bullets([*advice.caveats[:MOST_CAVEATS], *rest, *report.notes, *report.problems])
    for step in platforms(report):
        yield from _step(step)


def _upgrade(lines: Iterable[str]) -> Iterator[str]:
    for indented, same in groupby(lines, key=lambda line: line.startswith("  ")):
        texts = [line.removeprefix("  ") for line in same]
        yield from [code_block("\n".join(texts))] if indented else _bullets(texts)


def _pair(answer: Answer) -> Iterator[str]:
    first, *rest = brief.sentences(answer)
    yield f"## {markdown(brief.heading(answer))}"
    yield markdown(first)
    yield from _step(answer.step) if answer.step else []
    yield from _bullets(rest)
    if answer.row.packages:
        yield "<details><summary>What was checked</summary>"
        yield markdown(_setup(answer.row))
        yield table(_cells(answer.row))
        yield "</details>"


def _step(step: NextStep) -> Iterator[str]:
    yield markdown(step.text)
    yield from [code_block(step.command, "sh")] if step.command else []


def _links(row: Row) -> str:
    return row.links.summary() if row.links and row.links.applies else ""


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
            words.plain(tables.cell_mark(row, cell)),
            f"{cell.date:%Y-%m-%d}" if cell.date else tables.NOTHING,
            " ".join([cell.summary, *cell.gaps, *cell.notes]),
        ]
        for cell in row.cells
    ]
    return Table(title="", columns=["check", "workload", "result", "date", "summary"], rows=rows)


def _bullets(lines: Iterable[str]) -> Iterator[str]:
    if text := "\n".join(f"- {markdown(line.strip())}" for line in lines):
        yield text
