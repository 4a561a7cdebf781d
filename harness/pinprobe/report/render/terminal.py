"""The report in a terminal. Every string goes in as Text, so none is read as markup."""

from textwrap import indent

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from pinprobe.model.base import KINDS
from pinprobe.model.report import Report, Table
from pinprobe.report import words
from pinprobe.report.answers import NextStep, answers, is_elsewhere, platforms
from pinprobe.report.render import brief, tables
from pinprobe.support.text import printable

STYLES = {"ok": "green", "inconclusive": "yellow", "measured": "cyan", "not-run": "dim"}
STYLES |= {"yes": "green", "no": "red"}
STYLES |= {kind: "bold red" if n <= KINDS.index("leaks") else "red" for n, kind in enumerate(KINDS)}
STYLES |= {words.plain(verdict): style for verdict, style in STYLES.items()}
MOST_CAVEATS = 8
PIPED_WIDTH = 200


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not made.is_terminal:
        made.width = PIPED_WIDTH
    return made


def show(report: Report, out: Console, only: set[str] | None = None) -> None:
    shown = [answer for answer in answers(report) if only is None or answer.row.id in only]
    here = [answer for answer in shown if not is_elsewhere(answer.row)]
    _recommendation(report, out)
    for table in [tables.overview(here), *tables.sweeps(here), *tables.across_pairs(report)]:
        if table.rows:
            show_table(table, out)
    if report.speed_tables:
        out.print(Text(f"{words.RANGES}\n", "dim"))
    for answer in here:
        out.print(Text(printable(brief.heading(answer)), f"bold {STYLES[answer.row.verdict]}"))
        first, *rest = brief.sentences(answer)
        _indented(first, out)
        _step(answer.step, out)
        for sentence in rest:
            _indented(sentence, out)
    for answer in (answer for answer in shown if is_elsewhere(answer.row)):
        out.print(Text(printable(brief.heading(answer)), "dim"))
        if not here:
            _indented(answer.lead, out)
            _step(answer.step, out)
    for problem in report.problems:
        out.print(Text(printable(problem), "yellow"))


def show_table(table: Table, out: Console) -> None:
    """A table too wide for the screen is split, with its first column repeated."""
    lines = [[printable(cell) for cell in line] for line in (table.columns, *table.rows)]
    widths = [max(len(cell) for cell in column) + 3 for column in zip(*lines, strict=True)]
    parts = [[0]]
    for index in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[i] for i in (*parts[-1], index)) >= out.width:
            parts.append([0])
        parts[-1].append(index)
    out.print(Text(printable(table.title), "bold"))
    for part in parts:
        made = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for index in part:
            made.add_column(Text(lines[0][index]), overflow="fold")
        for line in lines[1:]:
            made.add_row(*(Text(line[i], _style(line[i])) for i in part))
        out.print(made)
        out.print()


def _style(text: str) -> str:
    return STYLES.get(text.partition(" (")[0], STYLES.get(text.partition(" ")[0], ""))


def _indented(text: str, out: Console) -> None:
    if out.is_terminal:
        out.print(Padding(Text(printable(text)), (0, 0, 0, 2), expand=False))
    else:  # A log keeps each sentence on one line, for searching.
        out.print(Text(indent(printable(text), "  ")), soft_wrap=True)


def _step(step: NextStep | None, out: Console) -> None:
    if step:
        _indented(step.text, out)
        for line in (step.command or "").splitlines():
            out.print(Text(f"    {printable(line)}", "bold"), soft_wrap=True)


def _recommendation(report: Report, out: Console) -> None:
    advice = report.recommendation
    out.print(Text(printable(advice.summary), "bold"))
    if advice.reason:
        _step(NextStep(advice.reason, advice.command), out)
    for caveat in advice.caveats[:MOST_CAVEATS]:
        _indented(caveat, out)
    if len(advice.caveats) > MOST_CAVEATS:
        _indented(f"{len(advice.caveats) - MOST_CAVEATS} more caveats are in report.html.", out)
    for step in platforms(report):
        _step(step, out)
    for note in report.notes:
        out.print(Text(printable(note), "yellow"))
    out.print()
